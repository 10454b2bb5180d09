//! The bridge: each tool as a plain JSON `POST`, for callers with no MCP library.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::{ConnectInfo, DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use deskhand_toolbox::{Code, Output, Spec, ToolError};
use serde_json::{Map, Value, json};

use super::ToolboxServer;

const MAX_BODY_BYTES: usize = 4 << 20;

pub(super) fn routes(server: ToolboxServer) -> Router {
    Router::new()
        .route(
            "/openapi.json",
            get(async |State(server): State<ToolboxServer>| Json(describe(server.toolbox.specs()))),
        )
        .route("/tools/{name}", post(call))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(server)
}

async fn call(
    State(server): State<ToolboxServer>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Path(name): Path<String>,
    body: String,
) -> (StatusCode, Json<Value>) {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let id = format!("bridge-{}", COUNT.fetch_add(1, Ordering::Relaxed));
    let toolbox = server.toolbox.for_caller(&server.clients.identify("bridge", peer).await);
    let result = toolbox.call(&id, &name, body.trim_start_matches('\u{feff}')).await;
    let status = match result.as_ref().map_err(|error| error.code) {
        Ok(_) => StatusCode::OK,
        Err(Code::InvalidArgs) => StatusCode::BAD_REQUEST,
        Err(Code::PolicyDenied) => StatusCode::FORBIDDEN,
        Err(Code::UnknownTool) => StatusCode::NOT_FOUND,
        Err(_) => StatusCode::UNPROCESSABLE_ENTITY,
    };
    (status, Json(as_json(result)))
}

/// Converts a call's result to the JSON that the bridge, `mcp call --json` and the C library return.
pub fn as_json(result: Result<Output, ToolError>) -> Value {
    let mut json = match result {
        Ok(Output { text, images, data }) => {
            let images = images.iter().map(|image| {
                let data = STANDARD.encode(&image.bytes);
                json!({"media_type": image.media_type, "data": data})
            });
            json!({"ok": true, "text": text, "images": images.collect::<Value>(), "data": data})
        }
        Err(ToolError { code, message, delivery, data, .. }) => {
            json!({"ok": false, "text": message, "code": code, "delivery": delivery, "data": data})
        }
    };
    if let Value::Object(fields) = &mut json {
        fields.retain(|_, value| !value.is_null());
    }
    json
}

fn describe(specs: Vec<Spec>) -> Value {
    let mut document: Value =
        serde_json::from_str(include_str!("openapi.json")).unwrap_or_default();
    let path = |Spec { name, description, schema, .. }| {
        let answer = json!({"$ref": "#/components/responses/Result"});
        let operation = json!({
            "operationId": name,
            "description": description,
            "requestBody": {"required": true, "content": {"application/json": {"schema": schema}}},
            "responses": {"200": answer, "4XX": answer},
        });
        (format!("/tools/{name}"), json!({"post": operation}))
    };
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    document["paths"] = specs.into_iter().map(path).collect::<Map<_, _>>().into();
    document
}
