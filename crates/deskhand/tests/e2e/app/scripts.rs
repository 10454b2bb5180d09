//! Editing scripts in Deskhand's window.

use std::thread::scope;

use crate::support::*;

const ORDER: &str = "---\r\nauthor: Ann  # ask me\r\n---\r\nMy *own* <b>notes</b>.\r\n\r\n## Steps\r\n\
    1. First. [set:Name = Bob]\r\n2. Second. [key:f2]\r\n3. Third. [key:f3]\r\n";

#[test]
fn edits_change_only_their_part_of_the_file_and_never_one_that_changed_outside() {
    let sandbox = Sandbox::new();
    let (app, file) = (App::start(&sandbox), script_file("order"));
    app.drive("scripts.mjs", "says_what_to_do_with_none", &[]);
    sandbox.write(&file, ORDER);
    sandbox.write(&script_file("broken"), "## Steps\n1. Go. [clik:OK]\n");

    app.drive("scripts.mjs", "edits", &[sandbox.path(&file).to_str().unwrap()]);

    assert_eq!(
        sandbox.read(&file),
        "---\r\nauthor: Ann  # ask me\r\nparams:\r\n  客户: { default: \"Bob\" }\r\n---\r\n\
        My *own* <b>notes</b>.\r\n\r\n## Steps\r\n1. 最后 [key:f3]\r\n2. Press ctrl+s. [key:ctrl+s]\r\n3. First. [set:\"Name\" = {{客户}}]\r\nFrom outside.\r\n"
    );
    assert!(!sandbox.path(&script_file("broken")).exists());
}

#[test]
fn a_script_is_renamed_with_its_pictures_and_faults_are_in_chinese_except_in_json() {
    let sandbox = Sandbox::new();
    sandbox.write(&script_file("broken"), "## Steps\n1. Go. [clik:OK]\n");
    sandbox.write(&script_file("inner"), "## Steps\n1. Go. [key:f2] ![](<inner.files/a.png>)\n");
    sandbox.write("../deskhand/scripts/inner.files/a.png", "picture");
    sandbox.write(&script_file("outer"), "## Steps\n1. Go. [run:inner]\n");

    App::start(&sandbox).drive("scripts.mjs", "renames_in_chinese", &[]);

    sandbox.read(&script_file("内层")).holds("![](<内层.files/a.png>)");
    assert!(
        sandbox.has("../deskhand/scripts/内层.files/a.png") && !sandbox.has(&script_file("inner"))
    );
    let in_chinese =
        |args: &[&str]| Ran::of(sandbox.program(DESKHAND).env("DESKHAND_LANG", "zh").args(args));
    in_chinese(&["script", "check", "outer"]).exits(1).stdout.holds("没有名为 inner 的脚本");
    in_chinese(&["undo", "--help"]).exits(0).stdout.holds("用法：").lacks("Undo the");
    sandbox.write("fails.md", "## Steps\n1. Go. [shell:exit 3]\n");
    in_chinese(&["script", "run", "fails.md", "--yes"]).exits(1).stderr.holds("第 1 步失败");
    in_chinese(&["script", "run", "fails.md", "--yes", "--json"]).stdout.holds("Step 1 failed");
}

#[test]
fn a_step_is_tried_by_itself_and_given_another_target_by_pointing() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    desktop.act(&["open = mousepad"]);
    let steps = "1. Write. [type:never]\n2. Click \"File\". [click:menu \"File\"]\n3. Note. [set:textfield = {{note}}]\n";
    let front = "---\napp: mousepad\nparams:\n  note: { default: tried }\n  other: {}\n---\n";
    stage.write(&script_file("note"), format!("{front}## Steps\n{steps}"));
    stage.write(&script_file("closed"), "---\napp: homebank\n---\n## Steps\n1. Add. [click:Add]\n");
    let app = App::on(&stage);

    let (node, address) = (stage.on_desktop("node"), &app.address);
    scope(|threads| {
        threads.spawn(|| drive(node, "scripts.mjs", &[address, "tries_and_points"]));
        stage.await_file("pointing.txt", |text| !text.is_empty());
        desktop.act(&["expect textfield = tried", "hover menu \"Help\""]);
        // The key counts only once Deskhand listens for it.
        assert!(eventually(|| {
            stage.sh("xdotool key ctrl+shift+y");
            stage.read(&script_file("note")).contains("Help")
        }));
    });

    stage
        .read(&script_file("note"))
        .holds("2. Click \"Help\". [click:menu \"Help\"] ![](<note.files/step-");
}
