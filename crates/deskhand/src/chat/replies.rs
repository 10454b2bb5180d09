//! Draws the result of a command, the help, and a conversation that is resumed.

use deskhand_model::Message;
use deskhand_session::{OpError, Reply, SkillCommand, Transcript, slash};
use deskhand_toolbox::{Event, localize, tr};

use crate::terminal::diff::Diff;
use crate::terminal::line::{Line, paint_wrapped};
use crate::terminal::markdown::Markdown;
use crate::terminal::{BOLD, DIM, PLAIN, RED, YELLOW, progress};

/// How many messages of a resumed conversation are shown again.
const REPLAYED_MESSAGES: usize = 20;
/// The width of the help's first column.
const USAGE_WIDTH: usize = 18;

pub fn result(result: &Result<Reply, OpError>, skills: &[SkillCommand], width: usize) -> String {
    match result {
        Ok(Reply::Done | Reply::Task(_) | Reply::Choices(_)) => String::new(),
        Ok(Reply::Report(text) | Reply::Rewound { report: text, .. }) => {
            paint_wrapped(PLAIN, &localize(text), width)
        }
        Ok(Reply::Note(text)) => paint_wrapped(DIM, &localize(text), width),
        Ok(Reply::List(items)) => paint_wrapped(PLAIN, &localize(&items.join("\n")), width),
        Ok(Reply::Changes(changes)) => {
            changes.iter().map(|(path, change)| whole_diff(path, &change.diff(), width)).collect()
        }
        Ok(Reply::Help) => help(skills, width),
        Err(OpError::Interrupted(text)) => paint_wrapped(YELLOW, &localize(text), width),
        Err(error) => paint_wrapped(RED, &localize(&error.to_string()), width),
    }
}

fn whole_diff(path: &str, unified: &str, width: usize) -> String {
    let diff = Diff::parse(unified);
    format!("{}\n{}", diff.heading(Line::new(BOLD, path)), diff.rows(width).collect::<String>())
}

fn help(skills: &[SkillCommand], width: usize) -> String {
    let entry = |usage: &str, text: &str| {
        let (usage, indent) =
            (Line::new(BOLD, usage.trim_end()), Line::new(PLAIN, &" ".repeat(USAGE_WIDTH)));
        let text = Line::new(PLAIN, text);
        match USAGE_WIDTH.checked_sub(usage.width()) {
            Some(gap @ 1..) => text.hang(&usage.with(PLAIN, &" ".repeat(gap)), &indent, width),
            _ => format!("{usage}\n{}", text.hang(&indent, &indent, width)),
        }
    };
    let commands: String = slash::commands()
        .iter()
        .map(|command| entry(&format!("/{} {}", command.name, command.arguments), &command.help))
        .collect();
    let skills: String =
        skills.iter().map(|skill| entry(&format!("/{}", skill.name), &skill.help)).collect();
    let keys = [
        ("!COMMAND", tr!("Run a command yourself. The model sees its output")),
        ("@FILE", tr!("Attach a file or a picture. Tab completes it")),
        ("Enter", tr!("Send. During a task, this steers it")),
        ("Esc", tr!("Interrupt")),
        ("Shift+Tab", tr!("Switch between the modes ask, auto and plan")),
        ("Alt+Enter, Ctrl+J", tr!("Start a new line")),
        ("Ctrl+V, Alt+V", tr!("Paste a picture")),
        ("Ctrl+R", tr!("Search what you have typed before")),
    ];
    let keys: String = keys.iter().map(|(key, text)| entry(key, text)).collect();
    format!("{commands}{skills}\n{keys}")
}

/// The last messages and the plan of `conversation`.
pub fn replay(conversation: &Transcript, width: usize) -> String {
    let one_row = |style, text: &str| format!("{}\n", Line::new(style, text).clip(width));
    let draw = |message: &Message| match message {
        Message::User(text, _) if text.starts_with("[The user ") => String::new(),
        Message::User(text, _) => {
            format!(
                "\n{}",
                one_row(BOLD, &format!("› {}", text.lines().next().unwrap_or_default()))
            )
        }
        Message::Assistant(reply) => {
            let calls = reply
                .calls
                .iter()
                .map(|call| one_row(DIM, &format!("● {} {}", call.name, call.arguments)));
            Markdown::render(reply.text.trim(), width) + &calls.collect::<String>()
        }
        Message::Results(_) => String::new(),
    };
    let first = conversation.messages.len().saturating_sub(REPLAYED_MESSAGES);
    let messages: String = conversation.messages[first..].iter().map(draw).collect();
    messages + &progress::lines(&Event::Plan { plan: conversation.plan.clone() })
}
