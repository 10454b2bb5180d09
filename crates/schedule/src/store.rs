//! The schedules on disk. Each has a folder in Deskhand's data, which no tool may read or write.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use deskhand_toolbox::{Code, ToolError, abridge, files, tr};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::folder::ScheduleFolder;
use crate::scheduler::Scheduler;
use crate::trigger::Trigger;
use crate::{Result, failure, invalid};

pub(crate) const FORMAT: u32 = 1;
const MAX_NAME_CHARS: usize = 60;
const SCHEDULE_FILE: &str = "schedule.json";

/// What the user has approved. Only an approved [`Proposal`](crate::Proposal) writes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    /// The script's file.
    pub script: PathBuf,
    /// The fingerprint of that file, the scripts that it runs and their pictures.
    pub fingerprint: String,
    /// The further arguments of `script run`.
    pub flags: Vec<String>,
    /// The folder that it runs in.
    pub workspace: PathBuf,
    /// When it runs.
    pub trigger: Trigger,
    /// Whether it needs the user's desktop, unlocked.
    pub needs_screen: bool,
    /// The variables of the script's secrets. The keychain has their values.
    pub secrets: Vec<String>,
    /// The further variables whose values the keychain has.
    pub kept_variables: Vec<String>,
    /// The variables that a scheduler would not set, such as `PATH`. None is a secret.
    pub environment: BTreeMap<String, String>,
    /// The scheduler that wakes it.
    pub scheduler: Scheduler,
    /// The Deskhand that the scheduler starts.
    pub program: PathBuf,
    /// When it was approved.
    pub added: Timestamp,
}

impl Schedule {
    /// The next time at which it runs. One that waits for files has none.
    pub fn next_run(&self) -> Option<Timestamp> {
        self.trigger.next(self.added, Timestamp::now(), &TimeZone::system())
    }

    /// A sentence on each thing that keeps its scheduler from starting it.
    pub fn warnings(&self) -> Vec<String> {
        let no_daemon = self.scheduler.is_stopped().then(|| {
            tr!("No cron daemon is running, so nothing starts it. Start the cron service.")
        });
        let no_program = (!self.program.is_file()).then(|| {
            tr!(
                "{program} is gone, so nothing starts it. Add the schedule again.",
                program = self.program.display()
            )
        });
        no_daemon.into_iter().chain(no_program).collect()
    }

    /// Every variable whose value the keychain has.
    pub(crate) fn keychain_variables(&self) -> impl Iterator<Item = &String> {
        self.secrets.iter().chain(&self.kept_variables)
    }
}

/// The folder of all schedules.
pub struct Store(PathBuf);

impl Store {
    /// The store in `folder`.
    pub fn new(folder: &Path) -> Result<Self> {
        std::path::absolute(folder)
            .map(Self)
            .map_err(|error| files::failure("find", folder, &error))
    }

    /// The folder of the schedule called `name`, which need not exist.
    pub fn folder(&self, name: &str) -> Result<ScheduleFolder> {
        let is_allowed = |c: char| c.is_alphanumeric() || " _-".contains(c);
        let count = name.chars().count();
        if !(1..=MAX_NAME_CHARS).contains(&count)
            || !name.chars().all(is_allowed)
            || name.trim() != name
        {
            return invalid(tr!(
                "“{name}” cannot be a schedule's name. Give it one of up to {limit} letters, digits, spaces, _ and -.",
                name = abridge(name, MAX_NAME_CHARS),
                limit = MAX_NAME_CHARS
            ));
        }
        // Some file systems ignore case, so names do everywhere.
        let existing =
            self.folders().find(|folder| folder.name().to_lowercase() == name.to_lowercase());
        Ok(existing.unwrap_or_else(|| ScheduleFolder(self.0.join(name))))
    }

    /// Like [`Self::folder`], but fails if there is no such schedule.
    pub fn find(&self, name: &str) -> Result<ScheduleFolder> {
        Some(self.folder(name)?).filter(ScheduleFolder::has_schedule).ok_or_else(|| {
            let names: Vec<_> = self.all().iter().map(ScheduleFolder::name).collect();
            let others = match names.is_empty() {
                true => "`schedule add` makes one".into(),
                false => format!("There are: {}", names.join(", ")),
            };
            ToolError::new(Code::NotFound, format!("No schedule is called {name}. {others}."))
        })
    }

    /// Every schedule, sorted by name.
    pub fn all(&self) -> Vec<ScheduleFolder> {
        let mut all: Vec<_> = self.folders().filter(ScheduleFolder::has_schedule).collect();
        all.sort_by_key(ScheduleFolder::name);
        all
    }

    fn folders(&self) -> impl Iterator<Item = ScheduleFolder> {
        let paths = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.is_dir()).map(ScheduleFolder)
    }
}

impl ScheduleFolder {
    /// Whether the schedule has been added, and not removed since.
    pub(crate) fn has_schedule(&self) -> bool {
        self.0.join(SCHEDULE_FILE).is_file()
    }

    /// Reads the schedule, if there is one.
    pub fn load(&self) -> Result<Option<Schedule>> {
        read_json(&self.0.join(SCHEDULE_FILE), "Remove the schedule, and add it again")
    }

    /// Stores `schedule`, which approves it.
    pub(crate) fn save(&self, schedule: &Schedule) -> Result<()> {
        write_json(&self.0.join(SCHEDULE_FILE), schedule)
    }

    /// Withdraws the approval. The log stays, and so does the record of files, so that none is entered again later.
    pub(crate) fn delete(&self) -> Result<()> {
        let path = self.0.join(SCHEDULE_FILE);
        fs::remove_file(&path).map_err(|error| files::failure("delete", &path, &error))
    }
}

/// Stored JSON, with the number of its format.
#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned<T> {
    pub format: u32,
    #[serde(flatten)]
    pub content: T,
}

/// Reads a file of [`write_json`]. The error for a damaged one ends with `advice`.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, advice: &str) -> Result<Option<T>> {
    let json = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        json => json.map_err(|error| files::failure("read", path, &error))?,
    };
    let damaged = |error| failure(format!("{} is damaged: {error}. {advice}.", path.display()));
    let stored: Versioned<serde_json::Value> = serde_json::from_slice(&json).map_err(damaged)?;
    if stored.format > FORMAT {
        return Err(failure(format!(
            "A newer Deskhand wrote {}. Go on with that one.",
            path.display()
        )));
    }
    serde_json::from_value(stored.content).map_err(damaged)
}

/// Writes the file atomically, unless it already holds `content`.
pub(crate) fn write_json(path: &Path, content: &impl Serialize) -> Result<()> {
    let json =
        serde_json::to_vec_pretty(&Versioned { format: FORMAT, content }).map_err(|error| {
            failure(format!(
                "Cannot write {}: {error}. Rename that folder or file.",
                path.display()
            ))
        })?;
    match fs::read(path) {
        Ok(old) if old == json => Ok(()),
        _ => files::write_own(path, &json),
    }
}
