//! The system's schedulers. What each is given is plain text, which is built and tested on every system.

mod cron;
mod launchd;
mod systemd;
mod task_scheduler;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use deskhand_toolbox::{files, tr};
use serde::{Deserialize, Serialize};

use crate::folder::ScheduleFolder;
use crate::lock::Lock;
use crate::trigger::{Trigger, Wake};
use crate::{Result, failure, invalid};

/// What wakes a schedule.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Scheduler {
    /// A timer of the user's systemd.
    Systemd,
    /// The user's crontab.
    Cron,
    /// The Task Scheduler of Windows.
    TaskScheduler,
    /// A launch agent of macOS.
    Launchd,
    /// Nothing: the user has some other program call `schedule run`.
    None,
}

/// What a scheduler is to start, and when.
struct Job {
    id: String,
    /// The program and its arguments. None has a control character.
    words: Vec<String>,
    wakes: Vec<Wake>,
}

impl Job {
    fn new(folder: &ScheduleFolder, program: &Path, trigger: &Trigger) -> Result<Self> {
        let text = |path: &Path| match path.to_str().filter(|text| !text.contains(char::is_control))
        {
            Some(text) => Ok(text.to_owned()),
            None => {
                invalid(format!("No scheduler can take the path {path:?}. Rename that folder."))
            }
        };
        let words = vec![text(program)?, "schedule".into(), "wake".into(), text(&folder.0)?];
        Ok(Self { id: folder.id(), words, wakes: trigger.wakes() })
    }
}

impl Scheduler {
    /// This system's own scheduler.
    pub(crate) async fn detect() -> Result<Self> {
        match std::env::consts::OS {
            "windows" => Ok(Self::TaskScheduler),
            "macos" => Ok(Self::Launchd),
            _ if systemd::is_available().await => Ok(Self::Systemd),
            _ if cron::is_available() => Ok(Self::Cron),
            _ => invalid(tr!(
                "This system has neither a systemd for this user nor cron, so nothing could start a schedule. Install cron."
            )),
        }
    }

    /// Whether it is known to wake nothing at present. Cron takes a job even while its daemon is not running.
    pub(crate) fn is_stopped(self) -> bool {
        self == Self::Cron && cron::is_stopped()
    }

    /// Has the scheduler start `program` for the schedule in `folder`, in place of any earlier job of that.
    pub(crate) async fn install(
        self,
        folder: &ScheduleFolder,
        program: &Path,
        trigger: &Trigger,
    ) -> Result<()> {
        let (job, _lock) = (Job::new(folder, program, trigger)?, lock_schedulers(folder).await?);
        let installed = match self {
            Self::Systemd => systemd::install(&job).await,
            Self::Cron => cron::install(&job).await,
            Self::TaskScheduler => task_scheduler::install(&job, &folder.0).await,
            Self::Launchd => launchd::install(&job).await,
            Self::None => Ok(()),
        };
        installed.map_err(|why| {
            failure(tr!(
                "{scheduler} did not take the schedule: {why}. Put that right, and add it again.",
                scheduler = self,
                why
            ))
        })
    }

    /// Has the scheduler forget the schedule in `folder`.
    pub(crate) async fn uninstall(self, folder: &ScheduleFolder) -> Result<()> {
        let (id, _lock) = (folder.id(), lock_schedulers(folder).await?);
        let removed = match self {
            Self::Systemd => systemd::uninstall(&id).await,
            Self::Cron => cron::uninstall(&id).await,
            Self::TaskScheduler => task_scheduler::uninstall(&id).await,
            Self::Launchd => launchd::uninstall(&id).await,
            Self::None => Ok(()),
        };
        removed.map_err(|why| {
            failure(tr!(
                "{scheduler} may still have the job {id}: {why}. Delete it there.",
                scheduler = self,
                id,
                why
            ))
        })
    }
}

/// A crontab is read, changed and written back whole, so two changes must not overlap.
async fn lock_schedulers(folder: &ScheduleFolder) -> Result<Lock> {
    let lock =
        Lock::acquire(&folder.shared_file("scheduler.lock"), Duration::from_secs(60)).await?;
    lock.ok_or_else(|| {
        failure("Another Deskhand is changing the schedules. Try again when it has ended.")
    })
}

fn home() -> Result<PathBuf, String> {
    std::env::home_dir().ok_or_else(|| "there is no home folder".into())
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), String> {
    files::write_own(path, content.as_ref())
        .map_err(|error| error.message.trim_end_matches('.').into())
}

fn remove(path: &Path) -> Result<(), String> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(format!("{}: {error}", path.display()))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
impl Job {
    /// A daily job at 08:30, whose folder is called `folder`.
    fn sample(program: &str, folder: &str) -> Self {
        let wakes = Trigger::At(jiff::civil::time(8, 30, 0, 0)).wakes();
        Self {
            id: "deskhand-a-1".into(),
            words: [program, "schedule", "wake", folder].map(String::from).into(),
            wakes,
        }
    }
}
