//! `hover`.

use deskhand_step::{Target, quote};

use super::StepRunner;
use crate::attempt::StepNote;
use crate::error::Result;
use crate::input::Tooltip;
use crate::locate::TargetUse;
use crate::view::Change;

impl StepRunner<'_, '_> {
    pub(super) async fn hover(&mut self, on: &Target) -> Result<StepNote> {
        let (aim, permit) = self.locator().point_at(on, TargetUse::Reach).await?;
        let before = self.app.view()?.clone();
        Ok(Some(match self.input().rest_pointer(&permit, aim).await? {
            Some(Tooltip::Reported(text)) => format!("its tooltip says {}.", quote(&text)),
            Some(Tooltip::Recognised(text)) => {
                format!("its tooltip says {} (read from pixels).", quote(&text))
            }
            Some(Tooltip::Unreadable) => {
                "a tooltip shows, which cannot be read. Take a screenshot.".into()
            }
            None => return self.verifier().judge_change(before, Change::Content).await,
        }))
    }
}
