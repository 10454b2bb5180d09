//! Reads one element, and normalises it to the same shape on every toolkit.

use std::sync::atomic::Ordering;
use std::time::Duration;

use atspi_common::{State, StateSet};
use deskhand_step::Role;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;

use super::dropdown::selected;
use super::{Context, Reader, WalkResult, long_list, table, tree_rows, value};
use crate::linux::atspi::app::Toolkit;
use crate::linux::atspi::object::Object;
use crate::linux::atspi::protocol::ACCESSIBLE;
use crate::linux::atspi::{gtk2, gtk4, roles, swing};
use crate::{Node, States};

const DIALOG_GUARD: Duration = Duration::from_millis(600);

impl<'a> Reader<'a> {
    /// Completes `node`, which has its role and states.
    pub(super) async fn element(
        &self,
        object: &Object<'a>,
        mut node: Node,
        states: StateSet,
        inside: Context,
    ) -> Option<Node> {
        let on_screen = !node.states.contains(States::OFFSCREEN);
        let (name, bounds, value, id) = tokio::join!(
            object.name(),
            OptionFuture::from(on_screen.then(|| self.bounds(object, inside))),
            value::read(object, node.role, node.states),
            OptionFuture::from(self.scope.ids.then(|| id(object).boxed())),
        );
        (node.bounds, node.id) = (bounds.flatten(), id.flatten());
        // Swing makes the labels of a table's header anew for each read, with no height.
        let needs_place = self.app.toolkit == Toolkit::Gtk4
            || (self.app.toolkit == Toolkit::Swing && node.role == Role::StaticText);
        if needs_place && on_screen && node.bounds.is_none() {
            return None;
        }
        if let Some((text, states)) = value {
            node.value = Some(text);
            node.states |= states;
        }
        node.note = match node.role {
            Role::Incrementor if !inside.in_page => value::unit(object).boxed().await,
            Role::Slider => value::limits(object).boxed().await,
            _ => None,
        };
        // GTK 4 wraps a menu button's real button, and its popover, in another button.
        let is_menu_button = self.app.toolkit == Toolkit::Gtk4 && name == "GtkMenuButton";
        let is_expander = matches!(self.app.toolkit, Toolkit::Gtk2 | Toolkit::Gtk3 | Toolkit::Gtk4)
            && node.role == Role::Button
            && states.contains(State::Expandable)
            && !is_menu_button;
        node.states.set(States::EXPANDER, is_expander);
        // Qt reports a group with a checkbox in its title as a checkbox.
        let may_be_group = self.app.toolkit == Toolkit::Qt && node.role == Role::Checkbox;
        let is_item = matches!(node.role, Role::Menu | Role::MenuItem);
        if self.app.toolkit == Toolkit::Swing && is_item && swing::is_misplaced(object).await {
            node.bounds = None;
        }
        if self.app.toolkit == Toolkit::Gtk4 && is_item && gtk4::is_in_menu_bar(object).await {
            node.role = Role::Menu;
            // The item's first child is its label.
            let list = object.children().await.unwrap_or_default().into_iter().skip(1).collect();
            node.children = self.walk_all(list, inside).boxed().await.nodes;
        } else if self.app.toolkit == Toolkit::Gtk4
            && node.role.scrolls()
            && let Some(list) = gtk4::LongList::of(object).boxed().await
        {
            let rows = long_list::read_gtk4(self, &list, inside).boxed().await;
            (node.children, node.unread) = (rows.nodes, rows.unread);
            node.states |= States::VIRTUAL;
        } else if !roles::is_leaf(node.role) || is_menu_button || is_expander || may_be_group {
            let content = self.content(object, node.role, &name, states, inside).boxed().await;
            (node.children, node.unread) = (content.nodes, content.unread);
        }
        node.name = self.tidy_name(name);
        self.refine(object, &mut node, inside).boxed().await;
        if inside.in_page && self.app.toolkit.is_browser() {
            self.refine_in_page(object, &mut node, states, inside).boxed().await;
        }
        Some(node)
    }

    pub(super) async fn name(&self, object: &Object<'_>) -> String {
        self.tidy_name(object.name().await)
    }

    fn tidy_name(&self, name: String) -> String {
        match self.app.toolkit {
            Toolkit::Gtk4 => roles::gtk4_name(&name),
            Toolkit::Qt | Toolkit::Swing => roles::without_markup(&name).unwrap_or(name),
            _ => name,
        }
    }

    async fn content(
        &self,
        object: &Object<'a>,
        role: Role,
        name: &str,
        states: StateSet,
        inside: Context,
    ) -> WalkResult {
        let counted = async |list: &Object<'a>| WalkResult {
            nodes: Vec::new(),
            unread: list.child_count().await,
        };
        // In GTK 3 a named menu is the item that opens a list, and an unnamed menu is the open list.
        let is_open = states.contains(State::Expanded)
            || states.contains(State::Selected)
            || (role == Role::Menu && gtk2::is_open(object, self.popups).await);
        let is_closed_menu = role == Role::Menu
            && (self.app.toolkit.has_classic_widgets() || self.app.toolkit == Toolkit::Swing)
            && !name.is_empty()
            && !is_open;
        match role {
            _ if is_closed_menu && self.scope.menus => {
                self.children(object, inside.closed_menu()).await
            }
            _ if is_closed_menu => counted(object).await,
            // A GTK 4 menu item's only child is its label.
            Role::MenuItem if self.app.toolkit == Toolkit::Gtk4 => WalkResult::default(),
            Role::MenuItem if !inside.in_page => {
                let Some(list) = object.children().await.unwrap_or_default().into_iter().next()
                else {
                    return WalkResult::default();
                };
                match self.walk(list.clone(), inside).await {
                    open if !open.nodes.is_empty() => open,
                    _ if self.scope.menus => self.walk(list, inside.closed_menu()).await,
                    _ => counted(&list).await,
                }
            }
            Role::Combobox => {
                let inside = if self.scope.menus { inside.closed_menu() } else { inside };
                let mut found = self.children(object, inside.dropdown()).await;
                for entry in found.nodes.iter_mut().filter(|node| node.role == Role::TextField) {
                    entry.states -= States::OFFSCREEN;
                }
                WalkResult { unread: 0, ..found }
            }
            Role::Table if self.app.toolkit == Toolkit::Swing => {
                table::rows(self, object, inside).await
            }
            _ if states.contains(State::ManagesDescendants) => {
                table::rows(self, object, inside).await
            }
            Role::Alert | Role::Status | Role::WebArea | Role::Dialog | Role::MenuItem
                if self.app.toolkit == Toolkit::Gecko =>
            {
                self.with_own_text(object, self.children(object, inside).await, inside).await
            }
            _ => self.children(object, inside).await,
        }
    }

    async fn refine(&self, object: &Object<'_>, node: &mut Node, inside: Context) {
        match node.role {
            Role::MenuItem if inside.in_page => {}
            Role::MenuItem
                if node.unread > 0
                    || node.children.iter().any(|item| item.role == Role::MenuItem) =>
            {
                node.role = Role::Menu;
            }
            Role::Combobox => self.refine_dropdown(object, node).await,
            Role::TextField
                if node.name.is_empty()
                    && matches!(self.app.toolkit, Toolkit::Gtk3 | Toolkit::Gtk4) =>
            {
                node.placeholder =
                    object.attribute("placeholder-text").await.filter(|text| !text.is_empty());
            }
            // Qt names a bar after its current tab, and Qt 5 marks that tab only as focused.
            Role::TabList if self.app.toolkit == Toolkit::Qt => {
                node.name.clear();
                for tab in
                    node.children.iter_mut().filter(|tab| tab.states.contains(States::FOCUSED))
                {
                    tab.states = (tab.states - States::FOCUSED) | States::SELECTED;
                }
            }
            Role::Tab if self.app.toolkit == Toolkit::Chromium => {
                node.name = roles::tab_name(&node.name).into();
            }
            Role::WebArea
                if node.children.is_empty() && node.unread == 0 && node.name.is_empty() =>
            {
                self.request_tree(object).await;
            }
            // Chromium ignores input to a dialog for its first half second, to guard against clickjacking.
            Role::Dialog
                if self.app.toolkit == Toolkit::Chromium
                    && self.app.age_of(&node.handle) < DIALOG_GUARD =>
            {
                self.is_pending.store(true, Ordering::Relaxed);
            }
            // GTK 2 tells which tab is selected only when the list is asked.
            Role::TabList
                if node.children.iter().all(|tab| !tab.states.contains(States::SELECTED)) =>
            {
                let selected = selected(object).await.map(|tab| tab.handle());
                for tab in &mut node.children {
                    tab.states.set(States::SELECTED, selected.as_ref() == Ok(&tab.handle));
                }
            }
            Role::Incrementor if self.app.toolkit == Toolkit::Swing => {
                if let Some(editor) = swing::editor_of(object).await {
                    let (states, text) = tokio::join!(editor.states(), editor.text(-1));
                    let is_focused = states.is_ok_and(|states| states.contains(State::Focused));
                    node.states.set(States::FOCUSED, is_focused);
                    // The spinner's own number may be in another unit than the one that it shows.
                    node.value = text.ok().or(node.value.take());
                }
            }
            // GTK updates a spin box's number from the typed text only when the box loses the focus.
            Role::Incrementor if self.scope.editing && node.states.contains(States::FOCUSED) => {
                let typed = object.text(-1).await.ok().filter(|text| text.parse::<f64>().is_ok());
                node.value = typed.or(node.value.take());
            }
            Role::Tree => tree_rows::set_levels(self.app, node).await,
            Role::List | Role::Table if self.app.toolkit == Toolkit::Gtk4 => {
                tree_rows::set_levels(self.app, node).await
            }
            Role::ListItem | Role::Cell if self.app.toolkit == Toolkit::Gtk4 => {
                tree_rows::merge_gtk4_expander(self.app, node).await;
            }
            Role::Table => table::name_sheet(node),
            // A GTK cell that is an empty box differs from an empty cell only in its first action.
            Role::Cell
                if node.name.is_empty()
                    && node.children.is_empty()
                    && self.app.toolkit.has_classic_widgets() =>
            {
                node.states.set(States::CHECKABLE, object.action_name(0).await == "toggle");
            }
            Role::StaticText if node.name.is_empty() => {
                node.name = object.text(-1).await.unwrap_or_default().trim().into()
            }
            // GTK 4 has an expander's label inside it.
            Role::Button
                if node.states.contains(States::EXPANDER)
                    && node.name.is_empty()
                    && !node.children.is_empty() =>
            {
                node.name = node.children.remove(0).name;
            }
            Role::Button
                if !node.states.contains(States::EXPANDER)
                    && node.children.first().is_some_and(|inner| inner.role == Role::Button) =>
            {
                let popover = node.children.split_off(1);
                *node = Node { children: popover, ..node.children.remove(0) };
            }
            _ => {}
        }
        if node.name.is_empty() {
            self.find_name(object, node).await;
        }
    }

    /// Names an element that has no name of its own after a hidden dropdown, its label or its tooltip.
    async fn find_name(&self, object: &Object<'_>, node: &mut Node) {
        let may_be_dropdown = node.role == Role::TextField
            || (node.role == Role::Button && node.states.contains(States::CHECKABLE));
        if may_be_dropdown && matches!(self.app.toolkit, Toolkit::Gtk3 | Toolkit::LibreOffice) {
            self.adopt_hidden_dropdown(object, node).await;
        }
        let is_pressed = matches!(node.role, Role::Button | Role::Checkbox | Role::RadioButton);
        if node.name.is_empty() && (is_pressed || node.role.takes_label()) {
            if let Some(label) = object.labelled_by().await {
                node.name = self.name(&label).await;
            }
            // An icon's tooltip says what it does.
            if node.name.is_empty() && is_pressed {
                node.name = roles::tooltip_name(&object.label("Description").await);
            }
        }
    }
}

async fn id(object: &Object<'_>) -> Option<String> {
    match object.property::<String>(ACCESSIBLE, "AccessibleId").await {
        Ok(id) if !id.is_empty() && object.app.toolkit != Toolkit::Chromium => Some(id),
        _ => object.attribute("id").await,
    }
}
