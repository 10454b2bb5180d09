//! Recognises an app's messages to its user: dialogs, errors, and signs that a form was saved.

use std::sync::LazyLock;

use deskhand_platform::{Node, States, WindowKind};
use deskhand_step::{Action, Name, Role, Selector, normalise, quote};
use deskhand_toolbox::abridge;
use regex::Regex;

use crate::naming::selector_for;
use crate::stretch::is_in_word;
use crate::view::{View, descendants};

/// How likely it is that a text reports a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorLikelihood {
    /// The text has no word that suggests a failure.
    None,
    /// The text has a word that a question or a form's help may also have, such as "cannot".
    Possible,
    /// The text has a word such as "error".
    Certain,
}

/// A dialog, as a window or within a page.
#[derive(Clone, Copy)]
pub struct Dialog<'a>(pub &'a Node);

fn words(pattern: &str) -> Regex {
    Regex::new(&format!("(?i){pattern}")).expect("a valid pattern")
}

impl ErrorLikelihood {
    /// Rates an English or Chinese text.
    pub fn in_text(text: &str) -> Self {
        static DENIED: LazyLock<Regex> = LazyLock::new(|| {
            words(
                r"\b(no|0|without) (errors?|failures?|failed)|(errors?|failed|失败|错误)[:： ]*0\b|(失败|错误) ?0 ?[条个笔]|(没有|无|0 ?个)错误",
            )
        });
        static CERTAIN: LazyLock<Regex> = LazyLock::new(|| {
            words(
                r"\b(errors?|failed|failure|invalid|refused|rejected|denied|unable to|could ?n[o'’]t|not (been )?(saved|stored|booked|added|valid))\b|错误|失败|出错|无效|异常|有误|不正确|不合法|拒绝",
            )
        });
        static POSSIBLE: LazyLock<Regex> = LazyLock::new(|| {
            words(
                r"\b(can ?not|can['’]t|must|required|missing|already|duplicate|no such|not (found|allowed)|unknown|incorrect|exceeds?|please (enter|select|fill))\b|不能|无法|必须|必填|不存在|已存在|重复|不足|超出|超过|未找到|请(输入|选择|填写)",
            )
        });
        match DENIED.replace_all(text, "") {
            text if CERTAIN.is_match(&text) => Self::Certain,
            text if POSSIBLE.is_match(&text) => Self::Possible,
            _ => Self::None,
        }
    }
}

/// Whether `field` is there to look for something, and holds no value of a form.
pub(crate) fn is_search_box(field: &Node) -> bool {
    static SEARCH: LazyLock<Regex> =
        LazyLock::new(|| words("search|find|filter|address and|搜索|查询|查找|筛选"));
    SEARCH.is_match(&field.name)
}

fn is_prose(node: &Node) -> bool {
    matches!(node.role, Role::StaticText | Role::Status | Role::Alert | Role::Heading)
        && !node.name.is_empty()
}

fn is_row(node: &Node) -> bool {
    matches!(node.role, Role::Row | Role::Cell | Role::ListItem | Role::TreeItem)
}

impl Dialog<'_> {
    /// Whether the dialog only shows a message, and has nothing to fill in or pick from.
    pub fn is_message(self) -> bool {
        !descendants(self.0).any(|node| {
            (node.role.takes_label() && !node.states.contains(States::READONLY)) || is_row(node)
        })
    }

    /// The dialog's title and message.
    pub fn text(self) -> String {
        format!("{}: {}", quote(&self.0.name), self.message())
    }

    /// The dialog's message, or its title if it has none.
    pub fn words(self) -> String {
        Some(self.message()).filter(|text| !text.is_empty()).unwrap_or_else(|| self.0.name.clone())
    }

    fn message(self) -> String {
        let is_said = |node: &&Node| is_prose(node) || node.states.contains(States::READONLY);
        let said = descendants(self.0)
            .skip(1)
            .filter(is_said)
            .map(|node| node.value.as_deref().unwrap_or(&node.name));
        abridge(&said.collect::<Vec<_>>().join(" "), 500)
    }
}

impl View {
    /// The dialogs that are open, the front one first.
    pub fn dialogs(&self) -> Vec<Dialog<'_>> {
        let within =
            self.panes.iter().flat_map(|pane| descendants(&pane.root).skip(1)).filter(|node| {
                matches!(node.role, Role::Dialog | Role::Alert)
                    && node.states.contains(States::MODAL)
            });
        let windows = self
            .panes
            .iter()
            .filter(|pane| pane.window.modal || pane.window.kind == WindowKind::Dialog);
        windows.map(|pane| &pane.root).chain(within).map(Dialog).collect()
    }

    /// A sentence or a heading that has the name of `selector` among its words, if `selector` may mean such a text.
    pub(crate) fn prose_with(&self, selector: &Selector) -> Option<&Node> {
        let name = selector
            .name
            .as_ref()
            .filter(|_| selector.reference.is_none() && selector.nth.is_none())?;
        let words = normalise(&name.text());
        let holds_words = |text: &str| {
            text.match_indices(&words).any(|(at, _)| {
                !text[..at].ends_with(is_in_word)
                    && !text[at + words.len()..].starts_with(is_in_word)
            })
        };
        self.nodes().find(|node| {
            is_prose(node)
                && !node.states.contains(States::GONE)
                && selector.role.is_none_or(|role| role == node.role)
                && holds_words(&normalise(&node.name))
        })
    }

    /// Returns the texts that this view shows and `before` did not. Rows of lists and tables are data, and are skipped.
    pub fn messages_since<'a>(&'a self, before: &Self) -> Vec<&'a Node> {
        let old: std::collections::HashSet<_> =
            before.nodes().map(|node| node.name.as_str()).collect();
        let (mut found, mut stack) =
            (Vec::new(), self.panes.iter().map(|pane| &pane.root).collect::<Vec<_>>());
        while let Some(node) = stack.pop() {
            found.extend((is_prose(node) && !old.contains(node.name.as_str())).then_some(node));
            stack.extend(node.children.iter().rev().filter(|child| !is_row(child)));
        }
        found
    }
}

/// How an app showed that it accepted a form.
pub(crate) enum Confirmation {
    /// The form's dialog closed.
    Closed,
    /// A field was emptied, and the action waits for that on replay. A dialog may also empty a field as it closes.
    Cleared(Action),
    /// A message or a row appeared, and the action waits for that on replay.
    Shown(Action),
}

/// Compares two views for a sign that an input has saved the contents of a form.
pub(crate) fn confirmation(before: &View, after: &View) -> Option<Confirmation> {
    static SUCCESS: LazyLock<Regex> = LazyLock::new(|| {
        words(
            r"\b(saved|added|created|booked|stored|posted|submitted|recorded|updated|success\w*|thank you)\b|成功|已(保存|添加|提交|录入|创建|入账)",
        )
    });
    static VARYING: LazyLock<Regex> =
        LazyLock::new(|| words(r"[-a-z0-9#:./]*[0-9]([-a-z0-9#:./, ]*[0-9])?"));

    let form = &before.front()?.root;
    let text = |field: &Node| field.value.clone().filter(|text| !text.is_empty());
    let is_filled =
        |node: &&Node| node.role == Role::TextField && text(node).is_some() && !is_search_box(node);
    let fields: Vec<_> = descendants(form).filter(is_filled).collect();
    let has_new_dialog = after
        .dialogs()
        .iter()
        .any(|dialog| !dialog.is_message() && before.node(&dialog.0.handle).is_none());
    if fields.is_empty() || !after.has_window() || has_new_dialog || after.has_open_list() {
        return None;
    }
    let shown = |selector: Selector| Confirmation::Shown(Action::ExpectNew(selector.into(), None));
    // An app reformats numbers and dates, so only entries with letters identify the new row.
    let entered: Vec<_> = fields
        .iter()
        .filter_map(|field| text(field))
        .filter(|text| text.contains(char::is_alphabetic))
        .collect();
    let count = |view: &View, name: &str| view.nodes().filter(|node| node.name == name).count();
    let is_new_row = |node: &&Node| {
        is_row(node)
            && entered.contains(&node.name)
            && count(after, &node.name) > count(before, &node.name)
    };
    let row = after.nodes().filter(is_new_row).max_by_key(|node| node.name.len());
    let row = row.map(|row| shown(selector_for(row.role, &row.name, false)));
    let is_cleared = |field: &&&Node| {
        let is_only = count(after, &field.name) <= 2 && !field.name.is_empty();
        is_only && after.node(&field.handle).is_some_and(|now| text(now).is_none())
    };
    let cleared = fields
        .iter()
        .find(is_cleared)
        .map(|field| selector_for(field.role, &field.name, false).into())
        .map(|field| Confirmation::Cleared(Action::ExpectNew(field, Some(String::new()))));
    let is_success = |node: &&Node| {
        SUCCESS.is_match(&node.name)
            && ErrorLikelihood::in_text(&node.name) == ErrorLikelihood::None
    };
    let message = after.messages_since(before).into_iter().find(is_success).map(|message| {
        // A record's number or a time differs on every run.
        let steady = VARYING.replace_all(&message.name, "*");
        shown(Selector { name: Some(Name::pattern(&steady)), ..Selector::default() })
    });
    let has_closed = before
        .dialogs()
        .iter()
        .any(|dialog| !dialog.is_message() && after.node(&dialog.0.handle).is_none());
    // A message that stays from one row to the next would not be new, so the other signs come first.
    row.or(cleared).or(message).or(has_closed.then_some(Confirmation::Closed))
}

#[cfg(test)]
mod tests {
    use super::ErrorLikelihood;

    #[test]
    fn a_count_of_no_errors_is_no_complaint() {
        for (likelihood, texts) in [
            (
                ErrorLikelihood::Certain,
                ["Error: no such customer", "保存失败", "Not booked.", "10 errors"],
            ),
            (
                ErrorLikelihood::Possible,
                ["This cannot be undone", "编号已存在", "Name is required", "库存不足"],
            ),
            (
                ErrorLikelihood::None,
                ["Saved with 0 errors", "成功 3 条，失败 0 条", "Terrors of the deep", "保存成功"],
            ),
        ] {
            assert_eq!(texts.map(ErrorLikelihood::in_text), [likelihood; 4], "{texts:?}");
        }
    }
}
