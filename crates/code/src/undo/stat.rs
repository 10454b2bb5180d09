//! What the system tells of files without reading them. No link is followed.

use std::time::SystemTime;

pub(super) use system::{list, of};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Folder,
    File,
    Link,
    Other,
}

pub(super) struct Stat {
    pub kind: Kind,
    pub mode: u32,
    pub len: u64,
    pub modified: u64,
    pub touched: u64,
}

pub(super) fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

/// Each entry is asked of its open folder. On musl, the standard library would look up its whole path.
#[cfg(unix)]
mod system {
    use std::ffi::{OsStr, OsString};
    use std::os::fd::BorrowedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags};

    use super::{Kind, Stat};

    pub(in crate::undo) fn of(path: &Path) -> Option<Stat> {
        within(CWD, path)
    }

    pub(in crate::undo) fn list(folder: &Path) -> Option<Vec<(OsString, Stat)>> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let mut folder = rustix::fs::open(folder, flags, Mode::empty()).and_then(Dir::new).ok()?;
        let mut entries = Vec::new();
        while let Some(Ok(entry)) = folder.read() {
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name != "." && name != ".." {
                let stat = within(folder.fd().ok()?, entry.file_name());
                entries.extend(stat.map(|stat| (name.into(), stat)));
            }
        }
        Some(entries)
    }

    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    fn within(folder: BorrowedFd, name: impl rustix::path::Arg) -> Option<Stat> {
        let file = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let time = |seconds: i64, rest: u64| {
            u64::try_from(seconds)
                .map_or(0, |all| all.wrapping_mul(1_000_000_000).wrapping_add(rest))
        };
        Some(Stat {
            kind: match FileType::from_raw_mode(file.st_mode) {
                FileType::Directory => Kind::Folder,
                FileType::RegularFile => Kind::File,
                FileType::Symlink => Kind::Link,
                _ => Kind::Other,
            },
            mode: file.st_mode as u32 & 0o7777,
            len: file.st_size as u64,
            modified: time(file.st_mtime as i64, file.st_mtime_nsec as u64),
            touched: time(file.st_ctime as i64, file.st_ctime_nsec as u64),
        })
    }
}

#[cfg(not(unix))]
mod system {
    use std::ffi::OsString;
    use std::fs::{self, Metadata};
    use std::path::Path;

    use super::{Kind, Stat, nanoseconds};

    pub(in crate::undo) fn of(path: &Path) -> Option<Stat> {
        path.symlink_metadata().ok().map(stat)
    }

    pub(in crate::undo) fn list(folder: &Path) -> Option<Vec<(OsString, Stat)>> {
        let entries = fs::read_dir(folder).ok()?.flatten();
        Some(
            entries
                .filter_map(|entry| Some((entry.file_name(), stat(entry.metadata().ok()?))))
                .collect(),
        )
    }

    fn stat(file: Metadata) -> Stat {
        let modified = file.modified().map_or(0, nanoseconds);
        let kind = match file.file_type() {
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_file() => Kind::File,
            kind if kind.is_symlink() => Kind::Link,
            _ => Kind::Other,
        };
        let mode = file.permissions().readonly().into();
        Stat { kind, mode, len: file.len(), modified, touched: modified }
    }
}
