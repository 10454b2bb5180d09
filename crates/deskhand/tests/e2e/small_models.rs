//! The slips of small models, and contexts of a few thousand tokens.

use crate::support::*;

#[test]
fn a_call_whose_meaning_is_plain_does_what_it_means() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "old old\n");
    let calls = [
        ("Bash", json!({"cmd": "echo made > b.txt", "timeout": "30", "description": "Make it"})),
        (
            "edit",
            json!({"file_path": "a.txt", "old_string": "old", "new_string": "new", "replace_all": "true"}),
        ),
        ("read", json!({"path": "b.txt", "tail": 1})),
        ("shell", json!({"command": "rm a.txt", "cwd": "elsewhere"})),
        ("write", json!({"path": "b.txt", "content": "more", "append": true})),
    ];
    let results = sandbox.results(&["--yes"], &calls, "");
    assert_eq!([sandbox.read("a.txt"), sandbox.read("b.txt")], ["new new\n", "made\n"]);
    results[2].holds("made").holds("no such argument: `tail`");
    results[3].holds("unknown field `cwd`");
    results[4].holds("unknown field `append`");
}

#[test]
fn a_call_in_the_text_is_run_and_an_empty_reply_is_not_the_end() {
    for (api, style) in APIS.into_iter().zip(["auto", "native", "native"]) {
        let sandbox = Sandbox::new();
        let in_text = r#"Sure. <tool_call>{"name": "shell", "arguments": {"command": "echo a >> log"}}</tool_call>"#;
        let quoted = format!("I sent `{in_text}`.");
        let mut turns = [say(in_text), say(""), say(" "), say(&quoted)];
        if style == "auto" {
            turns[3] = say("done");
        }
        let model = lenient_model(turns);
        sandbox.use_model(&model, api, &format!("tool_calls = '{style}'"));
        sandbox.run(&["run", "--yes", "task"]).exits(0);
        assert_eq!((sandbox.read("log").as_str(), model.requests().len()), ("a\n", 4));
        model.requests()[3].text().holds("echo a >> log").holds("Your reply was empty");
    }
}

#[test]
fn a_model_that_stays_silent_fails_the_task() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::lenient(|_| say("")).unwrap();
    sandbox.use_model(&model, "chat", "");
    sandbox.run(&["run", "task"]).exits(1).stderr.holds("without an answer");
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn eight_thousand_tokens_hold_the_prompt_an_outline_and_some_work() {
    let stage = Stage::new();
    let work = (0..4).map(|number| call(&[shell(&format!("seq {number} 100"))]));
    let look = call(&[act("Open it", &["open = gtk3-widget-factory"])]);
    let model =
        ScriptedModel::playing([look].into_iter().chain(work).chain([say("done")])).unwrap();
    stage.use_model(&model, "chat", "context_tokens = 8000");
    let ran = Ran::of(stage.on_desktop(DESKHAND).args(["run", "--yes", "task"])).exits(0);
    ran.stderr.lacks("Shortened");
    let requests = model.requests();
    assert!(requests[0].text().len() < 10_000, "{}", requests[0].text().len());
    requests[1].results[0].holds("button");
    assert!(requests[1..].iter().all(|request| request.is_cached));
}

#[test]
fn a_small_context_that_the_server_reports_sizes_the_instructions_and_the_results() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", format!("Use tabs.\n{}", "Another rule.\n".repeat(2000)));
    sandbox.write("long.txt", "a line\n".repeat(5000));
    let full = "request (11000 tokens) exceeds the available context size (8192 tokens)";
    let model =
        lenient_model([Turn::Fail(400, full.into()), call(&[read("long.txt")]), say("done")]);
    sandbox.use_model(&model, "chat", "");
    sandbox
        .run(&["run", "task"])
        .exits(0)
        .stderr
        .holds("only the start of your longer instructions");
    let last = model.requests().pop().unwrap();
    assert!(last.text().holds("Use tabs.").len() < 8192 * 3);
    last.results[0].holds("Read on with offset").lacks("bytes cut");
}

#[test]
fn the_prompt_has_the_date_and_the_branch() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -qb trunk ../main; git -C ../main -c user.name=a -c user.email=a@b commit -qm a --allow-empty");
    sandbox.sh("git -C ../main worktree add -qb 修复/login ../work");
    let (model, before) = (sandbox.script(&[read("a")], ""), sandbox.sh("date +%F"));
    sandbox.run(&["run", "task"]).exits(0);
    let request = model.requests()[0].text();
    request.holds("Git branch: 修复/login.");
    assert!([before, sandbox.sh("date +%F")].iter().any(|date| request.contains(date.trim())));
}
