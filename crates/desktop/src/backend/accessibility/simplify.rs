//! Simplifies an accessibility tree: fields are named after their labels, and repeated texts are removed.

use std::collections::HashSet;

use deskhand_platform::{Handle, Node, Rect, States};
use deskhand_step::{Role, normalise};

use super::page::{self, is_field_group, lacks_label};
use crate::view::descendants;

/// The widest gap between a label and the field to its right, in the label's heights. Forms
/// align their fields, so a short label may stand far away.
const MAX_GAP_BESIDE: i32 = 14;
const MAX_LABEL_CHARS: usize = 60;

/// Simplifies `root`, which may itself be a part of a page.
pub(super) fn simplify(root: &mut Node, in_page: bool) {
    page::assemble(root, in_page);
    label_fields(root);
    page::unmark_labels(root, in_page);
    drop_repeats(root);
    if descendants(root)
        .any(|node| node.role == Role::TextField && node.states.contains(States::FOCUSED))
    {
        unfocus_buttons(root);
    }
}

/// A button that has the focus together with a field only passes it on to that field, as those of an editor's status bar do.
fn unfocus_buttons(node: &mut Node) {
    if node.role == Role::Button && node.states.contains(States::FOCUSED) {
        node.states -= States::FOCUSED | States::FOCUSABLE;
    }
    node.children.iter_mut().for_each(unfocus_buttons);
}

/// Names each unnamed field after the text to its left or just above it, as a person would.
fn label_fields(parent: &mut Node) {
    // Qt names a field that has no label of its own after its group.
    let group = (parent.role == Role::Group).then(|| parent.name.clone());
    let unnamed = |node: &Node| {
        node.role.takes_label() && (lacks_label(node) || Some(&node.name) == group.as_ref())
    };
    let name_for = |field: &Node| {
        let (bounds, siblings) = (field.bounds?, &parent.children);
        let label = match field.role {
            // A checkbox usually has its text on the right, so a text on its left may be another's.
            Role::Checkbox if field.name.is_empty() => {
                label_for(bounds, siblings).filter(|label| has_colon(label))
            }
            _ if unnamed(field) => {
                // A group that holds only a field and its arrow is that field.
                let is_part = |other: &Node| {
                    other.handle == field.handle
                        || (other.role == Role::Button && other.name.is_empty())
                };
                let whole =
                    Some(&*parent).filter(|_| group.is_some() && siblings.iter().all(is_part));
                let bounds = with_leading_button(field, bounds, siblings);
                unit_after(field, siblings).or_else(|| label_for(bounds, siblings)).or(whole)
            }
            Role::Incrementor => unit_after(field, siblings),
            Role::Group if field.name.is_empty() && is_field_group(field) => {
                label_for(bounds, siblings)
            }
            Role::Tree | Role::List if field.name.is_empty() => {
                // A text with controls beside it is theirs.
                let is_alone = |label: &Node| {
                    let (_, right) = on_line(label.bounds.unwrap_or_default(), siblings);
                    right.iter().all(|(_, other)| other.x >= bounds.right() || *other == bounds)
                };
                label_for(bounds, siblings).filter(|label| has_colon(label) && is_alone(label))
            }
            _ => None,
        };
        Some((field.handle.clone(), label?.name.clone()))
    };
    let labels: Vec<(Handle, String)> = parent.children.iter().filter_map(name_for).collect();
    for child in &mut parent.children {
        if let Some((_, label)) = labels.iter().find(|(field, _)| *field == child.handle) {
            child.name.clone_from(label);
        } else if unnamed(child) && parent.role == Role::Combobox {
            child.name.clone_from(&parent.name);
        }
        if child.role == Role::TextField && child.name.is_empty() {
            child.name = child.placeholder.clone().unwrap_or_default();
        }
        label_fields(child);
    }
}

/// The `bounds` of `field`, and of a small button right before it. That is a part of the field if it steps a number, or
/// if it follows a label.
fn with_leading_button(field: &Node, bounds: Rect, siblings: &[Node]) -> Rect {
    let (left, _) = on_line(bounds, siblings);
    let Some((&(button, place), earlier)) = left.split_last() else { return bounds };
    let follows_label =
        earlier.last().is_some_and(|(text, _)| text.role == Role::StaticText && has_colon(text));
    let is_part = button.role == Role::Button
        && bounds.x - place.right() < place.height
        && match follows_label {
            true => place.width < place.height * 3,
            false => field.role == Role::Incrementor && place.width < place.height * 2,
        };
    if is_part { bounds.union(place) } else { bounds }
}

fn has_colon(text: &Node) -> bool {
    text.name.ends_with([':', '：'])
}

type Placed<'a> = (&'a Node, Rect);

/// Returns the siblings on the same line as `field`: those to its left and those to its right, each left to right.
fn on_line(field: Rect, siblings: &[Node]) -> (Vec<Placed<'_>>, Vec<Placed<'_>>) {
    let placed = siblings.iter().filter_map(|node| Some((node, node.bounds?)));
    let is_beside =
        |other: Rect| other != field && (field.y..field.bottom()).contains(&other.centre().y);
    let mut line: Vec<_> = placed.filter(|&(_, other)| is_beside(other)).collect();
    line.sort_by_key(|(_, other)| other.x);
    line.into_iter().partition(|(_, other)| other.right() <= field.x + 4)
}

/// In "[2] hours [30] minutes", each text names the field before it. wxWidgets gives it to the next one.
fn unit_after<'a>(field: &Node, siblings: &'a [Node]) -> Option<&'a Node> {
    let bounds = field.bounds?;
    let (left, right) = on_line(bounds, siblings);
    let follows = |(text, place): Placed<'_>, field: Rect| {
        text.role == Role::StaticText && !has_colon(text) && place.x - field.right() <= place.height
    };
    let (&[.., (earlier, earlier_place), before], &[after, ..]) = (&left[..], &right[..]) else {
        return None;
    };
    let is_unit = earlier.role.takes_label()
        && follows(before, earlier_place)
        && follows(after, bounds)
        && right.last().is_some_and(|(last, _)| last.role == Role::StaticText);
    (is_unit && (field.name.is_empty() || field.name == before.0.name)).then_some(after.0)
}

fn label_for(field: Rect, siblings: &[Node]) -> Option<&Node> {
    let placed = || siblings.iter().filter_map(|node| Some((node, node.bounds?)));
    let (left, _) = on_line(field, siblings);
    let beside = left.last().copied().filter(|(_, other)| {
        field.x - other.right() <= other.height.saturating_mul(MAX_GAP_BESIDE)
    });
    let above = placed()
        .filter(|(_, other)| other.bottom() <= field.y + 4 && other.x.abs_diff(field.x) <= 12)
        .max_by_key(|(_, other)| other.bottom())
        .filter(|(_, other)| field.y - other.bottom() <= other.height)
        .filter(|&(_, other)| !has_field_beside(other, field, siblings));
    let is_label = |node: &&Node| {
        // A radio button may choose among the fields that it labels. Mere numbers are a value, and no label.
        (node.role == Role::StaticText || (node.role == Role::RadioButton && has_colon(node)))
            && (has_colon(node) || node.name.contains(char::is_alphabetic))
            && node.name.chars().count() <= MAX_LABEL_CHARS
    };
    beside.into_iter().chain(above).map(|(node, _)| node).find(is_label)
}

/// Whether the text at `label` is followed by a field that ends within the width of `below`, and so names that one.
fn has_field_beside(label: Rect, below: Rect, siblings: &[Node]) -> bool {
    on_line(label, siblings).1.first().is_some_and(|(next, place)| {
        next.role.takes_label()
            && *place != below
            && place.x - label.right() <= label.height
            && place.right() <= below.right()
    })
}

fn drop_repeats(parent: &mut Node) {
    parent.children.iter_mut().for_each(drop_repeats);
    name_item(parent);
    // The caller replaces such a group with its text, so the text must stay.
    if parent.role == Role::Group
        && matches!(parent.children.as_slice(), [only] if only.role == Role::StaticText && !only.name.is_empty())
    {
        return;
    }
    let is_control = |node: &&Node| !matches!(node.role, Role::StaticText | Role::Image);
    let named = parent.children.iter().filter(is_control).map(|node| normalise(&node.name));
    let said: HashSet<_> = named.chain([normalise(&parent.name), String::new()]).collect();
    for child in std::mem::take(&mut parent.children) {
        let is_empty = child.children.is_empty() && child.unread == 0;
        match (child.role, child.children.as_slice()) {
            _ if child.states.contains(States::MODAL) => parent.children.push(child),
            (Role::StaticText | Role::Image, _) if said.contains(&normalise(&child.name)) => {}
            (Role::Group | Role::Toolbar, _) if is_empty => {}
            (Role::Status | Role::Alert | Role::List | Role::Document, _)
                if is_empty && child.name.is_empty() => {}
            // Choices that no label names are no group to a person.
            (Role::Group, [first, ..])
                if child.name.is_empty()
                    && is_field_group(&child)
                    && first.states.contains(States::CHECKABLE) =>
            {
                parent.unread += child.unread;
                parent.children.extend(child.children);
            }
            // A group with one child is replaced by that child, and so is a lone tab with no label.
            (Role::Group | Role::Toolbar, [only]) if child.unread == 0 && !only.name.is_empty() => {
                parent.children.extend(child.children);
            }
            (Role::Group | Role::Toolbar, [only])
                if child.unread == 0 && only.role == Role::Button =>
            {
                parent.children.push(Node { name: child.name.clone(), ..only.clone() });
            }
            // A page names a cell after the control in it.
            (Role::Cell, [only]) if only.name == child.name && !only.name.is_empty() => {
                parent.children.extend(child.children)
            }
            (Role::TabList, [tab]) if tab.name.is_empty() => {
                parent.children.extend(child.children.into_iter().flat_map(|tab| tab.children));
            }
            _ => parent.children.push(child),
        }
    }
}

/// Names an item of a list or table after the text in it, which can then be dropped as a repeat.
fn name_item(item: &mut Node) {
    if !item.name.is_empty()
        || !matches!(item.role, Role::Cell | Role::ListItem | Role::TreeItem | Role::Option)
    {
        return;
    }
    // GTK makes a cell of each part of a cell, such as its icon and its name.
    let is_part = |node: &Node| node.role == Role::Cell && !node.states.contains(States::CHECKABLE);
    if item.role == Role::Cell && item.children.iter().all(is_part) {
        let mut names: Vec<_> =
            item.children.drain(..).map(|part| part.name).filter(|name| !name.is_empty()).collect();
        names.dedup();
        item.name = names.join(" ");
    } else {
        // A page's list puts a number or a bullet first.
        let texts = || item.children.iter().filter(|node| node.role == Role::StaticText);
        let words = texts().find(|text| text.name.contains(char::is_alphabetic));
        item.name = words.or(texts().next()).map(|text| text.name.clone()).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names that the fields of one line get. `_` is a field, `▾` a button, and any other word a text.
    fn names(line: &str) -> Vec<String> {
        let part = |(word, at): (&str, i32)| {
            let (role, name) = match word {
                "_" => (Role::Incrementor, ""),
                "▾" => (Role::Button, ""),
                _ => (Role::StaticText, word),
            };
            let bounds = Some(Rect { x: at * 60, y: 0, width: 55, height: 20 });
            Node { bounds, ..Node::new(Handle(at.to_string().into()), role, name.into()) }
        };
        let mut form = Node::new(Handle("form".into()), Role::Window, String::new());
        form.children = line.split(' ').zip(0..).map(part).collect();
        label_fields(&mut form);
        form.children
            .into_iter()
            .filter(|node| node.role == Role::Incrementor)
            .map(|node| node.name)
            .collect()
    }

    #[test]
    fn a_label_with_a_colon_names_the_field_beyond_a_button() {
        assert_eq!(names("Title: ▾ _"), ["Title:"]);
        assert_eq!(names("From: _ ▾ _"), ["From:", ""]);
    }

    #[test]
    fn a_unit_after_one_field_does_not_name_the_next() {
        assert_eq!(names("Offset: _ hours _ minutes"), ["Offset:", "minutes"]);
        assert_eq!(names("Width _ Height _"), ["Width", "Height"]);
        assert_eq!(names("Width: _ Height: _ px"), ["Width:", "Height:"]);
    }
}
