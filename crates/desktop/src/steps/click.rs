//! `click`, `double_click` and `right_click`.

use deskhand_platform::{Node, States};
use deskhand_step::{Click, Modifier, Role, Target};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::StepRunner;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::locate::TargetUse;
use crate::outline::title;
use crate::view::{Change, Found, View, descendants};

impl StepRunner<'_, '_> {
    pub(super) async fn click(
        &mut self,
        kind: Click,
        on: &Target,
        held: &[Modifier],
    ) -> Result<StepNote> {
        match on {
            Target::Element(query) if kind == Click::Single && held.is_empty() => {
                let (found, permit) =
                    self.locator().locate_with_permit(query, TargetUse::Activate).await?;
                self.click_element(&permit, &found).await
            }
            _ => {
                let (aim, permit) = self.locator().point_at(on, TargetUse::Activate).await?;
                let before = self.app.view()?.clone();
                let aim = self.input().click_at(&permit, aim.holding(held), kind).await?;
                let note = self.verifier().read_back_change(Change::Content).await?;
                if let Some(found) = aim.element().filter(|_| held.is_empty()) {
                    check_selection(found, &before, self.app.view()?)?;
                }
                Ok(note)
            }
        }
    }

    pub(super) async fn click_element(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
    ) -> Result<StepNote> {
        let role = found.node.role;
        let is_chosen_radio = role == Role::RadioButton && found.is(States::CHECKED);
        // What looks like a checkbox or a tab may be a button with an icon, which has no state to switch.
        let is_role_known = !found.is(States::INFERRED_ROLE);
        match role {
            Role::Checkbox | Role::RadioButton | Role::Switch
                if !is_chosen_radio && is_role_known =>
            {
                self.toggle_to(permit, found, States::CHECKED, !found.is(States::CHECKED)).await
            }
            Role::Tab if !found.is(States::SELECTED) && is_role_known => {
                self.toggle_to(permit, found, States::SELECTED, true).await
            }
            Role::Option if found.openers().next().is_some() => self.choose(permit, found).await,
            _ => {
                let before = self.app.view()?.clone();
                self.input().press(permit, found).await?;
                // A button may have done its work unseen, so one that shows nothing is not tried again.
                let only_takes_focus = role.takes_text() || (role == Role::Cell && is_role_known);
                let enough = if only_takes_focus { Change::Focus } else { Change::Content };
                let note = self.verifier().read_back_change(enough).await?;
                // The item of a closed menu is in no outline, and its tick may be all that changed.
                if role == Role::MenuItem
                    && note.is_some()
                    && let Ok(now) = self.app.refresh(found).await
                    && now.is(States::CHECKED) != found.is(States::CHECKED)
                {
                    self.attempt.was_idle = false;
                    let state = if now.is(States::CHECKED) { "checked" } else { "unchecked" };
                    return Ok(Some(format!("it is now {state}.")));
                }
                check_selection(found, &before, self.app.view()?).map(|()| note)
            }
        }
    }

    /// Clicks `found` so that `state` becomes `on`, and fails unless it does.
    pub(super) async fn toggle_to(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
        state: States,
        on: bool,
    ) -> Result<StepNote> {
        let before = self.app.view()?.clone();
        self.input().press(permit, found).await?;
        let shows_it = |view: &View| {
            view.node(&found.node.handle).is_none_or(|node| node.states.contains(state) == on)
        };
        self.app.read_back(shows_it).await?;
        // An app may build its tabs anew as one is chosen, and a page any of its controls.
        let place = before
            .node(&found.node.handle)
            .and_then(|node| node.bounds)
            .filter(|_| found.is_in_page());
        let is_twin = |node: &Node| {
            (node.role, &node.name) == (found.node.role, &found.node.name)
                && node.states.contains(state) == on
                && (node.role == Role::Tab || (place.is_some() && node.bounds == place))
        };
        let view = self.app.view()?;
        if view.node(&found.node.handle).is_none() && view.nodes().any(is_twin) {
            return Ok(None);
        }
        if self.app.await_element(found, |node| node.states.contains(state) == on).await?.0 {
            Ok(None)
        } else if self.app.view()?.dialog_since(&before).is_some() {
            Ok(Some("it has not switched yet: the app opened a dialog.".into()))
        } else {
            let element = title(&found.node);
            fail(
                Code::ActionFailed,
                format!("{element} did not switch. The app may not allow it now."),
            )
        }
    }
}

/// Fails if a click on `found` selected another item, as happens where an app misreports its items' positions.
fn check_selection(found: &Found, before: &View, now: &View) -> Result<()> {
    let is_item = matches!(found.node.role, Role::Cell | Role::ListItem | Role::TreeItem);
    match is_item.then(|| selected_instead(found, before, now)).flatten() {
        Some(other) => fail(
            Code::ActionFailed,
            format!(
                "The click selected {} instead of {}. Use the arrow keys.",
                title(other),
                title(&found.node)
            ),
        ),
        None => Ok(()),
    }
}

fn selected_instead<'a>(item: &Found, before: &View, now: &'a View) -> Option<&'a Node> {
    let is_selected = |node: &Node| node.states.contains(States::SELECTED);
    let list = item
        .ancestors
        .iter()
        .rfind(|outer| matches!(outer.role, Role::List | Role::Tree | Role::Table))?;
    // An item that opens, or a column's header, may rightly change what the list holds and selects.
    let names = |view| {
        Some(
            descendants(View::node(view, &list.handle)?)
                .map(|node| node.name.clone())
                .collect::<Vec<_>>(),
        )
    };
    let clicked = now.find(&item.node.handle).filter(|_| names(before) == names(now))?;
    if descendants(&clicked.node).chain(&clicked.ancestors).any(is_selected) {
        return None;
    }
    descendants(now.node(&list.handle)?).find(|other| {
        other.role == item.node.role
            && is_selected(other)
            && before.node(&other.handle).is_some_and(|old| !is_selected(old))
    })
}
