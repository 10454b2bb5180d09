//! `shell`: runs a command and returns its output.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use deskhand_process::terminal::Terminal;
use deskhand_toolbox::effect::Confinement;
use deskhand_toolbox::{
    Call, Code, Delivery, Detail, EffectKind, NO_OUTPUT, Output, Permit, Tool, ToolError, ToolKind,
    effect,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::timeout;

use crate::job::{Awaited, BackgroundJob, Jobs, Keyboard, Log, Started, describe_exit};
use crate::sandbox::Sandbox;
use crate::{Client, interpreter, powershell};

/// A shell's exit status when the program does not exist.
const EXIT_NOT_FOUND: i32 = 127;
/// A shell's exit statuses when a signal has ended the program.
const EXITS_BY_SIGNAL: std::ops::Range<i32> = 129..160;
const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
/// How long to wait after starting a background command, so that an immediate failure is reported.
const BACKGROUND_STARTUP_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Shell {
    pub jobs: Jobs,
    pub client: Client,
    pub sandbox: Sandbox,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    command: String,
    /// Seconds; 120 if left out
    timeout: Option<u64>,
    /// Leave it running, as a job
    background: Option<bool>,
    /// As a job with a terminal, for a REPL or prompts
    #[cfg_attr(windows, schemars(skip))]
    terminal: Option<bool>,
    /// Ask to leave the sandbox
    #[cfg_attr(not(target_os = "linux"), schemars(skip))]
    unsandboxed: Option<bool>,
}

impl Tool for Shell {
    type Args = Args;
    const NAME: &str = "shell";
    const KIND: ToolKind = ToolKind::Execute;
    const DESCRIPTION: &str = "Run a command in the workspace, in a new shell.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Run];

    fn description() -> &'static str {
        if cfg!(windows) { powershell::INSTALLED.description() } else { Self::DESCRIPTION }
    }

    fn summary(args: &Args) -> String {
        args.command.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        if cfg!(windows) && args.terminal == Some(true) {
            let why = "A command cannot have a terminal on Windows. Set `background`, which also takes input, and give a REPL its flag for that, such as `python -i`.";
            return Err(ToolError::new(Code::PlatformNotSupported, why));
        }
        let asked = |confinement| effect::Run {
            command: args.command.clone(),
            confinement,
            is_background: args.background == Some(true) || args.terminal == Some(true),
        };
        let wants_out = args.unsandboxed.unwrap_or_default();
        let permit =
            call.permit(asked(self.sandbox.confinement(wants_out, call.rules()).await)).await?;
        crate::git::check(&permit.command, call.rules()).await?;
        let ran = self.execute(&permit, &args, call).await;
        call.end_effects().await;
        let text = ran.as_ref().map_or_else(|error| &error.message, |output| &output.text);
        let Some(blockage) = self.sandbox.blockage(text, &permit, call.rules()) else { return ran };
        let error = match ran {
            Ok(output) if self.client == Client::Script => return Ok(output),
            Ok(output) => return Ok((output.text + blockage.explanation()).into()),
            Err(error) => error,
        };
        // The command may have failed because of the sandbox, so the user is asked to run it again outside.
        let permit = call.permit(asked(Confinement::Lifted { is_retry: true })).await;
        let permit = permit.map_err(|refusal| ToolError {
            code: Code::PolicyDenied,
            message: format!("{}{}\n{}", error.message, blockage.explanation(), refusal.message),
            delivery: Some(Delivery::DeliveredUnverified),
            ..error
        })?;
        let ran = self.execute(&permit, &args, call).await;
        call.end_effects().await;
        ran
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
        let (mut started, value) =
            start(permit, args.terminal == Some(true), call, self.client, &self.sandbox)
                .map_err(|error| ToolError { code: Code::NotFound, ..failed(error) })?;
        let background = permit.is_background;
        let seconds =
            args.timeout.filter(|&seconds| seconds > 0).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let wait_limit =
            if background { BACKGROUND_STARTUP_WAIT } else { Duration::from_secs(seconds) };
        let mut unshown = started.log.reader().map_err(failed)?;
        let status = tokio::select! {
            ended = timeout(wait_limit, started.job.wait()) => ended.ok().transpose(),
            error = unshown.show(call) => Err(error),
        };
        let (status, stop_signal) = (status.map_err(failed)?, call.toolbox().stop_signal());

        if status.is_none() && !background {
            drop(started.job);
            call.report(Detail::Command { exit_status: None });
            let output = started.log.collect(unshown, call).await.map_err(failed)?;
            let why = format!("[Killed after {seconds} s. Raise `timeout`, or set `background`.]");
            return Err(ToolError::new(Code::Timeout, format!("{output}{why}")));
        }
        // A background command gets its number even if it has already succeeded, since the model may go on to wait for it.
        let Some(status) = status.filter(|status| !background || !status.success()) else {
            let job = BackgroundJob::new(&permit.command, started, unshown).map_err(failed)?;
            let id = self.jobs.add(job, stop_signal);
            let output = self.jobs.wait(id, Awaited::End, Duration::ZERO, call).await?.printed;
            let note = match status {
                None if permit.confinement == Confinement::Isolated => format!(
                    "[Still running as job {id}.] [Only other commands reach a server in the sandbox. For the browser, start it `unsandboxed`.]"
                ),
                None => format!("[Still running as job {id}.]"),
                Some(_) => format!("[Job {id} has already ended, with exit status 0.]"),
            };
            return Ok((output + &note).into());
        };
        call.report(Detail::Command { exit_status: status.code() });
        let output = started.log.collect(unshown, call).await.map_err(failed)?;
        self.jobs.keep_while_running(started.job, stop_signal);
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
            false => Err(exit_error(status, &output)),
        }
    }
}

/// The error for a command that has printed `output`, and ended with a `status` that is no success.
fn exit_error(status: ExitStatus, output: &str) -> ToolError {
    let code =
        if status.code() == Some(EXIT_NOT_FOUND) { Code::NotFound } else { Code::ActionFailed };
    let is_silent = cfg!(windows) && status.code() == Some(1) && output.is_empty();
    let output = if is_silent { powershell::SILENT_FAILURE } else { output };
    // A command that was killed has not said how far it got.
    let was_killed = status.code().is_none_or(|code| EXITS_BY_SIGNAL.contains(&code));
    ToolError {
        delivery: was_killed.then_some(Delivery::DeliveredUnverified),
        ..ToolError::new(code, format!("{}\n{output}", describe_exit(status)))
    }
}

/// Starts the command. For a script, its standard output is kept apart from what else it prints.
fn start(
    permit: &Permit<effect::Run>,
    in_terminal: bool,
    call: &Call<'_>,
    client: Client,
    sandbox: &Sandbox,
) -> io::Result<(Started, Option<Log>)> {
    let mut command = interpreter::command(&permit.command, client, call.rules());
    let is_isolated = permit.confinement == Confinement::Isolated;
    if in_terminal {
        let terminal = Terminal::attach(command.envs(interpreter::IN_TERMINAL))?;
        let keyboard = Some(Keyboard::new(terminal.keyboard()?, true)?);
        let job = sandbox.spawn(command, true, permit, call)?;
        let log = Log::of_terminal(terminal, call.spool())?;
        return Ok((Started { job, log, keyboard, is_isolated }, None));
    }
    let (log, stderr) = Log::of_pipe(call.spool())?;
    let (value, stdout) = match client {
        // One pipe for both streams keeps their lines in order.
        Client::Model => (None, stderr.try_clone()?),
        Client::Script => Log::of_pipe(call.spool()).map(|(value, pipe)| (Some(value), pipe))?,
    };
    let (keyboard, stdin) = match permit.is_background.then(io::pipe).transpose()? {
        Some((reader, writer)) => (Some(Keyboard::new(writer, false)?), reader.into()),
        None => (None, Stdio::null()),
    };
    command.stdin(stdin).stdout(stdout).stderr(stderr);
    Ok((
        Started { job: sandbox.spawn(command, false, permit, call)?, log, keyboard, is_isolated },
        value,
    ))
}
