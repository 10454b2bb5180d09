//! Why a request failed, in words that lead to the fix.

use reqwest::StatusCode;
use serde_json::Value;

/// How services word a prompt that does not fit.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "prompt is too long",
    "exceeds the context window",
    "maximum context length",
    "exceeds the available context size",
    "range of input length",
    "input token count",
];

/// A failed request. Each variant holds the service's own words, or the OS's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// The key is wrong or missing.
    #[error("the service rejected the key ({0}). Check api_key")]
    Key(String),
    /// The address or the model's name is wrong.
    #[error("the service has no such model or path ({0}). Check model, base_url and api")]
    Missing(String),
    /// No connection.
    #[error("cannot reach the service ({0}). Check that it runs, and check base_url")]
    Unreachable(String),
    /// The stream ended before its last event.
    #[error("the reply was cut off ({0}). Try again")]
    Cut(String),
    /// The service is overloaded or broken.
    #[error("the service failed ({0}). Try again later")]
    Busy(String),
    /// The account is out of credit.
    #[error("the quota is used up ({0}). Add credit, or use another model")]
    Quota(String),
    /// The conversation does not fit.
    #[error(
        "the conversation no longer fits the model's context ({0}). Split the task, or raise the server's context size"
    )]
    Overflow(String),
    /// The answer is not in the protocol.
    #[error("the answer is not a model's stream ({0}). Check base_url and api")]
    Garbled(String),
    /// The model talks, and calls no tool.
    #[error(
        "it answered, but did not call the tool that it was asked to. Use a larger model, or one trained for tools"
    )]
    Mute,
    /// Any other refusal.
    #[error("the service refused the request ({0})")]
    Rejected(String),
}

impl ModelError {
    /// Whether the settings are at fault.
    pub fn is_misconfiguration(&self) -> bool {
        matches!(self, Self::Key(_) | Self::Missing(_) | Self::Garbled(_))
    }

    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Cut(_) | Self::Busy(_))
    }

    pub(crate) fn from_response(status: StatusCode, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
        let words = format!("HTTP {}: {}", status.as_u16(), words_of(&json));
        Self::by_wording(body, &words).unwrap_or(match status.as_u16() {
            401 | 403 => Self::Key(words),
            402 => Self::Quota(words),
            404 | 405 => Self::Missing(words),
            413 => Self::Overflow(words),
            408 | 409 | 429 | 500.. => Self::Busy(words),
            _ => Self::Rejected(words),
        })
    }

    /// An error that arrived inside a stream, and so has no status.
    pub(crate) fn from_event(event: &Value) -> Self {
        let (all, words) = (event.to_string(), words_of(event));
        let lasting = all.contains("invalid_");
        Self::by_wording(&all, &words).unwrap_or(if lasting {
            Self::Rejected(words)
        } else {
            Self::Busy(words)
        })
    }

    fn by_wording(body: &str, words: &str) -> Option<Self> {
        let body = body.to_lowercase();
        if OVERFLOW.iter().any(|phrase| body.contains(phrase)) {
            Some(Self::Overflow(words.into()))
        } else if body.contains("insufficient_quota") || body.contains("credit balance") {
            Some(Self::Quota(words.into()))
        } else {
            None
        }
    }

    /// Some services repeat the key that they reject.
    pub(crate) fn without(mut self, key: &str) -> Self {
        let (Self::Key(words)
        | Self::Missing(words)
        | Self::Unreachable(words)
        | Self::Cut(words)
        | Self::Busy(words)
        | Self::Quota(words)
        | Self::Overflow(words)
        | Self::Garbled(words)
        | Self::Rejected(words)) = &mut self
        else {
            return self;
        };
        if key.len() >= crate::Secret::MIN_LENGTH {
            *words = words.replace(key, "[key]");
        }
        self
    }
}

/// The human part of an error body, on one short line.
pub(crate) fn words_of(body: &Value) -> String {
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
    fn only_passing_faults_are_retried() {
        let error =
            |status, body| ModelError::from_response(StatusCode::from_u16(status).unwrap(), body);
        assert!(error(529, "overloaded").is_transient() && error(429, "slow down").is_transient());
        let quota = error(429, r#"{"error":{"code":"insufficient_quota","message":"Pay up"}}"#);
        assert_eq!(quota, ModelError::Quota("HTTP 429: Pay up".into()));
        assert!(matches!(error(400, "Prompt is too long"), ModelError::Overflow(_)));
        assert!(!quota.is_transient() && !error(400, "bad").is_transient());
    }
}
