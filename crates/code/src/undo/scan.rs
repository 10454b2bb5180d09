//! What the workspace holds now.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use bstr::{ByteSlice, ByteVec};
use deskhand_toolbox::Rules;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stat::{self, Kind, Stat, nanoseconds};
use super::store::{Blob, Pack};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_ENTRIES: usize = 1_000_000;
/// A file written this lately may be written again and keep its times, which some disks count so.
const CLOCK_STEP: Duration = Duration::from_secs(2);
/// Made by tools, and skipped even where no `.gitignore` says so.
const GENERATED: [&str; 3] = ["node_modules", ".venv", "__pycache__"];

/// A path from the workspace, with `/` between its parts.
pub(super) type Name = Vec<u8>;
pub(super) type Index = Vec<(Name, State)>;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    pub content: Content,
    pub mode: u32,
    len: u64,
    modified: u64,
    /// When anything about it last changed, which no program can set back.
    pub touched: u64,
    is_settled: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Folder,
    File(Blob),
    Link(Blob),
    IgnoredFolder,
    /// Too large, unreadable or no plain file.
    Uncopied,
    /// The rules keep it from being read or written.
    Denied,
}

impl State {
    pub(super) fn blob(&self) -> Option<&Blob> {
        match &self.content {
            Content::File(blob) | Content::Link(blob) => Some(blob),
            _ => None,
        }
    }

    fn has_stamp_of(&self, other: &Self) -> bool {
        (self.len, self.modified, self.touched, self.mode)
            == (other.len, other.modified, other.touched, other.mode)
    }
}

pub(super) fn is_same(one: Option<&State>, other: Option<&State>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return one == other };
    match (one.content, other.content) {
        (Content::File(a), Content::File(b)) | (Content::Link(a), Content::Link(b)) => {
            (a.digest, one.mode) == (b.digest, other.mode)
        }
        (Content::Folder, Content::Folder | Content::IgnoredFolder)
        | (Content::IgnoredFolder, Content::Folder) => one.mode == other.mode,
        _ => one.has_stamp_of(other),
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Difference {
    pub name: Name,
    pub before: Option<State>,
    pub after: Option<State>,
}

impl Difference {
    pub(super) fn of(name: Name, before: Option<State>, after: Option<State>) -> Option<Self> {
        (!is_same(before.as_ref(), after.as_ref())).then_some(Self { name, before, after })
    }

    /// Whether there is no way back from it.
    pub(super) fn is_unkept(&self) -> bool {
        let content = |state: Option<State>| state.map(|state| state.content);
        matches!(
            content(self.before),
            Some(Content::IgnoredFolder | Content::Uncopied | Content::Denied)
        ) || matches!(content(self.after), Some(Content::IgnoredFolder | Content::Denied))
    }
}

pub(super) fn is_below(name: &[u8], folder: &[u8]) -> bool {
    name.strip_prefix(folder).is_some_and(|rest| rest.starts_with(b"/"))
}

pub(super) fn by_name(index: &Index) -> HashMap<&[u8], &State> {
    index.iter().map(|(name, state)| (name.as_slice(), state)).collect()
}

pub(super) fn differences(before: &Index, after: &Index) -> Vec<Difference> {
    let mut old = by_name(before);
    let pairs: Vec<_> = after
        .iter()
        .map(|(name, state)| (name.as_slice(), old.remove(name.as_slice()), Some(state)))
        .collect();
    let pairs =
        pairs.into_iter().chain(old.into_iter().map(|(name, state)| (name, Some(state), None)));
    // What a changed `.gitignore` brings to light was there all along.
    let hidden: Vec<_> = before
        .iter()
        .filter(|(_, state)| state.content == Content::IgnoredFolder)
        .map(|(name, _)| name)
        .collect();
    let changed = pairs.filter(|&(name, old, new)| {
        !is_same(old, new) && !hidden.iter().any(|folder| is_below(name, folder))
    });
    changed
        .map(|(name, old, new)| Difference {
            name: name.into(),
            before: old.copied(),
            after: new.copied(),
        })
        .collect()
}

#[derive(Clone)]
pub(super) struct Scanner {
    pub rules: Arc<Rules>,
    pub own: Vec<PathBuf>,
}

struct Walk<'a> {
    scanner: &'a Scanner,
    known: HashMap<&'a [u8], &'a State>,
    pack: &'a Pack,
    count: AtomicUsize,
    settled_before: u64,
}

impl Scanner {
    pub(super) fn root(&self) -> &Path {
        self.rules.workspace().root()
    }

    pub(super) fn path_of(&self, name: &[u8]) -> PathBuf {
        self.root().join(name.to_path_lossy())
    }

    pub(super) fn name_of(&self, path: &Path) -> Option<Name> {
        let parts = path
            .strip_prefix(self.root())
            .ok()?
            .iter()
            .map(|part| Vec::from_os_str_lossy(part).into_owned());
        Some(parts.collect::<Vec<_>>().join(&b'/'))
    }

    /// Whether a scan would come upon `path`. A home folder holds too much to be scanned at all.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let folders: Vec<_> =
            path.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root())).collect();
        let mut ignores = Vec::new();
        self.rules.workspace().contains(path)
            && folders.into_iter().rev().all(|folder| {
                let is_entered = folder == self.root()
                    || !(self.is_foreign(folder) || is_ignored(folder, &ignores));
                ignores.push(Arc::new(Gitignore::new(folder.join(".gitignore")).0));
                is_entered
            })
    }

    fn is_foreign(&self, path: &Path) -> bool {
        path.ends_with(".git") || self.own.iter().any(|own| own == path)
    }

    /// Everything, with what differs from `known` copied into `pack`. Ignored files are kept too,
    /// since settings and local data are among them. Only ignored folders are not.
    pub(super) fn all(&self, known: &Index, pack: &Pack) -> io::Result<Index> {
        let walk = self.walk(by_name(known), pack);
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

    pub(super) fn one(&self, name: &[u8], pack: &Pack) -> io::Result<Option<State>> {
        let path = self.path_of(name);
        Ok(stat::of(&path).map(|file| self.walk(HashMap::new(), pack).state(&path, name, &file)))
    }

    fn walk<'a>(&'a self, known: HashMap<&'a [u8], &'a State>, pack: &'a Pack) -> Walk<'a> {
        Walk {
            scanner: self,
            known,
            pack,
            count: 0.into(),
            settled_before: nanoseconds(SystemTime::now() - CLOCK_STEP),
        }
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
    /// One part for each folder, so that no entry is copied at every level.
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
            let is_folder = file.kind == Kind::Folder;
            if is_folder && self.scanner.is_foreign(&path) {
                continue;
            }
            let name = if name.is_empty() { own.into_owned() } else { [name, b"/", &own].concat() };
            let mut state = self.state(&path, &name, &file);
            if is_folder && is_ignored(&path, &ignores) {
                state.content = Content::IgnoredFolder;
            } else if is_folder {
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

    fn state(&self, path: &Path, name: &[u8], file: &Stat) -> State {
        let &Stat { kind, mode, len, modified, touched } = file;
        let is_settled = touched < self.settled_before;
        let now = State { content: Content::Folder, mode, len, modified, touched, is_settled };
        let known = self.known.get(name);
        let copied = |bytes: io::Result<Vec<u8>>| {
            bytes.and_then(|bytes| self.pack.add(&bytes, known.and_then(|old| old.blob()))).ok()
        };
        let content = match known {
            _ if kind == Kind::Folder => Some(Content::Folder),
            _ if self.scanner.rules.check_path(path).is_err() => Some(Content::Denied),
            Some(old) if old.is_settled && old.blob().is_some() && old.has_stamp_of(&now) => {
                Some(old.content)
            }
            _ if kind == Kind::Link => {
                copied(fs::read_link(path).map(|to| Vec::from_path_lossy(&to).into()))
                    .map(Content::Link)
            }
            _ if kind == Kind::File && self.pack.has_room_for(len) && len <= MAX_FILE_BYTES => {
                copied(fs::read(path)).map(Content::File)
            }
            _ => None,
        };
        State { content: content.unwrap_or(Content::Uncopied), ..now }
    }
}
