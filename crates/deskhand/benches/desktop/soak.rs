//! A thousand mixed steps on a loaded machine, each round judged by what its app produced.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::support::*;

const STEPS: usize = 1000;
const FORM: &str = "<input name=n aria-label=Name autocomplete=off> <label><input type=checkbox name=a> Agree</label>
    <select name=d aria-label=Dept><option>A<option>B<option>C</select> <input type=range name=v aria-label=Volume> <button>Go</button>";

/// Steps in one app, and a test of the app's own output.
struct Round<'a> {
    app: &'static str,
    steps: Vec<String>,
    holds: Box<dyn Fn() -> bool + 'a>,
}

fn rounds<'a>(stage: &'a Stage, submitted: &'a dyn Fn(&str) -> bool, n: usize) -> Vec<Round<'a>> {
    let round = |app, steps: &[&str], holds| Round {
        app,
        steps: steps.iter().map(|&step| step.into()).collect(),
        holds,
    };
    let in_file = |name: String, parts: Vec<String>| -> Box<dyn Fn() -> bool> {
        Box::new(move || {
            std::fs::read_to_string(stage.path(&name))
                .is_ok_and(|text| parts.iter().all(|part| text.contains(part)))
        })
    };
    let copied = |text: String| -> Box<dyn Fn() -> bool> {
        Box::new(move || stage.sh("xclip -selection clipboard -o 2>&1; true") == text)
    };
    let (a, b, on) = (n % 9 + 1, n % 7 + 2, n.is_multiple_of(2));
    let (switch, dept) = (if on { "on" } else { "off" }, ["B", "C", "A"][n % 3]);
    let duck = ["Donald Duck", "Mickey Mouse", "Jet McQuack"][n % 3];
    let query = format!("n=p{n}{}&d={dept}&v={}", if on { "&a=on" } else { "" }, n % 100);
    vec![
        round(
            "mousepad",
            &[
                &format!("set textfield = note {n}"),
                "type = 你好",
                "click File > Save As",
                &format!("set Name = {n}.txt"),
                "click Save",
            ],
            in_file(format!("{n}.txt"), vec![format!("note {n}你好")]),
        ),
        round(
            "gnome-calculator",
            &[
                "click Clear*",
                &format!("click button \"{a}\""),
                "click ×",
                &format!("click button \"{b}\""),
                "click \"=\"",
                "key = ctrl+c",
            ],
            copied((a * b).to_string()),
        ),
        round(
            "cmake-gui",
            &[
                &format!("set row \"GREET\" > cell @2 = {switch}"),
                &format!("set row \"TITLE\" > cell @2 = t{n}"),
                "click button \"Generate\"",
            ],
            in_file(
                "build/CMakeCache.txt".into(),
                vec![
                    format!("GREET:BOOL={}\n", switch.to_uppercase()),
                    format!("TITLE:STRING=t{n}\n"),
                ],
            ),
        ),
        round(
            "chromium",
            &[
                &format!("set Name = p{n}"),
                &format!("set Agree = {switch}"),
                &format!("set Dept = {dept}"),
                &format!("set Volume = {}", n % 100),
                "click Go",
            ],
            Box::new(move || submitted(&query)),
        ),
        round(
            "libreoffice",
            &[
                &format!("set cell \"B2\" = {}", 7000 + n),
                &format!("set cell \"C3\" = 名{n}"),
                "click button \"Save\"",
            ],
            in_file(
                "sheet.fods".into(),
                vec![format!("office:value=\"{}\"", 7000 + n), format!(">名{n}<")],
            ),
        ),
        round(
            "gtk3-widget-factory",
            &[&format!("set combobox @1 = {duck}"), "key textfield @1 = ctrl+a ctrl+c"],
            copied(duck.into()),
        ),
        round(
            "gtk3-widget-factory",
            &[&format!("set incrementor @1 = {}", 100 + n), "key incrementor @1 = ctrl+a ctrl+c"],
            copied((100 + n).to_string()),
        ),
    ]
}

pub fn run() {
    let stage = Stage::sized("1600x1000");
    let mut desktop = stage.client();
    desktop.act(&["open = mousepad", "open = gtk3-widget-factory", "open = gnome-calculator"]);
    open_cmake(&stage, &mut desktop);
    open_sheet(&stage, &mut desktop);
    let queries = open_page(&stage, &mut desktop, FORM);
    let submitted = |query: &str| queries.try_iter().any(|got| got == query);

    let (mut tried, mut failed, mut false_successes, mut slowest) = (0, 0, 0, 0.0_f64);
    let (start, is_over) = (Instant::now(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        for round in (0..).flat_map(|n| rounds(&stage, &submitted, n)) {
            let all_ran = round.steps.iter().all(|step| {
                let mut outcome = Ok(String::new());
                let call = json!({"intent": "Soak", "app": round.app, "steps": steps(&[step])});
                slowest = slowest.max(crate::milliseconds(|| outcome = desktop.call("act", call)));
                tried += 1;
                outcome.inspect_err(|error| eprintln!("failed in {}: {error}", round.app)).is_ok()
            });
            if !all_ran {
                failed += 1;
                stage.sh("xdotool key Escape");
            } else if !eventually(&round.holds) {
                false_successes += 1;
                eprintln!("false success in {}: {:?}", round.app, round.steps);
            }
            if tried >= STEPS {
                break;
            }
        }
        is_over.store(true, Ordering::Relaxed);
    });
    println!(
        "| Steps | Failed, and said so | False successes | Slowest step, s | In all, s |\n|---|---|---|---|---|"
    );
    println!(
        "| {tried} | {failed} | {false_successes} | {:.1} | {} |",
        slowest / 1000.0,
        start.elapsed().as_secs()
    );
}
