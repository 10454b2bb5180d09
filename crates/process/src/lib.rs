//! Child processes that end when their work does.
//!
//! A command, an MCP server and a private desktop all start processes that start others. Killing
//! the first leaves the rest, so each is held as a [`Job`], and dropping the job ends them all.
//! That is also how a cancelled task cleans up: its futures are dropped.

#[cfg(target_os = "linux")]
pub mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod mark;
pub mod sandbox;
pub mod terminal;
#[cfg(unix)]
mod watchdog;
#[cfg(windows)]
pub mod windows;

use std::io::{self, PipeReader, PipeWriter};
use std::process::{ExitStatus, Stdio};

#[cfg(target_os = "linux")]
use linux::ancestry;
#[cfg(target_os = "macos")]
use macos::ancestry;
use mark::Mark;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
#[cfg(windows)]
use windows::ancestry;

/// Bounds a walk up the parents. Windows reuses the id of a parent that has ended, so the chain may have a cycle.
const MAX_GENERATIONS: usize = 32;

/// A process and everything that it starts. Dropping it kills them.
#[derive(Debug)]
pub struct Job {
    child: Box<dyn ChildWrapper>,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Linux can search by it"))]
    mark: Mark,
    /// Whether no process was left at the last look, so that none can appear again.
    is_over: bool,
    /// On Windows, the system ends a job when its last handle is closed.
    #[cfg(unix)]
    watchdog: Option<watchdog::Watchdog>,
    resource: Option<Box<dyn std::any::Any + Send + Sync>>,
    /// When [`Self::spare_apps`] was called.
    #[cfg(windows)]
    spares_apps_since: Option<std::time::Instant>,
}

impl Job {
    /// Starts `command` away from the terminal, so that it can neither wait for a password there
    /// nor take the user's Ctrl+C.
    pub fn spawn(command: Command) -> io::Result<Self> {
        Self::spawn_unwatched(command, |_| {}).map(Self::watched)
    }

    /// Starts `command` under the control of the [`terminal::Terminal`] that is attached to it.
    pub fn spawn_in_terminal(command: Command) -> io::Result<Self> {
        Self::spawn_unwatched(command, terminal::take_control).map(Self::watched)
    }

    /// Has the job ended even if Deskhand is killed.
    #[cfg_attr(not(unix), expect(unused_mut, reason = "Windows needs no watchdog"))]
    fn watched(mut self) -> Self {
        #[cfg(unix)]
        {
            self.watchdog =
                self.id().and_then(|group| watchdog::Watchdog::start(group, self.mark.name()));
        }
        self
    }

    /// `prepare` sees the command last, so its hooks run once the process has a session of its own.
    fn spawn_unwatched(
        mut command: Command,
        prepare: impl FnOnce(&mut Command),
    ) -> io::Result<Self> {
        let mark = Mark::new();
        command.env(mark.name(), "1");
        #[cfg(target_os = "linux")]
        linux::tie_to_this_thread(&mut command);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        {
            use process_wrap::tokio::{CreationFlags, JobObject, KillOnDrop};
            windows::disable_stdio_inheritance();
            command
                .wrap(CreationFlags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW))
                .wrap(KillOnDrop)
                .wrap(JobObject);
        }
        let child = command.spawn_with(|command| {
            prepare(command);
            command.spawn()
        })?;
        Ok(Self {
            resource: None,
            is_over: false,
            #[cfg(windows)]
            spares_apps_since: None,
            #[cfg(unix)]
            watchdog: None,
            child,
            mark,
        })
    }

    /// Keeps `resource` until the job's processes have been killed.
    pub fn holding(mut self, resource: impl Send + Sync + 'static) -> Self {
        self.resource = Some(Box::new(resource));
        self
    }

    /// On Windows, lets the apps that a command has left behind outlive the job. An app is a process with a window.
    pub fn spare_apps(&mut self) {
        #[cfg(windows)]
        self.spares_apps_since.get_or_insert_with(std::time::Instant::now);
    }

    /// The id of the process that was spawned, until it has been waited for.
    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Takes the standard streams, if the command piped all three.
    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        let child = &mut self.child;
        Some((child.stdin().take()?, child.stdout().take()?, child.stderr().take()?))
    }

    /// Waits for the process that was spawned, but not for its descendants.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }

    /// Asks the spawned process to end, and kills the whole job once it has, or after 5 seconds (at once on Windows).
    pub async fn terminate(mut self) {
        #[cfg(unix)]
        if self.child.signal(rustix::process::Signal::TERM.as_raw()).is_err() {
            return;
        }
        let grace = std::time::Duration::from_secs(if cfg!(unix) { 5 } else { 0 });
        let _ = tokio::time::timeout(grace, self.wait()).await;
    }

    /// The exit status of the spawned process, if it has ended.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().try_wait().ok().flatten()
    }

    /// Whether any of the job's processes is left.
    ///
    /// A job that is over should be dropped at once, before the OS reuses its id.
    pub fn is_running(&mut self) -> bool {
        let first_runs = matches!(self.child.inner_mut().try_wait(), Ok(None));
        #[cfg(unix)]
        let group_runs = self.child.signal(0).is_ok();
        #[cfg(not(unix))]
        let group_runs = matches!(self.child.try_wait(), Ok(None));
        #[cfg(target_os = "linux")]
        let group_runs = group_runs || !self.mark.holders().is_empty();
        self.is_over = !(first_runs || group_runs);
        !self.is_over
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if self.is_over {
            return;
        }
        #[cfg(windows)]
        if self.spares_apps_since.is_some_and(|end| windows::end_all_but_apps(&*self.child, end)) {
            return;
        }
        // This fails only when every process has already ended.
        let _ = self.child.start_kill();
        #[cfg(target_os = "linux")]
        linux::kill_all(|| self.mark.holders());
    }
}

/// Has the process of `command` inherit two pipes, and returns the numbers by which it knows them: descriptors 3 and
/// 4, or two handles on Windows. The pipes must stay open until it has been spawned.
pub fn pass_pipes(
    command: &mut Command,
    input: &PipeReader,
    output: &PipeWriter,
) -> io::Result<[usize; 2]> {
    #[cfg(unix)]
    {
        use command_fds::{CommandFdExt, FdMapping};
        let ends = [(input.try_clone()?.into(), 3), (output.try_clone()?.into(), 4)];
        let mappings = ends.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.fd_mappings(mappings.into()).map(|_| [3, 4]).map_err(io::Error::other)
    }
    #[cfg(windows)]
    {
        // A child inherits every handle that is marked so, with no setting of its command.
        let _ = command;
        Ok([windows::make_inheritable(input)?, windows::make_inheritable(output)?])
    }
}

/// Whether this process runs as the superuser.
pub fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}

/// Whether the process `pid` started this one, directly or not.
pub fn is_ancestor(pid: u32) -> bool {
    static ANCESTORS: std::sync::LazyLock<Vec<u32>> = std::sync::LazyLock::new(|| {
        ancestry(std::process::id()).skip(1).take(MAX_GENERATIONS).collect()
    });
    pid != 0 && ANCESTORS.contains(&pid)
}

/// Whether the process `parent` started the process `pid`.
pub fn is_child_of(pid: u32, parent: u32) -> bool {
    parent != 0 && ancestry(pid).nth(1) == Some(parent)
}

/// Starts a program that is meant to outlive Deskhand, such as an app that a task opens.
pub fn spawn_detached(command: Command) -> io::Result<Detached> {
    spawn_detached_with_log(command, None)
}

/// Does the same, and has the program write its standard error to `log`.
pub fn spawn_detached_with_log(
    mut command: Command,
    log: Option<&std::fs::File>,
) -> io::Result<Detached> {
    let log = log.map(std::fs::File::try_clone).transpose()?;
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log.map_or_else(Stdio::null, Stdio::from));
    #[cfg(windows)]
    windows::disable_stdio_inheritance();
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessSession);
    let child = command.spawn()?;
    Ok(Detached { id: child.id(), child })
}

/// A program from [`spawn_detached`]. Dropping this leaves it running.
#[derive(Debug)]
pub struct Detached {
    child: Box<dyn ChildWrapper>,
    id: Option<u32>,
}

impl Detached {
    /// Whether the process `pid` is this program, or was started by it.
    pub fn started(&self, pid: u32) -> bool {
        #[cfg(unix)]
        let pid = rustix::process::Pid::from_raw(pid.cast_signed())
            .and_then(|pid| rustix::process::getsid(Some(pid)).ok())
            .map_or(pid, |session| session.as_raw_pid().cast_unsigned());
        ancestry(pid)
            .take(if cfg!(unix) { 1 } else { MAX_GENERATIONS })
            .any(|pid| self.id == Some(pid))
    }

    /// The program's exit status, if it has ended.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().try_wait().ok().flatten()
    }

    /// Waits up to `time` for the program to end, and returns its exit status if it does.
    pub async fn exit_status_within(&mut self, time: std::time::Duration) -> Option<ExitStatus> {
        tokio::time::timeout(time, self.child.inner_mut().wait()).await.ok()?.ok()
    }
}
