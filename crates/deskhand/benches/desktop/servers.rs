//! A server that keeps being killed.

use std::collections::HashSet;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;
use crate::{milliseconds, peak_mib};

const CALLS: usize = 10_000;
const BETWEEN_KILLS: usize = 500;

pub fn run() {
    let sandbox = Sandbox::new();
    sandbox.configure(&awkward("frail"));
    let mut client = Client::start(sandbox.command(&["mcp", "serve", "--tools", "mcp"]));
    let (mut answered, mut peaks) = (Vec::new(), Vec::new());
    let time = milliseconds(|| {
        for number in 1..=CALLS {
            std::thread::scope(|scope| {
                // The kill races the call, so it lands before, in or after it.
                if number % BETWEEN_KILLS == 0 {
                    let pid = sandbox.read("pids.txt").lines().last().unwrap().parse().unwrap();
                    scope.spawn(move || kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL));
                    peaks.extend(peak_mib(&client.child));
                }
                answered
                    .extend(client.call("frail__echo", json!({"n": number})).ok().map(|_| number));
            });
        }
    });
    drop(client);
    sandbox.assert_nothing_is_left();
    let noted = sandbox.read("calls.txt");
    let distinct: HashSet<_> = noted.lines().collect();
    assert_eq!(distinct.len(), noted.lines().count(), "a call ran twice");
    assert!(
        answered
            .iter()
            .all(|number| distinct.contains(format!("frail echo {{\"n\": {number}}}").as_str()))
    );
    println!(
        "{CALLS} calls in {:.1} s: {} answered, {} reported as failed, none twice; {} starts; peak MiB at each kill: {peaks:?}",
        time / 1000.0,
        answered.len(),
        CALLS - answered.len(),
        sandbox.read("pids.txt").lines().count(),
    );
}
