//! The hierarchy of a tree's rows. Some apps nest a row in its parent, and others list all rows flat, each with its level.

use deskhand_platform::{Node, Rect, States};
use deskhand_step::Role;

use super::{Found, View};

/// How far before a row's label its arrow reaches, in the row's heights.
const ARROW_WIDTH: f64 = 0.9;

fn is_item(node: &Node) -> bool {
    matches!(node.role, Role::Row | Role::Cell | Role::ListItem | Role::TreeItem)
}

/// Whether `node` has rows that were left out of the read. The items of a closed menu do not count.
pub(crate) fn has_unread_rows(node: &Node) -> bool {
    node.unread > 0 && node.role != Role::Menu
}

/// A row's cells. A row of one cell is that cell.
pub(crate) fn cells(row: &Node) -> &[Node] {
    if row.role == Role::Row { &row.children } else { std::slice::from_ref(row) }
}

/// Whether `node` is the part of a row that opens and closes it.
pub(crate) fn is_branch(node: &Node) -> bool {
    is_item(node) && node.states.intersects(States::EXPANDED | States::COLLAPSED)
}

/// The cell by which a person would call `row`.
pub(crate) fn label_of(row: &Node) -> Option<&Node> {
    let named = || cells(row).iter().filter(|cell| !cell.name.is_empty());
    named().find(|cell| is_branch(cell)).or(named().next())
}

/// Where the arrow of `branch` is: a button in it, or else the place just before it.
pub(crate) fn arrow_of(branch: &Node) -> Option<Rect> {
    match branch.children.iter().find(|part| part.states.contains(States::EXPANDER)) {
        Some(arrow) => arrow.bounds,
        None => {
            let bounds = branch.bounds?;
            let first_child = branch.children.iter().find(|child| child.role == Role::TreeItem);
            let height = first_child
                .and_then(|child| Some(child.bounds?.y - bounds.y))
                .unwrap_or(bounds.height);
            let width = (f64::from(height) * ARROW_WIDTH) as i32;
            Some(Rect { x: bounds.x - width, y: bounds.y, width, height })
        }
    }
}

impl Found {
    /// The row that this element is, or is a cell of, and the element that lists that row. Neither has its children.
    pub(crate) fn row_and_list(&self) -> Option<(&Node, Self)> {
        let is_in_row = self.node.role != Role::Row && self.ancestors.last()?.role == Role::Row;
        let (row, outer) = match is_in_row {
            true => self.ancestors.split_last()?,
            false => (&self.node, self.ancestors.as_slice()),
        };
        let (list, ancestors) = outer.split_last().filter(|_| is_item(&self.node))?;
        Some((
            row,
            Self { node: list.clone(), window: self.window.clone(), ancestors: ancestors.to_vec() },
        ))
    }

    /// The part that opens and closes this element's row, if that is a tree's row with children.
    pub(crate) fn branch(&self, view: &View) -> Option<Self> {
        if is_branch(&self.node) {
            return Some(self.clone());
        }
        let (row, list) = self.row_and_list()?;
        let row = list.child(view.node(&row.handle).unwrap_or(row).clone());
        let cell = cells(&row.node).iter().find(|cell| is_branch(cell));
        cell.map(|cell| row.child(cell.clone())).or(is_branch(&row.node).then_some(row))
    }
}

/// The rows that follow `row` in the flat `list` and lie below it in the hierarchy.
pub(crate) fn rows_below<'a>(list: &'a Node, row: &Node) -> &'a [Node] {
    let Some(index) = list.children.iter().position(|other| other.handle == row.handle) else {
        return &[];
    };
    let (level, rest) = (list.children[index].level, &list.children[index + 1..]);
    &rest[..rest.iter().take_while(|other| other.level > level).count()]
}

/// The ancestors of `row` in the flat `list`, the outermost first.
pub(crate) fn rows_above<'a>(list: &'a Node, row: &Node) -> Vec<&'a Node> {
    let mut ancestors = Vec::new();
    for other in &list.children {
        ancestors.truncate(other.level);
        if other.handle == row.handle {
            return ancestors;
        }
        ancestors.push(other);
    }
    Vec::new()
}
