//! Tab completion for commands and skills, and for the workspace's files after `@`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use deskhand_session::slash;
use reedline::{Completer, CompletionResult, Span, Suggestion};

use super::screen::Screen;
use crate::terminal::escape_controls;

const MAX_OFFERED: usize = 50;
/// Limits the listing of a large tree, which blocks typing.
const LISTING_TIMEOUT: Duration = Duration::from_millis(500);
const CACHE_LIFETIME: Duration = Duration::from_secs(5);

pub struct Completion {
    root: PathBuf,
    screen: Screen,
    files: Option<(Instant, Vec<String>)>,
}

impl Completion {
    pub fn new(root: &Path, screen: Screen) -> Self {
        Self { root: root.into(), screen, files: None }
    }

    /// The files whose path contains `part`. Names that start with it come first, then shorter paths.
    fn files(&mut self, part: &str) -> Vec<String> {
        self.files.take_if(|(listed, _)| listed.elapsed() > CACHE_LIFETIME);
        let (_, files) = self.files.get_or_insert_with(|| (Instant::now(), list_files(&self.root)));
        let part = part.to_lowercase();
        let mut found: Vec<_> = files
            .iter()
            .map(|file| (file.to_lowercase(), file))
            .filter(|(lower, _)| lower.contains(&part))
            .collect();
        found.sort_by_cached_key(|(lower, file)| {
            (
                !lower.rsplit('/').next().is_some_and(|name| name.starts_with(&part)),
                file.len(),
                *file,
            )
        });
        found.into_iter().take(MAX_OFFERED).map(|(_, file)| format!("@{file}")).collect()
    }
}

/// The paths of the files under `root`, as many as can be listed in time.
fn list_files(root: &Path) -> Vec<String> {
    let started = Instant::now();
    ignore::Walk::new(root)
        .flatten()
        .take_while(|_| started.elapsed() < LISTING_TIMEOUT)
        .filter(|entry| !entry.path().is_dir())
        .filter_map(|entry| {
            let name = entry.path().strip_prefix(root).ok()?.to_str()?;
            Some(name.replace(std::path::MAIN_SEPARATOR, "/"))
        })
        .filter(|name| !name.contains(char::is_control))
        .collect()
}

impl Completer for Completion {
    fn complete(&mut self, line: &str, pos: usize) -> CompletionResult {
        let typed = line.get(..pos).unwrap_or(line);
        let word = typed.rsplit(char::is_whitespace).next().unwrap_or_default();
        let (word, offers): (_, Vec<_>) = match word.find('@') {
            Some(at) => (
                &word[at..],
                self.files(&word[at + 1..]).into_iter().map(|file| (file, None)).collect(),
            ),
            None => {
                let commands = slash::completions(typed, &self.screen.state().skills);
                // The menu would draw a skill's description as it is.
                let offer = |(name, help): (_, String)| (name, Some(escape_controls(&help)));
                (typed, commands.into_iter().map(offer).collect())
            }
        };
        let span = Span::new(typed.len() - word.len(), typed.len());
        let suggest = |(value, description)| Suggestion {
            value,
            description,
            span,
            append_whitespace: true,
            ..Suggestion::default()
        };
        CompletionResult::fresh(offers.into_iter().map(suggest).collect::<Vec<_>>())
    }
}
