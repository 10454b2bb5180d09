//! Parses text into [`Settings`], and gives the line number of each error.
//!
//! An error never quotes the line, which may hold a key.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::Settings;
use super::variables::{Lookup, expand};
use crate::ConfigError;

pub(super) fn parse(text: &str, file: &Path, lookup: &Lookup<'_>) -> Result<Settings, ConfigError> {
    parse_sections(text, file, lookup, |_| true)
}

/// Parses the sections whose names pass `is_wanted`. The others only have to be valid TOML.
pub(super) fn parse_sections(
    text: &str,
    file: &Path,
    lookup: &Lookup<'_>,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Settings, ConfigError> {
    let at = |offset: usize, problem: &str| {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        ConfigError(format!("{}, line {line}: {problem}", file.display()))
    };
    let explain = |error: toml::de::Error| {
        at(error.span().map_or(0, |span| span.start), &reword(error.message()))
    };

    let mut table = DeTable::parse(text).map_err(explain)?;
    let sections = std::mem::take(table.get_mut()).into_iter();
    *table.get_mut() = sections.filter(|(name, _)| is_wanted(name.get_ref())).collect();
    let mut unset = Vec::new();
    for (key, value) in table.get_mut().iter_mut() {
        expand_variables(value, &mut vec![key.get_ref().to_string()], lookup, &mut unset);
    }
    let mut settings = Settings::deserialize(Deserializer::from(table)).map_err(explain)?;
    for UnsetVariable { path, offset, name } in unset {
        let error = at(
            offset,
            &format!("the variable {name} is not set. Set it, or write the value itself."),
        );
        let section = match path.as_slice() {
            [model, name, ..] if model == "model" => format!("model.{name}"),
            [mcp, _, index, ..] if mcp == "mcp" => format!("mcp.servers.{index}"),
            [secrets, name, ..] if secrets == "secrets" => {
                settings.secrets.remove(name);
                continue;
            }
            _ => return Err(error),
        };
        settings.unusable.entry(section).or_insert(error);
    }
    Ok(settings)
}

struct UnsetVariable {
    path: Vec<String>,
    offset: usize,
    name: String,
}

fn expand_variables(
    value: &mut Spanned<DeValue<'_>>,
    path: &mut Vec<String>,
    lookup: &Lookup<'_>,
    unset: &mut Vec<UnsetVariable>,
) {
    let offset = value.span().start;
    let children: Vec<_> = match value.get_mut() {
        DeValue::Table(table) => {
            table.iter_mut().map(|(key, child)| (key.get_ref().to_string(), child)).collect()
        }
        DeValue::Array(items) => {
            items.iter_mut().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        DeValue::String(text) => {
            return match expand(text, lookup) {
                Ok(expanded) => *text = expanded.into(),
                Err(name) => unset.push(UnsetVariable { path: path.clone(), offset, name }),
            };
        }
        _ => return,
    };
    for (key, child) in children {
        path.push(key);
        expand_variables(child, path, lookup, unset);
        path.pop();
    }
}

/// Rewrites the parser's message for a user, and suggests the nearest name for a misspelt one.
fn reword(message: &str) -> String {
    // Serde writes: unknown field `a`, expected one of `b`, `c`.
    let mut names = message.split('`').skip(1).step_by(2);
    let kind = [("unknown field", "setting"), ("unknown variant", "choice")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    if let Some(((_, kind), wrong)) = kind.zip(names.next()) {
        let valid: Vec<_> = names.collect();
        let best = deskhand_step::nearest(wrong, &valid, |name| name, 1);
        let is_close = |best: &&&&str| strsim::jaro_winkler(&wrong.to_lowercase(), best) > 0.7;
        let guess = best
            .first()
            .filter(is_close)
            .map(|best| format!(" Did you mean `{best}`?"))
            .unwrap_or_default();
        return format!(
            "`{wrong}` is not a {kind} here.{guess} The valid ones: {}.",
            valid.join(", ")
        );
    }
    let hint = if message.contains("escape") || message.contains("unicode") {
        " Write a Windows path in single quotes."
    } else {
        ""
    };
    let plain = [
        ("a nonzero u32", "a whole number from 1 to 4294967295"),
        ("u32", "a whole number"),
        ("u16", "a whole number up to 65535"),
        ("a sequence", "a list in [brackets]"),
    ];
    format!(
        "{}.{hint}",
        plain
            .iter()
            .fold(message.trim().to_owned(), |message, (term, words)| message.replace(term, words))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Settings, ConfigError> {
        parse(text, Path::new("config.toml"), &|name| {
            name.ends_with("API_KEY").then(|| "key".into())
        })
    }

    #[test]
    fn a_fault_names_its_line_and_the_fix() {
        let faults = [
            "[agent]\n\nmax_iteration = 5",
            "[modle.local]",
            "[model.local]\napi = \"Chat\"",
            "[agent]\ntask_timeout = \"300\"",
            "[safety]\nallow_paths = [\"C:\\Users\"]",
            "[safety]\n\ndeny_paths = [\"${NOWHERE}\"]",
        ];
        insta::assert_snapshot!(faults.map(|text| parsed(text).unwrap_err().0).join("\n"), @r#"
        config.toml, line 3: `max_iteration` is not a setting here. Did you mean `max_iterations`? The valid ones: model, small_model, vision_model, task_timeout, max_iterations, token_budget, cost_budget, confirm_actions.
        config.toml, line 1: `modle` is not a setting here. Did you mean `model`? The valid ones: agent, model, gui, web, safety, mcp, tools, hooks, trace, secrets.
        config.toml, line 2: `Chat` is not a choice here. Did you mean `chat`? The valid ones: chat, responses, messages.
        config.toml, line 2: invalid type: string "300", expected a whole number from 1 to 4294967295.
        config.toml, line 2: too few unicode value digits, expected unicode hexadecimal value. Write a Windows path in single quotes.
        config.toml, line 3: the variable NOWHERE is not set. Set it, or write the value itself.
        "#);
    }

    #[test]
    fn an_unset_variable_spoils_only_its_own_section() {
        let settings =
            parsed("[model.a]\napi_key = \"${NOWHERE}\"\n[model.b]\nmodel = \"${A_API_KEY}\"")
                .unwrap();
        assert_eq!(settings.unusable.keys().collect::<Vec<_>>(), ["model.a"]);
        assert_eq!(settings.model["b"].model.as_deref(), Some("key"));
    }

    #[test]
    fn the_template_is_valid_with_every_example_on_and_as_notepad_saves_it() {
        let is_example = |line: &&str| {
            line.starts_with('[')
                || line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '))
        };
        let lines = crate::folders::CONFIG_TEMPLATE
            .lines()
            .map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line));
        let settings =
            parsed(&format!("\u{feff}{}", lines.collect::<Vec<_>>().join("\r\n"))).unwrap();
        assert_eq!(
            (settings.model.len(), settings.mcp.servers.len(), settings.unusable.len()),
            (4, 1, 0)
        );
    }
}
