//! The routes of the page's frame: its start, the topics, drafts, answers and Stop.

use std::convert::Infallible;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::StreamExt;
use serde_json::{Map, Value, json};

use crate::app::App;
use crate::error::ApiResult;
use crate::questions::Reply;
use crate::topics::Topics;

/// The draft that holds the language that the user has chosen.
const LANGUAGE: &str = "language";

pub(crate) fn routes(app: &App) -> Router {
    apply_language(app);
    Router::new()
        .route("/start", get(start))
        .route("/topics", get(async |app: State<App>| stream(&app.topics)))
        .route("/drafts", post(change_drafts))
        .route("/questions/{id}", post(answer))
        .route(
            "/jobs/{id}/stop",
            post(async |app: State<App>, Path(id): Path<u64>| app.jobs.stop(id)),
        )
        .route("/quit", post(async |app: State<App>| app.quit.cancel()))
        .with_state(app.clone())
}

/// The routes of a frame that only shows runs.
pub(crate) fn watching_routes() -> Router {
    let start =
        json!({"is_watching": true, "language": deskhand_toolbox::language(), "drafts": {}});
    Router::new()
        .route("/start", get(Json(start)))
        .route("/topics", get(async |topics: State<Topics>| stream(&topics)))
        .with_state(Topics::default())
}

async fn start(app: State<App>) -> Json<Value> {
    Json(json!({
        "is_watching": false,
        "language": deskhand_toolbox::language(),
        "drafts": app.drafts.all(),
    }))
}

fn stream(topics: &Topics) -> Response {
    let lines = Body::from_stream(topics.subscribe().map(Ok::<_, Infallible>));
    ([(header::CONTENT_TYPE, "application/x-ndjson")], lines).into_response()
}

async fn change_drafts(app: State<App>, Json(changes): Json<Map<String, Value>>) -> ApiResult<()> {
    let has_language = changes.contains_key(LANGUAGE);
    let stored = app.drafts.change(changes);
    if has_language {
        apply_language(&app);
    }
    stored
}

fn apply_language(app: &App) {
    if let Some(Value::String(language)) = app.drafts.get(LANGUAGE) {
        deskhand_toolbox::set_language(&language);
    }
}

async fn answer(app: State<App>, Path(id): Path<u64>, Json(reply): Json<Reply>) {
    app.questions.answer(id, reply);
}
