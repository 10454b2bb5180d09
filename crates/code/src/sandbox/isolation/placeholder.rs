//! Takes the place of a file that a command must not create, since only what exists can be mounted on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// What can stand at a path without meaning anything to the programs that look there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    /// An empty folder.
    Folder,
    /// A file with this content.
    File(&'static str),
}

impl Shape {
    pub(super) fn is_at(self, path: &Path) -> bool {
        match self {
            Self::Folder => fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()),
            Self::File(content) => {
                path.is_file() && fs::read(path).is_ok_and(|found| found == content.as_bytes())
            }
        }
    }

    fn create(self, path: &Path) -> io::Result<()> {
        match self {
            Self::Folder => fs::create_dir(path),
            Self::File(content) => {
                // Git, run by the user at this moment, must not find it empty.
                let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
                file.write_all(content.as_bytes())?;
                file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
            }
        }
    }
}

/// Each Deskhand that relies on a placeholder holds a shared lock on it, and the last one removes it. So one that a
/// killed Deskhand has left goes with the next command.
pub(super) struct Placeholder {
    path: PathBuf,
    shape: Shape,
    lock: File,
}

impl Placeholder {
    /// Creates or shares the placeholder. Returns `None` if the real thing is there, or if nobody can create it.
    pub(super) fn hold(path: &Path, shape: Shape) -> io::Result<Option<Self>> {
        use io::ErrorKind::{AlreadyExists, NotADirectory, NotFound, ReadOnlyFilesystem};
        loop {
            match if path.exists() { Ok(()) } else { shape.create(path) } {
                Err(error) if matches!(error.kind(), ReadOnlyFilesystem | NotADirectory) => {
                    return Ok(None);
                }
                Err(error) if error.kind() != AlreadyExists => return Err(error),
                _ if !shape.is_at(path) && path.symlink_metadata().is_ok() => return Ok(None),
                _ => {}
            }
            let lock = match File::open(path) {
                // Another Deskhand has just removed it.
                Err(error) if error.kind() == NotFound => continue,
                opened => opened?,
            };
            // This fails on a file system with no locks.
            let _ = lock.lock_shared();
            let held = Self { path: path.into(), shape, lock };
            if held.is_in_place() {
                return Ok(Some(held));
            }
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_in_place(&self) -> bool {
        matches!((self.lock.metadata(), self.path.metadata()), (Ok(held), Ok(there)) if held.ino() == there.ino())
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        let is_shared = matches!(self.lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        if !is_shared && self.is_in_place() && self.shape.is_at(&self.path) {
            let _ = fs::remove_dir(&self.path).or_else(|_| fs::remove_file(&self.path));
        }
    }
}
