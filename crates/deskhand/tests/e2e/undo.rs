//! `deskhand undo`.

use rustix::process::Signal;

use crate::support::*;

#[test]
fn each_task_is_taken_back_byte_for_byte() {
    let repository = "git init -q; echo '* text=auto' > .gitattributes; git add -A 2>&1; git -c user.name=t -c user.email=t@t commit -qm one; echo staged >> a.txt; git add a.txt 2>&1";
    for setup in ["true", repository] {
        let sandbox = Sandbox::new();
        sandbox.write("a.txt", b"\xef\xbb\xbfone\r\n\xd6\xd0\n");
        sandbox.sh(
            "mkdir -p 目录/deep; echo x > 目录/deep/b; echo run > tool; chmod 755 tool; ln -s a.txt link; echo '*.log' > .gitignore; echo old > x.log",
        );
        sandbox.sh(setup);
        let first = sandbox.state();
        let edit =
            |path, old| ("edit", json!({"path": path, "edits": [{"old": old, "new": "new"}]}));
        sandbox.results(
            &["--yes"],
            &[
                edit("a.txt", "one"),
                edit("x.log", "old"),
                shell("rm -r 目录 link; chmod 600 tool; mkdir -p n/m; echo y > n/m/c"),
            ],
            "",
        );
        let second = sandbox.state();
        sandbox.results(&["--yes"], &[shell("mv a.txt z.txt; mkdir a.txt; echo q > a.txt/in")], "");
        sandbox.results(&["--yes"], &[shell("echo changes nothing")], "");
        for before in [second, first] {
            sandbox.run(&["undo"]).exits(0).stdout.holds("a.txt");
            assert_eq!(sandbox.state(), before);
        }
        sandbox.run(&["undo"]).exits(1).stderr.holds("nothing to undo");
    }
}

#[test]
fn a_later_change_of_the_users_is_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo old > a; echo old > b");
    sandbox.results(&["--yes"], &[shell("echo task > a; echo task > b")], "");
    sandbox.sh("echo mine > a; echo mine > c");
    sandbox.run(&["undo"]).exits(1).stderr.holds("--yes");
    assert_eq!(sandbox.read("b"), "task\n");
    let mut terminal = sandbox.at_terminal(&["undo"]);
    terminal.exp_string("[n] no").unwrap();
    terminal.send_line("n").unwrap();
    terminal.exp_eof().unwrap();
    assert_eq!(sandbox.sh("cat a b c"), "mine\nold\nmine\n");
}

#[test]
fn a_killed_task_is_undone_and_what_cannot_be_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "old");
    let outside = ("write", json!({"path": "../home/out.txt", "content": "x"}));
    sandbox.script(&[outside, shell("echo new > a; sleep 600")], "");
    let task = sandbox.spawn(&["run", "--yes", "task"]);
    sandbox.await_file("a", |text| text == "new\n");
    Ran::after(Signal::KILL, task);
    let ran = sandbox.run(&["undo", "--yes"]);
    assert_eq!(sandbox.read("a"), "old");
    (ran.stdout + &ran.stderr).holds("out.txt");
}
