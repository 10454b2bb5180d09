//! Detects a paste by its speed. A Windows console does not mark pastes, so each pasted line would be sent.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use deskhand_toolbox::lock;

use super::paste::Pastes;

/// Characters that arrive closer together than this were not typed by hand.
const BURST_GAP: Duration = Duration::from_millis(8);
/// The shortest burst that counts as a paste. An input method sends a word at once, but seldom one this long.
const PASTED_CHARS: usize = 8;

pub struct PasteDetector {
    /// The arrival time of the last character, and the length of the burst that it ends.
    last: Mutex<Option<(Instant, usize)>>,
    pastes: Pastes,
}

impl PasteDetector {
    pub fn new(pastes: Pastes) -> Self {
        Self { last: Mutex::default(), pastes }
    }

    fn length(&self) -> usize {
        lock(&self.last).filter(|(at, _)| at.elapsed() < BURST_GAP).map_or(0, |(_, count)| count)
    }
}

impl reedline::PasteBurstHook for PasteDetector {
    fn on_char(&self, _: char) {
        let count = self.length() + 1;
        *lock(&self.last) = Some((Instant::now(), count));
    }

    fn enter_is_newline(&self) -> bool {
        self.length() > 1
    }

    fn is_burst_active(&self) -> bool {
        self.length() >= PASTED_CHARS
    }

    fn poll_timeout(&self) -> Duration {
        BURST_GAP / 2
    }

    fn settle(&self) {}

    fn resolve_burst(&self, text: &str) -> Option<String> {
        Some(self.pastes.fold(text))
    }
}
