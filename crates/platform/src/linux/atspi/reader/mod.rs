//! Walks a window's objects, and decides which to visit and which become [`Node`]s.
//!
//! Each object is read by a future of its own, and siblings run concurrently. This pipelines the
//! calls: while one future waits for its reply, the others send theirs.

mod dropdown;
mod element;
mod long_list;
mod page;
mod page_search;
mod popover;
mod table;
mod table_search;
mod tree_rows;
mod value;

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use atspi_common::{Role as Native, State, StateSet};
use deskhand_step::Role;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
pub(super) use table::{cell_handle, rows_to};

use crate::linux::atspi::app::{App, Toolkit};
use crate::linux::atspi::frames::Placement;
use crate::linux::atspi::object::Object;
use crate::linux::atspi::roles::{self, Treatment};
use crate::linux::atspi::{gtk2, libreoffice, scrolling, swing};
use crate::{Handle, Node, Point, Rect, Result, Scope, Sought, States};

/// The most objects that one read visits.
const MAX_OBJECTS: usize = 200_000;
/// Deeper than any real page. The limit also ends a cycle.
const MAX_DEPTH: u8 = 120;
/// How many siblings are read at once, which bounds the memory that a long list takes.
const BATCH_SIZE: usize = 128;
/// From this many children, a part of a page is read as a [`long_list`].
const LONG_LIST_ITEMS: usize = 500;
/// An empty container with a side shorter than this is only a spacer.
const LEAST_PAGE_SIDE: i32 = 300;

pub(super) struct Reader<'a> {
    app: &'a App,
    scope: Scope,
    /// Where the app's open menus and lists are.
    popups: &'a [Rect],
    /// Whether the walk met an element that is not ready yet.
    pub is_pending: AtomicBool,
    placement: Placement,
    visited: AtomicUsize,
    /// Whether a table had more rows than one read takes.
    has_cut_rows: AtomicBool,
    /// The wrappers in a page that are the box of a dropdown or a picker.
    field_boxes: Mutex<HashSet<Handle>>,
}

/// The state that an object inherits from its ancestors during a walk.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: u8,
    /// The role of the nearest ancestor that is an element.
    parent: Option<Role>,
    scrolls: bool,
    in_long_list: bool,
    in_dropdown: bool,
    /// The object is part of a web page.
    in_page: bool,
    depth_in_page: u8,
    /// The object that is being read is out of view.
    is_offscreen: bool,
    /// The object is read whether it shows or not.
    wanted: bool,
    /// The object is in a closed menu, whatever its states say.
    in_closed_menu: bool,
    /// The offset from the object's reported position to its real one.
    offset: Point,
}

impl Context {
    /// The context for the items of a closed menu.
    fn closed_menu(self) -> Self {
        Self { in_closed_menu: true, wanted: true, ..self }
    }

    fn dropdown(self) -> Self {
        Self { in_dropdown: true, scrolls: false, ..self }
    }
}

/// The nodes, and the count of unread ones, that an object adds to its parent element.
#[derive(Default)]
struct WalkResult {
    nodes: Vec<Node>,
    unread: usize,
}

impl WalkResult {
    fn inside(self, node: Node) -> Node {
        Node { children: self.nodes, unread: self.unread, ..node }
    }

    /// A row whose cells are the groups among these nodes.
    fn into_row(self, handle: Handle) -> Node {
        let mut row = self.inside(Node::new(handle, Role::Row, String::new()));
        let cells = row.children.iter_mut().filter(|part| part.role == Role::Group);
        cells.for_each(|cell| cell.role = Role::Cell);
        row
    }
}

impl From<Node> for WalkResult {
    fn from(node: Node) -> Self {
        Self { nodes: vec![node], unread: 0 }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        app: &'a App,
        placement: Placement,
        popups: &'a [Rect],
        scope: Scope,
    ) -> Self {
        let (is_pending, visited, has_cut_rows, field_boxes) = Default::default();
        Self { app, scope, popups, is_pending, placement, visited, has_cut_rows, field_boxes }
    }

    pub(super) fn is_at_limit(&self) -> bool {
        self.visited.load(Ordering::Relaxed) >= MAX_OBJECTS
            || self.has_cut_rows.load(Ordering::Relaxed)
    }

    /// What a row out of view must hold to be read. A tree's rows are all read, since each tells the level of the next.
    fn sought(&self, context: Context) -> Option<Sought> {
        let is_list = !context.wanted && !context.in_dropdown && context.parent != Some(Role::Tree);
        self.scope.sought.filter(|_| self.scope.offscreen && is_list)
    }

    async fn bounds(&self, object: &Object<'_>, context: Context) -> Option<Rect> {
        self.on_screen(object.extents().await.ok()?, context)
    }

    fn on_screen(&self, extents: Rect, context: Context) -> Option<Rect> {
        let placement =
            if context.in_page { self.placement.of_page(self.app.toolkit) } else { self.placement };
        Some(placement.on_screen(extents)?.shift(context.offset.x, context.offset.y))
    }

    /// The area on screen of `extents`, which `object` has reported for a part of itself.
    pub(super) async fn place_within(&self, object: &Object<'a>, extents: Rect) -> Option<Rect> {
        let ancestors = scrolling::ancestors(object).await;
        let offset = libreoffice::offset_of(object, &ancestors, self.placement).await;
        let in_page = scrolling::page_of(object).await.is_some();
        self.on_screen(extents, Context { offset, in_page, ..Context::default() })
    }

    fn may_meet_popover(&self) -> bool {
        self.app.toolkit == Toolkit::Gtk4 && !self.popups.is_empty()
    }

    pub(super) async fn window(&self, frame: Object<'a>) -> Option<Node> {
        let (native, name, states) = tokio::join!(frame.role(), self.name(&frame), frame.states());
        let role = match native.ok()? {
            Native::Dialog | Native::Alert | Native::FileChooser | Native::ColorChooser => {
                Role::Dialog
            }
            Native::PopupMenu | Native::Menu => Role::Menu,
            _ => Role::Window,
        };
        let found =
            self.children(&frame, Context { parent: Some(role), ..Context::default() }).await;
        if self.app.toolkit == Toolkit::Chromium && role == Role::Window && found.nodes.is_empty() {
            self.request_tree(&frame).await;
        }
        let mut root = found.inside(Node::new(frame.handle(), role, name));
        // Swing does not tell the window manager of a modal dialog.
        let is_modal = self.app.toolkit == Toolkit::Swing
            && states.is_ok_and(|states| states.contains(State::Modal));
        root.states.set(States::MODAL, is_modal);
        Some(root)
    }

    /// Makes Chromium build the tree of a window or page, which it does only after a client makes these calls.
    async fn request_tree(&self, empty: &Object<'_>) {
        tokio::join!(empty.attribute("id"), empty.labelled_by());
        self.is_pending.store(true, Ordering::Relaxed);
    }

    /// Reads one element, and clips its bounds to the visible part.
    pub(super) async fn part(&self, handle: &Handle) -> Result<Node> {
        let object = Object::of(self.app, handle).await?;
        let mut clips = scrolling::ancestors(&object).await;
        let offset = libreoffice::offset_of(&object, &clips, self.placement).await;
        let context = Context { offset, ..Context::default() };
        if let Some(cell) = table::sheet_part(self, handle, &object, context).await {
            return cell;
        }
        let in_page = scrolling::page_of(&object).await.is_some();
        let mut context = Context { wanted: true, scrolls: true, in_page, ..context };
        let around =
            if self.may_meet_popover() { object.self_and_ancestors().await } else { Vec::new() };
        for (depth, outer) in around.iter().skip(1).enumerate() {
            if let Some(offset) = self.popover_offset(outer).await {
                context.offset = offset;
                clips.truncate(depth);
                break;
            }
        }
        let (found, shown) = tokio::join!(
            self.walk(object.clone(), context),
            scrolling::shown_part(&object, &clips)
        );
        let is_misplaced = self.app.toolkit == Toolkit::Swing && swing::is_misplaced(&object).await;
        let bounds =
            shown.filter(|_| !is_misplaced).and_then(|shown| self.on_screen(shown, context));
        let node = match <[Node; 1]>::try_from(found.nodes) {
            Ok([node]) if node.handle == object.handle() => node,
            // A wrapper is only sometimes an element, as a scroll area is while it hides some content.
            other => Node {
                states: object.states().await.map(|_| States::empty())?,
                children: other.map_or_else(|nodes| nodes, Vec::from),
                ..Node::new(object.handle(), Role::Group, String::new())
            },
        };
        // A page's control may be drawn by another object than its own.
        let bounds = node.bounds.filter(|_| in_page).or(bounds);
        let mut node = Node { handle: handle.clone(), bounds, ..node };
        node.states.set(States::INCOMPLETE, self.is_at_limit());
        if node.role == Role::Cell
            && let Some(clist) = gtk2::CList::around(&object).await
        {
            clist.correct(&mut node);
        }
        Ok(node)
    }

    async fn children(&self, object: &Object<'a>, context: Context) -> WalkResult {
        // Counting takes one more call, so it is left out in the rows of a long list.
        let may_be_long = context.in_page && !context.in_long_list;
        match if may_be_long { object.child_count().await } else { 0 } {
            count @ LONG_LIST_ITEMS.. => {
                long_list::read_page(self, object, count, Context { in_long_list: true, ..context })
                    .boxed()
                    .await
            }
            _ => {
                let mut children = object.children().await.unwrap_or_default();
                if self.app.toolkit == Toolkit::Swing && swing::item_role(context.parent).is_some()
                {
                    let placed = children.into_iter().zip(0..);
                    children = placed
                        .map(|(child, index)| child.with_index_handle(object, index))
                        .collect();
                }
                self.walk_all(children, context).await
            }
        }
    }

    async fn walk_all(&self, objects: Vec<Object<'a>>, context: Context) -> WalkResult {
        let context =
            Context { in_long_list: context.in_long_list || objects.len() > BATCH_SIZE, ..context };
        let mut walks = stream::iter(objects)
            .map(|object| self.walk(object, context))
            .buffered(BATCH_SIZE)
            .boxed();
        let mut all = WalkResult::default();
        while let Some(found) = walks.next().await {
            all.nodes.extend(found.nodes);
            all.unread += found.unread;
        }
        all
    }

    /// Reads `object` and its descendants. An object that fails to answer has just gone, and adds nothing.
    fn walk(&self, object: Object<'a>, context: Context) -> BoxFuture<'_, WalkResult> {
        async move {
            if context.depth > MAX_DEPTH
                || self.visited.fetch_add(1, Ordering::Relaxed) >= MAX_OBJECTS
            {
                return WalkResult::default();
            }
            let Ok(states) = self.true_states(&object, context).await else {
                return WalkResult::default();
            };
            if !roles::is_showing(states, self.app.toolkit)
                && !context.wanted
                && let Some(found) = self.pass_over(&object, states, context).await
            {
                return found;
            }
            match object.role().await {
                Ok(native) => self.visit(&object, native, states, context).await,
                Err(_) => WalkResult::default(),
            }
        }
        .boxed()
    }

    /// The states of `object`, corrected where its toolkit is wrong about whether it shows.
    async fn true_states(&self, object: &Object<'a>, context: Context) -> Result<StateSet> {
        let mut states = object.states().await?;
        if !states.contains(State::Showing)
            && states.contains(State::Visible)
            && gtk2::is_in_open_menu(object, self.popups).boxed().await
        {
            states.insert(State::Showing);
        }
        if context.in_page && states.intersects(State::Checkable | State::HasPopup) {
            states = self.with_true_showing(object, states, context).boxed().await;
        }
        Ok(states)
    }

    /// What an object that does not show adds to its parent, or `None` if it must be visited all the same.
    async fn pass_over(
        &self,
        object: &Object<'a>,
        states: StateSet,
        context: Context,
    ) -> Option<WalkResult> {
        let is_scrolled_away = context.scrolls && self.is_visible(object, states, context).await;
        if is_scrolled_away && self.scope.offscreen {
            return None;
        }
        let native =
            if is_scrolled_away && !context.in_long_list { object.role().await.ok() } else { None };
        if let Some(native) = native.filter(|_| context.in_page)
            && let Some(found) = self.read_unseen(object, native, states, context).boxed().await
        {
            return Some(found);
        }
        // GTK 3 reports a viewport as not showing once it is scrolled by a page, and likewise a page whose tab is out
        // of view.
        let may_hold_shown = native == Some(Native::Viewport)
            || (native == Some(Native::PageTab) && states.contains(State::Selected));
        // A scroll bar that is not needed is hidden in just the way that a row is.
        let counts = is_scrolled_away && native != Some(Native::ScrollBar);
        (!may_hold_shown).then(|| WalkResult { nodes: Vec::new(), unread: counts.into() })
    }

    /// Whether `object` would show if it were scrolled to. Qt and Swing do not set `Visible` on such list items.
    async fn is_visible(&self, object: &Object<'_>, states: StateSet, context: Context) -> bool {
        match (self.app.toolkit, context.parent) {
            _ if states.contains(State::Visible) => true,
            // An item that is hidden has no size.
            (Toolkit::Qt, Some(Role::List | Role::Table | Role::Tree)) => {
                object.extents().await.is_ok_and(|extents| !extents.is_empty())
            }
            (Toolkit::Swing, Some(Role::List | Role::Table)) => true,
            _ => false,
        }
    }

    async fn visit(
        &self,
        object: &Object<'a>,
        native: Native,
        states: StateSet,
        context: Context,
    ) -> WalkResult {
        let offset = if self.may_meet_popover() {
            self.popover_offset(object).boxed().await
        } else {
            libreoffice::new_offset(object, native, context.offset, self.placement).boxed().await
        };
        let inside = Context {
            offset: offset.unwrap_or(context.offset),
            depth: context.depth + 1,
            scrolls: (context.scrolls || roles::scrolls(native))
                && (native != Native::PageTab || states.contains(State::Selected)),
            wanted: context.in_closed_menu,
            in_page: context.in_page || native == Native::DocumentWeb,
            depth_in_page: context.depth_in_page + u8::from(context.in_page),
            is_offscreen: !roles::is_showing(states, self.app.toolkit),
            ..context
        };
        let is_list_of_parent = |role| match context.parent {
            Some(Role::Combobox) => matches!(role, Role::Menu | Role::List),
            parent => parent == Some(Role::MenuItem) && role == Role::Menu,
        };
        let treatment = self.treatment(object, native, states, context).await;
        if matches!(treatment, Treatment::Unwrap | Treatment::KeepIfNamed(_))
            && let Some(canvas) = self.as_canvas(object, states, inside).await
        {
            return canvas.into();
        }
        match treatment {
            Treatment::Drop => WalkResult::default(),
            Treatment::Unwrap => self.unwrap(object, native, inside).await,
            Treatment::KeepIfNamed(role) => {
                let (name, found) =
                    tokio::join!(self.name(object), self.unwrap(object, native, inside));
                if self.is_layout_row(object, &found, context).await {
                    return found.into_row(object.handle()).into();
                }
                // A GTK 3 popover is a modal panel.
                let is_modal = states.contains(State::Modal);
                if found.nodes.is_empty() || (name.is_empty() && !is_modal) {
                    return found;
                }
                let mut group = found.inside(Node::new(object.handle(), role, name));
                group.states.set(States::MODAL, is_modal);
                group.into()
            }
            // A submenu is the item that opens it and the list that opens. They are one element.
            Treatment::Keep(role) if is_list_of_parent(role) => {
                let inside = Context { scrolls: true, ..inside };
                match states.contains(State::ManagesDescendants) {
                    true => self.qt_options(object, inside).boxed().await,
                    false => self.children(object, inside).await,
                }
            }
            Treatment::Keep(role) => {
                let is_option =
                    context.in_dropdown && matches!(role, Role::MenuItem | Role::ListItem);
                let role = if is_option { Role::Option } else { role };
                let mut node = Node::new(object.handle(), role, String::new());
                node.states = roles::states(states, native, role);
                node.states.set(
                    States::OFFSCREEN,
                    context.in_closed_menu || !roles::is_showing(states, self.app.toolkit),
                );
                node.states.set(
                    States::IN_POPUP,
                    self.may_meet_popover() && inside.offset != Point::default(),
                );
                // The other toolkits also set `Multiselectable` where a click selects one item alone.
                node.states.set(
                    States::MULTISELECT,
                    self.app.toolkit == Toolkit::Qt && states.contains(State::Multiselectable),
                );
                let element =
                    self.element(object, node, states, Context { parent: Some(role), ..inside });
                element.boxed().await.map(WalkResult::from).unwrap_or_default()
            }
        }
    }

    async fn treatment(
        &self,
        object: &Object<'_>,
        native: Native,
        states: StateSet,
        context: Context,
    ) -> Treatment {
        match (self.app.toolkit, native) {
            (Toolkit::Swing, Native::Label)
                if let Some(role) = swing::item_role(context.parent) =>
            {
                Treatment::Keep(role)
            }
            (Toolkit::Swing, Native::PopupMenu) if swing::is_repeat(object).await => {
                Treatment::Drop
            }
            _ if context.in_page
                && let Some(own) =
                    page::treatment(object, native, states, context).boxed().await =>
            {
                own
            }
            (toolkit, _) => roles::treatment(native, states, toolkit),
        }
    }

    /// Treats a large, focusable widget without children as a canvas that the app draws itself.
    async fn as_canvas(
        &self,
        object: &Object<'_>,
        states: StateSet,
        context: Context,
    ) -> Option<Node> {
        const LEAST_SIDE: i32 = 60;
        if context.in_page || !states.contains(State::Focusable) {
            return None;
        }
        let mut canvas = self.empty_area(object, LEAST_SIDE, context).await?;
        canvas.states.set(States::FOCUSED, states.contains(State::Focused));
        Some(canvas)
    }

    /// Returns `object` as a canvas, if it has no children and no side shorter than `least_side`.
    async fn empty_area(
        &self,
        object: &Object<'_>,
        least_side: i32,
        context: Context,
    ) -> Option<Node> {
        if object.child_count().await > 0 {
            return None;
        }
        let bounds = self
            .bounds(object, context)
            .await
            .filter(|area| area.width.min(area.height) >= least_side);
        Some(Node {
            bounds: Some(bounds?),
            ..Node::new(object.handle(), Role::Canvas, self.name(object).await)
        })
    }

    /// Chromium treats a table with no header as layout, and its rows and cells as sections. The
    /// row is kept, since it tells identical buttons apart.
    async fn is_layout_row(
        &self,
        object: &Object<'a>,
        found: &WalkResult,
        context: Context,
    ) -> bool {
        context.in_page
            && found.nodes.len() > 1
            && found.nodes.iter().any(|part| part.role == Role::Group)
            && object.attribute("tag").await.is_some_and(|tag| tag == "tr")
    }

    /// Reads the children of a wrapper.
    async fn unwrap(&self, object: &Object<'a>, native: Native, inside: Context) -> WalkResult {
        // LibreOffice keeps a second menu bar, of no height, behind the real one.
        if native == Native::MenuBar && self.bounds(object, inside).await.is_none() {
            return WalkResult::default();
        }
        let found = self.children(object, inside).await;
        // Qt may leave a whole page out of the tree, and report only its empty container.
        if self.app.toolkit == Toolkit::Qt
            && found.nodes.is_empty()
            && let Some(page) = self.empty_area(object, LEAST_PAGE_SIDE, inside).boxed().await
        {
            return page.into();
        }
        let hides_some = found.unread > 0
            || found.nodes.iter().any(|node| node.states.contains(States::OFFSCREEN));
        if native == Native::ScrollPane
            && hides_some
            && !inside.in_dropdown
            && !inside.in_closed_menu
        {
            let bounds = self.bounds(object, inside).await;
            return found
                .inside(Node {
                    bounds,
                    ..Node::new(object.handle(), Role::ScrollArea, String::new())
                })
                .into();
        }
        if inside.in_page && self.app.toolkit.is_browser() {
            return self.unwrap_in_page(object, native, found, inside).boxed().await;
        }
        found
    }

    /// Qt marks a dropdown's options as showing even while it is closed.
    async fn qt_options(&self, list: &Object<'a>, inside: Context) -> WalkResult {
        let middle = self.bounds(list, inside).await.map(Rect::centre);
        match self.popups.iter().any(|popup| middle.is_some_and(|middle| popup.contains(middle)))
            || inside.in_closed_menu
        {
            true => table::rows(self, list, inside).await,
            false => WalkResult::default(),
        }
    }
}
