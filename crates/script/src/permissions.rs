//! What a script may do, for a user who approves it once and is then away.

use std::fs;
use std::path::PathBuf;

use deskhand_platform::WEB_APP;
use deskhand_step::{Action, ActionKind};
use deskhand_toolbox::{Call, fingerprint, tr};
use indexmap::{IndexMap, IndexSet};

use crate::arguments::{Arguments, callee_secrets, secret_variable};
use crate::format::{Block, Hint, Source};
use crate::plan::{Instruction, InstructionKind, Plan};
use crate::{Caller, Request, Result, Scripts, invalid};

/// What a script and those that it runs may do. Hints are given as they are written, with their placeholders.
#[derive(Debug, Default)]
pub struct Permissions {
    /// The script's file.
    pub script: PathBuf,
    /// The files of the scripts that it runs.
    pub callees: IndexSet<PathBuf>,
    /// The apps that it starts in, opens or brings forward.
    pub apps: IndexSet<String>,
    /// Whether it operates an app other than Deskhand's own browser.
    pub needs_screen: bool,
    /// The hints that enter, press or close something.
    pub inputs: IndexSet<String>,
    /// The hints that run a command or JavaScript.
    pub commands: IndexSet<String>,
    /// The hints that call a tool.
    pub calls: IndexSet<String>,
    /// The files that its loops go through, and the values that may name one.
    pub reads: IndexSet<String>,
    /// The files that it writes.
    pub writes: IndexSet<String>,
    /// The secrets that it must be given, each with its environment variable.
    pub secrets: IndexMap<String, String>,
    /// This changes with any of the scripts, and with any picture that they search for.
    pub fingerprint: String,
}

impl Scripts {
    /// Lists what `request` may do. It fails if the run would need a model or a person. No table is read.
    pub async fn permissions(&self, request: &Request, call: &Call<'_>) -> Result<Permissions> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        check_unattended(&plan, call)?;
        check_values(&plan, request, call).await?;
        let mut permissions = Permissions {
            script: plan.script.path.clone(),
            apps: request
                .app
                .iter()
                .chain(&plan.script.front_matter.app)
                .take(1)
                .cloned()
                .collect(),
            secrets: secrets_of(&plan),
            fingerprint: plan.fingerprint(),
            ..Permissions::default()
        };
        plan.instructions.iter().for_each(|instruction| permissions.add(instruction));
        let is_web = |app: &String| app.split_whitespace().next() == Some(WEB_APP);
        permissions.needs_screen &=
            permissions.apps.is_empty() || !permissions.apps.iter().all(is_web);
        Ok(permissions)
    }
}

impl Permissions {
    fn add(&mut self, instruction: &Instruction) {
        if let InstructionKind::Enter(_, callee) = &instruction.kind {
            self.callees.insert(callee.path.clone());
            self.apps.extend(callee.front_matter.app.clone());
        }
        let Some(hint) = instruction.hint() else { return };
        self.needs_screen |= hint.needs_desktop();
        let (list, item) = match hint {
            Hint::Step(step) => match &step.action {
                Action::Open(app) | Action::Focus(app) => (&mut self.apps, app.clone()),
                Action::Eval(_) => (&mut self.commands, hint.to_string()),
                Action::Export(_, file) => (&mut self.writes, file.clone()),
                Action::Wait(_) | Action::Window(_) => return,
                action if matches!(action.kind(), ActionKind::Browse | ActionKind::Expect) => {
                    return;
                }
                _ => (&mut self.inputs, hint.to_string()),
            },
            Hint::Shell(_) | Hint::Output(..) => (&mut self.commands, hint.to_string()),
            Hint::Call(_) => (&mut self.calls, hint.to_string()),
            Hint::Block(Block::ForEach(
                _,
                source @ (Source::File(_) | Source::Glob(_) | Source::Value(_)),
            )) => (&mut self.reads, source.to_string()),
            Hint::Screenshot(file) => (&mut self.writes, file.clone()),
            _ => return,
        };
        list.insert(item);
    }
}

impl Plan {
    /// A hash of the text of each script, and of each picture that a step searches for.
    pub(crate) fn fingerprint(&self) -> String {
        let mut files =
            IndexMap::from([(self.script.path.clone(), fingerprint(&self.script.text))]);
        for instruction in &self.instructions {
            let script = &instruction.script;
            files.entry(script.path.clone()).or_insert_with(|| fingerprint(&script.text));
            for file in instruction.desktop_step().iter().flat_map(|step| step.action.images()) {
                let content = |path: &PathBuf| fingerprint(fs::read(path).unwrap_or_default());
                files.entry(script.beside(&file)).or_insert_with_key(content);
            }
        }
        fingerprint(files.into_values().collect::<String>())
    }
}

/// Fails if a step is left to a model, whose actions cannot be shown beforehand, or to a person.
fn check_unattended(plan: &Plan, call: &Call<'_>) -> Result<()> {
    for instruction in &plan.instructions {
        let problem = match (&instruction.kind, instruction.desktop_step().map(|step| &step.action))
        {
            (InstructionKind::Unhinted, _) => tr!(
                "step {step} has no hint, and what a model would do cannot be approved beforehand. Give it a hint.",
                step = instruction.label
            ),
            (_, Some(Action::Handover(_))) => tr!(
                "step {step} waits for a person, and nobody will be there. Log in with a secret parameter.",
                step = instruction.label
            ),
            _ => continue,
        };
        return invalid(format!("{}: {problem}", instruction.location(call)));
    }
    Ok(())
}

/// Fails if a parameter has no value or a bad one, or if a secret is among the arguments, which are stored.
async fn check_values(plan: &Plan, request: &Request, call: &Call<'_>) -> Result<()> {
    if let Some((key, _)) = request.params.iter().find(|(key, _)| plan.script.is_secret(key)) {
        return invalid(format!(
            "`{key}` is a secret, and arguments are stored in a file. Leave it out, and you are asked for it."
        ));
    }
    let params = &plan.script.front_matter.params;
    let columns = params.keys().filter(|_| request.data.is_some()).cloned().collect();
    Arguments::gather_public(plan, request, columns, call).await.map(drop)
}

fn secrets_of(plan: &Plan) -> IndexMap<String, String> {
    let own = plan.script.front_matter.params.keys().filter(|key| plan.script.is_secret(key));
    let keys = own.chain(callee_secrets(plan).into_iter().map(|(key, _)| key));
    keys.map(|key| (key.clone(), secret_variable(key))).collect()
}
