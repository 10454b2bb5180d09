//! Loads the instructions that people write for the model: `AGENTS.md` and `CLAUDE.md`, the memory file, skills,
//! commands and prompt overrides.

mod file;
mod skills;
mod standing;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskhand_agent::memory::MEMORY_FILE;
use deskhand_toolbox::{Hook, Prompts, Rules};
use file::{MAX_FILE_BYTES, normalise};
use skills::Layout;
pub use skills::Skill;
use standing::{AGENTS_FILE, SubfolderInstructions};

use crate::folders::entries;
use crate::settings::read_text;
use crate::{Config, Folders};

const MAX_SKILLS: usize = 100;
/// Where a project or a home folder keeps skills for any agent.
const SHARED_PLACES: [(&str, Layout); 3] = [
    (".agents/skills", Layout::Skills),
    (".claude/skills", Layout::Skills),
    (".claude/commands", Layout::Commands),
];

/// Loads the user's prompt overrides from `prompts/`, with an error message for each unreadable file.
pub(crate) fn user_prompts(folders: &Folders) -> (Prompts, Vec<String>) {
    let (mut prompts, mut faults) = (Prompts::default(), Vec::new());
    for file in entries(&folders.resolve(Path::new("prompts"))) {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let Some(name) = name.strip_suffix(".md") else { continue };
        match read_text(&file).map(|text| normalise(&text)) {
            Ok(text) => prompts.0.extend((!text.is_empty()).then(|| (name.into(), text))),
            Err(why) => faults.push(why),
        }
    }
    (prompts, faults)
}

impl Config {
    /// The repository that the workspace is in, or else the workspace.
    fn repository(&self) -> &Path {
        let root = self.project.root();
        deskhand_toolbox::Repository::top_above(root).unwrap_or(root)
    }

    /// The folders of the user's and the plugins' skills. The project's skills are not included.
    fn user_places(&self) -> impl Iterator<Item = (PathBuf, Layout)> {
        let resolve = |folder: &str| self.folders.resolve(Path::new(folder));
        let shared =
            SHARED_PLACES.map(|(folder, layout)| (resolve(&format!("~/{folder}")), layout));
        let plugins = self.folders.plugins().into_iter();
        [(resolve("skills"), Layout::Skills)]
            .into_iter()
            .chain(shared)
            .chain(plugins.map(|plugin| (plugin.join("skills"), Layout::Skills)))
            .filter(|(folder, _)| folder.is_dir())
            .filter_map(|(folder, layout)| {
                Some((soft_canonicalize::soft_canonicalize(folder).ok()?, layout))
            })
    }

    /// The folders outside the project from which the model may read skills.
    pub(crate) fn skill_folders(&self) -> Vec<PathBuf> {
        self.user_places().map(|(folder, _)| folder).collect()
    }

    /// The project's skills and commands, then the user's. If two share a name, the first wins.
    pub fn skills(&self, rules: &Rules) -> Vec<Skill> {
        let (root, repository) = (self.project.root(), self.repository());
        let shared = [root, repository]
            .into_iter()
            .flat_map(|base| SHARED_PLACES.map(|(folder, layout)| (base.join(folder), layout)));
        let of_project = [(root.join(".deskhand/skills"), Layout::Skills)]
            .into_iter()
            .chain(shared)
            .flat_map(|(folder, layout)| Skill::all_in(&folder, layout, Some(repository), rules));
        let of_user = self
            .user_places()
            .flat_map(|(folder, layout)| Skill::all_in(&folder, layout, None, rules));
        let mut names = HashSet::new();
        of_project.chain(of_user).filter(|skill| names.insert(skill.name.clone())).collect()
    }

    /// Each file of standing instructions, with its text, the most general first.
    pub fn instruction_files(&self, rules: &Rules) -> Vec<(PathBuf, String)> {
        let (root, repository) = (self.project.root(), self.repository());
        let read = |file: PathBuf, bounds| {
            file::read(&file, bounds, MAX_FILE_BYTES, rules).map(|text| (file, text))
        };
        let folders: Vec<_> =
            root.ancestors().take_while(|folder| folder.starts_with(repository)).collect();
        let of_project = (folders.into_iter().rev())
            .flat_map(|folder| standing::files_in(folder, repository, MAX_FILE_BYTES, rules));
        read(self.folders.resolve(Path::new(AGENTS_FILE)), None)
            .into_iter()
            .chain(of_project)
            .chain(read(root.join(MEMORY_FILE), Some(repository)))
            .collect()
    }

    /// The hook that gives the model a subfolder's instructions when it first touches that folder.
    pub fn subfolder_instructions(&self) -> Arc<dyn Hook> {
        Arc::new(SubfolderInstructions { repository: self.repository().into() })
    }

    /// The instruction files and the list of skills, as notes for the system prompt.
    pub fn instruction_notes(&self, rules: &Rules) -> Vec<String> {
        let show = |file| rules.workspace().show(file);
        let (files, mut skills) = (self.instruction_files(rules), self.skills(rules));
        skills.retain(|skill| skill.is_listed);
        let mut notes: Vec<_> =
            files.iter().map(|(file, text)| format!("\nFollow {}:\n{text}", show(file))).collect();
        notes.extend(
            (!skills.is_empty())
                .then(|| "\nSkills. Where one fits the task, `read` it first:".into()),
        );
        notes.extend(
            skills
                .iter()
                .take(MAX_SKILLS)
                .map(|skill| format!("- {}: {}", show(&skill.file), skill.description)),
        );
        notes
    }
}
