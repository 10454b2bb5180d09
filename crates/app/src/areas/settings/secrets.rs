//! Lists, stores and removes the passwords that a step can have typed.

use axum::extract::{Path, State};
use axum::routing::{delete, get};
use axum::{Json, Router};
use deskhand_config::SecretScope;
use serde::Deserialize;

use crate::app::App;
use crate::error::ApiResult;

#[derive(Deserialize)]
struct Change {
    #[serde(flatten)]
    scope: SecretScope,
    /// If this is empty, the secret keeps its password.
    password: String,
}

pub(super) fn routes() -> Router<App> {
    Router::new().route("/", get(list).post(save)).route("/{name}", delete(remove))
}

async fn list(app: State<App>) -> ApiResult<Json<Vec<SecretScope>>> {
    Ok(Json(app.config()?.secret_scopes()))
}

async fn save(app: State<App>, Json(change): Json<Change>) -> ApiResult<()> {
    let password = Some(change.password.as_str()).filter(|password| !password.is_empty());
    Ok(app.config()?.save_secret(&change.scope, password)?)
}

async fn remove(app: State<App>, Path(name): Path<String>) -> ApiResult<()> {
    Ok(app.config()?.remove_secret(&name)?)
}
