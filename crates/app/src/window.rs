//! Shows the page in a window, and brings that window to the front.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::Duration;

use deskhand_config::{Config, Folders};
use deskhand_toolbox::APP_TITLE;
use url::Url;

const BROWSER_ARGUMENTS: [&str; 10] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    // The system's keyring would ask for its password.
    "--password-store=basic",
    "--use-mock-keychain",
    // The desktop then shows the window as an app of its own, with the icon of Deskhand's entry.
    "--class=deskhand",
];
/// A browser that fails within this time has shown no window.
const FAILURE_TIME: Duration = Duration::from_secs(3);
/// The folder of Ubuntu's snaps, which cannot read a hidden folder such as Deskhand's.
const SNAPS: &str = "/snap";
const SNAP_START_TIME: Duration = Duration::from_secs(20);

/// Whether this process could show a window.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Brings the app's window to the front, and returns whether there is one that can be.
pub(crate) fn raise() -> bool {
    let Ok(platform) = deskhand_platform::connect() else { return false };
    let windows = platform.windows.list().unwrap_or_default();
    let own = windows.iter().find(|window| window.title.starts_with(APP_TITLE));
    own.is_some_and(|window| platform.windows.activate(window).is_ok())
}

/// Opens `address` as an app window of Chrome, Edge or Chromium, or else in the default browser.
pub(crate) async fn open(address: &str, folders: &Folders) -> io::Result<()> {
    if !has_display() {
        return Err(io::Error::other("there is no display"));
    }
    // Faulty settings must not keep the window shut, since it is where the user reads of the fault.
    if let Some(browser) = Config::browser_in(folders).filter(|file| !file.starts_with(SNAPS)) {
        let start = write_start_page(address, &folders.app().join("start.html"))?;
        if open_as_app(&browser, &start, &folders.app().join("profile")).await.is_ok() {
            return Ok(());
        }
    }
    open_in_default_browser(address, folders).await
}

async fn open_in_default_browser(address: &str, folders: &Folders) -> io::Result<()> {
    // The browser may be a snap, so the page goes where that can read it, and only for as long as a start takes.
    let home = std::env::home_dir().filter(|_| Path::new(SNAPS).is_dir());
    let mut file = tempfile::Builder::new();
    let visible =
        home.map(|home| file.prefix("deskhand-").suffix(".html").tempfile_in(home)).transpose()?;
    let file = visible.as_ref().map_or(folders.app().join("start.html"), |file| file.path().into());
    let start = write_start_page(address, &file)?;
    tokio::task::spawn_blocking(move || webbrowser::open(start.as_str())).await??;
    if visible.is_some() {
        tokio::time::sleep(SNAP_START_TIME).await;
    }
    Ok(())
}

/// Writes a page that leads to `address` into the private `file`, and returns its URL. The address itself holds the
/// token, and other users can read a browser's command line.
fn write_start_page(address: &str, file: &Path) -> io::Result<Url> {
    let page = format!(
        r#"<!doctype html><title>Deskhand</title><meta name="color-scheme" content="light dark"><meta http-equiv="refresh" content="0;url={address}">"#
    );
    std::fs::write(file, page)?;
    Url::from_file_path(std::path::absolute(file)?)
        .map_err(|()| io::ErrorKind::InvalidFilename.into())
}

async fn open_as_app(browser: &Path, start: &Url, profile: &Path) -> io::Result<()> {
    if !profile.exists() {
        write_preferences(profile)?;
    }
    let mut profile_argument = OsString::from("--user-data-dir=");
    profile_argument.push(std::path::absolute(profile)?);
    let mut command = tokio::process::Command::new(browser);
    command
        .args(BROWSER_ARGUMENTS)
        // The browser refuses to start its sandbox as root. The second flag drops its warning about the first.
        .args(["--no-sandbox", "--test-type"].iter().filter(|_| deskhand_process::is_root()))
        .arg("--window-size=1280,800")
        .arg(profile_argument)
        .arg(format!("--app={start}"));
    let mut browser = deskhand_process::spawn_detached(command)?;
    match browser.exit_status_within(FAILURE_TIME).await {
        Some(status) if !status.success() => Err(io::Error::other(status.to_string())),
        _ => Ok(()),
    }
}

/// Turns off the browser's offers to translate the page, and to save what is typed into it.
fn write_preferences(profile: &Path) -> io::Result<()> {
    let preferences = serde_json::json!({
        "credentials_enable_service": false,
        "autofill": {"profile_enabled": false},
        "translate": {"enabled": false},
    });
    std::fs::create_dir_all(profile.join("Default"))?;
    std::fs::write(profile.join("Default/Preferences"), preferences.to_string())
}
