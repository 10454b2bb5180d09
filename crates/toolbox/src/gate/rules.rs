//! Compiles the safety settings, and decides which approvals an effect needs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use deskhand_step::Action;
use globset::GlobSet;

use super::command::CommandLine;
use super::danger;
use super::limits::{Limits, Lists, refusal};
use super::paths;
use super::protected::ProtectedMatcher;
use super::{Grant, Mode, NamedSecret, RememberedRules, Repository, Rule, Safety};
use crate::effect::{Confinement, Operate, Place};
use crate::{Code, Effect, Patterns, Permit, ToolError, Workspace};

/// These paths control which programs run, so each write to them needs its own approval, even after "always".
const EXECUTION_CONFIG: [&str; 3] = [".git", ".mcp.json", ".deskhand/config.toml"];

/// What [`Rules`] needs to know beside the `[safety]` settings.
#[derive(Default)]
pub struct RuleContext {
    /// Folders outside the workspace that the model may read without approval, such as the user's skills.
    pub library: Vec<PathBuf>,
    /// Deskhand's own files and folders, which tools may neither read nor write.
    pub own: Vec<PathBuf>,
    /// The commands that the user has approved with "always".
    pub remembered: RememberedRules,
    /// The passwords that the step `secret` enters.
    pub secrets: BTreeMap<String, NamedSecret>,
    /// The environment variables that are removed for every command, server and app.
    pub withheld: Vec<OsString>,
    /// Tells whether this system can isolate a command. Finding out starts processes, so it is asked only at need.
    pub isolation_works: Option<fn() -> bool>,
}

/// The rules of one workspace.
pub struct Rules {
    workspace: Workspace,
    allow_commands: Vec<Vec<String>>,
    allow_paths: GlobSet,
    pub(super) allow_hosts: Patterns,
    /// The folders that commands may write in. `None` turns the sandbox off.
    writable: Option<Vec<PathBuf>>,
    denied_places: Vec<PathBuf>,
    /// The user's danger words, in addition to the built-in ones.
    danger_words: Vec<String>,
    pub(super) mode: Mutex<Mode>,
    /// The mode that the settings start in.
    pub(super) configured_mode: Option<Mode>,
    /// The freest mode that a project which is not trusted lets a session start in.
    pub(super) freest_mode: Mode,
    pub(super) limits: Vec<Limits>,
    pub(super) protected: ProtectedMatcher,
    pub(super) unprotected: GlobSet,
    pub(super) context: RuleContext,
}

impl Rules {
    /// Compiles the `[safety]` sections of several settings files. The error names the malformed rule.
    pub fn new(
        files: &[Safety],
        workspace: Workspace,
        context: RuleContext,
    ) -> Result<Self, String> {
        let all = |list: fn(&Safety) -> &Vec<String>| {
            files.iter().flat_map(list).cloned().collect::<Vec<_>>()
        };
        let names = |deny: &[String], only: &[String]| Lists {
            deny: deny.to_vec().into(),
            only: only.to_vec().into(),
        };
        let limits = |file: &Safety| {
            Ok(Limits {
                commands: command_rules(&file.deny_commands)?,
                paths: Lists {
                    deny: paths::compile(&file.deny_paths, &workspace)?,
                    only: paths::compile(&file.only_paths, &workspace)?,
                },
                hosts: names(&file.deny_hosts, &file.only_hosts),
                apps: names(&file.deny_apps, &file.only_apps),
            })
        };
        let (allow_paths, added) = (all(|file| &file.allow_paths), all(|file| &file.danger_words));
        let whole_folders = allow_paths
            .iter()
            .filter_map(|rule| workspace.resolve(rule.trim_end_matches("/**")).ok());
        let writable = whole_folders
            .chain(workspace.contains(workspace.root()).then(|| workspace.root().into()));
        let words = added.iter().map(|word| word.trim()).filter(|word| !word.is_empty());
        Ok(Self {
            allow_commands: command_rules(&all(|file| &file.allow_commands))?,
            allow_paths: paths::compile(&allow_paths, &workspace)?,
            allow_hosts: all(|file| &file.allow_hosts).into(),
            writable: files
                .iter()
                .rev()
                .find_map(|file| file.sandbox)
                .unwrap_or(true)
                .then(|| writable.collect()),
            denied_places: all(|file| &file.deny_paths)
                .iter()
                .filter(|rule| !rule.starts_with("**"))
                .filter_map(|rule| workspace.resolve(paths::split_fixed(rule).0).ok())
                .collect(),
            danger_words: words.map(str::to_lowercase).collect(),
            mode: Mutex::default(),
            configured_mode: files
                .iter()
                .rev()
                .filter(|file| !file.only_tightens)
                .find_map(|file| file.mode),
            freest_mode: files
                .iter()
                .filter(|file| file.only_tightens)
                .filter_map(|file| file.mode)
                .fold(Mode::Auto, Mode::min),
            limits: files.iter().map(limits).collect::<Result<_, String>>()?,
            protected: ProtectedMatcher::new(&context.own, &workspace),
            unprotected: paths::compile(&all(|file| &file.unprotect_paths), &workspace)?,
            workspace,
            context,
        })
    }

    /// The folder that relative rules start from.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The user's folders that a command may write in, or `None` if the sandbox is off.
    pub fn writable(&self) -> Option<&[PathBuf]> {
        self.writable.as_deref()
    }

    /// See [`RuleContext::library`].
    pub fn library(&self) -> &[PathBuf] {
        &self.context.library
    }

    /// See [`RuleContext::own`].
    pub fn own_paths(&self) -> &[PathBuf] {
        &self.context.own
    }

    /// The files and folders that the rules of `deny_paths` start from, apart from those that apply anywhere.
    pub fn denied_places(&self) -> &[PathBuf] {
        &self.denied_places
    }

    /// The paths outside any project that are protected if they exist.
    pub fn protected_places(&self) -> Vec<PathBuf> {
        self.protected.places(&self.workspace)
    }

    /// See [`RuleContext::withheld`].
    pub fn withheld(&self) -> &[OsString] {
        &self.context.withheld
    }

    /// The secret called `name`, if it is meant for the app that `permit` is for. Where the field's `site` is known,
    /// that decides in place of the app.
    pub fn secret(
        &self,
        name: &str,
        permit: &Permit<Operate>,
        site: Option<&str>,
    ) -> Result<&str, ToolError> {
        match self.context.secrets.get(name) {
            Some(secret) if let Some(site) = site => match secret.sites.matches(site) {
                true => Ok(&secret.value),
                false => refusal(&format!(
                    "The secret {name} is not meant for {site}, by its `sites` in the user's settings."
                )),
            },
            Some(secret) if permit.app.iter().any(|app| secret.apps.matches(app)) => {
                Ok(&secret.value)
            }
            Some(_) => refusal(&format!(
                "The secret {name} is not meant for {}, by its `apps` in the user's settings.",
                permit.app.join(", ")
            )),
            None => Err(ToolError::new(
                Code::NotFound,
                format!(
                    "The settings have no [secrets.{name}] with a value. The step `handover` lets the user log in."
                ),
            )),
        }
    }

    pub(super) fn required_grants(&self, effect: Effect<'_>) -> Vec<Grant> {
        let inside = |path| self.workspace.contains(path);
        let listed = |path| self.allow_paths.is_match(path);
        let is_execution_config = |path: &Path| {
            path.ancestors().any(|part| EXECUTION_CONFIG.iter().any(|name| part.ends_with(name)))
        };
        let is_in_library =
            |path: &Path| self.library().iter().any(|folder| path.starts_with(folder));
        let grant = match effect {
            Effect::Look(_) => None,
            Effect::Read(read) if inside(&read.path) || listed(&read.path) => None,
            Effect::Read(read) if is_in_library(&read.path) => None,
            Effect::Read(read) => Some(Grant::Read(read.path.clone())),
            Effect::Write(write) if is_execution_config(&write.path) => {
                Some(Grant::Write(write.path.clone()))
            }
            Effect::Write(write) if listed(&write.path) => None,
            Effect::Write(write) if inside(&write.path) => match self.mode() {
                Mode::Auto => {
                    self.controls_git(&write.path).then(|| Grant::Write(write.path.clone()))
                }
                Mode::Ask | Mode::Plan => Some(Grant::WriteInWorkspace),
            },
            Effect::Write(write) => Some(Grant::Write(write.path.clone())),
            Effect::Run(run) => match run.confinement {
                Confinement::Lifted { .. } => Some(Grant::Unconfined(run.command.clone())),
                Confinement::Isolated if self.mode() == Mode::Auto => None,
                _ => {
                    (!self.allows(&run.command, true)).then(|| Grant::Command(run.command.clone()))
                }
            },
            // The allow rules cannot apply, since it is not known what program takes the text.
            Effect::Input(input) => {
                let is_harmless = input.only_interrupts() || (input.is_isolated && self.isolates());
                (!is_harmless).then_some(Grant::Input(input.job))
            }
            Effect::Fetch(fetch) => self.site_to_approve(fetch).map(Grant::Site),
            Effect::Remote(remote) => (!remote.read_only).then(|| Grant::Remote {
                server: remote.server.clone(),
                tool: remote.tool.clone(),
            }),
            Effect::Operate(operate) => {
                return self.dangers(operate).chain(self.terminal_input(operate)).collect();
            }
        };
        grant.into_iter().collect()
    }

    fn controls_git(&self, path: &Path) -> bool {
        path.ancestors()
            .filter_map(Repository::at)
            .any(|repository| repository.is_controlled_by(path))
    }

    /// Whether `command` needs no approval. Read-only commands qualify only if they run `in_workspace`.
    fn allows(&self, command: &str, in_workspace: bool) -> bool {
        let (line, remembered) = (CommandLine::parse(command), self.context.remembered.all());
        let is_listed = |part: &[String]| self.is_allowlisted(part, &remembered);
        let are_all_allowed = || match in_workspace {
            true => self.parts_beyond_reading(&line).all(is_listed),
            false => line.parts.iter().all(|part| is_listed(part)),
        };
        remembered.contains(&Rule::Line(command.into())) || (line.is_plain && are_all_allowed())
    }

    fn is_allowlisted(&self, part: &[String], remembered: &[Rule]) -> bool {
        let starts = remembered
            .iter()
            .filter_map(|rule| if let Rule::Start(words) = rule { Some(words) } else { None });
        self.allow_commands.iter().chain(starts).any(|rule| part.starts_with(rule))
    }

    /// Stores the user's "always" for `command`.
    pub(super) fn remember(&self, command: &str) -> Result<(), ToolError> {
        let mut rules = self.context.remembered.all();
        rules.push(self.rule_for(command));
        self.context.remembered.store(rules)
    }

    pub(super) fn rule_for(&self, command: &str) -> Rule {
        let remembered = self.context.remembered.all();
        let line = CommandLine::parse(command);
        let open =
            self.parts_beyond_reading(&line).filter(|part| !self.is_allowlisted(part, &remembered));
        Rule::covering(command, &line, &open.collect::<Vec<_>>())
    }

    fn dangers(&self, operate: &Operate) -> impl Iterator<Item = Grant> {
        let app = operate.app.first().cloned().unwrap_or_default();
        let words = danger::words_in(&operate.intent, operate.trigger.as_ref(), &self.danger_words);
        words.into_iter().map(move |word| Grant::DangerWord { word, app: app.clone() })
    }

    /// The approval that input to a terminal needs. Keys and clicks can build or paste a command, so only a whole typed
    /// line can be checked against the allow rules.
    fn terminal_input(&self, operate: &Operate) -> Option<Grant> {
        let is_input = match &operate.steps[operate.index].action {
            Action::Type(_, text) => !text.strip_suffix('\n').is_some_and(|line| {
                // Enter alone runs whatever is already typed at the prompt.
                !line.trim().is_empty()
                    && !line.contains(char::is_control)
                    && self.allows(line, false)
            }),
            action => action.enters_text() || action.may_submit(),
        };
        (operate.place == Place::Terminal && is_input)
            .then(|| Grant::Terminal(operate.steps.iter().map(ToString::to_string).collect()))
    }
}

fn command_rules(rules: &[String]) -> Result<Vec<Vec<String>>, String> {
    let words = |rule: &String| {
        let words =
            shlex::split(&if cfg!(windows) { rule.replace('\\', "/") } else { rule.clone() })
                .filter(|words| !words.is_empty());
        words.ok_or_else(|| format!("the command rule {rule:?} is empty or lacks a closing quote"))
    };
    rules.iter().map(words).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rules(safety: serde_json::Value, root: &Path) -> Rules {
        Rules::new(
            &[serde_json::from_value(safety).unwrap()],
            Workspace::new(root).unwrap(),
            RuleContext::default(),
        )
        .unwrap()
    }

    #[test]
    fn path_rules_start_at_the_workspace_and_cover_folders() {
        let rules = rules(
            json!({"deny_paths": ["**/.token", "secrets", "keys/*.pem"]}),
            Path::new("/project[1]"),
        );
        let denied = |path| rules.check_path(&rules.workspace.resolve(path).unwrap()).is_err();
        for path in
            [".token", "/else/.token", "secrets/a/b", "src/../secrets", "keys/a.pem", "app/.env"]
        {
            assert!(denied(path), "{path}");
        }
        for path in [".envrc", ".env.example", "src/secrets", "keys/old/a.pem"] {
            assert!(!denied(path), "{path}");
        }
    }

    #[test]
    fn a_command_is_refused_however_it_names_a_protected_file() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(".env"), "").unwrap();
        let rules = rules(json!({}), folder.path());
        for line in [
            "cat ./.env",
            "cat < .env",
            "cat .e*",
            "x --file=.env",
            "git show HEAD:.env",
            "cd; cat .netrc",
            "sh -c 'cat \"$HOME/.aws/x\"'",
        ] {
            assert!(rules.check_command(line).is_err(), "{line}");
        }
        assert!(rules.check_command("cat .env.example; env").is_ok());
    }

    #[test]
    fn always_remembers_a_known_prefix_or_else_the_exact_line() {
        let rules = rules(json!({}), Path::new("/project"));
        let shown =
            ["cargo test -q | tail -5", "npm run lint -- x", "rm a", "make -f x", "cargo test > a"]
                .map(|line| rules.rule_for(line).to_string());
        assert_eq!(
            shown,
            ["`cargo test …`", "`npm run lint …`", "`rm a`", "`make -f x`", "`cargo test > a`"]
        );
    }
}
