//! Undoes the last task, or redoes the last undo. Both revert the newest record of one stack, and push a record of that
//! reversal onto the other stack.

use std::collections::HashSet;
use std::io;
use std::time::SystemTime;

use deskhand_toolbox::{Code, ToolError, tr};

use super::plan::{Conflict, Plan};
use super::report::{self, Report};
use super::restore::Restorer;
use super::stat::nanoseconds;
use super::state::{Change, Changes, PathKey};
use super::store::{Record, Stack, Store};
use super::track::Tracker;
use super::{Checkpoints, Direction};

/// A planned undo or redo that has not been applied yet.
pub struct Reversal {
    checkpoints: Checkpoints,
    direction: Direction,
    number: u64,
    record: Record,
    plan: Plan,
}

/// The result of applying a [`Reversal`].
pub struct ReversalOutcome {
    /// The report for the user.
    pub report: String,
    /// Whether any file was changed.
    pub has_changes: bool,
    /// Whether at least one file was changed, and nothing failed.
    pub is_done: bool,
}

impl Direction {
    /// Returns the stack that this direction takes a record from, and the stack that it pushes onto.
    fn stacks(self) -> (Stack, Stack) {
        match self {
            Self::Undo => (Stack::Done, Stack::Undone),
            Self::Redo => (Stack::Undone, Stack::Done),
        }
    }
}

impl Checkpoints {
    /// How many undos it takes to revert every change to a file by the tasks that began after `time`.
    pub async fn undos_since(&self, time: SystemTime) -> Result<usize, ToolError> {
        self.with_store(move |Tracker { store, .. }| {
            let numbers = store.numbers(Stack::Done);
            for (below, &number) in numbers.iter().enumerate() {
                let record: Record = store.load(Stack::Done, number)?;
                if record.started >= nanoseconds(time) && !record.changes.is_empty() {
                    return Ok(numbers.len() - below);
                }
            }
            Ok(0)
        })
        .await
    }

    /// Plans an undo of the last task, or a redo of the last undo.
    pub async fn reversal(&self, direction: Direction) -> Result<Reversal, ToolError> {
        let checkpoints = self.clone();
        let planned = self.with_store(move |Tracker { store, scanner }| {
            let running = Tracker { store, scanner }.running()?.into_values().next();
            Ok(match (running, store.last(direction.stacks().0)?, direction) {
                (Some(task), ..) => Err(tr!(
                    "A task is still running here. Let it end, or stop it: {title}",
                    title = task.record.title
                )),
                (_, Some((number, record)), _) => {
                    let plan = Plan::new(&record.changes, scanner, &store.objects);
                    Ok(Reversal { checkpoints, direction, number, record, plan })
                }
                (.., Direction::Undo) => Err(tr!(
                    "No task's changes are left in this workspace, so there is nothing to undo."
                )),
                (.., Direction::Redo) => {
                    Err(tr!("Nothing was undone here, so there is nothing to redo."))
                }
            })
        });
        planned.await?.map_err(|why| ToolError::new(Code::ActionFailed, why))
    }
}

impl Reversal {
    /// The task's title, which is the start of its first line.
    pub fn title(&self) -> &str {
        &self.record.title
    }

    /// The id of the task's conversation. It is empty for a script's run.
    pub fn conversation(&self) -> &str {
        &self.record.conversation
    }

    /// Whether the task changed any file that undo knows of.
    pub fn has_files(&self) -> bool {
        !self.record.changes.is_empty()
    }

    /// Lists, one per line, the files that need the user's consent for this reason.
    pub fn conflicts(&self, why: Conflict) -> Option<String> {
        Some(report::format_paths(&self.plan.conflicts(why))).filter(|list| !list.is_empty())
    }

    /// Applies the reversal, including the files whose kind of conflict is `accepted`. If a file fails, the record is
    /// kept, so that the reversal can be tried again.
    pub async fn apply(self, accepted: &[Conflict]) -> Result<ReversalOutcome, ToolError> {
        let agreed: HashSet<_> =
            accepted.iter().flat_map(|&why| self.plan.conflicts(why)).collect();
        self.checkpoints.clone().with_store(move |tracker| self.execute(&agreed, &tracker)).await
    }

    fn execute(
        &self,
        agreed: &HashSet<PathKey>,
        &Tracker { store, scanner }: &Tracker<'_>,
    ) -> io::Result<ReversalOutcome> {
        let (source, target) = self.direction.stacks();
        if store.last(source)?.is_none_or(|(number, record)| {
            (number, &record.title) != (self.number, &self.record.title)
        }) {
            return Err(io::Error::other("another Deskhand has worked here meanwhile; try again"));
        }
        // The plan is made again, since the user may have taken minutes to answer the questions.
        let mut plan = Plan::new(&self.record.changes, scanner, &store.objects);
        let refused =
            |why| plan.conflicts(why).into_iter().filter(|name| !agreed.contains(name)).collect();
        let mut report = Report::default();
        (report.skipped, report.unattributed) =
            (refused(Conflict::ChangedSince), refused(Conflict::NotAttributed));
        (report.unrecoverable, report.unremovable) =
            (plan.unrecoverable.clone(), plan.unremovable.clone());
        plan.steps.retain(|step| step.conflict.is_none() || agreed.contains(&step.name));
        plan.moves.retain(|one| one.conflict.is_none() || agreed.contains(&one.from));

        let mut restorer = Restorer::new(scanner, &store.objects, report);
        let holds_only_copies = self.direction == Direction::Redo && !agreed.is_empty();
        let mut reverse = Record {
            changes: restorer.keep_copies(&mut plan)?,
            holds_only_copies,
            left: Changes::new(),
            ..self.record.clone()
        };
        let number = store.push(target, &reverse)?;
        std::fs::File::options().append(true).open(store.path(target, number))?.sync_all()?;
        restorer.run(&plan);
        let Restorer { changes, report, .. } = restorer;
        reverse.changes = changes;
        if reverse.changes.is_empty() {
            store.forget(target, number)?
        } else {
            self.carry_left_changes(&mut reverse, &report);
            store.save(target, number, &reverse)?
        }

        self.conclude(&report, store)
    }

    /// Keeps the task's changes that an undo left alone, and gives them back to the task at a redo.
    fn carry_left_changes(&self, reverse: &mut Record, report: &Report) {
        let is_unreverted = |(name, _): &(PathKey, Change)| !reverse.changes.contains_key(name);
        match self.direction {
            Direction::Undo if report.skipped.is_empty() && report.unattributed.is_empty() => {}
            Direction::Undo => {
                reverse.left =
                    self.record.changes.clone().into_iter().filter(is_unreverted).collect()
            }
            Direction::Redo => {
                let left: Changes =
                    self.record.left.clone().into_iter().filter(is_unreverted).collect();
                reverse.changes.extend(left);
            }
        }
    }

    /// Drops the record that was reverted, unless it is still needed, and words the outcome.
    fn conclude(&self, report: &Report, store: &Store) -> io::Result<ReversalOutcome> {
        let (source, _) = self.direction.stacks();
        let mut lines = vec![report.text(&self.record, self.direction)];
        // The files that a redo skips exist only in its record, so the record must be kept.
        let is_incomplete = self.direction == Direction::Redo && !report.skipped.is_empty();
        let has_skipped_some = !(report.skipped.is_empty() && report.unattributed.is_empty());
        let may_yet_be_agreed = has_skipped_some && !report.has_changes();
        if !(report.has_failures() || is_incomplete || may_yet_be_agreed) {
            store.forget(source, self.number)?;
            if self.direction == Direction::Undo && has_skipped_some {
                lines.push(tr!("To take back those that were left too, redo this, and then undo it again and agree (or pass `--yes`)."));
            }
            let earlier = store
                .last(Stack::Done)?
                .filter(|_| !report.has_changes() && self.direction == Direction::Undo);
            lines.extend(earlier.map(|(_, task)| {
                tr!("Undo again to take back the task before it: {title}", title = task.title)
            }));
        }
        let (has_changes, is_whole) = (report.has_changes(), !report.has_failures());
        Ok(ReversalOutcome {
            report: lines.join("\n"),
            has_changes,
            is_done: has_changes && is_whole,
        })
    }
}
