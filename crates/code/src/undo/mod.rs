//! Undo: what the workspace held before each task, kept apart from the user's Git.
//!
//! The workspace is scanned before a task's first effect and again at its end, so a change is caught
//! whoever made it: a tool, a command or an app. A scan reads only the files whose size or times
//! differ from the last one's, and appends them to a pack. What is kept of a task is the difference.

mod restore;
mod scan;
mod stat;
mod store;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use async_trait::async_trait;
use deskhand_toolbox::{Change, Code, Effect, Event, Events, Keeper, Rules, ToolError, lock};
pub use restore::Undo;
use scan::Scanner;
use store::{Store, Task};

/// The checkpoints of one workspace. A clone shares them.
#[derive(Clone)]
pub struct Checkpoints {
    store: Store,
    scanner: Scanner,
    current: Arc<Mutex<Current>>,
}

#[derive(Default)]
enum Current {
    #[default]
    Idle,
    /// A task that has had no effect yet.
    Announced(Task),
    /// Its file is locked for as long as this process lives, and dated at the end of each call.
    Begun(u64, Task, File),
}

fn failed(error: io::Error) -> ToolError {
    ToolError::new(Code::ActionFailed, format!("The checkpoints for undo failed: {error}."))
}

impl Checkpoints {
    /// Keeps them in `folder`. Nothing is copied from below the `own` folders, or against the `rules`.
    pub fn new(folder: PathBuf, own: Vec<PathBuf>, rules: Arc<Rules>) -> Self {
        Self { store: Store(folder), scanner: Scanner { rules, own }, current: Arc::default() }
    }

    /// Follows the tasks and their calls.
    pub fn overhear(&self, event: &Event) {
        match event {
            Event::TaskStarted { task, conversation, .. } => {
                let (title, conversation) = (
                    deskhand_toolbox::abridge(task.lines().next().unwrap_or_default(), 100),
                    conversation.clone(),
                );
                *lock(&self.current) =
                    Current::Announced(Task { title, conversation, ..Task::default() });
            }
            Event::CallFinished { .. } => {
                if let Current::Begun(.., pulse) = &*lock(&self.current) {
                    let _ = pulse.set_modified(SystemTime::now());
                }
            }
            _ => {}
        }
    }

    /// Notes what the task has changed.
    pub async fn finish(&self) -> Result<(), ToolError> {
        self.aside(|all| match std::mem::take(&mut *lock(&all.current)) {
            Current::Begun(number, task, _pulse) => {
                let _turn = all.store.lock()?;
                all.conclude(number, task, None)
            }
            _ => Ok(()),
        })
        .await
    }

    /// The way back from the last task that changed anything, if there is one.
    pub async fn last(&self) -> Result<Option<Undo>, ToolError> {
        self.aside(|all| {
            let _turn = all.store.lock()?;
            all.conclude_the_killed()?;
            all.store
                .last_concluded()?
                .map(|(number, task)| Undo::plan(all.clone(), number, task))
                .transpose()
        })
        .await
    }

    async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> io::Result<T> + Send + 'static,
    ) -> Result<T, ToolError> {
        let all = self.clone();
        crate::blocking(move || work(&all).map_err(failed)).await
    }

    fn prepare(&self, written: Option<PathBuf>) -> io::Result<()> {
        let mut current = lock(&self.current);
        if let Current::Announced(task) = &mut *current {
            let task = std::mem::take(task);
            // A failure is told of once, not at each effect.
            *current = Current::Idle;
            let _turn = self.store.lock()?;
            self.conclude_the_killed()?;
            self.store.refresh(&self.scanner)?;
            let (number, pulse) = self.store.begin(&task)?;
            *current = Current::Begun(number, task, pulse);
        }
        let Current::Begun(number, task, _) = &mut *current else { return Ok(()) };
        match written {
            None if task.has_unseen_effects => return Ok(()),
            None => task.has_unseen_effects = true,
            Some(path) => match self.scanner.name_of(&path) {
                None => task.outside.push(path.to_string_lossy().into()),
                Some(name)
                    if self.scanner.covers(&path)
                        || task.extra.iter().any(|(own, _)| *own == name) =>
                {
                    return Ok(());
                }
                Some(name) => {
                    let _turn = self.store.lock()?;
                    let before = self.store.pack(|pack| self.scanner.one(&name, pack))?;
                    task.extra.push((name, before));
                }
            },
        }
        self.store.save(*number, task)
    }

    fn conclude_the_killed(&self) -> io::Result<()> {
        self.store.abandoned().into_iter().try_for_each(|(number, task, last_pulse)| {
            self.conclude(number, task, Some(last_pulse))
        })
    }

    fn conclude(
        &self,
        number: u64,
        mut task: Task,
        last_pulse: Option<SystemTime>,
    ) -> io::Result<()> {
        let (before, after) = (self.store.before(number)?, self.store.refresh(&self.scanner)?);
        task.changes = scan::differences(&before, &after);
        for (name, before) in std::mem::take(&mut task.extra) {
            let after = self.store.pack(|pack| self.scanner.one(&name, pack))?;
            task.changes.retain(|change| {
                change.name != name && !(scan::is_below(&name, &change.name) && change.is_unkept())
            });
            task.changes.extend(scan::Difference::of(name, before, after));
        }
        task.changes.sort_by(|a, b| a.name.cmp(&b.name));
        task.killed_at = last_pulse.map(stat::nanoseconds);
        self.store.conclude(number, task)
    }

    /// Each file that the last task changed.
    pub async fn changes(&self) -> Result<Vec<Change>, ToolError> {
        self.aside(|all| {
            let mut changes = Vec::new();
            for change in all.store.last_concluded()?.into_iter().flat_map(|(_, task)| task.changes)
            {
                let content = |state: &Option<scan::State>| {
                    state
                        .as_ref()
                        .and_then(scan::State::blob)
                        .map(|blob| all.store.read(blob))
                        .transpose()
                };
                if let (old, new) = (content(&change.before)?, content(&change.after)?)
                    && old != new
                {
                    changes.push(Change::new(
                        all.scanner.path_of(&change.name),
                        old.as_deref(),
                        &new.unwrap_or_default(),
                    ));
                }
            }
            Ok(changes)
        })
        .await
    }
}

#[async_trait]
impl Keeper for Checkpoints {
    async fn before(&self, effect: Effect<'_>, events: &Events) {
        let written = match effect {
            Effect::Read(_) | Effect::Look(_) => return,
            Effect::Remote(remote) if remote.read_only => return,
            Effect::Write(write) => Some(write.path.clone()),
            Effect::Run(_) | Effect::Operate(_) | Effect::Remote(_) => None,
        };
        if let Err(error) = self.aside(|all| all.prepare(written)).await {
            events.notice(format!("{} This task cannot be undone.", error.message));
        }
    }
}
