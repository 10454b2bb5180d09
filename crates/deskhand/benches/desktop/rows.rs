//! How time and memory grow with a page's size.

use crate::support::*;
use crate::{median, milliseconds, peak_mib};

pub fn run() {
    println!(
        "| Rows | `look`, ms | `look` with `find`, ms | Peak memory, MiB |\n|---|---|---|---|"
    );
    for rows in [1000, 10_000] {
        let stage = Stage::new();
        open_page(&stage, &mut stage.client(), &orders(rows));
        let mut desktop = stage.client();
        let wanted = format!("Order {}", rows * 9 / 10);
        while desktop.look(json!({"app": "chromium", "find": wanted})).contains("still loading") {}
        let mut time = |arguments: Value, shown: &str| {
            median(
                (0..5)
                    .map(|_| {
                        milliseconds(|| {
                            desktop.look(arguments.clone()).holds(shown);
                        })
                    })
                    .collect(),
            )
        };
        let look = time(json!({"app": "chromium"}), "Order 1");
        let find = time(json!({"find": wanted}), &format!("cell \"{wanted}\""));
        println!("| {rows} | {look:.0} | {find:.0} | {} |", peak_mib(&desktop.child).unwrap());
    }
}
