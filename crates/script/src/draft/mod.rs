//! Drafts a script from recorded steps.

mod calls;
mod commits;
mod params;
mod prune;
mod step_log;
mod ties;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use deskhand_desktop::{RecordedStep, Recording};
use deskhand_step::{Action, ActionKind, Target, quote};
use deskhand_toolbox::effect::Write;
use deskhand_toolbox::{Call, abridge, files, tr};
use params::Params;
use step_log::Called;
pub(crate) use step_log::Entry;
pub use step_log::StepLog;

use crate::file_name::preview_name;
use crate::format::{self, Hint, Script, Values};
use crate::{Result, Scripts, invalid, prose};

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
        let _ = fs::remove_dir_all(path.with_extension("files"));
        pictures.iter().try_for_each(|(file, png)| {
            files::write_own(&path.with_extension("files").join(file), png)
        })?;
        files::write_own(path, text.as_bytes())
    }

    /// Removes what [`Self::stash`] wrote, if anything.
    pub fn unstash(path: &Path) {
        let _ = (fs::remove_file(path), fs::remove_dir_all(path.with_extension("files")));
    }

    /// The name in its front matter.
    pub fn own_name(&self) -> Option<String> {
        Some(Script::parse(Path::new(""), self.text.clone()).front_matter.name)
            .filter(|name| !name.is_empty())
    }

    /// The list of the task's actions that the draft does not repeat, if there are any.
    pub(crate) fn left_out(&self) -> Option<&str> {
        Some(self.text[self.text.rfind(LEFT_OUT)?..].trim_end())
    }

    /// Its steps and parameters, in plain words.
    pub fn summary(&self) -> String {
        let script = Script::parse(Path::new(""), self.text.clone());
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
        let params = Script::parse(Path::new(""), self.text.clone()).front_matter.params;
        let header: Vec<_> = params
            .iter()
            .filter(|(_, param)| !param.secret)
            .map(|(name, _)| name.as_str())
            .collect();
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

    /// Builds the draft. With `has_intents`, consecutive entries with the same words become one step.
    fn of(task: &str, entries: Vec<Entry>, has_intents: bool) -> Self {
        let entries = commits::marked(with_focus(entries, None));
        let mut ties = ties::find(task, &entries);
        let reserved = ties.values().map(|tie| tie.name.clone()).collect();
        let (mut params, mut answers) = (Params { reserved, ..Params::default() }, Vec::new());
        // The origin of each parameter whose value was in an earlier answer.
        let (mut own, mut origins) = (Vec::new(), HashMap::new());
        for (index, entry) in entries.iter().enumerate() {
            let origin = |value: &str| {
                let has_it = |called: &&&Called| Params::is_in(value, &called.answer);
                answers
                    .iter()
                    .find(has_it)
                    .filter(|_| !Params::is_in(value, task))
                    .map(|called| called.name())
            };
            let known = params.declared.len();
            own.push(if let Entry::Step(recorded) = entry { params.add(recorded) } else { None });
            let called = match entry {
                Entry::Call(called) if entry.is_repeated() || ties.contains_key(&index) => {
                    called.add_parameters(&mut params, |value| {
                        Params::is_in(value, task) || origin(value).is_some()
                    });
                    Some(called)
                }
                Entry::Call(called) => Some(called),
                _ => None,
            };
            origins.extend(
                params.declared[known..]
                    .iter()
                    .filter_map(|(name, value, _)| Some((name.clone(), origin(value)?))),
            );
            // What a model has only looked at in the workspace is as lasting as the task's own words.
            answers.extend(called.filter(|called| called.is_remote()));
            params.results.extend(ties.get(&index).into_iter().flat_map(|tie| tie.values.clone()));
        }
        params.results.clear();
        let mut draft = Self { name: UNNAMED.into(), ..Self::default() };
        let (mut steps, mut left_out) =
            (Vec::<(String, String, Option<String>)>::new(), String::new());
        let app = entries.iter().find_map(|entry| match entry {
            Entry::Step(recorded) => {
                Some((recorded.app.clone()?, matches!(recorded.step.action, Action::Open(_))))
            }
            _ => None,
        });
        // A `[commit]` goes on the line of the step that follows it.
        let mut mark = String::new();
        for (index, (entry, own)) in entries.into_iter().zip(own).enumerate() {
            let mut preview = None;
            let (words, hint) = match entry {
                Entry::Step(mut recorded) => {
                    preview = recorded.preview.take().map(|png| draft.take_preview(png));
                    let is_check = recorded.step.action.is_expectation();
                    let words = match steps.last() {
                        _ if !recorded.intent.trim().is_empty() => Some(recorded.intent.clone()),
                        Some(_) if is_check => None,
                        _ => Some(prose::describe(&recorded.step.action, &recorded.subject)),
                    };
                    (
                        words,
                        Hint::Step(
                            params.generalise_step(
                                draft.take_pictures(recorded).step,
                                own.as_deref(),
                            ),
                        ),
                    )
                }
                Entry::Call(called) if called.only_reads && !ties.contains_key(&index) => continue,
                Entry::Call(called) => {
                    let (name, values) =
                        ties.remove(&index).map(|tie| (tie.name, tie.values)).unzip();
                    let (words, hint) = called.into_step(name, &params);
                    params.results.extend(values.into_iter().flatten());
                    (Some(words), hint)
                }
                Entry::Hint(hint @ Hint::Screenshot(_)) => (Some("Save a picture.".into()), hint),
                Entry::Hint(hint @ Hint::Commit(_)) => {
                    mark = format!("{hint} ");
                    continue;
                }
                Entry::Hint(hint) => (Some("Run another script.".into()), hint),
                Entry::Unscriptable(what) => {
                    left_out += &format!(
                        "- {}\n",
                        prose::plain(&params.without_secrets(&abridge(&what, 200)))
                    );
                    continue;
                }
            };
            let words = words.map(|words| prose::plain(&params.without_secrets(&words)));
            let hint = std::mem::take(&mut mark) + &hint.to_string();
            match steps.last_mut() {
                Some((last, hints, _))
                    if words.as_ref().is_none_or(|words| has_intents && words == last) =>
                {
                    *hints += &format!(" {hint}")
                }
                _ => steps.push((words.unwrap_or_default(), hint, preview)),
            }
        }
        let description = match task.trim() {
            "" if let Some((app, _)) = app.as_ref().filter(|_| !params.declared.is_empty()) => {
                tr!("Enters a row into {app}.", app)
            }
            "" => steps
                .iter()
                .take(8)
                .map(|(words, ..)| words.trim_end_matches(['.', '。']))
                .collect::<Vec<_>>()
                .join(&tr!("; ")),
            task => prose::plain(&params.without_secrets(task)),
        };
        let text = &mut draft.text;
        *text =
            format!("---\nname: {UNNAMED}\ndescription: {}\n", quote(&abridge(&description, 300)));
        text.extend(app.as_ref().map(|(app, _)| format!("app: {}\n", quote(app))));
        text.extend([params.declaration(&origins), "---\n## Steps\n".into()]);
        text.extend(steps.into_iter().zip(1..).map(|((words, hints, preview), number)| {
            let preview = preview.map(|link| format!(" {link}")).unwrap_or_default();
            format!("{number}. {words} {hints}{preview}\n")
        }));
        if !left_out.is_empty() {
            text.extend(["\n## Notes\n", LEFT_OUT, &left_out]);
        }
        draft
    }

    /// Adds a step's picture to the draft, and returns the Markdown that shows it.
    fn take_preview(&mut self, png: Vec<u8>) -> String {
        let file = preview_name(&png);
        let link = format::preview_link(&format!("{UNNAMED}.files/{file}"));
        self.pictures.push((file, png));
        link
    }

    /// Moves the pictures of `recorded` into the draft, and points its targets at their new paths.
    fn take_pictures(&mut self, mut recorded: RecordedStep) -> RecordedStep {
        recorded.step.action.retarget(|target| {
            let Target::Element(query) = target else { return };
            let files = query.selectors_mut().iter_mut().flat_map(|selector| &mut selector.image);
            for file in files.filter(|file| recorded.pictures.iter().any(|(own, _)| own == *file)) {
                *file = format!("{UNNAMED}.files/{file}");
            }
        });
        self.pictures.append(&mut recorded.pictures);
        recorded
    }
}

/// Inserts a `focus` step wherever the app changes. A tool call names its app, but a hint does not.
fn with_focus(entries: Vec<Entry>, mut app: Option<String>) -> Vec<Entry> {
    let mut all = Vec::new();
    for entry in entries {
        if let Entry::Step(recorded @ RecordedStep { app: Some(name), .. }) = &entry
            && recorded.step.action.kind() != ActionKind::Idle
        {
            let names_its_app = matches!(
                recorded.step.action,
                Action::Open(_) | Action::Focus(_) | Action::Close(Some(_))
            );
            if app.replace(name.clone()).as_ref() != Some(name) && !names_its_app {
                let step = Action::Focus(name.clone()).into();
                all.push(Entry::Step(RecordedStep {
                    step,
                    is_secret: false,
                    pictures: Vec::new(),
                    preview: None,
                    ..recorded.clone()
                }));
            }
        }
        all.push(entry);
    }
    all
}

/// Returns hints that repeat what a model did for a step, provided that they use each of the step's `values`.
pub(crate) fn hints_for(
    done: Vec<Entry>,
    app: Option<String>,
    values: &Values,
) -> Option<Vec<Hint>> {
    let params = Params { results: values.clone().into_iter().collect(), ..Params::default() };
    let hint = |entry| match entry {
        Entry::Step(recorded) if !recorded.is_secret && recorded.pictures.is_empty() => {
            Some(Hint::Step(params.generalise_step(recorded.step, None)))
        }
        _ => None,
    };
    let hints: Vec<_> =
        with_focus(prune::prune(done), app).into_iter().map(hint).collect::<Option<_>>()?;
    let used: Vec<_> = hints.iter().flat_map(Hint::placeholders).collect();
    (!hints.is_empty() && values.keys().all(|name| used.contains(name))).then_some(hints)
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
        Ok(Draft::of(&task, entries, true))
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
            if let Err(error) = Draft::of("", steps.iter().map(bare).collect(), false).stash(&spare)
            {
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
        Ok(Draft::of("", entries, false))
    }
}
