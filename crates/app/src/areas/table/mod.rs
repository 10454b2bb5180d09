//! The area Run on a table.
//!
//! The page sends the user's `choices`, and gets a `view` of the batch's own preview. The preview stays here, where the
//! page fetches its `rows` by range. A `run` or a verdict comes with the choices that were shown.

mod choices;
mod rows;
mod run;
mod view;
mod wording;
mod workbooks;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::routing::{get, post, put};
use axum::{Json, Router};
pub(super) use choices::Choices;
use deskhand_script::{Preview, Verdicts};
use deskhand_toolbox::{files, lock, tr};
use serde::Deserialize;
use serde_json::{Value, json};
use view::View;

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::work::Work;

#[derive(Clone)]
struct Area {
    app: App,
    /// The latest preview of each script, by its name.
    shown: Arc<Mutex<HashMap<String, Preview>>>,
    /// Held while a preview is made, so that a slow one does not replace a later one.
    previewing: Arc<tokio::sync::Mutex<()>>,
    /// The run that is under way, or else the last one.
    run: Arc<Mutex<Option<run::Run>>>,
}

pub(super) fn routes(app: &App) -> Router {
    let limit = DefaultBodyLimit::max(deskhand_table::MAX_FILE_BYTES as usize);
    Router::new()
        .route("/", get(scripts))
        .route("/{script}/files/{name}", put(store_file).layer(limit))
        .route("/{script}/preview", post(preview))
        .route("/{script}/rows", post(rows::range))
        .route("/{script}/pictures/{name}", get(rows::picture))
        .route("/{script}/run", post(run::start))
        .route("/{script}/control", post(run::control))
        .route("/{script}/verdicts", post(take_verdicts))
        .route("/{script}/entered/{row}", post(mark_entered))
        .route("/{script}/afresh", post(start_afresh))
        .route("/{script}/results", get(workbooks::results))
        .route("/{script}/template", get(workbooks::template))
        .with_state(Area {
            app: app.clone(),
            shown: Arc::default(),
            previewing: Arc::default(),
            run: Arc::default(),
        })
}

impl Area {
    /// Reads the script's latest preview.
    fn with_shown<T>(&self, script: &str, read: impl FnOnce(&Preview) -> T) -> ApiResult<T> {
        let gone = || ApiError::new(tr!("This page is out of date. Open it again."));
        lock(&self.shown).get(script).map(read).ok_or_else(gone)
    }

    /// The folder of the script's dropped tables. A file of the same name replaces the last, and so keeps its journal.
    fn folder_of(&self, script: &str) -> ApiResult<PathBuf> {
        Ok(self.app.folders().tables().join(plain_name(script)?))
    }
}

/// Fails unless `name` can only mean a file in the folder that it is joined to.
fn plain_name(name: &str) -> ApiResult<&str> {
    match std::path::Path::new(name).file_name().is_some_and(|own| own == name) {
        true => Ok(name),
        false => Err(ApiError::new(tr!("{name} cannot be a file's name. Rename the file.", name))),
    }
}

async fn scripts(area: State<Area>) -> ApiResult<Json<Vec<Value>>> {
    let all = area.app.config()?.library().descriptions();
    let entry = |(name, description)| json!({"name": name, "description": description});
    Ok(Json(all.into_iter().map(entry).collect()))
}

async fn store_file(
    area: State<Area>,
    Path((script, name)): Path<(String, String)>,
    content: Bytes,
) -> ApiResult<()> {
    if name.to_lowercase().ends_with(".results.csv") {
        return Err(ApiError::new(tr!(
            "That is the record of an earlier run. Choose the table itself."
        )));
    }
    let path = area.folder_of(&script)?.join(plain_name(&name)?);
    Ok(tokio::task::spawn_blocking(move || files::write_own(&path, &content)).await??)
}

async fn preview(
    State(area): State<Area>,
    Path(script): Path<String>,
    Json(mut choices): Json<Choices>,
) -> ApiResult<Json<View>> {
    let (app, folder) = (area.app.clone(), area.folder_of(&script)?);
    let turn = area.previewing.clone().lock_owned().await;
    app.with_tools(async move |work: &Work| {
        let _turn = turn;
        let preview = loop {
            let request = choices.request(&script, &folder);
            let preview = work.scripts().preview(&request, &work.call()).await?;
            if !choices.drop_stale(&preview) {
                break preview;
            }
        };
        let ending = run::ending(&area, &script, preview.app.as_deref());
        let view = View::of(&preview, choices, work.config.stop_key().to_string(), ending);
        lock(&area.shown).insert(script, preview);
        area.mark_row_under_way();
        Ok(Json(view))
    })
    .await
}

#[derive(Deserialize)]
struct Verdict {
    choices: Choices,
    rows: Vec<u64>,
    is_stored: bool,
}

async fn take_verdicts(
    area: State<Area>,
    Path(script): Path<String>,
    Json(verdict): Json<Verdict>,
) -> ApiResult<()> {
    let request = verdict.choices.request(&script, &area.folder_of(&script)?);
    let rows: Vec<_> = verdict.rows.iter().map(|&row| row..=row).collect();
    // With no row named, the review would ask about each.
    let Some(data) = request.data.clone().filter(|_| !rows.is_empty()) else { return Ok(()) };
    let verdicts = match verdict.is_stored {
        true => Verdicts { stored: rows, ..Verdicts::default() },
        false => Verdicts { not_stored: rows, ..Verdicts::default() },
    };
    let review = async move |work: &Work| {
        let reviewed = work.scripts().review(&request, &data, &verdicts, &work.call()).await;
        reviewed.map(drop).map_err(|error| {
            ApiError::new(tr!("Your answer was not stored. {why}", why = error.message))
        })
    };
    area.app.with_tools(review).await
}

async fn mark_entered(
    area: State<Area>,
    Path((script, row)): Path<(String, u64)>,
    Json(choices): Json<Choices>,
) -> ApiResult<()> {
    let request = choices.request(&script, &area.folder_of(&script)?);
    let Some(data) = request.data.clone() else { return Ok(()) };
    let mark = async move |work: &Work| {
        Ok(work.scripts().mark_entered(&request, &data, row, &work.call()).await?)
    };
    area.app.with_tools(mark).await
}

async fn start_afresh(
    area: State<Area>,
    Path(script): Path<String>,
    Json(choices): Json<Choices>,
) -> ApiResult<()> {
    let request = choices.request(&script, &area.folder_of(&script)?);
    let Some(data) = request.data.clone() else { return Ok(()) };
    let forget = async move |work: &Work| {
        Ok(work.scripts().start_afresh(&request, &data, &work.call()).await?)
    };
    area.app.with_tools(forget).await
}
