use rustix::process::Signal;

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
        (&b"name\na\n\xd5\xc5\xc8\xfd\n"[..], "pick \"CSV UTF-8\""),
        (b"\xff\xfen\0a\0m\0e\0\n\0", "pick \"CSV UTF-8\""),
        (b"name\na\nb,c\n", "Row 3"),
        (b"name\n\"a\nbcd\n", "never closed"),
        (b"name,Name\na,b\n", "two columns"),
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
fn a_killed_batch_repeats_no_row_and_flags_the_one_under_way() {
    let sandbox = Sandbox::new();
    let step = "[shell:echo {{name}} >> out.txt; test {{name}} != c || { touch began; sleep 500; }; test ! -e {{name}}.bad]";
    sandbox.save_script("add", PARAMS, &[step]);
    sandbox.write("rows.csv", "name\na\na\nc\nd\ne\n");
    let command = ["script", "run", "add", "--yes", "--data", "rows.csv"];
    let child = sandbox.spawn(&command);
    assert!(eventually(|| sandbox.has("began")));
    sandbox.run(&command).exits(2).stderr.holds("Another run is writing");
    Ran::after(Signal::KILL, child);
    sandbox
        .processes()
        .into_iter()
        .for_each(|(pid, _)| _ = rustix::process::kill_process(pid, Signal::KILL));
    sandbox.read("rows.add.results.csv").holds("\r\n4,interrupted,");

    sandbox.write("d.bad", "");
    sandbox
        .run(&command)
        .exits(1)
        .stderr
        .holds("Row 5: Step 1 failed")
        .holds("and not repeated: row 4.");
    assert_eq!(sandbox.read("out.txt"), "a\na\nc\nd\n");

    std::fs::remove_file(sandbox.path("d.bad")).unwrap();
    sandbox.write("rows.csv", "name\nnew\na\na\nc\nd\ne\n");
    sandbox.write(
        "rows.add.results.csv",
        sandbox.read("rows.add.results.csv").replace("interrupted", "Done"),
    );
    sandbox.run(&command).exits(0).stdout.holds("Rows done: 3.").holds("not repeated: 3.");
    assert_eq!(sandbox.read("out.txt"), "a\na\nc\nd\nnew\nd\ne\n");
}
