//! Reads a file of instructions.

use std::io::Read;
use std::path::Path;

use deskhand_toolbox::{Rules, files};

/// The most bytes of one instruction file that the model is given.
pub(super) const MAX_FILE_BYTES: usize = 32_000;

pub(super) fn normalise(text: &str) -> String {
    text.replace(['\u{feff}', '\r'], "").trim().into()
}

/// Reads the first `limit` bytes of `file`, unless the rules deny it or a symbolic link leads outside `bounds`.
pub(super) fn read(
    file: &Path,
    bounds: Option<&Path>,
    limit: usize,
    rules: &Rules,
) -> Option<String> {
    let real = file.exists().then(|| soft_canonicalize::soft_canonicalize(file))?.ok()?;
    rules
        .check_path(&real)
        .ok()
        .filter(|()| bounds.is_none_or(|bounds| real.starts_with(bounds)))?;
    let mut bytes = Vec::new();
    files::open(&real).ok()?.take(limit as u64).read_to_end(&mut bytes).ok()?;
    let rest = if bytes.len() == limit { "\n[It goes on: `read` the rest.]" } else { "" };
    Some(normalise(&String::from_utf8_lossy(&bytes)) + rest).filter(|text| !text.is_empty())
}
