//! Finds the processes of a job that have left its session, as daemons do.

#[cfg(target_os = "linux")]
use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};

#[cfg(target_os = "linux")]
use crate::linux::{self, Process};

/// An environment variable that only one job's processes have. Only Linux can search by it.
#[derive(Debug)]
pub(crate) struct Mark {
    name: String,
    /// The processes that were there before the job. Reading their environment would take longer than a short command.
    #[cfg(target_os = "linux")]
    earlier: HashSet<Process>,
}

impl Mark {
    /// Makes the mark for a job that is about to start.
    pub(crate) fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        Self {
            name: format!("DESKHAND_JOB_{}_{number}", std::process::id()),
            #[cfg(target_os = "linux")]
            earlier: linux::processes().collect(),
        }
    }

    /// The name of the variable, whose value is 1.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The living processes that have the mark.
    #[cfg(target_os = "linux")]
    pub(crate) fn holders(&self) -> Vec<rustix::process::Pid> {
        let entry = format!("{}=1", self.name);
        let has_mark = |pid: &rustix::process::Pid| {
            std::fs::read(format!("/proc/{}/environ", pid.as_raw_pid()))
                .is_ok_and(|all| all.split(|&byte| byte == 0).any(|one| one == entry.as_bytes()))
        };
        let later = linux::processes().filter(|process| !self.earlier.contains(process));
        later.map(|process| process.pid).filter(has_mark).collect()
    }
}
