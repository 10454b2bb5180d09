//! Checks whether input would reach an element, and whether a view holds all of its app.

use deskhand_platform::{
    Cover, Point, Rect, States, Window, WindowId, WindowKind, is_terminal_app,
};
use deskhand_step::{Action, ActionKind, Role, quote};
use deskhand_toolbox::Code;
use deskhand_toolbox::effect::Place;

use super::Observer;
use crate::apps;
use crate::error::{Result, fail};
use crate::outline::title;
use crate::session::ROWS_SCOPE;
use crate::view::rows::has_unread_rows;
use crate::view::{Found, descendants, is_blank_page};

impl Observer<'_> {
    /// Returns `found` if it can take `action` now, and else says why not.
    pub(crate) fn check_ready(&self, found: Found, action: &Action) -> Result<Found> {
        let view = self.view()?;
        if let Some(dialog) = view.blocker_of(&found) {
            let (element, dialog) = (title(&found.node), title(&dialog));
            return fail(
                Code::ActionFailed,
                format!(
                    "{element} is behind {dialog}, which takes the input. Answer or close that first."
                ),
            );
        }
        if !self.desktop.backend_of(&found).is_current(&found, view)? {
            return fail(
                Code::ActionFailed,
                format!("{} keeps changing or moving.", title(&found.node)),
            );
        }
        let only_points = matches!(action.kind(), ActionKind::Browse | ActionKind::Expect);
        if !only_points {
            check_enabled(&found)?;
        }
        Ok(found)
    }

    /// Fails if the app has reused `found` for other content, as a list does with its rows.
    pub(crate) fn check_same(&self, found: &Found) -> Result<()> {
        let view = self.view()?;
        let rows = found
            .ancestors
            .iter()
            .filter(|outer| matches!(outer.role, Role::ListItem | Role::TreeItem));
        match rows
            // A field may get its label only as it comes into view.
            .chain([&found.node].into_iter().filter(|node| !node.role.takes_label()))
            .all(|old| view.node(&old.handle).is_none_or(|now| now.name == old.name))
        {
            true => Ok(()),
            false => fail(
                Code::StaleRef,
                format!("{} has changed meanwhile. Look again.", title(&found.node)),
            ),
        }
    }

    /// The part of `found` that is in view.
    pub(crate) fn shown_part(&self, found: &Found) -> Result<Option<Rect>> {
        let bounds = found.node.bounds.filter(|_| !found.is(States::OFFSCREEN));
        // A menu may reach beyond its window. Anything else is cut off by what scrolls it.
        let scrollers = found.ancestors.iter().filter(|outer| {
            outer.role.scrolls() || (outer.role == Role::TabList && found.node.role == Role::Tab)
        });
        // A list may itself have been scrolled since `found` was read.
        let view = self.view()?;
        let clips = scrollers
            .filter_map(|outer| view.node(&outer.handle).unwrap_or(outer).bounds)
            .chain([found.window.bounds]);
        let is_in_popup = found.is_in_popup();
        let clips =
            clips.filter(|_| !is_in_popup).chain([self.desktop.platform.screen.bounds()?]);
        Ok(clips.fold(bounds, |shown, clip| shown?.intersect(clip)))
    }

    /// Where `found` is really drawn, given the part of its bounds that is `shown`. It may then be out of view.
    pub(crate) async fn drawn_part(&self, found: &Found, shown: Rect) -> Result<Option<Rect>> {
        let is_misplaced =
            descendants(&found.node).any(|node| node.states.contains(States::MISPLACED));
        let list = found.ancestors.iter().rfind(|outer| is_misplaced && outer.role.scrolls());
        let Some(list) = list
            .and_then(|list| self.view().ok()?.find(&list.handle))
            .filter(|_| found.row_and_list().is_some())
        else {
            return Ok(Some(shown));
        };
        for backend in &self.desktop.backends {
            if let Some(offset) = backend.offset_of_rows(&list).await? {
                return Ok(list
                    .node
                    .bounds
                    .and_then(|list| shown.shift(0, offset).intersect(list)));
            }
        }
        Ok(Some(shown))
    }

    /// Fails if another element of its window covers `found`. Returns true only if it is certainly uncovered.
    pub(crate) async fn check_exposed(&self, found: &Found) -> Result<bool> {
        let Some(shown) = self.shown_part(found)?.filter(|_| found.window.placed) else {
            return Ok(false);
        };
        let backend = self.desktop.backend_of(found);
        match backend.cover(found, backend.click_area(found, shown).centre()).await? {
            Cover::Certain(name) => {
                fail(Code::ActionFailed, format!("{} {}.", title(&found.node), covered_by(&name)))
            }
            cover => Ok(cover == Cover::Nothing),
        }
    }

    /// The window on top at `point`, if that is `window` or, where allowed, a popup of its app.
    pub(crate) fn check_uncovered(
        &self,
        window: &Window,
        point: Point,
        may_be_popup: bool,
    ) -> Result<WindowId> {
        let windows = self.desktop.platform.windows.list()?;
        let why = match self.desktop.platform.windows.at(point, &windows)? {
            Some(top) if top.id == window.id => return Ok(top.id),
            Some(top) if top.kind == WindowKind::Popup && top.pid == window.pid => {
                match may_be_popup {
                    true => return Ok(top.id),
                    false => {
                        "An open menu or tooltip covers the target. Press escape first.".into()
                    }
                }
            }
            Some(top) if self.call.rules().check_app(&top.app).is_ok() => {
                format!("{} covers the target. Close or move one of the two.", apps::describe(top))
            }
            _ => "Something else covers the target. Move its window.".into(),
        };
        fail(Code::ActionFailed, why)
    }

    /// Returns the reason why a search may have missed something that the app holds, if there is one.
    pub(crate) async fn incomplete_reason(&self) -> Result<Option<String>> {
        let view = self.view()?;

        let is_too_long = view.cut
            || (view.nodes().any(has_unread_rows)
                && self.session.read(self.permitted()?, ROWS_SCOPE).await?.cut);
        let unreadable = view.panes.iter().find(|pane| pane.is_partial);
        Ok(match () {
            () if is_too_long => Some("the app holds more than one read takes".into()),
            () if view.nodes().any(|node| node.states.contains(States::LOADING)) => {
                Some("the page is still loading".into())
            }
            () if view.nodes().any(is_blank_page) => {
                Some("a page in the app does not describe itself".into())
            }
            () => unreadable.map(|pane| format!("{} cannot be read whole", title(&pane.root))),
        })
    }

    /// What kind of window takes the input now.
    pub(crate) fn place(&self) -> Result<Place> {
        let (app, view) = (&self.observed()?.permitted.app, self.view()?);
        Ok(match view.front().map(|pane| &pane.window) {
            Some(Window { kind: WindowKind::Dialog, .. }) => Place::Dialog,
            // On some systems a dialog is a sheet within its window.
            _ if view.front().is_some_and(|pane| {
                pane.root.children.iter().any(|node| node.role == Role::Dialog)
            }) =>
            {
                Place::Dialog
            }
            _ if app.names.iter().any(|name| is_terminal_app(name))
                || view.focused().is_some_and(|node| node.role == Role::Terminal) =>
            {
                Place::Terminal
            }
            _ => Place::Window,
        })
    }
}

pub(crate) fn check_enabled(found: &Found) -> Result<()> {
    match found.is(States::DISABLED) {
        true => fail(
            Code::ActionFailed,
            format!("{} is disabled. Do first what it depends on.", title(&found.node)),
        ),
        false => Ok(()),
    }
}

/// The reason why input does not reach an element that is under `name`.
pub(crate) fn covered_by(name: &str) -> String {
    let cover = if name.is_empty() { "an overlay".into() } else { quote(name) };
    format!("is under {cover}, which would take the input. Close that, or wait for it to go")
}
