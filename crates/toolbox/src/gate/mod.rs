//! The gate allows each effect, asks the user about it, or refuses it.
//!
//! [`Rules`] decides, with no state and no waiting. This module asks the user and remembers the answers.

mod command;
mod danger;
mod fetch;
mod footprint;
mod hosts;
mod limits;
mod mask;
mod mode;
mod mode_rules;
mod paths;
mod protected;
mod question;
mod read_only;
mod refusals;
mod remembered;
mod repository;
mod rules;
mod safety;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub use danger::mentions;
pub use footprint::Footprint;
pub(crate) use mask::check_mask;
pub use mode::Mode;
pub use protected::may_hold_key;
pub use remembered::{RememberedRules, Rule};
pub use repository::{Repository, has_plain_repository};
pub use rules::{RuleContext, Rules};
pub use safety::{NamedSecret, Safety};

use crate::{Answer, Code, Decision, Effect, EffectKind, ToolError, User, lock};

/// Who approves a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approver {
    /// The user, who is asked about every effect that needs approval.
    User,
    /// The calling program, which asks its own user. That covers what the call's arguments show, but not the element
    /// that a step turns out to hit, or a command or a call inside a desktop task.
    Host,
}

impl Approver {
    fn covers(self, grant: &Grant, declared: &[EffectKind]) -> bool {
        match (self, grant) {
            (Self::User, _)
            | (Self::Host, Grant::DangerWord { .. } | Grant::Terminal(_) | Grant::Unconfined(_)) => {
                false
            }
            (Self::Host, Grant::Command(_) | Grant::Remote { .. }) => {
                !declared.contains(&EffectKind::Operate)
            }
            (Self::Host, _) => true,
        }
    }
}

/// The scope of one approval.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Grant {
    Read(PathBuf),
    Write(PathBuf),
    WriteInWorkspace,
    Command(String),
    /// Running this command outside the sandbox.
    Unconfined(String),
    /// Typing into the background job with this number.
    Input(usize),
    /// Fetching from this host and port.
    Site(String),
    /// Sending these steps to a terminal.
    Terminal(Vec<String>),
    Remote {
        server: String,
        tool: String,
    },
    DangerWord {
        word: String,
        app: String,
    },
    /// Running this step of a script, with any values for its placeholders.
    Template(String),
}

#[derive(Default)]
pub(crate) struct Grants {
    given: HashSet<Grant>,
    /// The step that is running, if an approval is to cover that step and nothing else.
    pub template: Option<String>,
}

impl Grants {
    pub(crate) fn allow_read(&mut self, path: PathBuf) {
        self.given.insert(Grant::Read(path));
    }

    /// The scope to ask for, where the rules require `grant`.
    fn scope_for(&self, grant: Grant) -> Grant {
        match (&self.template, grant) {
            (
                Some(template),
                Grant::Command(_) | Grant::Remote { .. } | Grant::WriteInWorkspace,
            ) => Grant::Template(template.clone()),
            (_, grant) => grant,
        }
    }
}

/// Checks each effect against the [`Rules`], and asks the user where they require approval.
pub struct Gate {
    rules: Arc<Rules>,
    user: Arc<User>,
    assume_yes: bool,
    always: Mutex<Grants>,
}

impl Gate {
    /// A gate that asks `user`, or approves everything with `assume_yes`. That flag never overrides a deny rule.
    pub fn new(rules: Rules, user: Arc<User>, assume_yes: bool) -> Self {
        Self { rules: Arc::new(rules), user, assume_yes, always: Mutex::default() }
    }

    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    pub(crate) fn describe_mode(&self) -> String {
        match self.rules.mode() {
            Mode::Ask if self.assume_yes => "Edits and commands run unasked.".into(),
            _ => self.rules.describe_for_model(),
        }
    }

    pub(crate) fn user(&self) -> &User {
        &self.user
    }

    /// Fails unless `effect` is allowed or approved. `declared` are the tool's effects, and `call` holds the approvals
    /// that last for its call.
    pub(crate) async fn authorize(
        &self,
        effect: Effect<'_>,
        approver: Approver,
        declared: &[EffectKind],
        call: &Mutex<Grants>,
    ) -> Result<(), ToolError> {
        self.rules.check(effect)?;
        self.rules.check_mode(effect)?;
        match effect {
            // If `--yes` lifted the sandbox, unattended runs would have none.
            Effect::Run(run) if run.leaves_sandbox() && self.assume_yes => {
                return limits::refusal("--yes does not lift the sandbox.");
            }
            _ if self.assume_yes => return Ok(()),
            Effect::Operate(operate) if operate.hosts_deskhand => {
                return limits::refusal(
                    "Deskhand runs inside this app, where its own questions are answered. It operates that only with --yes.",
                );
            }
            _ => {}
        }
        for grant in self.rules.required_grants(effect) {
            let is_granted = |grant: &Grant| {
                [&self.always, call].iter().any(|grants| lock(grants).given.contains(grant))
            };
            // A call's arguments do not show where it is redirected to.
            let is_shown =
                !matches!(effect, Effect::Fetch(fetch) if fetch.redirected_from.is_some());
            if (is_shown && approver.covers(&grant, declared)) || is_granted(&grant) {
                continue;
            }
            let setting = question::setting(&grant);
            let grant = lock(call).scope_for(grant);
            if is_granted(&grant) {
                continue;
            }
            let question = question::about(effect, &grant, &self.rules);
            let title = question.title.clone();
            let decision = self.user.decide(question).await;
            // The user may have switched the mode while the question was open.
            self.rules.check_mode(effect)?;
            let Some(Decision { answer, reason }) = decision else {
                return unattended(&grant, &title, setting, approver);
            };
            let scope = match answer {
                Answer::Once => call,
                Answer::Always if let Grant::Command(command) = &grant => {
                    self.rules.remember(command)?;
                    call
                }
                Answer::Always => &self.always,
                Answer::No => return declined(&title, reason),
            };
            lock(scope).given.insert(grant);
        }
        Ok(())
    }
}

/// The refusal for a question that the user has answered with no.
fn declined(title: &str, reason: Option<String>) -> Result<(), ToolError> {
    let next = match reason {
        Some(reason) => format!("The user says: {reason}"),
        None => "Do not get round this; go on without it, or stop and say so.".into(),
    };
    Err(ToolError::new(Code::PolicyDenied, format!("The user said no to: {title}\n{next}")))
}

/// The refusal for a question that nobody is there to answer. `setting` comes from [`question::setting`].
fn unattended(
    grant: &Grant,
    title: &str,
    setting: &str,
    approver: Approver,
) -> Result<(), ToolError> {
    if matches!(grant, Grant::Unconfined(_)) {
        return limits::refusal("Leaving the sandbox needs approval, and nobody is there to ask.");
    }
    let client = match approver {
        Approver::User => "",
        Approver::Host => " An MCP client with elicitation is asked instead.",
    };
    let message = format!(
        "This needs approval, and nobody is there to ask: {title} The user can start Deskhand with --yes{setting}.{client}"
    );
    Err(ToolError::new(Code::PolicyDenied, message))
}
