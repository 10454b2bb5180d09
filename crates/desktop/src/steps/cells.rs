//! `set` on a cell of a spreadsheet, a table or a tree.

use deskhand_platform::{Node, Point, Request, States};
use deskhand_step::{Chord, Click, Key, NamedKey, Role, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::set::{holds, parse_number};
use super::{Batch, Note};
use crate::error::{Result, fail};
use crate::matching::Found;
use crate::outline::title;
use crate::view::View;

impl Batch<'_> {
    pub(super) async fn set_cell(
        &mut self,
        permit: &Permit<Operate>,
        cell: &Found,
        value: &str,
    ) -> Result<Note> {
        if !cell.is(States::SHEET) {
            return self.edit_in_place(permit, cell, value).await;
        }
        // A cell shows a formula's result, and a number in the cell's own format.
        let is_formula = value.starts_with('=');
        let has_it =
            |node: &Node| holds(node, value) || (is_formula && node.value.as_deref() != Some(""));
        let plain_number = parse_number(value)
            .filter(|number| number.to_string() == value && self.prefers_requests());
        let requested = match plain_number {
            Some(number) => self.request(permit, cell, Request::SetNumber(number)).await?,
            None => false,
        };
        if !requested {
            self.give_focus(permit, cell).await?;
            self.send_text(permit, &cell.window, value).await?;
            // This empties the cell, or drops the completion that the sheet offers for the text.
            self.send_chord(permit, &NamedKey::Delete.into()).await?;
            if !value.is_empty() {
                self.send_chord(permit, &NamedKey::Enter.into()).await?;
            }
        }
        self.check(cell, value, has_it).await
    }

    /// A cell of a list or tree turns into a field on a double click.
    async fn edit_in_place(
        &mut self,
        permit: &Permit<Operate>,
        cell: &Found,
        value: &str,
    ) -> Result<Note> {
        // The double click may also open what the row stands for.
        let _ = self.permit(Some(&cell.node.name)).await?;
        let point = self.aim(permit, cell).await?;
        self.click_at(permit, point, Click::Double).await?;
        let is_open = |view: &View| has_field_at(view, point) || has_left_table(view, cell);
        if self.read_back(is_open).await? && is_in_other_field(self.view()?, point) {
            // The app has an editor at the side. The usual key still opens one in the cell.
            self.click_at(permit, point, Click::Single).await?;
            self.send_chord(permit, &Chord { modifiers: Vec::new(), key: Key::Function(2) })
                .await?;
            self.read_back(|view| is_open(view) && !is_in_other_field(view, point)).await?;
        }
        if !is_open(self.view()?) || is_in_other_field(self.view()?, point) {
            return fail(
                Code::ActionNotSupported,
                format!("A double click on {} opened no field in its place.", title(&cell.node)),
            );
        }
        // Qt's field opens with its text selected. Had it not opened, select-all would take every cell.
        match has_field_at(self.view()?, point) {
            true => self.type_over(permit, cell, value).await?,
            false => self.replace_selection(permit, cell, value).await?,
        }
        self.send_chord(permit, &NamedKey::Enter.into()).await?;
        let is_done = |node: &Node| node.name == value && node.is_at(point);
        match self.read_back(|view| view.nodes().any(is_done)).await? {
            true => Ok(None),
            false => fail(
                Code::ActionFailed,
                format!("The cell does not show {} after it was typed.", quote(value)),
            ),
        }
    }
}

fn has_field_at(view: &View, point: Point) -> bool {
    view.nodes().any(|node| node.role.takes_label() && node.is_at(point))
}

fn is_in_other_field(view: &View, point: Point) -> bool {
    let has_focus =
        |node: &Node| node.role == Role::TextField && node.states.contains(States::FOCUSED);
    !has_field_at(view, point) && view.nodes().any(has_focus)
}

/// Qt does not describe its field. All that shows is that the focus has left the table.
fn has_left_table(view: &View, cell: &Found) -> bool {
    let table = cell.trail.iter().rfind(|node| node.role.scrolls());
    let table = table.and_then(|table| view.node(&table.handle));
    let is_in_front = view.front().is_some_and(|front| front.window.id == cell.window.id);
    is_in_front && table.is_some_and(|table| !table.states.contains(States::FOCUSED))
}
