//! Tables, icons and other controls in an app that is only pixels.

use crate::support::*;

fn open_orders(stage: &Stage, rows: usize) -> (Client, String) {
    stage.configure("[gui]\nscreenshot_backend = 'vision'");
    stage.write("orders.py", include_str!("../programs/sales_qt.py"));
    let mut desktop = stage.client();
    desktop.act(&[&format!("open = /usr/bin/python3 orders.py {rows}"), "expect K-1000"]);
    let outline = desktop.look(json!({}));
    (desktop, outline)
}

#[test]
fn a_drawn_table_has_rows_and_is_exported_whole() {
    let stage = Stage::new();
    let (mut desktop, outline) = open_orders(&stage, 40);
    outline.holds("row: Code | 客户 | Qty | Amount | Action").holds("more rows may be out of view");
    desktop.act(&["click K-1021"]).holds("row selected: K-1021");
    desktop.act(&["click row \"K-1014\" > button"]);
    assert_eq!(stage.await_file("events.txt", |events| !events.is_empty()), "open K-1014\n");

    desktop.act(&["export table = orders.csv"]).holds("wrote 40 rows");
    let lines = |file| {
        stage
            .read(file)
            .trim_start_matches('\u{feff}')
            .lines()
            .map(String::from)
            .collect::<Vec<_>>()
    };
    assert_eq!(lines("orders.csv"), lines("rows.csv"));
    desktop.act(&["window = 420x520"]);
    desktop.fail(&["export table = narrow.csv"]).holds("has columns out of view");
    assert!(!stage.has("narrow.csv"));
}

#[test]
fn tabs_links_and_disabled_controls_show_as_such() {
    let stage = Stage::new();
    let (mut desktop, outline) = open_orders(&stage, 3);
    let line = |outline: &str, name: &str| {
        outline.lines().find(|line| line.contains(name)).unwrap_or_default().to_owned()
    };
    line(&outline, "\"Orders\"").holds("tab ").holds("selected");
    desktop.act(&["click Options"]);
    let outline = desktop.look(json!({}));
    line(&outline, "Currency").holds("= \"Euro\" (dropdown)");
    line(&outline, "By post").holds("radiobutton").holds("checked");
    line(&outline, "Archive").holds("(looks disabled)");
    desktop.act(&["click link \"Show the tax rules\""]);
    stage.await_file("events.txt", |events| events == "rules\n");

    desktop.act(&["hover Ask the office"]).holds("part of a longer text");
    desktop.fail(&["hover overdue"]).holds("ELEMENT_NOT_FOUND");
    desktop.act(&["hover text \"overdue\""]);
    desktop.fail(&["click Sales desk"]).holds("ELEMENT_NOT_FOUND");
}

#[test]
fn an_icon_is_named_by_its_looks_or_its_tooltip_and_the_gate_judges_that() {
    let stage = Stage::new();
    let (mut desktop, outline) = open_orders(&stage, 3);
    outline.holds("button \"add\" e1 (shows \"+\") (guessed)");
    desktop
        .act(&["click button \"add\""])
        .holds("tooltip says \"New order\"")
        .holds("nothing changed");
    desktop.act(&["click button \"Export list\""]);
    stage.await_file("events.txt", |events| events == "New order\nExport list (Ctrl+E)\n");

    let mut unapproved = stage.unapproved_client();
    unapproved.look(json!({}));
    unapproved.fail(&["click e3"]).holds("POLICY_DENIED").holds("Delete all orders");
    stage.read("events.txt").lacks("Delete");
}

#[test]
fn a_switch_is_set_and_a_nameless_button_of_a_tree_gets_a_guess() {
    const PROGRAM: &str = r#"
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, row, switch = Gtk.Window(title="Alerts"), Gtk.Box(spacing=40, margin=30), Gtk.Switch(valign=Gtk.Align.CENTER)
switch.connect("state-set", lambda _, on: print(on, file=open("events.txt", "w")))
button = Gtk.Button()
button.add(Gtk.Image(pixbuf=Gtk.IconTheme.get_default().load_icon("edit-find-symbolic", 16, 0)))
for part in Gtk.Label(label="Send reminders"), switch, button:
    row.add(part)
window.add(row)
window.show_all()
Gtk.main()
"#;
    let stage = Stage::new();
    stage.write("alerts.py", PROGRAM);
    let mut desktop = stage.client();
    desktop
        .act(&["open = /usr/bin/python3 alerts.py", "expect button \"search\""])
        .holds("(guessed)");
    stage.configure("[gui]\nscreenshot_backend = 'vision'");
    let mut desktop = stage.client();
    desktop.look(json!({})).holds("switch \"Send reminders\"").lacks("checked");
    desktop.act(&["set Send reminders = on"]);
    stage.await_file("events.txt", |events| events == "True\n");
}
