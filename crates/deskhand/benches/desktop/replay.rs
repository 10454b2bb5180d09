//! Replays of recorded scripts on restarted apps, and the time and memory of a long batch.

use std::process::Stdio;
use std::time::Duration;

use crate::support::*;
use crate::tasks::{Layout, TASKS, Task};
use crate::{milliseconds, peak_mib};

const REPLAYS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Outcome {
    Right,
    /// It said that it failed, and the app produced nothing.
    Stopped,
    Wrong,
}

/// A script, where it was recorded, and what its app produced then.
struct Recorded {
    stage: Stage,
    effect: String,
}

/// What the app has produced, once that passes `test` or three seconds are over.
fn effect(stage: &Stage, task: &Task, test: impl Fn(&str) -> bool) -> String {
    let read = || stage.sh(&format!("({}) 2>/dev/null; true", task.effect));
    let tries = (0..30).map(|_| std::thread::sleep(Duration::from_millis(100)));
    tries.map(|()| read()).find(|effect| test(effect)).unwrap_or_else(read)
}

fn record(task: &Task) -> Recorded {
    let stage = Stage::new();
    let mut desktop = stage.client();
    (task.open)(&stage, &mut desktop, Layout::Same);
    let mut user = Recording::start(&stage, &mut desktop, "task");
    (task.perform)(&mut user);
    let script = user.stop();
    let effect = effect(&stage, task, |_| false);
    eprintln!("{script}gave {effect:?}");
    assert!(!effect.is_empty());
    desktop.act(&["window = minimize"]);
    drop(desktop);
    Recorded { stage, effect }
}

/// Replays on a new desktop, where `round` decides the window's size and place.
fn replay(
    task: &Task,
    recorded: &Recorded,
    layout: Layout,
    round: usize,
    flags: &[&str],
) -> Outcome {
    let stage = Stage::sized("1600x1000");
    let mut desktop = stage.client();
    (task.open)(&stage, &mut desktop, layout);
    let (width, height) = (760 + round * 37 % 300, 620 + round * 53 % 160);
    let (x, y) = (20 + round * 131 % 480, 40 + round * 71 % 160);
    desktop.act(&[&format!("window = {width}x{height} at {x},{y}")]);
    let script = recorded.stage.path(&script_file("task"));
    let ran = stage.replay(&[&[script.to_str().unwrap(), "--yes"], flags].concat());
    let outcome = match (ran.status, effect(&stage, task, |now| now == recorded.effect)) {
        (Some(0), effect) if effect == recorded.effect => Outcome::Right,
        (Some(1), effect) if effect.is_empty() => Outcome::Stopped,
        _ => Outcome::Wrong,
    };
    if outcome == Outcome::Wrong || (outcome == Outcome::Stopped && layout == Layout::Same) {
        eprintln!("{layout:?} {round}: {outcome:?}\n{}{}", ran.stdout, ran.stderr);
    }
    outcome
}

/// `TASK` and `REPLAYS` in the environment narrow it.
pub fn recorded() {
    let rounds = std::env::var("REPLAYS").map_or(REPLAYS, |count| count.parse().unwrap());
    let wanted = std::env::var("TASK").unwrap_or_default();
    println!("| Task | Right | Stopped | Wrong | With changed controls |\n|---|---|---|---|---|");
    for task in TASKS.iter().filter(|task| task.name.contains(&wanted)) {
        let recorded = record(task);
        let outcomes: Vec<_> =
            (0..rounds).map(|round| replay(task, &recorded, Layout::Same, round, &[])).collect();
        let counts = [Outcome::Right, Outcome::Stopped, Outcome::Wrong]
            .map(|kind| outcomes.iter().filter(|&&outcome| outcome == kind).count().to_string());
        let changed = task.changes.iter().map(|&layout| {
            let [plain, healing] =
                [&[][..], &["--heal"]].map(|flags| replay(task, &recorded, layout, 1, flags));
            format!("{layout:?}: {plain:?}, {healing:?}")
        });
        let changed = changed.collect::<Vec<_>>().join("; ");
        println!("| {} | {} | {changed} |", task.name, counts.join(" | "));
    }
}

pub fn batch() {
    println!("| Rows | A row, ms | Peak memory, MiB |\n|---|---|---|");
    for rows in [100, 1000] {
        let stage = Stage::new();
        (TASKS[3].open)(&stage, &mut stage.client(), Layout::Same);
        let steps = ["[set:Name = {{name}}] [set:City = {{city}}] [click:Save]"];
        stage.save_script("add", "params:\n  name: {}\n  city: {}", &steps);
        let lines = (0..rows).map(|row| format!("客户{row},City {row}\n"));
        stage.write("rows.csv", "name,city\n".to_owned() + &lines.collect::<String>());
        let mut command = stage.on_desktop(DESKHAND);
        command.args(["script", "run", "add", "--data", "rows.csv"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut memory = 0;
        let time = milliseconds(|| {
            while child.try_wait().unwrap().is_none() {
                memory = peak_mib(&child).unwrap_or(memory);
                std::thread::sleep(Duration::from_millis(20));
            }
        });
        let saved = (0..rows).map(|row| format!("Save 客户{row} City {row} False\n"));
        assert_eq!(stage.read("entry.txt"), saved.collect::<String>());
        println!("| {rows} | {:.0} | {memory} |", time / f64::from(rows));
    }
}
