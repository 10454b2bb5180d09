//! The area Settings: models, MCP servers and secrets. No route returns a key or a password.

mod models;
mod secrets;
mod servers;

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::app::App;

pub(super) fn routes(app: &App) -> Router {
    Router::new()
        .route("/about", get(about))
        .nest("/models", models::routes())
        .nest("/servers", servers::routes())
        .nest("/secrets", secrets::routes())
        .with_state(app.clone())
}

async fn about(app: State<App>) -> Json<Value> {
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "file": app.folders().config_file().to_string_lossy(),
        "workspace": app.workspace().to_string_lossy(),
    }))
}
