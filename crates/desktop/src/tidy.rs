//! Making a tree say each thing once: fields get their labels, and repeats go.

use deskhand_platform::{Handle, Node, Rect, States};
use deskhand_step::{Role, normalise};

use crate::view::descendants;

/// The widest gap between a label and the field to its right, in the label's heights. Forms
/// align their fields, so a short label may stand far away.
const MAX_GAP_BESIDE: i32 = 14;
const MAX_LABEL_CHARS: usize = 60;

pub(crate) fn tidy(root: &mut Node) {
    label_fields(root);
    drop_repeats(root);
}

/// Names each unnamed field after the text to its left or just above it, as a person would.
fn label_fields(parent: &mut Node) {
    let unnamed = |node: &Node| node.role.takes_label() && node.name.is_empty();
    let labels: Vec<(Handle, String)> = (parent.children.iter())
        .filter(|field| unnamed(field))
        .filter_map(|field| {
            Some((field.handle.clone(), label_for(field.bounds?, &parent.children)?.name.clone()))
        })
        .collect();
    for child in &mut parent.children {
        if let Some((_, label)) = labels.iter().find(|(field, _)| *field == child.handle) {
            child.name.clone_from(label);
        } else if unnamed(child) && parent.role == Role::Combobox {
            child.name.clone_from(&parent.name);
        }
        label_fields(child);
    }
}

fn label_for(field: Rect, siblings: &[Node]) -> Option<&Node> {
    let placed = || siblings.iter().filter_map(|node| Some((node, node.bounds?)));
    let beside = placed()
        .filter(|(_, other)| {
            other.right() <= field.x + 4 && (field.y..field.bottom()).contains(&other.centre().y)
        })
        .max_by_key(|(_, other)| other.right())
        .filter(|(_, other)| {
            field.x - other.right() <= other.height.saturating_mul(MAX_GAP_BESIDE)
        });
    let above = placed()
        .filter(|(_, other)| other.bottom() <= field.y + 4 && other.x.abs_diff(field.x) <= 12)
        .max_by_key(|(_, other)| other.bottom())
        .filter(|(_, other)| field.y - other.bottom() <= other.height);
    let is_label = |node: &&Node| {
        node.role == Role::StaticText && node.name.chars().count() <= MAX_LABEL_CHARS
    };
    beside.into_iter().chain(above).map(|(node, _)| node).find(is_label)
}

fn drop_repeats(parent: &mut Node) {
    parent.children.iter_mut().for_each(drop_repeats);
    // A cell that only wraps cells, such as an icon and a name, is one cell.
    if parent.role == Role::Cell
        && parent.name.is_empty()
        && parent.children.iter().all(|child| child.role == Role::Cell)
    {
        let names: Vec<_> = parent
            .children
            .iter()
            .map(|child| child.name.as_str())
            .filter(|name| !name.is_empty())
            .collect();
        if parent.children.iter().all(|child| !child.states.contains(States::CHECKABLE)) {
            parent.name = names.join(" ");
            parent.children.clear();
        }
    }
    let is_control = |node: &&Node| !matches!(node.role, Role::StaticText | Role::Image);
    let named = parent.children.iter().filter(is_control).map(|node| normalise(&node.name));
    let said: std::collections::HashSet<_> =
        named.chain([normalise(&parent.name), String::new()]).collect();
    parent.children.retain(|node| match node.role {
        Role::StaticText | Role::Image => {
            !said.contains(&normalise(&node.name)) || is_symbol(&node.name)
        }
        Role::Status | Role::Alert | Role::Group | Role::Toolbar | Role::List | Role::Document => {
            node.unread > 0
                || descendants(node)
                    .any(|inner| !inner.name.is_empty() || inner.handle != node.handle)
        }
        _ => true,
    });
}

/// Text such as `…`, which normalises to nothing and is no repeat.
fn is_symbol(name: &str) -> bool {
    !name.trim().is_empty() && normalise(name).is_empty()
}
