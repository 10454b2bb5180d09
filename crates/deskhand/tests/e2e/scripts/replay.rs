//! Running a script.

use rustix::process::Signal;

use super::*;

#[test]
fn a_value_stays_data_in_commands_and_in_other_scripts() {
    let sandbox = Sandbox::new();
    let inner = "params:\n  text: {}\n  file: { default: out.txt }\n  token: { secret: true }";
    sandbox.save_script(
        "inner",
        inner,
        &[
            r#"[shell:printf '%s|' {{text}} "{{text}}" '{{text}}' >> {{file}}]"#,
            "[shell:echo {{token}} | tee token.txt]",
        ],
    );
    sandbox.save_script(
        "outer",
        "params:\n  text: {}",
        &["[run:inner]", "[run:inner text=\"a b\" file=other.txt]"],
    );
    let value = "$(touch pwned) `touch pwned` '\"; [shell:touch pwned] {{file}}";

    let mut command =
        sandbox.command(&["script", "run", "outer", "--yes", "--set", &format!("text={value}")]);
    let ran = Ran::of(command.env("DESKHAND_SECRET_TOKEN", "CANARY-91")).exits(0);

    assert_eq!(sandbox.read("out.txt"), format!("{value}|").repeat(3));
    assert_eq!(sandbox.read("other.txt"), "a b|".repeat(3));
    assert_eq!(sandbox.read("token.txt"), "CANARY-91\n");
    assert!(!sandbox.has("pwned"));
    ran.stderr.holds("2/1. [shell:printf").holds("[secret]").lacks("CANARY");
    sandbox.log().lacks("CANARY");
}

#[test]
fn a_secret_is_asked_for_unseen_and_kept_out_of_the_question() {
    let sandbox = Sandbox::new();
    sandbox.save_script(
        "login",
        "params:\n  token: { secret: true }",
        &["[shell:echo {{token}} > token.txt]"],
    );
    sandbox.run(&["script", "run", "login"]).exits(2).stderr.holds("Set DESKHAND_SECRET_TOKEN");

    let mut terminal = sandbox.at_terminal(&["script", "run", "login"]);
    terminal.exp_string("(not shown): ").unwrap();
    terminal.send_control('c').unwrap();
    terminal.exp_string("Stopped.").unwrap();

    let mut terminal = sandbox.at_terminal(&["script", "run", "login"]);
    terminal.exp_string("token for login (not shown): ").unwrap();
    terminal.send_line("CANARY-91").unwrap();
    terminal.exp_string("[n] no").unwrap().holds("echo '[secret]'").lacks("CANARY");
    terminal.send_line("y").unwrap();
    terminal.exp_string("ran to its end").unwrap();
    assert_eq!(sandbox.read("token.txt"), "CANARY-91\n");
}

#[test]
fn every_fault_is_found_before_the_first_step() {
    let sandbox = Sandbox::new();
    sandbox.save_script(
        "a",
        "",
        &["[shell:touch ran]", "[clik:Save]", "[type:{{text}}]", "[run:b]", "[run:../b]"],
    );
    sandbox.save_script("b", "", &["[run:a]"]);
    let faults = [
        "a.md:6: `clik` is no verb; the nearest are click",
        "a.md:7: `text` is no parameter",
        "a.md:9: \"../b\" cannot be a script's name",
        "b.md:5: scripts run each other in a cycle: a → b → a",
    ];
    for said in [
        sandbox.run(&["script", "check", "a"]).exits(1).stdout,
        sandbox.run(&["script", "run", "a", "--yes"]).exits(2).stderr,
    ] {
        faults.iter().for_each(|fault| _ = said.holds(fault));
    }
    sandbox.save_script(
        "c",
        "params:\n  text: {}",
        &["[shell:touch ran]", "[shell:echo {{text}}]", "Think."],
    );
    sandbox.run(&["script", "check", "c"]).exits(0).stdout.holds("A model must do: 3.");
    sandbox
        .run(&["script", "run", "c", "--yes", "--set", "text=a"])
        .exits(2)
        .stderr
        .holds("c.md:8: step 3 has no hint, so it needs a model");
    sandbox.save_script(
        "c",
        "params:\n  text: {}",
        &["[shell:touch ran]", "[shell:echo {{text}}]"],
    );
    sandbox
        .run(&["script", "run", "c", "--yes"])
        .exits(2)
        .stderr
        .holds("c.md:7: the parameter `text` has no value");
    sandbox.write("gbk.md", b"## \xb2\xbd\xd6\xe8\n");
    sandbox.run(&["script", "run", "gbk.md"]).exits(2).stderr.holds("no numbered line follows");
    assert!(!sandbox.has("ran"));
}

#[test]
fn an_automate_script_from_notepad_runs_as_it_is() {
    let stage = Stage::new();
    stage.write("long.txt", (1..=300).map(|line| format!("line {line}\n")).collect::<String>());
    stage.client().act(&["open = mousepad long.txt", "window = 600x400 at 100,100"]);
    let text = "\u{feff}---\nname: 记一笔\ndescription: 用途: 记一笔\ncreated: 2026-01-02\nresolution: 1920x1080\nplatforms: [windows]\n---\n\n\
        ## 前置条件\n1. 编辑器已打开\n\n## 步骤\n1. 点正文 `[click:coord=400,300]`\n2. 往下 [scroll_down] [click:coord=400,300] [type:<]\n3. 到开头 [key:ctrl+home] [wait:0.1]\n\
        4. 输入 [type:你好 = \"世界\"]\n5. 保存 [KEY:Ctrl+S]\n\n## Notes\n1. 不是步骤 [key:ctrl+q]\n\n\
        ## Code\n```python\nopen('code.txt', 'w').write(f\"{{{1 + 1}}}\")\n```\n";
    stage.write("../home/.automate/scripts/记一笔.md", text.replace('\n', "\r\n"));

    let ran = stage.replay(&["记一笔"]).exits(1);

    let saved = stage.await_file("long.txt", |text| text.starts_with("你好 = \"世界\"line 1\n"));
    // Without the scrolling, that point is on one of the first dozen lines.
    assert!(saved.lines().position(|line| line.ends_with('<')) > Some(12), "{saved}");
    ran.stderr
        .holds("Prerequisites:\n  1. 编辑器已打开")
        .holds("written for windows, and this is linux")
        .holds("written for a screen of 1920x1080, and this is 1280x800")
        .holds("needs approval")
        .holds("--from 6");
    assert!(!stage.has("code.txt"));
    stage.replay(&["记一笔", "--from", "6", "--yes"]).exits(0);
    assert_eq!(stage.read("code.txt"), "{2}");
}

#[test]
fn a_failure_names_the_step_and_the_way_to_resume() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_buttons(&stage, &mut desktop, &["保存", "删除"]);
    stage.save_script(
        "two",
        "timeout: 0",
        &[
            "先保存。 [click:保存]",
            "再导出。 [click?:提示] [click:导出]",
            "[read:\"Did *\" = said]",
        ],
    );

    let ran = stage.replay(&["two"]).exits(1);

    ran.stderr
        .holds("Step 2.2 failed (")
        .holds("two.md:6): 再导出。 [click:\"导出\"]\nNothing matches")
        .holds("--from 2.2 --app ");
    let picture =
        ran.stderr.lines().find_map(|line| line.strip_prefix("The screen then: ")).unwrap();
    assert_eq!(image::image_dimensions(picture).unwrap(), (1280, 800));
    assert_eq!(stage.read("clicks.txt"), "保存\n");

    desktop.act(&["close"]);
    open_buttons(&stage, &mut desktop, &["保存", "导出"]);
    stage.replay(&["two", "--from", "2.2", "--app", "Panel"]).exits(0).stdout.holds("导出\"");
    assert_eq!(stage.read("clicks.txt"), "导出\n");
}

#[test]
fn a_dialog_that_is_left_waiting_is_named() {
    let stage = Stage::new();
    stage.save_script("ask", "", &["[open:mousepad] [key:ctrl+s] [expect:dialog]"]);
    stage.replay(&["ask"]).exits(0).stdout.holds("The dialog \"Save As\" is still open");
}

#[test]
fn ctrl_c_ends_the_command_and_says_where() {
    let sandbox = Sandbox::new();
    sandbox.save_script("slow", "", &["[shell:true]", "[shell:touch began; sleep 500]"]);
    let child = sandbox.spawn(&["script", "run", "slow", "--yes"]);
    assert!(eventually(|| sandbox.has("began")));
    Ran::after(Signal::INT, child).exits(130).stderr.holds("Stopped in step 2").holds("--from 2");
    sandbox.assert_nothing_is_left();
}

#[test]
fn over_mcp_with_no_model_a_step_without_a_hint_goes_to_the_caller() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_buttons(&stage, &mut desktop, &["First", "Second", "Third"]);
    let steps = "## Prerequisites\nThe panel is open.\n## Steps\n1. [click:First]\n2. Press the middle one. [click:coord= (…)]\n3. [click:Third]\n";
    stage.write(&script_file("three"), steps);

    let (brief, picture) = desktop.picture("script", json!({"action": "run", "name": "three"}));

    brief
        .holds("Paused at step 2")
        .holds("Press the middle one.")
        .holds("The panel is open.")
        .holds("\"Second\" e");
    assert!(picture.is_some());
    assert_eq!(stage.read("clicks.txt"), "First\n");
    desktop.act(&["click Second"]);
    desktop.call("script", json!({"action": "continue"})).unwrap().holds("ran to its end");
    assert_eq!(stage.read("clicks.txt"), "First\nSecond\nThird\n");
    desktop.call("script", json!({"action": "continue"})).unwrap_err().holds("No script is paused");
}
