//! Lists installed apps and launches them.

use std::path::{Path, PathBuf};

use deskhand_process::Detached;

use crate::{Purpose, Result};

/// An app in the system's menu.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InstalledApp {
    /// The name that the menu shows.
    pub name: String,
    /// Other names that identify the app: its program, its id, and its name in each language.
    pub aliases: Vec<String>,
    /// The kind of app, such as "Text Editor", in each language.
    pub generic_names: Vec<String>,
    /// The purposes that the app serves.
    pub purposes: Vec<Purpose>,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The folder that its menu entry starts it in, if that names one.
    pub folder: Option<PathBuf>,
}

/// Spawns `command` as a detached process. Every OS's [`Apps::launch`] shares this.
pub(crate) fn start(
    mut command: tokio::process::Command,
    folder: &Path,
    variables: &[(String, String)],
    withheld: &[std::ffi::OsString],
) -> Result<Option<Detached>> {
    let program = command.as_std().get_program().to_owned();
    withheld.iter().for_each(|name| _ = command.env_remove(name));
    command.current_dir(folder).envs(variables.iter().cloned());
    deskhand_process::spawn_detached(command).map(Some).map_err(|error| {
        crate::Error::Failed(format!("{} did not start: {error}", program.display()))
    })
}

/// Finds, launches and kills the system's apps.
pub trait Apps: Send + Sync {
    /// Lists the installed graphical apps. Apps that the menu shows come first.
    fn installed(&self) -> Vec<InstalledApp>;

    /// An alias of the app that the user prefers for `purpose`.
    fn preferred(&self, purpose: Purpose) -> Option<String>;

    /// Finds the program `name` on `PATH`, or relative to `folder`.
    fn program(&self, name: &str, folder: &Path) -> Option<PathBuf> {
        which::which_in(name, std::env::var_os("PATH"), folder).ok()
    }

    /// The command that opens a file or URL in the user's app for it.
    fn opener(&self, file_or_url: &str) -> Result<Vec<String>>;

    /// Starts a command in `folder`, with accessibility on and without the `withheld` variables. The app outlives
    /// Deskhand. Returns `None` if the system's shell starts the app, since there is then no process to track.
    fn launch(
        &self,
        command: &[String],
        folder: &Path,
        variables: &[(String, String)],
        withheld: &[std::ffi::OsString],
    ) -> Result<Option<Detached>>;

    /// Ends a process at once, losing its unsaved work.
    fn kill(&self, pid: u32) -> Result<()>;
}

/// The [`Apps`] of a platform on which no program can be started.
pub struct NoApps;

impl Apps for NoApps {
    fn installed(&self) -> Vec<InstalledApp> {
        Vec::new()
    }

    fn preferred(&self, _: Purpose) -> Option<String> {
        None
    }

    fn opener(&self, _: &str) -> Result<Vec<String>> {
        Err(crate::Error::Unsupported)
    }

    fn launch(
        &self,
        _: &[String],
        _: &Path,
        _: &[(String, String)],
        _: &[std::ffi::OsString],
    ) -> Result<Option<Detached>> {
        Err(crate::Error::Unsupported)
    }

    fn kill(&self, _: u32) -> Result<()> {
        Err(crate::Error::Unsupported)
    }
}
