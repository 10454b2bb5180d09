//! One app as it was at one moment.

use deskhand_platform::{Handle, Node, Reading, States, Window, WindowId, WindowKind};
use deskhand_step::Role;

use crate::tidy::tidy;

/// An app's windows and their elements.
#[derive(Debug, Clone, Default)]
pub struct View {
    /// In the order that they are searched and printed. Empty once the app has closed.
    pub panes: Vec<Pane>,
    /// How many menus, lists and tooltips are open.
    pub popups: usize,
    /// Whether a window or a page is still on its way.
    pub pending: bool,
    /// Whether the app holds more than one read takes.
    pub cut: bool,
}

/// One window.
#[derive(Debug, Clone)]
pub struct Pane {
    /// The window itself.
    pub window: Window,
    /// Its elements.
    pub root: Node,
    /// Whether the app describes it. If not, the root is all there is.
    pub has_tree: bool,
    /// Whether a modal dialog takes its input.
    pub blocked: bool,
}

/// How much two views differ, the least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Nothing,
    Focus,
    Layout,
    Content,
}

impl View {
    /// Joins `windows`, front first, with their trees. `chosen` comes before its equals.
    pub(crate) fn new(
        mut windows: Vec<Window>,
        chosen: Option<WindowId>,
        mut reading: Reading,
    ) -> Self {
        windows.sort_by_key(|window| {
            (window.kind != WindowKind::Popup, !window.modal, Some(window.id) != chosen)
        });
        let popups = windows.iter().filter(|window| window.kind == WindowKind::Popup).count();
        let mut panes: Vec<Pane> = Vec::new();
        for window in windows {
            let tree = reading
                .roots
                .extract_if(.., |(id, _)| *id == window.id)
                .next()
                .map(|(_, root)| root);
            let is_popup = window.kind == WindowKind::Popup;
            // A menu bar's open menu is a window too, but its items are in the menu bar's tree.
            if is_popup && tree.as_ref().is_none_or(|root| root.children.is_empty()) {
                continue;
            }
            let has_tree = tree.is_some();
            let mut root = tree.unwrap_or_else(|| {
                Node::new(
                    Handle(format!("window {}", window.id.0).into()),
                    Role::Window,
                    String::new(),
                )
            });
            if window.kind == WindowKind::Dialog {
                root.role = Role::Dialog;
            }
            if is_popup {
                if matches!(root.children.as_slice(), [only] if only.role == Role::Menu) {
                    root = root.children.remove(0);
                }
                root.name.clear();
            } else if !window.title.trim().is_empty() {
                root.name = window.title.trim().into();
            }
            root.bounds = Some(window.bounds);
            tidy(&mut root);
            let blocked = panes.iter().any(|pane| pane.window.modal);
            panes.push(Pane { window, root, has_tree, blocked });
        }
        // Some toolkits list an open menu twice: where it belongs, and as a window of its own.
        let owners: Vec<_> =
            panes.iter().filter(|pane| !pane.is_popup()).map(|pane| &pane.root).collect();
        let is_double = |pane: &Pane| {
            let last = descendants(&pane.root).last().map(|node| &node.handle);
            pane.is_popup()
                && owners
                    .iter()
                    .flat_map(|root| descendants(root))
                    .any(|node| Some(&node.handle) == last)
        };
        let mut doubles = panes.iter().map(is_double).collect::<Vec<_>>().into_iter();
        panes.retain(|_| doubles.next() != Some(true));
        Self { panes, popups, pending: reading.pending, cut: reading.cut }
    }

    /// The window that takes the keyboard.
    pub fn front(&self) -> Option<&Pane> {
        self.panes.iter().find(|pane| !pane.is_popup())
    }

    pub(crate) fn pane(&self, id: WindowId) -> Option<&Pane> {
        self.panes.iter().find(|pane| pane.window.id == id)
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.panes.iter().flat_map(|pane| descendants(&pane.root))
    }

    /// The element with this handle, if it shows.
    pub fn node(&self, handle: &Handle) -> Option<&Node> {
        self.nodes().find(|node| node.handle == *handle)
    }

    /// The innermost element with the focus, in the front window.
    pub(crate) fn focused(&self) -> Option<&Node> {
        descendants(&self.front()?.root).filter(|node| node.states.contains(States::FOCUSED)).last()
    }

    /// Toolkits show a button going down for a moment before they run it.
    pub(crate) fn is_mid_click(&self) -> bool {
        self.nodes().any(|node| node.states.contains(States::PRESSED))
    }

    pub(crate) fn change_since(&self, before: &Self) -> Change {
        // A progress bar moves whatever we do, so it proves nothing.
        let telling = |view| Self::nodes(view).filter(|node| node.role != Role::ProgressBar);
        if telling(self).count() != telling(before).count() {
            return Change::Content;
        }
        let compare = |(new, old): (&Node, &Node)| {
            let states = new.states ^ old.states;
            if (&new.handle, &new.name, &new.value) != (&old.handle, &old.name, &old.value)
                || !(states - States::FOCUSED - States::DEFAULT - States::PRESSED).is_empty()
            {
                Change::Content
            } else if new.bounds != old.bounds {
                Change::Layout
            } else if states.contains(States::FOCUSED) {
                Change::Focus
            } else {
                Change::Nothing
            }
        };
        telling(self).zip(telling(before)).map(compare).max().unwrap_or(Change::Nothing)
    }
}

impl Pane {
    pub(crate) fn is_popup(&self) -> bool {
        self.window.kind == WindowKind::Popup
    }
}

/// `root` and all in it, in outline order.
pub fn descendants(root: &Node) -> impl Iterator<Item = &Node> {
    let mut stack = vec![root];
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        stack.extend(node.children.iter().rev());
        Some(node)
    })
}
