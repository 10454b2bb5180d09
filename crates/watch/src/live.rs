//! The line between a running Deskhand and a watch page, which may be in another process.
//!
//! It is a private folder, so a run opens no port unless it is asked to, and any number of pages and
//! runs can come and go. The run keeps `lock` locked and writes `status.json` and `screen.jpg`. The
//! page touches `watched`, and leaves `stop` or `answer`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_toolbox::Question;
use serde::{Deserialize, Serialize};

/// A page that has not asked for this long is closed.
const ATTENTION: Duration = Duration::from_secs(3);
/// A folder this new may be about to be locked.
const SETTLING: Duration = Duration::from_secs(60);

/// What a run says of itself.
#[derive(Default, Serialize, Deserialize)]
pub struct Status {
    /// The id of its trace.
    pub trace: String,
    /// Where it works.
    pub workspace: String,
    /// The open question, with its number.
    pub question: Option<(u64, Question)>,
    /// Its MCP servers.
    pub servers: Vec<ServerStatus>,
}

/// How an MCP server is doing.
#[derive(Serialize, Deserialize)]
pub struct ServerStatus {
    /// Its name.
    pub name: String,
    /// Whether it works, once that is known.
    pub ok: Option<bool>,
    /// The same in words.
    pub state: String,
    /// The end of its log.
    pub log: String,
}

/// Writes a file that no reader sees half of. Nothing here is worth a sync.
pub fn publish(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("new");
    fs::write(&draft, content).and_then(|()| fs::rename(draft, path))
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// The run's end of the line. A failure to write stops no work.
pub struct Post {
    folder: PathBuf,
    lock: Option<File>,
}

impl Post {
    /// Opens one below `all`.
    pub fn open(all: &Path) -> io::Result<Self> {
        let folder =
            all.join(format!("{}-{}", deskhand_toolbox::trace::new_id(), std::process::id()));
        fs::create_dir(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Self { folder, lock: Some(lock) })
    }

    /// Whether a page shows this run.
    pub fn is_watched(&self) -> bool {
        age(&self.folder.join("watched")).is_some_and(|age| age < ATTENTION)
    }

    /// Whether Stop has been pressed since the last time.
    pub fn is_told_to_stop(&self) -> bool {
        fs::remove_file(self.folder.join("stop")).is_ok()
    }

    /// Whether the question `number` is approved, once it is answered.
    pub fn answer_to(&self, number: u64) -> Option<bool> {
        let (answered, is_approved): (u64, bool) =
            serde_json::from_slice(&fs::read(self.folder.join("answer")).ok()?).ok()?;
        (answered == number).then_some(is_approved)
    }

    /// Publishes `status`, unless it is what was `told` last.
    pub fn tell(&self, status: &Status, told: &mut Vec<u8>) {
        let json = serde_json::to_vec(status).unwrap_or_default();
        if json != *told && publish(&self.folder.join("status.json"), &json).is_ok() {
            *told = json;
        }
    }

    /// Publishes a picture of the screen.
    pub fn show(&self, jpeg: &[u8]) {
        let _ = publish(&self.folder.join("screen.jpg"), jpeg);
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        drop(self.lock.take());
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Tells every run below `all` to stop, and returns how many there are.
pub fn stop_all(all: &Path) -> usize {
    Run::all(all).iter().filter(|run| run.stop().is_ok()).count()
}

/// The page's end of the line.
pub(crate) struct Run {
    pub id: String,
    pub status: Status,
    folder: PathBuf,
}

impl Run {
    /// Those below `all` that are alive, the newest first. What killed ones have left is removed.
    pub(crate) fn all(all: &Path) -> Vec<Self> {
        let alive = |folder: PathBuf| {
            if File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock_shared().is_ok()) {
                age(&folder).filter(|age| *age > SETTLING).map(|_| fs::remove_dir_all(&folder));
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

    /// Says that it is watched, and returns its screen.
    pub(crate) fn watch(&self) -> Option<Vec<u8>> {
        fs::write(self.folder.join("watched"), ".").ok()?;
        fs::read(self.folder.join("screen.jpg")).ok()
    }

    pub(crate) fn stop(&self) -> io::Result<()> {
        fs::write(self.folder.join("stop"), "")
    }

    pub(crate) fn answer(&self, number: u64, is_approved: bool) -> io::Result<()> {
        publish(&self.folder.join("answer"), &serde_json::to_vec(&(number, is_approved))?)
    }
}
