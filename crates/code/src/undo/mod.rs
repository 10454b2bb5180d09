//! Undo and redo, independent of the user's Git repository.
//!
//! [`track`] records what a task changes, whether through a tool, a command or an app. [`plan`] works out how to revert
//! the changes, and [`restore`] reverts them, after copying everything that it removes. A scan reads only the files
//! whose size or times have changed since the previous scan.

mod format1;
mod moves;
mod numbered;
mod objects;
mod plan;
mod report;
mod repository;
mod restore;
mod reversal;
mod scan;
mod stat;
mod state;
mod store;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
mod track;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use deskhand_toolbox::{
    Change, Code, Effect, EffectObserver, Events, Rules, ToolError, abridge, lock, tr,
};
use objects::ChunkCache;
pub use plan::Conflict;
pub use reversal::{Reversal, ReversalOutcome};
use scan::Scanner;
use store::{MAX_HISTORY_BYTES, Record, Stack, Store};
use track::{EffectScope, TaskLock, Tracker};

/// Whether to undo or to redo.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Reverts the last task.
    Undo,
    /// Reverts the last undo.
    Redo,
}

/// The checkpoints of one workspace. Clones share the current task.
#[derive(Clone)]
pub struct Checkpoints {
    folder: PathBuf,
    scanner: Scanner,
    chunks: ChunkCache,
    task: Arc<Mutex<Option<Task>>>,
}

/// The task that this process is running.
struct Task {
    record: Record,
    /// The task's entry in the store, which is created at its first effect.
    task_lock: Option<TaskLock>,
    /// Whether the workspace is scanned for files that apps save.
    tracks_apps: bool,
    /// Whether any effect is in progress. `is_in_app` says whether one of those effects operates an app.
    is_active: bool,
    is_in_app: bool,
}

impl Checkpoints {
    /// Stores checkpoints in `folder`. Files in the `excluded` folders, or that `rules` protect, are never copied.
    pub fn new(folder: PathBuf, excluded: Vec<PathBuf>, rules: Arc<Rules>) -> Self {
        Self {
            folder,
            scanner: Scanner { rules, excluded },
            chunks: ChunkCache::default(),
            task: Arc::default(),
        }
    }

    /// Starts tracking a task of `conversation`, or a script's run if that is `None`.
    ///
    /// A script often runs in a folder of large documents, so its desktop steps do not cause the workspace to be
    /// copied.
    pub fn begin(&self, title: &str, conversation: Option<&str>) {
        let title = abridge(title.lines().next().unwrap_or_default(), 100);
        let record = Record {
            title,
            conversation: conversation.unwrap_or_default().into(),
            ..Record::default()
        };
        let tracks_apps = conversation.is_some();
        *lock(&self.task) =
            Some(Task { record, task_lock: None, tracks_apps, is_active: false, is_in_app: false });
    }

    /// Ends the current task and records its changes.
    pub async fn finish(&self, events: &Events) {
        let Some(task_lock) = lock(&self.task).take().and_then(|task| task.task_lock) else {
            return;
        };
        match self.with_store(|tracker| tracker.end_task(task_lock)).await {
            Ok(..=MAX_HISTORY_BYTES) => {}
            Ok(bytes) => events.notice(tr!("Undo keeps {size} MiB of files that it removed here. `deskhand undo --forget` drops them.", size = bytes >> 20)),
            Err(error) => events.notice(error.message),
        }
    }

    /// Runs `work` on a blocking thread, with the store locked.
    async fn with_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(Tracker<'_>) -> io::Result<T> + Send + 'static,
    ) -> Result<T, ToolError> {
        let Self { folder, scanner, chunks, .. } = self.clone();
        let work = move || {
            let store = &Store::open(&folder, chunks)?;
            format1::migrate(store, &scanner)?;
            Tracker { store, scanner: &scanner }.end_killed_tasks()?;
            work(Tracker { store, scanner: &scanner })
        };
        let failed = |error| {
            ToolError::new(Code::ActionFailed, format!("The checkpoints for undo failed: {error}."))
        };
        crate::blocking(move || work().map_err(failed)).await
    }

    /// Runs `work` for the current task, if there is one. After a failure, the task's later changes are not tracked.
    async fn track_task(
        &self,
        events: &Events,
        work: impl FnOnce(&Tracker<'_>, &TaskLock) -> io::Result<()> + Send + 'static,
    ) {
        let task = self.task.clone();
        let tracked = self.with_store(move |tracker| {
            let task = &mut *lock(&task);
            let Some(Task { record, task_lock, .. }) = task else { return Ok(()) };
            let task_lock = match task_lock {
                Some(task_lock) => task_lock,
                None => task_lock.insert(tracker.begin_task(record.clone())?),
            };
            work(&tracker, task_lock).inspect_err(|_| tracker.abandon_task(task_lock))
        });
        if let Err(error) = tracked.await {
            *lock(&self.task) = None;
            events.notice(format!("{} The rest of this task cannot be undone.", error.message));
        }
    }

    fn scope_of(&self, effect: Effect<'_>, task: &mut Task) -> Option<EffectScope> {
        let rules = &self.scanner.rules;
        let open =
            EffectScope { needs_scan: task.tracks_apps, is_open: true, ..EffectScope::default() };
        match effect {
            Effect::Read(_) | Effect::Look(_) | Effect::Fetch(_) => None,
            Effect::Input(_) => Some(EffectScope { needs_scan: true, lingers: true, ..open }),
            Effect::Remote(remote) => (!remote.read_only).then_some(open),
            Effect::Operate(_) => (!std::mem::replace(&mut task.is_in_app, true))
                .then_some(EffectScope { lingers: task.tracks_apps, ..open }),
            Effect::Write(write) => {
                Some(EffectScope { written: Some(write.path.clone()), ..EffectScope::default() })
            }
            Effect::Run(run) if rules.only_reads(&run.command) => None,
            // A script's `open` starts an app.
            Effect::Run(run) if run.is_background && !task.tracks_apps => Some(open),
            Effect::Run(run) => {
                let footprint = rules.footprint(&run.command);
                let is_open = !footprint.is_complete;
                let lingers = footprint.forks || run.is_background;
                Some(EffectScope {
                    written: None,
                    named: footprint.paths,
                    needs_scan: true,
                    is_open,
                    lingers,
                })
            }
        }
    }

    /// Returns the change to each file that the last task changed.
    pub async fn changes(&self) -> Result<Vec<Change>, ToolError> {
        self.with_store(|Tracker { store, scanner }| {
            let mut changes = Vec::new();
            for (name, change) in
                store.last(Stack::Done)?.into_iter().flat_map(|(_, task)| task.changes)
            {
                let content = |state: Option<state::State>| {
                    let digest = state
                        .filter(|state| state.len <= scan::MAX_FILE_BYTES)
                        .and_then(|state| state.digest());
                    digest.map(|digest| store.objects.read(digest)).transpose()
                };
                let (old, new) = (content(change.before)?, content(change.after)?);
                if old != new {
                    let new = new.unwrap_or_default();
                    changes.push(Change::new(scanner.path_of(&name), old.as_deref(), &new));
                }
            }
            Ok(changes)
        })
        .await
    }

    /// Lists, one per line, the tasks whose undo or redo removed files that may exist nowhere else.
    pub async fn only_copies(&self) -> Result<String, ToolError> {
        self.with_store(|tracker| {
            Ok(report::format_lines(
                tracker.store.only_copies()?.into_iter().map(|(.., task)| task.title),
            ))
        })
        .await
    }

    /// Permanently deletes the copies kept for the tasks that [`Self::only_copies`] lists.
    pub async fn forget_only_copies(&self) -> Result<(), ToolError> {
        self.with_store(|Tracker { store, .. }| {
            store
                .only_copies()?
                .into_iter()
                .try_for_each(|(stack, number, _)| store.forget(stack, number))?;
            store.sweep(MAX_HISTORY_BYTES).map(drop)
        })
        .await
    }
}

#[async_trait]
impl EffectObserver for Checkpoints {
    async fn before(&self, effect: Effect<'_>, events: &Events) {
        let scope = lock(&self.task)
            .as_mut()
            .and_then(|task| self.scope_of(effect, task).inspect(|_| task.is_active = true));
        if let Some(scope) = scope {
            self.track_task(events, move |tracker, task_lock| {
                tracker.begin_effect(task_lock, &scope)
            })
            .await;
        }
    }

    async fn after(&self, events: &Events) {
        let was_active = lock(&self.task).as_mut().is_some_and(|task| {
            task.is_in_app = false;
            std::mem::take(&mut task.is_active)
        });
        if was_active {
            self.track_task(events, |tracker, task_lock| tracker.end_effects(task_lock)).await;
        }
    }
}
