//! Keeps output that is too long in files, and truncates it for the model.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::TempDir;

/// A private temporary folder for full output that the model may read later. It is removed on drop.
#[derive(Debug, Default)]
pub struct Spool(OnceLock<TempDir>);

impl Spool {
    /// The spool's folder, which is made at its first use.
    pub fn folder(&self) -> io::Result<&Path> {
        if let Some(folder) = self.0.get() {
            return Ok(folder.path());
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let parent = soft_canonicalize::soft_canonicalize(std::env::temp_dir())?;
        let made = builder.prefix("deskhand-").tempdir_in(parent)?;
        Ok(self.0.get_or_init(|| made).path())
    }

    /// Makes a new file in the spool.
    pub fn create(&self) -> io::Result<(File, PathBuf)> {
        let folder = self.folder()?;
        Ok(tempfile::Builder::new().prefix("output-").suffix(".txt").tempfile_in(folder)?.keep()?)
    }

    /// Puts `content` into a new file in the spool.
    pub fn keep(&self, content: &[u8]) -> io::Result<PathBuf> {
        self.create().and_then(|(mut file, path)| file.write_all(content).map(|()| path))
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        self.0.get().is_some_and(|folder| path.starts_with(folder))
    }

    /// Truncates a `text` of over `max_bytes` to its start and end, and inserts the path of a file that holds all of it.
    pub fn fit(&self, text: &mut String, max_bytes: usize) {
        if text.len() <= max_bytes {
            return;
        }
        let whole = match self.keep(text.as_bytes()) {
            Ok(path) => format!("`read` or `search` {} for them", path.display()),
            Err(error) => format!("they could not be stored: {error}"),
        };
        // Errors and summaries come last, so the end gets more room.
        let head = &text[..text.floor_char_boundary(max_bytes * 3 / 10)];
        let head = head.rsplit_once('\n').map_or(head, |(lines, _)| lines);
        let tail = &text[text.ceil_char_boundary(text.len() - max_bytes * 6 / 10)..];
        let tail =
            tail.trim_end().split_once('\n').map_or(tail, |(first, _)| &tail[first.len() + 1..]);
        let cut = &text[head.len()..text.len() - tail.len()];
        let first = head.lines().count() + usize::from(cut.starts_with('\n'));
        let last = first + cut.trim_matches('\n').matches('\n').count();
        *text =
            format!("{head}\n[{} bytes cut, in lines {first}-{last}; {whole}]\n{tail}", cut.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MAX_OUTPUT_BYTES;

    #[test]
    fn long_text_keeps_both_ends_and_names_the_lines_between() {
        let whole: String = (1..=9000).map(|number| format!("第{number}行\n")).collect();
        let (spool, mut text) = (Spool::default(), whole.clone());
        spool.fit(&mut text, MAX_OUTPUT_BYTES);
        assert!(text.len() <= MAX_OUTPUT_BYTES);
        assert!(text.starts_with("第1行\n") && text.ends_with("第9000行\n"));
        let note = regex::Regex::new(
            r"第(\d+)行\n\[.* lines (\d+)-(\d+); .*`search` (.*) for them]\n第(\d+)行",
        );
        let (_, [before, first, last, path, after]) =
            note.unwrap().captures(&text).unwrap().extract();
        let number = |digits: &str| digits.parse::<u32>().unwrap();
        assert_eq!((number(before) + 1, number(last) + 1), (number(first), number(after)));
        assert_eq!(std::fs::read_to_string(path).unwrap(), whole);
    }

    #[test]
    fn one_long_line_is_cut_between_characters() {
        let mut text = "中".repeat(50_000);
        Spool::default().fit(&mut text, MAX_OUTPUT_BYTES);
        assert!(text.len() <= MAX_OUTPUT_BYTES && text.contains("in lines 1-1"));
    }
}
