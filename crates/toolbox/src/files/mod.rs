//! Resolves paths for the gate, and writes files atomically. Every tool writes through this module.

mod rename;

use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

pub use rename::{persist, persist_new, rename};
use soft_canonicalize::soft_canonicalize;

use crate::effect::{Permit, Write};
use crate::{Code, ToolError};

/// The largest file that is edited or replaced, since that happens in memory.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// The folder that Deskhand was started in.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
    home: Option<PathBuf>,
}

impl Workspace {
    /// The workspace at `root`.
    pub fn new(root: &Path) -> io::Result<Self> {
        let home = std::env::home_dir().and_then(|home| soft_canonicalize(home).ok());
        Ok(Self { root: soft_canonicalize(root)?, home })
    }

    /// The workspace's root folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The absolute form of `path`, with `~`, `..` and links resolved. The path need not exist.
    pub fn resolve(&self, path: &str) -> Result<PathBuf, ToolError> {
        let given = Path::new(path);
        let joined = match (given.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.root.join(given),
        };
        soft_canonicalize(joined).map_err(|error| failure("find", given, &error))
    }

    /// Whether a resolved path is inside the workspace. Always false if the workspace contains the home folder or is a
    /// drive's root, because those hold far more than a project.
    pub fn contains(&self, path: &Path) -> bool {
        let too_wide = self.root.parent().is_none()
            || self.home.as_ref().is_some_and(|home| home.starts_with(&self.root));
        !too_wide && path.starts_with(&self.root)
    }

    /// Formats a resolved path for display: relative to the root if it is below the root.
    pub fn show(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.root).ok().filter(|rest| *rest != Path::new(""));
        relative.unwrap_or(path).display().to_string()
    }
}

/// The files that match `pattern`, which starts at `root`, in the order of their names.
///
/// It leaves out hidden files, and the `~$` files by which Office marks a document as open.
pub fn matching(
    root: &Path,
    pattern: &str,
) -> Result<impl Iterator<Item = Result<PathBuf, String>> + use<>, String> {
    let whole = Path::new(&glob::Pattern::escape(&root.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(&whole.to_string_lossy(), options)
        .map_err(|error| format!("{pattern} is no valid pattern: {}.", error.msg))?;
    let is_document = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.is_file() && !name.starts_with('.') && !name.starts_with("~$")
    };
    Ok(paths
        .filter(move |path| path.as_ref().map_or(true, is_document))
        .map(|path| path.map_err(|error| format!("{error}."))))
}

/// Converts an I/O error to a [`ToolError`] that suggests the next step.
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> ToolError {
    let (code, next) = match error.kind() {
        io::ErrorKind::NotFound => {
            (Code::NotFound, " Call `search` to list the files, or to find a text in them.")
        }
        io::ErrorKind::PermissionDenied => {
            (Code::PermDenied, " Use another path, or tell the user.")
        }
        _ => (Code::ActionFailed, ""),
    };
    ToolError::new(code, format!("Cannot {verb} {}: {error}.{next}", path.display()))
}

/// Opens a regular file. Pipes and devices are refused, because reading them could block or never end.
pub fn open(path: &Path) -> io::Result<fs::File> {
    match fs::metadata(path)? {
        kind if kind.is_file() => fs::File::open(path),
        kind if kind.is_dir() => Err(io::Error::other("it is a folder; `search` lists its files")),
        _ => Err(io::Error::other("it is not a plain file")),
    }
}

/// Reads a file that is about to be replaced. Returns `None` if it does not exist.
pub fn current(path: &Path) -> Result<Option<Vec<u8>>, ToolError> {
    let content = open(path).and_then(|file| {
        if file.metadata()?.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(io::Error::other(format!("it is over {limit} MiB; use a command")));
        }
        fs::read(path)
    });
    match content {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failure("change", path, &error)),
    }
}

/// Writes the whole file or leaves it as it was, and keeps its permissions.
pub fn commit(write: &Permit<Write>) -> Result<(), ToolError> {
    // The user may have edited the file while the approval prompt was open.
    if current(&write.path)? != write.old {
        let path = write.path.display();
        let message = format!("{path} changed meanwhile, so nothing was written. Read it again.");
        return Err(ToolError::new(Code::ActionFailed, message));
    }
    write_own(&write.path, &write.new)
}

/// Atomically writes a file whose path and content Deskhand itself chose, which needs no permit.
pub fn write_own(path: &Path, content: &[u8]) -> Result<(), ToolError> {
    replace(path, content).map_err(|error| failure("write", path, &error))
}

/// Writes a file atomically, so that no reader sees half of it. It is not synced, so a crash may lose it.
pub fn write_unsynced(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("new");
    fs::write(&draft, content).and_then(|()| rename(&draft, path))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::create_dir_all(folder)?;
    // `File::create_new` gives a new file the user's default permissions, which tempfile's own way does not.
    let mut temporary = tempfile::Builder::new()
        .prefix(".deskhand-")
        .make_in(folder, |at| fs::File::create_new(at))?;
    if let Some(existing) = existing {
        // Only root may change a file's owner. For other users the owner is already right, or cannot be kept.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(temporary.as_file(), Some(existing.uid()), Some(existing.gid()));
        }
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.write_all(content)?;
    temporary.as_file().sync_all()?;
    persist(temporary, path)
}
