//! The start page's example, which shows the idea of a script with no model and no app.

mod example;

use std::time::Duration;

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use deskhand_script::Caller;
use deskhand_toolbox::{Event, ToolError, tr};
use example::{Example, Table};
use serde::Serialize;

use crate::app::App;
use crate::error::ApiResult;
use crate::published::Published;
use crate::work::{Job, Work};

/// The pause before each step, so that a person can follow.
const PAUSE: Duration = Duration::from_millis(450);

/// The topic `example`: how the run stands.
#[derive(Default, Serialize)]
struct Progress {
    /// The row as a spreadsheet counts it, and the step's label.
    row: u64,
    step: String,
    ending: Option<End>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum End {
    /// `stored` is what the form's own list held afterwards.
    Done {
        stored: Table,
    },
    Stopped,
    Failed {
        error: String,
    },
}

pub(super) fn routes(app: &App) -> Router {
    Router::new()
        .route("/example", get(async || Json(Example::new())).post(run))
        .with_state(app.clone())
}

async fn run(State(app): State<App>) -> ApiResult<()> {
    let progress = Published::new(&app, "example", Progress::default());
    let listener = progress.clone();
    let mut job =
        Job::on_desktop(tr!("Running the example"), "/begin").listen(move |event| match event {
            Event::ScriptRow { row, .. } => listener.change(|progress| progress.row = *row),
            Event::ScriptStep { at, .. } => {
                listener.change(|progress| progress.step.clone_from(at))
            }
            _ => {}
        });
    // The script is Deskhand's own, and touches only its own files.
    (job.options.pause, job.options.assume_yes) = (PAUSE, true);
    let work = async move |work: &Work| {
        progress.change(|_| {});
        let ending = Some(match work.until_stopped(enter_rows(work)).await {
            Some(Ok(stored)) => End::Done { stored },
            Some(Err(error)) => End::Failed { error: error.message },
            None => End::Stopped,
        });
        progress.change(|progress| progress.ending = ending);
    };
    app.start(job, work).await
}

/// Runs the example as any batch is run, and returns what the form has stored.
async fn enter_rows(work: &Work) -> Result<Table, ToolError> {
    let (scripts, call, files) = (work.scripts(), work.call(), Example::new().write()?);
    let mut run = scripts.prepare(files.request(), Caller::User, &call).await?;
    scripts.advance(&mut run, &call).await.into_result()?;
    files.stored()
}
