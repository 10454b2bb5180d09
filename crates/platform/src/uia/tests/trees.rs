//! How each toolkit's elements read.

use super::{element, outline, window};
use crate::uia::ControlType::*;
use crate::uia::nodes::Conversion;
use crate::uia::{Element, JavaObject, NativeWindow, Toggle, add_painted_labels, tidy_swing};
use crate::{Node, Rect, Scope, WindowKind};

fn to_node(root: &Element, window: &crate::Window, scope: Scope) -> Node {
    Conversion::new(scope).window(root, window)
}

fn read_with(scope: Scope, children: impl IntoIterator<Item = Element>) -> Node {
    to_node(&element(Pane, "App").with(children).laid_out(), &window(1, "app"), scope)
}

fn shown(children: impl IntoIterator<Item = Element>) -> String {
    outline(&read_with(Scope::default(), children))
}

fn hidden(element: Element) -> Element {
    Element { is_offscreen: true, ..element }
}

fn cell(element: Element, row: i32, column: i32) -> Element {
    Element { grid_position: Some((row, column)), ..element }
}

#[test]
fn a_frame_loses_its_title_bar_its_wrappers_and_its_owned_windows() {
    let own_window = Some(NativeWindow { is_top_level: true, ..NativeWindow::default() });
    let form = [
        element(TitleBar, "App").with([element(Button, "Close")]).made_with(""),
        Element { window: own_window, ..element(Window, "Find").with([element(Button, "Next")]) },
        element(Pane, "").with([element(Edit, "名称").holding("a\r\nb"), element(ScrollBar, "")]),
        Element { is_disabled: true, help: "Print".into(), ..element(Button, "") },
    ];
    assert_eq!(shown(form), r#"textfield 名称 = "a\nb" MULTILINE, button Print DISABLED"#);
}

#[test]
fn switches_and_toggle_buttons_show_their_state() {
    let toggled = |element, state| Element { toggle: Some(state), ..element };
    let controls = [
        toggled(element(Button, "Wi-Fi").of_class("ToggleSwitch"), Toggle::On),
        toggled(element(Button, "Bold"), Toggle::Off),
        toggled(element(CheckBox, "All"), Toggle::Mixed),
        Element { is_selected: Some(true), ..element(RadioButton, "A4") },
    ];
    assert_eq!(
        shown(controls),
        "switch Wi-Fi CHECKED CHECKABLE, button Bold CHECKABLE, checkbox All MIXED CHECKABLE, \
         radiobutton A4 CHECKED CHECKABLE"
    );
}

#[test]
fn a_password_is_left_out_even_where_its_app_gives_it() {
    let field = element(Edit, "PIN").holding("CANARY").with([element(Text, "CANARY")]);
    let field = Element { is_password: true, ..field.at(0, 0, 90, 20) };
    assert_eq!(shown([field]), "textfield PIN SECURE");
}

#[test]
fn closed_menus_and_dropdowns_give_their_items_only_on_demand() {
    let closed = |element| Element { is_expanded: Some(false), ..element };
    let file = closed(element(MenuItem, "File"))
        .with([element(Text, "_File"), hidden(element(MenuItem, "Save"))]);
    let city = Element { is_selected: Some(true), ..hidden(element(ListItem, "Wuhan")) };
    let parts = [element(Button, "Open"), hidden(element(List, "City").with([city]))];
    let form = [
        element(Menu, "").at(0, 0, 400, 20).with([file.at(0, 0, 40, 20)]),
        closed(element(ComboBox, "City")).with(parts),
    ];
    assert_eq!(shown(form.clone()), r#"menu File +1, combobox City = "Wuhan" +1"#);
    assert_eq!(
        outline(&read_with(Scope::HIDDEN, form)),
        r#"menu File [menuitem Save OFFSCREEN], combobox City = "Wuhan" [option Wuhan SELECTED OFFSCREEN]"#
    );
}

#[test]
fn a_popup_keeps_its_menu_and_a_tooltip_its_text() {
    let popup = crate::Window { kind: WindowKind::Popup, ..window(1, "app") };
    let read = |root: Element| outline(&to_node(&root.laid_out(), &popup, Scope::default()));
    let menu = element(Menu, "").at(0, 0, 90, 20).with([element(MenuItem, "Copy")]);
    assert_eq!(read(element(Window, "").with([menu])), "menu [menuitem Copy]");
    assert_eq!(read(element(ToolTip, "Saves it")), "statictext Saves it");
}

#[test]
fn a_windows_forms_cell_is_named_by_its_text_and_found_by_its_label() {
    let headers = ["Top Left Header Cell", "Customer", "Amount"].map(|name| element(Header, name));
    let row = [
        element(Header, "Row 0"),
        element(DataItem, "Customer Row 0").holding("Ann"),
        element(Edit, "Amount Row 0").holding("(null)"),
    ];
    let rows = [element(Custom, "Top Row").with(headers), element(Custom, "Row 0").with(row)];
    let root =
        read_with(Scope::default(), [element(Table, "Bills").with(rows).made_with("WinForm")]);
    assert_eq!(
        outline(&root),
        "table Bills [columnheader Customer, columnheader Amount, row Row 0 [cell Ann, cell]]"
    );
    let amount = &root.children[0].children[2].children[1];
    assert_eq!(amount.placeholder.as_deref(), Some("Amount Row 0"));
}

#[test]
fn the_rows_of_wpf_and_of_word_have_one_shape() {
    let row = [element(HeaderItem, ""), cell(element(Custom, "Ann"), 0, 0)];
    let rows = [
        element(Header, "").with([element(HeaderItem, "Name").with([element(Thumb, "")])]),
        element(DataItem, "Shop.Customer").with(row),
    ];
    assert_eq!(
        shown([element(DataGrid, "").with(rows).made_with("WPF")]),
        "table [columnheader Name, row [cell Ann]]"
    );
    let cells = [("a", 0, 0), ("b", 0, 1), ("c", 1, 0)];
    let cells = cells.map(|(text, row, column)| cell(element(DataItem, text), row, column));
    assert_eq!(
        shown([element(Table, "").with(cells)]),
        "table [row [cell a, cell b], row [cell c]]"
    );
}

#[test]
fn a_folder_lists_a_file_to_a_line_and_says_that_it_has_more() {
    let file = element(ListItem, "a.txt").with([
        element(Image, ""),
        cell(element(Edit, "Name").holding("a.txt"), 0, 0),
        cell(element(Edit, "Date").holding("\u{200e}2026/\u{200e}1/2"), 0, 1),
    ]);
    let header = element(Header, "Header").with([element(SplitButton, "Name")]);
    let list = element(List, "Items")
        .with([element(Pane, "Bar").of_class("LineVScrollBar"), header, file])
        .made_with("DirectUI");
    let list = Element { is_item_container: true, scrolled: Some(0.0), ..list };
    assert_eq!(
        shown([list.clone()]),
        "list Items VIRTUAL +1 [columnheader Name, listitem a.txt ONE_LINE [cell a.txt, cell 2026/1/2]]"
    );
    let fixed = Element { scrolled: None, ..list }.with([element(ScrollBar, "").at(0, 0, 9, 90)]);
    assert_eq!(shown([fixed]), "list Items INCOMPLETE");
}

#[test]
fn a_tree_keeps_a_parent_that_is_scrolled_away_and_aims_at_a_row_itself() {
    let open = |name| Element { is_expanded: Some(true), ..element(TreeItem, name) };
    let rent = open("Rent").at(0, 100, 200, 60).with([element(TreeItem, "May").at(9, 120, 90, 20)]);
    let rows = [open("Costs").at(0, 20, 200, 20).with([rent]), open("Tax").at(0, 900, 200, 20)];
    let root = read_with(Scope::default(), [element(Tree, "").at(0, 100, 200, 100).with(rows)]);
    assert_eq!(
        outline(&root),
        "tree +1 [treeitem Costs EXPANDED OFFSCREEN [treeitem Rent EXPANDED [treeitem May]]]"
    );
    let rent = &root.children[0].children[0].children[0];
    assert_eq!(rent.bounds, Some(Rect { x: 0, y: 100, width: 200, height: 20 }));
}

#[test]
fn a_region_with_no_tree_is_a_canvas_and_a_background_is_not() {
    let grid = element(Pane, "").at(0, 200, 400, 300).with([element(Group, "").at(0, 200, 90, 30)]);
    let buttons = ["New", "Open", "Save"].map(|name| element(Button, name));
    let parts = [
        element(Pane, "").at(0, 0, 400, 500),
        element(ToolBar, "").with(buttons),
        element(Pane, "Total").at(0, 150, 60, 16),
        grid,
    ];
    let root = read_with(Scope::default(), parts);
    assert_eq!(
        outline(&root),
        "toolbar [button New, button Open, button Save], statictext Total, canvas"
    );
    assert_eq!(root.children[2].bounds, Some(Rect { x: 0, y: 200, width: 400, height: 300 }));
}

#[test]
fn a_delphi_form_with_a_nameless_field_gets_a_canvas_for_its_labels() {
    let read = |class, name| {
        let mut root = read_with(Scope::default(), [element(Edit, name).holding("")]);
        add_painted_labels(&mut root, class, Rect::default());
        root.children.len()
    };
    let counts = [("TForm1", ""), ("ThunderRT6FormDC", ""), ("TForm1", "Name"), ("Tray", "")];
    assert_eq!(counts.map(|(class, name)| read(class, name)), [2, 2, 1, 1]);
}

#[test]
fn a_clickable_box_of_a_page_is_a_button() {
    let clickable = |element| Element { can_invoke: true, ..element };
    let page = element(Document, "Notes").with([
        clickable(element(Group, "Search")).with([element(Image, "")]),
        clickable(element(Group, ""))
            .with([element(Text, "Hello").with([element(Hyperlink, "x")])]),
        element(Group, "").at(0, 0, 400, 400),
    ]);
    assert_eq!(
        shown([page.made_with("Chrome")]),
        "webarea Notes [button Search [image], statictext Hello, link x]"
    );
}

#[test]
fn a_handle_follows_its_element_and_not_its_position() {
    let row = |name| element(ListItem, name).with([element(Button, "Delete")]);
    let button = |rows: Vec<Element>, index: usize| {
        read_with(Scope::default(), rows).children[index].children[0].handle.clone()
    };
    let both = || vec![row("Ann"), row("Bob")];
    assert_eq!(button(both(), 1), button(vec![row("Bob")], 0));
    assert_ne!(button(both(), 0), button(vec![row("Bob")], 0));
    let lasting =
        |name| Element { runtime_id: vec![7, 1], ..element(Button, name).made_with("WPF") };
    let handles = |buttons: Vec<Element>| {
        Vec::from_iter(
            read_with(Scope::default(), buttons).children.into_iter().map(|it| it.handle),
        )
    };
    let twins = handles(vec![lasting("Play"), lasting("Stop")]);
    assert_ne!(twins[0], twins[1], "an app may give two elements one id");
    assert_eq!(handles(vec![lasting("Pause")])[0], twins[0]);
}

#[test]
fn a_swing_table_gets_its_header_and_its_cells_a_place_unless_it_is_stretched() {
    let object = |role: &str, name: &str, parent| {
        let (role, name, states) = (role.into(), name.into(), "enabled,showing".into());
        JavaObject { role, name, states, ..JavaObject::default() }.to_element(parent)
    };
    let read = |height| {
        let cells = [("Rent", 0), ("Tax", 1)];
        let cells = cells.map(|(text, row)| hidden(cell(object("label", text, Table), row, 0)));
        let table = Element { row_count: Some(2), ..object("table", "", Pane).with(cells) };
        let header =
            object("panel", "", Pane).with([object("label", "Item", Pane).at(0, 0, 90, 0)]);
        let mut pane = object("scroll pane", "", Pane).with([
            object("viewport", "", Pane).at(0, 20, 90, 80).with([table.at(0, 20, 90, height)]),
            object("viewport", "", Pane).at(0, 0, 90, 20).with([header]),
        ]);
        tidy_swing(&mut pane);
        read_with(Scope::default(), [pane]).children.remove(0).children.remove(0)
    };
    let table = read(32);
    assert_eq!(outline(&table), "columnheader Item, row [cell Rent], row [cell Tax]");
    assert_eq!(table.children[2].bounds, Some(Rect { x: 0, y: 36, width: 90, height: 16 }));
    assert_eq!((outline(&read(80)).as_str(), read(80).unread), ("columnheader Item", 2));
}

#[test]
fn a_java_window_on_a_scaled_display_is_measured_in_pixels() {
    let button = element(Button, "Save").at(110, 60, 40, 20);
    let mut root = element(Window, "").at(100, 50, 400, 200).with([button]);
    let own = root.bounds;
    crate::uia::rescale(&mut root, own, Rect { x: -1500, y: 75, width: 600, height: 300 });
    assert_eq!(root.children[0].bounds, Rect { x: -1485, y: 90, width: 60, height: 30 });
}
