//! Noticing that a model goes round in circles.

use std::collections::HashMap;

use deskhand_model::{ToolCall, ToolResult};
use deskhand_toolbox::digest;
use serde_json::Value;

/// At this many repeats the model is told.
pub(crate) const TELL_AT: u32 = 2;
/// At this many the task stops.
pub(crate) const STOP_AT: u32 = 5;

/// How often each call has come back with the same result, since anything new happened. So running
/// the same failing test after each edit is no loop, and going back and forth between two screens is.
#[derive(Default)]
pub(crate) struct Loops {
    repeats: HashMap<u128, u32>,
}

impl Loops {
    /// Notes a call, and returns how often it has been repeated so.
    pub(crate) fn note(&mut self, call: &ToolCall, result: &ToolResult) -> u32 {
        let mut arguments: Value = serde_json::from_str(&call.arguments)
            .unwrap_or_else(|_| call.arguments.as_str().into());
        // New words for the same steps are the same steps.
        arguments.as_object_mut().and_then(|fields| fields.shift_remove("intent"));
        let deed = digest(
            serde_json::json!([call.name, arguments, result.text, result.images])
                .to_string()
                .as_bytes(),
        );
        // Waiting on a job is not a circle.
        if let Some(repeats) =
            self.repeats.get_mut(&deed).filter(|_| call.name != "job" || result.is_error)
        {
            *repeats += 1;
            return *repeats;
        }
        self.repeats.values_mut().for_each(|repeats| *repeats = 0);
        *self.repeats.entry(deed).or_default()
    }
}
