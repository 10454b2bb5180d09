use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

fn specs() -> Vec<Spec> {
    let of = |kind: &str| json!({"type": kind});
    let object = |required: &[&str], properties| json!({"type": "object", "required": required, "properties": properties});
    let edit = object(&["old", "new"], json!({"old": of("string"), "new": of("string")}));
    let step = object(
        &["do"],
        json!({"do": {"type": "string", "enum": ["double_click", "key"]}, "value": of("string")}),
    );
    let list = |item| json!({"type": "array", "items": item});
    let tools = [
        (
            "read",
            ToolKind::Read,
            object(&["path"], json!({"path": of("string"), "limit": of("integer")})),
        ),
        (
            "shell",
            ToolKind::Execute,
            object(&["command"], json!({"command": of("string"), "background": of("boolean")})),
        ),
        (
            "edit",
            ToolKind::Edit,
            object(&["path", "edits"], json!({"path": of("string"), "edits": list(edit)})),
        ),
        ("act", ToolKind::Operate, object(&["steps"], json!({"steps": list(step)}))),
        (
            "erp__post",
            ToolKind::Remote,
            object(&[], json!({"path": of("string"), "count": of("number")})),
        ),
    ];
    let spec = |(name, kind, schema): (&str, _, Value)| Spec {
        name: name.into(),
        kind,
        description: String::new(),
        schema: schema.as_object().unwrap().clone().into(),
        effects: &[],
    };
    tools.map(spec).into()
}

fn repaired(call: &str) -> Option<String> {
    let ((name, arguments), specs) = (call.split_once(' ').unwrap(), specs());
    let Repaired { tool, mut arguments, ignored } = repair(name, arguments, &specs)?;
    arguments.sort_all_objects();
    Some(format!("{} {arguments}{}", tool.name, ignored.concat()))
}

#[test]
fn a_plain_meaning_is_found() {
    let edit = r#"edit {"edits":[{"new":"","old":"a"}],"path":"7"}"#;
    for (call, meant) in [
        (r#"Read {"filePath": "a", "limit": "30"}"#, r#"read {"limit":30,"path":"a"}"#),
        (r#"read_file {'path': 'a', 'limit': 3.0,}"#, r#"read {"limit":3,"path":"a"}"#),
        (r#"read {"path": "a", "limit": null, "tail": 3}"#, r#"read {"path":"a"}tail"#),
        (r#"functions.read "{\"path\": \"a\"}""#, r#"read {"path":"a"}"#),
        (r#"read {"arguments": {"path": "a"}}"#, r#"read {"path":"a"}"#),
        (r#"bash {"cmd": ["bash", "-lc", "ls"], "workdir": "."}"#, r#"shell {"command":"ls"}"#),
        ("shell {\"command\": \"a\nb\", \"reason\": \"c\"}", r#"shell {"command":"a\nb"}"#),
        (
            r#"shell {"command": "a", "run_in_background": "False"}"#,
            r#"shell {"background":false,"command":"a"}"#,
        ),
        (r#"edit {"file_path": 7, "old_string": "a", "new_string": "", "description": "b"}"#, edit),
        (r#"edit {"path": "7", "edits": "[{\"oldText\": \"a\", \"newText\": \"\"}]"}"#, edit),
        (r#"edit {"edits": [{"path": "7", "old": "a", "new": ""}]}"#, edit),
        (r#"edit {"path": "7", "edits": {"old": "a", "new": ""}}"#, edit),
        (
            r#"act {"action": "press", "keys": "tab"}"#,
            r#"act {"steps":[{"do":"key","value":"tab"}]}"#,
        ),
        (r#"act {"actions": [{"do": "DoubleClick"}]}"#, r#"act {"steps":[{"do":"double_click"}]}"#),
        (r#"erp__post {"count": "2.5", "file": null}"#, r#"erp__post {"count":2.5,"file":null}"#),
    ] {
        assert_eq!(repaired(call).as_deref(), Some(meant), "{call}");
    }
}

#[test]
fn what_is_in_doubt_is_left_for_the_tool_to_refuse() {
    for call in [
        r#"shell {"command":"rm *","workdir":"build"}"#,
        r#"shell {"cmd":"a","command":"b"}"#,
        r#"shell {"command":["rm","a b"]}"#,
        r#"edit {"dry_run":true,"edits":[],"path":"a"}"#,
        r#"read {"limit":"a few","path":1.5}"#,
        r#"edit {"edits":[{"new":"","old":"a","path":"b"}],"path":"c"}"#,
        r#"read {"where":"a"}"#,
    ] {
        assert_eq!(repaired(call).as_deref(), Some(call));
    }
    for call in [r#"read {"path": "C:\Users"}"#, r#"read {"path": "a"#, "read 1", "remove {}"] {
        assert_eq!(repaired(call), None, "{call}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_right_call_stays_as_it_is(old in "(.|\n|null|\\[1\\]|true){0,6}", new in "[0-9{}\"'\\\\]{0,6}") {
        let call = format!("edit {}", json!({"edits": [{"new": new, "old": old}], "path": "a"}));
        prop_assert_eq!(repaired(&call), Some(call));
    }

    #[test]
    fn any_text_gives_an_object_or_nothing(text in "([{}\\[\\]\"',:\\\\\n1中]|path|edits|old|input){0,20}") {
        let is_object = repaired(&format!("edit {text}")).is_none_or(|call| call.starts_with("edit {"));
        prop_assert!(is_object);
    }
}
