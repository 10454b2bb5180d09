//! `deskhand schedule run`, and the way to it from the system's scheduler.

use async_trait::async_trait;
use deskhand_schedule::{Entry, Host, RunMode, ScheduleFolder, Status, scheduled_command};
use deskhand_toolbox::{Event, tr};

use super::list;
use crate::signals::ShutdownSignal;
use crate::terminal::{self, Progress};
use crate::{Exit, Fatal};

struct Terminal<'a> {
    folder: &'a ScheduleFolder,
    progress: Progress,
    stop: &'a ShutdownSignal,
}

#[async_trait(?Send)]
impl Host for Terminal<'_> {
    fn show_event(&self, event: &Event) {
        self.progress.show(event);
    }

    fn show_entry(&self, entry: &Entry) {
        terminal::report(&list::format_entry(&self.folder.name(), entry));
    }

    async fn stop_requested(&self) {
        self.stop.requested().await;
    }
}

pub async fn run(
    folder: &ScheduleFolder,
    mode: RunMode,
    stop: &ShutdownSignal,
) -> Result<Exit, Fatal> {
    let statuses =
        deskhand_schedule::run(folder, mode, &Terminal { folder, progress: Progress::new(), stop })
            .await?;
    if stop.is_requested() || statuses.contains(&Status::Stopped) {
        return Ok(Exit::Stopped);
    }
    if statuses.is_empty() && mode == RunMode::Now {
        terminal::report(&tr!("No new file has fully arrived."));
    }
    let has_failed =
        |status: &Status| matches!(status, Status::Failed | Status::Interrupted | Status::Blocked);
    Ok(if statuses.iter().any(has_failed) { Exit::Failed } else { Exit::Done })
}

/// Starts `schedule run --if-due` with the environment that the scheduler has not given this process.
pub fn wake(folder: &ScheduleFolder) -> Result<Exit, Fatal> {
    let Some(schedule) = folder.load()? else { return Ok(Exit::Done) };
    let mut command = scheduled_command(folder, &schedule);
    // The scheduler's signals must reach the run itself.
    #[cfg(unix)]
    let status: std::io::Result<std::process::ExitStatus> =
        Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    let status = command.status();
    status.map(Exit::from).map_err(|error| {
        Fatal(
            Exit::Failed,
            format!(
                "Cannot start {}: {error}. Add the schedule again.",
                schedule.program.display()
            ),
        )
    })
}
