//! Builds a model's endpoint from its section of the settings and its provider's defaults.

use std::env;
use std::num::NonZeroU32;
use std::time::Duration;

use deskhand_model::{Api, Endpoint, ToolCalls, ollama};
use deskhand_net::{is_local, web_address};
use deskhand_toolbox::fingerprint;

use crate::Config;
use crate::settings::ModelSettings;
use crate::settings::keys::{self, KEY_VARIABLES};

const ANTHROPIC_URL: &str = "https://api.anthropic.com/v1";
const OPENAI_URL: &str = "https://api.openai.com/v1";
const ANTHROPIC_VERSION: &str = "2026-10-21";
pub(crate) const OLLAMA_PORT: u16 = 11434;
/// How long a service may send nothing. A local model gets longer, since a long prompt may take it minutes.
const STALL_SECONDS: u32 = 180;
const LOCAL_STALL_SECONDS: u32 = 900;

/// Ollama's own variable may hold a host, a host and port, or a URL.
pub(crate) fn ollama_url() -> String {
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

/// What a section gets for the settings that it omits.
pub(crate) struct ProviderDefaults {
    pub base_url: Option<String>,
    api: Api,
    /// The model's name, and the size of its context.
    model: Option<(&'static str, u64)>,
}

impl ProviderDefaults {
    pub(crate) fn of(section: &str) -> Self {
        match section {
            "anthropic" => Self {
                base_url: Some(ANTHROPIC_URL.into()),
                api: Api::Messages,
                model: Some(("claude-sonnet-5-6", 200_000)),
            },
            "openai" => Self {
                base_url: Some(OPENAI_URL.into()),
                api: Api::Responses,
                model: Some(("gpt-6.2-sol", 272_000)),
            },
            "local" => Self { base_url: Some(ollama_url()), api: Api::Chat, model: None },
            _ => Self { base_url: None, api: Api::Chat, model: None },
        }
    }
}

impl Config {
    /// Builds the endpoint for a section, with the provider's defaults for the settings that it omits.
    pub(crate) async fn endpoint(
        &self,
        name: &str,
        mut section: ModelSettings,
    ) -> Result<Endpoint, String> {
        let defaults = ProviderDefaults::of(name);
        let address = section
            .base_url
            .take()
            .or_else(|| keys::env_base_url_for(name, &section))
            .or(defaults.base_url.clone())
            .ok_or("needs a base_url")?;
        let base_url =
            web_address(&address).ok_or("needs a base_url that starts with http:// or https://")?;
        let is_default_origin = defaults
            .base_url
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
        let model = match section.model.or(defaults.model.map(|(model, _)| model.into())) {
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
                .or(defaults.model.filter(|_| is_hosted).map(|(_, tokens)| tokens)),
            price: section.price,
            api: section.api.unwrap_or(if name == "openai" && !is_default_origin {
                Api::Chat
            } else {
                defaults.api
            }),
            base_url,
            api_key: section.api_key,
            model,
            vision: section.vision.unwrap_or(is_hosted),
            max_tokens: section.max_tokens.map(NonZeroU32::get),
            effort: section.effort,
            thinking_budget: section.thinking_budget.map(NonZeroU32::get),
            anthropic_version: section
                .anthropic_version
                .unwrap_or_else(|| ANTHROPIC_VERSION.into()),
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
