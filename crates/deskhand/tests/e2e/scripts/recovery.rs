//! After a row that failed or was interrupted, the next one never starts on a half-filled form.

use std::process::Stdio;

use rustix::process::Signal;

use super::*;

const RUN: [&str; 5] = ["add", "--data", "rows.csv", "--keep-going", "--yes"];
const TYPE_IN: &str = "[click:Customer] [type:{{customer}}]";
/// Blocks the first time that it runs.
const BLOCK: &str = "[shell:test -e began || { touch began; sleep 500; }]";

/// Opens the ledger, and writes a script with these steps and a table with these customers.
fn set_up(stage: &Stage, steps: &str, customers: &str) -> Client {
    let mut desktop = stage.client();
    desktop.act(&[&format!("open = {}", ledger(stage))]);
    stage.save_script("add", "app: ledger\ntimeout: 5\nparams:\n  customer: {}", &[steps]);
    stage.write("rows.csv", format!("customer\n{customers}\n"));
    desktop
}

fn kill_when_blocked(stage: &Stage) {
    let mut command = stage.on_desktop(DESKHAND);
    command.args(["script", "run"]).args(RUN).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    assert!(eventually(|| stage.has("began")));
    Ran::after(Signal::KILL, child);
}

#[test]
fn on_failure_clears_the_way_after_a_failed_row() {
    let stage = Stage::new();
    let clear = "[click:OK] [set:Customer = \"\"] [shell:echo {{customer}} >> cleared.txt]";
    let steps = format!("{TYPE_IN} [commit] [click:Save]\n## On failure\n1. {clear}");
    set_up(&stage, &steps, "Ann\nrefused\nBo");

    stage.replay(&RUN).exits(1).stderr.holds("not repeated: row 3.");

    assert_eq!(stage.read("cleared.txt"), "refused\n");
    assert_eq!(stage.read("stored.txt"), "Ann,0\nBo,0\n");
}

#[test]
fn after_a_kill_a_script_that_types_waits_for_the_user() {
    let stage = Stage::new();
    let mut desktop =
        set_up(&stage, &format!("{TYPE_IN} {BLOCK} [commit] [click:Save]"), "Ann\nBo");
    kill_when_blocked(&stage);

    for _ in 0..2 {
        stage.replay(&RUN).exits(1).stderr.holds("stopped in row 2").holds("half-filled form");
    }
    assert!(!stage.has("stored.txt"));

    desktop.act(&["expect Customer = Ann", "set Customer = "]);
    stage.run(&["script", "review", "add", "--data", "rows.csv", "--not-stored", "2"]).exits(0);
    stage.replay(&RUN).exits(0);
    assert_eq!(stage.read("stored.txt"), "Ann,0\nBo,0\n");
}

#[test]
fn after_a_kill_a_script_that_sets_closes_the_message_and_goes_on() {
    let stage = Stage::new();
    let save = "[set:Customer = {{customer}}] [commit] [click:Save]";
    let mut desktop = set_up(&stage, &format!("{save} {BLOCK}"), "refused\nBo");
    kill_when_blocked(&stage);
    desktop.act(&["expect There is no stock."]);

    stage.replay(&RUN).exits(1).stderr.holds("There is no stock.").holds("not repeated: row 2.");

    assert_eq!(stage.read("stored.txt"), "Bo,0\n");
}

/// The button that opens HomeBank's form has the name of the one that submits it.
#[test]
fn after_a_verdict_the_form_that_the_row_left_open_is_closed_and_not_submitted() {
    let stage = Stage::new();
    stage.write("books.xhb", EMPTY_HOMEBANK_FILE);
    stage.client().act(&["open = homebank books.xhb"]);
    let (add, form) = ("[click:button \"Add\"]", "dialog \"Add transaction\"");
    let steps = format!(
        "{add} [expect:{form}] [set:Amount = {{{{amount}}}}] {BLOCK} [commit] {add} \
        [click:button \"Close\"] [expect_gone:{form}] [click:button \"Save\"]"
    );
    stage.save_script("add", "app: homebank\nparams:\n  amount: {}", &[&steps]);
    stage.write("rows.csv", "amount\n-7\n");
    kill_when_blocked(&stage);

    stage.run(&["script", "review", "add", "--data", "rows.csv", "--not-stored", "2"]).exits(0);
    stage.replay(&RUN).exits(0);

    let saved = stage
        .await_file("books.xhb", |saved| saved.contains("</homebank>") && saved.contains("<ope "));
    assert_eq!(saved.matches("<ope ").count(), 1);
}

#[test]
fn on_failure_reaches_a_dialog_that_opens_only_after_the_next_run_has_begun() {
    let stage = Stage::new();
    let await_dialog =
        "[shell:touch details.wanted; until test -e details.shown; do sleep 0.05; done]";
    let steps = format!(
        "[set:Customer = {{{{customer}}}}] {BLOCK} [commit] [click:Save]\n\
        ## On failure\n1. {await_dialog} [while:dialog] [key:escape]"
    );
    let mut desktop = set_up(&stage, &steps, "Ann\nBo");
    kill_when_blocked(&stage);

    stage.replay(&RUN).exits(1).stderr.lacks("On failure stopped");

    desktop.act(&["expect_gone dialog"]);
    assert_eq!(stage.read("stored.txt"), "Bo,0\n");
}

#[test]
fn after_a_kill_on_failure_comes_first_though_the_app_is_open_twice() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    for _ in 0..2 {
        desktop.act(&["open = mousepad --disable-server"]);
    }
    let steps = format!(
        "{BLOCK}\n## Before\n1. [open?:mousepad] [shell:echo before >> order.txt]\n\
        ## On failure\n1. [shell:echo cleared >> order.txt]"
    );
    stage.save_script(
        "add",
        "app: mousepad\nparams:\n  customer: {}",
        &[&format!("[shell:true {{{{customer}}}}] {steps}")],
    );
    stage.write("rows.csv", "customer\nAnn\nBo");
    kill_when_blocked(&stage);

    stage.replay(&RUN).exits(1);

    assert_eq!(stage.read("order.txt"), "before\ncleared\nbefore\n");
}

#[test]
fn the_script_gives_the_verdict_on_rows_that_were_interrupted() {
    let steps = "[shell:sh pause.sh {{n}} before] [commit] [shell:echo {{n}} >> out.txt]\n\
        2. [shell:sh pause.sh {{n}} after] [output:count = grep -c {{n}} out.txt]\n\
        ## If interrupted\n\
        1. [shell:test ! -e {{n}}.unsure] [output:count = grep -c {{n}} out.txt || true]\n\
        2. [if:{{count}} = 0] [verdict:not stored]\n\
        3. [verdict:stored]";
    for jobs in ["1", "2"] {
        let sandbox = Sandbox::new();
        sandbox.save_script("add", "params:\n  n: {}", &[steps]);
        sandbox.write("rows.csv", "n\nbefore\nafter\nlast\n");
        sandbox.write("out.txt", "");
        sandbox.write(
            "pause.sh",
            "test $1 != $2 || test -e $1.began || { touch $1.began; sleep 500; }",
        );
        sandbox.write("before.unsure", "");
        let command = ["script", "run", "add", "--data", "rows.csv", "--yes"];
        for row in ["before", "after"] {
            let child = sandbox.spawn(&command);
            assert!(eventually(|| sandbox.has(&format!("{row}.began"))));
            Ran::after(Signal::KILL, child);
        }
        let command = [&command[..], &["--jobs", jobs]].concat();

        sandbox.run(&command).exits(1).stderr.holds("Row 2 got no verdict.");
        assert_eq!(statuses(&sandbox), ["interrupted", "done", "done"]);
        sandbox.read("rows.add.results.csv").holds(",after,1\r\n");

        sandbox.sh("rm before.unsure");
        sandbox.run(&command).exits(0);
        assert_eq!(sandbox.read("out.txt"), "after\nlast\nbefore\n");
    }
}

#[test]
fn a_verdict_is_a_fault_outside_its_section() {
    let sandbox = Sandbox::new();
    let steps = "[output:n = true] [verdict:stored]\n## If interrupted\n1. [shell:echo {{n}}]";
    sandbox.save_script("add", "", &[steps]);
    let ran = sandbox.run(&["script", "check", "add"]);
    ran.stdout.holds("belongs under ## If interrupted").holds("`n` may have no value here");
}
