//! Saves a script that takes a table out of an app. The editor then runs it like any other.

use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use deskhand_toolbox::tr;
use serde::Deserialize;

use super::record::raise;
use super::scripts::check_can_point;
use crate::app::App;
use crate::error::ApiResult;
use crate::work::{Job, Work};

#[derive(Deserialize)]
struct Start {
    /// The name of the new script.
    name: String,
    /// The file that it is to write.
    file: String,
    /// The window to bring to the front first.
    window: Option<String>,
    /// The address of a page that shows the table.
    page: Option<String>,
}

pub(super) fn routes(app: &App) -> Router {
    Router::new().route("/", post(start)).with_state(app.clone())
}

/// Waits until the user has pointed at the table, and saves the script. Returns false if they cancel.
async fn start(
    app: State<App>,
    Json(Start { name, file, window, page }): Json<Start>,
) -> ApiResult<Json<bool>> {
    check_can_point()?;
    app.config()?.library().check_free(&name)?;
    let job = Job::on_desktop(tr!("Waiting for you to point"), "/export");
    app.run(job, async move |work: &Work| {
        let (scripts, call) = (work.scripts(), work.call());
        window.iter().for_each(|id| raise(id));
        let drafted = work.until_stopped(scripts.draft_export(page.as_deref(), &file, &call)).await;
        let Some(draft) = drafted.transpose()?.flatten() else { return Ok(Json(false)) };
        scripts.library.save(&name, &draft, false, &call).await?;
        Ok(Json(true))
    })
    .await
}
