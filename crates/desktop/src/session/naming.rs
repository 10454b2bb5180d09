//! Finds a query that will match the same element on a later run.
//!
//! A query is stable if it rests on what an app says, and not on where things are. Each candidate
//! is resolved like any query, and counts only if it finds this element and no other.

use deskhand_platform::{Node, Scope, Sought, States};
use deskhand_step::{Query, Role, Selector};

use super::query::{ROWS_SCOPE, Resolved};
use super::{PermittedApp, Session};
use crate::naming::{name_of, selector_for, selector_of};
use crate::view::rows::has_unread_rows;
use crate::view::{Found, View, descendants, is_level};

impl Session {
    /// Returns the most stable query that matches only `found`. An `@N` index is the last resort.
    pub(crate) async fn name_element(
        &self,
        permitted: &PermittedApp,
        view: &View,
        found: &Found,
    ) -> Query {
        let own = selector_of(&found.node);
        // A menu that is a window of its own has no name to be reached by.
        if let Some(opener) = found.openers().filter(|opener| !opener.ancestors.is_empty()).last() {
            return Box::pin(self.name_element(permitted, view, &opener)).await.then(own);
        }
        // An element that is scrolled away must be unique among all elements, shown or not.
        let mut whole = None;
        if found.is(States::OFFSCREEN) && view.node(&found.node.handle).is_none() {
            let sought = Some(Sought::from(&found.node.handle));
            whole = self.read(permitted, Scope { sought, ..ROWS_SCOPE }).await.ok();
            if let Some(near) = whole.as_ref().filter(|near| near.nodes().any(has_unread_rows)) {
                if let Some(query) = self.name_in_long_list(permitted, near, found).await {
                    return query;
                }
                whole = self.read(permitted, ROWS_SCOPE).await.ok();
            }
        }
        let view = whole.as_ref().unwrap_or(view);
        let within = |outer: Selector| Query::from(outer).then(own.clone());
        let in_row = |name: &String| within(selector_for(Role::Row, name, false));
        let (in_table, level) = row_names(view, found);
        let named = found.ancestors.iter().skip(1).rev().filter(|outer| !name_of(outer).is_empty());
        let paths = self.paths_to(view, found).await.unwrap_or_default();
        let candidates: Vec<Query> = (paths.into_iter())
            .chain(in_table.iter().map(in_row))
            .chain([own.clone().into()])
            .chain(named.map(|outer| within(selector_of(outer))))
            .chain(level.iter().map(in_row))
            .chain(
                found
                    .ancestors
                    .iter()
                    .skip(1)
                    .rev()
                    .map(|outer| within(selector_for(outer.role, "", false))),
            )
            .collect();
        let wants_field = found.node.role.takes_label();
        let place_among = async |query: &Query, wants_field| match self
            .resolve_in(permitted, view, query, wants_field)
            .await
        {
            Ok(Resolved::Matches(all)) => {
                Some((all.iter().position(|one| one.node.handle == found.node.handle)?, all.len()))
            }
            _ => None,
        };
        for candidate in candidates {
            if place_among(&candidate, wants_field).await == Some((0, 1)) {
                return candidate;
            }
        }
        // An index within a row stays valid when rows are added.
        for name in &in_table {
            let row = Query::from(selector_for(Role::Row, name, false));
            if let Some((index, _)) = place_among(&in_row(name), false).await {
                let counted = row.then(Selector { nth: Some(index + 1), ..own.clone() });
                if place_among(&counted, false).await == Some((0, 1)) {
                    return counted;
                }
            }
        }
        let place = place_among(&own.clone().into(), false).await;
        // A form that has gained or lost a field would take the value into another one, with no sign of that.
        let total = place.map(|(_, total)| total).filter(|_| wants_field);
        Selector { nth: place.map(|(index, _)| index + 1), total, ..own }.into()
    }

    /// Returns the first choice of query for `found` if a search shows it to be unique, which saves reading every row.
    /// `near` is a view with the row of `found`.
    async fn name_in_long_list(
        &self,
        permitted: &PermittedApp,
        near: &View,
        found: &Found,
    ) -> Option<Query> {
        let own = selector_of(&found.node);
        let query = match row_names(near, found).0.first() {
            _ if self.paths_to(near, found).await.is_some() => return None,
            Some(name) => Query::from(selector_for(Role::Row, name, false)).then(own),
            None => own.into(),
        };
        let sought = Some(self.sought_by(query.selectors().first()?)?);
        let view = self.read(permitted, Scope { sought, ..ROWS_SCOPE }).await.ok()?;
        let resolved =
            self.resolve_in(permitted, &view, &query, found.node.role.takes_label()).await;
        let Ok(Resolved::Matches(all)) = resolved else { return None };
        matches!(&all[..], [only] if only.node.handle == found.node.handle).then_some(query)
    }
}

/// Returns the names that may identify the row of `found`: its table's cells, and the texts on the same line.
fn row_names(view: &View, found: &Found) -> (Vec<String>, Vec<String>) {
    let names = |nodes: &mut dyn Iterator<Item = &Node>| {
        let others = nodes.filter(|node| !node.name.is_empty() && node.name != found.node.name);
        others.take(3).map(|node| node.name.clone()).collect()
    };
    if found.is(States::INFERRED_ROLE) {
        let is_beside = |node: &&Node| {
            node.states.contains(States::INFERRED_ROLE) && is_level(&found.node, node)
        };
        return (Vec::new(), names(&mut view.nodes().filter(is_beside)));
    }
    // A cell with a text is identified by that text. A button or an empty cell looks the same in every row.
    let has_text = found.node.role == Role::Cell && !found.node.name.is_empty();
    let row = found.ancestors.iter().rfind(|outer| outer.role == Role::Row && !has_text);
    let row = row.and_then(|row| view.node(&row.handle));
    let around = found.ancestors.last().and_then(|outer| view.node(&outer.handle));
    let mut labels = (around.into_iter().flat_map(|outer| &outer.children))
        .filter(|node| node.role == Role::StaticText && is_level(node, &found.node));
    // Every row has the same controls, and a number may be only the row's place.
    let mut cells: Vec<_> = row.into_iter().flat_map(descendants).skip(1).collect();
    cells.sort_by_key(|cell| {
        (
            !matches!(cell.role, Role::Cell | Role::StaticText | Role::Link),
            !cell.name.contains(char::is_alphabetic),
        )
    });
    (names(&mut cells.into_iter()), names(&mut labels))
}
