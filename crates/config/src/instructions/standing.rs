//! Finds the instructions that hold for the files of a folder.
//!
//! Those of the workspace and above are in the system prompt. Those of a subfolder come with a call's result, since a
//! change to that prompt would void the cache of the model's server.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use deskhand_toolbox::{Call, Hook, Output, Rules, ToolError};
use serde_json::Value;

use super::file;

pub(super) const AGENTS_FILE: &str = "AGENTS.md";
const FILES: [&str; 4] = [AGENTS_FILE, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
/// Folders of other people's code, whose instructions are not the user's.
const FOREIGN_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// The instruction files of `folder`, each with up to `limit` bytes of its text. One that only repeats another is left out.
pub(super) fn files_in(
    folder: &Path,
    bounds: &Path,
    limit: usize,
    rules: &Rules,
) -> Vec<(PathBuf, String)> {
    let mut found = Vec::<(PathBuf, String)>::new();
    for file in FILES.map(|name| folder.join(name)) {
        let is_new = |text: &String| {
            text.strip_prefix('@') != Some(AGENTS_FILE) && found.iter().all(|(_, own)| own != text)
        };
        let text = file::read(&file, Some(bounds), limit, rules).filter(is_new);
        found.extend(text.map(|text| (file, text)));
    }
    found
}

/// Gives the model a subfolder's instructions once, with the result of the first call that touches that folder.
pub(super) struct SubfolderInstructions {
    /// No symbolic link may lead out of this folder.
    pub repository: PathBuf,
}

#[async_trait]
impl Hook for SubfolderInstructions {
    async fn before(&self, _: &str, _: &Value, _: &Call<'_>) -> Result<(), ToolError> {
        Ok(())
    }

    async fn after(
        &self,
        _: &str,
        _: &Value,
        _: &Result<Output, ToolError>,
        call: &Call<'_>,
    ) -> Vec<String> {
        let touched = call.touched_paths();
        let workspace = call.workspace();
        let toolbox = call.toolbox();
        let is_own_subfolder = |folder: &&Path| {
            folder.strip_prefix(workspace.root()).is_ok_and(|inner| {
                let is_foreign =
                    inner.iter().any(|part| FOREIGN_FOLDERS.iter().any(|name| part == *name));
                // The file in `.claude` belongs to the folder above.
                inner.file_name().is_some_and(|name| name != ".claude") && !is_foreign
            })
        };
        let folders: BTreeSet<_> =
            touched.iter().flat_map(|path| path.ancestors()).filter(is_own_subfolder).collect();
        let mut notes = Vec::new();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            for (file, text) in
                files_in(folder, &self.repository, toolbox.max_output_bytes(), call.rules())
            {
                let was_read =
                    call.reading_of(&file).is_some_and(|read| read.unread_from.is_none());
                if toolbox.seen_files().note_given(call.caller(), &file) && !was_read {
                    let (folder, file) = (workspace.show(folder), workspace.show(&file));
                    notes.push(format!("[For the files in {folder}, follow {file}:]\n{text}"));
                }
            }
        }
        notes
    }
}
