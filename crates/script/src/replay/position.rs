//! Where a run starts or has stopped, as `--from` writes it: a step's label, and an item of each `for_each` around it.

use std::fmt;
use std::ops::Deref;

use deskhand_toolbox::digest;

use crate::format::{Block, Phase};
use crate::plan::Plan;
use crate::{Result, invalid};

#[derive(Clone)]
pub(super) struct Position {
    /// The index of the instruction.
    pub index: usize,
    pub turns: Vec<Turn>,
}

/// An item of a `for_each`, such as `5` or `5-1a2b3c4d`.
#[derive(Clone, Default)]
pub(super) struct Turn {
    index: usize,
    /// The fingerprint of this item and of all after it.
    fingerprint: Option<u32>,
}

/// The items of a `for_each`.
///
/// They are read anew when a run resumes, and may have changed. It can go on only where the same items remain.
pub(super) struct Items {
    texts: Vec<String>,
    /// For each item, the fingerprint of the list from there on.
    fingerprints: Vec<u32>,
}

impl From<Vec<String>> for Items {
    fn from(texts: Vec<String>) -> Self {
        let chain = |rest: &mut u128, text: &String| {
            *rest = digest(&[&rest.to_be_bytes(), text.as_bytes()].concat());
            Some(*rest as u32)
        };
        let mut fingerprints: Vec<_> = texts.iter().rev().scan(0, chain).collect();
        fingerprints.reverse();
        Self { texts, fingerprints }
    }
}

impl Deref for Items {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.texts
    }
}

impl Items {
    pub(super) fn turn(&self, index: usize) -> Turn {
        Turn { index, fingerprint: Some(self.fingerprints[index]) }
    }

    /// The index of the item that `turn` means.
    pub(super) fn find(&self, turn: &Turn) -> Result<usize> {
        let found = match turn.fingerprint {
            Some(wanted) => self.fingerprints.iter().position(|&own| own == wanted),
            None => (turn.index < self.len()).then_some(turn.index),
        };
        match found {
            Some(index) => Ok(index),
            None => invalid(format!(
                "The list now has {} items, and those that were left at {turn} have changed. After the @, give only the number of the item to go on with.",
                self.len()
            )),
        }
    }
}

impl Turn {
    fn parse(text: &str) -> Option<Self> {
        let (number, fingerprint) = match text.split_once('-') {
            Some((number, rest)) => (number, Some(u32::from_str_radix(rest, 16).ok()?)),
            None => (text, None),
        };
        Some(Self { index: number.parse::<usize>().ok()?.checked_sub(1)?, fingerprint })
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.index + 1)?;
        self.fingerprint.iter().try_for_each(|fingerprint| write!(f, "-{fingerprint:08x}"))
    }
}

impl Position {
    pub(super) fn parse(text: &str, plan: &Plan) -> Result<Self> {
        let mut parts = text.split('@');
        let label = parts.next().unwrap_or_default();
        let index = plan.position(label)?;
        let around = plan.instructions[..index].iter().filter_map(|outer| outer.block());
        let loops = around
            .filter(|&(block, end)| matches!(block, Block::ForEach(..)) && end > index)
            .count();
        let Some(turns) =
            parts.map(Turn::parse).collect::<Option<Vec<_>>>().filter(|turns| turns.len() == loops)
        else {
            return invalid(format!(
                "Step {label} lies within {loops} `for_each`. Name an item of each, as in {label}{}.",
                "@1".repeat(loops)
            ));
        };
        let position = Self { index, turns };
        match position.split_export(plan) {
            Some(file) => invalid(format!(
                "From step {label} on, {file} would lack the rows of the steps before. Run it from the start."
            )),
            None => Ok(position),
        }
    }

    /// An exported file that would lack rows if a run started here.
    pub(super) fn split_export<'p>(&self, plan: &'p Plan) -> Option<&'p str> {
        let (start, all) = (plan.range_of(Phase::Steps).start, &plan.instructions);
        // A loop around this place has run the steps after it too.
        let loops = all[start..self.index].iter().filter_map(|outer| outer.block());
        let ends = loops.filter(|(block, _)| matches!(block, Block::ForEach(..) | Block::While(_)));
        let done = ends.map(|(_, end)| end).fold(self.index, usize::max);
        let later: Vec<_> = plan.exports(self.index..all.len()).map(|(_, file)| file).collect();
        let mut earlier = plan.exports(0..done).map(|(_, file)| file);
        earlier.find(|file| later.contains(file) || done > self.index)
    }

    pub(super) fn describe(&self, plan: &Plan) -> String {
        let turns = self.turns.iter().map(Turn::to_string);
        [plan.instructions[self.index].label.clone()].into_iter().chain(turns).collect()
    }
}
