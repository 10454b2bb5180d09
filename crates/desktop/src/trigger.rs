//! Describes what a click or a key would trigger, with the context by which the gate judges it.

use deskhand_platform::{Node, Point, States, WindowKind};
use deskhand_step::{Chord, Key, Modifier, NamedKey, Role, normalise};
use deskhand_toolbox::effect::{Trigger, TriggerKind};

use crate::view::Found;
use crate::view::{View, descendants};

/// A dialog with more fields than this is a form and not a question. A question may have a field for a word
/// that confirms.
const MAX_QUESTION_FIELDS: usize = 1;
/// OCR may miss a form's fields, so a dialog with more recognised parts than this counts as a form.
const MAX_QUESTION_PARTS: usize = 16;

/// Describes what a click on `found` triggers.
pub(crate) fn of(view: &View, found: &Found) -> Trigger {
    let kind = match found.node.role {
        // What looks like a tab or a cell may be a button.
        Role::Tab | Role::ColumnHeader | Role::Cell | Role::Row
            if found.is(States::INFERRED_ROLE) =>
        {
            TriggerKind::Button
        }
        Role::Menu | Role::Tab | Role::ColumnHeader | Role::Combobox | Role::Slider => {
            TriggerKind::Passive
        }
        role if role.takes_text() || found.is(States::EXPANDER) => TriggerKind::Passive,
        Role::MenuItem if !found.is(States::CHECKABLE) => TriggerKind::MenuItem,
        _ if found.is(States::CHECKABLE) => TriggerKind::Choice,
        Role::Option | Role::ListItem | Role::TreeItem | Role::Row | Role::Cell => {
            TriggerKind::Choice
        }
        _ => TriggerKind::Button,
    };
    let inner_dialog = found.ancestors.iter().rfind(|outer| is_dialog(outer));
    let pane = view.pane(found.window.id);
    let around =
        inner_dialog.and_then(|dialog| view.node(&dialog.handle)).or(pane.map(|pane| &pane.root));
    let is_in_dialog = inner_dialog.is_some() || found.window.kind == WindowKind::Dialog;
    Trigger {
        name: found.node.name.clone(),
        kind,
        question: around.filter(|_| is_in_dialog).and_then(question_of),
        is_beside_search: around.is_some_and(has_search),
    }
}

/// Describes what a click at `point` triggers.
pub(crate) fn at(view: &View, point: Point) -> Option<Trigger> {
    Some(of(view, &view.named_at(point)?))
}

/// Describes what `chord` triggers with the current focus.
pub(crate) fn of_key(view: &View, chord: &Chord) -> Option<Trigger> {
    let front = view.front()?;
    let focused = view.focused();
    let holds = |modifier| chord.modifiers.iter().any(|held| held.for_this_os() == modifier);
    let is_pressed = |node: &&Node| matches!(node.role, Role::Button | Role::Link | Role::MenuItem);
    let open_item = || {
        let is_lit =
            |node: &&Node| node.role == Role::MenuItem && node.states.contains(States::SELECTED);
        view.nodes().filter(is_lit).last()
    };
    let is_in_text = focused.is_some_and(|node| {
        (node.role.takes_text() && !node.states.contains(States::READONLY))
            || node.states.intersects(States::SHEET | States::EDITABLE)
            || matches!(node.role, Role::Terminal | Role::Document)
    });
    let element = match chord.key {
        Key::Named(NamedKey::Delete) => return (!is_in_text).then(|| delete_key(focused)),
        // This shortcut deletes files on keyboards that have no Delete key.
        Key::Named(NamedKey::Backspace) if holds(Modifier::Super) && !is_in_text => {
            return Some(delete_key(focused));
        }
        Key::Named(NamedKey::Space) => open_item().or(focused.filter(is_pressed)),
        Key::Named(NamedKey::Enter) => {
            let element = open_item().or(focused.filter(is_pressed)).or(default_button(view));
            if element.is_none() {
                return unknown_answer(view);
            }
            element
        }
        // A dialog's button has a letter that presses it.
        Key::Char(_) if front.window.kind == WindowKind::Dialog && !holds(Modifier::Ctrl) => {
            return unknown_answer(view).filter(|_| holds(Modifier::Alt) || !is_in_text);
        }
        _ => None,
    };
    Some(of(view, &view.find(&element?.handle)?))
}

pub(crate) fn is_enter(chord: &Chord) -> bool {
    chord.key == Key::Named(NamedKey::Enter)
}

pub(crate) fn default_button(view: &View) -> Option<&Node> {
    descendants(&view.front()?.root).find(|node| node.states.contains(States::DEFAULT))
}

fn delete_key(focused: Option<&Node>) -> Trigger {
    Trigger::new(focused.map(|node| node.name.as_str()).unwrap_or_default(), TriggerKind::DeleteKey)
}

/// Describes a key that answers the front dialog, where the app does not say which button the key presses.
fn unknown_answer(view: &View) -> Option<Trigger> {
    let front = view.front()?;
    let own = (front.window.kind == WindowKind::Dialog).then_some(&front.root);
    let dialog = descendants(&front.root).filter(|node| is_dialog(node)).last().or(own)?;
    let buttons = descendants(dialog).filter(|node| node.role == Role::Button);
    let names: Vec<_> = buttons.map(|button| button.name.as_str()).collect();
    let question = Some(question_of(dialog)?);
    Some(Trigger { question, ..Trigger::new(&names.join(" / "), TriggerKind::AnyAnswer) })
}

fn is_dialog(node: &Node) -> bool {
    node.role == Role::Dialog || node.states.contains(States::MODAL)
}

/// Returns the text of a dialog that asks a question. A dialog with a single button only informs.
fn question_of(dialog: &Node) -> Option<String> {
    let count = |test: fn(&Node) -> bool| descendants(dialog).filter(|node| test(node)).count();
    let fields = count(|node| {
        (node.role.takes_label() && !node.states.contains(States::READONLY))
            || (node.role == Role::Tab && !node.states.contains(States::INFERRED_ROLE))
    });
    let is_question = match count(|node| node.is_drawn_text() && !node.is_drawn_icon()) {
        0 => count(|node| node.role == Role::Button) > 1,
        parts => parts <= MAX_QUESTION_PARTS,
    };
    let words = descendants(dialog).filter_map(|node| match node.role {
        Role::Dialog | Role::Alert | Role::Group | Role::Heading | Role::StaticText => {
            Some(node.name.as_str())
        }
        _ if node.is_drawn_text() && !node.role.takes_label() => Some(node.name.as_str()),
        Role::TextField if node.states.contains(States::READONLY) => node.value.as_deref(),
        _ => None,
    });
    (is_question && fields <= MAX_QUESTION_FIELDS).then(|| words.collect::<Vec<_>>().join("\n"))
}

/// Whether `around` has the fields of a find bar.
fn has_search(around: &Node) -> bool {
    const WORDS: [&str; 7] = ["find", "search", "replace with", "查找", "搜索", "替换为", "尋找"];
    let speaks_of_search =
        |node: &Node| WORDS.iter().any(|word| normalise(&node.name).contains(word));
    let fields = descendants(around)
        .filter(|node| node.role == Role::TextField || node.states.contains(States::EDITABLE));
    fields.count() > 1 && descendants(around).any(speaks_of_search)
}
