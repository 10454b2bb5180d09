//! What `config.toml` may hold.

mod edit;
mod parse;
mod servers;
mod variables;

use std::collections::BTreeMap;
use std::io::Read;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_desktop::{Backend, Pictures, RealInput};
use deskhand_model::{Api, Secret};
use deskhand_step::{Chord, Key, Modifier};
use deskhand_toolbox::{Patterns, Safety};
use indexmap::IndexMap;
use serde::Deserialize;
pub use servers::ServerSettings;
pub(crate) use servers::Transport;

use crate::models::KEY_VARIABLES;
use crate::{ConfigError, Folders};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub agent: AgentSettings,
    pub model: IndexMap<String, ModelSettings>,
    pub gui: GuiSettings,
    pub safety: Safety,
    pub mcp: McpSettings,
    pub tools: ToolSettings,
    /// Why a section cannot be used, by its path, such as `model.openai`. A key that is not set
    /// must not stop a user who never asks for that model.
    #[serde(skip)]
    pub unusable: BTreeMap<String, ConfigError>,
}

/// The `[agent]` section.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    pub(crate) model: Option<String>,
    small_model: Option<String>,
    pub(crate) vision_model: Option<String>,
    /// Seconds that a task may take, not counting waits for the user.
    pub task_timeout: NonZeroU32,
    /// Model calls that a task may take.
    pub max_iterations: NonZeroU32,
    pub(crate) confirm_actions: bool,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            model: None,
            small_model: None,
            vision_model: None,
            task_timeout: const { NonZeroU32::new(300).unwrap() },
            max_iterations: const { NonZeroU32::new(50).unwrap() },
            confirm_actions: true,
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelSettings {
    pub enabled: Option<bool>,
    pub api: Option<Api>,
    pub base_url: Option<String>,
    pub api_key: Option<Secret>,
    pub model: Option<String>,
    pub vision: Option<bool>,
    pub max_tokens: Option<NonZeroU32>,
    pub max_retries: Option<u32>,
    pub effort: Option<String>,
    pub thinking_budget: Option<NonZeroU32>,
    pub anthropic_version: Option<String>,
    pub tool_calls: ToolCalls,
    pub context_tokens: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolCalls {
    #[default]
    Auto,
    Native,
    Prompted,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GuiSettings {
    screenshot_backend: Backend,
    real_input: RealInput,
    mouse_click_interval_ms: Option<u16>,
    typing_speed_wpm: Option<NonZeroU32>,
    #[serde(deserialize_with = "chord")]
    stop_key: Option<Chord>,
    act_pictures: Pictures,
    screenshot_folder: Option<PathBuf>,
    pub ocr_folder: Option<PathBuf>,
    pub ocr_url: Option<String>,
}

fn chord<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Chord>, D::Error> {
    String::deserialize(input)?.parse().map(Some).map_err(serde::de::Error::custom)
}

impl GuiSettings {
    /// The settings for a caller that `sees` pictures, or not.
    pub(crate) fn for_engine(&self, folders: &Folders, sees: bool) -> deskhand_desktop::Settings {
        deskhand_desktop::Settings {
            backend: self.screenshot_backend,
            pictures: if sees { self.act_pictures } else { Pictures::Never },
            screenshot_folder: self
                .screenshot_folder
                .as_deref()
                .map(|folder| folders.resolve(folder)),
            real_input: self.real_input,
            stop_key: self.stop_key.clone().unwrap_or(Chord {
                modifiers: vec![Modifier::Ctrl, Modifier::Shift],
                key: Key::Char('q'),
            }),
            click_interval: Duration::from_millis(
                self.mouse_click_interval_ms.unwrap_or(80).into(),
            ),
            // Typing speeds count five characters as a word.
            typing_pace: self.typing_speed_wpm.map(|wpm| Duration::from_secs(60) / 5 / wpm.get()),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct McpSettings {
    pub servers: Vec<ServerSettings>,
    pub registry: Option<url::Url>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ToolSettings {
    pub disabled: Patterns,
    pub schema_bytes: Option<usize>,
}

/// A file of settings, or what to tell the user of it.
pub(crate) fn read_text(file: &Path) -> Result<String, String> {
    const MAX_BYTES: u64 = 4 << 20;
    let text = deskhand_toolbox::files::open(file)
        .and_then(|file| std::io::read_to_string(file.take(MAX_BYTES + 1)));
    match text {
        Ok(text) if text.len() as u64 > MAX_BYTES => {
            Err(format!("{} is over 4 MiB, which no settings are.", file.display()))
        }
        Ok(text) => Ok(text),
        Err(error) => Err(format!(
            "Cannot read {}: {error}. It must be a text file in UTF-8: in Notepad, use Save As and pick that encoding.",
            file.display()
        )),
    }
}

impl Settings {
    /// The settings in `file`, or the defaults if there is none.
    pub(crate) fn load(file: &Path) -> Result<Self, ConfigError> {
        if !file.exists() {
            return Ok(Self::default());
        }
        parse::parse(&read_text(file).map_err(ConfigError)?, file, &|name| std::env::var(name).ok())
    }

    /// A line for settings that are valid and that this version does not act on.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let any_model = |test: fn(&ModelSettings) -> bool| self.model.values().any(test);
        let idle = [
            ("small_model", self.agent.small_model.is_some()),
            (
                "tool_calls = \"prompted\"",
                any_model(|model| model.tool_calls == ToolCalls::Prompted),
            ),
            ("context_tokens", any_model(|model| model.context_tokens.is_some())),
        ];
        let idle: Vec<_> =
            idle.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect();
        let line = format!("These settings have no effect in this version: {}.", idle.join(", "));
        (!idle.is_empty()).then_some(line).into_iter().collect()
    }

    /// Every value that may be a key.
    pub(crate) fn secrets(&self) -> Vec<String> {
        let keys = self.model.values().filter_map(|model| model.api_key.as_ref());
        let of_servers = self.mcp.servers.iter().flat_map(ServerSettings::secrets);
        let configured = keys.map(Secret::expose).chain(of_servers).map(String::from);
        let found = KEY_VARIABLES
            .iter()
            .filter_map(|(_, variable)| Some(std::env::var(variable).ok()?.trim().to_owned()));
        configured.chain(found).filter(|secret| secret.len() >= Secret::MIN_LENGTH).collect()
    }
}
