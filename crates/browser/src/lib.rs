//! Deskhand's own browser: Chrome, Edge or Chromium, driven by the DevTools protocol over a pipe.
//!
//! It is a [`Platform`] like a desktop: its tabs and dialogs are windows, its pages are trees, and it has a pointer,
//! a keyboard and a screen of its own. So the engine's targets, checks, gate, traces and recorder serve it unchanged.
//!
//! A page is read by the script in `page/`, which knows how widgets are really built. A thread applies the browser's
//! events to one `State`, so that listing windows needs no round trip and waiting follows the page's own events.
//! The few messages in use are plain JSON, since the generated types of the whole protocol take minutes to compile.

mod activity;
mod client;
mod connection;
mod dialog;
mod downloads;
mod element;
mod events;
mod executable;
mod input;
mod instance;
mod keys;
mod listener;
mod pages;
mod problems;
mod profile;
mod rows;
mod screen;
mod script;
mod state;
mod tree;
mod windows;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use client::Client;
use deskhand_platform::{Browser, Clipboard, Error, NoApps, NoOverlay, Platform, Result};
use deskhand_toolbox::lock;
pub use executable::find_executable;
use instance::Instance;
use problems::Problems;

/// How the browser is started.
#[derive(Debug, Clone)]
pub struct Options {
    /// The browser's program, if it is not to be searched for.
    pub executable: Option<PathBuf>,
    /// More arguments for that program.
    pub arguments: Vec<String>,
    /// Whether the browser shows no window.
    pub is_headless: bool,
    /// The window's width and height.
    pub size: (u16, u16),
    /// A private folder for the profile.
    pub folder: PathBuf,
    /// The folder that downloads are saved in.
    pub downloads: PathBuf,
    /// The environment variables that the browser does not get.
    pub withheld: Vec<OsString>,
}

/// The browser, whether it runs or not. Every trait of its platform is implemented on this.
#[derive(Clone)]
struct Web(Arc<Inner>);

struct Inner {
    options: Options,
    instance: Mutex<Option<Instance>>,
    problems: Arc<Mutex<Problems>>,
    /// What a paste enters, where there is no desktop whose clipboard the browser could read.
    clip: Mutex<Option<String>>,
}

impl Web {
    /// The connection to the running browser.
    fn client(&self) -> Result<Arc<Client>> {
        let client = lock(&self.0.instance).as_ref().map(|instance| instance.client.clone());
        client.filter(|client| !client.state().is_closed).ok_or(Error::Gone)
    }
}

/// Returns the browser as a platform, and as a browser. It starts only when a page is opened. A browser with a window
/// pastes from the desktop's `clipboard`.
pub fn connect(
    options: Options,
    clipboard: Option<Box<dyn Clipboard>>,
) -> (Platform, Arc<dyn Browser>) {
    let (instance, problems, clip) = Default::default();
    let web = Web(Arc::new(Inner { options, instance, problems, clip }));
    let part = || Box::new(web.clone());
    let platform = Platform {
        limitations: Vec::new(),
        windows: part(),
        tree: part(),
        input: part(),
        listener: part(),
        screen: part(),
        overlay: Box::new(NoOverlay),
        clipboard: clipboard.unwrap_or_else(|| part()),
        apps: Box::new(NoApps),
    };
    (platform, Arc::new(web))
}

/// A string of the protocol's, or an empty one where the field is missing.
fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_default()
}
