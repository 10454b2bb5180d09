//! Choosing the model, from the settings or from what the machine has.

use std::env;
use std::num::NonZeroU32;

use deskhand_model::{Api, Endpoint, Model, Secret, ollama_models};
use url::Url;

use crate::settings::ModelSettings;
use crate::{ConfigError, Host};

/// The sections that take their key from a variable, in the order that they are tried.
pub(crate) const KEY_VARIABLES: [(&str, &str); 2] =
    [("anthropic", "ANTHROPIC_API_KEY"), ("openai", "OPENAI_API_KEY")];

const ANTHROPIC_URL: &str = "https://api.anthropic.com/v1";
const OPENAI_URL: &str = "https://api.openai.com/v1";
const OLLAMA_PORT: u16 = 11434;

impl Host {
    /// The model to use, and a line that says which where the user has not chosen it.
    ///
    /// `wanted` is a section's name, or else a model of the usual section's service.
    pub async fn model(
        &self,
        wanted: Option<&str>,
    ) -> Result<(Model, Option<String>), ConfigError> {
        let sections = &self.settings.model;
        let is_section = |name: &&str| {
            sections.contains_key(*name) || ["anthropic", "openai", "local"].contains(name)
        };
        let first_where = |test: fn(&ModelSettings) -> bool| {
            sections.iter().find(|(_, section)| test(section)).map(|(name, _)| name.as_str())
        };
        let chosen = (wanted.filter(is_section).or(self.settings.agent.model.as_deref()))
            .or_else(|| first_where(|section| section.enabled == Some(true)))
            .or_else(|| first_where(|section| section.enabled.is_none()));
        let (name, source) = match chosen {
            Some(name) if is_section(&name) => (name, None),
            Some(name) => {
                return Err(self.fault(&format!(
                    "[agent] names the model `{name}`, but there is no [model.{name}]"
                )));
            }
            None => match KEY_VARIABLES.iter().find(|(_, variable)| key_in(variable).is_some()) {
                Some(&(name, variable)) => (name, Some(variable)),
                None => ("local", Some("the Ollama on this machine")),
            },
        };
        if let Some(error) = self.settings.unusable.get(&format!("model.{name}")) {
            return Err(error.clone());
        }
        let mut section = sections.get(name).cloned().unwrap_or_default();
        if let Some(model) = wanted.filter(|wanted| !is_section(wanted)) {
            section.model = Some(model.into());
        }
        let endpoint = endpoint(name, section).await.map_err(|problem| match source {
            Some(_) if name == "local" => ConfigError(format!(
                "No model is set up. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, start Ollama with a model pulled, or run `deskhand init` and name one in {}.",
                self.folders.config_file().display()
            )),
            _ => self.fault(&format!("[model.{name}] {problem}")),
        })?;
        let note = source.map(|source| {
            format!(
                "No model is configured, so Deskhand uses {}, through {source}.",
                endpoint.model
            )
        });
        Ok((Model::new(endpoint).map_err(|error| ConfigError(format!("{error}.")))?, note))
    }

    pub(crate) fn fault(&self, problem: &str) -> ConfigError {
        ConfigError(format!("{}: {problem}.", self.folders.config_file().display()))
    }
}

fn key_in(variable: &str) -> Option<Secret> {
    Some(Secret::from(env::var(variable).ok()?)).filter(|key| !key.expose().is_empty())
}

/// Ollama's own variable may hold a host, a host and port, or a URL.
fn ollama_url() -> String {
    let host = env::var("OLLAMA_HOST")
        .ok()
        .filter(|host| !host.is_empty())
        .unwrap_or_else(|| "localhost".into());
    // That is an address to listen on, not one to call.
    match host.replace("0.0.0.0", "localhost") {
        url if url.contains("://") => url,
        host if host.contains(':') => format!("http://{host}"),
        host => format!("http://{host}:{OLLAMA_PORT}"),
    }
}

/// A section, completed with the defaults that its name brings.
async fn endpoint(name: &str, section: ModelSettings) -> Result<Endpoint, String> {
    let (home, home_api, home_model) = match name {
        "anthropic" => (Some(ANTHROPIC_URL.into()), Api::Messages, Some("claude-sonnet-5-6")),
        "openai" => (Some(OPENAI_URL.into()), Api::Responses, Some("gpt-6.2-sol")),
        "local" => (Some(ollama_url()), Api::Chat, None),
        _ => (None, Api::Chat, None),
    };
    let address = section.base_url.or(home.clone()).ok_or("needs a base_url")?;
    let base_url =
        Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let base_url = base_url.ok_or("needs a base_url that starts with http:// or https://")?;
    let is_home = home
        .and_then(|home| Url::parse(&home).ok())
        .is_some_and(|home| home.origin() == base_url.origin());

    let variable =
        KEY_VARIABLES.iter().find(|(section, _)| *section == name).map(|&(_, variable)| variable);
    let api_key =
        section.api_key.filter(|key| !key.expose().is_empty()).or_else(|| key_in(variable?));
    if let Some(variable) = variable.filter(|_| is_home && api_key.is_none()) {
        return Err(format!("has no key. Set {variable}, or api_key"));
    }
    let model = match section.model.or(home_model.map(String::from)) {
        Some(model) => model,
        None if name == "local" => (ollama_models(&base_url).await.into_iter().flatten().next())
            .ok_or("names no model, and no Ollama with a model answers there. Set `model`")?,
        None => return Err("needs a `model`".into()),
    };
    Ok(Endpoint {
        api: section.api.unwrap_or(if name == "openai" && !is_home { Api::Chat } else { home_api }),
        base_url,
        api_key,
        model,
        vision: section.vision.unwrap_or(variable.is_some() && is_home),
        max_tokens: section.max_tokens.map(NonZeroU32::get),
        effort: section.effort,
        thinking_budget: section.thinking_budget.map(NonZeroU32::get),
        anthropic_version: section.anthropic_version.unwrap_or_else(|| "2026-10-21".into()),
        max_retries: section.max_retries.unwrap_or(3),
    })
}
