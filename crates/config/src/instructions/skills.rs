//! Finds skills, and the commands that act as skills.

use std::path::{Path, PathBuf};

use deskhand_toolbox::{Rules, abridge, one_line};
use serde_json::Value;

use super::file::{self, MAX_FILE_BYTES};
use crate::folders::entries;

const MAX_DESCRIPTION_CHARS: usize = 1024;
/// The most characters of a first line that stands in for a description.
const MAX_FIRST_LINE_CHARS: usize = 100;

/// Instructions for one kind of task, which the model reads when it gets such a task.
pub struct Skill {
    /// The name of the skill's folder, or of the command's file.
    pub name: String,
    /// Tells the model when the skill applies.
    pub description: String,
    /// The path of the skill's `SKILL.md`, or of the command's file.
    pub file: PathBuf,
    /// Whether the model is told of it. Otherwise only the user can call for it.
    pub is_listed: bool,
}

/// How a folder holds its skills.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// As `NAME/SKILL.md`.
    Skills,
    /// As `NAME.md`, which may be in a subfolder.
    Commands,
}

impl Skill {
    /// Puts what the user has typed after a skill's name into its `text`.
    pub fn fill_in(text: &str, arguments: &str) -> String {
        text.replace("$ARGUMENTS", arguments)
    }

    /// The skills in `folder`. No symbolic link may lead out of `bounds`.
    pub(super) fn all_in(
        folder: &Path,
        layout: Layout,
        bounds: Option<&Path>,
        rules: &Rules,
    ) -> Vec<Self> {
        let inside = entries(folder);
        let named_files: Vec<_> = match layout {
            Layout::Skills => inside
                .iter()
                .filter_map(|own| Some((own.file_name()?.to_owned(), own.join("SKILL.md"))))
                .collect(),
            Layout::Commands => (inside.iter().cloned())
                .chain(inside.iter().flat_map(|group| entries(group)))
                .filter(|file| file.extension().is_some_and(|own| own == "md"))
                .filter_map(|file| Some((file.file_stem()?.to_owned(), file)))
                .collect(),
        };
        let load = |(name, file): (std::ffi::OsString, PathBuf)| {
            let text = file::read(&file, bounds, MAX_FILE_BYTES, rules)?;
            Some(Self::parse(name.to_string_lossy().into(), file, &text))
        };
        named_files.into_iter().filter_map(load).collect()
    }

    fn parse(name: String, file: PathBuf, text: &str) -> Self {
        let parts = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
        let (front, body) = parts.unwrap_or(("", text));
        let first_line = || {
            let line = body.trim_start().lines().next().unwrap_or_default();
            abridge(line.trim_start_matches('#'), MAX_FIRST_LINE_CHARS)
        };
        let description = field(front, "description").unwrap_or_else(first_line);
        let words = one_line(&description);
        let is_listed = field(front, "disable-model-invocation").as_deref() != Some("true");
        Self { name, description: abridge(&words, MAX_DESCRIPTION_CHARS), file, is_listed }
    }
}

/// The value of `key` in the front matter. Many files are not quite YAML, such as those with `argument-hint: [a] [b]`.
fn field(front: &str, key: &str) -> Option<String> {
    match serde_saphyr::from_str::<Value>(front) {
        Ok(fields) => fields
            .get(key)
            .map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into)),
        Err(_) => {
            let value = front.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
            Some(value.trim().trim_matches('"').into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_comes_from_the_front_matter_or_else_the_first_line() {
        for (text, description, is_listed) in [
            ("---\ndescription: >\n  Ship\n  it\n---\nBody", "Ship it", true),
            (
                "---\nargument-hint: [a] [b]\ndescription: Use when: late\n---",
                "Use when: late",
                true,
            ),
            ("---\ndisable-model-invocation: true\n---\n\n# Deploy\nNow", "Deploy", false),
            ("修复 $ARGUMENTS", "修复 $ARGUMENTS", true),
        ] {
            let skill = Skill::parse(String::new(), PathBuf::new(), text);
            assert_eq!((&*skill.description, skill.is_listed), (description, is_listed));
        }
    }
}
