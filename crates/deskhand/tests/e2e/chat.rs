//! The chat and the wizard, in tmux.

use crate::support::*;

#[test]
fn a_task_is_drawn_approved_and_undone() {
    let sandbox = Sandbox::new();
    sandbox.write("src/报表.rs", "fn old() {}\n");
    let plan = ("plan", json!({"plan": "- [x] Look\n- [ ] Rename"}));
    let edit = ("edit", json!({"path": "src/报表.rs", "edits": [{"old": "old", "new": "new"}]}));
    let model = ScriptedModel::playing([
        call(&[plan, edit]),
        say("**改好了**：\n```rust\nfn new() {}\n```\n\u{1b}[2Jend"),
    ])
    .unwrap();
    sandbox.use_model(&model, "chat", "price = { input = 100, output = 500 }");
    let chat = Tmux::start(&sandbox, "", "--mode ask");
    chat.idle().write("改名@报").press("Tab").see("@src/报表.rs").press("Enter");
    chat.see("Change src/报表.rs?").see("[y] once").press("y").see("\\u{1b}[2Jend").idle();
    assert_eq!(sandbox.read("src/报表.rs"), "fn new() {}\n");
    model.requests()[0].text().holds("fn old() {}");
    chat.text()
        .holds("✓ Look")
        .holds("○ Rename")
        .holds("● edit src/报表.rs")
        .holds("改好了：")
        .holds("cost 0.0")
        .lacks("```");
    chat.styled().holds("\u{1b}[32m+fn new").holds("\u{1b}[35mfn");

    chat.run(&["resize-window", "-x", "60"]);
    chat.idle().write("/und").press("Tab").see("/undo").press("Enter");
    sandbox.await_file("src/报表.rs", |text| text == "fn old() {}\n");
    chat.idle()
        .press("Up")
        .press("Up")
        .see("› 改名@src/报表.rs")
        .press("C-c")
        .idle()
        .send("/quit")
        .see("deskhand --resume")
        .see("exit 0");
}

#[test]
fn undo_asks_before_it_reaches_into_another_conversation() {
    let sandbox = Sandbox::new();
    let model = ScriptedModel::playing([call(&[shell("touch kept")]), say("done")]).unwrap();
    sandbox.use_model(&model, "chat", "");
    sandbox.run(&["run", "--yes", "an earlier task"]).exits(0);
    let chat = Tmux::start(&sandbox, "", "--mode ask");
    chat.idle().send("/undo").see("an earlier task").see("[y]").send("n").see("Nothing was done");
    assert!(sandbox.has("kept"));
}

#[test]
fn typing_steers_and_escape_interrupts() {
    let sandbox = Sandbox::new();
    let wait = shell("touch started; until [ -e go ]; do sleep 0.05; done");
    let model = ScriptedModel::playing([
        call(&[wait]),
        call(&[shell("touch again; sleep 600")]),
        say("resumed"),
    ])
    .unwrap();
    sandbox.use_model(&model, "chat", "");
    let chat = Tmux::start(&sandbox, "NO_COLOR=1", "--yes");
    chat.idle().send("begin");
    assert!(eventually(|| sandbox.has("started")));
    chat.send("use tabs").see("after its current step");
    sandbox.write("go", "");
    assert!(eventually(|| sandbox.has("again")));
    model.requests()[1].text().holds("use tabs");
    chat.press("Escape").see("Stopped.").idle();
    assert!(eventually(|| sandbox.processes().iter().all(|(_, line)| !line.contains("sleep 600"))));

    chat.run(&["set-buffer", "one\n\u{1b}[31m/quit\ntwo"]);
    chat.run(&["paste-buffer", "-p"]);
    chat.see("two").press("C-j").send("three").see("resumed").idle();
    model.requests()[2].text().holds("Interrupted").holds("/quit\\ntwo\\nthree");
    chat.styled().lacks("\u{1b}");
    chat.press("C-c").see("again to leave").press("C-c").see("exit 0");
}

#[test]
fn commands_reach_models_memory_skills_and_servers() {
    let sandbox = Sandbox::new();
    let (first, second) = (
        lenient_model([say("from first")]),
        lenient_model([say("from second"), say("a summary"), say("prompted")]),
    );
    let more = format!(
        "[model.other]\nbase_url = '{}'\nmodel = 'big'\ntool_calls = 'native'\n[agent]\nmodel = 'test'\n{}",
        second.url(),
        server("everything", &everything())
    );
    sandbox.use_model(&first, "messages", &more);
    sandbox.write(
        ".agents/skills/ship/SKILL.md",
        "---\ndescription: Make a release\n---\nTag it as $ARGUMENTS first.",
    );
    sandbox.save_script("stamp", "params: { name: {} }", &["[shell:touch {{name}}]"]);
    let chat = Tmux::start(&sandbox, "", "--yes");
    chat.idle().send("/help").see("/compact").send("/nope").see("no command /nope");
    chat.send("/memory Answer briefly").see("Added to").send("/skills").see("ship: Make a release");
    assert_eq!(sandbox.read(".deskhand/memory.md"), "- Answer briefly\n");
    chat.write("/sh").press("Tab").see("/ship").send("1.2").see("from first").idle();
    first.requests()[0].text().holds("Tag it as 1.2 first.").holds("Answer briefly");
    chat.send("/model other").see("big ·").send("/etc/hosts is what?").see("from second").idle();
    second.requests()[0].text().holds("from first");
    chat.send("/compact")
        .see("Shortened")
        .send("/new")
        .see("Conversation ")
        .send("/resume")
        .see("> Use the skill ship");
    chat.send("/mcp")
        .see("everything: ")
        .send("/prompt everything args-prompt city=Wuhan")
        .see("prompted")
        .idle();
    second.requests()[2].text().holds("Wuhan").lacks("from first");
    chat.send("/scripts").see("stamp").send("/script stamp name=made");
    assert!(eventually(|| sandbox.has("made")));
    chat.idle().press("C-d").see("exit 0");
}

#[test]
fn the_wizard_speaks_chinese_tries_a_model_and_saves_it() {
    let sandbox = Sandbox::new();
    let model = lenient_model([
        Turn::Fail(401, "Bad key".into()),
        call(&[("ping", json!({}))]),
        say("你好呀"),
    ]);
    let chat = Tmux::start(&sandbox, "LANG=zh_CN.UTF-8", "");
    for (round, key) in ["wrong", KEY].into_iter().enumerate() {
        for (asked, typed) in
            [("服务商 [1]", "6"), ("地址:", &model.url()), ("API 密钥", key), ("模型 [1]", "2")]
        {
            assert!(eventually(|| chat.text().matches(asked).count() > round), "{}", chat.text());
            chat.send(typed);
        }
    }
    chat.see("没有成功")
        .see("能看图片吗")
        .send("y")
        .see("已保存")
        .see("上下文")
        .idle()
        .send("你好")
        .see("你好呀");
    let last = model.requests().pop().unwrap();
    assert_eq!((last.key.unwrap().as_str(), &last.body["model"]), (KEY, &json!("scripted")));
    let saved = sandbox.read("../deskhand/config.toml");
    assert!(
        !saved.split_once("\n[model.custom]").unwrap().1.holds("vision = true").contains('#'),
        "{saved}"
    );
}

#[test]
fn without_a_terminal_the_chat_points_to_run() {
    Sandbox::new().run(&[]).exits(2).stderr.holds("deskhand run TASK");
    Sandbox::new().run(&["打开记事本"]).exits(2).stderr.holds("deskhand run TASK");
    Sandbox::new().run(&["docter"]).exits(2).stderr.holds("Did you mean `doctor`?");
}

#[test]
fn a_question_keeps_the_draft_and_takes_a_key_or_a_reason() {
    let sandbox = Sandbox::new();
    let (go, wait) = std::sync::mpsc::channel();
    let mut turns =
        [call(&[shell("touch one"), shell("touch two")]), say("understood"), say("later")]
            .into_iter();
    let model = ScriptedModel::deciding(move |_| {
        let _ = wait.recv();
        turns.next().unwrap()
    })
    .unwrap();
    sandbox.use_model(&model, "chat", "");
    let chat = Tmux::start(&sandbox, "", "--mode ask 'Make two files'");
    chat.see("› Make two files").see("ask mode").write("and m").see("› and m");
    go.send(()).unwrap();
    drop(go);
    chat.see("Press Tab")
        .write("a")
        .see("› and ma")
        .see("Press Tab")
        .write("ny")
        .see("› and many")
        .see("Press Tab");
    assert!(!sandbox.has("one"));
    chat.press("Tab").see("[y] once").press("y").see("│ touch two").see("Press Tab").press("Tab");
    chat.see("[y] once")
        .write("no, use a folder")
        .see("as the reason")
        .press("Enter")
        .see("understood")
        .idle();
    assert_eq!((sandbox.has("one"), sandbox.has("two")), (true, false));
    model.requests()[1].results[1].holds("no, use a folder");
    chat.send(" more")
        .see("later")
        .idle()
        .press("BTab")
        .see("auto mode")
        .press("BTab")
        .see("plan mode");
    model.requests()[2].text().holds("and many more");
}

#[test]
fn a_command_shows_its_output_and_a_tall_paste_erases_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "test.sh",
        "echo begun; until [ -e go ]; do sleep 0.05; done; seq 100; echo 4 failed; exit 3",
    );
    let model = lenient_model([call(&[shell("sh test.sh")]), say("It fails."), say("Read it.")]);
    sandbox.use_model(&model, "chat", "");
    let chat = Tmux::start(&sandbox, "", "--yes");
    chat.idle().send("Test it").see("│ begun");
    sandbox.write("go", "");
    chat.see("It fails.")
        .idle()
        .text()
        .holds("│ 100\n  │ 4 failed\n  Exit status 3.")
        .lacks("│ 50");

    let tall: String = (0..200).map(|number| format!("!pasted {number}\n")).collect();
    chat.run(&["set-buffer", &tall]);
    chat.run(&["paste-buffer", "-p"]);
    image::RgbImage::new(8, 8).save(sandbox.path("a.png")).unwrap();
    chat.see("200 lines]").send("@a.png").see("m cannot see the picture").see("Read it.").idle();
    model.requests()[2].text().holds("!pasted 0\\n").holds("!pasted 199\\n@a.png");
    chat.press("Up").see("[Paste 2: 201 lines]").text().holds("› Test it").holds("It fails.");
}

#[test]
fn the_user_runs_commands_stops_jobs_and_asks_for_a_review() {
    let sandbox = Sandbox::new();
    let serve = ("shell", json!({"command": "sleep 600", "background": true}));
    let model = lenient_model([say("No faults."), call(&[serve]), say("Written.")]);
    sandbox.use_model(&model, "chat", "[safety]\nallow_commands = ['sleep']");
    let chat = Tmux::start(&sandbox, "", "--mode ask");
    chat.idle()
        .send("!seq 40 | tee made; sleep 600")
        .see("\n1\n2\n")
        .see("\n40\n")
        .press("Escape")
        .see("Stopped.");
    chat.idle().send("/review").see("No faults.").idle();
    model.requests()[0].text().holds("39\\n40").holds("Change no file").holds("+40");
    chat.send("/init").see("Written.").idle().send("/jobs").see("1. sleep 600 (running");
    model.requests()[1].text().holds("Write an AGENTS.md");
    chat.send("/jobs stop 1").see("(stopped)");
    assert!(eventually(|| sandbox.processes().iter().all(|(_, line)| !line.contains("sleep 600"))));
}

#[test]
fn rewinding_takes_back_messages_and_files_and_loses_neither() {
    let sandbox = Sandbox::new();
    let step =
        |number| [call(&[shell(&format!("echo {number} > a"))]), say(&format!("wrote {number}"))];
    let model =
        lenient_model((1..=3).flat_map(step).chain([say("fourth answer"), say("fifth answer")]));
    sandbox.use_model(&model, "chat", "");
    let chat = Tmux::start(&sandbox, "", "--yes");
    for number in 1..=3 {
        chat.idle().send("Go on").see(&format!("wrote {number}"));
    }
    chat.idle().send("/rewind").see("> 3. Go on").press("Down").see("> 2. Go on").press("Enter");
    chat.see("> The conversation and the files").press("Enter").see("as it was: /resume ").idle();
    assert_eq!(sandbox.read("a"), "1\n");
    let shown = chat.text();
    let resume = shown.split("as it was: ").nth(1).unwrap().lines().next().unwrap();
    chat.see("\n\n› Go on").send(" differently").see("fourth answer").idle();
    model.requests()[6].text().holds("wrote 1").holds("Go on differently").lacks("wrote 2");

    chat.send(resume).see("Conversation ").idle().send("/redo").send("/redo");
    sandbox.await_file("a", |text| text == "3\n");
    chat.idle().send("/rewind 3 chat").see("The files stay").idle().send("!").see("fifth answer");
    model.requests()[7].text().holds("wrote 2").lacks("wrote 3").lacks("differently");
    assert_eq!(sandbox.read("a"), "3\n");
}

#[test]
fn a_conversation_keeps_the_model_that_was_picked_for_it() {
    let sandbox = Sandbox::new();
    let first = ScriptedModel::lenient(|_| say("from first")).unwrap();
    let second = ScriptedModel::lenient(|_| say("from second")).unwrap();
    let other = format!(
        "[model.other]\nbase_url = '{}'\nmodel = 'big'\ntool_calls = 'native'\n[agent]\nmodel = 'test'",
        second.url()
    );
    sandbox.use_model(&first, "chat", &other);
    let chat = Tmux::start(&sandbox, "", "");
    chat.idle().send("/model").see("> test").write("bi").see("> other").press("Enter").see("big ·");
    chat.send("Count the invoices")
        .see("from second")
        .idle()
        .send("/new")
        .send("/model test")
        .see(" m ·");
    chat.send("/resume")
        .see("> Count the invoices")
        .press("Enter")
        .see("big ·")
        .idle()
        .press("C-d")
        .see("exit 0");

    sandbox.run(&["run", "--resume", "last"]).exits(0).stdout.holds("from second");
    sandbox.use_model(&first, "chat", "");
    let ran = sandbox.run(&["run", "--resume", "last"]).exits(0);
    ran.stdout.holds("from first");
    ran.stderr.holds("used the model other");
}
