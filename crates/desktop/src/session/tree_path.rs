//! Paths such as `Costs > Rent` in a tree that lists its rows flat, where a child is not inside its parent.

use deskhand_platform::{Node, States};
use deskhand_step::{Query, Role, Selector};

use super::Session;
use super::query::ROWS_SCOPE;
use crate::error::Result;
use crate::matching::{Search, select};
use crate::naming::{selector_for, selector_of};
use crate::view::rows::{cells, is_branch, label_of, rows_above, rows_below};
use crate::view::{Found, View};

/// Whether `selector` is looked for among the children of `parent`'s row. After `row "Costs" >` only another row is,
/// since anything else means a part of that row.
pub(crate) fn leads_below(parent: &Found, selector: &Selector) -> bool {
    parent.node.role != Role::Row || selector.role == Some(Role::Row)
}

impl Session {
    /// Returns the matches in the rows below `parents`. A child wins over a deeper row.
    pub(super) async fn select_below(
        &self,
        selector: &Selector,
        parents: &[Found],
        view: &View,
        search: Search,
    ) -> Result<Vec<Found>> {
        let parents = parents.iter().filter(|parent| leads_below(parent, selector));
        let branches: Vec<_> = parents.filter_map(|parent| parent.branch(view)).collect();
        let mut rows: Vec<_> =
            branches.iter().filter_map(|branch| Some((branch, branch.row_and_list()?))).collect();
        // Of several parents with one name, the outermost is tried first.
        rows.sort_by_key(|(_, (row, _))| row.level);
        for tier in rows.chunk_by(|(_, (one, _)), (_, (other, _))| one.level == other.level) {
            let mut matches = Vec::new();
            for (branch, (row, list)) in tier {
                // What is closed may hold the target, so nothing else may be taken for it yet.
                if branch.is(States::COLLAPSED) {
                    return Ok(Vec::new());
                }
                let Some(mut list) = view.find(&list.node.handle) else { continue };
                let mut children = self.select_in_rows(selector, &list, row, search, true);
                if (children.is_empty() || selector.nth.is_some()) && list.node.unread > 0 {
                    self.read_all_rows(&mut list).await?;
                    children = self.select_in_rows(selector, &list, row, search, true);
                }
                if children.is_empty() {
                    children = self.select_in_rows(selector, &list, row, search, false);
                }
                matches.extend(children);
            }
            if !matches.is_empty() {
                return Ok(matches);
            }
        }
        Ok(Vec::new())
    }

    fn select_in_rows(
        &self,
        selector: &Selector,
        list: &Found,
        parent: &Node,
        search: Search,
        only_children: bool,
    ) -> Vec<Found> {
        let below = rows_below(&list.node, parent);
        let rows = below.iter().filter(|row| !only_children || row.level == below[0].level);
        let mut scope = list.clone();
        scope.node.children = rows.cloned().collect();
        select(selector, &[scope], search, &self.refs)
    }

    async fn read_all_rows(&self, list: &mut Found) -> Result<()> {
        self.read_hidden_content(list, ROWS_SCOPE).await
    }

    /// The paths that may name `found` through its parents, if it is in a tree's child. A path also works where a
    /// later run finds those parents closed.
    pub(super) async fn paths_to(&self, view: &View, found: &Found) -> Option<Vec<Query>> {
        let (row, list) = found.row_and_list()?;
        let mut list = view.find(&list.node.handle)?;
        let is_tree = list.node.role == Role::Tree
            || list.node.children.iter().flat_map(cells).any(is_branch);
        if is_tree && list.node.unread > 0 {
            self.read_all_rows(&mut list).await.ok()?;
        }
        let nested = found.ancestors.iter().filter(|outer| outer.role == Role::TreeItem).map(Some);
        let flat = rows_above(&list.node, row).into_iter().map(label_of);
        let labels: Vec<_> = nested.chain(flat).collect::<Option<_>>()?;
        let (top, rest) = labels.split_first()?;
        let path = rest
            .iter()
            .fold(Query::from(selector_of(top)), |path, label| path.then(selector_of(label)));
        let own = selector_of(&found.node);
        let label =
            list.node.children.iter().find(|other| other.handle == row.handle).and_then(label_of);
        let by_row = label.filter(|label| label.handle != found.node.handle).map(|label| {
            path.clone().then(selector_for(Role::Row, &label.name, false)).then(own.clone())
        });
        Some(by_row.into_iter().chain([path.then(own)]).collect())
    }
}
