//! Removes the steps that did not contribute to the task.
//!
//! A step that changed nothing on screen may still have saved a file, so a step is removed only if the screen shows
//! that it was undone or replaced.

use deskhand_desktop::{RecordedStep, StepRelevance};
use deskhand_step::{Action, ActionKind, Role, Target};

use super::Entry;

pub(super) fn prune(entries: Vec<Entry>) -> Vec<Entry> {
    let mut kept: Vec<Entry> = Vec::new();
    for mut entry in entries {
        let Entry::Step(recorded) = &entry else {
            kept.push(entry);
            continue;
        };
        // Where the latest run of steps that committed nothing begins.
        let prepared = kept.iter().rposition(|entry| {
            entry.as_step().is_none_or(|recorded| recorded.relevance != StepRelevance::Prepared)
        });
        let start = prepared.and_then(|index| Some((index, kept[index].as_step()?)));
        match (&recorded.step.action, start) {
            _ if recorded.relevance == StepRelevance::Missed => continue,
            (Action::Clipboard(None), _) => continue,
            (_, Some((index, opener)))
                if recorded.relevance == StepRelevance::BackedOut
                    && opener.relevance == StepRelevance::Opened =>
            {
                kept.truncate(index);
                // The menu that led to a cancelled dialog has closed with it.
                while kept.pop_if(|last| last.as_step().is_some_and(opens_menu)).is_some() {}
                continue;
            }
            (Action::Close(_), Some((index, opener)))
                if index + 1 == kept.len()
                    && matches!(opener.step.action, Action::Open(_))
                    && opener.app == recorded.app =>
            {
                kept.pop();
                continue;
            }
            (action, _) if action.kind() == ActionKind::Replace => {
                let is_set = |entry: &Entry| {
                    entry.as_step().is_some_and(|earlier| {
                        earlier.step.action.kind() == ActionKind::Replace
                            && earlier.app == recorded.app
                    })
                };
                let is_same = |entry: &Entry| {
                    entry
                        .as_step()
                        .is_some_and(|earlier| earlier.step.action.targets() == action.targets())
                };
                let run = kept.len() - kept.iter().rev().take_while(|entry| is_set(entry)).count();
                let replaced: Vec<_> = kept.extract_if(run.., |entry| is_same(entry)).collect();
                // What the app did with the first value may not have shown again before the form was saved.
                if let Entry::Step(last) = &mut entry {
                    last.was_negated |=
                        replaced.iter().filter_map(Entry::as_step).any(|one| one.was_negated);
                }
            }
            _ => {}
        }
        kept.push(entry);
    }
    kept
}

fn opens_menu(recorded: &RecordedStep) -> bool {
    recorded.relevance == StepRelevance::Opened
        && matches!(&recorded.step.action, Action::Click(_, Target::Element(query), _) if query.innermost().role == Some(Role::Menu))
}
