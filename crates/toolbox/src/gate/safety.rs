//! The `[safety]` and `[secrets]` settings.

use serde::Deserialize;

use super::Mode;
use crate::Patterns;

/// The `[safety]` section of one file.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Safety {
    /// Commands that run without approval. A rule such as `cargo test` matches the first words of a command.
    pub(super) allow_commands: Vec<String>,
    /// Paths that may be read and written without approval.
    pub(super) allow_paths: Vec<String>,
    /// Hosts that the `fetch` tool may contact without approval.
    pub(super) allow_hosts: Vec<String>,
    /// Files such as `.env` that may be used although Deskhand normally protects them.
    pub(super) unprotect_paths: Vec<String>,
    /// Commands that are always refused.
    pub(super) deny_commands: Vec<String>,
    /// Paths that are always refused.
    pub(super) deny_paths: Vec<String>,
    /// Hosts that are always refused.
    pub(super) deny_hosts: Vec<String>,
    /// Apps that are never listed, read or operated.
    pub(super) deny_apps: Vec<String>,
    /// If this is set, all other paths are refused.
    pub(super) only_paths: Vec<String>,
    /// If this is set, all other hosts are refused.
    pub(super) only_hosts: Vec<String>,
    /// If this is set, all other apps are refused.
    pub(super) only_apps: Vec<String>,
    /// Extra words that make a desktop step ask for approval.
    pub(super) danger_words: Vec<String>,
    /// Set this to `false` to run commands without the Linux sandbox.
    pub(super) sandbox: Option<bool>,
    /// The mode that the chat, `run` and `acp` start in: `ask`, `auto` or `plan`.
    pub(super) mode: Option<Mode>,
    /// Whether `mode` counts only where it is stricter than the user's.
    #[serde(skip)]
    pub(super) only_tightens: bool,
}

impl Safety {
    /// A copy with only the settings that make the rules stricter.
    pub fn restrictions_only(&self) -> Self {
        Self {
            allow_commands: Vec::new(),
            allow_paths: Vec::new(),
            allow_hosts: Vec::new(),
            unprotect_paths: Vec::new(),
            sandbox: self.sandbox.filter(|&is_on| is_on),
            mode: self.mode.filter(|&mode| mode != Mode::Auto),
            only_tightens: true,
            ..self.clone()
        }
    }

    /// Whether a setting makes the rules looser.
    pub fn loosens(&self) -> bool {
        *self != Self { only_tightens: self.only_tightens, ..self.restrictions_only() }
    }
}

/// A password that the model can have typed into an app by name, without ever seeing it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedSecret {
    /// The password. It is usually taken from a variable, as in `"${ERP_PASSWORD}"`.
    pub value: String,
    /// The apps that the password may be typed into.
    #[serde(default)]
    pub apps: Patterns,
    /// The hosts whose pages the password may be typed into, in Deskhand's own browser.
    #[serde(default)]
    pub sites: Patterns,
}

impl std::fmt::Debug for NamedSecret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[secret]")
    }
}
