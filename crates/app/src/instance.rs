//! Keeps to one app for each user, and lets a second start find the first.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_toolbox::files::write_unsynced;
use serde::{Deserialize, Serialize};

const ADDRESS_FILE: &str = "address";
/// A second start leaves this file, so that the first does not end just before the new window connects.
const WANTED_FILE: &str = "wanted";
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// How long a second start waits for the first to give its address.
const START_LIMIT: Duration = Duration::from_secs(10);

pub(crate) enum Start {
    First(Instance),
    Second(Running),
}

/// What the app that is running says of itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct Running {
    pub address: String,
    pub process: u32,
}

/// The right to be this user's app, until it is dropped.
pub(crate) struct Instance {
    folder: PathBuf,
    _lock: File,
}

impl Start {
    /// Finds out which start this is, by a lock in the private `folder`.
    pub(crate) async fn take(folder: &Path) -> io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        let decide = async {
            loop {
                match lock.try_lock() {
                    Err(TryLockError::WouldBlock) => {}
                    locked => break locked.map(|()| None).map_err(io::Error::from),
                }
                if let Ok(json) = fs::read(folder.join(ADDRESS_FILE)) {
                    break serde_json::from_slice(&json).map(Some).map_err(io::Error::from);
                }
                tokio::time::sleep(RETRY_INTERVAL).await;
            }
        };
        Ok(match tokio::time::timeout(START_LIMIT, decide).await?? {
            Some(running) => Self::Second(running),
            None => {
                // An app that was killed has left its address.
                let _ = fs::remove_file(folder.join(ADDRESS_FILE));
                Self::First(Instance { folder: folder.into(), _lock: lock })
            }
        })
    }
}

/// Tells the app that is running in `folder` that a window is about to connect.
pub(crate) fn announce_window(folder: &Path) -> io::Result<()> {
    fs::write(folder.join(WANTED_FILE), ".")
}

impl Instance {
    pub(crate) fn announce(&self, address: &str) -> io::Result<()> {
        let running = Running { address: address.into(), process: std::process::id() };
        write_unsynced(&self.folder.join(ADDRESS_FILE), &serde_json::to_vec(&running)?)
    }

    /// Whether a second start has announced a window within `time`.
    pub(crate) fn was_wanted_within(&self, time: Duration) -> bool {
        let wanted = fs::metadata(self.folder.join(WANTED_FILE)).and_then(|file| file.modified());
        wanted.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < time))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(ADDRESS_FILE));
    }
}
