//! Names the controls that show only an icon, and keeps an icon's name out of a control that has words.

use atspi_common::Role as Native;
use deskhand_step::Role;

use super::markup::{Markup, handles_clicks, parts_of};
use crate::Node;
use crate::linux::atspi::object::Object;
use crate::linux::atspi::roles::is_icon_glyph;

/// The words after which a class name says what an icon shows, as in `el-icon-edit` or `fa-trash`.
const ICON_PREFIXES: [&str; 12] = [
    "icon",
    "icons",
    "anticon",
    "glyphicon",
    "iconfont",
    "fa",
    "bi",
    "mdi",
    "ri",
    "ti",
    "pi",
    "lucide",
];
/// Words that say how an icon is drawn.
const STYLES: [&str; 18] = [
    "solid", "regular", "light", "brands", "outline", "outlined", "filled", "fill", "line", "o",
    "fw", "xs", "sm", "lg", "xl", "only", "btn", "button",
];
/// Actions by which a class name describes a control that has no icon class.
const ACTIONS: [&str; 16] = [
    "close", "clear", "delete", "remove", "edit", "add", "search", "prev", "next", "more",
    "refresh", "download", "upload", "copy", "expand", "collapse",
];

/// What the class names in `classes` say that an icon shows.
fn icon_name(classes: &str) -> Option<String> {
    // Two dashes or underscores set off a variant or a part of a component, as in `el-icon--right`.
    let names =
        classes.split_whitespace().filter(|name| !name.contains("--") && !name.contains("__"));
    names.into_iter().find_map(|name| {
        let words = name.split(['-', '_']).skip_while(|word| !ICON_PREFIXES.contains(word)).skip(1);
        let is_telling =
            |word: &&str| !STYLES.contains(word) && word.starts_with(char::is_alphabetic);
        Some(words.filter(is_telling).collect::<Vec<_>>().join(" ")).filter(|name| !name.is_empty())
    })
}

fn action_name(markup: &Markup) -> Option<String> {
    ACTIONS.into_iter().find(|action| markup.has_word(&[action])).map(Into::into)
}

fn may_be_icon_name(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
}

/// Names an unnamed control after its title or its icon, and takes an icon's name off one such as "search 搜索".
pub(super) async fn name_control(object: &Object<'_>, node: &mut Node) {
    node.name = node.name.replace(is_icon_glyph, "").trim().into();
    if node.name.is_empty() {
        let (title, parts) = tokio::join!(object.label("Description"), parts_of(object));
        node.name = Some(title)
            .filter(|title| !title.is_empty())
            .or_else(|| parts.iter().rev().find_map(|part| icon_name(part.markup.get("class"))))
            .or_else(|| parts.iter().find_map(|part| action_name(&part.markup)))
            .unwrap_or_default();
        return;
    }
    let ends =
        [node.name.split_once(' '), node.name.rsplit_once(' ').map(|(rest, end)| (end, rest))];
    if !ends.iter().flatten().any(|(word, _)| may_be_icon_name(word)) {
        return;
    }
    for icon in parts_of(object).await.iter().filter(|part| part.native == Native::Image) {
        let (before, after) = (format!("{} ", icon.name), format!(" {}", icon.name));
        let rest = node.name.strip_prefix(&before).or(node.name.strip_suffix(&after));
        if let Some(rest) = rest.filter(|_| may_be_icon_name(&icon.name)) {
            node.name = rest.into();
        }
    }
}

/// Makes `node` a button if it is an icon that handles clicks, and can be named.
pub(super) async fn make_button(object: &Object<'_>, node: &mut Node) {
    if node.name.is_empty() && handles_clicks(object).await {
        node.name = object.name().await;
        name_control(object, node).await;
        if !node.name.is_empty() {
            node.role = Role::Button;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_icon_is_named_by_the_class_that_says_what_it_shows() {
        for (classes, name) in [
            ("fa-solid fa-2x fa-trash-o", Some("trash")),
            ("el-icon el-input__icon icon-arrow-down", Some("arrow down")),
            ("anticon anticon-edit", Some("edit")),
            ("el-icon el-icon--right", None),
            ("btn icon-only", None),
        ] {
            assert_eq!(super::icon_name(classes).as_deref(), name);
        }
    }
}
