//! Attributes file changes to the task that made them.
//!
//! The workspace is scanned before and after each command or desktop call. Changes between those scans belong to the
//! task, and changes while it waits for the model do not. All Deskhand processes in a workspace share the newest scan,
//! so each process also records the changes that it finds for the other processes' tasks.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::repository::GitState;
use super::scan::{self, MAX_FILE_BYTES, Scanner};
use super::stat::nanoseconds;
use super::state::{Change, Content, Identity, PathKey, State, folders_above};
use super::store::{Record, Stack, Store};

/// The most by which file timestamps lag behind the system clock.
const CLOCK_LAG: Duration = Duration::from_millis(50);
/// How many of the unscanned folders that a command names are watched as possible destinations of a move.
const MAX_DESTINATIONS: usize = 4;

/// The files that an effect may change.
#[derive(Default)]
pub(super) struct EffectScope {
    /// The file that a tool writes.
    pub written: Option<PathBuf>,
    /// The paths that a command names.
    pub named: Vec<PathBuf>,
    /// Whether the effect needs a scan of the workspace.
    pub needs_scan: bool,
    /// Whether the effect may change paths that it does not name.
    pub is_open: bool,
    /// Whether the effect may go on changing files after its call has returned.
    pub lingers: bool,
}

/// A task that has had an effect, and has not ended.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct RunningTask {
    pub record: Record,
    activity: Option<Activity>,
    lingers: bool,
    has_scanned: bool,
    git: Option<GitState>,
}

/// The effects that are under way.
#[derive(Default, Serialize, Deserialize)]
struct Activity {
    started: u64,
    is_scanned: bool,
    is_open: bool,
    named: BTreeSet<PathKey>,
    /// Paths that are tracked individually, each with its state at the start and the size limit for its copy.
    watched: BTreeMap<PathKey, (Option<State>, u64)>,
}

impl Activity {
    fn may_affect(&self, name: &[u8]) -> bool {
        let inside = [name, b"/"].concat();
        let is_above_named = self
            .named
            .range(inside.clone()..)
            .next()
            .is_some_and(|named| named.starts_with(&inside));
        let mut around = [name, &[]].into_iter().chain(folders_above(name));
        self.is_scanned
            && (self.is_open || is_above_named || around.any(|outer| self.named.contains(outer)))
    }

    /// Whether this activity can account for `change`. An entry that is new at its path but older than the activity was
    /// moved there. Unless its identity is among those that `left` a known path, it may be the only copy.
    fn explains(&self, change: &Change, left: &HashSet<Identity>) -> bool {
        let arrived = identity(change.after).filter(|&new| Some(new) != identity(change.before));
        arrived.is_none_or(|new| new.born >= self.started || left.contains(&new))
    }
}

fn identity(state: Option<State>) -> Option<Identity> {
    state?.identity
}

/// A running task's number in the store, and its lock file, which stays locked for as long as the process lives.
pub(super) struct TaskLock {
    number: u64,
    _lock: File,
}

pub(super) struct Tracker<'a> {
    pub store: &'a Store,
    pub scanner: &'a Scanner,
}

impl Tracker<'_> {
    fn lock_file(&self, number: u64) -> PathBuf {
        self.store.path(Stack::Running, number).with_extension("lock")
    }

    fn is_alive(&self, number: u64) -> bool {
        File::open(self.lock_file(number)).is_ok_and(|file| file.try_lock().is_err())
    }

    pub(super) fn running(&self) -> io::Result<BTreeMap<u64, RunningTask>> {
        let load = |number| Ok((number, self.store.load(Stack::Running, number)?));
        self.store.numbers(Stack::Running).into_iter().map(load).collect()
    }

    pub(super) fn begin_task(&self, record: Record) -> io::Result<TaskLock> {
        let record = Record { started: nanoseconds(SystemTime::now()), ..record };
        let number =
            self.store.push(Stack::Running, &RunningTask { record, ..RunningTask::default() })?;
        let lock = File::create(self.lock_file(number))?;
        lock.lock().map(|()| TaskLock { number, _lock: lock })
    }

    /// Scans the workspace, and adds each change to the running tasks that may have made it.
    fn scan(&self) -> io::Result<()> {
        let known = self.store.index();
        let tasks = self.running()?;
        // If a task adds a folder to `.gitignore`, the folder is still scanned until the task ends.
        let keeps_folders = tasks.values().any(|task| task.has_scanned);
        let now = self.scanner.scan_all(
            known.as_ref().unwrap_or(&Vec::new()),
            &self.store.objects,
            keeps_folders,
        )?;
        let changes =
            known.as_ref().map(|known| scan::differences(known, &now)).unwrap_or_default();
        if !changes.is_empty() {
            self.attribute(changes, tasks)?;
        }
        if known.as_ref() == Some(&now) { Ok(()) } else { self.store.save_index(&now) }
    }

    /// Adds each of `changes` to those of the running `tasks` that may have made it, and saves the tasks.
    fn attribute(
        &self,
        changes: Vec<(PathKey, Change)>,
        mut tasks: BTreeMap<u64, RunningTask>,
    ) -> io::Result<()> {
        let is_alive: BTreeMap<_, _> =
            tasks.keys().map(|&number| (number, self.is_alive(number))).collect();
        let earlier = tasks.values().flat_map(|task| task.record.changes.values());
        let left = changes
            .iter()
            .map(|(_, change)| change)
            .chain(earlier)
            .filter_map(|change| identity(change.before))
            .collect();
        for (name, change) in changes {
            let may_affect = |task: &RunningTask| {
                task.activity.as_ref().is_some_and(|now| now.may_affect(&name))
            };
            let count = tasks.values().filter(|task| may_affect(task)).count();
            for (number, task) in &mut tasks {
                let is_at_work = task.activity.as_ref().is_some_and(|now| now.is_scanned);
                if may_affect(task)
                    || (count == 0 && (is_at_work || (task.lingers && is_alive[number])))
                {
                    let is_explained =
                        task.activity.as_ref().is_some_and(|now| now.explains(&change, &left));
                    let is_own = count == 1 && is_alive[number] && is_explained;
                    Change { is_own, ..change }.add_to(&mut task.record.changes, &name);
                }
            }
        }
        tasks.iter().try_for_each(|(&number, task)| self.store.save(Stack::Running, number, task))
    }

    /// Records the state before an effect.
    pub(super) fn begin_effect(&self, task_lock: &TaskLock, scope: &EffectScope) -> io::Result<()> {
        let mut task: RunningTask = self.store.load(Stack::Running, task_lock.number)?;
        if scope.needs_scan && !task.activity.as_ref().is_some_and(|now| now.is_scanned) {
            self.scan()?;
            task = self.store.load(Stack::Running, task_lock.number)?;
            task.has_scanned = true;
            task.git = task.git.or_else(|| GitState::of(self.scanner.root()));
        }
        let started = nanoseconds(SystemTime::now() - CLOCK_LAG);
        let activity =
            task.activity.get_or_insert_with(|| Activity { started, ..Activity::default() });
        activity.is_scanned |= scope.needs_scan;
        activity.is_open |= scope.needs_scan && scope.is_open;
        activity.named.extend(scope.named.iter().map(|path| self.scanner.name_of(path)));
        let unscanned = self.unscanned_paths(&scope.named);
        // A write also creates its file's missing parent folders.
        let written = scope.written.iter().flat_map(|file| {
            [file.as_path()]
                .into_iter()
                .chain(file.ancestors().skip(1).take_while(|folder| !folder.exists()))
        });
        for (path, is_written) in
            written.map(|path| (path, true)).chain(unscanned.iter().map(|path| (&**path, false)))
        {
            // A command may only be reading a file outside the workspace, so such a file is not copied.
            let max_bytes = if is_written || path.starts_with(self.scanner.root()) {
                MAX_FILE_BYTES
            } else {
                0
            };
            let name = self.scanner.name_of(path);
            let state = self.scanner.scan_path(&name, &self.store.objects, max_bytes);
            activity.watched.entry(name).or_insert((state, max_bytes));
        }
        task.record.has_unseen_effects |= scope.is_open || !unscanned.is_empty();
        task.lingers |= scope.lingers;
        self.store.save(Stack::Running, task_lock.number, &task)
    }

    /// Returns the `named` paths that no scan covers, and the paths that any named entry would have if it were moved
    /// into one of the named unscanned folders.
    fn unscanned_paths(&self, named: &[PathBuf]) -> Vec<PathBuf> {
        let named =
            || named.iter().filter(|path| !path.starts_with("/dev") && !path.starts_with("/proc"));
        let is_unscanned = |folder: &&PathBuf| folder.is_dir() && !self.scanner.enters(folder);
        let inside = |folder: &'_ PathBuf| {
            named().filter_map(|path| Some(folder.join(path.file_name()?))).collect::<Vec<_>>()
        };
        let destinations = named().filter(is_unscanned).take(MAX_DESTINATIONS).flat_map(inside);
        named().filter(|path| !self.scanner.covers(path)).cloned().chain(destinations).collect()
    }

    /// Records what the effects since [`Self::begin_effect`] have changed.
    pub(super) fn end_effects(&self, task_lock: &TaskLock) -> io::Result<()> {
        self.end_activity(task_lock.number).map(drop)
    }

    fn end_activity(&self, number: u64) -> io::Result<RunningTask> {
        let mut task: RunningTask = self.store.load(Stack::Running, number)?;
        let Some(activity) = &task.activity else { return Ok(task) };
        let is_alive = self.is_alive(number);
        let left = activity.watched.values().filter_map(|&(before, _)| identity(before)).collect();
        let mut seen = Vec::new();
        for (name, &(before, max_bytes)) in &activity.watched {
            let after = self.scanner.scan_path(name, &self.store.objects, max_bytes);
            let change = Change { before, after, is_own: true };
            let is_own = is_alive && activity.explains(&change, &left);
            Change { is_own, ..change }.add_to(&mut task.record.changes, name);
            seen.push((name.clone(), after));
        }
        if activity.is_scanned {
            if !seen.is_empty() {
                self.store.save(Stack::Running, number, &task)?;
            }
            self.scan()?;
            task = self.store.load(Stack::Running, number)?;
        } else {
            self.note_in_index(seen)?;
        }
        task.activity = None;
        self.store.save(Stack::Running, number, &task).map(|()| task)
    }

    /// Adds a tool's writes to the stored scan, so that the next scan does not attribute them to another task.
    fn note_in_index(&self, mut seen: Vec<(PathKey, Option<State>)>) -> io::Result<()> {
        let Some(mut index) = self.store.index() else { return Ok(()) };
        let was_scanned = |name: &PathKey| {
            let parent = name.rsplit_once_str("/").map(|(parent, _)| parent);
            index
                .iter()
                .any(|(own, state)| Some(&**own) == parent && state.content == Content::Folder)
        };
        seen.retain(|(name, _)| {
            self.scanner.covers(&self.scanner.path_of(name)) || was_scanned(name)
        });
        if seen.is_empty() {
            return Ok(());
        }
        index.retain(|(name, _)| seen.iter().all(|(own, _)| own != name));
        index.extend(seen.into_iter().filter_map(|(name, state)| Some((name, state?))));
        self.store.save_index(&index)
    }

    /// Marks a task that cannot be tracked any further, so that undo does not skip it.
    pub(super) fn abandon_task(&self, task_lock: &TaskLock) {
        if let Ok(mut task) = self.store.load::<RunningTask>(Stack::Running, task_lock.number) {
            (task.record.has_unseen_effects, task.activity) = (true, None);
            let _ = self.store.save(Stack::Running, task_lock.number, &task);
        }
    }

    /// Ends the task, and returns the result of [`Store::sweep_if_due`].
    pub(super) fn end_task(&self, task_lock: TaskLock) -> io::Result<u64> {
        if self.end_activity(task_lock.number)?.lingers {
            self.scan()?;
        }
        let number = task_lock.number;
        let git = self
            .store
            .load::<RunningTask>(Stack::Running, number)?
            .git
            .and_then(|_| GitState::of(self.scanner.root()));
        drop(task_lock);
        self.finalise_record(number, git)?;
        self.store.sweep_if_due()
    }

    /// Ends the tasks whose process has died.
    pub(super) fn end_killed_tasks(&self) -> io::Result<()> {
        for number in
            self.store.numbers(Stack::Running).into_iter().filter(|&number| !self.is_alive(number))
        {
            match self.store.load::<RunningTask>(Stack::Running, number) {
                Ok(_) => {
                    self.end_activity(number).and_then(|_| self.finalise_record(number, None))?
                }
                // A power cut has left the task's file empty.
                Err(_) => self.store.forget(Stack::Running, number)?,
            }
        }
        Ok(())
    }

    fn finalise_record(&self, number: u64, git_now: Option<GitState>) -> io::Result<()> {
        let RunningTask { mut record, git, .. } = self.store.load(Stack::Running, number)?;
        if let Some((then, now)) = git.zip(git_now) {
            (record.moved_git_head, record.changed_git_index) =
                (then.head != now.head, then.index != now.index);
        }
        if record.has_unseen_effects || !record.changes.is_empty() {
            self.store.push(Stack::Done, &record)?;
        }
        self.store.forget(Stack::Running, number)?;
        // A task that was killed as it began has no lock file.
        let _ = fs::remove_file(self.lock_file(number));
        Ok(())
    }
}
