//! The way back from a running call to the client that made it.
//!
//! Many clients share one toolbox, and so one gate and one stream of events. Each call runs as a
//! task of its own, and the task knows whose it is.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use deskhand_toolbox::{Answer, Asker, Code, Event, Output, Question, ToolError, Toolbox};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

/// A call keeps the desktop while it asks, so other clients wait too.
const ANSWER_LIMIT: Duration = Duration::from_secs(120);
/// How long a client may take to come back for a call's result.
const KEPT_FOR: Duration = Duration::from_secs(3600);

struct Line {
    news: mpsc::UnboundedSender<News>,
    can_ask: bool,
}

tokio::task_local! {
    static LINE: Line;
}

pub(super) enum News {
    Progress(String),
    Question(Question, oneshot::Sender<bool>),
    Done(Result<Output, ToolError>),
}

/// A call under way. Dropping it cancels the call.
pub(super) struct Exchange {
    news: mpsc::UnboundedReceiver<News>,
    heard_at: Instant,
    _work: AbortOnDropHandle<()>,
}

impl Exchange {
    pub(super) fn start(
        toolbox: Toolbox,
        id: String,
        tool: String,
        arguments: String,
        can_ask: bool,
    ) -> Self {
        let (sender, news) = mpsc::unbounded_channel();
        let work = LINE.scope(Line { news: sender, can_ask }, async move {
            tell(News::Done(toolbox.call(&id, &tool, &arguments).await));
        });
        Self { news, heard_at: Instant::now(), _work: AbortOnDropHandle::new(tokio::spawn(work)) }
    }

    pub(super) async fn next(&mut self) -> News {
        let news = self.news.recv().await;
        self.heard_at = Instant::now();
        news.unwrap_or_else(|| {
            News::Done(Err(ToolError::new(Code::ActionFailed, "The tool broke down.")))
        })
    }

    pub(super) fn is_stale(&self) -> bool {
        self.heard_at.elapsed() > KEPT_FOR
    }
}

fn tell(news: News) {
    let _ = LINE.try_with(|line| drop(line.news.send(news)));
}

/// A listener that tells the client of each step of its call.
pub fn relay(event: &Event) {
    match event {
        Event::Step { number, step, .. } => tell(News::Progress(format!("{number}. {step}"))),
        Event::ScriptStep { at, words, .. } => tell(News::Progress(format!("{at}. {words}"))),
        Event::Progress { text, .. } => tell(News::Progress(text.clone())),
        _ => {}
    }
}

/// The user of the client whose call this is, reached by elicitation.
pub struct Caller;

#[async_trait]
impl Asker for Caller {
    fn is_attended(&self) -> bool {
        LINE.try_with(|line| line.can_ask).unwrap_or(false)
    }

    async fn ask(&self, question: &Question) -> Answer {
        let (answer, answered) = oneshot::channel();
        tell(News::Question(question.clone(), answer));
        match tokio::time::timeout(ANSWER_LIMIT, answered).await {
            Ok(Ok(true)) => Answer::Once,
            _ => Answer::No,
        }
    }

    /// The protocol forbids asking for a password in a form, and nothing else is asked as text.
    async fn ask_text(&self, _: &str, _: bool) -> Option<String> {
        None
    }
}
