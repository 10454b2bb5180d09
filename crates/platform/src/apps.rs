//! Installed apps, and starting them.

use std::path::{Path, PathBuf};

use deskhand_process::Detached;

use crate::Result;

/// A job that people ask for without naming an app.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is the job")]
pub enum Purpose {
    TextEditor,
    Browser,
    Calculator,
    FileManager,
    Spreadsheet,
    Terminal,
}

/// An app in the system's menu.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InstalledApp {
    /// The name that the menu shows.
    pub name: String,
    /// What else identifies it: its program, its id, and its name in each language.
    pub aliases: Vec<String>,
    /// What kind of app it is, in each language.
    pub generic_names: Vec<String>,
    /// The jobs that it does.
    pub purposes: Vec<Purpose>,
    /// The program and its arguments.
    pub command: Vec<String>,
}

/// What [`Apps::launch`] comes to on every system.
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

/// The system's apps.
pub trait Apps: Send + Sync {
    /// Those with a window, the ones that the menu shows first.
    fn installed(&self) -> Vec<InstalledApp>;

    /// An alias of the app that the user prefers for `purpose`.
    fn preferred(&self, purpose: Purpose) -> Option<String>;

    /// Where a program of this name is, if there is one.
    fn program(&self, name: &str, folder: &Path) -> Option<PathBuf> {
        which::which_in(name, std::env::var_os("PATH"), folder).ok()
    }

    /// The command that opens a file or URL in the user's app for it.
    fn opener(&self, file_or_url: &str) -> Result<Vec<String>>;

    /// Starts a command in `folder`, with accessibility on and without the `withheld` variables. It outlives Deskhand.
    /// There is no process to follow where the system was asked to start it.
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
