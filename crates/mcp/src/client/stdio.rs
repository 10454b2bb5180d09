//! A server that is a child process, with one message a line.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use deskhand_process::Job;
use futures_util::{FutureExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, Command};
use tokio::sync::mpsc;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use tokio_util::task::AbortOnDropHandle;

use super::Program;
use super::wire::{LastWords, MAX_MESSAGE_BYTES, Meter, Texts};

/// How long a server gets to end by itself once its input closes.
const GRACE: Duration = Duration::from_millis(500);
const STDERR_BYTES_A_SECOND: usize = 8 << 20;
/// How many messages may wait for a server that does not read.
const BACKLOG: usize = 256;

/// Dropping it kills the server and all that it started.
pub(super) struct Process {
    job: Job,
    stderr: AbortOnDropHandle<()>,
}

impl Process {
    pub(super) fn start(program: &Program, words: &LastWords) -> Result<(Self, Texts), String> {
        let name = &program.command;
        // This also finds the `npx.cmd` that a bare `npx` means on Windows.
        let path = program.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let file = which::which_in(name, path, &program.folder).map_err(|_| {
            format!("the program `{name}` was not found. Install it, or correct `command`")
        })?;
        let mut command = Command::new(file);
        command.args(&program.args).current_dir(&program.folder);
        program.withheld.iter().for_each(|name| _ = command.env_remove(name));
        command.envs(&program.env).envs(program.passing_env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut job =
            Job::spawn(command).map_err(|error| format!("`{name}` cannot run: {error}"))?;
        let (mut input, output, errors) =
            job.take_pipes().ok_or("its streams could not be opened")?;

        // A task of its own writes, so that a cancelled call never leaves half a line.
        let (queue, mut queued) = mpsc::channel::<String>(BACKLOG);
        tokio::spawn(async move {
            while let Some(line) = queued.recv().await
                && input.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        let send = move |text: String| {
            std::future::ready(queue.try_send(text + "\n").map_err(io::Error::other)).boxed()
        };
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), vec![], MAX_MESSAGE_BYTES);
        let lines = FramedRead::new(output, codec).map(|line| match line {
            Ok(line) => Ok(line.into()),
            Err(AnyDelimiterCodecError::Io(error)) => Err(error),
            Err(_) => {
                Err(io::Error::other(format!("a line of over {} MiB", MAX_MESSAGE_BYTES >> 20)))
            }
        });
        let stderr = AbortOnDropHandle::new(tokio::spawn(keep(errors, words.clone())));
        Ok((Self { job, stderr }, Texts::new(lines.boxed(), Box::new(send), words.clone())))
    }

    pub(super) async fn exited(&mut self) {
        let _ = self.job.wait().await;
    }

    /// Gives it a moment to end and to finish its last words, and says how it ended if it did.
    pub(super) async fn finish(mut self) -> Option<ExitStatus> {
        let status = tokio::time::timeout(GRACE, self.job.wait()).await.ok()?.ok();
        drop(self.job);
        let _ = tokio::time::timeout(GRACE, self.stderr).await;
        status
    }
}

async fn keep(mut stream: ChildStderr, words: LastWords) {
    let (mut chunk, mut meter) = (vec![0; 64 << 10], Meter::new(STDERR_BYTES_A_SECOND));
    while let Ok(count @ 1..) = stream.read(&mut chunk).await {
        words.add(&chunk[..count]);
        meter.add(count.max(1024));
        meter.ready().await;
    }
}
