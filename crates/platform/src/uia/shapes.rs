//! Gives a node the children that its role has on every OS.

use deskhand_step::Role;

use super::element::{ControlType, Element};
use crate::{Handle, Node, Rect, States};

/// Tidies the children of `node`, which stands for `element`. Returns those that belong beside it instead.
pub(super) fn reshape(node: &mut Node, element: &Element) -> Vec<Node> {
    let is_text = |part: &Node| matches!(part.role, Role::StaticText | Role::Image);
    match node.role {
        Role::TextField if element.control_type == ControlType::Document => {
            node.children.retain(|part| !is_text(part));
            node.unread = 0;
        }
        // A text may hold a link, and a field its buttons.
        Role::TextField | Role::StaticText | Role::Heading | Role::Image => {
            let says_all = node.role == Role::TextField || !node.name.is_empty();
            node.children.retain(|part| !(says_all && is_text(part)));
            node.unread = 0;
            return std::mem::take(&mut node.children);
        }
        // These count as open while they have children, and WPF lists their caption as one.
        Role::Combobox | Role::Menu | Role::MenuItem => node.children.retain(|part| !is_text(part)),
        // What these hide are parts of their own looks.
        Role::Button
        | Role::Checkbox
        | Role::Switch
        | Role::RadioButton
        | Role::Cell
        | Role::ColumnHeader => node.unread = 0,
        // A named box with nothing in it is a label, such as the caption of a Delphi panel.
        Role::Group if node.children.is_empty() && node.unread == 0 && !element.is_partial => {
            node.role = Role::StaticText;
        }
        Role::ListItem if node.children.iter().any(|part| part.role == Role::Cell) => {
            node.children.retain(|part| part.role != Role::Image || !part.name.is_empty());
            node.states |= States::ONE_LINE;
        }
        Role::TreeItem => reshape_tree_item(node),
        Role::Table if element.framework == "WinForm" => remove_corner(node),
        _ => {}
    }
    Vec::new()
}

/// In WPF a row's area includes its children, so that its middle would be on one of them. Its arrow is a toggle button.
fn reshape_tree_item(item: &mut Node) {
    let first_child = item.children.iter().find(|part| part.role == Role::TreeItem);
    if let Some((own, first)) = item.bounds.as_mut().zip(first_child.and_then(|row| row.bounds))
        && first.y > own.y
    {
        own.height = own.height.min(first.y - own.y);
    }
    if let Some(arrow) = item.children.first_mut()
        && arrow.role == Role::Button
        && arrow.name.is_empty()
    {
        arrow.states = (arrow.states | States::EXPANDER) - States::CHECKABLE - States::CHECKED;
    }
}

/// Windows Forms has a header above the rows' own headers, which are left out.
fn remove_corner(table: &mut Node) {
    let is_header = |node: &Node| node.role == Role::ColumnHeader;
    let headers = table.children.iter().filter(|node| is_header(node)).count();
    let first_row = table.children.iter().find(|row| row.role == Role::Row);
    if first_row.is_some_and(|row| row.children.len() + 1 == headers)
        && let Some(corner) = table.children.iter().position(is_header)
    {
        table.children.remove(corner);
    }
}

/// Puts the cells that a table lists directly, as Word's and Qt's do, into rows.
pub(super) fn group_cells(table: &mut Node, row_of: impl Fn(&Node) -> Option<i32>) {
    let mut last_row = None;
    for child in std::mem::take(&mut table.children) {
        let own_row = row_of(&child).filter(|_| child.role == Role::Cell);
        match (own_row, table.children.last_mut()) {
            (None, _) => table.children.push(child),
            (_, Some(row)) if own_row == last_row => {
                row.bounds = row.bounds.into_iter().chain(child.bounds).reduce(Rect::union);
                row.states.set(States::OFFSCREEN, row.bounds.is_none());
                row.children.push(child);
            }
            _ => {
                let handle = Handle(format!("{} row", child.handle.0).into());
                let (bounds, states) = (child.bounds, child.states & States::OFFSCREEN);
                let row = Node::new(handle, Role::Row, String::new());
                table.children.push(Node { bounds, states, children: vec![child], ..row });
            }
        }
        last_row = own_row;
    }
}
