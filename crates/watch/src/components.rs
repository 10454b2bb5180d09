//! The HTML components that the pages share.

use std::path::Path;

use base64::prelude::*;
use deskhand_toolbox::Shot;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::printable;

/// The content security policy for a self-contained page with no script.
const CONTENT_POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub(crate) fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(deskhand_toolbox::language()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

fn data_url(picture: &[u8]) -> String {
    format!(
        "data:image/{};base64,{}",
        if picture.starts_with(b"\x89PNG") { "png" } else { "jpeg" },
        BASE64_STANDARD.encode(picture)
    )
}

/// Renders the picture in `file`, if the file exists, with the target of `shot` highlighted.
pub(crate) fn figure(title: &str, file: &Path, shot: Option<&Shot>) -> Markup {
    let mark = shot.and_then(|shot| {
        let share = |at: usize, length: i32| {
            f64::from(length) * 100.0 / f64::from(shot.size[at % 2].max(1))
        };
        let [left, top, width, height] =
            shot.target.map(|target| std::array::from_fn(|at| share(at, target[at])))?;
        Some(format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%"))
    });
    html! {
        @if let Ok(picture) = std::fs::read(file) {
            figure {
                div.frame tabindex="0" { img alt=(title) src=(data_url(&picture)); @if let Some(place) = mark { span.target style=(place) {} } }
                figcaption { (title) }
            }
        }
    }
}

pub(crate) fn diff(text: &str) -> Markup {
    let class = |line: &str| match line.bytes().next() {
        Some(b'+') => "added",
        Some(b'-') => "removed",
        Some(b'@') => "faint",
        _ => "",
    };
    html! { pre.diff { @for line in text.lines() { span class=(class(line)) { (printable(line)) "\n" } } } }
}
