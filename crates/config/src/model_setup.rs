//! Sets up a model, for the chat's wizard and the window: the user picks a provider and a model, which is tested and saved.

use deskhand_model::{Model, ModelError, ollama};
use deskhand_toolbox::tr;
use serde::{Deserialize, Serialize};
use toml_edit::{Table, value};

use crate::endpoint::ProviderDefaults;
use crate::settings::{ModelSettings, keys};
use crate::{Config, ConfigError};

/// Ollama's own default is too small for a task.
const OLLAMA_CONTEXT_TOKENS: i64 = 32_768;

/// A service that the user can pick.
#[derive(Clone, Serialize)]
pub struct Provider {
    /// The name of its `[model.NAME]` section.
    pub section: &'static str,
    /// Its name for the user.
    pub title: String,
    /// Its usual base URL, or an empty string.
    pub base_url: String,
}

impl Provider {
    /// The providers, in the order that they are offered.
    pub fn all() -> [Self; 6] {
        let all = [
            ("local", tr!("Ollama, on this machine"), ""),
            ("anthropic", "Anthropic".into(), ""),
            ("openai", "OpenAI".into(), ""),
            ("deepseek", "DeepSeek".into(), "https://api.deepseek.com/v1"),
            (
                "qwen",
                tr!("Qwen (Alibaba Cloud)"),
                "https://dashscope.aliyuncs.com/compatible-mode/v1",
            ),
            ("custom", tr!("Another service that is compatible with OpenAI's"), ""),
        ];
        all.map(|(section, title, url)| {
            let usual = keys::env_base_url(section).or(ProviderDefaults::of(section).base_url);
            Self { section, title, base_url: usual.unwrap_or(url.into()) }
        })
    }
}

/// A model that the user has chosen, to be tested and then saved as a `[model.NAME]` section.
#[derive(Default, Deserialize)]
pub struct ModelChoice {
    /// The section's name.
    pub section: String,
    /// The service's base URL.
    pub base_url: String,
    /// The API key, or an empty string.
    pub api_key: String,
    /// The model's name at the service.
    pub model: String,
    /// Whether the user says that the model takes pictures. If not, the provider's default holds.
    pub has_vision: bool,
}

impl ModelChoice {
    /// Whether the service is an Ollama.
    pub fn is_ollama(&self) -> bool {
        self.section == "local"
    }

    /// Whether the service is one whose models all take pictures.
    pub fn is_known_to_see(&self) -> bool {
        matches!(&*self.section, "anthropic" | "openai")
            && ProviderDefaults::of(&self.section).base_url.as_ref() == Some(&self.base_url)
    }
}

impl Config {
    /// The models that the service of `choice` offers. Not every service has a list, so there may be none.
    pub async fn models_offered(&self, choice: &ModelChoice) -> Result<Vec<String>, String> {
        if choice.is_ollama() {
            let address = &choice.base_url;
            let listed = async { ollama::models(&address.parse().ok()?).await };
            return listed.await.ok_or_else(|| {
                tr!(
                    "no Ollama answers at {address}; install it from ollama.com, and start it",
                    address
                )
            });
        }
        match self.model_for_choice(choice).await?.list_models().await {
            Err(error @ (ModelError::Key(_) | ModelError::Unreachable(_))) => Err(explain(&error)),
            listed => Ok(listed.unwrap_or_default()),
        }
    }

    /// Checks that the model of `choice` answers, and calls a tool.
    pub async fn test_model_choice(&self, choice: &ModelChoice) -> Result<(), String> {
        self.model_for_choice(choice)
            .await?
            .check()
            .await
            .map(drop)
            .map_err(|error| explain(&error))
    }

    /// Checks that the model of the section `section` answers, and calls a tool.
    pub async fn test_model(&self, section: &str) -> Result<(), String> {
        let model =
            self.model(Some(section), &Default::default()).await.map_err(|error| error.0)?;
        model.check().await.map(drop).map_err(|error| explain(&error))
    }

    /// Makes the section `section` the model to use.
    pub fn use_model(&self, section: &str) -> Result<(), ConfigError> {
        if !self.settings.model.contains_key(section) {
            return Err(self.config_error(&format!("there is no [model.{section}]")));
        }
        self.folders.edit(|draft| {
            draft.ensure_section(&["agent"]);
            draft.set(|settings| settings["agent"]["model"] = value(section))
        })
    }

    /// Removes the section `section`, and the settings under `[agent]` that name it.
    pub fn remove_model(&self, section: &str) -> Result<(), ConfigError> {
        self.folders.edit(|draft| {
            draft.remove_section("model", section)?;
            draft.set(|settings| {
                let Some(agent) = settings
                    .as_table_mut()
                    .get_mut("agent")
                    .and_then(|agent| agent.as_table_like_mut())
                else {
                    return;
                };
                for key in ["model", "small_model", "vision_model"] {
                    if agent.get(key).and_then(|name| name.as_str()) == Some(section) {
                        agent.remove(key);
                    }
                }
            })
        })
    }

    /// Builds a client for `choice` that does not retry, so that a test of it fails fast.
    async fn model_for_choice(&self, choice: &ModelChoice) -> Result<Model, String> {
        let section = ModelSettings {
            base_url: Some(choice.base_url.clone()),
            api_key: Some(choice.api_key.clone().into()),
            model: Some(choice.model.clone()),
            max_retries: Some(0),
            ..ModelSettings::default()
        };
        let endpoint = self
            .endpoint(&choice.section, section)
            .await
            .map_err(|problem| format!("[model.{}] {problem}", choice.section))?;
        Model::new(endpoint).map_err(|error| error.to_string())
    }

    /// Writes `choice` into the settings, as the model to use.
    pub fn save_model_choice(&self, choice: &ModelChoice) -> Result<(), ConfigError> {
        let change = |settings: &mut toml_edit::DocumentMut| {
            let mut section = Table::new();
            let texts = [
                ("base_url", &choice.base_url),
                ("api_key", &choice.api_key),
                ("model", &choice.model),
            ];
            section.extend(
                texts
                    .into_iter()
                    .filter(|(_, text)| !text.is_empty())
                    .map(|(key, text)| (key, value(text))),
            );
            section.extend(
                choice.is_ollama().then(|| ("context_tokens", value(OLLAMA_CONTEXT_TOKENS))),
            );
            section.extend(choice.has_vision.then(|| ("vision", value(true))));
            let own = &mut settings["model"][&choice.section];
            if let Some(old) = own.as_table() {
                section.set_position(old.position());
                section.decor_mut().clone_from(old.decor());
            }
            *own = section.into();
            settings["agent"]["model"] = value(&choice.section);
        };
        self.folders.edit(|draft| {
            draft.ensure_section(&["agent"]);
            draft.ensure_section(&["model", &choice.section]);
            draft.set(change)
        })
    }
}

/// The usual faults of a setup, in the user's language.
fn explain(error: &ModelError) -> String {
    match error {
        ModelError::Key(why) => tr!("the service rejected the key ({why}). Check the API key", why),
        ModelError::NotFound(why) => {
            tr!(
                "the service has no such model or path ({why}). Check the model's name and the address",
                why
            )
        }
        ModelError::Unreachable(why) => {
            tr!("cannot reach the service ({why}). Check that it runs, and check the address", why)
        }
        ModelError::InvalidResponse(why) => {
            tr!(
                "the answer is not a model's ({why}). Check the address, which often ends in /v1",
                why
            )
        }
        ModelError::Quota(why) => {
            tr!("the quota is used up ({why}). Add credit, or use another model", why)
        }
        ModelError::NoToolCall => {
            tr!("it answered, but called no tool. Use a larger model, or one trained for tools")
        }
        other => other.to_string(),
    }
}
