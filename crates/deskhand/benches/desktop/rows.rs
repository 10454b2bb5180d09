//! How the time to find and to click a far row grows with a table's size.

use crate::support::*;
use crate::{median, milliseconds, peak_mib};

const RUNS: usize = 3;

pub fn run() {
    println!(
        "| Table | Rows | `look`, ms | `look` with `find`, ms | Click on the last row, ms | Peak memory, MiB |"
    );
    println!("|---|---|---|---|---|---|");
    for (label, toolkit) in [("GTK 3", "gtk3"), ("Qt", "qt"), ("Chromium", "chromium")] {
        for rows in [1000, 10_000] {
            let runs: Vec<_> = (0..RUNS).map(|_| measure(toolkit, rows)).collect();
            let [look, find, click, memory]: [f64; 4] =
                std::array::from_fn(|figure| median(runs.iter().map(|run| run[figure]).collect()));
            println!("| {label} | {rows} | {look:.0} | {find:.0} | {click:.0} | {memory:.0} |");
        }
    }
}

/// The figures of one run on an app that has just started, since a toolkit keeps the cells that were asked for.
fn measure(toolkit: &str, rows: usize) -> [f64; 4] {
    let (stage, last) = (Stage::new(), format!("Order {rows}"));
    let (app, target, queries) = if toolkit == "chromium" {
        let mut opener = stage.client();
        let queries = open_page(&stage, &mut opener, &orders(rows));
        while !opener.look(json!({"find": last})).contains(&format!("{last} |")) {}
        ("chromium", format!("row \"{last}\" > button"), Some(queries))
    } else {
        open_orders(&stage, &mut stage.client(), toolkit, &rows.to_string());
        ("orders", format!("cell \"{last}\""), None)
    };
    let (mut desktop, wanted) = (stage.client(), format!("Order {}", rows * 9 / 10));
    desktop.look(json!({"app": app}));
    let mut time = |arguments: Value, shown: &str| {
        milliseconds(|| {
            desktop.look(arguments).holds(shown).lacks("No name or value");
        })
    };
    let (look, find) = (time(json!({}), "Order 1"), time(json!({"find": wanted}), &wanted));
    let click = milliseconds(|| drop(desktop.act(&[&format!("click {target}")])));
    match queries {
        Some(queries) => assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), format!("row={rows}")),
        None => drop(stage.await_file("clicked.txt", |text| text == last)),
    }
    [look, find, click, peak_mib(&desktop.child).unwrap() as f64]
}
