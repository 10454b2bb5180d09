//! The text of the gate's approval prompts.

use super::fetch::site_of;
use super::{Grant, Rule, Rules};
use crate::effect::{Confinement, Operate, Remote};
use crate::{Effect, Question, tr};

pub(super) fn about(effect: Effect<'_>, grant: &Grant, rules: &Rules) -> Question {
    let mut change = None;
    let (title, detail) = match effect {
        Effect::Read(read) => {
            (tr!("Read {path}, outside the workspace?", path = read.path.display()), String::new())
        }
        Effect::Write(write) => {
            let path = rules.workspace().show(&write.path);
            let title = if write.old.is_some() {
                tr!("Change {path}?", path)
            } else {
                tr!("Create {path}?", path)
            };
            (title, change.insert(write.change()).diff())
        }
        Effect::Run(run) if run.confinement == (Confinement::Lifted { is_retry: true }) => (
            tr!(
                "The sandbox seems to have blocked this command. Run all of it again, outside the sandbox?"
            ),
            run.command.clone(),
        ),
        Effect::Run(run) if run.leaves_sandbox() => (
            tr!("Run this command outside the sandbox, with the network and all your files?"),
            run.command.clone(),
        ),
        Effect::Run(run) => (tr!("Run this command?"), run.command.clone()),
        Effect::Input(input) => (
            tr!(
                "Type this into job {job}, which runs {command}?",
                job = input.job,
                command = crate::abridge(&input.command.replace('\n', " "), 60)
            ),
            with_named_keys(input.lines().trim_end_matches('\n')),
        ),
        Effect::Fetch(fetch) => {
            (tr!("Fetch from {site}?", site = site_of(&fetch.url)), fetch.url.to_string())
        }
        Effect::Look(look) => (tr!("Look at {app}?", app = look.app.join(", ")), String::new()),
        Effect::Operate(operate) => (danger(grant), steps(operate)),
        Effect::Remote(Remote { server, tool, arguments, .. }) => {
            (tr!("Call {tool} on the MCP server {server}?", tool, server), format!("{arguments:#}"))
        }
    };
    let detail = match grant {
        Grant::Template(step) => tr!(
            "A yes covers this step of the script, with any values:\n{step}\nThis time it is:\n{detail}",
            step,
            detail
        ),
        _ => detail,
    };
    let on_desktop = matches!(effect, Effect::Operate(_));
    Question {
        title,
        detail,
        always: always(grant, rules),
        change: change.map(Into::into),
        on_desktop,
    }
}

fn always(grant: &Grant, rules: &Rules) -> Option<String> {
    let scope = match grant {
        Grant::Read(_) => tr!("reading this path"),
        Grant::Write(_) => tr!("writing this file"),
        Grant::WriteInWorkspace => tr!("writing in the workspace"),
        Grant::Input(_) => tr!("typing into this job"),
        Grant::Site(_) => tr!("this host"),
        Grant::Remote { .. } => tr!("this tool"),
        Grant::DangerWord { word, app } => tr!("\"{word}\" in {app}", word, app),
        Grant::Command(command) => {
            return Some(match rules.rule_for(command) {
                Rule::Line(_) => tr!("this very line, in this project"),
                start => tr!("{start}, in this project", start),
            });
        }
        // A plain yes to a script's step already lasts for the script's run.
        Grant::Template(_) => return None,
        Grant::Unconfined(_) | Grant::Terminal(_) => return None,
    };
    Some(tr!("{scope}, for this run", scope))
}

/// A hint at the setting that would avoid the prompt. It follows the mention of `--yes` in the error.
pub(super) fn setting(grant: &Grant) -> &'static str {
    match grant {
        Grant::Read(_) | Grant::Write(_) | Grant::WriteInWorkspace => {
            ", or list the path in [safety] allow_paths"
        }
        Grant::Command(_) | Grant::Terminal(_) => {
            ", or list the command in [safety] allow_commands"
        }
        Grant::Site(_) => ", or list the host in [safety] allow_hosts",
        Grant::Remote { .. }
        | Grant::Input(_)
        | Grant::DangerWord { .. }
        | Grant::Unconfined(_)
        | Grant::Template(_) => "",
    }
}

/// Spells out the control characters in `text`, such as `^D`.
fn with_named_keys(text: &str) -> String {
    let named = |key: char| match u8::try_from(key) {
        Ok(byte) if byte.is_ascii_control() && key != '\n' => {
            format!("^{}", char::from(byte ^ 0x40))
        }
        _ => key.into(),
    };
    if text.is_empty() { "[Enter]".into() } else { text.chars().map(named).collect() }
}

fn danger(grant: &Grant) -> String {
    match grant {
        Grant::DangerWord { word, app } => {
            tr!("Run steps in {app} that involve \"{word}\"?", app, word)
        }
        _ => tr!("Send this to a terminal, which runs it as a command?"),
    }
}

fn steps(operate: &Operate) -> String {
    let mut lines = vec![operate.intent.clone()];
    for (index, step) in operate.steps.iter().enumerate().skip(operate.index) {
        let hit = operate.trigger.as_ref().filter(|_| index == operate.index).map(|hit| &hit.name);
        let hit =
            hit.map(|name| tr!("  (hits {name})", name = format!("{name:?}"))).unwrap_or_default();
        lines.push(format!("{}. {step}{hit}", index + 1));
    }
    let question = operate.trigger.as_ref().and_then(|trigger| trigger.question.as_deref());
    let question = question.map(|words| crate::abridge(words.replace('\n', " ").trim(), 200));
    lines.splice(1..1, question.map(|words| tr!("The app asks: {words}", words)));
    lines.join("\n")
}
