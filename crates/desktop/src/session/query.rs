//! Resolves a query to elements, and reads beyond the screen only where it must.

use deskhand_platform::{Node, Scope, Sought, States};
use deskhand_step::{Query, Ref, Role, Selector};
use deskhand_toolbox::Code;

use super::{PermittedApp, Session};
use crate::error::{Result, fail};
use crate::matching::{Search, near_misses, select};
use crate::outline::title;
use crate::view::rows::has_unread_rows;
use crate::view::{Found, Pane, View, descendants, is_level};

/// The scope that reads all of an element's content, shown or not.
pub(crate) const FULL_SCOPE: Scope = Scope::HIDDEN;
/// The scope that reads the rows that are scrolled away, and no closed menu.
pub(crate) const ROWS_SCOPE: Scope = Scope { menus: false, ..FULL_SCOPE };

/// How many elements a `>` looks into beyond what shows, and how many an error lists.
const MAX_CANDIDATES: usize = 10;

/// The result of resolving a query.
#[derive(Clone)]
pub(crate) enum Resolved {
    /// The matches, of which there is at least one.
    Matches(Vec<Found>),
    /// The selector that matched nothing, and where it was looked for.
    Missing(Selector, Vec<Found>),
}

impl Resolved {
    /// The result of looking for `selector` in `scopes`.
    pub(crate) fn of(matches: Vec<Found>, selector: &Selector, scopes: Vec<Found>) -> Self {
        match matches.is_empty() {
            true => Self::Missing(selector.clone(), scopes),
            false => Self::Matches(matches),
        }
    }
}

impl Session {
    /// Returns the matches of `query` in `view`. If there are none, it reads canvases into the view and tries again.
    pub(crate) async fn resolve(
        &mut self,
        permitted: &PermittedApp,
        view: &mut View,
        query: &Query,
        wants_field: bool,
    ) -> Result<Resolved> {
        let resolved = self.resolve_in(permitted, view, query, wants_field).await?;
        let may_be_drawn = |selector: &Selector| {
            let is_of_tree = |role: Role| {
                role.is_frame() || matches!(role, Role::Menu | Role::MenuItem | Role::Cell)
            };
            match selector.reference.and_then(|reference| self.refs.get(reference)) {
                Some(known) => known.is_role_inferred,
                None => selector.name.is_some() && !selector.role.is_some_and(is_of_tree),
            }
        };
        if !matches!(&resolved, Resolved::Missing(selector, _) if may_be_drawn(selector))
            || !self.open_canvases(view, |_| true)
        {
            return Ok(resolved);
        }
        *view = self.read_when_ready(permitted).await?;
        self.resolve_in(permitted, view, query, wants_field).await
    }

    /// Returns the matches of `query` in `view`, without reading canvases.
    pub(crate) async fn resolve_in(
        &self,
        permitted: &PermittedApp,
        view: &View,
        query: &Query,
        wants_field: bool,
    ) -> Result<Resolved> {
        let [first, rest @ ..] = query.selectors() else {
            return Ok(Resolved::Matches(Vec::new()));
        };
        let ids = query.selectors().iter().any(|selector| selector.id.is_some());
        let outermost = Search { from_windows: true, wants_field: wants_field && rest.is_empty() };
        let is_path = !rest.is_empty();
        let mut scopes = match first.role {
            Some(Role::Text) => self.stretches(first, self.front_documents(view, true).await?),
            _ => self.select_in_windows(first, view, outermost, is_path),
        };
        if scopes.is_empty() && first.role == Some(Role::Text) {
            let label = Selector { role: Some(Role::StaticText), ..first.clone() };
            scopes = self.select_in_windows(&label, view, outermost, is_path);
        }
        if scopes.is_empty() {
            scopes =
                self.sheet_cell(first, view.panes.iter().map(Found::root_of).collect()).await?;
        }
        if scopes.is_empty() && is_path && first.role == Some(Role::Row) {
            scopes = self.lines_labelled(first, view);
        }
        // Only a ref can name an item of a closed menu, since `look` has then shown it.
        let wider = Scope { offscreen: true, menus: first.reference.is_some(), ids, ..FULL_SCOPE };
        let holds_more = |node: &Node| node.unread > 0 && (wider.menus || node.role != Role::Menu);
        if scopes.is_empty() && (ids || view.nodes().any(holds_more)) {
            let searched =
                self.read(permitted, Scope { sought: self.sought_by(first), ..wider }).await?;
            scopes = self.select_in_windows(first, &searched, outermost, is_path);
            self.read_rows_passed_over(&mut scopes, wider).await?;
        }
        if scopes.is_empty() {
            scopes = self.select_in_documents(first, view, outermost).await?;
        }
        if scopes.is_empty() {
            return Ok(Resolved::Missing(
                first.clone(),
                view.panes.iter().map(Found::root_of).collect(),
            ));
        }
        for (index, selector) in rest.iter().enumerate() {
            let search =
                Search { from_windows: false, wants_field: wants_field && index + 1 == rest.len() };
            let is_row = query.selectors()[index].role == Some(Role::Row);
            for scope in scopes.iter_mut().filter(|scope| scope.node.is_drawn_text()) {
                add_inferred_children(scope, view, is_row);
            }
            if selector.role == Some(Role::Text) {
                for scope in scopes.iter_mut().take(MAX_CANDIDATES) {
                    self.read_hidden_content(scope, FULL_SCOPE).await?;
                }
            }
            let mut inside = match selector.role {
                Some(Role::Text) => self.stretches(selector, scopes.clone()),
                _ => select(selector, &scopes, search, &self.refs),
            };
            for found in inside.iter_mut().filter(|found| found.is(States::INFERRED_ROLE)) {
                *found = view.find(&found.node.handle).unwrap_or_else(|| found.clone());
            }
            if inside.is_empty() {
                inside = self.select_below(selector, &scopes, view, search).await?;
            }
            if inside.is_empty() {
                inside = self.sheet_cell(selector, scopes.clone()).await?;
            }
            if inside.is_empty() {
                let (whole, sought) = (Scope { ids, ..FULL_SCOPE }, self.sought_by(selector));
                for scope in scopes.iter_mut().take(MAX_CANDIDATES) {
                    self.read_hidden_content(scope, Scope { sought, ..whole }).await?;
                }
                inside = select(selector, &scopes, search, &self.refs);
                self.read_rows_passed_over(&mut inside, whole).await?;
            }
            if inside.is_empty() {
                return Ok(Resolved::Missing(selector.clone(), scopes));
            }
            scopes = inside;
        }
        tracing::debug!(%query, matches = ?scopes.iter().take(MAX_CANDIDATES).map(|found| title(&found.node)).collect::<Vec<_>>());
        Ok(Resolved::Matches(scopes))
    }

    /// What a read must find for `selector` to have all its matches.
    pub(super) fn sought_by(&self, selector: &Selector) -> Option<Sought> {
        match selector.reference.and_then(|reference| self.refs.get(reference)) {
            Some(known) => Some(Sought::from(&known.handle)),
            None => Sought::named(selector.name.as_ref()?),
        }
    }

    /// Completes the `matches` of a search that hold a long list, of which it has read only some rows.
    async fn read_rows_passed_over(&self, matches: &mut [Found], scope: Scope) -> Result<()> {
        let partial =
            matches.iter_mut().filter(|found| descendants(&found.node).any(has_unread_rows));
        for found in partial.take(MAX_CANDIDATES) {
            self.read_hidden_content(found, scope).await?;
        }
        Ok(())
    }

    /// Returns the matches in the foremost window or modal dialog that has any. `@N` counts through the whole outline.
    fn select_in_windows(
        &self,
        selector: &Selector,
        view: &View,
        search: Search,
        is_path: bool,
    ) -> Vec<Found> {
        let layers = |pane| {
            let modals = Pane::modals(pane).into_iter().rev().filter(|_| selector.nth.is_none());
            modals.chain([Found::root_of(pane)])
        };
        // A path starts at a menu's title, and not at an item of that name in the menu that it has opened.
        let mut panes: Vec<_> = view.panes.iter().collect();
        panes.sort_by_key(|pane| is_path && pane.is_popup() && !pane.is_described);
        let roots: Vec<_> = panes.into_iter().flat_map(layers).collect();
        let tiers = roots.chunks(if selector.nth.is_some() { roots.len().max(1) } else { 1 });
        tiers
            .map(|tier| select(selector, tier, search, &self.refs))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Builds rows where the app describes none: each is a label and the controls on the same line.
    fn lines_labelled(&self, row: &Selector, view: &View) -> Vec<Found> {
        let label = Selector { role: Some(Role::StaticText), ..row.clone() };
        let search = Search { from_windows: true, wants_field: false };
        let mut labels = self.select_in_windows(&label, view, search, true);
        labels.retain(|label| {
            row.name.is_some()
                && label.node.role == Role::StaticText
                && !label.is(States::INFERRED_ROLE)
        });
        for label in &mut labels {
            let around = label.ancestors.last().and_then(|outer| view.node(&outer.handle));
            let beside = around.into_iter().flat_map(|outer| &outer.children);
            label.node.children =
                beside.filter(|other| is_level(&label.node, other)).cloned().collect();
            label.node.role = Role::Row;
        }
        labels
    }

    /// A spreadsheet's cells are too many to read, so an empty or distant one is asked for by name.
    async fn sheet_cell(&self, selector: &Selector, scopes: Vec<Found>) -> Result<Vec<Found>> {
        let known = selector.reference.and_then(|reference| self.refs.get(reference));
        let address = selector
            .name
            .as_ref()
            .map(|name| name.text())
            .or(known.map(|known| known.name.clone()));
        let role = selector.role.or(known.map(|known| known.role));
        let Some(address) = address.filter(|_| role.is_none_or(|role| role == Role::Cell)) else {
            return Ok(Vec::new());
        };
        let is_sheet =
            |node: &Node| node.role == Role::Table && node.states.contains(States::SHEET);
        let sheet = scopes.iter().find_map(|scope| scope.matching(is_sheet).into_iter().next());
        let Some(sheet) = sheet else { return Ok(Vec::new()) };
        let cell = self.desktop.backend_of(&sheet).cell(&sheet, &address).await?;
        let cell = cell.filter(|cell| known.is_none_or(|known| known.is(cell)));
        Ok(cell.map(|cell| sheet.child(cell)).into_iter().collect())
    }

    /// Reads the content of `found` that does not show, such as closed menus and rows that are scrolled away.
    pub(crate) async fn read_hidden_content(&self, found: &mut Found, scope: Scope) -> Result<()> {
        if let Some(whole) = self.desktop.backend_of(found).read_inside(found, scope).await? {
            found.node = whole;
        }
        Ok(())
    }

    /// Why `reference` names nothing in `scopes`, and what to do.
    fn explain_stale_ref(
        &mut self,
        reference: Ref,
        permitted: &PermittedApp,
        scopes: &[Found],
    ) -> String {
        const ADVICE: &str = "Look again, or use a role and name.";
        let Some(known) = self.refs.get(reference) else {
            return format!("No outline has shown {reference}. {ADVICE}");
        };
        let was = format!("{reference} was {} {:?}", known.role, known.name);
        match scopes.iter().find_map(|scope| scope.inside(|node| node.handle == known.handle).pop())
        {
            Some(replacement) => {
                format!(
                    "{was}. In its place is {}.",
                    self.printer(permitted).line(&replacement.node, 40)
                )
            }
            None => format!("{was}, which is gone or hidden. {ADVICE}"),
        }
    }

    /// Returns the one match, or an error that lists the ambiguous matches or the nearest misses.
    pub(crate) fn only(
        &mut self,
        permitted: &PermittedApp,
        query: &Query,
        resolved: Resolved,
    ) -> Result<Found> {
        match resolved {
            Resolved::Matches(mut matches) if matches.len() == 1 => Ok(matches.remove(0)),
            Resolved::Matches(matches) => {
                let mut message =
                    format!("{query} matches {} elements. Use a ref, `>` or @N:", matches.len());
                for (index, found) in matches.iter().take(MAX_CANDIDATES).enumerate() {
                    let line = self.printer(permitted).line(&found.node, 40);
                    message += &format!("\n  @{} {line}{}", index + 1, place(found));
                }
                fail(Code::AmbiguousTarget, message)
            }
            Resolved::Missing(Selector { reference: Some(reference), .. }, scopes) => {
                fail(Code::StaleRef, self.explain_stale_ref(reference, permitted, &scopes))
            }
            Resolved::Missing(selector @ Selector { image: Some(_), .. }, _) => fail(
                Code::ElementNotFound,
                format!(
                    "{} shows nothing like {selector}, at any scale. Take a screenshot to compare.",
                    permitted.app.names[0]
                ),
            ),
            Resolved::Missing(selector, scopes) => {
                let within = scopes
                    .first()
                    .map_or_else(|| permitted.app.names[0].clone(), |scope| title(&scope.node));
                let mut message = format!("Nothing matches {selector} in {within}.");
                let near = near_misses(&selector, &scopes);
                if let Some(total) = selector.total {
                    message +=
                        &format!(" That position holds only among exactly {total} such elements.");
                }
                if selector.role == Some(Role::MenuItem) && query.selectors().len() == 1 {
                    message += " Reach a closed menu's items as menu \"File\" > menuitem \"Save\".";
                }
                message += if near.is_empty() { " It shows no elements." } else { " The nearest:" };
                for node in near {
                    message += &format!("\n  {}", self.printer(permitted).line(node, 40));
                }
                fail(Code::ElementNotFound, message)
            }
        }
    }
}

/// Gives children to a text read from pixels, which has none: the elements on its line if it is used as a
/// row, and otherwise the items of the open menus.
fn add_inferred_children(text: &mut Found, view: &View, is_row: bool) {
    text.node.children = if is_row {
        text.node.role = Role::Row;
        let nodes = view.pane(text.window.id).into_iter().flat_map(|pane| descendants(&pane.root));
        nodes
            .filter(|node| node.states.contains(States::INFERRED_ROLE))
            .filter(|node| is_level(&text.node, node))
            .cloned()
            .collect()
    } else {
        let menus =
            view.panes.iter().filter(|pane| pane.is_popup() && pane.window.id != text.window.id);
        menus.flat_map(|menu| menu.root.children.clone()).collect()
    };
}

/// Describes where a match is: by its nearest named ancestor or, if it was read from pixels, by its position.
fn place(found: &Found) -> String {
    if let Some(bounds) = found.node.bounds.filter(|_| found.is(States::INFERRED_ROLE)) {
        return format!(", at coord={}", bounds.centre());
    }
    let around = found.ancestors.iter().skip(1).rfind(|node| !node.name.is_empty());
    around.map(|node| format!(", in {}", title(node))).unwrap_or_default()
}
