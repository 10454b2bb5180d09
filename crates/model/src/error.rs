//! Classifies failed requests, and gives each kind a message that suggests the fix.

use reqwest::StatusCode;
use serde_json::Value;

/// Phrases with which services report a prompt that exceeds the context.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "prompt is too long",
    "exceeds the context window",
    "maximum context length",
    "exceeds the available context size",
    "range of input length",
    "input token count",
    "exceeded model token limit",
    "greater than the context length",
    "context window exceeds limit",
    "maximum prompt length",
    "reduce the length of the messages",
    "exceed max message tokens",
    "prompt exceeds max length",
    "longer than the model's context length",
];
/// The phrases that the context's size follows in such a report: llama.cpp's, vLLM's and OpenAI's, and LM Studio's.
const CONTEXT_SIZE: &[&str] =
    &["available context size (", "maximum context length is ", "context length of only "];
/// Phrases with which services report a breach of their content policy.
const POLICY: &[&str] = &[
    "content_filter",
    "content_policy",
    "content policy",
    "usage policy",
    "policy_violation",
    "cyber_policy",
    "invalid_prompt",
    "data_inspection_failed",
    "datainspectionfailed",
    "content exists risk",
    "considered high risk",
    "was flagged",
    "sensitive",
    "敏感",
];
/// Alibaba reports its per-minute limit with OpenAI's code for an empty account. These phrases tell the two apart.
const ALIBABA_THROTTLE: &[&str] =
    &["#token-limit", "throttling", "allocated quota exceeded", "aliyun.com", "alibabacloud.com"];
const THROTTLE: &[&str] = &["rate_limit", "rate limit", "overloaded", "too many requests"];

/// A failed request. The string in a variant is the message from the service or the OS.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// The key is wrong or missing.
    #[error("the service rejected the key ({0}). Check api_key")]
    Key(String),
    /// The address or the model's name is wrong.
    #[error("the service has no such model or path ({0}). Check model, base_url and api")]
    NotFound(String),
    /// No connection.
    #[error("cannot reach the service ({0}). Check that it runs, and check base_url")]
    Unreachable(String),
    /// The stream ended before its last event.
    #[error("the reply was cut off ({0}). Try again")]
    Interrupted(String),
    /// The service is overloaded or broken.
    #[error("the service failed ({0}). Try again later")]
    Busy(String),
    /// The service's rate limit was reached.
    #[error("the service is at its limit ({0}). Try again later")]
    Throttled(String),
    /// The service's rules on content forbid the request.
    #[error("the service blocked the request ({0}). Word it differently, or use another model")]
    Blocked(String),
    /// The account is out of credit.
    #[error("the quota is used up ({0}). Add credit, or use another model")]
    Quota(String),
    /// The conversation does not fit.
    #[error(
        "the conversation no longer fits the model's context ({0}). Split the task, or raise the server's context size"
    )]
    Overflow(String),
    /// The response does not follow the protocol.
    #[error("the answer is not a model's stream ({0}). Check base_url and api")]
    InvalidResponse(String),
    /// The model answered the probe with text, and called no tool.
    #[error(
        "it answered, but did not call the tool that it was asked to. Use a larger model, or one trained for tools"
    )]
    NoToolCall,
    /// Any other refusal.
    #[error("the service refused the request ({0})")]
    Rejected(String),
}

impl ModelError {
    /// Whether the settings are at fault.
    pub fn is_misconfiguration(&self) -> bool {
        matches!(self, Self::Key(_) | Self::NotFound(_) | Self::InvalidResponse(_))
    }

    /// The size of the model's context in tokens, if this is an overflow that states it.
    pub fn context_tokens(&self) -> Option<u64> {
        let Self::Overflow(message) = self else { return None };
        let rest = CONTEXT_SIZE.iter().find_map(|phrase| message.split_once(phrase))?.1;
        rest.split_whitespace().next()?.parse().ok()
    }

    pub(crate) fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Unreachable(_) | Self::Interrupted(_) | Self::Busy(_) | Self::Throttled(_)
        )
    }

    pub(crate) fn from_response(status: StatusCode, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
        let message = format!("HTTP {}: {}", status.as_u16(), message_of(&json));
        Self::by_message(body, &message)
            .unwrap_or_else(|| Self::by_status(status.as_u16().into(), message))
    }

    /// An error that arrived inside a stream. A gateway may give the status that it got as the code.
    pub(crate) fn from_event(event: &Value) -> Self {
        let (all, message) = (event.to_string().to_lowercase(), message_of(event));
        Self::by_message(&all, &message).unwrap_or_else(|| match event["error"]["code"].as_u64() {
            Some(status @ 400..600) => Self::by_status(status, message),
            _ if THROTTLE.iter().any(|phrase| all.contains(phrase)) => Self::Throttled(message),
            _ if all.contains("invalid_") => Self::Rejected(message),
            _ => Self::Busy(message),
        })
    }

    fn by_status(status: u64, message: String) -> Self {
        match status {
            401 | 403 => Self::Key(message),
            402 => Self::Quota(message),
            404 | 405 => Self::NotFound(message),
            413 => Self::Overflow(message),
            429 | 529 => Self::Throttled(message),
            408 | 409 | 500.. => Self::Busy(message),
            _ => Self::Rejected(message),
        }
    }

    fn by_message(body: &str, message: &str) -> Option<Self> {
        let body = body.to_lowercase().replace("case-sensitive", "").replace("case sensitive", "");
        let holds = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        let is_quota = holds(&["insufficient_quota", "credit balance", "insufficient balance"]);
        let kind = match () {
            () if holds(OVERFLOW) => Self::Overflow,
            () if is_quota && holds(ALIBABA_THROTTLE) && !holds(&["free "]) => Self::Throttled,
            () if is_quota => Self::Quota,
            () if holds(POLICY) => Self::Blocked,
            () if holds(&["incorrect api key"]) => Self::Key,
            () if holds(&[
                "model_not_found",
                "model not found",
                "invalid_model",
                "not a valid model",
            ]) =>
            {
                Self::NotFound
            }
            () => return None,
        };
        Some(kind(message.into()))
    }

    /// Masks `key` in the message, because some services echo the key that they reject.
    pub(crate) fn mask_key(mut self, key: &str) -> Self {
        let (Self::Key(message)
        | Self::NotFound(message)
        | Self::Unreachable(message)
        | Self::Interrupted(message)
        | Self::Busy(message)
        | Self::Throttled(message)
        | Self::Blocked(message)
        | Self::Quota(message)
        | Self::Overflow(message)
        | Self::InvalidResponse(message)
        | Self::Rejected(message)) = &mut self
        else {
            return self;
        };
        if key.len() >= crate::Secret::MIN_LENGTH {
            *message = message.replace(key, "[key]");
        }
        self
    }
}

/// The human-readable message in an error body, on one line of at most 400 characters.
pub(crate) fn message_of(body: &Value) -> String {
    let places =
        [&body["error"]["message"], &body["error"], &body["message"], &body["detail"], body];
    let text =
        places.into_iter().find_map(Value::as_str).map_or_else(|| body.to_string(), String::from);
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_transient_errors_are_retried() {
        let error =
            |status, body| ModelError::from_response(StatusCode::from_u16(status).unwrap(), body);
        assert!(error(529, "overloaded").is_transient() && error(429, "slow down").is_transient());
        let quota = error(429, r#"{"error":{"code":"insufficient_quota","message":"Pay up"}}"#);
        assert_eq!(quota, ModelError::Quota("HTTP 429: Pay up".into()));
        assert!(matches!(error(400, "Prompt is too long"), ModelError::Overflow(_)));
        let full = "request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it";
        assert_eq!(error(400, full).context_tokens(), Some(8192));
        let of_a_minute =
            r#"{"error":{"code":"insufficient_quota","message":"See error-code#token-limit"}}"#;
        assert!(matches!(error(429, of_a_minute), ModelError::Throttled(_)));
        let blocked =
            serde_json::json!({"error": {"code": "data_inspection_failed", "message": "No"}});
        assert_eq!(ModelError::from_event(&blocked), ModelError::Blocked("No".into()));
        assert!(!quota.is_transient() && !error(400, "bad").is_transient());
    }
}
