//! The role, states, name and value that an element has in our tree.

use deskhand_step::Role;

use super::element::{ControlType, Element, Toggle};
use super::text;
use crate::{Node, Rect, States};

/// A field higher than this at 96 dots per inch is taken to hold several lines. No property says so.
const MAX_LINE_HEIGHT: i32 = 48;

/// What an element's ancestors mean for it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    /// The role of the nearest ancestor that is neither a wrapper nor a group.
    pub within: Role,
    pub parent: ControlType,
    /// The area that the scrolling ancestors show.
    pub viewport: Option<Rect>,
    pub dpi: i32,
    pub is_in_popup: bool,
    pub is_in_page: bool,
    pub is_in_dropdown: bool,
    /// Whether it is part of the name box in the system's Save As dialog.
    pub is_in_file_name: bool,
}

impl Place {
    pub(super) fn of_window(root: &Element, is_popup: bool) -> Self {
        Self {
            within: Role::Window,
            parent: root.control_type,
            viewport: None,
            dpi: root.window.as_ref().map_or(96, |window| window.dpi.clamp(96, 960).cast_signed()),
            is_in_popup: is_popup,
            is_in_page: false,
            is_in_dropdown: false,
            is_in_file_name: false,
        }
    }

    /// The place of the children of `element`, which is here and has `role`.
    pub(super) fn inside(self, element: &Element, role: Option<Role>) -> Self {
        let own = Some(element.bounds).filter(|area| !area.is_empty());
        Self {
            within: role.filter(|&role| role != Role::Group).unwrap_or(self.within),
            parent: element.control_type,
            viewport: match role {
                // These open beyond what their ancestors show.
                Some(Role::Menu | Role::Combobox | Role::Dialog) => None,
                Some(role) if role.scrolls() && !self.is_in_page => own
                    .map(|own| self.viewport.and_then(|outer| outer.intersect(own)).unwrap_or(own)),
                _ => self.viewport,
            },
            is_in_page: self.is_in_page || role == Some(Role::WebArea),
            is_in_dropdown: self.is_in_dropdown || role == Some(Role::Combobox),
            is_in_file_name: self.is_in_file_name || element.automation_id == "FileNameControlHost",
            ..self
        }
    }

    /// `length`, which is given at 96 dots per inch, in this window's pixels.
    pub(super) fn pixels(self, length: i32) -> i32 {
        length * self.dpi / 96
    }

    /// Many toolkits do not mark a row that is scrolled away as offscreen.
    pub(super) fn shows(self, element: &Element) -> bool {
        element.shows() && self.viewport.is_none_or(|area| area.intersect(element.bounds).is_some())
    }
}

/// Whether `element` is left out with all that is in it.
pub(super) fn is_left_out(element: &Element, parent: &Element) -> bool {
    use ControlType::*;
    let is_window = element.window.as_ref().is_some_and(|window| window.is_top_level);
    match element.control_type {
        ScrollBar | Thumb | Separator => true,
        // Explorer's scroll bar may be given as a pane.
        Pane if element.class.ends_with("ScrollBar") => true,
        // The `window` and `close` steps do what the system's own title bar does.
        TitleBar => element.framework.is_empty(),
        MenuBar => {
            element.automation_id == "SystemMenuBar"
                || parent.window.as_ref().is_some_and(|window| window.has_menu)
        }
        // A window is also listed below its owner.
        Window | Pane | Menu | ToolTip => {
            is_window && !matches!(parent.control_type, MenuItem | ComboBox)
        }
        // The button that opens a dropdown is the dropdown, to a person.
        Button => parent.control_type == ComboBox,
        _ => false,
    }
}

/// Returns `None` for a wrapper, whose children take its place.
pub(super) fn role_of(element: &Element, place: Place) -> Option<Role> {
    use ControlType::*;
    if let Some(role) = role_in_table(element, place) {
        return role;
    }
    let has = |kind| element.children.iter().any(|child| child.control_type == kind);
    let is_switch = element.class == "ToggleSwitch" || element.aria_role == "switch";
    Some(match element.control_type {
        _ if element.is_password => Role::TextField,
        _ if is_switch && element.toggle.is_some() => Role::Switch,
        _ if element.is_modal || element.aria_role.ends_with("dialog") => Role::Dialog,
        _ if element.aria_role == "alert" => Role::Alert,
        _ if element.aria_role == "heading" => Role::Heading,
        SplitButton if has(Button) => Role::Group,
        Button | SplitButton => Role::Button,
        CheckBox => Role::Checkbox,
        RadioButton => Role::RadioButton,
        Document if element.is_page() => Role::WebArea,
        // Word has a field for each page, whose text is also in the document's.
        Edit | Document | Text | Custom | Pane if place.within == Role::TextField => return None,
        Edit => Role::TextField,
        Document if element.has_text || element.value.is_some() => Role::TextField,
        Text | ToolTip => Role::StaticText,
        ComboBox => Role::Combobox,
        ListItem | MenuItem if place.is_in_dropdown => Role::Option,
        List | Menu | Pane | Window if place.is_in_dropdown => return None,
        MenuItem if place.parent == MenuBar || element.is_expanded.is_some() => Role::Menu,
        MenuItem if has(Menu) || has(MenuItem) => Role::Menu,
        MenuItem => Role::MenuItem,
        Menu if place.within == Role::Menu || (!place.is_in_popup && is_one_row(element)) => {
            return None;
        }
        Menu => Role::Menu,
        MenuBar | TitleBar | Header => return None,
        List => Role::List,
        ListItem | DataItem => Role::ListItem,
        Tree => Role::Tree,
        TreeItem => Role::TreeItem,
        Tab => Role::TabList,
        TabItem => Role::Tab,
        Table | DataGrid => Role::Table,
        HeaderItem => Role::ColumnHeader,
        ToolBar | AppBar => Role::Toolbar,
        Slider => Role::Slider,
        // Win32's spinner is only the two arrows beside a field.
        Spinner if element.class == "msctls_updown32" => return None,
        Spinner => Role::Incrementor,
        ProgressBar => Role::ProgressBar,
        Hyperlink => Role::Link,
        StatusBar => Role::Status,
        _ if element.toggle.is_some() => Role::Checkbox,
        _ if is_clickable_box(element) => Role::Button,
        Image => Role::Image,
        _ if element.scrolled.is_some() => Role::ScrollArea,
        _ if element.name.is_empty() => return None,
        _ => Role::Group,
    })
}

/// The role of a row, a cell or a header, if `element` is one. Each toolkit gives them other control types.
fn role_in_table(element: &Element, place: Place) -> Option<Option<Role>> {
    use ControlType::*;
    let is_header = |element: &Element| matches!(element.control_type, Header | HeaderItem);
    let is_cell = element.grid_position.is_some()
        && !element.children.iter().any(|child| child.grid_position.is_some());
    // The editor that a grid opens over a cell is a window.
    if element.window.is_some() || element.is_password {
        return None;
    }
    Some(Some(match (place.within, element.control_type) {
        (_, SplitButton) if place.parent == Header => Role::ColumnHeader,
        (Role::Table, Header) if element.children.is_empty() => Role::ColumnHeader,
        // Windows Forms puts the headers in a row of their own.
        (Role::Table, Custom | DataItem)
            if !element.children.is_empty() && element.children.iter().all(is_header) =>
        {
            return Some(None);
        }
        (Role::Table, Custom | DataItem | ListItem | Text | Edit) if is_cell => Role::Cell,
        (Role::Table, Custom | DataItem | ListItem) if !element.children.is_empty() => Role::Row,
        (Role::Table, DataItem) => Role::Cell,
        (Role::Row, Header | HeaderItem) if element.grid_position.is_none() => return Some(None),
        (Role::Row, Custom | DataItem | Edit | Text) => Role::Cell,
        (Role::ListItem, Edit | Text | Custom) if is_cell => Role::Cell,
        _ => return None,
    }))
}

/// WPF gives its menu bar the type of a menu.
fn is_one_row(menu: &Element) -> bool {
    menu.children.iter().all(|item| item.bounds.height * 2 > menu.bounds.height)
}

/// Whether `element` is what a page uses as a button without saying so: a name or an icon that takes a click.
fn is_clickable_box(element: &Element) -> bool {
    let holds_only = |kinds: &[ControlType]| {
        element.children.iter().all(|child| kinds.contains(&child.control_type))
    };
    element.can_invoke
        && match element.name.is_empty() {
            true => !element.children.is_empty() && holds_only(&[ControlType::Image]),
            false => holds_only(&[ControlType::Image, ControlType::Text]),
        }
}

pub(super) fn states_of(element: &Element, role: Role, place: Place) -> States {
    use Role::*;
    let is_selected = element.is_selected == Some(true);
    let turns = matches!(role, TreeItem | Row | ListItem | Button);
    let (is_field, is_list) = (role == TextField, matches!(role, List | Table | Tree));
    let has_field = element.children.iter().any(|part| part.control_type == ControlType::Edit);
    let flags = [
        (States::DISABLED, element.is_disabled),
        (States::FOCUSED, element.has_focus),
        (States::FOCUSABLE, element.is_focusable),
        (States::OFFSCREEN, !place.shows(element)),
        (States::REQUIRED, element.is_required),
        (States::MODAL, element.is_modal),
        (States::SECURE, element.is_password),
        (States::INCOMPLETE, element.is_partial || (is_list && may_hide_rows(element, place))),
        (States::CHECKABLE, element.toggle.is_some() || role == RadioButton),
        (
            States::CHECKED,
            element.toggle == Some(Toggle::On) || (role == RadioButton && is_selected),
        ),
        (States::MIXED, element.toggle == Some(Toggle::Mixed)),
        (States::SELECTED, is_selected && role != RadioButton),
        (States::EXPANDED, element.is_expanded == Some(true) && role != Group),
        (States::COLLAPSED, element.is_expanded == Some(false) && turns),
        (States::READONLY, is_field && element.value.is_some() && !element.can_set_value),
        (States::MULTILINE, is_field && is_multiline(element, place)),
        (
            States::EDITABLE,
            role == Combobox && element.can_set_value && element.has_text && !has_field,
        ),
        (States::VIRTUAL, is_list && is_virtual(element)),
    ];
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).collect()
}

/// Whether `list` builds its rows as they come into view, and can be scrolled on request.
fn is_virtual(list: &Element) -> bool {
    list.is_item_container && list.scrolled.is_some()
}

/// Whether `list` may have rows that it has not built, and that no request would scroll to.
fn may_hide_rows(list: &Element, place: Place) -> bool {
    let is_upright_bar = |part: &Element| {
        part.control_type == ControlType::ScrollBar
            && part.shows()
            && part.bounds.height > part.bounds.width
    };
    let lists_all = place.is_in_page || matches!(&*list.framework, "Win32" | "WinForm");
    let overflows = place.viewport.is_some_and(|shown| list.bounds.height > shown.height);
    !is_virtual(list)
        && !lists_all
        && (list.children.iter().any(is_upright_bar) || (list.is_item_container && overflows))
}

fn is_multiline(field: &Element, place: Place) -> bool {
    field.is_multiline.unwrap_or_else(|| {
        field.control_type == ControlType::Document
            || field.bounds.height > place.pixels(MAX_LINE_HEIGHT)
            || field.value.as_ref().is_some_and(|text| text.contains(['\r', '\n']))
    })
}

/// Removes the invisible marks of writing direction that Explorer puts into dates.
fn plain(text: &str) -> String {
    text::normalise_breaks(text).replace(['\u{200e}', '\u{200f}'], "").trim().into()
}

/// Gives `node` the name and the value of `element`.
pub(super) fn describe(node: &mut Node, element: &Element) {
    node.name = plain(&element.name);
    let part = |kind| element.children.iter().find(|part| part.control_type == kind);
    let number = element.number.map(|number| ((number * 1e4).round() / 1e4).to_string());
    match node.role {
        _ if element.is_password => {}
        Role::TextField => {
            let text = text::shown(element);
            // A text that was not fetched is not an empty one.
            node.states.set(States::TRUNCATED, text.as_ref().map_or(element.has_text, |it| it.1));
            node.value = text.map(|(text, _)| text);
            node.placeholder = part(ControlType::Text)
                .filter(|_| node.value.as_deref() == Some(""))
                .map(|hint| plain(&hint.name));
        }
        Role::Combobox => {
            let chosen = element.descendants().find(|item| item.is_selected == Some(true));
            let value = element.value.as_ref().or(chosen.map(|item| &item.name));
            node.value = value.or(element.text.as_ref()).map(|text| plain(text));
        }
        Role::Incrementor => {
            let field = part(ControlType::Edit).unwrap_or(element);
            node.value = field.value.as_deref().map(plain).or(number);
            node.states.set(States::FOCUSED, field.has_focus || element.has_focus);
        }
        Role::Slider | Role::ProgressBar => node.value = number.or(element.value.clone()),
        // A cell is named by its text, as on every OS. The app's name for it, such as "Amount Row 0", still finds it.
        Role::Cell if let Some(value) = &element.value => {
            let is_blank = element.toggle.is_some() || value == "(null)";
            let text = if is_blank { String::new() } else { plain(value) };
            let label = std::mem::replace(&mut node.name, text);
            node.placeholder = Some(label).filter(|label| !label.is_empty() && *label != node.name);
        }
        // WPF names a row after its object, which by default gives the name of its type.
        Role::Row | Role::ListItem | Role::TreeItem if is_type_name(element) => node.name.clear(),
        Role::StaticText if node.name.is_empty() => {
            node.name = plain(element.value.as_deref().unwrap_or_default());
        }
        Role::Button | Role::Link | Role::Image if node.name.is_empty() => {
            node.name = plain(part(ControlType::Text).map_or(&element.help, |label| &label.name));
        }
        _ => {}
    }
}

fn is_type_name(item: &Element) -> bool {
    let mut texts = item.descendants().skip(1).filter(|part| !part.name.is_empty()).peekable();
    item.framework == "WPF"
        && item.name.contains('.')
        && !item.name.contains(' ')
        && texts.peek().is_some()
        && texts.all(|part| part.name != item.name || part.control_type == item.control_type)
}
