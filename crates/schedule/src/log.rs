//! A schedule's log: one line of JSON for each run, and for each run that could not take place.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use deskhand_toolbox::{RowStatus, files, tr};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::folder::ScheduleFolder;
use crate::store::{FORMAT, Versioned};

/// Past this size, the older half of the log is dropped.
const MAX_BYTES: u64 = 1 << 20;

/// How a run ended, or why there was none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The script ran to its end, and no row needs the user.
    Done,
    /// The script failed, or left rows that need the user.
    Failed,
    /// Deskhand was killed or shut down during the run.
    Interrupted,
    /// The user stopped the run.
    Stopped,
    /// The time passed with no run.
    Missed,
    /// Something kept the run from starting, such as a locked screen or a changed script.
    Blocked,
    /// A file was left out, since its content had arrived before.
    Skipped,
}

impl Status {
    /// Its name in the user's language.
    pub fn label(self) -> String {
        match self {
            Self::Done => tr!("done"),
            Self::Failed => tr!("failed"),
            Self::Interrupted => tr!("interrupted"),
            Self::Stopped => tr!("stopped"),
            Self::Missed => tr!("missed"),
            Self::Blocked => tr!("blocked"),
            Self::Skipped => tr!("skipped"),
        }
    }
}

/// One line of the log.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// When it was written.
    pub time: Timestamp,
    /// What happened.
    pub status: Status,
    /// The dropped file that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The script's report, or the cause and the next step.
    pub text: String,
    /// How the rows ended, if it ran on a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<RowCounts>,
}

/// How many rows of a run ended in each way.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct RowCounts {
    /// The app holds them.
    pub done: u64,
    /// The app lacks them.
    pub failed: u64,
    /// The user must check them.
    pub check: u64,
}

impl RowCounts {
    pub(crate) fn add(&mut self, status: RowStatus) {
        match status {
            RowStatus::Done => self.done += 1,
            RowStatus::Failed => self.failed += 1,
            RowStatus::Check | RowStatus::Interrupted => self.check += 1,
            RowStatus::Skipped => {}
        }
    }
}

impl Entry {
    pub(crate) fn now(status: Status, file: Option<String>, text: String) -> Self {
        Self { time: Timestamp::now(), status, file, text, rows: None }
    }
}

/// The log of one schedule.
pub struct Log(PathBuf);

impl Log {
    /// The log in `folder`.
    pub fn of(folder: &ScheduleFolder) -> Self {
        Self(folder.0.join("log.jsonl"))
    }

    /// Every entry, the oldest first. A line that a power cut has torn is left out.
    pub fn entries(&self) -> Vec<Entry> {
        let bytes = fs::read(&self.0).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        lines
            .filter_map(|line| Some(serde_json::from_slice::<Versioned<Entry>>(line).ok()?.content))
            .collect()
    }

    pub(crate) fn append(&self, entry: &Entry) -> Result<()> {
        let append = || -> io::Result<u64> {
            // The line break comes first, so that a torn line does not spoil this one.
            let line = format!(
                "\n{}",
                serde_json::to_string(&Versioned { format: FORMAT, content: entry })?
            );
            let mut file = fs::File::options().create(true).append(true).open(&self.0)?;
            file.write_all(line.as_bytes())?;
            Ok(file.metadata()?.len())
        };
        if append().map_err(|error| files::failure("write", &self.0, &error))? <= MAX_BYTES {
            return Ok(());
        }
        let all = fs::read(&self.0).map_err(|error| files::failure("read", &self.0, &error))?;
        let newer = &all[all.len() / 2..];
        files::write_own(
            &self.0,
            &newer[newer.iter().position(|&byte| byte == b'\n').unwrap_or(0)..],
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_its_newest_entries_within_its_limit() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::of(&ScheduleFolder(folder.path().into()));
        fs::write(&log.0, "{\"format\":1,\"ti").unwrap();
        for number in 0..400 {
            let text = format!("{number:4000}");
            log.append(&Entry::now(Status::Done, None, text)).unwrap();
            assert!(number > 0 || log.entries().len() == 1);
        }
        let numbers: Vec<u32> =
            log.entries().iter().map(|entry| entry.text.trim().parse().unwrap()).collect();
        assert!(fs::metadata(&log.0).unwrap().len() <= MAX_BYTES && numbers.len() > 100);
        assert_eq!(numbers, (numbers[0]..400).collect::<Vec<_>>());
    }
}
