//! The desktop engine that is the same on every OS, and its tools: `look`, `act` and `screenshot`.
//!
//! Nothing is cached. Each look reads the app afresh into a `View`; a target is a query, resolved
//! against the newest view; and an action is judged by comparing the views before and after it,
//! never by what the app says of itself.
//!
//! To follow one click: `tools/act.rs`, `steps/mod.rs`, `steps/locate.rs`, `steps/click.rs`.

mod apps;
mod diff;
mod engine;
mod error;
mod launch;
mod matching;
mod outline;
mod query;
mod refs;
mod settings;
mod steps;
mod tidy;
mod tools;
mod view;

use std::sync::Arc;

use deskhand_platform::Platform;
use deskhand_toolbox::DynTool;
pub use settings::{RealInput, Settings};

/// The tools for one desktop. Their calls take turns, so real input never interleaves.
pub fn tools(platform: Platform, settings: Settings) -> Vec<Box<dyn DynTool>> {
    let engine = Arc::new(tokio::sync::Mutex::new(engine::Engine::new(platform, settings)));
    vec![
        Box::new(tools::Look(engine.clone())),
        Box::new(tools::Act(engine.clone())),
        Box::new(tools::Screenshot(engine)),
    ]
}
