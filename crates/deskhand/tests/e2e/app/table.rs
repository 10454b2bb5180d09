//! A table that is dropped on the window is entered, each row once.

use std::fmt::Write;

use deskhand_table::Options;
use rust_xlsxwriter::Workbook;

use crate::support::*;

/// The texts of a workbook's rows, with `|` between the cells.
fn workbook(sandbox: &Sandbox, file: &str) -> String {
    let sheets = deskhand_table::read(&sandbox.path(file), Options::default(), &|_| false).unwrap();
    sheets[0].rows().map(|row| row.texts().collect::<Vec<_>>().join("|") + "\n").collect()
}

#[test]
fn a_table_is_matched_tried_checked_and_entered_once_into_a_real_app() {
    let stage = Stage::new();
    let front = "timeout: 5\nparams:\n  customer: {}\n  amount: { type: number, default: 1 }";
    let steps: [&str; 3] = [
        &format!("Open the ledger. [open:{}]", ledger(&stage)),
        "Fill in. [set:Customer = {{customer}}] [set:Amount = {{amount}}]",
        "Save. [commit] [click:Save]",
    ];
    stage.save_script("add", front, &steps);
    stage.write("一月.csv", "客户,金额\n张三,5\nrefused,6\n李四,七\n王五,8\n");
    stage.write("一月 (1).csv", "客户,金额\n张三,5\nrefused,6\n李四,7\n王五,8\n");
    let app = App::on(&stage);

    app.drive("table.mjs", "enters_rows", &[]);

    assert_eq!(stage.read("stored.txt"), "张三,5\nrefused,6\n王五,8\n李四,7\n");
    workbook(&stage, "results.xlsx")
        .holds("客户|金额|录入结果|")
        .holds("refused|6|待核对|应用给出了脚本没有预料到的提示。|There is no stock.|3")
        .holds("李四|七|不录入|");
}

#[test]
fn columns_are_guessed_and_neither_the_recorded_row_nor_a_corrected_one_is_entered_twice() {
    let sandbox = Sandbox::new();
    sandbox.configure("[agent]\nconfirm_actions = false");
    let params = "params:\n  day: { type: date, default: 2026/1/2 }\n  who: { default: Ann }\n  \
        sum: { type: number, default: 3500 }\n  note: { default: rent }";
    sandbox.save_script(
        "add",
        params,
        &["[shell:echo {{day}} {{who}} {{sum}} {{note}} >> out.txt]"],
    );
    let rows = "1,2026-01-02,Ann,3500.00,rent\n2,2026-01-03,Bo,6,ink\n3,2026-01-04,Cy,7,fuel\n";
    sandbox.write("pay.csv", format!("No.,Paid on,Payee,Amount,Memo\n{rows}"));

    let scenario = "keeps_the_recorded_and_the_corrected_row_from_a_second_entry";
    App::start(&sandbox).drive("table.mjs", scenario, &[]);

    assert_eq!(
        sandbox.read("out.txt"),
        "2026-01-03 Bo 6 ink\n2026-01-04 Cy 7 fuel\n2026-01-05 Di 8 tea\n"
    );
}

#[test]
fn a_batch_pauses_outlasts_a_reload_and_goes_on_or_stops_when_the_window_closes() {
    let sandbox = Sandbox::new();
    sandbox.configure("[agent]\nconfirm_actions = false");
    // The first two rows wait for a file, and each later one takes a twentieth of a second or more.
    let step = "[shell:echo {{n}} >> out.txt; sleep 0.05; until test {{n}} -gt 2 -o -e {{n}}.go; do sleep 0.05; done]";
    let script = format!(
        "---\nparams:\n  n: {{}}\n---\n## Steps\n1. Note it. {step}\n## After\n1. [shell:echo end >> ends.txt]\n"
    );
    sandbox.write(&script_file("add"), script);
    let numbers = |count| (1..=count).map(|n| format!("{n}\n")).collect::<String>();
    sandbox.write("rows.csv", format!("n\n{}", numbers(1000)));
    let app = App::start(&sandbox);

    app.drive("table.mjs", "pauses_and_stops", &[]);
    // That many rows take longer than a closed window takes to be noticed.
    let closed_at = sandbox.read("out.txt").lines().count();
    sandbox.await_file("out.txt", |text| text.lines().count() > closed_at + 90);

    app.drive("table.mjs", "stops_with_the_window", &[]);
    sandbox.await_file("ends.txt", |text| text == "end\nend\n");
    let entered = sandbox.read("out.txt");
    assert!(entered.lines().count() < 1000 && entered == numbers(entered.lines().count()));
    sandbox.read("../deskhand/tables/add/rows.add.results.csv").lacks("interrupted");
}

#[test]
fn a_long_workbook_is_shown_by_range_and_a_script_also_runs_once() {
    let sandbox = Sandbox::new();
    let params = "params:\n  name: {}\n  day: { type: date }";
    sandbox.save_script("add", params, &["Note it. [shell:echo {{name}} {{day}} >> out.txt]"]);
    let mut table = String::from("name,day\n");
    (1..=10_000).for_each(|row| writeln!(table, "<b>{row}</b>,5/1/2026").unwrap());
    sandbox.write("long.csv", table);
    sandbox.write("broken.xlsx", "PK\x03\x04 and no more");
    let mut book = Workbook::new();
    for (name, row) in [("February", ["Cy", "2026-02-04"]), ("March", ["Bo", "2026-03-04"])] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        sheet.write_row_matrix(0, 0, [["who", "when"], row]).unwrap();
    }
    sandbox.write("book.xlsx", book.save_to_buffer().unwrap());

    App::start(&sandbox).drive("table.mjs", "shows_any_table", &[]);

    assert_eq!(sandbox.read("out.txt"), "Ann 2026-02-03\nBo 2026-03-04\n");
}
