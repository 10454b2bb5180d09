//! The record of what has been entered from one table, where no spreadsheet or sync client touches it.
//!
//! It is a file of JSON lines that is only added to. An attempt is on disk, as `interrupted`, before its
//! first step, and a later line with the same id replaces it. So however the process dies, no row that
//! began is forgotten.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use deskhand_toolbox::{RowStatus, files};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::identity::{Identity, hash};
use crate::{Problem, Result, Shard, invalid};

const FORMAT: u32 = 1;
const EXTENSION: &str = "jsonl";

/// One try at one row.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Attempt {
    pub id: u64,
    /// Where the row last stood in its table.
    pub row: u64,
    pub identity: Identity,
    /// The hash of the parameter values that were given beside the table.
    pub given: u64,
    /// Each status that it has had. A line of the results file says which of them it showed.
    pub statuses: Vec<RowStatus>,
    pub seconds: Option<f64>,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<Box<Problem>>,
    /// Pairs of a column and its text.
    pub cells: Box<RawValue>,
    pub standing: Standing,
    /// The finished attempt whose row this one seems to be, with one value corrected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corrects: Option<u64>,
}

/// Whether an attempt still describes a row of the table.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Standing {
    Current,
    /// It was done, and its row has since left the table.
    Gone,
    /// A later attempt has taken its place.
    Replaced,
}

/// The header that each run writes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Run {
    format: u32,
    pub results: PathBuf,
    /// The parameters or key columns that identify a row.
    pub known_by: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Run(Run),
    Attempt(Attempt),
    /// The run has left the app ready for the next.
    End,
}

#[derive(Default)]
pub(super) struct Journal {
    path: PathBuf,
    /// The file, once it is open for writing. Until then, changes stay in memory.
    file: Option<File>,
    locks: Vec<File>,
    pub run: Run,
    pub attempts: IndexMap<u64, Attempt>,
    /// Whether the last run stopped with work under way in the app.
    pub is_unfinished: bool,
}

impl Attempt {
    pub(super) fn status(&self) -> RowStatus {
        self.statuses.last().copied().unwrap_or(RowStatus::Interrupted)
    }

    pub(super) fn cells(&self) -> Vec<(String, String)> {
        serde_json::from_str(self.cells.get()).unwrap_or_default()
    }

    pub(super) fn pack<T: Serialize>(cells: &[(T, T)]) -> Box<RawValue> {
        to_raw_value(cells).unwrap_or_default()
    }
}

fn name_for(path: &Path) -> String {
    format!("{:016x}", hash([path.as_os_str().as_encoded_bytes()]))
}

impl Journal {
    /// Returns the path in `folder` of the journal for this script and this results file.
    pub(super) fn path_in(folder: &Path, script: &Path, results: &Path) -> PathBuf {
        Self::folder_in(folder, script).join(name_for(results)).with_extension(EXTENSION)
    }

    /// Returns the folder in `folder` that holds the journals of this script.
    pub(super) fn folder_in(folder: &Path, script: &Path) -> PathBuf {
        folder.join(name_for(script))
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let mut journal = Self { path: path.into(), ..Self::default() };
        let lines = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(journal),
            file => BufReader::new(file.map_err(|error| journal.failure(&error))?).split(b'\n'),
        };
        for line in lines {
            // A power cut may have torn a line, whose row had then not begun, or stays interrupted.
            match serde_json::from_slice(&line.map_err(|error| journal.failure(&error))?) {
                Ok(Line::Run(run)) if run.format > FORMAT => {
                    return invalid("A newer Deskhand has run this batch. Go on with that one.");
                }
                Ok(Line::Run(run)) => journal.run = run,
                Ok(Line::Attempt(attempt)) => {
                    journal.is_unfinished |= attempt.status() == RowStatus::Interrupted;
                    journal.attempts.insert(attempt.id, attempt);
                }
                Ok(Line::End) => journal.is_unfinished = false,
                Err(_) => {}
            }
        }
        Ok(journal)
    }

    /// Locks the journal against other runs, and reads it. `whole` is the journal of the whole table, which differs from
    /// `path` for a `shard`. `covers_all` locks every journal of the same script.
    pub(super) fn lock(
        path: &Path,
        whole: &Path,
        shard: Option<Shard>,
        covers_all: bool,
    ) -> Result<Self> {
        let all =
            if covers_all { path.with_file_name("all.lock") } else { whole.with_extension("lock") };
        let take = |lock: &Path, is_shared: bool| {
            let file = fs::create_dir_all(lock.with_file_name("")).and_then(|()| {
                File::options().read(true).write(true).create(true).truncate(false).open(lock)
            });
            let file = file.map_err(|error| files::failure("write", lock, &error))?;
            match if is_shared { file.try_lock_shared() } else { file.try_lock() } {
                Ok(()) => Ok(file),
                Err(_) => {
                    invalid("Another run is writing the results of this batch. Wait for it to end.")
                }
            }
        };
        let own = shard.map(|shard| take(&all.with_extension(format!("{shard}.lock")), false));
        let locks = [take(&all, shard.is_some())].into_iter().chain(own).collect::<Result<_>>()?;
        Ok(Self { locks, ..Self::read(path)? })
    }

    /// The journals of the same script for other tables.
    pub(super) fn others(&self) -> impl Iterator<Item = Result<Self>> {
        let paths = fs::read_dir(self.path.with_file_name(""))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        paths
            .filter(|path| {
                *path != self.path && path.extension().is_some_and(|own| own == EXTENSION)
            })
            .map(|path| Self::read(&path))
    }

    /// Renames the file, so that it no longer counts. It is kept until the next time.
    pub(super) fn retire(&self) -> Result<()> {
        match files::rename(&self.path, &self.path.with_extension("old")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.failure(&error)),
            _ => Ok(()),
        }
    }

    /// Forgets every attempt.
    pub(super) fn start_afresh(&mut self) -> Result<()> {
        if !self.locks.is_empty() {
            self.retire()?;
        }
        (self.attempts, self.run) = Default::default();
        Ok(())
    }

    /// Starts a run. If the journal is locked, changes are written from here on.
    pub(super) fn begin(&mut self, results: &Path, known_by: Vec<String>) -> Result<()> {
        self.run = Run { format: FORMAT, results: results.into(), known_by };
        if !self.locks.is_empty() {
            let file = File::options().append(true).create(true).open(&self.path);
            // The first line break ends a torn line.
            let file = file.and_then(|mut file| file.write_all(b"\n").map(|()| file));
            self.file = Some(file.map_err(|error| self.failure(&error))?);
        }
        self.write(&Line::Run(self.run.clone()))
    }

    pub(super) fn is_writable(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn put(&mut self, attempt: Attempt) -> Result<()> {
        self.write(&Line::Attempt(attempt.clone()))?;
        self.attempts.insert(attempt.id, attempt);
        Ok(())
    }

    pub(super) fn change(&mut self, id: u64, change: impl FnOnce(&mut Attempt)) -> Result<()> {
        let mut attempt = self.attempts[&id].clone();
        change(&mut attempt);
        self.put(attempt)
    }

    pub(super) fn end(&mut self) -> Result<()> {
        self.write(&Line::End)
    }

    /// Waits until every line is on the disk.
    pub(super) fn sync(&self) -> Result<()> {
        self.file.iter().try_for_each(File::sync_data).map_err(|error| self.failure(&error))
    }

    fn write(&self, line: &Line) -> Result<()> {
        let Some(mut file) = self.file.as_ref() else { return Ok(()) };
        let line = serde_json::to_string(line).map_err(io::Error::from);
        line.and_then(|line| file.write_all((line + "\n").as_bytes()))
            .map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> deskhand_toolbox::ToolError {
        files::failure("keep the record of this batch in", &self.path, error)
    }
}
