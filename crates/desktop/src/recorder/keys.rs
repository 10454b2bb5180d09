//! Turns a run of keys into a step: the text that a field ended up with, or a shortcut.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_platform::{InputEvent, Node, States, UserInput, Window};
use deskhand_step::{Action, Chord, Key, Modifier, NamedKey, Role};
use deskhand_toolbox::tr;

use super::snapshots::AppSnapshot;
use super::{Entry, Recorder};
use crate::date_field::date_around;
use crate::lookalike::looks_like;
use crate::view::Found;

/// How long an app takes to show a key's effect.
const KEY_ECHO_DELAY: Duration = Duration::from_millis(40);

/// Keys that go into one field.
pub(super) struct Typing {
    window: Window,
    /// The app as it was before the first key.
    before: Option<Arc<AppSnapshot>>,
    /// The typed characters, without those that Backspace removed.
    text: String,
    /// Whether keys moved the caret, cut or pasted, so that `text` may differ from the field's content.
    is_edited: bool,
    last_at: Instant,
}

fn is_field(node: &Node) -> bool {
    matches!(node.role, Role::TextField | Role::Incrementor)
}

/// Whether the chord does nothing but edit, where a field has the focus.
fn only_edits(chord: &Chord) -> bool {
    use NamedKey::{Backspace, Delete, End, Home, Left, Right};
    match chord.key {
        Key::Named(Backspace | Delete | Left | Right | Home | End) => {
            !chord.modifiers.contains(&Modifier::Alt)
        }
        Key::Char('a' | 'v' | 'z') => chord.modifiers == [Modifier::Mod.for_this_os()],
        _ => false,
    }
}

impl Entry {
    pub(super) fn is_key(&self, key: NamedKey) -> bool {
        matches!(&self.recorded.step.action, Action::Key(_, chords) if chords.iter().all(|chord| chord.key == Key::Named(key)))
    }
}

impl Recorder<'_> {
    pub(super) async fn explain_key(&mut self, event: &InputEvent, window: &Window) {
        let at = event.at;
        if self.typing.as_ref().is_some_and(|typing| typing.window.id != window.id) {
            self.end_typing(at).await;
        }
        let mut around = self.snapshots.around(window.pid, at);
        let before = around.find(|snapshot| snapshot.view.pane(window.id).is_some()).cloned();
        drop(around);
        let focused = before.as_ref().and_then(|snapshot| snapshot.view.focused());
        let is_in_field = self.typing.is_some() || focused.is_some_and(is_field);
        if let UserInput::Chord(chord) = &event.input
            && !(is_in_field && only_edits(chord))
        {
            // `set` on a sheet's cell ends with an Enter of its own.
            let was_cell = self.end_typing(at).await == Some(Role::Cell);
            if !(was_cell && *chord == NamedKey::Enter.into()) {
                self.push_navigation(window, before.as_ref().map(|snapshot| &snapshot.view));
                self.push(Action::Key(None, vec![chord.clone()]), None);
            }
            self.moved_at = at;
            return;
        }
        let typing = self.typing.get_or_insert_with(|| Typing {
            window: window.clone(),
            before,
            text: String::new(),
            is_edited: false,
            last_at: at,
        });
        typing.last_at = at;
        match &event.input {
            UserInput::Character(character) => typing.text.push(*character),
            UserInput::Chord(chord)
                if *chord == NamedKey::Backspace.into() && typing.text.pop().is_some() => {}
            _ => typing.is_edited = true,
        }
    }

    /// Turns the keys so far into a step, given when the next event came. Returns the field's role.
    pub(super) async fn end_typing(&mut self, end: Instant) -> Option<Role> {
        let typing = self.typing.take()?;
        self.push_navigation(&typing.window, typing.before.as_ref().map(|snapshot| &snapshot.view));
        let last = self
            .snapshots
            .before(typing.window.pid, end)
            .filter(|last| last.started > self.moved_at)
            .cloned();
        let is_undescribed = typing.before.as_ref().is_none_or(|first| {
            // A described window may hold a page that is not.
            let last = self.entries.iter().rfind(|entry| !entry.is_key(NamedKey::Tab));
            let last = last.and_then(|last| first.view.node(&last.element.as_ref()?.0));
            first.view.front().is_none_or(|pane| !pane.is_described)
                || last.is_some_and(|node| {
                    is_field(node) && node.states.contains(States::FOCUS_UNKNOWN)
                })
        });
        let filled = match is_undescribed {
            true => self.filled_box(&typing),
            false => self.filled_field(&typing, last.as_ref()),
        };
        let Some((snapshot, field, value)) = filled else {
            self.push_keystrokes(&typing, last.as_deref(), is_undescribed);
            return None;
        };
        let (field, value) = match date_around(&snapshot.view, &field) {
            Some(date) => (date.clone(), date.node.value),
            None => (field, value),
        };
        let is_secret = value.is_none();
        let value = value.unwrap_or_default();
        // Enter in a text of several lines is one more character of it.
        if let [.., earlier, enter] = self.entries.as_slice()
            && earlier.is_on(&field)
            && enter.is_key(NamedKey::Enter)
            && value.contains('\n')
        {
            self.entries.pop();
        }
        self.retract(|last| last.is_on(&field) || last.is_key(NamedKey::Tab));
        self.retract_scrolling(&field);
        // A replay looks for the field before it types, and typing may add or rename fields.
        let first = typing
            .before
            .as_ref()
            .and_then(|first| Some((first, first.view.find(&field.node.handle)?)));
        let (snapshot, untyped) = first.unwrap_or((&snapshot, field.clone()));
        let query = self.session.name_element(&snapshot.permitted, &snapshot.view, &untyped).await;
        let recorded = self.recorded_step(Action::Set(query, value), Some(&field));
        // The field may show its password.
        let preview = recorded.preview.clone().filter(|_| !is_secret);
        self.push_recorded(crate::RecordedStep { is_secret, preview, ..recorded }, Some(&field));
        Some(field.node.role)
    }

    /// Returns the field in an accessibility tree that got the keys, and its text unless that is a password.
    fn filled_field(
        &self,
        typing: &Typing,
        last: Option<&Arc<AppSnapshot>>,
    ) -> Option<(Arc<AppSnapshot>, Found, Option<String>)> {
        let first = typing.before.as_ref()?;
        let is_cell = |node: &&Node| node.role == Role::Cell && node.states.contains(States::SHEET);
        if let Some(cell) = first.view.focused().filter(is_cell).filter(|_| !typing.is_edited) {
            return Some((
                first.clone(),
                first.view.find(&cell.handle)?,
                Some(typing.text.clone()),
            ));
        }
        let last = last?;
        let field = last.view.find(&last.view.focused().filter(|node| is_field(node))?.handle)?;
        if field.is(States::SECURE) {
            return Some((last.clone(), field, None));
        }
        let shown = field.node.value.clone().filter(|_| !field.is(States::TRUNCATED))?;
        let afterwards = || {
            self.snapshots
                .after(typing.window.pid, typing.last_at + KEY_ECHO_DELAY)?
                .view
                .node(&field.node.handle)?
                .value
                .clone()
                .filter(|value| !value.is_empty())
        };
        let value = match last.started > typing.last_at + KEY_ECHO_DELAY {
            true => shown,
            false => {
                completed(&shown, &typing.text).filter(|_| !typing.is_edited).or_else(afterwards)?
            }
        };
        Some((last.clone(), field, Some(value)))
    }

    /// Returns the box read from pixels that got the keys, and its text. Text that does not show counts as a password.
    fn filled_box(&self, typing: &Typing) -> Option<(Arc<AppSnapshot>, Found, Option<String>)> {
        let first = typing.before.as_ref()?;
        let mut later = self
            .snapshots
            .of(typing.window.pid)
            .filter(|later| later.view.pane(typing.window.id).is_some());
        let last = later
            .find(|later| later.started > typing.last_at + KEY_ECHO_DELAY)
            .or_else(|| self.snapshots.before(typing.window.pid, typing.last_at))?;
        let was_clicked = |node: &&Node| {
            self.entries.last().is_some_and(|last| {
                last.element.as_ref().is_some_and(|(handle, _)| *handle == node.handle)
            })
        };
        let now = |old: &Node| last.view.node(&old.handle).and_then(|node| node.value.clone());
        let boxes = || first.view.nodes().filter(|node| is_field(node));
        let old = boxes().find(was_clicked).or_else(|| {
            boxes().find(|old| now(old).is_some_and(|now| Some(&now) != old.value.as_ref()))
        })?;
        let (initial, shown) =
            (old.value.clone().unwrap_or_default(), now(old).unwrap_or_default());
        Some((
            first.clone(),
            first.view.find(&old.handle)?,
            drawn_text(&initial, &typing.text, &shown),
        ))
    }

    /// Keys that went into no field are kept as they are, unless they may be a password.
    fn push_keystrokes(
        &mut self,
        typing: &Typing,
        last: Option<&AppSnapshot>,
        is_undescribed: bool,
    ) {
        if typing.is_edited {
            self.warn(&tr!(
                "Some editing keys went to no field that could be read, and are left out."
            ));
        }
        if typing.text.trim().is_empty() {
            // Outside a field, the space bar presses a control.
            let spaces = vec![NamedKey::Space.into(); typing.text.len()];
            if !spaces.is_empty() {
                self.push(Action::Key(None, spaces), None);
            }
            return;
        }
        let mut seen =
            self.snapshots.of(typing.window.pid).flat_map(|snapshot| snapshot.view.nodes());
        let is_secret = match is_undescribed {
            true => {
                let typed = typing.text.trim().to_lowercase();
                let shows = |text: &String| {
                    text.to_lowercase().contains(&typed) || looks_like(text, &typed)
                };
                !seen.any(|node| shows(&node.name) || node.value.as_ref().is_some_and(shows))
            }
            false => {
                let is_secure = |node: &Node| node.states.contains(States::SECURE);
                last.and_then(|last| last.view.focused())
                    .map_or_else(|| seen.any(is_secure), is_secure)
            }
        };
        drop(seen);
        if is_secret {
            self.warn(&tr!(
                "Some typing did not show on screen, so it is taken for a password and not stored."
            ));
        }
        let text = if is_secret { String::new() } else { typing.text.clone() };
        let recorded = self.recorded_step(Action::Type(None, text), None);
        self.push_recorded(crate::RecordedStep { is_secret, ..recorded }, None);
    }
}

/// Predicts a field's final text, given that `shown` ends with the start of `typed`.
fn completed(shown: &str, typed: &str) -> Option<String> {
    let mut ends = typed.char_indices().map(|(at, c)| at + c.len_utf8()).rev();
    let arrived = ends.find(|&end| shown.ends_with(&typed[..end]));
    arrived.or(shown.is_empty().then_some(0)).map(|end| format!("{shown}{}", &typed[end..]))
}

/// Returns the text of a box read from pixels, or `None` if it hides its text. The keys are more exact than OCR.
fn drawn_text(initial: &str, typed: &str, shown: &str) -> Option<String> {
    let count = shown.chars().count();
    let is_masked = shown.chars().all(|c| !c.is_alphanumeric() || shown.starts_with(c));
    let is_part = |whole: &str| {
        let (start, end): (String, String) = (
            whole.chars().take(count).collect(),
            whole.chars().skip(whole.chars().count().saturating_sub(count)).collect(),
        );
        count >= 3 && !is_masked && (looks_like(shown, &start) || looks_like(shown, &end))
    };
    let appended = format!("{initial}{typed}");
    let exact = [typed, &appended].into_iter().find(|text| looks_like(shown, text));
    let spelt = exact.or_else(|| [typed, &appended].into_iter().find(|text| is_part(text)));
    spelt.map(String::from).or_else(|| (!is_masked).then(|| shown.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_were_not_seen_arriving_are_added() {
        assert_eq!(completed("/tmp/no", "note.txt").as_deref(), Some("/tmp/note.txt"));
        assert_eq!(completed("", "note").as_deref(), Some("note"));
        assert_eq!(completed("你好", "nihao "), None);
    }

    #[test]
    fn a_drawn_box_gives_the_typed_text_or_none() {
        assert_eq!(drawn_text("", "B0lt", "Bolt").as_deref(), Some("B0lt"));
        assert_eq!(drawn_text("1", "25", "125").as_deref(), Some("125"));
        assert_eq!(drawn_text("", "luosi ", "螺丝").as_deref(), Some("螺丝"));
        for mask in ["*****", "", "xxxxx", "大大*大"] {
            assert_eq!(drawn_text("", "hunter2", mask), None);
        }
    }
}
