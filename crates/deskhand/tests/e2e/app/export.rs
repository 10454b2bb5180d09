//! Taking a table out of an app in Deskhand's window.

use std::thread::scope;

use crate::support::*;

#[test]
fn a_table_is_pointed_at_by_one_cell_and_exported_again_with_other_rows() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_stock(&stage, &mut desktop, "gtk3", "60 60");
    let (app, script) = (App::on(&stage), script_file("stock"));

    let (node, address) = (stage.on_desktop("node"), &app.address);
    scope(|threads| {
        threads.spawn(|| drive(node, "export.mjs", &[address, "takes_a_table_out"]));
        stage.await_file("pointing.txt", |text| !text.is_empty());
        desktop.act(&["hover cell \"零件 3\" @1"]);
        // The key counts only once Deskhand listens for it.
        assert!(eventually(|| {
            stage.sh("xdotool key ctrl+shift+y");
            stage.has(&script)
        }));
    });

    assert_eq!(stage.read("stock.csv"), stock_csv(60));
    stage.read(&script).holds("[export:table = stock.csv]").holds("= copy-{{today}}.xlsx]");
    desktop.act(&["close"]);
    open_stock(&stage, &mut desktop, "gtk3", "6 6");
    stage.replay(&["stock", "--yes"]).exits(0);
    assert_eq!(stage.read("stock.csv"), stock_csv(6));
}
