//! The folders that scripts are kept in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use deskhand_step::nearest;
use deskhand_toolbox::effect::{Read, Write};
use deskhand_toolbox::{Call, Code, ToolError, abridge, files, tr};

use crate::file_name::{MAX_NAME_CHARS, is_portable, pictures_folder};
use crate::format::{self, Hint, Script};
use crate::{Caller, Draft, Result, invalid};

/// Folders of scripts, in the order that a name is looked for. New ones go to the first.
#[derive(Debug, Clone)]
pub struct Library {
    /// The user's folder.
    pub user: PathBuf,
    /// The folders of the project, of plugins and of autoMate.
    pub others: Vec<PathBuf>,
}

fn file_name(name: &str) -> Result<String> {
    let name = name.strip_suffix(".md").unwrap_or(name);
    match is_portable(name) {
        true => Ok(format!("{name}.md")),
        false => invalid(tr!(
            "{name} cannot be a script's name. Use up to {limit} letters, digits, spaces, _ and -.",
            name = format!("{:?}", abridge(name, MAX_NAME_CHARS)),
            limit = MAX_NAME_CHARS
        )),
    }
}

fn scripts_in(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let path = entry.path();
        let is_script = path.extension()?.eq_ignore_ascii_case("md") && path.is_file();
        Some((path.file_stem().filter(|_| is_script)?.to_string_lossy().into_owned(), path))
    })
}

impl Library {
    pub(crate) fn all(&self) -> BTreeMap<String, PathBuf> {
        self.others.iter().rev().chain([&self.user]).flat_map(|folder| scripts_in(folder)).collect()
    }

    /// Returns each script's name and description.
    pub fn descriptions(&self) -> Vec<(String, String)> {
        let about = |path| {
            Script::read(path).map(|script| script.front_matter.description).unwrap_or_default()
        };
        self.all().iter().map(|(name, path)| (name.clone(), about(path))).collect()
    }

    /// Returns a line for each script, with its parameters and its description.
    pub fn list(&self) -> Vec<String> {
        let line = |(name, path): (String, PathBuf)| {
            let Ok(script) = Script::read(&path) else {
                return format!("{name}: (cannot be read)");
            };
            let params =
                script.front_matter.params.iter().map(|(name, param)| match &param.default {
                    Some(default) => format!("{name}={:?}", abridge(default, 30)),
                    None if param.secret => format!("secret {name}"),
                    None => name.clone(),
                });
            let params = params.collect::<Vec<_>>().join(", ");
            let params = if params.is_empty() { params } else { format!(" ({params})") };
            format!("{name}{params}: {}", abridge(&script.front_matter.description, 200))
                .trim_end_matches([':', ' '])
                .into()
        };
        self.all().into_iter().map(line).collect()
    }

    /// The file of the script called `name`: one in the folder `near`, else a saved one.
    pub(crate) fn find(&self, name: &str, near: Option<&Path>) -> Result<PathBuf> {
        let file = file_name(name)?;
        let name = &file[..file.len() - ".md".len()];
        let mut all = self.all();
        all.extend(near.into_iter().flat_map(scripts_in));
        let in_other_case =
            || all.iter().find(|(other, _)| other.to_lowercase() == name.to_lowercase());
        let found = all.get(name).or_else(|| Some(in_other_case()?.1));
        found.cloned().ok_or_else(|| {
            let near = nearest(name, all.keys().map(String::as_str), |name| name, 5).join(", ");
            let others = if near.is_empty() {
                "None is saved yet".into()
            } else {
                format!("The nearest: {near}")
            };
            ToolError::new(Code::NotFound, format!("No script is called {name}. {others}."))
        })
    }

    /// Returns the file that `script` means, which is a name or a path.
    pub(crate) async fn locate(
        &self,
        script: &str,
        caller: Caller,
        call: &Call<'_>,
    ) -> Result<PathBuf> {
        let is_file = || call.workspace().resolve(script).is_ok_and(|path| path.is_file());
        let saved = self.find(script, None);
        let is_path =
            script.contains(['/', '\\']) || ((saved.is_err() || script.contains('.')) && is_file());
        if is_path { readable(script, caller, call).await } else { saved }
    }

    /// The text of a script.
    pub async fn show(&self, script: &str, caller: Caller, call: &Call<'_>) -> Result<String> {
        let text = format::read_text(&self.locate(script, caller, call).await?)?;
        Ok(text.trim_start_matches('\u{feff}').into())
    }

    /// Returns the path at which a script called `name` is saved.
    pub fn path_for(&self, name: &str) -> Result<PathBuf> {
        Ok(self.user.join(file_name(name)?))
    }

    /// Whether a script is called `name`, in any case.
    pub fn has(&self, name: &str) -> bool {
        self.find(name, None).is_ok()
    }

    /// Stores `draft`. A script that it replaces stays beside it, as `NAME.md.bak`.
    pub async fn save(
        &self,
        name: &str,
        draft: &Draft,
        asks: bool,
        call: &Call<'_>,
    ) -> Result<String> {
        let path = call.workspace().resolve(&self.path_for(name)?.to_string_lossy())?;
        let Draft { text, pictures, .. } = draft.named(name.strip_suffix(".md").unwrap_or(name));
        let write = Write { old: files::current(&path)?, path, new: text.into() };
        let permit = if asks { call.permit(write).await? } else { call.permit_unasked(write)? };
        let mut report = format!("Saved {}.", permit.path.display());
        if let Some(old) = permit.old.as_ref().filter(|&old| *old != permit.new) {
            let backup = permit.path.with_extension("md.bak");
            files::write_own(&backup, old)?;
            report += &format!(" The script that it replaces is now {}.", backup.display());
        }
        for (file, png) in pictures {
            files::write_own(&pictures_folder(&permit.path).join(file), &png)?;
        }
        files::commit(&permit)?;
        report.extend(draft.left_out().map(|left_out| format!("\n{left_out}")));
        Ok(report)
    }

    /// Fails unless a new script can be called `name`.
    pub fn check_free(&self, name: &str) -> Result<()> {
        file_name(name)?;
        match self.has(name) {
            true => invalid(tr!(
                "A script is called {name} already. Choose another name, or delete that one first.",
                name
            )),
            false => Ok(()),
        }
    }

    /// A free name for a recording of `name` that the user has not ended.
    pub fn unfinished_name(&self, name: &str) -> String {
        let name: String = name.trim_end_matches(".md").chars().take(MAX_NAME_CHARS / 2).collect();
        let mut names = (1..).map(|number| tr!("{name} unfinished {number}", name, number));
        names.find(|name| !self.has(name)).unwrap_or_default()
    }

    /// The names of the scripts that run the one called `name`.
    pub fn callers_of(&self, name: &str) -> Vec<String> {
        let runs_it = |script: Script| {
            let mut hints = script.steps.iter().flat_map(|step| &step.hints);
            hints.any(|(_, hint)| matches!(hint, Hint::Run(other, _) if other.to_lowercase() == name.to_lowercase()))
        };
        let callers =
            self.all().into_iter().filter(|(_, path)| Script::read(path).is_ok_and(runs_it));
        callers.map(|(name, _)| name).collect()
    }

    /// Gives a script and its pictures the name `new`, in the folder that they are in.
    pub fn rename(&self, name: &str, new: &str) -> Result<()> {
        self.check_free(new)?;
        let old = self.find(name, None)?;
        Draft::read(&old)?.stash(&old.with_file_name(file_name(new)?))?;
        self.delete(name).map(drop)
    }

    /// Removes a script and its pictures.
    pub fn delete(&self, name: &str) -> Result<String> {
        let path = self.find(name, None)?;
        let pictures = pictures_folder(&path);
        fs::remove_file(&path).map_err(|error| files::failure("delete", &path, &error))?;
        if pictures.is_dir() {
            fs::remove_dir_all(&pictures)
                .map_err(|error| files::failure("delete", &pictures, &error))?;
        }
        Ok(format!("Deleted {}.", path.display()))
    }
}

/// Resolves `path`, and asks the gate whether `caller` may read it.
pub(crate) async fn readable(path: &str, caller: Caller, call: &Call<'_>) -> Result<PathBuf> {
    let read = Read { path: call.workspace().resolve(path)? };
    let permit = match caller {
        Caller::User => call.permit_unasked(read)?,
        Caller::Model | Caller::Program => call.permit(read).await?,
    };
    Ok(permit.path.clone())
}
