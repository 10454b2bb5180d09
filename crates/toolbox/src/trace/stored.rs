//! Lists, reads and prunes the stored traces.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{EVENTS_FILE, Entry, Heading};

const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);

/// The folder of all traces, and its size and age limits.
#[derive(Debug, Clone)]
pub struct Traces {
    /// A private folder.
    pub folder: PathBuf,
    /// The oldest traces are deleted once the total size exceeds this.
    pub max_bytes: u64,
    /// A trace is deleted when it has not been written to for this long.
    pub max_age: Duration,
}

impl Traces {
    /// The ids of the traces, the most recently written first.
    pub fn ids(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut all: Vec<_> = entries
            .filter_map(|entry| {
                Some((
                    entry.path().join(EVENTS_FILE).metadata().ok()?.modified().ok()?,
                    entry.file_name().into_string().ok()?,
                ))
            })
            .collect();
        all.sort();
        all.into_iter().rev().map(|(_, id)| id).collect()
    }

    /// The folder that holds the trace `id` and its pictures.
    pub fn folder_of(&self, id: &str) -> PathBuf {
        self.folder.join(id)
    }

    /// The size of the events of the trace `id`, in bytes.
    pub fn length_of(&self, id: &str) -> u64 {
        fs::metadata(self.folder_of(id).join(EVENTS_FILE)).map_or(0, |file| file.len())
    }

    /// Reads the trace `id`. Skips a line that is incomplete, or that a newer version wrote.
    pub fn read(&self, id: &str) -> io::Result<(Heading, impl Iterator<Item = Entry> + use<>)> {
        let mut lines = BufReader::new(File::open(self.folder_of(id).join(EVENTS_FILE))?)
            .split(b'\n')
            .map_while(Result::ok);
        let heading = serde_json::from_slice(&lines.next().unwrap_or_default())?;
        Ok((heading, lines.filter_map(|line| Entry::parse(&line))))
    }

    /// Reads the trace `id` from the byte offset `start`, and gives each entry with its end offset. A line that is
    /// still being written is left for the next read.
    pub fn read_from(
        &self,
        id: &str,
        start: u64,
    ) -> io::Result<impl Iterator<Item = (Option<Entry>, u64)> + use<>> {
        let mut file = BufReader::new(File::open(self.folder_of(id).join(EVENTS_FILE))?);
        let mut end = start;
        io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
        Ok(std::iter::from_fn(move || {
            let mut line = Vec::new();
            end += file.read_until(b'\n', &mut line).ok()? as u64;
            line.ends_with(b"\n").then(|| (Entry::parse(&line), end))
        }))
    }

    /// Deletes the traces beyond the limits, unless that was done recently.
    pub(super) fn prune(&self) {
        let age = |path: &Path| {
            path.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok())
        };
        let marker = self.folder.join("pruned");
        if age(&marker).is_some_and(|age| age < PRUNE_INTERVAL) || File::create(marker).is_err() {
            return;
        }
        let mut total = 0;
        for folder in self.ids().iter().map(|id| self.folder_of(id)) {
            total += bytes_in(&folder);
            if total > self.max_bytes
                || age(&folder.join(EVENTS_FILE)).is_some_and(|age| age > self.max_age)
            {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}

pub(super) fn bytes_in(folder: &Path) -> u64 {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| Some(file.metadata().ok()?.len()))
        .sum()
}
