//! OCR's time and memory.

use super::{FROM_PIXELS, LOOKS, open, rapidocr};
use crate::support::*;
use crate::{median, milliseconds, peak_mib};

pub fn run() {
    pages();
    println!("\n| App | First read, ms | rapidocr, ms |\n|---|---|---|");
    for program in ["homebank book.xhb", "gnome-calculator --mode=advanced", "gtk3-widget-factory"]
    {
        let stage = Stage::sized("1400x900");
        open(&stage, (program, &[]), LOOKS[0]);
        let app = program.split(' ').next();
        stage.client().call("screenshot", json!({"app": app, "path": "window.png"})).unwrap();
        stage.configure(FROM_PIXELS);
        let first = |_| {
            let mut desktop = stage.client();
            milliseconds(|| drop(desktop.look(json!({"app": app}))))
        };
        let ours = median((0..5).map(first).collect());
        println!("| {program} | {ours:.0} | {:.0} |", peer_time(&stage, 5));
    }
}

/// The median time of some `reads` of `window.png` by the peer, after one that warms it up.
fn peer_time(stage: &Stage, reads: usize) -> f64 {
    let times = rapidocr(stage, "window.png", reads)["ms"].take();
    median(times.as_array().unwrap().iter().filter_map(Value::as_f64).collect())
}

fn pages() {
    println!(
        "| Window | Texts | First read, ms | rapidocr, ms | Next read, ms | First click, ms | Peak memory, MiB |\n|---|---|---|---|---|---|---|"
    );
    for (size, cells) in [("1280x800", 60), ("3840x2160", 1200)] {
        let stage = Stage::sized(size);
        let text = |number: usize| {
            if number.is_multiple_of(2) {
                format!("Order {number} shipped")
            } else {
                format!("订单 {number} 已发货")
            }
        };
        let cell = |number| {
            format!(
                "<span style='display:inline-block;width:180px;margin:6px'>{}</span>",
                text(number)
            )
        };
        let mut desktop = stage.client();
        let _ = open_page(
            &stage,
            &mut desktop,
            &format!("<p><input autofocus><p>{}", (0..cells).map(cell).collect::<String>()),
        );
        desktop.act(&["key = f11", "wait = 8"]);
        desktop.call("screenshot", json!({"path": "window.png"})).unwrap().holds(size);
        stage.configure(FROM_PIXELS);
        let mut memory = 0;
        let mut round = |_| {
            // A new process, so the time includes loading the weights.
            let mut desktop = stage.client();
            let first =
                milliseconds(|| _ = desktop.look(json!({"app": "chromium"})).holds("shipped"));
            stage.sh("xdotool type ab; sleep 0.5");
            let next = milliseconds(|| drop(desktop.look(json!({}))));
            memory = memory.max(peak_mib(&desktop.child).unwrap());
            (first, next)
        };
        let (first, next) = (0..5).map(&mut round).unzip();
        let click = |_| {
            let mut desktop = stage.client();
            let step = steps(&["click Order 58 shipped"]);
            let act = json!({"app": "chromium", "intent": "Click", "steps": step});
            milliseconds(|| drop(desktop.call("act", act).unwrap()))
        };
        let click = median((0..5).map(click).collect());
        let peer = peer_time(&stage, if cells < 100 { 5 } else { 1 });
        println!(
            "| {size} | {cells} | {:.0} | {peer:.0} | {:.0} | {click:.0} | {memory} |",
            median(first),
            median(next)
        );
    }
}
