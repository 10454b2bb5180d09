//! Scans the workspace for its current state.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use bstr::{ByteSlice, ByteVec};
use deskhand_toolbox::Rules;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::objects::ObjectStore;
use super::stat::{self, Kind, Stat, nanoseconds};
use super::state::{Change, Content, PathKey, State, folders_above, is_changed};

pub(super) const MAX_FILE_BYTES: u64 = 64 << 20;
/// The most bytes of a workspace that are copied.
const MAX_COPIED_BYTES: u64 = 2 << 30;
const MAX_ENTRIES: usize = 1_000_000;
/// Some file systems have timestamps this coarse, so a file written this recently can change and keep its times.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);
/// Folders that tools generate. They are skipped even if no `.gitignore` lists them.
const GENERATED: [&str; 6] =
    ["node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

/// A script's results file lists the rows that an app has accepted. Undoing it would get those rows entered twice.
const SCRIPT_RESULTS: &[u8] = b".results.csv";

pub(super) type Index = Vec<(PathKey, State)>;

fn by_name(index: &Index) -> HashMap<&[u8], &State> {
    index.iter().map(|(name, state)| (name.as_slice(), state)).collect()
}

/// Returns the changes between two scans. They are not yet attributed to any task.
pub(super) fn differences(before: &Index, after: &Index) -> Vec<(PathKey, Change)> {
    let mut old = by_name(before);
    let pairs: Vec<_> = after
        .iter()
        .map(|(name, state)| (name.as_slice(), old.remove(name.as_slice()), Some(state)))
        .collect();
    let pairs =
        pairs.into_iter().chain(old.into_iter().map(|(name, state)| (name, Some(state), None)));
    // Files that a changed `.gitignore` reveals are not new, so they do not count as changes.
    let unscanned = before.iter().filter(|(_, state)| state.content == Content::UnscannedFolder);
    let hidden: HashSet<_> = unscanned.map(|(name, _)| name.as_slice()).collect();
    pairs
        .filter(|&(name, old, new)| {
            is_changed(old, new) && !folders_above(name).any(|folder| hidden.contains(folder))
        })
        .map(|(name, old, new)| {
            (name.into(), Change { before: old.copied(), after: new.copied(), is_own: false })
        })
        .collect()
}

#[derive(Clone)]
pub(super) struct Scanner {
    pub rules: Arc<Rules>,
    pub excluded: Vec<PathBuf>,
}

struct Walk<'a> {
    scanner: &'a Scanner,
    known: HashMap<&'a [u8], &'a State>,
    objects: &'a ObjectStore,
    /// Whether folders that the previous scan entered are scanned again, even if they have since become ignored.
    keeps_folders: bool,
    count: AtomicUsize,
    /// How many more bytes may be copied of files that have no copy yet.
    copy_budget: AtomicU64,
    settled_before: u64,
}

impl Scanner {
    pub(super) fn root(&self) -> &Path {
        self.rules.workspace().root()
    }

    pub(super) fn path_of(&self, name: &[u8]) -> PathBuf {
        self.root().join(name.to_path_lossy())
    }

    pub(super) fn name_of(&self, path: &Path) -> PathKey {
        let name = Vec::from_path_lossy(path.strip_prefix(self.root()).unwrap_or(path));
        if cfg!(windows) { name.replace("\\", "/") } else { name.into() }
    }

    /// Whether a scan would visit `path`. A home folder is too large to be scanned at all.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let folders: Vec<_> =
            path.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root())).collect();
        let mut ignores = Vec::new();
        self.rules.workspace().contains(path)
            && folders.into_iter().rev().all(|folder| {
                let is_entered = folder == self.root()
                    || !(self.is_excluded(folder) || is_ignored(folder, &ignores));
                ignores.push(Arc::new(Gitignore::new(folder.join(".gitignore")).0));
                is_entered
            })
    }

    /// Whether a scan would look into `folder`.
    pub(super) fn enters(&self, folder: &Path) -> bool {
        self.covers(&folder.join("any"))
    }

    fn is_excluded(&self, path: &Path) -> bool {
        path.ends_with(".git") || self.excluded.iter().any(|excluded| excluded == path)
    }

    /// Scans the whole workspace, and copies the files that differ from `known`. Ignored files are copied too, since
    /// they include settings and local data. Only ignored folders are skipped.
    pub(super) fn scan_all(
        &self,
        known: &Index,
        objects: &ObjectStore,
        keeps_folders: bool,
    ) -> io::Result<Index> {
        let copied =
            known.iter().filter(|(_, state)| state.digest().is_some()).map(|(_, state)| state.len);
        let walk =
            self.walk(by_name(known), objects, MAX_COPIED_BYTES.saturating_sub(copied.sum()));
        let walk = Walk { keeps_folders, ..walk };
        let parts = if self.rules.workspace().contains(self.root()) {
            walk.folder(self.root(), &[], Vec::new())
        } else {
            Vec::new()
        };
        match walk.count.into_inner() {
            count @ ..=MAX_ENTRIES => {
                let mut index = Vec::with_capacity(count);
                parts.into_iter().for_each(|part| index.extend(part));
                Ok(index)
            }
            _ => Err(io::Error::other(format!(
                "the workspace has over {MAX_ENTRIES} files; list its generated folders in .gitignore"
            ))),
        }
    }

    /// Whether any ancestor of `path` is a symbolic link.
    pub(super) fn is_behind_link(&self, path: &Path) -> bool {
        path.ancestors()
            .skip(1)
            .take_while(|folder| !self.root().starts_with(folder))
            .any(Path::is_symlink)
    }

    /// Returns the state of the entry at `name`. A file of at most `max_bytes` is copied to `objects`.
    pub(super) fn scan_path(
        &self,
        name: &[u8],
        objects: &ObjectStore,
        max_bytes: u64,
    ) -> Option<State> {
        let path = self.path_of(name);
        let file = stat::of(&path).filter(|_| !self.is_behind_link(&path))?;
        let state =
            self.walk(HashMap::new(), objects, max_bytes).state(&path, name, &file, max_bytes);
        Some(if state.is_folder() && !self.enters(&path) { unscanned(state) } else { state })
    }

    fn walk<'a>(
        &'a self,
        known: HashMap<&'a [u8], &'a State>,
        objects: &'a ObjectStore,
        copy_budget: u64,
    ) -> Walk<'a> {
        let settled_before = nanoseconds(SystemTime::now() - TIMESTAMP_RESOLUTION);
        Walk {
            scanner: self,
            known,
            objects,
            keeps_folders: false,
            count: 0.into(),
            copy_budget: copy_budget.into(),
            settled_before,
        }
    }
}

/// Marks `folder` as unscanned, so that only its moves are tracked.
fn unscanned(folder: State) -> State {
    State {
        content: Content::UnscannedFolder,
        len: 0,
        modified: 0,
        touched: 0,
        is_settled: true,
        ..folder
    }
}

fn is_ignored(folder: &Path, ignores: &[Arc<Gitignore>]) -> bool {
    let verdict = ignores
        .iter()
        .rev()
        .map(|rules| rules.matched(folder, true))
        .find(|verdict| !verdict.is_none());
    verdict.map_or_else(
        || GENERATED.iter().any(|name| folder.ends_with(name)),
        |verdict| verdict.is_ignore(),
    )
}

impl Walk<'_> {
    /// Scans `folder` recursively. Returns one index per folder, so that entries are not copied at every level.
    fn folder(&self, folder: &Path, name: &[u8], mut ignores: Vec<Arc<Gitignore>>) -> Vec<Index> {
        let entries = stat::list(folder).unwrap_or_default();
        if self.count.fetch_add(entries.len(), Ordering::Relaxed) > MAX_ENTRIES {
            return Vec::new();
        }
        if entries.iter().any(|(own, _)| own == ".gitignore") {
            ignores.push(Gitignore::new(folder.join(".gitignore")).0.into());
        }
        let (mut index, mut folders) = (Vec::with_capacity(entries.len()), Vec::new());
        for (own, file) in entries {
            let (path, own) = (folder.join(&own), Vec::from_os_str_lossy(&own));
            if own.ends_with(SCRIPT_RESULTS) {
                continue;
            }
            let name = if name.is_empty() { own.into_owned() } else { [name, b"/", &own].concat() };
            let mut state = self.state(&path, &name, &file, MAX_FILE_BYTES);
            let is_kept = || {
                self.keeps_folders
                    && self.known.get(&*name).is_some_and(|old| old.content == Content::Folder)
            };
            if state.is_folder()
                && (self.scanner.is_excluded(&path) || (is_ignored(&path, &ignores) && !is_kept()))
            {
                state = unscanned(state);
            } else if state.is_folder() {
                folders.push((path, name.clone()));
            }
            index.push((name, state));
        }
        let inner: Vec<_> = folders
            .par_iter()
            .map(|(path, name)| self.folder(path, name, ignores.clone()))
            .collect();
        [index].into_iter().chain(inner.into_iter().flatten()).collect()
    }

    fn state(&self, path: &Path, name: &[u8], file: &Stat, max_bytes: u64) -> State {
        let &Stat { kind, mode, len, modified, touched, identity } = file;
        let known = self.known.get(name).filter(|old| old.digest().is_some());
        let is_as_before = |old: &State| {
            old.is_settled
                && (old.len, old.modified, old.touched) == (len, modified, touched)
                && old.identity == Some(identity)
        };
        let reserve_budget = || {
            self.copy_budget
                .try_update(Ordering::Relaxed, Ordering::Relaxed, |copy_budget| {
                    copy_budget.checked_sub(len)
                })
                .is_ok()
        };
        let content = match (kind, known) {
            (Kind::Folder, _) => Ok(Content::Folder),
            (Kind::Other, _) => Ok(Content::Uncopyable),
            _ if self.scanner.rules.check_path(path).is_err() => Ok(Content::Uncopyable),
            (_, Some(old)) if is_as_before(old) => Ok(old.content),
            (Kind::Link, _) => fs::read_link(path)
                .and_then(|to| self.objects.put(&*Vec::from_path_lossy(&to), len))
                .map(Content::Link),
            _ if len <= max_bytes && (known.is_some() || reserve_budget()) => {
                File::open(path).and_then(|file| self.objects.put(file, len)).map(Content::File)
            }
            _ => Ok(Content::Uncopied),
        };
        let content = content.unwrap_or(Content::Uncopied);
        let is_settled = touched < self.settled_before;
        State { content, mode, len, modified, touched, identity: Some(identity), is_settled }
    }
}
