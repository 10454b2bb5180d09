//! Turns the commands and calls of a task into hints.

use serde_json::Value;

use super::answers::scalars;
use super::params::Params;
use super::step_log::{Called, Request};
use crate::format::{Hint, ToolCall, command};

/// A longer argument is a document, and no parameter.
const MAX_PARAMETER_BYTES: usize = 200;

impl Called {
    /// The command or the tool, as a note names it.
    pub(super) fn name(&self) -> String {
        match &self.request {
            Request::Command(line) => line.split_whitespace().next().unwrap_or_default().into(),
            Request::Tool(call) => call.name(),
        }
    }

    pub(super) fn is_remote(&self) -> bool {
        matches!(self.request, Request::Tool(ToolCall { server: Some(_), .. }))
    }

    /// Makes a parameter of each argument for a server that `varies`.
    pub(super) fn add_parameters(&self, params: &mut Params, varies: impl Fn(&str) -> bool) {
        let Request::Tool(ToolCall { server: Some(_), arguments, .. }) = &self.request else {
            return;
        };
        for (key, value) in arguments.iter().flat_map(|(key, json)| scalars(key, json)) {
            if value.len() <= MAX_PARAMETER_BYTES && varies(&value) {
                params.declare(key, &value, false);
            }
        }
    }

    /// Returns the words and the hint that repeat it, with `result` as the name of its answer.
    pub(super) fn into_step(self, result: Option<String>, params: &Params) -> (String, Hint) {
        match self.request {
            Request::Command(line) => {
                let general = params.generalise(&line);
                let line = if command::check(&general).is_ok() {
                    general
                } else {
                    params.without_secrets(&line)
                };
                (
                    "Run a command.".into(),
                    result.map_or(Hint::Shell(line.clone()), |name| Hint::Output(name, line)),
                )
            }
            Request::Tool(mut call) => {
                let words = match (&call.server, call.arguments.get("path").and_then(Value::as_str))
                {
                    (None, Some(path)) => {
                        format!("{}{} {path}.", call.tool[..1].to_uppercase(), &call.tool[1..])
                    }
                    _ => format!("Call {}.", call.name()),
                };
                call.arguments.values_mut().for_each(|json| params.generalise_json(json));
                (words, Hint::Call(ToolCall { result, ..call }))
            }
        }
    }
}
