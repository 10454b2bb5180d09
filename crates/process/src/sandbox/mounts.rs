//! The files as an isolated command sees them.
//!
//! Landlock can only allow a folder with all that is in it, so the exceptions within a folder are mounts.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString};
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::sys;

/// Where stand-ins are made. It exists on every system, and gets a new file system afterwards anyway.
const SCRATCH: &CStr = c"/dev/pts";
const SHARED_MEMORY: &CStr = c"/dev/shm";

/// What an isolated command can do with each file. Paths are absolute, and those that do not exist are ignored.
#[derive(Debug, Default)]
pub struct Layout {
    /// The files and folders that it may read. They hold no link.
    pub readable: Vec<PathBuf>,
    /// Those that it may also write. They hold no link.
    pub writable: Vec<PathBuf>,
    /// Those within `writable` that it can neither change nor move, even by moving a folder above them.
    pub read_only: Vec<PathBuf>,
    /// Those that it sees something else in place of. Nor can it move these.
    pub replaced: Vec<(PathBuf, StandIn)>,
}

impl Layout {
    /// The writable places that exist, and lie in no other. A command cannot turn one of these into a link.
    pub(super) fn outermost_writable(&self) -> Vec<&Path> {
        let mut places =
            outermost(self.writable.iter().map(PathBuf::as_path).collect(), |path| path);
        places.retain(|path| path.exists());
        places
    }

    /// The readable places that lie in no other.
    pub(super) fn outermost_readable(&self) -> Vec<&Path> {
        outermost(self.readable.iter().map(PathBuf::as_path).collect(), |path| path)
    }
}

/// What a command sees in place of a file or a folder.
#[derive(Debug, Clone)]
pub enum StandIn {
    /// One that cannot be opened. A file keeps its size and time, so that Git does not take it for changed.
    Unreadable,
    /// A file with this content.
    File(Vec<u8>),
    /// A folder that Git ignores, and so does not try to clean away.
    IgnoredFolder,
}

struct Replacement {
    target: CString,
    original: Metadata,
    stand_in: StandIn,
    /// Where the stand-in is made.
    source: CString,
}

/// A [`Layout`] that is ready to be mounted.
pub(super) struct Mounts {
    /// Each outermost writable place, with room for a copy of its mounts.
    writable: Vec<(CString, Option<OwnedFd>)>,
    /// What must not be renamed, with each folder before what is in it.
    pinned: Vec<CString>,
    read_only: Vec<CString>,
    replaced: Vec<Replacement>,
    has_own_shared_memory: bool,
    current_folder: CString,
}

fn c_path(path: &Path) -> CString {
    // A path that exists holds no NUL.
    CString::new(path.as_os_str().as_bytes()).unwrap_or_default()
}

fn path_of(path: &CStr) -> &Path {
    Path::new(std::ffi::OsStr::from_bytes(path.to_bytes()))
}

/// The `items` whose path is not the same as, or below, another's.
fn outermost<T>(mut items: Vec<T>, path: impl Fn(&T) -> &Path) -> Vec<T> {
    items.sort_by(|a, b| path(a).cmp(path(b)));
    items.dedup_by(|later, earlier| path(later).starts_with(path(earlier)));
    items
}

/// Accepts that a path has gone since the layout was made, or lies where the command cannot look either.
fn unless_gone(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::EACCES)) => Ok(()),
        result => result,
    }
}

impl Mounts {
    /// `writable` is the layout's [`Layout::outermost_writable`].
    pub(super) fn new(layout: &Layout, writable: &[&Path], current_folder: &Path) -> Self {
        let is_inside =
            |path: &Path| writable.iter().any(|place| path.starts_with(place) && path != *place);
        let guarded = layout.read_only.iter().chain(layout.replaced.iter().map(|(path, _)| path));
        let pinned: BTreeSet<_> = guarded
            .flat_map(|path| path.ancestors().skip(usize::from(!path.is_symlink())))
            .filter(|path| is_inside(path))
            .collect();
        let read_only = layout.read_only.iter().filter(|path| {
            (is_inside(path) || writable.contains(&path.as_path())) && !path.is_symlink()
        });
        let replaced = outermost(layout.replaced.iter().collect(), |(path, _)| path.as_path());
        let replaced = replaced.into_iter().enumerate().filter_map(|(index, (path, stand_in))| {
            Some(Replacement {
                target: c_path(path),
                original: path.symlink_metadata().ok()?,
                stand_in: stand_in.clone(),
                source: c_path(&path_of(SCRATCH).join(index.to_string())),
            })
        });
        Self {
            pinned: pinned.into_iter().map(c_path).collect(),
            read_only: outermost(read_only.collect(), |path| path.as_path())
                .into_iter()
                .map(|path| c_path(path))
                .collect(),
            replaced: replaced.collect(),
            has_own_shared_memory: path_of(SHARED_MEMORY).is_dir()
                && !writable.iter().any(|place| place.starts_with(path_of(SHARED_MEMORY))),
            writable: writable.iter().map(|path| (c_path(path), None)).collect(),
            current_folder: c_path(current_folder),
        }
    }

    /// Mounts the layout for this process alone. Calls `on_new` with each file system that it adds.
    pub(super) fn apply(
        &mut self,
        mut on_new: impl FnMut(&CStr) -> io::Result<()>,
    ) -> io::Result<()> {
        sys::detach_mounts()?;
        for (place, copy) in &mut self.writable {
            *copy = Some(sys::copy_tree(place)?);
        }
        // A mount point cannot be renamed, even through another mount. The copies cover these mounts, so that a
        // file can still be moved into and out of a pinned folder.
        for path in &self.pinned {
            unless_gone(mount_on_itself(path))?;
        }
        // Landlock does not cover a file's mode, owner or times.
        sys::make_read_only(c"/")?;
        for (place, copy) in &mut self.writable {
            copy.take().map_or(Ok(()), |copy| sys::attach(copy, place))?;
        }
        for path in &self.read_only {
            unless_gone(mount_on_itself(path).and_then(|()| sys::make_read_only(path)))?;
        }
        self.replace()?;
        sys::mount(c"devpts", c"/dev/pts", c"ptmxmode=666")?;
        on_new(c"/dev/pts")?;
        if self.has_own_shared_memory {
            sys::mount(c"tmpfs", SHARED_MEMORY, c"")?;
            on_new(SHARED_MEMORY)?;
        }
        sys::mount(c"proc", c"/proc", c"")?;
        sys::make_read_only(c"/proc")?;
        on_new(c"/proc")?;
        // The current folder is still that of the covered mount.
        Ok(rustix::process::chdir(&*self.current_folder)?)
    }

    fn replace(&self) -> io::Result<()> {
        sys::mount(c"tmpfs", SCRATCH, c"")?;
        self.replaced.iter().try_for_each(Replacement::create)?;
        sys::make_read_only(SCRATCH)?;
        self.replaced.iter().try_for_each(|Replacement { source, target, .. }| {
            unless_gone(sys::attach(sys::copy_tree(source)?, target))
        })
    }
}

fn mount_on_itself(path: &CStr) -> io::Result<()> {
    sys::attach(sys::copy_tree(path)?, path)
}

impl Replacement {
    fn create(&self) -> io::Result<()> {
        let (source, flags) = (&*self.source, OFlags::CREATE | OFlags::WRONLY);
        let create = |mode| rustix::fs::open(source, flags, mode).map(File::from);
        match &self.stand_in {
            StandIn::Unreadable if self.original.is_dir() => {
                Ok(rustix::fs::mkdir(source, Mode::empty())?)
            }
            StandIn::Unreadable => {
                let file = create(Mode::from_raw_mode(self.original.mode()) & Mode::XUSR)?;
                file.set_len(self.original.len())?;
                file.set_modified(self.original.modified()?)
            }
            StandIn::File(content) => create(Mode::RUSR)?.write_all(content),
            StandIn::IgnoredFolder => {
                rustix::fs::mkdir(source, Mode::RWXU)?;
                let folder = rustix::fs::open(source, OFlags::PATH, Mode::empty())?;
                File::from(rustix::fs::openat(folder, c".gitignore", flags, Mode::RUSR)?)
                    .write_all(b"*\n")
            }
        }
    }
}
