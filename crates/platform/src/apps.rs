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

/// Where and how an app is started.
#[derive(Clone, Copy)]
pub struct LaunchContext<'a> {
    /// Its working folder.
    pub folder: &'a Path,
    /// The variables that are added to its environment.
    pub variables: &'a [(String, String)],
    /// The variables that are kept from it.
    pub withheld: &'a [std::ffi::OsString],
    /// The file that gets its standard error.
    pub log: Option<&'a std::fs::File>,
}

impl<'a> LaunchContext<'a> {
    /// Starts an app in `folder`, with Deskhand's own environment.
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, variables: &[], withheld: &[], log: None }
    }
}

/// Spawns `command` as a detached process. Every OS's [`Apps::launch`] shares this.
pub(crate) fn start(
    mut command: tokio::process::Command,
    context: LaunchContext<'_>,
) -> Result<Option<Detached>> {
    let program = command.as_std().get_program().to_owned();
    context.withheld.iter().for_each(|name| _ = command.env_remove(name));
    command.current_dir(context.folder).envs(context.variables.iter().cloned());
    deskhand_process::spawn_detached_with_log(command, context.log).map(Some).map_err(|error| {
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

    /// Starts a command with accessibility on. The app outlives Deskhand.
    ///
    /// Returns `None` if the system's shell starts the app, since there is then no process to track.
    fn launch(&self, command: &[String], context: LaunchContext<'_>) -> Result<Option<Detached>>;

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

    fn launch(&self, _: &[String], _: LaunchContext<'_>) -> Result<Option<Detached>> {
        Err(crate::Error::Unsupported)
    }

    fn kill(&self, _: u32) -> Result<()> {
        Err(crate::Error::Unsupported)
    }
}
