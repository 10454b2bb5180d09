//! The apps that a job can be recorded in: those that are open, and those that can be opened.

use axum::Json;
use axum::extract::State;
use deskhand_platform::{InstalledApp, Platform, Purpose, Window, WindowKind, is_terminal_app};
use deskhand_toolbox::{Rules, is_own_window, tr};
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::{ApiError, ApiResult};

#[derive(Serialize)]
pub(super) struct OpenWindow {
    /// A string, since a page's numbers cannot hold every id.
    id: String,
    title: String,
    app: String,
}

#[derive(Deserialize)]
pub(super) struct Named {
    name: String,
}

fn unreachable(error: deskhand_platform::Error) -> ApiError {
    ApiError::new(tr!("Deskhand cannot reach the desktop: {error}", error))
}

/// The main windows of the apps that the recorder would watch, the front one first.
pub(super) fn open_windows(rules: &Rules) -> deskhand_platform::Result<Vec<OpenWindow>> {
    let is_offered = |window: &Window| {
        window.kind == WindowKind::Normal
            && !is_own_window(&window.title)
            && !window.app.iter().any(|name| is_terminal_app(name))
            && rules.check_app(&window.app).is_ok()
    };
    let windows = deskhand_platform::connect()?.windows.list()?.into_iter().filter(is_offered);
    let describe = |mut window: Window| OpenWindow {
        id: window.id.0.to_string(),
        title: window.title,
        app: window.app.swap_remove(0),
    };
    Ok(windows.map(describe).collect())
}

/// Brings a window to the front. If that fails, the user can still click on it.
pub(crate) fn raise(id: &str) {
    let Ok(platform) = deskhand_platform::connect() else { return };
    let windows = platform.windows.list().unwrap_or_default();
    if let Some(window) = windows.iter().find(|window| window.id.0.to_string() == id) {
        let _ = platform.windows.activate(window);
    }
}

fn offered(platform: &Platform, rules: &Rules) -> impl Iterator<Item = InstalledApp> {
    platform.apps.installed().into_iter().filter(move |app| {
        let names = [std::slice::from_ref(&app.name), &app.aliases].concat();
        !app.purposes.contains(&Purpose::Terminal) && rules.check_app(&names).is_ok()
    })
}

/// The names in the system's menu.
pub(super) async fn installed(app: State<App>) -> ApiResult<Json<Vec<String>>> {
    let (platform, rules) =
        (deskhand_platform::connect().map_err(unreachable)?, app.config()?.rules()?);
    let list = move || offered(&platform, &rules).map(|app| app.name).collect();
    Ok(Json(tokio::task::spawn_blocking(list).await?))
}

/// Starts an app so that it can be read. A private desktop has no menu to do that from.
pub(super) async fn open(app: State<App>, Json(Named { name }): Json<Named>) -> ApiResult<()> {
    let (platform, rules) =
        (deskhand_platform::connect().map_err(unreachable)?, app.config()?.rules()?);
    let chosen = offered(&platform, &rules).find(|app| app.name == name);
    let chosen = chosen.ok_or_else(|| {
        ApiError::new(tr!("No app is called {name}. Choose one from the list.", name))
    })?;
    let folder = chosen.folder.as_deref().unwrap_or(app.workspace());
    platform
        .apps
        .launch(
            &chosen.command,
            deskhand_platform::LaunchContext {
                withheld: rules.withheld(),
                ..deskhand_platform::LaunchContext::new(folder)
            },
        )
        .map(drop)
        .map_err(unreachable)
}
