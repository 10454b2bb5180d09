//! Models, MCP servers and secrets in the window.

use crate::support::*;

const SETTINGS: &str = "../deskhand/config.toml";

#[test]
fn a_model_is_added_only_once_it_works() {
    let sandbox = Sandbox::new();
    let ping = || call(&[("ping", json!({}))]);
    let refusal = Turn::Fail(401, "No key is called sk-wrong-0123456789".into());
    let model = lenient_model([refusal, ping(), ping(), say("Hello from the model.")]);
    let app = App::start(&sandbox);
    app.drive("settings.mjs", "adds_a_model", &[&model.url(), KEY]);
    sandbox.read(SETTINGS).holds(KEY).holds("model = \"custom\"").lacks("sk-wrong");
    sandbox.read("../deskhand/app/drafts.json").lacks("sk-");

    app.drive("settings.mjs", "removes_the_model", &[]);
    sandbox.read(SETTINGS).lacks("custom").holds("# deny_paths");
    sandbox.run(&["doctor", "settings"]).exits(0);
}

#[test]
fn servers_and_secrets_are_kept_and_no_value_comes_back() {
    const PASSWORD: &str = "pa${ss}-0123456789";
    let sandbox = Sandbox::new();
    sandbox.configure("# Mine.\n");
    let app = App::start(&sandbox);
    app.drive("settings.mjs", "adds_servers_and_secrets", &[&everything(), PASSWORD]);

    let settings = sandbox.read(SETTINGS);
    settings.holds("# Mine.").holds("[secrets.\"财务\"]").holds("ledger*").lacks("missing");
    settings.lacks("[secrets.old]");
    sandbox.run(&["mcp", "list"]).exits(0).stdout.holds("everything: ready");
    sandbox.write("leak.txt", PASSWORD);
    let model = ScriptedModel::playing([call(&[read("leak.txt")]), say("done")]).unwrap();
    sandbox.use_model(&model, "chat", &settings);
    sandbox.run(&["run", "task"]).exits(0);
    model.requests().pop().unwrap().results[0].holds("[secret]").lacks("0123456789");
}
