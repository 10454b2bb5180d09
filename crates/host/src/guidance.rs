//! What people have written for the model: `AGENTS.md`, the memory file, skills, and prompts of their own.

use std::io::Read;
use std::path::{Path, PathBuf};

use deskhand_agent::memory::MEMORY_FILE;
use deskhand_toolbox::{Prompts, Rules, abridge, files};
use serde::Deserialize;

use crate::folders::entries;
use crate::settings::read_text;
use crate::{Folders, Host};

const RULES_FILE: &str = "AGENTS.md";
/// How much of one file goes into every request.
const MAX_FILE_BYTES: usize = 32_000;
const MAX_SKILLS: usize = 100;
const MAX_DESCRIPTION_CHARS: usize = 1024;

/// Instructions for one kind of task, which the model reads when it meets one.
pub struct Skill {
    /// Its folder's name.
    pub name: String,
    /// When it applies.
    pub description: String,
    /// Its `SKILL.md`.
    pub file: PathBuf,
}

/// The files in `prompts/`, and a line for each that cannot be read.
pub(crate) fn own_prompts(folders: &Folders) -> (Prompts, Vec<String>) {
    let (mut prompts, mut faults) = (Prompts::default(), Vec::new());
    for file in entries(&folders.resolve(Path::new("prompts"))) {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let Some(name) = name.strip_suffix(".md") else { continue };
        match read_text(&file).map(|text| plain(&text)) {
            Ok(text) => prompts.0.extend((!text.is_empty()).then(|| (name.into(), text))),
            Err(why) => faults.push(why),
        }
    }
    (prompts, faults)
}

fn plain(text: &str) -> String {
    text.replace(['\u{feff}', '\r'], "").trim().into()
}

/// The start of `file`, unless the rules refuse it or a link leads it out of `bounds`.
fn guide(file: &Path, bounds: Option<&Path>, rules: &Rules) -> Option<String> {
    let real = soft_canonicalize::soft_canonicalize(file).ok()?;
    rules
        .check_path(&real)
        .ok()
        .filter(|()| bounds.is_none_or(|bounds| real.starts_with(bounds)))?;
    let mut bytes = Vec::new();
    files::open(&real).ok()?.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes).ok()?;
    let rest = if bytes.len() == MAX_FILE_BYTES { "\n[It goes on: `read` the rest.]" } else { "" };
    Some(plain(&String::from_utf8_lossy(&bytes)) + rest).filter(|text| !text.is_empty())
}

fn description(skill: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Front {
        description: String,
    }
    let (front, _) = skill.strip_prefix("---\n")?.split_once("\n---")?;
    Some(
        serde_saphyr::from_str::<Front>(front)
            .ok()?
            .description
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
    )
}

impl Host {
    /// The repository that the workspace is in, or else the workspace.
    fn repository(&self) -> &Path {
        let root = self.project.root();
        root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root)
    }

    /// Where the user's skills are, as against the project's.
    pub(crate) fn skill_folders(&self) -> Vec<PathBuf> {
        let own =
            ["skills", "~/.agents/skills"].map(|folder| self.folders.resolve(Path::new(folder)));
        let all = own
            .into_iter()
            .chain(self.folders.plugins().into_iter().map(|plugin| plugin.join("skills")));
        all.filter(|folder| folder.is_dir())
            .filter_map(|folder| soft_canonicalize::soft_canonicalize(folder).ok())
            .collect()
    }

    /// The project's skills, then the user's. Of two with one name, the first holds.
    pub fn skills(&self, rules: &Rules) -> Vec<Skill> {
        let repository = self.repository();
        let of_project = [
            self.project.root().join(".deskhand/skills"),
            self.project.root().join(".agents/skills"),
            repository.join(".agents/skills"),
        ];
        let places = of_project
            .into_iter()
            .map(|folder| (folder, Some(repository)))
            .chain(self.skill_folders().into_iter().map(|folder| (folder, None)));
        let mut skills = Vec::<Skill>::new();
        for (folder, bounds) in places.flat_map(|(place, bounds)| {
            entries(&place).into_iter().map(move |folder| (folder, bounds))
        }) {
            let (name, file) = (
                folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                folder.join("SKILL.md"),
            );
            if let Some(text) = guide(&file, bounds, rules)
                .filter(|_| skills.iter().all(|skill| skill.name != name))
            {
                let description =
                    abridge(&description(&text).unwrap_or_default(), MAX_DESCRIPTION_CHARS);
                skills.push(Skill { name, description, file });
            }
        }
        skills
    }

    /// Each file of standing instructions, with its text, the most general first.
    pub fn guides(&self, rules: &Rules) -> Vec<(PathBuf, String)> {
        let (root, repository) = (self.project.root(), self.repository());
        let mut files: Vec<_> = root
            .ancestors()
            .take_while(|folder| folder.starts_with(repository))
            .map(|folder| (folder.join(RULES_FILE), Some(repository)))
            .collect();
        files.push((self.folders.resolve(Path::new(RULES_FILE)), None));
        files.reverse();
        files.push((root.join(MEMORY_FILE), Some(repository)));
        files
            .into_iter()
            .filter_map(|(file, bounds)| guide(&file, bounds, rules).map(|text| (file, text)))
            .collect()
    }

    /// All of that, as the model is told it.
    pub(crate) fn guidance(&self, rules: &Rules) -> Vec<String> {
        let show = |file| rules.workspace().show(file);
        let (guides, skills) = (self.guides(rules), self.skills(rules));
        let mut notes: Vec<_> =
            guides.iter().map(|(file, text)| format!("\nFollow {}:\n{text}", show(file))).collect();
        notes.extend(
            guides
                .iter()
                .any(|(file, _)| file.ends_with(RULES_FILE))
                .then(|| format!("\nA subfolder's own {RULES_FILE} holds for its files.")),
        );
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
