//! The area Ask: a conversation with the agent.
//!
//! The page reads the steps from the conversation's trace, as for any run. The topic `ask` holds only what is not
//! there yet.

mod conversation;
mod view;

use std::sync::Arc;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use conversation::Conversation;
use deskhand_code::undo::Direction;
use deskhand_session::{Command, history};
use deskhand_toolbox::Mode;
use serde_json::{Value, json};

use crate::app::App;
use crate::error::ApiResult;

/// How many earlier conversations are offered.
const MAX_LISTED: usize = 30;

type Shared = State<Arc<Conversation>>;

pub(super) fn routes(app: &App) -> Router {
    Router::new()
        .route("/", get(start))
        .route("/send", post(async |own: Shared, Json(text): Json<String>| own.send(text)))
        .route("/stop", post(async |own: Shared| own.stop()))
        .route("/mode", post(async |own: Shared, Json(mode): Json<Mode>| own.set_mode(mode)))
        .route("/switch", post(async |own: Shared, Json(id): Json<Option<String>>| own.switch(id)))
        .route(
            "/undo",
            post(async |own: Shared| report(own, Command::Reverse(Direction::Undo)).await),
        )
        .route(
            "/redo",
            post(async |own: Shared| report(own, Command::Reverse(Direction::Redo)).await),
        )
        .route("/keep", post(keep))
        .with_state(Conversation::new(app.clone()))
}

/// What the page needs before the first message.
async fn start(own: Shared) -> ApiResult<Json<Value>> {
    let config = own.app.config()?;
    let listed = history::conversations(&config, "", false).take(MAX_LISTED).map(|listing| {
        json!({"id": listing.id, "words": listing.words, "at": history::modified_at(&listing)})
    });
    let earlier: Vec<_> = listed.collect();
    let mode = config.rules()?.starting_mode(true);
    let has_model = config.has_model().await;
    Ok(Json(json!({"has_model": has_model, "mode": mode, "earlier": earlier})))
}

async fn keep(own: Shared, Json(name): Json<String>) -> ApiResult<Json<String>> {
    report(own, Command::SaveScript(name)).await
}

async fn report(State(own): Shared, command: Command) -> ApiResult<Json<String>> {
    Ok(Json(own.command(command).await?))
}
