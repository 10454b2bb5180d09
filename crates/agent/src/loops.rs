//! Detects a model that keeps repeating a call.

use std::collections::{HashMap, HashSet};

use deskhand_model::{ToolCall, ToolResult};
use deskhand_toolbox::{ToolKind, digest};
use serde_json::Value;

/// After this many repeats, the model is warned.
pub(crate) const WARN_AT: u32 = 2;
/// After this many repeats, the user is asked whether to go on. Without a yes, the task stops.
pub(crate) const STOP_AT: u32 = 5;

/// Counts how often each call has returned the same result, and resets at any new call or result. So rerunning a
/// failing test after each edit is not a loop, but switching back and forth between two screens is.
#[derive(Default)]
pub(crate) struct LoopDetector {
    seen: HashSet<u128>,
    /// The counts since the last new call or result.
    repeats: HashMap<u128, u32>,
}

impl LoopDetector {
    /// Records a call, and returns how often it has been repeated with this result.
    pub(crate) fn note(&mut self, call: &ToolCall, kind: ToolKind, result: &ToolResult) -> u32 {
        let mut arguments: Value = serde_json::from_str(&call.arguments)
            .unwrap_or_else(|_| call.arguments.as_str().into());
        // The same steps with a reworded intent are still a repeat.
        if let Value::Object(fields) = &mut arguments {
            fields.shift_remove("intent");
        }
        let key = digest(
            serde_json::json!([call.name, arguments, result.text, result.images])
                .to_string()
                .as_bytes(),
        );
        // Polling a background job is not a loop.
        if self.seen.insert(key) || kind == ToolKind::Poll && !result.is_error {
            self.repeats.clear();
            return 0;
        }
        let repeats = self.repeats.entry(key).or_default();
        *repeats += 1;
        *repeats
    }
}
