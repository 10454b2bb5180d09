//! Collects what the app shows during a pass, to tell whether it has stored the row.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use deskhand_desktop::{Dialog, Driver, ErrorLikelihood, Receipt, View, descendants};
use deskhand_platform::{Handle, Node};
use deskhand_step::{Action, ActionKind, Key, Role, Step, Target, normalise, quote};
use deskhand_toolbox::{Code, Delivery, RowStatus, ToolError, abridge};

use super::unverified::UnverifiedInputs;
use crate::format::{Block, Commit as CommitKind, Hint, Phase};
use crate::plan::{Instruction, InstructionKind, Plan};
use crate::{Result, failed};

/// What a pass has done to the app, and what the app has shown.
#[derive(Default)]
pub(super) struct Evidence {
    /// Whether the commit must show an effect. Other passes fail only if they end on an error.
    pub is_required: bool,
    /// In a script with no `[commit]`, any of these inputs may have stored the row, and the last must show an effect.
    unmarked: HashSet<usize>,
    /// Those of them that may be the last.
    last_inputs: HashSet<usize>,
    /// How many instructions have been recorded. That orders them, which their indexes do not in a loop.
    count: usize,
    /// The count at the last input to an app.
    last_operation: usize,
    /// The count at the last input that must not be repeated, and why it must not.
    last_unrepeatable: Option<(usize, String)>,
    /// Set from a `[commit]` until the next input, to whether that commit is silent.
    pending_commit: Option<bool>,
    /// Whether the app may hold the row by now.
    pub is_committed: bool,
    pub commit: Option<Commit>,
    /// The count at the last input that was a commit. Unlike `commit`, it may be a command.
    commit_count: Option<usize>,
    /// Present only for a row of a batch.
    unverified: Option<UnverifiedInputs>,
    /// The app before the first input of the pass.
    pub start: Option<Arc<View>>,
    /// The elements that `set` has written to.
    pub written: HashSet<Handle>,
    /// The fields that were set since the last click or key, as `set` left them.
    pub filled: Vec<Node>,
    /// The elements that the script has expected or read.
    expected: HashSet<Handle>,
    /// The step of the last input and its note, if that input changed nothing.
    pub idle_input: Option<(String, String)>,
    /// Whether the script's last input may have been meant to close the app.
    pub may_have_quit: bool,
}

/// A moment in a pass, which a `retry` may go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    count: usize,
    pending_commit: Option<bool>,
}

/// The input that may have stored the row.
pub(super) struct Commit {
    pub label: String,
    /// The app just before that input.
    pub before: Arc<View>,
    /// Whether the commit has shown an effect, or needs none.
    pub has_effect: bool,
    /// Whether an `expect_new` has held since.
    is_confirmed: bool,
    /// Whether the steps are still in its app.
    is_in_view: bool,
}

/// Whether `instruction` may make an app or a system store something.
pub(super) fn may_store(instruction: &Instruction) -> bool {
    match instruction.hint() {
        None => instruction.is_unhinted(),
        Some(Hint::Shell(_) | Hint::Output(..)) => true,
        Some(Hint::Call(call)) => call.may_store(),
        Some(Hint::Step(step)) => step.action.may_submit(),
        Some(_) => false,
    }
}

/// The inputs of `phase` after which it may end with no further input that it insists on.
fn last_inputs(plan: &Plan, phase: Phase) -> impl Iterator<Item = usize> {
    let range = plan.range_of(phase);
    let is_input = |index: usize| {
        let instruction = &plan.instructions[index];
        may_store(instruction) && instruction.desktop_step().is_none_or(|step| !step.optional)
    };
    let mut may_end = vec![true; range.end + 1];
    for index in range.clone().rev() {
        let instruction = &plan.instructions[index];
        may_end[index] = match (&instruction.kind, instruction.hint()) {
            (&InstructionKind::End { next, .. }, _) => may_end[next],
            (_, Some(Hint::Block(Block::Else | Block::Retry(_)))) => may_end[index + 1],
            (&InstructionKind::Begin { end, .. }, _) => may_end[index + 1] || may_end[end + 1],
            (_, Some(hint)) if hint.ends_pass() => false,
            _ => !is_input(index) && may_end[index + 1],
        };
    }
    range.filter(move |&index| is_input(index) && may_end[index + 1])
}

pub(super) fn enters_text(instruction: &Instruction) -> bool {
    instruction.desktop_step().is_some_and(|step| step.action.enters_text())
}

pub(super) fn leaves_app(instruction: &Instruction) -> bool {
    instruction.desktop_step().is_some_and(|step| {
        matches!(step.action, Action::Open(_) | Action::Focus(_) | Action::Close(_))
    })
}

fn quits(step: &Step) -> bool {
    match &step.action {
        Action::Close(_) => true,
        Action::ExpectGone(query, _) => query.innermost().role == Some(Role::Window),
        Action::Key(_, chords) => chords.last().is_some_and(|chord| match chord.key {
            Key::Char('q' | 'w') => !chord.modifiers.is_empty(),
            _ => chord.to_string() == "alt+f4",
        }),
        Action::Click(_, Target::Element(query), _) => {
            query.innermost().name.as_ref().is_some_and(|name| {
                ["quit", "exit", "close", "退出", "关闭"]
                    .iter()
                    .any(|word| normalise(&name.text()).contains(word))
            })
        }
        _ => false,
    }
}

/// Whether the input of `instruction` may have arrived.
fn was_sent(instruction: &Instruction, ran: Result<&Receipt, &ToolError>) -> bool {
    match ran {
        Ok(receipt) => receipt.sent,
        Err(&ToolError { delivery: Some(delivery), .. }) => delivery != Delivery::NotDelivered,
        // A failed command or call may have run, unless it was refused.
        Err(error) => {
            instruction.desktop_step().is_none()
                && !matches!(error.code, Code::PolicyDenied | Code::InvalidArgs)
        }
    }
}

impl Evidence {
    pub(super) fn new(plan: &Plan, phase: Phase, is_row: bool) -> Self {
        let instructions = || plan.range_of(phase).map(|index| (index, &plan.instructions[index]));
        let marked: HashSet<_> = instructions()
            .filter(|(_, instruction)| instruction.is_commit())
            .map(|(_, instruction)| &instruction.script.path)
            .collect();
        // A `[commit]` in a called script says nothing about the caller's steps.
        let is_unmarked = |instruction: &Instruction| {
            !marked.contains(&plan.script.path) && !marked.contains(&instruction.script.path)
        };
        let inputs = || instructions().filter(|(_, instruction)| may_store(instruction));
        Self {
            is_required: marked.contains(&plan.script.path) || (is_row && phase == Phase::Steps),
            unmarked: inputs()
                .filter(|(_, instruction)| is_unmarked(instruction))
                .map(|(index, _)| index)
                .collect(),
            last_inputs: last_inputs(plan, phase)
                .filter(|&index| is_unmarked(&plan.instructions[index]))
                .collect(),
            unverified: (is_row && phase == Phase::Steps).then(UnverifiedInputs::default),
            ..Self::default()
        }
    }

    pub(super) fn status_of_failure(&self) -> RowStatus {
        if self.is_committed { RowStatus::Check } else { RowStatus::Failed }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { count: self.count, pending_commit: self.pending_commit }
    }

    pub(super) fn has_operated_since(&self, mark: Mark) -> bool {
        self.last_operation > mark.count
    }

    /// Prepares to repeat the steps since `mark`. The error says why they must not be repeated.
    pub(super) fn rewind(&mut self, mark: Mark) -> Result<(), &str> {
        match &self.last_unrepeatable {
            Some((count, why)) if *count > mark.count => Err(why),
            _ => {
                self.pending_commit = mark.pending_commit;
                self.filled.clear();
                Ok(())
            }
        }
    }

    /// Fails if a row is skipped after its commit, since a skipped row runs again.
    pub(super) fn check_skip(&self, reason: &str) -> Result<()> {
        match (self.unverified.is_some() && self.is_committed, self.commit_count) {
            (false, _) => Ok(()),
            (true, Some(_)) => {
                Err(failed(format!("The row was skipped after its commit: {reason}")))
            }
            (true, None) => Err(failed(format!(
                "The row was skipped after a step that may have stored it: {reason}\nPut [commit] before the step that does."
            ))),
        }
    }

    /// Whether the last instruction was a commit, and was sent.
    pub(super) fn has_just_committed(&self) -> bool {
        let is_unrepeatable =
            self.last_unrepeatable.as_ref().is_some_and(|(count, _)| *count == self.count);
        is_unrepeatable && self.commit_count == Some(self.count)
    }

    /// Takes note of the instructions at `skipped`, which an earlier run has been through.
    pub(super) fn skip_over(&mut self, plan: &Plan, skipped: Range<usize>) {
        // An input in a block after the `[commit]` may not have run, so the next one may still be the commit.
        let mut uncertain_until = 0;
        for index in skipped {
            let instruction = &plan.instructions[index];
            if self.note_mark(instruction) {
                uncertain_until = 0;
            } else if let Some((_, end)) = instruction.block() {
                uncertain_until = uncertain_until.max(end);
            } else if may_store(instruction) || enters_text(instruction) {
                self.is_committed |=
                    self.pending_commit.is_some() || self.unmarked.contains(&index);
                self.pending_commit.take_if(|_| index > uncertain_until);
            }
        }
    }

    /// Notes `instruction` if it makes the next input a commit, and returns whether it does.
    fn note_mark(&mut self, instruction: &Instruction) -> bool {
        let Some(&Hint::Commit(kind @ (CommitKind::Shown | CommitKind::Silent))) =
            instruction.hint()
        else {
            return false;
        };
        self.pending_commit = Some(kind == CommitKind::Silent);
        true
    }

    /// Records the result of `instruction`.
    pub(super) fn record(
        &mut self,
        index: usize,
        instruction: &Instruction,
        ran: Result<&Receipt, &ToolError>,
        driver: Option<&Driver<'_>>,
    ) {
        let element = ran.ok().and_then(|receipt| receipt.element.clone());
        self.count += 1;
        self.note_mark(instruction);
        let is_input =
            was_sent(instruction, ran) && (may_store(instruction) || enters_text(instruction));
        let mark = self.pending_commit.take_if(|_| is_input);
        self.is_committed |= mark.is_some() || (is_input && self.unmarked.contains(&index));
        if is_input {
            self.note_input(index, instruction, mark.is_some(), ran.err());
            let note = ran
                .ok()
                .filter(|receipt| receipt.was_idle)
                .and_then(|receipt| receipt.note.clone());
            self.idle_input = note.map(|note| (instruction.label.clone(), note));
        }
        let before = driver
            .and_then(Driver::view_before_input)
            .filter(|_| is_input && instruction.desktop_step().is_some());
        self.start = self.start.take().or(before.clone());
        let is_commit = mark.is_some() || self.last_inputs.contains(&index);
        self.commit_count = is_commit.then_some(self.count).or(self.commit_count);
        // A user who forbids real input has accepted that no request is verified.
        if let (Some(unverified), Ok(receipt)) = (&mut self.unverified, ran)
            && driver.is_some_and(Driver::allows_real_input)
        {
            unverified.record(self.count, instruction, receipt);
        }
        if let Some(before) = before.filter(|_| is_commit) {
            let has_effect = mark == Some(true) || !may_store(instruction);
            self.commit = Some(Commit {
                label: instruction.label.clone(),
                before,
                has_effect,
                is_confirmed: false,
                is_in_view: true,
            });
        }
        let view = driver.and_then(Driver::last_view).filter(|_| ran.is_ok());
        let action = instruction.desktop_step().map(|step| &step.action);
        if let Some(commit) = &mut self.commit {
            commit.is_in_view &= !leaves_app(instruction);
            commit.is_confirmed |=
                matches!(action, Some(Action::ExpectNew(..))) && element.is_some();
            commit.has_effect |=
                commit.is_confirmed || view.is_some_and(|view| view.differs_from(&commit.before));
        }
        self.may_have_quit = instruction.desktop_step().is_some_and(quits)
            || (self.may_have_quit && !(is_input && instruction.desktop_step().is_some()));
        if may_store(instruction) || leaves_app(instruction) {
            self.filled.clear();
        }
        self.note_element(action, element, view);
    }

    /// Notes what a step has filled in or awaited. With no `action`, the script has read or tested the `element`.
    fn note_element(
        &mut self,
        action: Option<&Action>,
        element: Option<Handle>,
        view: Option<&View>,
    ) {
        match (action, element) {
            (Some(action), Some(element)) if action.kind() == ActionKind::Replace => {
                self.filled.retain(|field| field.handle != element);
                let is_field =
                    |node: &&Node| node.role.takes_label() || node.role == Role::Checkbox;
                self.filled
                    .extend(view.and_then(|view| view.node(&element)).filter(is_field).cloned());
                let parts =
                    view.and_then(|view| view.node(&element)).into_iter().flat_map(descendants);
                self.written.extend(parts.map(|part| part.handle.clone()).chain([element]));
            }
            (Some(action), _) if action.kind() == ActionKind::Insert => self.filled.clear(),
            (Some(action), Some(element)) if action.is_expectation() => {
                _ = self.expected.insert(element)
            }
            (None, Some(element)) => _ = self.expected.insert(element),
            _ => {}
        }
    }

    /// Notes an input that was sent, and whether `retry` may send it again.
    fn note_input(
        &mut self,
        index: usize,
        instruction: &Instruction,
        is_commit: bool,
        error: Option<&ToolError>,
    ) {
        let (label, action) =
            (&instruction.label, instruction.desktop_step().map(|step| &step.action));
        if action.is_some() {
            self.last_operation = self.count;
        }
        // A command or a tool that reports its own failure is what `retry` is for.
        let has_refused = !instruction.needs_desktop()
            && error.is_some_and(|error| error.code != Code::Timeout && error.delivery.is_none());
        let why = if is_commit {
            format!("step {label} is a commit, and was sent")
        } else if self.unmarked.contains(&index) && !has_refused {
            format!(
                "step {label} may have stored something. Put [commit] before the step that does, or write [commit:never] if none does"
            )
        } else if action.is_some_and(|action| action.kind() == ActionKind::Insert) {
            format!("step {label} would type its text twice. Use `set` there")
        } else {
            return;
        };
        self.last_unrepeatable = Some((self.count, why));
    }

    /// Fails if the row, whose steps have all run, rests on an input that is still unverified.
    pub(super) fn check_inputs(&mut self) -> Result<()> {
        let reason =
            self.unverified.as_ref().and_then(|inputs| inputs.first_up_to(self.commit_count));
        self.is_committed |= reason.is_some();
        reason.map_or(Ok(()), |reason| Err(failed(reason)))
    }

    /// Whether the script has awaited `dialog`, or found it open. An error may have the same title as a welcome
    /// message.
    fn expects(&self, dialog: Dialog<'_>) -> bool {
        let is_error = dialog.is_message()
            && ErrorLikelihood::in_text(&dialog.text()) == ErrorLikelihood::Certain;
        let is_named = |node: &Node| {
            !is_error || ErrorLikelihood::in_text(&node.name) != ErrorLikelihood::None
        };
        let was_open =
            self.start.as_ref().is_some_and(|start| start.node(&dialog.0.handle).is_some());
        (was_open && !is_error)
            || descendants(dialog.0)
                .any(|node| self.expected.contains(&node.handle) && is_named(node))
    }

    /// Finds a message box that the script does not expect, and whose words are at least this likely to report an
    /// error.
    pub(super) fn message_in<'a>(
        &self,
        view: &'a View,
        least: ErrorLikelihood,
    ) -> Option<Dialog<'a>> {
        let is_it = |dialog: &Dialog<'_>| {
            dialog.is_message()
                && ErrorLikelihood::in_text(&dialog.text()) >= least
                && !self.expects(*dialog)
        };
        view.dialogs().into_iter().find(is_it)
    }

    /// Finds an error box that has opened during the pass, and that no step has looked at.
    pub(super) fn unnoticed_error_in<'a>(&self, view: &'a View) -> Option<Dialog<'a>> {
        let start = self.start.as_ref()?;
        self.message_in(view, ErrorLikelihood::Certain).filter(|dialog| {
            start.node(&dialog.0.handle).is_none()
                && !descendants(dialog.0).any(|node| self.expected.contains(&node.handle))
        })
    }

    /// Finds an error message that has appeared since the commit, outside any dialog.
    fn complaint_in(&self, view: &View) -> Option<String> {
        let commit = self.commit.as_ref().filter(|commit| commit.is_in_view)?;
        // A form that is empty again may ask for its fields.
        let is_cleared = view.is_cleared_since(&commit.before);
        let least = if commit.is_confirmed || is_cleared {
            ErrorLikelihood::Certain
        } else {
            ErrorLikelihood::Possible
        };
        // A confirmation may repeat what was entered, whatever words that has.
        let entered: Vec<_> = commit
            .before
            .nodes()
            .filter_map(|node| node.value.as_deref())
            .filter(|text| text.len() > 2)
            .collect();
        let own_words = |text: &str| {
            entered.iter().fold(text.to_owned(), |text, value| text.replace(value, ""))
        };
        let in_dialog = |node: &Node| {
            view.dialogs().iter().any(|dialog| {
                dialog.is_message() && descendants(dialog.0).any(|own| own.handle == node.handle)
            })
        };
        let is_it = |node: &&Node| {
            ErrorLikelihood::in_text(&own_words(&node.name)) >= least
                && !self.expected.contains(&node.handle)
                && !in_dialog(node)
        };
        view.messages_since(&commit.before)
            .into_iter()
            .find(is_it)
            .map(|node| abridge(&node.name, 300))
    }

    /// Finds an error in `view`, and returns the app's words and a message. At the end of a pass, any dialog that is left
    /// counts.
    pub(super) fn objection_in(&self, view: &View, is_end: bool) -> Option<(String, String)> {
        let is_left = |dialog: &Dialog<'_>| {
            let is_new = self.commit.as_ref().is_some_and(|commit| {
                commit.is_in_view && commit.before.node(&dialog.0.handle).is_none()
            });
            is_end && (is_new || dialog.is_message()) && !self.expects(*dialog)
        };
        if let Some(dialog) = self
            .message_in(view, ErrorLikelihood::Certain)
            .or_else(|| view.dialogs().into_iter().find(is_left))
        {
            let message = format!(
                "The app shows a dialog that the script does not expect. {}",
                dialog.text()
            );
            return Some((dialog.words(), message));
        }
        let words = self.complaint_in(view)?;
        let message = format!("The app says {}.", quote(&words));
        Some((words, message))
    }
}
