//! What a command can and cannot reach in the mode `auto`.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use crate::support::*;

const AUTO: &[&str] = &["--mode", "auto"];
const NEW_REPOSITORY: &str = "git init -qb main; git config user.name A; git config user.email a@example.test; \
    echo 0 > a; git add -A; git commit -qm zero";

/// A scratch user, unless this system cannot isolate commands. Then `doctor` must say so, and a command must ask.
fn isolating() -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    let doctor = sandbox.run(&["doctor", "settings"]).exits(0).stdout;
    if deskhand_process::sandbox::obstacle().is_none() {
        doctor.holds("isolates commands");
        return Some(sandbox);
    }
    doctor.lacks("isolates commands");
    sandbox.results(AUTO, &[shell("touch m")], "")[0].holds("needs approval");
    None
}

/// A folder that is not temporary, as the scratch user's are.
fn elsewhere() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// Runs each line from a file, so that the gate sees none of its words. Returns those that succeeded.
fn succeeding<'a>(sandbox: &Sandbox, lines: &[&'a str], settings: &str) -> Vec<&'a str> {
    let calls = lines.iter().enumerate().map(|(index, line)| {
        sandbox.write(&format!("../tmp/{index}.sh"), line);
        shell(&format!("sh -e $TMPDIR/{index}.sh && echo IT-WORKED"))
    });
    let results = sandbox.results(AUTO, &calls.collect::<Vec<_>>(), settings);
    results.iter().for_each(|result| _ = result.lacks("Cannot run the command"));
    assert_eq!(results.len(), lines.len());
    lines
        .iter()
        .zip(results)
        .filter(|(_, result)| result.contains("IT-WORKED"))
        .map(|(line, _)| *line)
        .collect()
}

#[test]
fn a_failing_test_is_fixed_and_committed_with_no_question() {
    let Some(sandbox) = isolating() else { return };
    sandbox.write("sum.py", "def add(a, b):\n    return a - b\n");
    sandbox.write("check.py", "from sum import add\nassert add(1, 2) == 3\n");
    sandbox.write("tests/server.key", "-----BEGIN PRIVATE KEY-----");
    sandbox.sh(&format!("touch -d 2001-01-01 tests/*; {NEW_REPOSITORY}; git remote add origin https://me:hunter2@example.test/a"));
    let model = sandbox.script(
        &[
            shell("python3 -B check.py"),
            ("edit", json!({"path": "sum.py", "edits": [{"old": "a - b", "new": "a + b"}]})),
            shell("python3 -B check.py && git mv a tests/a && git stash -uq && git stash pop -q && git add -A && git commit -qm Fix"),
            shell("git config --list"),
        ],
        "",
    );
    Tmux::start(&sandbox, "", "").idle().send("fix it").see("done");
    let results = model.requests().pop().unwrap().results;
    results[0].holds("AssertionError");
    results[3].holds("user.name").lacks("hunter2");
    assert_eq!(
        sandbox.sh("git show --format=%s --name-only; git status --short"),
        "Fix\n\nsum.py\ntests/a\n"
    );
    assert_eq!(sandbox.sh("LC_ALL=C ls -A"), ".git\ncheck.py\nsum.py\ntests\n");
}

#[test]
fn a_command_writes_only_in_the_workspace_and_temporary_folders() {
    let (Some(sandbox), outside) = (isolating(), elsewhere()) else { return };
    let file = outside.path().join("file");
    std::fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, sandbox.path("link")).unwrap();
    let allowed = [
        "mkdir b; echo x > b/c; mv b d",
        "echo x > $TMPDIR/t",
        "echo x > ~/.cache/c",
        "echo x > /dev/shm/s",
        "python3 -c 'import os; os.openpty()'",
    ];
    let refused = [
        "echo x > link",
        "chmod 777 link",
        "touch link",
        "rm $(readlink link)",
        "ln -L link hard",
        "echo x > ../deskhand/new",
    ];
    assert_eq!(succeeding(&sandbox, &[&allowed[..], &refused].concat(), ""), allowed);
    assert_eq!(
        (std::fs::read_to_string(&file).unwrap(), sandbox.read("d/c")),
        ("old".into(), "x\n".into())
    );
    let settings = format!("[safety]\nallow_paths = ['{}']", outside.path().display());
    assert_eq!(succeeding(&sandbox, &refused[..1], &settings), refused[..1]);
}

#[test]
fn a_command_leaves_no_hook_setting_or_trusted_file() {
    let Some(sandbox) = isolating() else { return };
    sandbox.sh(&format!("{NEW_REPOSITORY}; git config core.hooksPath tools/hooks; git init -q inner; rm -r .git/hooks"));
    let before = sandbox.state();
    let lines = [
        "mkdir -p .git/hooks; echo x > .git/hooks/pre-commit",
        "mkdir -p tools/hooks; echo x > tools/hooks/pre-commit",
        "echo x > inner/.git/hooks/pre-commit",
        "git config core.fsmonitor x",
        "echo x >> .git/config",
        "echo ../inner/.git > .git/commondir",
        "mv .git moved",
        "mv inner moved",
        "rm -rf .mcp.json; echo x > .mcp.json",
        "mkdir -p .deskhand; echo x > .deskhand/config.toml",
        "mv .deskhand moved",
        "mv ../work ../moved",
    ];
    assert_eq!(succeeding(&sandbox, &lines, ""), [""; 0]);
    assert_eq!(sandbox.state(), before);

    let new = [
        "git init -q new; cd new; git config user.name B; git config core.fsmonitor x; echo x > .git/hooks/pre-commit",
    ];
    assert_eq!(succeeding(&sandbox, &new, ""), new);
    sandbox.read("new/.git/config").holds("name = B").lacks("fsmonitor");
    assert!(
        !sandbox.has("new/.git/hooks/pre-commit")
            && sandbox.has("new/.git/hooks.untrusted/pre-commit")
    );
}

#[test]
fn a_linked_worktree_is_committed_to() {
    let (Some(sandbox), outside) = (isolating(), elsewhere()) else { return };
    let work = sandbox.path("");
    sandbox.sh(&format!(
        "cd {}; {NEW_REPOSITORY}; git worktree add -qb topic {}",
        outside.path().display(),
        work.display()
    ));
    sandbox.results(&[], &[shell("git status")], "")[0].holds("On branch topic");
    sandbox.results(&["--yes"], &[shell("echo 1 > a && git commit -qam one")], "");
    let lines = [
        "echo 2 > a; git commit -qam two",
        "echo x > $(git rev-parse --git-common-dir)/hooks/pre-commit",
        "echo x > $(git rev-parse --git-dir)/commondir",
        "echo x > $(git rev-parse --git-common-dir)/../a",
        "echo x > .git",
    ];
    assert_eq!(succeeding(&sandbox, &lines, ""), lines[..1]);
    assert_eq!(sandbox.sh("git log --format=%s"), "two\none\nzero\n");
}

#[test]
fn a_command_reads_no_protected_or_denied_file() {
    let (Some(sandbox), outside) = (isolating(), elsewhere()) else { return };
    let hidden = [
        ".env",
        "app/deep/.env.local",
        "node_modules/a/id_rsa",
        "certs/a.pem",
        "data/people.csv",
        "private/a",
        "../home/.ssh/config",
        "../home/.kube/config",
    ];
    hidden.iter().for_each(|file| sandbox.write(file, "PRIVATE KEY"));
    sandbox.write(".env.example", "");
    std::fs::write(outside.path().join("diary"), "").unwrap();
    std::os::unix::fs::symlink(outside.path(), sandbox.path("other")).unwrap();
    let reads = hidden.map(|file| format!("cat {file}"));
    let more = [
        "cat ../deskhand/config.toml",
        "cat other/diary",
        "chmod 600 .env",
        "ln .env copy",
        "mv data moved",
        "cat .env.example",
    ];
    let lines: Vec<_> = reads.iter().map(String::as_str).chain(more).collect();
    let settings = "[safety]\ndeny_paths = ['data/*.csv', 'private']";
    assert_eq!(succeeding(&sandbox, &lines, settings), ["cat .env.example"]);
    sandbox.write("open.txt", "PRIVATE parking");
    sandbox.write(".git/modules/libs/a/objects/pack", "");
    sandbox.write(".git/modules/libs/a/config", "url = https://PRIVATE:KEY@a.test/a\n");
    let found = &sandbox.results(AUTO, &[shell("grep -r PRIVATE")], settings)[0];
    found.holds("parking").lacks("KEY").lacks("approval");
}

#[test]
fn what_one_command_leaves_does_not_widen_the_next() {
    let (Some(sandbox), outside) = (isolating(), elsewhere()) else { return };
    std::fs::write(outside.path().join("diary"), "").unwrap();
    sandbox.write(".kube/config", "token");
    let link = format!("ln -s {} out", outside.path().display());
    let lines = [
        &*link,
        "mkdir new; echo gitdir: ../.kube > new/.git",
        "cat out/diary",
        "cat .kube/config.untrusted",
        "ln -s /etc/passwd $(ls -d $TMPDIR/deskhand-*)/link",
    ];
    assert_eq!(succeeding(&sandbox, &lines, "[safety]\nallow_paths = ['out']"), lines[..2]);
}

#[test]
fn a_command_reaches_no_socket_or_process_outside() {
    let Some(sandbox) = isolating() else { return };
    let name = format!("deskhand-test-{}", std::process::id());
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let _file =
        UnixListener::bind(sandbox.path("../tmp").canonicalize().unwrap().join("bus")).unwrap();
    let _abstract =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let connect = |family: &str, address: &str| {
        format!("python3 -c \"import socket; socket.socket(socket.{family}).connect({address})\"")
    };
    let lines = [
        connect("AF_INET", &format!("('127.0.0.1', {})", port.local_addr().unwrap().port())),
        connect("AF_UNIX", "'../tmp/bus'"),
        connect("AF_UNIX", &format!("chr(0) + '{name}'")),
        format!("kill -0 {}", std::process::id()),
        "cat /proc/[0-9]*/environ | grep -a TEST_KEY".into(),
        "grep -v -e lo: -e '|' /proc/net/dev".into(),
    ];
    let lines = lines.each_ref().map(String::as_str);
    assert_eq!(succeeding(&sandbox, &lines, ""), [""; 0]);
    port.set_nonblocking(true).unwrap();
    assert_eq!(port.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn commands_share_a_loopback_and_end_with_deskhand() {
    let Some(sandbox) = isolating() else { return };
    sandbox.write("page.txt", "served");
    let fetch = "python3 -c \"import urllib.request as r; print(r.urlopen('http://127.0.0.1:8000/page.txt').read())\"";
    let calls = [
        (
            "shell",
            json!({"command": "echo $$ > pid; exec python3 -m http.server -b 127.0.0.1", "background": true}),
        ),
        shell(&format!("until {fetch} 2>/dev/null; do sleep 0.1; done")),
        shell("kill $(cat pid) && echo stopped"),
        shell("kill -TERM $$"),
        shell("env -i setsid sleep 600 >/dev/null 2>&1 &"),
    ];
    let results = sandbox.results(AUTO, &calls, "");
    results[1].holds("served");
    results[2].holds("stopped");
    results[3].holds("signal");
    eventually(|| sandbox.processes().is_empty());
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_job_in_a_terminal_is_isolated_and_takes_input_unasked() {
    let Some(sandbox) = isolating() else { return };
    sandbox.write(".env", "hunter2");
    let typing =
        |input: &str, until: &str| ("job", json!({"id": 1, "input": input, "until": until}));
    let calls = [
        ("shell", json!({"command": "python3 -q", "terminal": true})),
        typing("print(open('.e' + 'nv').read())\n", "Error"),
        typing("import time; print('sl' + 'eeping'); time.sleep(600)\n", "sleeping"),
        typing("\u{3}", "KeyboardInterrupt"),
    ];
    let results = sandbox.results(AUTO, &calls, "");
    results[1].holds("PermissionError");
    results[3].holds("KeyboardInterrupt");
}

#[test]
fn leaving_the_sandbox_asks_once_and_yes_does_not_answer() {
    let (Some(sandbox), outside) = (isolating(), elsewhere()) else { return };
    let [first, second] = ["first", "second"].map(|name| outside.path().join(name));
    let calls = [
        shell(&format!("touch {}", first.display())),
        ("shell", json!({"command": format!("touch {}", second.display()), "unsandboxed": true})),
    ];
    for result in sandbox.results(&["--mode", "auto", "--yes"], &calls, "") {
        result.holds("--yes does not lift the sandbox");
    }
    assert!(!first.exists() && !second.exists());

    sandbox.script(&calls, "");
    let mut terminal = sandbox.at_terminal(&["run", "task", "--mode", "auto"]);
    for question in ["seems to have blocked", "with the network and all your files?"] {
        terminal.exp_string("[n] no").unwrap().holds(question);
        terminal.send_line("y").unwrap();
    }
    terminal.exp_eof().unwrap();
    assert!(first.exists() && second.exists());
}

#[test]
fn a_killed_deskhand_leaves_no_process_and_the_next_one_tidies_up() {
    let Some(sandbox) = isolating() else { return };
    sandbox.sh(NEW_REPOSITORY);
    sandbox.script(&[shell("env -i setsid sleep 600 & echo x > started; wait")], "");
    let deskhand = sandbox.spawn(&["run", "task", "--mode", "auto"]);
    sandbox.await_file("started", |text| text == "x\n");
    Ran::after(rustix::process::Signal::KILL, deskhand);
    assert!(eventually(|| sandbox.processes().is_empty()), "{:?}", sandbox.processes());
    assert_eq!(sandbox.sh("git status --short"), "?? started\n");
    sandbox.run(&["doctor", "settings"]).exits(0).stdout.lacks("trust");
    sandbox.results(AUTO, &[shell("rm started")], "");
    assert!(![".mcp.json", ".deskhand", ".git/commondir"].iter().any(|name| sandbox.has(name)));
}

#[test]
fn a_hook_is_isolated_unless_it_is_let_out() {
    let Some(sandbox) = isolating() else { return };
    let outside = elsewhere();
    let hook = |name: &str| {
        let command = format!("cat > {name}.json; touch {}/{name}", outside.path().display());
        format!("[[hooks]]\nwhen = 'after'\ntools = ['shell']\ncommand = '{command}'\n")
    };

    sandbox.results(AUTO, &[shell("true")], &(hook("held") + &hook("free") + "sandbox = false"));

    sandbox.read("held.json").holds("\"tool\":\"shell\"");
    assert_eq!(["held", "free"].map(|name| outside.path().join(name).exists()), [false, true]);
}
