//! `expect`, `expect_gone` and `wait`: steps that send nothing.

use std::time::{Duration, Instant};

use deskhand_step::{Query, quote};
use deskhand_toolbox::{Code, abridge};

use super::set::holds;
use super::{Batch, Note};
use crate::error::{Result, fail};
use crate::outline::title;
use crate::query::Resolved;

impl Batch<'_> {
    pub(super) async fn expect(&mut self, query: &Query, value: Option<&str>) -> Result<Note> {
        let patience =
            if self.steps[self.index].optional { Duration::ZERO } else { self.expect_limit };
        let (met, resolved) = self.await_presence(query, value, true, patience).await?;
        if met {
            return Ok(None);
        }
        let found = self.only(query, resolved)?;
        let line = self.engine.printer_for(found.window.pid).line(&found.node, 200);
        let wanted = quote(&abridge(value.unwrap_or_default(), 200));
        let advice = if wanted.contains('*') { " In a value, * is no wildcard." } else { "" };
        let seconds = patience.as_secs();
        fail(Code::Timeout, format!("After {seconds} s it is {line}, not {wanted}.{advice}"))
    }

    pub(super) async fn expect_gone(&mut self, query: &Query, value: Option<&str>) -> Result<Note> {
        match &self.await_presence(query, value, false, self.expect_limit).await? {
            (false, Resolved::Matches(matches)) if let Some(found) = matches.first() => {
                let (seconds, element) = (self.expect_limit.as_secs(), title(&found.node));
                let behind = (self.view()?.blocker_of(found.window.id))
                    .map(|dialog| format!(", behind {}", title(&dialog.root)))
                    .unwrap_or_default();
                fail(Code::Timeout, format!("After {seconds} s {element} is still there{behind}."))
            }
            _ => Ok(None),
        }
    }

    /// Waits until whether something matches, with `value` if one is given, is as `wanted`.
    async fn await_presence(
        &mut self,
        query: &Query,
        value: Option<&str>,
        wanted: bool,
        patience: Duration,
    ) -> Result<(bool, Resolved)> {
        let deadline = Instant::now() + patience;
        loop {
            let resolved = self.resolve(query).await?;
            let is_met = is_present(&resolved, value) == wanted;
            if let Resolved::Matches(matches) = &resolved
                && let [only] = matches.as_slice()
            {
                self.note_element(query, only).await;
            }
            if is_met || Instant::now() >= deadline {
                return Ok((is_met, resolved));
            }
            self.await_news(deadline).await?;
        }
    }

    pub(super) async fn wait(&mut self, time: Duration) -> Result<Note> {
        tokio::time::sleep(time).await;
        // What happened meanwhile is why the caller waited.
        if self.scene.is_some()
            || self.engine.named_or_current(self.named_app.as_deref(), self.call)?.is_some()
        {
            self.prepare().await?;
        }
        Ok(None)
    }
}

/// Whether something matched, with `value` if one is given.
pub(super) fn is_present(resolved: &Resolved, value: Option<&str>) -> bool {
    matches!(resolved, Resolved::Matches(matches)
        if matches.iter().any(|found| value.is_none_or(|value| holds(&found.node, value))))
}
