//! Apps that are only pixels. The peer is rapidocr, on the same pictures.

pub mod cells;
pub mod labels;
pub mod speed;

use std::process::Command;

use crate::IN_CHINESE;
use crate::support::*;

const FROM_PIXELS: &str = "[gui]\nscreenshot_backend = 'vision'";

/// Prints each line's text and middle, then the time of each further read.
const RAPIDOCR: &str = "import json, sys, time, rapidocr
ocr = rapidocr.RapidOCR(params={'Global.log_level': 'critical'})
def timed(): start = time.perf_counter(); ocr(sys.argv[1]); return (time.perf_counter() - start) * 1000
read = ocr(sys.argv[1])
lines = [[text, *map(float, box.mean(axis=0))] for text, box in zip(read.txts, read.boxes)]
print(json.dumps({'lines': lines, 'ms': sorted(timed() for _ in range(int(sys.argv[2])))}))";

/// What to open, and the steps that lead to the window.
pub type Scene = (&'static str, &'static [&'static str]);

/// The windows that OCR was tuned on.
pub const TUNING: &[Scene] = &[
    ("gtk3-widget-factory", &[]),
    ("cmake-gui", &[]),
    ("mousepad --preferences", &[]),
    ("mousepad", &["key = ctrl+o", "expect dialog"]),
    ("mousepad", &["key = ctrl+p", "expect dialog"]),
    ("gtk3-demo", &[]),
    ("sqlitebrowser", &[]),
    ("qt5ct", &[]),
    ("featherpad", &[]),
    ("keepassxc", &[]),
    ("chromium", &["key = ctrl+l", "type = chrome://settings/appearance\n"]),
    ("chromium", &["key = ctrl+l", "type = chrome://settings/performance\n"]),
];
/// Windows of other apps, which played no part in that.
pub const REPORTED: &[Scene] = &[
    ("eqonomize", &["key? = escape"]),
    ("ktimetracker", &[]),
    ("localc --norestore --nologo", &["wait = 3", "key = escape", "key = ctrl+1"]),
    ("lowriter --norestore --nologo", &["wait = 3", "key = escape", "key = alt+F12"]),
    ("gnome-calculator --mode=advanced", &[]),
    ("gnote", &[]),
    ("homebank book.xhb", &[]),
];

/// Chinese or English, dark or light, and the scale.
const LOOKS: [(bool, bool, f64); 4] =
    [(false, false, 1.0), (true, true, 1.0), (true, false, 1.5), (false, true, 1.5)];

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
    stage.write("book.xhb", EMPTY_HOMEBANK_FILE);
    let dark = |words| if is_dark { words } else { "" };
    let command = match program.split(' ').next().unwrap() {
        "chromium" => format!(
            "{} --force-device-scale-factor={scale} {} about:blank",
            chromium(),
            dark("--force-dark-mode")
        ),
        "cmake-gui" | "sqlitebrowser" | "qt5ct" | "featherpad" | "keepassxc" | "eqonomize"
        | "ktimetracker" => {
            format!("{program} {}", dark("-stylesheet=dark.qss"))
        }
        _ => format!("GDK_DPI_SCALE={scale} {} {program}", dark("GTK_THEME=Adwaita:dark")),
    };
    let open = format!("open = env {variables} {command}");
    // A page goes on filling itself in, and announces nothing when it is done.
    stage.client().act(&[&[open.as_str()], steps, &["wait = 3"]].concat());
}
