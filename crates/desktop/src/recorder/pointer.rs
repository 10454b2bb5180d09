//! Turns clicks, drags and turns of the wheel into steps.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_platform::{Button, InputEvent, Node, Point, States, UserInput, Window, WindowKind};
use deskhand_step::{Action, Click, Direction, Modifier, Query, Role, Target};
use deskhand_toolbox::tr;

use super::branches::indented_cell_at;
use super::snapshots::AppSnapshot;
use super::{EFFECT_DELAY, Entry, Recorder};
use crate::naming::{
    NamedTarget, percent_target, selector_for, target_for_point, uncovered_element_at,
};
use crate::session::Resolved;
use crate::view::Found;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// A pointer that moves no further than this, in pixels, counts as not having moved.
const CLICK_TOLERANCE: u32 = 6;

/// A position of the pointer, and the element that was there.
struct Hit {
    window: Window,
    point: Point,
    snapshot: Arc<AppSnapshot>,
    found: Option<Found>,
}

fn is_same_place(one: Point, other: Point) -> bool {
    one.x.abs_diff(other.x).max(one.y.abs_diff(other.y)) <= CLICK_TOLERANCE
}

impl Recorder<'_> {
    fn hit(&self, event: &InputEvent, window: &Window, point: Point) -> Option<Hit> {
        self.snapshots.around(window.pid, event.at).find_map(|snapshot| {
            let view = &snapshot.view;
            let own = view.pane(window.id).filter(|pane| pane.window.bounds == window.bounds);
            let found = match own {
                Some(pane) => uncovered_element_at(pane, point, &event.covered)
                    .or_else(|| indented_cell_at(pane, point)),
                // The items of an open menu or dropdown are in the tree of the window that owns it.
                None if window.kind == WindowKind::Popup => {
                    Some(view.panes.iter().find_map(|pane| crate::naming::item_at(pane, point))?)
                }
                None => return None,
            };
            Some(Hit { window: window.clone(), point, snapshot: snapshot.clone(), found })
        })
    }

    /// A sheet does not say where its cells are, so the one that was clicked is known by its focus.
    fn hit_cell(&self, at: Instant, window: &Window, point: Point) -> Option<Hit> {
        let is_sheet = |node: &Node| {
            node.states.contains(States::SHEET)
                && node.bounds.is_some_and(|area| area.contains(point))
        };
        let snapshot = self.snapshots.after(window.pid, at + EFFECT_DELAY)?.clone();
        let cell = snapshot.view.find(&snapshot.view.focused()?.handle)?;
        let is_hit = cell.window.id == window.id && cell.ancestors.last().is_some_and(is_sheet);
        is_hit.then(|| Hit { window: window.clone(), point, snapshot, found: Some(cell) })
    }

    async fn name(&self, hit: &Hit) -> NamedTarget {
        let AppSnapshot { permitted, view, .. } = &*hit.snapshot;
        match &hit.found {
            Some(found) => self.session.name_element(permitted, view, found).await.into(),
            None => target_for_point(view, &hit.window, hit.point).await,
        }
    }

    pub(super) async fn explain_gesture(
        &mut self,
        press: &InputEvent,
        release: &InputEvent,
        end: Point,
    ) {
        let (&UserInput::Press(button, start, ref held), Some(window)) =
            (&press.input, &press.window)
        else {
            return;
        };
        if !window.bounds.contains(start) {
            return self.explain_frame_click(window);
        }
        let may_select = button == Button::Left && (!held.is_empty() || !is_same_place(start, end));
        if may_select && self.explain_selection(window, press.at, release.at).await {
            return;
        }
        if button == Button::Middle || (!held.is_empty() && !is_same_place(start, end)) {
            self.warn(&tr!(
                "A drag with a modifier key or a click with the middle button has no step, and is left out."
            ));
            return;
        }
        let cell = self.hit_cell(release.at, window, start).filter(|_| is_same_place(start, end));
        let Some(from) = cell.or_else(|| self.hit(press, window, start)) else {
            self.warn(&tr!("A click came before its window was read, so it is recorded by its place. Go a little slower."));
            self.push_navigation(window, None);
            let before = self.snapshots.before(window.pid, press.at).map(|snapshot| &snapshot.view);
            let place = percent_target(before, window, start).target;
            return self.push(Action::Click(Click::Single, place, held.clone()), None);
        };
        self.push_navigation(window, Some(&from.snapshot.view));
        let role = from.found.as_ref().map(|found| found.node.role);
        let to = release.window.as_ref().and_then(|window| self.hit(release, window, end));
        match to {
            _ if button == Button::Right => {
                self.push_click(Click::Right, &from, held, press.at).await
            }
            _ if !held.is_empty() => self.push_plain_click(&from, held, press.at).await,
            _ if is_same_place(start, end)
                && let Some(branch) = self.turned_by(&from.snapshot, start, release.at) =>
            {
                self.push_turn(&from.snapshot, &branch).await
            }
            // Dragging in a field selects its text, and along a slider sets it.
            _ if is_same_place(start, end)
                || matches!(role, Some(Role::TextField | Role::Slider | Role::Button)) =>
            {
                self.explain_click(&from, press.at).await;
            }
            Some(to) if to.window.kind == WindowKind::Popup => {
                self.explain_click(&from, press.at).await;
                self.explain_click(&to, release.at).await;
            }
            Some(to) => {
                let mut ends = Vec::new();
                for hit in [&from, &to] {
                    ends.push(if hit.found.is_some() {
                        self.name(hit).await
                    } else {
                        percent_target(Some(&hit.snapshot.view), &hit.window, hit.point)
                    });
                }
                self.push(
                    Action::Drag(ends[0].target.clone(), ends[1].target.clone()),
                    from.found.as_ref(),
                );
            }
            // The window has moved with the pointer.
            None => {}
        }
    }

    /// Records a gesture that has selected a range or a text in a document, if a target names just that.
    async fn explain_selection(&mut self, window: &Window, began: Instant, ended: Instant) -> bool {
        let selection =
            |snapshot: &Arc<AppSnapshot>| snapshot.view.pane(window.id)?.selection.clone();
        let before = self.snapshots.before(window.pid, began).cloned();
        let Some(after) = self.snapshots.after(window.pid, ended + EFFECT_DELAY).cloned() else {
            return false;
        };
        let new = selection(&after)
            .filter(|new| before.as_ref().and_then(selection).as_ref() != Some(new));
        let Some(query) = new else { return false };
        let resolved = self.session.resolve_in(&after.permitted, &after.view, &query, false).await;
        let Ok(Resolved::Matches(matches)) = resolved else { return false };
        let [only] = matches.as_slice() else { return false };
        self.push_navigation(window, before.as_ref().map(|before| &before.view));
        self.push(Action::Select(query, None), Some(only));
        true
    }

    /// Records a click on a title bar if it closed the window. Nothing else there belongs in a script.
    fn explain_frame_click(&mut self, window: &Window) {
        if self.has_closed(window) {
            self.push_navigation(window, None);
            self.push(Action::Close(None), None);
        }
    }

    async fn explain_click(&mut self, hit: &Hit, at: Instant) {
        let Some(found) = &hit.found else { return self.push_plain_click(hit, &[], at).await };
        let query =
            self.session.name_element(&hit.snapshot.permitted, &hit.snapshot.view, found).await;
        let is_in_popup = hit.window.kind == WindowKind::Popup;
        let action = match found.node.role {
            _ if is_in_popup && found.is(States::INFERRED_ROLE) => {
                return self.explain_drawn_item(hit, found, query, at);
            }
            Role::MenuItem | Role::Menu if found.openers().next().is_some() => {
                self.retract(|last| last.is_click_on(Role::Menu));
                return self.push_click(Click::Single, hit, &[], at).await;
            }
            _ if is_in_popup || found.node.role == Role::Option => {
                match self.take_opener(Role::Combobox) {
                    Some((dropdown, name)) => return self.push_choice(dropdown, name, found),
                    None => return self.push_click(Click::Single, hit, &[], at).await,
                }
            }
            // On a page, the group's label and the choice make a step that other data can fill.
            Role::RadioButton
                if let Some(group) = found
                    .parent()
                    .filter(|group| group.node.role == Role::Group && group.is_in_page()) =>
            {
                let query = self
                    .session
                    .name_element(&hit.snapshot.permitted, &hit.snapshot.view, &group)
                    .await;
                self.retract(|last| last.is_on(&group));
                self.retract_scrolling(found);
                return self.push(Action::Set(query, found.node.name.clone()), Some(&group));
            }
            Role::RadioButton => Action::Set(query, "on".into()),
            _ if found.is(States::CHECKABLE) && found.node.role != Role::Button => {
                Action::Set(query, if found.is(States::CHECKED) { "off" } else { "on" }.into())
            }
            Role::Slider | Role::Incrementor if let Some(value) = self.new_value(found) => {
                Action::Set(query, value)
            }
            _ => return self.push_plain_click(hit, &[], at).await,
        };
        self.retract(|last| last.is_on(found));
        self.retract_scrolling(found);
        self.push(action, Some(found));
    }

    /// Records a click on an item read from pixels. Only the order of the clicks links it to what opened its list.
    fn explain_drawn_item(&mut self, hit: &Hit, item: &Found, query: Query, at: Instant) {
        if let Some((field, name)) = self.take_opener(Role::TextField) {
            return self.push_choice(field, name, item);
        }
        let own = selector_for(item.node.role, &item.node.name, true);
        // OCR reads a dropdown's arrow as one character. That click stays, to be folded into a `set` of its box.
        let is_arrow = |last: &Entry| last.recorded.subject.chars().count() == 1;
        let menu = if self.entries.last().is_some_and(is_arrow) {
            None
        } else {
            self.take_opener(Role::StaticText)
        };
        let path = menu.map_or(query, |(menu, _)| menu.then(own));
        self.push(Action::click(Target::Element(path)), Some(item));
        self.mark_click(at, hit.point);
    }

    /// Removes the last step if it was a click on an element with `role`. Returns that element's query and name.
    fn take_opener(&mut self, role: Role) -> Option<(Query, String)> {
        let last = self.entries.last().filter(|last| last.is_click_on(role))?;
        let Action::Click(Click::Single, Target::Element(query), _) =
            last.recorded.step.action.clone()
        else {
            return None;
        };
        Some((query, self.entries.pop()?.recorded.subject))
    }

    fn push_choice(&mut self, dropdown: Query, name: String, choice: &Found) {
        let recorded =
            self.recorded_step(Action::Set(dropdown, choice.node.name.clone()), Some(choice));
        self.push_recorded(crate::RecordedStep { subject: name, ..recorded }, None);
    }

    fn new_value(&self, found: &Found) -> Option<String> {
        let mut latest = self.snapshots.of(found.window.pid).rev();
        let value =
            latest.find_map(|snapshot| snapshot.view.node(&found.node.handle))?.value.clone();
        value.filter(|value| Some(value) != found.node.value.as_ref())
    }

    async fn push_plain_click(&mut self, hit: &Hit, held: &[Modifier], at: Instant) {
        let is_first_half = |last: &mut Entry| {
            matches!(&last.recorded.step.action, Action::Click(Click::Single, _, first) if first == held)
                && !last.is_click_on(Role::Button)
                && last.click.is_some_and(|(then, there)| {
                    at - then < DOUBLE_CLICK && is_same_place(there, hit.point)
                })
        };
        let Some(Entry { mut recorded, .. }) = self.entries.pop_if(is_first_half) else {
            return self.push_click(Click::Single, hit, held, at).await;
        };
        if let Action::Click(kind, ..) = &mut recorded.step.action {
            *kind = Click::Double;
        }
        self.push_recorded(recorded, hit.found.as_ref());
    }

    async fn push_click(&mut self, kind: Click, hit: &Hit, held: &[Modifier], at: Instant) {
        let NamedTarget { target, picture } = self.name(hit).await;
        hit.found.iter().for_each(|found| self.retract_scrolling(found));
        let mut recorded =
            self.recorded_step(Action::Click(kind, target, held.to_vec()), hit.found.as_ref());
        recorded.pictures.extend(picture);
        recorded.preview =
            recorded.preview.or_else(|| hit.snapshot.preview_at(hit.point, &hit.window));
        self.push_recorded(recorded, hit.found.as_ref());
        self.mark_click(at, hit.point);
    }

    fn mark_click(&mut self, at: Instant, point: Point) {
        self.entries.last_mut().into_iter().for_each(|last| last.click = Some((at, point)));
    }

    /// Removes the scrolls that led to `found`, since a step scrolls to an element of a tree by itself.
    pub(super) fn retract_scrolling(&mut self, found: &Found) {
        if !found.is(States::INFERRED_ROLE) {
            self.retract(|last| matches!(last.recorded.step.action, Action::Scroll(..)));
        }
    }

    pub(super) fn explain_wheel(
        &mut self,
        at: Instant,
        window: &Window,
        direction: Direction,
        point: Point,
    ) {
        if window.kind == WindowKind::Popup {
            return;
        }
        let snapshot = self.snapshots.before(window.pid, at).cloned();
        self.push_navigation(window, snapshot.as_ref().map(|snapshot| &snapshot.view));
        match self.entries.last_mut().map(|last| &mut last.recorded.step.action) {
            Some(Action::Scroll(_, way, notches)) if *way == direction && *notches < 1000 => {
                *notches += 1
            }
            _ => self.push(
                Action::Scroll(Some(percent_target(None, window, point).target), direction, 1),
                None,
            ),
        }
    }
}
