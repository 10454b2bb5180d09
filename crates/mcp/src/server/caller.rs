//! Routes a running call's progress and questions to the client that made the call.
//!
//! Many clients share one toolbox, and so one gate and one stream of events. Each call therefore runs as its own task,
//! with a task-local channel to its client.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, Code, Event, Output, Question, ToolError, Toolbox};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

/// How long a client gets to answer. A call holds the desktop while it asks, so other clients wait too.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a client may take to come back for a call's result.
const RESUME_TIMEOUT: Duration = Duration::from_secs(3600);

struct CallChannel {
    updates: mpsc::UnboundedSender<CallUpdate>,
    can_ask: bool,
}

tokio::task_local! {
    static CURRENT_CALL: CallChannel;
}

pub(super) enum CallUpdate {
    Progress(String),
    Question(Question, oneshot::Sender<bool>),
    Done(Result<Output, ToolError>),
}

/// A tool call in progress. Dropping it cancels the call.
pub(super) struct RunningCall {
    updates: mpsc::UnboundedReceiver<CallUpdate>,
    last_update_at: Instant,
    _work: AbortOnDropHandle<()>,
}

impl RunningCall {
    pub(super) fn start(
        toolbox: Toolbox,
        id: String,
        tool: String,
        arguments: String,
        can_ask: bool,
    ) -> Self {
        let (sender, updates) = mpsc::unbounded_channel();
        let work = CURRENT_CALL.scope(CallChannel { updates: sender, can_ask }, async move {
            send_update(CallUpdate::Done(toolbox.call(&id, &tool, &arguments).await));
        });
        Self {
            updates,
            last_update_at: Instant::now(),
            _work: AbortOnDropHandle::new(tokio::spawn(work)),
        }
    }

    pub(super) async fn next(&mut self) -> CallUpdate {
        let update = self.updates.recv().await;
        self.last_update_at = Instant::now();
        update.unwrap_or_else(|| {
            CallUpdate::Done(Err(ToolError::new(Code::ActionFailed, "The tool broke down.")))
        })
    }

    pub(super) fn is_stale(&self) -> bool {
        self.last_update_at.elapsed() > RESUME_TIMEOUT
    }
}

fn send_update(update: CallUpdate) {
    let _ = CURRENT_CALL.try_with(|channel| drop(channel.updates.send(update)));
}

/// An event listener that reports each step of a call to the call's client as progress.
pub fn relay_progress(event: &Event) {
    match event {
        Event::Step { number, step, .. } => {
            send_update(CallUpdate::Progress(format!("{number}. {step}")))
        }
        Event::ScriptStep { at, words, .. } => {
            send_update(CallUpdate::Progress(format!("{at}. {words}")))
        }
        Event::Progress { text, .. } => send_update(CallUpdate::Progress(text.clone())),
        _ => {}
    }
}

/// Asks the user of the client that made the current call, through MCP elicitation.
pub struct ElicitationAsker;

#[async_trait]
impl Asker for ElicitationAsker {
    fn is_attended(&self) -> bool {
        CURRENT_CALL.try_with(|channel| channel.can_ask).unwrap_or(false)
    }

    async fn ask(&self, question: &Question) -> Answer {
        let (answer, answered) = oneshot::channel();
        send_update(CallUpdate::Question(question.clone(), answer));
        match tokio::time::timeout(ANSWER_TIMEOUT, answered).await {
            Ok(Ok(true)) => Answer::Once,
            _ => Answer::No,
        }
    }

    /// The protocol forbids asking for a password in a form, and nothing else is asked as text.
    async fn ask_text(&self, _: &str, _: bool) -> Option<String> {
        None
    }
}
