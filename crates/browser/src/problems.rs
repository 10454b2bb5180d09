//! The console errors and failed requests of all pages, for a developer who is fixing one.

use std::collections::VecDeque;

use serde_json::Value;

use crate::text;

const MAX_KEPT: usize = 200;
const MAX_CHARS: usize = 500;

#[derive(Default)]
pub(crate) struct Problems {
    newest: VecDeque<String>,
    count: usize,
}

impl Problems {
    pub(crate) fn add(&mut self, problem: &str) {
        let line = deskhand_toolbox::one_line(problem);
        self.newest.truncate(MAX_KEPT - 1);
        self.newest.push_front(line.chars().take(MAX_CHARS).collect());
        self.count += 1;
    }

    /// Those after the first `known` that are still kept, and how many there have been in all.
    pub(crate) fn since(&self, known: usize) -> (Vec<String>, usize) {
        (
            self.newest.iter().take(self.count.saturating_sub(known)).rev().cloned().collect(),
            self.count,
        )
    }
}

/// A value of the page's as its console would print it.
pub(crate) fn describe_value(value: &Value) -> String {
    let property =
        |property: &Value| format!("{}: {}", text(&property["name"]), text(&property["value"]));
    match (&value["value"], value["preview"]["properties"].as_array()) {
        (Value::String(text), _) => text.clone(),
        (Value::Null, Some(properties)) if value["className"] == "Object" => {
            format!("{{{}}}", properties.iter().map(property).collect::<Vec<_>>().join(", "))
        }
        (Value::Null, _) => value["description"].as_str().unwrap_or(text(&value["type"])).into(),
        (other, _) => other.to_string(),
    }
}

/// What a script has thrown, with its stack.
pub(crate) fn describe_exception(details: &Value) -> String {
    match &details["exception"] {
        Value::Null => text(&details["text"]).into(),
        thrown => describe_value(thrown),
    }
}

/// A call of `console.error`, with the place that made it.
pub(crate) fn describe_console_error(call: &Value) -> String {
    let words: Vec<_> = call["args"].as_array().into_iter().flatten().map(describe_value).collect();
    let caller = &call["stackTrace"]["callFrames"][0];
    let line = caller["lineNumber"].as_u64().filter(|_| caller["url"] != "");
    let place = line.map(|line| format!(" ({}:{})", text(&caller["url"]), line + 1));
    format!("console.error: {}{}", words.join(" "), place.unwrap_or_default())
}
