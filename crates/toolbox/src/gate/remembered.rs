//! Stores the commands that the user has approved with "always", for one project.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::command::CommandLine;
use crate::{ToolError, files};

const FORMAT: u32 = 1;

/// Command prefixes that show what the command does, whatever follows. `*` stands for any one plain word.
const KNOWN_PREFIXES: [&str; 21] = [
    "cargo test",
    "cargo build",
    "cargo check",
    "cargo clippy",
    "cargo fmt",
    "go test",
    "go build",
    "go vet",
    "dotnet build",
    "dotnet test",
    "npm test",
    "npm run *",
    "pnpm test",
    "pnpm run *",
    "yarn test",
    "yarn run *",
    "pytest",
    "make *",
    "mvn *",
    "git add",
    "git commit",
];

/// A remembered approval for a command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Any plain command that starts with these words.
    Start(Vec<String>),
    /// Exactly this command line.
    Line(String),
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(words) => write!(f, "`{} …`", words.join(" ")),
            Self::Line(line) => write!(f, "`{}`", line.replace('\n', " ⏎ ")),
        }
    }
}

impl Rule {
    /// The narrowest useful rule for `command`, of whose `line` only the `open` parts need one.
    pub(super) fn covering(command: &str, line: &CommandLine, open: &[&[String]]) -> Self {
        let start_of = |part: &[String], prefix: &str| {
            let start = part.get(..prefix.split(' ').count())?;
            let fits = |(word, wanted): (&String, &str)| {
                word == wanted
                    || (wanted == "*"
                        && word.starts_with(char::is_alphabetic)
                        && !word.contains('='))
            };
            start.iter().zip(prefix.split(' ')).all(fits).then(|| Self::Start(start.into()))
        };
        let start = match open {
            [part] if line.is_plain => {
                KNOWN_PREFIXES.iter().find_map(|prefix| start_of(part, prefix))
            }
            _ => None,
        };
        start.unwrap_or_else(|| Self::Line(command.into()))
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    rules: Vec<Rule>,
}

/// The file of remembered approvals. It is read for each check, so a revocation applies at once in every process.
#[derive(Debug, Clone, Default)]
pub struct RememberedRules(pub PathBuf);

impl RememberedRules {
    /// The rules, the oldest first. A file that cannot be read allows nothing.
    pub fn all(&self) -> Vec<Rule> {
        let stored = std::fs::read(&self.0)
            .ok()
            .and_then(|json| serde_json::from_slice::<Stored>(&json).ok());
        stored
            .filter(|stored| stored.format == FORMAT)
            .map(|stored| stored.rules)
            .unwrap_or_default()
    }

    /// Replaces the stored rules.
    pub fn store(&self, rules: Vec<Rule>) -> Result<(), ToolError> {
        files::write_own(
            &self.0,
            &serde_json::to_vec_pretty(&Stored { format: FORMAT, rules }).unwrap_or_default(),
        )
    }
}
