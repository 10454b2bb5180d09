//! The life of `deskhand app`: it serves the page, opens the window, and ends with it.

use std::path::PathBuf;
use std::time::Duration;

use deskhand_config::{Config, ConfigError, Folders};
use deskhand_toolbox::tr;

use crate::app::App;
use crate::instance::{Instance, Running, Start, announce_window};
use crate::runs::Runs;
use crate::server::Server;
use crate::{areas, frame, window};

/// How long jobs have to report when the app ends.
const STOP_LIMIT: Duration = Duration::from_secs(5);
/// How long a window takes at most to connect after a second start.
const OPEN_LIMIT: Duration = Duration::from_secs(20);

/// How the app starts.
pub struct Options {
    /// The port on 127.0.0.1, or 0 for any free one.
    pub port: u16,
    /// The folder that tasks and scripts work in.
    pub workspace: PathBuf,
    /// Whether to open a window. The app then ends once that is closed and no job runs.
    pub opens_window: bool,
    /// Shows the page's address.
    pub print_address: fn(&str),
    /// Shows a remark for a user at a terminal.
    pub print_hint: fn(&str),
}

/// Runs the app until the user ends it or `stop` completes. If it is running already, brings up its window and returns.
pub async fn run(options: Options, stop: impl Future<Output = ()>) -> Result<(), ConfigError> {
    let folders = Folders::find()?;
    let unusable = |error| {
        let folder = folders.app();
        ConfigError(tr!(
            "Cannot use the folder {folder}: {error}.",
            folder = folder.display(),
            error
        ))
    };
    let instance = match Start::take(&folders.app()).await.map_err(unusable)? {
        Start::First(instance) => instance,
        Start::Second(running) if deskhand_process::is_ancestor(running.process) => {
            return Err(ConfigError(tr!(
                "The app gives its address to no command that it has started."
            )));
        }
        Start::Second(Running { address, .. }) => {
            (options.print_address)(&address);
            (options.print_hint)(&tr!("The app is running already."));
            if options.opens_window && !window::raise() {
                announce_window(&folders.app()).map_err(unusable)?;
                open_window(&address, &folders, &options).await;
            }
            return Ok(());
        }
    };
    let (app, tasks) = App::new(folders.clone(), options.workspace.clone());
    let runs = Runs::new(Config::traces_in(&folders), folders.live(), None);
    let api = frame::routes(&app).merge(runs.routes()).merge(areas::routes(&app));
    let server = Server::start(options.port, api).await?;
    instance.announce(&server.address).map_err(unusable)?;
    (options.print_address)(&server.address);

    let with_window = async {
        if !options.opens_window {
            return std::future::pending().await;
        }
        tokio::join!(open_window(&server.address, &folders, &options), unused(&app, &instance));
    };
    let life = async {
        tokio::select! {
            () = stop => {}
            () = app.quit.cancelled() => {}
            () = with_window => {}
        }
        app.jobs.stop_all();
        let _ = tokio::time::timeout(STOP_LIMIT, app.jobs.idle()).await;
    };
    tokio::select! {
        () = life => {}
        () = tasks => {}
    }
    Ok(())
}

async fn open_window(address: &str, folders: &Folders, options: &Options) {
    #[cfg(target_os = "linux")]
    if let Err(error) = crate::desktop_entry::install() {
        (options.print_hint)(&tr!(
            "Deskhand could not be added to the menu of apps: {error}.",
            error
        ));
    }
    if let Err(error) = window::open(address, folders).await {
        (options.print_hint)(&tr!(
            "No window could be opened: {error}. Open the address above in a browser.",
            error
        ));
    }
}

/// Waits until the window has been opened and closed, and no job runs.
async fn unused(app: &App, instance: &Instance) {
    app.topics.page_connected().await;
    loop {
        app.jobs.idle().await;
        app.window_closed().await;
        if app.jobs.is_idle() && !instance.was_wanted_within(OPEN_LIMIT) {
            return;
        }
    }
}
