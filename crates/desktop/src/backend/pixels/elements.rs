//! Converts OCR results to elements.

use deskhand_platform::{Handle, Node, Rect, States, Window, WindowKind};
use deskhand_step::Role;
use deskhand_vision::{
    Cell, Field, IconButton, Kind, Label, Page, Switch, Table, TableRow, sort_for_reading,
};

use super::NAME;
use crate::lookalike::looks_like;
use crate::view::Surface;

/// The states of every element from OCR: its role, exact text and focus are all uncertain.
pub(crate) const RECOGNISED: States =
    States::INFERRED_ROLE.union(States::INEXACT).union(States::FOCUS_UNKNOWN);

/// The elements that OCR found in `surface`, in reading order.
pub(super) fn of(surface: &Surface, page: &Page, window: &Window) -> Vec<Node> {
    let maker = Maker { surface };
    // What looks like an input box in a menu is its highlighted item, and its shortcuts are no column.
    let (fields, tables) = match window.kind {
        WindowKind::Popup => (&[][..], &[][..]),
        _ => (&page.fields[..], &page.tables[..]),
    };
    let is_part_of_other = |label: &Label| {
        let middle = label.bounds.centre();
        let is_value = |field: &Field| field.value == label.text && field.bounds.contains(middle);
        let is_name = |switch: &Switch| switch.label == Some(label.bounds);
        fields.iter().any(is_value)
            || page.switches.iter().any(is_name)
            || tables.iter().any(|table| table.bounds.contains(middle))
            || is_title(label, surface, window)
    };
    // Each stands in the outline where its label does.
    let mut placed = Vec::new();
    for label in page.labels.iter().filter(|label| !is_part_of_other(label)) {
        let field = fields.iter().find(|field| field.label.bounds == label.bounds);
        // Without a colon, a text beside a box may just as well be a button of its own.
        let only_labels = field.is_some() && label.has_colon() && label.kind == Kind::Text;
        let text = (!only_labels).then(|| maker.text(label));
        placed.extend(
            text.into_iter()
                .chain(field.map(|field| maker.field(field)))
                .map(|node| (label.bounds, node)),
        );
    }
    let switch = |switch: &Switch| (switch.label.unwrap_or(switch.bounds), maker.switch(switch));
    placed.extend(page.switches.iter().map(switch));
    placed.extend(page.icons.iter().map(|icon| (icon.bounds, maker.icon(icon))));
    placed.extend(
        tables.iter().map(|table| (Rect { height: 1, ..table.bounds }, maker.table(table))),
    );
    sort_for_reading(&mut placed, |&(place, _)| place);
    placed.into_iter().map(|(_, node)| node).collect()
}

/// Whether `label` is the window's title, in a title bar that the app draws itself.
fn is_title(label: &Label, surface: &Surface, window: &Window) -> bool {
    let (text, area) = (label.bounds.shift(surface.area.x, surface.area.y), window.bounds);
    window.frame == area
        && text.y - area.y <= text.height * 2
        && text.centre().x.abs_diff(area.centre().x) as i32 <= text.height * 2
        && looks_like(&label.text, &window.title)
}

/// Makes the elements of one surface.
struct Maker<'a> {
    surface: &'a Surface,
}

impl Maker<'_> {
    /// Pixels have no identity. The same `kind` of thing with the same name at the same `place` is taken for the same
    /// element.
    fn node(&self, role: Role, name: &str, (kind, place): (&str, Rect), bounds: Rect) -> Node {
        let Surface { handle, area, .. } = self.surface;
        let handle = format!("{NAME}:{} {kind} {},{} {name}", handle.0, place.x, place.y);
        let bounds = Some(bounds.shift(area.x, area.y));
        Node { states: RECOGNISED, bounds, ..Node::new(Handle(handle.into()), role, name.into()) }
    }

    fn text(&self, label: &Label) -> Node {
        let (role, on) = match label.kind {
            Kind::Text => (Role::StaticText, States::SELECTED),
            Kind::Button => (Role::Button, States::SELECTED),
            Kind::Tab => (Role::Tab, States::SELECTED),
            Kind::Checkbox => (Role::Checkbox, States::CHECKED),
            Kind::RadioButton => (Role::RadioButton, States::CHECKED),
        };
        let mut node = self.node(role, &label.text, ("text", label.bounds), label.bounds);
        node.states.set(States::CHECKABLE, on == States::CHECKED);
        node.states.set(on, label.is_on);
        node.states.set(States::UNSURE, label.is_unsure);
        // Faint text may only be a hint, so a step is not refused for it.
        node.note = label.is_faint.then(|| "looks disabled".into());
        let links = label.links.iter().filter_map(|link| label.part(link.clone()));
        node.children = links
            .map(|link| self.node(Role::Link, &link.text, ("link", link.bounds), link.bounds))
            .collect();
        node
    }

    fn field(&self, field: &Field) -> Node {
        let Field { label, bounds, value, is_unsure, is_dropdown } = field;
        let mut node = self.node(Role::TextField, &label.text, ("field", label.bounds), *bounds);
        node.states.set(States::UNSURE, *is_unsure);
        Node { value: Some(value.clone()), note: is_dropdown.then(|| "dropdown".into()), ..node }
    }

    fn switch(&self, switch: &Switch) -> Node {
        let place = ("switch", switch.label.unwrap_or(switch.bounds));
        let mut node = self.node(Role::Switch, &switch.name, place, switch.bounds);
        node.states |= States::CHECKABLE;
        node.states.set(States::CHECKED, switch.is_on);
        node
    }

    fn icon(&self, icon: &IconButton) -> Node {
        let name = icon.guess.as_deref().unwrap_or_default();
        let mut node = self.node(Role::Button, name, ("icon", icon.bounds), icon.bounds);
        node.states.set(States::GUESSED, icon.guess.is_some());
        Node { placeholder: icon.sign.clone(), ..node }
    }

    fn table(&self, table: &Table) -> Node {
        let mut node = self.node(Role::Table, "", ("table", table.bounds), table.bounds);
        node.states.set(States::INCOMPLETE, table.is_full || table.has_unread_rows);
        node.states.set(States::UNSURE, table.has_unread_rows);
        node.note = table.is_full.then(|| "more rows may be out of view".into());
        let head = Rect { height: table.header[0].bounds.height, ..table.bounds };
        let rows = table.rows.iter().map(|TableRow { bounds, is_selected, cells }| {
            let mut row = self.row(Role::Cell, *bounds, cells);
            row.states.set(States::SELECTED, *is_selected);
            row
        });
        node.children =
            [self.row(Role::ColumnHeader, head, &table.header)].into_iter().chain(rows).collect();
        node
    }

    fn row(&self, role: Role, bounds: Rect, cells: &[Cell]) -> Node {
        let row = self.node(Role::Row, "", ("row", bounds), bounds);
        let children = cells.iter().map(|cell| self.cell(role, cell)).collect();
        Node { states: row.states | States::ONE_LINE, children, ..row }
    }

    fn cell(&self, role: Role, cell: &Cell) -> Node {
        let has_controls =
            cell.labels.iter().any(|label| label.kind != Kind::Text) || cell.labels.len() > 1;
        let name = if has_controls && role == Role::Cell { String::new() } else { cell.text() };
        // A click is meant for the text, which may be a link.
        let text =
            cell.labels.iter().map(|label| label.bounds).reduce(Rect::union).unwrap_or(cell.bounds);
        let mut node = self.node(role, &name, ("cell", text), text);
        node.states.set(States::UNSURE, cell.is_unsure);
        let controls = cell.labels.iter().filter(|_| name.is_empty()).map(|label| self.text(label));
        node.children = controls.chain(cell.icons.iter().map(|icon| self.icon(icon))).collect();
        node
    }
}
