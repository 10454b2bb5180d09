//! Runs a script with the choices that were shown, and publishes its progress as the topic `table`.

use axum::Json;
use axum::extract::{Path, State};
use deskhand_schedule::Notification;
use deskhand_script::{
    BatchControl, BatchState, Caller, Cause, Ending, Problem, Request, RowState,
};
use deskhand_toolbox::{Event, Outcome, RowStatus, lock, tr};
use serde::{Deserialize, Serialize};

use super::rows::Trouble;
use super::{Area, Choices};
use crate::error::ApiResult;
use crate::window;
use crate::work::{Job, Work, link_to};

/// The draft that says whether a batch stops when the window is closed.
const STOPS_ON_CLOSE: &str = "table_stops_on_close";

#[derive(Default, Serialize)]
pub(super) struct Run {
    script: String,
    has_table: bool,
    is_trial: bool,
    trace: String,
    state: BatchState,
    /// The number of the row that is under way, and its index in the preview.
    row: Option<u64>,
    index: Option<usize>,
    /// The words of the step that is under way.
    step: String,
    /// How many of the run's `total` rows have ended, and how many of those went wrong.
    ended: u64,
    troubled: u64,
    total: u64,
    seconds_left: Option<u64>,
    /// How it has ended, once it has.
    outcome: Option<Outcome>,
    #[serde(skip)]
    problem: Option<(Problem, String)>,
    #[serde(skip)]
    control: BatchControl,
}

#[derive(Deserialize)]
pub(super) struct Start {
    choices: Choices,
    /// Whether only the next row is to be entered.
    is_trial: bool,
}

pub(super) async fn start(
    State(area): State<Area>,
    Path(script): Path<String>,
    Json(Start { choices, is_trial }): Json<Start>,
) -> ApiResult<()> {
    let mut request = choices.request(&script, &area.folder_of(&script)?);
    if let Some(data) = &mut request.data {
        data.limit = is_trial.then_some(1);
    }
    let (app, listener) = (area.app.clone(), area.clone());
    let table = choices.file.as_deref().and_then(|file| std::path::Path::new(file).file_name());
    let title = table.map_or(script.clone(), |table| format!("{script} · {}", table.display()));
    let job = Job::on_desktop(title.clone(), link_to("table", &script))
        .listen(move |event| listener.follow(event));
    let work = async move |work: &Work| {
        let (has_table, trace) = (request.data.is_some(), work.runtime.trace.id());
        let run = Run { script, has_table, is_trial, trace, ..Run::default() };
        let control = run.control.clone();
        *lock(&area.run) = Some(run);
        area.update(|_| {});
        let (outcome, problem) = tokio::select! {
            ended = replay(request, &control, work) => ended,
            never = area.show_states(&control, work) => never,
            never = area.stop_on_close(&control) => never,
        };
        if !area.app.topics.has_pages() {
            let text = match outcome {
                Outcome::Done => tr!("The run has finished. Open Deskhand to see its results."),
                _ => tr!("The run did not get to its end. Open Deskhand to see why."),
            };
            Notification::new(format!("Deskhand: {title}"), &text).show().await;
        }
        area.update(|run| {
            (run.outcome, run.problem, run.row, run.index) = (Some(outcome), problem, None, None)
        });
    };
    app.start(job, work).await
}

/// Runs `request` as `script run` does. Returns how it ended, and what went wrong outside its rows, with the report.
async fn replay(
    request: Request,
    control: &BatchControl,
    work: &Work,
) -> (Outcome, Option<(Problem, String)>) {
    let (scripts, call, events) = (work.scripts(), &work.call(), work.runtime.toolbox.events());
    let title = format!("script run {}", request.script);
    let mut job = match work.until_stopped(scripts.prepare(request, Caller::User, call)).await {
        Some(Ok(job)) => job.controlled_by(control.clone()),
        Some(Err(error)) => {
            let text = events.masked(&error.message);
            events.emit(Event::ScriptFinished { outcome: Outcome::Failed, text: text.clone() });
            return (Outcome::Failed, Some((Cause::Step(error.code).into(), text)));
        }
        None => return (Outcome::Stopped, None),
    };
    work.runtime.checkpoints.begin(&title, None);
    let ended = match work.until_stopped(scripts.advance(&mut job, call)).await {
        Some(Ending::Done(_)) => (Outcome::Done, None),
        Some(Ending::Failed(error)) => {
            (Outcome::Failed, job.problem().map(|problem| (problem.clone(), error.message)))
        }
        Some(Ending::Paused(_)) => (Outcome::Failed, None),
        None => {
            // If this cannot be written, the row stays for the user to check.
            let _ = job.take_back_unstored_row();
            events.emit(Event::ScriptFinished {
                outcome: Outcome::Stopped,
                text: job.stop_report(call),
            });
            (Outcome::Stopped, None)
        }
    };
    work.runtime.checkpoints.finish(events).await;
    ended
}

impl Area {
    fn update(&self, change: impl FnOnce(&mut Run)) {
        if let Some(run) = &mut *lock(&self.run) {
            change(run);
            self.app.publish("table", run);
        }
    }

    fn follow(&self, event: &Event) {
        match *event {
            Event::ScriptRow { row, ended, total, seconds_left } => self.update(|run| {
                (run.ended, run.total, run.seconds_left) = (ended, total, seconds_left);
                (run.row, run.index) = (Some(row), self.mark_row(run, row, None));
            }),
            Event::ScriptRowFinished { row, status } => self.update(|run| {
                self.mark_row(run, row, Some(status));
                run.troubled += u64::from(status != RowStatus::Done);
                (run.ended, run.row) = (run.ended + 1, None);
            }),
            Event::ScriptStep { ref words, .. } => self.update(|run| run.step.clone_from(words)),
            _ => {}
        }
    }

    /// Shows the row that is under way as waiting. The journal has it as interrupted until it ends.
    pub(super) fn mark_row_under_way(&self) {
        if let Some(run @ Run { row: Some(row), .. }) = &*lock(&self.run) {
            self.mark_row(run, *row, None);
        }
    }

    /// Finds the row `number` in the preview and gives it `status`, which saves reading the whole table again.
    fn mark_row(&self, run: &Run, number: u64, status: Option<RowStatus>) -> Option<usize> {
        let mut shown = lock(&self.shown);
        let rows = &mut shown.get_mut(&run.script)?.table.as_mut()?.rows;
        let index = rows.binary_search_by_key(&number, |row| row.number).ok()?;
        rows[index].state =
            status.map_or(RowState::Waiting, |status| RowState::Tried(status.into()));
        Some(index)
    }

    /// Publishes each state of `control`, and has a sign on the screen unless the run is paused. The app that it operates
    /// may cover the window. It never returns.
    async fn show_states<T>(&self, control: &BatchControl, work: &Work) -> T {
        let mut states = control.subscribe();
        // The text never changes, since a change of pixels may be taken for the effect of a step.
        let sign = tr!(
            "● Deskhand is working. Leave the mouse and keyboard alone. Press {stop_key} to stop.",
            stop_key = work.config.stop_key()
        );
        loop {
            let state = *states.borrow_and_update();
            self.update(|run| run.state = state);
            let _banner = match work.scripts().desktop() {
                _ if state == BatchState::Paused => {
                    window::raise();
                    None
                }
                Ok(desktop) => desktop.banner(sign.clone()).await,
                Err(_) => None,
            };
            if states.changed().await.is_err() {
                return std::future::pending().await;
            }
        }
    }

    /// Ends the batch after its row once the window is closed, if the user wants that or has paused it. It never returns.
    async fn stop_on_close<T>(&self, control: &BatchControl) -> T {
        loop {
            self.app.window_closed().await;
            let is_wanted = self.app.drafts.get(STOPS_ON_CLOSE).is_some_and(|value| value == true);
            if is_wanted || control.state() != BatchState::Running {
                control.stop();
            }
            self.app.topics.page_connected().await;
        }
    }
}

/// What went wrong outside the rows in the last run, if that was of `script`.
pub(super) fn ending(area: &Area, script: &str, app: Option<&str>) -> Option<Trouble> {
    let run = lock(&area.run);
    let (problem, report) = run.as_ref().filter(|run| run.script == script)?.problem.as_ref()?;
    Some(Trouble::of(problem, report, app))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Command {
    Pause,
    Resume,
    Stop,
    /// Forgets how the last run ended.
    Dismiss,
}

pub(super) async fn control(
    area: State<Area>,
    Path(script): Path<String>,
    Json(command): Json<Command>,
) {
    let mut run = lock(&area.run);
    let Some(own) = run.as_ref().filter(|run| run.script == script) else { return };
    match command {
        Command::Pause => own.control.pause(),
        Command::Resume => own.control.resume(),
        Command::Stop => own.control.stop(),
        Command::Dismiss => {
            run.take_if(|run| run.outcome.is_some());
            area.app.publish("table", &*run);
        }
    }
}
