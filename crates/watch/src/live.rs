//! The channel between a running Deskhand and a watch page, which may be served by another process.
//!
//! The channel is a private folder, so a run opens no port unless it is asked to, and any number of pages and runs can
//! come and go. The run keeps `lock` locked and writes `status.json` and `screen.jpg`. The page's server touches
//! `watched`, and writes `stop` or `answer`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_toolbox::Question;
use deskhand_toolbox::files::write_unsynced;
use serde::{Deserialize, Serialize};

/// A page that has not polled for this long counts as closed.
const WATCHER_TIMEOUT: Duration = Duration::from_secs(3);
/// An unlocked folder younger than this is not removed, since its run may be about to lock it.
const LOCK_GRACE: Duration = Duration::from_secs(60);

/// The status that a run publishes.
#[derive(Default, Serialize, Deserialize)]
pub struct Status {
    /// The id of the run's trace.
    pub trace: String,
    /// The path of the run's workspace.
    pub workspace: String,
    /// The open question, with its number.
    pub question: Option<(u64, Question)>,
    /// The status of the run's MCP servers.
    pub servers: Vec<ServerStatus>,
}

/// The status of an MCP server.
#[derive(Serialize, Deserialize)]
pub struct ServerStatus {
    /// The server's name.
    pub name: String,
    /// Whether the server works, or `None` while it is starting.
    pub ok: Option<bool>,
    /// The status as text for the user.
    pub state: String,
    /// The end of the server's log.
    pub log: String,
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// The run's end of the channel. Write errors are ignored, so that they stop no work.
pub(crate) struct RunPublisher {
    folder: PathBuf,
    lock: Option<File>,
}

impl RunPublisher {
    /// Creates and locks a folder for this run inside `all`.
    pub(crate) fn open(all: &Path) -> io::Result<Self> {
        let folder =
            all.join(format!("{}-{}", deskhand_toolbox::trace::new_id(), std::process::id()));
        fs::create_dir(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Self { folder, lock: Some(lock) })
    }

    /// Whether a page shows this run.
    pub(crate) fn is_watched(&self) -> bool {
        age(&self.folder.join("watched")).is_some_and(|age| age < WATCHER_TIMEOUT)
    }

    /// Returns whether Stop has been pressed since the last call.
    pub(crate) fn take_stop_request(&self) -> bool {
        fs::remove_file(self.folder.join("stop")).is_ok()
    }

    /// Returns whether the question `number` was approved, or `None` if it has no answer yet.
    pub(crate) fn answer_to(&self, number: u64) -> Option<bool> {
        let (answered, is_approved): (u64, bool) =
            serde_json::from_slice(&fs::read(self.folder.join("answer")).ok()?).ok()?;
        (answered == number).then_some(is_approved)
    }

    /// Publishes `status`, unless its JSON equals `published`, which holds the last JSON that was written.
    pub(crate) fn publish_status(&self, status: &Status, published: &mut Vec<u8>) {
        let json = serde_json::to_vec(status).unwrap_or_default();
        if json != *published && write_unsynced(&self.folder.join("status.json"), &json).is_ok() {
            *published = json;
        }
    }

    /// Publishes a picture of the screen.
    pub(crate) fn publish_screen(&self, jpeg: &[u8]) {
        let _ = write_unsynced(&self.folder.join("screen.jpg"), jpeg);
    }
}

impl Drop for RunPublisher {
    fn drop(&mut self) {
        drop(self.lock.take());
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Whether any run is alive below `all`.
pub fn has_runs(all: &Path) -> bool {
    !RunHandle::all(all).is_empty()
}

/// Tells every run below `all` to stop, and returns how many there are.
pub fn stop_all(all: &Path) -> usize {
    RunHandle::all(all).iter().filter(|run| run.stop().is_ok()).count()
}

/// The page's end of the channel.
pub struct RunHandle {
    /// The run's id, which ends with its process's.
    pub id: String,
    /// What the run last published.
    pub status: Status,
    folder: PathBuf,
}

impl RunHandle {
    /// Returns the live runs in `all`, the newest first, and removes the folders that killed runs have left.
    pub fn all(all: &Path) -> Vec<Self> {
        let alive = |folder: PathBuf| {
            if File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock_shared().is_ok()) {
                if age(&folder).is_some_and(|age| age > LOCK_GRACE) {
                    let _ = fs::remove_dir_all(&folder);
                }
                return None;
            }
            let status =
                serde_json::from_slice(&fs::read(folder.join("status.json")).ok()?).ok()?;
            Some(Self { id: folder.file_name()?.to_str()?.into(), status, folder })
        };
        let mut runs: Vec<_> = fs::read_dir(all)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| alive(entry.path()))
            .collect();
        runs.sort_by(|one, other| other.id.cmp(&one.id));
        runs
    }

    /// The id of the process that does this run.
    pub fn process(&self) -> Option<u32> {
        self.id.rsplit('-').next()?.parse().ok()
    }

    /// Has the run publish its screen and its servers for the next few seconds, and returns its latest JPEG.
    pub fn watch(&self) -> Option<Vec<u8>> {
        fs::write(self.folder.join("watched"), ".").ok()?;
        fs::read(self.folder.join("screen.jpg")).ok()
    }

    /// Tells the run to stop.
    pub fn stop(&self) -> io::Result<()> {
        fs::write(self.folder.join("stop"), "")
    }

    /// Answers the question `number`.
    pub fn answer(&self, number: u64, is_approved: bool) -> io::Result<()> {
        write_unsynced(&self.folder.join("answer"), &serde_json::to_vec(&(number, is_approved))?)
    }
}
