//! Waits for a background job, and reports what it has printed.

use std::io;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use deskhand_toolbox::{Call, Code, ToolError};

use super::log::SHOW_INTERVAL;
use super::table::{BackgroundJob, JobState, Jobs};

/// This long without output counts as a pause.
const PAUSE: Duration = Duration::from_secs(1);
/// The same after what looks like a prompt.
const PAUSE_AT_PROMPT: Duration = Duration::from_millis(300);
/// How much of the output that the model was already given is still searched for a text.
const UNMATCHED_BYTES: usize = 64 << 10;

/// What a call waits for. The end of the job ends every wait.
#[derive(Clone, Copy)]
pub(crate) enum Awaited<'a> {
    End,
    /// The end, or a new prompt.
    Prompt,
    /// A pause after new output.
    Pause,
    /// `text`, more often than the terminal `echoes` it because it was typed.
    Text {
        text: &'a str,
        echoes: usize,
    },
}

/// Whether `output` ends as a program's does that waits for input.
fn ends_in_prompt(output: &str) -> bool {
    let line = output.rsplit('\n').next().unwrap_or_default().trim_end();
    line == "..." || line.ends_with(['>', ':', '?', '$', '#', ')', ']', '：', '？'])
}

/// What a job has printed by the end of a wait.
pub(crate) struct Report {
    /// The output that the model had not been given. Unless it is empty, it ends in a newline.
    pub printed: String,
    pub state: JobState,
    /// A sentence about an awaited text that is not in `printed`.
    pub remark: Option<String>,
}

impl Jobs {
    /// Shows the output of job `id` until what is `awaited` happens, or for at most `limit`.
    pub(crate) async fn wait(
        &self,
        id: usize,
        awaited: Awaited<'_>,
        limit: Duration,
        call: &Call<'_>,
    ) -> Result<Report, ToolError> {
        let state = self.watch(id, awaited, limit, call).await?;
        let secrets = call.toolbox().events().secrets();
        let note = match state {
            JobState::Running => self.with(id, |job| job.log.note())?,
            _ => self.with(id, |job| job.log.clone())?.drain().await.map_err(unreadable)?,
        };
        let finish = |job: &mut BackgroundJob| {
            let [unshown, printed] = [&mut job.unshown, &mut job.unread].map(|reader| {
                if state.is_running() { reader.take(secrets) } else { reader.take_rest() }
            });
            let printed = secrets.masked(&printed?);
            let remark = job.note_given(&printed, awaited);
            Ok((unshown?, printed, remark))
        };
        let (unshown, mut printed, remark) = self.with(id, finish)?.map_err(unreadable)?;
        call.output(&unshown);
        if !printed.is_empty() && !printed.ends_with('\n') {
            printed.push('\n');
        }
        printed.extend(note);
        Ok(Report { printed, state, remark })
    }

    /// The waiting part of [`Self::wait`]. Returns the job's state at the end.
    async fn watch(
        &self,
        id: usize,
        awaited: Awaited<'_>,
        limit: Duration,
        call: &Call<'_>,
    ) -> Result<JobState, ToolError> {
        let start = Instant::now();
        // When the job last printed, and whether that looked like a prompt.
        let mut last_output = None::<(Instant, bool)>;
        let secrets = call.toolbox().events().secrets();
        loop {
            let look = |job: &mut BackgroundJob| {
                let state = job.state();
                // An earlier wait may have been interrupted with output read and not taken.
                let has_news = job.unread.advance()? || last_output.is_none();
                let unread = if has_news { job.unread.peek() } else { String::new() };
                if !unread.is_empty() {
                    last_output = Some((Instant::now(), ends_in_prompt(&unread)));
                }
                let has_happened = match (awaited, last_output) {
                    (Awaited::Prompt | Awaited::Pause, Some((at, true))) => {
                        at.elapsed() >= PAUSE_AT_PROMPT
                    }
                    (Awaited::Pause, Some((at, false))) => at.elapsed() >= PAUSE,
                    // The text is sought as the model would see it, so that a wait cannot test a guess at a secret.
                    (Awaited::Text { text, echoes }, _) if has_news => {
                        let settled = &unread[..secrets.settled_len(&unread)];
                        let all = job.unmatched.clone() + &secrets.masked(settled);
                        all.matches(text).nth(echoes).is_some()
                    }
                    _ => false,
                };
                Ok((state, has_happened, job.unshown.take(secrets)?))
            };
            let (state, has_happened, unshown) = self.with(id, look)?.map_err(unreadable)?;
            call.output(&unshown);
            let may_print = state == JobState::Running
                || (state.is_running() && matches!(awaited, Awaited::Text { .. }));
            if has_happened || !may_print || start.elapsed() >= limit {
                return Ok(state);
            }
            tokio::time::sleep(SHOW_INTERVAL).await;
        }
    }
}

impl BackgroundJob {
    /// Records that the model is given `printed`, and returns a remark if the awaited text is not in it.
    fn note_given(&mut self, printed: &str, awaited: Awaited<'_>) -> Option<String> {
        let given_before = self.unmatched.len();
        self.unmatched += printed;
        let (matched, remark) = match awaited {
            Awaited::Text { text, echoes } => match self
                .unmatched
                .match_indices(text)
                .skip(echoes)
                .last()
                .map(|(at, _)| at + text.len())
            {
                Some(end) if end > given_before => (end, None),
                Some(end) => (end, Some(format!("It had printed {text:?} before."))),
                None => (0, Some(format!("It has not printed {text:?}."))),
            },
            _ => (0, None),
        };
        let too_old = self.unmatched.len().saturating_sub(UNMATCHED_BYTES);
        let start = self.unmatched.ceil_char_boundary(matched.max(too_old));
        self.unmatched = self.unmatched.split_off(start);
        remark
    }
}

impl Report {
    /// Says whether the job runs, or how it ended.
    pub(crate) fn describe_state(&self) -> String {
        match self.state {
            JobState::Running => "Still running.".into(),
            JobState::Lingering(status) => {
                format!("{} A process that it started still runs.", describe_exit(status))
            }
            JobState::Exited(status) => describe_exit(status),
            JobState::Stopped => "It was stopped.".into(),
            JobState::StoppedByUser => "The user stopped it.".into(),
        }
    }
}

pub(crate) fn describe_exit(status: ExitStatus) -> String {
    status
        .code()
        .map_or_else(|| format!("Ended by {status}."), |code| format!("Exit status {code}."))
}

fn unreadable(error: io::Error) -> ToolError {
    ToolError::new(Code::ActionFailed, format!("Cannot read the job's output: {error}."))
}
