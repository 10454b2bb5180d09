//! Telling a paste from typing by its speed. A Windows console does not mark one, so each of its lines would be sent.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use deskhand_toolbox::lock;

/// No hand types this fast.
const GAP: Duration = Duration::from_millis(8);
/// An input method gives a whole word at once, but seldom a longer one.
const PASTED_CHARS: usize = 8;

/// When the last character came, and how many came hard on each other up to it.
#[derive(Default)]
pub struct Bursts(Mutex<Option<(Instant, usize)>>);

impl Bursts {
    fn length(&self) -> usize {
        lock(&self.0).filter(|(at, _)| at.elapsed() < GAP).map_or(0, |(_, count)| count)
    }
}

impl reedline::PasteBurstHook for Bursts {
    fn on_char(&self, _: char) {
        let count = self.length() + 1;
        *lock(&self.0) = Some((Instant::now(), count));
    }

    fn enter_is_newline(&self) -> bool {
        self.length() > 1
    }

    fn is_burst_active(&self) -> bool {
        self.length() >= PASTED_CHARS
    }

    fn poll_timeout(&self) -> Duration {
        GAP / 2
    }

    fn settle(&self) {}

    fn resolve_burst(&self, _: &str) -> Option<String> {
        None
    }
}
