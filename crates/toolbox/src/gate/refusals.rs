//! The deny rules, which no approval can override.

use std::path::Path;

use serde_json::Value;

use super::command::CommandLine;
use super::limits::{Limits, Lists, check_listing, refusal};
use super::protected::may_be_secret;
use super::{Rules, hosts, paths};
use crate::effect::{Operate, Place};
use crate::{Effect, ToolError};

/// The most `cd` targets that a command's words are resolved against.
const MAX_FOLDERS: usize = 8;

fn texts_in(json: &Value) -> Vec<&str> {
    match json {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

impl Rules {
    pub(crate) fn check(&self, effect: Effect<'_>) -> Result<(), ToolError> {
        match effect {
            Effect::Read(read) => self.check_path(&read.path),
            Effect::Write(write) => self.check_path(&write.path),
            Effect::Run(run) => self.check_command(&run.command),
            Effect::Input(input) => {
                self.check_command(&input.lines().replace(['\r', '\x03'], "\n").replace('\x04', ""))
            }
            Effect::Fetch(fetch) => self.check_fetch(fetch),
            Effect::Look(look) => self.check_app(&look.app),
            Effect::Operate(operate) => self.check_step(operate),
            Effect::Remote(remote) => {
                self.check_hosts(&remote.arguments.to_string())?;
                texts_in(&remote.arguments).into_iter().try_for_each(|text| {
                    self.check_hosts(text).and_then(|()| self.check_word(text, "."))
                })
            }
        }
    }

    /// Refuses a resolved path that is denied, protected, or outside `only_paths`.
    pub fn check_path(&self, path: &Path) -> Result<(), ToolError> {
        self.check_lists(path, true)
    }

    /// Whether earlier versions of the file at `path` must be hidden. Their content is unknown, so the name decides.
    pub fn refuses_history_of(&self, path: &Path) -> bool {
        self.check_path(path).is_err() || (may_be_secret(path) && !self.unprotected.is_match(path))
    }

    fn check_lists(&self, path: &Path, is_certain: bool) -> Result<(), ToolError> {
        for Limits { paths: Lists { deny, only }, .. } in &self.limits {
            check_listing(
                &path.display(),
                "paths",
                !deny.is_empty() && deny.is_match(path),
                !is_certain || only.is_empty() || only.is_match(path),
            )?;
        }
        match self.protected.is_protected(path) && !self.unprotected.is_match(path) {
            true => refusal(&format!(
                "{} is protected, since it holds secrets or Deskhand's own rules. The user can list it in [safety] unprotect_paths.",
                path.display()
            )),
            false => Ok(()),
        }
    }

    /// Checks a word that may be a path. `only_paths` applies only if the word is certainly a path.
    fn check_word(&self, word: &str, folder: &str) -> Result<(), ToolError> {
        let has_folder = word.contains(std::path::is_separator);
        let is_certain = |path: &Path| {
            !path.starts_with("/dev")
                && (path.is_file() || (has_folder && path.parent().is_some_and(Path::is_dir)))
        };
        paths::candidates(word, folder, self.workspace())
            .iter()
            .try_for_each(|path| self.check_lists(path, is_certain(path)))
    }

    /// Refuses an app, given the names that it goes by.
    pub fn check_app(&self, names: &[String]) -> Result<(), ToolError> {
        self.limits.iter().try_for_each(|limits| limits.apps.check("apps", names))
    }

    /// Refuses a command line for what it runs, and for the paths and hosts that it names.
    pub fn check_command(&self, command: &str) -> Result<(), ToolError> {
        let line = CommandLine::parse(command);
        for rule in self.limits.iter().flat_map(|limits| &limits.commands) {
            check_listing(&format!("`{}`", rule.join(" ")), "commands", line.runs(rule), true)?;
        }
        for folder in ["."].into_iter().chain(line.folders().take(MAX_FOLDERS)) {
            line.arguments().try_for_each(|word| self.check_word(word, folder))?;
            let programs = line
                .parts
                .iter()
                .filter_map(|part| part.first())
                .filter(|program| program.contains('/'));
            programs
                .flat_map(|program| paths::candidates(program, folder, self.workspace()))
                .try_for_each(|path| self.check_lists(&path, false))?;
        }
        self.check_hosts(command)?;
        line.arguments().try_for_each(|word| self.check_hosts(word))
    }

    fn check_step(&self, operate: &Operate) -> Result<(), ToolError> {
        self.check_app(&operate.app)?;
        let typed = &operate.typed().unwrap_or_default()[..];
        let hit = operate.trigger.as_ref().map(|trigger| trigger.name.as_str()).unwrap_or_default();
        self.check_hosts(typed)?;
        self.check_hosts(hit)?;
        match operate.place {
            Place::Terminal => self.check_command(typed),
            // A file is chosen by typing its path or by a click on its name.
            Place::Dialog => {
                [typed, hit].into_iter().try_for_each(|word| self.check_word(word, "."))
            }
            // Text on the clipboard can be pasted into a file dialog.
            Place::Window
                if typed.starts_with("file:")
                    || matches!(
                        operate.steps[operate.index].action,
                        deskhand_step::Action::Clipboard(_)
                    ) =>
            {
                self.check_word(typed, ".")
            }
            Place::Window => Ok(()),
        }
    }

    /// Refuses a text that names a host which is denied, or missing from `only_hosts`.
    pub fn check_hosts(&self, text: &str) -> Result<(), ToolError> {
        for Limits { hosts: lists, .. } in &self.limits {
            if lists.deny.is_empty() && lists.only.is_empty() {
                continue;
            }
            hosts::hosts_in(text).try_for_each(|host| lists.check("hosts", &[host]))?;
            // Skipped for a rule that denies all hosts, which would match every dotted file name.
            if !lists.deny.matches("") {
                hosts::dotted_words(text).try_for_each(|word| {
                    check_listing(&word, "hosts", lists.deny.matches(word), true)
                })?;
            }
        }
        Ok(())
    }
}
