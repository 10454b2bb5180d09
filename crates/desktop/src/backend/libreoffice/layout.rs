//! Finds the document in a window's tree, and arranges the window around it.

use deskhand_platform::{Handle, Node, Rect, States};
use deskhand_step::Role;

use crate::view::{descendants, has_focus};

fn is_document(node: &Node) -> bool {
    node.role == Role::Document || (node.role == Role::Table && node.states.contains(States::SHEET))
}

/// Whether `node` is the panel of slides. The tree describes it as a document that holds only pictures.
fn is_slide_panel(node: &Node, root: &Node) -> bool {
    node.role == Role::Document
        && node.children.iter().all(|slide| slide.role == Role::Canvas)
        && document_in(root).is_some_and(|main| main.handle != node.handle)
}

/// The element that shows the window's document.
pub(super) fn document_in(root: &Node) -> Option<&Node> {
    let area = |node: &&Node| node.bounds.map(|area| area.width.saturating_mul(area.height));
    descendants(root).filter(|node| is_document(node)).max_by_key(area)
}

/// The names and areas of the slides that the side panel shows.
pub(super) fn thumbnails(root: &Node) -> Vec<(String, Rect)> {
    let panels = descendants(root).filter(|node| is_slide_panel(node, root));
    let slides = panels.flat_map(|panel| {
        panel
            .children
            .iter()
            .filter_map(|slide| Some((slide.name.clone(), slide.bounds?.intersect(panel.bounds?)?)))
    });
    slides.collect()
}

/// Puts `body` first in the window, in place of the tree's element `replaced`, and tidies the rest.
pub(super) fn arrange(root: &mut Node, replaced: &Handle, body: Node) {
    let panels = descendants(root).filter(|node| is_slide_panel(node, root));
    let panels: Vec<_> = panels.map(|panel| panel.handle.clone()).collect();
    tidy(root, replaced, &panels);
    // A sheet's tabs belong with its cells.
    root.children.sort_by_key(|node| node.role != Role::TabList);
    root.children.insert(0, body);
}

fn tidy(node: &mut Node, replaced: &Handle, panels: &[Handle]) {
    node.children.retain(|child| child.handle != *replaced);
    if panels.contains(&node.handle) {
        // The document lists the slides itself.
        node.states.set(States::FOCUSED, has_focus(node));
        (node.role, node.children, node.unread) = (Role::Group, Vec::new(), 0);
    }
    match node.role {
        Role::Toolbar | Role::Group | Role::ScrollArea => node.states |= States::FOLDED,
        // Outside its dialogs, LibreOffice drops what was typed into a field unless Enter confirms it.
        role if role.takes_text() && !node.states.contains(States::MULTILINE) => {
            node.states |= States::NEEDS_ENTER
        }
        _ => {}
    }
    name_arrows(&mut node.children);
    node.children.iter_mut().for_each(|child| tidy(child, replaced, panels));
}

/// Names the arrow of each split button after that button. The tree calls them all "Menu".
fn name_arrows(siblings: &mut [Node]) {
    for at in 1..siblings.len() {
        let [button, arrow] = &mut siblings[at - 1..=at] else { continue };
        let is_attached = button.bounds.zip(arrow.bounds).is_some_and(|(button, arrow)| {
            arrow.x.abs_diff(button.right()) <= 1 && arrow.y == button.y
        });
        let is_arrow = arrow.role == Role::Button && matches!(&*arrow.name, "Menu" | "菜单");
        if is_attached && is_arrow && button.role == Role::Button && !button.name.is_empty() {
            arrow.name = format!("{} menu", button.name);
        }
    }
}
