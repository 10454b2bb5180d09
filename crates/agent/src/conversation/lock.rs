//! The lock on an open conversation.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// Keeps a second process from opening a conversation. It is a separate file, because Windows lets nobody else read a
/// locked file.
pub(super) struct LockFile(PathBuf, #[expect(dead_code, reason = "it is only held")] Handle);

impl LockFile {
    pub(super) fn acquire(conversation: &Path) -> io::Result<Self> {
        let path = conversation.with_extension("lock");
        loop {
            if let Some(lock) = Self::lock(&path, File::create(&path)?)? {
                return Ok(lock);
            }
        }
    }

    /// Locks `file`, which was opened at `path`. Returns `None` if its last holder has deleted it since, because a lock
    /// on a deleted file keeps nobody out.
    fn lock(path: &Path, file: File) -> io::Result<Option<Self>> {
        // Other errors mean that the file system has no locks, which must not stop the conversation.
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("it is open in another Deskhand; end that one first"));
        }
        let held = Handle::from_file(file)?;
        match Handle::from_path(path) {
            Ok(current) => Ok((current == held).then(|| Self(path.into(), held))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(windows, ignore = "under Wine an open file keeps its name when it is deleted")]
    fn a_lock_file_that_its_holder_has_deleted_is_not_taken_for_the_lock() {
        let folder = tempfile::tempdir().unwrap();
        let (conversation, path) = (folder.path().join("a.jsonl"), folder.path().join("a.lock"));
        let first = LockFile::acquire(&conversation).unwrap();
        let opened_meanwhile = File::create(&path).unwrap();
        drop(first);
        let _next = LockFile::acquire(&conversation).unwrap();
        assert!(LockFile::lock(&path, opened_meanwhile).unwrap().is_none());
        assert!(LockFile::acquire(&conversation).is_err());
    }
}
