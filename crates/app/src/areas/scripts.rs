//! The list of scripts, and the editor of one. Every edit is written to the script's file at once.

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use deskhand_schedule::{Schedule, Store};
use deskhand_script::{
    Caller, Edit, Ending, Library, MAX_SCRIPT_BYTES, Outline, Overview, Part, Request,
};
use deskhand_toolbox::{Code, ToolError, files, localize, tr};
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::work::{Job, Work, link_to};

/// A request about the `version` of a script that the page shows.
#[derive(Deserialize)]
struct About<T> {
    version: String,
    #[serde(flatten)]
    what: T,
}

#[derive(Deserialize)]
struct HintAt {
    line: usize,
    hint: usize,
}

#[derive(Deserialize)]
struct Trial {
    /// With none, the whole script runs.
    part: Option<Part>,
}

/// How work on the desktop ended. The page explains a failure by its `code`.
#[derive(Serialize)]
#[serde(tag = "ending", rename_all = "snake_case")]
enum Report {
    /// The steps ran, and `trace` has their pictures. The `report` names files relative to `folder`.
    Done {
        trace: String,
        report: String,
        folder: String,
    },
    /// The step has its new target.
    Picked {
        outline: Box<Outline>,
    },
    Stopped,
    Failed {
        code: Code,
        detail: String,
    },
}

impl From<ToolError> for Report {
    fn from(error: ToolError) -> Self {
        Self::Failed { code: error.code, detail: localize(&error.message) }
    }
}

pub(super) fn routes(app: &App) -> Router {
    Router::new()
        .route("/", get(list))
        .route("/{name}", get(show).delete(delete))
        .route("/{name}/pictures/{file}", get(picture))
        .route("/{name}/edit", post(edit))
        .route("/{name}/rename", post(rename))
        .route("/{name}/try", post(try_out))
        .route("/{name}/pick", post(pick))
        // JSON writes some characters as six.
        .layer(DefaultBodyLimit::max(MAX_SCRIPT_BYTES * 7))
        .with_state(app.clone())
}

/// Does file work on the library, away from the thread that serves the page.
async fn in_library<T: Send + 'static>(
    app: &App,
    work: impl FnOnce(Library) -> Result<T, ToolError> + Send + 'static,
) -> ApiResult<T> {
    let library = app.config()?.library();
    Ok(tokio::task::spawn_blocking(move || work(library)).await??)
}

async fn list(app: State<App>) -> ApiResult<Json<Vec<Overview>>> {
    in_library(&app, |library| Ok(Json(library.overviews()))).await
}

/// The outline, or null if there is no such script.
async fn show(app: State<App>, Path(name): Path<String>) -> ApiResult<Json<Option<Outline>>> {
    in_library(&app, move |library| {
        let file = library.has(&name).then(|| library.open(&name)).transpose()?;
        Ok(Json(file.map(|file| file.outline())))
    })
    .await
}

async fn delete(app: State<App>, Path(name): Path<String>) -> ApiResult<()> {
    in_library(&app, move |library| library.delete(&name).map(drop)).await
}

#[derive(Deserialize)]
struct Renaming {
    name: String,
    /// Whether the user has accepted the [`losses`].
    is_confirmed: bool,
}

/// Renames a script, or else returns what the user must first agree to.
async fn rename(
    app: State<App>,
    Path(old): Path<String>,
    Json(Renaming { name, is_confirmed }): Json<Renaming>,
) -> ApiResult<Json<Vec<String>>> {
    if !app.jobs.is_idle() {
        return Err(ApiError::new(tr!("A task is running. Wait for it to end, or stop it.")));
    }
    let schedules = Store::new(&app.folders().schedules())?;
    app.with_tools(async move |work: &Work| {
        let library = &work.scripts().library;
        library.check_free(&name)?;
        let losses = if is_confirmed { Vec::new() } else { losses(&old, &schedules, work)? };
        if losses.is_empty() {
            library.rename(&old, &name)?;
        }
        Ok(Json(losses))
    })
    .await
}

/// A sentence on each thing that knows a script by its `old` name, and would break if that changed.
fn losses(old: &str, schedules: &Store, work: &Work) -> Result<Vec<String>, ToolError> {
    let mut losses = Vec::new();
    if work.scripts().has_run_batches(old, &work.call())? {
        losses.push(tr!(
            "Deskhand forgets which rows it has entered, so a table that you run again is entered twice."
        ));
    }
    let runs_it = |schedule: Schedule| schedule.script.file_stem().is_some_and(|own| own == old);
    for folder in schedules.all() {
        if folder.load().ok().flatten().is_some_and(runs_it) {
            let name = folder.name();
            losses.push(tr!("The schedule {name} will fail until you add it again.", name));
        }
    }
    losses.extend(work.scripts().library.callers_of(old).into_iter().map(|name| {
        tr!("The script {name} runs it by its old name, which you must change there.", name)
    }));
    Ok(losses)
}

async fn picture(
    app: State<App>,
    Path((name, file)): Path<(String, String)>,
) -> ApiResult<impl IntoResponse> {
    let read = move |library: Library| {
        library.open(&name)?.picture(&file).map_or(Ok(None), |path| files::current(&path))
    };
    let png = in_library(&app, read).await?;
    let png = png.ok_or_else(|| ApiError::new(tr!("The script has no such picture.")))?;
    Ok(([(header::CONTENT_TYPE, "image/png")], png))
}

async fn edit(
    app: State<App>,
    Path(name): Path<String>,
    Json(About { version, what }): Json<About<Edit>>,
) -> ApiResult<Json<Outline>> {
    in_library(&app, move |library| {
        Ok(Json(library.open(&name)?.expect_version(&version)?.edit(what)?.outline()))
    })
    .await
}

async fn try_out(
    app: State<App>,
    Path(name): Path<String>,
    Json(About { version, what }): Json<About<Trial>>,
) -> ApiResult<Json<Report>> {
    let file = app.config()?.library().open(&name)?.expect_version(&version)?;
    let job = Job::on_desktop(tr!("Trying {name}", name), link_to("scripts", &name));
    let request = Request { script: file.path(), part: what.part, ..Request::default() };
    let folder = app.workspace().display().to_string();
    app.run(job, async move |work: &Work| {
        let (scripts, call) = (work.scripts(), work.call());
        let run = async {
            let mut run = scripts.prepare(request, Caller::User, &call).await?;
            let report = match scripts.advance(&mut run, &call).await {
                Ending::Done(report) => localize(&report),
                Ending::Paused(_) => String::new(),
                Ending::Failed(error) => return Err(error),
            };
            Ok::<_, ToolError>(Report::Done { trace: work.runtime.trace.id(), report, folder })
        };
        let ran = work.until_stopped(run).await;
        Ok(Json(ran.map_or(Report::Stopped, |ran| ran.unwrap_or_else(Report::from))))
    })
    .await
}

pub(super) fn check_can_point() -> ApiResult<()> {
    match deskhand_platform::can_watch_input() {
        true => Ok(()),
        false => Err(ApiError::new(tr!(
            "This desktop does not let Deskhand see where you point. Open the private desktop under Record, and point there."
        ))),
    }
}

async fn pick(
    app: State<App>,
    Path(name): Path<String>,
    Json(About { version, what: HintAt { line, hint } }): Json<About<HintAt>>,
) -> ApiResult<Json<Report>> {
    check_can_point()?;
    let file = app.config()?.library().open(&name)?.expect_version(&version)?;
    let (opening, kind) = (file.opening_for(line)?, file.pick_kind(line, hint)?);
    let job = Job::on_desktop(tr!("Waiting for you to point"), link_to("scripts", &name));
    app.run(job, async move |work: &Work| {
        let picked =
            work.until_stopped(work.scripts().desktop()?.pick(&work.call(), opening, kind)).await;
        Ok(Json(match picked.and_then(Result::transpose) {
            Some(Ok(picked)) => {
                Report::Picked { outline: file.retarget(line, hint, picked)?.outline().into() }
            }
            Some(Err(error)) => error.into(),
            None => Report::Stopped,
        }))
    })
    .await
}
