//! Ten tasks to record, in apps that can be started as they were or with their controls changed.

use std::fs::OpenOptions;
use std::io::Write;

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    Same,
    Reordered,
    Renamed,
    Doubled,
}
use Layout::{Doubled, Renamed, Reordered, Same};

pub struct Task {
    pub name: &'static str,
    pub open: fn(&Stage, &mut Client, Layout),
    /// The changes that its app can be given.
    pub changes: &'static [Layout],
    pub perform: fn(&mut Recording),
    /// A command that prints what the app has produced.
    pub effect: &'static str,
}

const ALL: &[Layout] = &[Reordered, Renamed, Doubled];
const ENTRY: &str = "cat entry.txt";

pub const TASKS: [Task; 10] = [
    Task {
        name: "Mousepad (GTK 3)",
        open: |_, desktop, layout| {
            let language = if layout == Renamed { crate::IN_CHINESE } else { "" };
            desktop.act(&[&format!("open = env {language} mousepad")]);
        },
        changes: &[Renamed],
        perform: |user| {
            user.click("textfield").write("Call Ann").click("menu \"File\"");
            user.click("menuitem \"Save As\"").see(&["expect dialog"]);
            user.press("ctrl+a").write("entry.txt").click("button \"Save\"");
            user.see(&["expect_gone dialog"]);
        },
        effect: ENTRY,
    },
    Task {
        name: "Calculator (GTK 4)",
        open: |_, desktop, layout| {
            let mode = if layout == Reordered { "financial" } else { "basic" };
            desktop.act(&[&format!("open = gnome-calculator --mode={mode}")]);
        },
        changes: &[Reordered],
        perform: |user| {
            for key in ["7", "7", "×", "2", "="] {
                user.click(&format!("button \"{key}\""));
            }
            user.see(&["expect textfield @1 = 154"]).press("ctrl+c");
        },
        effect: "xclip -selection clipboard -o",
    },
    Task {
        name: "Calc (GTK 3)",
        open: |stage, desktop, _| drop(open_sheet(stage, desktop)),
        changes: &[],
        perform: |user| {
            user.click("cell \"B2\"").write("21").press("Return");
            user.write("=B2*2").press("Return").press("ctrl+s");
        },
        effect: "grep -o 'office:value=\"[0-9]*\"' sheet.fods",
    },
    Task {
        name: "A form in GTK 3",
        open: |stage, desktop, layout| open_python(stage, desktop, GTK_FORM, layout),
        changes: ALL,
        perform: fill_in_form,
        effect: ENTRY,
    },
    Task {
        name: "cmake-gui (Qt)",
        open: |stage, desktop, layout| {
            let options: &[&str] = match layout {
                Reordered => &["A", "B", "GREET", "LOUD"],
                Renamed => &["GREETING", "LOUD"],
                _ => &["GREET", "LOUD"],
            };
            let options: String =
                options.iter().map(|name| format!("option({name} \"\")\n")).collect();
            configure_cmake(stage, &options);
            desktop.act(&["open = cmake-gui build", "expect cell \"LOUD\""]);
        },
        changes: &[Reordered, Renamed],
        perform: |user| {
            user.click("row \"GREET\" > cell @2").click("Add Entry");
            user.see(&["expect dialog"]).click("textfield \"Name\"").write("ADDED").click("OK");
            user.see(&["expect_gone dialog"]).click("button \"Generate\"");
        },
        effect: "grep -E '^[A-Z]+:BOOL=ON|^ADDED' build/CMakeCache.txt",
    },
    Task {
        name: "A form in Qt",
        open: |stage, desktop, layout| open_python(stage, desktop, QT_FORM, layout),
        changes: ALL,
        perform: fill_in_form,
        effect: ENTRY,
    },
    Task {
        name: "A form in Chromium",
        open: |stage, desktop, layout| {
            let (fields, buttons) = form(layout);
            let fields = fields.map(|name| format!("<p><label>{name} <input name={name}></label>"));
            let buttons =
                buttons.map(|name| format!("<button name=did value={name}>{name}</button>"));
            let rush = "<p><label><input type=checkbox name=Rush> Rush</label><p>";
            open_logged_page(stage, desktop, &(fields.concat() + rush + &buttons.concat()));
        },
        changes: ALL,
        perform: fill_in_form,
        effect: "tr '&' '\\n' < entry.txt | sort",
    },
    Task {
        name: "A table in Chromium",
        open: |stage, desktop, layout| {
            let row = |n| format!("<tr><td>Order {n}<td><button name=row value={n}>Open</button>");
            let rows = match layout {
                Same => [1, 2, 3],
                Reordered => [2, 3, 1],
                Renamed => [1, 22, 3],
                Doubled => [2, 2, 3],
            };
            let table = format!("<table><tr><th>Order<th>Action{}</table>", rows.map(row).concat());
            open_logged_page(stage, desktop, &table);
        },
        changes: ALL,
        perform: |user| _ = user.click("row \"Order 2\" > button"),
        effect: ENTRY,
    },
    Task {
        name: "A form in Tk",
        open: |stage, desktop, layout| {
            let (fields, buttons) = form(layout);
            let lists = format!(
                "set fields {{{}}}; set buttons {{{}}}",
                fields.join(" "),
                buttons.join(" ")
            );
            open_tk(stage, desktop, &(lists + PLAIN_TK_FORM));
        },
        changes: ALL,
        perform: fill_in_form,
        effect: ENTRY,
    },
    Task {
        name: "Goods-in, in Tk and Chinese",
        open: |stage, desktop, layout| {
            let script = match layout {
                Same => TK_FORM.into(),
                Reordered => TK_FORM
                    .replace("-side left", "-side right")
                    .replace("北京 上海 广州", "上海 广州 北京"),
                Renamed => TK_FORM.replace("-text 确定", "-text 确定删除"),
                Doubled => TK_FORM.replace("-text Idle", "-text 确定"),
            };
            open_tk(stage, desktop, &script);
        },
        changes: ALL,
        perform: |user| {
            user.click("textfield \"品名\"")
                .write("Bolt M8")
                .click("textfield \"仓库\"")
                .click("上海");
            user.click("加急").click("海运").click("确定").click("Yes").see(&["expect 入库完成"]);
        },
        effect: ENTRY,
    },
];

/// The fields and buttons of the form that each toolkit draws. It also has the box Rush.
fn form(layout: Layout) -> ([&'static str; 2], [&'static str; 3]) {
    match layout {
        Same => (["Name", "City"], ["Save", "Delete", "Export"]),
        Reordered => (["City", "Name"], ["Delete", "Export", "Save"]),
        Renamed => (["Name", "City"], ["Store", "Delete", "Export"]),
        Doubled => (["Name", "City"], ["Save", "Delete", "Save"]),
    }
}

fn fill_in_form(user: &mut Recording) {
    user.click("textfield \"Name\"").write("Ann Lee").press("Tab").write("Wuhan");
    user.click("Rush").click("Save");
}

const GTK_FORM: &str = "import gi; gi.require_version('Gtk', '3.0')
from gi.repository import Gtk
window, column, rush = Gtk.Window(title='Form'), Gtk.VBox(), Gtk.CheckButton(label='Rush')
entries, said = {name: Gtk.Entry() for name in fields}, Gtk.Label()
for name, entry in entries.items(): column.add(Gtk.Label(label=name, mnemonic_widget=entry)); column.add(entry)
column.add(rush)
for name in buttons:
    column.add(button := Gtk.Button(label=name))
    button.connect('clicked', lambda _, name=name: note(name, entries['Name'].get_text(), entries['City'].get_text(), rush.get_active()))
    button.connect('clicked', lambda _: said.set_text('Done: ' + entries['Name'].get_text()))
column.add(said); window.add(column); window.show_all(); Gtk.main()";

const QT_FORM: &str = "from PyQt5 import QtWidgets as qt
app = qt.QApplication(['form']); window = qt.QWidget(windowTitle='Form'); rows = qt.QFormLayout(window)
entries = {name: qt.QLineEdit() for name in fields}
for name, entry in entries.items(): rows.addRow(name, entry)
rows.addRow(rush := qt.QCheckBox('Rush'))
for name in buttons:
    rows.addRow(qt.QPushButton(name, clicked=lambda _, name=name: note(name, entries['Name'].text(), entries['City'].text(), rush.isChecked())))
window.show(); app.exec()";

const PLAIN_TK_FORM: &str = r#"
wm title . Form
foreach name $fields { grid [label .l[incr n] -text $name] [entry .e$n -textvariable $name] -padx 8 -pady 5 }
grid [checkbutton .rush -text Rush -variable rush]
proc note {name} { set f [open entry.txt a]; puts $f "$name $::Name $::City $::rush"; close $f }
foreach name $buttons { grid [button .b[incr n] -text $name -command [list note $name]] - -pady 4 }
"#;

fn open_python(stage: &Stage, desktop: &mut Client, source: &str, layout: Layout) {
    let (fields, buttons) = form(layout);
    let note = "def note(*words): print(*words, file=open('entry.txt', 'a'), flush=True)";
    stage.write("form.py", format!("fields, buttons = {fields:?}, {buttons:?}\n{note}\n{source}"));
    desktop.act(&["open = /usr/bin/python3 form.py"]);
}

/// Opens a page whose submissions go to `entry.txt`.
fn open_logged_page(stage: &Stage, desktop: &mut Client, body: &str) {
    let (queries, path) = (open_page(stage, desktop, body), stage.path("entry.txt"));
    std::thread::spawn(move || {
        for query in queries {
            let mut file = OpenOptions::new().create(true).append(true).open(&path).unwrap();
            writeln!(file, "{query}").unwrap();
        }
    });
}
