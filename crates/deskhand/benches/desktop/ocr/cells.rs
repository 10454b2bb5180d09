//! Exports of tables with the tree hidden, judged cell by cell.

use super::{FROM_PIXELS, LOOKS};
use crate::support::*;

const ROWS: usize = 30;
const HEADER: [&str; 5] = ["Voucher", "Supplier", "Units", "Total", "Due"];
const SUPPLIERS: [&str; 8] = [
    "Harbour Mills",
    "Quinn & Webb",
    "Norfolk Oil",
    "Vista Print Co",
    "广州明达五金",
    "杭州西湖茶业",
    "张伟",
    "重庆江北物流",
];

const GTK: &str = r#"
import json, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
header, *rows = json.load(open("rows.json"))
store = Gtk.ListStore(*[str] * len(header))
for row in rows:
    store.append(row)
view, scroller, window = Gtk.TreeView(model=store), Gtk.ScrolledWindow(), Gtk.Window(default_width=900, default_height=500)
for at, name in enumerate(header):
    view.append_column(Gtk.TreeViewColumn(name, Gtk.CellRendererText(), text=at))
scroller.add(view)
window.add(scroller)
window.show_all()
Gtk.main()
"#;

fn rows(seed: u64) -> Vec<Vec<String>> {
    let mut chance = fastrand::Rng::with_seed(seed);
    let row = |_| {
        let (thousands, rest, cents) = (chance.u32(1..99), chance.u32(..1000), chance.u32(..100));
        vec![
            format!("V{:06}", chance.u32(..1_000_000)),
            SUPPLIERS[chance.usize(..SUPPLIERS.len())].into(),
            chance.u32(1..200).to_string(),
            format!(
                "{}{thousands},{rest:03}.{cents:02}",
                if chance.u32(..5) == 0 { "-" } else { "" }
            ),
            format!("2027-{:02}-{:02}", chance.u32(1..13), chance.u32(1..29)),
        ]
    };
    (0..ROWS).map(row).collect()
}

/// The command that shows `rows` in `toolkit`.
fn show(
    stage: &Stage,
    toolkit: &str,
    rows: &[Vec<String>],
    (is_dark, scale): (bool, f64),
) -> String {
    let (back, ink) = if is_dark { ("#2b2b2b", "#e6e6e6") } else { ("#ffffff", "#222222") };
    let each = |cells: &[String], open: &str, close: &str| {
        cells.iter().map(|cell| [open, cell, close].concat()).collect::<String>()
    };
    let header = HEADER.map(String::from);
    match toolkit {
        "GTK 3" => {
            stage.write("rows.json", json!([&[header.to_vec()], rows].concat()).to_string());
            stage.write("table.py", GTK);
            let theme = if is_dark { "Adwaita:dark" } else { "Adwaita" };
            format!("env GTK_THEME={theme} GDK_DPI_SCALE={scale} /usr/bin/python3 table.py")
        }
        "Tk" => {
            let body: String = rows
                .iter()
                .map(|row| format!(".t insert {{}} end -values {{{}}}\n", each(row, "{", "} ")))
                .collect();
            let (names, size) = (HEADER.join(" "), (13.0 * scale) as i32);
            stage.write("table.tcl", format!(
                "font configure TkDefaultFont -size -{size}; font configure TkHeadingFont -size -{size}
                ttk::style configure Treeview -background {back} -fieldbackground {back} -foreground {ink} -rowheight {}
                pack [ttk::treeview .t -columns {{{names}}} -show headings -height 14]
                foreach name {{{names}}} {{.t heading $name -text $name}}\n{body}",
                size * 7 / 4
            ));
            "wish -encoding utf-8 table.tcl".into()
        }
        _ => {
            let body: String = rows
                .iter()
                .map(|row| each(row, "<td>", "").replace('&', "&amp;") + "<tr>")
                .collect();
            stage.write("table.html", format!(
                "<!doctype html><meta charset=utf-8><title>Table</title><style>body {{ background: {back}; color: {ink}; font: 13px Arial }}
                table {{ border-spacing: 0 }} td, th {{ padding: 4px 14px; text-align: left; border-bottom: 1px solid #8884 }}
                th {{ position: sticky; top: 0; background: {back} }} td:nth-child(4), th:nth-child(4) {{ text-align: right }}</style>
                <div style='height: 400px; width: fit-content; overflow: auto'><table><tr>{}<tr>{body}</table></div>",
                each(&header, "<th>", "")
            ));
            let address = stage.path("table.html");
            format!(
                "{} --force-device-scale-factor={scale} --app=file://{}",
                chromium(),
                address.display()
            )
        }
    }
}

pub fn run() {
    println!(
        "| Table | Cells | Refused | Right | Marked as unsure | Wrong, unmarked | Of those, in a digit |\n|---|---|---|---|---|---|---|"
    );
    for (toolkit, first_seed) in
        ["GTK 3", "Tk", "Chromium"].into_iter().zip((0..).step_by(LOOKS.len()))
    {
        let [mut cells, mut refused, mut right, mut marked, mut wrong, mut in_digit] = [0; 6];
        for ((_, is_dark, scale), seed) in LOOKS.into_iter().zip(first_seed..) {
            let (stage, rows) = (Stage::sized("2200x1400"), rows(seed));
            stage.configure(FROM_PIXELS);
            let mut desktop = stage.client();
            desktop.act(&[
                &format!("open = {}", show(&stage, toolkit, &rows, (is_dark, scale))),
                "expect Supplier",
            ]);
            cells += ROWS * HEADER.len();
            if let Err(why) = desktop.attempt(&["export table = table.json"]) {
                eprintln!("{toolkit}, seed {seed}: {why}");
                refused += ROWS * HEADER.len();
                continue;
            }
            let exported: Vec<Value> = serde_json::from_str(&stage.read("table.json")).unwrap();
            for (at, row) in rows.iter().enumerate() {
                for (name, wanted) in HEADER.into_iter().zip(row) {
                    let read =
                        exported.get(at).and_then(|row| row[name].as_str()).unwrap_or_default();
                    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
                    match read {
                        _ if read == wanted => right += 1,
                        _ if read.ends_with("(?)") => marked += 1,
                        _ => {
                            (wrong, in_digit) =
                                (wrong + 1, in_digit + usize::from(digits(read) != digits(wanted)))
                        }
                    }
                    if read != wanted {
                        eprintln!("{toolkit}, seed {seed}: {wanted:?} gave {read:?}");
                    }
                }
            }
        }
        println!("| {toolkit} | {cells} | {refused} | {right} | {marked} | {wrong} | {in_digit} |");
    }
}
