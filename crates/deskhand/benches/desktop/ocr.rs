//! Clicks by label with the tree hidden, judged by the tree; and OCR's time and memory. The peer is
//! rapidocr, on the same pictures.

use std::process::Command;

use crate::support::*;
use crate::{IN_CHINESE, median, milliseconds, peak_mib};

/// Prints each line's text and middle, then the median time of five reads after the first.
const RAPIDOCR: &str = "import json, sys, time, rapidocr
ocr = rapidocr.RapidOCR(params={'Global.log_level': 'critical'})
def timed(): start = time.perf_counter(); ocr(sys.argv[1]); return (time.perf_counter() - start) * 1000
read = ocr(sys.argv[1])
lines = [[text, *map(float, box.mean(axis=0))] for text, box in zip(read.txts, read.boxes)]
print(json.dumps({'lines': lines, 'ms': sorted(timed() for _ in range(int(sys.argv[2])))}))";

/// What to open, and the steps that lead to the window.
type Scene = (&'static str, &'static [&'static str]);

pub const TUNING: &[Scene] = &[
    ("gtk3-widget-factory", &[]),
    ("cmake-gui build", &[]),
    ("chromium", &["key = ctrl+l", "type = chrome://settings/appearance\n"]),
    ("mousepad --preferences", &[]),
    ("mousepad", &["key = ctrl+o", "expect dialog"]),
    ("gtk3-demo", &[]),
    ("sqlitebrowser", &[]),
    ("chromium", &["key = ctrl+l", "type = chrome://settings/accessibility\n"]),
];
pub const REPORTED: &[Scene] = &[
    ("mousepad", &["key = ctrl+r", "expect dialog"]),
    ("mousepad", &["key = ctrl+p", "expect dialog"]),
    ("gtk3-icon-browser", &[]),
    ("qt5ct", &[]),
    ("featherpad", &[]),
    ("keepassxc", &[]),
    ("chromium", &["key = ctrl+l", "type = chrome://settings/privacy\n"]),
    ("chromium", &["key = ctrl+l", "type = chrome://settings/performance\n"]),
];

/// Chinese or English, dark or light, and the scale.
const LOOKS: [(bool, bool, f64); 4] =
    [(false, false, 1.0), (true, true, 1.0), (true, false, 1.5), (false, true, 1.5)];

#[derive(Debug)]
struct Control {
    name: String,
    /// Left, top, right and bottom.
    sides: [f64; 4],
    /// Whether its name is drawn in it, as far as role and size tell. An icon's is not.
    is_label: bool,
}

impl Control {
    fn holds(&self, (x, y): (f64, f64)) -> bool {
        (self.sides[0]..self.sides[2]).contains(&x) && (self.sides[1]..self.sides[3]).contains(&y)
    }
}

fn controls(node: &Value, scale: f64, found: &mut Vec<Control>) {
    let children = node["children"].as_array().map_or(&[][..], Vec::as_slice);
    children.iter().for_each(|child| controls(child, scale, found));
    let side = |key| node["bounds"][key].as_f64().unwrap_or_default();
    let (name, role) = (node["name"].as_str().unwrap_or_default(), node["role"].as_str().unwrap());
    let (width, height) = (side("width"), side("height"));
    let least_width: f64 =
        name.chars().map(|c| if c.is_ascii() { 6.0 } else { 12.0 }).sum::<f64>() * scale;
    let draws_name = match role {
        "button" | "checkbox" | "radiobutton" | "link" => width > height * 1.6,
        "menu" | "menuitem" | "tab" | "cell" | "columnheader" | "statictext" | "heading" => true,
        _ => false,
    };
    let is_plain =
        name.chars().count() <= 40 && name.contains(char::is_alphanumeric) && !name.contains('\n');
    let is_label = draws_name
        && is_plain
        && children.is_empty()
        && width >= least_width
        && height >= 10.0 * scale;
    let sides = [side("x"), side("y"), side("x") + width, side("y") + height];
    found.extend(node["value"].as_str().map(|value| Control {
        name: value.into(),
        sides,
        is_label: false,
    }));
    found.extend((!name.is_empty() && children.is_empty()).then(|| Control {
        name: name.into(),
        sides,
        is_label,
    }));
}

fn plain(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
}

fn rapidocr(stage: &Stage, picture: &str, timed_reads: usize) -> Value {
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", std::env::var_os("RAPIDOCR").expect("run scripts/bench"));
    python.args(["-c", RAPIDOCR]).arg(stage.path(picture)).arg(timed_reads.to_string());
    Ran::of(&mut python).exits(0).events().remove(0)
}

fn open(stage: &Stage, (program, steps): Scene, (is_chinese, is_dark, scale): (bool, bool, f64)) {
    let mut variables = format!("QT_SCALE_FACTOR={scale}");
    if is_chinese {
        variables += &format!(" {IN_CHINESE}");
    }
    stage.write("dark.qss", "* { background: #303030; color: #e0e0e0 }");
    stage.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(demo C)\noption(启用日志 \"\")\nset(输出目录 结果 CACHE STRING \"\")");
    let dark = |words| if is_dark { words } else { "" };
    let command = match program.split(' ').next().unwrap() {
        "chromium" => format!(
            "{} --force-device-scale-factor={scale} {} about:blank",
            chromium(),
            dark("--force-dark-mode")
        ),
        "cmake-gui" | "sqlitebrowser" | "qt5ct" | "featherpad" | "keepassxc" => {
            stage.sh("cmake -B build");
            format!("{program} {}", dark("-stylesheet=dark.qss"))
        }
        _ => format!("GDK_DPI_SCALE={scale} {} {program}", dark("GTK_THEME=Adwaita:dark")),
    };
    let open = format!("open = env {variables} {command}");
    // A page goes on filling itself in, and announces nothing when it is done.
    stage.client().act(&[&[open.as_str()], steps, &["wait = 3"]].concat());
}

pub fn accuracy(scenes: &[Scene]) {
    println!(
        "| App | Labels | Right | Wrong | rapidocr right | rapidocr wrong |\n|---|---|---|---|---|---|"
    );
    let mut all = [0; 5];
    for &scene in scenes {
        let mut counts = [0; 5];
        for look @ (_, _, scale) in LOOKS {
            let stage = Stage::sized("2200x1400");
            open(&stage, scene, look);
            let mut known = Vec::new();
            let tree =
                stage.data(&["snapshot", "--include-bounds", "--max-depth", "50"])["tree"].take();
            controls(&tree, scale, &mut known);
            let [left, top, width, height] =
                ["x", "y", "width", "height"].map(|key| tree["bounds"][key].as_f64().unwrap());
            stage.configure("[gui]\nscreenshot_backend = 'vision'");
            let mut desktop = stage.client();
            let region = [left, top, width, height].map(|side| side as i32);
            desktop.call("screenshot", json!({"region": region, "path": "window.png"})).unwrap();
            let peer = rapidocr(&stage, "window.png", 0);
            let is_alone = |label: &&Control| {
                known.iter().filter(|other| plain(&other.name) == plain(&label.name)).count() == 1
            };
            let is_in_view = |label: &&Control| {
                let [x, y, right, bottom] = label.sides;
                x >= left && y >= top && right <= left + width && bottom <= top + height
            };
            let labels: Vec<_> = known
                .iter()
                .filter(|control| control.is_label)
                .filter(is_in_view)
                .filter(is_alone)
                .collect();
            for label in labels {
                let ours = point_at(&stage, &mut desktop, &label.name);
                let theirs = peer_s_point(&peer, &label.name).map(|(x, y)| (x + left, y + top));
                if !ours.is_some_and(|point| label.holds(point)) {
                    eprintln!("{} {look:?}: {label:?} gave {ours:?}", scene.0);
                }
                let judge = |point: Option<_>| {
                    [
                        point.is_some_and(|point| label.holds(point)),
                        point.is_some_and(|point| !label.holds(point)),
                    ]
                };
                let outcomes = [[true].as_slice(), &judge(ours), &judge(theirs)].concat();
                counts
                    .iter_mut()
                    .zip(outcomes)
                    .for_each(|(count, outcome)| *count += usize::from(outcome));
            }
        }
        println!("| {} | {} |", scene.0, counts.map(|count| count.to_string()).join(" | "));
        all.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    let shares =
        all[1..].iter().map(|&count| format!("{:.1}%", count as f64 * 100.0 / all[0] as f64));
    println!("| All | {} | {} |", all[0], shares.collect::<Vec<_>>().join(" | "));
}

/// Where a click on `name` would land. A hover takes the same way there, and leaves the app as it is.
fn point_at(stage: &Stage, desktop: &mut Client, name: &str) -> Option<(f64, f64)> {
    // Not a corner, which would stop Deskhand.
    stage.sh("xdotool mousemove 0 700");
    let step =
        json!({"do": "hover", "on": json!(name).to_string().replace('*', "\\*"), "optional": true});
    desktop.call("act", json!({"intent": "Point", "steps": [step]})).ok()?;
    let place = stage.sh("xdotool getmouselocation");
    let mut numbers = place.split([' ', ':']).filter_map(|word| word.parse().ok());
    numbers.next().zip(numbers.next()).filter(|&point| point != (0.0, 700.0))
}

/// The middle of the peer's one box that says `name`, or failing that of the one that contains it.
fn peer_s_point(peer: &Value, name: &str) -> Option<(f64, f64)> {
    let only = |test: &dyn Fn(String) -> bool| {
        let lines = peer["lines"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|line| test(plain(line[0].as_str().unwrap())));
        let [line] = lines.collect::<Vec<_>>()[..] else { return None };
        line[1].as_f64().zip(line[2].as_f64())
    };
    only(&|text| text == plain(name)).or_else(|| only(&|text| text.contains(&plain(name))))
}

pub fn speed() {
    println!(
        "| Window | Texts | First read, ms | rapidocr, ms | Next read, ms | Peak memory, MiB |\n|---|---|---|---|---|---|"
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
        stage.configure("[gui]\nscreenshot_backend = 'vision'");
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
        let peer = rapidocr(&stage, "window.png", if cells < 100 { 5 } else { 1 });
        let peer =
            median(peer["ms"].as_array().unwrap().iter().filter_map(Value::as_f64).collect());
        println!(
            "| {size} | {cells} | {:.0} | {peer:.0} | {:.0} | {memory} |",
            median(first),
            median(next)
        );
    }
}
