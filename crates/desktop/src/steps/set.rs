//! `set`: giving an element a value, and checking that it holds.

use std::time::Instant;

use deskhand_platform::{Error, Node, Request, States};
use deskhand_step::{Chord, Click, Key, Modifier, Name, NamedKey, Query, Role, Selector, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit, abridge};

use super::{Batch, Note, PATIENCE};
use crate::error::{Failure, Result, fail};
use crate::matching::{Found, Search, select};
use crate::outline::title;
use crate::query::{Resolved, WHOLE};

impl Batch<'_> {
    pub(super) async fn set(&mut self, query: &Query, value: &str) -> Result<Note> {
        let (found, permit) = self.approach(query, false).await?;
        match found.node.role {
            _ if found.is(States::CHECKABLE) || found.node.role == Role::Tab => {
                self.set_switch(&found, value).await
            }
            Role::TextField if found.is(States::PIXELS) => {
                self.set_box(&permit, query, &found, value).await
            }
            _ if found.is(States::PIXELS) => fail(
                Code::ActionNotSupported,
                format!(
                    "No input box or checkbox was found beside {}. Click the place, then `type`.",
                    title(&found.node)
                ),
            ),
            // Qt does not say that a cell is a box until it is ticked.
            Role::Cell if found.node.name.is_empty() && matches!(value, "on" | "off") => {
                self.set_switch(&found, value).await
            }
            Role::TextField if found.is(States::READONLY) => {
                fail(Code::ActionNotSupported, format!("{} is read-only.", title(&found.node)))
            }
            Role::TextField => self.set_text(&permit, &found, value).await,
            Role::Slider | Role::Incrementor => self.set_number(&permit, &found, value).await,
            Role::Cell | Role::TreeItem => self.set_cell(&permit, &found, value).await,
            Role::Combobox
            | Role::TabList
            | Role::List
            | Role::Tree
            | Role::Table
            | Role::Group => self.set_choice(&permit, query, found, value).await,
            _ => fail(
                Code::ActionNotSupported,
                format!(
                    "{} holds no value. Use `click`, or set the field itself.",
                    title(&found.node)
                ),
            ),
        }
    }

    async fn set_switch(&mut self, found: &Found, value: &str) -> Result<Note> {
        let Some(on) = parse_switch(value) else {
            return fail(
                Code::InvalidArgs,
                format!("{} takes `on` or `off`, not {}.", title(&found.node), quote(value)),
            );
        };
        let state = if found.node.role == Role::Tab { States::SELECTED } else { States::CHECKED };
        if found.is(state) == on && !found.is(States::MIXED) {
            return Ok(Some("it already was.".into()));
        }
        if !on && matches!(found.node.role, Role::RadioButton | Role::Tab) {
            return fail(
                Code::ActionNotSupported,
                format!("{} goes off when another is set on.", title(&found.node)),
            );
        }
        let permit = self.permit(Some(&found.node.name)).await?;
        self.flip(&permit, found, state, on).await
    }

    pub(super) async fn set_text(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        text: &str,
    ) -> Result<Note> {
        let has_it = |node: &Node| holds(node, text);
        if self.prefers_requests() && self.request(permit, field, Request::SetText(text)).await? {
            self.read_back(|_| true).await?;
            let (took, now) = self.await_element(field, has_it).await?;
            // A field that changed took the request, and then refused or reshaped the text.
            if took || now.value != field.node.value || !self.may_use_real_input() {
                self.engine.last_set = Some(field.clone());
                return verdict(took, &now, text);
            }
        }
        self.give_focus(permit, field).await?;
        self.type_over(permit, field, text).await?;
        self.check(field, text, has_it).await
    }

    /// Replaces the text of the field that has the focus.
    pub(super) async fn type_over(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        text: &str,
    ) -> Result<()> {
        self.send_chord(permit, &Chord { modifiers: vec![Modifier::Mod], key: Key::Char('a') })
            .await?;
        self.replace_selection(permit, field, text).await
    }

    pub(super) async fn replace_selection(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        text: &str,
    ) -> Result<()> {
        if text.contains('\n') {
            self.permit_hitting(super::keyboard::enter_would_press).await?;
        }
        match text {
            "" => self.send_chord(permit, &NamedKey::Delete.into()).await,
            _ => self.send_text(permit, &field.window, text).await,
        }
    }

    async fn set_number(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
        value: &str,
    ) -> Result<Note> {
        let Some(number) = parse_number(value) else {
            return fail(
                Code::InvalidArgs,
                format!("{} takes a number, not {}.", title(&found.node), quote(value)),
            );
        };
        let has_it = |node: &Node| holds(node, value);
        let can_type = found.node.role == Role::Incrementor && self.may_use_real_input();
        if (self.prefers_requests() || !can_type)
            && self.request(permit, found, Request::SetNumber(number)).await?
        {
            self.read_back(|_| true).await?;
            let (took, now) = self.await_element(found, has_it).await?;
            if took || now.value != found.node.value || !can_type {
                self.engine.last_set = Some(found.clone());
                return verdict(took, &now, value);
            }
        }
        if !can_type {
            return Err(Error::Unsupported.into());
        }
        self.give_focus(permit, found).await?;
        self.type_over(permit, found, value).await?;
        // A spin button takes its text as a number when the focus leaves.
        self.send_chord(permit, &NamedKey::Tab.into()).await?;
        self.check(found, value, has_it).await
    }

    async fn set_choice(
        &mut self,
        permit: &Permit<Operate>,
        query: &Query,
        mut holder: Found,
        value: &str,
    ) -> Result<Note> {
        if holder.node.role == Role::Combobox && holder.node.value.as_deref() == Some(value) {
            return Ok(Some("it already was.".into()));
        }
        self.engine.open_up(&mut holder, WHOLE).await?;
        // AppKit and WPF make a dropdown's options only as it opens.
        if holder.node.role == Role::Combobox && holder.node.children.is_empty() {
            self.open_menu(permit, &holder).await?;
            self.engine.open_up(&mut holder, WHOLE).await?;
        }
        let wanted = Selector { name: Some(Name::literal(value)), ..Selector::default() };
        let choices =
            select(&wanted, std::slice::from_ref(&holder), Search::default(), &self.engine.refs);
        let entry = holder.node.children.iter().find(|child| child.role == Role::TextField);
        if let Some(entry) =
            entry.filter(|_| holder.node.role == Role::Combobox && choices.is_empty())
        {
            return self.set_text(permit, &holder.child(entry.clone()), value).await;
        }
        let resolved = if choices.is_empty() {
            Resolved::Missing(wanted.clone(), vec![holder])
        } else {
            Resolved::Matches(choices)
        };
        let choice = self.only(&query.clone().then(wanted), resolved)?;
        if choice.node.role != Role::Option
            && choice.node.states.intersects(States::SELECTED | States::CHECKED)
        {
            return Ok(Some("it already was.".into()));
        }
        let permit = self.permit(Some(&choice.node.name)).await?;
        self.click_element(&permit, &choice).await
    }

    /// Makes `option` its dropdown's choice.
    pub(super) async fn choose(
        &mut self,
        permit: &Permit<Operate>,
        option: &Found,
    ) -> Result<Note> {
        let dropdown = option.openers().last().ok_or(Error::Gone)?;
        let has_it = |node: &Node| node.value.as_ref() == Some(&option.node.name);
        // A request would choose the option and leave an open list open.
        let by_request =
            (self.prefers_requests() && option.is(States::OFFSCREEN)) || !self.may_use_real_input();
        if by_request && self.request(permit, option, Request::Select).await? {
            self.read_back(|_| true).await?;
            let (took, now) = self.await_element(&dropdown, has_it).await?;
            if took || now.value != dropdown.node.value || !self.may_use_real_input() {
                return verdict(took, &now, &option.node.name);
            }
        }
        let point = self.aim(permit, option).await?;
        self.click_at(permit, point, Click::Single).await?;
        self.check(&dropdown, &option.node.name, has_it).await
    }

    /// Lets the app settle, and fails unless `found` then passes `test`.
    pub(super) async fn check(
        &mut self,
        found: &Found,
        wanted: &str,
        test: impl Fn(&Node) -> bool,
    ) -> Result<Note> {
        self.read_back(|_| true).await?;
        let (took, now) = self.await_element(found, test).await?;
        verdict(took, &now, wanted)
    }

    /// Waits until `found` passes `test`, on screen or not. Returns whether it did, and how it is.
    pub(super) async fn await_element(
        &mut self,
        found: &Found,
        test: impl Fn(&Node) -> bool,
    ) -> Result<(bool, Node)> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let now = match self.view()?.node(&found.node.handle) {
                Some(node) => node.clone(),
                None => match self.refresh(found).await {
                    Err(Failure(error)) if error.code == Code::StaleRef => {
                        return fail(
                            Code::ActionFailed,
                            format!(
                                "{} went away before it could be read back. Look again.",
                                title(&found.node)
                            ),
                        );
                    }
                    fresh => fresh?.node,
                },
            };
            if test(&now) || Instant::now() >= deadline {
                return Ok((test(&now), now));
            }
            self.await_news(deadline).await?;
        }
    }
}

fn verdict(took: bool, now: &Node, wanted: &str) -> Result<Note> {
    if took {
        return Ok(None);
    }
    let shown = |text: &str| quote(&abridge(text, 200));
    let actual = shown(now.value.as_deref().unwrap_or_default());
    let message = match now.states.contains(States::SECURE) {
        true => format!("{} did not take the whole password.", title(now)),
        false => format!(
            "{} holds {actual}, not {}. The app limits or reshapes what it takes.",
            title(now),
            shown(wanted)
        ),
    };
    fail(Code::ActionFailed, message)
}

/// Whether `node` has the value `wanted`, in the sense of `set` and `expect`.
pub(super) fn holds(node: &Node, wanted: &str) -> bool {
    let is = |state| node.states.contains(state);
    let (actual, wanted) = (
        node.value.as_ref().unwrap_or(&node.name).replace("\r\n", "\n"),
        wanted.replace("\r\n", "\n"),
    );
    match (node.role, parse_switch(&wanted)) {
        (Role::Tab, Some(on)) => is(States::SELECTED) == on,
        (_, Some(on)) if is(States::CHECKABLE) => is(States::CHECKED) == on,
        _ if is(States::PIXELS) => crate::sight::looks_like(&actual, &wanted),
        _ if is(States::SECURE) => [wanted.chars().count(), wanted.encode_utf16().count()]
            .contains(&actual.chars().count()),
        _ if is(States::CUT) => wanted.starts_with(&actual),
        (Role::Slider | Role::Incrementor | Role::ProgressBar | Role::Cell, _) => {
            actual == wanted || shows_number(&actual, &wanted)
        }
        _ => actual == wanted,
    }
}

/// Whether `shown` is the number `wanted` in another format. With a leading zero, it is a code and no number.
fn shows_number(shown: &str, wanted: &str) -> bool {
    let is_code = matches!(wanted.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let groups_thousands =
        shown.split(',').skip(1).all(|group| group.find('.').unwrap_or(group.len()) == 3);
    let numbers = parse_number(&shown.replace(',', "")).zip(parse_number(wanted));
    // Some toolkits keep a number in single precision, but a cent in a million must still count.
    let is_near = |(shown, wanted): (f64, f64)| {
        (shown - wanted).abs() <= (wanted.abs() * 1e-6).clamp(1e-12, 1e-4)
    };
    !is_code && groups_thousands && numbers.is_some_and(is_near)
}

fn parse_switch(value: &str) -> Option<bool> {
    match value.trim().to_lowercase().as_str() {
        "on" | "true" | "yes" | "checked" | "1" | "开" | "是" => Some(true),
        "off" | "false" | "no" | "unchecked" | "0" | "关" | "否" => Some(false),
        _ => None,
    }
}

pub(super) fn parse_number(value: &str) -> Option<f64> {
    value.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

#[test]
fn a_number_may_be_formatted_but_not_changed() {
    for (shown, wanted) in [("1,250.50", "1250.5"), ("0.30000001", "0.3"), ("0.0", "0")] {
        assert!(shows_number(shown, wanted), "{shown}");
    }
    for (shown, wanted) in
        [("7", "007"), ("1,5", "15"), ("0", "0.00005"), ("1000000", "1000000.01")]
    {
        assert!(!shows_number(shown, wanted), "{shown}");
    }
}
