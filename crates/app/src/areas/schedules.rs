//! The area Schedules.

use std::collections::BTreeMap;

use async_trait::async_trait;
use axum::extract::{Path, State};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use deskhand_config::RuntimeOptions;
use deskhand_schedule::{
    DEFAULT_SETTLE, Entry, Host, Log, Objection, Proposal, RunMode, ScheduleFolder, Status, Store,
    Terms, Trigger, parse_interval, parse_time,
};
use deskhand_toolbox::{Event, localize, tr};
use serde::Deserialize;
use serde_json::{Value, json};

use super::table::Choices;
use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::work::{Job, Work};

/// The most entries of a log that the page gets.
const MAX_ENTRIES: usize = 200;

pub(super) fn routes(app: &App) -> Router {
    Router::new()
        .route("/", get(list).post(propose).put(approve))
        .route("/{name}", delete(remove))
        .route("/{name}/log", get(log))
        .route("/{name}/run", post(run))
        .with_state(app.clone())
}

fn store(app: &App) -> ApiResult<Store> {
    Ok(Store::new(&app.folders().schedules())?)
}

fn localize_all(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    texts.into_iter().map(|text| localize(&text)).collect()
}

fn show_entry(entry: &Entry) -> Value {
    let mut shown = json!(entry);
    shown["label"] = entry.status.label().into();
    shown["text"] = localize(&entry.text).into();
    shown
}

async fn show_schedule(folder: &ScheduleFolder) -> Option<Value> {
    let (name, last) = (folder.name(), Log::of(folder).entries().last().map(show_entry));
    let schedule = match folder.load() {
        Ok(schedule) => schedule?,
        Err(error) => {
            return Some(
                json!({"name": name, "last": last, "warnings": [], "fault": localize(&error.message)}),
            );
        }
    };
    let objection = schedule.check_approval().await.err();
    Some(json!({
        "name": name,
        "script": schedule.script.file_stem().map(|stem| stem.to_string_lossy()),
        "when": schedule.trigger.to_string(),
        "waits_for_files": matches!(schedule.trigger, Trigger::File { .. }),
        "workspace": schedule.workspace.to_string_lossy(),
        "next": schedule.next_run(),
        "last": last,
        "warnings": localize_all(schedule.warnings()),
        "has_changed": matches!(objection, Some(Objection::Changed)),
        "fault": match objection {
            Some(Objection::Broken(why)) => Some(localize(&why)),
            _ => None,
        },
    }))
}

async fn list(app: State<App>) -> ApiResult<Json<Value>> {
    let (store, inbox) = (store(&app)?, app.workspace().join("inbox"));
    app.detached(async move || {
        let mut schedules = Vec::new();
        for folder in store.all() {
            schedules.extend(show_schedule(&folder).await);
        }
        Ok(Json(json!({"schedules": schedules, "inbox": inbox.to_string_lossy()})))
    })
    .await
}

async fn log(app: State<App>, Path(name): Path<String>) -> ApiResult<Json<Vec<Value>>> {
    let entries = Log::of(&store(&app)?.folder(&name)?).entries();
    Ok(Json(entries.iter().rev().take(MAX_ENTRIES).map(show_entry).collect()))
}

/// What the user asks to schedule.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    New {
        name: String,
        script: String,
        when: When,
        choices: Box<Choices>,
    },
    /// The schedule of this name, with its script as that is now.
    Again(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum When {
    At(String),
    EveryMinutes(u32),
    /// For each table that is put into this folder.
    Folder(String),
}

impl When {
    fn trigger(&self) -> ApiResult<Trigger> {
        let trigger = match self {
            Self::At(time) => parse_time(time)
                .map(Trigger::At)
                .map_err(|_| tr!("Give a time of day, such as 08:30.")),
            Self::EveryMinutes(minutes) => (parse_interval(&format!("{minutes}m"))
                .map(Trigger::Every))
            .map_err(|_| tr!("The interval must be from one minute to seven days.")),
            Self::Folder(folder) if folder.trim().is_empty() => {
                Err(tr!("Name the folder to watch."))
            }
            Self::Folder(folder) => {
                let pattern = std::path::Path::new(&glob::Pattern::escape(folder.trim())).join("*");
                Ok(Trigger::File {
                    pattern: pattern.to_string_lossy().into(),
                    settle: DEFAULT_SETTLE,
                })
            }
        };
        trigger.map_err(ApiError::new)
    }
}

async fn proposal(app: &App, form: Form) -> ApiResult<Proposal> {
    let store = store(app)?;
    let terms = match form {
        Form::New { name, script, when, mut choices } => {
            // Each file that arrives is the table.
            choices.file = matches!(when, When::Folder(_)).then(String::new);
            Terms {
                name: Some(name.trim().into()),
                request: choices.request(&script, app.workspace()),
                flags: choices.flags(),
                workspace: app.workspace().into(),
                trigger: when.trigger()?,
                kept_variables: Vec::new(),
                scheduler: std::env::var("DESKHAND_SCHEDULER")
                    .ok()
                    .and_then(|name| name.parse().ok()),
            }
        }
        Form::Again(name) => {
            let folder = store.find(&name)?;
            let gone = || ApiError::new(tr!("This page is out of date. Open it again."));
            Terms::of(&folder, folder.load()?.ok_or_else(gone)?)
        }
    };
    Ok(Proposal::new(terms, &store).await?)
}

async fn propose(State(app): State<App>, Json(form): Json<Form>) -> ApiResult<Json<Value>> {
    let describe = {
        let app = app.clone();
        async move || {
            let proposal = proposal(&app, form).await?;
            Ok(Json(json!({
                "title": proposal.title(),
                "grants": proposal.grants(),
                "remarks": proposal.remarks(),
                "needs_screen": proposal.schedule.needs_screen,
                "secrets": proposal.needed_secrets().await,
                "fingerprint": proposal.schedule.fingerprint,
            })))
        }
    };
    app.detached(describe).await
}

#[derive(Deserialize)]
struct Approval {
    form: Form,
    /// The fingerprint of the script whose permissions the user has read.
    fingerprint: String,
    secrets: BTreeMap<String, String>,
}

/// Returns a warning, if there is one.
async fn approve(
    State(app): State<App>,
    Json(approval): Json<Approval>,
) -> ApiResult<Json<Option<String>>> {
    let add = {
        let app = app.clone();
        async move || {
            let mut proposal = proposal(&app, approval.form).await?;
            if proposal.schedule.fingerprint != approval.fingerprint {
                return Err(ApiError::new(tr!(
                    "The script has just changed, so nothing was scheduled. Go back, and read what it may do now."
                )));
            }
            Ok(Json(proposal.approve(approval.secrets).await?.as_deref().map(localize)))
        }
    };
    app.detached(add).await
}

/// Returns a warning for each part of the schedule that could not be removed.
async fn remove(app: State<App>, Path(name): Path<String>) -> ApiResult<Json<Vec<String>>> {
    let folder = store(&app)?.find(&name)?;
    app.detached(async move || Ok(Json(localize_all(deskhand_schedule::remove(&folder).await?))))
        .await
}

/// The window, for the length of a run. The run is a process of its own, whose steps show under Past runs.
struct WindowHost<'a>(&'a Work);

#[async_trait(?Send)]
impl Host for WindowHost<'_> {
    fn show_event(&self, _: &Event) {}

    fn show_entry(&self, _: &Entry) {}

    async fn stop_requested(&self) {
        self.0.stopped().await;
    }
}

/// Runs a schedule now, and returns the status of each thing that it did.
async fn run(app: State<App>, Path(name): Path<String>) -> ApiResult<Json<Vec<Status>>> {
    let folder = store(&app)?.find(&name)?;
    let mut job = Job::on_desktop(tr!("Running the schedule {name}", name), "/schedules");
    // The child starts the desktop and the trace, and this job only keeps others off the pointer.
    job.options = RuntimeOptions::default();
    let work = async move |work: &Work| {
        Ok(Json(deskhand_schedule::run(&folder, RunMode::Now, &WindowHost(work)).await?))
    };
    app.run(job, work).await
}
