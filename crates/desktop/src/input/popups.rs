//! Opens and closes menus, dropdowns and lists of suggestions.

use deskhand_platform::{Node, Request, States};
use deskhand_step::{Click, NamedKey, Role};
use deskhand_toolbox::Permit;
use deskhand_toolbox::effect::Operate;

use super::InputSender;
use super::route::Alternative;
use crate::error::Result;
use crate::view::{Found, View};

/// The deepest nesting of open menus that is handled.
const MAX_DEPTH: usize = 5;

impl InputSender<'_, '_> {
    /// Opens the menus that hide `item`, and returns it as it is then. An app may build a menu anew each
    /// time it opens, and an item of the old one may act on what is gone.
    pub(super) async fn open_parent_menus(
        &mut self,
        permit: &Permit<Operate>,
        item: &Found,
    ) -> Result<Found> {
        let mut way = item.openers().filter(|_| item.is(States::OFFSCREEN)).chain([item.clone()]);
        let mut reached = way.next().unwrap_or_else(|| item.clone());
        for next in way {
            self.open_menu(permit, &reached).await?;
            let view = self.app.view()?;
            let is_same_item =
                |node: &Node| node.role == next.node.role && node.name == next.node.name;
            let rebuilt = || view.find(&reached.node.handle)?.only(is_same_item);
            // An item that is scrolled out of its menu is in no view.
            reached = view.find(&next.node.handle).or_else(rebuilt).unwrap_or(next);
        }
        match reached.is(States::DISABLED) && !item.is(States::DISABLED) {
            true => self.app.check_ready(reached, &self.attempt.step().action),
            false => Ok(reached),
        }
    }

    /// Opens a menu, a dropdown or an expander, unless it is open.
    pub(crate) async fn open_menu(&mut self, permit: &Permit<Operate>, menu: &Found) -> Result<()> {
        let popups = self.app.view()?.popups.len();
        let is_open = |view: &View, popups_before| {
            let now = view.node(&menu.node.handle);
            match menu.node.role {
                _ if menu.is(States::INFERRED_ROLE) => view.popups.len() > popups_before,
                Role::Combobox | Role::Button => {
                    (view.has_open_list() && view.popups.len() > popups_before)
                        || now.is_some_and(|now| {
                            now.states.contains(States::EXPANDED)
                                || now
                                    .children
                                    .iter()
                                    .any(|item| item.role == Role::Option && item.bounds.is_some())
                        })
                }
                _ => menu.ancestors.is_empty() || now.is_some_and(|now| !now.children.is_empty()),
            }
        };
        if is_open(self.app.view()?, popups) {
            return Ok(());
        }
        let menu = &self.app.view()?.find(&menu.node.handle).unwrap_or_else(|| menu.clone());
        // Opening the menu only leads to the step's target, so it must not mark the step's own input as unproved.
        let (was_unproved, mut popups) = (self.attempt.is_unproved, popups);
        let has_no_place = menu.node.bounds.is_none() && !menu.is(States::OFFSCREEN);
        let alternative = if has_no_place { Alternative::Nothing } else { Alternative::Pointer };
        if !self.try_request(permit, menu, Request::Press, alternative).await? {
            let aim = Box::pin(self.aim(permit, menu)).await?;
            popups = self.app.view()?.popups.len();
            let aim = Box::pin(self.click_at(permit, aim, Click::Single)).await?;
            // A submenu may have opened as the pointer arrived, and the click has then closed it.
            let is_submenu = menu.node.role == Role::Menu && menu.openers().next().is_some();
            if is_submenu && !self.app.read_back(|view| is_open(view, popups)).await? {
                Box::pin(self.click_at(permit, aim, Click::Single)).await?;
            }
        }
        self.attempt.is_unproved = was_unproved;
        self.app.read_back(|view| is_open(view, popups)).await.map(drop)
    }

    /// Closes up to `count` menus that a failed step opened.
    pub(crate) async fn close_menus(&mut self, count: usize) -> Result<()> {
        let permit = self.gate().permit(None).await?;
        for _ in 0..count {
            if self.may_use_real_input() && self.app.view()?.has_open_list() {
                self.send_chord(&permit, &NamedKey::Escape.into()).await?;
                self.app.read_after_input().await?;
            }
        }
        Ok(())
    }

    /// Closes a popup that has captured the input. It would swallow the next click, wherever that went.
    pub(crate) async fn release_capture(&mut self, permit: &Permit<Operate>) -> Result<()> {
        let delivery = self.attempt.delivery;
        for _ in 0..MAX_DEPTH {
            let view = self.app.view()?;
            if !view.has_open_list() || !self.app.desktop.platform.input.is_captured()? {
                break;
            }
            let is_menu = view.nodes().any(|node| {
                matches!(node.role, Role::MenuItem | Role::Option) && node.bounds.is_some()
            });
            let field = view.focused().filter(|node| node.role.takes_text() && !is_menu);
            let point =
                field.and_then(|field| field.bounds).map(|bounds| bounds.at_percent(40.0, 50.0));
            let (popups, window) = (view.popups.len(), self.app.front_window()?);
            match point {
                // Escape in a field may also reach its form, and cancel that. A click on the field does no harm.
                Some(point) => {
                    let aim = self.aim_at_point(permit, Some(window), point).await?;
                    Box::pin(self.click_at(permit, aim, Click::Single)).await?;
                }
                None => self.send_chord(permit, &NamedKey::Escape.into()).await?,
            }
            if !self.app.read_back(|view| view.popups.len() < popups).await? {
                break;
            }
        }
        self.attempt.discount_input(delivery);
        Ok(())
    }
}
