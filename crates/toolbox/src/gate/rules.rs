//! The `[safety]` settings, and the verdict that they give on an effect.

use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;
use serde::Deserialize;

use super::Grant;
use super::command::CommandLine;
use crate::effect::Operate;
use crate::{Code, Effect, Patterns, ToolError, Workspace};

const DANGER_WORDS: &[&str] = &[
    "delete",
    "erase",
    "reset",
    "send",
    "pay",
    "purchase",
    "submit",
    "uninstall",
    "删除",
    "清空",
    "重置",
    "提交",
    "发送",
    "支付",
    "付款",
    "转账",
    "卸载",
];

/// The `[safety]` section of the settings.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Safety {
    allow_commands: Vec<String>,
    allow_paths: Vec<String>,
    deny_commands: Vec<String>,
    deny_paths: Vec<String>,
    deny_hosts: Vec<String>,
    deny_apps: Vec<String>,
    only_paths: Vec<String>,
    only_hosts: Vec<String>,
    only_apps: Vec<String>,
    danger_words: Vec<String>,
}

/// [`Safety`], ready to judge with.
pub struct Rules {
    workspace: Workspace,
    allow_commands: Vec<Vec<String>>,
    deny_commands: Vec<Vec<String>>,
    allow_paths: GlobSet,
    deny_paths: GlobSet,
    only_paths: GlobSet,
    hosts: Names,
    apps: Names,
    danger_words: Vec<String>,
    /// Folders outside the workspace that hold what the user has set up for the model to read.
    library: Vec<std::path::PathBuf>,
}

/// A `deny_` list and an `only_` list of names with wildcards.
struct Names {
    kind: &'static str,
    deny: Patterns,
    only: Patterns,
}

impl Names {
    fn new(kind: &'static str, deny: &[String], only: &[String]) -> Self {
        Self { kind, deny: deny.to_vec().into(), only: only.to_vec().into() }
    }

    /// Judges one thing that goes by several names.
    fn check(&self, names: &[String]) -> Result<(), ToolError> {
        let on = |list: &Patterns| names.iter().any(|name| list.matches(name));
        let what = names.first().map_or("This", String::as_str);
        listed(what, self.kind, on(&self.deny), self.only.is_empty() || on(&self.only))
    }
}

fn listed(what: &str, kind: &str, denied: bool, included: bool) -> Result<(), ToolError> {
    let reason = match (denied, included) {
        (true, _) => format!("is on deny_{kind}"),
        (_, false) => format!("is not on only_{kind}"),
        _ => return Ok(()),
    };
    let message = format!("{what} {reason} in the user's settings.\nDo not get round this.");
    Err(ToolError::new(Code::PolicyDenied, message))
}

impl Rules {
    /// Compiles the settings, or says which rule is malformed.
    pub fn new(safety: &Safety, workspace: Workspace) -> Result<Self, String> {
        let built_in = DANGER_WORDS.iter().map(|&word| word.to_owned());
        let added = safety.danger_words.iter().map(|word| word.trim().to_lowercase());
        Ok(Self {
            allow_commands: command_rules(&safety.allow_commands)?,
            deny_commands: command_rules(&safety.deny_commands)?,
            allow_paths: path_rules(&safety.allow_paths, &workspace)?,
            deny_paths: path_rules(&safety.deny_paths, &workspace)?,
            only_paths: path_rules(&safety.only_paths, &workspace)?,
            hosts: Names::new("hosts", &safety.deny_hosts, &safety.only_hosts),
            apps: Names::new("apps", &safety.deny_apps, &safety.only_apps),
            danger_words: built_in.chain(added).filter(|word| !word.is_empty()).collect(),
            library: Vec::new(),
            workspace,
        })
    }

    /// These rules, with `folders` read unasked.
    pub fn reading(self, folders: Vec<std::path::PathBuf>) -> Self {
        Self { library: folders, ..self }
    }

    /// The folder that relative rules start from.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Refuses a resolved path that is denied, or off `only_paths`.
    pub fn check_path(&self, path: &Path) -> Result<(), ToolError> {
        let included = self.only_paths.is_empty() || self.only_paths.is_match(path);
        listed(&path.to_string_lossy(), "paths", self.deny_paths.is_match(path), included)
    }

    /// Refuses an app, given the names that it goes by.
    pub fn check_app(&self, names: &[String]) -> Result<(), ToolError> {
        self.apps.check(names)
    }

    /// Refuses what no answer can allow.
    pub(crate) fn check(&self, effect: Effect<'_>) -> Result<(), ToolError> {
        match effect {
            Effect::Read(read) => self.check_path(&read.path),
            Effect::Write(write) => self.check_path(&write.path),
            Effect::Run(run) => self.check_command(&run.command),
            Effect::Look(look) => self.check_app(&look.app),
            Effect::Operate(operate) => {
                self.check_app(&operate.app)?;
                self.check_hosts(&operate.steps[operate.index].to_string())
            }
            Effect::Remote(remote) => self.check_hosts(&remote.arguments.to_string()),
        }
    }

    fn check_command(&self, command: &str) -> Result<(), ToolError> {
        let line = CommandLine::parse(command);
        for rule in &self.deny_commands {
            listed(&format!("`{}`", rule.join(" ")), "commands", line.runs(rule), true)?;
        }
        if !self.deny_paths.is_empty() {
            for path in line.words().filter_map(|word| self.workspace.resolve(word).ok()) {
                listed(&path.to_string_lossy(), "paths", self.deny_paths.is_match(&path), true)?;
            }
        }
        self.check_hosts(command)
    }

    /// Refuses a text with a URL whose host is denied, or off `only_hosts`.
    pub fn check_hosts(&self, text: &str) -> Result<(), ToolError> {
        static URL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\w://(?:[^\s/\\?#"']*@)?(\[[0-9a-fA-F:.]+\]|[\w.%-]+)"#)
                .expect("a valid pattern")
        });
        if self.hosts.deny.is_empty() && self.hosts.only.is_empty() {
            return Ok(());
        }
        URL.captures_iter(text)
            .try_for_each(|url| self.hosts.check(&[url[1].trim_end_matches('.').into()]))
    }

    /// What the user must agree to first.
    pub(super) fn needs(&self, effect: Effect<'_>) -> Vec<Grant> {
        let inside = |path| self.workspace.contains(path);
        let grant = match effect {
            Effect::Look(_) => return Vec::new(),
            Effect::Read(read) if inside(&read.path) || self.allow_paths.is_match(&read.path) => {
                None
            }
            Effect::Read(read)
                if self.library.iter().any(|folder| read.path.starts_with(folder)) =>
            {
                None
            }
            Effect::Read(read) => Some(Grant::Read(read.path.clone())),
            Effect::Write(write) if self.allow_paths.is_match(&write.path) => None,
            Effect::Write(write) if inside(&write.path) => Some(Grant::WriteInWorkspace),
            Effect::Write(write) => Some(Grant::Write(write.path.clone())),
            Effect::Run(run) => (!CommandLine::parse(&run.command)
                .is_allowed_by(&self.allow_commands))
            .then(|| Grant::Command(run.command.clone())),
            Effect::Remote(remote) => (!remote.read_only).then(|| Grant::Remote {
                server: remote.server.clone(),
                tool: remote.tool.clone(),
            }),
            Effect::Operate(operate) => return self.dangers(operate),
        };
        grant.into_iter().collect()
    }

    fn dangers(&self, operate: &Operate) -> Vec<Grant> {
        let triggers = operate.triggers.as_deref().unwrap_or_default();
        let text = format!("{}\n{triggers}", operate.intent).to_lowercase();
        let app = operate.app.first().cloned().unwrap_or_default();
        let found = self.danger_words.iter().filter(|word| mentions(&text, word));
        found.map(|word| Grant::DangerWord { word: word.clone(), app: app.clone() }).collect()
    }
}

/// Whether `text` holds `word`. English words match whole. Chinese has no spaces, so its words
/// match anywhere.
pub fn mentions(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(word).any(|(at, _)| {
        let joins_left = word.starts_with(is_letter) && text[..at].ends_with(is_letter);
        let joins_right =
            word.ends_with(is_letter) && text[at + word.len()..].starts_with(is_letter);
        !joins_left && !joins_right
    })
}

fn command_rules(rules: &[String]) -> Result<Vec<Vec<String>>, String> {
    let words = |rule: &String| {
        let words = shlex::split(rule).filter(|words| !words.is_empty());
        words.ok_or_else(|| format!("the command rule {rule:?} is empty or lacks a closing quote"))
    };
    rules.iter().map(words).collect()
}

/// A rule covers what it matches and all below that. One that starts with `**` holds anywhere;
/// another relative one starts at the workspace.
fn path_rules(rules: &[String], workspace: &Workspace) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for rule in rules {
        let malformed = |error: &dyn std::fmt::Display| format!("the path rule {rule:?}: {error}");
        let wild = rule.find(['*', '?', '[', '{']);
        let fixed_end =
            wild.map_or(rule.len(), |at| rule[..at].rfind(['/', '\\']).map_or(0, |at| at + 1));
        let (fixed, rest) = rule.split_at(fixed_end);
        let pattern = if rule.starts_with("**") {
            rule.clone()
        } else {
            let start = workspace.resolve(fixed).map_err(|error| malformed(&error.message))?;
            format!("{}/{rest}", globset::escape(&start.to_string_lossy()).trim_end_matches('/'))
        };
        let pattern = pattern.replace('\\', "/");
        let pattern = pattern.trim_end_matches("/**").trim_end_matches('/');
        for pattern in [pattern, &format!("{pattern}/**")] {
            let glob = GlobBuilder::new(pattern)
                .literal_separator(true)
                .case_insensitive(!cfg!(target_os = "linux"))
                .build();
            set.add(glob.map_err(|error| malformed(error.kind()))?);
        }
    }
    set.build().map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rules(safety: serde_json::Value) -> Rules {
        let workspace = Workspace::new(Path::new("/project[1]")).unwrap();
        Rules::new(&serde_json::from_value(safety).unwrap(), workspace).unwrap()
    }

    #[test]
    fn path_rules_start_at_the_workspace_and_cover_folders() {
        let rules = rules(json!({"deny_paths": ["**/.env", "secrets", "keys/*.pem"]}));
        let denied = |path| rules.check_path(&rules.workspace.resolve(path).unwrap()).is_err();
        for path in [".env", "/else/.env", "secrets/a/b", "src/../secrets", "keys/a.pem"] {
            assert!(denied(path), "{path}");
        }
        for path in [".envrc", "src/secrets", "keys/old/a.pem"] {
            assert!(!denied(path), "{path}");
        }
        assert!(rules.check_command("cat ./.env").is_err());
    }

    #[test]
    fn hosts_are_read_from_urls() {
        let rules = rules(json!({"only_hosts": ["*.test.example"]}));
        assert!(rules.check_hosts("curl https://API.test.example:8/x file:///tmp").is_ok());
        assert!(rules.check_hosts("psql postgres://a.test.example:pw@prod.example/db").is_err());
    }

    #[test]
    fn english_danger_words_match_whole() {
        assert!(mentions("then delete it", "delete") && mentions("点delete键", "delete"));
        assert!(mentions("请删除文件", "删除"));
        assert!(!mentions("open the payroll preset", "pay") && !mentions("a preset", "reset"));
    }
}
