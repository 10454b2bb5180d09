//! Turns the texts that were entered into parameters.

use std::sync::LazyLock;

use deskhand_desktop::RecordedStep;
use deskhand_step::{Action, Role, Step, Target, normalise, quote};
use deskhand_toolbox::tr;
use regex::Regex;
use serde_json::Value;

use crate::format::{date_formats_of, template};
use crate::pattern;

/// A shorter value stands for its parameter only where it is the whole text.
pub(super) const MIN_PART_CHARS: usize = 3;
/// A longer label does not become a parameter's name.
const MAX_NAME_CHARS: usize = 30;

/// The values that a draft's texts are to take from placeholders.
#[derive(Default)]
pub(super) struct Params {
    pub declared: Vec<Declared>,
    /// The names and values of what the commands and calls so far have answered.
    pub results: Vec<(String, String)>,
    /// The names that results have or will get.
    pub reserved: Vec<String>,
    /// The parameters to which the app gave a minus that the user had not typed.
    pub negated: Vec<String>,
    /// The parameters whose whole numbers went into fields that take only numbers.
    pub numbers: Vec<String>,
}

/// A parameter of the draft.
pub(super) struct Declared {
    name: String,
    pub value: String,
    is_secret: bool,
    /// The tool whose answer held the value. Such a value may be stale, so it does not become the default.
    pub origin: Option<String>,
}

/// Whether `text` holds `value`, and not only as a part of a longer word or number.
pub(super) fn occurs_in(value: &str, text: &str) -> bool {
    let is_apart = |c: Option<char>| !c.is_some_and(|c| c.is_ascii_alphanumeric());
    let stands_alone = |(at, _): (usize, &str)| {
        is_apart(text[..at].chars().last()) && is_apart(text[at + value.len()..].chars().next())
    };
    !value.is_empty() && text.match_indices(value).any(stands_alone)
}

/// `stem`, with a number after it if that is taken.
pub(super) fn unused_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names =
        (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") });
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

impl Params {
    /// Makes a parameter of the text that `recorded` entered, and returns its name.
    pub(super) fn add(&mut self, recorded: &RecordedStep) -> Option<String> {
        let (Action::Set(_, value) | Action::Type(_, value)) = &recorded.step.action else {
            return None;
        };
        let value = value.trim_end_matches('\n');
        if !recorded.is_secret && matches!(value.trim(), "" | "on" | "off") {
            return None;
        }
        let name = self.declare(&recorded.subject, value, recorded.is_secret);
        self.negated.extend(recorded.was_negated.then(|| name.clone()));
        let is_number_field = matches!(
            recorded.step.action.targets().first(),
            Some(Target::Element(query)) if query.innermost().role == Some(Role::Incrementor)
        );
        let is_whole = value.parse::<i64>().is_ok_and(|number| number.to_string() == value);
        self.numbers.extend((is_number_field && is_whole).then(|| name.clone()));
        Some(name)
    }

    /// The name that stands for exactly `value`.
    fn name_of(&self, value: &str, is_secret: bool) -> Option<&String> {
        let result = self.results.iter().rfind(|(_, known)| known == value && !is_secret);
        let param =
            self.declared.iter().find(|own| own.value == value && own.is_secret == is_secret);
        result.map(|(name, _)| name).or(param.map(|own| &own.name)).filter(|_| !value.is_empty())
    }

    /// Returns the name that stands for `value`. If there is none, it makes a parameter that is named after `label`.
    pub(super) fn declare(&mut self, label: &str, value: &str, is_secret: bool) -> String {
        if let Some(name) = self.name_of(value, is_secret) {
            return name.clone();
        }
        let label = normalise(label);
        let label = label
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(3)
            .collect::<Vec<_>>()
            .join("_");
        let nameless = tr!("text");
        // A secret's name becomes part of an environment variable's name.
        let stem = if is_secret && (!label.is_ascii() || label.is_empty()) {
            "password"
        } else if template::is_name(&label) && label.chars().count() <= MAX_NAME_CHARS {
            &label
        } else {
            &nameless
        };
        let name = unused_name(stem, |name| {
            let mut taken = self.declared.iter().map(|own| &own.name).chain(&self.reserved);
            taken.any(|taken| taken == name)
        });
        self.declared.push(Declared {
            name: name.clone(),
            value: value.into(),
            is_secret,
            origin: None,
        });
        name
    }

    /// Turns the texts and numbers in `json` into templates.
    pub(super) fn generalise_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.generalise(text),
            Value::Number(number) if let Some(name) = self.name_of(&number.to_string(), false) => {
                *json = template::placeholder(name).into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.generalise_json(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.generalise_json(field))
            }
            _ => {}
        }
    }

    /// `text` as a template, with each value in it replaced by its parameter.
    pub(super) fn generalise(&self, text: &str) -> String {
        let joins = |edge: Option<char>, beside: Option<char>| {
            [edge, beside].iter().all(|c| c.is_some_and(|c| c.is_ascii_alphanumeric()))
        };
        let place = |value: &str| {
            let may_be_part = value.chars().count() >= MIN_PART_CHARS || !value.is_ascii();
            let mut places = text.match_indices(value).map(|(at, _)| at);
            places.find(|&at| {
                (value == text || may_be_part)
                    && !joins(value.chars().next(), text[..at].chars().last())
                    && !joins(value.chars().last(), text[at + value.len()..].chars().next())
            })
        };
        let declared = self.declared.iter().map(|own| (&own.name, &own.value));
        let found = (declared.chain(self.results.iter().map(|(name, value)| (name, value))))
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(name, value)| Some((place(value)?, name, value.len())));
        match found.max_by_key(|&(.., length)| length) {
            Some((at, name, length)) => {
                self.generalise(&text[..at])
                    + &template::placeholder(name)
                    + &self.generalise(&text[at + length..])
            }
            None => template::escape(text),
        }
    }

    /// `text` as a template that holds no secret.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let secrets = self.declared.iter().filter(|own| own.is_secret && !own.value.is_empty());
        secrets.fold(template::escape(text), |text, secret| text.replace(&secret.value, "…"))
    }

    /// `step` as a template. `own` is the parameter for the text that it enters.
    pub(super) fn generalise_step(&self, mut step: Step, own: Option<&str>) -> Step {
        step.action.change_queries(|query| {
            // A text that happens to be a button's or a field's name has nothing to do with it.
            let is_fixed = |role: Role| {
                role.takes_label()
                    || matches!(role, Role::Button | Role::Menu | Role::MenuItem | Role::Tab)
            };
            for selector in query.selectors_mut() {
                let is_fixed = selector.role.is_some_and(is_fixed);
                for text in selector.name.iter_mut().flat_map(|name| name.pieces_mut()) {
                    *text = if is_fixed { template::escape(text) } else { self.generalise(text) };
                }
            }
        });
        match (&mut step.action, own) {
            (Action::Set(_, text) | Action::Type(_, text), Some(name)) => {
                *text = template::placeholder(name) + &text[text.trim_end_matches('\n').len()..];
            }
            (Action::Open(text), _) => *text = template::escape(text),
            (action, _) => {
                action.text_mut().into_iter().for_each(|text| *text = self.generalise(text))
            }
        }
        step
    }

    /// The `params` part of the front matter.
    pub(super) fn declaration(&self) -> String {
        let line =
            |param: &Declared| format!("  {}: {{ {} }}\n", param.name, self.fields_of(param));
        let lines: String = self.declared.iter().map(line).collect();
        if lines.is_empty() { lines } else { format!("params:\n{lines}") }
    }

    fn fields_of(&self, Declared { name, value, is_secret, origin }: &Declared) -> String {
        if *is_secret {
            "secret: true".into()
        } else if let Some(tool) = origin {
            let origin = quote(&format!("The task took this from the answer of {tool}"));
            format!("description: {origin}")
        } else if self.negated.contains(name) {
            let format = if value.contains(',') { ", format: \"0,00\"" } else { "" };
            let typed = quote(value.trim_start_matches('-'));
            format!("default: {typed}, type: number{format}, negate: true")
        } else if self.numbers.contains(name) {
            format!("default: {}, type: number", quote(value))
        } else {
            format!("default: {}{}", quote(value), type_of(value))
        }
    }
}

/// The type and format of a value that is plainly a date or an amount, so that a table may spell it otherwise.
fn type_of(value: &str) -> String {
    static AMOUNT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^-?(0|[1-9][0-9]*)[.,][0-9]{1,2}$"));
    match date_formats_of(value).as_slice() {
        [format] => format!(", type: date, format: {}", quote(format)),
        _ if !AMOUNT.is_match(value) => String::new(),
        _ if value.contains(',') => ", type: number, format: \"0,00\"".into(),
        _ => ", type: number".into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_date_gets_a_format_only_if_its_order_is_plain() {
        let types = ["1/31/2026", "05/01/2026", "-11.50", "007"].map(super::type_of);
        assert_eq!(types, [", type: date, format: \"%-m/%-d/%Y\"", "", ", type: number", ""]);
    }
}
