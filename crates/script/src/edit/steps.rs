//! The edits of steps. Each returns the changed script, or its text.

use std::ops::Range;

use deskhand_step::{Action, Step, Target};
use deskhand_toolbox::{one_line, tr};

use super::splice::{Meaning, Splice, apply, line_ending, meanings, too_unusual, with_ending};
use crate::format::{Commit, Hint, Phase, Script, ScriptStep, preview_link, template};
use crate::{Result, invalid, prose};

/// The index of the step at `line`, which must be in a list and no code block.
fn listed(script: &Script, line: usize) -> Result<usize> {
    let index = script.index_of(line)?;
    if script.steps[index].lines.is_empty() { too_unusual() } else { Ok(index) }
}

/// The indexes of the steps that are in one list with the step at `index`, and of that step.
pub(super) fn siblings(script: &Script, index: usize) -> Vec<usize> {
    let own = &script.steps[index];
    let is_within = |&other: &usize| {
        let other = &script.steps[other];
        other.phase == own.phase && other.depth >= own.depth && !other.lines.is_empty()
    };
    let first = (0..index).rev().take_while(is_within).last().unwrap_or(index);
    let list = (first..script.steps.len()).take_while(is_within);
    list.filter(|&other| script.steps[other].depth == own.depth).collect()
}

/// The index of the step at `line`, with the span and the content of its desktop step at the index `hint`.
pub(super) fn desktop_step(
    script: &Script,
    line: usize,
    hint: usize,
) -> Result<(usize, Range<usize>, Step)> {
    let index = listed(script, line)?;
    match script.steps[index].hints.get(hint) {
        Some((span, Hint::Step(step))) => Ok((index, span.clone(), step.clone())),
        _ => too_unusual(),
    }
}

/// Splits the words of `step` into its title and the rest.
pub(super) fn split_words<'a>(script: &Script, step: &'a ScriptStep) -> (String, &'a str) {
    let title = one_line(&script.text[step.title.clone()]);
    let rest = step.words.strip_prefix(&title).unwrap_or_default();
    (title, rest)
}

/// The splice that gives `step` a new `title`, and the words that it then has.
fn retitle(script: &Script, step: &ScriptStep, title: &str) -> (Splice, String) {
    let (old, rest) = split_words(script, step);
    match old.is_empty() {
        true => {
            ((step.title.clone(), format!("{title} ")), format!("{title} {rest}").trim().into())
        }
        false => ((step.title.clone(), title.into()), format!("{title}{rest}")),
    }
}

pub(super) fn rename(script: &Script, line: usize, title: &str) -> Result<Script> {
    let (index, title) = (listed(script, line)?, prose::plain(title));
    if title.is_empty() {
        return invalid(tr!("A step needs a few words that say what it does."));
    }
    let (mut meant, (splice, words)) =
        (meanings(script), retitle(script, &script.steps[index], &title));
    meant[index].words = words;
    apply(script, vec![splice], &meant)
}

/// Swaps what follows the two steps' markers, so that their numbers stay in order.
pub(super) fn swap(script: &Script, line: usize, down: bool) -> Result<String> {
    let index = listed(script, line)?;
    let list = siblings(script, index);
    let Some(&[upper, lower]) = list.windows(2).find(|pair| pair[usize::from(!down)] == index)
    else {
        return invalid(tr!("That step is at the end of its list already."));
    };
    let body = |index: usize| {
        let last = script.steps[script.end_of(index) - 1].lines.last();
        script.steps[index].title.start..last.map_or(0, |line| line.end)
    };
    let splices = [(upper, lower), (lower, upper)]
        .map(|(place, other)| (body(place), script.text[body(other)].to_owned()));
    let mut meant = meanings(script);
    meant[upper..script.end_of(lower)].rotate_left(lower - upper);
    Ok(apply(script, splices.into(), &meant)?.text)
}

pub(super) fn delete(script: &Script, line: usize) -> Result<Script> {
    let index = listed(script, line)?;
    let (gone, mut meant) = (index..script.end_of(index), meanings(script));
    meant.drain(gone.clone());
    if meant.iter().all(|step| step.phase != Phase::Steps) {
        return invalid(tr!(
            "A script needs at least one step. To be rid of it, delete the script."
        ));
    }
    let lines = script.steps[gone].iter().flat_map(|step| &step.lines);
    let removals = lines.map(|line| (with_ending(&script.text, line), String::new()));
    apply(script, removals.chain(renumbered(script, index, -1)).collect(), &meant)
}

/// The span of the digits in the marker of the step at `index`.
fn digits(script: &Script, index: usize) -> Range<usize> {
    let ScriptStep { lines, title, .. } = &script.steps[index];
    let marker = script.text[lines[0].start..title.start].trim_start();
    let start = title.start - marker.len();
    start..start + marker.bytes().take_while(u8::is_ascii_digit).count()
}

/// The splices that add `change` to the numbers of the steps after the one at `index`, where those count the steps.
fn renumbered(script: &Script, index: usize, change: isize) -> impl Iterator<Item = Splice> {
    let later =
        siblings(script, index).into_iter().zip(1..).filter(move |&(other, _)| other > index);
    later.filter_map(move |(other, number): (_, isize)| {
        let span = digits(script, other);
        (script.text[span.clone()].parse() == Ok(number))
            .then(|| (span, (number + change).to_string()))
    })
}

/// Adds `step` to the list of the step at `line`. Only the file of an export may hold a placeholder, such as the date.
pub(super) fn add(script: &Script, line: usize, mut step: Step) -> Result<String> {
    let (index, words) = (listed(script, line)?, prose::plain(&prose::describe_step(&step)));
    step.action.change_queries(|query| template::rewrite_names(query, template::escape));
    if !matches!(step.action, Action::Export(..)) {
        step.action.text_mut().into_iter().for_each(|text| *text = template::escape(text));
    }
    let (before, span, end) = (&script.steps[index], digits(script, index), script.end_of(index));
    let Some(last) = script.steps[end - 1].lines.last() else { return too_unusual() };
    let number =
        script.text[span.clone()].parse::<u64>().map(|own| own.saturating_add(1).to_string());
    let (indent, sign) = (
        &script.text[before.lines[0].start..span.start],
        &script.text[span.end..before.title.start],
    );
    let (hint, ending, number) =
        (Hint::Step(step), line_ending(&script.text), number.unwrap_or_default());
    let new = (last.end..last.end, format!("{ending}{indent}{number}{sign}{words} {hint}"));
    let mut meant = meanings(script);
    meant.insert(
        end,
        Meaning { phase: before.phase, depth: before.depth, words, hints: vec![hint] },
    );
    Ok(apply(script, renumbered(script, index, 1).chain([new]).collect(), &meant)?.text)
}

pub(super) fn is_commit(hint: &Hint) -> bool {
    matches!(hint, Hint::Commit(Commit::Shown | Commit::Silent))
}

pub(super) fn mark_commit(script: &Script, line: usize, commits: bool) -> Result<String> {
    let index = listed(script, line)?;
    let (hints, mut meant) = (&script.steps[index].hints, meanings(script));
    let splices = if !commits {
        meant[index].hints.retain(|hint| !is_commit(hint));
        let marks = hints.iter().filter(|(_, hint)| is_commit(hint));
        let with_space = |span: &Range<usize>| {
            span.start..span.end + usize::from(script.text[span.end..].starts_with(' '))
        };
        marks.map(|(span, _)| (with_space(span), String::new())).collect()
    } else if hints.iter().any(|(_, hint)| is_commit(hint)) {
        Vec::new()
    } else {
        let Some(position) = hints.iter().position(|(_, hint)| may_commit(hint)) else {
            return too_unusual();
        };
        let (start, mark) = (hints[position].0.start, Hint::Commit(Commit::Shown));
        let splice = (start..start, format!("{mark} "));
        meant[index].hints.insert(position, mark);
        vec![splice]
    };
    Ok(apply(script, splices, &meant)?.text)
}

/// Whether `hint` may be what stores a row.
pub(super) fn may_commit(hint: &Hint) -> bool {
    matches!(hint, Hint::Step(step) if step.action.may_submit())
}

/// Whether the recorder wrote the title of `step`, whose hint is `own`. A step that the user has added reads alike, but
/// quotes the user's own words for its target. It has no role and no picture.
fn has_recorded_title(script: &Script, step: &ScriptStep, own: &Step) -> bool {
    let is_bare_name = matches!(
        own.action.targets().first(),
        Some(Target::Element(query)) if query.innermost().role.is_none()
    );
    (step.preview.is_some() || !is_bare_name)
        && split_words(script, step).0 == prose::plain(&prose::describe_step(own))
}

/// Gives a hint another `target`. The step's picture and its title follow, unless the user wrote that title.
pub(super) fn retarget(
    script: &Script,
    line: usize,
    hint: usize,
    target: Target,
    preview: Option<&str>,
) -> Result<String> {
    let (index, span, old) = desktop_step(script, line, hint)?;
    let (step, mut new, mut unused) = (&script.steps[index], old.clone(), Some(target.clone()));
    new.action.retarget(|first| unused.take().into_iter().for_each(|target| *first = target));
    if new.action.targets().first() != Some(&target) {
        return invalid(tr!(
            "This step needs a field or a control, and there is none at that place. Point at it again."
        ));
    }
    let (mut meant, mut splices) =
        (meanings(script), vec![(span, Hint::Step(new.clone()).to_string())]);
    if has_recorded_title(script, step, &old) {
        let (splice, words) = retitle(script, step, &prose::plain(&prose::describe_step(&new)));
        meant[index].words = words;
        splices.push(splice);
    }
    if let (Some(path), Some(last)) = (preview, step.lines.last()) {
        let end = if step.preview.is_some() { last.end } else { step.end };
        splices.push((step.end..end, format!(" {}", preview_link(path))));
    }
    meant[index].hints[hint] = Hint::Step(new);
    Ok(apply(script, splices, &meant)?.text)
}
