//! autoMate's tools, and agent-desktop's.

use super::serving::tool_names;
use crate::support::*;

#[test]
fn automate_s_tools_find_a_button_and_fill_in_a_form() {
    let stage = Stage::new();
    let wheel = "bind all <Button-4> {note up}; bind all <Button-5> {note down}";
    open_tk(
        &stage,
        &mut stage.client(),
        &format!("{TK_FORM}\n{wheel}\nbind .name <Return> {{note $name}}"),
    );
    let turns = [say("ACTION: click 保存"), call(&[act("Save", &["click 保存为"])]), say("DONE")];
    stage.use_model(&ScriptedModel::playing(turns).unwrap(), "chat", "");
    let mut client = stage.client_of(&["mcp", "serve", "--tools", "automate"]);
    assert_eq!(tool_names(&mut client).len(), 21);
    assert_eq!(
        client.picture("screenshot", json!({"region": [0, 0, 300, 200]})).1.unwrap().dimensions(),
        (300, 200)
    );
    let mut call =
        |tool, arguments| client.call(tool, arguments).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(call("get_screen_size", json!({})), "1280x800");
    call("warm_endpoints", json!({})).holds("ready");
    call("cloud_vision_config", json!({})).holds("\"m\"");

    let rows = call("parse_screen", json!({"bbox_threshold": 0.1}));
    let centre = |kind: &str, label: &str| {
        let row = rows
            .lines()
            .find(|row| row.contains(kind) && row.trim_end_matches(['：', ':']).ends_with(label))
            .unwrap_or_else(|| panic!("{rows}"));
        let (x, y) = row.split(['(', ')']).nth(1).unwrap().split_once(',').unwrap();
        json!({"x": x.parse::<i32>().unwrap(), "y": y.parse::<i32>().unwrap()})
    };
    let field = centre("input", "品名");
    call("click", field.clone()).holds(&format!("Clicked ({}, {}) [left]", field["x"], field["y"]));
    assert_eq!(call("get_cursor_position", json!({})), format!("({}, {})", field["x"], field["y"]));
    call("type_text", json!({"text": "螺丝"})).holds("Typed 2 characters");
    call("press_key", json!({"keys": "enter"})).holds("Pressed [enter]");
    call("scroll", json!({"delta": 1})).holds("Scrolled up ×1");
    call("scroll", json!({"amount": 1})).holds("Scrolled down ×1");
    call("click", centre("text", "保存"));
    assert_eq!(call("reason_action", json!({"task": "Save"})), "Model: m\n\nclick 保存");
    call("smart_act", json!({"task": "Save as"})).holds("Completed 1 step(s):\n1. click");

    call(
        "save_script",
        json!({"name": "my save", "description": "Save: it", "steps": "1. Save [click:保存]"}),
    )
    .holds("my_save.md");
    call("list_scripts", json!({})).holds("• my_save — Save: it");
    call("run_script", json!({"name": "my save"})).holds("Script 'my save' executed:\n✓");
    let shown = call("show_script", json!({"name": "my_save"}));
    call("delete_script", json!({"name": "my_save"}));
    assert!(!stage.has(&script_file("my_save")));
    call("install_script", json!({"url": serve(move |_| ("200 OK", shown.clone().into()))}))
        .holds("Installed script 'my_save'");
    stage.await_file("entry.txt", |entry| entry == "螺丝\nup\ndown\n保存\n保存为\n保存\n");
    client.call("click", centre("text", "删除")).unwrap_err().holds("needs approval");
    client.call("click", json!({"x": -5, "y": 20})).unwrap_err();
}

#[test]
fn agent_desktop_s_tools_return_envelopes() {
    let stage = Stage::new();
    let mut client = stage.client_of(&["ui", "--headed", "mcp"]);
    assert!(tool_names(&mut client).contains(&"desktop_list_windows".into()));
    assert!(client.picture("desktop_screenshot", json!({})).1.is_some());
    let mut call = |tool: &str, arguments| {
        let result = client.request(
            "tools/call",
            json!({"name": format!("desktop_{tool}"), "arguments": arguments}),
        )["result"]
            .take();
        assert_eq!(result["content"][0]["text"], result["structuredContent"].to_string());
        assert_eq!(result["isError"] == true, result["structuredContent"]["ok"] == false);
        result["structuredContent"].clone()
    };
    call("launch", json!({"app": "mousepad", "arg": ["note.txt"]}));
    let found = call("find", json!({"app": "mousepad", "role": "textfield", "first": true}));
    call("set_value", json!({"ref_id": found["data"]["match"]["ref_id"], "value": "--你好"}));
    call("press", json!({"combo": "ctrl+s", "app": "mousepad"}));
    stage.await_file("note.txt", |text| text == "--你好");
    assert_eq!(call("status", json!({"headed": true}))["error"]["code"], "INVALID_ARGS");
}
