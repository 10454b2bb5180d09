//! Keeps Git from printing a file that the rules forbid reading.
//!
//! The gate checks the paths in a command's arguments, but `git diff`, `show` and `log -p` find files by themselves. So
//! Git is first asked which files such a command would print.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use deskhand_toolbox::{Code, Repository, Rules, ToolError, has_plain_repository};
use tokio::process::Command;

const LISTING_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_NAMED: usize = 8;
/// Flags that make Git print file contents. `SUMMARY_FLAGS` make it print a summary instead.
const PATCH_FLAGS: [&str; 7] =
    ["--patch", "--unified", "--word-diff", "--color-words", "--check", "--cc", "--binary"];
const SUMMARY_FLAGS: [&str; 9] = [
    "-s",
    "--no-patch",
    "--quiet",
    "--stat",
    "--shortstat",
    "--numstat",
    "--name-only",
    "--name-status",
    "--summary",
];
/// Flags that would garble the list of files, or redirect it.
const LAYOUT_FLAGS: [&str; 5] = ["--check", "--graph", "--output", "--relative", "--line-prefix"];

/// Builds a `git` command that runs no program chosen by the repository, and does not update the index.
pub(crate) fn command(folder: &Path) -> std::process::Command {
    let mut git = std::process::Command::new("git");
    git.args(["-c", "core.fsmonitor=false"])
        .current_dir(folder)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .stdin(Stdio::null());
    // A command that nobody approved may have put its own `git` in a folder such as `.venv/bin`.
    let all: Vec<_> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let is_project = std::env::home_dir().is_none_or(|home| !home.starts_with(folder));
    let is_outside =
        |path: &&PathBuf| path.is_absolute() && !(is_project && path.starts_with(folder));
    if !all.iter().all(|path| is_outside(&path)) {
        git.envs(std::env::join_paths(all.iter().filter(is_outside)).map(|path| ("PATH", path)));
    }
    git
}

fn is_one_of(word: &str, flags: &[&str]) -> bool {
    flags.contains(&word.split('=').next().unwrap_or(word))
}

fn prints_contents(verb: &str, options: &[String]) -> bool {
    let is_short = |word: &str| word.starts_with('-') && !word.starts_with("--");
    let asks_for_lines = options.iter().any(|word| {
        is_one_of(word, &PATCH_FLAGS) || (is_short(word) && word.contains(['p', 'u', 'U']))
    });
    match verb {
        "diff" | "show" => {
            asks_for_lines || !options.iter().any(|word| is_one_of(word, &SUMMARY_FLAGS))
        }
        "log" => asks_for_lines,
        _ => false,
    }
}

/// Refuses `line` if Git would print a protected or denied file for it.
pub(crate) async fn check(line: &str, rules: &Rules) -> Result<(), ToolError> {
    for words in rules.commands_in(line) {
        let words: Vec<_> = words.into_iter().filter(|word| word != "--no-pager").collect();
        let [program, verb, rest @ ..] = words.as_slice() else { continue };
        let (options, paths) =
            rest.split_at(rest.iter().position(|word| word == "--").unwrap_or(rest.len()));
        let is_shown = verb == "show" && options.iter().any(|word| !word.starts_with('-'));
        if program == "git" && verb == "blame" {
            // The file may have been deleted, in which case the gate could judge it only by its name.
            let root = rules.workspace().root();
            if let Some(file) = rest.iter().find(|word| rules.refuses_history_of(&root.join(word)))
            {
                let why = format!("{file} may hold secrets, or is denied in the user's settings.");
                return Err(ToolError::new(Code::PolicyDenied, why));
            }
        }
        if program != "git"
            || !(is_shown || prints_contents(verb, options))
            || !has_plain_repository(rules.workspace().root())
        {
            continue;
        }
        match refused_files(verb, options, paths, rules).await {
            Ok(files) if files.is_empty() => {}
            Ok(files) => return Err(refusal(&files)),
            // An earlier command on the same line may create the commit that this command names.
            Err(_) if !rules.only_reads(line) => {}
            Err(why) => return Err(ToolError::new(Code::ActionFailed, why)),
        }
    }
    Ok(())
}

fn refusal(files: &[String]) -> ToolError {
    let files = &files[..files.len().min(MAX_NAMED)];
    let without: String = files.iter().map(|file| format!(" ':/!{file}'")).collect();
    let why = format!(
        "Git would print {}, which may hold secrets or is denied in the user's settings. To see the rest, end the command with: --{without}",
        files.join(", ")
    );
    ToolError::new(Code::PolicyDenied, why)
}

async fn run_git<'a>(
    root: &Path,
    words: impl IntoIterator<Item = &'a str>,
) -> Result<String, String> {
    let mut git = Command::from(command(root));
    let listed =
        tokio::time::timeout(LISTING_TIMEOUT, git.args(words).kill_on_drop(true).output()).await;
    let listed = listed.map_err(
        |_| "Git takes too long to list the files that this would print. Limit it, as with -n.",
    )?;
    match listed.map_err(|error| format!("Cannot run Git: {error}."))? {
        // With --exit-code, 1 means that there are differences.
        output if matches!(output.status.code(), Some(0 | 1)) => {
            Ok(String::from_utf8_lossy(&output.stdout).into())
        }
        output => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// Runs the Git command with flags that make it list only the names of its files.
///
/// These flags must follow the user's flags and precede any path. Only Git knows which of the last arguments are paths,
/// so the flags move towards the front until Git accepts them.
async fn list_files(
    root: &Path,
    verb: &str,
    options: &[&str],
    paths: &[String],
) -> Result<String, String> {
    let flags = ["--name-status", "-z", "--no-relative", "--ignore-submodules=dirty", "--format="];
    let flags = &flags[..flags.len() - usize::from(verb == "diff")];
    let mut at = options.len();
    loop {
        let words = [&[verb], &options[..at], flags, &options[at..]].concat();
        match run_git(root, words.into_iter().chain(paths.iter().map(String::as_str))).await {
            Err(why) if why.contains("--name-status") && at > 0 => at -= 1,
            listed => return listed,
        }
    }
}

/// Returns the files that the argument `word` names as `COMMIT:PATH`. Fails for an object whose files have no names.
async fn stored_files(root: &Path, verb: &str, word: &str) -> Result<Vec<String>, String> {
    let mut names = Vec::new();
    for object in word.split("..").filter(|object| !word.starts_with('-') && !object.is_empty()) {
        let kind = run_git(root, ["cat-file", "-t", object.trim_start_matches('.')]).await;
        match (kind.as_deref().map(str::trim), object.split_once(':')) {
            (Ok("blob"), Some((_, path))) => {
                // `:2:PATH` names a stage of the index.
                let staged =
                    ["0:", "1:", "2:", "3:"].iter().find_map(|stage| path.strip_prefix(stage));
                names.push(staged.unwrap_or(path).trim_start_matches(':').to_owned());
            }
            (Ok("blob"), None) => {
                return Err(format!("{object} is a file with no name. Name it as COMMIT:PATH."));
            }
            (Ok("tree"), _) if verb == "diff" => {
                return Err(format!(
                    "{object} is a folder. Compare commits, and put the folder after --."
                ));
            }
            _ => {}
        }
    }
    Ok(names)
}

/// Returns the protected or denied files that the command would print, relative to the repository's root.
async fn refused_files(
    verb: &str,
    options: &[String],
    paths: &[String],
    rules: &Rules,
) -> Result<Vec<String>, String> {
    let root = rules.workspace().root();
    let mut names = Vec::new();
    let mut kept = Vec::new();
    for word in options.iter().map(String::as_str) {
        let files = stored_files(root, verb, word).await?;
        if files.is_empty() && !is_one_of(word, &SUMMARY_FLAGS) && !is_one_of(word, &LAYOUT_FLAGS) {
            kept.push(word);
        }
        names.extend(files);
    }
    if (names.is_empty() || kept.iter().any(|word| !word.starts_with('-')))
        && prints_contents(verb, options)
    {
        let listed = list_files(root, verb, &kept, paths).await?;
        names.extend(listed.split('\0').map(|name| name.trim_start_matches('\n').to_owned()));
    }
    let top = Repository::top_above(root).unwrap_or(root);
    let is_refused = |name: &String| {
        let start = if name.starts_with("./") { root } else { top };
        rules.refuses_history_of(&start.join(name.trim_start_matches("./")))
    };
    names.sort();
    names.dedup();
    Ok(names.into_iter().filter(is_refused).collect())
}
