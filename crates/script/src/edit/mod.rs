//! Changes a saved script in place, for a front end that shows it as steps.
//!
//! The file is the only state. An edit replaces the few bytes that it is about, and the result is parsed again and
//! compared with what was meant. Where a script is written so that this fails, the edit is refused.

mod outline;
mod params;
mod splice;
mod steps;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use deskhand_desktop::{PickKind, Picked};
use deskhand_step::{Action, Target};
use deskhand_toolbox::text::Text;
use deskhand_toolbox::{ToolError, files, fingerprint, tr};
pub use outline::{Outline, Overview};
use params::Value;
use serde::Deserialize;

use crate::file_name::{is_portable, preview_name};
use crate::format::{self, Script};
use crate::{Library, Result, failed, invalid};

/// A change to a script. A step is known by the `line` that it starts at, and a `hint` by its index in the step.
#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Edit {
    /// Gives a step other words, and may say whether it is the one that stores the row.
    Rename { line: usize, title: String, commits: Option<bool> },
    /// Swaps a step with the next one in its list, or else with the one before it.
    Move { line: usize, down: bool },
    /// Adds a step after another, and after those that it governs. `step` is in the JSON form that `act` takes.
    Add { line: usize, step: serde_json::Value },
    /// Removes a step, and those that it governs.
    Delete { line: usize },
    /// Says where the text that a hint enters comes from.
    Value { line: usize, hint: usize, value: Value },
    /// Replaces the description.
    Describe { description: String },
    /// Replaces the whole text, with or without faults.
    Text { text: String },
}

/// A saved script, as it was when it was read.
pub struct ScriptFile {
    stored: Vec<u8>,
    script: Script,
}

impl Library {
    /// Reads the script called `name`.
    pub fn open(&self, name: &str) -> Result<ScriptFile> {
        ScriptFile::read(&self.find(name, None)?)
    }

    /// Describes each script, also one that cannot be read.
    pub fn overviews(&self) -> Vec<Overview> {
        self.all().into_iter().map(|(name, path)| Overview::of(name, &path)).collect()
    }
}

impl ScriptFile {
    fn read(path: &Path) -> Result<Self> {
        Self::decode(path, files::current(path)?.unwrap_or_default())
    }

    fn decode(path: &Path, stored: Vec<u8>) -> Result<Self> {
        let text = format::decode(stored.clone(), &path.display().to_string())?;
        Ok(Self { stored, script: Script::parse(path, text) })
    }

    /// The script as plain steps.
    pub fn outline(&self) -> Outline {
        Outline::of(&self.script, fingerprint(&self.stored))
    }

    /// Fails unless the file is still the [`Outline::version`] that the user has seen.
    pub fn expect_version(self, version: &str) -> Result<Self> {
        if fingerprint(&self.stored) == version { Ok(self) } else { Err(changed_meanwhile()) }
    }

    /// Its path, as a [`Request`](crate::Request) takes it.
    pub fn path(&self) -> String {
        self.script.path.to_string_lossy().into()
    }

    /// The path of one of the script's pictures.
    pub fn picture(&self, file: &str) -> Option<PathBuf> {
        Some(self.script.pictures().join(file)).filter(|_| is_portable(file))
    }

    /// The action that brings up the page or the app which the step at `line` works in, if that is known.
    pub fn opening_for(&self, line: usize) -> Result<Option<Action>> {
        let index = self.script.index_of(line)?;
        let Some(page) = self.script.page_before(index) else {
            return Ok(self.script.app_at(index).map(Action::Focus));
        };
        let defaults = self.script.front_matter.params.iter();
        let defaults =
            defaults.filter_map(|(name, param)| Some((name.clone(), param.default.clone()?)));
        Ok(Some(format::template::fill_step(&page, &defaults.collect()).action))
    }

    /// What the user must point at to give a hint a new target.
    pub fn pick_kind(&self, line: usize, hint: usize) -> Result<PickKind> {
        let (_, _, step) = steps::desktop_step(&self.script, line, hint)?;
        let is_export = matches!(step.action, Action::Export(..));
        Ok(if is_export { PickKind::Table } else { PickKind::Control })
    }

    /// Makes `edit`, and stores the result.
    pub fn edit(self, edit: Edit) -> Result<Self> {
        let text = edited(&self.script, edit)?;
        self.store(&text)
    }

    /// Makes a hint act on what the user has `picked`, and stores the result.
    pub fn retarget(self, line: usize, hint: usize, picked: Picked) -> Result<Self> {
        let Picked { mut target, picture, preview, .. } = picked;
        let folder = format!("{}.files", self.script.name());
        if let Target::Element(query) = &mut target {
            format::template::rewrite_names(query, format::template::escape);
            query.images_mut().for_each(|file| *file = format!("{folder}/{file}"));
        }
        let preview = preview.map(|png| (preview_name(&png), png));
        let link = preview.as_ref().map(|(file, _)| format!("{folder}/{file}"));
        let text = steps::retarget(&self.script, line, hint, target, link.as_deref())?;
        for (file, png) in picture.into_iter().chain(preview) {
            files::write_own(&self.script.pictures().join(file), &png)?;
        }
        self.store(&text)
    }

    /// Writes `text` in the file's own encoding, unless the file has changed since it was read.
    fn store(self, text: &str) -> Result<Self> {
        let Self { stored, script } = self;
        let encoded = Text::decode(&stored, None).map(|old| old.encode(text));
        let bytes = encoded.unwrap_or_else(|| Ok(text.into())).or_else(|character| {
            invalid(tr!(
                "The file's encoding has no {character}. In Notepad, use Save As and pick the encoding UTF-8.",
                character
            ))
        })?;
        let new = Self::decode(&script.path, bytes)?;
        // A link to a script stays a link.
        let path = fs::canonicalize(&script.path).map_err(|_| changed_meanwhile())?;
        if files::current(&path)? != Some(stored) {
            return Err(changed_meanwhile());
        }
        files::write_own(&path, &new.stored)?;
        Ok(new)
    }
}

fn edited(script: &Script, edit: Edit) -> Result<String> {
    match edit {
        Edit::Rename { line, title, commits } => {
            let renamed = steps::rename(script, line, &title)?;
            match commits {
                Some(commits) => steps::mark_commit(&renamed, line, commits),
                None => Ok(renamed.text),
            }
        }
        Edit::Move { line, down } => steps::swap(script, line, down),
        Edit::Add { line, step } => steps::add(
            script,
            line,
            serde_json::from_value(step).or_else(|why| invalid(why.to_string()))?,
        ),
        Edit::Delete { line } => params::without_newly_unused(script, steps::delete(script, line)?),
        Edit::Value { line, hint, value } => params::set_value(script, line, hint, value),
        Edit::Describe { description } => params::describe(script, &description),
        // A browser's text box knows only one kind of line ending.
        Edit::Text { text } if !text.contains('\r') => {
            Ok(text.replace('\n', splice::line_ending(&script.text)))
        }
        Edit::Text { text } => Ok(text),
    }
}

fn changed_meanwhile() -> ToolError {
    let message = tr!(
        "The script's file was changed elsewhere, so nothing was written. Look at it as it is now, and make your change again."
    );
    failed(message)
}
