//! Search and checkpoints in a large repository.

use crate::support::*;
use crate::{median, milliseconds};

const FILES: usize = 100_000;
const RUNS: usize = 7;

pub fn run() {
    let sandbox = Sandbox::new();
    for number in 0..FILES {
        let text =
            format!("fn item_{number}() {{}}\n{}", "// a line that says nothing much\n".repeat(30));
        sandbox.write(&format!("src/{}/{}/{number}.rs", number / 1000, number / 20 % 50), text);
    }
    let sh = |script: &str| {
        milliseconds(|| _ = Ran::of(sandbox.program("sh").args(["-ec", script])).exits(0))
    };
    sh(
        "git init -q; git add -A; git -c user.name=b -c user.email=b@b -c gc.auto=0 commit -qm all; sync",
    );
    // From the model's call to its next request, and from its answer to the program's end.
    let task = |made: (&'static str, Value)| {
        let model = sandbox.script(&[made], "");
        sandbox.run(&["run", "--yes", "task"]).exits(0);
        let (ended, requests) = (std::time::Instant::now(), model.requests());
        (
            [requests[1].at - requests[0].at, ended - requests[1].at]
                .map(|time| time.as_secs_f64() * 1000.0),
            requests[1].results.concat(),
        )
    };
    println!("The first checkpoint takes {:.0} ms.\n", task(shell("echo >> src/0/0/0.rs")).0[0]);
    let round = |_| {
        let ([search, _], found) = task(("search", json!({"pattern": "item_7777[0-9]"})));
        assert_eq!(found.lines().count(), 10);
        let ([before, after], _) = task(shell("echo >> src/0/0/0.rs"));
        [search, sh("rg -n 'item_7777[0-9]' ."), before, after, sh("git status")]
    };
    let samples: Vec<_> = (0..RUNS).map(round).collect();
    let [search, ripgrep, before, after, git] =
        std::array::from_fn(|at| median(samples.iter().map(|sample| sample[at]).collect()));
    println!(
        "| Work | Deskhand, ms | Peer, ms |\n|---|---|---|\n| `search` | {search:.0} | ripgrep: {ripgrep:.0} |"
    );
    println!(
        "| The checkpoint before a task's first change | {before:.0} | `git status`: {git:.0} |\n| Noting its changes at the end | {after:.0} | |"
    );
}
