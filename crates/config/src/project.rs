//! The project that Deskhand was started in, and whether the user trusts its configuration files.
//!
//! Trust applies to the content of those files, so it lapses when they change, as after a pull.

use std::fs;
use std::path::{Path, PathBuf};

use deskhand_toolbox::{Workspace, files, fingerprint};
use serde::{Deserialize, Serialize};

use crate::settings::layers::{ProjectSettings, only_tightens};
use crate::{ConfigError, Folders};

const FORMAT: u32 = 1;
pub(crate) const SERVERS_FILE: &str = ".mcp.json";
pub(crate) const SETTINGS_FILE: &str = ".deskhand/config.toml";
const FILES: [&str; 2] = [SERVERS_FILE, SETTINGS_FILE];

/// A workspace, with its configuration files as they were at load time.
#[derive(Clone)]
pub struct Project {
    workspace: Workspace,
    /// The name of each configuration file that exists, with its text or the read error.
    files: Vec<(&'static str, Result<String, String>)>,
    record: PathBuf,
}

/// The user's decision on the current content of a project's configuration files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// The project has no configuration that needs trust.
    NotNeeded,
    /// The user has not decided, or the files have changed since.
    Undecided,
    /// The files may start servers and loosen rules.
    Trusted,
    /// The files may only tighten rules.
    Denied,
}

/// The stored trust decision. It lives in the user's data folder, where the project cannot write it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct TrustRecord {
    format: u32,
    root: PathBuf,
    /// The fingerprint of the files that `is_trusted` applies to.
    judged: String,
    is_trusted: bool,
}

impl Project {
    pub(crate) fn at(folder: &Path, folders: &Folders) -> Result<Self, ConfigError> {
        let workspace =
            folder.read_dir().and_then(|_| Workspace::new(&std::path::absolute(folder)?));
        let workspace = workspace.map_err(|error| {
            ConfigError(format!(
                "The folder {} cannot be used: {error}. Start in another.",
                folder.display()
            ))
        })?;
        let read = |name| {
            let path = Some(workspace.root().join(name))
                // The sandbox keeps the place of a missing file with a folder.
                .filter(|path| path.exists() && !path.is_dir() && *path != folders.config_file())?;
            Some((name, crate::settings::read_text(&path)))
        };
        let files = FILES.into_iter().filter_map(read).collect();
        let key = fingerprint(workspace.root().as_os_str().as_encoded_bytes());
        Ok(Self { files, record: folders.projects().join(key).join("project.json"), workspace })
    }

    /// The project's root folder.
    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// The project's folder, as the tools see it.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The project's own settings, if it has any.
    pub(crate) fn settings(&self) -> Result<Option<ProjectSettings<'_>>, ConfigError> {
        let Some(text) = self.file(SETTINGS_FILE) else { return Ok(None) };
        Ok(Some(ProjectSettings {
            file: self.root().join(SETTINGS_FILE),
            text: text.as_ref().map_err(|why| ConfigError(why.clone()))?,
            is_trusted: self.trust() == Trust::Trusted,
        }))
    }

    pub(crate) fn checkpoints(&self) -> PathBuf {
        self.record.with_file_name("undo")
    }

    /// The file that holds the last task's steps, in case the user wants to save them as a script.
    pub fn last_task(&self) -> PathBuf {
        self.record.with_file_name("last-task.md")
    }

    /// The commands that the user has approved with "always" in this project.
    pub fn remembered(&self) -> deskhand_toolbox::RememberedRules {
        deskhand_toolbox::RememberedRules(self.record.with_file_name("rules.json"))
    }

    pub(crate) fn file(&self, name: &str) -> Option<&Result<String, String>> {
        self.files.iter().find(|(own, _)| *own == name).map(|(_, text)| text)
    }

    /// The names and text of the configuration files, for the user to review.
    pub fn contents(&self) -> String {
        let show = |(name, text): &(&str, Result<String, String>)| {
            format!("{name}:\n{}\n", text.as_ref().unwrap_or_else(|why| why).trim())
        };
        self.files.iter().map(show).collect()
    }

    /// The user's decision on the configuration files as they were loaded.
    pub fn trust(&self) -> Trust {
        let is_harmless = |(name, text): &(&str, Result<String, String>)| {
            *name == SETTINGS_FILE && text.as_deref().is_ok_and(only_tightens)
        };
        if self.files.iter().all(is_harmless) {
            return Trust::NotNeeded;
        }
        match self.stored_trust() {
            TrustRecord { judged, .. } if judged != fingerprint(self.contents()) => {
                Trust::Undecided
            }
            TrustRecord { is_trusted: true, .. } => Trust::Trusted,
            _ => Trust::Denied,
        }
    }

    /// Stores the user's decision for the loaded content of the files.
    pub fn set_trust(&self, is_trusted: bool) -> Result<(), ConfigError> {
        let record = TrustRecord {
            format: FORMAT,
            root: self.root().to_string_lossy().into_owned().into(),
            judged: fingerprint(self.contents()),
            is_trusted,
        };
        let json = serde_json::to_vec_pretty(&record).unwrap_or_default();
        files::write_own(&self.record, &json).map_err(|error| ConfigError(error.message))
    }

    fn stored_trust(&self) -> TrustRecord {
        fs::read(&self.record)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default()
    }
}
