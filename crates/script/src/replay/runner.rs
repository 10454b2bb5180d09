//! Runs one pass, instruction by instruction.

use std::time::{Duration, Instant};

use deskhand_desktop::{Driver, Exports, Receipt};
use deskhand_toolbox::{Call, Event, Output, ToolError};

use super::app_log::AppLog;
use super::pass::{Pass, UnfinishedRow};
use super::position::Position;
use super::repairs::Repairs;
use crate::arguments::{Arguments, mask_secrets};
use crate::format::Hint;
use crate::plan::{Instruction, InstructionKind, Plan};
use crate::{Caller, Cause, Problem, Request, Result, Scripts, failed};

/// How long a step waits for its target, unless the script says otherwise.
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// The most notes on steps that a report holds.
const MAX_REMARKS: usize = 20;

/// The state that lasts from one pass to the next.
#[derive(Default)]
pub(super) struct JobState {
    pub repairs: Repairs,
    pub remarks: Vec<String>,
    /// The instruction that began last.
    pub position: Option<Position>,
    /// The app that steps last went to.
    pub app: Option<String>,
    /// The browser in which the steps have opened their page.
    pub browser: Option<String>,
    /// Whether the app has closed, and is to be opened again.
    pub has_lost_app: bool,
    /// What is known of the failure that the running instruction ends with.
    pub problem: Option<Problem>,
    /// Present only in a test, once it uses the desktop.
    pub app_log: Option<AppLog>,
}

/// Runs instructions, with what they need of their job and of the current call.
pub(super) struct Runner<'a, 'j> {
    pub scripts: &'a Scripts,
    pub call: &'a Call<'a>,
    pub plan: &'j Plan,
    pub request: &'j Request,
    pub caller: Caller,
    pub arguments: &'j Arguments,
    pub state: &'j mut JobState,
    pub has_model: bool,
    pub exports: &'j Exports,
    /// Only one driver can use the desktop at a time, so this one is dropped before a model gets the desktop's tools.
    pub driver: &'j mut Option<Driver<'a>>,
    /// The desktop step that follows the running instruction.
    pub following: Option<deskhand_step::Step>,
}

/// The result of an instruction that did not fail.
pub(super) enum Progress {
    Ran(Receipt),
    Paused(Output),
    Skipped(String),
    Verdict { is_stored: bool },
}

/// How a pass has stopped, if not by a failure.
pub(super) enum PassEnd {
    Finished,
    /// A `skip` ended it, for this reason.
    Skipped(String),
    /// A `verdict` ended it.
    Verdict {
        is_stored: bool,
    },
    /// The caller must do the step that this describes.
    Paused(Output),
}

impl JobState {
    /// Fails with `message`, and keeps the `problem` for the job's record of that failure.
    pub(super) fn fail<T>(&mut self, problem: impl Into<Problem>, message: String) -> Result<T> {
        self.problem = Some(problem.into());
        Err(failed(message))
    }
}

impl Progress {
    /// The result of an instruction that ran, with an optional note for the report.
    pub(super) fn with_note(note: Option<String>) -> Self {
        Self::Ran(Receipt { note, sent: true, ..Receipt::default() })
    }
}

impl<'a> Runner<'a, '_> {
    /// Runs `pass` until it ends or must pause.
    pub(super) async fn run_pass(&mut self, pass: &mut Pass) -> Result<PassEnd> {
        let (plan, instructions) = (self.plan, self.plan.range_of(pass.phase));
        match pass.cleans_up.take() {
            Some(UnfinishedRow::Failed(evidence)) if !self.recover(&evidence).await? => {
                return Ok(PassEnd::Finished);
            }
            Some(UnfinishedRow::Interrupted(row)) => self.recover_from_interruption(row).await?,
            _ => {}
        }
        if let Some(Position { index, turns }) = pass.resumes_at.take() {
            self.resume(pass, index, turns).await?;
        }
        while let Some(instruction) = plan.instructions[..instructions.end].get(pass.next) {
            let index = pass.next;
            pass.next += 1;
            match instruction.kind {
                InstructionKind::Leave => {
                    pass.enter_or_leave(instruction, self.arguments, self.call)?
                }
                InstructionKind::End { begin, next } => {
                    pass.end_block(begin, next);
                    if pass.next == begin + 1 {
                        self.announce_start(&plan.instructions[begin]);
                        self.announce_end(
                            &plan.instructions[begin],
                            Ok(pass.describe_turn().as_ref()),
                            Instant::now(),
                        );
                    }
                }
                _ => match self.run_and_report(index, instruction, pass).await {
                    Ok(Progress::Ran(_)) => {}
                    Ok(Progress::Paused(input)) => return Ok(PassEnd::Paused(input)),
                    Ok(Progress::Skipped(reason)) => return Ok(PassEnd::Skipped(reason)),
                    Ok(Progress::Verdict { is_stored }) => {
                        return Ok(PassEnd::Verdict { is_stored });
                    }
                    Err(error) => {
                        if let Err(error) = self.retry(instruction, pass, error).await {
                            return Err(self.step_failure(instruction, pass, error).await);
                        }
                    }
                },
            }
        }
        let last =
            plan.instructions[instructions].iter().rfind(|instruction| !instruction.is_ending());
        let checked = self.check_end(&mut pass.evidence).await;
        let checked = checked.and_then(|()| {
            pass.evidence
                .check_inputs()
                .inspect_err(|_| self.state.problem = Some(Cause::Unverified.into()))
        });
        match (checked, last) {
            (Err(error), Some(last)) => {
                Err(self.with_screenshot(last, vec![error.message.clone()], error, None).await)
            }
            _ => Ok(PassEnd::Finished),
        }
    }

    fn announce_start(&self, instruction: &Instruction) {
        self.call.toolbox().events().emit(Event::ScriptStep {
            at: instruction.label.clone(),
            words: instruction.script_step().words.clone(),
            hint: instruction.hint().map(|hint| hint.clone().without_fixed_text().to_string()),
        });
    }

    fn announce_end(
        &self,
        instruction: &Instruction,
        note: Result<Option<&String>, &ToolError>,
        began: Instant,
    ) {
        self.call.toolbox().events().emit(Event::ScriptStepFinished {
            at: instruction.label.clone(),
            ok: note.is_ok(),
            text: note.unwrap_or_else(|error| Some(&error.message)).cloned().unwrap_or_default(),
            elapsed_ms: began.elapsed().as_millis() as u64,
        });
    }

    /// Runs an instruction between the events that announce its start and its end.
    async fn run_and_report(
        &mut self,
        index: usize,
        instruction: &Instruction,
        pass: &mut Pass,
    ) -> Result<Progress> {
        let (plan, began) = (self.plan, Instant::now());
        self.announce_start(instruction);
        self.call.toolbox().pause().await;
        // A loop of comparisons alone would never let the stop key be heard.
        tokio::task::consume_budget().await;
        self.following = plan.instructions[index + 1..plan.range_of(pass.phase).end]
            .iter()
            .find(|next| !next.is_commit())
            .and_then(Instruction::desktop_step)
            .cloned();
        self.state.position = Some(Position { index, turns: pass.turns() });
        self.state.problem = None;
        let ran = match self.check_form_is_closed(index).await {
            Ok(()) => self.run(index, instruction, pass).await,
            Err(error) => Err(error),
        };
        let app = self.driver.as_ref().and_then(Driver::app).map(String::from);
        self.state.app = app.or(self.state.app.take());
        let note = match &ran {
            Ok(Progress::Ran(receipt)) => Ok(receipt.note.as_ref()),
            Ok(Progress::Skipped(reason)) => Ok(Some(reason)),
            Ok(Progress::Verdict { .. }) => Ok(None),
            Ok(Progress::Paused(_)) => return ran,
            Err(error) => Err(error),
        };
        self.announce_end(instruction, note, began);
        let is_reported = match instruction.hint() {
            Some(Hint::Block(_) | Hint::Skip(_)) => false,
            hint => self.caller != Caller::User || hint.and_then(Hint::result).is_some(),
        };
        let has_room = self.request.data.is_none() && self.state.remarks.len() < MAX_REMARKS;
        self.state.remarks.extend(
            note.ok()
                .flatten()
                .filter(|_| is_reported && has_room)
                .map(|note| format!("Step {}: {note}", instruction.label)),
        );
        ran
    }

    async fn run(
        &mut self,
        index: usize,
        instruction: &Instruction,
        pass: &mut Pass,
    ) -> Result<Progress> {
        self.check_before(instruction, &mut pass.evidence).await?;
        pass.look_up_fields(instruction)?;
        mask_secrets(&instruction.script, pass.values(), self.call);
        pass.enter_or_leave(instruction, self.arguments, self.call)?;
        let ran = match instruction.hint() {
            Some(Hint::Block(_)) => self.begin_block(index, instruction, pass).await,
            Some(hint) => self.run_hint(index, instruction, hint, pass.values()).await,
            None => self.delegate(index, instruction, pass.values()).await,
        };
        // The caller who does a paused step may send anything.
        let by_caller = Receipt { sent: true, ..Receipt::default() };
        let receipt = match &ran {
            Ok(Progress::Ran(receipt)) => Ok(receipt),
            Ok(Progress::Paused(_)) => Ok(&by_caller),
            Ok(Progress::Skipped(reason)) => return pass.evidence.check_skip(reason).and(ran),
            Ok(Progress::Verdict { .. }) => return ran,
            Err(error) => Err(error),
        };
        pass.evidence.record(index, instruction, receipt, self.driver.as_ref());
        ran
    }

    /// Writes the rows that have been exported since the last time.
    pub(super) async fn write_exports(&mut self) -> Result<()> {
        self.exports.write(self.call).await
    }

    /// Returns the driver, with the intent and the timeouts of `instruction`.
    pub(super) async fn driver(
        &mut self,
        instruction: &Instruction,
    ) -> Result<&mut Driver<'a>, ToolError> {
        let driver = match self.driver.take() {
            Some(driver) => driver,
            None => self.scripts.desktop()?.drive(self.call).await,
        };
        let (driver, timeout) = (
            self.driver.insert(driver),
            instruction.script.front_matter.timeout.unwrap_or(DEFAULT_TIMEOUT),
        );
        driver.set_intent(&instruction.script_step().words);
        driver.set_ready_timeout(timeout);
        driver.set_expect_limit(timeout);
        driver.set_following(self.following.clone());
        driver.forbid_descriptions();
        driver.collect_exports_in(self.exports.clone());
        if self.request.is_test && self.state.app_log.is_none() {
            // A test can run without it.
            self.state.app_log = AppLog::new().ok();
        }
        if let Some(AppLog(file)) = &self.state.app_log {
            driver.log_apps_to(file.clone());
        }
        Ok(driver)
    }
}
