//! `deskhand acp`, with the protocol's own client library.

use crate::support::*;

#[test]
fn an_editor_streams_approves_cancels_and_reloads() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "old\n");
    let edit = ("edit", json!({"path": "a.txt", "edits": [{"old": "old", "new": "新"}]}));
    let turns = [
        call(&[("plan", json!({"plan": "- [ ] Edit"})), edit, shell("touch refused")]),
        say("Edited it."),
        call(&[shell("sleep 600")]),
        Turn::Fail(401, "Bad key".into()),
    ];
    let model = ScriptedModel::playing(turns).unwrap();
    sandbox.use_model(&model, "chat", "[safety]\nallow_commands = ['sleep']");
    let heard = Ran::of(node(&sandbox, "editor.mjs").arg(DESKHAND)).exits(0).events();

    assert_eq!((sandbox.read("a.txt").as_str(), sandbox.has("refused")), ("新\n", false));
    model.requests()[0].text().holds("a.txt:\\nold");
    let of = |kind: &'static str| heard.iter().filter(move |one| one["sessionUpdate"] == kind);
    let diff = json!({"type": "diff", "path": sandbox.path("a.txt"), "oldText": "old\n", "newText": "新\n"});
    assert!(heard.iter().any(|one| one["toolCall"]["content"][0] == diff), "{heard:#?}");
    assert!(
        of("tool_call_update").any(|one| one["content"][0] == diff && one["status"] == "completed")
    );
    assert_eq!(
        of("agent_message_chunk").map(|one| &one["content"]["text"]).collect::<Vec<_>>(),
        ["Edite", "d it.", "Edited it."]
    );
    assert_eq!(of("plan").next().unwrap()["entries"][0]["content"], "Edit");
    assert_eq!(
        heard.iter().filter_map(|one| one["stopReason"].as_str()).collect::<Vec<_>>(),
        ["end_turn", "cancelled"]
    );
    heard.last().unwrap()["error"].as_str().unwrap().holds("Bad key");
    sandbox.assert_nothing_is_left();
}

#[test]
fn an_editor_is_offered_slash_commands_and_runs_them() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "old\n");
    let edit = ("edit", json!({"path": "a.txt", "edits": [{"old": "old", "new": "new"}]}));
    let model = ScriptedModel::playing([call(&[edit]), say("done"), say("done")]).unwrap();
    sandbox.use_model(&model, "chat", "");
    let prompts =
        ["Edit", "/diff", "/undo", "/memory Be brief", "/new is no command here", "/save"];
    let heard = Ran::of(node(&sandbox, "editor.mjs").arg(DESKHAND).args(prompts)).exits(0).events();

    let of = |kind: &'static str| heard.iter().filter(move |one| one["sessionUpdate"] == kind);
    let offered = of("available_commands_update").next().unwrap().to_string();
    offered.holds("\"undo\"").holds("[TEXT]").lacks("\"quit\"");
    let call = of("tool_call").next().unwrap();
    assert_eq!(call["kind"], "edit");
    assert!(heard.iter().any(|one| one["toolCall"]["toolCallId"] == call["toolCallId"]));
    let said: String =
        of("agent_message_chunk").filter_map(|one| one["content"]["text"].as_str()).collect();
    said.holds("-old\n+new").holds("Added to");
    assert_eq!(sandbox.read("a.txt"), "old\n");
    model.requests()[2].text().holds("Be brief").holds("/new is no command here").lacks("/diff");
    heard.last().unwrap()["error"].as_str().unwrap().holds("Usage: /save NAME");
}

#[test]
fn an_editor_is_offered_skills_modes_and_conversations() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".agents/skills/ship-it/SKILL.md",
        "---\ndescription: Make a release\n---\nTag it first.",
    );
    let write = ("write", json!({"path": "a.txt", "content": "new"}));
    let model =
        ScriptedModel::playing([call(&[shell("echo streamed"), write]), say("done")]).unwrap();
    sandbox.use_model(&model, "chat", "");
    let prompts = ["mode:plan", "/ship-it 1.2", "list"];
    let heard = Ran::of(node(&sandbox, "editor.mjs").arg(DESKHAND).args(prompts)).exits(0).events();

    let of = |kind: &'static str| heard.iter().filter(move |one| one["sessionUpdate"] == kind);
    of("available_commands_update")
        .next()
        .unwrap()
        .to_string()
        .holds("Make a release")
        .holds("\"review\"");
    let opened = heard.iter().find(|one| one["modes"].is_object()).unwrap();
    assert_eq!(opened["modes"]["currentModeId"], "ask");
    opened["modes"]["availableModes"].to_string().holds("\"auto\"").holds("\"plan\"");
    assert_eq!(of("current_mode_update").next_back().unwrap()["currentModeId"], "plan");
    assert!(!sandbox.has("a.txt"));
    model.requests()[1].text().holds("Tag it first.").holds("The mode is plan");
    let running = of("tool_call_update").next().unwrap();
    assert!(running["status"].is_null() && running.to_string().contains("streamed"), "{running}");
    let listed = &heard.last().unwrap()["sessions"][0];
    assert_eq!(listed["sessionId"], opened["sessionId"]);
    listed["title"].as_str().unwrap().holds("ship-it");
}
