//! Keeps the current mode, and says what it allows.

use deskhand_step::{Action, ActionKind};

use super::command::CommandLine;
use super::limits::refusal;
use super::{Mode, Rules};
use crate::{Effect, ToolError, lock};

impl Rules {
    /// The current mode.
    pub fn mode(&self) -> Mode {
        *lock(&self.mode)
    }

    /// Switches the mode. It holds from the next effect on, also within a running call.
    pub fn set_mode(&self, mode: Mode) {
        *lock(&self.mode) = mode;
    }

    /// The mode to start in: the one in the user's settings, or else the best that `prefers_auto` and the sandbox
    /// allow. A project that is not trusted can only make it stricter.
    pub fn starting_mode(&self, prefers_auto: bool) -> Mode {
        let usual = || if prefers_auto && self.can_isolate() { Mode::Auto } else { Mode::Ask };
        self.configured_mode.unwrap_or_else(usual).min(self.freest_mode)
    }

    /// Whether the model's commands now run isolated, and so need no approval.
    pub fn isolates(&self) -> bool {
        self.mode() == Mode::Auto && self.can_isolate()
    }

    fn can_isolate(&self) -> bool {
        self.why_not_isolating().is_none()
            && self.context.isolation_works.is_some_and(|works| works())
    }

    /// What in these rules keeps the sandbox from isolating commands, even on a system that can.
    pub fn why_not_isolating(&self) -> Option<&'static str> {
        if self.writable().is_none() {
            Some("it is switched off")
        } else if !self.workspace().contains(self.workspace().root()) {
            Some("this folder holds far more than a project")
        } else if self.limits.iter().any(|limits| !limits.paths.only.is_empty()) {
            Some("it cannot hold a command to only_paths")
        } else {
            None
        }
    }

    /// The mode and what the sandbox allows, for the model's prompt.
    pub(super) fn describe_for_model(&self) -> String {
        match self.mode() {
            Mode::Plan => "Mode: plan. Only read and look, then propose a plan; every change is refused.",
            Mode::Ask => "Mode: ask. Edits, and commands that do more than read, need approval.",
            Mode::Auto if self.can_isolate() => {
                "Mode: auto. Edits and commands run unasked, in a sandbox: workspace and temp files only, no network, a localhost that the browser cannot reach."
            }
            Mode::Auto => "Mode: auto. Edits run unasked; commands that do more than read need approval.",
        }
        .into()
    }

    /// Refuses what the current mode forbids.
    pub(super) fn check_mode(&self, effect: Effect<'_>) -> Result<(), ToolError> {
        match self.mode() {
            Mode::Plan if !self.changes_nothing(effect) => refusal(
                "The mode is plan, which allows only reading and looking. Say what you would do; the user can then switch the mode.",
            ),
            _ => Ok(()),
        }
    }

    fn changes_nothing(&self, effect: Effect<'_>) -> bool {
        match effect {
            Effect::Read(_) | Effect::Look(_) | Effect::Fetch(_) => true,
            Effect::Input(input) => input.only_interrupts(),
            Effect::Write(_) => false,
            Effect::Run(run) => {
                let line = CommandLine::parse(&run.command);
                !run.leaves_sandbox()
                    && line.is_plain
                    && self.parts_beyond_reading(&line).next().is_none()
            }
            Effect::Remote(remote) => remote.read_only,
            Effect::Operate(operate) => match &operate.steps[operate.index].action {
                Action::Focus(_) | Action::Wait(_) | Action::Clipboard(None) => true,
                action => matches!(action.kind(), ActionKind::Browse | ActionKind::Expect),
            },
        }
    }
}
