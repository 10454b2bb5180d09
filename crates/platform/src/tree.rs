//! The accessibility tree, in which apps describe their interface.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use deskhand_step::Role;
use tokio::time::Instant;

use crate::{Point, Prefix, Rect, Result, Rows, RowsFrom, Sought, Window, WindowId};

/// A back end's identifier for one element. It is equal across reads for as long as the element lives.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle(pub Arc<str>);

impl From<&Handle> for Sought {
    fn from(handle: &Handle) -> Self {
        Self::Element(Prefix::of(&handle.0))
    }
}

bitflags::bitflags! {
    /// The states of an element.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct States: u64 {
        /// The element is disabled.
        const DISABLED = 1;
        /// The element has the keyboard focus within its window.
        const FOCUSED = 1 << 1;
        /// The element is checked, or switched on.
        const CHECKED = 1 << 2;
        /// The element is neither checked nor unchecked.
        const MIXED = 1 << 3;
        /// The element is selected among its siblings.
        const SELECTED = 1 << 4;
        /// The element shows its children.
        const EXPANDED = 1 << 5;
        /// The element hides its children.
        const COLLAPSED = 1 << 6;
        /// The element's text cannot be changed.
        const READONLY = 1 << 7;
        /// The element holds a password, which is never read.
        const SECURE = 1 << 8;
        /// The element is scrolled out of view, or in a closed menu.
        const OFFSCREEN = 1 << 9;
        /// The element can be checked and unchecked.
        const CHECKABLE = 1 << 10;
        /// The element's value is longer than the part that was read.
        const TRUNCATED = 1 << 11;
        /// The element is a spreadsheet, or a cell of one.
        const SHEET = 1 << 12;
        /// The element is the default button, which Enter presses.
        const DEFAULT = 1 << 13;
        /// The element is a button that is being pressed, and whose handler has not run yet.
        const PRESSED = 1 << 14;
        /// The element's role is inferred from its looks. Such a text may also be a button, a menu or a row,
        /// and its bounds cover only its label.
        const INFERRED_ROLE = 1 << 15;
        /// A click adds the element to the selection or removes it, and leaves the rest of the selection alone.
        const MULTISELECT = 1 << 16;
        /// The element is a page that is still loading.
        const LOADING = 1 << 17;
        /// While the element shows, the rest of its window or page takes no input.
        const MODAL = 1 << 18;
        /// The element is a multi-line field.
        const MULTILINE = 1 << 19;
        /// The element is one paragraph of a longer text, all of which "select all" would select.
        const PARAGRAPH = 1 << 20;
        /// The element can take the keyboard focus.
        const FOCUSABLE = 1 << 21;
        /// The element is a list that builds its rows only as they are scrolled into view.
        const VIRTUAL = 1 << 22;
        /// The element is a button that only shows and hides its children.
        const EXPANDER = 1 << 23;
        /// The element is drawn in a popup of its own, and may reach beyond its window.
        const IN_POPUP = 1 << 24;
        /// The element is a dropdown that accepts typing, and has no child field for the text.
        const EDITABLE = 1 << 25;
        /// The element's name, value and tick were recognised from their looks, and may be misread.
        const INEXACT = 1 << 26;
        /// Nothing tells whether the element has the keyboard, or which of its text is selected.
        const FOCUS_UNKNOWN = 1 << 27;
        /// The element is a place that a search found. It is in no tree, and lasts for one step.
        const TRANSIENT = 1 << 28;
        /// The element is a document, of which a view lists only a part. Reading inside it gives the rest.
        const EXCERPT = 1 << 29;
        /// The element's plain buttons are only named in an outline, since they matter little.
        const FOLDED = 1 << 30;
        /// The element is a field that takes its text only on Enter, which submits nothing else.
        const NEEDS_ENTER = 1 << 31;
        /// The element is a field with a calendar or a like panel, and may take text only after a click on it.
        const PICKER = 1 << 32;
        /// The element is a message that shows for a moment, and goes by itself.
        const TOAST = 1 << 33;
        /// The element is a toast that has gone since the last input.
        const GONE = 1 << 34;
        /// The element takes files, as a page's upload button does.
        const TAKES_FILES = 1 << 35;
        /// The element is a field that its form requires.
        const REQUIRED = 1 << 36;
        /// The element is a row or an item whose parts an outline prints on its own line.
        const ONE_LINE = 1 << 37;
        /// The element is a text of a page in which a stretch can be selected.
        const SELECTABLE = 1 << 38;
        /// The element may have children that its app does not list, or that one read does not take.
        const INCOMPLETE = 1 << 39;
        /// The element's text was recognised with doubt, or is cut off. A table may have rows that were not recognised.
        const UNSURE = 1 << 40;
        /// The element is an icon whose name is a guess from its looks.
        const GUESSED = 1 << 41;
        /// The element may be drawn above or below its bounds, by as much as the other rows of its list are.
        const MISPLACED = 1 << 42;
    }
}

/// An element and its descendants. Layout wrappers are left out.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// The element's identifier.
    pub handle: Handle,
    /// The kind of element.
    pub role: Role,
    /// The accessible name, which may be empty.
    pub name: String,
    /// The element's text, number or selected option. A password gives one `•` for each character, if its length is known.
    pub value: Option<String>,
    /// What else a caller should know of the element, such as its formula or its format.
    pub note: Option<String>,
    /// The text that a field shows while it is empty, by which it is also found.
    pub placeholder: Option<String>,
    /// The toolkit's id, where [`Scope::ids`] asked for it.
    pub id: Option<String>,
    /// The element's states.
    pub states: States,
    /// The element's area, if it is on screen.
    pub bounds: Option<Rect>,
    /// For a row of a tree that lists its rows flat: how many of the rows before it are its ancestors.
    pub level: usize,
    /// How many children were not read: a closed menu's items, or rows out of view.
    pub unread: usize,
    /// The children that were read.
    pub children: Vec<Node>,
}

impl Node {
    /// A node with nothing but a role and a name.
    pub fn new(handle: Handle, role: Role, name: String) -> Self {
        let states = States::empty();
        Self {
            handle,
            role,
            name,
            value: None,
            note: None,
            placeholder: None,
            id: None,
            states,
            bounds: None,
            level: 0,
            unread: 0,
            children: Vec::new(),
        }
    }

    /// Whether the element is open, or `None` if it neither expands nor collapses. A menu or a dropdown may have
    /// no state for that, and is then open while it has items.
    pub fn is_expanded(&self) -> Option<bool> {
        let is_list = matches!(self.role, Role::Menu | Role::Combobox);
        let shows_items = is_list && self.children.iter().any(|item| item.role != Role::TextField);
        (is_list || self.states.intersects(States::EXPANDED | States::COLLAPSED))
            .then_some(shows_items || self.states.contains(States::EXPANDED))
    }

    /// Whether it is a text that was read from pixels, which may be a button, the title of a menu or the start of a row.
    pub fn is_drawn_text(&self) -> bool {
        self.states.contains(States::INFERRED_ROLE) && !matches!(self.role, Role::Table | Role::Row)
    }

    /// Whether it is an icon that was found in pixels.
    pub fn is_drawn_icon(&self) -> bool {
        self.states.contains(States::INFERRED_ROLE)
            && self.role == Role::Button
            && (self.name.is_empty() || self.states.contains(States::GUESSED))
    }

    /// Whether `point` lies within its bounds.
    pub fn is_at(&self, point: Point) -> bool {
        self.bounds.is_some_and(|bounds| bounds.contains(point))
    }
}

/// Selects what to read in addition to the elements on screen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Scope {
    /// Elements that are scrolled out of view.
    pub offscreen: bool,
    /// The items of closed menus and dropdowns.
    pub menus: bool,
    /// The toolkit's ids.
    pub ids: bool,
    /// Edits in progress: a spin box's typed text, and a sheet's focused cell, which takes a call
    /// for each visible cell.
    pub editing: bool,
    /// Leaves out a spreadsheet's cells, which another back end reads.
    pub omits_cells: bool,
    /// Takes the last reading, if the app can tell that nothing has changed since.
    pub may_reuse: bool,
    /// What is looked for among the elements out of view.
    pub sought: Option<Sought>,
    /// How much of a document.
    pub content: Content,
}

impl Scope {
    /// All of an element's content, shown or not, but for the rest of a document.
    pub const HIDDEN: Self = Self {
        offscreen: true,
        menus: true,
        ids: false,
        editing: false,
        omits_cells: false,
        may_reuse: false,
        sought: None,
        content: Content::Shown,
    };
}

/// How much of a document is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// As much as suits an outline.
    #[default]
    Shown,
    /// All its text and values.
    Whole,
    /// Also every formula and format.
    Detailed,
}

/// The text that is selected in a field or a paragraph.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection {
    /// Where it starts, in characters. With nothing selected, that is the caret's place.
    pub start: usize,
    /// The text, which may be empty.
    pub text: String,
    /// The area of the character at `start`, if that is known.
    pub bounds: Option<Rect>,
}

/// The trees of one app's windows.
#[derive(Debug, Default)]
pub struct TreeSnapshot {
    /// A root for each window that has a tree.
    pub roots: Vec<(WindowId, Node)>,
    /// Whether the app describes a window that is not on screen yet, or a page that is not ready.
    pub pending: bool,
    /// Whether the app holds more elements than one read takes.
    pub truncated: bool,
    /// Why there is no root, if the user can fix the cause.
    pub cause: Option<String>,
}

/// An action sent to an element through the accessibility API, without the pointer or the keyboard.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Request<'a> {
    /// Performs the element's click action.
    Press,
    /// Selects the element among its siblings.
    Select,
    /// Selects from the start of the element to the end of another.
    SelectThrough(&'a Handle),
    /// Selects the element's text from one character up to another.
    SelectText(usize, usize),
    /// Gives the element the keyboard focus, with the caret after any text.
    Focus,
    /// Takes the keyboard focus from the element, and gives it to no other.
    Leave,
    /// Gives the element these files, as if they had been chosen in its dialog.
    SetFiles(&'a [PathBuf]),
    /// Replaces the element's text.
    SetText(&'a str),
    /// Inserts text at the caret, provided that no text is selected.
    InsertText(&'a str),
    /// Sets the element's numeric value.
    SetNumber(f64),
    /// Expands a collapsed element, or collapses an expanded one.
    Expand,
    /// Scrolls the element into view.
    Reveal,
    /// Scrolls a virtual list back to its start.
    ScrollToStart,
    /// Scrolls a virtual list forward, but not so far that a row is skipped without being built.
    ScrollForward,
}

/// Whether a [`Request`] has the same effect as a user's real input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// A test shows that the app runs the same handlers, and keeps the same value.
    Proved,
    /// Real input cannot do it, and a test shows that the request runs the app's handlers.
    Required,
    /// No test covers this case.
    Unproved,
    /// A test shows a difference that matters. The text says which.
    Differs(&'static str),
}

/// Whether another element of the same window covers an element.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cover {
    /// Nothing covers it, as far as the app reports.
    Nothing,
    /// Something covers it, but may let a click through.
    Possible,
    /// Another element would take the click. The text is that element's name, if it has one.
    Certain(String),
}

/// An OS's accessibility service. Each call ends within a deadline of its own.
#[async_trait]
pub trait Tree: Send + Sync {
    /// Checks that the service answers.
    async fn check(&self) -> Result<()>;

    /// Reads `windows`, which belong to one process.
    async fn read(&self, windows: &[Window], scope: Scope) -> Result<TreeSnapshot>;

    /// Reads one element of `window` and its descendants. The element may be in one of the app's open `popups`.
    async fn read_part(
        &self,
        window: &Window,
        popups: &[Rect],
        element: &Handle,
        scope: Scope,
    ) -> Result<Node>;

    /// Reads the texts of a table or a list. It gives `None` where there is no quicker way than to read the elements.
    async fn read_rows(&self, _: &Window, _: &Handle, _: RowsFrom<'_>) -> Result<Option<Rows>> {
        Ok(None)
    }

    /// How many rows lie between the middle of a table's view and the row of `element`, if that is known without reading
    /// them. It is negative for a row above.
    async fn rows_to(&self, _: &Window, _element: &Handle) -> Result<Option<i32>> {
        Ok(None)
    }

    /// Checks whether another element covers `element` at `point`.
    async fn cover(&self, window: &Window, element: &Handle, point: Point) -> Result<Cover>;

    /// Whether `request` can stand in for real input on this element.
    async fn fidelity(&self, window: &Window, element: &Node, request: Request<'_>) -> Fidelity;

    /// The cell of a spreadsheet at an address such as `B7`, whether on screen or not.
    async fn cell(&self, window: &Window, sheet: &Handle, address: &str) -> Result<Node>;

    /// What is selected in the element's text.
    async fn selection(&self, window: &Window, element: &Handle) -> Result<Selection>;

    /// Sends a request. Apps report success for many requests that they ignore, so read the element back.
    async fn perform(&self, window: &Window, element: &Handle, request: Request<'_>) -> Result<()>;

    /// Starts watching the app of `window` for changes.
    async fn watch(&self, window: &Window) -> Result<Box<dyn Activity>>;
}

/// Watches one app's accessibility events, to tell when it changes and when it is idle.
#[async_trait]
pub trait Activity: Send + Sync {
    /// Waits until the app is idle and has stopped announcing changes, or until `deadline`.
    async fn settled(&mut self, deadline: Instant);

    /// Waits for a change announced since the last call, and says whether one came by `deadline`.
    async fn changed(&mut self, deadline: Instant) -> bool;

    /// A request to a server that the last input has led to and that has no answer yet, where the app tells of those.
    fn open_request(&self) -> Option<String> {
        None
    }
}
