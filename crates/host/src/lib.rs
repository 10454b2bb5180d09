//! Settings, and the toolbox and model built from them.
//!
//! This is the one crate that knows every tool. A front end loads a [`Host`], and asks it for
//! what its command needs.

mod doctor;
mod eyes;
mod folders;
mod log;
mod models;
mod project;
mod scripts;
mod servers;
mod session;
mod settings;
mod templates;
mod tool_set;
mod weights;

use std::sync::Arc;

pub use deskhand_model::Model;
pub use doctor::{Check, Part, Verdict};
pub use folders::Folders;
pub use project::{Project, Trust};
pub use scripts::{Unhinted, download_script};
pub use servers::{Configured, ServerOptions, Wanted};
pub use session::{Options, Session};
use settings::Settings;
pub use settings::{AgentSettings, ServerSettings};
pub use templates::TEMPLATES;
pub use tool_set::ToolSet;

/// A fault in the settings or the environment. The text names the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

/// One user's Deskhand.
#[derive(Clone)]
pub struct Host {
    folders: Folders,
    settings: Arc<Settings>,
    project: Project,
    /// What the user should hear about the settings, although they work.
    warnings: Vec<String>,
}

impl Host {
    /// Reads the settings, and starts the log.
    pub fn load() -> Result<Self, ConfigError> {
        let folders = Folders::find()?;
        let settings = Settings::load(&folders.config_file())?;
        let project = Project::here(&folders)?;
        let mut warnings = settings.warnings();
        warnings.extend(log::start(&folders, settings.secrets()).err());
        Ok(Self { folders, settings: Arc::new(settings), project, warnings })
    }

    /// The folder that Deskhand was started in.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Deskhand's own folders.
    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// The `[agent]` section.
    pub fn agent_settings(&self) -> &AgentSettings {
        &self.settings.agent
    }
}
