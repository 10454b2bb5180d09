//! MCP as a client, and as a server.

use base64::Engine;
use rustix::process::Signal;

use crate::support::*;

fn server(name: &str, script: &str) -> String {
    format!(
        "[[mcp.servers]]\nname = '{name}'\ncommand = 'sh'\nargs = ['-c', '''{script}''']\nenv = {{ GIVEN = '${{TEST_KEY}}' }}\n"
    )
}

#[test]
fn a_noisy_server_works_and_a_broken_one_is_left_out() {
    let sandbox = Sandbox::new();
    let noisy = server(
        "noisy",
        &format!("echo Welcome; echo; head -c 1000000 /dev/zero >&2; exec {}", everything()),
    );
    let settings =
        format!("vision = true\n{noisy}{}", server("broken", "echo no such database >&2; exit 3"));
    let calls = [
        ("noisy__echo", json!({"message": "你好"})),
        ("noisy__get-tiny-image", json!({})),
        ("noisy__get-sum", json!({"a": "x"})),
        ("noisy__toggle-simulated-logging", json!({})),
        ("noisy__get-env", json!({})),
    ];
    let model = sandbox.script(&calls, &settings);

    sandbox
        .run(&["run", "task"])
        .exits(0)
        .stderr
        .holds("broken is left out: it ended with exit status: 3")
        .holds("no such database");

    let Request { results, images, .. } = &model.requests()[1];
    assert_eq!((results[0].as_str(), *images), ("Echo: 你好", 1));
    results[2].holds("expected number");
    // Only this one is not marked read-only.
    results[3].holds("needs approval");
    results[4].holds(&format!("\"GIVEN\": \"{KEY}\""));
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_server_that_will_not_end_is_killed() {
    let stubborn = server(
        "stubborn",
        &format!("trap '' TERM HUP; setsid sleep 600 & {}; sleep 601", everything()),
    );
    for signal in [None, Some(Signal::TERM)] {
        let sandbox = Sandbox::new();
        let model =
            ScriptedModel::playing([if signal.is_some() { Turn::Hang } else { say("done") }])
                .unwrap();
        sandbox.use_model(&model, "chat", &stubborn);
        let child = sandbox.spawn(&["run", "task"]);
        assert!(eventually(|| model.requests().len() == 1));
        match signal {
            Some(signal) => Ran::after(signal, child).exits(130),
            None => Ran::from(child.wait_with_output().unwrap()).exits(0),
        };
        sandbox.assert_nothing_is_left();
    }
}

#[test]
fn the_desktop_tools_are_served_behind_the_gate() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(sandbox.command(&["mcp", "serve", "--offscreen"]));
    let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
    let names: Vec<_> = tools.as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["look", "act", "screenshot", "script"]);
    assert_eq!(tools[0]["annotations"]["readOnlyHint"], true);

    client.act(&["open = mousepad served.txt", "set textfield = 你好", "click File > Save"]);
    sandbox.await_file("served.txt", |text| text == "你好");
    client.fail(&["open = touch m"]).holds("--yes").holds("allow_commands");
    assert!(!sandbox.has("m"));

    let picture =
        client.request("tools/call", json!({"name": "screenshot", "arguments": {"app": "*"}}));
    let bytes = base64::engine::general_purpose::STANDARD
        .decode(picture["result"]["content"][1]["data"].as_str().unwrap());
    let picture = image::load_from_memory(&bytes.unwrap()).unwrap().to_rgb8();
    assert_eq!(picture.dimensions(), (1280, 800));
    assert!(picture.pixels().any(|pixel| pixel.0 == [255; 3]), "the editor's page shows");
    drop(client);
    sandbox.assert_nothing_is_left();
}

#[test]
fn deskhand_is_a_client_of_its_own_server() {
    let sandbox = Sandbox::new();
    let hands = server("hands", &format!("exec {DESKHAND} mcp serve --offscreen"));
    let (_, steps) = act("Write", &["open = mousepad lent.txt", "type = lent", "key = ctrl+s"]);
    sandbox.results(&["--yes"], &[("hands__act", steps)], &hands);
    assert_eq!(sandbox.read("lent.txt"), "lent");
    assert_eq!(sandbox.processes(), []);
}

#[test]
fn with_no_display_the_server_starts_and_says_why_it_has_no_tools() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(sandbox.command(&["mcp", "serve"]));
    client.greeting["instructions"].as_str().unwrap().holds("DISPLAY is not set");
    client.request("tools/call", json!({"name": "look"}))["error"]["message"]
        .as_str()
        .unwrap()
        .holds("DISPLAY is not set");
}
