//! `set` on a cell of a spreadsheet, a table or a tree.

use deskhand_platform::{Fidelity, Node, Point, Request, States};
use deskhand_step::{Chord, Click, Key, NamedKey, Role, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit, abridge};

use super::StepRunner;
use super::text::check_lines;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::input::Alternative;
use crate::lookalike::looks_like;
use crate::outline::title;
use crate::values::{has_key_characters, is_reformatted, is_same_entry, parse_number};
use crate::view::{Found, View, descendants};

/// The key that opens the editor of a cell or a shape.
pub(super) const EDIT_KEY: Chord = Chord { modifiers: Vec::new(), key: Key::Function(2) };

impl StepRunner<'_, '_> {
    pub(super) async fn set_cell(
        &mut self,
        permit: &Permit<Operate>,
        cell: &Found,
        value: &str,
    ) -> Result<StepNote> {
        if !cell.is(States::SHEET) {
            return self.edit_in_place(permit, cell, value).await;
        }
        let request = Request::SetText(value);
        let is_range = cell.node.value.is_none();
        let fidelity = self.app.desktop.backend_of(cell).fidelity(cell, request).await;
        if is_range && fidelity != Fidelity::Proved {
            let why = if let Fidelity::Differs(why) = fidelity {
                why
            } else {
                "its cells could not be examined"
            };
            let range = title(&cell.node);
            return fail(
                Code::ActionNotSupported,
                format!(
                    "{range} was not filled, since {why}. Set its cells one by one, and they are typed."
                ),
            );
        }
        // A back end that has proved this request also reads the cells back itself.
        let alternative = if is_range { Alternative::Nothing } else { Alternative::Keyboard };
        if fidelity == Fidelity::Proved
            && self.input().try_request(permit, cell, request, alternative).await?
        {
            return self.app.read_settled().await.map(|()| None);
        }
        // A cell shows a formula's result, and a number in the cell's own format.
        let is_formula = value.starts_with('=');
        let has_it = |node: &Node| {
            let shown = node.value.as_deref().unwrap_or_default();
            is_same_entry(shown, value)
                || (is_formula && (!shown.is_empty() || node.note.as_deref() == Some(value)))
        };
        let is_requested = match parse_number(value).filter(|number| number.to_string() == value) {
            Some(number) => {
                self.input()
                    .try_request(permit, cell, Request::SetNumber(number), Alternative::Keyboard)
                    .await?
            }
            None => false,
        };
        let before = self.app.view()?.clone();
        if !is_requested {
            self.input().give_focus(permit, cell).await?;
            if has_key_characters(value) {
                // Outside the cell's own editor, lines and tabs would spread over other cells.
                self.input().send_chord(permit, &EDIT_KEY).await?;
                self.input().type_over(permit, value, false).await?;
            } else {
                self.input().send_text(permit, value).await?;
                // This empties the cell, or drops the completion that the sheet offers for the text.
                self.input().send_chord(permit, &NamedKey::Delete.into()).await?;
            }
            if !value.is_empty() {
                self.input().send_chord(permit, &NamedKey::Enter.into()).await?;
            }
        }
        let note = self.verifier().check(cell, value, has_it).await?;
        // A cell that refuses an entry keeps its old content, which may pass for a formula's result.
        match self.app.view()?.dialog_since(&before) {
            Some(dialog) => fail(
                Code::ActionFailed,
                format!("The app answered the entry with {}.", title(&dialog.root)),
            ),
            None => Ok(note),
        }
    }

    /// A cell of a list or tree turns into a field on a double click.
    async fn edit_in_place(
        &mut self,
        permit: &Permit<Operate>,
        cell: &Found,
        value: &str,
    ) -> Result<StepNote> {
        check_lines(&cell.node, value)?;
        // The double click may also open what the row stands for.
        self.gate().permit_for(cell).await?;
        let aim = self.input().aim(permit, cell).await?;
        let before = self.app.view()?.clone();
        let aim = self.input().click_at(permit, aim, Click::Double).await?;
        let point = aim.point;
        let is_open = |view: &View| has_field_at(view, point) || has_left_table(view, cell);
        let is_ready = |view: &View| is_open(view) && !is_in_other_field(view, point);
        self.app.read_back(is_open).await?;
        if !is_ready(self.app.view()?) && self.app.view()?.dialog_since(&before).is_none() {
            // Some tables edit on a click in the selected cell. Others have an editor at the side, and
            // still open one in the cell for the usual key.
            self.input().click_at(permit, aim, Click::Single).await?;
            self.app.read_after_input().await?;
            // A table may open its editor only once the click can no longer become a double one.
            if !has_field_at(self.app.view()?, point) {
                self.input().send_chord(permit, &EDIT_KEY).await?;
                self.app.read_back(is_ready).await?;
            }
        }
        if !is_ready(self.app.view()?) {
            return fail(
                Code::ActionNotSupported,
                format!("A double click on {} opened no field in its place.", title(&cell.node)),
            );
        }
        self.input().type_over(permit, value, !cell.node.name.contains('\n')).await?;
        self.input().send_chord(permit, &NamedKey::Enter.into()).await?;
        let is_done = |node: &Node| {
            let shown = &node.name;
            let is_annotated = *shown != cell.node.name && without_annotation(shown) == Some(value);
            (shown == value || is_reformatted(shown, value) || is_annotated) && node.is_at(point)
        };
        if self.app.read_back(|view| view.nodes().any(is_done)).await? {
            return Ok(None);
        }
        // Some tables draw a new text and go on describing the old one.
        let is_stale =
            self.app.view()?.find(&cell.node.handle).filter(|now| now.node.name == cell.node.name);
        if let Some(now) = is_stale.filter(|now| !looks_like(&now.node.name, value))
            && self.app.text_at(&now).await?.is_some_and(|text| looks_like(&text, value))
        {
            return Ok(Some(
                "its pixels show the value, but the outline keeps the old text.".into(),
            ));
        }
        let shown = self.app.view()?.name_at(point).unwrap_or_default();
        let [shown, value] = [&shown, value].map(|text| quote(&abridge(text, 200)));
        fail(
            Code::ActionFailed,
            format!("The cell shows {shown}, not {value}, after that was typed."),
        )
    }
}

/// `shown` without the remark in brackets that an app has added, such as a length or a count.
fn without_annotation(shown: &str) -> Option<&str> {
    let (text, remark) = shown.rsplit_once(' ')?;
    (remark.starts_with(['(', '[']) && remark.ends_with([')', ']'])).then_some(text)
}

fn has_field_at(view: &View, point: Point) -> bool {
    view.nodes().any(|node| node.role.takes_label() && node.is_at(point))
}

fn is_in_other_field(view: &View, point: Point) -> bool {
    let has_focus =
        |node: &Node| node.role == Role::TextField && node.states.contains(States::FOCUSED);
    !has_field_at(view, point) && view.nodes().any(has_focus)
}

/// Some toolkits do not describe the field. All that shows is that the focus has left the table.
fn has_left_table(view: &View, cell: &Found) -> bool {
    let table = cell.ancestors.iter().rfind(|node| node.role.scrolls());
    let table = table.and_then(|table| view.node(&table.handle));
    // A cell may count as focused while it is edited.
    let has_focus = |node: &Node| node.role != Role::Cell && node.states.contains(States::FOCUSED);
    let is_in_front = view.front().is_some_and(|front| front.window.id == cell.window.id);
    // Keys for a control that took the focus instead would switch it, or submit its form.
    let is_on_control = view.focused().is_some_and(|node| {
        matches!(
            node.role,
            Role::Button
                | Role::Checkbox
                | Role::RadioButton
                | Role::Link
                | Role::Slider
                | Role::Tab
        )
    });
    is_in_front && !is_on_control && table.is_some_and(|table| !descendants(table).any(has_focus))
}
