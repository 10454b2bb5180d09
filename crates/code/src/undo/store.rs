//! The checkpoints on disk.
//!
//! `scan` is the newest scan of the workspace, and `objects/` holds the copies. Each task has a numbered file in
//! `running/`, `done/` or `undone/`. While a task runs, its process holds a lock file beside the task's file.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::numbered::{next_number, numbers_in};
use super::objects::{ChunkCache, Digest, ObjectStore};
use super::scan::Index;
use super::state::{Changes, State};

/// The format version, which is the first byte of every file except the packs.
const FORMAT: u8 = 2;
const KEPT_TASKS: usize = 50;
/// The size limit for copies that only finished tasks need. Beyond it, the oldest tasks are dropped.
pub(super) const MAX_HISTORY_BYTES: u64 = 1 << 30;
/// The store is swept when it has grown by this many tasks, packs or bytes.
const SWEEP_AFTER_TASKS: usize = 10;
const SWEEP_AFTER_PACKS: usize = 200;
const SWEEP_AFTER_BYTES: u64 = 256 << 20;

/// The changes that a task made, or that undoing the task made.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub title: String,
    pub conversation: String,
    pub changes: Changes,
    /// In the record of an undo, the task's changes that it left alone.
    pub left: Changes,
    /// Whether commands, apps or servers may have changed files that no scan covers.
    pub has_unseen_effects: bool,
    pub moved_git_head: bool,
    pub changed_git_index: bool,
    /// Whether a redo has overwritten the user's work, of which this record has the only copy.
    pub holds_only_copies: bool,
    /// When the task had its first effect, in nanoseconds since 1970, or zero if that is unknown.
    pub started: u64,
}

impl Record {
    fn digests(&self) -> Vec<Digest> {
        let states = self
            .changes
            .values()
            .chain(self.left.values())
            .flat_map(|change| change.before.iter().chain(&change.after));
        states.filter_map(State::digest).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Stack {
    Running,
    Done,
    Undone,
}

/// The open store. It holds a lock that keeps other Deskhand processes out.
pub(super) struct Store {
    pub folder: PathBuf,
    pub objects: ObjectStore,
    _lock: File,
}

pub(super) fn load<T: DeserializeOwned>(path: &Path, format: u8) -> io::Result<T> {
    let damaged =
        || io::Error::other(format!("{} is damaged, or from a newer Deskhand", path.display()));
    postcard::from_bytes(fs::read(path)?.strip_prefix(&[format]).ok_or_else(damaged)?)
        .map_err(|_| damaged())
}

impl Store {
    /// Opens the store, and waits until no other Deskhand process has it locked.
    pub(super) fn open(folder: &Path, cache: ChunkCache) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Self {
            folder: folder.into(),
            objects: ObjectStore::new(folder.join("objects"), cache),
            _lock: lock,
        })
    }

    fn stack(&self, stack: Stack) -> PathBuf {
        self.folder.join(match stack {
            Stack::Running => "running",
            Stack::Done => "done",
            Stack::Undone => "undone",
        })
    }

    pub(super) fn path(&self, stack: Stack, number: u64) -> PathBuf {
        self.stack(stack).join(number.to_string())
    }

    /// Returns the numbers of the records in `stack`, the oldest first.
    pub(super) fn numbers(&self, stack: Stack) -> Vec<u64> {
        numbers_in(&self.stack(stack))
    }

    pub(super) fn load<T: DeserializeOwned>(&self, stack: Stack, number: u64) -> io::Result<T> {
        load(&self.path(stack, number), FORMAT)
    }

    pub(super) fn last(&self, stack: Stack) -> io::Result<Option<(u64, Record)>> {
        self.numbers(stack).pop().map(|number| Ok((number, self.load(stack, number)?))).transpose()
    }

    /// Writes `value` atomically, after flushing the copies that it refers to.
    fn write(&self, path: &Path, value: &impl Serialize) -> io::Result<()> {
        self.objects.flush()?;
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let bytes = postcard::to_extend(value, vec![FORMAT]).map_err(io::Error::other)?;
        deskhand_toolbox::files::write_unsynced(path, &bytes)
    }

    pub(super) fn save(&self, stack: Stack, number: u64, value: &impl Serialize) -> io::Result<()> {
        self.write(&self.path(stack, number), value)
    }

    pub(super) fn push(&self, stack: Stack, value: &impl Serialize) -> io::Result<u64> {
        let number = next_number(&self.stack(stack));
        self.save(stack, number, value).map(|()| number)
    }

    pub(super) fn forget(&self, stack: Stack, number: u64) -> io::Result<()> {
        fs::remove_file(self.path(stack, number))
    }

    /// The newest scan, if there is one.
    pub(super) fn index(&self) -> Option<Index> {
        load(&self.folder.join("scan"), FORMAT).ok()
    }

    pub(super) fn save_index(&self, index: &Index) -> io::Result<()> {
        self.write(&self.folder.join("scan"), index)
    }

    /// Returns the records whose copies may exist nowhere else. They are dropped only at the user's request.
    pub(super) fn only_copies(&self) -> io::Result<Vec<(Stack, u64, Record)>> {
        let mut all = Vec::new();
        for stack in [Stack::Undone, Stack::Done] {
            for number in self.numbers(stack) {
                let record: Record = self.load(stack, number)?;
                all.extend(
                    (stack == Stack::Undone || record.holds_only_copies)
                        .then_some((stack, number, record)),
                );
            }
        }
        Ok(all)
    }

    /// Sweeps if the store has grown enough since the last sweep. Returns the result of [`Self::sweep`], or else 0.
    pub(super) fn sweep_if_due(&self) -> io::Result<u64> {
        let (old_tasks, old_packs, old_bytes): (usize, usize, u64) =
            load(&self.folder.join("swept"), FORMAT).unwrap_or_default();
        let (now_packs, now_bytes) = self.objects.usage();
        let is_due = self.numbers(Stack::Done).len()
            >= old_tasks.max(KEPT_TASKS) + SWEEP_AFTER_TASKS
            || now_packs >= old_packs + SWEEP_AFTER_PACKS
            || now_bytes >= old_bytes + SWEEP_AFTER_BYTES;
        if is_due { self.sweep(MAX_HISTORY_BYTES) } else { Ok(0) }
    }

    /// Drops the oldest finished tasks beyond the limits, and then the unreferenced copies. Returns how many bytes are
    /// kept only for [`Self::only_copies`].
    pub(super) fn sweep(&self, max_bytes: u64) -> io::Result<u64> {
        if !self.numbers(Stack::Running).is_empty() {
            return Ok(0);
        }
        let mut live = HashSet::new();
        let mark = |digests: Vec<Digest>, live: &mut HashSet<_>| -> u64 {
            digests.into_iter().map(|digest| self.objects.mark(digest, live)).sum()
        };
        mark(
            self.index().iter().flatten().filter_map(|(_, state)| state.digest()).collect(),
            &mut live,
        );
        let only_copies =
            self.only_copies()?.iter().map(|(.., record)| mark(record.digests(), &mut live)).sum();
        let (mut history, mut counted) = (0, live.clone());
        for (age, number) in self.numbers(Stack::Done).into_iter().rev().enumerate() {
            let record: Record = self.load(Stack::Done, number)?;
            history += mark(record.digests(), &mut counted);
            if age == 0 || (age < KEPT_TASKS && history <= max_bytes) {
                mark(record.digests(), &mut live);
            } else if !record.holds_only_copies {
                self.forget(Stack::Done, number)?;
            }
        }
        self.objects.retain(&live)?;
        let (packs, bytes) = self.objects.usage();
        self.write(&self.folder.join("swept"), &(self.numbers(Stack::Done).len(), packs, bytes))?;
        Ok(only_copies)
    }
}

#[cfg(test)]
mod tests {
    use super::super::state::{Change, Content};
    use super::*;

    #[test]
    fn the_oldest_tasks_go_first_and_what_undo_removed_never() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), ChunkCache::default()).unwrap();
        let push = |stack, text: &str| {
            let digest = store.objects.put(text.as_bytes(), 0).unwrap();
            let (content, identity) = (Content::File(digest), None);
            let state = State {
                content,
                identity,
                mode: 0,
                len: 0,
                modified: 0,
                touched: 0,
                is_settled: true,
            };
            let change = Change { before: Some(state), after: None, is_own: true };
            store
                .push(
                    stack,
                    &Record { changes: [(text.into(), change)].into(), ..Record::default() },
                )
                .unwrap();
            digest
        };
        let digests = [(Stack::Undone, "removed"), (Stack::Done, "old"), (Stack::Done, "new")]
            .map(|(stack, text)| push(stack, text));
        assert!(store.sweep(1).unwrap() > 0);
        let reopened = ObjectStore::new(folder.path().join("objects"), ChunkCache::default());
        assert_eq!(digests.map(|digest| reopened.read(digest).is_ok()), [true, false, true]);
        assert_eq!(store.numbers(Stack::Done), [2]);
    }
}
