//! Says in plain words, and in the user's language, what a hint does. The words name the control, since healing
//! searches by them.

use deskhand_step::{Action, Click, Direction, Name, Query, Step, Target, without_access_key};
use deskhand_toolbox::{abridge, one_line, tr};

use crate::format::{Block, Commit, Condition, Hint};

const MAX_SUBJECT_CHARS: usize = 60;

/// A sentence for a step that acts on the element called `subject`. It leaves out the text that the step enters.
pub(crate) fn describe(action: &Action, subject: &str) -> String {
    let what = quoted(subject).unwrap_or_else(|| match action {
        Action::Click(..) => tr!("there"),
        Action::Set(_, value) if !is_switch(value) => tr!("the field"),
        Action::Export(..) => tr!("the table"),
        _ => tr!("it"),
    });
    match action {
        Action::Open(app) => tr!("Open {app}.", app),
        Action::Focus(app) => tr!("Go to {app}.", app),
        Action::Close(_) => tr!("Close the window."),
        Action::Click(Click::Single, ..) => tr!("Click {what}.", what),
        Action::Click(Click::Double, ..) => tr!("Double-click {what}.", what),
        Action::Click(Click::Right, ..) => tr!("Right-click {what}.", what),
        Action::Set(_, value) if value == "on" => tr!("Switch {what} on.", what),
        Action::Set(_, value) if value == "off" => tr!("Switch {what} off.", what),
        Action::Set(..) => tr!("Fill in {what}.", what),
        Action::Type(..) => tr!("Type."),
        Action::Key(_, chords) => {
            let keys: Vec<_> = chords.iter().map(ToString::to_string).collect();
            tr!("Press {keys}.", keys = keys.join(", "))
        }
        Action::Scroll(_, direction, _) => scroll(*direction),
        Action::Hover(_) => tr!("Point at {what}.", what),
        Action::Select(..) => tr!("Select {what}.", what),
        Action::Expand(_) => tr!("Expand {what}.", what),
        Action::Collapse(_) => tr!("Collapse {what}.", what),
        Action::Drag(..) => tr!("Drag {what}.", what),
        Action::Export(..) => tr!("Export {what}.", what),
        Action::Window(_) => tr!("Arrange the window."),
        Action::Secret(..) => tr!("Enter the password."),
        Action::Eval(_) => tr!("Run JavaScript in the page."),
        Action::Handover(_) => tr!("Wait for the user."),
        Action::Clipboard(_) => tr!("Use the clipboard."),
        Action::Wait(_) => tr!("Wait."),
        Action::Expect(of, value) | Action::ExpectNew(of, value) => match value.as_deref() {
            None => tr!("Wait until {what} appears.", what = called(of)),
            Some("") => tr!("Wait until {what} is empty.", what = called(of)),
            Some(text) => tr!("Wait until {what} shows {text}.", what = called(of), text),
        },
        Action::ExpectGone(of, _) => tr!("Wait until {what} is gone.", what = called(of)),
    }
}

/// A sentence for a step, which calls its element as its target does.
pub fn describe_step(step: &Step) -> String {
    let subject = match step.action.targets().first() {
        Some(Target::Element(query)) => name_in(query),
        _ => String::new(),
    };
    let sentence = describe(&step.action, &subject);
    if step.optional { tr!("Only if needed: {sentence}", sentence) } else { sentence }
}

pub(crate) fn describe_hint(hint: &Hint) -> String {
    match hint {
        Hint::Step(step) => describe_step(step),
        Hint::Wheel(direction) => scroll(*direction),
        Hint::Run(name, _) => tr!("Run the script {name}.", name),
        Hint::Shell(command) | Hint::Output(_, command) => {
            tr!("Run the command {command}", command = abridge(command, 200))
        }
        Hint::Read(of, name) => tr!("Read {what}, and call it {name}.", what = called(of), name),
        Hint::Snapshot(snapshot) => tr!("Compare with the picture {name}.", name = snapshot.name),
        Hint::Screenshot(_) => tr!("Save a picture."),
        Hint::Commit(Commit::Never) => tr!("This script stores nothing."),
        Hint::Commit(_) => tr!("This stores the row."),
        Hint::Call(call) => tr!("Call the tool {tool}.", tool = call.tool),
        Hint::Skip(reason) => tr!("Skip this row: {reason}", reason),
        Hint::Fail(reason) => tr!("Stop with an error: {reason}", reason),
        Hint::Verdict { is_stored: true } => tr!("Count the row as stored."),
        Hint::Verdict { is_stored: false } => tr!("Count the row as not stored."),
        Hint::Block(Block::If(condition)) => tr!("If {condition}:", condition = clause(condition)),
        Hint::Block(Block::IfNot(condition)) => {
            tr!("Unless {condition}:", condition = clause(condition))
        }
        Hint::Block(Block::While(condition)) => {
            tr!("While {condition}:", condition = clause(condition))
        }
        Hint::Block(Block::Else) => tr!("Otherwise:"),
        Hint::Block(Block::ForEach(name, source)) => {
            tr!("For each {name} in {source}:", name, source)
        }
        Hint::Block(Block::Retry(count)) => tr!("Try again up to {count} times:", count),
    }
}

/// Whether `value` only ticks or clears a box.
pub(crate) fn is_switch(value: &str) -> bool {
    matches!(value, "on" | "off")
}

fn clause(condition: &Condition) -> String {
    match condition {
        Condition::Shows(of, None) => tr!("{what} is there", what = called(of)),
        Condition::Shows(of, Some(text)) => tr!("{what} shows {text}", what = called(of), text),
        Condition::Compare(..) => condition.to_string(),
    }
}

fn scroll(direction: Direction) -> String {
    match direction {
        Direction::Up => tr!("Scroll up."),
        Direction::Down => tr!("Scroll down."),
        Direction::Left => tr!("Scroll left."),
        Direction::Right => tr!("Scroll right."),
    }
}

fn name_in(query: &Query) -> String {
    query.innermost().name.as_ref().map(Name::text).unwrap_or_default()
}

fn called(query: &Query) -> String {
    quoted(&name_in(query)).unwrap_or_else(|| tr!("it"))
}

fn quoted(subject: &str) -> Option<String> {
    let name =
        abridge(without_access_key(subject.trim_end_matches([':', '：'])), MAX_SUBJECT_CHARS);
    (!name.is_empty()).then(|| tr!("\"{name}\"", name))
}

/// `text` on one line, with nothing in it that would be read as a hint or a code block.
pub(crate) fn plain(text: &str) -> String {
    one_line(text).replace('[', "(").replace(']', ")").replace('`', "'")
}
