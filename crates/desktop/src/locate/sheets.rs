//! Brings a sheet to the front, for an app that gives the cells of no other.

use deskhand_platform::{Node, States};
use deskhand_step::{CellReference, Query, Role};

use super::Locator;
use crate::error::Result;
use crate::session::Resolved;
use crate::view::{Found, View};

impl Locator<'_, '_> {
    /// Returns the matches of `query`. If it names a cell of a sheet that is refused, that sheet's tab is pressed first.
    pub(super) async fn resolve_showing_sheet(
        &mut self,
        query: &Query,
        wants_field: bool,
    ) -> Result<Resolved> {
        let refusal = match self.resolve_opening_rows(query, wants_field).await {
            Err(refusal) => refusal,
            resolved => return resolved,
        };
        let tab = self.app.view().ok().and_then(|view| tab_of_other_sheet(query, view));
        let Some(tab) = tab else { return Err(refusal) };
        let (permit, delivery) = (self.gate().permit(None).await?, self.attempt.delivery);
        Box::pin(self.input().press(&permit, &tab)).await?;
        self.attempt.discount_input(delivery);
        self.app.read_back(|view| tab_of_other_sheet(query, view).is_none()).await?;
        Box::pin(self.resolve_opening_rows(query, wants_field)).await
    }
}

/// The tab of the sheet that `query` names a cell of, unless that sheet is in front.
fn tab_of_other_sheet(query: &Query, view: &View) -> Option<Found> {
    let name = query.selectors().last()?.name.as_ref()?.text();
    let sheet = CellReference::parse(&name)?.sheet?.to_lowercase();
    let is_tab = |node: &Node| node.role == Role::Tab && node.name.to_lowercase() == sheet;
    // The ribbon has tabs too, and comes first.
    view.front()?.inside(is_tab).pop().filter(|tab| !tab.is(States::SELECTED))
}
