//! Chromium, which stands for Electron apps too. A page's effect is the form that it submits.

use crate::support::*;

#[test]
fn a_form_is_filled_and_its_password_is_never_read() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let queries = open_page(&stage, &mut desktop,
        "<p>Total: <b>42</b> items<p><label>Name <input name=name id=who></label> <label>Secret <input type=password name=secret></label>
         <label><input type=checkbox name=agree> Agree</label> <label><input type=radio name=colour value=red> Red</label>
         <label>Dept <select name=dept><option>Sales<option value=rd>研发</select></label>
         <input type=range name=volume aria-label=Volume> <input type=number name=count aria-label=Count> <button>Go</button>",
    );
    let steps = [
        "set #who = 张 a",
        "set Secret = CANARY-91",
        "set Agree = on",
        "set Red = on",
        "set Dept = 研发",
        "set Volume = 70",
        "set Count = 9",
    ];
    desktop.act(&steps).lacks("CANARY");
    desktop
        .look(json!({}))
        .holds("statictext \"Total: 42 items\"")
        .holds("= \"•••••••••\" password")
        .lacks("CANARY");
    desktop.look(json!({"find": "CANARY"})).holds("No name or value");
    desktop.act(&["click Go"]);
    assert_eq!(
        queries.recv_timeout(PATIENCE).unwrap(),
        "name=%E5%BC%A0+a&secret=CANARY-91&agree=on&colour=red&dept=rd&volume=70&count=9"
    );
}

#[test]
fn a_scaled_page_is_hit_and_its_canvas_is_read_on_demand() {
    let stage = Stage::sized("1600x1000");
    let mut desktop = stage.client();

    let draw = "const pen = pad.getContext('2d'); pen.font = '16px sans-serif'; pen.fillText('保存', 20, 40); pen.fillText('删除', 120, 40);
        pad.onclick = click => { hit.value = click.offsetX < 100 ? 'save' : 'drop'; pen.fillText('完成', 20, 80) }";
    let page = format!(
        "<input name=hit id=hit type=hidden><canvas id=pad width=300 height=100></canvas><button>Go</button><script>{draw}</script>"
    );
    let queries = open_page_with(&stage, &mut desktop, "--force-device-scale-factor=1.5", &page);
    desktop.look(json!({})).holds("(look with root reads its pixels)").lacks("保存");
    desktop.look(json!({"root": "canvas"})).holds("\"保存\"").holds("\"删除\"");
    desktop.look(json!({})).lacks("保存");

    desktop.act(&["click 保存"]).holds("+ statictext \"完成\"");
    desktop.act(&["double_click Go"]);
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "hit=save");
}

#[test]
fn a_table_with_no_header_has_rows_and_a_far_one_is_saved_by_name() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let page = orders(90).replace("<tr><th>Order<th>Action", "");
    let few = "<table><tr><td>SO-1<td><button name=so value=1>Ship</button><tr><td>SO-2<td><button name=so value=2>Ship</button></table>";
    let queries = open_page(
        &stage,
        &mut desktop,
        &format!("{few}<p aria-label=Late role=group>Late</p>{page}"),
    );
    desktop.look(json!({})).holds("cell \"SO-2\"").holds("\"Late\"");
    desktop.act(&["click row \"SO-2\" > button"]);
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "so=2");

    let found = desktop.look(json!({"find": "Order 88"}));
    let button = found.split_once("button \"Open\" ").unwrap().1.split_whitespace().next();
    desktop.act(&[&format!("click {}", button.unwrap())]);
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "row=88");
    let saved = desktop.call("script", json!({"action": "save", "name": "far"})).unwrap();
    saved.holds("[click:row \"Order 88\" > button \"Open\"]");
}

#[test]
fn a_date_is_set_part_by_part_and_a_large_amount_to_the_cent() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let page = "<label>Due <input type=date name=due></label>
        <label>Sum <input type=number step=0.01 name=sum></label><button>Send</button>";
    let queries = open_page(&stage, &mut desktop, page);
    desktop.act(&["set Month* = 2", "set incrementor \"Day*\" = 3", "set Year* = 2026"]);
    desktop.act(&["set Sum = -1234567.89", "click Send"]);
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "due=2026-02-03&sum=-1234567.89");
}

#[test]
fn row_900_of_1000_is_found_and_clicked() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let queries = open_page(&stage, &mut desktop, &orders(1000));
    desktop.look(json!({})).holds("more offscreen").lacks("Order 900");
    desktop
        .look(json!({"find": "Order 900"}))
        .holds("row offscreen: Order 900")
        .holds("button \"Open\"")
        .lacks("Order 901");
    desktop.look(json!({"root": "table"})).holds("more lines: look again with page 2");

    desktop.act(&["click row \"Order 900\" > button"]);
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "row=900");
    desktop.act(&["hover Order 500", "scroll webarea = down 5"]).holds("Order 53");
}

#[test]
fn a_search_that_finds_nothing_says_while_the_page_is_loading() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let page =
        format!("<p>Head<script src='http://{}/'></script><p>Tail", silent.local_addr().unwrap());
    open_page(&stage, &mut desktop, &page);
    desktop.look(json!({"find": "Tail"})).holds("No name or value").holds("still loading");

    drop(silent);

    desktop.act(&["expect Tail"]);
    assert!(eventually(|| !desktop.look(json!({"find": "Foot"})).contains("still loading")));
}

#[test]
fn a_button_that_opens_a_modal_dialog_is_pressed_once() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let _ = open_page(
        &stage,
        &mut desktop,
        "<input name=n aria-label=Count value=0><button type=button onclick='n.value++; alert(\"Counted\")'>Count up</button>",
    );
    desktop.act(&["click Count up", "expect Counted", "click OK", "expect Count = 1"]);
}

#[test]
fn a_recorded_form_replays_and_its_password_reaches_no_model() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    let form = "<label>User <input name=user></label> <label>Password <input name=password type=password></label>\
        <label>Team <select name=team><option>Red<option>Blue</select></label> <label><input name=keep type=checkbox>Remember</label>";
    let queries = open_page(&stage, &mut desktop, &format!("{form}{}", orders(3)));
    let mut user = Recording::start(&stage, &mut desktop, "order");
    user.click("textfield \"User\"").write("ann").press("Tab").write("CANARY-91");
    user.click("combobox \"Team\"")
        .click("option \"Blue\"")
        .click("Remember")
        .click("row \"Order 2\" > button");
    let submitted = queries.recv_timeout(PATIENCE).unwrap();
    assert_eq!(submitted, "user=ann&password=CANARY-91&team=Blue&keep=on&row=2");
    let script = user.stop();
    script
        .holds("[set:textfield \"Password\" = {{password}}]")
        .holds("[click:row \"Order 2\" > button \"Open\"]");

    desktop.act(&["set User = x", "set Password = x", "set Team = Red", "set Remember = off"]);
    stage.write(&script_file("order"), format!("{script}9. See that all is well.\n"));
    let model = ScriptedModel::playing([say("DONE")]).unwrap();
    stage.use_model(&model, "chat", "");
    let mut replay = stage.on_desktop(DESKHAND);
    Ran::of(replay.args(["script", "run", "order"]).env("DESKHAND_SECRET_PASSWORD", "CANARY-91"))
        .exits(0);

    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), submitted);
    let request = model.requests()[0].body.to_string();
    request.holds("Password");
    [script, request, stage.log()].iter().for_each(|text| _ = text.lacks("CANARY"));
}

#[test]
fn the_example_signs_in() {
    let stage = Stage::new();
    let form = "<label>User name <input name=u></label> <label>Password <input name=p type=password></label> <button>Go</button>";
    let queries = open_page(&stage, &mut stage.client(), form);
    let mut replay = stage.on_desktop(DESKHAND);
    replay
        .args(["script", "run", "--set", "user=ann"])
        .arg(repository().join("examples/sign_in.md"));
    Ran::of(replay.env("DESKHAND_SECRET_PASSWORD", "hunter2")).exits(0);
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "u=ann&p=hunter2");
}
