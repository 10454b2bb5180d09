//! `set`: giving an element a value, in the way that its role needs.

use deskhand_platform::{Fidelity, Node, Request, States};
use deskhand_step::{NamedKey, Query, Role, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::field_group::{checkboxes_in, ends_of_range};
use super::{StepRunner, range};
use crate::attempt::{ALREADY_SO, StepNote};
use crate::date_field::parts_of_date;
use crate::error::{Result, fail};
use crate::input::Alternative;
use crate::locate::TargetUse;
use crate::outline::title;
use crate::values::{date_parts, holds, parse_number, parse_switch};
use crate::view::Found;

const MAX_SLIDER_STEPS: f64 = 1000.0;

impl StepRunner<'_, '_> {
    pub(super) async fn set(&mut self, query: &Query, value: &str) -> Result<StepNote> {
        let (found, permit) = self.locator().locate_with_permit(query, TargetUse::Reach).await?;
        let value = &value.replace("\r\n", "\n");
        let refuse =
            |why: &str| fail(Code::ActionNotSupported, format!("{} {why}.", title(&found.node)));
        let request = Request::SetText(value);
        let fidelity = self.app.desktop.backend_of(&found).fidelity(&found, request).await;
        match found.node.role {
            _ if found.is(States::TAKES_FILES) => self.upload(&permit, &found, value).await,
            _ if fidelity == Fidelity::Required && !found.is(States::READONLY) => {
                self.input().aim(&permit, &found).await?;
                self.input().try_request(&permit, &found, request, Alternative::Nothing).await?;
                self.verifier().check_value(&found, value).await
            }
            _ if found.is(States::CHECKABLE) || found.node.role == Role::Tab => {
                self.set_switch(&found, value).await
            }
            _ if found.is(States::PARAGRAPH) => self.replace_text(&permit, &found, value).await,
            Role::Text | Role::Shape => self.replace_text(&permit, &found, value).await,
            Role::TextField if found.is(States::FOCUS_UNKNOWN) => {
                self.set_box(&permit, query, &found, value).await
            }
            _ if found.is(States::INFERRED_ROLE) => fail(
                Code::ActionNotSupported,
                format!(
                    "No input box or checkbox was found beside {}. Click the place, then `type`.",
                    title(&found.node)
                ),
            ),
            // A cell may not say that it is a box until it is ticked.
            Role::Cell if found.node.name.is_empty() && matches!(value.as_str(), "on" | "off") => {
                self.set_switch(&found, value).await
            }
            Role::TextField if found.is(States::READONLY | States::PICKER) => {
                self.input().give_focus(&permit, &found).await?;
                match self.app.refresh(&found).await?.is(States::READONLY) {
                    true => {
                        refuse("takes no typed text. Its calendar is open now: click the day there")
                    }
                    false => self.set_text(&permit, &found, value).await,
                }
            }
            Role::TextField if found.is(States::READONLY) => refuse("is read-only"),
            Role::TextField | Role::Incrementor => self.set_text(&permit, &found, value).await,
            Role::Slider => self.set_slider(&permit, &found, value).await,
            Role::Cell if let Some(cells) = range::cells_of(&found) => {
                self.type_into_range(&found, cells, value).await
            }
            Role::Cell | Role::TreeItem => self.set_cell(&permit, &found, value).await,
            _ if let Some(parts) = parts_of_date(&found) => {
                self.set_date(&permit, &parts, value).await
            }
            Role::Group if let Some(ends) = ends_of_range(&found) => {
                self.set_range(&permit, &ends, value).await
            }
            Role::Group if let Some(boxes) = checkboxes_in(&found) => {
                self.set_checkboxes(query, &found, &boxes, value).await
            }
            Role::List if found.is(States::MULTISELECT) && found.is_in_page() => {
                self.set_options(query, found, value).await
            }
            Role::Combobox if self.is_built_by_page(&found).await? => {
                Box::pin(self.set_dropdown(&permit, query, &found, value)).await
            }
            Role::Combobox
            | Role::TabList
            | Role::List
            | Role::Tree
            | Role::Table
            | Role::Group => self.set_choice(&permit, query, found, value).await,
            Role::ListItem | Role::Row if let Some(switch) = only_switch_in(&found) => {
                self.set_switch(&switch, value).await
            }
            _ => refuse("holds no value. Use `click`, or set the field itself"),
        }
    }

    pub(super) async fn set_switch(&mut self, found: &Found, value: &str) -> Result<StepNote> {
        let Some(on) = parse_switch(value) else {
            return fail(
                Code::InvalidArgs,
                format!("{} takes `on` or `off`, not {}.", title(&found.node), quote(value)),
            );
        };
        let state = if found.node.role == Role::Tab { States::SELECTED } else { States::CHECKED };
        if found.is(state) == on && !found.is(States::MIXED) {
            return Ok(Some(match found.is(States::INEXACT) {
                true => "it already looks so in its pixels, so nothing was sent.".into(),
                false => ALREADY_SO.into(),
            }));
        }
        if !on && matches!(found.node.role, Role::RadioButton | Role::Tab) {
            return fail(
                Code::ActionNotSupported,
                format!("{} goes off when another is set on.", title(&found.node)),
            );
        }
        let permit = self.gate().permit_for(found).await?;
        self.toggle_to(&permit, found, state, on).await
    }

    /// The pointer cannot hit an exact value of a slider. So a request sets the value, and the arrow keys
    /// then move it one step away and back, so that the app gets the events of a person's move.
    async fn set_slider(
        &mut self,
        permit: &Permit<Operate>,
        slider: &Found,
        value: &str,
    ) -> Result<StepNote> {
        let Some(number) = parse_number(value) else {
            return fail(
                Code::InvalidArgs,
                format!("{} takes a number, not {}.", title(&slider.node), quote(value)),
            );
        };
        let request = Request::SetNumber(number);
        if self.input().try_request(permit, slider, request, Alternative::Keyboard).await? {
            return self.verifier().check_value(slider, value).await;
        }
        self.app.check_exposed(slider).await?;
        self.input().give_focus(permit, slider).await?;
        let has_it = |node: &Node| holds(node, value);
        let start = self.app.refresh(slider).await?.node.value;
        self.input().request(permit, slider, request).await?;
        self.app.read_after_input().await?;
        if !self.app.await_element(slider, |node| node.value != start || has_it(node)).await?.0 {
            self.step_slider(permit, slider, number).await?;
            return self.verifier().check_value(slider, value).await;
        }
        self.verifier().check_value(slider, value).await?;
        for [away, back] in [[NamedKey::Left, NamedKey::Right], [NamedKey::Right, NamedKey::Left]] {
            self.input().send_chord(permit, &away.into()).await?;
            self.app.read_after_input().await?;
            if !self.app.await_element(slider, |node| !has_it(node)).await?.0 {
                continue;
            }
            self.input().send_chord(permit, &back.into()).await?;
            self.app.read_after_input().await?;
            if self.app.await_element(slider, has_it).await?.0 {
                return Ok(None);
            }
            self.input().request(permit, slider, request).await?;
        }
        self.attempt.is_unproved = true;
        self.verifier().check_value(slider, value).await
    }

    /// Moves a slider that ignores requests to `number`, with the arrow keys alone.
    async fn step_slider(
        &mut self,
        permit: &Permit<Operate>,
        slider: &Found,
        number: f64,
    ) -> Result<()> {
        let number_of =
            |node: &Node| node.value.as_deref().and_then(parse_number).unwrap_or(number);
        let start = number_of(&self.app.refresh(slider).await?.node);
        let key = if number > start { NamedKey::Right } else { NamedKey::Left }.into();
        self.input().send_chord(permit, &key).await?;
        self.app.read_after_input().await?;
        let next =
            number_of(&self.app.await_element(slider, |node| number_of(node) != start).await?.1);
        let steps = ((number - next) / (next - start)).round();
        if !(0.0..=MAX_SLIDER_STEPS).contains(&steps) {
            return Ok(());
        }
        for _ in 0..steps as usize {
            self.input().send_chord(permit, &key).await?;
        }
        Ok(())
    }

    /// Fills a date field that is made of a spin box for each part.
    async fn set_date(
        &mut self,
        permit: &Permit<Operate>,
        parts: &[Found],
        value: &str,
    ) -> Result<StepNote> {
        let Some(numbers) = date_parts(value).filter(|[year, ..]| *year >= 1000) else {
            return fail(
                Code::InvalidArgs,
                format!("Write the date as 2026-12-31, not {}.", quote(value)),
            );
        };
        let texts = numbers.map(|number| number.to_string());
        for (part, text) in parts.iter().zip(&texts) {
            self.input().give_focus(permit, part).await?;
            self.input().send_text(permit, &format!("{text:0>2}")).await?;
            self.app.read_after_input().await?;
        }
        self.input().leave_field(permit, &parts[2]).await?;
        for (part, text) in parts.iter().zip(&texts) {
            self.verifier().check_value(part, text).await?;
        }
        Ok(None)
    }
}

/// Returns the only switch in `row`. In a list of settings the row has the name, and its switch has none.
fn only_switch_in(row: &Found) -> Option<Found> {
    row.only(|node| node.states.contains(States::CHECKABLE))
}
