//! The commands that outlast the call that started them.

use std::process::ExitStatus;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deskhand_process::Job;
use deskhand_toolbox::{Code, StopSignal, ToolError, lock};

use super::keyboard::Keyboard;
use super::log::{Log, LogReader};

/// The commands that still have a running process. Clones share them, and dropping the last clone kills them.
#[derive(Clone, Default)]
pub struct Jobs(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    /// Background jobs, which are known by their number.
    numbered: Vec<BackgroundJob>,
    /// Commands whose shell has exited but left a process running.
    lingering: Vec<Job>,
    watches_stop_signal: bool,
}

/// A background job, as the user sees it in a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JobSummary {
    /// The job's number, from 1.
    pub id: usize,
    /// The command, in which secrets are not masked.
    pub command: String,
    /// Whether it runs, or how it ended.
    pub state: JobState,
    /// How long ago it was started.
    pub age: Duration,
}

/// Whether a background job runs, or how it ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    /// The command runs.
    Running,
    /// The command has ended, but a process that it started still runs.
    Lingering(ExitStatus),
    /// The command and all that it started have ended.
    Exited(ExitStatus),
    /// The model stopped it.
    Stopped,
    /// The user stopped it.
    StoppedByUser,
}

impl JobState {
    /// Whether the job has a process that can be stopped.
    pub fn is_running(self) -> bool {
        matches!(self, Self::Running | Self::Lingering(_))
    }
}

/// A command that has just been started.
pub(crate) struct Started {
    pub job: Job,
    pub log: Log,
    /// Only a command that may become a background job has an input.
    pub keyboard: Option<Keyboard>,
    /// See [`deskhand_toolbox::effect::Input::is_isolated`].
    pub is_isolated: bool,
}

pub(crate) struct BackgroundJob {
    pub(super) command: String,
    pub(super) keyboard: Option<Keyboard>,
    pub(super) is_isolated: bool,
    started: Instant,
    /// The processes, or how they ended.
    job: Result<Job, JobState>,
    pub(super) log: Log,
    /// The output that the user has not been shown.
    pub(super) unshown: LogReader,
    /// The output that the model has not been given.
    pub(super) unread: LogReader,
    /// The end of the output that the model was given since it last typed, or found a text in it.
    pub(super) unmatched: String,
}

impl BackgroundJob {
    pub(crate) fn new(
        command: &str,
        started: Started,
        unshown: LogReader,
    ) -> std::io::Result<Self> {
        let Started { job, log, keyboard, is_isolated } = started;
        Ok(Self {
            command: command.into(),
            keyboard,
            is_isolated,
            started: Instant::now(),
            job: Ok(job),
            unread: log.reader()?,
            unmatched: String::new(),
            log,
            unshown,
        })
    }

    pub(super) fn state(&mut self) -> JobState {
        let job = match &mut self.job {
            Ok(job) => job,
            Err(ending) => return *ending,
        };
        match job.exit_status() {
            None => JobState::Running,
            Some(status) if job.is_running() => JobState::Lingering(status),
            Some(status) => {
                (self.job, self.keyboard) = (Err(JobState::Exited(status)), None);
                JobState::Exited(status)
            }
        }
    }

    /// Kills the job's processes, and returns whether it had any.
    pub(super) fn stop(&mut self, ending: JobState) -> bool {
        let is_running = self.state().is_running();
        if is_running {
            (self.job, self.keyboard) = (Err(ending), None);
        }
        is_running
    }
}

impl Jobs {
    /// All background jobs so far, the oldest first.
    pub fn list(&self) -> Vec<JobSummary> {
        let summary = |(job, id): (&mut BackgroundJob, usize)| JobSummary {
            id,
            command: job.command.clone(),
            state: job.state(),
            age: job.started.elapsed(),
        };
        lock(&self.0).numbered.iter_mut().zip(1..).map(summary).collect()
    }

    /// Kills the job `id` for the user. Returns false if no such job runs.
    pub fn stop(&self, id: usize) -> bool {
        self.with(id, |job| job.stop(JobState::StoppedByUser)).unwrap_or_default()
    }

    pub(super) fn with<T>(
        &self,
        id: usize,
        work: impl FnOnce(&mut BackgroundJob) -> T,
    ) -> Result<T, ToolError> {
        lock(&self.0).numbered.get_mut(id.wrapping_sub(1)).map(work).ok_or_else(|| {
            let why = format!(
                "There is no job {id}. Use a number that `shell` gave since this Deskhand started."
            );
            ToolError::new(Code::NotFound, why)
        })
    }

    /// Registers a background job and returns its number.
    pub(crate) fn add(&self, job: BackgroundJob, stop_signal: &StopSignal) -> usize {
        self.kill_on(stop_signal);
        let numbered = &mut lock(&self.0).numbered;
        numbered.push(job);
        numbered.len()
    }

    /// Holds a command that has ended, for as long as a process that it started runs.
    pub(crate) fn keep_while_running(&self, mut job: Job, stop_signal: &StopSignal) {
        job.spare_apps();
        self.kill_on(stop_signal);
        let lingering = &mut lock(&self.0).lingering;
        lingering.push(job);
        lingering.retain_mut(Job::is_running);
    }

    /// Kills all jobs the next time that `stop_signal` fires.
    fn kill_on(&self, stop_signal: &StopSignal) {
        if std::mem::replace(&mut lock(&self.0).watches_stop_signal, true) {
            return;
        }
        let (all, stop_signal) = (Arc::downgrade(&self.0), stop_signal.clone());
        tokio::spawn(async move {
            stop_signal.triggered().await;
            let Some(all) = all.upgrade() else { return };
            let all = &mut *lock(&all);
            all.numbered.iter_mut().for_each(|job| _ = job.stop(JobState::StoppedByUser));
            (all.lingering, all.watches_stop_signal) = Default::default();
        });
    }
}
