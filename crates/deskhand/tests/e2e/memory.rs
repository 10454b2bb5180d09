//! What a model is told from files, and what it keeps for later.

use crate::support::*;

#[test]
fn rules_skills_lessons_and_the_trace_reach_the_next_task() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "\u{feff}Indent with tabs.\r\n");
    sandbox.write(
        "../deskhand/skills/ship/SKILL.md",
        "---\r\ndescription: Make a release\r\n---\r\nTag it first.",
    );
    sandbox.write("../deskhand/prompts/system.md", "You are terse.");
    sandbox.results(
        &["--yes"],
        &[("remember", json!({"text": "Tests need\nTZ=UTC"})), shell("echo build $((6 * 7))")],
        "",
    );
    assert_eq!(sandbox.read(".deskhand/memory.md"), "- Tests need TZ=UTC\n");

    let model = sandbox.script(
        &[
            ("recall", json!({"query": "build 42"})),
            ("read", json!({"path": "../deskhand/skills/ship/SKILL.md"})),
        ],
        "",
    );
    sandbox.run(&["run", "again"]).exits(0);
    let request = model.requests().pop().unwrap();
    let system = request.body["messages"][0]["content"].as_str().unwrap();
    assert!(system.starts_with("You are terse."));
    system
        .holds("Indent with tabs.")
        .holds("TZ=UTC")
        .holds("Make a release")
        .lacks("Tag it first")
        .lacks("\r");
    request.results[0].holds("shell echo build");
    request.results[1].holds("Tag it first.");
    sandbox.run(&["trace", "--search", "build 42"]).exits(0).stdout.holds("shell echo build");
}

#[test]
fn notes_on_an_app_come_with_the_first_look_in_any_project() {
    let sandbox = Sandbox::new();
    sandbox.results(
        &["--yes"],
        &[("remember", json!({"app": "Mousepad", "text": "It autosaves"}))],
        "",
    );
    assert!(!sandbox.has(".deskhand"));
    let results = sandbox.results(
        &["--offscreen"],
        &[act("Open it", &["open = mousepad"]), ("look", json!({}))],
        "",
    );
    assert_eq!(results.concat().matches("It autosaves").count(), 1, "{results:?}");
}

#[test]
fn the_first_request_with_the_desktop_tools_is_small() {
    let (sandbox, model) = (Sandbox::new(), forgiving([say("done")]));
    sandbox.use_model(&model, "chat", "vision = true");
    sandbox.run(&["run", "--offscreen", "task"]).exits(0);
    let request = &model.requests()[0];
    assert!(
        request.tool_names().contains(&"screenshot") && request.text().len() <= 10_000,
        "{}",
        request.text().len()
    );
}
