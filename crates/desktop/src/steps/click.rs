//! `click`, `double_click` and `right_click`.

use deskhand_platform::{Request, States};
use deskhand_step::{Click, Role, Target};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Delivery, Permit};

use super::{Batch, Note};
use crate::error::{Result, fail};
use crate::matching::Found;
use crate::outline::title;
use crate::view::{Change, View};

impl Batch<'_> {
    pub(super) async fn click(&mut self, kind: Click, on: &Target) -> Result<Note> {
        match on {
            Target::Element(query) if kind == Click::Single => {
                let (found, permit) = self.approach(query, true).await?;
                self.click_element(&permit, &found).await
            }
            _ => {
                let (point, permit) = self.point_at(on, true).await?;
                self.click_at(&permit, point, kind).await?;
                self.read_back_change(Change::Content).await
            }
        }
    }

    pub(super) async fn click_element(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
    ) -> Result<Note> {
        self.engine.last_set = None;
        let role = found.node.role;
        let is_chosen_radio = role == Role::RadioButton && found.is(States::CHECKED);
        match role {
            Role::Checkbox | Role::RadioButton | Role::Switch if !is_chosen_radio => {
                self.flip(permit, found, States::CHECKED, !found.is(States::CHECKED)).await
            }
            Role::Tab if !found.is(States::SELECTED) => {
                self.flip(permit, found, States::SELECTED, true).await
            }
            Role::Option if found.openers().next().is_some() => self.choose(permit, found).await,
            _ => {
                let requested = match self.request_for_click(found) {
                    Some(request) => self.request(permit, found, request).await?,
                    None => false,
                };
                if requested {
                    self.attempt.delivery = Delivery::DeliveredUnverified;
                } else {
                    let point = self.aim_to_press(permit, found).await?;
                    self.click_at(permit, point, Click::Single).await?;
                }
                // A button may have done its work unseen, so one that shows nothing is not tried again.
                let only_takes_focus =
                    matches!(role, Role::TextField | Role::Incrementor | Role::Cell);
                self.read_back_change(if only_takes_focus {
                    Change::Focus
                } else {
                    Change::Content
                })
                .await
            }
        }
    }

    /// The request that does all that a click on `found` would.
    fn request_for_click(&self, found: &Found) -> Option<Request<'static>> {
        match found.node.role {
            _ if !self.prefers_requests() => None,
            Role::Button
            | Role::Link
            | Role::Menu
            | Role::MenuItem
            | Role::Combobox
            | Role::ColumnHeader => Some(Request::Press),
            Role::Checkbox | Role::RadioButton => Some(Request::Press),
            Role::Cell if found.is(States::SHEET) => Some(Request::Focus),
            // Apps tell a click on a row or field from selecting or focusing it.
            _ if self.may_use_real_input() && found.window.placed => None,
            Role::TextField | Role::Incrementor | Role::Cell | Role::Row => Some(Request::Focus),
            Role::ListItem | Role::TreeItem | Role::Option | Role::Tab => Some(Request::Select),
            _ => Some(Request::Press),
        }
    }

    /// Clicks `found` so that `state` becomes `on`, and fails unless it does.
    pub(super) async fn flip(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
        state: States,
        on: bool,
    ) -> Result<Note> {
        let before = self.view()?.clone();
        let request = if state == States::SELECTED { Request::Select } else { Request::Press };
        if self.prefers_requests() && self.request(permit, found, request).await? {
            if self.await_state(found, state, on).await? {
                return Ok(None);
            }
            // The state proves that the request did not land, unless something else happened.
            if !self.may_use_real_input() || self.view()?.change_since(&before) == Change::Content {
                return self.unflipped(found, &before);
            }
        }
        let point = self.aim(permit, found).await?;
        if self.has_state(found, state, on).await? {
            return Ok(None);
        }
        self.click_at(permit, point, Click::Single).await?;
        if self.await_state(found, state, on).await? {
            Ok(None)
        } else {
            self.unflipped(found, &before)
        }
    }

    async fn await_state(&mut self, found: &Found, state: States, on: bool) -> Result<bool> {
        let shows_it = |view: &View| {
            view.node(&found.node.handle).is_none_or(|node| node.states.contains(state) == on)
        };
        self.read_back(shows_it).await?;
        self.await_element(found, |node| node.states.contains(state) == on)
            .await
            .map(|(holds, _)| holds)
    }

    async fn has_state(&self, found: &Found, state: States, on: bool) -> Result<bool> {
        Ok(self.refresh(found).await?.is(state) == on)
    }

    fn unflipped(&self, found: &Found, before: &View) -> Result<Note> {
        let asks = self.view()?.front().is_some_and(|front| before.pane(front.window.id).is_none());
        match asks {
            true => Ok(Some("it has not switched yet: the app opened a dialog.".into())),
            false => fail(
                Code::ActionFailed,
                format!("{} did not switch. The app may not allow it now.", title(&found.node)),
            ),
        }
    }
}
