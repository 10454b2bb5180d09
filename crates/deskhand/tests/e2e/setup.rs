//! `init`, `doctor`, the settings and the log.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[test]
fn init_writes_valid_settings_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&["--init"]).exits(0).stdout.holds("Created").lacks("Kept");
    assert!(
        ["scripts", "plugins", "prompts", "logs"]
            .iter()
            .all(|name| sandbox.path("../deskhand").join(name).is_dir())
    );
    assert_eq!(
        fs::metadata(sandbox.path("../deskhand/config.toml")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    sandbox.run(&["doctor", "settings"]).exits(0);

    sandbox.configure("# mine");
    sandbox.run(&["init"]).exits(0).stdout.lacks("Created");
    assert_eq!(sandbox.read("../deskhand/config.toml"), "# mine");
}

#[test]
fn without_deskhand_home_the_usual_folders_are_used() {
    let sandbox = Sandbox::new();
    Ran::of(sandbox.command(&["init"]).env_remove("DESKHAND_HOME")).exits(0);
    assert!(
        sandbox.has("../home/.config/deskhand/config.toml")
            && sandbox.has("../home/.local/share/deskhand/logs")
    );
}

#[test]
fn doctor_tries_each_part_and_gives_the_fix() {
    let sandbox = Sandbox::new();
    let model =
        ScriptedModel::playing([call(&[("ping", json!({}))]), Turn::Fail(401, "No".into())])
            .unwrap();
    let good = format!("[[mcp.servers]]\nname = 'good'\ncommand = '{}'\n", everything());
    sandbox.use_model(&model, "messages", &good);
    let healthy = sandbox.run(&["offscreen", "--", DESKHAND, "doctor"]).exits(0);
    healthy
        .stdout
        .holds("ok    desktop")
        .holds("ok    mcp good: 14 tools")
        .holds("(messages) called a tool");

    sandbox.use_model(&model, "chat", "[[mcp.servers]]\nname = 'bad'\ncommand = 'no-such-server'");
    let ill = sandbox.run(&["--doctor"]).exits(1);
    ill.stdout
        .holds("FAIL  desktop: there is no display")
        .holds("`no-such-server` was not found. Install it")
        .holds("Check api_key");
}

#[test]
fn a_wrong_setting_stops_everything_with_its_line() {
    let sandbox = Sandbox::new();
    for (settings, message) in [
        (
            "[agent]\n\ntask_timout = 9",
            "line 3: `task_timout` is not a setting here. Did you mean `task_timeout`?",
        ),
        (
            "[model.anthropic]\napi_key = '${NO_SUCH_KEY}'",
            "line 2: the variable NO_SUCH_KEY is not set",
        ),
        ("[model.anthropic]", "has no key. Set ANTHROPIC_API_KEY"),
        ("[model.mine]\nbase_url = 'localhost:8080'", "starts with http://"),
        ("[agent]\nmodel = 'lokal'", "there is no [model.lokal]"),
    ] {
        sandbox.configure(settings);
        sandbox.run(&["run", "task"]).exits(2).stderr.holds("config.toml").holds(message);
    }
    sandbox.run(&["run", " "]).exits(2).stderr.holds("the task is empty");
}

#[test]
fn the_log_holds_each_turn_and_call_and_never_a_key() {
    let sandbox = Sandbox::new();
    sandbox.write("key", format!("key={KEY}"));
    sandbox.results(&["--yes"], &[shell("cat key")], "");
    let log = sandbox.log();
    log.holds("cat key").holds("key=[secret]").lacks(KEY);
    assert_eq!(log.matches("turn_finished").count(), 2);
}
