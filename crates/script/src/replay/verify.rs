//! Checks the app against the evidence, before each input and at the end of a pass.

use std::time::Instant;

use deskhand_desktop::{ErrorLikelihood, is_unchanged};
use deskhand_platform::Node;
use deskhand_step::{Role, Target, quote};
use deskhand_toolbox::{Code, abridge};

use super::evidence::{Evidence, enters_text, leaves_app, may_store};
use super::runner::{DEFAULT_TIMEOUT, Runner};
use crate::format::Phase;
use crate::plan::Instruction;
use crate::{Cause, Problem, Result};

fn objection(words: String) -> Problem {
    Problem { app_message: Some(words), ..Cause::AppObjected.into() }
}

/// Whether a field has only had the value of another `filled` one added to it, as a line that sums up a form does.
fn has_gained_others(now: &Node, then: &Node, filled: &[Node]) -> bool {
    let added = now
        .value
        .as_deref()
        .zip(then.value.as_deref())
        .and_then(|(now, then)| now.strip_prefix(then));
    let mut others = filled
        .iter()
        .filter(|other| other.handle != then.handle)
        .filter_map(|other| other.value.as_deref());
    added.is_some_and(|added| {
        added.starts_with([' ', ','])
            && others.any(|other| !other.is_empty() && added.contains(other))
    })
}

/// Whether `instruction` could close an error box that it was not written for, as a Close that is meant for the dialog
/// behind does. An optional step, one that names a dialog and one that cleans up are written for such a box.
fn may_dismiss_by_chance(instruction: &Instruction) -> bool {
    let names_dialog = |target: &Target| matches!(target, Target::Element(query) if query.selectors().iter().any(|part| part.role == Some(Role::Dialog)));
    instruction.phase != Phase::OnFailure
        && instruction.desktop_step().is_some_and(|step| {
            !step.optional
                && step.action.may_submit()
                && !step.action.targets().iter().any(names_dialog)
        })
}

impl Runner<'_, '_> {
    /// Fails if `instruction` would submit a form that the app has changed, or would dismiss an error message.
    pub(super) async fn check_before(
        &mut self,
        instruction: &Instruction,
        evidence: &mut Evidence,
    ) -> Result<()> {
        let is_input =
            may_store(instruction) || enters_text(instruction) || leaves_app(instruction);
        let decides = instruction.block().is_some_and(|(block, _)| block.reads_app());
        if evidence.is_required && (is_input || decides) {
            self.await_effect(evidence).await?;
        }
        if !is_input || (!evidence.is_required && !may_dismiss_by_chance(instruction)) {
            return Ok(());
        }
        let Some(driver) = self.driver.as_mut().filter(|driver| driver.last_view().is_some())
        else {
            return Ok(());
        };
        let Ok(view) = driver.view().await else { return Ok(()) };
        if evidence.is_required
            && evidence.is_committed
            && let Some((words, message)) = evidence.objection_in(view, false)
        {
            return self.state.fail(objection(words), message);
        }
        if let Some(dialog) =
            evidence.unnoticed_error_in(view).filter(|_| may_dismiss_by_chance(instruction))
        {
            let message = format!(
                "This step was not sent, since the app shows an error that no step expects. {}",
                dialog.text()
            );
            return self.state.fail(objection(dialog.words()), message);
        }
        if !evidence.is_required {
            return Ok(());
        }
        let change = |then: &'_ Node| {
            view.node(&then.handle)
                .filter(|now| {
                    !is_unchanged(now, then) && !has_gained_others(now, then, &evidence.filled)
                })
                .map(|now| (then.clone(), now))
        };
        match evidence.filled.iter().find_map(change).filter(|_| may_store(instruction)) {
            Some((then, now)) => {
                let shown = |node: &Node| {
                    node.value
                        .as_deref()
                        .map_or("its old tick".into(), |text| quote(&abridge(text, 100)))
                };
                let name = quote(&now.name);
                self.state.fail(Cause::FieldChanged(now.name.clone()), format!(
                    "This step was not sent, since the app has changed {} {name}: it no longer holds {}.{}", now.role, shown(&then), now.value.as_ref().map(|_| format!(" It now holds {}.", shown(now))).unwrap_or_default()
                ))
            }
            None => Ok(()),
        }
    }

    /// Waits for the commit to show an effect, and fails at the timeout.
    async fn await_effect(&mut self, evidence: &mut Evidence) -> Result<()> {
        let (Some(commit), Some(driver)) = (&mut evidence.commit, self.driver.as_mut()) else {
            return Ok(());
        };
        let timeout = self.plan.script.front_matter.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let deadline = Instant::now() + timeout;
        while !commit.has_effect {
            if Instant::now() >= deadline {
                return self.state.fail(Cause::NoEffect, format!(
                    "The app showed no effect of step {} within {} s. If it never shows one when it stores a row, write [commit:silent] before that step.",
                    commit.label,
                    timeout.as_secs()
                ));
            }
            driver.await_change(deadline).await?;
            commit.has_effect =
                driver.last_view().is_some_and(|view| view.differs_from(&commit.before));
        }
        Ok(())
    }

    /// Checks the state in which the last instruction of a pass has left the app.
    pub(super) async fn check_end(&mut self, evidence: &mut Evidence) -> Result<()> {
        if evidence.is_required {
            self.await_effect(evidence).await?;
        }
        let Some(driver) = self.driver.as_mut().filter(|_| evidence.start.is_some()) else {
            return Ok(());
        };
        let view = match driver.view().await {
            Ok(view) if view.has_window() => view,
            _ if evidence.may_have_quit => return Ok(()),
            Err(error) if error.code != Code::WindowNotFound && !evidence.is_required => {
                return Ok(());
            }
            _ if !evidence.is_required && !self.request.is_test => {
                self.state.remarks.push("The app has closed.".into());
                return Ok(());
            }
            Err(error) if error.code != Code::WindowNotFound => return Err(error),
            _ => return self.state.fail(
                Cause::AppClosed,
                "The app has closed. If it is meant to, end the steps with [expect_gone:window]."
                    .into(),
            ),
        };
        if evidence.is_required {
            return match evidence.objection_in(view, true) {
                Some((words, message)) => self.state.fail(objection(words), message),
                None => Ok(()),
            };
        }
        let least =
            if self.request.is_test { ErrorLikelihood::None } else { ErrorLikelihood::Certain };
        if let Some(dialog) = evidence.message_in(view, least) {
            return self.state.fail(
                objection(dialog.words()),
                format!("The script ends on a message that it does not expect. {}", dialog.text()),
            );
        }
        if let Some(window) = view.front().map(|pane| &pane.window).filter(|window| window.modal) {
            let remark = format!(
                "The dialog {} is still open, and waits for an answer.",
                quote(&window.title)
            );
            self.state.remarks.extend((!self.state.remarks.contains(&remark)).then_some(remark));
        }
        Ok(())
    }
}
