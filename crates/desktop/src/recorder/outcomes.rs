//! Corrects recorded steps by their outcome: a control's final value, and the app's sign that it saved a form.

use std::sync::Arc;
use std::time::Instant;

use deskhand_platform::{InputEvent, Node, Point, States, UserInput};
use deskhand_step::{Action, Key, NamedKey, Role};

use super::snapshots::AppSnapshot;
use super::{Entry, Recorder};
use crate::date_field::date_around;
use crate::messages::{Confirmation, confirmation};
use crate::values::holds;
use crate::view::{View, has_focus};

/// The input event behind a step: the snapshot from before it, and the pointer's position.
#[derive(Clone)]
pub(super) struct SourceEvent {
    before: Arc<AppSnapshot>,
    point: Option<Point>,
}

/// Whether a list, a calendar or a popover is open.
fn is_picking(view: &View) -> bool {
    view.has_open_list()
        || view.nodes().any(|node| node.role == Role::Group && node.states.contains(States::MODAL))
}

fn has_value(node: &Node) -> bool {
    matches!(node.role, Role::TextField | Role::Combobox | Role::Incrementor | Role::Slider)
        && !node.states.intersects(States::SECURE | States::TRUNCATED | States::MULTILINE)
}

/// Whether `shown` is the positive number `typed` with a minus.
fn is_negation(typed: &str, shown: &str) -> bool {
    let number = |text: &str| text.replace(',', ".").parse::<f64>().ok();
    number(typed).is_some_and(|typed| typed > 0.0 && number(shown) == Some(-typed))
}

impl Entry {
    /// Whether the step may have changed a value relative to the control's earlier value, as an arrow key does.
    fn is_adjustment(&self) -> bool {
        use NamedKey::{Down, PageDown, PageUp, Up};
        let is_in_picker =
            self.source.as_ref().is_some_and(|source| is_picking(&source.before.view));
        match &self.recorded.step.action {
            Action::Scroll(..) => true,
            Action::Key(_, chords) => {
                is_in_picker
                    || chords
                        .iter()
                        .all(|chord| matches!(chord.key, Key::Named(Up | Down | PageUp | PageDown)))
            }
            // A date's spin box opens a calendar, whose own click is lost if it closes before that is reported.
            Action::Click(..) if self.is_click_on(Role::Incrementor) => true,
            Action::Click(..) => is_in_picker && !self.is_click_on(Role::Menu),
            _ => false,
        }
    }
}

impl Recorder<'_> {
    fn snapshot_before(&self, at: Instant) -> Option<Arc<AppSnapshot>> {
        self.snapshots.before(self.app.as_ref()?.0, at).cloned()
    }

    /// Remembers any sign that a form was saved, since the sign may show only for a moment.
    pub(super) fn watch_for_confirmation(&mut self, until: Instant) {
        let last =
            self.entries.last().filter(|last| last.recorded.may_save() && self.typing.is_none());
        if let (Some(source), Some(now)) =
            (last.and_then(|last| last.source.as_ref()), self.snapshot_before(until))
            && !is_picking(&source.before.view)
        {
            match confirmation(&source.before.view, &now.view) {
                Some(Confirmation::Closed)
                    if matches!(self.confirmation, Some(Confirmation::Shown(_))) => {}
                seen => self.confirmation = seen.or(self.confirmation.take()),
            }
        }
    }

    /// Corrects the last steps by what the app showed just before the `next` event.
    pub(super) async fn settle_outcomes(&mut self, at: Instant, next: Option<&InputEvent>) {
        self.source = None;
        self.watch_for_confirmation(at);
        if let (Some(confirmation), Some(last)) =
            (self.confirmation.take(), self.entries.last_mut())
        {
            last.source = None;
            last.recorded
                .confirm(confirmation)
                .into_iter()
                .for_each(|awaited| self.push_recorded(awaited, None));
        } else if let Some(now) =
            self.snapshot_before(at).filter(|now| !is_picking(&now.view) && self.typing.is_none())
        {
            self.fold_adjustments(&now).await;
        }
        self.update_values(at);
        self.source = next.and_then(|next| {
            let point = match next.input {
                UserInput::Press(_, point, _) | UserInput::Wheel(_, point) => Some(point),
                _ => None,
            };
            Some(SourceEvent {
                before: self.snapshots.before(next.window.as_ref()?.pid, at)?.clone(),
                point,
            })
        });
        // A snapshot is large, and only the snapshots behind the last steps are needed again.
        let settled =
            self.entries.iter().rposition(|entry| !entry.is_adjustment()).unwrap_or_default();
        self.entries[..settled].iter_mut().for_each(|entry| entry.source = None);
    }

    /// Replaces turns of the wheel, arrow keys and clicks in a picker with a `set` of the value that they left.
    async fn fold_adjustments(&mut self, now: &AppSnapshot) {
        let run = self.entries.len()
            - self.entries.iter().rev().take_while(|entry| entry.is_adjustment()).count();
        let Some(first) = self.entries.get(run).and_then(|entry| entry.source.as_ref()) else {
            return;
        };
        // The step that opened the picker is replaced too. A menu item is a command, whatever it changes.
        let start = if is_picking(&first.before.view) { run.saturating_sub(1) } else { run };
        let entries = &self.entries[start..];
        let Some(opener) =
            entries[0].source.as_ref().filter(|_| !entries[0].is_click_on(Role::Menu))
        else {
            return;
        };
        let is_meant = |then: &Node| {
            let is_level = |point: Point| {
                then.bounds.is_some_and(|bounds| (bounds.y..bounds.bottom()).contains(&point.y))
            };
            let points = || {
                entries
                    .iter()
                    .take(if start < run { 1 } else { usize::MAX })
                    .filter_map(|entry| entry.source.as_ref()?.point)
            };
            entries[0].element.as_ref().is_some_and(|(handle, _)| *handle == then.handle)
                || points().any(is_level)
                || (opener.point.is_none() && has_focus(then))
        };
        // A second reading of unchanged pixels may differ by a letter.
        let differs = |now: &Node, then: &Node| {
            !holds(now, then.value.as_deref().unwrap_or_default())
                || (!now.states.contains(States::INEXACT) && now.value != then.value)
        };
        let changed =
            opener.before.view.nodes().filter(|then| has_value(then) && is_meant(then)).find_map(
                |then| now.view.find(&then.handle).filter(|found| differs(&found.node, then)),
            );
        let Some(field) = changed else { return };
        let field = date_around(&now.view, &field).unwrap_or(field);
        let query = self.session.name_element(&now.permitted, &now.view, &field).await;
        self.entries.truncate(start);
        self.retract(|last| last.is_on(&field));
        self.push(Action::Set(query, field.node.value.clone().unwrap_or_default()), Some(&field));
    }

    /// Updates each `set` step of the current form to the value that its field holds.
    pub(super) fn update_values(&mut self, at: Instant) {
        let Some(now) = self.snapshot_before(at).filter(|now| now.started > self.moved_at) else {
            return;
        };
        let is_filling = |entry: &&mut Entry| {
            !entry.recorded.may_save()
                || entry.is_key(NamedKey::Tab)
                || entry.element.as_ref().is_some_and(|(_, role)| role.takes_label())
        };
        let is_being_typed =
            |node: &Node| self.typing.is_some() && node.states.contains(States::FOCUSED);
        let mut has_later_value = false;
        for entry in self.entries.iter_mut().rev().take_while(is_filling) {
            let field = entry.element.as_ref().and_then(|(handle, _)| now.view.node(handle));
            // The keys that were typed spell a value better than OCR reads it.
            let shown = field
                .filter(|field| {
                    has_value(field)
                        && !field.states.contains(States::INEXACT)
                        && !is_being_typed(field)
                })
                .and_then(|field| field.value.as_ref());
            if let (Action::Set(_, value), Some(shown)) =
                (&mut entry.recorded.step.action, shown.filter(|shown| !shown.is_empty()))
            {
                entry.recorded.was_negated |= is_negation(value, shown);
                // What later fields have added to this one is theirs.
                let has_grown = !value.is_empty()
                    && shown
                        .strip_prefix(value.as_str())
                        .is_some_and(|rest| rest.starts_with([' ', ',']));
                if !(has_grown && (has_later_value || self.typing.is_some())) {
                    value.clone_from(shown);
                }
            }
            has_later_value |= matches!(entry.recorded.step.action, Action::Set(..));
        }
    }
}
