//! Drafts a script from recorded steps.

mod answers;
mod calls;
mod commits;
mod compose;
mod export;
mod params;
mod prune;
mod step_log;

use std::fs;
use std::path::Path;

use compose::compose;
pub(crate) use compose::hints_for;
use deskhand_desktop::{RecordedStep, Recording};
use deskhand_step::quote;
use deskhand_toolbox::effect::Write;
use deskhand_toolbox::{Call, abridge, files, tr};
use step_log::Entry;
pub use step_log::StepLog;

use crate::file_name::pictures_folder;
use crate::format::{self, Hint, Script};
use crate::{Result, Scripts, invalid};

/// What a draft is called until it is saved.
const UNNAMED: &str = "draft";
/// The line that introduces the actions which a draft cannot repeat.
const LEFT_OUT: &str = "The task also did these things, which no step here repeats:\n";

/// A script that is not in the library yet.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    /// The name that its text uses for itself and for the folder of its pictures.
    name: String,
    /// The Markdown.
    pub text: String,
    pub(crate) pictures: Vec<(String, Vec<u8>)>,
}

impl Draft {
    /// The script in `bytes`. `source` says where they came from.
    pub fn from_bytes(bytes: Vec<u8>, source: &str) -> Result<Self> {
        Ok(Self {
            name: UNNAMED.into(),
            text: format::decode(bytes, source)?,
            pictures: Vec::new(),
        })
    }

    /// The script in a file, with its pictures.
    pub fn read(path: &Path) -> Result<Self> {
        let script = Script::read(path)?;
        let mut pictures = Vec::new();
        for entry in fs::read_dir(script.pictures()).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            pictures.extend(files::current(&entry.path())?.map(|png| (name, png)));
        }
        Ok(Self { name: script.name(), text: script.text, pictures })
    }

    /// Stores the draft outside the library, for [`Self::read`] to load later. It replaces an earlier one at `path`.
    pub fn stash(&self, path: &Path) -> Result<()> {
        let Self { text, pictures, .. } =
            self.named(&path.file_stem().unwrap_or_default().to_string_lossy());
        let _ = fs::remove_dir_all(pictures_folder(path));
        pictures
            .iter()
            .try_for_each(|(file, png)| files::write_own(&pictures_folder(path).join(file), png))?;
        files::write_own(path, text.as_bytes())
    }

    /// Removes what [`Self::stash`] wrote, if anything.
    pub fn unstash(path: &Path) {
        let _ = (fs::remove_file(path), fs::remove_dir_all(pictures_folder(path)));
    }

    fn parsed(&self) -> Script {
        Script::parse(Path::new(""), self.text.clone())
    }

    /// The name in its front matter.
    pub fn own_name(&self) -> Option<String> {
        Some(self.parsed().front_matter.name).filter(|name| !name.is_empty())
    }

    /// The list of the task's actions that the draft does not repeat, if there are any.
    pub(crate) fn left_out(&self) -> Option<&str> {
        Some(self.text[self.text.rfind(LEFT_OUT)?..].trim_end())
    }

    /// Its steps and parameters, in plain words.
    pub fn summary(&self) -> String {
        let script = self.parsed();
        let steps = script.steps.iter().zip(1..).map(|(step, number)| {
            let commits = step.hints.iter().any(|(_, hint)| matches!(hint, Hint::Commit(_)));
            format!(
                "  {number}. {}{}",
                step.words,
                if commits { " This saves the record." } else { "" }
            )
        });
        let params = script.front_matter.params.iter().map(|(name, param)| match &param.default {
            Some(default) => format!("  {name}, which was {}", quote(&abridge(default, 60))),
            None => format!("  {name}, which is asked for"),
        });
        let heading = (!script.front_matter.params.is_empty())
            .then(|| "These values can differ from run to run:".into());
        ["It does this:".into()]
            .into_iter()
            .chain(steps)
            .chain(heading)
            .chain(params)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Writes a workbook with a column for each parameter, unless that file exists. Returns a line for the user if it
    /// did.
    pub fn write_workbook(&self, name: &str, call: &Call<'_>) -> Result<Option<String>> {
        let columns = self.parsed().columns();
        let header: Vec<_> = columns.iter().map(String::as_str).collect();
        let (file, name) = (format!("{name}.xlsx"), shlex::try_quote(name).unwrap_or_default());
        let path = call.workspace().resolve(&file)?;
        if header.is_empty() || path.exists() {
            return Ok(None);
        }
        let new = deskhand_table::empty_workbook(&header).or_else(invalid)?;
        files::commit(&call.permit_unasked(Write { path, old: None, new })?)?;
        Ok(Some(format!(
            "Fill in {file}, then enter its rows with: deskhand script run {name} --data {name}.xlsx"
        )))
    }

    /// Returns a copy that uses `name` for itself and for the folder of its pictures.
    pub(crate) fn named(&self, name: &str) -> Self {
        let old = &self.name;
        let text =
            self.text.replace(&format!("image={old}.files/"), &format!("image={name}.files/"));
        let text = text.replace(&format!("](<{old}.files/"), &format!("](<{name}.files/"));
        let text =
            text.replacen(&format!("---\nname: {old}\n"), &format!("---\nname: {name}\n"), 1);
        Self { name: name.into(), text, pictures: self.pictures.clone() }
    }
}

impl Scripts {
    /// Drafts a script of what `caller` has done since its last save. Where there is only one caller, its name is
    /// empty.
    pub fn draft(&self, caller: &str) -> Result<Draft> {
        let (task, entries) = self.step_log.contents(caller);
        if entries.len() >= step_log::MAX_ENTRIES {
            return invalid(format!(
                "Over {} steps were done since the last save. Do the task again in a new session.",
                step_log::MAX_ENTRIES
            ));
        }
        let entries = prune::prune(entries);
        if !entries.iter().any(Entry::is_repeated) {
            return invalid(
                "There is nothing to save: a script holds desktop steps, commands, calls and edits, and none has been done.",
            );
        }
        Ok(compose(&task, entries, true))
    }

    /// Watches the user until the stop key or `stop`, and returns a script of what they did.
    ///
    /// Meanwhile the steps so far are kept as a script whose name starts with `name`. It stays if Deskhand is killed, or
    /// the recording breaks down.
    pub async fn record(
        &self,
        name: &str,
        call: &Call<'_>,
        recording: Recording<'_>,
        stop: impl Future<Output = ()>,
    ) -> Result<Draft> {
        let spare = self.library.path_for(&self.library.unfinished_name(name))?;
        let keep = |steps: &[&RecordedStep]| {
            // The small pictures are left out, since writing them all would hold up the recorder.
            let bare =
                |&step: &&RecordedStep| Entry::Step(RecordedStep { preview: None, ..step.clone() });
            if let Err(error) = compose("", steps.iter().map(bare).collect(), false).stash(&spare) {
                call.toolbox().events().notice(error.message);
            }
        };
        let recording = Recording { on_change: Some(&keep), ..recording };
        let recorded_steps = self.desktop()?.record(call, recording, stop).await?;
        Draft::unstash(&spare);
        let entries = prune::prune(recorded_steps.into_iter().map(Entry::Step).collect());
        if entries.is_empty() {
            return invalid(tr!(
                "Nothing was recorded, so nothing was saved. Terminals and refused apps are not watched."
            ));
        }
        Ok(compose("", entries, false))
    }
}
