//! Lists, stores and removes the `[secrets.NAME]` sections. Nothing here returns a value.

use deskhand_toolbox::tr;
use serde::{Deserialize, Serialize};
use toml_edit::{Array, value};

use crate::{Config, ConfigError};

/// A secret's name, and where it may be typed.
#[derive(Debug, Serialize, Deserialize)]
pub struct SecretScope {
    /// The name by which a step asks for the secret.
    pub name: String,
    /// Patterns for the apps that may get it.
    pub apps: Vec<String>,
    /// Patterns for the hosts that may get it, in Deskhand's own browser.
    pub sites: Vec<String>,
}

impl Config {
    /// The secrets in the settings.
    pub fn secret_scopes(&self) -> Vec<SecretScope> {
        let scopes = self.settings.secrets.iter().map(|(name, secret)| SecretScope {
            name: name.clone(),
            apps: secret.apps.texts(),
            sites: secret.sites.texts(),
        });
        scopes.collect()
    }

    /// Adds or changes a secret. With no `password`, it keeps the one that it has.
    pub fn save_secret(
        &self,
        scope: &SecretScope,
        password: Option<&str>,
    ) -> Result<(), ConfigError> {
        let SecretScope { name, apps, sites } = scope;
        let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err(ConfigError(tr!("A secret's name takes only letters, digits, - and _.")));
        }
        if apps.is_empty() && sites.is_empty() {
            return Err(ConfigError(tr!("Name an app or a site that may get this secret.")));
        }
        if password.is_none() && !self.settings.secrets.contains_key(name) {
            return Err(ConfigError(tr!("A new secret needs its password.")));
        }
        self.folders.edit(|draft| {
            draft.ensure_section(&["secrets", name]);
            draft.set(|settings| {
                let section = &mut settings["secrets"][name];
                if let Some(password) = password {
                    section["value"] = value(crate::settings::literal(password));
                }
                section["apps"] = value(Array::from_iter(apps));
                section["sites"] = value(Array::from_iter(sites));
            })
        })
    }

    /// Removes the secret called `name`.
    pub fn remove_secret(&self, name: &str) -> Result<(), ConfigError> {
        self.folders.edit(|draft| draft.remove_section("secrets", name))
    }

    /// `text` with every value of the settings that may be a secret masked.
    pub fn masked(&self, text: &str) -> String {
        let secrets = deskhand_toolbox::Secrets::default();
        let of_servers = self.settings.mcp.servers.iter().flat_map(|server| server.known_secrets());
        let all = self.settings.possible_secrets().into_iter().chain(of_servers);
        all.for_each(|secret| secrets.add(&secret));
        secrets.masked(text)
    }
}
