//! Records a job, and saves it as a script. The recording lives here and not in the page, so a reload loses nothing.

mod apps;
mod private_desktop;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) use apps::raise;
use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use deskhand_script::{Recording, describe_step};
use deskhand_toolbox::{Event, localize, tr};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::app::App;
use crate::error::ApiResult;
use crate::published::Published;
use crate::work::{Job, Work};

/// The most steps that the page is sent while recording. The script gets all.
const MAX_SHOWN_STEPS: usize = 200;

#[derive(Deserialize)]
struct Start {
    name: String,
    /// The window to bring to the front first.
    window: Option<String>,
    /// The address of a page to record in.
    page: Option<String>,
}

/// The topic `record`: the recording that is under way, or the last one.
#[derive(Default, Serialize)]
struct Progress {
    name: String,
    stop_key: String,
    #[serde(flatten)]
    phase: Phase,
    steps: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(tag = "phase", rename_all = "snake_case")]
enum Phase {
    #[default]
    Starting,
    Recording,
    Saved,
    /// `text` is the script, if there is one that could not be saved.
    Failed {
        error: String,
        text: Option<String>,
    },
}

fn on_event(progress: &Published<Progress>, event: &Event) {
    match event {
        // The recorder takes steps back when it merges them, and then gives a number again.
        Event::Step { id, number, step } if id == Recording::ID && *number <= MAX_SHOWN_STEPS => {
            progress.change(|progress| {
                progress.steps.truncate(number - 1);
                progress.steps.push(describe_step(step));
            });
        }
        Event::Notice { text } => progress.change(|progress| {
            let is_recording = matches!(progress.phase, Phase::Recording);
            progress.warnings.extend(is_recording.then(|| localize(text)));
        }),
        _ => {}
    }
}

pub(super) fn routes(app: &App) -> Router {
    Router::new()
        .route("/", get(choices).post(start))
        .route("/apps", get(apps::installed).post(apps::open))
        .with_state(app.clone())
        .route(
            "/private-desktop",
            post(private_desktop::open).with_state((app.clone(), Arc::default())),
        )
}

/// What the page needs to offer a recording.
async fn choices(app: State<App>) -> ApiResult<Json<Value>> {
    let config = app.config()?;
    let (library, can_watch) = (config.library(), deskhand_platform::can_watch_input());
    let name = (1..).map(|number| tr!("Job {number}", number)).find(|name| !library.has(name));
    let windows = if can_watch { apps::open_windows(&config.rules()?) } else { Ok(Vec::new()) };
    Ok(Json(json!({
        "name": name,
        "stop_key": config.stop_key().to_string(),
        "can_watch": can_watch,
        "is_private": deskhand_config::is_on_shown_desktop(),
        "has_desktop": windows.is_ok(),
        "windows": windows.unwrap_or_default(),
    })))
}

async fn start(State(app): State<App>, Json(start): Json<Start>) -> ApiResult<()> {
    let (config, name) = (app.config()?, start.name.trim().trim_end_matches(".md").to_owned());
    config.library().check_free(&name)?;
    let progress = Progress {
        name: name.clone(),
        stop_key: config.stop_key().to_string(),
        ..Progress::default()
    };
    let progress = Published::new(&app, "record", progress);
    let (listener, window) = (progress.clone(), app.clone());
    let job = Job::on_desktop(tr!("Recording {name}", name), "/record")
        .listen(move |event| on_event(&listener, event));
    let work = async move |work: &Work| {
        progress.change(|_| {});
        start.window.iter().for_each(|id| raise(id));
        let phase = record(work, &window, &progress, &name, start.page.as_deref()).await;
        progress.change(|progress| progress.phase = phase);
    };
    app.start(job, work).await
}

/// Records until the user stops or closes the window, and then saves what there is. After a closing, its name says
/// that it is unfinished.
async fn record(
    work: &Work,
    app: &App,
    progress: &Published<Progress>,
    name: &str,
    page: Option<&str>,
) -> Phase {
    let (scripts, call) = (work.scripts(), work.call());
    let was_closed = AtomicBool::new(false);
    let stop = async {
        tokio::select! {
            () = work.stopped() => {}
            () = app.window_closed() => was_closed.store(true, Ordering::Relaxed),
        }
    };
    let on_ready = || progress.change(|progress| progress.phase = Phase::Recording);
    let recording = Recording {
        page,
        has_previews: true,
        has_banner: true,
        on_ready: Some(&on_ready),
        on_change: None,
    };
    let saved_name = || {
        let is_cut_short = was_closed.load(Ordering::Relaxed);
        let name = if is_cut_short { scripts.library.unfinished_name(name) } else { name.into() };
        progress.change(|progress| progress.name.clone_from(&name));
        name
    };
    match scripts.record(name, &call, recording, stop).await {
        Ok(draft) => match scripts.library.save(&saved_name(), &draft, false, &call).await {
            Ok(_) => Phase::Saved,
            Err(error) => Phase::Failed { error: localize(&error.message), text: Some(draft.text) },
        },
        Err(error) => Phase::Failed { error: localize(&error.message), text: None },
    }
}
