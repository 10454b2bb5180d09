//! What a browser tells of an object's HTML: its attributes, whether it handles clicks, and what it holds.

use std::collections::HashMap;

use atspi_common::Role as Native;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};

use crate::linux::atspi::app::Toolkit;
use crate::linux::atspi::object::Object;

/// The parts of one control lie no deeper than this, and are no more than this in one place.
const MAX_PART_DEPTH: u8 = 6;
const MAX_PARTS: usize = 100;

/// An object's attributes.
pub(super) struct Markup(HashMap<String, String>);

impl Markup {
    pub(super) async fn of(object: &Object<'_>) -> Self {
        Self(object.attributes().await)
    }

    /// The attribute `name`, which is empty if it is missing.
    pub(super) fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// Whether one of `words` is a word of a class name, as `select` is of `el-select__input`.
    pub(super) fn has_word(&self, words: &[&str]) -> bool {
        let mut own = self.get("class").split(|c: char| !c.is_ascii_alphanumeric());
        own.any(|own| words.iter().any(|word| own.eq_ignore_ascii_case(word)))
    }
}

/// Whether the page listens for clicks on `object` itself.
pub(super) async fn handles_clicks(object: &Object<'_>) -> bool {
    object.action_name(0).await == "click"
}

/// One of the objects that a control is built from.
pub(super) struct Part {
    pub native: Native,
    pub name: String,
    pub markup: Markup,
    /// The text in the object itself, without that of its children.
    pub text: String,
}

/// `object` and its descendants, in reading order. What a button or a field within it holds is left out.
pub(super) async fn parts_of(object: &Object<'_>) -> Vec<Part> {
    parts_from(object, 0).await
}

fn parts_from<'a>(object: &'a Object<'_>, depth: u8) -> BoxFuture<'a, Vec<Part>> {
    async move {
        let native = object.role().await.unwrap_or(Native::Unknown);
        // Chromium has each text twice: in its container, and as an object of its own.
        if native == Native::Static && object.app.toolkit == Toolkit::Chromium {
            return Vec::new();
        }
        let is_control = matches!(
            native,
            Native::Button | Native::Entry | Native::PasswordText | Native::ComboBox | Native::Menu
        );
        let (name, markup) = tokio::join!(object.name(), Markup::of(object));
        let mut parts = vec![Part { native, name, markup, text: String::new() }];
        if depth == 0 || (!is_control && depth < MAX_PART_DEPTH) {
            let (text, children) = tokio::join!(object.text(-1), object.children());
            parts[0].text = text.unwrap_or_default().trim().into();
            let children = children.unwrap_or_default();
            let inner = children.iter().take(MAX_PARTS).map(|child| parts_from(child, depth + 1));
            parts.extend(join_all(inner).await.into_iter().flatten());
        }
        parts
    }
    .boxed()
}
