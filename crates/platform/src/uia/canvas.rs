//! Finds the regions that an app only paints. Each becomes a canvas, which is read by OCR.

use deskhand_step::Role;

use super::element::{ControlType, Element};
use super::roles::Place;
use crate::{Handle, Node, Rect, States};

/// The least width and height of a canvas, at 96 dots per inch. What is smaller is a gap or a border.
const MIN_SIZE: (i32, i32) = (80, 20);
/// A canvas with this many controls on it is only their background.
const MAX_CONTROLS_ON_TOP: usize = 3;

/// Whether `element` is a container of some size, of which `content` tells nothing.
pub(super) fn is_painted(element: &Element, content: &[Node], place: Place) -> bool {
    use ControlType::*;
    let says_nothing = |node: &Node| {
        node.role == Role::Canvas || (node.role == Role::Image && node.name.is_empty())
    };
    matches!(element.control_type, Pane | Custom | Group | Window | Document | ToolBar)
        && matches!(
            place.within,
            Role::Window | Role::Dialog | Role::ScrollArea | Role::Tab | Role::TabList
        )
        && !place.is_in_page
        && !element.is_partial
        && place.shows(element)
        && element.bounds.width >= place.pixels(MIN_SIZE.0)
        && element.bounds.height >= place.pixels(MIN_SIZE.1)
        && content.iter().all(says_nothing)
}

fn leaves<'a>(node: &'a Node, all: &mut Vec<&'a Node>) {
    match node.children.is_empty() {
        true => all.push(node),
        false => node.children.iter().for_each(|child| leaves(child, all)),
    }
}

/// Removes the canvases of `root` that lie behind other controls or repeat another, as the surfaces of Chromium and XAML do.
pub(super) fn remove_backgrounds(root: &mut Node) {
    fn remove(node: &mut Node, is_kept: &mut impl FnMut(Rect) -> bool) {
        node.children
            .retain(|child| child.role != Role::Canvas || child.bounds.is_some_and(&mut *is_kept));
        node.children.iter_mut().for_each(|child| remove(child, is_kept));
    }
    let mut all = Vec::new();
    leaves(root, &mut all);
    let controls = all.iter().filter(|node| node.role != Role::Canvas);
    let controls: Vec<_> = controls.filter_map(|node| node.bounds).map(Rect::centre).collect();
    let mut kept = Vec::<Rect>::new();
    remove(root, &mut |area| {
        let on_top = controls.iter().filter(|&&point| area.contains(point)).count();
        let is_kept = on_top < MAX_CONTROLS_ON_TOP && !kept.iter().any(|one| one.encloses(area));
        kept.extend(is_kept.then_some(area));
        is_kept
    });
    // A window with nothing but nameless canvases is read by OCR at once.
    if root.children.iter().all(|child| child.role == Role::Canvas) {
        root.children.iter_mut().for_each(|canvas| canvas.name.clear());
    }
}

/// Adds a canvas over the `area` of a Delphi or Visual Basic 6 form that has a field with no name. Those paint their
/// labels on the form, so no tree holds them. `class` is the window's class.
pub fn add_painted_labels(root: &mut Node, class: &str, area: Rect) {
    let is_delphi = class.strip_prefix('T').is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_uppercase()) || rest.starts_with("frm")
    });
    let mut all = Vec::new();
    leaves(root, &mut all);
    let lacks_label = |node: &&Node| {
        node.role.takes_label() && node.name.is_empty() && !node.states.contains(States::MULTILINE)
    };
    if (is_delphi || class.starts_with("Thunder")) && all.iter().any(lacks_label) {
        let handle = Handle(format!("{} labels", root.handle.0).into());
        let canvas = Node::new(handle, Role::Canvas, "Labels".into());
        root.children.insert(0, Node { bounds: Some(area), ..canvas });
    }
}
