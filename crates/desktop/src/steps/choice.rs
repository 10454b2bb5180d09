//! `set` on a dropdown, and on whatever else holds things to choose from.

use std::collections::HashSet;

use deskhand_platform::{Error, Fidelity, Node, Request, Scope, States};
use deskhand_step::{Query, Role};
use deskhand_toolbox::Permit;
use deskhand_toolbox::effect::Operate;

use super::StepRunner;
use crate::attempt::{ALREADY_SO, StepNote};
use crate::error::Result;
use crate::input::Alternative;
use crate::matching::{Search, named, select};
use crate::session::{FULL_SCOPE, Resolved};
use crate::view::Found;

impl StepRunner<'_, '_> {
    pub(super) async fn set_choice(
        &mut self,
        permit: &Permit<Operate>,
        query: &Query,
        mut holder: Found,
        value: &str,
    ) -> Result<StepNote> {
        let is_dropdown = holder.node.role == Role::Combobox;
        let entry = holder.node.children.iter().find(|child| {
            child.role == Role::TextField && !child.states.contains(States::READONLY)
        });
        let entry = entry.filter(|_| is_dropdown).map(|entry| holder.child(entry.clone()));
        // An editable dropdown may be its own text field. The text that it shows may not have been committed yet.
        let entry = entry.or_else(|| holder.is(States::EDITABLE).then(|| holder.clone()));
        if is_dropdown && entry.is_none() && holder.node.value.as_deref() == Some(value) {
            return Ok(Some(ALREADY_SO.into()));
        }
        self.app.session.read_hidden_content(&mut holder, FULL_SCOPE).await?;
        let wanted = named(value);
        let mut scopes = vec![holder.clone()];
        // Some dropdowns make their options only as they open.
        let is_opened = is_dropdown
            && entry.is_none()
            && holder.node.children.iter().all(|child| child.role != Role::Option);
        if is_opened {
            scopes = self.open_list(permit, &holder).await?;
        }
        let search = Search { from_windows: is_opened, ..Search::default() };
        let mut choices = select(&wanted, &scopes, search, &self.app.session.refs);
        // In an editable dropdown only an exact option is chosen, and any other value is typed.
        choices.retain(|choice| {
            entry.is_none() || (choice.node.name == value && choice.node.role == Role::Option)
        });
        if let Some(entry) = entry.filter(|_| choices.is_empty()) {
            return self.set_text(permit, &entry, value).await;
        }
        let resolved = Resolved::of(choices, &wanted, scopes);
        let choice = self.app.only(&query.clone().then(wanted), resolved);
        if choice.is_err() && is_opened {
            self.input().close_menus(1).await?;
        }
        let choice = choice?;
        if !is_opened
            && choice.node.role != Role::Option
            && choice.node.states.intersects(States::SELECTED | States::CHECKED)
        {
            return Ok(Some(ALREADY_SO.into()));
        }
        let permit = self.gate().permit_for(&choice).await?;
        match is_opened {
            true => self.click_option(&permit, &holder, &choice).await,
            false => self.click_element(&permit, &choice).await,
        }
    }

    /// Opens a dropdown, and returns the elements that appeared, since its list may be anywhere in the tree.
    async fn open_list(
        &mut self,
        permit: &Permit<Operate>,
        dropdown: &Found,
    ) -> Result<Vec<Found>> {
        let scope = Scope { offscreen: true, ..Scope::default() };
        let before = self.app.session.read(self.app.permitted()?, scope).await?;
        let known: HashSet<_> = before.nodes().map(|node| &node.handle).collect();
        self.input().open_menu(permit, dropdown).await?;
        let after = self.app.session.read(self.app.permitted()?, scope).await?;
        let is_new = |node: &Node| !known.contains(&node.handle);
        let popups = after.panes.iter().map(Found::root_of).filter(|root| is_new(&root.node));
        let parts =
            after.reachable(is_new).into_iter().filter(|part| !part.ancestors.iter().any(is_new));
        Ok(popups.chain(parts).collect())
    }

    /// Selects `option` in its dropdown.
    pub(super) async fn choose(
        &mut self,
        permit: &Permit<Operate>,
        option: &Found,
    ) -> Result<StepNote> {
        self.app.session.last_set = None;
        let dropdown = option.openers().last().ok_or(Error::Gone)?;
        let fidelity = self.app.desktop.backend_of(option).fidelity(option, Request::Select).await;
        if fidelity == Fidelity::Required {
            self.input().aim(permit, &dropdown).await?;
        }
        let is_open = !option.is(States::OFFSCREEN);
        let is_exposed = match self.input().can_point_at(option) {
            _ if is_open || fidelity == Fidelity::Required => true,
            true => self.app.check_exposed(&dropdown).await.unwrap_or(false),
            false => self.app.check_exposed(&dropdown).await.map(|_| true)?,
        };
        if is_exposed
            && self
                .input()
                .try_request(permit, option, Request::Select, Alternative::Pointer)
                .await?
        {
            return self.verifier().check_choice(&dropdown, &option.node.name).await;
        }
        if is_open {
            return self.click_option(permit, &dropdown, option).await;
        }
        self.input().open_menu(permit, &dropdown).await?;
        // The list that opens may be another object than the one that the dropdown holds.
        let is_twin = |node: &Node| (node.role, &node.name) == (Role::Option, &option.node.name);
        let shown = self.app.view()?.reachable(is_twin);
        match shown.as_slice() {
            [twin] => self.click_option(permit, &dropdown, twin).await,
            _ => self.click_option(permit, &dropdown, option).await,
        }
    }

    async fn click_option(
        &mut self,
        permit: &Permit<Operate>,
        dropdown: &Found,
        option: &Found,
    ) -> Result<StepNote> {
        self.input().click(permit, option).await?;
        self.verifier().check_choice(dropdown, &option.node.name).await
    }
}
