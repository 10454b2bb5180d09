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
fn files_that_were_written_for_other_agents_are_read() {
    let sandbox = Sandbox::new();
    for (file, text) in [
        ("AGENTS.md", "Use tabs."),
        ("CLAUDE.md", "Use tabs."),
        (".claude/CLAUDE.md", "Sign each commit."),
        (".claude/skills/triage/SKILL.md", "---\ndescription: Sort the bugs\n---\n"),
        (".claude/commands/git/fix.md", "Fix bug $ARGUMENTS now."),
        (".claude/commands/deploy.md", "---\ndisable-model-invocation: true\n---\nDeploy it."),
        ("../home/.claude/commands/tidy.md", "# Tidy up\nSort the imports."),
    ] {
        sandbox.write(file, text);
    }
    let model = sandbox.script(&[("read", json!({"path": "~/.claude/commands/tidy.md"}))], "");

    sandbox.run(&["run", "task"]).exits(0);

    let request = model.requests().pop().unwrap();
    let system = request.body["messages"][0]["content"].as_str().unwrap();
    assert_eq!(system.matches("Use tabs.").count(), 1);
    system.holds("Sign each commit.").holds("Sort the bugs").holds("fix.md: Fix bug");
    system.holds("tidy.md: Tidy up").lacks("deploy");
    request.results[0].holds("Sort the imports.");
}

#[test]
fn a_subfolders_instructions_come_once_with_the_first_call_that_touches_it() {
    let sandbox = Sandbox::new();
    for folder in ["a", "a/b", "c", "d", "e", "denied", "node_modules/x"] {
        let name = if folder == "c" { "CLAUDE.md" } else { "AGENTS.md" };
        sandbox.write(&format!("{folder}/{name}"), format!("Rule of {folder}."));
        sandbox.write(&format!("{folder}/f.txt"), "text");
    }
    let read = |path: &str| ("read", json!({"path": path}));
    let calls = [
        read("a/b/f.txt"),
        read("a/f.txt"),
        ("write", json!({"path": "c/new/g.txt", "content": "new"})),
        shell("cat d/f.txt; seq 20000"),
        read("e/AGENTS.md"),
        read("denied/f.txt"),
        read("node_modules/x/f.txt"),
    ];
    let model = sandbox.script(&calls, "[safety]\ndeny_paths = ['denied/AGENTS.md']");

    sandbox.run(&["run", "--yes", "task"]).exits(0);

    let requests = model.requests();
    let (first, last) = (&requests[0], requests.last().unwrap());
    assert_eq!(first.body["messages"][0], last.body["messages"][0]);
    let rules_in = |result: &String| {
        let rules = result.lines().filter_map(|line| line.strip_prefix("Rule of "));
        rules.collect::<String>()
    };
    let given: Vec<_> = last.results.iter().map(rules_in).collect();
    assert_eq!(given, ["a.a/b.", "", "c.", "d.", "e.", "", ""]);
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
    let (sandbox, model) = (Sandbox::new(), lenient_model([say("done")]));
    sandbox.use_model(&model, "chat", "vision = true");
    sandbox.run(&["run", "--offscreen", "task"]).exits(0);
    let request = &model.requests()[0];
    assert!(
        request.tool_names().contains(&"screenshot") && request.text().len() <= 10_000,
        "{}",
        request.text().len()
    );
}
