//! The desktop engine that is the same on every OS, and its tools: `look`, `act` and `screenshot`.
//!
//! Each look reads the app afresh into a `View`, from its tree or its pixels; a target is a query, resolved
//! against the newest view; and an action is judged by comparing the views before and after it,
//! never by what the app says of itself.
//!
//! To follow one click: `tools/act.rs`, `steps/mod.rs`, `steps/locate.rs`, `steps/click.rs`.

mod app_notes;
mod apps;
mod deed;
mod diff;
mod driver;
mod engine;
mod error;
mod launch;
mod matching;
mod naming;
mod outline;
mod query;
mod question;
mod recorder;
mod refs;
mod settings;
mod sight;
mod spotlight;
mod steps;
mod tidy;
mod tools;
mod view;

use std::sync::Arc;

pub use app_notes::notes_file;
pub use deed::{Bearing, Deed, Witness};
use deskhand_platform::Platform;
use deskhand_toolbox::{Call, DynTool, Tool, ToolError};
pub use driver::{Driver, Receipt};
pub use outline::{outline, takes_ref};
pub use question::OnDesktop;
pub use settings::{Album, Backend, Pictures, RealInput, Settings};
pub use sight::{Eyes, capture};
pub use steps::{Gesture, Surroundings};
pub use view::{Pane, View, descendants};

/// One desktop. Its users take turns, so real input never interleaves.
#[derive(Clone)]
pub struct Desktop(tools::Shared);

impl Desktop {
    /// The names of [`Self::tools`].
    pub const TOOLS: [&str; 3] = [tools::Look::NAME, tools::Act::NAME, tools::Screenshot::NAME];

    /// The engine over `platform`.
    pub fn new(platform: Platform, settings: Settings, eyes: Box<dyn Eyes>) -> Self {
        Self(Arc::new(tokio::sync::Mutex::new(engine::Engine::new(platform, settings, eyes))))
    }

    /// `look`, `act` and `screenshot`. `witness` hears of each step that `act` gets done.
    pub fn tools(&self, witness: Witness) -> Vec<Box<dyn DynTool>> {
        vec![
            self.look(),
            Box::new(tools::Act(self.0.clone(), witness)),
            Box::new(tools::Screenshot(self.0.clone())),
        ]
    }

    /// Says that the caller has lost what it was told, so that the next result holds whole windows
    /// and not their changes. A turn that is under way is left alone.
    pub fn start_afresh(&self) {
        self.0.try_lock().into_iter().for_each(|mut engine| engine.forget_what_was_told());
    }

    /// Changes when `act` adds a picture, for a new caller.
    pub async fn show_pictures(&self, pictures: Pictures) {
        self.0.lock().await.settings.pictures = pictures;
    }

    /// `look` alone.
    pub fn look(&self) -> Box<dyn DynTool> {
        Box::new(tools::Look(self.0.clone()))
    }

    /// Watches the user until the stop key or `stop`, and returns what they did.
    pub async fn record(
        &self,
        call: &Call<'_>,
        stop: impl Future<Output = ()>,
    ) -> Result<Vec<Deed>, ToolError> {
        Ok(recorder::record(&mut *self.0.lock().await, call, stop).await?)
    }

    /// Takes a turn, for a front end that wants elements and not text.
    pub async fn drive<'a>(&'a self, call: &'a Call<'a>) -> Driver<'a> {
        Driver(steps::Batch::new(self.0.lock().await, call, String::new(), None, Arc::default()))
    }
}
