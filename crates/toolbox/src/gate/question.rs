//! The words in which the gate asks.

use std::time::Duration;

use similar::TextDiff;

use super::Grant;
use crate::effect::{Operate, Write};
use crate::{Effect, Question, Workspace};

pub(super) fn about(effect: Effect<'_>, grant: &Grant, workspace: &Workspace) -> Question {
    let (title, detail) = match effect {
        Effect::Read(read) => {
            (format!("Read {}, outside the workspace?", read.path.display()), String::new())
        }
        Effect::Write(write) => {
            let verb = if write.old.is_some() { "Change" } else { "Create" };
            (format!("{verb} {}?", workspace.show(&write.path)), diff(write))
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

fn diff(write: &Write) -> String {
    let old = write.old.as_deref().unwrap_or_default();
    if write.new.contains(&0) || old.contains(&0) {
        return format!("{} bytes that are not text", write.new.len());
    }
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(&write.new));
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&*old, &*new);
    diff.unified_diff().missing_newline_hint(false).to_string()
}
