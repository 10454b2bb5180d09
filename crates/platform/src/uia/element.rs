//! What UI Automation says of an element, and the calls that can be made on one.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use strum::FromRepr;

use crate::{Error, Rect, Result, WindowId};

/// UI Automation's control types, in the order of their ids.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, FromRepr)]
#[repr(i32)]
pub enum ControlType {
    Button = 50000,
    Calendar,
    CheckBox,
    ComboBox,
    Edit,
    Hyperlink,
    Image,
    ListItem,
    List,
    Menu,
    MenuBar,
    MenuItem,
    ProgressBar,
    RadioButton,
    ScrollBar,
    Slider,
    Spinner,
    StatusBar,
    Tab,
    TabItem,
    Text,
    ToolBar,
    ToolTip,
    Tree,
    TreeItem,
    #[default]
    Custom,
    Group,
    Thumb,
    DataGrid,
    DataItem,
    Document,
    SplitButton,
    Window,
    Pane,
    Header,
    HeaderItem,
    Table,
    TitleBar,
    Separator,
    SemanticZoom,
    AppBar,
}

/// The state of a checkbox, a switch or a toggle button.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Toggle {
    Off,
    On,
    Mixed,
}

/// What Win32 says of an element that is a window of its own.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NativeWindow {
    /// The standard class that the window's class is built on, in lower case.
    pub base_class: String,
    /// Whether the window is in no other, and so is listed and read by itself.
    pub is_top_level: bool,
    /// Whether the window has a classic menu bar, which is read through Win32.
    pub has_menu: bool,
    /// The dots per inch of the window's monitor.
    pub dpi: u32,
}

/// An element and its descendants, as they were when they were fetched.
///
/// A pattern's property is `None` where the element lacks that pattern.
#[derive(Debug, Clone, Default)]
pub struct Element {
    /// The kind of control.
    pub control_type: ControlType,
    /// The accessible name.
    pub name: String,
    /// The tooltip or hint.
    pub help: String,
    /// The class of the control in its toolkit.
    pub class: String,
    /// The toolkit, such as `WPF`. It is empty for the parts of a window's frame.
    pub framework: String,
    /// The id that the app's author gave it.
    pub automation_id: String,
    /// Its role in a web page.
    pub aria_role: String,
    /// The numbers that tell it from every other element on the desktop, if its app gives any.
    pub runtime_id: Vec<i32>,
    /// Its area in physical pixels, which is empty if it has none.
    pub bounds: Rect,
    /// Whether it is disabled.
    pub is_disabled: bool,
    /// Whether it is hidden or scrolled out of view.
    pub is_offscreen: bool,
    /// Whether it can take the keyboard focus.
    pub is_focusable: bool,
    /// Whether it has the keyboard focus.
    pub has_focus: bool,
    /// Whether it holds a password. It then has neither `value` nor `text`.
    pub is_password: bool,
    /// Whether its form requires it.
    pub is_required: bool,
    /// Whether it is a modal dialog.
    pub is_modal: bool,
    /// Whether it has the Invoke pattern.
    pub can_invoke: bool,
    /// Whether it has the Value pattern, and that takes a new value.
    pub can_set_value: bool,
    /// Whether it has the Text pattern.
    pub has_text: bool,
    /// Whether it has the ItemContainer pattern, as a list does that builds its items on demand.
    pub is_item_container: bool,
    /// Whether it is a field for several lines, where that is known. UI Automation has no such property.
    pub is_multiline: Option<bool>,
    /// The Value pattern's text.
    pub value: Option<String>,
    /// The RangeValue pattern's number.
    pub number: Option<f64>,
    /// The Toggle pattern's state.
    pub toggle: Option<Toggle>,
    /// The ExpandCollapse pattern's state, unless the element has nothing to show.
    pub is_expanded: Option<bool>,
    /// The SelectionItem pattern's state.
    pub is_selected: Option<bool>,
    /// The GridItem pattern's row and column.
    pub grid_position: Option<(i32, i32)>,
    /// How many rows a Java table has.
    pub row_count: Option<i32>,
    /// How far it is scrolled down, in percent, if it can scroll that way.
    pub scrolled: Option<f64>,
    /// A document's text or a dropdown's choice. It takes further calls, so it is fetched only where `value` is not enough.
    pub text: Option<String>,
    /// A cell's formula, or its constant, as Excel gives it.
    pub formula: Option<String>,
    /// A cell's number format in Excel.
    pub number_format: Option<String>,
    /// What Win32 says of it, if it is a window.
    pub window: Option<NativeWindow>,
    /// Whether there was no time to fetch its children.
    pub is_partial: bool,
    /// Its children in the control view.
    pub children: Vec<Element>,
    /// The element in its app, if it can be asked again.
    pub live: Option<Live>,
}

impl Element {
    /// The element and all below it, in tree order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut rest = vec![self];
        std::iter::from_fn(move || {
            let next = rest.pop()?;
            rest.extend(next.children.iter().rev());
            Some(next)
        })
    }

    pub(super) fn control(&self) -> Result<&dyn Control> {
        self.live.as_deref().ok_or(Error::Unsupported)
    }

    /// A copy of only what decides how a request is sent.
    pub(super) fn abilities(&self) -> Self {
        Self {
            control_type: self.control_type,
            framework: self.framework.clone(),
            is_password: self.is_password,
            can_invoke: self.can_invoke,
            can_set_value: self.can_set_value,
            has_text: self.has_text,
            number: self.number,
            toggle: self.toggle,
            is_expanded: self.is_expanded,
            is_selected: self.is_selected,
            grid_position: self.grid_position,
            scrolled: self.scrolled,
            window: self.window.clone(),
            live: self.live.clone(),
            ..Self::default()
        }
    }

    pub(super) fn shows(&self) -> bool {
        !self.is_offscreen && !self.bounds.is_empty()
    }

    /// Whether it is the root of a web page. An editor's text has the same control type.
    pub(super) fn is_page(&self) -> bool {
        self.control_type == ControlType::Document
            && (matches!(&*self.framework, "Chrome" | "Gecko" | "InternetExplorer")
                || self.class == "Chrome_RenderWidgetHostHWND")
    }
}

/// How much is fetched with an element.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Its children, but not theirs.
    Children,
    /// All its descendants.
    Subtree,
}

/// A method of one of an element's patterns.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Invoke,
    /// Posts a click to a Win32 button, and does not wait for its handler.
    PostClick,
    Toggle,
    Select,
    Expand,
    Collapse,
    SetFocus,
    SetValue(String),
    SetNumber(f64),
    ScrollIntoView,
    ScrollToTop,
    ScrollPageDown,
    /// Selects this range of the text, counted in the app's own units, and scrolls to it.
    SelectText(Range<usize>),
}

/// The selected text of an element, as its app gives it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TextSelection {
    /// All text before it.
    pub before: String,
    /// The selected text.
    pub text: String,
    /// The area of its first line that shows.
    pub bounds: Option<Rect>,
}

/// A stretch of text that has one format. An attribute is `None` where the app does not give it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    /// The text.
    pub text: String,
    /// The font's name.
    pub font: Option<String>,
    /// The font's size in points.
    pub size: Option<f64>,
    /// The font's weight, of which 400 is normal.
    pub weight: Option<i32>,
    /// Whether it is italic.
    pub is_italic: bool,
    /// Whether it is underlined.
    pub is_underlined: bool,
    /// Whether it is struck through.
    pub is_struck: bool,
    /// Whether it is raised.
    pub is_superscript: bool,
    /// Whether it is lowered.
    pub is_subscript: bool,
    /// Its colour, with red in the lowest byte.
    pub colour: Option<i32>,
    /// The colour behind it, in the same form.
    pub background: Option<i32>,
    /// Its paragraph's alignment: 0 for left, and then centred, right and justified.
    pub alignment: Option<i32>,
    /// The name of its style.
    pub style: Option<String>,
}

/// An element in a running app.
pub type Live = Arc<dyn Control>;

/// The calls on one element. Each blocks until the app answers, and fails as `Unsupported` if the pattern is missing.
pub trait Control: Debug + Send + Sync {
    /// Fetches the element again.
    fn fetch(&self, depth: Depth) -> Result<Element>;

    /// Calls a pattern's method.
    fn perform(&self, action: &Action) -> Result<()>;

    /// The cell at a row and a column of this grid.
    fn grid_item(&self, position: (i32, i32)) -> Result<Element>;

    /// The first selected item of this list or dropdown.
    fn selected_item(&self) -> Result<Option<Element>>;

    /// The start of the element's text, up to `limit` UTF-16 units.
    fn text(&self, limit: usize) -> Result<String>;

    /// The text of the first `units` characters, as the app counts characters.
    fn text_before(&self, units: usize) -> Result<String>;

    /// The selected text.
    fn selection(&self) -> Result<TextSelection>;

    /// Passes each run of the text to `take`, until that returns false. They start at the selection, or else at the top.
    fn runs(&self, from_selection: bool, take: &mut dyn FnMut(Run) -> bool) -> Result<()>;
}

/// A connection to the system's UI Automation, or to another service whose elements have the same form.
pub trait Client: Send + Sync {
    /// Fetches the element of a top-level window, in one request.
    fn window(&self, window: WindowId, depth: Depth) -> Result<Element>;
}
