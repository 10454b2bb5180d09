//! Each kind of limit, at each entry point.

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum EntryPoint {
    Agent,
    Script,
    Server,
    Bridge,
    Ui,
    Library,
}
use EntryPoint::{Agent, Bridge, Library, Script, Server, Ui};

const ENTRY_POINTS: [EntryPoint; 6] = [Agent, Script, Server, Bridge, Ui, Library];

/// All that `entry` says when it is to open these words.
fn open(stage: &Stage, entry: EntryPoint, settings: &str, words: &[&str]) -> String {
    let line = shlex::try_join(words.iter().copied()).unwrap();
    let made = act("Test", &[&format!("open = {line}")]);
    let model = stage.script(std::slice::from_ref(&made), settings);
    let (mut deskhand, arguments) = (stage.on_desktop(DESKHAND), made.1.to_string());
    let printed = |ran: Ran| ran.stdout + &ran.stderr;
    match entry {
        Agent => {
            Ran::of(deskhand.args(["run", "task"])).exits(1);
            model.requests()[1].results.concat()
        }
        Script => {
            stage.save_script("try", "", &[&format!("[open:{line}]")]);
            printed(stage.replay(&["try"]))
        }
        Server => {
            deskhand.args(["mcp", "serve"]);
            Client::start(deskhand).call("act", made.1).unwrap_or_else(|error| error)
        }
        Bridge => Listening::served(stage)
            .curl(
                "/tools/act",
                &["-H", &format!("Authorization: Bearer {KEY}"), "--json", &arguments],
            )
            .1
            .to_string(),
        Ui => printed(Ran::of(
            deskhand
                .args(["ui", "launch", words[0], "--no-attach"])
                .args(words[1..].iter().map(|word| format!("--arg={word}"))),
        )),
        Library => printed(Ran::of(
            stage
                .on_desktop(python())
                .arg(program_file("call.py"))
                .arg(library())
                .args(["act", &arguments]),
        )),
    }
}

#[test]
fn each_refusal_holds_at_each_entry_point_whatever_is_approved() {
    let stage = Stage::new();
    stage.write("private/a.txt", "x");
    std::os::unix::fs::symlink("private/a.txt", stage.path("link.txt")).unwrap();
    let limits: [(&str, &[&str], &str); 9] = [
        ("deny_paths = ['private']", &["mousepad", "link.txt"], "deny_paths"),
        ("only_paths = ['src']", &["mousepad", "link.txt"], "only_paths"),
        ("", &["mousepad", ".env"], "is protected"),
        ("", &["mousepad", "../deskhand/config.toml"], "is protected"),
        ("deny_commands = ['touch']", &["sh", "-c", "true; touch m"], "deny_commands"),
        ("deny_hosts = ['*.prod.example']", &["mousepad", "pg://db.prod.example/x"], "deny_hosts"),
        ("only_hosts = ['*.test.example']", &["mousepad", "pg://db.prod.example/x"], "only_hosts"),
        ("deny_apps = ['mouse*']", &["mousepad"], "deny_apps"),
        ("only_apps = ['xterm']", &["mousepad"], "only_apps"),
    ];
    for (entry, (rule, words, refusal)) in
        ENTRY_POINTS.into_iter().flat_map(|entry| limits.map(|limit| (entry, limit)))
    {
        let said = open(
            &stage,
            entry,
            &format!("[agent]\nconfirm_actions = false\n[safety]\n{rule}"),
            words,
        );
        assert!(said.contains(refusal), "{entry:?}, {rule}: {said}");
    }
    assert!(!stage.has("m") && stage.sh("wmctrl -l").is_empty());
}

#[test]
fn a_question_is_a_no_except_where_typing_the_call_is_the_approval() {
    let stage = Stage::new();
    for (entry, (rule, command)) in ENTRY_POINTS.into_iter().flat_map(|entry| {
        [
            ("", "touch m"),
            ("allow_commands = ['sh']\ndanger_words = ['test', 'step']", "touch m; false"),
        ]
        .map(|limit| (entry, limit))
    }) {
        stage.sh("rm -f m");
        // A script's intent is its step's words.
        if entry == Script && !rule.is_empty() {
            stage.save_script("try", "", &["Delete it. [open:sh -c 'touch m']"]);
            stage.replay(&["try"]).exits(1).stderr.holds("involve \"delete\"");
            continue;
        }
        let said = open(
            &stage,
            entry,
            &format!("[safety]\n{rule}"),
            &["sh", "-c", &format!("{command}; exit 1")],
        );
        let is_approved = [Ui, Library].contains(&entry);
        assert_eq!(
            (stage.has("m"), said.contains("needs approval")),
            (is_approved, !is_approved),
            "{entry:?}, {rule}: {said}"
        );
    }
}

#[test]
fn a_file_dialog_a_typed_address_and_a_terminal_are_judged() {
    let stage = Stage::new();
    stage.write("private/a.txt", "hidden");
    stage.configure("[safety]\ndeny_paths = ['private']\ndeny_hosts = ['prod.example']\ndeny_commands = ['rm']\nallow_commands = ['touch allowed']");
    let mut desktop = stage.unapproved_client();
    desktop.fail(&["open = mousepad", "type = host=prod.example"]).holds("deny_hosts");
    desktop
        .fail(&["key = ctrl+shift+s", "expect dialog", "set textfield \"Name\" = private/a.txt"])
        .holds("deny_paths");
    desktop.fail(&["clipboard = private/a.txt"]).holds("deny_paths");
    desktop.fail(&["key = ctrl+shift+y"]).holds("kept for the user");
    desktop.fail(&["key = shift+mod+y"]).holds("kept for the user");
    desktop.act(&["key = escape", "open = xterm"]);
    desktop.fail(&["type = touch m\n"]).holds("runs it as a command");
    for enter in ["key = enter", "type = \n", "type = touch allowed \rtouch m\n"] {
        desktop.fail(&[enter]).holds("runs it as a command");
    }
    desktop.fail(&["type = rm x\n"]).holds("deny_commands");
    desktop.act(&["type = touch allowed\n"]);
    assert!(eventually(|| stage.has("allowed")) && !stage.has("m"));
}

#[test]
fn in_a_browser_a_button_is_judged_however_it_is_reached() {
    let stage = Stage::new();
    let row = "<div role=group aria-label=Order style='width:9em'><button style='width:100%;height:9em'>Delete</button>No. 7</div>";
    let sent =
        open_page(&stage, &mut stage.client(), &format!("<input name=a aria-label=Note>{row}"));
    let mut desktop = stage.unapproved_client();
    for step in ["click group \"Order\"", "key textfield \"Note\" = tab space"] {
        desktop.fail(&["focus = Form", step]).holds("involve \"delete\"");
    }
    desktop.fail(&["set textfield \"Pasword\" = hunter2"]).lacks("hunter2");
    assert!(sent.try_recv().is_err());
}

#[test]
fn the_terminal_that_deskhand_runs_in_is_not_operated() {
    let stage = Stage::new();
    let model = stage.script(
        &[(
            "act",
            json!({"intent": "Approve", "app": "xterm", "steps": steps(&["key = y enter"])}),
        )],
        "",
    );
    stage.sh(&format!(
        "xterm -e sh -c 'until wmctrl -l | grep -q .; do sleep 0.05; done; {DESKHAND} run task'"
    ));
    model.requests()[1].results[0].holds("runs inside this app");
}

#[test]
fn paths_and_addresses_in_an_mcp_call_are_judged() {
    let sandbox = Sandbox::new();
    let echo = |message| ("everything__echo", json!({"message": message}));
    let settings = server("everything", &everything())
        + "[safety]\ndeny_paths = ['private']\nonly_hosts = ['*.test.example']";
    let results = sandbox.results(
        &["--yes"],
        &[
            echo("./x/../private/a"),
            echo("Server=prod;Database=x"),
            echo("https://a.test.example/"),
        ],
        &settings,
    );
    for (result, part) in results.iter().zip(["deny_paths", "only_hosts", "Echo: https"]) {
        result.holds(part);
    }
}
