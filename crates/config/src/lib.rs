//! Loads the user's and the project's configuration, and builds the model and the tools that it describes.
//!
//! This is the only crate that depends on every tool, so sessions, the other commands and the C library share one
//! wiring. A program loads a [`Config`], and asks it for the parts that it needs.

mod desktop;
mod endpoint;
mod folders;
mod instructions;
mod log;
mod model_setup;
mod models;
mod named_secrets;
mod project;
mod runtime;
mod script_tools;
mod scripts;
mod servers;
mod settings;
mod stop_key;
mod tool_set;
mod watch;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use deskhand_toolbox::Prompts;
use deskhand_toolbox::trace::Traces;
pub use folders::Folders;
pub use instructions::Skill;
pub use model_setup::{ModelChoice, Provider};
pub use named_secrets::SecretScope;
pub use project::{Project, Trust};
pub use runtime::{RuntimeOptions, ToolRuntime};
pub use scripts::{UnhintedSteps, download_script};
pub use servers::{ConfiguredServer, ServerOptions, ServerRequest, add_servers, search_registry};
use settings::Settings;
pub use settings::{ConfigText, OAuthSettings, ServerSettings, Transport};
pub use stop_key::stop_key_pressed;
pub use tool_set::ToolSet;
pub use watch::WatchMode;

/// The environment variable that is set for every process on a private desktop.
pub const OFFSCREEN: &str = "DESKHAND_OFFSCREEN";

/// The environment variable that is also set where a window shows that desktop.
pub const SHOWN_DESKTOP: &str = "DESKHAND_SHOWN_DESKTOP";

/// Whether this process is on a private desktop that a window shows.
pub fn is_on_shown_desktop() -> bool {
    std::env::var_os(SHOWN_DESKTOP).is_some()
}

/// Whether this process is on a private desktop.
pub fn is_offscreen() -> bool {
    std::env::var_os(OFFSCREEN).is_some()
}

/// An error in the settings or the environment. The text names the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub String);

/// The user's loaded settings, folders and current project, from which the model and the tools are built.
#[derive(Clone)]
pub struct Config {
    folders: Folders,
    settings: Arc<Settings>,
    project: Project,
    prompts: Arc<Prompts>,
    /// The MCP servers that an ACP editor supplied for its session.
    editor_servers: Vec<ServerSettings>,
    /// Problems in the settings that are not fatal, to be shown to the user.
    warnings: Vec<String>,
}

impl Config {
    /// Reads the settings, and starts the log.
    pub fn load() -> Result<Self, ConfigError> {
        Self::load_in(Path::new("."))
    }

    /// Like [`Self::load`], with `workspace` in place of the current folder.
    pub fn load_in(workspace: &Path) -> Result<Self, ConfigError> {
        Self::load_from(Folders::find()?, workspace)
    }

    fn load_from(folders: Folders, workspace: &Path) -> Result<Self, ConfigError> {
        deskhand_platform::keep_state_in(folders.desktop_state());
        let project = Project::at(workspace, &folders)?;
        let settings = Settings::load(&folders.config_file(), project.settings()?)?;
        let (prompts, mut warnings) = instructions::user_prompts(&folders);
        warnings.extend(log::start(&folders, settings.possible_secrets()).err());
        if project.file(project::SETTINGS_FILE).is_some() && project.trust() == Trust::Undecided {
            warnings.push(format!(
                "{} only tightens the rules, until you run `deskhand trust`.",
                project::SETTINGS_FILE
            ));
        }
        Ok(Self {
            folders,
            settings: settings.into(),
            project,
            prompts: prompts.into(),
            editor_servers: Vec::new(),
            warnings,
        })
    }

    /// The project that Deskhand was started in.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Deskhand's configuration and data folders.
    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// The problems in the settings that are not fatal.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// An error that names the settings file, and the `problem` in it.
    fn config_error(&self, problem: &str) -> ConfigError {
        ConfigError(format!("{}: {problem}.", self.folders.config_file().display()))
    }

    /// The limits on one task. If the user is watching it, its time is limited only where the settings say so.
    pub fn limits(&self, is_watched: bool) -> deskhand_agent::Limits {
        self.settings.agent.limits(is_watched)
    }

    /// The Chrome, Edge or Chromium that the user's settings name, or else the installed one.
    pub fn browser_in(folders: &Folders) -> Option<std::path::PathBuf> {
        let settings = Settings::load(&folders.config_file(), None);
        settings.map(|settings| settings.web).unwrap_or_default().executable(folders).ok()
    }

    /// The traces of past runs.
    pub fn traces(&self) -> Traces {
        Self::traces_with_limits(&self.folders, &self.settings.trace)
    }

    /// The traces with default retention limits, for a caller that only reads them and so loads no settings.
    pub fn traces_in(folders: &Folders) -> Traces {
        Self::traces_with_limits(folders, &Default::default())
    }

    fn traces_with_limits(folders: &Folders, limits: &settings::TraceSettings) -> Traces {
        Traces {
            folder: folders.traces(),
            max_bytes: u64::from(limits.max_megabytes) * 1_000_000,
            max_age: Duration::from_hours(u64::from(limits.max_days) * 24),
        }
    }
}
