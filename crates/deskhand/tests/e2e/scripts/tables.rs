//! The tables that people have.

use super::*;

const PARAMS: &str = "params:\n  name: {}\n  unit_price: { default: 0 }";

#[test]
fn a_table_gives_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    sandbox.save_script("add", PARAMS, &["[shell:echo {{name}}/{{unit_price}} >> out.txt]"]);
    let tables = [
        "name,unit_price\n\"张三, 李四\",007\n=1+1,\n",
        "\u{feff}Name,Unit Price,\r\n\r\n\"张三, 李四\",007,\r\n,,\r\n=1+1\r\n",
        "sep=;\r\nNAME;unit_price\r\n张三, 李四;007\r\n=1+1;",
        "name | unit_price\n张三, 李四 | 007\n=1+1 | \n",
        "Orders\n*Name,Unit price (USD)\n\"张三, 李四\",=\"007\"\n*Name,Unit price (USD)\n=1+1,\nTotal:,7\n",
        "name,unit_price\n\"张三, 李四\",007\n=1+1,\n合计,7\n制表人：王芳,审核：李娜\n",
        "note\tunit_price\t name\nx\t007\t张三, 李四\ny\t\t=1+1\n",
    ];
    for (number, table) in tables.iter().enumerate() {
        sandbox.write("out.txt", "");
        sandbox.write(&format!("{number}.csv"), table);
        sandbox
            .run(&["script", "run", "add", "--yes", "--data", &format!("{number}.csv")])
            .exits(0);
        assert_eq!(sandbox.read("out.txt"), "张三, 李四/007\n=1+1/\n", "{table}");
        sandbox.read(&format!("{number}.add.results.csv")).holds(",done,").holds(",'=1+1");
    }

    sandbox.write("out.txt", "");
    for (table, cause) in [
        (&b"\xef\xbb\xbfname\na\n\xd5\xc5\n"[..], "Line 3 holds bytes"),
        (b"name\n1.23457E+17\n", "has rounded"),
        (b"name,unit_price\na,1\nb,2\nTotal,4\n", "Row 4 looks like a row of totals"),
        (b"name,cost\na,1\n", "--map \"cost=unit_price\""),
        (b"name\na\nb,c\n", "Row 3"),
        (b"name\n\"a\nbcd\n", "never closed"),
        (b"NAME,Name\na,b\n", "two columns"),
        (b"a,1\nb,2\n", "must name parameters"),
        (b"name\n", "no row"),
    ] {
        sandbox.write("bad.csv", table);
        sandbox
            .run(&["script", "run", "add", "--yes", "--data", "bad.csv"])
            .exits(2)
            .stderr
            .holds(cause);
    }
    assert_eq!(sandbox.read("out.txt"), "");
}

#[test]
fn a_workbook_of_any_kind_gives_what_its_cells_show() {
    let sandbox = Sandbox::new();
    let params = "params:\n  code: {}\n  shown: {}\n  day: { type: date, format: '%d.%m.%Y' }\n  sum: { type: number, format: '0,00' }";
    sandbox.save_script("add", params, &["[shell:true]"]);
    sandbox.write("book.fods", include_str!("../programs/book.fods"));
    for kind in ["xlsx", "xls", "ods"] {
        sandbox.sh(&format!("soffice --headless --convert-to {kind} book.fods 2>&1"));
        let preview =
            sandbox.run(&["script", "run", "add", "--dry-run", "--data", &format!("book.{kind}")]);
        preview.exits(0).stdout.holds(
            r#"Row 3: code = "00123", shown = "12.5%", day = "05.01.2026", sum = "1234,00""#,
        );
    }
    assert!(!sandbox.has("book.add.results.csv"));
}

#[test]
fn hidden_and_filtered_rows_stop_the_batch_before_its_first_row() {
    let sandbox = Sandbox::new();
    sandbox.save_script("add", "params:\n  code: {}", &["[shell:echo {{code}} >> out.txt]"]);
    let rows = [("b", "collapse"), ("c", "visible"), ("d", "filter")].map(|(code, visibility)| {
        let cell = format!("<table:table-cell><text:p>{code}</text:p></table:table-cell>");
        format!("<table:table-row table:visibility=\"{visibility}\">{cell}</table:table-row>")
    });
    let book = include_str!("../programs/book.fods")
        .replace(
            "<table:table table:name=\"Orders\">",
            "<table:table/><table:table table:name=\"R&amp;D\">",
        )
        .replace("</table:table>", &(rows.concat() + "</table:table>"));
    sandbox.write("book.fods", book);
    let run = |flags: &[&str]| {
        sandbox.run(&[&["script", "run", "add", "--yes", "--data"], flags].concat())
    };
    for kind in ["xlsx", "xls", "ods"] {
        sandbox.sh(&format!("soffice --headless --convert-to {kind} book.fods 2>&1"));
        run(&[&format!("book.{kind}")])
            .exits(2)
            .stderr
            .holds("filtered out: rows 4, 6.")
            .holds("--rows");
    }
    assert!(!sandbox.has("out.txt"));

    run(&["book.xlsx", "--rows", "3-5"]).exits(2).stderr.holds("filtered out: row 4.");
    run(&["book.xlsx", "--rows", "5-6,6"]).exits(0);
    assert_eq!(sandbox.read("out.txt"), "c\nd\n");
}

#[test]
fn a_column_tells_how_its_dates_are_meant_or_the_user_must() {
    let sandbox = Sandbox::new();
    sandbox.save_script("add", "params:\n  day: { type: date }", &["[shell:true]"]);
    let preview = |table: &str, flags: &[&str]| {
        sandbox.write("rows.csv", table);
        sandbox.run(&[&["script", "run", "add", "--dry-run", "--data", "rows.csv"], flags].concat())
    };
    preview("day\n5/1/2026\n31/1/2026\n", &[]).exits(0).stdout.holds("2026-01-05");
    preview("day\n5/1/2026\n", &[]).exits(2).stderr.holds("Row 2").holds("--dates");
    preview("day\n5/1/2026\n31/1/2026\n1/31/2026\n", &[]).exits(2);
    preview("日期\n5/1/2026\n", &["--dates", "month-first", "--map", "日期=day"])
        .exits(0)
        .stdout
        .holds("2026-05-01");
}
