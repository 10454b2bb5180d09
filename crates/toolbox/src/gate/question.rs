//! The words in which the gate asks.

use super::Grant;
use crate::effect::Operate;
use crate::{Effect, Question, Workspace};

pub(super) fn about(effect: Effect<'_>, grant: &Grant, workspace: &Workspace) -> Question {
    let (title, detail) = match effect {
        Effect::Read(read) => {
            (format!("Read {}, outside the workspace?", read.path.display()), String::new())
        }
        Effect::Write(write) => {
            let verb = if write.old.is_some() { "Change" } else { "Create" };
            (format!("{verb} {}?", workspace.show(&write.path)), write.diff())
        }
        Effect::Run(run) => ("Run this command?".into(), run.command.clone()),
        Effect::Look(look) => (format!("Look at {}?", look.app.join(", ")), String::new()),
        Effect::Operate(operate) => (danger(operate, grant), steps(operate)),
        Effect::Remote(remote) => (
            format!("Call {} on the MCP server {}?", remote.tool, remote.server),
            format!("{:#}", remote.arguments),
        ),
    };
    let scope = match grant {
        Grant::Read(_) => "reading this path".into(),
        Grant::Write(_) => "writing this file".into(),
        Grant::WriteInWorkspace => "writing in the workspace".into(),
        Grant::Command(_) => "this command".into(),
        Grant::Remote { .. } => "this tool".into(),
        Grant::DangerWord { word, app } => format!("\"{word}\" in {app}"),
    };
    Question { title, detail, always: Some(format!("{scope}, for this run")) }
}

/// The setting that would spare the question, to follow the mention of `--yes`.
pub(super) fn setting(grant: &Grant) -> &'static str {
    match grant {
        Grant::Read(_) | Grant::Write(_) | Grant::WriteInWorkspace => {
            ", or list the path in [safety] allow_paths"
        }
        Grant::Command(_) => ", or list the command in [safety] allow_commands",
        Grant::Remote { .. } | Grant::DangerWord { .. } => "",
    }
}

fn danger(operate: &Operate, grant: &Grant) -> String {
    match grant {
        Grant::DangerWord { word, app } => format!("Run steps in {app} that involve \"{word}\"?"),
        _ => format!("Run steps for: {}?", operate.intent),
    }
}

fn steps(operate: &Operate) -> String {
    let mut lines = vec![operate.intent.clone()];
    for (index, step) in operate.steps.iter().enumerate().skip(operate.index) {
        let hit = operate.triggers.as_ref().filter(|_| index == operate.index);
        let hit = hit.map(|name| format!("  (hits {name:?})")).unwrap_or_default();
        lines.push(format!("{}. {step}{hit}", index + 1));
    }
    lines.join("\n")
}
