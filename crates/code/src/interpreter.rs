//! The shell that runs a command line, in an environment where nothing waits for a person.

use std::path::Path;

use tokio::process::Command;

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

/// The command that runs `line` in `folder`.
pub(crate) fn command(line: &str, folder: &Path) -> Command {
    // Otherwise PowerShell reads and writes in the system's code page, such as GBK.
    const IN_UTF8: &str = "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); $ProgressPreference = 'SilentlyContinue'\n";
    let (programs, arguments) = match cfg!(windows) {
        true => (
            ["pwsh", "powershell"],
            vec![
                "-NoProfile".into(),
                "-NonInteractive".into(),
                // Otherwise PowerShell runs no scripts, and `npm` is a script. An administrator's policy still wins.
                "-ExecutionPolicy".into(),
                "RemoteSigned".into(),
                "-Command".into(),
                format!("{IN_UTF8}{line}"),
            ],
        ),
        false => (["bash", "sh"], vec!["-c".into(), line.to_owned()]),
    };
    let mut command =
        Command::new(which::which(programs[0]).unwrap_or_else(|_| programs[1].into()));
    command.args(arguments).current_dir(folder).envs(PLAIN_OUTPUT).envs(GIT_EDITORS);
    command.envs(EDITORS.map(|name| (name, "false")));
    command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")]);
    match cfg!(windows) {
        true => command.env("PYTHONIOENCODING", "utf-8"),
        // A pager starts only in a terminal, and a command has none on Windows.
        false => command.envs(PAGERS.map(|name| (name, "cat"))),
    };
    command
}
