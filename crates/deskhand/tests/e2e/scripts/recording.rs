//! Recording what a user does as a script.

use super::*;

fn steps_of(script: &str) -> &str {
    script.split_once("## Steps\n").unwrap().1
}

#[test]
fn typing_is_one_set_and_a_menu_walk_one_path() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    desktop.act(&["open = Mousepad"]);
    let mut user = Recording::start(&stage, &mut desktop, "note");
    user.click("textfield")
        .write("Helo")
        .press("BackSpace")
        .write("lo,")
        .press("Return")
        .write("world");
    user.click("menu \"File\"").click("menuitem \"Save As\"").see(&["expect dialog"]);
    user.press("ctrl+a").write("a.txt").press("Return").see(&["expect_gone dialog"]);

    assert_eq!(
        steps_of(&user.stop()),
        r#"1. Go to mousepad. [focus:mousepad]
2. Fill in the field. [set:textfield = {{text}}]
3. Click "Save As...". [click:menu "File" > menuitem "Save As..."] [expect:dialog "Save As"]
4. Fill in "Name". [set:textfield "Name:" = {{name}}]
5. Press enter. [commit] [key:enter] [expect_gone:dialog "Save As"]
"#
    );
    assert_eq!(stage.read("a.txt"), "Hello,\nworld");

    desktop.act(&["close"]);
    stage.replay(&["note"]).exits(1).stderr.holds("note starts in mousepad, which is not open");
    std::fs::remove_file(stage.path("a.txt")).unwrap();
    desktop.act(&["open = Mousepad", "window = 500x300 at 700,400"]);
    stage.replay(&["note"]).exits(0);
    stage.await_file("a.txt", |text| text == "Hello,\nworld");
    stage.replay(&["note", "text=再见", "name=b.txt"]).exits(0);
    stage.await_file("b.txt", |text| text == "再见");
}

#[test]
fn with_no_tree_it_writes_labels_and_pictures_and_no_password() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let icon = "canvas .c -width 200 -height 50; grid .c; .c create oval 20 10 50 40 -fill orange -tags o\n\
        .c create line 20 10 50 40 -fill blue -width 4 -tags o; .c bind o <1> {note icon; .c create text 120 25 -text Pressed}\n\
        update; set f [open icon.txt w]; puts $f \"[expr [winfo rootx .c] + 35],[expr [winfo rooty .c] + 25]\"; close $f";
    let form = format!("{TK_FORM}\n{icon}");
    open_tk(&stage, &mut desktop, &form);
    let place =
        format!("coord={}", stage.await_file("icon.txt", |text| text.ends_with('\n')).trim());
    let mut user = Recording::start(&stage, &mut desktop, "入库");
    user.click("textfield \"品名\"")
        .write("Bolt M8")
        .click("textfield \"密码\"")
        .write("CANARY-91");
    user.click("textfield \"仓库\"")
        .click("上海")
        .click("加急")
        .click("文件")
        .click("导出")
        .click(&place);
    user.click("确定").click("Yes").see(&["expect 入库完成"]);

    let script = user.stop();

    script
        .holds("password: { secret: true }")
        .holds("[click:\"文件\" > \"导出\"]")
        .holds("[click:image=入库.files/")
        .lacks("coord=");
    let entered = stage.read("entry.txt");
    assert_eq!(entered, "导出\nicon\nBolt M8,1,CANARY-91,上海,1,air\n");
    desktop.act(&["close"]);
    open_tk(&stage, &mut desktop, &form);
    desktop.act(&["window = 500x500 at 30,60"]);
    let mut replay = stage.on_desktop(DESKHAND);
    let ran = Ran::of(
        replay.args(["script", "run", "入库"]).env("DESKHAND_SECRET_PASSWORD", "CANARY-91"),
    )
    .exits(0);
    assert_eq!(stage.read("entry.txt"), entered.repeat(2));
    [script, ran.stderr, stage.log()].iter().for_each(|text| _ = text.lacks("CANARY"));
}

#[test]
fn a_moved_button_is_followed_and_a_doubled_one_stops_the_replay() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_buttons(&stage, &mut desktop, &["Save", "Delete"]);
    let mut user = Recording::start(&stage, &mut desktop, "save");
    user.click("Save");
    user.stop();

    desktop.act(&["close"]);
    open_buttons(&stage, &mut desktop, &["Delete", "Save"]);
    stage.replay(&["save", "--yes"]).exits(0);
    assert_eq!(stage.read("clicks.txt"), "Save\n");

    desktop.act(&["close"]);
    open_buttons(&stage, &mut desktop, &["Save", "Delete", "Save"]);
    stage.replay(&["save", "--yes", "--heal"]).exits(1).stderr.holds("matches 2 elements");
    assert_eq!(stage.read("clicks.txt"), "");
}

#[test]
fn two_quick_clicks_are_a_double_click() {
    let stage = Stage::new();
    ["a", "b"].iter().for_each(|name| stage.write(&format!("{name}.txt"), format!("text {name}")));
    let mut desktop = stage.client();
    desktop.act(&["open = mousepad a.txt"]);
    let mut user = Recording::start(&stage, &mut desktop, "open");
    user.press("ctrl+o").see(&["expect cell \"b.txt\""]);
    user.double_click("cell \"b.txt\"").see(&["expect textfield = text b"]);

    user.stop().holds("[key:ctrl+o] [expect:dialog").holds("[double_click:cell \"b.txt\"]");
}

const PAYMENT: &str = "from PyQt5 import QtCore, QtWidgets as qt
app = qt.QApplication(['payment']); window = qt.QWidget(windowTitle='Payment'); rows = qt.QFormLayout(window)
rows.addRow('Payee', payee := qt.QLineEdit()); payee.setCompleter(qt.QCompleter(['City Power', 'Acme'], window))
rows.addRow('Due', due := qt.QDateEdit(QtCore.QDate(2026, 3, 2), calendarPopup=True, displayFormat='yyyy-MM-dd'))
def save(): print(payee.text(), due.text(), file=open('paid.txt', 'a')); payee.clear()
rows.addRow(qt.QPushButton('Save', clicked=save)); window.resize(400, 150); window.show(); app.exec()";

#[test]
fn a_completion_and_a_calendar_are_recorded_as_the_values_that_they_left() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    stage.write("payment.py", PAYMENT);
    desktop.act(&["open = /usr/bin/python3 payment.py"]);
    let mut user = Recording::start(&stage, &mut desktop, "pay");
    user.click("textfield \"Payee\"").write("Cit").click("City Power");
    user.click("coord=94%,38%").click("17").click("Save");

    user.stop().holds("default: \"City Power\"").holds("default: \"2026-03-17\"").lacks("coord=");
    stage.replay(&["pay", "payee=City", "due=2026-12-31"]).exits(0);
    stage.await_file("paid.txt", |text| text == "City Power 2026-03-17\nCity 2026-12-31\n");
}
