//! Hands out the rows of a batch to workers, and records how each ends.

use std::collections::{HashMap, HashSet};
use std::io;

use deskhand_process::Job;
use deskhand_toolbox::{Call, Event, Outcome, RowStatus, ToolError};
use futures_util::future::join_all;
use indexmap::IndexSet;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;

use super::message::{Greeting, Message};
use crate::arguments::Arguments;
use crate::rows::Rows;
use crate::{Caller, Data, Request, Result, Scripts, failed, invalid};

/// A batch that has been checked, and whose rows workers are to run.
pub struct Coordinator {
    state: Mutex<State>,
    workers: Vec<Job>,
    needs_desktop: bool,
}

struct State {
    rows: Rows,
    keeps_going: bool,
    /// Whether no further row is to begin.
    is_closed: bool,
    /// What the user has typed, by its prompt, so that a secret is asked for once.
    texts: HashMap<String, Option<String>>,
    notices: HashSet<String>,
}

impl Scripts {
    /// Makes every check of a batch that is possible before its workers start.
    pub async fn coordinate(
        &self,
        request: &Request,
        data: &Data,
        call: &Call<'_>,
    ) -> Result<Coordinator> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        if let Some((export, file)) = plan.exports(0..plan.instructions.len()).next() {
            let problem = format!(
                "with --jobs, each job would write {file} over the others'. Export in a script of its own, after the batch."
            );
            return invalid(format!("{}: {problem}", export.location(call)));
        }
        let mut rows = self.rows_for(data, &plan, request, Caller::User, call).await?;
        Arguments::gather_public(&plan, request, rows.parameters(), call).await?;
        rows.start(call).await?;
        Ok(Coordinator {
            state: State {
                rows,
                keeps_going: request.keep_going,
                is_closed: false,
                texts: HashMap::new(),
                notices: HashSet::new(),
            }
            .into(),
            workers: Vec::new(),
            needs_desktop: plan.instructions.iter().any(|instruction| instruction.needs_desktop()),
        })
    }
}

impl State {
    /// Returns the reply to `message`, if it gets one.
    async fn handle(&mut self, message: Message, call: &Call<'_>) -> Result<Option<Value>> {
        let (events, user) = (call.toolbox().events(), call.toolbox().user());
        Ok(Some(match message {
            Message::Begin if self.is_closed => Value::Null,
            Message::Begin => json!(self.rows.begin(call)?),
            Message::End(end) => {
                self.is_closed |= !self.keeps_going
                    && !matches!(end.status, RowStatus::Done | RowStatus::Skipped);
                self.rows.end(end, call)?;
                Value::Null
            }
            Message::Settle { row, is_stored, values } => {
                self.rows.settle(row, is_stored, &values)?;
                Value::Null
            }
            Message::Ask(question) => json!(user.ask(question).await),
            Message::AskText { prompt, .. } if let Some(text) = self.texts.get(&prompt) => {
                json!(text)
            }
            Message::AskText { prompt, is_secret } => {
                let text = user.ask_text(&prompt, is_secret).await;
                json!(self.texts.entry(prompt).or_insert(text))
            }
            Message::Notice(text) => {
                if self.notices.insert(text.clone()) {
                    events.notice(text);
                }
                return Ok(None);
            }
        }))
    }
}

impl Coordinator {
    /// Whether each worker needs a desktop of its own.
    pub fn needs_desktop(&self) -> bool {
        self.needs_desktop
    }

    /// Runs the rows in up to `count` workers, each started by `command`. Returns whether every row is settled.
    pub async fn run(
        &mut self,
        count: usize,
        command: impl Fn() -> Command,
        call: &Call<'_>,
    ) -> Result<bool> {
        let rows = &self.state.get_mut().rows;
        let greeting = json!(Greeting {
            columns: rows.parameters(),
            is_attended: call.toolbox().user().is_present()
        });
        for _ in 0..count.min(rows.left()) {
            let (mut command, pipe) = (command(), std::process::Stdio::piped);
            command.stdin(pipe()).stdout(pipe()).stderr(pipe());
            self.workers.push(Job::spawn(command).map_err(|error| broken(&error))?);
        }
        let served =
            self.workers.iter_mut().map(|worker| serve(worker, &greeting, &self.state, call));
        let failures: IndexSet<_> = join_all(served)
            .await
            .into_iter()
            .filter_map(|ended| Some(ended.err()?.message))
            .collect();
        let rows = &mut self.state.get_mut().rows;
        // The workers' apps have closed, but a form that an earlier run left on the user's desktop is still there.
        rows.finish(!rows.was_cut_short())?;
        let is_done = failures.is_empty() && rows.is_complete(call);
        call.toolbox().events().emit(Event::ScriptFinished {
            outcome: if is_done { Outcome::Done } else { Outcome::Failed },
            text: failures.into_iter().chain([rows.report(call)]).collect::<Vec<_>>().join("\n"),
        });
        Ok(is_done)
    }

    /// Ends the workers, and says where they were stopped.
    pub async fn stop(self, call: &Call<'_>) -> String {
        join_all(self.workers.into_iter().map(Job::terminate)).await;
        self.state.into_inner().rows.stop_report(call)
    }
}

fn broken(error: &io::Error) -> ToolError {
    failed(format!("Cannot run a job: {error}."))
}

/// Serves `worker` until it ends. If it fails, the error is what it printed.
async fn serve(
    worker: &mut Job,
    greeting: &Value,
    state: &Mutex<State>,
    call: &Call<'_>,
) -> Result<()> {
    let (input, output, mut errors) =
        worker.take_pipes().ok_or_else(|| broken(&io::ErrorKind::BrokenPipe.into()))?;
    let mut printed = Vec::new();
    let (talked, _, status) = tokio::join!(
        converse(input, output, greeting, state, call),
        errors.read_to_end(&mut printed),
        worker.wait()
    );
    let status = status.map_err(|error| broken(&error))?;
    if status.success() && talked.is_ok() {
        return Ok(());
    }
    let mut state = state.lock().await;
    state.is_closed |= !state.keeps_going;
    talked?;
    let message = match String::from_utf8_lossy(&printed).trim() {
        "" => format!("A job ended unexpectedly, with {status}."),
        printed => printed.into(),
    };
    Err(failed(message))
}

async fn converse(
    mut input: ChildStdin,
    output: ChildStdout,
    greeting: &Value,
    state: &Mutex<State>,
    call: &Call<'_>,
) -> Result<()> {
    let (mut lines, mut reply) = (BufReader::new(output).lines(), Some(greeting.clone()));
    loop {
        // A worker that has died says why by its exit.
        if let Some(reply) = reply {
            input.write_all(format!("{reply}\n").as_bytes()).await.ok();
        }
        let Ok(Some(line)) = lines.next_line().await else { return Ok(()) };
        let message = serde_json::from_str(&line).map_err(|error| broken(&error.into()))?;
        reply = state.lock().await.handle(message, call).await?;
    }
}
