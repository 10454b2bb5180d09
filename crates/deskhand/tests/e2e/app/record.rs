//! Recording a job in Deskhand's window.

use std::thread::scope;

use crate::support::*;

#[test]
fn a_job_recorded_in_homebank_has_pictures_and_stores_other_rows() {
    let stage = Stage::new();
    stage.write("books.xhb", EMPTY_HOMEBANK_FILE);
    let mut desktop = stage.client();
    desktop.act(&["open = homebank books.xhb"]);
    let app = App::with(|program| {
        let mut command = stage.on_desktop(program);
        command.env("DESKHAND_LOG", "debug");
        command
    });

    let (node, address) = (stage.on_desktop("node"), &app.address);
    let script = scope(|threads| {
        threads.spawn(|| drive(node, "record.mjs", &[address, "records", "记 账"]));
        stage.await_file("recording.txt", |text| !text.is_empty());
        let mut user = Recording::in_window(&stage, &mut desktop, "记 账");
        user.click("button \"Add\"").see(&["expect dialog \"Add transaction\""]);
        user.click("incrementor \"Amount\"").press("ctrl+a").write("21.50");
        user.click("textfield \"Payee\"").write("Ann");
        user.click("incrementor \"Amount\"").press("ctrl+a").write("12.50");
        user.click("button \"Add\"").click("button \"Close\"").see(&["expect_gone dialog"]);
        user.click("button \"Save\"");
        user.stop()
    });

    script.holds("[commit]").holds("![](<记 账.files/step-").lacks("coord=").lacks("amount_2");
    // HomeBank gave the expense its minus, so a table need not.
    stage.replay(&["记 账", "amount=3.25", "payee=张三"]).exits(0);
    let saved = stage.await_file("books.xhb", |saved| saved.matches("<ope ").count() == 2);
    saved.holds("amount=\"-12.5\"").holds("amount=\"-3.25\"").holds("name=\"张三\"");
    assert!(!stage.path(&script_file("记 账 unfinished 1")).exists());

    // The first click would hit the form's own Add, and store an empty transaction.
    desktop.act(&["click button \"Add\"", "expect dialog \"Add transaction\""]);
    let refused = stage.replay(&["记 账", "amount=1", "payee=Bo"]).exits(1);
    refused.stderr.holds("\"Add transaction\", which is open already, so nothing was sent");
}

#[test]
fn a_recording_outlasts_a_closed_window_and_a_kill() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    desktop.act(&["open = mousepad"]);
    let mut app = App::on(&stage);
    let record = |name: &str, key: &str| {
        let (node, address) = (stage.on_desktop("node"), &app.address);
        scope(|threads| {
            threads.spawn(|| drive(node, "record.mjs", &[address, "leaves_a_recording", name]));
            stage.await_file(&format!("{name}.txt"), |text| !text.is_empty());
            stage.sh(&format!("xdotool key {key}"));
        });
    };

    record("closed", "ctrl+f");
    // The recording has ended once the client is the only live run.
    assert!(eventually(|| stage.path("../deskhand/live").read_dir().unwrap().count() == 1));
    stage.read(&script_file("closed unfinished 1")).holds("[key:ctrl+f]");

    record("killed", "ctrl+t");
    stage.await_file(&script_file("killed unfinished 1"), |text| text.contains("[key:ctrl+t]"));
    app.child.kill().unwrap();

    stage.run(&["script", "check", "closed unfinished 1", "killed unfinished 1"]).exits(0);
}

#[test]
fn on_wayland_a_private_desktop_opens_in_a_window() {
    let stage = Stage::new();
    let app = App::with(|program| {
        let mut command = stage.on_desktop(program);
        // The stage stands for Xwayland, which is all that the private desktop uses.
        command.envs((program == DESKHAND).then_some(("WAYLAND_DISPLAY", "absent")));
        command
    });

    app.drive("record.mjs", "opens_the_private_desktop", &[]);

    stage.sh("xdotool search --sync --class Xephyr");
    let running = stage.await_file("../deskhand/app/shown/address", |text| !text.is_empty());
    let running: Value = serde_json::from_str(&running).unwrap();
    let address = running["address"].as_str().unwrap();
    // That window shows a Deskhand window, which takes approvals.
    stage.write("press.md", "## Steps\n1. [focus:Xephyr] [key:enter]");
    stage.replay(&["press.md", "--yes"]).exits(1).stderr.holds("Deskhand's own window");
    drive(stage.program("node"), "record.mjs", &[address, "quits_the_private_desktop"]);
    let has_ended = || stage.processes().iter().all(|(_, line)| !line.starts_with("Xephyr"));
    assert!(eventually(has_ended));
}
