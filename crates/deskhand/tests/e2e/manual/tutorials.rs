//! Follows each tutorial as a reader would, by the blocks of code on its page.
//!
//! | Block | What the test does |
//! |---|---|
//! | `sh` | Runs it. With `fails` it must exit with 1, with `opens TITLE` a window must appear, and `skip` leaves it out |
//! | `markdown FILE` | Saves it as that file |
//! | `text` | Looks for each line in the last command's output. With `varies`, the digits may differ |

use crate::support::*;

/// Each block runs in a shell of its own, which starts with the folder and the variables that the last one left.
const SHELL_START: &str = r#"exec >~/output 2>&1
. ~/state
trap '{ export -p; echo "cd \"$PWD\""; } >~/state' EXIT
set -e
"#;

/// A desktop whose working folder stands for a copy of the repository, with a `crontab` that changes only a file.
fn reader() -> Stage {
    let stage = Stage::new();
    stage.configure(OFFLINE_BROWSER);
    stage.install_crontab("");
    stage.write("../home/state", "export PATH=~/bin:$PATH DESKHAND_SCHEDULER=cron");
    let examples = repository().join("examples");
    stage.sh(&format!(
        "ln -s '{DESKHAND}' ~/bin/deskhand && ln -s '{}' examples",
        examples.display()
    ));
    stage
}

fn run_in_shell(stage: &Stage, commands: &str, status: i32) -> String {
    let ran = Ran::of(stage.on_desktop("bash").args(["-c", &format!("{SHELL_START}{commands}")]));
    let output = stage.read("../home/output");
    assert_eq!(ran.status, Some(status), "{commands}\n{output}");
    output
}

fn without_digits(text: &str) -> String {
    text.replace(char::is_numeric, "")
}

fn follow(stage: &Stage, tutorial: &str) {
    let mut output = String::new();
    for block in Page::read(format!("docs/tutorials/{tutorial}.md")).blocks() {
        let text = &block.text;
        match (block.language.as_str(), block.remark.as_str()) {
            ("sh", "skip") | ("yaml" | "diff", "") => {}
            ("sh", "") => output = run_in_shell(stage, text, 0),
            ("sh", "fails") => output = run_in_shell(stage, text, 1),
            ("sh", remark) if let Some(title) = remark.strip_prefix("opens ") => {
                run_in_shell(stage, text, 0);
                assert!(eventually(|| stage.sh("wmctrl -l; true").contains(title)));
            }
            ("markdown", file) => {
                run_in_shell(stage, &format!("cat >{file} <<'END'\n{text}END"), 0);
            }
            ("text", "") => text.lines().for_each(|line| _ = output.holds(line.trim())),
            ("text", "varies") => {
                let output = without_digits(&output);
                without_digits(text).lines().for_each(|line| _ = output.holds(line.trim()));
            }
            unknown => panic!("{tutorial} has a block of the unknown kind {unknown:?}"),
        }
    }
}

#[test]
fn a_workbook_is_entered() {
    let stage = reader();
    follow(&stage, "enter-a-workbook");
    let saved =
        stage.await_file("../home/workbook/books.xhb", |saved| saved.matches("<ope ").count() == 5);
    // HomeBank counts days from the year 1. This one is 9 March 2026.
    saved.holds(r#"<pay key="3" name="张三五金"/>"#).holds(r#"<cat key="3" name="Repairs"/>"#);
    saved.holds(r#"<ope date="739684" amount="-64" account="1" payee="3" category="3"/>"#);
}

#[test]
fn a_bug_is_fixed_and_checked_in_the_browser() {
    let stage = reader();
    let fixed = "Number(field.dataset.price) * Number(field.value)";
    let edit = json!({"old": "Number(field.dataset.price)", "new": fixed});
    let check = ["open = web cart.html", "set Tea = 3", "expect \"Total: 21.50\""];
    let model = ScriptedModel::playing([
        call(&[read("cart.js")]),
        call(&[("edit", json!({"path": "cart.js", "edits": [edit]}))]),
        call(&[act("Check the total for three teas", &check)]),
        say("The total ignored the quantities. Three teas and a mug now come to 21.50."),
    ])
    .unwrap();
    stage.use_model(&model, "chat", OFFLINE_BROWSER);
    follow(&stage, "fix-a-bug");
    stage.read("../home/cart/cart.js").holds(fixed);
}

#[test]
fn orders_are_exported_by_a_schedule() {
    let stage = reader();
    follow(&stage, "export-every-morning");
    let exported = stage.sh("cat ~/orders/orders-*.csv");
    assert_eq!(exported.lines().count(), 21);
    exported.holds("00101,Acme Tools,40.00").holds("00120,杭州茶叶,367.75");
    stage.read("../home/crontab").lacks("deskhand");
}

#[test]
fn a_test_suite_catches_a_planted_bug() {
    let stage = reader();
    follow(&stage, "test-in-ci");
    let report = stage.read("../home/invoice/report/junit.xml");
    assert_eq!((report.matches("<testcase").count(), report.matches("<failure").count()), (2, 1));
}
