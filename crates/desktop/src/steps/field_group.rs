//! `set` on several controls of a page that share one label: a range's two ends, checkboxes, or a list's options.

use deskhand_platform::{Node, Request, States};
use deskhand_step::{Click, Modifier, NamedKey, Query, Role, Selector, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::StepRunner;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::input::Alternative;
use crate::matching::{Search, named, select};
use crate::outline::title;
use crate::session::{FULL_SCOPE, Resolved};
use crate::values::{holds, split_choices};
use crate::view::Found;

/// What may stand between the two ends of a range.
const RANGE_SEPARATORS: [&str; 7] = ["~", "～", " to ", "至", " - ", "→", ","];

/// The two fields of a range picker, if `group` is one.
pub(super) fn ends_of_range(group: &Found) -> Option<[Found; 2]> {
    group.matching(|node| node.states.contains(States::PICKER)).try_into().ok()
}

/// The checkboxes of `group`, if it is a group of them on a page.
pub(super) fn checkboxes_in(group: &Found) -> Option<Vec<Found>> {
    let boxes = group.matching(|node| node.role == Role::Checkbox);
    (group.is_in_page() && !boxes.is_empty()).then_some(boxes)
}

impl StepRunner<'_, '_> {
    pub(super) async fn set_range(
        &mut self,
        permit: &Permit<Operate>,
        ends: &[Found; 2],
        value: &str,
    ) -> Result<StepNote> {
        let Some((first, last)) =
            RANGE_SEPARATORS.iter().find_map(|between| value.split_once(between))
        else {
            return fail(
                Code::InvalidArgs,
                format!("Write the range as 2026-03-01 ~ 2026-03-15, not {}.", quote(value)),
            );
        };
        let texts = [first.trim(), last.trim()];
        self.type_range(permit, ends, texts).await?;
        // A picker refuses a start that is after its old end, and takes it once the end has moved.
        if !holds(&self.app.refresh(&ends[0]).await?.node, texts[0]) {
            self.type_range(permit, ends, texts).await?;
        }
        let first = self.verifier().check_value(&ends[0], texts[0]).await?;
        Ok(self.verifier().check_value(&ends[1], texts[1]).await?.or(first))
    }

    /// Types both ends before it leaves the picker, which would drop half a range.
    async fn type_range(
        &mut self,
        permit: &Permit<Operate>,
        ends: &[Found; 2],
        texts: [&str; 2],
    ) -> Result<()> {
        let before = self.app.view()?.clone();
        for (end, text) in ends.iter().zip(texts) {
            self.input().give_focus(permit, end).await?;
            if !self
                .input()
                .try_request(permit, end, Request::SetText(text), Alternative::Keyboard)
                .await?
            {
                self.input().type_over(permit, text, true).await?;
            }
            self.app.read_settled().await?;
            if end.is(States::NEEDS_ENTER) {
                self.input().send_chord(permit, &NamedKey::Enter.into()).await?;
                self.app.read_settled().await?;
            }
        }
        self.input().leave_field(permit, &ends[1]).await?;
        // A calendar that stays open would cover the next field. While it is open, it takes Escape for itself.
        let is_calendar =
            |node: &Node| node.role == Role::Table && before.node(&node.handle).is_none();
        if self.app.view()?.nodes().any(is_calendar) {
            self.input().request(permit, &ends[1], Request::Focus).await?;
            self.input().send_chord(permit, &NamedKey::Escape.into()).await?;
            self.input().leave_field(permit, &ends[1]).await?;
        }
        Ok(())
    }

    /// The elements of `holder` with `role` that `value` lists.
    fn listed_in(
        &mut self,
        query: &Query,
        holder: &Found,
        role: Role,
        value: &str,
    ) -> Result<Vec<Found>> {
        let is_one_name = holder.only(|node| node.name == value).is_some();
        let find = |name| {
            let selector = Selector { role: Some(role), ..named(name) };
            let scopes = vec![holder.clone()];
            let matches = select(&selector, &scopes, Search::default(), &self.app.session.refs);
            let resolved = Resolved::of(matches, &selector, scopes);
            self.app.only(&query.clone().then(selector), resolved)
        };
        if is_one_name { vec![value] } else { split_choices(value) }.into_iter().map(find).collect()
    }

    /// Ticks the boxes that `value` lists, and clears the others.
    pub(super) async fn set_checkboxes(
        &mut self,
        query: &Query,
        group: &Found,
        boxes: &[Found],
        value: &str,
    ) -> Result<StepNote> {
        let wanted = self.listed_in(query, group, Role::Checkbox, value)?;
        for checkbox in boxes {
            let is_wanted = wanted.iter().any(|one| one.node.handle == checkbox.node.handle);
            let now = self.app.refresh(checkbox).await?;
            self.set_switch(&now, if is_wanted { "on" } else { "off" }).await?;
        }
        Ok(None)
    }

    /// Selects just the options that `value` lists, with a click on each.
    pub(super) async fn set_options(
        &mut self,
        query: &Query,
        mut list: Found,
        value: &str,
    ) -> Result<StepNote> {
        self.app.session.read_hidden_content(&mut list, FULL_SCOPE).await?;
        let wanted = self.listed_in(query, &list, Role::Option, value)?;
        for (index, option) in wanted.iter().enumerate() {
            let permit = self.gate().permit_for(option).await?;
            let aim = self.input().aim(&permit, option).await?;
            self.input()
                .click_at(&permit, aim.holding(&[Modifier::Mod][..index.min(1)]), Click::Single)
                .await?;
            self.app.read_settled().await?;
        }
        for option in &wanted {
            if !self.app.refresh(option).await?.is(States::SELECTED) {
                return fail(
                    Code::ActionFailed,
                    format!("{} is not selected. The list may not allow it.", title(&option.node)),
                );
            }
        }
        Ok(None)
    }
}
