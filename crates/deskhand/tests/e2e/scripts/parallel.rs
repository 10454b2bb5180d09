//! A batch in several jobs, or in several shards.

use rustix::process::Signal;

use super::*;

const RUN: [&str; 6] = ["script", "run", "add.md", "--yes", "--data", "rows.csv"];

fn write_batch(sandbox: &Sandbox, step: &str, rows: usize) {
    sandbox.write("add.md", format!("---\nkey: n\nparams:\n  n: {{}}\n---\n## Steps\n{step}\n"));
    sandbox.write("rows.csv", (1..=rows).fold("n\n".to_owned(), |all, n| format!("{all}{n}\n")));
}

fn entered(sandbox: &Sandbox) -> Vec<usize> {
    let mut numbers: Vec<_> = sandbox.read("out.txt").lines().map(|n| n.parse().unwrap()).collect();
    numbers.sort_unstable();
    numbers
}

#[test]
fn jobs_run_on_desktops_of_their_own() {
    let stage = Stage::new();
    // Each job waits until the other has its app open, so both get a row.
    let meet = "echo $DISPLAY >> displays; until test $(sort -u displays | wc -l) = 2; do sleep 0.05; done";
    let steps = format!(
        "## Before\n1. [open:{}]\n## Steps\n1. [shell:{meet}] [set:Customer = {{{{n}}}}] [set:Amount = 5]\n\
        2. [commit] [click:Save] [expect_new:Saved*]",
        ledger(&stage)
    );
    write_batch(&stage, &steps, 4);

    stage.run(&[&RUN[..], &["--jobs", "2"]].concat()).exits(0).stdout.holds("Rows done: 4.");

    assert_eq!(stage.sh("sort stored.txt"), "1,5\n2,5\n3,5\n4,5\n");
    assert_eq!(statuses(&stage), ["done"; 4]);
}

#[test]
fn killed_jobs_repeat_no_row_and_leave_no_process() {
    let sandbox = Sandbox::new();
    let step = "1. [shell:echo {{n}} >> out.txt; case {{n}} in 2|5) sleep 500; esac]";
    write_batch(&sandbox, step, 8);
    let command = [&RUN[..], &["--jobs", "2"]].concat();
    let child = sandbox.spawn(&command);
    sandbox.await_file("out.txt", |text| text.lines().count() == 5);

    Ran::after(Signal::KILL, child);

    assert!(eventually(|| sandbox.processes().is_empty()));
    assert_eq!(statuses(&sandbox), ["done", "interrupted", "done", "done", "interrupted"]);
    sandbox.run(&command).exits(1).stderr.holds("Rows done: 3.").holds("not repeated: rows 3, 6.");
    assert_eq!(entered(&sandbox), Vec::from_iter(1..=8));
}

#[test]
fn jobs_ask_for_a_secret_once() {
    let sandbox = Sandbox::new();
    let front = "params:\n  n: {}\n  pin: { secret: true }";
    sandbox.save_script("add", front, &["[output:seen = echo {{pin}} | tee -a out.txt]"]);
    sandbox.write("rows.csv", "n\n1\n2\n");

    let mut terminal =
        sandbox.at_terminal(&["script", "run", "add", "--yes", "--data", "rows.csv", "-j2"]);
    terminal.exp_string("pin for add").unwrap();
    terminal.send_line("CANARY-7").unwrap();
    terminal.exp_string("Rows done: 2.").unwrap();

    assert_eq!(sandbox.read("out.txt"), "CANARY-7\nCANARY-7\n");
    sandbox.read("rows.add.results.csv").lacks("CANARY");
}

#[test]
fn shards_on_two_machines_merge_into_one_results_file() {
    let (here, there) = (Sandbox::new(), Sandbox::new());
    let step = "1. [shell:test ! -e {{n}}.bad] [commit] [shell:echo {{n}} >> out.txt]\n\
        2. [shell:cat *2-of-2.csv > early.txt || true]";
    let run = |sandbox: &Sandbox, flags: &[&str]| sandbox.run(&[&RUN[..], flags].concat());
    let merge = || here.run(&["script", "merge", "add.md", "--data", "rows.csv"]);
    write_batch(&here, step, 12);
    write_batch(&there, step, 12);
    here.sh("touch 3.bad 4.bad 5.bad");
    run(&here, &["--rows", "2-6", "--keep-going"]).exits(1);
    here.sh("rm *.bad");
    there.write("rows.add.results.csv", here.read("rows.add.results.csv"));
    there.sh("(echo n; seq 12 -1 1) > rows.csv");

    run(&here, &["--shard", "1/2"]).exits(0);
    run(&there, &["--shard", "2/2"]).exits(0);

    for flags in [&[][..], &["--shard", "1/3"]] {
        run(&here, flags).exits(2).stderr.holds("is being entered in 2 shards");
    }
    merge().exits(2).stderr.holds("rows.add.results.2-of-2.csv is missing");
    here.write("rows.add.results.2-of-2.csv", there.read("early.txt"));
    merge().exits(2).stderr.holds("is from a shard that had not ended");
    here.write("rows.add.results.2-of-2.csv", there.read("rows.add.results.2-of-2.csv"));
    here.write("rows.add.results.2-of-2.running", "");
    merge().exits(2).stderr.holds("A shard is still running");
    here.sh("rm *.running");
    merge().exits(0).stdout.holds("Rows done: 12.");
    run(&here, &[]).exits(0).stdout.holds("not repeated: 12.");
    assert_eq!(statuses(&here), ["done"; 12]);
    here.write("out.txt", here.read("out.txt") + &there.read("out.txt"));
    assert_eq!(entered(&here), Vec::from_iter(1..=12));
}
