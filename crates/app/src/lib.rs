//! The window: a page that is served on loopback, and shown by an installed browser.
//!
//! It is a thin front end over the same tools, gate and events as the command line. Each of its areas is a module in
//! `areas` and a folder in `page/`. The server holds all state, and pushes it to the page as topics, so a page can be
//! closed or reloaded at any time. `--watch` serves the same page with only its view of a run.

mod app;
mod areas;
#[cfg(target_os = "linux")]
mod desktop_entry;
mod drafts;
mod error;
mod frame;
mod instance;
mod jobs;
mod page;
mod program;
mod published;
mod questions;
mod runs;
mod server;
mod topics;
mod watch;
mod window;
mod work;

pub use program::{Options, run};
pub use watch::WatchPage;
pub use window::has_display;
