//! Keystrokes, on any layout, and what they must leave as it was.

use rustix::process::Signal;

use crate::support::*;

fn editor(stage: &Stage) -> Client {
    let mut desktop = stage.client();
    desktop.act(&["open = mousepad typed.txt"]);
    desktop
}

#[track_caller]
fn types_exactly(stage: &Stage, desktop: &mut Client, text: &str) {
    desktop.act(&["set textfield = ", &format!("type = {text}"), "key = ctrl+s"]);
    stage.await_file("typed.txt", |saved| saved == text);
}

const KEYMAP: &str = "xkbcomp -xkb $DISPLAY - | sed -n '/^xkb_symbols/,/^}/p' | grep -v NoSymbol";

#[test]
fn symbols_are_exact_on_other_layouts() {
    let stage = Stage::new();
    let mut desktop = editor(&stage);
    // The server gives its test keyboard the layout only once that has been used.
    stage.sh("xdotool key shift");
    for (number, switch) in [
        "setxkbmap de",
        "setxkbmap fr",
        "setxkbmap us,ru -option grp:sclk_toggle && xdotool key ISO_Next_Group",
    ]
    .iter()
    .enumerate()
    {
        stage.sh(switch);
        let keymap = stage.sh(KEYMAP);
        types_exactly(&stage, &mut desktop, &format!("yz/@_<>\"Aßя{number}"));
        assert_eq!(stage.sh(KEYMAP), keymap, "{switch}");
    }
}

#[test]
fn keys_that_a_killed_run_had_borrowed_are_given_back_by_the_next() {
    let stage = Stage::new();
    let mut desktop = editor(&stage);
    stage.sh("xdotool key shift");
    let keymap = stage.sh(KEYMAP);
    stage.save_script("slow", "", &["[focus:mousepad] [type:汉字] [wait:60]"]);
    let run = stage.on_desktop(DESKHAND).args(["script", "run", "slow"]).spawn().unwrap();
    assert!(eventually(|| stage.sh(KEYMAP) != keymap));
    Ran::after(Signal::KILL, run);

    // More characters than there are spare keys, with some that are still on one.
    let text = "字汉一二三四五六七八九十甲乙丙丁戊己庚辛壬癸子丑汉一";
    types_exactly(&stage, &mut desktop, text);
    assert_eq!(stage.sh(KEYMAP), keymap);
}

#[test]
fn a_shortcut_works_on_a_layout_with_no_latin_letters() {
    let stage = Stage::new();
    let mut desktop = editor(&stage);
    for layout in ["ru", "il", "gr"] {
        stage.sh(&format!("setxkbmap {layout}"));
        desktop.act(&[
            "set textfield = old",
            "key = ctrl+a",
            &format!("type = {layout}"),
            "key = ctrl+s",
        ]);
        stage.await_file("typed.txt", |saved| saved == layout);
    }
}

#[test]
fn characters_outside_the_layout_arrive_and_no_key_stays_borrowed() {
    let stage = Stage::new();
    let mut desktop = editor(&stage);
    for count in [300, 30] {
        let han: String = ('一'..).step_by(7).take(count).collect();
        stage.sh("xdotool key shift; setxkbmap us");
        let keymap = stage.sh(KEYMAP);
        types_exactly(&stage, &mut desktop, &format!("Привет 表内二级 👩‍💻 {count} {han}"));
        assert_eq!(stage.sh(KEYMAP), keymap);
    }
}

#[test]
fn caps_lock_and_the_clipboard_are_left_as_they_were() {
    let stage = Stage::new();
    let mut desktop = editor(&stage);
    desktop.call("screenshot", json!({"path": "copied.png"})).unwrap();
    stage.sh(
        "xclip -selection clipboard -t image/png copied.png >/dev/null 2>&1; xdotool key Caps_Lock",
    );
    types_exactly(&stage, &mut desktop, "中文 aB");
    stage.sh("xclip -selection clipboard -t image/png -o | cmp - copied.png");
    stage.sh("xset q").holds("Caps Lock:   on");

    desktop
        .act(&[
            "clipboard = 复制",
            "set textfield = ",
            "key = ctrl+v",
            "expect textfield = 复制",
            "clipboard",
        ])
        .holds("it holds \"复制\"");
}

#[test]
fn a_terminal_with_no_tree_takes_chinese() {
    let stage = Stage::new();
    let report = stage
        .client()
        .act(&["open = xterm -u8 -e sh -c 'head -1 > line; sleep 600'", "type = 中文 ok\n"]);
    report.holds("read from pixels").holds("ok\"");
    stage.await_file("line", |line| line == "中文 ok\n");
}

#[test]
fn text_is_exact_with_an_input_method_on_and_that_stays_on() {
    let stage = Stage::new();
    let group = "[Groups/0]\nName=Default\nDefault Layout=us\nDefaultIM=pinyin\n[Groups/0/Items/0]\nName=keyboard-us\n[Groups/0/Items/1]\nName=pinyin\n[GroupOrder]\n0=Default\n";
    stage.write("../home/.config/fcitx5/profile", group);
    stage.write("../home/.config/fcitx5/config", "[Behavior]\nActiveByDefault=True\n");
    stage.sh("fcitx5 --disable=cloudpinyin,notifications >/dev/null 2>&1 &");
    assert!(eventually(|| {
        stage.sh("dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames").contains("Fcitx5")
    }));
    let mut desktop = stage.client();
    desktop.act(&["open = env GTK_IM_MODULE=fcitx mousepad typed.txt"]);
    assert!(eventually(|| stage.sh("fcitx5-remote -n").contains("pinyin")));

    types_exactly(&stage, &mut desktop, "google chrome, 你好");
    assert_eq!(stage.sh("fcitx5-remote"), "2\n");
}

#[test]
fn a_modifier_that_someone_holds_is_waited_for() {
    let stage = Stage::new();
    let mut desktop = editor(&stage);
    stage.sh("xdotool keydown ctrl");
    desktop.fail(&["type = q"]).holds("holding Ctrl").holds("not sent");
    stage.sh("xdotool keyup ctrl");
    types_exactly(&stage, &mut desktop, "q");
    assert_eq!(stage.held(), "");
}

#[test]
fn nothing_stays_down_when_we_are_stopped_during_a_shift_drag() {
    let stage = Stage::new();
    drop(editor(&stage));
    let middle = &stage.data(&["list-windows"])[0]["bounds"];
    let point = |across: f64| {
        format!(
            "{},{}",
            middle["x"].as_f64().unwrap() + across,
            middle["y"].as_f64().unwrap() + 200.0
        )
    };
    let batch = json!([
        {"command": "key-down", "args": {"combo": "shift"}},
        {"command": "drag", "args": {"from_xy": point(50.0), "to_xy": point(300.0), "duration": 60000}},
    ]);
    let child = stage
        .on_desktop(DESKHAND)
        .args(["ui", "--headed", "batch", &batch.to_string()])
        .spawn()
        .unwrap();
    assert!(eventually(|| stage.held().lines().count() == 2));
    Ran::after(Signal::TERM, child).exits(130);
    assert_eq!(stage.held(), "");
}

#[test]
fn typing_speed_is_kept() {
    let stage = Stage::new();
    stage.configure("[gui]\ntyping_speed_wpm = 60");
    let mut desktop = editor(&stage);
    let start = std::time::Instant::now();
    desktop.act(&["type = 0123456789"]);
    assert!(start.elapsed().as_secs() >= 2, "ten characters are two words");
}

#[test]
fn text_in_a_field_that_its_app_does_not_describe_is_read_from_pixels() {
    const FORM: &str = "import gi; gi.require_version('Gtk', '3.0')
from gi.repository import Atk, Gtk
window, column, field = Gtk.Window(title='Form'), Gtk.VBox(), Gtk.Entry(max_length=12)
field.get_accessible().set_role(Atk.Role.FILLER)
column.add(field); column.add(Gtk.Button(label='Book')); window.add(column); window.show_all(); Gtk.main()";
    let stage = Stage::new();
    let mut desktop = stage.client();
    stage.write("form.py", FORM);
    desktop.act(&["open = /usr/bin/python3 form.py"]).lacks("textfield");
    desktop.act(&["type = 03/17/26"]).lacks("unverified");
    desktop.act(&["type = overflowing"]).holds("unverified");
}
