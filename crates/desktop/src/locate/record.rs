//! Records what each target resolved to, in a form that a script can replay.

use deskhand_platform::{Cover, Point, States};
use deskhand_step::{Action, Query, Role, Selector, Target};

use super::Locator;
use crate::attempt::ResolvedTarget;
use crate::naming::{element_at, target_for_point};
use crate::session::PermittedApp;
use crate::view::{Found, View};

impl Locator<'_, '_> {
    /// Records that `query` resolved to `found`. A query with no ref and no `@N` stays as the caller wrote it.
    pub(crate) async fn record_element(&mut self, query: &Query, found: &Found) {
        self.attempt.element.get_or_insert_with(|| found.node.handle.clone());
        let target = Target::Element(query.clone());
        let Some((permitted, view)) = self.app_if_unrecorded(&target) else { return };
        // An index within a row that is named stays valid when rows are added.
        let is_in_row = matches!(query.selectors(), [row, _] if row.role == Some(Role::Row) && row.name.is_some() && row.nth.is_none());
        let is_unstable = query
            .selectors()
            .iter()
            .any(|part| part.reference.is_some() || (part.nth.is_some() && !is_in_row));
        let is_spot = match found.node.role {
            Role::Image => found.is(States::TRANSIENT),
            _ => found.node.is_drawn_icon() && is_unstable,
        };
        let named = match found.node.bounds {
            // The path is made absolute, since a script would look for the file in its own folder.
            _ if let Some(file) = &query.innermost().image => {
                let path = self.app.call.workspace().resolve(file).ok();
                let image = path.map(|path| path.to_string_lossy().into_owned());
                Query::from(Selector { image, ..query.innermost().clone() }).into()
            }
            Some(bounds) if is_spot => target_for_point(view, &found.window, bounds.centre()).await,
            _ if is_unstable => self.app.session.name_element(permitted, view, found).await.into(),
            _ => query.clone().into(),
        };
        self.record(ResolvedTarget { target, named, found: Some(found.clone()) });
    }

    /// Records the element at the point that `target` resolved to.
    pub(super) async fn record_point(&mut self, target: &Target, point: Point) {
        let Some((permitted, view)) = self.app_if_unrecorded(target) else { return };
        let Some(pane) = view.pane_at(point) else { return };
        // A drag or a scroll keeps its point, since the position within an element matters.
        let is_drag = matches!(self.attempt.step().action, Action::Drag(..) | Action::Scroll(..));
        let mut found =
            element_at(pane, point).filter(|found| !is_drag && found.node.role != Role::Slider);
        if let Some(hit) = &found
            && matches!(
                self.app.desktop.backend_of(hit).cover(hit, point).await,
                Ok(Cover::Certain(_))
            )
        {
            found = None;
        }
        let named = match &found {
            Some(found) => self.app.session.name_element(permitted, view, found).await.into(),
            None if is_drag => crate::naming::percent_target(Some(view), &pane.window, point),
            None => target_for_point(view, &pane.window, point).await,
        };
        self.record(ResolvedTarget { target: target.clone(), named, found });
    }

    /// The app and its view, if the step is being recorded and `target` has not been yet.
    fn app_if_unrecorded(&self, target: &Target) -> Option<(&PermittedApp, &View)> {
        let is_new = self.attempt.targets.as_ref()?.iter().all(|known| known.target != *target);
        self.app.permitted().ok().zip(self.app.view().ok()).filter(|_| is_new)
    }

    fn record(&mut self, resolved: ResolvedTarget) {
        if let Some(targets) = &mut self.attempt.targets {
            targets.push(resolved);
        }
    }
}
