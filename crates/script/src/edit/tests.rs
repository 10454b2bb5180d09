use proptest::prelude::*;
use serde_json::{Value as Json, from_value, json};

use super::*;

const ORDERS: &str = "---
# Ask Ann before you change this.
params:
  date: { default: \"01/05/2026\" }  # as the app shows it
  qty: { default: \"1\" }
---
My own *introduction*.

## Steps
1. Open the form. [click:button \"Add\"] ![](<a.files/one.png>)
2. If it is new: [if:Known]
   1. Say so. [set:Kind = new]

A note between steps.

3、Fill in `[set:Date = {{date}}]` [set:Count = {{qty}}] twice
   - over two lines
4. [key:enter]
";

fn parse(text: &str) -> Script {
    Script::parse(Path::new("a.md"), text.into())
}

fn after(text: &str, edit: Json) -> Result<String> {
    edited(&parse(text), from_value(edit).unwrap())
}

/// Asserts that `edit` makes exactly these replacements in [`ORDERS`], with either line ending.
#[track_caller]
fn changes(edit: Json, replacements: &[(&str, &str)]) {
    let wanted =
        replacements.iter().fold(ORDERS.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    assert_ne!(wanted, ORDERS);
    for ending in ["\n", "\r\n"] {
        let got = after(&ORDERS.replace('\n', ending), edit.clone()).unwrap();
        assert_eq!(got, wanted.replace('\n', ending));
    }
}

#[test]
fn a_step_is_renamed_moved_marked_and_deleted_in_place() {
    changes(
        json!({"edit": "rename", "line": 16, "title": "填写 [key:f1]"}),
        &[("Fill in", "填写 (key:f1)")],
    );
    changes(json!({"edit": "rename", "line": 18, "title": "Save."}), &[("4. ", "4. Save. ")]);
    changes(
        json!({"edit": "rename", "line": 18, "title": "Save.", "commits": true}),
        &[("4. ", "4. Save. [commit] ")],
    );
    let (first, second) = (
        "Open the form. [click:button \"Add\"] ![](<a.files/one.png>)",
        "If it is new: [if:Known]\n   1. Say so. [set:Kind = new]",
    );
    changes(
        json!({"edit": "move", "line": 11, "down": false}),
        &[(&format!("{first}\n2. {second}"), &format!("{second}\n2. {first}"))],
    );
    changes(
        json!({"edit": "delete", "line": 11}),
        &[(&format!("2. {second}\n"), ""), ("3、", "2、"), ("4. ", "3. ")],
    );
}

#[test]
fn a_value_is_fixed_or_comes_from_a_column() {
    let value =
        |line, hint, value| json!({"edit": "value", "line": line, "hint": hint, "value": value});
    changes(
        value(16, 1, json!({"from": "fixed", "text": "{{2}}"})),
        &[("  qty: { default: \"1\" }\n", ""), ("Count = {{qty}}", "\"Count\" = {{{{}}2}}")],
    );
    changes(
        value(
            12,
            0,
            json!({"from": "column", "name": "客户 类型", "sample": "new", "kind": "text"}),
        ),
        &[
            ("}\n---", "}\n  客户_类型: { default: \"new\" }\n---"),
            ("Kind = new", "\"Kind\" = {{客户_类型}}"),
        ],
    );
    changes(
        value(
            16,
            0,
            json!({"from": "column", "name": "date", "kind": "date", "format": "%m/%d/%Y"}),
        ),
        &[("default: \"01/05/2026\"", "type: date, format: \"%m/%d/%Y\"")],
    );
    let column = value(2, 0, json!({"from": "column", "name": "a", "kind": "number"}));
    assert_eq!(
        after("## Steps\n1. [type:5]", column).unwrap(),
        "---\nparams:\n  a: { type: number }\n---\n## Steps\n1. [type:{{a}}]"
    );
}

#[test]
fn a_new_target_changes_the_title_only_if_the_recorder_wrote_it() {
    let script =
        parse("## Steps\n1. Click \"A\". [click:A] ![](<a.files/1.png>)\n2. Mine. [set:A = x]\n");
    let point = |line, target: &str| {
        steps::retarget(&script, line, 0, target.parse().unwrap(), Some("a.files/2.png"))
    };
    assert!(
        point(2, "B").unwrap().contains("1. Click \"B\". [click:\"B\"] ![](<a.files/2.png>)\n")
    );
    assert!(point(3, "B").unwrap().ends_with("2. Mine. [set:\"B\" = x] ![](<a.files/2.png>)\n"));
    let added = parse("## Steps\n1. Fill in \"Payee\". [set:\"Payee\" = x]\n");
    assert_eq!(
        steps::retarget(&added, 2, 0, "textfield @4".parse().unwrap(), None).unwrap(),
        "## Steps\n1. Fill in \"Payee\". [set:textfield @4 = x]\n"
    );
    assert!(point(3, "coord=1,2").unwrap_err().message.contains("needs a field"));
}

#[test]
fn a_file_keeps_its_encoding_and_is_not_written_once_it_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let (library, path) =
        (Library { user: folder.path().into(), others: Vec::new() }, folder.path().join("a.md"));
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let rename = || Edit::Rename { line: 2, title: "保存".into(), commits: None };
    fs::write(&path, utf16("\u{feff}## Steps\r\n1. a [key:f1]")).unwrap();
    let (first, second) = (library.open("a").unwrap(), library.open("a").unwrap());
    let seen = first.outline().version;

    first.edit(rename()).unwrap();

    assert!(second.edit(Edit::Text { text: "lost".into() }).is_err());
    assert!(library.open("a").unwrap().expect_version(&seen).is_err());
    assert_eq!(fs::read(&path).unwrap(), utf16("\u{feff}## Steps\r\n1. 保存 [key:f1]"));
}

/// Scripts whose steps `sN` lie among the user's own lines, which each hold `own`.
fn scripts() -> impl Strategy<Value = String> {
    let line = "(1\\. |2、|- |   1\\. |\t- )sN (\\[key:f1\\]|`\\[set:a = b\\]`|\\[set:a = \\{\\{p\\}\\}\\] after|\\[if:x\\]|\\[clik:a\\]|)( !\\[\\]\\(<a.files/b.png>\\))?\
        |\n\\*own\\* 文本 |\n## Notes\nown\n## Steps|```\n1\\. own\n```|### own|## After|   more|";
    let front = "|---\nauthor: own\n---\n|---\nparams:\n  # own\n  p: \\{\\}\n  q: # own\n---\n|---\nparams: \\{p: \\{\\}\\} # own\n---\n";
    (front, prop::collection::vec(line, 1..10), "\n|\r\n").prop_map(|(front, lines, ending)| {
        let lines = lines.iter().zip(0..).map(|(line, at)| line.replace("sN", &format!("s{at}")));
        format!("{front}## Steps\n{}", lines.collect::<Vec<_>>().join("\n")).replace('\n', &ending)
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_edit_changes_a_byte_of_the_users_own_lines(
        text in scripts(),
        step: prop::sample::Index,
        words in "([a文\\[\\]`\"#:\\\\ \n]|\\{\\{){0,6}",
    ) {
        let script = parse(&text);
        prop_assume!(!script.steps.is_empty());
        let line = step.get(&script.steps).line;
        let own = |text: &str| {
            let mut lines: Vec<_> = text.split('\n').filter(|line| line.contains("own")).map(|line| line.trim_end_matches('\r').to_owned()).collect();
            lines.sort();
            lines
        };
        for edit in [
            json!({"edit": "rename", "line": line, "title": words}),
            json!({"edit": "move", "line": line, "down": true}),
            json!({"edit": "move", "line": line, "down": false}),
            json!({"edit": "delete", "line": line}),
            json!({"edit": "rename", "line": line, "title": "a", "commits": true}),
            json!({"edit": "describe", "description": words}),
            json!({"edit": "value", "line": line, "hint": 0, "value": {"from": "fixed", "text": words}}),
            json!({"edit": "value", "line": line, "hint": 0, "value": {"from": "column", "name": "r", "sample": words, "kind": "text"}}),
        ] {
            let Ok(new) = after(&text, edit.clone()) else { continue };
            prop_assert_eq!(own(&new), own(&text), "{}", edit);
            let bare_line_feeds = |text: &str| text.replace("\r\n", "").contains('\n');
            prop_assert_eq!(bare_line_feeds(&new), bare_line_feeds(&text), "{}", edit);
        }
    }

    #[test]
    fn moving_a_step_down_and_up_again_restores_every_byte(text in scripts(), step: prop::sample::Index) {
        let script = parse(&text);
        prop_assume!(!script.steps.is_empty());
        let step = step.get(&script.steps);
        if let Ok(moved) = after(&text, json!({"edit": "move", "line": step.line, "down": true})) {
            let line = parse(&moved).steps.iter().find(|other| other.words == step.words).unwrap().line;
            prop_assert_eq!(after(&moved, json!({"edit": "move", "line": line, "down": false})).unwrap(), text);
        }
    }
}
