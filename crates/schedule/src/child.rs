//! Runs `deskhand script run` as a child process, and tells how it ended.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use deskhand_toolbox::{Envelope, Event, Secrets, abridge, tr};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::{Child, Command};

use crate::lock::Lock;
use crate::log::Status;
use crate::store::Schedule;

const EXIT_STOPPED: i32 = 130;
/// How long a run gets to clean up after it is asked to end.
const GRACE: Duration = Duration::from_secs(10);
/// How long the output is still read once the run has ended. A program that it started may keep the pipes open.
const DRAIN: Duration = Duration::from_secs(2);
/// How many lines are kept from each end of a long report.
const KEPT_LINES: usize = 20;
const MAX_LINE_CHARS: usize = 1000;

/// One run of a schedule's script.
pub(crate) struct ScriptRun<'a> {
    pub schedule: &'a Schedule,
    /// The table to enter.
    pub file: Option<&'a Path>,
    /// Variables with their values from the keychain.
    pub secrets: &'a [(String, String)],
    /// The lock that lets only one schedule use the desktop at a time.
    pub turn: &'a Lock,
}

impl ScriptRun<'_> {
    /// Runs the script until it ends or `stop` comes, and returns its status and its report.
    pub(crate) async fn run(
        &self,
        on_event: impl FnMut(&Event),
        stop: impl Future<Output = ()>,
    ) -> (Status, String) {
        let (status, report) = match self.spawn() {
            Ok(child) => supervise(child, on_event, stop).await,
            Err(error) => {
                (Status::Failed, format!("Cannot start Deskhand: {error}. Add the schedule again."))
            }
        };
        let secrets = Secrets::default();
        self.secrets.iter().for_each(|(_, value)| secrets.add(value));
        (status, shorten(&secrets.masked(&report)))
    }

    fn spawn(&self) -> io::Result<Child> {
        let mut command = Command::new(std::env::current_exe()?);
        // The user has answered the questions for this very script. Refusals still hold.
        command.args([
            "script",
            "run",
            "--json",
            "--yes",
            "--approved",
            &self.schedule.fingerprint,
        ]);
        if let Some(file) = self.file {
            command.arg("--data").arg(file);
        }
        command.arg(&self.schedule.script).args(&self.schedule.flags);
        command.current_dir(&self.schedule.workspace).envs(self.secrets.iter().cloned());
        // With the lock as its input, the run keeps its turn for as long as it lives.
        command.stdin(self.turn.share()?).stdout(Stdio::piped()).stderr(Stdio::piped());
        // It is no `Job`, since the apps that a script opens are to stay open.
        #[cfg(target_os = "linux")]
        deskhand_process::linux::tie_to_this_thread(&mut command);
        // Under the window there is no console, and the child would open one over the app that it operates.
        #[cfg(windows)]
        if !io::IsTerminal::is_terminal(&io::stdin()) && !io::IsTerminal::is_terminal(&io::stderr())
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command.creation_flags(CREATE_NO_WINDOW);
        }
        command.kill_on_drop(true).spawn()
    }
}

async fn supervise(
    mut child: Child,
    mut on_event: impl FnMut(&Event),
    stop: impl Future<Output = ()>,
) -> (Status, String) {
    let (stdout, stderr, mut report, mut errors) =
        (child.stdout.take(), child.stderr.take(), None, Vec::new());
    let (code, is_shut_down) = {
        let events = each_line(stdout, |line| match serde_json::from_str(&line) {
            Ok(Envelope { event: Event::ScriptFinished { text, .. }, .. }) => report = Some(text),
            Ok(envelope) => on_event(&envelope.event),
            Err(_) => {}
        });
        let errors = each_line(stderr, |line| {
            errors.push(line);
            errors.drain(..errors.len().saturating_sub(KEPT_LINES * 2));
        });
        let (reading, ending) =
            (async { tokio::join!(events, errors) }, wait_or_terminate(&mut child, stop));
        tokio::pin!(reading, ending);
        tokio::select! {
            _ = &mut reading => ending.await,
            ended = &mut ending => {
                let _ = tokio::time::timeout(DRAIN, reading).await;
                ended
            }
        }
    };
    let status = match code {
        Some(0) => Status::Done,
        _ if is_shut_down => Status::Interrupted,
        Some(EXIT_STOPPED) => Status::Stopped,
        // A run on a private desktop passes a signal on as a shell does.
        None | Some(128..) => Status::Interrupted,
        Some(_) => Status::Failed,
    };
    let errors = errors.join("\n");
    let report = report.unwrap_or_else(|| errors.trim_start_matches("deskhand: ").into());
    if report.is_empty() && status != Status::Done {
        return (status, tr!("Deskhand was killed during the run."));
    }
    (status, report)
}

/// Returns the child's exit code, and whether `stop` came first.
async fn wait_or_terminate(
    child: &mut Child,
    stop: impl Future<Output = ()>,
) -> (Option<i32>, bool) {
    tokio::select! {
        biased;
        () = stop => {}
        status = child.wait() => return (status.ok().and_then(|status| status.code()), false),
    }
    // On Windows the console has told the child too.
    #[cfg(unix)]
    if let Some(pid) = child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
        let _ = rustix::process::kill_process(pid, rustix::process::Signal::TERM);
    }
    let status = tokio::time::timeout(GRACE, child.wait()).await;
    (status.ok().and_then(|status| status.ok()?.code()), true)
}

async fn each_line(pipe: Option<impl AsyncRead + Unpin>, mut take: impl FnMut(String)) {
    let Some(mut lines) = pipe.map(|pipe| BufReader::new(pipe).split(b'\n')) else { return };
    while let Ok(Some(line)) = lines.next_segment().await {
        take(String::from_utf8_lossy(&line).trim_end().into());
    }
}

fn shorten(report: &str) -> String {
    let mut lines: Vec<_> = report.lines().map(|line| abridge(line, MAX_LINE_CHARS)).collect();
    if lines.len() > KEPT_LINES * 2 {
        lines.splice(KEPT_LINES..lines.len() - KEPT_LINES, ["…".into()]);
    }
    lines.join("\n")
}
