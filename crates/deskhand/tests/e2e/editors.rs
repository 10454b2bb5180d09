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
