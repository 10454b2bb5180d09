//! Chooses the model from the settings, or else from API keys in the environment or a local Ollama.

use std::time::Duration;

use deskhand_agent::ModelName;
use deskhand_model::{Endpoint, Model, ollama};
use deskhand_toolbox::Events;

use crate::endpoint::{OLLAMA_PORT, ollama_url};
use crate::settings::ModelSettings;
use crate::settings::keys::{KEY_VARIABLES, env_key};
use crate::{Config, ConfigError};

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
        let chosen = wanted
            .filter(|name| self.is_model_section(name))
            .or(self.settings.agent.model.as_deref())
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
        if self.settings.agent.cost_budget.is_some() && model.endpoint().price.is_none() {
            return Err(self.config_error(
                "cost_budget needs the model's price. Add `price = { input = 3, output = 15 }`, for a million tokens, to its section",
            ));
        }
        Ok(())
    }
}

fn may_be_ollama(section: &str, endpoint: &Endpoint) -> bool {
    section == "local" || endpoint.base_url.port() == Some(OLLAMA_PORT)
}
