//! One app as it was at one moment.

use deskhand_platform::{Handle, Node, Point, Reading, Rect, States, Window, WindowId, WindowKind};
use deskhand_step::Role;

use crate::matching::Found;
use crate::sight::Surface;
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
    /// Why it has no tree, where something could be done about that.
    pub(crate) cause: Option<String>,
    /// What was read from pixels.
    pub(crate) surfaces: Vec<Surface>,
}

/// One window.
#[derive(Debug, Clone)]
pub struct Pane {
    /// The window itself.
    pub window: Window,
    /// Its elements.
    pub root: Node,
    /// Whether the app describes it.
    pub has_tree: bool,
    /// Whether a modal dialog takes its input.
    pub blocked: bool,
    /// Whether another app hides some of what is read from pixels.
    pub(crate) is_covered: bool,
    /// What the caller should know of how it was read.
    pub(crate) remark: Option<String>,
}

/// How much two views differ, the least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Nothing,
    Focus,
    Layout,
    Pixels,
    Content,
}

impl View {
    /// Joins `windows`, front first, with their trees. `chosen` comes before its equals, unless
    /// they are modal: of those, only the front one takes input.
    pub(crate) fn new(
        mut windows: Vec<Window>,
        chosen: Option<WindowId>,
        mut reading: Reading,
    ) -> Self {
        windows.sort_by_key(|window| {
            let is_chosen = Some(window.id) == chosen && !window.modal;
            (window.kind != WindowKind::Popup, !window.modal, !is_chosen)
        });
        let popups = windows.iter().filter(|window| window.kind == WindowKind::Popup).count();
        let mut panes: Vec<Pane> = Vec::new();
        let is_described = !reading.roots.is_empty();
        for window in windows {
            let tree = reading
                .roots
                .extract_if(.., |(id, _)| *id == window.id)
                .next()
                .map(|(_, root)| root);
            let is_popup = window.kind == WindowKind::Popup;
            // A menu bar's open menu is a window too, but its items are in the menu bar's tree.
            if is_popup && is_described && tree.as_ref().is_none_or(|root| root.children.is_empty())
            {
                continue;
            }
            let has_tree = tree.is_some();
            let mut root = tree.unwrap_or_else(|| {
                Node::new(
                    Handle(format!("window {}", window.id.0).into()),
                    if is_popup { Role::Menu } else { Role::Window },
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
            panes.push(Pane { window, root, has_tree, blocked, is_covered: false, remark: None });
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
        Self {
            panes,
            popups,
            pending: reading.pending,
            cut: reading.cut,
            cause: reading.cause,
            surfaces: Vec::new(),
        }
    }

    /// The window that takes the keyboard.
    pub fn front(&self) -> Option<&Pane> {
        self.panes.iter().find(|pane| !pane.is_popup())
    }

    pub(crate) fn pane(&self, id: WindowId) -> Option<&Pane> {
        self.panes.iter().find(|pane| pane.window.id == id)
    }

    /// The dialog that takes the input of this window.
    pub(crate) fn blocker_of(&self, id: WindowId) -> Option<&Pane> {
        self.front().filter(|_| self.pane(id).is_some_and(|pane| pane.blocked))
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.panes.iter().flat_map(|pane| descendants(&pane.root))
    }

    /// The element with this handle, if it shows.
    pub fn node(&self, handle: &Handle) -> Option<&Node> {
        self.nodes().find(|node| node.handle == *handle)
    }

    /// The same, with what is around it.
    pub(crate) fn find(&self, handle: &Handle) -> Option<Found> {
        let is_it = |node: &Node| (node.handle == *handle).then_some(());
        self.panes.iter().find_map(|pane| Some(Found::root_of(pane).search(&is_it).pop()?.1))
    }

    /// The name of the innermost named element at `point`.
    pub(crate) fn name_at(&self, point: Point) -> Option<&str> {
        let is_hit = |node: &&Node| !node.name.is_empty() && node.is_at(point);
        Some(&descendants(&self.pane_at(point)?.root).skip(1).filter(is_hit).last()?.name)
    }

    pub(crate) fn pane_at(&self, point: Point) -> Option<&Pane> {
        self.panes.iter().find(|pane| {
            pane.window.placed && pane.window.bounds.contains(point) && !pane.window.minimized
        })
    }

    /// What `node` was read from, if OCR found it.
    pub(crate) fn surface_of(&self, node: &Node) -> Option<&Surface> {
        let holds_it =
            |holder: &Node| holder.children.iter().any(|child| child.handle == node.handle);
        self.surfaces.iter().find(|surface| self.node(&surface.handle).is_some_and(holds_it))
    }

    /// Where pixels differ, in what both views read from pixels.
    pub(crate) fn repainted_since(&self, before: &Self) -> Vec<Rect> {
        let changes = |now: &Surface| {
            Some(now.changes_since(before.surfaces.iter().find(|old| old.handle == now.handle)?))
        };
        self.surfaces.iter().filter_map(changes).flatten().collect()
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
        let repainted = (!self.repainted_since(before).is_empty()).then_some(Change::Pixels);
        telling(self)
            .zip(telling(before))
            .map(compare)
            .chain(repainted)
            .max()
            .unwrap_or(Change::Nothing)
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
