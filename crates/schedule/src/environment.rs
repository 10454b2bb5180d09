//! The environment of a scheduled run. A scheduler gives a job only a few variables, and cron gives it no desktop.

use std::collections::BTreeMap;
use std::process::Command;

use crate::folder::ScheduleFolder;
use crate::store::Schedule;

/// The variables that decide which settings, programs and language a run gets.
const STORED: [&str; 13] = [
    "HOME",
    "PATH",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_MESSAGES",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
    "DESKHAND_HOME",
    "DESKHAND_LANG",
    "DESKHAND_LOG",
    "DESKHAND_OCR_FOLDER",
];

/// The variables of this process that a schedule stores. `DISPLAY` only tells which of several desktops is meant.
pub(crate) fn current_environment() -> BTreeMap<String, String> {
    let names = STORED.into_iter().chain(["DISPLAY"]);
    names.filter_map(|name| Some((name.into(), std::env::var(name).ok()?))).collect()
}

/// The command that runs `schedule` if it is due, with the variables that it was added with, on the desktop that the
/// user is logged in to now.
pub fn scheduled_command(folder: &ScheduleFolder, schedule: &Schedule) -> Command {
    let mut command = Command::new(&schedule.program);
    command.args(["schedule", "run", "--if-due", "--", &folder.name()]);
    for name in STORED {
        match schedule.environment.get(name) {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    #[cfg(target_os = "linux")]
    crate::desktop::join_session(
        &mut command,
        schedule.environment.get("DISPLAY").map(String::as_str),
    );
    command
}
