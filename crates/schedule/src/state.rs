//! What a schedule remembers from one wake to the next. Only the holder of its lock writes it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::folder::ScheduleFolder;
use crate::inbox::Files;
use crate::log::Status;
use crate::notification::Notification;
use crate::store::{read_json, write_json};

const FILE: &str = "state.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// The script that this is about.
    pub script: PathBuf,
    /// The last time that was run, or reported as missed.
    pub handled_until: Option<Timestamp>,
    /// The run under way. If a wake finds one, Deskhand was killed during it.
    pub running: Option<Running>,
    /// What last kept a run from starting, and when the user was told.
    pub obstacle: Option<(String, Timestamp)>,
    /// The statuses that the user was recently told of, and when.
    pub recent: Vec<(Status, Timestamp)>,
    /// The notifications that no desktop has taken yet.
    pub unsent: Vec<Notification>,
    pub files: Files,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Running {
    pub since: Timestamp,
    pub file: Option<String>,
}

impl State {
    pub(crate) fn load(folder: &ScheduleFolder) -> Result<Self> {
        let advice =
            "Move the files that were entered out of the watched folder, and then remove it";
        Ok(read_json(&folder.0.join(FILE), advice)?.unwrap_or_default())
    }

    pub(crate) fn save(&self, folder: &ScheduleFolder) -> Result<()> {
        write_json(&folder.0.join(FILE), self)
    }
}
