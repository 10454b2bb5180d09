//! The slash commands: each one's name, arguments and help, and the operation that it stands for.

use deskhand_code::undo::Direction;
use deskhand_step::split_words;
use deskhand_toolbox::tr;

use crate::{Command, Op, OpError, SkillCommand};

/// A command that the user types after a `/`.
pub struct SlashCommand {
    /// The word after the slash.
    pub name: &'static str,
    /// The syntax of the arguments, or an empty string.
    pub arguments: &'static str,
    /// What the command does, in one line.
    pub help: String,
    /// Whether an editor should offer it. An editor has its own help, and opens and closes conversations itself.
    pub suits_editors: bool,
    /// Parses the arguments, or returns `None` if they do not fit.
    parse: fn(&str) -> Option<Op>,
}

/// Every slash command, in the order of the help.
pub fn commands() -> Vec<SlashCommand> {
    use Command::*;
    let command = |name, arguments, help, parse| SlashCommand {
        name,
        arguments,
        help,
        suits_editors: true,
        parse,
    };
    let not_in_editors = |command| SlashCommand { suits_editors: false, ..command };
    vec![
        not_in_editors(command("help", "", tr!("List the commands and keys"), |_| {
            Some(Op::Command(Help))
        })),
        command("model", "[NAME]", tr!("Pick another model"), |name| {
            optional(name, ListModels, SwitchModel)
        }),
        not_in_editors(command("new", "", tr!("Start a new conversation"), |rest| {
            bare(rest, SwitchConversation(None))
        })),
        not_in_editors(command(
            "resume",
            "[ID]",
            tr!("Pick an earlier conversation to go on with"),
            |id| optional(id, ListConversations, |id| SwitchConversation(Some(id))),
        )),
        not_in_editors(command(
            "rewind",
            "[N [files|chat]]",
            tr!("Go back to an earlier message, with or without its files"),
            parse_rewind,
        )),
        command("compact", "", tr!("Replace the conversation with a summary"), |rest| {
            bare(rest, Compact)
        }),
        command("undo", "", tr!("Take back what the last task changed"), |rest| {
            bare(rest, Reverse(Direction::Undo))
        }),
        command("redo", "", tr!("Take back the last undo"), |rest| {
            bare(rest, Reverse(Direction::Redo))
        }),
        command("diff", "", tr!("Show what the last task changed"), |rest| bare(rest, Diff)),
        command(
            "review",
            "[WHAT]",
            tr!("Have the latest changes reviewed, or what you name"),
            |what| Some(Op::Command(Review(what.into()))),
        ),
        command("init", "[WISHES]", tr!("Have an AGENTS.md written for this project"), |wishes| {
            Some(Op::Command(Init(wishes.into())))
        }),
        command("jobs", "[stop N]", tr!("List the background jobs, or stop one"), parse_jobs),
        command("memory", "[TEXT]", tr!("Show the standing instructions, or add one"), |text| {
            optional(text, ShowMemory, Remember)
        }),
        command(
            "rules",
            "[N]",
            tr!("List the commands that run unasked, or revoke one"),
            |number| optional(number, Rules(None), |number| Rules(Some(number))),
        ),
        command("mcp", "[SERVER]", tr!("Show the MCP servers, or what one offers"), |name| {
            optional(name, ListServers, ShowServer)
        }),
        command(
            "prompt",
            "[SERVER NAME KEY=VALUE…]",
            tr!("List the servers' prompts, or send one"),
            parse_prompt,
        ),
        command("scripts", "", tr!("List the saved scripts"), |rest| bare(rest, ListScripts)),
        command("script", "NAME [KEY=VALUE…]", tr!("Replay a script"), parse_script),
        command(
            "save",
            "NAME",
            tr!("Save this conversation's desktop steps as a script"),
            |name| (!name.is_empty()).then(|| Op::Command(SaveScript(name.into()))),
        ),
        command("skills", "[NAME TASK]", tr!("List the skills, or use one"), parse_skill),
        not_in_editors(command("quit", "", tr!("Leave"), |_| Some(Op::Shutdown))),
    ]
}

/// A command that takes no argument.
fn bare(rest: &str, command: Command) -> Option<Op> {
    rest.is_empty().then_some(Op::Command(command))
}

/// A command whose one argument may be left out.
fn optional(rest: &str, without: Command, with: fn(String) -> Command) -> Option<Op> {
    Some(Op::Command(if rest.is_empty() { without } else { with(rest.into()) }))
}

fn parse_rewind(rest: &str) -> Option<Op> {
    if rest.is_empty() {
        return Some(Op::Command(Command::ListRewindPoints));
    }
    let (number, scope) = first_word(rest);
    let with_files = match scope {
        "" => None,
        "files" => Some(true),
        "chat" => Some(false),
        _ => return None,
    };
    Some(Op::Command(Command::Rewind { number: number.parse().ok()?, with_files }))
}

fn parse_jobs(rest: &str) -> Option<Op> {
    Some(Op::Command(Command::Jobs(match first_word(rest) {
        ("", _) => None,
        ("stop", number) => Some(number.parse().ok()?),
        _ => return None,
    })))
}

fn parse_prompt(rest: &str) -> Option<Op> {
    Some(Op::Command(match split_words(rest)?.as_slice() {
        [server, name, arguments @ ..] => Command::RunPrompt {
            server: server.clone(),
            name: name.clone(),
            arguments: arguments.into(),
        },
        _ => Command::ListPrompts,
    }))
}

fn parse_script(rest: &str) -> Option<Op> {
    let mut words = split_words(rest)?.into_iter();
    let name = words.next()?;
    let params =
        words.map(|pair| pair.split_once('=').map(|(key, value)| (key.into(), value.into())));
    Some(Op::Command(Command::RunScript { name, params: params.collect::<Option<_>>()? }))
}

fn parse_skill(rest: &str) -> Option<Op> {
    Some(Op::Command(match first_word(rest) {
        ("", _) => Command::ListSkills,
        (name, task) => Command::UseSkill { name: name.into(), task: task.into() },
    }))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Whether `word` can follow a slash as a command. A path cannot.
fn is_name(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
}

/// Whether the skill called `name` can be typed as a command. A built-in command keeps its name.
pub(crate) fn is_free(name: &str) -> bool {
    let line = format!("/{name}");
    is_name(name) && command_in(&line).is_none()
}

/// Splits a line into a command's name and arguments.
fn split(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = first_word(line.trim().strip_prefix('/')?);
    let name = match name {
        "" => "help",
        "exit" => "quit",
        name => name,
    };
    is_name(name).then_some((name, rest))
}

fn command_in(line: &str) -> Option<SlashCommand> {
    let (name, _) = split(line)?;
    commands().into_iter().find(|command| command.name == name)
}

/// Whether `line` starts with a command that suits an editor, or with one of `skills`.
pub fn suits_editors(line: &str, skills: &[SkillCommand]) -> bool {
    let is_skill = |(name, _)| skills.iter().any(|skill| skill.name == name);
    command_in(line)
        .map_or_else(|| split(line).is_some_and(is_skill), |command| command.suits_editors)
}

/// The operation that `line` stands for, or `None` if it is a message. A name that is no command's is taken for a
/// skill's, and a line that starts with `!` is for the shell.
pub fn parse(line: &str) -> Option<Result<Op, OpError>> {
    // `![` starts a picture in Markdown.
    if let Some(command) = line.trim().strip_prefix('!').filter(|rest| !rest.starts_with('[')) {
        return Some(match command.trim() {
            "" => Err(OpError::Invalid(tr!("Put a command after the !, as in: !git status"))),
            command => Ok(Op::Command(Command::Shell(command.into()))),
        });
    }
    let (name, rest) = split(line)?;
    Some(match command_in(line) {
        Some(SlashCommand { arguments, parse, .. }) => parse(rest)
            .ok_or_else(|| OpError::Invalid(tr!("Usage: /{name} {arguments}", name, arguments))),
        None => Ok(Op::Command(Command::UseSkill { name: name.into(), task: rest.into() })),
    })
}

/// The commands and `skills` that `typed` is the start of, each with its slash and its help.
pub fn completions(typed: &str, skills: &[SkillCommand]) -> Vec<(String, String)> {
    let own = commands().into_iter().map(|command| (format!("/{}", command.name), command.help));
    let skills = skills.iter().map(|skill| (format!("/{}", skill.name), skill.help.clone()));
    own.chain(skills).filter(|(name, _)| !typed.is_empty() && name.starts_with(typed)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_a_command_a_mistake_or_a_message() {
        let params = vec![("name".into(), "Ann Lee".into())];
        for (line, op) in [
            (" /model  big ", Op::Command(Command::SwitchModel("big".into()))),
            ("/model", Op::Command(Command::ListModels)),
            (
                "/script greet 'name=Ann Lee'",
                Op::Command(Command::RunScript { name: "greet".into(), params }),
            ),
            ("/", Op::Command(Command::Help)),
            ("/exit", Op::Shutdown),
            (
                "/rewind 2  files",
                Op::Command(Command::Rewind { number: 2, with_files: Some(true) }),
            ),
            ("! ls -l", Op::Command(Command::Shell("ls -l".into()))),
            (
                "/fix-it a b",
                Op::Command(Command::UseSkill { name: "fix-it".into(), task: "a b".into() }),
            ),
        ] {
            assert_eq!(parse(line), Some(Ok(op)), "{line}");
        }
        for line in
            ["!", "/rewind x", "/jobs 1", "/undo all", "/save", "/script", "/script greet name"]
        {
            assert!(matches!(parse(line), Some(Err(OpError::Invalid(_)))), "{line}");
        }
        assert_eq!(["/etc/hosts is what?", "undo", "![a](b.png)"].map(parse), [None, None, None]);
    }

    #[test]
    fn only_the_start_of_a_command_is_completed() {
        let skills = [SkillCommand { name: "release".into(), help: String::new() }];
        let names =
            |typed| Vec::from_iter(completions(typed, &skills).into_iter().map(|(name, _)| name));
        assert_eq!(names("/re"), ["/resume", "/rewind", "/redo", "/review", "/release"]);
        assert!(names("re").is_empty() && names("/redo ").is_empty());
    }
}
