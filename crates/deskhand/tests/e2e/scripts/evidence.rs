//! A row is done only if the app showed that it took it.

use super::*;

const FILL_IN: &str = "[set:Customer = {{customer}}] [set:Amount = {{amount}}]";

fn write_script(stage: &Stage, last_steps: &str) {
    let front = "---\ntimeout: 2\nparams:\n  customer: {}\n  amount: {}\n---";
    let before = format!("## Before\n1. [open:{}]", ledger(stage));
    stage.write("add.md", format!("{front}\n{before}\n## Steps\n1. {FILL_IN}\n2. {last_steps}\n"));
}

#[test]
fn a_row_that_the_app_did_not_confirm_is_named_and_not_repeated() {
    let stage = Stage::new();
    write_script(&stage, "[click:Save]");
    let customers = ["Ann", "refused", "ignored", "faulted", "Error & Sons", "crashed", "Bo"];
    stage.write(
        "rows.csv",
        format!("customer,amount\n{}", customers.map(|name| format!("{name},5\n")).concat()),
    );
    let run = || stage.replay(&["add.md", "--data", "rows.csv", "--keep-going", "--yes"]);

    run().exits(1).stderr.holds("not repeated: rows 3, 4, 5, 7.");
    assert_eq!(statuses(&stage), ["done", "check", "check", "check", "done", "check", "done"]);
    (stage.read("rows.add.results.csv"))
        .holds("There is no stock.")
        .holds("[commit:silent]")
        .holds("the server is down")
        .holds("The app has closed")
        .holds(".png");
    run().exits(1);
    assert_eq!(stage.read("stored.txt"), "Ann,5\nError & Sons,5\ncrashed,5\nBo,5\n");

    let review = ["script", "review", "add.md", "--data", "rows.csv"];
    stage.run(&review).exits(1).stderr.holds("Row 3: customer = \"refused\"");
    stage.run(&[&review[..], &["--stored", "7", "--not-stored", "3-5"]].concat()).exits(0);
    run().exits(0);
    assert!(stage.read("stored.txt").ends_with("Bo,5\nrefused,5\nignored,5\nfaulted,5\n"));
}

#[test]
fn the_last_row_s_message_is_no_evidence_for_the_next() {
    let stage = Stage::new();
    write_script(
        &stage,
        "[commit] [click:Save] [expect_new:Saved*]\n## After\n1. [shell:touch ended]",
    );
    stage.write("rows.csv", "customer,amount\nAnn,1\nBo,many\nignored,2\n");
    stage.replay(&["add.md", "--data", "rows.csv", "--keep-going", "--yes"]).exits(1);
    assert_eq!(statuses(&stage), ["done", "failed", "check"]);
    stage.read("rows.add.results.csv").holds("shows only as it did before");
    assert!(stage.has("ended"));
}

#[test]
fn a_row_with_unverified_typing_needs_checking_unless_an_expectation_shows_the_text() {
    let stage = Stage::new();
    let counts_keys = r#"
bind . <Key> { append typed %A; .said configure -text "Got [string length $typed] keys" }
bind . <Return> { note $typed; set typed {} }"#;
    open_tk(&stage, &mut stage.client(), &(buttons(&["Help"]) + counts_keys));
    let run = |name: &str, proof: &str| {
        let steps = ["[type:{{name}}] [commit] [key:enter]", proof];
        stage.save_script("add", "params:\n  name: {}", &steps);
        stage.write("rows.csv", format!("name\n{name}\n"));
        stage.replay(&["add", "--data", "rows.csv", "--yes"])
    };

    run("north", "[expect_new:Did *]").exits(1).stderr.holds("Row 2 needs checking");
    stage.read("rows.add.results.csv").holds("Step 1.1: sent, but unverified: the text could not");
    run("south", "[expect_new:Did {{name}}]").exits(0);

    assert_eq!(statuses(&stage), ["check", "done"]);
    assert_eq!(stage.read("clicks.txt"), "north\nsouth\n");
}

#[test]
fn with_real_input_forbidden_an_unverified_request_leaves_its_row_done() {
    let stage = Stage::new();
    stage.configure("[gui]\nreal_input = 'never'");
    write_script(&stage, "[commit] [click:Save]");
    stage.write("rows.csv", "customer,amount\nAnn,1\n");
    stage.replay(&["add.md", "--data", "rows.csv", "--yes"]).exits(0).stderr.holds("unverified");
    assert_eq!(stage.read("stored.txt"), "Ann,1\n");
}

#[test]
fn a_test_fails_on_a_message_that_it_does_not_expect() {
    let stage = Stage::new();
    let steps =
        format!("## Steps\n1. [open:{}] [set:Customer = refused] [click:Save]", ledger(&stage));
    stage.write("box.md", &steps);
    let Ran { stdout, stderr, .. } = stage.run(&["test", "box.md", "--yes"]).exits(1);
    (stdout + &stderr).holds("There is no stock.").lacks("--from");
}

#[test]
fn a_test_fails_rather_than_dismiss_an_error_or_outlive_its_app() {
    let stage = Stage::new();
    let test = |customer: &str, rest: &str| {
        let start = format!("[open:{}] [set:Customer = {customer}] [click:Save]", ledger(&stage));
        stage.write("save.md", format!("## Steps\n1. {start} {rest}"));
        stage.run(&["test", "save.md", "--yes"])
    };
    test("invalid 1", "[click:OK]")
        .exits(1)
        .stdout
        .holds("no step expects")
        .holds("Invalid customer");
    test("invalid 2", "[expect:Invalid customer*] [click:OK]").exits(0);
    test("lost", "").exits(1).stdout.holds("The app has closed").holds("The database is gone.");
}

#[test]
fn a_recording_keeps_the_value_that_the_wheel_left_and_how_the_app_confirmed() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    desktop.act(&[&format!("open = {}", ledger(&stage))]);
    let mut user = Recording::start(&stage, &mut desktop, "add");
    user.click("Customer").write("Ann").scroll_up("Amount", 3).see(&["expect Amount = 3"]);
    user.click("Save").see(&["expect Saved Ann"]);
    user.stop()
        .holds("amount: { default: \"3\", type: number }")
        .holds("[commit] [click:button \"Save\"] [expect_new:")
        .lacks("scroll");

    stage
        .run(&["script", "run", "add", "--data", "add.xlsx"])
        .exits(2)
        .stderr
        .holds("no row below");
    stage.write("rows.csv", "Customer,Amount\nBo,7\nCy,8\n");
    stage.replay(&["add", "--data", "rows.csv"]).exits(0);
    assert_eq!(stage.read("stored.txt"), "Ann,3\nBo,7\nCy,8\n");
}

#[test]
fn each_row_s_page_opens_in_the_same_tab() {
    let stage = Stage::new();
    let (sender, queries) = std::sync::mpsc::channel();
    let address = serve(move |path| {
        path.split_once("?name=")
            .into_iter()
            .for_each(|(_, name)| sender.send(name.to_owned()).unwrap());
        let page = "<title>Form</title><form><label>Name <input name=name></label> <button>Go</button></form>";
        ("200 OK\r\ncontent-type: text/html", page.into())
    });
    let open = format!("[open:{} {address}]", chromium());
    stage.save_script(
        "add",
        "params:
  name: {}",
        &[&open, "[click:Name] [type:{{name}}] [click:Go]"],
    );
    stage.write("rows.csv", "name\na\nb\nc\n");
    stage.replay(&["add", "--data", "rows.csv", "--yes"]).exits(0);
    assert_eq!(queries.try_iter().collect::<String>(), "abc");
    assert_eq!(stage.client().look(json!({"app": "chromium"})).matches("tab \"").count(), 1);
}
