//! The report that people read: one file, with its pictures inside and no script.

use base64::prelude::*;
use deskhand_toolbox::Event;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{Case, Verdict, printable, seconds};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// `cases` as a page.
pub fn html(cases: &[Case]) -> String {
    let passed = cases.iter().filter(|case| case.verdict() == Verdict::Passed).count();
    let title = format!("{passed} of {} scripts passed", cases.len());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (title) }
                @for case in cases { (section(case)) }
            }
        }
    };
    page.into_string()
}

fn section(case: &Case) -> Markup {
    let (class, why) = match case.verdict() {
        Verdict::Passed => ("passed", None),
        Verdict::Failed(why) => ("failed", Some(why)),
        Verdict::Broken(why) => ("broken", Some(why)),
    };
    let log = case.whole_log();
    html! {
        details open[why.is_some()] {
            summary { b class=(class) { (class) } " " (case.name) " " small { (seconds(case.elapsed)) " s" } }
            @if let Some(why) = why { pre { (printable(why)) } }
            table {
                @for step in case.steps() {
                    @let (ok, text, milliseconds) = step.ending.unwrap_or_default();
                    tr class=[(!ok).then_some("failed")] {
                        td { (step.at) }
                        td { (step.words) " " code { (step.hint) } @if ok && !text.is_empty() { pre { (printable(text)) } } }
                        td { (milliseconds) " ms" }
                    }
                }
            }
            @for event in &case.events {
                @if let Event::Picture { title, path } = event {
                    @if let Ok(png) = std::fs::read(path) {
                        figure {
                            figcaption { (title) }
                            img alt=(title) src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) };
                        }
                    }
                }
            }
            @if !log.is_empty() && why != Some(&log) { h2 { "Log" } pre { (printable(&log)) } }
        }
    }
}
