//! Checks a script and the scripts that it runs, and flattens them into one list of instructions.
//!
//! A run's position is then a single index, which lets it pause and resume. A condition or a loop is a jump.

mod instruction;
mod planner;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use deskhand_step::{Action, Step};
use deskhand_toolbox::Call;
pub(crate) use instruction::{Instruction, InstructionKind};
use planner::Planner;

use crate::format::{Hint, Phase, Script, ToolCall};
use crate::{Library, Result, invalid};

pub(crate) struct Plan {
    pub script: Arc<Script>,
    pub instructions: Vec<Instruction>,
}

impl Plan {
    pub(crate) fn of(script: Script, library: &Library, call: &Call<'_>) -> Result<Self> {
        let script = Arc::new(script);
        Ok(Self { instructions: Planner::plan(&script, library, call, true)?, script })
    }

    /// Like [`Self::of`], for a draft whose pictures are not on disk yet.
    pub(crate) fn of_unsaved(script: Script, library: &Library, call: &Call<'_>) -> Result<Self> {
        let script = Arc::new(script);
        Ok(Self { instructions: Planner::plan(&script, library, call, false)?, script })
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = (&Instruction, &ToolCall)> {
        self.instructions.iter().filter_map(|instruction| match instruction.hint()? {
            Hint::Call(call) => Some((instruction, call)),
            _ => None,
        })
    }

    /// The exports among the instructions at `range`, each with its file as the script writes it.
    pub(crate) fn exports(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (&Instruction, &str)> {
        self.instructions[range].iter().filter_map(|one| match &one.desktop_step()?.action {
            Action::Export(_, file) => Some((one, file.as_str())),
            _ => None,
        })
    }

    pub(crate) fn unhinted(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(|instruction| instruction.is_unhinted())
    }

    /// Returns the indexes of the instructions of `phase`.
    pub(crate) fn range_of(&self, phase: Phase) -> Range<usize> {
        self.instructions.partition_point(|instruction| instruction.phase < phase)
            ..self.instructions.partition_point(|instruction| instruction.phase <= phase)
    }

    pub(crate) fn instructions_of(&self, phase: Phase) -> &[Instruction] {
        &self.instructions[self.range_of(phase)]
    }

    /// The desktop steps of `phase`.
    pub(crate) fn steps_of(&self, phase: Phase) -> impl Iterator<Item = &Step> {
        self.instructions_of(phase).iter().filter_map(Instruction::desktop_step)
    }

    /// Whether `phase` opens an app itself.
    pub(crate) fn opens_app(&self, phase: Phase) -> bool {
        self.steps_of(phase).any(|step| matches!(step.action, Action::Open(_)))
    }

    /// The outermost script's parameters that a step of `phase` may use.
    pub(crate) fn parameters_of(&self, phase: Phase) -> BTreeSet<String> {
        let used = self.instructions_of(phase).iter().flat_map(Instruction::parameters);
        used.filter(|name| self.script.front_matter.params.contains_key(name)).collect()
    }

    /// Returns the index of the instruction with the label `label`. A step's number means its first hint.
    pub(crate) fn position(&self, label: &str) -> Result<usize> {
        let is_it = |instruction: &Instruction| {
            instruction.phase == Phase::Steps
                && (instruction.label == label
                    || instruction.label.strip_suffix(".1") == Some(label))
        };
        if let Some(index) = self.instructions.iter().position(is_it) {
            return Ok(index);
        }
        let outermost = self.script.steps.iter().filter(|step| step.depth == 0);
        let count = outermost.filter(|step| step.phase == Phase::Steps).count();
        invalid(format!("{} has no step {label}. Its steps are 1 to {count}.", self.script.name()))
    }
}
