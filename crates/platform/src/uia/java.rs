//! Gives the objects of the Java Access Bridge the form of UI Automation's elements, so that the same code reads both.

use super::element::{ControlType, Element, Toggle};
use crate::Rect;

/// What the bridge says of one object.
#[derive(Debug, Clone, Default)]
pub struct JavaObject {
    /// Its accessible name.
    pub name: String,
    /// Its description, which is usually its tooltip.
    pub description: String,
    /// Its role, in English.
    pub role: String,
    /// Its states, in English, with commas between them.
    pub states: String,
    /// Its area on the screen.
    pub bounds: Rect,
    /// How many children it has.
    pub child_count: usize,
}

impl JavaObject {
    fn is(&self, state: &str) -> bool {
        self.states.split(',').any(|own| own == state)
    }

    /// Swing calls every item of a list, a tree or a table a label.
    fn control_type(&self, parent: ControlType) -> ControlType {
        use ControlType::*;
        match (&*self.role, parent) {
            (_, Table) => DataItem,
            (_, List) => ListItem,
            (_, Tree | TreeItem) => TreeItem,
            ("check box" | "radio button", Menu | MenuItem) => MenuItem,
            ("frame" | "dialog" | "window", _) => Window,
            ("push button" | "toggle button", _) => Button,
            ("check box", _) => CheckBox,
            ("radio button", _) => RadioButton,
            ("combo box", _) => ComboBox,
            ("text" | "password text", _) => Edit,
            ("label", _) => Text,
            ("hyperlink", _) => Hyperlink,
            ("icon", _) => Image,
            ("list", _) => List,
            ("menu bar", _) => MenuBar,
            ("menu" | "menu item", _) => MenuItem,
            ("popup menu", _) => Menu,
            ("page tab list", _) => Tab,
            ("page tab", _) => TabItem,
            ("progress bar", _) => ProgressBar,
            ("scroll bar", _) => ScrollBar,
            ("separator", _) => Separator,
            ("slider", _) => Slider,
            ("spinbox" | "spin box", _) => Spinner,
            ("status bar", _) => StatusBar,
            ("table", _) => Table,
            ("tool bar", _) => ToolBar,
            ("tool tip", _) => ToolTip,
            ("tree", _) => Tree,
            _ => Pane,
        }
    }

    /// The record of this object without its value and children, as a child of an element of the type `parent`.
    pub fn to_element(&self, parent: ControlType) -> Element {
        use ControlType::*;
        let control_type = self.control_type(parent);
        let turns = self.role == "menu" || self.is("expandable") || control_type == ComboBox;
        let is_box = matches!(&*self.role, "check box" | "toggle button")
            || (self.role == "radio button" && control_type == MenuItem);
        let is_item = matches!(control_type, ListItem | TreeItem | DataItem | TabItem);
        Element {
            control_type,
            name: self.name.clone(),
            help: self.description.clone(),
            class: self.role.clone(),
            framework: "Java".into(),
            bounds: self.bounds,
            // An item has no state of its own for this.
            is_disabled: !self.is("enabled") && !is_item,
            is_offscreen: !self.is("showing"),
            is_focusable: self.is("focusable"),
            has_focus: self.is("focused"),
            is_password: self.role == "password text",
            can_set_value: control_type == Edit && self.is("editable"),
            is_multiline: (control_type == Edit).then(|| self.is("multiple line")),
            toggle: is_box.then(|| if self.is("checked") { Toggle::On } else { Toggle::Off }),
            is_expanded: turns
                .then(|| self.is("expanded") || (self.role == "menu" && self.is("selected"))),
            is_selected: match control_type {
                RadioButton => Some(self.is("checked")),
                _ => is_item.then(|| self.is("selected")),
            },
            scrolled: (self.role == "viewport").then_some(0.0),
            ..Element::default()
        }
    }

    /// Whether the children of this object, which `element` stands for, are worth their calls.
    pub fn has_useful_children(&self, element: &Element) -> bool {
        use ControlType::*;
        self.child_count > 0
            && match element.control_type {
                Edit | ScrollBar | Slider | Text | DataItem => false,
                // A tree tells of the rows in a closed branch too.
                TreeItem => element.is_expanded == Some(true),
                // A closed menu or dropdown holds its items, and a dropdown has them in panes.
                MenuItem | Menu | List => true,
                _ => element.shows() || matches!(&*self.role, "scroll pane" | "viewport"),
            }
    }
}

/// Mends what Swing describes badly in the whole `window`.
pub fn tidy_swing(window: &mut Element) {
    fn visit(element: &mut Element, owned_items: &[Rect]) {
        if element.class == "scroll pane" {
            place_cells(element);
        }
        // An open menu or dropdown is also listed in a layer of the window.
        let is_repeat = |part: &Element| {
            part.control_type == ControlType::Menu
                && part.descendants().any(|item| owned_items.contains(&item.bounds))
        };
        if !is_opener(element) {
            element.children.retain(|part| !is_repeat(part));
            element.children.iter_mut().for_each(|child| visit(child, owned_items));
        }
    }
    fn is_opener(element: &Element) -> bool {
        matches!(element.control_type, ControlType::MenuItem | ControlType::ComboBox)
    }
    let inside =
        window.descendants().filter(|it| is_opener(it)).flat_map(|it| it.descendants().skip(1));
    let owned_items: Vec<_> = inside.filter(|item| item.shows()).map(|item| item.bounds).collect();
    visit(window, &owned_items);
}

/// Gives the table in a scroll pane its header, and its cells their areas.
///
/// The bridge describes the one label that draws every cell, which has no place. The header tells the columns' widths, and
/// the rows share the table's height, unless the table has been stretched to fill its pane.
fn place_cells(pane: &mut Element) -> Option<()> {
    let [body, .., head] = &mut pane.children[..] else { return None };
    let table = body.children.first_mut().filter(|it| it.control_type == ControlType::Table)?;
    let (area, strip) = (table.bounds, head.bounds);
    let labels = &head.children.first().filter(|_| head.class == "viewport")?.children;
    let mut x = area.x;
    let column = |label: &Element| {
        let width = label.bounds.width;
        x += width;
        let bounds = Rect { x: x - width, width, ..strip };
        Element {
            control_type: ControlType::HeaderItem,
            bounds,
            name: label.name.clone(),
            ..Element::default()
        }
    };
    let headers: Vec<_> = labels.iter().map(column).collect();
    let rows = table.row_count.unwrap_or(0);
    if rows > 0 && area.height % rows == 0 && area.height != body.bounds.height {
        let height = area.height / rows;
        for cell in &mut table.children {
            let (row, column) = cell.grid_position?;
            let across = headers.get(column as usize)?.bounds;
            cell.bounds = Rect { y: area.y + row * height, height, ..across };
            cell.is_offscreen = !body.bounds.contains(cell.bounds.centre());
        }
    }
    // The header is now part of the table, and so of what its pane shows.
    (table.bounds, body.bounds) = (area.union(strip), body.bounds.union(strip));
    table.children.splice(..0, headers);
    pane.children.pop().map(drop)
}

/// Maps every area in `element` as `from` maps to `to`. On a scaled display, some versions of Java count in larger units
/// than pixels, so a window's area by Java and by Windows differ.
pub fn rescale(element: &mut Element, from: Rect, to: Rect) {
    let Rect { x, y, width, height } = element.bounds;
    if from.is_empty() || to.is_empty() {
        return;
    }
    if !element.bounds.is_empty() {
        let factor = f64::from(to.width) / f64::from(from.width);
        let [x, y, width, height] = [x - from.x, y - from.y, width, height]
            .map(|length| (f64::from(length) * factor).round() as i32);
        element.bounds = Rect { x, y, width, height }.shift(to.x, to.y);
    }
    element.children.iter_mut().for_each(|child| rescale(child, from, to));
}
