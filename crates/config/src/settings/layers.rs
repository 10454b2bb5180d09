//! Merges a project's settings over the user's.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::parse::{parse, parse_sections};
use super::{Settings, read_text};
use crate::ConfigError;

/// A project's own settings file.
pub(crate) struct ProjectSettings<'a> {
    pub file: PathBuf,
    pub text: &'a str,
    pub is_trusted: bool,
}

fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(over)) => merge(base, over),
            (Some(Value::Array(base)), Value::Array(over)) => base.extend(over),
            (_, value) => _ = base.insert(key, value),
        }
    }
}

/// Parses the safety rules of an untrusted file. Variables are not expanded, since an error could reveal their values.
fn parse_unexpanded(text: &str, file: &Path) -> Result<Settings, ConfigError> {
    parse_sections(text, file, &|name| Some(format!("${{{name}}}")), |section| section == "safety")
}

/// Whether a project's settings hold nothing that needs trust.
pub(crate) fn only_tightens(text: &str) -> bool {
    let is_strict =
        parse_unexpanded(text, Path::new("")).is_ok_and(|settings| !settings.safety.loosens());
    is_strict
        && text.parse::<Table>().is_ok_and(|table| table.keys().all(|section| section == "safety"))
}

impl Settings {
    /// Loads `file`, or the defaults if it is missing, and merges the project's settings. An untrusted
    /// project can only tighten the rules.
    pub(crate) fn load(
        file: &Path,
        project: Option<ProjectSettings<'_>>,
    ) -> Result<Self, ConfigError> {
        let lookup = |name: &str| std::env::var(name).ok();
        let text =
            if file.exists() { read_text(file).map_err(ConfigError)? } else { String::new() };
        let mut own = parse(&text, file, &lookup)?;
        let Some(ProjectSettings { file: project_file, text: added, is_trusted }) = project else {
            return Ok(own);
        };
        if !is_trusted {
            let strict = parse_unexpanded(added, &project_file)?;
            own.agent.confirm_actions |= added.parse::<Table>().is_ok_and(|table| {
                table.get("agent").and_then(|agent| agent.get("confirm_actions")?.as_bool())
                    == Some(true)
            });
            return Ok(Self { project_safety: strict.safety.restrictions_only(), ..own });
        }
        // Each file is parsed alone first, so that an error points to the right file and line.
        let project_safety = parse(added, &project_file, &lookup)?.safety;
        let [mut all, over] = [&text, added].map(|text| text.parse::<Table>().unwrap_or_default());
        merge(&mut all, over);
        Ok(Self {
            safety: own.safety,
            project_safety,
            ..parse(&all.to_string(), &project_file, &lookup)?
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_from_a_variable_does_not_keep_an_untrusted_project_from_loading() {
        let text = "[model.a]\napi = \"${API}\"\n[safety]\ndeny_paths = [\"keys\"]";
        let load = |text| parse_unexpanded(text, Path::new("config.toml"));
        assert!(load(text).unwrap().model.is_empty());
        assert!(load("[safety]\ndeny_path = []").is_err());
    }
}
