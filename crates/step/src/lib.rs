//! The step language: what to do on a desktop, and to which element.
//!
//! A model's tool call, a script, the trace and the terminal all hold the same [`Step`]. Parsing does all the
//! validation, so code that runs a step never meets a click without a target or an unknown key. Printing a target and
//! parsing it gives the same target, so any line of an outline can be used as a target.

mod action;
mod argument;
mod cells;
mod key;
mod name;
mod role;
mod step;
mod target;
mod verb;
mod words;

pub use action::{Action, ActionKind};
pub use argument::{Click, Direction, WindowChange};
pub use cells::{CellAddress, CellRange, CellReference};
pub use key::{Chord, Key, Modifier, NamedKey};
pub use name::{Closeness, Name, nearest, normalise, quote, without_access_key};
pub use role::Role;
pub use step::{Fields, Step};
pub use target::{Coordinate, Query, Ref, Selector, Target};
pub use verb::{Signature, Verb};
pub use words::{join_words, split_words};

/// Text that is not in the step language. The message says how to write it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(String);

impl SyntaxError {
    fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
