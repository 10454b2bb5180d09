//! Installing and managing saved scripts.

use super::*;

const GREET: &str = "---\nname: greet\ndescription: Says hello\nparams:\n  who: { default: you }\n---\n## Steps\n1. Greet. [shell:echo hello {{who}} > greeting.txt]\n";

/// A URL that leads on to [`GREET`].
fn publish() -> String {
    let site = serve(|path| match path {
        "/greet.md" => ("200 OK", GREET.into()),
        _ => ("302 Found\r\nlocation: /greet.md", Vec::new()),
    });
    format!("{site}/latest")
}

#[test]
fn a_script_is_saved_listed_shown_and_deleted() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.md", GREET);
    sandbox.write(".deskhand/scripts/build.md", "## Steps\n1. [shell:make]");
    sandbox.run(&["script", "save", "问候", "mine.md"]).exits(0);
    assert_eq!(
        sandbox.run(&["script", "list"]).exits(0).stdout,
        "build\n问候 (who=\"you\"): Says hello\n"
    );
    assert_eq!(sandbox.run(&["script", "show", "问候"]).exits(0).stdout, GREET);

    sandbox.write("mine.md", "## Steps\n1. [shell:true]");
    sandbox.run(&["script", "save", "问候", "mine.md"]).exits(0).stdout.holds("问候.md.bak");
    assert_eq!(sandbox.read("../deskhand/scripts/问候.md.bak"), GREET);

    sandbox.configure("");
    for command in [
        ["save", "../config", "mine.md"].as_slice(),
        &["delete", "../../work/mine"],
        &["record", "/tmp/x"],
    ] {
        sandbox
            .run(&[&["script"], command].concat())
            .exits(2)
            .stderr
            .holds("cannot be a script's name");
    }
    sandbox.run(&["script", "delete", "问候"]).exits(0);
    sandbox
        .run(&["script", "run", "问候"])
        .exits(2)
        .stderr
        .holds("No script is called 问候. The nearest: build.");
    assert!(sandbox.has("mine.md"));
}

#[test]
fn install_shows_the_script_and_asks() {
    let (sandbox, url) = (Sandbox::new(), publish());
    sandbox.run(&["script", "install", &url]).exits(1).stdout.holds("echo hello");
    assert!(!sandbox.has(&script_file("greet")));

    sandbox.write(&script_file("greet"), "mine");
    for (answer, ending, stored) in [("n", "Nothing was saved", "mine"), ("y", "Saved", GREET)] {
        let mut terminal = sandbox.at_terminal(&["script", "install", &url]);
        terminal.exp_string("[n] no").unwrap().holds("Replace ").holds("echo hello");
        terminal.send_line(answer).unwrap();
        terminal.exp_string(ending).unwrap();
        assert_eq!(sandbox.read(&script_file("greet")), stored);
    }

    sandbox.configure("[safety]\ndeny_hosts = ['127.0.0.1']");
    sandbox.run(&["script", "install", "--yes", &url]).exits(1).stderr.holds("deny_hosts");
}

#[test]
fn the_agent_knows_the_scripts_and_runs_one() {
    let sandbox = Sandbox::new();
    sandbox.write(&script_file("greet"), GREET);
    let model = sandbox
        .script(&[("script", json!({"action": "run", "name": "greet", "params": {"who": 7}}))], "");

    assert_eq!(sandbox.run(&["run", "--yes", "Greet 7"]).exits(0).stdout, "done\n");

    assert_eq!(sandbox.read("greeting.txt"), "hello 7\n");
    model.requests()[0].body["messages"][0]
        .to_string()
        .holds("greet (who=\\\"you\\\"): Says hello");
}

#[test]
fn over_mcp_a_script_s_command_needs_approval() {
    let sandbox = Sandbox::new();
    sandbox.write(&script_file("greet"), GREET);
    let mut client = Client::start(sandbox.command(&["mcp", "serve"]));
    client
        .call("script", json!({"action": "run", "name": "greet"}))
        .unwrap_err()
        .holds("POLICY_DENIED")
        .holds("allow_commands");
    assert!(!sandbox.has("greeting.txt"));
}
