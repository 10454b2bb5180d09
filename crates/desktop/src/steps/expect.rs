//! `expect`, `expect_new`, `expect_gone` and `wait`: steps that send nothing.

use std::time::Duration;

use deskhand_platform::{Node, States};
use deskhand_step::{Query, Role, quote};
use deskhand_toolbox::{Code, abridge};
use tokio::time::Instant;

use super::StepRunner;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::outline::title;
use crate::session::Resolved;
use crate::values::holds;
use crate::view::{Found, descendants};

impl StepRunner<'_, '_> {
    pub(super) async fn expect(&mut self, query: &Query, value: Option<&str>) -> Result<StepNote> {
        let timeout = self.attempt.timeout(self.app.timing.expect);
        let (start, mut has_searched) = (Instant::now(), false);
        let resolved = loop {
            let resolved = self.look_for(query).await?;
            let is_late = start.elapsed() >= timeout;
            if is_present(&resolved, value) {
                return Ok(None);
            }
            let is_missing = matches!(resolved, Resolved::Missing(..));
            if is_missing
                && (is_late || start.elapsed() > self.app.timing.reaction)
                && !has_searched
            {
                has_searched = true;
                self.locator().search_lists(query, |resolved| is_present(resolved, value)).await?;
            } else if is_late {
                break resolved;
            } else {
                self.app.await_change(start + timeout).await?;
            }
        };
        self.give_up_on(query, resolved, value, timeout)
    }

    /// Waits for a match that the app did not show before the last input.
    pub(super) async fn expect_new(
        &mut self,
        query: &Query,
        value: Option<&str>,
    ) -> Result<StepNote> {
        let Some(before) = self.app.session.before_input.clone() else {
            return self.expect(query, value).await;
        };
        let timeout = self.attempt.timeout(self.app.timing.expect);
        let (deadline, mut has_been_absent) = (Instant::now() + timeout, false);
        loop {
            let resolved = self.look_for(query).await?;
            let has_grown = self.app.view()?.extent() > before.extent();
            // A field that this row left empty cannot show that its form was cleared.
            let is_cleared = value == Some("") && self.app.view()?.is_cleared_since(&before);
            let is_new = |found: &&Found| match before.node(&found.node.handle) {
                // A message may go, and come back as the same element.
                _ if has_been_absent || is_cleared => true,
                Some(old) => {
                    texts(old) != texts(&found.node)
                        || value.is_some_and(|value| !holds(old, value))
                }
                // A row that was scrolled away is in neither view.
                None => has_grown || !found.is(States::OFFSCREEN),
            };
            let matches = match &resolved {
                Resolved::Matches(matches) => matches.as_slice(),
                Resolved::Missing(..) => &[],
            };
            let mut present =
                matches.iter().filter(|found| value.is_none_or(|value| holds(&found.node, value)));
            let is_present = present.clone().next().is_some();
            if let Some(new) = present.find(is_new) {
                self.attempt.element = Some(new.node.handle.clone());
                return Ok(None);
            }
            has_been_absent = !is_present;
            if Instant::now() < deadline {
                self.app.await_change(deadline).await?;
            } else if is_present {
                let seconds = timeout.as_secs();
                return fail(
                    Code::Timeout,
                    format!(
                        "After {seconds} s {query} shows only as it did before the last input."
                    ),
                );
            } else {
                return self.give_up_on(query, resolved, value, timeout);
            }
        }
    }

    fn give_up_on(
        &mut self,
        query: &Query,
        resolved: Resolved,
        value: Option<&str>,
        timeout: Duration,
    ) -> Result<StepNote> {
        let found = self.app.only(query, resolved)?;
        let line = self.app.session.printer_for(found.window.pid).line(&found.node, 200);
        let wanted = quote(&abridge(value.unwrap_or_default(), 200));
        let advice = if wanted.contains('*') { " In a value, * is no wildcard." } else { "" };
        let seconds = timeout.as_secs();
        fail(Code::Timeout, format!("After {seconds} s it is {line}, not {wanted}.{advice}"))
    }

    /// Waits until nothing matches. An element counts as gone only if a complete view of the app lacks it.
    pub(super) async fn expect_gone(
        &mut self,
        query: &Query,
        value: Option<&str>,
    ) -> Result<StepNote> {
        let (deadline, seconds) =
            (Instant::now() + self.app.timing.expect, self.app.timing.expect.as_secs());
        let mut has_matched = false;
        loop {
            let mut resolved = self.look_for(query).await?;
            has_matched |= matches!(resolved, Resolved::Matches(_));
            if let Resolved::Matches(matches) = &mut resolved {
                matches.retain(|found| !found.is(States::GONE));
            }
            if matches!(resolved, Resolved::Missing(..)) {
                let further = self
                    .locator()
                    .search_lists(query, |resolved| is_present(resolved, value))
                    .await?;
                resolved = further.unwrap_or(resolved);
            }
            // The window system lists every window, whatever can be read in them.
            let is_window = matches!(query.innermost().role, Some(Role::Window | Role::Dialog));
            let trouble = match &resolved {
                Resolved::Matches(matches) if is_present(&resolved, value) => {
                    let behind = self.app.view()?.blocker_of(&matches[0]);
                    let behind = behind.map(|dialog| format!(", behind {}", title(&dialog)));
                    format!(
                        "{} is still there{}",
                        title(&matches[0].node),
                        behind.unwrap_or_default()
                    )
                }
                Resolved::Missing(..)
                    if !is_window && let Some(gap) = self.app.incomplete_reason().await? =>
                {
                    format!("{query} does not show, but {gap}, so it may still be there")
                }
                Resolved::Missing(..)
                    if !has_matched && let Some(doubt) = self.doubt_of_words(query).await? =>
                {
                    doubt
                }
                _ => return Ok(None),
            };
            if Instant::now() >= deadline {
                return fail(Code::Timeout, format!("After {seconds} s {trouble}."));
            }
            self.app.await_change(deadline).await?;
        }
    }

    /// Says where the name in `query` shows as part of a longer text, as people often quote only the start of a message.
    /// There is no such doubt if the name was a whole element's before the last input.
    pub(super) async fn doubt_of_words(&self, query: &Query) -> Result<Option<String>> {
        let [selector] = query.selectors() else { return Ok(None) };
        let Some(text) = self.app.view()?.prose_with(selector) else { return Ok(None) };
        if let Some(before) = &self.app.session.before_input
            && let Resolved::Matches(_) =
                self.app.session.resolve_in(self.app.permitted()?, before, query, false).await?
        {
            return Ok(None);
        }
        Ok(Some(format!(
            "those words are part of {}. Put * around them to mean that text, or a role before them to mean a control",
            title(text)
        )))
    }

    async fn look_for(&mut self, query: &Query) -> Result<Resolved> {
        let resolved = self.locator().resolve(query).await?;
        if let Resolved::Matches(matches) = &resolved
            && let [only] = matches.as_slice()
        {
            self.locator().record_element(query, only).await;
        }
        Ok(resolved)
    }

    pub(super) async fn wait(&mut self, time: Duration) -> Result<StepNote> {
        tokio::time::sleep(time).await;
        // Read the app again, since the caller waited in order to see what changes meanwhile.
        if self.app.view().is_ok()
            || self
                .app
                .session
                .named_or_current(self.app.named_app.as_deref(), self.app.call)?
                .is_some()
        {
            self.app.prepare().await?;
        }
        Ok(None)
    }
}

/// Whether something matched, with `value` if one is given.
pub(super) fn is_present(resolved: &Resolved, value: Option<&str>) -> bool {
    matches!(resolved, Resolved::Matches(matches)
        if matches.iter().any(|found| value.is_none_or(|value| holds(&found.node, value))))
}

fn texts(element: &Node) -> Vec<&str> {
    descendants(element).map(|node| node.name.as_str()).collect()
}
