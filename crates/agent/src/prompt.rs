//! The system prompt.

use std::path::Path;

use deskhand_toolbox::{Prompts, Repository, Toolbox, abridge, files, prompt};

use crate::tokens::{tokens, truncate_to_tokens};

/// The tokens that the instructions and the tools need before any notes.
const RESERVED_TOKENS: u64 = 4000;
const MAX_BRANCH_CHARS: usize = 80;

/// A system prompt: fixed instructions, and notes that are shortened where they would crowd a small context.
#[derive(Clone, Default)]
pub(crate) struct SystemPrompt {
    pub instructions: String,
    pub notes: Vec<String>,
}

impl SystemPrompt {
    pub(crate) fn new(
        prompts: &Prompts,
        workspace: &Path,
        situation: &str,
        notes: &[String],
    ) -> Self {
        let (text, system) = (prompts.get(prompt!("system")), std::env::consts::OS);
        let instructions =
            format!("{text}\nSystem: {system}. Workspace: {}\n{situation}", workspace.display());
        Self { instructions, notes: notes.into() }
    }

    /// The text for a context of this size, and whether a note had to be cut. The longest notes are cut first.
    pub(crate) fn text(&self, context_tokens: u64) -> (String, bool) {
        let mut sizes: Vec<_> = self.notes.iter().map(|note| tokens(note)).collect();
        sizes.sort_unstable();
        let mut room = context_tokens.saturating_sub(RESERVED_TOKENS).max(RESERVED_TOKENS / 2) / 4;
        let limit = sizes.iter().enumerate().find_map(|(at, &size)| {
            let share = room / (sizes.len() - at) as u64;
            room = room.saturating_sub(size);
            (size > share).then_some(share)
        });
        let notes = self.notes.iter().map(|note| match limit {
            Some(limit) if tokens(note) > limit => truncate_to_tokens(note, limit) + " [cut]",
            _ => note.clone(),
        });
        let parts: Vec<_> = [self.instructions.clone()].into_iter().chain(notes).collect();
        (parts.join("\n"), limit.is_some())
    }
}

/// What the model should know of the moment: the date, the Git branch, and what it may do unasked.
pub(crate) fn situation(toolbox: &Toolbox) -> String {
    let today = jiff::ZonedDateTime::now().strftime("%A %F").to_string();
    let branch = branch(toolbox.workspace().root())
        .map(|branch| format!(" Git branch: {}.", abridge(&branch, MAX_BRANCH_CHARS)));
    let rules = toolbox.describe_mode();
    format!("Today is {today}.{} {rules}", branch.unwrap_or_default())
}

/// Reads the branch from Git's files, since starting Git would take longer than the rest of a task's start.
fn branch(folder: &Path) -> Option<String> {
    let head = files::current(&Repository::containing(folder)?.head_file()).ok()??;
    let head = String::from_utf8(head).ok()?;
    let head = head.trim();
    let name = head.strip_prefix("ref: refs/heads/").unwrap_or("none (detached)");
    // A repository that keeps its refs in a table has this placeholder in the file.
    (name != ".invalid").then(|| name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_system_prompt_is_as_reviewed() {
        let prompt = SystemPrompt::new(
            &Prompts::default(),
            Path::new("/project"),
            "Today.",
            &["A note.".into()],
        );
        let system = format!("System: {}.", std::env::consts::OS);
        insta::assert_snapshot!(prompt.text(128_000).0.replace(&system, "System: OS."));
    }

    #[test]
    fn in_a_small_context_the_longest_notes_are_cut() {
        let notes = ["a".repeat(30_000), "Keep this.".into(), "中".repeat(9000)];
        let prompt = SystemPrompt { instructions: String::new(), notes: notes.into() };
        let (text, is_cut) = prompt.text(8000);
        assert!(is_cut && text.contains("\nKeep this.\n中"));
        assert!((950..1050).contains(&tokens(&text)));
        assert!(!prompt.text(128_000).1);
    }
}
