use std::time::Duration;

use serde::Deserialize;

/// How the desktop is driven.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// When the real pointer and keyboard are used.
    pub real_input: RealInput,
    /// The least time between two real clicks.
    pub click_interval: Duration,
    /// The time for each typed character. With none, text goes as fast as the app reads.
    pub typing_pace: Option<Duration>,
}

/// When the real pointer and keyboard are used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RealInput {
    /// Where the accessibility action is missing, or provably had no effect.
    #[default]
    WhenNeeded,
    /// A step that needs them fails.
    Never,
    /// For every click and all text.
    Always,
}
