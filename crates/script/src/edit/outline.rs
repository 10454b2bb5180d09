//! A script as a front end shows it.

use std::path::{Path, PathBuf};

use deskhand_step::{Fields, Verb};
use deskhand_toolbox::localize;
use jiff::Timestamp;
use jiff::civil::date;
use serde::Serialize;

use super::params::Value;
use super::steps::{is_commit, may_commit, siblings, split_words};
use crate::format::{DATE_FORMATS, Hint, Kind, Script, ScriptStep, date_formats_of};
use crate::prose;

/// A script in a list of them.
#[derive(Debug, Serialize)]
pub struct Overview {
    name: String,
    description: String,
    app: Option<String>,
    steps: usize,
    columns: Vec<String>,
    has_faults: bool,
    changed: Option<String>,
}

/// A script as plain steps.
#[derive(Debug, Serialize)]
pub struct Outline {
    /// Differs whenever the file's content does.
    pub version: String,
    name: String,
    path: PathBuf,
    text: String,
    description: String,
    /// The user's prose around the steps.
    notes: String,
    columns: Vec<String>,
    steps: Vec<OutlineStep>,
    faults: Vec<OutlineFault>,
}

#[derive(Debug, Serialize)]
struct OutlineFault {
    line: usize,
    message: String,
}

#[derive(Debug, Serialize)]
struct OutlineStep {
    line: usize,
    /// The English name of its section.
    section: String,
    depth: usize,
    /// Its place in its list from 1, and that list's length. Both are 0 for a code block.
    number: usize,
    of: usize,
    title: String,
    /// The words after its title.
    remark: String,
    /// The name of its picture, among the script's own.
    picture: Option<String>,
    commits: bool,
    may_commit: bool,
    actions: Vec<OutlineAction>,
}

#[derive(Debug, Serialize)]
struct OutlineAction {
    /// The index of its hint in the step.
    hint: usize,
    verb: Option<Verb>,
    sentence: String,
    /// Whether it acts on something that can be pointed at.
    has_target: bool,
    value: Option<Value>,
    /// The types that its value may be given.
    types: Vec<TypeChoice>,
}

#[derive(Debug, Serialize)]
struct TypeChoice {
    kind: Kind,
    format: Option<String>,
    /// How a value is then entered.
    example: String,
}

impl Overview {
    pub(super) fn of(name: String, path: &Path) -> Self {
        let read = Script::read(path);
        let has_faults = !read.as_ref().is_ok_and(|script| script.faults.is_empty());
        let script = read.unwrap_or_default();
        let changed = path.metadata().and_then(|file| file.modified()).ok();
        Self {
            name,
            steps: script.steps.len(),
            columns: script.columns(),
            description: script.front_matter.description,
            app: script.front_matter.app,
            has_faults,
            changed: changed.and_then(|time| Some(Timestamp::try_from(time).ok()?.to_string())),
        }
    }
}

impl Outline {
    pub(super) fn of(script: &Script, version: String) -> Self {
        let faults = script.faults.iter().cloned();
        Self {
            version,
            name: script.name(),
            path: script.path.clone(),
            text: script.text.clone(),
            description: script.front_matter.description.clone(),
            notes: format!("{}\n{}", script.prerequisites.trim(), script.notes.trim())
                .trim()
                .into(),
            columns: script.columns(),
            steps: script
                .steps
                .iter()
                .zip(places(script))
                .map(|(step, place)| OutlineStep::of(script, step, place))
                .collect(),
            faults: faults
                .map(|fault| OutlineFault { line: fault.line, message: localize(&fault.message) })
                .collect(),
        }
    }
}

/// Each step's number in its list, and that list's length.
fn places(script: &Script) -> Vec<(usize, usize)> {
    let mut places = vec![(0, 0); script.steps.len()];
    for index in 0..places.len() {
        let list = if places[index].0 == 0 { siblings(script, index) } else { Vec::new() };
        list.iter().zip(1..).for_each(|(&step, number)| places[step] = (number, list.len()));
    }
    places
}

impl OutlineStep {
    fn of(script: &Script, step: &ScriptStep, (number, of): (usize, usize)) -> Self {
        let (title, remark) = split_words(script, step);
        let hints = || step.hints.iter().map(|(_, hint)| hint);
        let actions = hints().enumerate().filter(|(_, hint)| !is_commit(hint));
        Self {
            line: step.line,
            section: step.phase.to_string(),
            depth: step.depth,
            number,
            of,
            title,
            remark: remark.trim().into(),
            picture: step
                .preview
                .as_ref()
                .and_then(|path| Some(path.rsplit_once(".files/")?.1.into())),
            commits: hints().any(is_commit),
            may_commit: hints().any(may_commit),
            actions: actions.map(|(at, hint)| OutlineAction::of(script, at, hint)).collect(),
        }
    }
}

impl OutlineAction {
    fn of(script: &Script, index: usize, hint: &Hint) -> Self {
        let step = match hint {
            Hint::Step(step) => Some(step),
            _ => None,
        };
        let value = step.and_then(|step| Value::of(&step.action, script));
        Self {
            hint: index,
            verb: step.map(|step| Fields::from(step.clone()).verb),
            sentence: prose::describe_hint(hint),
            has_target: step.is_some_and(|step| {
                !step.action.is_expectation() && !step.action.targets().is_empty()
            }),
            types: value.as_ref().map(types_for).unwrap_or_default(),
            value,
        }
    }
}

/// The types to choose from. Where the sample is a date, the formats are those that it may have.
fn types_for(value: &Value) -> Vec<TypeChoice> {
    let (sample, own) = match value {
        Value::Fixed { text } => (text.as_str(), None),
        Value::Column { sample, kind, format, .. } => {
            (sample.as_deref().unwrap_or_default(), Some((*kind, format.clone())))
        }
        Value::Secret | Value::Template { .. } => return Vec::new(),
    };
    let mut dates = date_formats_of(sample);
    if dates.is_empty() {
        dates.extend(DATE_FORMATS.map(String::from));
    }
    let mut types =
        vec![(Kind::Text, None), (Kind::Number, None), (Kind::Number, Some("0,00".into()))];
    types.extend(dates.into_iter().map(|format| (Kind::Date, Some(format))));
    types.extend(own.filter(|own| !types.contains(own)));
    let choice = |(kind, format): (Kind, Option<String>)| {
        let example = match (kind, format.as_deref()) {
            (Kind::Text, _) => String::new(),
            (Kind::Number, format) => format.unwrap_or("0.00").replacen('0', "1234", 1),
            (Kind::Date, format) => {
                date(2026, 1, 31).strftime(format.unwrap_or(DATE_FORMATS[0])).to_string()
            }
        };
        TypeChoice { kind, format, example }
    };
    types.into_iter().map(choice).collect()
}
