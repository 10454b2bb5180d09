//! Finds the values that a task took from the answer of a command or a call, so that a script takes them from there too.

use std::collections::HashMap;

use deskhand_step::{Action, Fields};
use serde_json::Value;
use serde_json::value::RawValue;

use super::params::{MIN_PART_CHARS, occurs_in, unused_name};
use super::step_log::{Called, Entry, Request};
use crate::fields;
use crate::format::{Hint, template};

/// A longer answer is a document that was read, and no value.
const MAX_VALUE_BYTES: usize = 1000;

/// An answer that later entries use.
pub(super) struct UsedAnswer {
    /// The name that the answer gets.
    pub name: String,
    /// Each placeholder's name, and the value that it had.
    pub values: Vec<(String, String)>,
}

/// The texts and numbers in `json`, each with its key.
pub(super) fn scalars<'a>(key: &'a str, json: &'a Value) -> Vec<(&'a str, String)> {
    match json {
        Value::String(text) => vec![(key, text.clone())],
        Value::Number(number) => vec![(key, number.to_string())],
        Value::Array(items) => items.iter().flat_map(|item| scalars(key, item)).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| scalars(key, field)).collect()
        }
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

/// The texts that `entry` sent, each with the name of its argument.
fn inputs(entry: &Entry) -> Vec<(&str, String)> {
    match entry {
        Entry::Call(Called { request: Request::Tool(call), .. }) => {
            let all = call.arguments.iter().flat_map(|(key, json)| scalars(key, json));
            // The text that `edit` replaces only marks a place in the file that was read.
            all.filter(|(key, _)| call.server.is_some() || *key != "old").collect()
        }
        Entry::Call(Called { request: Request::Command(line), .. }) => vec![("", line.clone())],
        Entry::Step(recorded)
            if !recorded.is_secret && !matches!(recorded.step.action, Action::Open(_)) =>
        {
            let text = Fields::from(recorded.step.clone()).value;
            text.map(|text| ("", text.trim_end_matches('\n').into())).into_iter().collect()
        }
        Entry::Hint(Hint::Run(_, params)) => {
            params.iter().map(|(key, text)| (&**key, text.clone())).collect()
        }
        _ => Vec::new(),
    }
}

/// Adds the fields of `json` to `found`, each with its path. One item of several was chosen by a judgement that a
/// script cannot repeat, so it is left out.
fn collect_fields(path: String, json: &RawValue, found: &mut Vec<(String, String)>) {
    if let Ok(fields) = serde_json::from_str::<indexmap::IndexMap<String, &RawValue>>(json.get()) {
        let named = fields.into_iter().filter(|(key, _)| !key.contains(['{', '}', '"', '\\']));
        named.for_each(|(key, field)| collect_fields(format!("{path}.{key}"), field, found));
    } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json.get()) {
        if let [only] = items[..] {
            collect_fields(path + ".0", only, found);
        }
    } else if !matches!(json.get(), "true" | "false") {
        found.push((path, fields::text_of(json)));
    }
}

/// The values in the answer of `called`. A value that occurs twice is left out, since either place may be meant.
fn values_in(called: &Called) -> Vec<(String, String)> {
    let (answer, mut found) = (called.answer.trim_end_matches(['\r', '\n']), Vec::new());
    let data = called.data.as_ref().map(ToString::to_string);
    let json = [Some(answer), data.as_deref()]
        .into_iter()
        .flatten()
        .filter(|text| text.starts_with(['{', '[']));
    match json.filter_map(|text| serde_json::from_str(text).ok()).next() {
        Some(json) => collect_fields(String::new(), json, &mut found),
        None => found.push((String::new(), answer.into())),
    }
    let mut counts = HashMap::new();
    found.iter().for_each(|(_, value)| *counts.entry(value.clone()).or_insert(0) += 1);
    found.retain(|(_, value)| counts[value] == 1 && (1..=MAX_VALUE_BYTES).contains(&value.len()));
    found
}

/// Whether the argument `key` took `text` from the field at `path`. A short value or a word may be equal by chance.
fn is_taken((key, text): &(&str, String), (path, value): &(String, String)) -> bool {
    let field = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    match value.chars().count() >= MIN_PART_CHARS {
        true => {
            text == value
                || (value.contains(|c: char| c.is_ascii_digit()) && occurs_in(value, text))
        }
        false => text == value && key.to_lowercase().ends_with(&field),
    }
}

/// Returns the answers that later entries use, each by the index of the entry that got it.
pub(super) fn find_used(task: &str, entries: &[Entry]) -> HashMap<usize, UsedAnswer> {
    let (mut used, mut wanted) = (HashMap::<usize, UsedAnswer>::new(), Vec::new());
    for (index, entry) in entries.iter().enumerate().rev() {
        if let Entry::Call(called) = entry {
            // An answer may repeat what the task or an earlier step has said.
            let is_new = |value: &str| {
                let mut earlier = entries[..=index].iter().flat_map(inputs);
                !occurs_in(value, task) && !earlier.any(|(_, text)| occurs_in(value, &text))
            };
            let mut values = values_in(called);
            values.retain(|value| {
                wanted.iter().any(|input| is_taken(input, value)) && is_new(&value.1)
            });
            if !values.is_empty() {
                wanted.retain(|(_, text)| values.iter().all(|(_, value)| value != text));
                let name = name_for(called, |name| used.values().any(|answer| answer.name == name));
                values.iter_mut().for_each(|(path, _)| path.insert_str(0, &name));
                used.insert(index, UsedAnswer { name, values });
            }
        }
        if entry.is_repeated() || used.contains_key(&index) {
            wanted.extend(inputs(entry));
        }
    }
    used
}

fn name_for(called: &Called, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = match &called.request {
        Request::Tool(call) => call.tool.trim_start_matches("get_").replace('-', "_") + "_result",
        Request::Command(_) => "output".into(),
    };
    unused_name(if template::is_name(&stem) { &stem } else { "result" }, is_taken)
}
