//! What an earlier release stored opens whole. `tests/released/README.md` says how the files were made.

use crate::support::*;

const SESSION: &str = "run-1798774742281-8614-0";

/// The user of b84066b, moved to a new place.
fn restored() -> Stage {
    let stage = Stage::new();
    let stored = repository().join("crates/deskhand/tests/released/b84066b");
    let root = stage.path("").canonicalize().unwrap();
    let key = deskhand_toolbox::fingerprint(root.as_os_str().as_encoded_bytes());
    stage.sh(&format!(
        "cp -r '{}'/. ..; chmod -R u=rwX,go=rX .; cd ../deskhand; mv projects/work projects/{key}
        sed -i 's|/srv/work|{}|g' conversations/* traces/*/events.jsonl",
        stored.display(),
        root.display()
    ));
    stage
}

#[test]
fn all_that_b84066b_stored_is_found_whole() {
    let stage = restored();
    let model = lenient_model([
        call(&[shell("uname"), shell("true"), ("read", json!({"path": "private"}))]),
        say("done"),
    ]);
    let run = |args: &[&str]| Ran::of(stage.command(args).env("MODEL_URL", model.url()));

    let (silent, first) =
        (std::net::TcpListener::bind("127.0.0.1:28431").unwrap(), lenient_model([say("done")]));
    Ran::of(stage.command(&["run", "task"]).env("MODEL_URL", first.url())).exits(0);
    assert!(
        first.requests()[0].tool_names().contains(&"bank__whoami"),
        "its offer is known before it answers"
    );
    drop(silent);

    let login: Value = serde_json::from_str(&stage.sh("cat ../deskhand/mcp/login-*.json")).unwrap();
    let refresh_token = login["credentials"]["token_response"]["refresh_token"].as_str().unwrap();
    let bank = Listening::start(
        stage
            .program(python())
            .current_dir(stage.path("../home"))
            .arg(program_file("guarded_server.py"))
            .args(["28431", refresh_token]),
    );
    run(&["mcp", "call", "bank", "whoami"]).exits(0).stdout.holds("the user");
    drop(bank);

    run(&["history"]).exits(0).stdout.holds("Revise the notes").holds("Revise them again");
    run(&["trace", "7047"]).exits(0).stdout.holds("+second draft").holds("the user");
    run(&["script", "run", "greet", "--data", "rows.csv", "--yes"]).exits(0);
    assert_eq!(stage.read("greeted.txt"), "Ann\n李四\n", "no row is entered twice");

    run(&["undo", "--yes"]).exits(0).stdout.holds("Revise them again");
    assert_eq!(stage.read("notes.txt"), "second draft\n");
    run(&["undo"]).exits(0).stdout.holds("Revise the notes");
    assert_eq!(stage.sh("test ! -e made.txt; cat notes.txt old/list.txt"), "first draft\n一二三\n");
    run(&["redo"]).exits(0);
    assert_eq!(stage.sh("cat notes.txt made.txt"), "second draft\nnew\n");

    run(&["run", "--resume", "7047", "Go on"]).exits(0);
    let request = model.requests().pop().unwrap();
    request.text().holds("Revise the notes").holds("rm -r old");
    let [.., by_rule, by_trust, by_settings] = &request.results[..] else {
        panic!("{:?}", request.results)
    };
    by_rule.holds("Linux");
    by_trust.holds("exit status 0");
    by_settings.holds("deny_paths");

    stage.data(&["session", "list"]).to_string().holds("kept");
    let clicked = stage.ui(&["--session", SESSION, "click", "@sw7yur8d9hx:e1"]);
    assert_eq!(
        clicked["error"]["code"], "STALE_REF",
        "the ref is known, and its app has gone: {clicked}"
    );
}
