//! Renames files. On Windows that fails while another program has either file open, as a virus scanner or an indexer
//! has for a moment after each write, so it is tried again.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use tempfile::NamedTempFile;

const RETRY_TIME: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// Windows' `ERROR_ACCESS_DENIED`, `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`.
const IN_USE: [i32; 3] = [5, 32, 33];

/// Renames `from` to `to`, and replaces any file there.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retrying(RETRY_TIME, || fs::rename(from, to))
}

/// Gives `draft` the name `path`, and replaces any file there.
pub fn persist(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    retrying_with(draft, |draft| draft.persist(path))
}

/// Gives `draft` the name `path`, unless a file has it.
pub fn persist_new(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    retrying_with(draft, |draft| draft.persist_noclobber(path))
}

fn retrying_with(
    draft: NamedTempFile,
    persist: impl Fn(NamedTempFile) -> Result<fs::File, tempfile::PersistError>,
) -> io::Result<()> {
    let mut draft = Some(draft);
    retrying(RETRY_TIME, || match draft.take().map(&persist) {
        Some(Err(failure)) => {
            draft = Some(failure.file);
            Err(failure.error)
        }
        _ => Ok(()),
    })
}

fn retrying(limit: Duration, mut rename: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let deadline = Instant::now() + limit;
    loop {
        match rename() {
            Err(error) if cfg!(windows) && IN_USE.map(Some).contains(&error.raw_os_error()) => {
                if Instant::now() >= deadline {
                    let why = format!("another program, such as Excel, may have it open ({error})");
                    return Err(io::Error::new(error.kind(), why));
                }
                std::thread::sleep(RETRY_INTERVAL);
            }
            done => return done,
        }
    }
}

#[cfg(all(test, windows))]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_file_that_is_held_is_replaced_once_it_is_let_go_and_else_stays() {
        let folder = tempfile::tempdir().unwrap();
        let (draft, path) = (folder.path().join("draft"), folder.path().join("file"));
        fs::write(&draft, "new").and_then(|()| fs::write(&path, "old")).unwrap();
        let mut scanner = fs::File::options().read(true).share_mode(1).open(&path).ok();

        let error = persist(NamedTempFile::new_in(&folder).unwrap(), &path).unwrap_err();
        assert!(error.to_string().contains("may have it open"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);

        let attempt = || fs::rename(&draft, &path).inspect_err(|_| scanner = None);
        retrying(Duration::from_secs(60), attempt).unwrap();
        assert!(scanner.is_none());
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }
}
