//! The desktop engine, which is the same on every OS, and its tools: `look`, `act` and `screenshot`.
//!
//! Each look has the back ends read the app afresh into a `View`, and a target is a query, resolved
//! against the newest view. A step acts as a person would, with real input unless a request is proved
//! to do the same. It is judged by comparing the views before and after it.
//!
//! One function runs every step of every caller: `StepRunner::run` in `steps/mod.rs`. The verbs beside it
//! are built from five parts, each of which uses only those after it:
//!
//! | Part | Job |
//! |---|---|
//! | `locate/` | Resolves a target to an element, and waits until that takes input |
//! | `input/` | Sends input, so that it reaches that element and nothing else |
//! | `gate.rs` | Gets the permit for what the input will really do |
//! | `verify/` | Judges the effect |
//! | `observer/` | Keeps a settled view of the app, which the back ends in `backend/` read |
//!
//! Outside `backend/`, nothing here names a toolkit, an app, an OS or a back end.

mod app_notes;
mod apps;
mod attempt;
mod backend;
mod banner;
mod date_field;
mod desktops;
mod diagnosis;
mod diff;
mod driver;
mod dump;
mod error;
mod export;
mod gate;
mod grid;
mod highlight;
mod input;
mod launch;
mod locate;
mod lookalike;
mod matching;
mod messages;
mod naming;
mod observer;
mod outline;
mod pick;
mod picture;
mod preview;
mod question;
mod recorded_step;
mod recorder;
mod refs;
mod row_identity;
mod screen;
mod session;
mod settings;
mod shared;
mod steps;
mod stretch;
#[cfg(test)]
mod tests;
mod timing;
mod tools;
mod trace;
mod trace_screenshots;
mod trigger;
mod values;
mod verify;
mod view;
mod vision;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

pub use app_notes::notes_file;
use deskhand_platform::WEB_APP;
use deskhand_step::Action;
use deskhand_toolbox::{Call, DynTool, Spec, ToolError, lock};
use desktops::Desktops;
pub use desktops::Platforms;
pub use diagnosis::{Finding, Severity};
pub use driver::{ClipSource, Driver, Receipt, StoredElement, hold_clipboard, uniqueness};
pub use dump::Dump;
pub use export::Exports;
pub use messages::{Dialog, ErrorLikelihood};
pub use outline::{outline, takes_ref};
pub use pick::{PickKind, Picked};
pub use picture::capture;
pub use question::DesktopAsker;
pub use recorded_step::{RecordedStep, StepObserver, StepRelevance};
pub use recorder::Recording;
use session::Session;
pub use settings::{Pictures, RealInput, ScreenshotStore, Settings, Source};
pub use steps::{Gesture, LaunchOptions};
use tokio::sync::OwnedMutexGuard;
pub use trace_screenshots::TraceScreenshots;
pub use values::is_unchanged;
pub use view::{Found, Pane, View, descendants};
pub use vision::{TextRecogniser, VisionModels};

/// Beyond this many callers, the session that has been idle longest is dropped.
const MAX_SESSIONS: usize = 64;

/// Each caller's name and session, the most recent caller first.
type Sessions = VecDeque<(String, Arc<tokio::sync::Mutex<Session>>)>;

/// One desktop. Each caller has a session of its own on it, and their steps never interleave.
#[derive(Clone)]
pub struct Desktop {
    desktops: Desktops,
    sessions: Arc<Mutex<Sessions>>,
}

impl Desktop {
    /// The specs of [`Self::tools`], which need no desktop.
    pub fn tool_specs() -> [Spec; 3] {
        [Spec::of::<tools::Look>(), Spec::of::<tools::Act>(), Spec::of::<tools::Screenshot>()]
    }

    /// Creates the engine on top of `platforms`. The error says why they hold nothing to operate.
    pub fn new(
        platforms: Platforms,
        settings: Settings,
        vision: Box<dyn VisionModels>,
    ) -> Result<Self, String> {
        let desktops = Desktops::new(platforms, settings, vision.into())?;
        Ok(Self { desktops, sessions: Arc::default() })
    }

    /// Why there is only the browser, if there is no other desktop.
    pub fn why_no_display(&self) -> Option<&str> {
        self.desktops.no_display.as_deref()
    }

    /// Locks the session of the caller of `call`, once that caller's earlier calls have finished.
    async fn session(&self, call: &Call<'_>) -> OwnedMutexGuard<Session> {
        let session = {
            let mut all = lock(&self.sessions);
            let known = all.iter().position(|(caller, _)| caller == call.caller());
            let entry = known.and_then(|at| all.remove(at)).unwrap_or_else(|| {
                (call.caller().into(), Arc::new(Session::new(self.desktops.clone()).into()))
            });
            all.truncate(MAX_SESSIONS - 1);
            all.push_front_mut(entry).1.clone()
        };
        let mut session = session.lock_owned().await;
        session.uses_adapters = true;
        session.max_bytes = outline::max_bytes(call);
        session
    }

    /// Returns `look`, `act` and `screenshot`. `observer` is called for each step that `act` completes.
    pub fn tools(&self, observer: StepObserver) -> Vec<Box<dyn DynTool>> {
        vec![
            self.look(),
            Box::new(tools::Act(self.clone(), observer)),
            Box::new(tools::Screenshot(self.clone())),
        ]
    }

    /// Forgets what callers have been sent, so that their next results hold whole outlines and not changes. A
    /// session with a call in progress is skipped.
    pub fn forget_reported(&self) {
        for (_, session) in &*lock(&self.sessions) {
            if let Ok(mut session) = session.try_lock() {
                session.forget_reported();
            }
        }
    }

    /// Sets when `act` adds a picture to its report, as is needed when the model changes.
    pub fn set_pictures(&self, pictures: Pictures) {
        *lock(&self.desktops.main.pictures) = pictures;
    }

    /// Returns only the `look` tool.
    pub fn look(&self) -> Box<dyn DynTool> {
        Box::new(tools::Look(self.clone()))
    }

    /// Records the user's actions as steps, until the stop key is pressed or `stop` completes.
    pub async fn record(
        &self,
        call: &Call<'_>,
        recording: Recording<'_>,
        stop: impl Future<Output = ()>,
    ) -> Result<Vec<RecordedStep>, ToolError> {
        let page = recording.page;
        let opening = page.map(|address| Action::Open(format!("{WEB_APP} {address}")));
        match &opening {
            Some(action) => _ = self.drive(call).await.act(action.clone()).await?,
            None => _ = self.desktops.system()?,
        }
        // The desktop keeps the stop key from the page.
        let stop = async {
            tokio::select! {
                () = stop => {}
                () = call.toolbox().stop_signal().triggered(), if page.is_some() => {}
            }
        };
        Ok(recorder::record(&mut *self.session(call).await, call, recording, opening, stop).await?)
    }

    /// Shows a line at the top of the screen until the result is dropped. Not every system can.
    pub async fn banner(&self, text: String) -> Option<deskhand_platform::OverlayGuard> {
        banner::show(&self.desktops.system().ok()?.platform, vec![text], banner::Edge::Top).await
    }

    /// Lets the user point at a target. Returns `None` if they cancel. `opening` brings up the app or page first.
    pub async fn pick(
        &self,
        call: &Call<'_>,
        opening: Option<Action>,
        kind: PickKind,
    ) -> Result<Option<Picked>, ToolError> {
        if let Some(action) = opening {
            self.drive(call).await.act(action).await?;
        }
        Ok(pick::pick(&mut *self.session(call).await, call, kind).await?)
    }

    /// Waits for exclusive access to the desktop, for a front end that wants elements and not text.
    pub async fn drive<'a>(&'a self, call: &'a Call<'a>) -> Driver<'a> {
        Driver::new(self.session(call).await, call).await
    }
}
