//! The error that a tool call returns.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A failure that the caller can act on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct ToolError {
    /// The kind of failure, for programs.
    pub code: Code,
    /// The cause, then the next step.
    pub message: String,
    /// Whether input reached an app, for calls that send any.
    pub delivery: Option<Delivery>,
    /// Whether it was refused only because the real pointer and keyboard are forbidden.
    pub needs_real_input: bool,
    /// See [`crate::Output::data`].
    pub data: Option<Box<serde_json::Value>>,
}

/// A kind of failure. Programs match on these names, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    /// There is no tool with that name.
    UnknownTool,
    /// The arguments do not match what the tool accepts.
    InvalidArgs,
    /// A safety rule refused the call, or the user did not approve it.
    PolicyDenied,
    /// The operating system refused the call.
    PermDenied,
    /// The file or program does not exist, or the file does not contain the text.
    NotFound,
    /// No app has that name.
    AppNotFound,
    /// The app has no such window.
    WindowNotFound,
    /// No element matches the target.
    ElementNotFound,
    /// The element that the ref named no longer exists. Read the window again to get a new ref.
    StaleRef,
    /// Several things match, and the call needs exactly one.
    AmbiguousTarget,
    /// The action was attempted, and it failed.
    ActionFailed,
    /// The element does not support that action.
    ActionNotSupported,
    /// This desktop or operating system does not support that action.
    PlatformNotSupported,
    /// The app is not responding.
    AppUnresponsive,
    /// What the call was waiting for did not happen in time.
    Timeout,
    /// The user stopped the work, for example with the stop key.
    Stopped,
}

/// Whether input reached the app, which decides whether a retry is safe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// No input was sent, so it is safe to retry the step.
    #[default]
    NotDelivered,
    /// Input was sent and may have arrived. Look at the app before you retry.
    DeliveryUncertain,
    /// The input arrived, but its effect could not be confirmed. Look at the app before you retry.
    DeliveredUnverified,
}

impl ToolError {
    /// A failure with a message that names the cause and the next step.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), delivery: None, needs_real_input: false, data: None }
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

impl fmt::Display for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotDelivered => "This step's input was not sent, so it is safe to retry.",
            Self::DeliveryUncertain => "This step's input may have arrived: look before you retry.",
            Self::DeliveredUnverified => "This step's input arrived: look before you retry.",
        })
    }
}
