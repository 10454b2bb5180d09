//! The gate: every effect runs, asks or is refused.
//!
//! [`Rules`] judges, with no state and no waiting. This module asks the user and remembers.

mod command;
mod question;
mod rules;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub use rules::{Rules, Safety, mentions};

use crate::{Answer, Code, Effect, ToolError, User, lock};

/// What a yes covers.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Grant {
    Read(PathBuf),
    Write(PathBuf),
    WriteInWorkspace,
    Command(String),
    Remote { server: String, tool: String },
    DangerWord { word: String, app: String },
}

#[derive(Default)]
pub(crate) struct Grants(HashSet<Grant>);

impl Grants {
    pub(crate) fn allow_read(&mut self, path: PathBuf) {
        self.0.insert(Grant::Read(path));
    }
}

/// The only maker of permits.
pub struct Gate {
    rules: Arc<Rules>,
    user: User,
    assume_yes: bool,
    always: Mutex<Grants>,
}

impl Gate {
    /// A gate that asks `user`, unless told to `assume_yes`. That never overrides a refusal.
    pub fn new(rules: Rules, user: User, assume_yes: bool) -> Self {
        Self { rules: Arc::new(rules), user, assume_yes, always: Mutex::default() }
    }

    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    pub(crate) fn user(&self) -> &User {
        &self.user
    }

    pub(crate) async fn pass(
        &self,
        effect: Effect<'_>,
        call: &Mutex<Grants>,
    ) -> Result<(), ToolError> {
        self.rules.check(effect)?;
        if self.assume_yes {
            return Ok(());
        }
        for grant in self.rules.needs(effect) {
            if lock(&self.always).0.contains(&grant) || lock(call).0.contains(&grant) {
                continue;
            }
            let question = question::about(effect, &grant, self.rules.workspace());
            let title = question.title.clone();
            let kept_for = match self.user.ask(question).await {
                Some(Answer::Once) => call,
                Some(Answer::Always) => &self.always,
                Some(Answer::No) => {
                    let message = format!(
                        "The user said no to: {title}\nDo not get round this; go on without it, or stop and say so."
                    );
                    return Err(ToolError::new(Code::PolicyDenied, message));
                }
                None => {
                    let setting = question::setting(&grant);
                    let message = format!(
                        "This needs approval, and nobody is there to ask: {title} The user can start Deskhand with --yes{setting}."
                    );
                    return Err(ToolError::new(Code::PolicyDenied, message));
                }
            };
            lock(kept_for).0.insert(grant);
        }
        Ok(())
    }
}
