//! The schema of `config.toml`.

mod edit;
pub(crate) mod keys;
pub(crate) mod layers;
mod parse;
mod secrets;
mod servers;
mod variables;
mod web;

use std::collections::BTreeMap;
use std::io::Read;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_desktop::{Pictures, RealInput, Source};
use deskhand_model::{Api, Price, Secret, ToolCalls};
use deskhand_step::{Chord, Key, Modifier};
use deskhand_toolbox::{NamedSecret, Patterns, Safety};
pub use edit::ConfigText;
use indexmap::IndexMap;
use serde::Deserialize;
pub use servers::{OAuthSettings, ServerSettings, Transport};
pub(crate) use variables::{literal, variable_for};

use crate::{ConfigError, Folders};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub agent: AgentSettings,
    pub model: IndexMap<String, ModelSettings>,
    pub gui: GuiSettings,
    pub web: web::WebSettings,
    pub safety: Safety,
    pub mcp: McpSettings,
    pub tools: ToolSettings,
    pub hooks: Vec<deskhand_code::HookSettings>,
    pub trace: TraceSettings,
    pub secrets: BTreeMap<String, NamedSecret>,
    #[serde(skip)]
    pub project_safety: Safety,
    /// The error of each unusable section, by path, such as `model.openai`. The error is deferred, so that an
    /// unset key does not stop a user who never asks for that model.
    #[serde(skip)]
    pub unusable: BTreeMap<String, ConfigError>,
}

/// The default time limit for a task that no user can see and stop.
const UNWATCHED_TASK_TIMEOUT: Duration = Duration::from_secs(300);

/// The `[agent]` section.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentSettings {
    pub model: Option<String>,
    pub small_model: Option<String>,
    pub vision_model: Option<String>,
    task_timeout: Option<NonZeroU32>,
    max_iterations: NonZeroU32,
    token_budget: Option<u64>,
    pub cost_budget: Option<f64>,
    pub confirm_actions: bool,
}

impl AgentSettings {
    pub(crate) fn limits(&self, is_watched: bool) -> deskhand_agent::Limits {
        let default = if is_watched { Duration::MAX } else { UNWATCHED_TASK_TIMEOUT };
        deskhand_agent::Limits {
            max_iterations: self.max_iterations.get(),
            task_timeout: self
                .task_timeout
                .map_or(default, |seconds| Duration::from_secs(seconds.get().into())),
            token_budget: self.token_budget,
            cost_budget: self.cost_budget,
        }
    }
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            model: None,
            small_model: None,
            vision_model: None,
            task_timeout: None,
            max_iterations: const { NonZeroU32::new(50).unwrap() },
            token_budget: None,
            cost_budget: None,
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
    pub tool_calls: Option<ToolCalls>,
    pub context_tokens: Option<NonZeroU32>,
    pub price: Option<Price>,
    pub headers: BTreeMap<String, Secret>,
    pub body: serde_json::Map<String, serde_json::Value>,
    pub omit: Vec<String>,
    pub stall_timeout: Option<NonZeroU32>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TraceSettings {
    pub max_megabytes: u32,
    pub max_days: u32,
    pub pictures: bool,
}

impl Default for TraceSettings {
    fn default() -> Self {
        Self { max_megabytes: 500, max_days: 30, pictures: true }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GuiSettings {
    screenshot_backend: Source,
    real_input: RealInput,
    mouse_click_interval_ms: Option<u16>,
    typing_speed_wpm: Option<NonZeroU32>,
    #[serde(deserialize_with = "chord")]
    stop_key: Option<Chord>,
    stop_corner: Option<bool>,
    outline: Option<bool>,
    act_pictures: Pictures,
    screenshot_folder: Option<PathBuf>,
    pub ocr_folder: Option<PathBuf>,
    pub ocr_url: Option<String>,
}

fn chord<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Chord>, D::Error> {
    String::deserialize(input)?.parse().map(Some).map_err(serde::de::Error::custom)
}

impl GuiSettings {
    pub(crate) fn pictures(&self, has_vision: bool) -> Pictures {
        if has_vision { self.act_pictures } else { Pictures::Never }
    }

    pub(crate) fn stop_key(&self) -> Chord {
        self.stop_key.clone().unwrap_or(Chord {
            modifiers: vec![Modifier::Ctrl, Modifier::Shift],
            key: Key::Char('q'),
        })
    }

    pub(crate) fn stops_in_corner(&self) -> bool {
        self.stop_corner.unwrap_or(true)
    }

    /// The desktop engine's settings. A caller without vision gets no pictures after its actions.
    pub(crate) fn for_engine(
        &self,
        folders: &Folders,
        has_vision: bool,
    ) -> deskhand_desktop::Settings {
        deskhand_desktop::Settings {
            notes_folder: folders.app_notes(),
            source: self.screenshot_backend,
            pictures: self.pictures(has_vision),
            screenshot_folder: self
                .screenshot_folder
                .as_deref()
                .map(|folder| folders.resolve(folder)),
            real_input: self.real_input,
            stop_key: self.stop_key(),
            // A private desktop is seen only through the watch page, which marks targets itself.
            outline: self.outline.unwrap_or(!crate::is_offscreen()),
            screenshots: None,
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

/// Reads a settings file of at most 4 MiB. The error is a message for the user.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watched_task_has_a_time_limit_only_if_the_settings_give_one() {
        let seconds = |settings: &str, is_watched| {
            toml::from_str::<AgentSettings>(settings)
                .unwrap()
                .limits(is_watched)
                .task_timeout
                .as_secs()
        };
        assert_eq!(
            [seconds("", false), seconds("", true), seconds("task_timeout = 9", true)],
            [300, u64::MAX, 9]
        );
    }
}
