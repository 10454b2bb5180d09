//! `select`: rows, ranges of cells, stretches of text and shapes.

use deskhand_platform::{Error, Fidelity, Node, Request, States};
use deskhand_step::{Click, Modifier, Query, Role};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::{StepRunner, range};
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::input::Alternative;
use crate::locate::TargetUse;
use crate::outline::title;
use crate::stretch;
use crate::view::{Found, View};

impl StepRunner<'_, '_> {
    pub(super) async fn select(&mut self, from: &Query, to: Option<&Query>) -> Result<StepNote> {
        let (first, permit) = self.locator().locate_with_permit(from, TargetUse::Reach).await?;
        let fidelity = self.app.desktop.backend_of(&first).fidelity(&first, Request::Select).await;
        if first.is_in_document() && fidelity == Fidelity::Proved {
            self.select_by_request(&permit, &first, to).await
        } else if first.node.role == Role::Text {
            self.select_in_field(&permit, first, to).await
        } else {
            self.select_rows(first, to).await
        }
    }

    /// Selects in a document whose back end does that itself, and fails unless the app has the selection.
    async fn select_by_request(
        &mut self,
        permit: &Permit<Operate>,
        first: &Found,
        to: Option<&Query>,
    ) -> Result<StepNote> {
        let last = match to {
            Some(to) => Some(self.locator().locate(to).await?.node.handle),
            None => None,
        };
        let request = last.as_ref().map_or(Request::Select, Request::SelectThrough);
        if self.input().may_use_real_input() {
            self.input().bring_forward(permit, &first.window).await?;
            self.input().release_capture(permit).await?;
        }
        if !self.input().try_request(permit, first, request, Alternative::Nothing).await? {
            return Err(Error::Unsupported.into());
        }
        self.app.session.last_set = None;
        self.app.read_settled().await.map(|()| None)
    }

    /// Selects a stretch of one field's text.
    async fn select_in_field(
        &mut self,
        permit: &Permit<Operate>,
        mut stretch: Found,
        to: Option<&Query>,
    ) -> Result<StepNote> {
        if let Some(to) = to {
            let last = self.locator().locate(to).await?;
            let Some(whole) = stretch::through(&stretch, &last) else {
                return fail(
                    Code::InvalidArgs,
                    format!("{to} is no later text of the same field."),
                );
            };
            stretch = whole;
        }
        self.input().give_focus(permit, &stretch).await?;
        self.app.read_settled().await.map(|()| None)
    }

    /// Clicks one row or a range's first cell, and then the other end with Shift held.
    pub(super) async fn select_rows(
        &mut self,
        first: Found,
        to: Option<&Query>,
    ) -> Result<StepNote> {
        let (first, corner) = match range::cells_of(&first) {
            Some(cells) => (
                self.cell_beside(&first, cells.first).await?,
                Some(self.cell_beside(&first, cells.last).await?),
            ),
            None => (first, None),
        };
        let mut ends = vec![self.click_row(first, &[]).await?];
        let last = match to {
            Some(to) => Some(self.locator().locate(to).await?),
            None => corner,
        };
        if let Some(last) = last {
            ends.push(self.click_row(last, &[Modifier::Shift]).await?);
        }
        if ends.iter().any(|end| end.is(States::INFERRED_ROLE)) {
            self.attempt.is_unverified = true;
            return Ok(Some("unverified: this app does not tell what is selected.".into()));
        }
        self.app
            .read_back(|view| ends.iter().all(|end| is_selected(view, end) != Some(false)))
            .await?;
        for end in &ends {
            let is_selected = match is_selected(self.app.view()?, end) {
                Some(is_selected) => is_selected,
                // The first row may have been scrolled away on the way to the last.
                None => self.app.refresh(end).await?.is(States::SELECTED),
            };
            if !is_selected {
                let why =
                    if to.is_some() { "may take only one row" } else { "may not allow it now" };
                return fail(
                    Code::ActionFailed,
                    format!("{} is not selected. The list {why}.", title(&end.node)),
                );
            }
        }
        Ok(None)
    }

    async fn click_row(&mut self, found: Found, held: &[Modifier]) -> Result<Found> {
        let permit = self.gate().permit_for(&found).await?;
        let is_label = found.node.role == Role::StaticText && found.ancestors.iter().any(is_row);
        if !is_row(&found.node) && !is_label && !found.is(States::INFERRED_ROLE) {
            return fail(
                Code::ActionNotSupported,
                format!(
                    "{} is no row, range or text. Use `click`, or `set` for a dropdown.",
                    title(&found.node)
                ),
            );
        }
        // In such a list a click would unselect the row.
        if found.is(States::MULTISELECT | States::SELECTED) && held.is_empty() {
            return Ok(found);
        }
        let aim = self.input().aim_to_press(&permit, &found).await?;
        self.input().click_at(&permit, aim.holding(held), Click::Single).await?;
        self.app.read_back(|view| is_selected(view, &found) != Some(false)).await?;
        Ok(found)
    }
}

fn is_row(node: &Node) -> bool {
    matches!(node.role, Role::Row | Role::ListItem | Role::TreeItem | Role::Cell | Role::Option)
}

/// Whether `found`, or the row that it is part of, is selected. Returns `None` if it does not show.
fn is_selected(view: &View, found: &Found) -> Option<bool> {
    let now = view.find(&found.node.handle)?;
    let is_item = matches!(now.node.role, Role::ListItem | Role::TreeItem);
    let row = now.ancestors.iter().rfind(|outer| is_row(outer)).filter(|_| !is_item);
    Some(now.is(States::SELECTED) || row.is_some_and(|row| row.states.contains(States::SELECTED)))
}
