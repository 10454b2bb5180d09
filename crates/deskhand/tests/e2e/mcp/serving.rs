//! `deskhand mcp serve`.

use std::io::Write;
use std::net::TcpStream;

use crate::support::*;

pub fn tool_names(client: &mut Client) -> Vec<String> {
    let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
    tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[test]
fn the_desktop_tools_are_served_behind_the_gate() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(sandbox.command(&["mcp", "serve", "--offscreen"]));
    assert_eq!(tool_names(&mut client), ["look", "act", "screenshot", "script"]);
    let list = client.request("tools/list", json!({}))["result"].take();
    assert!(list.to_string().len() <= 6000, "{}", list.to_string().len());
    assert_eq!(list["tools"][0]["annotations"]["readOnlyHint"], true);

    client.call("act", note("served.txt", "你好").1).unwrap();
    sandbox.await_file("served.txt", |text| text == "你好");
    client.fail(&["open = touch m"]).holds("--yes").holds("allow_commands").holds("elicitation");
    assert!(!sandbox.has("m"));

    let picture = client.picture("screenshot", json!({"app": "*"})).1.unwrap();
    assert_eq!(picture.dimensions(), (1280, 800));
    assert!(picture.pixels().any(|pixel| pixel.0 == [255; 3]), "the editor's page shows");
    drop(client);
    sandbox.assert_nothing_is_left();
}

#[test]
fn with_no_display_and_no_browser_the_server_starts_and_says_why_it_has_no_tools() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["mcp", "serve"]);
    command.env("PATH", sandbox.path(""));
    let mut client = Client::start(command);
    client.greeting["instructions"]
        .as_str()
        .unwrap()
        .holds("DISPLAY is not set")
        .holds("no Chrome");
    client.request("tools/call", json!({"name": "look"}))["error"]["message"]
        .as_str()
        .unwrap()
        .holds("DISPLAY is not set");
}

#[test]
fn the_code_tools_run_unasked_within_the_rules() {
    let sandbox = Sandbox::new();
    sandbox.configure("[safety]\ndeny_paths = ['secret']\n[tools]\ndisabled = ['edit']");
    let mut client = Client::start(sandbox.command(&["mcp", "serve", "--tools", "code,read,look"]));
    assert_eq!(tool_names(&mut client)[..4], ["read", "write", "search", "shell"]);
    client.call("write", json!({"path": "a", "content": "1"})).unwrap();
    client.call("shell", shell("cp a b").1).unwrap();
    client
        .call("write", json!({"path": "secret", "content": "1"}))
        .unwrap_err()
        .holds("deny_paths");
    assert_eq!((sandbox.read("b").as_str(), sandbox.has("secret")), ("1", false));
    sandbox
        .run(&["mcp", "serve", "--tools", "desktop,automate"])
        .exits(2)
        .stderr
        .holds("cannot be combined");
    sandbox.run(&["mcp", "serve", "--tools", "lok"]).exits(2).stderr.holds("`lok` is no tool");
}

#[test]
fn a_script_is_a_tool_of_its_own() {
    let stage = Stage::new();
    stage.write(
        &script_file("save_note"),
        std::fs::read(repository().join("examples/save_note.md")).unwrap(),
    );
    let mut client = stage.client_of(&["mcp", "serve", "--tools", "script:save_note"]);
    let schema =
        client.request("tools/list", json!({}))["result"]["tools"][0]["inputSchema"].take();
    assert_eq!(
        (&schema["required"], &schema["properties"]["path"]["default"]),
        (&json!(["text"]), &json!("note.txt"))
    );
    client.call("save_note", json!({})).unwrap_err().holds("text");
    client.call("save_note", json!({"text": "[key:ctrl+q] 订单"})).unwrap();
    stage.await_file("note.txt", |text| text == "[key:ctrl+q] 订单");
}

#[test]
fn the_python_client_writes_a_note_and_answers_a_question_in_mid_batch() {
    for (mode, revision) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let stage = Stage::new();
        let asks = act(
            "Add to it",
            &[
                "key = ctrl+end",
                "type = !",
                "key = shift+ctrl+home shift+right",
                "click Edit > Delete S*",
                "key = ctrl+s",
            ],
        );
        let calls = json!([note("note.txt", "你好"), asks, ("screenshot", json!({}))]).to_string();
        let ran = Ran::of(stage.on_desktop(python()).args([
            &program_file("sdk_client.py"),
            mode,
            DESKHAND,
            &calls,
        ]))
        .exits(0);
        ran.stdout
            .holds(revision)
            .holds("progress: 2. ")
            .holds("asked: Run steps in")
            .holds("['text', 'image'] worked")
            .lacks("failed");
        assert_eq!(ran.stdout.matches("type \"!\"").count(), 1, "{}", ran.stdout);
        stage.await_file("note.txt", |text| text == "你");
    }
}

#[test]
fn the_typescript_client_writes_a_note_over_http() {
    let stage = Stage::new();
    let served = Listening::served(&stage);
    let calls = json!([note("note.txt", "你好")]).to_string();
    Ran::of(node(&stage, "sdk_client.mjs").args([&served.url("/mcp"), KEY, &calls]))
        .exits(0)
        .stdout
        .holds("worked");
    stage.await_file("note.txt", |text| text == "你好");
}

#[test]
fn a_client_does_not_act_in_the_app_that_another_has_looked_at() {
    let stage = Stage::new();
    let served = Listening::served(&stage);
    let token = format!("Authorization: Bearer {KEY}");
    let post = |call: (&str, Value)| {
        let flags =
            ["-H", &token, "-H", "Content-Type: application/json", "-d", &call.1.to_string()];
        assert_eq!(served.curl("/tools/act", &flags).0, 200);
    };
    post(act("Begin", &["open = mousepad"]));
    let other = json!([act("Begin", &["open = calculator"])]).to_string();
    Ran::of(node(&stage, "sdk_client.mjs").args([&served.url("/mcp"), KEY, &other]))
        .stdout
        .holds("worked");

    post(act(
        "Write",
        &["set textfield = mine", "key = ctrl+s", "set Name = own.txt", "key = enter"],
    ));
    stage.await_file("own.txt", |text| text == "mine");
}

#[test]
fn programs_with_no_session_are_kept_apart_while_they_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "old");
    let mut serve = sandbox.command(&["mcp", "serve", "--http", "0", "--tools", "code,script"]);
    let served = Listening::start(serve.env("DESKHAND_TOKEN", KEY));
    let (token, json) = (format!("Authorization: Bearer {KEY}"), "Content-Type: application/json");
    let by_curl = |(tool, arguments): (&str, Value)| {
        let flags = ["-H", &token, "-H", json, "-d", &arguments.to_string()];
        served.curl(&format!("/tools/{tool}"), &flags).1.to_string()
    };
    let by_this_process = |(tool, arguments): (&str, Value)| {
        let (address, body) = (format!("127.0.0.1:{}", served.port), arguments.to_string());
        let mut stream = TcpStream::connect(&address).unwrap();
        let head =
            format!("Host: {address}\r\n{token}\r\n{json}\r\nContent-Length: {}", body.len());
        write!(stream, "POST /tools/{tool} HTTP/1.0\r\n{head}\r\n\r\n{body}").unwrap();
        std::io::read_to_string(stream).unwrap()
    };
    let (read, write) = (json!({"path": "a"}), json!({"path": "a", "content": "new"}));
    let save = json!({"action": "save", "name": "mine"});

    by_this_process(("read", read.clone())).holds("old");
    by_curl(("write", write.clone())).holds("\"ok\":false");
    by_curl(("read", read));
    by_curl(("write", write));
    assert_eq!(sandbox.read("a"), "new");
    by_curl(("shell", json!({"command": "touch b"})));
    by_this_process(("script", save.clone())).holds("nothing to save");
    by_curl(("script", save)).holds("touch b");
}

#[test]
fn curl_is_enough_and_web_pages_are_turned_away() {
    let stage = Stage::new();
    let served = Listening::served(&stage);
    let (token, json, body) = (
        &format!("Authorization: Bearer {KEY}"),
        "Content-Type: application/json",
        &note("note.txt", "curl").1.to_string(),
    );
    for path in ["/tools/act", "/mcp"] {
        let status = |headers: &[&str]| {
            served
                .curl(
                    path,
                    &[
                        &headers.iter().flat_map(|header| ["-H", header]).collect::<Vec<_>>()[..],
                        &["-d", body],
                    ]
                    .concat(),
                )
                .0
        };
        assert_eq!(status(&[json]), 401);
        assert_eq!(status(&[json, "Authorization: Bearer wrong"]), 401);
        assert_eq!(status(&[json, token, "Host: pages.test.example"]), 403);
        assert_eq!(status(&[json, token, "Origin: http://localhost:1"]), 403);
        assert_eq!(status(&["Content-Type: text/plain", token]), 415);
        assert_eq!(
            served.curl(path, &["-H", "Connection: Upgrade", "-H", "Upgrade: websocket"]).0,
            401
        );
    }
    let post = |tool: &str, body: &str| {
        served.curl(&format!("/tools/{tool}"), &["-H", token, "-H", json, "-d", body])
    };
    post("look", "{}").1["text"].as_str().unwrap().lacks("Mousepad");

    assert_eq!(post("act", body).0, 200);
    stage.await_file("note.txt", |text| text == "curl");
    let (status, failure) = post("act", &act("Test", &["click button \"Nothing\""]).1.to_string());
    assert_eq!(
        (status, &failure["code"], &failure["delivery"]),
        (422, &json!("ELEMENT_NOT_FOUND"), &json!("not_delivered"))
    );
    assert_eq!(
        [
            post("look", "{").0,
            post("none", "{}").0,
            post("act", &act("Test", &["open = touch m"]).1.to_string()).0
        ],
        [400, 404, 403]
    );
    let described = served.curl("/openapi.json", &["-H", token]).1;
    assert_eq!(
        described["paths"]["/tools/act"]["post"]["requestBody"]["content"]["application/json"]["schema"]
            ["required"],
        json!(["intent", "steps"])
    );
}

#[test]
fn two_servers_never_interleave_their_typing() {
    let stage = Stage::new();
    stage.configure("[gui]\ntyping_speed_wpm = 2000");
    let texts = ["a", "b"].map(|letter| letter.repeat(100));
    let clients = ["mousepad a.txt", "xterm -e sh -c 'head -1 > b.txt'"].map(|app| {
        let mut client = stage.client();
        client.act(&[&format!("open = {app}")]);
        client
    });
    std::thread::scope(|scope| {
        for ((mut client, text), key) in clients.into_iter().zip(&texts).zip(["ctrl+s", "enter"]) {
            scope.spawn(move || client.act(&[&format!("type = {text}"), &format!("key = {key}")]));
        }
    });
    stage.await_file("a.txt", |text| text == texts[0]);
    stage.await_file("b.txt", |text| text.trim() == texts[1]);
}
