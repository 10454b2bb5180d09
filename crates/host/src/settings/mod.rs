//! What `config.toml` may hold.

mod parse;
mod variables;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_desktop::{Backend, Pictures, RealInput};
use deskhand_model::{Api, Secret};
use deskhand_step::{Chord, Key, Modifier};
use deskhand_toolbox::Safety;
use indexmap::IndexMap;
use serde::Deserialize;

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
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ServerSettings {
    pub name: String,
    #[serde(rename = "type")]
    pub transport: Option<Transport>,
    pub command: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, Secret>,
    pub url: Option<String>,
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Transport {
    Stdio,
    Http,
    Sse,
}

impl Settings {
    /// The settings in `file`, or the defaults if there is none.
    pub(crate) fn load(file: &Path) -> Result<Self, ConfigError> {
        match std::fs::read_to_string(file) {
            Ok(text) => parse::parse(&text, file, &|name| std::env::var(name).ok()),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(ConfigError(format!(
                "Cannot read {}: {error}. It must be a text file in UTF-8: in Notepad, use Save As and pick that encoding.",
                file.display()
            ))),
        }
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
        let of_servers = self
            .mcp
            .servers
            .iter()
            .flat_map(|server| server.env.values().chain(server.headers.values()));
        let configured = keys.chain(of_servers).map(|secret| secret.expose().to_owned());
        let found = KEY_VARIABLES
            .iter()
            .filter_map(|(_, variable)| Some(std::env::var(variable).ok()?.trim().to_owned()));
        configured.chain(found).filter(|secret| secret.len() >= Secret::MIN_LENGTH).collect()
    }
}
