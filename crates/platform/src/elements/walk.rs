//! Converts xa11y's elements to [`Node`]s.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use deskhand_step::Role;
use xa11y_core::{ElementData, Role as Native, Toggled};

use crate::{Handle, Node, Rect, Scope, States, hashed};

const MAX_ELEMENTS: usize = 5000;
const MAX_DEPTH: usize = 80;
const MAX_VALUE_CHARS: usize = 10_000;
const TIME_LIMIT: Duration = Duration::from_secs(6);

/// The state of one traversal of a window's tree.
pub(crate) struct Walk<'a> {
    children: &'a dyn Fn(&ElementData) -> Vec<ElementData>,
    scope: Scope,
    /// Screen pixels per unit of xa11y's coordinates.
    scale: f64,
    deadline: Instant,
    pub elements: HashMap<Handle, ElementData>,
    pub is_truncated: bool,
}

/// An element's position in the tree. xa11y's handles change with every read, so ours are derived from this.
#[derive(Clone, Copy)]
struct TreePosition {
    key: u64,
    depth: usize,
    /// The role of the nearest ancestor that is not a wrapper.
    within: Role,
    is_in_menu_bar: bool,
    is_in_dropdown: bool,
    /// The part of the screen that the scroll areas around the element show.
    viewport: Option<Rect>,
}

fn area_of(element: &ElementData) -> Option<Rect> {
    let xa11y_core::Rect { x, y, width, height } = element.bounds?;
    Some(Rect { x, y, width: width.cast_signed(), height: height.cast_signed() })
}

/// The part of `element` that shows. The AX API gives a row that is scrolled away its place, and no other sign.
fn shown_part(element: &ElementData, viewport: Option<Rect>) -> Option<Rect> {
    let area = area_of(element).filter(|area| element.states.visible && area.width > 0)?;
    viewport.map_or(Some(area), |viewport| area.intersect(viewport))
}

/// The viewport of `element` and its children.
fn viewport_of(element: &ElementData, outer: Option<Rect>) -> Option<Rect> {
    match element.role {
        // A menu or a dropdown's list reaches beyond the area that its button is in.
        Native::Menu => None,
        _ if text(element, "ax_role") == Some("AXScrollArea") => {
            Some(shown_part(element, outer).unwrap_or_default())
        }
        _ => outer,
    }
}

fn text<'a>(element: &'a ElementData, key: &str) -> Option<&'a str> {
    element.raw.get(key)?.as_str()
}

/// xa11y has no flag for a password, so it is known by its toolkit's class, or by showing only dots.
fn is_password(element: &ElementData) -> bool {
    let is_dots = element
        .value
        .as_ref()
        .is_some_and(|value| !value.is_empty() && value.chars().all(|c| "•●".contains(c)));
    is_dots
        || ["ax_role", "ax_subrole"]
            .iter()
            .filter_map(|key| text(element, key))
            .any(|class| class.contains("Secure"))
}

/// Returns `None` for a wrapper, whose children take its place.
fn role_of(element: &ElementData, at: TreePosition) -> Option<Role> {
    let (has_name, states) = (element.name.is_some(), &element.states);
    Some(match element.role {
        Native::Window => Role::Window,
        Native::Dialog => Role::Dialog,
        Native::Alert => Role::Alert,
        Native::Button => Role::Button,
        Native::CheckBox => Role::Checkbox,
        Native::Switch => Role::Switch,
        Native::RadioButton => Role::RadioButton,
        Native::TextField | Native::TextArea => Role::TextField,
        Native::WebArea if states.editable => Role::TextField,
        Native::WebArea => Role::WebArea,
        Native::StaticText | Native::Tooltip => Role::StaticText,
        Native::Heading => Role::Heading,
        Native::ComboBox => Role::Combobox,
        Native::ListItem | Native::MenuItem if at.is_in_dropdown => Role::Option,
        Native::List | Native::Menu if at.is_in_dropdown => return None,
        Native::MenuItem if at.is_in_menu_bar || states.expanded.is_some() => Role::Menu,
        Native::MenuItem => Role::MenuItem,
        Native::Menu if !matches!(at.within, Role::Menu | Role::MenuItem) => Role::Menu,
        Native::List => Role::List,
        Native::ListItem => Role::ListItem,
        Native::TreeItem => Role::TreeItem,
        Native::Tab => Role::Tab,
        Native::TabGroup => Role::TabList,
        Native::Table => Role::Table,
        Native::TableRow => Role::Row,
        Native::TableCell => Role::Cell,
        Native::Toolbar => Role::Toolbar,
        Native::Slider => Role::Slider,
        Native::SpinButton => Role::Incrementor,
        Native::ProgressBar => Role::ProgressBar,
        Native::Image => Role::Image,
        Native::Link => Role::Link,
        Native::Status => Role::Status,
        Native::Group | Native::Navigation | Native::Unknown if has_name => Role::Group,
        _ => return None,
    })
}

fn states_of(element: &ElementData, role: Role) -> States {
    let native = &element.states;
    let flags = [
        (States::DISABLED, !native.enabled),
        (States::FOCUSED, native.focused),
        (States::FOCUSABLE, native.focusable),
        (States::MULTILINE, element.role == Native::TextArea),
        (States::CHECKABLE, native.checked.is_some() || role == Role::RadioButton),
        (
            States::CHECKED,
            native.checked == Some(Toggled::On) || (role == Role::RadioButton && native.selected),
        ),
        (States::MIXED, native.checked == Some(Toggled::Mixed)),
        (States::SELECTED, native.selected && role != Role::RadioButton),
        (States::EXPANDED, native.expanded == Some(true)),
        (States::COLLAPSED, native.expanded == Some(false) && role == Role::TreeItem),
        (States::SECURE, role == Role::TextField && is_password(element)),
    ];
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).collect()
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        children: &'a dyn Fn(&ElementData) -> Vec<ElementData>,
        scope: Scope,
        scale: f64,
    ) -> Self {
        Self {
            children,
            scope,
            scale,
            deadline: Instant::now() + TIME_LIMIT,
            elements: HashMap::new(),
            is_truncated: false,
        }
    }

    /// Builds the tree of the window `root`, whose system id is `id`, with `beside` as extra children.
    pub(crate) fn window(&mut self, root: &ElementData, id: u64, beside: Vec<ElementData>) -> Node {
        let at = TreePosition {
            key: id,
            depth: 0,
            within: Role::Window,
            is_in_menu_bar: false,
            is_in_dropdown: false,
            viewport: None,
        };
        let mut node = self.node(root, role_of(root, at).unwrap_or(Role::Window), at);
        self.fill(&mut node, [beside, (self.children)(root)].concat(), at);
        node
    }

    fn node(&mut self, element: &ElementData, role: Role, at: TreePosition) -> Node {
        let scaled = |length: i32| (f64::from(length) * self.scale).round() as i32;
        let mut node = Node::new(
            Handle(format!("e{:x}", at.key).into()),
            role,
            element.name.clone().unwrap_or_default(),
        );
        node.states = states_of(element, role);
        node.bounds = shown_part(element, at.viewport).map(|area| Rect {
            x: scaled(area.x),
            y: scaled(area.y),
            width: scaled(area.width),
            height: scaled(area.height),
        });
        node.states.set(States::OFFSCREEN, node.bounds.is_none());
        node.id = text(element, "ax_identifier").filter(|_| self.scope.ids).map(String::from);
        let value = element
            .numeric_value
            .map(|number| number.to_string())
            .or(element.value.clone())
            .map(|value| value.replace("\r\n", "\n").replace('\r', "\n"));
        match role {
            Role::StaticText | Role::Cell if node.name.is_empty() => {
                node.name = value.unwrap_or_default()
            }
            _ if node.states.contains(States::SECURE) => {
                node.value = Some("•".repeat(value.unwrap_or_default().chars().count()))
            }
            Role::TextField
            | Role::Combobox
            | Role::Slider
            | Role::Incrementor
            | Role::ProgressBar
            | Role::Cell => {
                let value = value.unwrap_or_default();
                node.states.set(States::TRUNCATED, value.chars().count() > MAX_VALUE_CHARS);
                node.value = Some(value.chars().take(MAX_VALUE_CHARS).collect());
            }
            _ => {}
        }
        self.elements.insert(node.handle.clone(), element.clone());
        node
    }

    /// Whether `child` is the vertical scroll bar of a list, which may then build only the rows in view.
    fn may_hide_rows(list: &Node, child: &ElementData) -> bool {
        child.role == Native::ScrollBar
            && child.bounds.is_some_and(|bar| bar.height > bar.width)
            && matches!(list.role, Role::List | Role::Table | Role::Tree)
    }

    fn fill(&mut self, parent: &mut Node, children: Vec<ElementData>, above: TreePosition) {
        let mut seen = HashMap::<u64, u32>::new();
        for element in children {
            self.is_truncated |=
                self.elements.len() > MAX_ELEMENTS || Instant::now() > self.deadline;
            let is_decoration =
                matches!(element.role, Native::ScrollBar | Native::ScrollThumb | Native::Separator);
            if self.is_truncated || Self::may_hide_rows(parent, &element) {
                parent.states |= States::INCOMPLETE;
            }
            if self.is_truncated || is_decoration || above.depth > MAX_DEPTH {
                continue;
            }
            let role = role_of(&element, above);
            // A container's name may be a title that changes, so only an item's or a control's name is hashed.
            let name = element.name.as_ref().filter(|_| {
                role.is_some_and(|role| {
                    !role.is_frame() && !matches!(role, Role::Group | Role::Combobox)
                })
            });
            let kind = hashed((above.key, element.role, &element.stable_id, name));
            let count = seen.entry(kind).and_modify(|count| *count += 1).or_default();
            let at = TreePosition {
                key: hashed((kind, *count)),
                depth: above.depth + 1,
                within: role.unwrap_or(above.within),
                is_in_menu_bar: element.role == Native::MenuBar,
                is_in_dropdown: above.is_in_dropdown || role == Some(Role::Combobox),
                viewport: viewport_of(&element, above.viewport),
            };
            let Some(role) = role else {
                self.fill(parent, (self.children)(&element), at);
                continue;
            };
            let mut node = self.node(&element, role, at);
            let is_wanted = if matches!(role, Role::Menu | Role::MenuItem | Role::Option) {
                self.scope.menus
            } else {
                self.scope.offscreen
            };
            if node.states.contains(States::OFFSCREEN) && !is_wanted {
                parent.unread += 1;
                continue;
            }
            if !matches!(
                role,
                Role::TextField | Role::StaticText | Role::Slider | Role::Checkbox | Role::Image
            ) {
                self.fill(&mut node, (self.children)(&element), at);
            }
            // The AX API shows that an item is a submenu only through its children.
            if role == Role::MenuItem
                && (node.unread > 0
                    || node.children.iter().any(|child| child.role == Role::MenuItem))
            {
                node.role = Role::Menu;
            }
            parent.children.push(node);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each element's parent, by its position from 1; its role and name; and whether it shows.
    type Row = (u64, Native, &'static str, bool);

    fn read(rows: &[Row], scope: Scope) -> Node {
        let element = |handle: u64, &(_, role, name, shows): &Row| {
            let mut element = ElementData::for_role(role);
            (element.handle, element.name, element.states.visible) =
                (handle, Some(name.to_owned()).filter(|name| !name.is_empty()), shows);
            element.bounds = Some(xa11y_core::Rect { x: -10, y: 5, width: 20, height: 10 });
            if name == "Vertical" {
                element.bounds = Some(xa11y_core::Rect { x: 0, y: 0, width: 10, height: 90 });
            }
            if let Some(y) = name.strip_prefix("At ") {
                element.bounds =
                    Some(xa11y_core::Rect { x: -10, y: y.parse().unwrap(), width: 20, height: 10 });
            }
            if role == Native::Unknown {
                element.raw.insert("ax_role".into(), "AXScrollArea".into());
            }
            if name == "PIN" {
                element.value = Some("1234".into());
                element.raw.insert("ax_subrole".into(), "AXSecureTextField".into());
            }
            element
        };
        let children = |parent: &ElementData| {
            (1..)
                .zip(rows)
                .filter(|(_, row)| row.0 == parent.handle)
                .map(|(handle, row)| element(handle, row))
                .collect()
        };
        Walk::new(&children, scope, 2.0).window(
            &element(0, &(0, Native::Window, "App", true)),
            7,
            Vec::new(),
        )
    }

    fn outline(node: &Node) -> String {
        let (value, unread) = (node.value.as_deref().unwrap_or_default(), "+".repeat(node.unread));
        format!(
            "{} {}{value}{unread}({})",
            node.role,
            node.name,
            node.children.iter().map(outline).collect::<String>()
        )
        .replace("()", ";")
    }

    #[test]
    fn wrappers_go_and_menus_dropdowns_and_passwords_get_our_shape() {
        let rows = [
            (0, Native::MenuBar, "", true),
            (1, Native::MenuItem, "File", true),
            (2, Native::Menu, "", false),
            (3, Native::MenuItem, "Save", false),
            (0, Native::Group, "", true),
            (5, Native::ComboBox, "City", true),
            (6, Native::List, "", false),
            (7, Native::ListItem, "Wuhan", false),
            (5, Native::TextField, "PIN", true),
            (5, Native::ScrollBar, "Vertical", true),
        ];
        let shown = read(&rows, Scope::default());
        assert_eq!(outline(&shown), "window App(menu File+;combobox City+;textfield PIN••••;)");
        assert_eq!(shown.children[0].bounds, Some(Rect { x: -20, y: 10, width: 40, height: 20 }));
        assert_eq!(
            outline(&read(&rows, Scope::HIDDEN)),
            "window App(menu File(menuitem Save;)combobox City(option Wuhan;)textfield PIN••••;)"
        );
    }

    #[test]
    fn a_list_that_scrolls_may_have_more_rows_than_it_lists() {
        let rows = [
            (0, Native::List, "Short", true),
            (0, Native::List, "Long", true),
            (2, Native::ScrollBar, "Vertical", true),
        ];
        let lists = read(&rows, Scope::HIDDEN).children.into_iter();
        let marks: Vec<_> = lists.map(|list| list.states.contains(States::INCOMPLETE)).collect();
        assert_eq!(marks, [false, true]);
    }

    #[test]
    fn a_row_shows_only_as_far_as_its_scroll_area_does() {
        let row = |name| (2, Native::TableRow, name, true);
        let rows = [
            (0, Native::Unknown, "", true),
            (1, Native::Table, "Bills", true),
            row("At 10"),
            row("At 15"),
        ];
        let shown = read(&rows, Scope::default());
        assert_eq!(outline(&shown), "window App(table Bills+(row At 10;))");
        let cut = Rect { x: -20, y: 20, width: 40, height: 10 };
        assert_eq!(shown.children[0].children[0].bounds, Some(cut));
        let hidden = &read(&rows, Scope::HIDDEN).children[0].children[1];
        assert!(hidden.states.contains(States::OFFSCREEN) && hidden.bounds.is_none());
    }

    #[test]
    fn a_handle_follows_its_element_and_not_its_position() {
        let (ann, bob) = ((0, Native::TableRow, "Ann", true), (0, Native::TableRow, "Bob", true));
        let delete = |row| (row, Native::Button, "Delete", true);
        let (before, after) = (
            read(&[ann, bob, delete(1), delete(2)], Scope::default()),
            read(&[bob, delete(1)], Scope::default()),
        );
        let handle = |tree: &Node, row: usize| tree.children[row].children[0].handle.clone();
        assert_eq!(handle(&before, 1), handle(&after, 0));
        assert_ne!(handle(&before, 0), handle(&after, 0));
    }
}
