//! The shell that runs a command line, in an environment where nothing waits for a person.

use deskhand_toolbox::Rules;
use tokio::process::Command;

use crate::{Client, powershell};

/// Git runs its editors through a shell, with the file's name appended. These accept the file as it is.
const GIT_EDITORS: [(&str, &str); 2] = [
    ("GIT_EDITOR", "echo '[No editor opens here, so Git took the text as it was.]' >&2; :"),
    (
        "GIT_SEQUENCE_EDITOR",
        "echo '[No editor opens here, so the todo list is unchanged. Set GIT_SEQUENCE_EDITOR to a command that edits it.]' >&2; :",
    ),
];
/// For other programs the editor fails, since they would report success for an edit that was never made.
const EDITORS: [&str; 7] =
    ["EDITOR", "VISUAL", "GH_EDITOR", "HGEDITOR", "JJ_EDITOR", "KUBE_EDITOR", "SVN_EDITOR"];
const PAGERS: [&str; 8] = [
    "PAGER",
    "AWS_PAGER",
    "BAT_PAGER",
    "GH_PAGER",
    "GIT_PAGER",
    "MANPAGER",
    "PSQL_PAGER",
    "SYSTEMD_PAGER",
];
const PLAIN_OUTPUT: [(&str, &str); 2] = [("NO_COLOR", "1"), ("PYTHONUNBUFFERED", "1")];
/// These ask a program in a terminal to print lines, and not to draw.
pub(crate) const IN_TERMINAL: [(&str, &str); 3] =
    [("TERM", "dumb"), ("PYTHON_BASIC_REPL", "1"), ("NODE_NO_READLINE", "1")];

/// The command that runs `line` in the workspace, without the variables that `rules` withhold.
pub(crate) fn command(line: &str, author: Client, rules: &Rules) -> Command {
    let mut command = match cfg!(windows) {
        true => powershell::INSTALLED.command(line, author),
        false => {
            let mut shell = Command::new(which::which("bash").unwrap_or_else(|_| "sh".into()));
            // A pager starts only in a terminal, and a command has none on Windows.
            shell.args(["-c", line]).envs(PAGERS.map(|name| (name, "cat")));
            shell
        }
    };
    command.current_dir(rules.workspace().root()).envs(PLAIN_OUTPUT).envs(GIT_EDITORS);
    command.envs(EDITORS.map(|name| (name, "false")));
    command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")]);
    rules.withheld().iter().for_each(|name| _ = command.env_remove(name));
    command
}
