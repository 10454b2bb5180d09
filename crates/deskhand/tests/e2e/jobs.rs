//! Commands that print as they run, and those that run in the background.

use rustix::process::Signal;

use crate::support::*;

#[test]
fn a_background_command_that_ends_at_once_can_still_be_waited_for() {
    let calls = [background("echo quick"), ("job", json!({"id": 1, "wait": 100}))];
    let results = Sandbox::new().results(&["--yes"], &calls, "");
    results.concat().holds("quick").lacks("no job");
}

fn background(command: &str) -> (&'static str, Value) {
    ("shell", json!({"command": command, "background": true}))
}

fn in_terminal(command: &str) -> (&'static str, Value) {
    ("shell", json!({"command": command, "terminal": true}))
}

/// Types `input` into job 1, and waits for the text `until`.
fn typing(input: &str, until: &str) -> (&'static str, Value) {
    ("job", json!({"id": 1, "input": input, "until": until}))
}

fn ending(id: usize, input: &str) -> (&'static str, Value) {
    ("job", json!({"id": id, "input": input, "until": "never printed"}))
}

#[test]
fn a_job_is_read_and_stopped() {
    let sandbox = Sandbox::new();
    let job = (
        "shell",
        json!({"command": "echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo served; touch said; sleep 600", "background": true}),
    );
    let go = shell("touch go; until [ -e said ]; do sleep 0.05; done");
    let gone = shell("while grep -qs '^State:.[RS]' /proc/$(cat pid)/status; do sleep 0.05; done");
    let results = sandbox.results(
        YES,
        &[job, go, ("job", json!({"id": 1})), ("job", json!({"id": 1, "stop": true})), gone],
        "",
    );
    assert_eq!(
        results[2..],
        ["served\n[Still running.]", "[It was stopped.]", "[No output; exit status 0.]"]
    );
}

#[test]
fn a_job_is_awaited_until_a_text_a_deadline_or_its_end() {
    let sandbox = Sandbox::new();
    let steps = "echo ready; for step in one two; do until [ -e $step ]; do sleep 0.05; done; echo $step; done; exit 3";
    let calls = [
        background(steps),
        shell("touch one"),
        ("job", json!({"id": 1, "until": "one"})),
        ("job", json!({"id": 1, "until": "one", "wait": 0})),
        shell("touch two"),
        ("job", json!({"id": 1, "wait": 600})),
        ("job", json!({"id": 2})),
    ];
    let results = sandbox.results(YES, &calls, "");
    results[2].holds("one\n[Still running.]");
    assert_eq!(results[3], "[Still running. It has not printed \"one\".]");
    assert_eq!(results[5], "two\n[Exit status 3.]");
    results[6].holds("There is no job 2");
}

#[test]
fn output_streams_with_secrets_masked_and_the_model_gets_it_after_an_interrupt() {
    use std::io::{BufRead, BufReader};

    let sandbox = Sandbox::new();
    let print = "printf 'key: hunter'; until [ -e go ]; do sleep 0.05; done; echo -$((6*7)) shown; sleep 600";
    let model = ScriptedModel::playing([call(&[shell(print)]), say("done")]).unwrap();
    sandbox.use_model(&model, "chat", "[secrets.mail]\nvalue = 'hunter-42'\napps = ['mail']");
    let mut child = sandbox.spawn(&["run", "--yes", "--json", "task"]);
    let mut events = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next_output = || {
        let mut events = events.by_ref().map(|line| line.unwrap().parse::<Value>().unwrap());
        events.find(|event| event["type"] == "output").unwrap()["text"].clone()
    };
    assert_eq!(next_output(), "key: ");
    sandbox.write("go", "");
    assert_eq!(next_output(), "[secret] shown\n");
    Ran::after(Signal::INT, child).exits(130);

    sandbox.run(&["run", "--resume", "last", "go on"]).exits(0);
    model.requests()[1].text().holds("It had printed:").holds("key: [secret] shown");
    assert_eq!(sandbox.sh("grep -r '\"type\":\"output\"' \"$DESKHAND_HOME\" | wc -l").trim(), "0");
}

#[test]
fn a_repl_in_a_terminal_takes_lines_and_keys_and_gives_plain_text() {
    let sandbox = Sandbox::new();
    let calls = [
        in_terminal("python3 -q"),
        ("job", json!({"id": 1, "until": ">>> "})),
        typing("import sys, time; print('\\x1b[31m9%\\r好', sys.stdin.isatty())", "True\n>>> "),
        typing("time.sleep(0.3); print('sleeping'); time.sleep(600)", "sleeping"),
        typing("^C", "KeyboardInterrupt\n>>> "),
        typing("_ = open('typed', 'w').write(open('/dev/tty').readline())\nhello", ">>> "),
        ("job", json!({"id": 1, "input": "x".repeat(5000)})),
        ending(1, "exit(4)"),
        typing("1", ""),
    ];
    let results = sandbox.results(YES, &calls, "");
    results[..6].concat().lacks("has not printed");
    results[2].holds("\n好 True\n>>> \n[Still running.]").lacks("\x1b").lacks("\r\n");
    results[3].holds("\nsleeping\n");
    results[4].holds("KeyboardInterrupt");
    results[6].holds("too long");
    results[7].holds("[Exit status 4.");
    results[8].holds("job 1 has ended");
    assert_eq!(sandbox.read("typed"), "hello\n");
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_job_with_no_terminal_takes_input_until_that_is_closed() {
    let sandbox = Sandbox::new();
    let line = |input| ("job", json!({"id": 1, "input": input, "wait": 0}));
    let calls = [background("sort > sorted"), line("b"), line("^C"), line("a\n"), ending(1, "^D")];
    let results = sandbox.results(YES, &calls, "");
    results[2].holds("Use `stop`");
    results[4].holds("[Exit status 0.");
    assert_eq!(sandbox.read("sorted"), "a\nb\n");
}

#[test]
fn what_is_typed_into_an_approved_shell_is_judged_too() {
    let sandbox = Sandbox::new();
    let settings = "[safety]\nallow_commands = ['bash', 'touch']\ndeny_commands = ['rm']";
    sandbox.write("kept", "");
    let results = sandbox.results(&[], &[background("bash"), typing("touch made", "")], settings);
    results[1].holds("needs approval").holds("Type this into job 1, which runs bash?");

    let line = |input| ("job", json!({"id": 1, "input": input, "wait": 0}));
    let calls =
        [background("bash"), line("rm kept"), line("r\\"), line("m kept"), line("ev; cat .env")];
    sandbox.write(".env", "KEY=1");
    let results = sandbox.results(YES, &calls, settings);
    results[1].holds("deny_commands");
    results[3].holds("deny_commands");
    results[4].holds("is protected");
    assert!(sandbox.has("kept") && !sandbox.has("made"));
}

#[test]
fn nothing_waits_on_an_editor_or_a_pager() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q; git config user.name A; git config user.email a@example.test
        for name in core.editor sequence.editor core.pager; do git config $name 'sleep 600; :'; done
        for n in 1 2 3; do echo $n > $n; git add $n; git commit -qm \"Add $n\"; done");
    let calls = [
        shell("git rebase -i HEAD~2"),
        shell("GIT_SEQUENCE_EDITOR='sed -i 2s/pick/squash/' git rebase -i HEAD~2"),
        in_terminal("git log --oneline"),
        ("job", json!({"id": 1, "wait": 600})),
    ];
    let results = sandbox.results(YES, &calls, "");
    results[0].holds("Set GIT_SEQUENCE_EDITOR");
    assert_eq!(sandbox.sh("git log --format=%s"), "Add 2\nAdd 1\n");
    results[2..].concat().holds(" Add 1\n");
}
