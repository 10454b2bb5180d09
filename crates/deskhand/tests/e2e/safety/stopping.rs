//! The stop key and the corner; and what is drawn on the desktop.

use std::process::{Child, Stdio};

use crate::support::*;

const STOP_KEY: &str = "xdotool key ctrl+shift+q";

fn start(stage: &Stage, args: &[&str]) -> Child {
    stage
        .on_desktop(DESKHAND)
        .args(args)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn stopped(child: Child) -> Ran {
    Ran::from(child.wait_with_output().unwrap()).exits(130)
}

fn overlays(stage: &Stage) -> usize {
    stage.sh("xdotool search --onlyvisible --classname deskhand-overlay || true").lines().count()
}

#[test]
fn one_press_stops_a_task_a_replay_and_a_served_call() {
    let stage = Stage::new();
    let model = lenient_model([call(&[shell("touch task; sleep 600")]), say("resumed")]);
    stage.use_model(&model, "chat", "");
    stage.save_script("slow", "", &["[shell:touch replay] [wait:600]"]);
    let children = [
        start(&stage, &["run", "--yes", "task"]),
        start(&stage, &["script", "run", "--yes", "slow"]),
    ];
    let mut client = stage.client();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            assert!(eventually(|| stage.has("task")
                && stage.has("replay")
                && stage.log().contains("599")));
            stage.sh(STOP_KEY);
        });
        client.fail(&["wait = 599"]).holds("STOPPED");
    });
    client.fail(&["open = mousepad"]).holds("STOPPED");
    let [task, _] = children.map(stopped);
    assert!(
        stage
            .processes()
            .iter()
            .all(|(_, line)| !line.contains("sleep 600") && !line.contains("mousepad"))
    );
    task.stderr.holds("--resume");
    stage.run(&["run", "--resume", "last"]).exits(0).stdout.holds("resumed");
}

#[test]
fn typing_and_a_drag_stop_midway_and_hold_nothing() {
    let stage = Stage::new();
    open_tk(
        &stage,
        &mut stage.client(),
        "pack [text .t]; focus .t; bind .t <Key> {close [open typing w]}; bind .t <B1-Motion> {close [open dragging w]}",
    );
    stage.configure("[gui]\ntyping_speed_wpm = 100");
    stage.save_script("type", "", &[&format!("[type:{}]", "A".repeat(2000))]);
    let typing = start(&stage, &["script", "run", "type"]);
    assert!(eventually(|| stage.has("typing")));
    stage.sh("xdotool mousemove 0 0");
    stopped(typing);
    assert_eq!(stage.held(), "");

    let drag = start(
        &stage,
        &[
            "ui",
            "--headed",
            "drag",
            "--from-xy",
            "600,400",
            "--to-xy",
            "700,400",
            "--duration",
            "20000",
        ],
    );
    assert!(eventually(|| stage.has("dragging")));
    stage.sh(STOP_KEY);
    stopped(drag).stdout.holds("STOPPED");
    assert_eq!(stage.held(), "");
    stage.data(&["--headed", "mouse-move", "--xy", "0,0"]);
    stage.sh("xdotool getmouselocation").holds("x:1 y:0");
}

#[test]
fn the_corner_follows_a_screen_that_shrinks() {
    let stage = Stage::new();
    open_tk(
        &stage,
        &mut stage.client(),
        "pack [text .t]; focus .t; bind .t <Key> {close [open typed w]}",
    );
    stage.save_script("slow", "", &["[type:A] [wait:600]"]);
    let mut script = start(&stage, &["script", "run", "slow"]);
    // A step that is still reading the screen would fail as that shrinks.
    assert!(eventually(|| stage.has("typed") && stage.log().contains("[wait:600]")));
    stage.sh("xrandr --newmode small 0 800 0 0 0 600 0 0 0 && xrandr --addmode screen small && xrandr -s 800x600");
    assert!(eventually(|| {
        stage.sh("xdotool mousemove_relative -- -9 -9 mousemove_relative 2000 2000");
        script.try_wait().unwrap().is_some()
    }));
    stopped(script);
}

#[test]
fn the_key_on_the_user_s_desktop_stops_work_on_a_private_one() {
    let stage = Stage::new();
    stage.script(&[shell("touch started; sleep 600")], "");
    let task = stage
        .on_desktop(DESKHAND)
        .env_remove("DESKHAND_OFFSCREEN")
        .args(["run", "--yes", "--offscreen", "task"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(eventually(|| stage.has("started")));
    stage.sh(STOP_KEY);
    stopped(task).stderr.holds("--resume");
}

#[test]
fn a_question_in_an_open_menu_is_answered_by_a_key() {
    let stage = Stage::new();
    stage.write("note.txt", "text");
    let in_menu = [
        "key = ctrl+a",
        "click menu \"Edit\"",
        "click menuitem \"Delete Selection\"",
        "key = ctrl+s",
    ];
    let calls = [
        act("Open", &["open = mousepad note.txt", "handover = Look at it"]),
        act("Tidy", &in_menu),
    ];
    let model = stage.script(&calls, "[gui]\nreal_input = 'always'");
    let task = start(&stage, &["run", "--watch", "task"]);
    for (count, key) in [(1, "n"), (2, "y")] {
        assert!(eventually(|| stage.has("../deskhand/logs")
            && stage.log().matches("\"type\":\"question\"").count() == count
            && overlays(&stage) == 1));
        stage.sh(&format!("xdotool key ctrl+shift+{key}"));
    }
    Ran::from(task.wait_with_output().unwrap()).exits(0);
    model.requests()[1].results[0].holds("did not do it");
    stage.await_file("note.txt", str::is_empty);
}

#[test]
fn the_outline_shows_takes_no_input_and_stays_out_of_screenshots() {
    let stage = Stage::new();
    stage.configure("[gui]\noutline = true\nreal_input = 'always'");
    let (mut desktop, mut onlooker) = (stage.client(), stage.client());
    desktop.act(&["open = mousepad note.txt"]);
    let is_outlined = |client: &mut Client| {
        let picture = client.picture("screenshot", json!({})).1;
        picture.is_some_and(|picture| picture.pixels().any(|pixel| pixel.0 == [0xff, 0x7a, 0x1a]))
    };
    assert!(eventually(|| !desktop.act(&["click textfield"]).is_empty()
        && !desktop.act(&["set textfield = a"]).is_empty()
        && is_outlined(&mut onlooker)));
    desktop.act(&["set textfield = b", "click File > Save"]);
    assert!(!is_outlined(&mut desktop));
    stage.await_file("note.txt", |text| text == "b");
    assert!(eventually(|| overlays(&stage) == 0));

    stage.data(&["cursor-overlay", "enable"]);
    assert!(eventually(|| {
        let mut click = start(&stage, &["ui", "--headed", "mouse-click", "--xy", "640,400"]);
        let mut was_seen = false;
        while click.try_wait().unwrap().is_none() {
            was_seen |= overlays(&stage) == 1;
        }
        was_seen
    }));
}
