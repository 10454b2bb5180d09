//! The JSON around every answer.

use deskhand_desktop::Receipt;
use deskhand_toolbox::{Code, Delivery, ToolError};
use serde_json::{Value, json};

const CONTRACT: &str = "2.7";

pub(super) type Outcome<T = Value> = Result<T, CommandError>;

#[derive(Debug, Clone)]
pub(super) struct CommandError {
    pub code: String,
    pub message: String,
    pub delivery: Delivery,
    pub details: Option<Box<Value>>,
}

pub(super) fn failure(code: impl ToString, message: impl Into<String>) -> CommandError {
    let (code, message) = (code.to_string(), message.into());
    CommandError { code, message, delivery: Delivery::NotDelivered, details: None }
}

pub(super) fn invalid(message: impl Into<String>) -> CommandError {
    failure(Code::InvalidArgs, message)
}

pub(super) fn unsupported(message: impl Into<String>) -> CommandError {
    failure(Code::PlatformNotSupported, message)
}

pub(super) fn needs_headed(what: &str) -> CommandError {
    let why = "since it uses the user's pointer, keyboard, focus or clipboard";
    failure(Code::PolicyDenied, format!("{what} needs --headed, {why}."))
}

impl CommandError {
    pub(super) fn with_details(self, details: Value) -> Self {
        Self { details: Some(details.into()), ..self }
    }

    pub(super) fn with_delivery(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }

    pub(super) fn is(&self, code: Code) -> bool {
        self.code == code.to_string()
    }

    /// Returns a suggestion for what to do next, and the name of that recovery strategy for programs.
    fn advice(&self) -> Option<(&'static str, &'static str)> {
        Some(match self.code.as_str() {
            "STALE_REF" | "SNAPSHOT_NOT_FOUND" => {
                ("Take a new snapshot, and use its refs.", "refresh_snapshot_then_retry_original")
            }
            "POLICY_DENIED" => (
                "Ask the user before you add --headed or --force.",
                "request_explicit_policy_then_retry_original",
            ),
            "TIMEOUT" | "APP_UNRESPONSIVE" => {
                ("Look at the app's state first.", "inspect_state_then_retry_original")
            }
            _ => return None,
        })
    }
}

impl From<ToolError> for CommandError {
    fn from(error: ToolError) -> Self {
        let code = if error.code == Code::NotFound { Code::InvalidArgs } else { error.code };
        failure(code, error.message).with_delivery(error.delivery.unwrap_or_default())
    }
}

impl From<clap::Error> for CommandError {
    fn from(error: clap::Error) -> Self {
        let text = error.to_string();
        let reason = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        invalid(deskhand_toolbox::one_line(reason))
    }
}

impl From<std::io::Error> for CommandError {
    fn from(error: std::io::Error) -> Self {
        let advice = "Set DESKHAND_HOME to one that you can write.";
        failure("INTERNAL", format!("Deskhand's data folder failed: {error}. {advice}"))
    }
}

/// Builds a JSON object from parts.
pub(super) trait Fields {
    /// Appends the fields of `more` that the object lacks.
    fn and(self, more: Value) -> Value;
}

impl Fields for Value {
    fn and(mut self, more: Value) -> Value {
        if let (Some(fields), Value::Object(more)) = (self.as_object_mut(), more) {
            for (key, value) in more {
                fields.entry(key).or_insert(value);
            }
        }
        self
    }
}

pub(super) fn wrap(command: &str, outcome: &Outcome) -> Value {
    let envelope = json!({"version": CONTRACT, "ok": outcome.is_ok(), "command": command});
    let failure = match outcome {
        Ok(data) => return envelope.and(json!({"data": data})),
        Err(failure) => failure,
    };
    let is_safe = failure.delivery == Delivery::NotDelivered;
    let mut error = json!({"code": failure.code, "message": failure.message});
    if let Some((suggestion, strategy)) = failure.advice() {
        error["suggestion"] = suggestion.into();
        error["recovery"] = json!({
            "strategy": strategy, "retryable": is_safe,
            "requires_fresh_snapshot": !failure.is(Code::PolicyDenied),
        });
    }
    if let Some(details) = &failure.details {
        error["details"] = json!(details);
    }
    error["disposition"] =
        json!({"delivery": failure.delivery, "retry": if is_safe { "safe" } else { "unsafe" }});
    envelope.and(json!({"error": error}))
}

/// Builds the report on an action. The action counts as verified if it can be verified and the engine added no note.
pub(super) fn report(action: &str, receipt: &Receipt, is_verifiable: bool) -> Value {
    let verified = is_verifiable && receipt.note.is_none();
    let (delivery, retry) = match (receipt.sent, verified) {
        (false, _) => ("not_delivered", "safe"),
        (true, true) => ("delivered_verified", "unsafe"),
        (true, false) => ("delivered_unverified", "unsafe"),
    };
    let mut report =
        json!({"action": action, "disposition": {"delivery": delivery, "retry": retry}});
    if receipt.sent {
        let mechanism = if receipt.used_real_input { "physical_synthetic" } else { "semantic_api" };
        report["steps"] = json!([{"label": action, "mechanism": mechanism, "outcome": "succeeded", "verified": verified}]);
    }
    if let Some(note) = &receipt.note {
        report["details"] = json!({"note": note});
    }
    report
}
