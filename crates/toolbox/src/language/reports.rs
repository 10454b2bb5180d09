//! Translates a text that was written in English.
//!
//! One line may hold several messages, and an argument of one may be another. Of all the ways to read a line, the one
//! that explains the most of it is taken.

use std::collections::HashMap;
use std::ops::Range;

use polib::catalog::Catalog;

use super::pattern::{Line, Match, Pattern};

/// Whatever is beyond these limits stays in English.
const MAX_LINES: usize = 500;
const MAX_LINE_BYTES: usize = 2000;
/// The most matches that are tried for a line.
const MAX_STEPS: usize = 2000;

/// The messages of a catalogue, each with its translation.
#[derive(Default)]
pub(super) struct Reports {
    messages: Vec<(Pattern, String)>,
    /// What ends a sentence whose last words were translated. It is the translation of ".".
    full_stop: String,
}

impl Reports {
    pub(super) fn new(catalogue: &Catalog) -> Self {
        let mut reports = Self { messages: Vec::new(), full_stop: ".".into() };
        for entry in catalogue.messages() {
            match (entry.msgid(), entry.msgstr().unwrap_or_default()) {
                (_, "") => {}
                (".", sign) => reports.full_stop = sign.into(),
                (english, own) => reports.messages.push((Pattern::new(english), own.into())),
            }
        }
        reports
    }

    pub(super) fn translate(&self, text: &str) -> String {
        let translate = |(line, index): (&str, usize)| {
            let words = line.trim_end();
            if index >= MAX_LINES || words.len() > MAX_LINE_BYTES {
                return line.to_owned();
            }
            let messages = self.messages.iter().filter(|(pattern, _)| pattern.may_be_in(words));
            let mut search = Search {
                line: Line::new(words),
                messages: messages.collect(),
                full_stop: &self.full_stop,
                known: HashMap::new(),
                steps: MAX_STEPS,
            };
            search.best(0..words.len()).text + &line[words.len()..]
        };
        text.split_inclusive('\n').zip(0..).map(translate).collect()
    }
}

/// The translation of a span, and how many of its bytes were found to be of messages.
#[derive(Clone)]
struct Reading {
    text: String,
    explained: usize,
}

struct Search<'a> {
    line: Line<'a>,
    messages: Vec<&'a (Pattern, String)>,
    full_stop: &'a str,
    known: HashMap<Range<usize>, Reading>,
    steps: usize,
}

impl Search<'_> {
    fn best(&mut self, span: Range<usize>) -> Reading {
        if let Some(known) = self.known.get(&span) {
            return known.clone();
        }
        let mut all = Vec::new();
        for &message in &self.messages {
            let matches = message.0.matches(&self.line, &span, &mut self.steps);
            all.extend(matches.into_iter().map(|found| (message, found)));
        }
        // Of two that explain as much, the shorter is taken, since it leaves other text where it is.
        all.sort_by_key(|(_, found)| found.span.len());
        let mut best = Reading { text: self.line.text[span.clone()].into(), explained: 0 };
        for (message, found) in all {
            let Some(left) = self.steps.checked_sub(1) else { break };
            self.steps = left;
            let reading = self.starting_with(message, &found, &span);
            best = reading.filter(|reading| reading.explained > best.explained).unwrap_or(best);
        }
        self.known.insert(span, best.clone());
        best
    }

    /// The best reading of `span` whose first message is the one that was `found`.
    fn starting_with(
        &mut self,
        (pattern, translation): &(Pattern, String),
        found: &Match,
        span: &Range<usize>,
    ) -> Option<Reading> {
        let empty = pattern.empty_arguments.iter().map(|name| (name.clone(), String::new()));
        let (mut values, mut explained) = (empty.collect::<HashMap<_, _>>(), pattern.len());
        for (name, argument) in pattern.arguments.iter().zip(&found.arguments) {
            let value = self.best(argument.clone());
            explained += value.explained;
            let text = if value.explained > 0 { value.text.trim_start() } else { &value.text };
            values.insert(name.clone(), text.into());
        }
        let mut text = self.line.text[span.start..found.span.start].to_owned();
        text += &strfmt::strfmt(translation, &values).ok()?;
        let rest = self.best(found.span.end..span.end);
        let mut after = rest.text.as_str();
        if after == "." || after.starts_with(". ") {
            text += self.full_stop;
            after = &after[1..];
        }
        // A sign of full width brings its own space.
        if text.ends_with(|c: char| !c.is_ascii() && !c.is_alphanumeric()) {
            after = after.strip_prefix(' ').unwrap_or(after);
        }
        Some(Reading { text: text + after, explained: explained + rest.explained })
    }
}
