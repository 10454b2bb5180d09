//! Writes a draft's text: it first finds the parameters, and then turns each entry into a step.

use std::collections::HashMap;

use deskhand_desktop::RecordedStep;
use deskhand_step::{Action, ActionKind, quote};
use deskhand_toolbox::{abridge, tr};

use super::answers::{self, UsedAnswer};
use super::params::{Params, occurs_in};
use super::step_log::{Called, Entry};
use super::{Draft, LEFT_OUT, UNNAMED, commits, prune};
use crate::file_name::preview_name;
use crate::format::{self, Hint, Values};
use crate::prose;

/// A description that is made from the steps names this many of them.
const DESCRIBED_STEPS: usize = 8;

/// Builds the draft. With `has_intents`, consecutive entries with the same words become one step.
pub(super) fn compose(task: &str, entries: Vec<Entry>, has_intents: bool) -> Draft {
    let entries = commits::marked(with_focus(entries, None));
    let mut used = answers::find_used(task, &entries);
    let (params, entered) = find_parameters(task, &entries, &used);
    let app = entries.iter().find_map(|entry| entry.as_step()?.app.clone());
    let mut composer = Composer { params, has_intents, ..Composer::default() };
    for (index, (entry, parameter)) in entries.into_iter().zip(entered).enumerate() {
        composer.add(entry, parameter.as_deref(), used.remove(&index));
    }
    composer.finish(task, app.as_deref())
}

/// Returns the parameters, and for each entry the one whose value it entered.
fn find_parameters(
    task: &str,
    entries: &[Entry],
    used: &HashMap<usize, UsedAnswer>,
) -> (Params, Vec<Option<String>>) {
    let reserved = used.values().map(|answer| answer.name.clone()).collect();
    let (mut params, mut entered) = (Params { reserved, ..Params::default() }, Vec::new());
    // Only a server's answer can go stale. What the model has read in the workspace lasts, as the task's own words do.
    let mut remote_calls = Vec::<&Called>::new();
    for (index, entry) in entries.iter().enumerate() {
        let origin = |value: &str| {
            let called = remote_calls.iter().find(|called| occurs_in(value, &called.answer))?;
            (!occurs_in(value, task)).then(|| called.name())
        };
        let known = params.declared.len();
        entered.push(entry.as_step().and_then(|recorded| params.add(recorded)));
        if let Entry::Call(called) = entry
            && (entry.is_repeated() || used.contains_key(&index))
        {
            let varies = |value: &str| occurs_in(value, task) || origin(value).is_some();
            called.add_parameters(&mut params, varies);
        }
        for new in &mut params.declared[known..] {
            new.origin = origin(&new.value);
        }
        if let Entry::Call(called) = entry
            && called.is_remote()
        {
            remote_calls.push(called);
        }
        params
            .results
            .extend(used.get(&index).into_iter().flat_map(|answer| answer.values.clone()));
    }
    // A step can use only the answers before it, so the composer adds them again as it goes.
    params.results.clear();
    (params, entered)
}

#[derive(Default)]
struct Composer {
    params: Params,
    has_intents: bool,
    steps: Vec<DraftStep>,
    pictures: Vec<(String, Vec<u8>)>,
    /// A `[commit]` that waits to go on the line of the next step.
    commit: Option<Hint>,
    /// A line for each action that no step repeats.
    left_out: String,
}

struct DraftStep {
    words: String,
    hints: Vec<Hint>,
    /// The Markdown that shows its picture.
    preview: Option<String>,
}

impl Composer {
    /// Adds `entry`, which entered the value of `parameter`, or got an `answer` that later entries use.
    fn add(&mut self, entry: Entry, parameter: Option<&str>, answer: Option<UsedAnswer>) {
        match entry {
            Entry::Step(recorded) => self.add_recorded(recorded, parameter),
            Entry::Call(called) if called.only_reads && answer.is_none() => {}
            Entry::Call(called) => {
                let (name, values) = answer.map(|answer| (answer.name, answer.values)).unzip();
                let (words, hint) = called.into_step(name, &self.params);
                self.params.results.extend(values.into_iter().flatten());
                self.add_hint(Some(words), hint, None);
            }
            Entry::Hint(hint @ Hint::Commit(_)) => self.commit = Some(hint),
            Entry::Hint(hint) => self.add_hint(Some(prose::describe_hint(&hint)), hint, None),
            Entry::Unscriptable(what) => {
                let what = self.as_prose(&abridge(&what, 200));
                self.left_out += &format!("- {what}\n");
            }
        }
    }

    fn add_recorded(&mut self, recorded: RecordedStep, parameter: Option<&str>) {
        let RecordedStep { mut step, intent, subject, pictures, preview, .. } = recorded;
        let words = if !intent.trim().is_empty() {
            Some(intent)
        } else if step.action.is_expectation() && !self.steps.is_empty() {
            None
        } else {
            Some(prose::describe(&step.action, &subject))
        };
        let preview = preview.map(|png| {
            let file = preview_name(&png);
            let link = format::preview_link(&picture_path(&file));
            self.pictures.push((file, png));
            link
        });
        step.action.change_queries(|query| {
            for file in query.images_mut() {
                if pictures.iter().any(|(own, _)| own == file) {
                    *file = picture_path(file);
                }
            }
        });
        self.pictures.extend(pictures);
        self.add_hint(words, Hint::Step(self.params.generalise_step(step, parameter)), preview);
    }

    /// Adds `hint` as a new step, or to the last step if it has no `words` of its own.
    fn add_hint(&mut self, words: Option<String>, hint: Hint, preview: Option<String>) {
        let words = words.map(|words| self.as_prose(&words));
        let hints = self.commit.take().into_iter().chain([hint]);
        match self.steps.last_mut() {
            Some(last)
                if words.as_ref().is_none_or(|own| self.has_intents && *own == last.words) =>
            {
                last.hints.extend(hints);
            }
            _ => self.steps.push(DraftStep {
                words: words.unwrap_or_default(),
                hints: hints.collect(),
                preview,
            }),
        }
    }

    /// `text` with no secret in it, and nothing that would be read as a hint.
    fn as_prose(&self, text: &str) -> String {
        prose::plain(&self.params.without_secrets(text))
    }

    fn description(&self, task: &str, app: Option<&str>) -> String {
        match (task.trim(), app) {
            ("", Some(app)) if !self.params.declared.is_empty() => {
                tr!("Enters a row into {app}.", app)
            }
            ("", _) => {
                let steps = self.steps.iter().take(DESCRIBED_STEPS);
                let words = steps.map(|step| step.words.trim_end_matches(['.', '。']));
                words.collect::<Vec<_>>().join(&tr!("; "))
            }
            (task, _) => self.as_prose(task),
        }
    }

    fn finish(self, task: &str, app: Option<&str>) -> Draft {
        let description = quote(&abridge(&self.description(task, app), 300));
        let mut text = format!("---\nname: {UNNAMED}\ndescription: {description}\n");
        text.extend(app.map(|app| format!("app: {}\n", quote(app))));
        text.extend([self.params.declaration().as_str(), "---\n## Steps\n"]);
        for (DraftStep { words, hints, preview }, number) in self.steps.into_iter().zip(1..) {
            let rest: Vec<_> = hints.iter().map(Hint::to_string).chain(preview).collect();
            text += &format!("{number}. {words} {}\n", rest.join(" "));
        }
        if !self.left_out.is_empty() {
            text.extend(["\n## Notes\n", LEFT_OUT, &self.left_out]);
        }
        Draft { name: UNNAMED.into(), text, pictures: self.pictures }
    }
}

/// The path by which a draft's text names one of its pictures.
pub(super) fn picture_path(file: &str) -> String {
    format!("{UNNAMED}.files/{file}")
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
