//! The loop: what it shows, its limits, and stopping it.

use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::support::*;

#[test]
fn bad_calls_go_back_to_the_model_and_the_task_goes_on() {
    for api in APIS {
        let sandbox = Sandbox::new();
        sandbox.write("a.txt", "content");
        let calls = [
            ("compile", json!({})),
            ("read", json!("{\"path\": \"a.t")),
            ("read", json!("1.0")),
            ("read", json!({"where": "a.txt"})),
            ("read", json!({"path": "a.txt"})),
        ];
        let model = ScriptedModel::playing([call(&calls), say("done")]).unwrap();
        sandbox.use_model(&model, api, "");
        sandbox.run(&["run", "task"]).exits(0);
        let results = &model.requests()[1].results;
        results[0].holds("no tool `compile`").holds("shell");
        results[1].holds("not valid JSON");
        results[2].holds("not a JSON object");
        results[3].holds("unknown field `where`").holds("`path`");
        assert_eq!(results[4], "content");
    }
}

#[test]
fn json_prints_every_event_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.script(&[("read", json!({"path": "missing"}))], "");
    let ran = sandbox.run(&["run", "--json", "task"]).exits(0);
    let events = ran.events();
    let types: Vec<_> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
    let first_turn = "turn_started reasoning turn_finished call_started call_finished";
    let expected = format!(
        "notice task_started {first_turn} turn_started reasoning text text turn_finished task_finished"
    );
    assert_eq!((types.join(" "), ran.stderr.as_str()), (expected, ""));
    assert_eq!((&events[6]["ok"], &events[6]["code"]), (&json!(false), &json!("NOT_FOUND")));
    let usage = json!({"input": 200, "cached": 120, "output": 20});
    assert_eq!(
        events[12],
        json!({"type": "task_finished", "outcome": "done", "text": "done", "turns": 2, "usage": usage})
    );
}

#[test]
fn json_gives_each_call_its_id_kind_and_details() {
    let sandbox = Sandbox::new();
    sandbox.script(&[("write", json!({"path": "a", "content": "x\n"})), shell("exit 3")], "");
    let events = sandbox.run(&["run", "--json", "--yes", "task"]).exits(0).events();
    let in_calls = events.iter().filter(|event| event["call"].is_u64());
    let seen = in_calls
        .map(|event| json!([event["call"], event["type"], event["kind"], event["details"]]));
    let file = json!({"type": "file", "path": "a", "diff": "@@ -0,0 +1 @@\n+x\n"});
    let expected = json!([
        [1, "call_started", "edit", null],
        [1, "file_changed", null, null],
        [1, "call_finished", null, [file]],
        [2, "call_started", "execute", null],
        [2, "call_finished", null, [{"type": "command", "exit_status": 3}]],
    ]);
    assert_eq!(seen.collect::<Value>(), expected);
}

#[test]
fn without_a_display_one_line_says_why_and_the_rest_works() {
    let sandbox = Sandbox::new();
    let model = sandbox.script(&[shell("echo hi")], "");
    let ran = sandbox.run(&["run", "--yes", "task"]).exits(0);
    ran.stderr
        .lines()
        .next()
        .unwrap()
        .holds("No app can be operated")
        .holds("DISPLAY")
        .holds("--offscreen");
    let request = &model.requests()[1];
    let tools: Vec<_> = request.body["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| &tool["function"]["name"])
        .collect();
    assert_eq!(
        tools,
        [
            "read",
            "write",
            "edit",
            "search",
            "shell",
            "job",
            "fetch",
            "look",
            "act",
            "screenshot",
            "script",
            "plan",
            "remember",
            "recall",
            "outcome",
            "agent"
        ]
    );
    assert_eq!(request.results, ["hi\n"]);
}

#[test]
fn slow_mode_pauses_and_the_pause_is_not_the_task_s_time() {
    let sandbox = Sandbox::new();
    sandbox.script(&[("search", json!({})), ("search", json!({}))], "[agent]\ntask_timeout = 5");
    let start = Instant::now();
    sandbox.run(&["run", "--slow-mode", "task"]).exits(0);
    assert!(start.elapsed() >= Duration::from_secs(6));
}

#[test]
fn each_limit_says_how_to_raise_it() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::deciding(|_| call(&[("search", json!({}))])).unwrap();
    sandbox.use_model(&model, "chat", "[agent]\nmax_iterations = 3");
    sandbox
        .run(&["run", "--yes", "task"])
        .exits(1)
        .stderr
        .holds("after 3 model calls")
        .holds("raise max_iterations");
    assert_eq!(model.requests().len(), 3);

    sandbox.script(&[shell("sleep 600")], "[agent]\ntask_timeout = 1");
    sandbox.run(&["run", "--yes", "task"]).exits(1).stderr.holds("raise task_timeout");
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_user_who_is_present_is_asked_whether_to_go_on() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::deciding(|_| call(&[("search", json!({}))])).unwrap();
    sandbox.use_model(&model, "chat", "[agent]\nmax_iterations = 2");
    let mut terminal = sandbox.at_terminal(&["run", "task"]);
    for (question, answer) in [("2 model calls. Go on?", "y"), ("4 model calls. Go on?", "n")] {
        terminal.exp_string(question).unwrap();
        terminal.send_line(answer).unwrap();
    }
    terminal.exp_eof().unwrap().holds("raise max_iterations");
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn ctrl_c_stops_the_model() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::playing([Turn::Hang]).unwrap();
    sandbox.use_model(&model, "responses", "");
    let child = sandbox.spawn(&["run", "--json", "task"]);
    assert!(eventually(|| model.requests().len() == 1));
    assert_eq!(
        Ran::after(Signal::INT, child).exits(130).events().pop().unwrap()["outcome"],
        "stopped"
    );
}

#[test]
fn ctrl_c_stops_the_tool_and_every_child() {
    for flags in [["run", "--yes", "task"].as_slice(), &["run", "--yes", "--offscreen", "task"]] {
        let sandbox = Sandbox::new();
        sandbox.script(
            &[shell("sleep 601 &"), shell("trap '' TERM INT; setsid sleep 602 & sleep 603")],
            "",
        );
        let child = sandbox.spawn(flags);
        assert!(eventually(|| sandbox
            .processes()
            .iter()
            .filter(|(_, line)| line.starts_with("sleep"))
            .count()
            == 3));
        Ran::after(Signal::INT, child).exits(130);
        sandbox.assert_nothing_is_left();
    }
}

#[test]
fn escape_sequences_from_the_model_do_not_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let model =
        ScriptedModel::playing([call(&[shell("ls\r\u{1b}[2K")]), say("\u{1b}]0;title\u{7}")])
            .unwrap();
    sandbox.use_model(&model, "chat", "");
    let mut terminal = sandbox.at_terminal(&["run", "--yes", "task"]);
    terminal.exp_eof().unwrap().holds(r"ls\r\u{1b}[2K").lacks("\u{1b}");
}
