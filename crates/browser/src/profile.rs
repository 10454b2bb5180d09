//! The browser's profile, which serves one process at a time, and the logins that outlast it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use deskhand_toolbox::lock;
use serde_json::{Value, json};

const MAIN: &str = "profile";
/// The most browsers that run at once.
const MAX_PROFILES: usize = 64;
/// The parts of a profile in which pages keep a login that is no cookie.
const STORAGE: [&str; 2] = ["Default/Local Storage", "Default/IndexedDB"];

/// A profile that this process has locked. Any but the main one is temporary.
pub(crate) struct Profile {
    pub folder: PathBuf,
    pub logins: Arc<Logins>,
    _lock: File,
}

/// The cookies of the main profile, in a file of ours. The browser drops a session's cookies on closing, and its own
/// file is stale or locked while it runs.
pub(crate) struct Logins {
    file: PathBuf,
    is_main: bool,
    saved: Mutex<Value>,
}

impl Profile {
    /// Takes the main profile in `parent`, or else a temporary one that starts with its logins.
    pub(crate) fn take(parent: &Path) -> io::Result<Self> {
        for number in 1..=MAX_PROFILES {
            let is_main = number == 1;
            let folder =
                parent.join(if is_main { MAIN.into() } else { format!("temporary-{number}") });
            let lock = File::create(folder.with_extension("lock"))?;
            match lock.try_lock() {
                Err(fs::TryLockError::WouldBlock) => continue,
                locked => locked?,
            }
            if !is_main {
                let _ = fs::remove_dir_all(&folder);
                STORAGE
                    .iter()
                    .for_each(|part| copy(&parent.join(MAIN).join(part), &folder.join(part)));
            }
            write_preferences(&folder)?;
            let logins =
                Logins { file: parent.join("cookies.json"), is_main, saved: Mutex::default() };
            return Ok(Self { folder, logins: logins.into(), _lock: lock });
        }
        Err(io::Error::other(format!("{MAX_PROFILES} browsers use it already")))
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        if !self.logins.is_main {
            // What is left goes when this folder is next taken.
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

/// Copies what it can of a folder that a browser is using. A page whose part is missing asks for a login.
fn copy(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        let target = to.join(entry.file_name());
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => copy(&entry.path(), &target),
            _ => _ = fs::create_dir_all(to).and_then(|()| fs::copy(entry.path(), target)),
        }
    }
}

/// Turns off, in a new profile, the offers to save and fill in forms. Their bubbles would take the page's input.
fn write_preferences(profile: &Path) -> io::Result<()> {
    let file = profile.join("Default/Preferences");
    let preferences = json!({
        "credentials_enable_service": false,
        "profile": {"password_manager_leak_detection": false},
        "autofill": {"profile_enabled": false, "credit_card_enabled": false},
        "translate": {"enabled": false},
    });
    fs::create_dir_all(profile.join("Default"))?;
    if file.exists() { Ok(()) } else { fs::write(file, preferences.to_string()) }
}

impl Logins {
    /// The cookies that were stored last.
    pub(crate) fn load(&self) -> Vec<Value> {
        let stored = fs::read(&self.file)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        let cookies =
            stored.and_then(|mut stored| serde_json::from_value(stored["cookies"].take()).ok());
        cookies.unwrap_or_default()
    }

    pub(crate) fn save(&self, cookies: &Value) {
        let mut saved = lock(&self.saved);
        if !self.is_main || *saved == *cookies {
            return;
        }
        let write = || {
            let mut draft =
                tempfile::NamedTempFile::new_in(self.file.parent().unwrap_or(&self.file))?;
            draft.write_all(json!({"format": 1, "cookies": cookies}).to_string().as_bytes())?;
            deskhand_toolbox::files::persist(draft, &self.file)
        };
        match write() {
            Ok(()) => saved.clone_from(cookies),
            Err(error) => tracing::warn!(%error, "the browser's cookies were not stored"),
        }
    }
}
