//! Converts [`Element`]s to [`Node`]s, and remembers which element each node stands for.

use std::collections::{HashMap, HashSet};

use deskhand_step::Role;

use super::element::{ControlType, Element};
use super::roles::{self, Place};
use super::sheet::{GRID_CLASS, Sheet};
use super::{canvas, shapes};
use crate::{Handle, Node, Scope, States, Window, WindowKind, hashed};

const MAX_NODES: usize = 20_000;
/// The toolkits whose elements keep their runtime id for as long as they live. The others are served by a proxy, which
/// may make new objects for each request.
const LASTING_IDS: [&str; 6] = ["WPF", "XAML", "Chrome", "Gecko", "Qt", "DirectUI"];

/// The element behind a node.
#[derive(Clone)]
pub(super) struct Source {
    pub element: Element,
    pub role: Role,
    pub place: Place,
    key: u64,
}

#[derive(Default)]
pub(super) struct Conversion {
    scope: Scope,
    keys: HashSet<u64>,
    pub sources: HashMap<Handle, Source>,
    pub sheets: HashMap<Handle, Sheet>,
    pub is_truncated: bool,
}

fn handle(key: u64) -> Handle {
    Handle(format!("e{key:x}").into())
}

impl Conversion {
    pub(super) fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    /// The root is a window whatever its control type, since many apps call theirs a pane.
    pub(super) fn window(&mut self, root: &Element, window: &Window) -> Node {
        let mut node = Node::new(handle(window.id.0), Role::Window, root.name.clone());
        let place = Place::of_window(root, window.kind == WindowKind::Popup);
        match root.control_type {
            // A tooltip's text, or a list's items, would otherwise be lost with the root.
            ControlType::ToolTip | ControlType::List => {
                self.add(&mut node, root, hashed(window.id.0), place);
            }
            _ => self.add_children(&mut node, root, window.id.0, place),
        }
        canvas::remove_backgrounds(&mut node);
        node
    }

    /// Converts `element`, which is `source` fetched again.
    pub(super) fn part(&mut self, source: &Source, element: &Element) -> Option<Node> {
        let mut holder = Node::new(handle(0), Role::Group, String::new());
        self.add(&mut holder, element, source.key, source.place);
        let own = handle(source.key);
        holder.children.into_iter().find(|node| node.handle == own && node.role == source.role)
    }

    /// A number for `element` that stays the same from one read to the next.
    fn key(&mut self, element: &Element, parent: u64, counts: &mut HashMap<u64, u32>) -> u64 {
        use ControlType::*;
        let lasts = element.window.is_some() || LASTING_IDS.contains(&&*element.framework);
        let own = hashed(&element.runtime_id);
        if lasts && !element.runtime_id.is_empty() && self.keys.insert(own) {
            return own;
        }
        // The name of a container or a field may be a title or a value, which changes.
        let name = Some(&element.name).filter(|_| {
            !matches!(element.control_type, Window | Pane | Group | Document | ComboBox | Edit)
        });
        let kind = hashed((parent, element.control_type, &element.automation_id, name));
        hashed((kind, *counts.entry(kind).and_modify(|count| *count += 1).or_default()))
    }

    fn add_children(&mut self, parent: &mut Node, element: &Element, key: u64, place: Place) {
        let mut counts = HashMap::new();
        for child in element.children.iter().filter(|child| !roles::is_left_out(child, element)) {
            let is_full = self.sources.len() >= MAX_NODES;
            self.is_truncated |= is_full || child.is_partial;
            if is_full {
                parent.states |= States::INCOMPLETE;
                return;
            }
            let key = self.key(child, key, &mut counts);
            match child.class == GRID_CLASS {
                true => self.add_sheet(parent, child, &element.automation_id, key, place),
                false => self.add(parent, child, key, place),
            }
        }
    }

    fn add_sheet(&mut self, parent: &mut Node, grid: &Element, name: &str, key: u64, place: Place) {
        let mut table = self.node(grid, Role::Table, key, place);
        let sheet = Sheet::new(table.handle.clone(), name.into(), grid.clone());
        sheet.fill(&mut table, self.scope.content);
        // While a cell is edited, it has a field in it.
        let is_editor = |part: &&Element| part.control_type == ControlType::Edit && part.has_focus;
        if let Some(editor) = grid.descendants().find(is_editor) {
            self.add(&mut table, editor, hashed((key, "editor")), place);
        }
        self.sheets.insert(table.handle.clone(), sheet);
        parent.children.push(table);
    }

    fn node(&mut self, element: &Element, role: Role, key: u64, place: Place) -> Node {
        let mut node = Node::new(handle(key), role, String::new());
        node.states = roles::states_of(element, role, place);
        node.bounds = Some(element.bounds).filter(|_| place.shows(element));
        node.id = Some(element.automation_id.clone()).filter(|id| self.scope.ids && !id.is_empty());
        roles::describe(&mut node, element);
        let source = Source { element: element.abilities(), role, place, key };
        self.sources.insert(node.handle.clone(), source);
        node
    }

    /// Adds `element` to `parent`: as a node, as its children, or as a canvas.
    fn add(&mut self, parent: &mut Node, element: &Element, key: u64, place: Place) {
        let role = roles::role_of(element, place);
        let mut node = match role {
            Some(role) => self.node(element, role, key, place),
            None => Node::new(handle(key), Role::Group, String::new()),
        };
        let is_whole = matches!(node.role, Role::Slider | Role::Incrementor | Role::ProgressBar);
        if !is_whole && !element.is_password {
            self.add_children(&mut node, element, key, place.inside(element, role));
        }
        let may_be_painted = matches!(node.role, Role::Group | Role::Toolbar | Role::ScrollArea);
        if may_be_painted && node.unread == 0 && canvas::is_painted(element, &node.children, place)
        {
            let inner = node.children.pop().filter(|_| node.children.is_empty());
            let mut canvas = self.node(element, Role::Canvas, key, place);
            if let Some(inner) = inner.filter(|_| canvas.name.is_empty()) {
                canvas.name = inner.name;
            }
            return parent.children.push(canvas);
        }
        if role.is_none() {
            parent.unread += node.unread;
            if element.is_partial || node.states.contains(States::INCOMPLETE) {
                parent.states |= States::INCOMPLETE;
            }
            return parent.children.append(&mut node.children);
        }
        let beside = shapes::reshape(&mut node, element);
        if node.role == Role::Table {
            let row_of =
                |cell: &Node| Some(self.sources.get(&cell.handle)?.element.grid_position?.0);
            shapes::group_cells(&mut node, row_of);
        }
        if node.states.contains(States::VIRTUAL) && !self.scope.offscreen {
            node.unread = node.unread.max(1);
        }
        let is_wanted = match node.role {
            Role::Menu | Role::MenuItem | Role::Option => self.scope.menus,
            _ => self.scope.offscreen,
        };
        // A tree's row may be scrolled away while its children show.
        if is_wanted || node.bounds.is_some() || node.children.iter().any(has_shown_part) {
            parent.children.push(node);
        } else {
            parent.unread += 1;
        }
        parent.children.extend(beside);
    }
}

fn has_shown_part(node: &Node) -> bool {
    node.bounds.is_some() || node.children.iter().any(has_shown_part)
}
