//! Keeps the standard error of the apps that a test opens, since a crash shows its cause only there.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

const MAX_BYTES: u64 = 4000;
const MAX_LINES: usize = 15;

/// A temporary file that has no name, and so goes with the last process that has it open.
pub(super) struct AppLog(pub Arc<File>);

impl AppLog {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self(tempfile::tempfile()?.into()))
    }

    /// The last lines, under a heading, if there are any.
    pub(super) fn tail(&self) -> Option<String> {
        let (mut file, mut bytes) = (&*self.0, Vec::new());
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(MAX_BYTES))).ok()?;
        file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines.rchunks(MAX_LINES).next()?.join("\n  ");
        Some(format!("The app last wrote this to its standard error:\n  {last}"))
    }
}
