//! Works out from a script's steps what a half-finished row can leave in the app for the next row.

use deskhand_step::{Action, ActionKind, Query, Role};

use super::evidence::enters_text;
use super::pages::address_in;
use crate::plan::Instruction;

fn action_of(instruction: &Instruction) -> Option<&Action> {
    instruction.desktop_step().map(|step| &step.action)
}

/// Whether `instruction` may change what a form holds.
fn is_input(instruction: &Instruction) -> bool {
    instruction.is_unhinted()
        || action_of(instruction).is_some_and(|action| action.may_submit() || action.enters_text())
}

/// The dialog in which `row` does its work: its first input opens it, and it is gone after the last text and commit.
pub(super) fn own_dialog(row: &[Instruction]) -> Option<&Query> {
    let opener = row.iter().position(is_input)?;
    let (Action::Expect(dialog, _) | Action::ExpectNew(dialog, _)) =
        action_of(row.get(opener + 1)?)?
    else {
        return None;
    };
    let closed = row.iter().rposition(|instruction| {
        matches!(action_of(instruction), Some(Action::ExpectGone(gone, _)) if gone == dialog)
    })?;
    let fills_in = |instruction: &Instruction| {
        enters_text(instruction) || instruction.is_commit() || instruction.is_unhinted()
    };
    let is_dialog = dialog.innermost().role == Some(Role::Dialog);
    (is_dialog && !fills_in(&row[opener]) && !row[closed..].iter().any(fills_in)).then_some(dialog)
}

/// The index of the first input of `row` and the title of the dialog that it opens, if an `expect` says so.
pub(super) fn opening(row: &[Instruction]) -> Option<(usize, String)> {
    let opener = row.iter().position(is_input)?;
    let step = row[opener].desktop_step()?;
    let Action::Expect(dialog, None) = action_of(row.get(opener + 1)?)? else { return None };
    let dialog = dialog.innermost();
    let opens = dialog.role == Some(Role::Dialog) && !step.optional && !step.action.enters_text();
    Some((opener, dialog.name.as_ref().filter(|_| opens)?.text()))
}

/// The first input of `row` that may add to what an earlier row left, as typing and toggling do.
///
/// There is none if each row gets a new page or dialog, or if it only sets fields and then submits them.
pub(super) fn first_cumulative_input(row: &[Instruction]) -> Option<&Instruction> {
    let before_input = row.iter().take_while(|instruction| !is_input(instruction));
    let loads_page =
        before_input.filter_map(Instruction::desktop_step).any(|step| address_in(step).is_some());
    if loads_page || own_dialog(row).is_some() {
        return None;
    }
    let mut inputs: Vec<_> = row.iter().filter(|instruction| is_input(instruction)).collect();
    inputs.pop_if(|last| action_of(last).is_some_and(|action| !action.enters_text()));
    inputs.into_iter().find(|input| action_of(input).map(Action::kind) != Some(ActionKind::Replace))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_cumulative_unless_it_overwrites_or_has_its_own_form() {
        let dialog = "[click:New] [expect:dialog \"A\"] [type:a] [commit] [key:enter] [expect_gone:dialog \"A\"]";
        for (hints, label) in [
            ("[shell:true]", None),
            ("[set:A = a] [click:Save]", None),
            ("[set:A = a] [click:Urgent] [click:Save]", Some("1.2")),
            ("[set:A = a] [commit] [click:Save] [click:New]", Some("1.3")),
            ("[set:A = a] [type:b]", Some("1.2")),
            ("No hint.", Some("1")),
            ("[open:https://a.test] [type:a] [key:enter]", None),
            (&format!("{dialog} [key:ctrl+s]"), None),
            (&format!("{dialog} [type:b]"), Some("1.1")),
        ] {
            let row = Instruction::all_in(hints);
            assert_eq!(
                first_cumulative_input(&row).map(|input| input.label.as_str()),
                label,
                "{hints}"
            );
        }
    }
}
