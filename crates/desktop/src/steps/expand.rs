//! `expand` and `collapse`.

use deskhand_platform::{Node, Request};
use deskhand_step::{Query, Role};
use deskhand_toolbox::Code;

use super::StepRunner;
use crate::attempt::{ALREADY_SO, StepNote};
use crate::error::{Result, fail};
use crate::locate::TargetUse;
use crate::observer::check_enabled;
use crate::outline::title;
use crate::view::{Found, View};

/// The widest gap between a dropdown and its list, in pixels.
const LIST_GAP: i32 = 8;

impl StepRunner<'_, '_> {
    pub(super) async fn expand(&mut self, query: &Query, open: bool) -> Result<StepNote> {
        let (found, permit) = self.locator().locate_with_permit(query, TargetUse::Activate).await?;
        let branch = found.branch(self.app.view()?);
        let found = branch.clone().unwrap_or(found);
        let is_list = matches!(found.node.role, Role::Menu | Role::Combobox);
        if found.node.is_expanded().is_none() {
            return fail(
                Code::ActionNotSupported,
                format!("{} neither expands nor collapses.", title(&found.node)),
            );
        }
        let is_done = |node: &Node| node.is_expanded().unwrap_or(false) == open;
        let is_open =
            found.node.is_expanded() == Some(true) || has_list_beside(self.app.view()?, &found);
        if is_open == open {
            return Ok(Some(ALREADY_SO.into()));
        }
        check_enabled(&found)?;
        if branch.is_some() {
            return self.input().turn_branch(&permit, &found, open).await.map(|()| None);
        }
        match (is_list, open) {
            (true, true) => self.input().open_menu(&permit, &found).await?,
            (true, false) => {
                self.input().acquire_real_input().await?;
                self.input().close_menus(1).await?;
            }
            // Without real input, an element that has a request for just this is not pressed.
            (false, _)
                if !self.input().can_point_at(&found)
                    && self.input().request(&permit, &found, Request::Expand).await? =>
            {
                self.app.read_settled().await?;
            }
            (false, _) => {
                self.input().press(&permit, &found).await?;
                self.app.read_settled().await?;
            }
        }
        if open && has_list_beside(self.app.view()?, &found) {
            return Ok(None);
        }
        match self.app.await_element(&found, is_done).await? {
            (true, _) => Ok(None),
            (false, now) => fail(
                Code::ActionFailed,
                format!("{} did not {}.", title(&now), if open { "open" } else { "close" }),
            ),
        }
    }
}

/// Whether an open list touches `dropdown`. Some dropdowns tell in no other way that they are open.
fn has_list_beside(view: &View, dropdown: &Found) -> bool {
    let bounds = dropdown.node.bounds.filter(|_| dropdown.node.role == Role::Combobox);
    let mut lists = view.popups.iter().filter(|popup| !popup.tooltip);
    bounds.is_some_and(|bounds| {
        lists.any(|list| list.bounds.intersect(bounds.grow(0, LIST_GAP)).is_some())
    })
}
