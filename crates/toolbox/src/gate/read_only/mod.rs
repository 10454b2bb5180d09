//! The commands that need no approval by default, because they only read the workspace.
//!
//! A command is known by its program and judged by its flags, and anything that is not listed rules it out.

mod arguments;
mod programs;
mod search;
mod wildcards;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use arguments::Arguments;
use programs::{Operands, Program};
use regex::Regex;

use super::Rules;
use super::command::CommandLine;
use super::repository::has_plain_repository;

/// The words of `find` that change nothing: those that stand alone, and those that take a value.
const FIND_SWITCHES: &str =
    "( ) ! -not -o -or -a -and -print -print0 -prune -quit -ls -empty -executable -depth -xdev";
const FIND_TESTS: &str = "-name -iname -path -ipath -wholename -regex -iregex -type -maxdepth -mindepth -size -mtime -mmin -perm -printf";

/// A command that only reads files of the workspace.
pub(super) struct Reading {
    program: &'static Program,
    arguments: Arguments,
    /// The folder that it runs in.
    folder: PathBuf,
    /// The files and folders that it is given, resolved.
    paths: Vec<PathBuf>,
}

impl Rules {
    /// Whether `command` consists only of known commands that change nothing.
    pub fn only_reads(&self, command: &str) -> bool {
        let line = CommandLine::parse(command);
        line.is_plain && self.readings(&line).all(|(_, reading)| reading.is_some())
    }

    /// Each part of `line` that does more than read what the rules allow.
    pub(super) fn parts_beyond_reading<'a>(
        &self,
        line: &'a CommandLine,
    ) -> impl Iterator<Item = &'a [String]> {
        let is_harmless = |reading: &Reading| reading.prints_nothing_refused(self);
        self.readings(line)
            .filter(move |(_, reading)| !reading.as_ref().is_some_and(is_harmless))
            .map(|(part, _)| part)
    }

    /// The folder of the workspace that all of `line` runs in, and the parts that follow the `cd` to it.
    pub(super) fn working_folder<'a>(
        &self,
        line: &'a CommandLine,
    ) -> Option<(PathBuf, &'a [Vec<String>])> {
        let workspace = self.workspace();
        match (&line.folders().collect::<Vec<_>>()[..], &line.parts[..]) {
            ([], parts) => Some((workspace.root().into(), parts)),
            ([target], [first, rest @ ..]) if line.begins_with_cd && first.len() == 2 => {
                // A shell takes these otherwise than as a plain path.
                let is_plain = !(target.contains("..")
                    || target.contains(['*', '?', '[', '~'])
                    || target.starts_with('-'))
                    && std::env::var_os("CDPATH").is_none();
                let folder = workspace
                    .resolve(target)
                    .ok()
                    .filter(|folder| is_plain && workspace.contains(folder))?;
                folder.read_dir().is_ok().then_some((folder, rest))
            }
            _ => None,
        }
    }

    fn readings<'a>(
        &self,
        line: &'a CommandLine,
    ) -> impl Iterator<Item = (&'a [String], Option<Reading>)> {
        let (folder, parts) = self.working_folder(line).unzip();
        parts.unwrap_or(&line.parts).iter().map(move |part| {
            (
                &part[..],
                folder
                    .as_ref()
                    .and_then(|folder| Reading::of(part, line.has_wildcard, folder, self)),
            )
        })
    }
}

impl Reading {
    fn of(words: &[String], has_wildcard: bool, folder: &Path, rules: &Rules) -> Option<Self> {
        let workspace = rules.workspace();
        let (program, rest) = Program::starting(words).filter(|_| workspace.contains(folder))?;
        let arguments = match program.operands {
            Operands::FindExpression => find_arguments(rest)?,
            _ => Arguments::parse(rest, program)?,
        };
        let named = path_operands(program, &arguments)?;
        // Git's output is checked for protected files only from the workspace's own folder.
        if program.is_git() && !(folder == workspace.root() && has_plain_repository(folder)) {
            return None;
        }
        let mut meant = named.to_vec();
        for word in rest.iter().filter(|word| has_wildcard && word.contains(['*', '?', '['])) {
            // A match could pass for a flag, or shift the other words, so only a list of files may have one.
            let found = wildcards::expand(word, folder)?;
            let count = |words: &[String]| words.iter().filter(|other| *other == word).count();
            let is_path = program.takes_wildcards() && count(named) == count(rest);
            if found.iter().any(|name| !is_path || name.starts_with('-')) {
                return None;
            }
            meant.extend(found);
        }
        let resolve = |word: &String| {
            // In PowerShell, `env:` and similar prefixes are drives.
            let is_special = word.starts_with('~') || (cfg!(windows) && word.contains(':'));
            let path =
                workspace.resolve(folder.join(word).to_str().filter(|_| !is_special)?).ok()?;
            workspace.contains(&path).then_some(path)
        };
        let paths = meant.iter().map(resolve).collect::<Option<_>>()?;
        Some(Self { program, arguments, folder: folder.into(), paths })
    }

    fn prints_nothing_refused(&self, rules: &Rules) -> bool {
        let is_allowed = |path: &PathBuf| !path.exists() || rules.check_path(path).is_ok();
        let mut files = match self.program.name {
            "rg" if self.arguments.has(&["files"]) => return true,
            "rg" => search::by_ripgrep(self),
            "grep" | "egrep" if self.arguments.has(&["r", "recursive"]) => search::by_grep(self),
            // Any other operand is a commit, or a pattern of Git's own.
            "git grep" if !self.paths.iter().all(|path| path.exists()) => None,
            "git grep" => search::by_grep(self),
            // It prints each address, with the login in it.
            "git remote" => Some(search::only(
                super::Repository::containing(&self.folder)
                    .map(|repository| repository.data().join("config")),
            )),
            "diff" if self.paths.iter().any(|path| path.is_dir()) => None,
            _ => Some(search::only(None)),
        };
        self.paths.iter().all(is_allowed)
            && files.as_mut().is_some_and(|files| {
                files.all(|file| file.is_some_and(|file| rules.check_path(&file).is_ok()))
            })
    }
}

/// The operands that name files, or `None` if the operands make the program do more than read.
fn path_operands<'a>(program: &Program, arguments: &'a Arguments) -> Option<&'a [String]> {
    let operands = &arguments.operands[..];
    match program.operands {
        Operands::Text => Some(&[]),
        Operands::Paths | Operands::FindExpression => Some(operands),
        Operands::AtMost(count) => (operands.len() <= count).then_some(operands),
        Operands::OnlyAfter(flags) => {
            (operands.is_empty() || arguments.has(flags)).then_some(operands)
        }
        Operands::PatternFirst if arguments.has(&["e", "regexp", "files"]) => Some(operands),
        Operands::PatternFirst => operands.get(1..),
        Operands::ScriptFirst if arguments.has(&["e"]) => {
            // On macOS, a word before the first `-e` is the script.
            let is_safe = arguments.flags_come_first && arguments.values(&["e"]).all(only_prints);
            is_safe.then_some(operands)
        }
        Operands::ScriptFirst => {
            operands.split_first().filter(|(script, _)| only_prints(script)).map(|(_, paths)| paths)
        }
    }
}

/// Whether a script of `sed` only prints, drops and replaces. Its other commands can read, write and run.
fn only_prints(script: &str) -> bool {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:[^/\\\[]|\\.|\[\^?[^/\\\[\]^][^/\\\[\]]*\])*";
        let address = format!(r"(?:\+?[0-9]+|\$|/{pattern}/)");
        let replace = format!(r"s/{pattern}/(?:[^/\\]|\\.)*/[gpI0-9]*");
        let command = format!(r" *(?:{address}(?:,{address})?!?)? *(?:[pdq=]|{replace}) *");
        Regex::new(&format!(r"\A{command}(?:;{command})*;?\z")).expect("a valid pattern")
    });
    script.is_ascii() && !script.contains(char::is_control) && SCRIPT.is_match(script)
}

/// The folders that `find` starts from, if its expression only tests and prints.
fn find_arguments(words: &[String]) -> Option<Arguments> {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let starts = words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count();
    let mut expression = words[starts..].iter();
    while let Some(word) = expression.next() {
        if !(is_in(FIND_SWITCHES, word) || (is_in(FIND_TESTS, word) && expression.next().is_some()))
        {
            return None;
        }
    }
    Some(Arguments::of_operands(&words[..starts]))
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
