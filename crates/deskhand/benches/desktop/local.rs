//! Ten short tasks for a real model, on the Chat Completions server at `LOCAL_MODEL_URL`.
//!
//! `LOCAL_AGENT` is `pi` or the path of another Deskhand, and `LOCAL_TASKS` picks tasks by their names. What the agent
//! printed is kept in `target/local`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::*;
use crate::tasks::{Layout, TASKS};
use crate::{agents, milliseconds};

const CONTEXT_TOKENS: u32 = 8192;
const MAX_REPLY_TOKENS: u32 = 500;
const MAX_TURNS: u32 = 8;

/// Each task's name, the command that sets it up, its words, and a command that succeeds if it was done.
const IN_CODE: [[&str; 4]; 5] = [
    [
        "create",
        "",
        "Create hello.py, which prints Hello, world.",
        "python3 hello.py | grep -q 'Hello, world'",
    ],
    [
        "change",
        "printf '[server]\nhost = localhost\nport = 8080\n' > app.ini",
        "In app.ini, change the port to 9090.",
        "grep -q 'port = 9090' app.ini && grep -q 'host = localhost' app.ini && ! grep -q 8080 app.ini",
    ],
    [
        "find",
        "mkdir src; echo 'def load(): pass' > src/files.py; echo 'def parse_date(text): pass' > src/misc.py",
        "Which file defines parse_date?",
        "grep -q misc.py ../answer",
    ],
    [
        "fix",
        "printf 'def add(a, b):\n    return a - b\n' > calc.py; printf 'from calc import add\nassert add(2, 3) == 5\n' > test.py",
        "`python3 test.py` fails. Fix the bug in calc.py.",
        "python3 -Bc 'from calc import add; assert add(4, 7) == 11'",
    ],
    [
        "count",
        "seq 137 > data.csv",
        "data.csv 有多少行？把这个数字写入 count.txt。",
        "grep -qw 137 count.txt",
    ],
];

/// Each task's name, its place among the recorded tasks, its words, and what its app must then hold.
const ON_THE_DESKTOP: [(&str, usize, &str, &str); 5] = [
    (
        "editor",
        0,
        "In the open Mousepad window, write Call Ann and save it as entry.txt.",
        "Call Ann",
    ),
    (
        "calculator",
        1,
        "In the open Calculator window, work out 77 × 2, and copy the result with ctrl+c.",
        "154",
    ),
    (
        "form",
        3,
        "In the open window Form, enter the name Ann Lee and the city Wuhan, tick Rush, and save.",
        "Save Ann Lee Wuhan True",
    ),
    (
        "chinese",
        5,
        "在已打开的 Form 窗口里，把 City 填成武汉，然后点击 Export。",
        "Export  武汉 False",
    ),
    ("table", 7, "In the open Chromium window, press the Open button of Order 2.", "row=2"),
];

pub fn run() {
    let Ok(url) = std::env::var("LOCAL_MODEL_URL") else {
        return println!("Left out, since LOCAL_MODEL_URL is not set.");
    };
    let agent = std::env::var("LOCAL_AGENT").unwrap_or_else(|_| DESKHAND.into());
    let is_wanted =
        |name: &str| std::env::var("LOCAL_TASKS").ok().is_none_or(|names| names.contains(name));
    // The prompt names the workspace, so all tasks have the same one, and the server reads the prompt once.
    let workspace = std::env::temp_dir().join("deskhand-local/work");
    let attempt = |name: &str, stage: &Stage, words: &str, is_done: &dyn Fn() -> bool| {
        let (mut command, mut output) = (command(&agent, &url, stage), None);
        command.arg(words).current_dir(&workspace);
        let seconds = milliseconds(|| output = command.output().ok()) / 1000.0;
        let Ran { stdout, stderr, .. } = output.unwrap().into();
        fs::write(workspace.join("../answer"), &stdout).unwrap();
        let logs = repository().join("target/local");
        fs::create_dir_all(&logs).unwrap();
        fs::write(logs.join(format!("{name}.log")), stderr + &stdout).unwrap();
        println!("| {name} | {} | {seconds:.0} |", if is_done() { "yes" } else { "no" });
    };
    println!("| Task | Done | Seconds |\n|---|---|---|");
    for [name, set_up, words, check] in IN_CODE.into_iter().filter(|task| is_wanted(task[0])) {
        let stage = Stage::new();
        let succeeds = |script: &str| {
            let output = stage.program("sh").args(["-c", script]).current_dir(&workspace).output();
            output.unwrap().status.success()
        };
        clear(&workspace);
        assert!(succeeds(set_up));
        attempt(name, &stage, words, &|| succeeds(check));
    }
    for (name, at, words, held) in ON_THE_DESKTOP {
        if is_wanted(name) && agent != "pi" {
            let (stage, task) = (Stage::new(), &TASKS[at]);
            let mut desktop = stage.client();
            (task.open)(&stage, &mut desktop, Layout::Same);
            clear(&workspace);
            attempt(name, &stage, words, &|| {
                stage.sh(&format!("{} || true", task.effect)).trim() == held
            });
        }
    }
}

fn clear(workspace: &Path) {
    let _ = fs::remove_dir_all(workspace);
    fs::create_dir_all(workspace).unwrap();
}

/// Sets up `agent`, and returns its command without the task.
fn command(agent: &str, url: &str, stage: &Stage) -> Command {
    let words = match agent {
        "pi" => agents::pi_at(stage, url, json!({"id": "m", "maxTokens": MAX_REPLY_TOKENS})),
        deskhand => {
            stage.configure(&format!(
                "[model.test]\nbase_url = '{url}'\nmodel = 'm'\ncontext_tokens = {CONTEXT_TOKENS}\nmax_tokens = {MAX_REPLY_TOKENS}\n\
                 [agent]\nmax_iterations = {MAX_TURNS}\ntask_timeout = 900"
            ));
            // The check finds out how the model calls tools, as a user's first task would.
            Ran::of(stage.program(deskhand).args(["doctor", "model"])).exits(0);
            [deskhand, "run", "--yes"].map(String::from).into()
        }
    };
    let mut command = stage.on_desktop("timeout");
    command.arg("900").args(words);
    command
}
