//! A snapshot of one app's windows and elements.

mod found;
pub(crate) mod rows;
mod surface;

use deskhand_platform::{Handle, Node, Point, Rect, States, Window, WindowId, WindowKind};
use deskhand_step::{Query, Role};
pub use found::Found;
pub(crate) use surface::Surface;

/// An app's windows and their elements.
#[derive(Debug, Clone, Default)]
pub struct View {
    /// The windows, in the order that they are searched and printed. It is empty once the app has closed.
    pub panes: Vec<Pane>,
    /// The open menus, lists and tooltips, also those whose items are in another window's tree.
    pub(crate) popups: Vec<Window>,
    /// The text of the open tooltip, if the app tells it.
    pub(crate) tooltip: Option<String>,
    /// Whether a window or a page is still loading.
    pub pending: bool,
    /// Whether the view is truncated, because the app holds more than one read takes.
    pub cut: bool,
    /// Why the app has no accessibility tree, if the user could fix that.
    pub(crate) no_tree_reason: Option<String>,
    /// What back ends have to say about working with the elements that they added. A caller is told each once.
    pub(crate) guides: Vec<&'static str>,
    /// Pictures of the parts whose changes nothing announces.
    pub(crate) surfaces: Vec<Surface>,
}

/// One window and its elements.
#[derive(Debug, Clone)]
pub struct Pane {
    /// The window itself.
    pub window: Window,
    /// The root of the window's elements.
    pub root: Node,
    /// Whether a back end has the elements from the app itself. A fallback reads only the other windows.
    pub is_described: bool,
    /// Whether a modal dialog takes its input.
    pub blocked: bool,
    /// Whether another app hides a part that can be read only while it shows.
    pub(crate) is_covered: bool,
    /// Whether some of the window's content could not be read.
    pub(crate) is_partial: bool,
    /// The target for the range or the text that is selected in its document. It is read only for the recorder.
    pub(crate) selection: Option<Query>,
    /// A remark for the caller on how the window was read.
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
    /// Creates a view of `windows`, given front first, with no elements yet. `chosen` and then the active
    /// window come first among their kind, except among modal windows, of which only the front one takes
    /// input.
    pub(crate) fn new(mut windows: Vec<Window>, chosen: Option<WindowId>) -> Self {
        windows.sort_by_key(|window| {
            let is_chosen = Some(window.id) == chosen && !window.modal;
            (
                window.kind == WindowKind::Tray,
                window.kind != WindowKind::Popup,
                !window.modal,
                !is_chosen,
                !window.active || window.modal,
            )
        });
        let mut view = Self::default();
        for window in windows {
            let is_popup = window.kind == WindowKind::Popup;
            view.popups.extend(is_popup.then(|| window.clone()));
            let handle = Handle(format!("window {}", window.id.0).into());
            let is_icon = window.kind == WindowKind::Tray;
            let blank = match window.kind {
                WindowKind::Popup => Node::new(handle, Role::Menu, String::new()),
                WindowKind::Tray => Node::new(handle, Role::Button, window.app[0].clone()),
                _ => Node::new(handle, Role::Window, String::new()),
            };
            view.panes.push(Pane {
                root: root_of(&window, blank),
                blocked: false,
                window,
                is_described: is_icon,
                is_covered: false,
                is_partial: false,
                selection: None,
                remark: is_icon.then(|| "tray icon".into()),
            });
        }
        view.mark_blocked();
        view
    }

    /// Puts modal windows first, and marks those behind the front one as blocked.
    pub(crate) fn mark_blocked(&mut self) {
        self.panes.sort_by_key(|pane| (!pane.is_popup(), !pane.window.modal));
        let modal = self.panes.iter().position(|pane| pane.window.modal);
        self.panes
            .iter_mut()
            .skip(modal.map_or(usize::MAX, |at| at + 1))
            .for_each(|pane| pane.blocked = true);
    }

    /// The app's windows and popups, without its icons in the tray.
    pub fn windows(&self) -> impl Iterator<Item = &Window> {
        self.panes.iter().map(|pane| &pane.window).filter(|window| window.kind != WindowKind::Tray)
    }

    /// The area of the screen that the app's windows and popups span, unless all are minimized.
    pub(crate) fn area(&self) -> Option<Rect> {
        self.windows()
            .filter(|window| !window.minimized)
            .map(|window| window.bounds)
            .reduce(Rect::union)
    }

    /// Why the app has no accessibility tree, or only a part of one, if the user could fix that.
    pub fn why_no_tree(&self) -> Option<&str> {
        self.no_tree_reason.as_deref()
    }

    /// Whether the app still has a window. An icon in the tray is none.
    pub fn has_window(&self) -> bool {
        self.windows().next().is_some()
    }

    /// The window that takes the keyboard.
    pub fn front(&self) -> Option<&Pane> {
        self.panes.iter().find(|pane| !pane.is_popup() && pane.window.kind != WindowKind::Tray)
    }

    pub(crate) fn pane(&self, id: WindowId) -> Option<&Pane> {
        self.panes.iter().find(|pane| pane.window.id == id)
    }

    /// The modal dialog that takes the input in place of `found`, as a window or within its window.
    pub(crate) fn blocker_of(&self, found: &Found) -> Option<Node> {
        let pane = self.pane(found.window.id)?;
        match pane.blocked {
            true => self.front().map(|front| front.root.clone()),
            false => pane.modal_over(found),
        }
    }

    /// The dialog that has come to the front since `before`.
    pub(crate) fn dialog_since(&self, before: &Self) -> Option<&Pane> {
        self.front().filter(|front| before.pane(front.window.id).is_none())
    }

    /// Whether a menu or a dropdown's list is open.
    pub(crate) fn has_open_list(&self) -> bool {
        self.popups.iter().any(|popup| !popup.tooltip)
    }

    pub(crate) fn has_popup_at(&self, point: Point) -> bool {
        self.popups.iter().any(|popup| popup.bounds.contains(point))
    }

    /// Whether `point` is in a surface, where only pixels show a change.
    pub(crate) fn has_surface_at(&self, point: Point) -> bool {
        self.surfaces.iter().any(|surface| surface.area.contains(point))
    }

    /// The elements that pass `test`, and that no dialog keeps the input from.
    pub(crate) fn reachable(&self, test: impl Fn(&Node) -> bool) -> Vec<Found> {
        let all = self.panes.iter().flat_map(|pane| pane.inside(&test));
        all.filter(|found| self.blocker_of(found).is_none()).collect()
    }

    /// Every element, in outline order.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.panes.iter().flat_map(|pane| descendants(&pane.root))
    }

    /// Whether a field that held text in `before` is empty.
    pub fn is_cleared_since(&self, before: &Self) -> bool {
        let has_text = |field: &Node| field.value.as_ref().is_some_and(|text| !text.is_empty());
        let mut filled =
            before.nodes().filter(|node| node.role == Role::TextField && has_text(node));
        filled.any(|then| self.node(&then.handle).is_some_and(|now| !has_text(now)))
    }

    /// How many elements the app holds, with those that are scrolled away.
    pub(crate) fn extent(&self) -> usize {
        self.nodes().map(|node| 1 + node.unread).sum()
    }

    /// The element with this handle, if it shows.
    pub fn node(&self, handle: &Handle) -> Option<&Node> {
        self.nodes().find(|node| node.handle == *handle)
    }

    /// The element with this handle, together with its window and ancestors.
    pub(crate) fn find(&self, handle: &Handle) -> Option<Found> {
        self.panes.iter().find_map(|pane| pane.inside(|node| node.handle == *handle).pop())
    }

    /// Whether `found` is among the many rows of a list that are out of view.
    pub(crate) fn is_far_in_list(&self, found: &Found) -> bool {
        const MANY_ROWS: usize = 100;
        let mut around = found.ancestors.iter().filter_map(|outer| self.node(&outer.handle));
        self.node(&found.node.handle).is_none()
            && around.any(|outer| outer.unread >= MANY_ROWS && outer.role != Role::Menu)
    }

    /// The named element that is on top at `point`, as far as the tree tells.
    pub(crate) fn named_at(&self, point: Point) -> Option<Found> {
        let pane = self.pane_at(point).or(self.front().filter(|_| self.has_popup_at(point)))?;
        pane.top_at(point, |node| !node.name.is_empty())
    }

    pub(crate) fn name_at(&self, point: Point) -> Option<String> {
        Some(self.named_at(point)?.node.name)
    }

    pub(crate) fn pane_at(&self, point: Point) -> Option<&Pane> {
        self.panes.iter().find(|pane| {
            pane.window.placed && pane.window.bounds.contains(point) && !pane.window.minimized
        })
    }

    /// The surface that `node` was read from, if it was read from one.
    pub(crate) fn surface_of(&self, node: &Node) -> Option<&Surface> {
        let holds_it =
            |holder: &Node| descendants(holder).skip(1).any(|part| part.handle == node.handle);
        self.surfaces.iter().find(|surface| self.node(&surface.handle).is_some_and(holds_it))
    }

    /// The places that differ in the surfaces that both views have.
    pub(crate) fn repainted_since(&self, before: &Self) -> Vec<Rect> {
        let changes = |now: &Surface| {
            Some(now.changes_since(before.surfaces.iter().find(|old| old.handle == now.handle)?))
        };
        self.surfaces.iter().filter_map(changes).flatten().collect()
    }

    /// The innermost element with the focus, in the front window.
    pub(crate) fn focused(&self) -> Option<&Node> {
        self.front()?.focused()
    }

    /// Marks `element` as the only one in `window` that has the focus.
    pub(crate) fn move_focus(&mut self, window: WindowId, element: &Handle) {
        let panes = self.panes.iter_mut().filter(|pane| pane.window.id == window);
        let mut stack: Vec<_> = panes.map(|pane| &mut pane.root).collect();
        while let Some(node) = stack.pop() {
            node.states.set(States::FOCUSED, node.handle == *element);
            stack.extend(&mut node.children);
        }
    }

    /// Whether a button is pressed. Toolkits show that state for a moment before they run the button's action.
    pub(crate) fn is_mid_click(&self) -> bool {
        self.nodes().any(|node| node.states.contains(States::PRESSED))
    }

    /// Whether any text, state or pixels differ from `before`. Changes of position and focus do not count.
    pub fn differs_from(&self, before: &Self) -> bool {
        self.change_since(before) >= Change::Pixels
    }

    fn panes_without_tooltips(&self) -> impl Iterator<Item = &Pane> {
        self.panes.iter().filter(|pane| !pane.window.tooltip)
    }

    /// Returns the most significant kind of difference from `before`.
    pub(crate) fn change_since(&self, before: &Self) -> Change {
        // A progress bar moves without any input, and a toast or a tooltip goes without any, so none proves anything.
        // A drawn icon may be found differently under the pointer, so only its pixels count.
        let is_toast = |node: &&Node| node.states.contains(States::TOAST);
        let significant = |view| {
            let panes = Self::panes_without_tooltips(view);
            let nodes = panes.flat_map(|pane| descendants(&pane.root));
            nodes.filter(|node| {
                node.role != Role::ProgressBar && !is_toast(node) && !node.is_drawn_icon()
            })
        };
        let is_new =
            |toast: &Node| before.node(&toast.handle).is_none_or(|old| old.name != toast.name);
        if significant(self).count() != significant(before).count()
            || self.nodes().filter(is_toast).any(is_new)
        {
            return Change::Content;
        }
        let compare = |(new, old): (&Node, &Node)| {
            let states = new.states ^ old.states;
            if (&new.handle, &new.name, &new.value, &new.note, new.unread)
                != (&old.handle, &old.name, &old.value, &old.note, old.unread)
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
        significant(self)
            .zip(significant(before))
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

    /// The innermost element with the focus.
    pub(crate) fn focused(&self) -> Option<&Node> {
        let focused =
            || descendants(&self.root).filter(|node| node.states.contains(States::FOCUSED));
        // A group may only pass the focus on to an element elsewhere.
        focused()
            .filter(|node| node.role != Role::Group)
            .last()
            .filter(|node| node.role.takes_text())
            .or(focused().last())
    }

    /// The element that is on top at `point`, among those that pass `test`.
    pub(crate) fn top_at(&self, point: Point, test: impl Fn(&Node) -> bool) -> Option<Found> {
        let mut hits = self.inside(|node| test(node) && node.is_at(point));
        hits.retain(|found| self.modal_over(found).is_none());
        // An open menu is over all else, wherever it stands in the tree.
        let item =
            hits.iter().rfind(|hit| hit.openers().next().is_some() && !hit.is(States::OFFSCREEN));
        item.or(hits.last()).cloned()
    }

    /// The modal dialogs and popovers that show within the window, the front one last.
    pub(crate) fn modals(&self) -> Vec<Found> {
        self.inside(|node| {
            node.states.contains(States::MODAL) && !node.states.contains(States::OFFSCREEN)
        })
    }

    /// The modal dialog or popover within the window that blocks input to `found`.
    pub(crate) fn modal_over(&self, found: &Found) -> Option<Node> {
        let modals = self.modals();
        let is_in = |inner: &Found, outer: &Node| {
            inner.ancestors.iter().chain([&inner.node]).any(|node| node.handle == outer.handle)
        };
        // The focus tells which of several is in front better than their order does.
        let modal = modals.iter().rfind(|modal| has_focus(&modal.node)).or(modals.last())?;
        let is_blocked = match modal.ancestors.iter().rfind(|outer| outer.role == Role::WebArea) {
            // A page puts the lists that a dialog opens after that dialog, or anywhere. A hit test tells those apart.
            Some(_)
                if descendants(&modal.node).any(|node| {
                    node.role == Role::Combobox && node.states.contains(States::EXPANDED)
                }) =>
            {
                false
            }
            Some(page) => {
                let mut onwards =
                    descendants(&self.root).skip_while(|node| node.handle != modal.node.handle);
                is_in(found, page) && !onwards.any(|node| is_in(found, node))
            }
            None => !is_in(found, &modal.node),
        };
        (is_blocked && !is_in(modal, &found.node)).then(|| modal.node.clone())
    }
}

/// Gives `root` the role, name and bounds of `window`.
pub(crate) fn root_of(window: &Window, mut root: Node) -> Node {
    if window.kind == WindowKind::Dialog {
        root.role = Role::Dialog;
    }
    if window.kind == WindowKind::Popup {
        if matches!(root.children.as_slice(), [only] if only.role == Role::Menu) {
            root = root.children.remove(0);
        }
        root.name.clear();
    } else if !window.title.trim().is_empty() {
        root.name = window.title.trim().into();
    }
    root.states -= States::MODAL;
    root.bounds = Some(window.bounds);
    root
}

/// Iterates over `root` and all its descendants, in outline order.
pub fn descendants(root: &Node) -> impl Iterator<Item = &Node> {
    let mut stack = vec![root];
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        stack.extend(node.children.iter().rev());
        Some(node)
    })
}

/// Whether `node` is a page that tells nothing of itself. It may be empty, or keep its content from the tree.
pub(crate) fn is_blank_page(node: &Node) -> bool {
    node.role == Role::WebArea
        && node.name.is_empty()
        && node.note.is_none()
        && node.children.is_empty()
}

/// Whether `node` or one of its descendants has the focus.
pub(crate) fn has_focus(node: &Node) -> bool {
    descendants(node).any(|inner| inner.states.contains(States::FOCUSED))
}

/// Whether the middle of `other` is at the height of `node`.
pub(crate) fn is_level(node: &Node, other: &Node) -> bool {
    node.bounds
        .zip(other.bounds)
        .is_some_and(|(own, other)| (own.y..own.bottom()).contains(&other.centre().y))
}
