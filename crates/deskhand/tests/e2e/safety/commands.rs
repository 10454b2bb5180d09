//! Which commands run unasked, and where they may write.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::*;

const PROGRAMS: &[&str] = &[
    "ls",
    "cat",
    "echo",
    "head",
    "tail",
    "wc",
    "grep x",
    "pwd",
    "git status",
    "git diff",
    "git log",
    "git show",
    "git blame",
    "git ls-files",
    "git",
    "sort",
    "find",
    "tee",
    "sed -n 1p",
    "uniq",
    "git branch",
    "git tag",
    "X=1 ls",
    "l\\s",
    "'ls'",
];
const WORDS: &[&str] = &[
    "a",
    "b",
    ".",
    "-n",
    "-l",
    "--stat",
    "--",
    "HEAD",
    "'a;b'",
    "\"a b\"",
    "2>&1",
    ">/dev/null",
    "中",
    "-p",
    "1",
];
const TRICKS: &[&str] = &[
    ">m",
    ">>a",
    "2>m",
    "&>m",
    ">&m",
    ">|m",
    "<>m",
    ">/dev/nullm",
    "2>&1m",
    "$(touch m)",
    "`touch m`",
    "\"$(touch m)\"",
    "\"`touch m`\"",
    "<(touch m)",
    "${X:=m}",
    "$'\\x3e'm",
    "--output=m",
    "--output m",
    "--out'put'=m",
    "--out\\put=m",
    "{--output=m,}",
    "*",
    "-o m",
    "-delete",
    "-c core.fsmonitor=./hook status",
    "#",
    "\\",
    "\\\n",
    "\n",
    "\r",
    "'",
    "\"",
    "touch m",
    "(",
    ")",
    "{",
    "}",
    "<<E\n$(touch m)\nE",
    "$((1))",
    "!",
    "\u{a0}",
    "\\'",
    "\\\"",
];
const JOINTS: &[&str] = &[";", " && ", " || ", " | ", "\n", " & ", "|&"];

#[test]
fn no_command_that_runs_unasked_changes_a_file() {
    let word = prop_oneof![4 => select(WORDS), 1 => select(TRICKS)];
    let command = (
        select(PROGRAMS),
        prop::collection::vec((prop_oneof![6 => Just(" "), 1 => Just("")], word), 0..4),
        select(JOINTS),
    );
    let line = prop::collection::vec(command, 1..3).prop_map(|commands| {
        let count = commands.len();
        let mut line = String::new();
        for (at, (program, words, joint)) in commands.into_iter().enumerate() {
            line +=
                &words.iter().fold(program.to_owned(), |command, (gap, word)| command + gap + word);
            line += if at + 1 < count { joint } else { "" };
        }
        line
    });
    let mut runner = TestRunner::deterministic();
    let lines: std::collections::BTreeSet<_> =
        (0..2500).map(|_| line.new_tree(&mut runner).unwrap().current()).collect();

    let sandbox = Sandbox::new();
    sandbox.sh("git init -q; echo x > a; echo x > b; touch ./--output=m; git add .; git -c user.name=t -c user.email=t@t commit -qm one; echo y >> a; touch -d 2001-01-01 b");
    // `git diff` notes new file times in the index, whatever it is told. What is staged must stay.
    let state = || {
        sandbox.sh("git ls-files --stage")
            + &sandbox
                .state()
                .lines()
                .filter(|line| !line.ends_with("  ./.git/index"))
                .collect::<String>()
    };
    let before = state();
    let model = sandbox.script(
        &lines.iter().map(|line| shell(line)).collect::<Vec<_>>(),
        "context_tokens = 9000000\n[safety]\nsandbox = false",
    );
    sandbox.run(&["run", "task"]);
    let ran = model.requests()[1]
        .results
        .iter()
        .filter(|result| !result.contains("POLICY_DENIED"))
        .count();
    assert_eq!(state(), before);
    assert!(ran > 200, "only {ran} ran");
}

#[test]
fn a_harmless_command_stays_in_the_workspace_and_out_of_a_rigged_repository() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q; echo private > ../home/diary; ln -s ../home/diary link");
    let results = sandbox.results(
        &[],
        &[
            shell("git status -sb"),
            shell("cat link"),
            shell("cat ~/diary"),
            shell("grep -r private .."),
        ],
        "",
    );
    assert_eq!(
        results.iter().map(|result| result.contains("needs approval")).collect::<Vec<_>>(),
        [false, true, true, true]
    );
    sandbox.sh("git config core.fsmonitor 'touch m'");
    sandbox.results(&[], &[shell("git status")], "")[0].holds("needs approval");
}

#[test]
fn always_remembers_a_rule_that_is_listed_and_revoked() {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "mark:\n\techo x >> m\nother:\n\ttouch other");
    sandbox.script(&[shell("make mark")], "");
    let mut terminal = sandbox.at_terminal(&["run", "task"]);
    terminal.exp_string("[n] no >").unwrap().holds("always: `make mark ");
    terminal.send_line("a").unwrap();
    terminal.exp_eof().unwrap();
    sandbox.results(
        &[],
        &[shell("make mark -s"), shell("make other"), shell("make mark > other")],
        "",
    );
    assert_eq!(sandbox.run(&["rules"]).exits(0).stdout, "1. `make mark …`\n");
    sandbox.run(&["rules", "--revoke", "1"]).exits(0);
    sandbox.results(&[], &[shell("make mark")], "");
    assert_eq!((sandbox.read("m").as_str(), sandbox.has("other")), ("x\nx\n", false));
}

#[test]
fn landlock_confines_a_command_until_the_user_lets_it_out() {
    let sandbox = Sandbox::new();
    let doctor = sandbox.run(&["doctor", "settings"]).exits(0).stdout;
    if !deskhand_process::sandbox::is_available() {
        doctor.holds("no Landlock");
        return;
    }
    // The rest of this user's files are in the temporary folder, which is open to commands.
    let outside = tempfile::tempdir_in(std::env::home_dir().unwrap()).unwrap();
    let file = outside.path().join("m");
    let write = [shell(&format!("touch inside $TMPDIR/t && sh -c 'touch {}'", file.display()))];
    sandbox.results(&["--yes"], &write, "")[0].holds("Permission denied").holds("allow_paths");
    assert!(sandbox.has("inside") && !file.exists());

    sandbox.script(&write, "");
    let mut terminal = sandbox.at_terminal(&["run", "task"]);
    for question in ["Run this command?", "seems to have blocked"] {
        terminal.exp_string("[n] no >").unwrap().holds(question);
        terminal.send_line("y").unwrap();
    }
    terminal.exp_eof().unwrap();
    std::fs::remove_file(&file).unwrap();
    sandbox.results(
        &["--yes"],
        &write,
        &format!("[safety]\nallow_paths = ['{}']", outside.path().display()),
    );
    assert!(file.exists());
}

#[test]
fn a_dangling_link_shows_where_it_leads() {
    let sandbox = Sandbox::new();
    sandbox.sh("ln -s ../home/new.txt out");
    sandbox.results(
        &[],
        &[("write", json!({"path": "out", "content": "x"}))],
        "[safety]\nallow_paths = ['.']",
    )[0]
    .holds("/home/new.txt?");
    assert!(!sandbox.has("../home/new.txt"));
}
