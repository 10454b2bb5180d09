//! `doctor self` and `doctor app`.

use crate::support::*;

fn doctor(stage: &Stage, words: &[&str]) -> Ran {
    Ran::of(stage.on_desktop(DESKHAND).arg("doctor").args(words))
}

#[test]
fn the_self_test_passes_and_leaves_other_apps_and_runs_alone() {
    let stage = Stage::new();
    stage.data(&["launch", "mousepad"]);
    let windows = || stage.data(&["list-windows"]).to_string();
    let before = windows();
    let passed = doctor(&stage, &["self"]).exits(0).stdout;
    for check in ["read", "click", "set", "Chinese text", "dialog", "capture", "stop key"] {
        passed.holds(&format!("ok    {check}:"));
    }
    assert!(eventually(|| windows() == before), "{}", windows());

    let _running = stage.client();
    doctor(&stage, &["self"]).exits(0).stdout.holds("note  stop key: It was not pressed");
}

#[test]
fn the_self_test_fails_with_no_bus_or_no_input() {
    let stage = Stage::new();
    let mut no_bus = stage.on_desktop(DESKHAND);
    no_bus.args(["doctor", "self"]).env("AT_SPI_BUS_ADDRESS", "unix:path=no-such-bus");
    Ran::of(&mut no_bus).exits(1).stdout.holds("FAIL  read").holds("accessibility bus");

    stage.configure("[gui]\nreal_input = 'never'");
    doctor(&stage, &["self"]).exits(1).stdout.holds("ok    read").holds("FAIL  click");
}

#[test]
fn an_app_is_diagnosed_and_its_tree_is_saved_without_its_texts() {
    let stage = Stage::new();
    stage.write("CANARY.txt", "CANARY 薪水");
    stage.sh("mousepad CANARY.txt >/dev/null 2>&1 &");
    stage.data(&["wait", "--window", "CANARY"]);
    let save = ["app", "mousepad", "--save", "tree.json"];
    doctor(&stage, &save)
        .exits(0)
        .stdout
        .holds("accessibility tree has")
        .holds("replaced by a token");
    let saved = stage.read("tree.json");
    saved.holds(r#""role":"textfield""#).lacks("CANARY").lacks("薪水").lacks("File");
    doctor(&stage, &save).exits(2).stderr.holds("exists already");
    doctor(&stage, &["app", "nothing"]).exits(1).stderr.holds("Open now: mousepad");
}

#[test]
fn an_app_with_no_tree_gets_the_command_that_gives_it_one() {
    let stage = Stage::new();
    stage.sh("NO_AT_BRIDGE=1 mousepad >/dev/null 2>&1 &");
    stage.data(&["wait", "--window", "Mousepad"]);
    let said = doctor(&stage, &["app", "mousepad"]).exits(0).stdout;
    said.holds("so OCR reads it").holds("env -u NO_AT_BRIDGE");
}
