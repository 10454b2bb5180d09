//! Cleans up after a row that failed or was interrupted, so that the next one meets no half-filled form.

use std::time::{Duration, Instant};

use deskhand_desktop::{Dialog, Driver, View, is_unchanged};
use deskhand_platform::{Node, States};
use deskhand_step::{Action, NamedKey, Role, quote};
use deskhand_toolbox::{Code, abridge};

use super::evidence::Evidence;
use super::leftovers::{first_cumulative_input, opening, own_dialog};
use super::runner::{JobState, Runner};
use crate::format::Phase;
use crate::rows::InterruptedRow;
use crate::{Cause, Result};

/// How long an app that hangs is waited for.
const HANG_TIMEOUT: Duration = Duration::from_secs(60);
/// The most dialogs and menus that are closed, one after another.
const MAX_LAYERS: usize = 5;

impl JobState {
    fn stop_batch<T>(&mut self, cause: Cause, why: &str) -> Result<T> {
        self.fail(cause, format!("No further row can run, since {why}."))
    }
}

impl Runner<'_, '_> {
    /// Fails if the instruction at `index` is to open the row's dialog, and that is open already. Its click would then
    /// go to that dialog, where a button of the same name may store whatever the form holds.
    pub(super) async fn check_form_is_closed(&mut self, index: usize) -> Result<()> {
        let (plan, start) = (self.plan, self.plan.range_of(Phase::Steps).start);
        let opening = opening(plan.instructions_of(Phase::Steps));
        let Some((_, title)) = opening.filter(|(opener, _)| start + opener == index) else {
            return Ok(());
        };
        // If the app cannot be read, the step itself says why.
        let view = self.driver(&plan.instructions[index]).await?.view().await;
        if !view.is_ok_and(|view| view.dialogs().iter().any(|dialog| dialog.0.name == title)) {
            return Ok(());
        }
        let message = format!(
            "This step opens the dialog {}, which is open already, so nothing was sent. Close it. If the script leaves it open, add a last step that closes it.",
            quote(&title)
        );
        self.state.fail(Cause::FormOpen(title), message)
    }

    /// Waits for the app after a failed row, and returns whether the script's On failure is to run. With none, it
    /// closes the row's dialogs itself, and fails unless the next row would overwrite all that this one left.
    pub(super) async fn recover(&mut self, failed: &Evidence) -> Result<bool> {
        let plan = self.plan;
        let has_own = !plan.range_of(Phase::OnFailure).is_empty();
        let Some(driver) = self.driver.as_mut().filter(|driver| driver.app().is_some()) else {
            return Ok(has_own);
        };
        if !is_app_open(driver).await? && !plan.opens_app(Phase::OnFailure) {
            self.state.has_lost_app = true;
            return match plan.opens_app(Phase::Before) || plan.opens_app(Phase::Steps) {
                true => Ok(false),
                false => self.state.stop_batch(
                    Cause::AppClosed,
                    "the app has closed. Open it again, or have the script open it under ## Before",
                ),
            };
        }
        let Some(start) = failed.start.as_ref().filter(|_| !has_own) else { return Ok(has_own) };
        escape_while(driver, |view| opened_since(view, start).is_some()).await?;
        let view = driver.view().await?;
        let is_left_changed = |now: &&Node| {
            let takes_input = (now.role.takes_label() || now.role == Role::Checkbox)
                && !now.states.intersects(States::READONLY | States::DISABLED);
            takes_input
                && !failed.written.contains(&now.handle)
                && start.node(&now.handle).is_some_and(|then| !is_unchanged(now, then))
        };
        match opened_since(view, start).or_else(|| {
            view.nodes().find(is_left_changed).filter(|_| !plan.opens_app(Phase::Steps))
        }) {
            Some(left) if left.name.is_empty() && left.role.takes_label() => self.state.stop_batch(Cause::NotCleared, &format!(
                "a field with no name has changed to {} during the row. Put that right, or give the script steps that do under ## On failure",
                quote(&abridge(left.value.as_deref().unwrap_or_default(), 60))
            )),
            Some(left) => self.state.stop_batch(Cause::NotCleared, &format!(
                "{} {} is not as the row found it. Put that right, or give the script steps that do under ## On failure",
                left.role,
                quote(&left.name)
            )),
            None => Ok(false),
        }
    }

    /// Cleans up after an earlier run that stopped in `row`, for a script with no On failure.
    ///
    /// How that row found the app is unknown, and the user may have worked in it since. So this closes only message
    /// boxes and the row's own dialog, and fails unless the steps show that nothing else can affect the next row.
    /// After the user's verdict it does not fail, but still closes those, in case the user has left them open.
    pub(super) async fn recover_from_interruption(
        &mut self,
        InterruptedRow { number: row, awaits_verdict }: InterruptedRow,
    ) -> Result<()> {
        let (instructions, events) =
            (self.plan.instructions_of(Phase::Steps), self.call.toolbox().events());
        let stop = |state: &mut JobState, why: String| {
            state.stop_batch(Cause::NotCleared, &format!(
                "the last run stopped in row {row}, and {why}. Clear what that row left in the app, and give your verdict on it with `script review`. Steps under ## On failure would clear it for you"
            ))
        };
        if let Some(input) = first_cumulative_input(instructions).filter(|_| awaits_verdict) {
            return stop(
                self.state,
                format!("step {} could add to a half-filled form", input.label),
            );
        }
        let Some(first) = instructions.first().filter(|_| self.state.app.is_some()) else {
            return Ok(());
        };
        let driver = self.driver(first).await?;
        if !is_app_open(driver).await? {
            return Ok(());
        }
        let own = own_dialog(instructions).and_then(|dialog| dialog.innermost().name.as_ref());
        let may_close = |dialog: &Dialog<'_>| {
            dialog.is_message() || own.is_some_and(|name| name.closeness(&dialog.0.name).is_some())
        };
        // A message may be the only sign of whether the row was stored.
        for message in
            driver.view().await?.dialogs().into_iter().filter(|dialog| dialog.is_message())
        {
            events.notice(format!("After row {row}, the app shows a dialog. {}", message.text()));
        }
        let is_closable =
            |view: &View| !view.dialogs().is_empty() && view.dialogs().iter().all(may_close);
        escape_while(driver, is_closable).await?;
        let left = driver.view().await?.dialogs().first().map(|dialog| quote(&dialog.0.name));
        match left.filter(|_| awaits_verdict) {
            Some(name) => stop(self.state, format!("the dialog {name} is open")),
            None => Ok(()),
        }
    }
}

/// Waits until the app responds, and returns whether it still has a window.
async fn is_app_open(driver: &mut Driver<'_>) -> Result<bool> {
    let deadline = Instant::now() + HANG_TIMEOUT;
    loop {
        match driver.await_change(Instant::now()).await.and(driver.view().await) {
            Ok(view) => return Ok(view.has_window()),
            Err(error) if error.code == Code::WindowNotFound => return Ok(false),
            Err(error) if Instant::now() > deadline => return Err(error),
            Err(_) => tokio::time::sleep(HANG_TIMEOUT / 200).await,
        }
    }
}

async fn escape_while(driver: &mut Driver<'_>, is_left: impl Fn(&View) -> bool) -> Result<()> {
    driver.set_intent("Close what the last row left open");
    for _ in 0..MAX_LAYERS {
        if !is_left(driver.view().await?) {
            break;
        }
        driver.act(Action::Key(None, vec![NamedKey::Escape.into()])).await?;
    }
    Ok(())
}

/// A dialog or a menu that was not open at the `start`.
fn opened_since<'a>(view: &'a View, start: &View) -> Option<&'a Node> {
    let is_open_menu = |node: &&Node| node.role == Role::MenuItem && node.bounds.is_some();
    let dialogs = view.dialogs().into_iter().map(|dialog| dialog.0);
    dialogs.chain(view.nodes().filter(is_open_menu)).find(|node| start.node(&node.handle).is_none())
}
