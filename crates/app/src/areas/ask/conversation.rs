//! Drives the session behind Ask. It is opened by the first message, so that the window needs no model before.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use deskhand_config::{RuntimeOptions, WatchMode};
use deskhand_session::{
    Command, Message, Op, OpError, OpQueue, Reply, Session, SessionHandle, SessionOptions,
};
use deskhand_toolbox::{Mode, abridge, localize, lock, tr};
use futures_util::FutureExt;

use super::view::View;
use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::jobs::{Label, Listing};
use crate::window;

const TITLE_CHARS: usize = 80;
/// After Stop, the session is interrupted this often, since each message that waits starts a task of its own.
const INTERRUPT_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Conversation {
    pub app: App,
    view: Mutex<View>,
    session: Mutex<Option<OpenSession>>,
    /// The id of the job that is running.
    job: Mutex<Option<u64>>,
}

struct OpenSession {
    handle: SessionHandle,
    /// When the settings that it was opened with were written.
    settings_time: Option<SystemTime>,
    is_closing: bool,
}

impl Conversation {
    pub(super) fn new(app: App) -> Arc<Self> {
        let (view, session, job) = Default::default();
        let conversation = Self { app, view, session, job };
        conversation.change(|_| ());
        conversation.into()
    }

    /// Starts a task, or passes `text` to the one that is running.
    pub(super) fn send(self: &Arc<Self>, text: String) -> ApiResult<()> {
        if text.trim().is_empty() {
            return Err(ApiError::new(tr!("Say in a sentence what to do.")));
        }
        if lock(&self.view).is_busy {
            self.change(|view| view.pending.push(text.clone()));
            self.submit(Op::Steer(text));
            return Ok(());
        }
        let listing = self.begin(&text, true)?;
        self.change(|view| view.pending.push(text.clone()));
        let (own, message) = (self.clone(), Message { text, attachments: Vec::new() });
        let performed = self.perform(Op::Message(message), listing);
        self.app.spawn(async move || {
            match performed.await {
                Err(OpError::Invalid(why) | OpError::Failed(why)) => {
                    own.change(|view| view.failure = Some(localize(&why)));
                }
                _ => own.change(|view| {
                    // A session that could not open has said why, and the message stays for another try.
                    if view.failure.is_none() {
                        view.pending.clear();
                    }
                }),
            }
            window::raise();
        });
        Ok(())
    }

    /// Runs `command`, and returns its report.
    pub(super) async fn command(self: &Arc<Self>, command: Command) -> ApiResult<String> {
        let listing = self.begin(&tr!("Working on the last task"), false)?;
        let performed = self.perform(Op::Command(command), listing);
        match self.app.detached(async move || Ok(performed.await?)).await? {
            Reply::Report(report) => Ok(localize(&report)),
            _ => Ok(String::new()),
        }
    }

    pub(super) fn stop(&self) {
        if let Some(id) = *lock(&self.job) {
            self.app.jobs.stop(id);
        }
    }

    pub(super) fn set_mode(&self, mode: Mode) {
        self.change(|view| view.mode = Some(mode));
        self.submit(Op::SetMode(mode));
    }

    /// Goes to the stored conversation `id`, or to a new one.
    pub(super) fn switch(&self, id: Option<String>) -> ApiResult<()> {
        self.check_idle()?;
        if let Some(session) = &mut *lock(&self.session) {
            session.is_closing = true;
            session.handle.submit(Op::Shutdown);
        }
        self.change(|view| {
            (view.conversation, view.pending, view.failure) = (id, Vec::new(), None)
        });
        Ok(())
    }

    fn change(&self, change: impl FnOnce(&mut View)) {
        let mut view = lock(&self.view);
        change(&mut view);
        self.app.publish("ask", &*view);
    }

    fn submit(&self, op: Op) {
        let handle = lock(&self.session).as_ref().map(|session| session.handle.clone());
        if let Some(handle) = handle {
            handle.submit(op);
        }
    }

    fn check_idle(&self) -> ApiResult<()> {
        match lock(&self.view).is_busy {
            true => Err(ApiError::new(tr!("A task is running. Wait for it to end, or stop it."))),
            false => Ok(()),
        }
    }

    fn begin(&self, title: &str, uses_desktop: bool) -> ApiResult<Listing> {
        self.check_idle()?;
        let label = Label { title: abridge(title, TITLE_CHARS), link: "/ask".into(), uses_desktop };
        let listing = self.app.jobs.add(label)?;
        *lock(&self.job) = Some(listing.id);
        self.change(|view| (view.is_busy, view.pending, view.failure) = (true, Vec::new(), None));
        Ok(listing)
    }

    /// Submits `op` at once. The future ends the job when the session is idle again.
    fn perform(
        self: &Arc<Self>,
        op: Op,
        listing: Listing,
    ) -> impl Future<Output = Result<Reply, OpError>> + Send + use<> {
        let (own, handle) = (self.clone(), self.current_session());
        let pending = handle.submit(op);
        async move {
            let finish = async {
                let reply = pending.reply().await;
                // This command does nothing, and waits behind the messages that the task did not get to read.
                let _ = handle.submit(Op::Command(Command::Help)).reply().await;
                reply
            };
            let interrupt = async {
                listing.stop.cancelled().await;
                loop {
                    handle.submit(Op::Interrupt);
                    tokio::time::sleep(INTERRUPT_INTERVAL).await;
                }
            };
            let reply = tokio::select! {
                reply = finish => reply,
                never = interrupt => never,
            };
            own.change(|view| view.is_busy = false);
            reply
        }
    }

    /// The handle of the open session. A new one is opened if there is none, or if the settings have changed.
    fn current_session(self: &Arc<Self>) -> SessionHandle {
        let file = self.app.folders().config_file();
        let settings_time = std::fs::metadata(file).and_then(|file| file.modified()).ok();
        let mut session = lock(&self.session);
        let is_current = |open: &&OpenSession| {
            open.settings_time == settings_time
                && !open.is_closing
                && open.handle.closed().now_or_never().is_none()
        };
        if let Some(open) = session.as_ref().filter(is_current) {
            return open.handle.clone();
        }
        let ((handle, queue), listener, own) =
            (deskhand_session::channel(), self.clone(), self.clone());
        handle.subscribe(move |update| listener.change(|view| view.apply(update)));
        let previous = session.replace(OpenSession {
            handle: handle.clone(),
            settings_time,
            is_closing: false,
        });
        self.app.spawn(async move || {
            // The previous session holds the conversation's file until it has ended.
            if let Some(previous) = previous {
                previous.handle.submit(Op::Shutdown);
                previous.handle.closed().await;
            }
            match Box::pin(own.open(queue)).await {
                Ok(session) => _ = Box::pin(session.serve()).await,
                Err(OpError::Interrupted(_)) => {}
                Err(error) => own.change(|view| view.failure = Some(localize(&error.to_string()))),
            }
        });
        handle
    }

    async fn open(&self, queue: OpQueue) -> Result<Session, OpError> {
        let config = self.app.config().map_err(|error| OpError::Invalid(error.to_string()))?;
        let (resume, mode) = {
            let view = lock(&self.view);
            (view.conversation.clone(), view.mode)
        };
        let options = SessionOptions {
            resume: resume.as_deref(),
            mode,
            prefers_auto: true,
            attaches_mentions: true,
            runtime: RuntimeOptions {
                asker: Some(Box::new(self.app.questions.clone())),
                watch_mode: WatchMode::Possible,
                ..RuntimeOptions::default()
            },
            ..SessionOptions::default()
        };
        Session::open(&config, options, queue).await
    }
}
