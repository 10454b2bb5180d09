//! The tools for files and commands.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[test]
fn an_edit_applies_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    let original = "\u{feff}a {\r\n}\r\nb {\r\n}\r\n";
    sandbox.write("kept", original);
    sandbox.write("changed", original);
    fs::set_permissions(sandbox.path("changed"), fs::Permissions::from_mode(0o750)).unwrap();
    let edit = |path, second| {
        (
            "edit",
            json!({"path": path, "edits": [{"old": "a {\n", "new": "a {\nx\n"}, {"old": second, "new": "c {"}]}),
        )
    };

    let results =
        sandbox.results(YES, &[edit("kept", "z {"), edit("kept", "}"), edit("changed", "b {")], "");

    results[0].holds("kept is unchanged. In edit 2, `old` occurs 0 times");
    results[1].holds("occurs 2 times");
    assert_eq!(sandbox.read("kept"), original);
    assert_eq!(sandbox.read("changed"), "\u{feff}a {\r\nx\r\n}\r\nc {\r\n}\r\n");
    assert_eq!(fs::metadata(sandbox.path("changed")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2, "no draft is left");
}

#[test]
fn write_makes_folders_and_replaces_rather_than_rewrites() {
    let sandbox = Sandbox::new();
    sandbox.write("old", "before");
    // A reader that holds the file open keeps seeing the whole old content.
    let held = fs::File::open(sandbox.path("old")).unwrap();
    let write = |path| ("write", json!({"path": path, "content": "你好"}));
    let results =
        sandbox.results(YES, &[write("a/b/new"), read("old"), write("old"), write("a")], "");
    assert_eq!(
        [sandbox.read("a/b/new"), sandbox.read("old"), std::io::read_to_string(held).unwrap()],
        ["你好", "你好", "before"]
    );
    results[3].holds("it is a folder");
}

#[test]
fn a_rewrite_keeps_the_encoding_the_bom_and_the_line_ends() {
    for (encoding, bom, word) in [
        ("GBK", "", "张三"),
        ("CP1252", "", "café"),
        ("UTF-16LE", "\u{feff}", "张三"),
        ("UTF-8", "\u{feff}", "é"),
    ] {
        let sandbox = Sandbox::new();
        let store = |name: &str, text: String| {
            sandbox.write("../home/plain", format!("{bom}{text}"));
            sandbox.sh(&format!("iconv -f UTF-8 -t {encoding} ../home/plain > {name}"));
        };
        store("a.csv", format!("{word},1\r\n"));
        store("../home/wanted", format!("{word},2\r\n{word}{word},3\r\n"));
        let calls = [
            ("search", json!({"pattern": word})),
            read("a.csv"),
            ("write", json!({"path": "a.csv", "content": format!("{word},2\n{word},3\n")})),
            (
                "edit",
                json!({"path": "a.csv", "edits": [{"old": ",3", "new": format!("{word},3")}]}),
            ),
        ];
        let results = sandbox.results(YES, &calls, "");
        assert_eq!(
            results[..2],
            [format!("a.csv:1:{word},1"), format!("{word},1\n")],
            "{encoding}"
        );
        sandbox.sh("cmp a.csv ../home/wanted");
    }
}

#[test]
fn write_replaces_only_what_the_model_has_read_and_can_store() {
    let sandbox = Sandbox::new();
    sandbox.sh(r"seq 9 > unread; seq 9 > half; seq 9 > changed; printf 'caf\351,1' > western; printf '\357\273\277\377' > broken");
    let before = sandbox.sh("cksum unread half western broken");
    let write = |path| ("write", json!({"path": path, "content": "中"}));
    let half = ("read", json!({"path": "half", "limit": 4}));
    let names = ["unread", "half", "changed", "western", "broken"];
    let calls =
        [half, read("changed"), read("western"), read("broken"), shell("echo 10 >> changed")];
    let results = sandbox.results(YES, &[calls, names.map(write)].concat(), "");
    for (result, why) in results[5..].iter().zip([
        "have not read it",
        "from line 5 on",
        "has changed",
        "has no '中'",
        "would be lost",
    ]) {
        result.holds(why);
    }
    assert_eq!(sandbox.sh("cksum unread half western broken"), before);
    assert_eq!(sandbox.read("changed"), sandbox.sh("seq 10"));
}

#[test]
fn read_pages_and_refuses_what_is_not_text() {
    let sandbox = Sandbox::new();
    sandbox
        .write("long", (1..=9000).map(|number| format!("line {number}\r\n")).collect::<String>());
    sandbox.write("binary", [1, 0, 2]);
    assert!(sandbox.program("mkfifo").arg("pipe").status().unwrap().success());
    let read = |arguments| ("read", arguments);
    let calls = [
        read(json!({"path": "long", "offset": 7, "limit": 2})),
        read(json!({"path": "long"})),
        read(json!({"path": "long", "offset": 9999})),
        read(json!({"path": "binary"})),
        read(json!({"path": "pipe"})),
    ];
    let results = sandbox.results(&[], &calls, "");
    assert_eq!(results[0], "line 7\nline 8\n[Lines 7-8. Read on with offset 9.]");
    results[1].holds("line 2080\n[Lines 1-2080. Read on with offset 2081.]");
    results[2].holds("only 9000 lines");
    results[3].holds("not text");
    results[4].holds("not a plain file");
}

#[test]
fn search_honours_gitignore_and_denied_paths() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "built.rs\n");
    for name in ["src/a.rs", "src/b.txt", "built.rs", ".git/config", ".env"] {
        sandbox.write(name, "first\r\nThe Needle\r\n");
    }
    let search = |arguments| ("search", arguments);
    let calls = [
        search(json!({"pattern": "needle$"})),
        search(json!({"glob": "*.rs"})),
        search(json!({"pattern": "NEEDLE"})),
        search(json!({"pattern": "("})),
        search(json!({"pattern": "needle", "path": "src", "glob": "src/*.rs"})),
        search(json!({"pattern": "needle", "glob": "*.py"})),
    ];
    let results = sandbox.results(&[], &calls, "[safety]\ndeny_paths = ['**/.env']");
    let passed_over = "[Ignored, unless given as `path`: built.rs]\n[Protected or denied files that were left out: 1]";
    assert_eq!(results[0], format!("src/a.rs:2:The Needle\nsrc/b.txt:2:The Needle\n{passed_over}"));
    assert_eq!(results[1], "src/a.rs\n[Ignored, unless given as `path`: built.rs]");
    assert_eq!(results[2], format!("Nothing found.\n{passed_over}"));
    results[4].holds("src/a.rs:2").lacks("b.txt");
    results[5].holds("No file there matches `glob`");
    results[3].holds("INVALID_ARGS").holds("unclosed group");
}

#[test]
fn no_command_hangs_the_task_or_outlives_it() {
    let sandbox = Sandbox::new();
    let calls = [
        shell("echo out; echo err > /dev/stderr; exit 3"),
        shell("sleep 600 & echo done"),
        shell("setsid sleep 600 & echo done"),
        shell("cat; read -r line < /dev/tty"),
        ("shell", json!({"command": "echo early; sleep 600", "timeout": 2})),
        ("shell", json!({"command": "sleep 600", "background": true})),
        shell("yes"),
    ];
    let results = sandbox.results(YES, &calls, "");
    assert_eq!(results[..3], ["ACTION_FAILED: Exit status 3.\nout\nerr\n", "done\n", "done\n"]);
    results[3].holds("Exit status 1");
    results[4].holds("early\n[Killed after 2 s");
    results[5].holds("Still running");
    results[6].holds("closed after 32 MiB");
    sandbox.assert_nothing_is_left();
}

#[test]
fn long_output_is_cut_and_the_rest_can_be_read_unasked() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::deciding(|request| match request.results.as_slice() {
        [] => call(&[shell("seq 50000")]),
        [cut] => call(&[("read", json!({"path": cut.split(' ').find(|word| word.ends_with(".txt")), "offset": 25000, "limit": 1}))]),
        _ => say("done"),
    })
    .unwrap();
    sandbox.use_model(&model, "chat", "[safety]\nallow_commands = ['seq']");
    sandbox.run(&["run", "task"]).exits(0);
    let results = &model.requests()[2].results;
    assert!(
        results[0].len() <= 20_000
            && results[0].starts_with("1\n")
            && results[0].ends_with("\n50000\n")
    );
    assert!(results[1].starts_with("25000\n"));
}

#[test]
fn a_gbk_file_takes_an_edit_and_a_miss_shows_the_nearest_lines() {
    let sandbox = Sandbox::new();
    sandbox.write("gbk", b"// \xd6\xd0\xce\xc4\r\nlet timeout = 30;\nend\r\n");
    let edit =
        |old| ("edit", json!({"path": "gbk", "edits": [{"old": old, "new": "timeout = 60"}]}));
    sandbox.results(YES, &[edit("let timeout = 31;"), edit("timeout = 30")], "")[0]
        .holds("let timeout = 30;");
    assert_eq!(
        fs::read(sandbox.path("gbk")).unwrap(),
        b"// \xd6\xd0\xce\xc4\r\nlet timeout = 60;\nend\r\n"
    );
}

#[test]
fn every_match_is_replaced_and_lines_are_numbered() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "x = 1\r\ny = x\r\nz = x\r\n");
    let edit = |edit| ("edit", json!({"path": "a", "edits": [edit]}));
    let calls = [
        edit(json!({"old": "x", "new": "w"})),
        edit(json!({"old": "x", "new": "w", "all": true})),
        ("read", json!({"path": "a", "offset": 2, "numbers": true})),
        edit(json!({"old": "2\ty = w", "new": "y = 2"})),
    ];
    let results = sandbox.results(YES, &calls, "");
    results[0].holds("or set `all`");
    assert_eq!(results[1..3], ["Edited a in 3 places.", "2\ty = w\n3\tz = w\n"]);
    results[3].holds("Leave out the line numbers");
    assert_eq!(sandbox.read("a"), "w = 1\r\ny = w\r\nz = w\r\n");
}

#[test]
fn a_near_miss_of_a_name_gives_the_real_file_unless_that_is_denied_or_in_doubt() {
    let sandbox = Sandbox::new();
    let real = "2024年报表（新）/it\u{2019}s 9\u{202f}AM cafe\u{301}.txt";
    let asked = "2024 年报表(新)/it's 9 AM caf\u{e9}.txt";
    for name in [real, "a b.txt", "A B.txt", "src/parser.rs", "pay roll.csv"] {
        sandbox.write(name, "heron");
    }
    let edit = ("edit", json!({"path": asked, "edits": [{"old": "heron", "new": "egret"}]}));
    let misses = ["ab.txt", "src/praser.rs", "parser.rs", "payroll.csv"].map(read);
    let calls = [&[edit.clone(), read(asked), edit], &misses[..]].concat();
    let results = sandbox.results(YES, &calls, "[safety]\ndeny_paths = ['pay roll.csv']");
    results[0].holds(&format!("Did you mean {real}?"));
    assert_eq!(results[1], format!("[The file's real name is {real}]\nheron"));
    assert_eq!(sandbox.read(real), "egret");
    results[3].holds("Did you mean A B.txt or a b.txt?");
    results[4].holds("Did you mean src/parser.rs?");
    results[5].holds("Did you mean src/parser.rs?");
    results[6].holds("does not exist").lacks("pay roll");
}
