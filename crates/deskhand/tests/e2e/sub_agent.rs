//! A sub-agent has a context of its own, and its parent's gate, limits and undo.

use crate::support::*;

fn agent(task: &str) -> Turn {
    call(&[("agent", json!({"task": task}))])
}

fn write(path: &str) -> (&'static str, Value) {
    ("write", json!({"path": path, "content": "new"}))
}

#[test]
fn only_its_summary_reaches_the_parent_and_its_changes_are_undone_with_the_task() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "a long text");
    let before = sandbox.state();
    let model = lenient_model([
        agent("Read a.txt, and make b.txt"),
        call(&[read("a.txt"), write("b.txt")]),
        agent("Pass it on"),
        say("It is about length."),
        call(&[write("a.txt"), ("outcome", json!({"finished": true}))]),
        say("done"),
    ]);
    sandbox.use_model(&model, "chat", "");
    let events = sandbox.run(&["run", "--yes", "--json", "the user's task"]).exits(0).events();
    let requests = model.requests();
    requests[1].text().holds("Read a.txt").lacks("the user's task");
    assert_eq!(requests[1].body["messages"][0], requests[0].body["messages"][0]);
    requests[3].results[2].holds("Do the task yourself");
    requests[5].text().lacks("a long text");
    assert_eq!(requests[5].results[0], "It is about length.");
    // The parent has not seen what the sub-agent read, so it may not replace it.
    assert_eq!([sandbox.read("a.txt"), sandbox.read("b.txt")], ["a long text", "new"]);
    let said: String = events.iter().filter_map(|event| event["delta"].as_str()).collect();
    said.lacks("length");
    assert_eq!(events.last().unwrap()["turns"], 6);
    sandbox.run(&["undo"]).exits(0);
    assert_eq!(sandbox.state(), before);
}

#[test]
fn what_the_gate_refuses_it_fails_the_task() {
    let sandbox = Sandbox::new();
    let model =
        lenient_model([agent("Make b.txt"), call(&[write("b.txt")]), say("Made."), say("done")]);
    sandbox.use_model(&model, "chat", "");
    sandbox.run(&["run", "task"]).exits(1).stderr.holds("its last `agent` failed");
    model.requests()[3].results[0].holds("did not finish").holds("`write`");
    assert!(!sandbox.has("b.txt"));
}

#[test]
fn its_turns_count_against_the_limit() {
    let sandbox = Sandbox::new();
    let search = |number| call(&[("search", json!({"pattern": format!("x{number}")}))]);
    let model = lenient_model([agent("Search")].into_iter().chain((0..9).map(search)));
    sandbox.use_model(&model, "chat", "[agent]\nmax_iterations = 4");
    sandbox.run(&["run", "task"]).exits(1).stderr.holds("after 4 model calls");
    assert_eq!(model.requests().len(), 4);
}
