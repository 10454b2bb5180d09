//! A session's side of the watch page: it shows its screen and servers, and takes Stop and answers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use deskhand_mcp::client::{Server, State};
use deskhand_platform::Platform;
use deskhand_toolbox::trace::Trace;
use deskhand_toolbox::{Answer, Asker, Question, Rules, Toolbox, lock};
use deskhand_watch::live::{Post, ServerStatus, Status};
use tokio_util::task::AbortOnDropHandle;

const WATCHED_TICK: Duration = Duration::from_millis(50);
const IDLE_TICK: Duration = Duration::from_millis(250);
const FRAME: Duration = Duration::from_millis(400);
const LOG_LINES: usize = 30;

/// Whether the watch page can reach a session.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Watching {
    /// No: it is over too soon.
    #[default]
    Never,
    /// Yes, while a page is open.
    Possible,
    /// Yes, and a question waits until one is.
    Expected,
}

#[derive(Clone)]
pub(crate) struct Beacon {
    post: Arc<Post>,
    is_expected: bool,
    /// How many questions there have been, and the open one.
    question: Arc<Mutex<(u64, Option<Question>)>>,
}

impl Beacon {
    pub(crate) fn new(post: Post, watching: Watching) -> Self {
        Self {
            post: post.into(),
            is_expected: watching == Watching::Expected,
            question: Arc::default(),
        }
    }

    /// Serves the page until the result is dropped.
    pub(crate) fn start(
        self,
        toolbox: &Toolbox,
        trace: Arc<Trace>,
        servers: Vec<Arc<Server>>,
    ) -> AbortOnDropHandle<()> {
        let (brake, rules, events) =
            (toolbox.brake().clone(), toolbox.rules().clone(), toolbox.events().clone());
        let screen = self.clone().show_screen(rules.clone());
        let report = async move {
            let mut told = Vec::new();
            loop {
                if self.post.is_told_to_stop() {
                    brake.pull();
                }
                let is_watched = self.post.is_watched();
                let (number, question) = lock(&self.question).clone();
                let servers = servers
                    .iter()
                    .filter(|_| is_watched)
                    .map(|server| status_of(server, &events))
                    .collect();
                let status = Status {
                    trace: trace.id(),
                    workspace: rules.workspace().root().display().to_string(),
                    question: question.map(|open| (number, open)),
                    servers,
                };
                self.post.tell(&status, &mut told);
                tokio::time::sleep(if is_watched { WATCHED_TICK } else { IDLE_TICK }).await;
            }
        };
        AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::join!(report, screen);
        }))
    }

    async fn show_screen(self, rules: Arc<Rules>) {
        let mut desktop = None::<Arc<Platform>>;
        loop {
            if self.post.is_watched() {
                desktop = desktop.or_else(|| deskhand_platform::connect().ok().map(Arc::new));
                let (Some(platform), rules) = (desktop.clone(), rules.clone()) else { return };
                let frame = move || {
                    deskhand_vision::snapshot(
                        deskhand_desktop::capture(
                            &platform,
                            platform.screen.bounds().ok()?,
                            &rules,
                        )
                        .ok()?,
                    )
                    .ok()
                };
                tokio::task::spawn_blocking(frame)
                    .await
                    .ok()
                    .flatten()
                    .into_iter()
                    .for_each(|jpeg| self.post.show(&jpeg));
            }
            tokio::time::sleep(FRAME).await;
        }
    }
}

fn status_of(server: &Server, secrets: &deskhand_toolbox::Events) -> ServerStatus {
    let (ok, state) = match server.state() {
        State::Starting => (None, "starting".into()),
        State::Ready(transport, _) => {
            (Some(true), format!("{} tools over {transport}", server.catalogue().tools.len()))
        }
        State::Failed(failure) => {
            (Some(false), failure.why.lines().next().unwrap_or_default().into())
        }
    };
    let log = secrets.masked(&server.log());
    let lines: Vec<_> = log.lines().collect();
    ServerStatus {
        name: server.name().into(),
        ok,
        state: secrets.masked(&state),
        log: lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"),
    }
}

#[async_trait]
impl Asker for Beacon {
    fn is_attended(&self) -> bool {
        self.is_expected
    }

    /// A page may be opened while the question stands.
    fn joins_in(&self, _: &Question) -> bool {
        true
    }

    async fn ask(&self, question: &Question) -> Answer {
        struct Open<'a>(&'a Beacon);
        impl Drop for Open<'_> {
            fn drop(&mut self) {
                lock(&self.0.question).1 = None;
            }
        }
        let (number, _open) = (lock(&self.question).0 + 1, Open(self));
        *lock(&self.question) = (number, Some(question.clone()));
        loop {
            match self.post.answer_to(number) {
                Some(is_approved) => return if is_approved { Answer::Once } else { Answer::No },
                None => tokio::time::sleep(WATCHED_TICK).await,
            }
        }
    }

    async fn ask_text(&self, _: &str, _: bool) -> Option<String> {
        None
    }
}
