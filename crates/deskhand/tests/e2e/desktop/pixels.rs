//! Apps with no accessibility tree, read by OCR.

use crate::support::*;

#[test]
fn a_chinese_tk_form_is_filled_in_and_confirmed() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_tk(&stage, &mut desktop, TK_FORM)
        .holds("window \"入库单\" (read from pixels)\n  statictext \"文件\" e1\n  statictext \"编辑\" e2\n  statictext \"Help\" e3\n  textfield \"品名")
        .holds("checkbox \"加急\" e9\n  radiobutton \"空运\" e10 checked");
    desktop
        .act(&[
            "set 品名 = 螺丝 M8",
            "set 数量 = 7",
            "set 密码 = CANARY",
            "set 仓库 = 广州",
            "set 加急 = on",
            "set 海运 = on",
        ])
        .holds("Step 3 (set \"密码\" = \"…\"): typed, but the box shows no letters")
        .holds("= \"7\"")
        .holds("~ checkbox \"加急\" e9 checked");
    desktop
        .act(&["click button \"确定\"", "expect 是否入库？"])
        .holds("+ dialog \"确认\" (read from pixels)")
        .lacks("\n  - ");
    desktop.act(&["click Yes", "expect_gone dialog", "expect 入库完成"]);
    assert_eq!(stage.read("entry.txt"), "螺丝 M8,7,CANARY,广州,1,sea\n");

    desktop.fail(&["set 仓库 = 深圳"]).holds("The nearest").holds("\"上海\"");
    desktop.fail(&["set 确定 = x"]).holds("No input box");
    desktop.act(&["click menu \"编辑\" > menuitem \"重做\""]);
    stage.await_file("entry.txt", |entry| entry.ends_with("sea\n重做\n"));
}

#[test]
fn similar_labels_are_kept_apart_or_reported() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let row = |text| {
        format!(
            "grid [label .l[incr n] -text {{{text}}}] [button .b$n -text Open -command {{note {{{text}}}}}] -padx 20\n"
        )
    };
    open_tk(
        &stage,
        &mut desktop,
        &[TK_FORM.into(), ["Order 12", "Order 13", "Bin O1", "Bin 01"].map(row).concat()].concat(),
    );
    desktop.act(&["click 保存", "click 保存为", "click row \"Order 13\" > Open"]);
    desktop.fail(&["click Open"]).holds("matches 4 elements").holds("at coord=");
    desktop.fail(&["click Bin 01"]).holds("AMBIGUOUS_TARGET");
    desktop.fail(&["click Order 14"]).holds("ELEMENT_NOT_FOUND").holds("\"Order 12\"");
    desktop.act(&["hover 0rder12"]).holds("taken to mean statictext \"Order 12\"");
    assert_eq!(stage.read("entry.txt"), "保存\n保存为\nOrder 13\n");

    let mut unapproved = stage.unapproved_client();
    unapproved.fail(&["click 删除 > anything"]).holds("POLICY_DENIED");
    stage.read("entry.txt").lacks("删除");
}

#[test]
fn a_click_says_whether_pixels_changed_and_a_caret_does_not_count() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_tk(
        &stage,
        &mut desktop,
        &format!("{TK_FORM}\n.name configure -insertontime 90 -insertofftime 90"),
    );
    desktop.act(&["type 品名 = abc"]).holds("= \"abc\"");
    let mut click = |name: &str| {
        desktop
            .picture("act", json!({"intent": "Test", "steps": steps(&[&format!("click {name}")])}))
    };
    let (report, picture) = click("Idle");
    assert!(report.contains("nothing changed") && picture.is_none(), "{report}");
    let (report, picture) = click("Lamp");
    report.holds("No text changed, but pixels did, in 60x14 at");
    assert!(picture.unwrap().pixels().any(|pixel| pixel.0 == [0, 128, 0]));
}

#[test]
fn a_window_on_top_is_not_read_as_the_one_below() {
    let stage = Stage::sized("2000x1000");
    stage.split_into_two_monitors();
    let mut desktop = stage.client();
    open_tk(&stage, &mut desktop, TK_FORM);
    desktop.act(&[
        "window = 200,300",
        "open = mousepad",
        "window = 150,500",
        "set textfield = another app's words",
    ]);
    desktop
        .look(json!({"app": "入库单"}))
        .holds("partly covered")
        .holds("品名")
        .lacks("words")
        .lacks("Mousepad")
        .lacks("保存");
    desktop.act(&["click 保存"]);
    stage.await_file("entry.txt", |entry| entry == "保存\n");
}

#[test]
fn an_app_started_without_its_tree_is_read_from_pixels_with_the_cause() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    desktop
        .act(&["open = env NO_AT_BRIDGE=1 mousepad note.txt"])
        .holds("since it has no accessibility tree")
        .holds("start it as `env -u NO_AT_BRIDGE")
        .holds("statictext \"Search\"");
    desktop.act(&["type = 你好", "click File > Save"]);
    stage.await_file("note.txt", |note| note == "你好");
}

#[test]
fn the_setting_forces_either_route() {
    let stage = Stage::new();
    stage.configure("[gui]\nscreenshot_backend = 'vision'");
    stage
        .client()
        .act(&["open = env QT_SCALE_FACTOR=1.5 cmake-gui", "set Advanced = on"])
        .holds("statictext \"File\"")
        .lacks("menu");
    stage.configure("[gui]\nscreenshot_backend = 'native'");
    let mut desktop = stage.client();
    desktop.act(&["expect checkbox \"Advanced\" = on"]);
    open_tk(&stage, &mut desktop, TK_FORM).holds("(no accessibility tree)").lacks("确定");
}

#[test]
fn a_label_beats_a_window_of_its_name() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_tk(&stage, &mut desktop, &format!("{TK_FORM}\nwm title . 保存"));
    desktop.act(&["click 保存"]);
    stage.await_file("entry.txt", |entry| entry == "保存\n");
}
