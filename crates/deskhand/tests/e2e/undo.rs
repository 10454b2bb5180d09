//! `deskhand undo` and `redo`.

use rustix::process::Signal;

use crate::support::*;

#[test]
fn each_task_is_taken_back_byte_for_byte() {
    let repository = "git init -q; echo '* text=auto' > .gitattributes; git add -A 2>&1; git -c user.name=t -c user.email=t@t commit -qm one; echo staged >> a.txt; git add a.txt 2>&1";
    for setup in ["true", repository] {
        let sandbox = Sandbox::new();
        sandbox.write("a.txt", b"one\r\n\xd6\xd0\n");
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
fn a_folder_that_the_task_adds_to_gitignore_is_still_taken_back() {
    let edit = ("edit", json!({"path": "src/a", "edits": [{"old": "old", "new": "new"}]}));
    let ignore = shell("printf 'src/\\ndist/\\n' >> .gitignore");
    let (make, change) = (shell("mkdir dist; echo d > dist/d"), shell("sed -i s/w/W/ src/a"));
    for calls in [[&ignore, &edit, &change], [&edit, &make, &ignore]] {
        let sandbox = Sandbox::new();
        sandbox.sh("mkdir src; echo old > src/a");
        let before = sandbox.state();
        sandbox.results(&["--yes"], &calls.map(Clone::clone), "");
        sandbox.run(&["undo"]).exits(0);
        assert_eq!(sandbox.state(), before);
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
fn a_killed_task_is_undone_as_far_as_the_user_agrees() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "old");
    let outside = ("write", json!({"path": "../home/out.txt", "content": "x"}));
    sandbox.script(&[outside, shell("echo new > a; sleep 600")], "");
    let task = sandbox.spawn(&["run", "--yes", "task"]);
    sandbox.await_file("a", |text| text == "new\n");
    sandbox.run(&["undo"]).exits(1).stderr.holds("still running");
    Ran::after(Signal::KILL, task);
    sandbox.run(&["undo"]).exits(0).stdout.holds("someone else's work");
    assert_eq!((sandbox.read("a").as_str(), sandbox.has("../home/out.txt")), ("new\n", false));
    sandbox.run(&["redo"]).exits(0);
}

#[test]
fn a_move_is_undone_by_a_move() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        "git init -q app; echo key > app/.env; truncate -s 70M film; echo data > .gitignore; mkdir data ../tmp/in ../tmp/out
        echo rows > data/db; echo bill > ../tmp/in/bill; truncate -s 65M disk",
    );
    let inodes = || sandbox.sh("find . ../tmp/in ../tmp/out -type f -printf '%p %i %T@\\n' | sort");
    let before = inodes();
    sandbox.results(
        &["--yes"],
        &[shell(
            "mkdir new; mv app film new; mv data rows; mv ../tmp/in/bill .; mv disk ../tmp/out",
        )],
        "",
    );
    let after = inodes();
    sandbox.run(&["undo"]).exits(0).stdout.holds("new/app → app");
    assert_eq!((inodes(), sandbox.has("new")), (before, false));
    sandbox.run(&["redo"]).exits(0);
    assert_eq!(inodes(), after);
}

#[test]
fn what_undo_removes_is_kept_until_the_user_drops_it() {
    let sandbox = Sandbox::new();
    sandbox.results(
        &["--yes"],
        &[shell("truncate -s 65M large; echo end >> large; echo task > small")],
        "",
    );
    sandbox.sh("echo mine >> small");
    let made = sandbox.state();
    sandbox.run(&["undo", "--yes"]).exits(0);
    assert_eq!(sandbox.sh("ls"), "");
    sandbox.run(&["undo", "--forget"]).exits(1).stderr.holds("Nothing was dropped");
    sandbox.run(&["redo"]).exits(0);
    assert_eq!(sandbox.state(), made);
    sandbox.run(&["undo"]).exits(0);
    sandbox.run(&["undo", "--forget", "--yes"]).exits(0);
    sandbox.run(&["redo"]).exits(1).stderr.holds("nothing to redo");
}

#[test]
fn what_others_save_during_a_task_is_left() {
    let sandbox = Sandbox::new();
    sandbox.write("thesis", "one\n");
    let thesis = sandbox.path("thesis");
    let model = ScriptedModel::deciding(move |request| match request.results.len() {
        0 => call(&[shell("sh -c 'echo 1 > a'")]),
        1 => {
            std::fs::write(&thesis, "saved while the model thinks\n").unwrap();
            call(&[shell("touch waiting; until test -e ../tmp/go; do sleep 0.01; done")])
        }
        _ => say("done"),
    })
    .unwrap();
    sandbox.use_model(&model, "chat", "");
    let task = sandbox.spawn(&["run", "--yes", "task"]);
    assert!(eventually(|| sandbox.has("waiting")));
    sandbox.sh("echo saved during a command > notes; touch ../tmp/go");
    Ran::from(task.wait_with_output().unwrap()).exits(0);
    sandbox
        .run(&["undo"])
        .exits(0)
        .stdout
        .holds("someone else's work, or came from elsewhere:\n  notes");
    assert_eq!(sandbox.sh("ls; cat thesis"), "notes\nthesis\nsaved while the model thinks\n");
    sandbox.run(&["redo"]).exits(0);
    sandbox.run(&["undo", "--yes"]).exits(0);
    assert!(!sandbox.has("waiting"));
    assert_ne!(sandbox.sh("cat notes 2>&1 || true"), "saved during a command\n");
}

#[test]
fn undo_means_the_last_thing_done_and_stops_where_it_cannot() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q");
    sandbox.results(&["--yes"], &[shell("echo wanted > a; git add a; git checkout -qb other")], "");
    sandbox.results(&["--yes"], &[shell("sh -c 'echo x > $TMPDIR/elsewhere'")], "");
    sandbox.save_script("note", "", &["[shell:echo unwanted > b]"]);
    sandbox.run(&["script", "run", "note", "--yes"]).exits(0);
    sandbox.run(&["undo"]).exits(0).stdout.holds("script run note");
    sandbox.run(&["undo", "--yes"]).exits(1).stderr.holds("cannot be undone").holds("Undo again");
    assert_eq!(sandbox.sh("ls"), "a\n");
    sandbox.run(&["undo"]).exits(0).stdout.holds("Git's index changed");
}

#[test]
fn appends_to_a_large_file_share_its_copy() {
    let sandbox = Sandbox::new();
    sandbox.sh("head -c 4M /dev/urandom > log");
    (0..5).for_each(|_| drop(sandbox.results(&["--yes"], &[shell("echo more >> log")], "")));
    let kilobytes: u32 =
        sandbox.sh("du -sk ../deskhand/projects | cut -f1").trim().parse().unwrap();
    assert!(kilobytes < 6000, "{kilobytes}");
}
