//! Runs scripts with nobody present.
//!
//! There is no daemon. The system's `scheduler` only wakes Deskhand, which then decides by the schedule's `trigger` and
//! its stored `state` whether anything is due. So missed times, clock changes and dropped files are handled alike on
//! every system, and what differs between systems is a few lines of text.
//!
//! The `runner` starts `deskhand script run` as a child process, which gets its secrets from the `keychain`. That no row
//! is entered twice is the work of the batch's own journal.

mod approval;
mod child;
mod command;
mod desktop;
mod environment;
mod folder;
mod inbox;
mod keychain;
mod lock;
mod log;
mod notification;
mod proposal;
mod runner;
mod scheduler;
mod state;
mod store;
mod trigger;

pub use approval::Objection;
use deskhand_toolbox::{Code, ToolError};
pub use environment::scheduled_command;
pub use folder::ScheduleFolder;
pub use log::{Entry, Log, RowCounts, Status};
pub use notification::Notification;
pub use proposal::{Grant, NeededSecret, Proposal, Terms, remove};
pub use runner::{Host, RunMode, run};
pub use scheduler::Scheduler;
pub use store::{Schedule, Store};
pub use trigger::{DEFAULT_SETTLE, Trigger, parse_duration, parse_interval, parse_time};

type Result<T, E = ToolError> = std::result::Result<T, E>;

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(ToolError::new(Code::InvalidArgs, message))
}

fn failure(message: impl Into<String>) -> ToolError {
    ToolError::new(Code::ActionFailed, message)
}

/// Formats `time` in the local time zone, to the minute.
pub fn local_time(time: jiff::Timestamp) -> String {
    jiff::tz::TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}
