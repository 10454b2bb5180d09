//! `set` on a dropdown that a page has built from plain elements: single, multiple, searchable or cascading.
//!
//! Such a list may be anywhere in the page, and its options may have no role. So the dropdown is clicked, and
//! whatever appears is taken for its list.

use std::collections::HashSet;

use deskhand_platform::{Handle, Node, Request, Scope, States};
use deskhand_step::{NamedKey, Query, Role, normalise, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};
use tokio::time::Instant;

use super::StepRunner;
use crate::attempt::{ALREADY_SO, StepNote};
use crate::error::{Failure, Result, fail};
use crate::input::Alternative;
use crate::matching::{Search, named, select};
use crate::outline::title;
use crate::session::{FULL_SCOPE, Resolved};
use crate::values::split_choices;
use crate::view::{Found, View};

const MAX_SUGGESTIONS: usize = 6;

/// A dropdown that is being operated.
struct Dropdown<'a> {
    permit: &'a Permit<Operate>,
    query: &'a Query,
    field: &'a Found,
    /// What the page held before the list opened.
    known: HashSet<Handle>,
    /// The list as it first opened, from which an error suggests options.
    first_list: Vec<Found>,
    is_filtered: bool,
}

/// The levels in a value such as `Asia / China`.
fn split_path(value: &str) -> Vec<&str> {
    value.split(['/', '>', '›']).map(str::trim).collect()
}

/// Whether a dropdown that shows `shown` holds just `wanted`. A cascade may show only its last level.
fn holds_choices(shown: &str, wanted: &str) -> bool {
    let levels = |choice: &str| split_path(choice).into_iter().map(normalise).collect::<Vec<_>>();
    let (shown, wanted) = (split_choices(shown), split_choices(wanted));
    let is_shown = |choice: &&str| {
        let path = levels(choice);
        shown.iter().map(|own| levels(own)).any(|own| path.ends_with(&own) || own.ends_with(&path))
    };
    shown.len() == wanted.len() && wanted.iter().all(is_shown)
}

fn is_chosen(node: &Node) -> bool {
    node.states.intersects(States::SELECTED | States::CHECKED)
}

impl Dropdown<'_> {
    /// The outermost elements of `view` that have appeared since the list opened.
    fn list_in(&self, view: &View) -> Vec<Found> {
        let is_new = |node: &Node| !self.known.contains(&node.handle);
        let is_outermost = |part: &Found| {
            !part
                .ancestors
                .iter()
                .any(|outer| is_new(outer) || outer.handle == self.field.node.handle)
        };
        let all = view.panes.iter().flat_map(|pane| Found::root_of(pane).matching(is_new));
        all.filter(|part| is_outermost(part) && part.node.role != Role::Alert).collect()
    }
}

impl StepRunner<'_, '_> {
    /// Whether `dropdown` is a page's own work. The browser's kind holds its options also while it is closed.
    pub(super) async fn is_built_by_page(&mut self, dropdown: &Found) -> Result<bool> {
        let mut whole = dropdown.clone();
        if dropdown.is_in_page() {
            self.app.session.read_hidden_content(&mut whole, FULL_SCOPE).await?;
        }
        Ok(dropdown.is_in_page() && whole.matching(|node| node.role == Role::Option).is_empty())
    }

    pub(super) async fn set_dropdown(
        &mut self,
        permit: &Permit<Operate>,
        query: &Query,
        field: &Found,
        value: &str,
    ) -> Result<StepNote> {
        let shown = field.node.value.clone().unwrap_or_default();
        if shown == value && !field.is(States::FOCUSED | States::EDITABLE) {
            return Ok(Some(ALREADY_SO.into()));
        }
        let mut dropdown = Dropdown {
            permit,
            query,
            field,
            known: HashSet::new(),
            first_list: Vec::new(),
            is_filtered: false,
        };
        if field.is(States::EXPANDED) {
            self.close_list(&dropdown, None).await?;
        }
        self.input().aim(permit, field).await?;
        dropdown.known = self.whole_view().await?.nodes().map(|node| node.handle.clone()).collect();
        self.open_dropdown(&dropdown).await?;
        dropdown.first_list = dropdown.list_in(&self.whole_view().await?);
        let chosen = self.choose_all(&mut dropdown, &shown, value).await;
        let suggested = dropdown.list_in(self.app.view()?);
        let last = chosen.as_ref().ok().and_then(|options| options.last());
        let ticked = match chosen.as_deref() {
            Ok(options @ [_, _, ..]) => self.are_only_ones_chosen(&dropdown, options).await?,
            _ => false,
        };
        self.close_list(&dropdown, last.or(suggested.first())).await?;
        let has_it = |node: &Node| {
            node.value.as_deref().is_some_and(|now| now == value || holds_choices(now, value))
        };
        match chosen {
            // A field that only suggests values keeps any other that is typed.
            Err(Failure(error))
                if error.code == Code::ElementNotFound
                    && dropdown.is_filtered
                    && self.keeps_text(field, value).await? =>
            {
                self.input().remember_set_field(field)?;
                let names = suggested
                    .iter()
                    .flat_map(|part| crate::descendants(&part.node))
                    .filter(|node| !node.name.is_empty());
                let names: Vec<_> =
                    names.take(MAX_SUGGESTIONS).map(|node| quote(&node.name)).collect();
                let offer = if names.is_empty() {
                    String::new()
                } else {
                    format!(" `set` can choose one of: {}.", names.join(", "))
                };
                Ok(Some(format!("no option has just that name, so it was only typed.{offer}")))
            }
            Err(error) => Err(error),
            Ok(_) if ticked => Ok(None),
            Ok(ref options)
                if self.app.refresh(field).await?.node.value.is_none()
                    && let [option] = &options[..] =>
            {
                self.verifier().check_choice(field, &option.node.name).await
            }
            Ok(options) => {
                // A dropdown may show all the texts of its option, of which the first is the name.
                let texts = options
                    .iter()
                    .flat_map(|option| crate::descendants(&option.node))
                    .map(|part| part.name.as_str());
                let bare = |text: &str| text.split([' ', ',']).collect::<String>();
                let whole = Some(bare(&texts.collect::<String>())).filter(|_| options.len() == 1);
                let shows_whole =
                    |node: &Node| whole.is_some() && node.value.as_deref().map(bare) == whole;
                self.verifier().check(field, value, |node| has_it(node) || shows_whole(node)).await
            }
        }
    }

    /// Whether `field` goes on showing `text` after it has been left.
    async fn keeps_text(&mut self, field: &Found, text: &str) -> Result<bool> {
        let has_dropped = |view: &View| {
            view.node(&field.node.handle).is_none_or(|now| now.value.as_deref() != Some(text))
        };
        Ok(!self.app.read_back(has_dropped).await?)
    }

    /// The app's view with the rows that it leaves out, since an option may be far down its list.
    async fn whole_view(&self) -> Result<View> {
        let view = self.app.view()?;
        match view
            .nodes()
            .any(|node| node.unread > 0 && !matches!(node.role, Role::Menu | Role::Combobox))
        {
            true => {
                self.app
                    .session
                    .read(self.app.permitted()?, Scope { offscreen: true, ..Scope::default() })
                    .await
            }
            false => Ok(view.clone()),
        }
    }

    async fn open_dropdown(&mut self, dropdown: &Dropdown<'_>) -> Result<()> {
        let Dropdown { permit, field, .. } = dropdown;
        self.input().click(permit, field).await?;
        // A field that takes text may show no list until some is typed.
        let is_open =
            |view: &View| field.is(States::EDITABLE) || !dropdown.list_in(view).is_empty();
        self.app.read_back(is_open).await.map(drop)
    }

    /// Leaves the dropdown, which closes most lists. Escape comes second, since it may also close the form's dialog.
    async fn close_list(&mut self, dropdown: &Dropdown<'_>, option: Option<&Found>) -> Result<()> {
        let Dropdown { permit, field, .. } = dropdown;
        let is_closed = |view: &View| {
            !view.node(&field.node.handle).is_some_and(|now| now.states.contains(States::EXPANDED))
                && option.is_none_or(|option| view.node(&option.node.handle).is_none())
        };
        if !is_closed(self.app.view()?) || field.is(States::EDITABLE) {
            self.input().leave_field(permit, field).await?;
        }
        if !is_closed(self.app.view()?) && !self.app.read_back(is_closed).await? {
            match field.is(States::FOCUSABLE) {
                true => {
                    self.input().give_focus(permit, field).await?;
                    self.input().send_chord(permit, &NamedKey::Escape.into()).await?;
                }
                false => self.input().press(permit, field).await?,
            }
            self.app.read_back(is_closed).await?;
        }
        Ok(())
    }

    /// The options that are called `name`. A cascade may repeat a name, and then the deepest comes last.
    async fn options_named(&self, dropdown: &Dropdown<'_>, name: &str) -> Result<Vec<Found>> {
        let (list, search) = (
            dropdown.list_in(&self.whole_view().await?),
            Search { from_windows: true, ..Search::default() },
        );
        let mut options = select(&named(name), &list, search, &self.app.session.refs);
        options.retain(|option| !option.node.role.takes_text());
        Ok(options)
    }

    /// Chooses what `value` lists, takes back the other choices of a multiple dropdown, and returns the options.
    async fn choose_all(
        &mut self,
        dropdown: &mut Dropdown<'_>,
        shown: &str,
        value: &str,
    ) -> Result<Vec<Found>> {
        let is_option =
            async |name| Ok::<_, Failure>(!self.options_named(dropdown, name).await?.is_empty());
        let parts = split_choices(value);
        let is_several = parts.len() != 1
            && !is_option(value).await?
            && (dropdown.field.is(States::MULTISELECT)
                || parts.is_empty()
                || is_option(split_path(parts[0])[0]).await?);
        let wanted = if is_several { parts } else { vec![value] };
        let earlier = if is_option(shown).await? { vec![shown] } else { split_choices(shown) };
        let mut options = Vec::new();
        for choice in &wanted {
            if !options.is_empty() && dropdown.list_in(self.app.view()?).is_empty() {
                self.open_dropdown(dropdown).await?;
            }
            // A click on an option of a multiple dropdown would take it back.
            let is_multiple = earlier.len() > 1 || wanted.len() > 1;
            let is_kept = |option: &Node| {
                is_multiple
                    && (earlier.contains(choice) || option.states.contains(States::SELECTED))
            };
            options.push(self.choose_one(dropdown, choice, is_kept).await?);
        }
        for old in earlier.into_iter().filter(|old| !wanted.contains(old)) {
            let now = self.app.refresh(dropdown.field).await?.node.value.unwrap_or_default();
            if split_choices(&now).len() > wanted.len()
                && split_choices(&now).contains(&old)
                && !holds_choices(&now, value)
            {
                if dropdown.list_in(self.app.view()?).is_empty() {
                    self.open_dropdown(dropdown).await?;
                }
                self.choose_one(dropdown, old, |_| false).await?;
            }
        }
        Ok(options)
    }

    /// Finds the option `choice`, through the levels of a cascade if it names some, and clicks it unless it `is_kept`.
    async fn choose_one(
        &mut self,
        dropdown: &mut Dropdown<'_>,
        choice: &str,
        is_kept: impl Fn(&Node) -> bool,
    ) -> Result<Found> {
        let mut path = split_path(choice);
        if path.len() == 1
            || !self.options_named(dropdown, choice).await?.is_empty()
            || self.options_named(dropdown, path[0]).await?.is_empty()
        {
            path = vec![choice];
        }
        let mut passed: Vec<Found> = Vec::new();
        for level in &path {
            let mut options = self.find_options(dropdown, level, &passed).await?;
            if path.len() > 1 {
                options.drain(..options.len().saturating_sub(1));
            }
            let resolved = match options.is_empty() {
                true if passed.is_empty() && !dropdown.first_list.is_empty() => {
                    missing(dropdown.field, level, &dropdown.first_list)
                }
                true => missing(dropdown.field, level, &dropdown.list_in(self.app.view()?)),
                false => Resolved::Matches(options),
            };
            let option = self.app.only(&dropdown.query.clone().then(named(level)), resolved)?;
            if option.is(States::DISABLED) {
                return fail(
                    Code::ActionFailed,
                    format!("{} of {} is disabled.", quote(level), title(&dropdown.field.node)),
                );
            }
            if !is_kept(&option.node) || passed.len() + 1 < path.len() {
                let permit = self.gate().permit_for(&option).await?;
                self.input().click(&permit, &option).await?;
                self.app.read_settled().await?;
            }
            passed.push(option);
        }
        Ok(passed.swap_remove(path.len() - 1))
    }

    /// Looks for `name` in the list, then has the dropdown filter by it, or else scrolls through the list. The options
    /// of the levels that were `passed` do not count.
    async fn find_options(
        &mut self,
        dropdown: &mut Dropdown<'_>,
        name: &str,
        passed: &[Found],
    ) -> Result<Vec<Found>> {
        let (permit, field, mut has_typed) = (dropdown.permit, dropdown.field, false);
        let (mut deadline, limit) =
            (Instant::now() + self.app.timing.reaction, Instant::now() + self.app.timing.search);
        let mut scroll = Request::ScrollToStart;
        loop {
            // The time that a busy machine takes to read the list does not count.
            let now = Instant::now();
            let mut options = self.options_named(dropdown, name).await?;
            options.retain(|option| {
                passed.iter().all(|outer| outer.node.handle != option.node.handle)
            });
            let is_virtual =
                |part: &Found| part.matching(|node| node.states.contains(States::VIRTUAL)).pop();
            let rows = dropdown.list_in(self.app.view()?).iter().rev().find_map(is_virtual);
            if !options.is_empty() || now > deadline.min(limit) {
                return Ok(options);
            } else if field.is(States::EDITABLE) && passed.is_empty() && !has_typed {
                if !self
                    .input()
                    .try_request(permit, field, Request::SetText(name), Alternative::Keyboard)
                    .await?
                {
                    self.input().type_over(permit, name, false).await?;
                }
                self.app.read_settled().await?;
                (has_typed, dropdown.is_filtered, deadline) =
                    (true, true, Instant::now() + self.app.timing.settle);
            } else if let Some(rows) = rows
                && self.input().request(permit, &rows, scroll).await?
            {
                let names = |node: &Node| {
                    crate::descendants(node).map(|row| row.name.clone()).collect::<Vec<_>>()
                };
                self.app.read_settled().await?;
                if scroll == Request::ScrollToStart
                    || self.app.view()?.node(&rows.node.handle).map(names)
                        != Some(names(&rows.node))
                {
                    deadline = Instant::now() + self.app.timing.reaction;
                }
                scroll = Request::ScrollForward;
            } else {
                self.app.await_change(deadline).await?;
            }
        }
    }

    /// Whether the open list marks `options` as chosen, and no other. A dropdown may show only a count of them.
    async fn are_only_ones_chosen(
        &self,
        dropdown: &Dropdown<'_>,
        options: &[Found],
    ) -> Result<bool> {
        let list = dropdown.list_in(&self.whole_view().await?);
        let chosen: HashSet<_> = list
            .iter()
            .flat_map(|part| part.matching(is_chosen))
            .map(|option| option.node.name)
            .collect();
        let is_partial = list
            .iter()
            .any(|part| !part.matching(|node| node.states.contains(States::VIRTUAL)).is_empty());
        Ok(!dropdown.is_filtered
            && !is_partial
            && chosen == options.iter().map(|option| option.node.name.clone()).collect())
    }
}

/// The result of not finding `name` in `list`, which an error then describes as the content of `field`.
fn missing(field: &Found, name: &str, list: &[Found]) -> Resolved {
    let mut scope = field.clone();
    scope.node.children = list.iter().map(|part| part.node.clone()).collect();
    Resolved::Missing(named(name), vec![scope])
}

#[cfg(test)]
mod tests {
    use super::holds_choices;

    #[test]
    fn choices_match_in_any_order_and_a_cascade_by_its_last_levels() {
        for (shown, wanted) in
            [("B, A", "A，B"), ("浙江 / 杭州", "浙江>杭州"), ("杭州", "浙江 / 杭州"), ("", "")]
        {
            assert!(holds_choices(shown, wanted), "{shown}");
        }
        for (shown, wanted) in
            [("A, B", "A"), ("A", "A, B"), ("浙江", "浙江 / 杭州"), ("江苏 / 杭州", "浙江 / 杭州")]
        {
            assert!(!holds_choices(shown, wanted), "{shown}");
        }
    }
}
