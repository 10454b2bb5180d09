//! The user's commands that run before and after a tool.

use crate::support::*;

fn hook(when: &str, tool: &str, command: &str) -> String {
    format!("[[hooks]]\nwhen = '{when}'\ntools = ['{tool}']\ncommand = '''{command}'''\n")
}

fn write(path: &str) -> (&'static str, Value) {
    ("write", json!({"path": path, "content": "small\n"}))
}

#[test]
fn a_hook_blocks_a_call_or_adds_to_its_result_and_undo_covers_it() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "old\n");
    let settings = [
        hook("before", "wr*", "if grep -q lock; then echo It is generated. >&2; exit 2; fi"),
        hook(
            "after",
            "write",
            "cat > call.json; echo new > notes.txt; echo Line 1 is short; exit 1",
        ),
    ];
    let calls = [write("a.lock"), write("a.txt"), shell("echo plain")];

    let results = sandbox.results(&["--yes"], &calls, &settings.concat());

    results[0].holds("POLICY_DENIED").holds("It is generated.").lacks("Line 1");
    assert!(!sandbox.has("a.lock"));
    results[1].holds("Line 1 is short");
    assert_eq!(results[2].trim(), "plain");
    let call: Value = serde_json::from_str(&sandbox.read("call.json")).unwrap();
    assert_eq!(
        json!([call["when"], call["tool"], call["arguments"], call["ok"]]),
        json!(["after", "write", calls[1].1, true])
    );
    assert_eq!(sandbox.read("notes.txt"), "new\n");
    sandbox.run(&["undo"]).exits(0);
    assert_eq!(sandbox.read("notes.txt"), "old\n");
    assert!(!sandbox.has("call.json") && !sandbox.has("a.txt"));
}

#[test]
fn a_hook_that_overruns_is_killed_and_blocks_the_call() {
    let sandbox = Sandbox::new();
    let settings = hook("before", "write", "sleep 500 & sleep 500") + "timeout = 1";

    sandbox.results(&["--yes"], &[write("a.txt")], &settings)[0].holds("killed after 1 s");

    assert!(!sandbox.has("a.txt"));
    assert!(eventually(|| sandbox.processes().is_empty()));
}

#[test]
fn a_projects_hooks_run_only_once_it_is_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".deskhand/config.toml",
        hook("after", "shell", "touch hooked; echo From the project"),
    );
    let own = hook("after", "shell", "echo From the user");
    let run = || sandbox.results(&["--yes"], &[shell("true")], &own).remove(0);

    run().holds("From the user");
    assert!(!sandbox.has("hooked"));

    sandbox.run(&["trust"]).exits(0).stdout.holds("touch hooked");
    run().holds("From the user").holds("From the project");
}

#[test]
fn hooks_hold_for_a_client_of_the_mcp_server() {
    let sandbox = Sandbox::new();
    sandbox.configure(&hook("before", "shell", "echo Not today; false"));
    let mut client = Client::start(sandbox.command(&["mcp", "serve", "--yes", "--tools", "code"]));

    client.call("shell", json!({"command": "touch ran"})).unwrap_err().holds("Not today");

    assert!(!sandbox.has("ran"));
}

#[test]
fn a_servers_tool_is_matched_by_its_own_name_however_it_is_called() {
    let sandbox = Sandbox::new();
    let settings =
        server("sums", &everything()) + &hook("before", "sums__get-sum", "echo No sums; false");
    let settings = format!("[tools]\nschema_bytes = 0\n{settings}");
    let call = ("tool_call", json!({"name": "sums__get-sum", "arguments": {"a": 1, "b": 2}}));

    sandbox.results(&["--yes"], &[call], &settings)[0].holds("No sums");
}
