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
        My *own* <b>notes</b>.\r\n\r\n## Steps\r\n1. 最后 [key:f3]\r\n2. First. [set:\"Name\" = {{客户}}]\r\nFrom outside.\r\n"
    );
    assert!(!sandbox.path(&script_file("broken")).exists());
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
