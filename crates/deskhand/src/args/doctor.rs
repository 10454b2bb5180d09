//! The arguments of `deskhand doctor`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

#[derive(Args, Default)]
pub struct DoctorArgs {
    #[command(subcommand)]
    pub command: Option<DoctorCommand>,
    /// Check only these
    pub parts: Vec<Part>,
    /// Check a private desktop in place of your own
    #[arg(long, global = true)]
    pub offscreen: bool,
}

#[derive(Subcommand)]
pub enum DoctorCommand {
    /// Say why an open app reads badly, and what to do
    App {
        /// The app's name, or a window's title
        name: String,
        /// Also write its tree, with none of its texts, for a bug report
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
    },
    /// Open a small test window, and try reading it, clicks, typing, a dialog, pictures and the stop key
    #[command(name = "self")]
    SelfTest,
    /// Be the test window of `doctor self`
    #[command(hide = true)]
    Window,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    Settings,
    Desktop,
    Ocr,
    Mcp,
    Model,
}
