//! Replaces spans of a script's text, and checks that the result says what was meant.

use std::ops::Range;

use deskhand_toolbox::tr;

use crate::format::{Hint, Phase, Script};
use crate::{Result, invalid};

/// A span of the text, and what takes its place.
pub(super) type Splice = (Range<usize>, String);

/// All that a step means to a run.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Meaning {
    pub phase: Phase,
    pub depth: usize,
    pub words: String,
    pub hints: Vec<Hint>,
}

pub(super) fn meanings(script: &Script) -> Vec<Meaning> {
    let steps = script.steps.iter().map(|step| Meaning {
        phase: step.phase,
        depth: step.depth,
        words: step.words.clone(),
        hints: step.hints.iter().map(|(_, hint)| hint.clone()).collect(),
    });
    steps.collect()
}

/// Makes `splices`, which must not overlap. Fails unless the result has the steps that were `meant`, the same prose and no
/// new fault.
pub(super) fn apply(
    script: &Script,
    mut splices: Vec<Splice>,
    meant: &[Meaning],
) -> Result<Script> {
    let mut text = script.text.clone();
    splices.sort_by_key(|(span, _)| (span.start, span.end));
    splices.into_iter().rev().for_each(|(span, new)| text.replace_range(span, &new));
    let new = Script::parse(&script.path, text);
    let is_as_meant = meanings(&new) == meant
        && (&new.notes, &new.prerequisites) == (&script.notes, &script.prerequisites)
        && new.faults.len() <= script.faults.len();
    if is_as_meant { Ok(new) } else { too_unusual() }
}

pub(super) fn too_unusual<T>() -> Result<T> {
    invalid(tr!(
        "The way that this script is written does not allow that change here, so nothing was changed. Edit it as text."
    ))
}

/// The line ending that `text` uses.
pub(super) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Extends the span of a line over its line ending.
pub(super) fn with_ending(text: &str, line: &Range<usize>) -> Range<usize> {
    line.start..text[line.end..].find('\n').map_or(text.len(), |at| line.end + at + 1)
}
