//! Runs a plan, once or for each row.
//!
//! `prepare` makes a job, which is a queue of passes, each through one phase of the script. The `runner` runs a pass's
//! instructions, and collects the `evidence` that decides a row's status. This file decides which pass comes next.

mod app_log;
mod blocks;
mod calls;
mod compare;
mod control;
mod evidence;
mod failure;
mod heal;
mod hints;
mod items;
mod leftovers;
mod pages;
mod pass;
mod position;
mod preflight;
mod prepare;
mod recovery;
mod repairs;
mod row_source;
mod runner;
mod snapshot;
mod unhinted;
mod unverified;
mod verify;

use std::collections::VecDeque;
use std::time::Instant;

pub use control::{BatchControl, BatchState};
use deskhand_desktop::Exports;
use deskhand_toolbox::{Call, Code, Event, Outcome, Output, RowStatus, ToolError};
use pass::{Pass, UnfinishedRow};
use position::Position;
use row_source::RowSource;
use runner::{PassEnd, Runner};

use crate::arguments::{Arguments, mask_secrets};
use crate::format::{Hint, Phase, Values, template};
use crate::plan::Plan;
use crate::rows::{InterruptedRow, RowEnd, Rows};
use crate::{Caller, Cause, Problem, Request, Result, Scripts, failed, file_name};

/// Where [`Scripts::advance`] has left a job.
pub enum Ending {
    /// Every step ran. The text is the report.
    Done(String),
    /// One failed.
    Failed(ToolError),
    /// The caller must do the step that this describes, and then advance the job again.
    Paused(Output),
}

impl Ending {
    /// The report or the step to do, or else the error.
    pub fn into_result(self) -> Result<Output> {
        match self {
            Self::Done(report) => Ok(report.into()),
            Self::Failed(error) => Err(error),
            Self::Paused(input) => Ok(input),
        }
    }
}

/// A run that has been checked, and may be under way.
pub struct Job {
    plan: Plan,
    request: Request,
    caller: Caller,
    arguments: Arguments,
    rows: Option<RowSource>,
    /// The number of the row that began last.
    row: u64,
    /// The phases that are still to run. In a batch, [`Phase::Steps`] stays queued until no row is left.
    queue: VecDeque<Phase>,
    /// Where the first pass through the steps starts, if not at their start.
    from: Option<Position>,
    pass: Option<Pass>,
    /// The error that the job ends with, after it has cleaned up.
    failure: Option<ToolError>,
    /// What went wrong, if that was not in a row.
    problem: Option<Problem>,
    control: BatchControl,
    /// Whether the app may be left with a dialog or a half-filled form.
    needs_cleanup: bool,
    /// The row that an earlier run stopped in, if there is no On failure to clean up after it.
    interrupted_row: Option<InterruptedRow>,
    state: runner::JobState,
    exports: Exports,
    /// Why a `skip` has ended the run.
    skipped: Option<String>,
    has_model: bool,
    began: Instant,
    /// The length of the step log when the job began.
    log_start: usize,
}

impl Scripts {
    /// Runs `job` until it ends, or until the caller must do a step.
    pub async fn advance(&self, job: &mut Job, call: &Call<'_>) -> Ending {
        let ran = match self.run_passes(job, call).await {
            Ok(Some(input)) => return Ending::Paused(input),
            ran => ran.map(drop),
        };
        let finished = match &mut job.rows {
            Some(RowSource::Table(rows)) => rows.finish(!job.needs_cleanup),
            _ => Ok(()),
        };
        let failure = ran.and(finished).err().or(job.failure.take());
        let is_done = failure.is_none() && job.table().is_none_or(|rows| rows.is_complete(call));
        let report = job.report(failure.as_ref(), call).await;
        let outcome = match is_done {
            true if job.table().is_some_and(|rows| rows.left() > 0) => Outcome::Stopped,
            true => Outcome::Done,
            false => Outcome::Failed,
        };
        let events = call.toolbox().events();
        let text = events.masked(&report);
        events.emit(Event::ScriptFinished { outcome, text: text.clone() });
        self.step_log.replace_since(
            call.caller(),
            job.log_start,
            is_done.then(|| job.as_hint()).flatten(),
        );
        match failure {
            _ if is_done => Ending::Done(text),
            Some(error) => Ending::Failed(ToolError { message: text, ..error }),
            None => Ending::Failed(failed(text)),
        }
    }

    async fn run_passes(&self, job: &mut Job, call: &Call<'_>) -> Result<Option<Output>> {
        // The driver is kept from row to row, which saves reading the app again.
        let mut driver = None;
        loop {
            if job.control.state() == BatchState::Pausing && job.is_between_rows() {
                // The user may work in the app during the pause.
                driver = None;
                job.wait_out_pause().await;
            }
            let Some(mut pass) = job.next_pass(call).await? else { return Ok(None) };
            let has_earlier_rows = job.table().is_some_and(Rows::has_earlier_rows);
            let Job {
                plan, request, caller, arguments, state, has_model, exports, rows, row, ..
            } = &mut *job;
            let is_row = rows.is_some() && pass.phase == Phase::Steps;
            // A batch that goes on adds to what its finished rows have exported.
            exports.keep_files(is_row && has_earlier_rows);
            let mut runner = Runner {
                scripts: self,
                call,
                plan,
                request,
                caller: *caller,
                arguments,
                state,
                exports,
                has_model: *has_model,
                driver: &mut driver,
                following: None,
            };
            let ended = match runner.run_pass(&mut pass).await {
                Ok(PassEnd::Paused(input)) => {
                    job.pass = Some(pass);
                    return Ok(Some(input));
                }
                // The next run would export a skipped row's rows again.
                Ok(PassEnd::Skipped(reason)) if is_row => Ok(Some(reason)),
                Ok(PassEnd::Skipped(reason)) => exports.finish(call).await.map(|()| Some(reason)),
                Ok(PassEnd::Verdict { is_stored }) => {
                    if let Some(rows) = rows {
                        rows.settle(*row, is_stored, &pass.frames[0], call).await?;
                    }
                    Ok(None)
                }
                Ok(PassEnd::Finished) => exports.finish(call).await.map(|()| None),
                Err(error) => Err(error),
            };
            exports.discard_unwritten();
            job.end_pass(pass, ended, call).await?;
            driver.iter().for_each(deskhand_desktop::Driver::release_input);
        }
    }
}

impl Job {
    /// Lets `control` pause or end the batch between its rows.
    pub fn controlled_by(self, control: BatchControl) -> Self {
        Self { control, ..self }
    }

    /// What has gone wrong outside the rows of a batch, which keep their own problems.
    pub fn problem(&self) -> Option<&Problem> {
        self.problem.as_ref()
    }

    fn is_between_rows(&self) -> bool {
        self.pass.is_none()
            && self.queue.front() == Some(&Phase::Steps)
            && self.table().is_some_and(|rows| rows.left() > 0)
    }

    async fn wait_out_pause(&mut self) {
        let began = Instant::now();
        self.control.wait_out_pause().await;
        if let Some(RowSource::Table(rows)) = &mut self.rows {
            rows.discount(began.elapsed());
        }
    }

    /// After a stop, lets the next run enter the row that was under way, if that certainly had not reached its commit and
    /// can leave nothing that affects that run. Otherwise the row stays interrupted.
    pub fn take_back_unstored_row(&mut self) -> Result<()> {
        let (range, row) =
            (self.plan.range_of(Phase::Steps), self.plan.instructions_of(Phase::Steps));
        let commit = row.iter().position(|instruction| instruction.is_commit());
        let commit = commit.filter(|&at| row[at].script.path == self.plan.script.path);
        let is_before = |at: &Position| {
            let ran = range.start..range.start + commit.unwrap_or_default();
            ran.contains(&at.index) && !row.iter().any(|instruction| instruction.block().is_some())
        };
        let is_safe = self.state.position.as_ref().is_some_and(is_before)
            && leftovers::first_cumulative_input(row).is_none();
        match &mut self.rows {
            Some(RowSource::Table(rows)) if is_safe => rows.take_back(),
            _ => Ok(()),
        }
    }

    /// Says where the job was stopped, and how to resume it.
    pub fn stop_report(&self, call: &Call<'_>) -> String {
        match (self.table(), &self.state.position) {
            (Some(rows), _) => rows.stop_report(call),
            (None, _) if self.rows.is_some() => "Stopped.".into(),
            (None, Some(position)) => {
                let advice = failure::resume_advice(
                    self.caller,
                    &self.plan,
                    position,
                    self.state.app.as_deref(),
                );
                format!(
                    "Stopped in step {}. {}",
                    self.plan.instructions[position.index].label,
                    advice.unwrap_or_default()
                )
                .trim_end()
                .into()
            }
            (None, None) => "Stopped.".into(),
        }
    }

    /// The report on a job that has ended, perhaps with a `failure`. The user is offered its repairs first.
    async fn report(&mut self, failure: Option<&ToolError>, call: &Call<'_>) -> String {
        let (name, seconds) = (self.plan.script.name(), self.began.elapsed().as_secs_f64());
        let mut lines = Vec::new();
        match failure {
            Some(error) => lines.push(error.message.clone()),
            None if self.rows.is_some() || self.skipped.is_some() => {}
            None => lines.push(format!("{name} ran to its end in {seconds:.1} s.")),
        }
        let repairs = self.state.repairs.offer(call).await;
        lines.extend(self.skipped.take().map(|reason| format!("{name} was skipped: {reason}")));
        lines.append(&mut self.state.remarks);
        lines.extend(self.exports.report(call.workspace()));
        lines.extend(self.table().map(|rows| rows.report(call)));
        lines.extend(repairs);
        lines.join("\n")
    }

    fn table(&self) -> Option<&Rows> {
        match &self.rows {
            Some(RowSource::Table(rows)) => Some(rows),
            _ => None,
        }
    }

    async fn end_row(
        &mut self,
        status: RowStatus,
        detail: &str,
        problem: Option<Problem>,
        values: &Values,
        call: &Call<'_>,
    ) -> Result<()> {
        let end = RowEnd {
            row: self.row,
            status,
            detail: detail.into(),
            problem,
            values: values.clone(),
        };
        match &mut self.rows {
            Some(rows) => rows.end(end, call).await,
            None => Ok(()),
        }
    }

    /// The pass that was paused, or else the next one.
    async fn next_pass(&mut self, call: &Call<'_>) -> Result<Option<Pass>> {
        if let Some(pass) = self.pass.take() {
            return Ok(Some(pass));
        }
        let mut values = self.arguments.values.clone();
        values.extend(self.arguments.read_clock(&self.plan.script));
        let phase = loop {
            let Some(phase) = self.queue.pop_front() else { return Ok(None) };
            let Some(rows) = self.rows.as_mut().filter(|_| phase == Phase::Steps) else {
                break phase;
            };
            if self.control.state() != BatchState::Stopping
                && let Some(row) = rows.begin(call).await?
            {
                self.row = row.number;
                values.extend(row.values);
                self.queue.push_front(phase);
                break if row.needs_verdict { Phase::IfInterrupted } else { phase };
            }
        };
        if phase == Phase::OnFailure {
            // After a run that was killed, there is no row.
            values.extend(
                self.rows.iter().flat_map(RowSource::parameters).map(|name| (name, String::new())),
            );
        }
        mask_secrets(&self.plan.script, &values, call);
        let interrupted = self.interrupted_row.take_if(|_| phase == Phase::OnFailure);
        Ok(Some(Pass {
            cleans_up: interrupted.map(UnfinishedRow::Interrupted),
            resumes_at: self.from.take_if(|_| phase == Phase::Steps),
            ..Pass::new(&self.plan, phase, values, self.rows.is_some())
        }))
    }

    /// Decides what follows a pass. One that `ended` with a reason was skipped.
    async fn end_pass(
        &mut self,
        mut pass: Pass,
        ended: Result<Option<String>>,
        call: &Call<'_>,
    ) -> Result<()> {
        self.state.repairs.resolve(ended.is_ok());
        let values = pass.frames.swap_remove(0);
        let found = self.state.problem.take();
        let problem =
            ended.as_ref().err().map(|error| found.unwrap_or(Cause::Step(error.code).into()));
        match (pass.phase, ended) {
            (Phase::Steps, Ok(Some(reason))) if self.rows.is_some() => {
                self.end_row(RowStatus::Skipped, &reason, None, &values, call).await?;
            }
            (phase @ (Phase::Before | Phase::Steps), Ok(Some(reason))) => {
                self.queue.retain(|&next| next == Phase::After && phase == Phase::Steps);
                self.arguments.values = values;
                self.skipped = Some(reason);
            }
            (Phase::Steps, Ok(None)) => {
                self.end_row(RowStatus::Done, "Every step ran.", None, &values, call).await?;
                self.arguments.values.extend(values.into_iter().filter(|_| self.rows.is_none()));
            }
            (Phase::Steps, Err(mut error)) => {
                if self.rows.is_some() {
                    let (status, row) = (pass.evidence.status_of_failure(), self.row);
                    self.end_row(status, &error.message, problem, &values, call).await?;
                    let caveat = if status == RowStatus::Check {
                        " needs checking, since the app may hold it"
                    } else {
                        ""
                    };
                    error.message = format!("Row {row}{caveat}: {}", error.message);
                } else {
                    self.problem = problem;
                }
                // The gate would refuse every other row too.
                if !self.request.keep_going || error.code == Code::PolicyDenied {
                    self.queue.retain(|&phase| phase == Phase::After && self.rows.is_some());
                    self.failure = Some(error);
                }
                self.clean_up_after(pass, values);
            }
            (Phase::Before, Ok(None)) => self.arguments.values = values,
            (Phase::OnFailure, Ok(_)) => {
                self.needs_cleanup = false;
                if std::mem::take(&mut self.state.has_lost_app) {
                    // What the app had not saved has gone with it, so there is nothing to finish.
                    match self.failure {
                        Some(_) => self.queue.clear(),
                        None => self.queue.push_front(Phase::Before),
                    }
                }
            }
            (Phase::After | Phase::IfInterrupted, Ok(_)) => {}
            // The row is left to the user, and the others go on.
            (Phase::IfInterrupted, Err(error)) => {
                let notice = format!("Row {} got no verdict. {}", self.row, error.message);
                call.toolbox().events().notice(notice);
                self.clean_up_after(pass, values);
            }
            // There may be nothing left to clear from a run that was killed.
            (Phase::OnFailure, Err(error)) if !self.needs_cleanup => {
                let notice =
                    format!("The run goes on, though On failure stopped. {}", error.message);
                call.toolbox().events().notice(notice);
            }
            (_, Err(error)) => {
                self.queue.clear();
                self.needs_cleanup = true;
                self.problem = self.problem.take().or(problem);
                self.failure = Some(match self.failure.take() {
                    Some(first) => ToolError {
                        message: format!("{}\n{}", first.message, error.message),
                        ..first
                    },
                    None => error,
                });
            }
        }
        Ok(())
    }

    /// Makes On failure the next pass, with the `values` of the `pass` that has failed.
    fn clean_up_after(&mut self, pass: Pass, values: Values) {
        let cleans_up = self.rows.is_some().then(|| UnfinishedRow::Failed(pass.evidence.into()));
        self.pass =
            Some(Pass { cleans_up, ..Pass::new(&self.plan, Phase::OnFailure, values, false) });
        self.needs_cleanup = true;
    }

    /// The hint that would repeat this job, for a script that is drafted from the session.
    fn as_hint(&self) -> Option<Hint> {
        let Request { script, params, data: None, from: None, .. } = &self.request else {
            return None;
        };
        let params = params
            .iter()
            .filter(|(key, _)| self.plan.script.is_public(key))
            .map(|(key, value)| (key.clone(), template::escape(value)));
        file_name::is_portable(script).then(|| Hint::Run(script.clone(), params.collect()))
    }
}
