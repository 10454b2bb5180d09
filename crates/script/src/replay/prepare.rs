//! Makes a job of a request, with every check that is possible before its first step.

use std::collections::VecDeque;
use std::time::Instant;

use deskhand_desktop::Exports;
use deskhand_toolbox::Call;

use super::position::Position;
use super::row_source::RowSource;
use super::runner::JobState;
use super::{BatchControl, Job, preflight};
use crate::arguments::Arguments;
use crate::format::Phase;
use crate::plan::Plan;
use crate::{Caller, Request, Result, Scripts, Worker, invalid};

impl Scripts {
    /// Makes every check that is possible before the first step, and returns the job.
    pub async fn prepare(&self, request: Request, caller: Caller, call: &Call<'_>) -> Result<Job> {
        self.prepare_for(request, caller, None, call).await
    }

    /// Like [`Self::prepare`], for a job that gets its rows through `worker`.
    pub async fn prepare_worker(
        &self,
        request: Request,
        worker: Worker,
        call: &Call<'_>,
    ) -> Result<Job> {
        self.prepare_for(request, Caller::User, Some(worker), call).await
    }

    async fn prepare_for(
        &self,
        request: Request,
        caller: Caller,
        worker: Option<Worker>,
        call: &Call<'_>,
    ) -> Result<Job> {
        let plan = self.plan_for(&request, caller, call).await?;
        let from = request.from.as_deref().map(|at| Position::parse(at, &plan)).transpose()?;
        let start = from.as_ref().map_or(0, |from| from.index);
        let has_model = self.check_model(&plan, start, &request, caller, call).await?;
        let mut rows = match (worker, &request.data) {
            (Some(worker), _) => Some(RowSource::Coordinator(worker)),
            (None, Some(data)) => Some(RowSource::Table(
                self.rows_for(data, &plan, &request, caller, call).await?.into(),
            )),
            (None, None) => None,
        };
        self.check_calls(&plan, call).await?;
        let app = preflight::check(self, &plan, start, &request, call).await?;
        let columns = rows.as_ref().map(RowSource::parameters).unwrap_or_default();
        let arguments = Arguments::gather(&plan, &request, &columns, caller, call).await?;
        let mut queue = VecDeque::from([Phase::Before, Phase::Steps, Phase::After]);
        queue.retain(|&phase| phase != Phase::Before || from.is_none());
        let mut interrupted_row = None;
        if let Some(RowSource::Table(rows)) = &mut rows {
            rows.start(call).await?;
            interrupted_row = rows.interrupted_row();
            match (rows.was_cut_short() && from.is_none(), rows.left() > 0) {
                // On failure may press keys, so with no app in use it runs after Before has opened one.
                (true, _) => queue.insert(usize::from(app.is_none()), Phase::OnFailure),
                (false, false) => queue.clear(),
                (false, true) => {}
            }
        }
        // An app that has closed since has taken its form with it.
        let has_closed = app.is_none()
            && request.app.as_ref().or(plan.script.front_matter.app.as_ref()).is_some();
        let interrupted_row = interrupted_row.filter(|_| {
            !has_closed && from.is_none() && plan.range_of(Phase::OnFailure).is_empty()
        });
        Ok(Job {
            exports: Exports::default(),
            skipped: None,
            plan,
            request,
            caller,
            arguments,
            rows,
            row: 0,
            queue,
            from,
            pass: None,
            failure: None,
            problem: None,
            control: BatchControl::default(),
            needs_cleanup: interrupted_row.is_some_and(|row| row.awaits_verdict),
            interrupted_row,
            state: JobState { app, ..Default::default() },
            has_model,
            began: Instant::now(),
            log_start: self.step_log.len(call.caller()),
        })
    }

    /// Returns whether the run is to use the configured model. It fails if a step from `start` on has no hint, and
    /// neither that model nor the caller can do it.
    async fn check_model(
        &self,
        plan: &Plan,
        start: usize,
        request: &Request,
        caller: Caller,
        call: &Call<'_>,
    ) -> Result<bool> {
        let unhinted =
            plan.instructions[start..].iter().find(|instruction| instruction.is_unhinted());
        let model = match &self.model {
            Some(model) if unhinted.is_some() || request.heal => model.name().await,
            _ => Err(String::new()),
        };
        match (unhinted, model) {
            (Some(instruction), Err(why)) if caller != Caller::Model => {
                let problem = format!(
                    "step {} has no hint, so it needs a model. Add a hint, or set one up.",
                    instruction.label
                );
                invalid(format!("{}: {problem} {why}", instruction.location(call)))
            }
            (_, model) => Ok(model.is_ok()),
        }
    }
}
