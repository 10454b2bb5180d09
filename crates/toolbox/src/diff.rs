//! Compares texts, within a time limit.

use std::time::Duration;

use similar::{DiffOp, TextDiff, TextDiffConfig};

/// After this time, the rest of a comparison is coarser, and still right.
const TIME_LIMIT: Duration = Duration::from_secs(1);

fn comparer() -> TextDiffConfig {
    let mut comparer = TextDiff::configure();
    comparer.timeout(TIME_LIMIT);
    comparer
}

/// The stretches that are kept, removed and added between the parts `old` and `new`, such as lines or words.
pub fn diff_parts(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    comparer().diff_slices(old, new).ops().into()
}

pub(crate) fn unified(old: &str, new: &str) -> String {
    comparer().diff_lines(old, new).unified_diff().missing_newline_hint(false).to_string()
}
