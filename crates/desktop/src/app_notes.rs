//! The user's notes on an app, which come with the first outline of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use deskhand_toolbox::abridge;

use crate::apps::App;

const MAX_CHARS: usize = 4000;

/// The file in `folder` for the app that goes by `name`.
pub fn notes_file(folder: &Path, name: &str) -> PathBuf {
    let stem: String = name
        .trim()
        .to_lowercase()
        .chars()
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .take(80)
        .collect();
    folder.join(stem + ".md")
}

/// Which notes have been told.
#[derive(Default)]
pub(crate) struct AppNotes(HashSet<PathBuf>);

impl AppNotes {
    pub(crate) fn untold(&mut self, folder: &Path, app: &App) -> Vec<String> {
        let files = app
            .names
            .iter()
            .map(|name| notes_file(folder, name))
            .filter(|file| self.0.insert(file.clone()));
        let texts = files.filter_map(|file| std::fs::read(file).ok());
        let note = |text: Vec<u8>| {
            let text = String::from_utf8_lossy(&text).replace(['\u{feff}', '\r'], "");
            format!("[The user's notes on {}:\n{}]", app.names[0], abridge(text.trim(), MAX_CHARS))
        };
        texts.map(note).collect()
    }

    pub(crate) fn forget(&mut self) {
        self.0.clear();
    }
}
