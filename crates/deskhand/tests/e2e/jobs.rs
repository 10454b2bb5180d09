//! Commands that print as they run, and those that run in the background.

use rustix::process::Signal;

use crate::support::*;

const YES: &[&str] = &["--yes"];

fn background(command: &str) -> (&'static str, Value) {
    ("shell", json!({"command": command, "background": true}))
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
