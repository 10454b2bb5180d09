//! Clicks by label, icons and states with the tree hidden, each judged by the tree.

use super::{FROM_PIXELS, LOOKS, Scene, open, rapidocr};
use crate::support::*;

#[derive(Debug)]
struct Control {
    name: String,
    role: String,
    /// Whether it is checked, or is the selected tab.
    is_on: bool,
    /// Left, top, right and bottom.
    sides: [f64; 4],
    /// Whether its name is drawn in it, as far as role and size tell. An icon's is not.
    is_label: bool,
}

impl Control {
    fn middle(&self) -> (f64, f64) {
        (self.sides[0].midpoint(self.sides[2]), self.sides[1].midpoint(self.sides[3]))
    }

    /// Whether it is a button that is too narrow for a label.
    fn is_icon(&self) -> bool {
        let [left, top, right, bottom] = self.sides;
        self.role == "button" && bottom - top >= 16.0 && right - left <= (bottom - top) * 1.6
    }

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
    let mut states = node["states"].as_array().into_iter().flatten();
    let is_on = states.any(|state| state == if role == "tab" { "selected" } else { "checked" });
    let control = |name: &str, role: &str, is_label| Control {
        name: name.into(),
        role: role.into(),
        is_on,
        sides,
        is_label,
    };
    found.extend(node["value"].as_str().map(|value| control(value, "value", false)));
    found.extend(
        (children.is_empty() || ["tab", "combobox"].contains(&role))
            .then(|| control(name, role, is_label)),
    );
}

/// The controls of the front window, and its left, top, width and height.
fn snapshot(stage: &Stage, scale: f64) -> (Vec<Control>, [f64; 4]) {
    let tree =
        stage.data(&["snapshot", "--include-bounds", "--max-depth", "50", "--timeout-ms", "60000"])
            ["tree"]
            .take();
    let mut found = Vec::new();
    controls(&tree, scale, &mut found);
    (found, ["x", "y", "width", "height"].map(|key| tree["bounds"][key].as_f64().unwrap()))
}

fn plain(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
}

const COLUMNS: [&str; 11] = [
    "Labels",
    "Right",
    "Wrong",
    "rapidocr right",
    "rapidocr wrong",
    "Icons",
    "Listed",
    "Boxes, switches and tabs",
    "With role and state",
    "Picture, kB",
    "Sent, kB",
];

pub fn run(scenes: &[Scene]) {
    println!("| App | {} |\n|---{}|", COLUMNS.join(" | "), "|---".repeat(COLUMNS.len()));
    let print = |name: &str, counts: &[usize]| {
        println!(
            "| {name} | {} |",
            counts.iter().map(usize::to_string).collect::<Vec<_>>().join(" | ")
        );
    };
    let add =
        |sums: [usize; 11], counts: [usize; 11]| std::array::from_fn(|at| sums[at] + counts[at]);
    let of_scene = |&scene: &Scene| {
        // Most of the time goes by in waiting for tooltips.
        let counts = std::thread::scope(|scope| {
            let threads = LOOKS.map(|look| scope.spawn(move || measure(scene, look)));
            // A window that cannot be measured has printed why.
            threads.into_iter().filter_map(|thread| thread.join().ok()).fold([0; 11], add)
        });
        print(scene.0, &counts);
        counts
    };
    print("All", &scenes.iter().map(of_scene).fold([0; 11], add));
}

/// The figures of one window, in the order of [`COLUMNS`].
fn measure(scene: Scene, look @ (_, _, scale): (bool, bool, f64)) -> [usize; 11] {
    let stage = Stage::sized("2200x1400");
    open(&stage, scene, look);
    let (mut known, [left, top, width, height]) = snapshot(&stage, scale);
    stage.configure(FROM_PIXELS);
    let mut desktop = stage.client();
    let region = [left, top, width, height].map(|side| side as i32);
    let shot = desktop
        .request("tools/call", json!({"name": "screenshot", "arguments": {"region": region}}));
    desktop.call("screenshot", json!({"region": region, "path": "window.png"})).unwrap();
    let sent = shot["result"]["content"]
        .as_array()
        .into_iter()
        .flatten()
        .find_map(|part| part["data"].as_str());
    let sent = sent.map_or(0, |base64| base64.len() * 3 / 4);
    let whole = stage.path("window.png").metadata().unwrap().len() as usize;
    let peer = rapidocr(&stage, "window.png", 0);
    let (seen, _) = snapshot(&stage, scale);

    let names: Vec<_> = known.iter().map(|control| plain(&control.name)).collect();
    let is_alone =
        |label: &&Control| names.iter().filter(|&name| *name == plain(&label.name)).count() == 1;
    known.retain(|Control { sides: [x, y, right, bottom], .. }| {
        *x >= left && *y >= top && *right <= left + width && *bottom <= top + height
    });
    let is_right = |label: &Control, (x, y): (f64, f64)| {
        let [start, top, end, bottom] = label.sides;
        let is_level = (top..bottom).contains(&y);
        // GTK gives a cell of a tree bounds that begin to the right of its text, by the room for its arrow.
        let is_in_cell =
            label.role == "cell" && is_level && (start - (bottom - top) * 1.5..end).contains(&x);
        // A label that ends in a colon stands for the first field after it.
        let fields = known
            .iter()
            .filter(|field| ["textfield", "combobox", "incrementor"].contains(&&*field.role));
        let after = fields
            .filter(|field| field.sides[0] >= start && (top..bottom).contains(&field.middle().1));
        let field = after
            .min_by_key(|field| field.sides[0] as i32)
            .filter(|_| label.name.ends_with([':', '：']));
        label.holds((x, y)) || is_in_cell || field.is_some_and(|field| field.holds((x, y)))
    };
    let points = known.iter().filter(|control| control.is_label).filter(is_alone).map(|label| {
        let point = point_at(&stage, &mut desktop, &label.name);
        let ours = point.map(|point| is_right(label, point));
        if ours != Some(true) {
            eprintln!("{} {look:?}: {label:?} gave {point:?}", scene.0);
        }
        let theirs =
            peer_point(&peer, &label.name).map(|(x, y)| is_right(label, (x + left, y + top)));
        [ours, theirs]
    });
    let points: Vec<_> = points.collect();
    let count =
        |who: usize, is_right| points.iter().filter(|point| point[who] == Some(is_right)).count();
    let inside = |control: &Control| {
        seen.iter().filter(|own| control.holds(own.middle())).collect::<Vec<_>>()
    };
    let icons: Vec<_> = known.iter().filter(|control| control.is_icon()).collect();
    let has_state = |control: &&Control| {
        ["checkbox", "radiobutton", "switch", "tab"].contains(&&*control.role)
            && !control.name.is_empty()
    };
    let toggles: Vec<_> = known.iter().filter(has_state).collect();
    let is_shown = |control: &&&Control| {
        inside(control).iter().any(|own| (&own.role, own.is_on) == (&control.role, control.is_on))
    };
    [
        points.len(),
        count(0, true),
        count(0, false),
        count(1, true),
        count(1, false),
        icons.len(),
        icons.iter().filter(|icon| !inside(icon).is_empty()).count(),
        toggles.len(),
        toggles.iter().filter(is_shown).count(),
        whole / 1000,
        sent / 1000,
    ]
}

/// Where a click on `name` would land. A hover takes the same way there, and leaves the app as it is.
fn point_at(stage: &Stage, desktop: &mut Client, name: &str) -> Option<(f64, f64)> {
    // Not a corner, which would stop Deskhand.
    stage.sh("xdotool mousemove 0 700");
    let step = json!({"do": "hover", "on": json!(name).to_string().replace('*', "\\*")});
    desktop.call("act", json!({"intent": "Point", "steps": [step]})).ok()?;
    let place = stage.sh("xdotool getmouselocation");
    let mut numbers = place.split([' ', ':']).filter_map(|word| word.parse().ok());
    numbers.next().zip(numbers.next()).filter(|&point| point != (0.0, 700.0))
}

/// The middle of the peer's one box that says `name`, or failing that of the one that contains it.
fn peer_point(peer: &Value, name: &str) -> Option<(f64, f64)> {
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
