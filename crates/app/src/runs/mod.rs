//! The routes for runs, past and live, of any Deskhand of this user.
//!
//! A run is read from its trace, and reached through its folder in `live`, so it may be another process's.

mod summary;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use deskhand_toolbox::trace::Traces;
use deskhand_toolbox::{localize, lock, tr};
use deskhand_watch::live::RunHandle;
use serde::Deserialize;
use serde_json::{Value, json};
use summary::Summary;

use crate::error::{ApiError, ApiResult};

/// The most runs that are listed.
const MAX_LISTED: usize = 200;
/// The most entries of a trace in one reply.
const MAX_ENTRIES: usize = 2000;
/// A page that has not asked for entries for this long counts as closed.
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Runs {
    traces: Traces,
    live: PathBuf,
    /// If set, only this process's runs count as live.
    only: Option<u32>,
    /// When a page last asked for entries, if more may follow.
    behind_since: Mutex<Option<Instant>>,
}

type Shared = State<Arc<Runs>>;

#[derive(Deserialize)]
struct Approval {
    number: u64,
    is_approved: bool,
}

impl Runs {
    pub(crate) fn new(traces: Traces, live: PathBuf, only: Option<u32>) -> Arc<Self> {
        Arc::new(Self { traces, live, only, behind_since: Mutex::default() })
    }

    pub(crate) fn routes(self: &Arc<Self>) -> Router {
        Router::new()
            .route("/runs", get(list))
            .route("/runs/{trace}/from/{offset}", get(entries))
            .route("/runs/{trace}/pictures/{file}", get(picture))
            .route("/runs/{trace}/export", get(export))
            .route("/live", get(live))
            .route("/live/{id}/screen", get(screen))
            .route("/live/{id}/stop", post(stop))
            .route("/live/{id}/answer", post(answer))
            .with_state(self.clone())
    }

    /// Whether a page is open that has not yet been sent the end of its run.
    pub(crate) fn has_unsent_events(&self) -> bool {
        lock(&self.behind_since).is_some_and(|asked| asked.elapsed() < PAGE_TIMEOUT)
    }

    fn live(&self) -> Vec<RunHandle> {
        let mut runs = RunHandle::all(&self.live);
        runs.retain(|run| self.only.is_none_or(|pid| run.process() == Some(pid)));
        runs
    }

    fn live_run(&self, id: &str) -> ApiResult<RunHandle> {
        self.live().into_iter().find(|run| run.id == id).ok_or_else(ended)
    }
}

fn ended() -> ApiError {
    ApiError::new(tr!("This run has ended."))
}

/// Returns `name` if it can only name an entry of the folder that it is joined to.
fn plain(name: &str) -> ApiResult<&str> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
    (is_plain && !name.starts_with('.')).then_some(name).ok_or_else(missing)
}

fn missing() -> ApiError {
    ApiError::new(tr!("There is no such run. Old runs are deleted after a time."))
}

fn jpeg(picture: Option<Vec<u8>>) -> Response {
    match picture {
        Some(picture) => ([(header::CONTENT_TYPE, "image/jpeg")], picture).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    }
}

async fn list(State(runs): Shared) -> ApiResult<Json<Vec<Summary>>> {
    let summarise = move || {
        let live = runs.live();
        let is_live = |id: &str| live.iter().any(|run| run.status.trace == id);
        let ids = runs.traces.ids().into_iter().take(MAX_LISTED);
        ids.filter_map(|id| Summary::read(&runs.traces, &id, is_live(&id))).collect()
    };
    Ok(Json(tokio::task::spawn_blocking(summarise).await?))
}

/// The entries of a trace after a byte offset, and the state of its run if that is live.
async fn entries(
    State(runs): Shared,
    Path((trace, offset)): Path<(String, u64)>,
) -> ApiResult<Json<Value>> {
    let read = move || {
        // The run is looked up first, so that a reply without one holds its last entries.
        let run = runs.live().into_iter().find(|run| run.status.trace == trace);
        let lines = runs.traces.read_from(plain(&trace)?, offset).into_iter().flatten();
        let lines: Vec<_> = lines.take(MAX_ENTRIES).collect();
        let has_more = lines.len() == MAX_ENTRIES;
        // Only a request that finds nothing new shows that the page has got the last reply.
        *lock(&runs.behind_since) = (!lines.is_empty() || run.is_some()).then(Instant::now);
        let entries = lines.iter().filter_map(|(entry, _)| {
            let mut entry = entry.clone()?;
            entry.envelope.event = entry.envelope.event.localized();
            Some(entry.to_json())
        });
        Ok(Json(json!({
            "title": runs.traces.read(&trace).ok().and_then(|(heading, _)| heading.title),
            "entries": entries.collect::<Vec<_>>(),
            "next": lines.last().map_or(offset, |(_, end)| *end),
            "has_more": has_more,
            "live": run.as_ref().map(describe),
        })))
    };
    tokio::task::spawn_blocking(read).await?
}

fn describe(run: &RunHandle) -> Value {
    let mut status = json!(run.status);
    for (index, server) in run.status.servers.iter().enumerate() {
        status["servers"][index]["state"] = localize(&server.state).into();
    }
    (status["id"], status["is_own"]) =
        (json!(run.id), json!(run.process() == Some(std::process::id())));
    status
}

/// A step's picture. It is written a moment after its event, and until then the reply is empty.
async fn picture(runs: Shared, Path((trace, file)): Path<(String, String)>) -> ApiResult<Response> {
    Ok(jpeg(std::fs::read(runs.traces.folder_of(plain(&trace)?).join(plain(&file)?)).ok()))
}

async fn export(State(runs): Shared, Path(trace): Path<String>) -> ApiResult<Html<String>> {
    let render = move || {
        let (_, entries) = runs.traces.read(plain(&trace)?).map_err(|_| missing())?;
        Ok(Html(deskhand_watch::export(entries.collect(), &runs.traces.folder_of(&trace), false)))
    };
    tokio::task::spawn_blocking(render).await?
}

/// The live runs, the newest first, and the trace to show if there is none.
async fn live(runs: Shared) -> Json<Value> {
    let live: Vec<_> = runs.live().iter().map(describe).collect();
    let wants_last = live.is_empty() && runs.only.is_none();
    let last = wants_last.then(|| runs.traces.ids().into_iter().next());
    Json(json!({"runs": live, "last": last}))
}

async fn screen(runs: Shared, Path(id): Path<String>) -> Response {
    jpeg(runs.live_run(&id).ok().and_then(|run| run.watch()))
}

async fn stop(runs: Shared, Path(id): Path<String>) -> ApiResult<()> {
    runs.live_run(&id)?.stop().map_err(|_| ended())
}

async fn answer(runs: Shared, Path(id): Path<String>, approval: Json<Approval>) -> ApiResult<()> {
    let run = runs.live_run(&id)?;
    if run.process().is_some_and(deskhand_process::is_ancestor) {
        return Err(ApiError::new(tr!(
            "A page that a run has started cannot answer that run's questions."
        )));
    }
    run.answer(approval.number, approval.is_approved).map_err(|_| ended())
}
