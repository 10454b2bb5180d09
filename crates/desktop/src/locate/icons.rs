//! Learns what an icon in pixels is for from its tooltip, which is surer than a guess from its looks.

use deskhand_platform::{Node, States};
use deskhand_step::{ActionKind, Name, Query, Role, Selector, quote};
use tokio::time::Instant;

use super::Locator;
use crate::error::Result;
use crate::input::Tooltip;
use crate::lookalike::looks_like;
use crate::view::Found;

impl Locator<'_, '_> {
    async fn tooltip_of(&mut self, icon: &Found) -> Result<Option<String>> {
        let (permit, delivery) = (self.gate().permit(None).await?, self.attempt.delivery);
        self.input().acquire_real_input().await?;
        let point = icon.node.bounds.unwrap_or_default().centre();
        let aim = self.input().aim_at_point(&permit, Some(icon.window.clone()), point).await?;
        let tooltip = self.input().rest_pointer(&permit, aim).await?;
        self.attempt.discount_input(delivery);
        Ok(tooltip.and_then(Tooltip::text))
    }

    /// Gives `icon` its `name`, and makes it the target of `query` for the rest of the step. Under the pointer it may
    /// look like another.
    fn settle_on(&mut self, query: &Query, icon: Found, name: String) -> Found {
        let states = (icon.node.states - States::GUESSED) | States::TRANSIENT;
        let icon = Found { node: Node { name, states, ..icon.node }, ..icon };
        self.attempt.described.push((query.clone(), icon.clone()));
        icon
    }

    /// Names an icon that is about to be pressed by its tooltip too, so that the gate judges both that and the guess.
    pub(super) async fn with_tooltip(&mut self, query: &Query, icon: Found) -> Result<Found> {
        if !icon.node.is_drawn_icon()
            || icon.is(States::TRANSIENT)
            || !self.input().may_use_real_input()
        {
            return Ok(icon);
        }
        let tooltip = self.tooltip_of(&icon).await?;
        let guess = Some(icon.node.name.clone()).filter(|guess| !guess.is_empty());
        self.attempt.remark = match (&tooltip, &guess) {
            (Some(tooltip), _) => Some(format!("the icon's tooltip says {}.", quote(tooltip))),
            (None, Some(_)) => Some("the icon has no tooltip, so its name is only a guess.".into()),
            (None, None) => None,
        };
        let name = tooltip.into_iter().chain(guess).collect::<Vec<_>>().join(" / ");
        Ok(self.settle_on(query, icon, name))
    }

    /// Points at each icon of the front window in turn, until one's tooltip is the name of the missing button.
    pub(super) async fn find_by_tooltip(&mut self, query: &Query) -> Result<Option<Found>> {
        let step = self.attempt.step();
        let is_pressed = step.action.kind() == ActionKind::Press && !step.optional;
        let ([Selector { role: Some(Role::Button), name: Some(name), nth: None, .. }], true) =
            (query.selectors(), is_pressed && self.input().may_use_real_input())
        else {
            return Ok(None);
        };
        let front = self.app.view()?.front().map(Found::root_of);
        let mut icons = front.map(|front| front.matching(Node::is_drawn_icon)).unwrap_or_default();
        // Every row of a table has the same ones.
        icons.retain(|icon| icon.ancestors.iter().all(|outer| outer.role != Role::Row));
        // A caller that has the name from `hover` has left the pointer on it.
        let pointer = self.app.desktop.platform.input.pointer().ok();
        icons.sort_by_key(|icon| !pointer.is_some_and(|pointer| icon.node.is_at(pointer)));
        let deadline = Instant::now() + self.app.timing.search / 2;
        for icon in icons {
            if Instant::now() >= deadline {
                break;
            }
            if let Some(tooltip) =
                self.tooltip_of(&icon).await?.filter(|tooltip| says(tooltip, name))
            {
                self.attempt.remark = Some(format!("the icon's tooltip says {}.", quote(&tooltip)));
                return Ok(Some(self.settle_on(query, icon, tooltip)));
            }
        }
        Ok(None)
    }
}

/// Whether `tooltip` is `name`, apart from a shortcut in brackets.
fn says(tooltip: &str, name: &Name) -> bool {
    let words = tooltip.split(['(', '（']).next().unwrap_or(tooltip);
    [tooltip, words]
        .into_iter()
        .any(|text| looks_like(text, &name.text()) || name.closeness(text).is_some())
}
