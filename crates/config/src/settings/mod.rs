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
    /// These settings choose the models and limit each task.
    pub agent: AgentSettings,
    /// Each of these sections describes one model, under a name that you choose.
    pub model: IndexMap<String, ModelSettings>,
    /// These settings control how Deskhand reads and operates the desktop.
    pub gui: GuiSettings,
    /// These settings control Deskhand's own browser, which the step `open web URL` starts.
    pub web: web::WebSettings,
    /// These rules decide what runs without approval and what is refused.
    pub safety: Safety,
    /// These settings are for the MCP servers whose tools Deskhand uses.
    pub mcp: McpSettings,
    /// These settings decide which tools are offered.
    pub tools: ToolSettings,
    /// Each of these sections describes a command that runs before or after a tool.
    pub hooks: Vec<deskhand_code::HookSettings>,
    /// These settings limit the traces that Deskhand keeps of its runs.
    pub trace: TraceSettings,
    /// Each of these sections holds a password that the model can have typed without ever seeing it.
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
    /// The name of the `[model.NAME]` section to use. By default, this is the section with `enabled = true`, or else
    /// the first one.
    pub model: Option<String>,
    /// The name of a cheaper model's section. That model writes summaries and condenses long output.
    pub small_model: Option<String>,
    /// The name of a vision model's section. That model finds targets such as "the paperclip icon" on the screen.
    pub vision_model: Option<String>,
    /// The time limit of a task in seconds, not counting questions and the pauses of `--slow-mode`. The default is
    /// 300, but a task that you watch in a terminal or an editor has no limit unless you set one.
    task_timeout: Option<NonZeroU32>,
    /// The most requests to the model in one task. The default is 50.
    max_iterations: NonZeroU32,
    /// A task ends when it has used this many tokens. There is no limit by default.
    token_budget: Option<u64>,
    /// A task ends when it has cost this much. The model needs a `price`. There is no limit by default.
    pub cost_budget: Option<f64>,
    /// Set this to `false` to approve every question, as if you always passed `--yes`.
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
    /// `true` makes this the default model, and `false` keeps it from being chosen as the default.
    pub enabled: Option<bool>,
    /// The protocol, which is `chat` (Chat Completions, the default), `responses` or `messages`.
    pub api: Option<Api>,
    /// The address of the service.
    pub base_url: Option<String>,
    /// The key for the service. It is usually taken from a variable, as in `"${DEEPSEEK_API_KEY}"`.
    pub api_key: Option<Secret>,
    /// The service's name for the model.
    pub model: Option<String>,
    /// Whether the model is sent images. The default is `true` only for Anthropic and OpenAI.
    pub vision: Option<bool>,
    /// The length of the longest reply, in tokens. The default for the `messages` protocol is 32,000.
    pub max_tokens: Option<NonZeroU32>,
    /// How often a request is retried after a temporary failure. The default is 3, but a rate limit is retried for up
    /// to 100 seconds.
    pub max_retries: Option<u32>,
    /// The reasoning effort, as the service names it. With the `messages` protocol, this turns on adaptive thinking.
    pub effort: Option<String>,
    /// A fixed number of thinking tokens, which Claude 4.5 models need.
    pub thinking_budget: Option<NonZeroU32>,
    /// The version of the `messages` protocol. The default is `2026-10-21`, and some compatible services need
    /// `2023-06-01`.
    pub anthropic_version: Option<String>,
    /// How the model calls tools: `native`, `prompted` for a model that lacks tool calling, or `auto` (the default)
    /// to find out.
    pub tool_calls: Option<ToolCalls>,
    /// The size of the context window. The default is 128,000, or more for the default models of Anthropic and
    /// OpenAI.
    pub context_tokens: Option<NonZeroU32>,
    /// The price of a million tokens in any currency, as in `{ input = 3, cached = 0.3, output = 15 }`.
    pub price: Option<Price>,
    /// HTTP headers to add to every request.
    pub headers: BTreeMap<String, Secret>,
    /// Fields to add to the body of every request, as in `{ enable_thinking = false }`.
    pub body: serde_json::Map<String, serde_json::Value>,
    /// Fields to leave out of the body of every request, as in `["stream_options"]`.
    pub omit: Vec<String>,
    /// How many seconds the service may stay silent. The default is 180, or 900 for a service on this machine.
    pub stall_timeout: Option<NonZeroU32>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TraceSettings {
    /// The oldest traces are deleted when all traces together exceed this size. One run may use a quarter of it, and
    /// its screenshots half of that quarter. The default is 500.
    pub max_megabytes: u32,
    /// Traces are deleted after this many days. The default is 30.
    pub max_days: u32,
    /// Whether a screenshot is stored before and after each desktop step. Steps that run faster than screenshots can
    /// be stored get none. The default is `true`.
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
    /// How windows are read: `native` uses only the accessibility tree, `vision` uses only pixels, and `auto` (the
    /// default) uses both.
    screenshot_backend: Source,
    /// When the real mouse and keyboard are used: `when_needed` (the default), `always` or `never`.
    real_input: RealInput,
    /// The shortest time between two clicks, in milliseconds. The default is 80.
    mouse_click_interval_ms: Option<u16>,
    /// The typing speed in words per minute. By default, Deskhand types as fast as the app accepts the text.
    typing_speed_wpm: Option<NonZeroU32>,
    /// The shortcut that stops all work and ends a recording. The default is `ctrl+shift+q`.
    #[serde(deserialize_with = "chord")]
    stop_key: Option<Chord>,
    /// Whether moving the pointer into a corner of the screen stops all work. The default is `true`.
    stop_corner: Option<bool>,
    /// Whether a frame is drawn around each target as it is used. The default is `true`, except on a private desktop.
    outline: Option<bool>,
    /// When a vision model gets a screenshot after its steps: `always`, `never`, or `auto` (the default) for when
    /// pixels changed but no text did.
    act_pictures: Pictures,
    /// A folder in which a copy of every screenshot is kept.
    screenshot_folder: Option<PathBuf>,
    /// A folder that holds the two OCR model files, so that they need not be downloaded.
    pub ocr_folder: Option<PathBuf>,
    /// The address of a mirror from which to download the OCR model files.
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
    /// Each of these sections describes one server. `deskhand mcp add` writes them for you.
    pub servers: Vec<ServerSettings>,
    /// The address of the registry that `mcp search` and `mcp add` use. The default is the official MCP Registry.
    pub registry: Option<url::Url>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ToolSettings {
    /// Tools that are offered to no model and no MCP client, as in `["shell", "orders__delete*"]`.
    pub disabled: Patterns,
    /// When the schemas of all MCP tools together exceed this size, the model searches for tools and is not sent the
    /// whole list. The default is 24,000, or less in a context window of under 30,000 tokens.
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
