//! Lists, tests, adds and removes models.

use axum::extract::{Path, State};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use deskhand_config::{Config, ModelChoice, Provider};
use deskhand_toolbox::{Secrets, tr};
use serde_json::{Value, json};

use crate::app::App;
use crate::error::{ApiError, ApiResult};

/// The section for any compatible service. The user may have several, so each gets a name of its own.
const CUSTOM: &str = "custom";

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/", get(list).post(add))
        .route("/offered", post(offered))
        .route("/sections/{section}", delete(remove))
        .route("/sections/{section}/test", post(test))
        .route("/sections/{section}/use", post(choose))
}

async fn list(app: State<App>) -> ApiResult<Json<Value>> {
    let config = app.config()?;
    let used = config.model_name(None).section;
    let sections = config.model_sections().map(
        |(section, model)| json!({"section": section, "model": model, "is_used": section == used}),
    );
    let sections: Vec<_> = sections.collect();
    Ok(Json(json!({"sections": sections, "providers": Provider::all()})))
}

async fn offered(app: State<App>, choice: Json<ModelChoice>) -> ApiResult<Json<Vec<String>>> {
    let config = app.config()?;
    check_address(&choice)?;
    let models = config.models_offered(&choice).await;
    Ok(Json(models.map_err(|why| failure(&config, &choice.api_key, &why))?))
}

/// Tests the model, and saves it as the one to use if it works.
async fn add(app: State<App>, Json(mut choice): Json<ModelChoice>) -> ApiResult<()> {
    let config = app.config()?;
    check_address(&choice)?;
    if choice.section == CUSTOM {
        let names = [CUSTOM.into()].into_iter().chain((2..).map(|n| format!("{CUSTOM}-{n}")));
        let mut free = names.filter(|name| config.model_sections().all(|(own, _)| own != name));
        choice.section = free.next().unwrap_or_default();
    }
    let tested = config.test_model_choice(&choice).await;
    tested.map_err(|why| failure(&config, &choice.api_key, &why))?;
    Ok(config.save_model_choice(&choice)?)
}

async fn test(app: State<App>, Path(section): Path<String>) -> ApiResult<()> {
    let config = app.config()?;
    config.test_model(&section).await.map_err(|why| failure(&config, "", &why))
}

async fn choose(app: State<App>, Path(section): Path<String>) -> ApiResult<()> {
    Ok(app.config()?.use_model(&section)?)
}

async fn remove(app: State<App>, Path(section): Path<String>) -> ApiResult<()> {
    Ok(app.config()?.remove_model(&section)?)
}

fn check_address(choice: &ModelChoice) -> ApiResult<()> {
    deskhand_net::web_address(&choice.base_url).map(drop).ok_or_else(|| {
        ApiError::new(tr!(
            "An address looks like http://localhost:8080/v1 or https://example.com/v1."
        ))
    })
}

/// A service may quote the key in its error, so that is masked, whether it is stored or still `new_key`.
fn failure(config: &Config, new_key: &str, why: &str) -> ApiError {
    let secrets = Secrets::default();
    secrets.add(new_key);
    let why = config.masked(&secrets.masked(why.trim_end_matches('.')));
    ApiError::new(tr!("That did not work: {why}.", why))
}
