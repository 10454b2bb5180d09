//! Lists, tests, adds and removes MCP servers.

use axum::extract::{Path, State};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use deskhand_config::{ConfiguredServer, ServerRequest, ToolSet, add_servers};
use deskhand_toolbox::{localize, tr};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::work::{Job, Work};

#[derive(Deserialize)]
struct NewServer {
    /// A command line, a URL, a name in the registry or a JSON block.
    source: String,
    /// If this is empty, the name follows from the source.
    name: String,
    env: Vec<(String, String)>,
    headers: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Test {
    /// Whether to log in anew, in the user's browser.
    logs_in: bool,
}

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/", get(list).post(add))
        .route("/{name}", delete(remove))
        .route("/{name}/test", post(test))
}

async fn list(app: State<App>) -> ApiResult<Json<Value>> {
    let (servers, faults) = app.config()?.servers();
    let faults: Vec<_> = faults.iter().map(|fault| localize(fault)).collect();
    Ok(Json(json!({"servers": servers.iter().map(describe).collect::<Vec<_>>(), "faults": faults})))
}

/// Gives only a server's program or host, since its arguments and the rest of its URL may hold a key.
fn describe(ConfiguredServer { settings, disabled_reason, .. }: &ConfiguredServer) -> Value {
    let url = settings.url.as_deref().and_then(deskhand_net::web_address);
    json!({
        "name": settings.name,
        "program": settings.command.as_deref().and_then(|command| command.split(' ').next()),
        "origin": url.map(|url| url.origin().ascii_serialization()),
        "disabled_reason": disabled_reason.map(localize),
    })
}

/// Returns the names of the servers that were added. None is started.
async fn add(app: State<App>, Json(new): Json<NewServer>) -> ApiResult<Json<Vec<String>>> {
    let request = ServerRequest {
        words: vec![new.source.trim().into()],
        name: Some(new.name.trim().to_owned()).filter(|name| !name.is_empty()),
        env: new.env,
        headers: new.headers,
        remote: false,
    };
    let added = add_servers(&app.config()?, request).await?;
    Ok(Json(added.into_iter().map(|server| server.name).collect()))
}

async fn remove(app: State<App>, Path(name): Path<String>) -> ApiResult<()> {
    let config = app.config()?;
    config.remove_server(&name)?;
    config.log_out(&name, true)?;
    Ok(())
}

/// Starts the server, and returns the names of its tools.
async fn test(
    app: State<App>,
    Path(name): Path<String>,
    Json(Test { logs_in }): Json<Test>,
) -> ApiResult<Json<Vec<String>>> {
    static SERVERS: [ToolSet; 1] = [ToolSet::Servers];
    if logs_in {
        app.config()?.log_out(&name, false)?;
    }
    let mut job = Job::new(tr!("Connecting to {name}", name), "/settings/servers");
    job.options.sets = &SERVERS;
    (job.options.servers.only, job.options.servers.logs_in) = (Some(name), logs_in);
    let tools = app.run(job, async move |work: &Work| {
        let tools = work.until_stopped(list_tools(work, logs_in)).await;
        let tools = tools.unwrap_or_else(|| Err(tr!("Stopped.")));
        tools.map_err(|why| ApiError::new(work.config.masked(&why)))
    });
    Ok(Json(tools.await?))
}

async fn list_tools(work: &Work, logs_in: bool) -> Result<Vec<String>, String> {
    let mut names = Vec::new();
    for server in work.runtime.servers.all() {
        if logs_in {
            server.log_in().await?;
        }
        server.settled().await.map_err(|failure| failure.why)?;
        names.extend(server.catalogue().tools.iter().map(|listed| listed.tool.name.to_string()));
    }
    Ok(names)
}
