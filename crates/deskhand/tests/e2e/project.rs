//! The project's crates depend on each other one way.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;

#[test]
fn a_crate_uses_only_those_below_it_in_the_architecture() {
    let chart = Page::read("docs/architecture.md").code("mermaid").concat();
    let arrows: BTreeMap<_, Vec<_>> = chart
        .lines()
        .filter_map(|line| {
            Some((
                line.trim().split('[').next()?,
                line.split_once(" --> ")?.1.split(" & ").collect(),
            ))
        })
        .collect();
    let listing = Ran::of(std::process::Command::new(env!("CARGO")).args([
        "metadata",
        "--no-deps",
        "--offline",
        "--format-version=1",
    ]));
    for package in listing.exits(0).events()[0]["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap().trim_start_matches("deskhand-");
        let (mut below, mut waiting) = (BTreeSet::new(), vec![name]);
        while let Some(next) = waiting.pop() {
            waiting
                .extend(arrows.get(next).into_iter().flatten().filter(|used| below.insert(**used)));
        }
        assert!(!below.contains(name), "{name} is on a circle");
        let shipped =
            package["dependencies"].as_array().unwrap().iter().filter(|used| used["kind"] != "dev");
        for used in shipped.filter_map(|used| used["name"].as_str()?.strip_prefix("deskhand-")) {
            assert!(below.contains(used), "{name} uses {used}");
        }
    }
}
