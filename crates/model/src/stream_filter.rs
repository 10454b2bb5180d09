//! Separates a reply's text from the `<think>` block and the tool calls that some models write inline.

use crate::Progress;
use crate::text_calls::OPEN;
use crate::wire::Sink;

const THINK_OPEN: &str = "<think>";
const THINK_CLOSE: &str = "</think>";

/// `text` without the reasoning at its start. Where the server has written the opening tag for the
/// model, only the closing one is there, on a line of its own.
pub(crate) fn after_thinking(text: &str) -> &str {
    match text.split_once(THINK_CLOSE) {
        Some((before, after))
            if before.trim_start().starts_with(THINK_OPEN)
                || before.ends_with('\n') && !before.contains(THINK_OPEN) =>
        {
            after.trim_start()
        }
        None if text.trim_start().starts_with(THINK_OPEN) => "",
        _ => text,
    }
}

/// Classifies streamed text as reasoning, answer or a possible call, and forwards each piece once that is certain.
#[derive(Default)]
pub(crate) struct StreamFilter {
    /// Whether calls are expected in the text, so that any bracket may start one.
    is_prompted: bool,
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

impl StreamFilter {
    pub(crate) fn new(is_prompted: bool) -> Self {
        Self { is_prompted, ..Self::default() }
    }

    pub(crate) fn pass(&mut self, update: Progress<'_>, sink: &mut Sink<'_>) {
        match update {
            Progress::Text(delta) => self.feed(delta, sink),
            Progress::Retry(..) => {
                *self = Self::new(self.is_prompted);
                sink(update);
            }
            Progress::Reasoning(_) => sink(update),
        }
    }

    fn feed(&mut self, delta: &str, sink: &mut Sink<'_>) {
        self.waiting += delta;
        if self.phase == Phase::Start {
            self.phase = match self.waiting.trim_start() {
                start if start.starts_with(THINK_OPEN) => Phase::Thinking,
                start if THINK_OPEN.starts_with(start) => return,
                _ => Phase::Words,
            };
            self.waiting = self.waiting.trim_start().trim_start_matches(THINK_OPEN).into();
        }
        if self.phase == Phase::Thinking {
            let end = self.waiting.find(THINK_CLOSE);
            let sure = end.unwrap_or(
                self.waiting
                    .floor_char_boundary(self.waiting.len().saturating_sub(THINK_CLOSE.len())),
            );
            sink(Progress::Reasoning(self.waiting.drain(..sure).as_str()));
            if end.is_some() {
                (self.phase, self.waiting) =
                    (Phase::Words, self.waiting[THINK_CLOSE.len()..].into());
            }
        }
        if self.phase == Phase::Words {
            let waiting = std::mem::take(&mut self.waiting);
            let words = if self.shown.is_empty() { waiting.trim_start() } else { &waiting };
            let call = self.start_of_call(words);
            let (words, rest) = words.split_at(call.unwrap_or(words.len()));
            if !self.is_prompted && rest.len() < OPEN.len() && OPEN.starts_with(rest) {
                self.waiting = rest.into();
            } else if call.is_some() {
                self.phase = Phase::Held;
            }
            self.shown += words;
            sink(Progress::Text(words));
        }
    }

    /// Where in `words` a call may start. From there on, the text is held back until the reply ends.
    fn start_of_call(&self, words: &str) -> Option<usize> {
        if self.is_prompted {
            return words.find(['<', '{', '`', '[']);
        }
        if self.shown.is_empty() && (words.starts_with('{') || words.starts_with("```json")) {
            return Some(0);
        }
        let mut tags = words.match_indices('<').map(|(at, _)| at);
        tags.find(|&at| words[at..].starts_with(OPEN) || OPEN.starts_with(&words[at..]))
    }

    /// Forwards the part of `words`, the reply's final text, that was held back.
    pub(crate) fn finish(self, words: &str, sink: &mut Sink<'_>) {
        sink(Progress::Text(words.trim_start().strip_prefix(&self.shown).unwrap_or_default()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beside_native_calls_only_a_tagged_call_is_held_back() {
        let text = "If a < b, use {x}. <tool_call>{}</tool_call>";
        for cut in 0..text.len() {
            let (mut filter, mut words) = (StreamFilter::new(false), String::new());
            for piece in [&text[..cut], &text[cut..]] {
                filter.pass(Progress::Text(piece), &mut |update| {
                    if let Progress::Text(more) = update {
                        words += more;
                    }
                });
            }
            assert_eq!(words, "If a < b, use {x}. ");
        }
    }

    #[test]
    fn thoughts_and_calls_are_not_words_wherever_the_stream_is_cut() {
        let text = " <think>也许 {x}</think>\n好的。{\"name\": 1}";
        for (cut, _) in text.char_indices() {
            let mut filter = StreamFilter::new(true);
            let mut words = String::new();
            let mut thoughts = String::new();
            let mut sink = |update: Progress<'_>| match update {
                Progress::Text(more) => words += more,
                Progress::Reasoning(more) => thoughts += more,
                Progress::Retry(..) => {}
            };
            [&text[..cut], &text[cut..]]
                .into_iter()
                .for_each(|piece| filter.pass(Progress::Text(piece), &mut sink));
            filter.finish("好的。再见", &mut sink);
            assert_eq!((words.as_str(), thoughts.as_str()), ("好的。再见", "也许 {x}"));
        }
        assert_eq!(
            [text, "hm\n</think>\nyes", "write </think> there"]
                .map(|text| &after_thinking(text)[..3]),
            ["好", "yes", "wri"]
        );
    }
}
