//! How soon input ends after the stop key, by the clock of the app that gets it.

use crate::median;
use crate::support::*;

/// Notes when it got its last key.
const APP: &str = "pack [text .t]; focus .t; bind .t <Key> {if {[incr n] == 200} {close [open begun w]}; set last [clock milliseconds]; break}
proc poll {} { if {[file exists ended]} { set f [open last w]; puts $f $::last; close $f; exit }; after 50 poll }; poll";

pub fn run() {
    let delay = |_| {
        let stage = Stage::new();
        open_tk(&stage, &mut stage.client(), APP);
        stage.save_script("type", "", &[&format!("[type:{}]", "a".repeat(50_000))]);
        let mut typing = stage
            .on_desktop(DESKHAND)
            .args(["script", "run", "type"])
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        assert!(eventually(|| stage.has("begun")));
        let pressed: f64 =
            stage.sh("date +%s%3N; xdotool key --delay 0 ctrl+shift+q").trim().parse().unwrap();
        assert_eq!(typing.wait().unwrap().code(), Some(130));
        stage.write("ended", "");
        stage.await_file("last", |text| text.ends_with('\n')).trim().parse::<f64>().unwrap()
            - pressed
    };
    let delays: Vec<_> = (0..9).map(delay).collect();
    println!(
        "The last key arrives {:.0} ms after xdotool is started, and at worst {:.0} ms.",
        median(delays.clone()),
        delays.into_iter().fold(0.0, f64::max)
    );
}
