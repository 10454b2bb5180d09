//! Finds the files that a command line names, without running it.

use std::path::{Path, PathBuf};

use super::command::CommandLine;
use super::{Rules, paths};

/// Programs that change no file but those that they are given.
const FILE_UTILITIES: [&str; 19] = [
    "mv", "cp", "rm", "rmdir", "mkdir", "touch", "chmod", "ln", "tee", "cat", "echo", "printf",
    "ls", "head", "tail", "grep", "sleep", "test", "true",
];

/// The files that a command names.
#[derive(Debug)]
pub struct Footprint {
    /// Every path that a word of the command may refer to.
    pub paths: Vec<PathBuf>,
    /// Whether the command can change only `paths` and the files below them.
    pub is_complete: bool,
    /// Whether the command starts a background process.
    pub forks: bool,
}

impl Rules {
    /// The words of each command in `command`, if all of them run in the workspace's own folder.
    pub fn commands_in(&self, command: &str) -> Vec<Vec<String>> {
        let line = CommandLine::parse(command);
        let in_root =
            self.working_folder(&line).filter(|(folder, _)| folder == self.workspace().root());
        in_root.map(|(_, parts)| parts.to_vec()).unwrap_or_default()
    }

    /// The files that `command` names.
    pub fn footprint(&self, command: &str) -> Footprint {
        let (line, workspace) = (CommandLine::parse(command), self.workspace());
        // `rm` and `mv` act on a link itself, not on its target.
        let unfollowed = |word: &str| {
            let folder = Path::new(word).parent()?.to_str()?;
            let name = Path::new(word).file_name()?;
            Some(workspace.resolve(folder).ok()?.join(name))
        };
        let meant =
            |word| paths::candidates(word, ".", workspace).into_iter().chain(unfollowed(word));
        let mut paths: Vec<_> = line.arguments().flat_map(meant).collect();
        paths.sort();
        paths.dedup();
        let is_utility = |part: &Vec<String>| {
            part.first().is_some_and(|first| FILE_UTILITIES.contains(&&**first))
        };
        let is_literal = !command.contains(['$', '`', '{']) && (line.is_plain || !cfg!(windows));
        Footprint {
            paths,
            is_complete: is_literal && line.parts.iter().all(is_utility),
            forks: line.forks,
        }
    }
}
