//! Saving the steps of a task as a script.

use super::*;

fn ref_of(outline: &str, start: &str) -> String {
    let rest = outline.split_once(start).unwrap_or_else(|| panic!("{start} in {outline}")).1;
    rest.split_whitespace().next().unwrap().to_owned()
}

#[test]
fn a_task_becomes_a_script_without_its_dead_ends() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::deciding(move |request| match request.results.as_slice() {
        [] => call(&[
            shell("ls"),
            shell("mkdir -p notes"),
            act("Open the editor", &["open = Mousepad"]),
        ]),
        [_, _, outline] => call(&[
            act(
                "Try the wrong menu",
                &[r#"click menu "File" > menuitem "Open""#, "expect dialog", "click Cancel"],
            ),
            act("Try what is not there", &["click Publish"]),
            act(
                "Write the note",
                &[
                    "set textfield = typo",
                    &format!("set {} = 你好 [1]", ref_of(outline, "textfield ")),
                ],
            ),
            act("Open Save As", &[r#"click menu "File" > menuitem "Save As""#]),
        ]),
        [.., dialog] if request.results.len() == 7 => call(&[act(
            "Name it and save",
            &[
                &format!("set {} = hello.txt", ref_of(dialog, "textfield \"Name:\" ")),
                &format!("click {}", ref_of(dialog, "button \"Save\" ")),
                "expect window \"*hello.txt*\"",
            ],
        )]),
        _ if request.results.len() == 8 => call(&[("screenshot", json!({"path": "proof.png"}))]),
        _ => say("done"),
    })
    .unwrap();
    sandbox.use_model(&model, "chat", "");

    let task = "Write 你好 [1] to hello.txt";
    let ran = sandbox.run(&["run", "--yes", "--json", "--offscreen", "--save-as", "note", task]);
    assert_eq!(ran.exits(0).events().last().unwrap()["type"], "task_finished");
    std::fs::remove_file(sandbox.path("proof.png")).unwrap();

    let script = sandbox.read(&script_file("note"));
    assert_eq!(
        script,
        r#"---
name: note
description: "Write 你好 (1) to hello.txt"
app: "mousepad"
params:
  text: { default: "你好 [1]" }
  name: { default: "hello.txt" }
---
## Steps
1. Run a command. [shell:mkdir -p notes]
2. Open the editor [open:Mousepad]
3. Write the note [set:textfield = {{text}}]
4. Open Save As [click:menu "File" > menuitem "Save As"] [expect:dialog "Save As"]
5. Name it and save [set:textfield "Name:" = {{name}}] [commit] [click:button "Save"] [expect_gone:dialog "Save As"] [expect:window "*{{name}}*"]
6. Save a picture. [screenshot:proof.png]
"#
    );
    let calls = model.requests().len();
    sandbox
        .run(&[
            "script",
            "run",
            "note",
            "--yes",
            "--offscreen",
            "--set",
            "text=再见",
            "--set",
            "name=bye.txt",
        ])
        .exits(0);
    assert_eq!((sandbox.read("bye.txt").as_str(), model.requests().len()), ("再见", calls));
    assert!(sandbox.has("proof.png"));

    sandbox.write(&script_file("hasty"), script.replace("params:", "timeout: 5\nparams:"));
    let over = sandbox.run(&["script", "run", "hasty", "--yes", "--offscreen", "text=other"]);
    over.exits(1).stderr.holds(r#"dialog "Save As" is still there, behind dialog"#);
    assert_eq!(sandbox.read("hello.txt"), "你好 [1]");

    sandbox.run(&["script", "save", "again"]).exits(0);
    assert_eq!(sandbox.read(&script_file("again")), script.replace("name: note", "name: again"));
}

#[test]
fn an_mcp_client_saves_with_only_a_name() {
    let stage = Stage::new();
    open_tk(&stage, &mut stage.client(), TK_FORM);
    let mut desktop = stage.unapproved_client();
    desktop
        .call("script", json!({"action": "save", "name": "入库"}))
        .unwrap_err()
        .holds("nothing to save");
    desktop.act(&["set 品名 = 螺丝", "set 密码 = CANARY-91", "click 确定", "click Yes"]);

    desktop.call("script", json!({"action": "save", "name": "入库"})).unwrap();

    stage.read(&script_file("入库")).holds("password: { secret: true }").lacks("CANARY");
    let mut replay = stage.on_desktop(DESKHAND);
    Ran::of(
        replay
            .args(["script", "run", "入库", "--set", "品名=螺母"])
            .env("DESKHAND_SECRET_PASSWORD", "other-one"),
    )
    .exits(0);
    assert_eq!(
        stage.read("entry.txt"),
        "螺丝,1,CANARY-91,北京,0,air\n螺母,1,other-one,北京,0,air\n"
    );
}

#[test]
fn a_saved_browser_task_waits_only_for_names_that_went() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let buttons = "<button type=button onclick='this.remove()'>Hide</button>\
        <button type=button onclick='this.remove()'>Dismiss</button><button type=button>Hide</button>";
    open_page(&stage, &mut desktop, buttons);
    let outline = desktop.look(json!({"root": "webarea"}));
    for name in ["Hide", "Dismiss"] {
        let button = ref_of(&outline, &format!("button \"{name}\" "));
        desktop.act(&[&format!("click {button}"), &format!("expect_gone {button}")]);
    }

    desktop.call("script", json!({"action": "save", "name": "tidy"})).unwrap();

    let script = stage.read(&script_file("tidy"));
    script.holds(r#"[expect_gone:button "Dismiss"]"#).lacks(r#"[expect_gone:button "Hide""#);
}

#[test]
fn a_step_that_failed_after_its_input_is_named_and_a_server_s_answer_is_no_default() {
    let stage = Stage::new();
    let model = ScriptedModel::playing([
        call(&[("sums__get-sum", json!({"a": 4000, "b": 321}))]),
        call(&[act("Open the ledger", &[&format!("open = {}", ledger(&stage))])]),
        call(&[act("Enter too much", &["set Amount = 2000000"])]),
        call(&[act("Enter the sum", &["set Customer = Ann", "set Amount = 4321", "click Save"])]),
        say("done"),
    ])
    .unwrap();
    stage.use_model(&model, "chat", &server("sums", &format!("exec {}", everything())));

    let task = ["run", "--yes", "--save-as", "book", "Book the sum for Ann"];
    let Ran { stdout, stderr, .. } = Ran::of(stage.on_desktop(DESKHAND).args(task)).exits(0);

    let script = stage.read(&script_file("book"));
    for told in [&(stdout + &stderr), &script] {
        told.holds("which no step here repeats");
        told.holds("which failed after its input had arrived");
    }
    script
        .holds("customer: { default: \"Ann\" }")
        .holds("amount: { description: \"The task took this from the answer of sums.get-sum\" }")
        .lacks("4321");
    stage.replay(&["book"]).exits(2).stderr.holds("`amount`").holds("has no value");
}
