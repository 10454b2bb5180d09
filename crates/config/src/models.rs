//! Chooses the model from the settings, or else from API keys in the environment or a local Ollama.

use std::env;
use std::num::NonZeroU32;
use std::time::Duration;

use deskhand_agent::ModelName;
use deskhand_model::{Api, Endpoint, Model, ToolCalls, ollama};
use deskhand_net::{is_local, web_address};
use deskhand_toolbox::{Events, fingerprint};

use crate::settings::ModelSettings;
use crate::settings::keys::{self, KEY_VARIABLES, env_key};
use crate::{Config, ConfigError};

const ANTHROPIC_URL: &str = "https://api.anthropic.com/v1";
const OPENAI_URL: &str = "https://api.openai.com/v1";
const OLLAMA_PORT: u16 = 11434;
/// How long a service may send nothing. A local model gets longer, since a long prompt may take it minutes.
const STALL_SECONDS: u32 = 180;
const LOCAL_STALL_SECONDS: u32 = 900;
const LISTING_TIMEOUT: Duration = Duration::from_secs(2);

impl Config {
    /// Whether the settings or this machine offer any model.
    pub async fn has_model(&self) -> bool {
        let has_ollama = async || ollama::models(&ollama_url().parse().ok()?).await?.pop();
        self.settings.agent.model.is_some()
            || self.settings.model.values().any(|section| section.enabled != Some(false))
            || KEY_VARIABLES.iter().any(|(_, variable)| env_key(variable).is_some())
            || has_ollama().await.is_some()
    }

    /// The name of each `[model.NAME]` section, with the model that it names, if any.
    pub fn model_sections(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.settings.model.iter().map(|(name, section)| (name.as_str(), section.model.as_deref()))
    }

    /// The models at the service of `model`, which is the section `section`. Empty if it does not tell them at once.
    pub async fn models_at_service(&self, section: &str, model: &Model) -> Vec<String> {
        let listing = async {
            match may_be_ollama(section, model.endpoint()) {
                true if let Some(models) = ollama::models(&model.endpoint().base_url).await => {
                    models
                }
                _ => model.list_models().await.unwrap_or_default(),
            }
        };
        tokio::time::timeout(LISTING_TIMEOUT, listing).await.unwrap_or_default()
    }

    fn is_model_section(&self, name: &str) -> bool {
        self.settings.model.contains_key(name) || ["anthropic", "openai", "local"].contains(&name)
    }

    /// The section that `wanted` leads to, and where it was found if the user configured none.
    fn choose_section<'a>(&'a self, wanted: Option<&'a str>) -> (&'a str, Option<&'static str>) {
        let first_where = |test: fn(&ModelSettings) -> bool| {
            let mut sections = self.settings.model.iter();
            sections.find(|(_, section)| test(section)).map(|(name, _)| name.as_str())
        };
        let chosen = (wanted.filter(|name| self.is_model_section(name)).or(self
            .settings
            .agent
            .model
            .as_deref()))
        .or_else(|| first_where(|section| section.enabled == Some(true)))
        .or_else(|| first_where(|section| section.enabled.is_none()));
        match chosen {
            Some(name) => (name, None),
            None => match KEY_VARIABLES.iter().find(|(_, variable)| env_key(variable).is_some()) {
                Some(&(name, variable)) => (name, Some(variable)),
                None => ("local", Some("the Ollama on this machine")),
            },
        }
    }

    /// The name by which the model that [`Self::model`] builds for `wanted` can be asked for again.
    pub fn model_name(&self, wanted: Option<&str>) -> ModelName {
        let (section, _) = self.choose_section(wanted);
        ModelName { section: section.into(), name: wanted.unwrap_or(section).into() }
    }

    /// Builds the model to use. If the user configured none, a notice to `events` names the model that was picked.
    ///
    /// `wanted` is a section's name, or else a model name at the default section's service.
    pub async fn model(&self, wanted: Option<&str>, events: &Events) -> Result<Model, ConfigError> {
        let (name, source) = self.choose_section(wanted);
        if !self.is_model_section(name) {
            return Err(self.config_error(&format!(
                "[agent] names the model `{name}`, but there is no [model.{name}]"
            )));
        }
        if let Some(error) = self.settings.unusable.get(&format!("model.{name}")) {
            return Err(error.clone());
        }
        let mut section = self.settings.model.get(name).cloned().unwrap_or_default();
        if let Some(model) = wanted.filter(|wanted| !self.is_model_section(wanted)) {
            section.model = Some(model.into());
        }
        let mut endpoint = self.endpoint(name, section).await.map_err(|problem| match source {
            Some(_) if name == "local" => ConfigError(format!(
                "No model is set up. Run `deskhand`, whose wizard sets one up. Or set ANTHROPIC_API_KEY or OPENAI_API_KEY, start Ollama with a model pulled, or name one in {}.",
                self.folders.config_file().display()
            )),
            _ => self.config_error(&format!("[model.{name}] {problem}")),
        })?;
        let note = source.map(|source| {
            format!(
                "No model is configured, so Deskhand uses {}, through {source}.",
                endpoint.model
            )
        });
        let of_context = if may_be_ollama(name, &endpoint) {
            ollama::fit_context(&mut endpoint).await
        } else {
            None
        };
        note.into_iter().chain(of_context).for_each(|line| events.notice(line));
        Model::new(endpoint).map_err(|error| ConfigError(format!("{error}.")))
    }

    /// Builds the model that writes summaries, if the settings name one.
    pub async fn small_model(&self, events: &Events) -> Result<Option<Model>, ConfigError> {
        match &self.settings.agent.small_model {
            Some(name) => self.model(Some(name), events).await.map(Some),
            None => Ok(None),
        }
    }

    /// Fails if the settings limit a task's cost, and `model` has no price to count it with.
    pub fn check_budget(&self, model: &Model) -> Result<(), ConfigError> {
        match self.settings.agent.cost_budget.is_some() && model.endpoint().price.is_none() {
            true => Err(self.config_error("cost_budget needs the model's price. Add `price = { input = 3, output = 15 }`, for a million tokens, to its section")),
            false => Ok(()),
        }
    }

    /// An error that names the settings file, and the `problem` in it.
    pub fn config_error(&self, problem: &str) -> ConfigError {
        ConfigError(format!("{}: {problem}.", self.folders.config_file().display()))
    }
}

fn may_be_ollama(section: &str, endpoint: &Endpoint) -> bool {
    section == "local" || endpoint.base_url.port() == Some(OLLAMA_PORT)
}

/// Ollama's own variable may hold a host, a host and port, or a URL.
fn ollama_url() -> String {
    let host = env::var("OLLAMA_HOST")
        .ok()
        .filter(|host| !host.is_empty())
        .unwrap_or_else(|| "localhost".into());
    // 0.0.0.0 is an address to listen on, and not one to connect to.
    match host.replace("0.0.0.0", "localhost") {
        url if url.contains("://") => url,
        host if host.contains(':') => format!("http://{host}"),
        host => format!("http://{host}:{OLLAMA_PORT}"),
    }
}

/// The default base URL, API, model and context window of the section `name`.
pub(crate) fn provider_defaults(name: &str) -> (Option<String>, Api, Option<(&'static str, u64)>) {
    match name {
        "anthropic" => {
            (Some(ANTHROPIC_URL.into()), Api::Messages, Some(("claude-sonnet-5-6", 200_000)))
        }
        "openai" => (Some(OPENAI_URL.into()), Api::Responses, Some(("gpt-6.2-sol", 272_000))),
        "local" => (Some(ollama_url()), Api::Chat, None),
        _ => (None, Api::Chat, None),
    }
}

impl Config {
    /// Builds the endpoint for a section, with the provider's defaults for the settings that it omits.
    pub(crate) async fn endpoint(
        &self,
        name: &str,
        mut section: ModelSettings,
    ) -> Result<Endpoint, String> {
        let (default_base, default_api, default_model) = provider_defaults(name);
        let address = section
            .base_url
            .take()
            .or_else(|| keys::env_base_url_for(name, &section))
            .or(default_base.clone())
            .ok_or("needs a base_url")?;
        let base_url =
            web_address(&address).ok_or("needs a base_url that starts with http:// or https://")?;
        let is_default_origin = default_base
            .and_then(|url| web_address(&url))
            .is_some_and(|url| url.origin() == base_url.origin());

        keys::apply_env_key(name, &mut section, &base_url)?;
        let variable =
            KEY_VARIABLES.iter().find(|(own, _)| *own == name).map(|&(_, variable)| variable);
        if let Some(variable) = variable.filter(|_| {
            is_default_origin && section.api_key.is_none() && section.headers.is_empty()
        }) {
            return Err(format!("has no key. Set {variable}, or api_key"));
        }
        let default_stall = if is_local(&base_url) { LOCAL_STALL_SECONDS } else { STALL_SECONDS };
        let model = match section.model.or(default_model.map(|(model, _)| model.into())) {
            Some(model) => model,
            None if name == "local" => {
                (ollama::models(&base_url).await.into_iter().flatten().next()).ok_or(
                    "names no model, and no Ollama with a model answers there. Set `model`",
                )?
            }
            None => return Err("needs a `model`".into()),
        };
        let is_hosted = variable.is_some() && is_default_origin;
        Ok(Endpoint {
            tool_calls: section.tool_calls.unwrap_or(if is_hosted {
                ToolCalls::Native
            } else {
                ToolCalls::Auto
            }),
            tool_calls_cache: Some(
                self.folders.model_cache().join(fingerprint(format!("{base_url} {model}"))),
            ),
            prompted_instructions: self.prompts.0.get("prompted").cloned(),
            context_tokens: section
                .context_tokens
                .map(|tokens| tokens.get().into())
                .or(default_model.filter(|_| is_hosted).map(|(_, tokens)| tokens)),
            price: section.price,
            api: section.api.unwrap_or(if name == "openai" && !is_default_origin {
                Api::Chat
            } else {
                default_api
            }),
            base_url,
            api_key: section.api_key,
            model,
            vision: section.vision.unwrap_or(is_hosted),
            max_tokens: section.max_tokens.map(NonZeroU32::get),
            effort: section.effort,
            thinking_budget: section.thinking_budget.map(NonZeroU32::get),
            anthropic_version: section.anthropic_version.unwrap_or_else(|| "2026-10-21".into()),
            headers: section.headers,
            body: section.body,
            omit: section.omit,
            max_retries: section.max_retries,
            stall_timeout: Duration::from_secs(
                section.stall_timeout.map_or(default_stall, NonZeroU32::get).into(),
            ),
        })
    }
}
