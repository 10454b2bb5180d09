//! The smallest unit of a run.

use std::sync::Arc;

use deskhand_step::Step;
use deskhand_toolbox::Call;

use crate::format::{Block, Hint, Phase, Script, ScriptStep, template};

/// A hint, a step without one, or the start or end of a block or a called script.
pub(crate) struct Instruction {
    /// The position as users see it. `4` is the fourth step, `4.2` its second hint, and `4/1` the first step under it
    /// or in the script that it runs. Outside `## Steps`, the phase's name comes first.
    pub label: String,
    /// The phase of the outermost script that it belongs to.
    pub phase: Phase,
    pub script: Arc<Script>,
    /// The index of its step in `script`.
    pub(super) step_index: usize,
    pub kind: InstructionKind,
}

pub(crate) enum InstructionKind {
    /// The step's hint at this index.
    Hint(usize),
    /// A step without a hint, which a model does.
    Unhinted,
    /// The start of the script that the hint at this index runs.
    Enter(usize, Arc<Script>),
    /// The end of a called script.
    Leave,
    /// The step's hint at the index `hint`, which governs the instructions up to the one at `end`.
    Begin { hint: usize, end: usize },
    /// The end of the block at `begin`. Unless that repeats, the run goes on at `next`, past any `else`.
    End { begin: usize, next: usize },
}

impl Instruction {
    pub(crate) fn script_step(&self) -> &ScriptStep {
        &self.script.steps[self.step_index]
    }

    /// Where its step is written, as in `orders.md:12`.
    pub(crate) fn location(&self, call: &Call<'_>) -> String {
        format!("{}:{}", call.workspace().show(&self.script.path), self.script_step().line)
    }

    pub(crate) fn hint(&self) -> Option<&Hint> {
        match self.kind {
            InstructionKind::Hint(hint)
            | InstructionKind::Enter(hint, _)
            | InstructionKind::Begin { hint, .. } => Some(&self.script_step().hints[hint].1),
            InstructionKind::Unhinted | InstructionKind::Leave | InstructionKind::End { .. } => {
                None
            }
        }
    }

    /// The block that it begins, and the index of that block's end.
    pub(crate) fn block(&self) -> Option<(&Block, usize)> {
        match (self.hint()?, &self.kind) {
            (Hint::Block(block), &InstructionKind::Begin { end, .. }) => Some((block, end)),
            _ => None,
        }
    }

    /// Whether it only ends a block or a called script, and so is no step to the user.
    pub(crate) fn is_ending(&self) -> bool {
        matches!(self.kind, InstructionKind::Leave | InstructionKind::End { .. })
    }

    pub(crate) fn is_unhinted(&self) -> bool {
        matches!(self.kind, InstructionKind::Unhinted)
    }

    pub(crate) fn is_commit(&self) -> bool {
        matches!(self.hint(), Some(Hint::Commit(_)))
    }

    pub(crate) fn needs_desktop(&self) -> bool {
        self.is_unhinted() || self.hint().is_some_and(Hint::needs_desktop)
    }

    pub(crate) fn desktop_step(&self) -> Option<&Step> {
        match self.hint()? {
            Hint::Step(step) => Some(step),
            _ => None,
        }
    }

    /// The names in its placeholders, such as `invoice` and `order.Amount`.
    pub(crate) fn placeholders(&self) -> Vec<String> {
        let mut names = match self.is_unhinted() {
            true => template::names(&self.script_step().words).map(String::from).collect(),
            false => self.hint().map(Hint::placeholders).unwrap_or_default(),
        };
        let Script { has_records, front_matter, .. } = &*self.script;
        names.retain(|name| {
            *has_records
                || !name.contains('.')
                || front_matter.params.contains_key(template::root(name))
        });
        names
    }

    /// The parameters and other values that it uses.
    pub(crate) fn parameters(&self) -> Vec<String> {
        self.placeholders().iter().map(|name| template::root(name).into()).collect()
    }
}

#[cfg(test)]
impl Instruction {
    /// The instructions of a script whose only step is `line`.
    pub(crate) fn all_in(line: &str) -> Vec<Self> {
        let script = Arc::new(Script::parse("a.md".as_ref(), format!("## Steps\n1. {line}")));
        assert_eq!(script.faults, []);
        let new = |label, kind| Self {
            label,
            phase: Phase::Steps,
            script: script.clone(),
            step_index: 0,
            kind,
        };
        match script.steps[0].hints.len() {
            0 => vec![new("1".into(), InstructionKind::Unhinted)],
            count => (0..count)
                .map(|at| new(format!("1.{}", at + 1), InstructionKind::Hint(at)))
                .collect(),
        }
    }
}
