//! `shell`: runs a command and returns its output.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use deskhand_process::Job;
use deskhand_toolbox::{
    Call, Code, Delivery, Detail, EffectKind, NO_OUTPUT, Output, Permit, Tool, ToolError, ToolKind,
    effect,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::process::Command;
use tokio::time::timeout;

use crate::job::{Awaited, BackgroundJob, Jobs, Log, describe_exit};
use crate::{Client, sandbox};

/// A shell's exit status when the program does not exist.
const EXIT_NOT_FOUND: i32 = 127;
/// A shell's exit statuses when a signal has ended the program.
const EXITS_BY_SIGNAL: std::ops::Range<i32> = 129..160;
const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
/// How long to wait after starting a background command, so that an immediate failure is reported.
const BACKGROUND_STARTUP_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Shell(pub Jobs, pub Client);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    command: String,
    /// Seconds; 120 if left out
    timeout: Option<u64>,
    /// Leave it running, as a job
    background: Option<bool>,
}

impl Tool for Shell {
    type Args = Args;
    const NAME: &str = "shell";
    const KIND: ToolKind = ToolKind::Execute;
    const DESCRIPTION: &str = if cfg!(windows) {
        "Run a command in the workspace, in a new PowerShell with no input."
    } else {
        "Run a command in the workspace, in a new shell with no input."
    };
    const EFFECTS: &[EffectKind] = &[EffectKind::Run];

    fn summary(args: &Args) -> String {
        args.command.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let asked = |leaves_sandbox| effect::Run {
            command: args.command.clone(),
            leaves_sandbox,
            is_background: args.background.unwrap_or_default(),
        };
        let permit = call.permit(asked(false)).await?;
        crate::git::check(&permit.command, call.rules()).await?;
        let mut ran = self.execute(&permit, &args, call).await;
        call.end_effects().await;
        let text = ran.as_ref().map_or_else(|error| &error.message, |output| &output.text);
        if !(sandbox::seems_blocked(text)
            && (ran.is_err() || self.1 == Client::Model)
            && call.rules().writable().is_some()
            && deskhand_process::sandbox::is_available())
        {
            return ran;
        }
        if let Err(error) = &mut ran {
            let Ok(permit) = call.permit(asked(true)).await else {
                error.message += sandbox::EXPLANATION;
                (error.code, error.delivery) =
                    (Code::PolicyDenied, Some(Delivery::DeliveredUnverified));
                return ran;
            };
            ran = self.execute(&permit, &args, call).await;
            call.end_effects().await;
            return ran;
        }
        ran.map(|output| (output.text + sandbox::EXPLANATION).into())
    }
}

impl Shell {
    async fn execute(
        &self,
        permit: &Permit<effect::Run>,
        args: &Args,
        call: &Call<'_>,
    ) -> Result<Output, ToolError> {
        let failed =
            |error| ToolError::new(Code::ActionFailed, format!("Cannot run the command: {error}."));
        let (mut job, printed, value) = start(permit, call, self.1)
            .map_err(|error| ToolError { code: Code::NotFound, ..failed(error) })?;
        let background = permit.is_background;
        let seconds =
            args.timeout.filter(|&seconds| seconds > 0).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let wait_limit =
            if background { BACKGROUND_STARTUP_WAIT } else { Duration::from_secs(seconds) };
        let mut unshown = printed.reader().map_err(failed)?;
        let status = tokio::select! {
            ended = timeout(wait_limit, job.wait()) => ended.ok().transpose(),
            error = unshown.show(call) => Err(error),
        };
        let (status, stop_signal) = (status.map_err(failed)?, call.toolbox().stop_signal());

        if status.is_none() && !background {
            drop(job);
            call.report(Detail::Command { exit_status: None });
            let output = printed.collect(unshown, call).await.map_err(failed)?;
            let why = format!("[Killed after {seconds} s. Raise `timeout`, or set `background`.]");
            return Err(ToolError::new(Code::Timeout, format!("{output}{why}")));
        }
        let Some(status) = status else {
            let path = printed.path().display().to_string();
            let job = BackgroundJob::new(&permit.command, job, printed, unshown).map_err(failed)?;
            let id = self.0.add(job, stop_signal);
            let output = self.0.wait(id, Awaited::End, Duration::ZERO, call).await?.printed;
            return Ok(format!(
                "{output}[Still running as job {id}. `read` {path} for its output.]"
            )
            .into());
        };
        call.report(Detail::Command { exit_status: status.code() });
        let output = printed.collect(unshown, call).await.map_err(failed)?;
        self.0.keep_while_running(job, stop_signal);
        if let Some(value) = value.filter(|_| status.success()) {
            return value.whole().await.map(Output::from).map_err(|error| ToolError {
                message: format!("The command ran, but {error}."),
                delivery: Some(Delivery::DeliveredUnverified),
                ..failed(error)
            });
        }
        match status.success() {
            true if output.is_empty() => Ok(NO_OUTPUT.to_owned().into()),
            true => Ok(output.into()),
            false => {
                let code = if status.code() == Some(EXIT_NOT_FOUND) {
                    Code::NotFound
                } else {
                    Code::ActionFailed
                };
                // A command that was killed has not said how far it got.
                let was_killed = status.code().is_none_or(|code| EXITS_BY_SIGNAL.contains(&code));
                Err(ToolError {
                    delivery: was_killed.then_some(Delivery::DeliveredUnverified),
                    ..ToolError::new(code, format!("{}\n{output}", describe_exit(status)))
                })
            }
        }
    }
}

/// Starts the command. For a script, its standard output is kept apart from what else it prints.
fn start(
    permit: &Permit<effect::Run>,
    call: &Call<'_>,
    client: Client,
) -> io::Result<(Job, Log, Option<Log>)> {
    let (printed, stderr) = Log::of_pipe(call.spool())?;
    let (value, stdout) = match client {
        // One pipe for both streams keeps their lines in order.
        Client::Model => (None, stderr.try_clone()?),
        Client::Script => Log::of_pipe(call.spool()).map(|(value, pipe)| (Some(value), pipe))?,
    };
    let mut command = interpreter(&permit.command, call.workspace().root());
    command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    call.rules().withheld().iter().for_each(|name| _ = command.env_remove(name));
    if let Some(places) = sandbox::writable(call.rules()).filter(|_| !permit.leaves_sandbox) {
        deskhand_process::sandbox::confine(&mut command, &places)?;
    }
    Ok((Job::spawn(command)?, printed, value))
}

fn interpreter(line: &str, folder: &Path) -> Command {
    // Otherwise PowerShell reads and writes in the system's code page, such as GBK.
    const IN_UTF8: &str = "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); $ProgressPreference = 'SilentlyContinue'\n";
    let (programs, arguments) = match cfg!(windows) {
        true => (
            ["pwsh", "powershell"],
            vec![
                "-NoProfile".into(),
                "-NonInteractive".into(),
                // Otherwise PowerShell runs no scripts, and `npm` is a script. An administrator's policy still wins.
                "-ExecutionPolicy".into(),
                "RemoteSigned".into(),
                "-Command".into(),
                format!("{IN_UTF8}{line}"),
            ],
        ),
        false => (["bash", "sh"], vec!["-c".into(), line.to_owned()]),
    };
    let mut command =
        Command::new(which::which(programs[0]).unwrap_or_else(|_| programs[1].into()));
    command.envs(cfg!(windows).then_some(("PYTHONIOENCODING", "utf-8")));
    command.args(arguments).current_dir(folder).envs([
        ("NO_COLOR", "1"),
        ("GIT_TERMINAL_PROMPT", "0"),
        ("GIT_OPTIONAL_LOCKS", "0"),
    ]);
    command
}
