//! The modes, which set how much runs without a question.

use serde::{Deserialize, Serialize};

/// How much runs without a question. The modes are ordered from the strictest to the freest.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    /// Only reading and looking run, and all else is refused.
    Plan,
    /// Changes and commands ask.
    #[default]
    Ask,
    /// Edits in the workspace run unasked, and so do commands that the sandbox isolates.
    Auto,
}

impl Mode {
    /// Every mode, in the order that they are offered.
    pub const ALL: [Self; 3] = [Self::Ask, Self::Auto, Self::Plan];

    /// The mode after this one in [`Self::ALL`], for a key that steps through them.
    pub fn next(self) -> Self {
        match self {
            Self::Ask => Self::Auto,
            Self::Auto => Self::Plan,
            Self::Plan => Self::Ask,
        }
    }
}
