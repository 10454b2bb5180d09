//! The desktop benchmarks, on the release build and real apps. `scripts/bench` runs them.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

mod peer;
mod rows;
mod soak;
#[path = "../../tests/e2e/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;

use std::time::Instant;

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in [("peer", peer::run as fn()), ("rows", rows::run), ("soak", soak::run)] {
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

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
