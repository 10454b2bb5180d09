//! The state of Git's branch and index. Undo leaves both alone, and reports if a task changed them.

use std::path::Path;
use std::process::Stdio;

use deskhand_toolbox::{Repository, digest};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct GitState {
    /// A digest of the branch and its commit.
    pub head: u128,
    /// A digest of the staged entries. The index file is not hashed, since it also changes when Git refreshes times.
    pub index: u128,
}

impl GitState {
    /// Returns the state of the repository that contains `folder`, if there is one.
    pub(super) fn of(folder: &Path) -> Option<Self> {
        Repository::top_above(folder)?;
        let ask = |words: &[&str]| {
            let mut git = crate::git::command(folder);
            git.args(words).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
        };
        // The two run side by side.
        let [head, index] = [
            ask(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]),
            ask(&["ls-files", "--stage", "-z", "--", ":/"]),
        ]
        .map(|git| Some(digest(&git.ok()?.wait_with_output().ok()?.stdout)));
        Some(Self { head: head?, index: index? })
    }
}
