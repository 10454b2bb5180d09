//! The state of one pass: its next instruction, its values and its loops.

use deskhand_desktop::View;
use deskhand_toolbox::Call;

use super::evidence::{Evidence, Mark};
use super::position::{Items, Position, Turn};
use crate::arguments::{Arguments, mask_secrets};
use crate::format::{Phase, Values, template};
use crate::plan::{Instruction, InstructionKind, Plan};
use crate::rows::InterruptedRow;
use crate::{Result, fields, invalid};

/// One run through one phase of the script.
pub(super) struct Pass {
    pub phase: Phase,
    /// The index of the next instruction.
    pub next: usize,
    /// The call stack: the values of the script, and of each called script that is running.
    pub frames: Vec<Values>,
    /// The loops that are under way, the outermost first.
    pub loops: Vec<Loop>,
    pub evidence: Evidence,
    /// Where the pass is to start, if not at its first instruction.
    pub resumes_at: Option<Position>,
    /// The row that this pass cleans up after, if any.
    pub cleans_up: Option<UnfinishedRow>,
}

/// A row that may have left the app with a dialog or a half-filled form.
pub(super) enum UnfinishedRow {
    /// It has just failed, with this evidence.
    Failed(Box<Evidence>),
    /// An earlier run stopped in this row.
    Interrupted(InterruptedRow),
}

/// A block that is under way, and may run again.
pub(super) struct Loop {
    /// The index of its first instruction.
    pub begin: usize,
    /// How many turns came before this one.
    pub turn: usize,
    pub kind: LoopKind,
}

pub(super) enum LoopKind {
    ForEach { name: String, items: Items },
    While { last: Option<(View, Mark)>, idle_turns: usize },
    Retry { retries: usize, frames: usize, exports: usize, start: Mark },
}

impl Pass {
    pub(super) fn new(plan: &Plan, phase: Phase, values: Values, is_row: bool) -> Self {
        Self {
            phase,
            next: plan.range_of(phase).start,
            frames: vec![values],
            loops: Vec::new(),
            evidence: Evidence::new(plan, phase, is_row),
            cleans_up: None,
            resumes_at: None,
        }
    }

    /// The values of the script that is running.
    pub(super) fn values(&mut self) -> &mut Values {
        self.frames.last_mut().expect("the outermost script is never left")
    }

    /// Pushes or pops a frame if `instruction` enters or leaves a script.
    pub(super) fn enter_or_leave(
        &mut self,
        instruction: &Instruction,
        arguments: &Arguments,
        call: &Call<'_>,
    ) -> Result<()> {
        match &instruction.kind {
            InstructionKind::Enter(_, callee) => {
                let values = arguments.for_callee(instruction, callee, self.values())?;
                mask_secrets(callee, &values, call);
                self.frames.push(values);
            }
            InstructionKind::Leave => drop(self.frames.pop()),
            _ => {}
        }
        Ok(())
    }

    /// Adds the fields that `instruction` uses to the values, and fails if anything that it uses has no value.
    pub(super) fn look_up_fields(&mut self, instruction: &Instruction) -> Result<()> {
        let values = self.values();
        for name in instruction.placeholders() {
            let root = template::root(&name);
            if !values.contains_key(root) {
                return invalid(format!(
                    "`{root}` has no value, since the step that gives it has not run. Give it as a parameter."
                ));
            }
            if root != name {
                let field =
                    fields::look_up(&name, values).or_else(|why| invalid(format!("{why}.")))?;
                values.insert(name, field);
            }
        }
        Ok(())
    }

    /// The item that each `for_each` is at, the outermost first.
    pub(super) fn turns(&self) -> Vec<Turn> {
        let turn = |one: &Loop| match &one.kind {
            LoopKind::ForEach { items, .. } => Some(items.turn(one.turn)),
            _ => None,
        };
        self.loops.iter().filter_map(turn).collect()
    }

    /// Says which item the innermost `for_each` is at.
    pub(super) fn describe_turn(&self) -> Option<String> {
        self.loops.iter().rev().find_map(|one| match &one.kind {
            LoopKind::ForEach { name, items } => Some(format!(
                "`{name}` is item {} of {}: {}",
                one.turn + 1,
                items.len(),
                deskhand_toolbox::abridge(&items[one.turn], 200)
            )),
            _ => None,
        })
    }

    /// Starts the current turn of the innermost loop.
    pub(super) fn begin_turn(&mut self) {
        let Some(Loop { begin, turn, kind }) = self.loops.last() else { return };
        self.next = begin + 1;
        if let (LoopKind::ForEach { name, items }, Some(values)) = (kind, self.frames.last_mut()) {
            values.insert(name.clone(), items[*turn].clone());
        }
    }

    /// Goes on after the block at `begin` has reached its end: with its next turn, or else at `next`.
    pub(super) fn end_block(&mut self, begin: usize, next: usize) {
        self.next = next;
        let Some(own) = self.loops.last_mut().filter(|own| own.begin == begin) else { return };
        own.turn += 1;
        match &own.kind {
            LoopKind::ForEach { items, .. } if own.turn < items.len() => self.begin_turn(),
            LoopKind::While { .. } => self.next = begin,
            _ => drop(self.loops.pop()),
        }
    }
}
