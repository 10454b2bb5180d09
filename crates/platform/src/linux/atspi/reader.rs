//! Walking a window's objects into [`Node`]s.
//!
//! Each object is read by a future of its own, and siblings run side by side. That is all the
//! pipelining there is: while one waits for its reply, the others send their calls.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use atspi_common::{Role as Native, State, StateSet};
use deskhand_step::Role;
use futures_util::future::{BoxFuture, OptionFuture};
use futures_util::{FutureExt, StreamExt, stream};

use super::app::{App, Toolkit};
use super::frames::Placement;
use super::object::{ACCESSIBLE, ACTION, Address, EMBEDDED, Object, SELECTION, TEXT, VALUE};
use super::roles::{self, Treatment};
use super::table;
use crate::{Error, Handle, Node, Rect, Result, Scope, States};

/// The most objects that one read visits.
const MAX_OBJECTS: usize = 200_000;
/// Deeper than any real page. It also ends a tree that holds itself.
const MAX_DEPTH: u8 = 120;
const MAX_TEXT_CHARS: i32 = 16_000;
/// How many siblings are read at once, which bounds the memory that a long list takes.
pub(super) const WIDTH: usize = 128;

pub(super) struct Reader<'a> {
    pub app: &'a App,
    pub scope: Scope,
    placement: Placement,
    visited: AtomicUsize,
    sleeping_page: AtomicBool,
}

/// Where an object stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    depth: u8,
    /// The role of the nearest element around it.
    parent: Option<Role>,
    scrolls: bool,
    in_long_list: bool,
    in_dropdown: bool,
    /// It is read whether it shows or not.
    wanted: bool,
    /// It is in a closed menu, whatever its states say.
    shut_in: bool,
}

/// What an object contributes to the element around it.
#[derive(Default)]
pub(super) struct Found {
    pub nodes: Vec<Node>,
    pub unread: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(app: &'a App, placement: Placement, scope: Scope) -> Self {
        Self {
            app,
            scope,
            placement,
            visited: AtomicUsize::new(0),
            sleeping_page: AtomicBool::new(false),
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.visited.load(Ordering::Relaxed) >= MAX_OBJECTS
    }

    pub(super) fn found_sleeping_page(&self) -> bool {
        self.sleeping_page.load(Ordering::Relaxed)
    }

    pub(super) async fn bounds(&self, object: &Object<'_>) -> Option<Rect> {
        self.placement.on_screen(object.extents().await.ok()?)
    }

    pub(super) async fn window(&self, frame: Object<'a>) -> Option<Node> {
        let (native, name) = tokio::join!(frame.role(), frame.name());
        let role = match native.ok()? {
            Native::Dialog | Native::Alert | Native::FileChooser | Native::ColorChooser => {
                Role::Dialog
            }
            Native::PopupMenu | Native::Menu => Role::Menu,
            _ => Role::Window,
        };
        let found =
            self.children(&frame, Context { parent: Some(role), ..Context::default() }).await;
        Some(Node {
            children: found.nodes,
            unread: found.unread,
            ..Node::new(frame.handle(), role, name)
        })
    }

    pub(super) async fn part(&self, handle: &Handle) -> Result<Node> {
        let object = Object::of(self.app, handle).await?;
        match table::part(self, handle, &object).await {
            Some(node) => node,
            None => self.whether_showing_or_not(object).await,
        }
    }

    pub(super) async fn whether_showing_or_not(&self, object: Object<'a>) -> Result<Node> {
        let context = Context { wanted: true, scrolls: true, ..Context::default() };
        self.walk(object, context).await.nodes.into_iter().next().ok_or(Error::Gone)
    }

    async fn children(&self, object: &Object<'a>, context: Context) -> Found {
        self.walk_all(object.children().await.unwrap_or_default(), context).await
    }

    pub(super) async fn walk_all(&self, objects: Vec<Object<'a>>, context: Context) -> Found {
        let context = Context { in_long_list: objects.len() > WIDTH, ..context };
        let mut walks =
            stream::iter(objects).map(|object| self.walk(object, context)).buffered(WIDTH).boxed();
        let mut all = Found::default();
        while let Some(found) = walks.next().await {
            all.nodes.extend(found.nodes);
            all.unread += found.unread;
        }
        all
    }

    /// An object that fails to answer has just gone, and contributes nothing.
    fn walk(&self, object: Object<'a>, context: Context) -> BoxFuture<'_, Found> {
        async move {
            if context.depth > MAX_DEPTH
                || self.visited.fetch_add(1, Ordering::Relaxed) >= MAX_OBJECTS
            {
                return Found::default();
            }
            let Ok(states) = object.states().await else { return Found::default() };
            if !roles::is_showing(states, self.app.toolkit) && !context.wanted {
                // GTK marks what is scrolled away as visible.
                let is_scrolled_away = context.scrolls && states.contains(State::Visible);
                if !(is_scrolled_away && self.scope.offscreen) {
                    // A scroll bar that is not needed is hidden in just the same way.
                    let counts = is_scrolled_away
                        && (context.in_long_list || object.role().await != Ok(Native::ScrollBar));
                    return Found { nodes: Vec::new(), unread: counts.into() };
                }
            }
            match object.role().await {
                Ok(native) => self.visit(&object, native, states, context).boxed().await,
                Err(_) => Found::default(),
            }
        }
        .boxed()
    }

    async fn visit(
        &self,
        object: &Object<'a>,
        native: Native,
        states: StateSet,
        context: Context,
    ) -> Found {
        let inside = Context {
            depth: context.depth + 1,
            scrolls: (context.scrolls || roles::scrolls(native)) && native != Native::PageTab,
            wanted: context.shut_in,
            ..context
        };
        match roles::treatment(native, states, self.app.toolkit) {
            Treatment::Drop => Found::default(),
            // LibreOffice keeps a second menu bar, of no height, behind the real one.
            Treatment::Unwrap
                if native == Native::MenuBar && self.bounds(object).await.is_none() =>
            {
                Found::default()
            }
            Treatment::Unwrap => {
                self.run_together(object, self.children(object, inside).await).await
            }
            Treatment::KeepIfNamed(role) => {
                let (name, found) = tokio::join!(self.name(object), self.children(object, inside));
                let found = self.run_together(object, found).await;
                if name.is_empty() || found.nodes.is_empty() {
                    return found;
                }
                let node = Node {
                    children: found.nodes,
                    unread: found.unread,
                    ..Node::new(object.handle(), role, name)
                };
                Found { nodes: vec![node], unread: 0 }
            }
            // A submenu is the item that opens it and the list that opens. They are one element.
            Treatment::Keep(Role::Menu | Role::List) if self.is_list_of(native, context) => {
                let inside = Context { scrolls: true, ..inside };
                match native {
                    Native::List if states.contains(State::ManagesDescendants) => {
                        table::rows(self, object, inside).await
                    }
                    _ => self.children(object, inside).await,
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
                    context.shut_in || !roles::is_showing(states, self.app.toolkit),
                );
                self.element(object, node, states, Context { parent: Some(role), ..inside }).await
            }
        }
    }

    /// Chromium splits a sentence at each change of style. It reads as one text.
    async fn run_together(&self, block: &Object<'a>, mut found: Found) -> Found {
        let is_text = |node: &Node| node.role == Role::StaticText;
        if self.app.toolkit == Toolkit::Chromium
            && found.nodes.len() > 1
            && found.nodes.iter().all(is_text)
            && let Ok(text) = block.call::<String>(TEXT, "GetText", &(0, -1)).await
            && !text.is_empty()
            && !text.contains(EMBEDDED)
        {
            found.nodes.truncate(1);
            found.nodes[0].name = text.trim().into();
        }
        found
    }

    fn is_list_of(&self, native: Native, context: Context) -> bool {
        match context.parent {
            Some(Role::Combobox) => true,
            Some(Role::MenuItem) => native != Native::List,
            _ => false,
        }
    }

    async fn element(
        &self,
        object: &Object<'a>,
        mut node: Node,
        states: StateSet,
        inside: Context,
    ) -> Found {
        let on_screen = !node.states.contains(States::OFFSCREEN);
        let (name, bounds, value, id, content) = tokio::join!(
            self.name(object),
            OptionFuture::from(on_screen.then(|| self.bounds(object))),
            value(object, node.role, node.states),
            OptionFuture::from(self.scope.ids.then(|| id(object))),
            self.content(object, node.role, states, inside),
        );
        (node.name, node.bounds, node.id) = (name, bounds.flatten(), id.flatten());
        (node.children, node.unread) = (content.nodes, content.unread);
        if let Some((text, is_cut)) = value {
            node.value = Some(text);
            node.states.set(States::CUT, is_cut);
        }
        if self.app.toolkit == Toolkit::Gtk4 && on_screen && node.bounds.is_none() {
            return Found::default();
        }
        self.refine(object, &mut node).await;
        Found { nodes: vec![node], unread: 0 }
    }

    async fn name(&self, object: &Object<'_>) -> String {
        let name = object.name().await;
        if self.app.toolkit == Toolkit::Gtk4 { roles::gtk4_name(&name).into() } else { name }
    }

    async fn content(
        &self,
        object: &Object<'a>,
        role: Role,
        states: StateSet,
        inside: Context,
    ) -> Found {
        let is_open = states.contains(State::Expanded) || states.contains(State::Selected);
        let shut = Context { shut_in: true, wanted: true, ..inside };
        match role {
            // GTK 4 wraps a menu button's real button, and its popover, in another button.
            Role::Button
                if self.app.toolkit == Toolkit::Gtk4 && object.name().await == "GtkMenuButton" =>
            {
                self.children(object, inside).await
            }
            _ if roles::is_leaf(role) => Found::default(),
            Role::Menu if is_open || self.app.toolkit != Toolkit::Other => {
                self.children(object, inside).await
            }
            Role::Menu if self.scope.menus => self.children(object, shut).await,
            Role::Menu => match object.name().await.is_empty() {
                // With no name it is the list itself, as a context menu is.
                true => self.children(object, inside).await,
                false => Found { nodes: Vec::new(), unread: object.child_count().await },
            },
            Role::MenuItem => {
                let Some(list) = object.children().await.unwrap_or_default().into_iter().next()
                else {
                    return Found::default();
                };
                match self.walk(list.clone(), inside).await {
                    open if !open.nodes.is_empty() => open,
                    _ if self.scope.menus => self.walk(list, shut).await,
                    _ => Found { nodes: Vec::new(), unread: list.child_count().await },
                }
            }
            Role::Combobox => {
                let inside = Context {
                    in_dropdown: true,
                    scrolls: false,
                    ..if self.scope.menus { shut } else { inside }
                };
                let mut found = self.children(object, inside).await;
                // Qt marks the options of a closed list as showing.
                if self.app.toolkit == Toolkit::Qt
                    && !self.scope.menus
                    && !states.contains(State::Expanded)
                {
                    found.nodes.retain(|node| node.role != Role::Option);
                }
                Found { unread: 0, ..found }
            }
            _ if states.contains(State::ManagesDescendants) => {
                table::rows(self, object, inside).await
            }
            _ => self.children(object, inside).await,
        }
    }

    /// Brings an element to the one shape that it has on every toolkit.
    async fn refine(&self, object: &Object<'_>, node: &mut Node) {
        let has_content = !node.children.is_empty() || node.unread > 0;
        match node.role {
            Role::MenuItem
                if node.unread > 0
                    || node.children.iter().any(|item| item.role == Role::MenuItem) =>
            {
                node.role = Role::Menu;
            }
            Role::Combobox => {
                let entry = node.children.iter().find(|child| child.role == Role::TextField);
                node.value = match entry {
                    Some(entry) => entry.value.clone(),
                    // Qt gives the choice only as the name.
                    None if self.app.toolkit == Toolkit::Qt => Some(node.name.clone()),
                    None => choice(object).await,
                };
                if node.value.as_ref() == Some(&node.name) {
                    node.name.clear();
                }
            }
            // Chromium builds a page's tree only once someone shows interest in these two ways.
            Role::WebArea if !has_content && node.name.is_empty() => {
                tokio::join!(object.attribute("id"), object.labelled_by());
                self.sleeping_page.store(true, Ordering::Relaxed);
            }

            Role::Table => table::name_sheet(node),
            // A GTK cell that is an empty box differs from an empty cell only in its first action.
            Role::Cell if node.name.is_empty() && self.app.toolkit == Toolkit::Other => {
                let action = object.call::<String>(ACTION, "GetName", &0).await;
                node.states.set(States::CHECKABLE, action.is_ok_and(|name| name == "toggle"));
            }
            Role::StaticText if node.name.is_empty() => {
                node.name = object.text(-1).await.unwrap_or_default().trim().into()
            }
            Role::Button
                if let [inner, ..] = node.children.as_slice()
                    && inner.role == Role::Button =>
            {
                let description = object.label("Description").await;
                let popover = node.children.split_off(1);
                *node = Node { children: popover, ..node.children.remove(0) };
                if node.name.is_empty() {
                    node.name = description;
                }
            }
            _ => {}
        }
        let is_control = node.role.takes_label()
            || matches!(node.role, Role::Button | Role::Checkbox | Role::RadioButton);
        if node.name.is_empty() && is_control {
            node.name = match object.labelled_by().await {
                Some(label) => self.name(&label).await,
                None => String::new(),
            };
            if node.name.is_empty() && !node.role.takes_label() {
                node.name = object.label("Description").await;
            }
        }
    }
}

/// An element's text or number, and whether it is only the start.
async fn value(object: &Object<'_>, role: Role, states: States) -> Option<(String, bool)> {
    match role {
        Role::TextField | Role::Terminal => {
            let length = object.text_length().await.ok()?;
            let text = match length.min(MAX_TEXT_CHARS) {
                ..=0 => String::new(),
                end if states.contains(States::SECURE) => "•".repeat(end as usize),
                end => object.text(end).await.ok()?,
            };
            Some((text, length > MAX_TEXT_CHARS))
        }
        Role::Slider | Role::Incrementor | Role::ProgressBar => {
            let number: f64 = object.property(VALUE, "CurrentValue").await.ok()?;
            // Toolkits keep these as 32-bit floats, whose noise would show from the seventh digit.
            Some((((number * 1e4).round() / 1e4).to_string(), false))
        }
        _ => None,
    }
}

/// What a dropdown shows. GTK selects on the dropdown, and Chromium on its list.
async fn choice(dropdown: &Object<'_>) -> Option<String> {
    async fn selected<'a>(object: &Object<'a>) -> Result<Object<'a>> {
        object.follow(object.call::<Address>(SELECTION, "GetSelectedChild", &0).await?)
    }
    if let Ok(option) = selected(dropdown).await {
        return Some(option.name().await);
    }
    match async { selected(&dropdown.child(0).await?).await }.await {
        Ok(option) => Some(option.name().await),
        Err(_) => dropdown.text(-1).await.ok(),
    }
}

async fn id(object: &Object<'_>) -> Option<String> {
    match object.property::<String>(ACCESSIBLE, "AccessibleId").await {
        Ok(id) if !id.is_empty() && object.app.toolkit != Toolkit::Chromium => Some(id),
        _ => object.attribute("id").await,
    }
}
