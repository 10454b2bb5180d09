//! Stored conversations.

use std::io::Write;
use std::process::Stdio;

use rustix::process::Signal;

use crate::support::*;

fn only_file(sandbox: &Sandbox) -> std::path::PathBuf {
    std::fs::read_dir(sandbox.path("../deskhand/conversations"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
}

#[test]
fn a_killed_task_resumes_with_its_reasoning_and_whole_pairs() {
    for api in APIS {
        let sandbox = Sandbox::new();
        let calls = [shell("echo first"), shell("touch started; sleep 600"), shell("touch never")];
        let model = ScriptedModel::playing([call(&calls), say("finished")]).unwrap();
        sandbox.use_model(&model, api, "");
        let task = sandbox.spawn(&["run", "--yes", "count the 发票"]);
        assert!(eventually(|| sandbox.has("started")));
        sandbox.run(&["run", "--resume", "last"]).exits(2).stderr.holds("open in another Deskhand");
        Ran::after(Signal::KILL, task);

        let id = sandbox.run(&["history", "--json", "发票"]).exits(0).events()[0]["id"].take();
        sandbox.run(&["run", "--resume", id.as_str().unwrap()]).exits(0).stdout.holds("finished");
        let results = model.requests().pop().unwrap().results;
        results.join("|").holds("first").holds("|Interrupted.").holds("|Not run");
        model.requests().pop().unwrap().text().holds("Mode: ask.");
        assert!(!sandbox.has("never") && eventually(|| sandbox.processes().is_empty()));
        assert_eq!(sandbox.run(&["history", "absent"]).exits(0).stdout, "");
    }
}

#[test]
fn a_file_that_ends_anywhere_resumes_with_any_model() {
    let sandbox = Sandbox::new();
    sandbox.results(&["--yes"], &[shell("echo 一"), shell("echo two")], "");
    let (file, model) = (only_file(&sandbox), ScriptedModel::lenient(|_| say("resumed")).unwrap());
    let (whole, id) = (std::fs::read(&file).unwrap(), file.file_stem().unwrap().to_str().unwrap());
    let ends = (0..whole.len()).filter(|&at| whole[at] == b'\n');
    for (length, api) in ends.flat_map(|end| [end + 1, end + 9]).zip(APIS.iter().cycle()) {
        std::fs::write(&file, &whole[..length.min(whole.len())]).unwrap();
        sandbox.use_model(&model, api, "");
        (0..2).for_each(|_| {
            _ = sandbox.run(&["run", "--resume", id]).exits(0).stdout.holds("resumed")
        });
    }
    std::fs::write(&file, String::from_utf8_lossy(&whole).replace("\"format\":1", "\"format\":99"))
        .unwrap();
    sandbox.run(&["run", "--resume", id]).exits(2).stderr.holds("a newer Deskhand");
}

#[test]
fn two_deskhands_work_side_by_side() {
    let sandbox = Sandbox::new();
    let meet = |own, other| {
        call(&[shell(&format!("touch {own}; until [ -e {other} ]; do sleep 0.05; done"))])
    };
    let model = lenient_model([meet("a", "b"), meet("b", "a"), say("done"), say("done")]);
    sandbox.use_model(&model, "chat", "");
    for task in ["left", "right"].map(|task| sandbox.spawn(&["run", "--yes", task])) {
        Ran::from(task.wait_with_output().unwrap()).exits(0);
    }
    sandbox.run(&["history"]).exits(0).stdout.holds("left").holds("right");
}

#[test]
fn piped_input_is_context() {
    let sandbox = Sandbox::new();
    let model = sandbox.script(&[("search", json!({}))], "");
    let mut task = sandbox
        .command(&["run", "explain"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    task.stdin.take().unwrap().write_all("\u{feff}error E42\r\n".as_bytes()).unwrap();
    Ran::from(task.wait_with_output().unwrap()).exits(0);
    model.requests()[0].text().holds("explain\\n\\nStandard input:\\nerror E42\"");
}

#[test]
fn a_budget_ends_the_task_and_names_the_way_on() {
    for budget in [
        "[agent]\ntoken_budget = 200",
        "price = { input = 1000, output = 1000 }\n[agent]\ncost_budget = 0.2",
    ] {
        let sandbox = Sandbox::new();
        let model = ScriptedModel::playing([
            call(&[shell("echo 1")]),
            call(&[shell("echo 2")]),
            say("done"),
        ])
        .unwrap();
        sandbox.use_model(&model, "chat", budget);
        let ran = sandbox.run(&["run", "--yes", "task"]).exits(1);
        let command = ran.stderr.holds("_budget").split("To go on: deskhand ").nth(1).unwrap();
        sandbox.run(&command.split_whitespace().collect::<Vec<_>>()).exits(0).stdout.holds("done");
    }
}
