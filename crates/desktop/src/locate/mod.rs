//! Resolves a target to an element or a point, and waits until the element takes input.
//!
//! A target may be in a closed menu or far down a list, so this part may open and scroll things on the way.

mod branches;
mod icons;
mod points;
mod record;
mod search;
mod sheets;

use deskhand_platform::States;
use deskhand_step::{Action, Query, Role, Selector};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Delivery, Permit};
use tokio::time::Instant;

use crate::apps::App;
use crate::attempt::Attempt;
use crate::error::{Failure, Result, fail};
use crate::gate::Gate;
use crate::input::{InputSender, InputTurn};
use crate::observer::Observer;
use crate::outline::title;
use crate::session::Resolved;
use crate::trigger;
use crate::view::{Found, Pane};

/// Resolves the targets of one step.
pub(crate) struct Locator<'r, 'a> {
    pub app: &'r mut Observer<'a>,
    pub attempt: &'r mut Attempt,
    pub turn: &'r mut InputTurn,
}

/// What a step does with its target, which decides what the gate is told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TargetUse {
    /// It presses the target, so the gate judges it by the target's name, such as "Delete".
    Activate,
    /// It only points at the target, or enters a value there.
    Reach,
}

/// How often a list is scrolled towards one row, whose place it only estimates.
const MAX_SCROLLS: usize = 6;

impl<'a> Locator<'_, 'a> {
    fn gate(&mut self) -> Gate<'_, 'a> {
        Gate { app: self.app, attempt: self.attempt }
    }

    fn input(&mut self) -> InputSender<'_, 'a> {
        self.turn.follow(&self.app.desktop);
        InputSender { app: self.app, attempt: self.attempt, turn: self.turn }
    }

    /// Returns the current matches of `query`. A ref in the query also selects its app.
    pub(crate) async fn resolve(&mut self, query: &Query) -> Result<Resolved> {
        let reference = query.selectors().iter().find_map(|selector| selector.reference);
        let owner = reference
            .and_then(|reference| self.app.session.refs.get(reference))
            .map(|known| known.pid);
        let here = self.app.permitted().ok().map(|permitted| permitted.app.pid);
        if let Some(pid) = owner.filter(|&pid| Some(pid) != here)
            && let Some(window) = self
                .app
                .session
                .desktops
                .listed_windows(self.app.call)?
                .iter()
                .find(|window| window.pid == pid)
        {
            self.app.enter(App::of(window)).await?;
        }
        if owner.is_none() {
            self.app.follow_plug_in().await?;
        }
        self.app.prepare().await?;
        let is_hidden =
            |pane: &&Pane| pane.is_covered || (pane.window.minimized && !pane.is_described);
        if self.input().may_use_real_input()
            && let Some(hidden) = self.app.view()?.front().filter(is_hidden)
        {
            let window = hidden.window.clone();
            let permit = self.gate().permit(None).await?;
            self.input().bring_forward(&permit, &window).await?;
        }
        if let [selector @ Selector { image: Some(file), .. }] = query.selectors() {
            return self.find_icon(file, selector).await;
        }
        if let Some((_, found)) = self.attempt.described.iter().find(|(asked, _)| asked == query) {
            return Ok(Resolved::Matches(vec![found.clone()]));
        }
        let action = &self.attempt.step().action;
        let wants_field = action.enters_text()
            || matches!(action, Action::Expect(_, Some(_)) | Action::ExpectNew(_, Some(_)));
        let may_be_kept = !action.is_expectation();
        let points = matches!(action, Action::Click(..) | Action::Hover(_));
        let resolved = match self.resolve_showing_sheet(query, wants_field).await? {
            // A bare name means a control, and never the window or the page that has it as its title.
            Resolved::Matches(frames)
                if points
                    && let Selector { role: None, reference: None, name: Some(_), .. } =
                        query.innermost()
                    && frames.iter().all(|frame| {
                        frame.node.role.is_frame() && frame.node.role != Role::Canvas
                    }) =>
            {
                Resolved::Missing(query.innermost().clone(), frames)
            }
            resolved => resolved,
        };
        // Finding a stretch of text reads its whole document. Its back end checks that it is still there.
        if let Resolved::Matches(matches) = &resolved
            && let [stretch] = matches.as_slice()
            && stretch.node.role == Role::Text
            && may_be_kept
        {
            self.attempt.described.push((query.clone(), stretch.clone()));
        }
        Ok(resolved)
    }

    /// Waits until `query` matches one element that takes input, and returns that element.
    pub(crate) async fn locate(&mut self, query: &Query) -> Result<Found> {
        let found = self.await_ready(query).await?;
        self.record_element(query, &found).await;
        Ok(found)
    }

    async fn await_ready(&mut self, query: &Query) -> Result<Found> {
        let timeout = self.attempt.timeout(self.app.timing.ready);
        let start = Instant::now();
        let (deadline, mut has_searched, mut scrolls) = (start + timeout, false, 0);
        let (mut opened, mut delivery) = (Vec::new(), Delivery::NotDelivered);
        loop {
            let resolved = self.resolve(query).await?;
            // Some apps fill a menu, or enable its items, only as it opens.
            if let Some(menu) =
                closed_menu(&resolved).filter(|menu| !opened.contains(&menu.node.handle))
            {
                // In pixels, what is taken for a menu may be a button.
                let permit = self.gate().permit_for(&menu).await?;
                self.input().open_menu(&permit, &menu).await?;
                if menu.is(States::INFERRED_ROLE) && self.app.view()?.popups.is_empty() {
                    delivery = Delivery::DeliveryUncertain;
                }
                opened.push(menu.node.handle);
                continue;
            }
            let is_final = matches!(&resolved, Resolved::Matches(matches) if matches.len() > 1);
            let is_missing = matches!(resolved, Resolved::Missing(..));
            let is_late = Instant::now() >= deadline;
            // The target is first given time to appear. Only then are lists scrolled and expanders opened to find it.
            if is_missing
                && (is_late || start.elapsed() > self.app.timing.reaction)
                && !has_searched
            {
                has_searched = true;
                if self.search_out_of_view(query, &resolved).await? {
                    continue;
                }
            }
            if is_missing
                && is_late
                && let Some(found) = self.find_by_other_means(query).await?
            {
                return Ok(found);
            }
            let ready = self
                .app
                .only(query, resolved)
                .and_then(|found| self.app.check_ready(found, &self.attempt.step().action));
            // A list that builds its rows on demand may reuse this row's widget for another row as it scrolls.
            if let Ok(row) = &ready
                && row.is(States::OFFSCREEN)
                && row.is_in_virtual_list()
            {
                scrolls += 1;
                if scrolls > MAX_SCROLLS {
                    return fail(
                        Code::ActionFailed,
                        format!("{} cannot be brought into view; scroll to it.", title(&row.node)),
                    );
                }
                let permit = self.gate().permit(None).await?;
                self.input().reveal(&permit, row).await?;
                continue;
            }
            if ready.is_ok() || is_final || is_late {
                self.attempt.remark = self
                    .attempt
                    .remark
                    .take()
                    .or(ready.as_ref().ok().and_then(|found| inexact_match_note(query, found)));
                if ready.is_err() && !opened.is_empty() {
                    self.input().close_menus(opened.len()).await?;
                }
                self.attempt.delivery = delivery;
                return ready;
            }
            self.app.await_change(deadline).await?;
        }
    }

    /// Scrolls through lists and opens expanders for a `query` that was `missing`, and returns whether it now matches.
    async fn search_out_of_view(&mut self, query: &Query, missing: &Resolved) -> Result<bool> {
        let is_found = |resolved: &Resolved| matches!(resolved, Resolved::Matches(_));
        let in_list = self.search_lists(query, is_found).await.map_err(|Failure(mut error)| {
            // The target may as well be misspelt.
            if let (Code::Timeout, Err(Failure(miss))) =
                (error.code, self.app.only(query, missing.clone()))
            {
                error.message += &format!("\n{}", miss.message);
            }
            Failure(error)
        })?;
        Ok(in_list.is_some()
            || (!self.attempt.step().optional && self.search_expanders(query).await?))
    }

    /// Takes a name that no element has for words in a text, for an icon's tooltip, or for a description.
    async fn find_by_other_means(&mut self, query: &Query) -> Result<Option<Found>> {
        if let Some(words) = self.find_words(query).await? {
            return self.app.check_ready(words, &self.attempt.step().action).map(Some);
        }
        match self.find_by_tooltip(query).await? {
            None if self.attempt.options.takes_descriptions => self.find_described(query).await,
            icon => Ok(icon),
        }
    }

    /// Locates an element, and gets the permit to act on it.
    pub(crate) async fn locate_with_permit(
        &mut self,
        query: &Query,
        usage: TargetUse,
    ) -> Result<(Found, Permit<Operate>)> {
        let mut found = self.locate(query).await?;
        if usage == TargetUse::Activate {
            found = self.with_tooltip(query, found).await?;
        }
        let deadline = Instant::now() + self.app.timing.ready;
        loop {
            self.attempt.detect_password(found.node.states);
            self.attempt
                .highlight_target(
                    self.app,
                    found.node.bounds.filter(|_| !found.is(States::OFFSCREEN)),
                )
                .await;
            let (read_at, waited) = (self.app.read_at()?, self.app.call.toolbox().user().waited());
            let trigger = Some(trigger::of(self.app.view()?, &found))
                .filter(|_| usage == TargetUse::Activate);
            let was_far = self.app.view()?.is_far_in_list(&found);
            let permit = self.gate().permit(trigger).await?;
            if self.app.read_at()? == read_at {
                return Ok((found, permit));
            }
            // A search of a long list takes so long that the view is old by its end, but its own result is not.
            if was_far
                && self.app.view()?.is_far_in_list(&found)
                && waited == self.app.call.toolbox().user().waited()
            {
                return Ok((self.app.check_ready(found, &self.attempt.step().action)?, permit));
            }
            // The app was read again meanwhile, so check that the target is still the element that was approved.
            let again = self.locate(query).await?;
            if (&again.node.handle, &again.node.name) == (&found.node.handle, &found.node.name) {
                return Ok((again, permit));
            }
            if waited != self.app.call.toolbox().user().waited() || Instant::now() >= deadline {
                return fail(
                    Code::StaleRef,
                    format!("{query} came to mean another element meanwhile. Look again."),
                );
            }
            // The app has rebuilt the element, and the user was not asked about the old one, so try again.
            found = again;
        }
    }
}

/// Returns a note if the name matched only because OCR may confuse its letters.
fn inexact_match_note(query: &Query, found: &Found) -> Option<String> {
    let name = query
        .selectors()
        .last()?
        .name
        .as_ref()
        .filter(|_| found.is(States::INEXACT) && !found.is(States::TRANSIENT))?;
    name.closeness(&found.node.name)
        .is_none()
        .then(|| format!("this was taken to mean {}.", title(&found.node)))
}

/// The closed menu that may be why an item is missing or disabled.
fn closed_menu(resolved: &Resolved) -> Option<Found> {
    let is_closed = |found: &Found| {
        found.node.children.iter().all(|item| item.states.contains(States::OFFSCREEN))
    };
    match resolved {
        Resolved::Missing(_, scopes) => match scopes.as_slice() {
            [menu] if menu.node.role == Role::Menu && is_closed(menu) => Some(menu.clone()),
            [button]
                if matches!(button.node.role, Role::Button | Role::MenuItem)
                    && button.is(States::COLLAPSED) =>
            {
                Some(button.clone())
            }
            [text] if text.node.is_drawn_text() => Some(text.clone()),
            _ => None,
        },
        Resolved::Matches(matches) => match matches.as_slice() {
            [item] if item.is(States::DISABLED | States::OFFSCREEN) => item.openers().last(),
            _ => None,
        },
    }
}
