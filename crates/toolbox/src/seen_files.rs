//! Tracks the files that each caller has read, so that no caller overwrites content that it has not seen.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::lock;
use crate::text::Encoding;

/// How much of one version of a file a caller has been shown.
#[derive(Debug, Clone, Copy)]
pub struct Reading {
    /// The [`crate::digest()`] of that version.
    pub digest: u128,
    /// The encoding that the file was decoded with.
    pub encoding: &'static Encoding,
    /// The first line that has not been shown, if there is one.
    pub unread_from: Option<usize>,
}

/// The [`Reading`] of each file, by caller and path.
#[derive(Default)]
pub struct SeenFiles {
    readings: Mutex<HashMap<(String, PathBuf), Reading>>,
    /// The files that a caller was given without asking for them.
    given: Mutex<HashSet<(String, PathBuf)>>,
}

impl SeenFiles {
    /// Forgets every read. Call this when the conversation is compacted or replaced, since the model forgets too.
    pub fn clear(&self) {
        lock(&self.readings).clear();
        lock(&self.given).clear();
    }

    /// Notes that `caller` is given the file at `path` unasked. Returns whether that is the first time.
    pub fn note_given(&self, caller: &str, path: &Path) -> bool {
        lock(&self.given).insert((caller.into(), path.into()))
    }

    pub(crate) fn get(&self, caller: &str, path: &Path) -> Option<Reading> {
        lock(&self.readings).get(&(caller.into(), path.into())).copied()
    }

    pub(crate) fn insert(&self, caller: &str, path: &Path, reading: Reading) {
        lock(&self.readings).insert((caller.into(), path.into()), reading);
    }
}
