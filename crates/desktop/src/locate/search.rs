//! Searches beyond the view: in rows that a list has not built, in closed expanders, and by picture or description.

use std::io::Read;

use deskhand_platform::{Handle, Node, Request, States};
use deskhand_step::{Action, ActionKind, Query, Role, Selector};
use deskhand_toolbox::effect::{self, Operate};
use deskhand_toolbox::{Code, Permit, files};
use tokio::time::Instant;

use super::Locator;
use crate::backend::Probe;
use crate::error::{Result, fail};
use crate::matching::pick_nth;
use crate::outline::title;
use crate::session::Resolved;
use crate::view::{Found, View, descendants};

const MAX_ICON_BYTES: u64 = 8 << 20;

impl Locator<'_, '_> {
    /// Scrolls through each list that builds its rows on demand, until `is_found` holds of what `query`
    /// matches. Fails if it cannot get to the end of one.
    pub(crate) async fn search_lists(
        &mut self,
        query: &Query,
        is_found: impl Fn(&Resolved) -> bool,
    ) -> Result<Option<Resolved>> {
        let is_list = |node: &Node| node.states.contains(States::VIRTUAL);
        let lists = if self.may_be_in_list(query) {
            self.app.view()?.reachable(is_list)
        } else {
            Vec::new()
        };
        let deadline = Instant::now() + self.app.timing.search;
        for list in lists {
            let permit = self.gate().permit(None).await?;
            let first = rows_of(self.app.view()?, &list.node.handle).into_iter().next();
            // Search from the current position to the end, and then from the start back to about that position.
            for start in [Request::ScrollForward, Request::ScrollToStart] {
                let mut request = start;
                while self.scroll_list(&permit, &list, request, deadline).await? {
                    let resolved = self.resolve(query).await?;
                    if is_found(&resolved) {
                        return Ok(Some(resolved));
                    }
                    let rows = rows_of(self.app.view()?, &list.node.handle);
                    if start == Request::ScrollToStart
                        && first.as_ref().is_some_and(|first| rows.contains(first))
                    {
                        break;
                    }
                    request = Request::ScrollForward;
                }
            }
        }
        Ok(None)
    }

    /// Whether the target of `query` could be a row, or inside a row.
    fn may_be_in_list(&self, query: &Query) -> bool {
        let role_of = |selector: &Selector| {
            let known =
                selector.reference.and_then(|reference| self.app.session.refs.get(reference));
            selector.role.or(known.map(|known| known.role))
        };
        let is_elsewhere = |role: Role| {
            role.is_frame()
                || matches!(
                    role,
                    Role::Menu | Role::MenuItem | Role::Tab | Role::ProgressBar | Role::Alert
                )
        };
        query.selectors().last().is_some_and(|selector| {
            selector.image.is_none() && !role_of(selector).is_some_and(is_elsewhere)
        })
    }

    /// Scrolls `list` by `request`, and returns whether other rows show afterwards.
    async fn scroll_list(
        &mut self,
        permit: &Permit<Operate>,
        list: &Found,
        request: Request<'_>,
        deadline: Instant,
    ) -> Result<bool> {
        let before = rows_of(self.app.view()?, &list.node.handle);
        if Instant::now() > deadline || !self.input().request(permit, list, request).await? {
            return fail(
                Code::Timeout,
                format!(
                    "{} has more rows than could be searched, so the target may be among them. Filter the list, or scroll near it.",
                    title(&list.node)
                ),
            );
        }
        self.app.read_back(|view| rows_of(view, &list.node.handle) != before).await
    }

    /// Opens each closed expander until `query` matches, and closes those again that do not hold it.
    pub(super) async fn search_expanders(&mut self, query: &Query) -> Result<bool> {
        let is_closed = |node: &Node| node.states.contains(States::EXPANDER | States::COLLAPSED);
        let is_content =
            query.innermost().role.is_none_or(|role| !role.is_frame() && role != Role::MenuItem);
        for expander in self.app.view()?.reachable(|node| is_content && is_closed(node)) {
            let (permit, delivery) = (self.gate().permit(None).await?, self.attempt.delivery);
            self.input().open_menu(&permit, &expander).await?;
            let is_found = matches!(self.resolve(query).await?, Resolved::Matches(_));
            if !is_found {
                self.input().press(&permit, &expander).await?;
                self.app
                    .read_back(|view| view.node(&expander.node.handle).is_none_or(is_closed))
                    .await?;
            }
            self.attempt.delivery = delivery;
            if is_found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Every place in the app's windows that shows the picture in `file`.
    pub(super) async fn find_icon(&mut self, file: &str, selector: &Selector) -> Result<Resolved> {
        let permit = self
            .app
            .call
            .permit(effect::Read { path: self.app.call.workspace().resolve(file)? })
            .await?;
        let mut bytes = Vec::new();
        let read = files::open(&permit.path)
            .and_then(|file| file.take(MAX_ICON_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| files::failure("read", &permit.path, &error))?;
        let matches = self.ask_backends(Probe::Picture { file, bytes: &bytes }).await?;
        Ok(Resolved::of(pick_nth(selector, matches), selector, Vec::new()))
    }

    /// Takes a name that no element has for words in the document or in a drawn text, if this step only points at them.
    pub(super) async fn find_words(&mut self, query: &Query) -> Result<Option<Found>> {
        let step = self.attempt.step();
        let only_points =
            matches!(step.action, Action::Click(..) | Action::Hover(_) | Action::Select(..));
        let ([selector], true) = (query.selectors(), only_points && !step.optional) else {
            return Ok(None);
        };
        let mut places = self.app.session.words_in_document(selector, self.app.view()?).await?;
        let is_drawn = places.is_empty();
        if is_drawn {
            places = pick_nth(selector, self.ask_backends(Probe::Words(selector)).await?);
        }
        if places.is_empty() {
            return Ok(None);
        }
        let words = self.app.only(query, Resolved::Matches(places))?;
        self.attempt.remark = Some(match is_drawn {
            true => "this was found as a part of a longer text.".into(),
            false => format!("this was taken to mean {} in the document.", title(&words.node)),
        });
        self.attempt.described.push((query.clone(), words.clone()));
        Ok(Some(words))
    }

    /// Has the vision model find a name that matches nothing, if this step only points at its target.
    pub(super) async fn find_described(&mut self, query: &Query) -> Result<Option<Found>> {
        let step = self.attempt.step();
        let only_points = step.action.kind() != ActionKind::Replace
            && !step.action.is_expectation()
            && !matches!(step.action, Action::Key(..));
        let found = match query.selectors() {
            [selector @ Selector { id: None, reference: None, nth: None, .. }]
                if only_points && !step.optional =>
            {
                self.ask_backends(Probe::Description(selector)).await?.pop()
            }
            _ => None,
        };
        let Some(found) = found else { return Ok(None) };
        let point = found.node.bounds.unwrap_or_default().centre();
        self.attempt.remark =
            Some(format!("nothing has that name, and vision_model saw it at coord={point}."));
        self.attempt.described.push((query.clone(), found.clone()));
        Ok(Some(found))
    }

    /// The matches of the first back end that has any.
    async fn ask_backends(&self, probe: Probe<'_>) -> Result<Vec<Found>> {
        for backend in &self.app.desktop.backends {
            let matches = backend.search(self.app.view()?, probe).await?;
            if !matches.is_empty() {
                return Ok(matches);
            }
        }
        Ok(Vec::new())
    }
}

/// The texts of each row of a list that shows.
fn rows_of(view: &View, list: &Handle) -> Vec<Vec<String>> {
    let rows = view.node(list).into_iter().flat_map(|list| &list.children);
    rows.map(|row| descendants(row).map(|node| node.name.clone()).collect()).collect()
}
