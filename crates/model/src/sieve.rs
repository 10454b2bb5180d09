//! Telling a reply's words from the `<think>` block and the calls that some models write among them.

use crate::Progress;
use crate::wire::Sink;

const THINK: &str = "<think>";
const THOUGHT: &str = "</think>";

/// `text` without the reasoning at its start. Where the server has written the opening tag for the
/// model, only the closing one is there, on a line of its own.
pub(crate) fn after_thinking(text: &str) -> &str {
    match text.split_once(THOUGHT) {
        Some((before, after))
            if before.trim_start().starts_with(THINK)
                || before.ends_with('\n') && !before.contains(THINK) =>
        {
            after.trim_start()
        }
        None if text.trim_start().starts_with(THINK) => "",
        _ => text,
    }
}

/// Passes on a stream's text as soon as it is known what it is.
#[derive(Default)]
pub(crate) struct Sieve {
    /// Whether text that may be the start of a call waits for the end.
    holds_calls: bool,
    phase: Phase,
    waiting: String,
    shown: String,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Start,
    Thinking,
    Words,
    Held,
}

impl Sieve {
    pub(crate) fn new(holds_calls: bool) -> Self {
        Self { holds_calls, ..Self::default() }
    }

    pub(crate) fn pass(&mut self, news: Progress<'_>, sink: &mut Sink<'_>) {
        match news {
            Progress::Text(delta) => self.feed(delta, sink),
            Progress::Retry(..) => {
                *self = Self::new(self.holds_calls);
                sink(news);
            }
            Progress::Reasoning(_) => sink(news),
        }
    }

    fn feed(&mut self, delta: &str, sink: &mut Sink<'_>) {
        self.waiting += delta;
        if self.phase == Phase::Start {
            self.phase = match self.waiting.trim_start() {
                start if start.starts_with(THINK) => Phase::Thinking,
                start if THINK.starts_with(start) => return,
                _ => Phase::Words,
            };
            self.waiting = self.waiting.trim_start().trim_start_matches(THINK).into();
        }
        if self.phase == Phase::Thinking {
            let end = self.waiting.find(THOUGHT);
            let sure = end.unwrap_or(
                self.waiting.floor_char_boundary(self.waiting.len().saturating_sub(THOUGHT.len())),
            );
            sink(Progress::Reasoning(self.waiting.drain(..sure).as_str()));
            if end.is_some() {
                (self.phase, self.waiting) = (Phase::Words, self.waiting[THOUGHT.len()..].into());
            }
        }
        if self.phase == Phase::Words {
            let waiting = std::mem::take(&mut self.waiting);
            let words = if self.shown.is_empty() { waiting.trim_start() } else { &waiting };
            let call = words.find(['<', '{', '`', '[']).filter(|_| self.holds_calls);
            let words = &words[..call.unwrap_or(words.len())];
            self.phase = if call.is_some() { Phase::Held } else { Phase::Words };
            self.shown += words;
            sink(Progress::Text(words));
        }
    }

    /// Passes on what was held back of `words`, which are all that the reply says.
    pub(crate) fn finish(self, words: &str, sink: &mut Sink<'_>) {
        sink(Progress::Text(words.trim_start().strip_prefix(&self.shown).unwrap_or_default()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_and_calls_are_not_words_wherever_the_stream_is_cut() {
        let text = " <think>也许 {x}</think>\n好的。{\"name\": 1}";
        for (cut, _) in text.char_indices() {
            let (mut sieve, mut words, mut thoughts) =
                (Sieve::new(true), String::new(), String::new());
            let mut sink = |news: Progress<'_>| match news {
                Progress::Text(more) => words += more,
                Progress::Reasoning(more) => thoughts += more,
                Progress::Retry(..) => {}
            };
            [&text[..cut], &text[cut..]]
                .into_iter()
                .for_each(|piece| sieve.pass(Progress::Text(piece), &mut sink));
            sieve.finish("好的。再见", &mut sink);
            assert_eq!((words.as_str(), thoughts.as_str()), ("好的。再见", "也许 {x}"));
        }
        assert_eq!(
            [text, "hm\n</think>\nyes", "write </think> there"]
                .map(|text| &after_thinking(text)[..3]),
            ["好", "yes", "wri"]
        );
    }
}
