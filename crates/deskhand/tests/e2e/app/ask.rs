//! Asking for a task in the window.

use crate::support::*;

#[test]
fn a_task_is_approved_watched_kept_undone_and_redone() {
    let stage = Stage::new();
    let calls = [
        note("note.txt", "你好"),
        ("write", json!({"path": "made.txt", "content": "made\n"})),
        shell("touch denied"),
    ];
    let answer = "I wrote **the note** in `note.txt`. <b id=planted>";
    let model = ScriptedModel::playing([call(&calls), say(answer)]).unwrap();
    stage.use_model(&model, "chat", "");
    let app = App::on(&stage);

    app.drive("ask.mjs", "does_a_task", &[]);
    assert_eq!(stage.read("note.txt"), "你好");
    assert!(!stage.has("denied") && stage.has("made.txt"));
    model.requests().pop().unwrap().text().holds("Use no commands").holds("And be brief");
    stage.read(&script_file("便条")).holds("[open:mousepad").holds("你好");
}

#[test]
fn a_task_outlasts_its_window_is_stopped_and_goes_on_after_a_restart() {
    let sandbox = Sandbox::new();
    let model = lenient_model([call(&[shell("touch started; sleep 600")]), say("Taken up again.")]);
    sandbox.use_model(&model, "chat", "[agent]\nconfirm_actions = false");
    let app = App::start(&sandbox);
    app.drive("ask.mjs", "starts_a_task", &[]);
    sandbox.await_file("started", |_| true);
    app.drive("ask.mjs", "stops_it", &[]);
    assert!(eventually(|| sandbox.processes().iter().all(|(_, line)| !line.contains("sleep"))));

    drop(app);
    App::start(&sandbox).drive("ask.mjs", "takes_it_up", &[]);
    model.requests().pop().unwrap().text().holds("Wait a while").holds("Half a thought");
}
