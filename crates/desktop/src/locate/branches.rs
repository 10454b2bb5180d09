//! Opens the closed rows of a tree that lie on a path.

use deskhand_platform::States;
use deskhand_step::Query;

use super::{Locator, MAX_SCROLLS};
use crate::error::Result;
use crate::session::{Resolved, leads_below};
use crate::view::{Found, View};

/// How many rows of a tree are opened on the way to one target.
const MAX_BRANCHES: usize = 64;

impl Locator<'_, '_> {
    /// Returns the matches of `query`, once each closed row on its way has been opened.
    pub(super) async fn resolve_opening_rows(
        &mut self,
        query: &Query,
        wants_field: bool,
    ) -> Result<Resolved> {
        let (mut opened, mut scrolls) = (Vec::new(), 0);
        loop {
            let resolved = self.app.resolve(query, wants_field).await?;
            let mut closed = closed_branches(&resolved, self.app.view()?).into_iter();
            let branch = closed.find(|branch| !opened.contains(&branch.node.handle));
            let Some(branch) =
                branch.filter(|_| opened.len() < MAX_BRANCHES && scrolls <= MAX_SCROLLS)
            else {
                return Ok(resolved);
            };
            let (permit, delivery) = (self.gate().permit(None).await?, self.attempt.delivery);
            // A list that builds its rows on demand may reuse this row's widget as it scrolls, so the row is sought again.
            if branch.is(States::OFFSCREEN) && branch.is_in_virtual_list() {
                scrolls += 1;
                Box::pin(self.input().reveal(&permit, &branch)).await?;
                continue;
            }
            let turned = Box::pin(self.input().turn_branch(&permit, &branch, true)).await;
            self.attempt.discount_input(delivery);
            turned?;
            opened.push(branch.node.handle);
        }
    }
}

/// The closed rows of a tree that may be why a path ends early.
fn closed_branches(resolved: &Resolved, view: &View) -> Vec<Found> {
    let Resolved::Missing(selector, parents) = resolved else { return Vec::new() };
    let parents = parents
        .iter()
        .filter(|parent| leads_below(parent, selector) && selector.reference.is_none());
    parents
        .filter_map(|parent| parent.branch(view))
        .filter(|branch| branch.is(States::COLLAPSED))
        .collect()
}
