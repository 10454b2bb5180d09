//! Opens a second Deskhand window on a private desktop, for systems that let no program watch the user's input.
//!
//! Recording, pointing and running all work there as on any X11 desktop, and the scripts are the same.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use deskhand_platform::PrivateDesktop;
use deskhand_process::Detached;
use deskhand_toolbox::tr;
use tokio::process::Command;
use tokio::sync::Mutex;

use crate::app::App;
use crate::error::{ApiError, ApiResult};

/// A desktop that cannot start has ended within this time.
const FAILURE_TIME: Duration = Duration::from_secs(2);

/// The private desktop that was opened last. It outlives this window, since it holds the user's apps.
pub(super) type Opened = Arc<Mutex<Option<Detached>>>;

pub(super) async fn open(State((app, opened)): State<(App, Opened)>) -> ApiResult<()> {
    let mut opened = opened.lock().await;
    if opened.as_mut().is_some_and(|desktop| desktop.exit_status().is_none()) {
        return Err(ApiError::new(tr!(
            "The private desktop is open already. Go on in its window."
        )));
    }
    let failed = |error: &dyn std::fmt::Display| {
        ApiError::new(tr!("The private desktop could not be opened: {error}", error))
    };
    PrivateDesktop::check_installed(true).map_err(|error| failed(&error))?;
    let program = std::env::current_exe().map_err(|error| failed(&error))?;
    let mut command = Command::new(&program);
    command.args(["offscreen", "--show", "--size", "1440x860", "--"]).arg(&program).arg("app");
    command.current_dir(app.workspace()).env("DESKHAND_LANG", deskhand_toolbox::language());
    let desktop =
        opened.insert(deskhand_process::spawn_detached(command).map_err(|error| failed(&error))?);
    match desktop.exit_status_within(FAILURE_TIME).await {
        Some(_) => {
            Err(failed(&tr!("it ended at once. It needs Xwayland, and only one can be open.")))
        }
        None => Ok(()),
    }
}
