//! The benchmarks, on the release build and real apps. `scripts/bench` runs them.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

mod agents;
mod batches;
mod bookkeeping;
mod export;
mod local;
mod ocr;
mod office;
mod peer;
mod replay;
mod repository;
mod rows;
mod servers;
mod soak;
mod stopping;
#[path = "../../tests/e2e/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;
mod tasks;
mod tokens;

use std::time::Instant;

/// The variables that start an app in Chinese. `scripts/bench` compiles the locale.
const IN_CHINESE: &str = concat!(
    "LANG=zh_CN.UTF-8 LANGUAGE=zh_CN LOCPATH=",
    env!("CARGO_MANIFEST_DIR"),
    "/../../target/locales"
);

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let benchmarks: [(&str, fn()); _] = [
        ("peer", peer::run),
        ("office", office::run),
        ("rows", rows::run),
        ("export", export::run),
        ("soak", soak::run),
        ("labels", || ocr::labels::run(ocr::REPORTED)),
        ("tuning", || ocr::labels::run(ocr::TUNING)),
        ("cells", ocr::cells::run),
        ("ocr", ocr::speed::run),
        ("recorded", replay::recorded),
        ("replay", peer::replay),
        ("batch", replay::batch),
        ("homebank", bookkeeping::homebank),
        ("gnucash", bookkeeping::gnucash),
        ("web-form", bookkeeping::web_form),
        ("faults", batches::faults),
        ("jobs", batches::jobs),
        ("checking", batches::checking),
        ("servers", servers::run),
        ("agents", agents::run),
        ("turns", agents::turns),
        ("local", local::run),
        ("version", agents::version),
        ("borrowed", agents::borrowed),
        ("tokens", tokens::run),
        ("stopping", stopping::run),
        ("repository", repository::run),
    ];
    for (name, run) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

/// The most memory that a living process has held.
fn peak_mib(child: &std::process::Child) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    status.lines().find_map(|line| {
        Some(line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()? / 1024)
    })
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
