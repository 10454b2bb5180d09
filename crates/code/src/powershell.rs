//! PowerShell, which runs the commands on Windows. Nothing here needs Windows, so it is tested with version 7 anywhere.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tokio::process::Command;

use crate::Client;

/// Otherwise PowerShell reads and prints in the system's code page, such as GBK. A policy may forbid the change.
const IN_UTF8: &str = "$ProgressPreference = 'SilentlyContinue'; try { $OutputEncoding = [Console]::InputEncoding = \
    [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}";
/// Otherwise version 5.1 writes UTF-16 with `>` and ASCII with `Export-Csv`, and reads files in the code page.
const FILES_IN_UTF8: &str = "; $PSDefaultParameterValues['*:Encoding'] = 'utf8'";
/// PowerShell exits with 1 for every failure. This gives a program's own status, and 127 for an unknown command.
///
/// Version 5.1 also counts it as a failure if a program prints to a redirected error stream, which is a `RemoteException`.
/// `exit` would lose a table that is not printed yet. No quote may stand here, since it would close one of the line's.
const EXIT_STATUS: &str = "\n\n;if (-not $?) { try { $host.SetShouldExit($(\
    if ($LASTEXITCODE) { $LASTEXITCODE } \
    elseif ($Error[0].Exception -is [Management.Automation.CommandNotFoundException]) { 127 } \
    elseif ($Error[0].Exception -is [Management.Automation.RemoteException]) { 0 } \
    else { 1 })) } catch { exit 1 } }";

/// What is said of a failure with no output. Version 7 prints no error for a line that ends too early.
pub(crate) const SILENT_FAILURE: &str =
    "[It printed nothing. PowerShell also does that if a quote or a bracket is not closed.]";

/// The newest PowerShell of this machine.
pub(crate) static INSTALLED: LazyLock<PowerShell> = LazyLock::new(|| {
    let below = |variable, path| Some(PathBuf::from(std::env::var_os(variable)?).join(path));
    let existing = |variable, path| below(variable, path).filter(|path| path.is_file());
    match which::which("pwsh").ok().or_else(|| existing("ProgramFiles", r"PowerShell\7\pwsh.exe")) {
        Some(program) => PowerShell { program, is_version_5: false },
        None => PowerShell {
            program: existing("SystemRoot", r"System32\WindowsPowerShell\v1.0\powershell.exe")
                .unwrap_or_else(|| "powershell".into()),
            is_version_5: true,
        },
    }
});

pub(crate) struct PowerShell {
    program: PathBuf,
    /// Whether it is the one that comes with Windows.
    is_version_5: bool,
}

impl PowerShell {
    /// The description of the tool `shell`.
    pub(crate) fn description(&self) -> &'static str {
        match self.is_version_5 {
            true => {
                "Run a command in the workspace, in a new Windows PowerShell 5.1. It has no && or ||, and drops a \" inside a program's argument."
            }
            false => "Run a command in the workspace, in a new PowerShell 7.",
        }
    }

    /// The command that runs `line`. A user's own line keeps the file encodings that it was written for.
    pub(crate) fn command(&self, line: &str, author: Client) -> Command {
        let files = if self.is_version_5 && author == Client::Model { FILES_IN_UTF8 } else { "" };
        let mut command = Command::new(&self.program);
        command
            .args(["-NoProfile", "-NonInteractive"])
            // Otherwise PowerShell runs no scripts, and `npm` is a script. An administrator's policy still wins.
            .args(["-ExecutionPolicy", "RemoteSigned"])
            .args(["-Command", &format!("{IN_UTF8}{files}\n{line}{EXIT_STATUS}")])
            .env("PYTHONIOENCODING", "utf-8");
        command
    }
}

/// Puts a byte order mark before the `new` content of a script, if that gets its first character beyond ASCII. Version
/// 5.1 reads a script with no mark in the system's code page.
pub(crate) fn mark_script(path: &Path, old: &[u8], new: &mut Vec<u8>) {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let extension = path.extension().unwrap_or_default();
    let is_script = ["ps1", "psm1", "psd1"].iter().any(|own| extension.eq_ignore_ascii_case(own));
    if is_script && old.is_ascii() && !new.is_ascii() && !new.starts_with(MARK) {
        new.splice(..0, MARK.iter().copied());
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};

    use super::*;

    /// Runs `line` in version 7, with what is added for version 5.1. Returns its exit status and all that it printed.
    async fn run(line: &str, folder: &Path) -> (i32, String) {
        let shell = PowerShell { program: "pwsh".into(), is_version_5: true };
        let mut input = tempfile::tempfile().unwrap();
        input.write_all("输入\n".as_bytes()).and_then(|()| input.rewind()).unwrap();
        let mut command = shell.command(line, Client::Model);
        // Elsewhere than on Windows, the locale stands in for a code page that lacks Chinese.
        command
            .current_dir(folder)
            .env_remove("LC_ALL")
            .env("LANG", "en_US.ISO-8859-1")
            .env("NO_COLOR", "1");
        let output = command.stdin(input).output().await.expect("scripts/test installs pwsh");
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), printed.replace('\r', ""))
    }

    #[tokio::test]
    async fn real_powershell_gives_the_exit_status_of_what_ran_last() {
        let program = if cfg!(windows) { "cmd /c" } else { "sh -c" };
        for (line, status, part) in [
            ("[pscustomobject]@{Amount=42}; PROGRAM 'exit 3'", 3, "42"),
            ("PROGRAM 'exit 3' | Select-Object -Last 1 # a comment", 3, ""),
            ("PROGRAM 'exit 3'; 'fine'", 0, "fine"),
            ("PROGRAM 'exit 0'; Get-Item missing.txt", 1, "missing.txt"),
            ("no-such-program", 127, "no-such-program"),
            ("throw '失败'", 1, "失败"),
            ("exit 9", 9, ""),
        ] {
            let (own, printed) = run(&line.replace("PROGRAM", program), Path::new(".")).await;
            assert!(own == status && printed.contains(part), "{line}: {own}, {printed}");
        }
    }

    #[tokio::test]
    async fn real_powershell_runs_nothing_of_an_unfinished_line() {
        let folder = tempfile::tempdir().unwrap();
        for line in ["New-Item a 'b", "New-Item a |"] {
            assert_eq!(run(line, folder.path()).await.0, 1, "{line}");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }

    #[tokio::test]
    async fn real_powershell_keeps_chinese_and_quotes_in_streams_and_files() {
        let folder = tempfile::tempdir().unwrap();
        let line =
            r#"'你好 "a" \"b\\' > '文 件.txt'; Get-Content '文 件.txt'; [Console]::In.ReadLine()"#;
        let text = r#"你好 "a" \"b\\"#;
        assert_eq!(run(line, folder.path()).await, (0, format!("{text}\n输入\n")));
        let stored = std::fs::read_to_string(folder.path().join("文 件.txt")).unwrap();
        assert_eq!(stored.trim_end(), text);
    }

    #[test]
    fn a_script_is_marked_when_it_first_needs_it() {
        for (name, old, new, is_marked) in [
            ("a.PS1", "", "'你'", true),
            ("a.psm1", "'a'", "'你'", true),
            ("a.ps1", "", "'a'", false),
            ("a.ps1", "'我'", "'你'", false),
            ("a.ps1", "", "\u{feff}'你'", false),
            ("a.txt", "", "'你'", false),
        ] {
            let mut bytes = new.as_bytes().to_vec();
            mark_script(Path::new(name), old.as_bytes(), &mut bytes);
            let mark = if is_marked { "\u{feff}" } else { "" };
            assert_eq!(String::from_utf8(bytes).unwrap(), format!("{mark}{new}"));
        }
    }
}
