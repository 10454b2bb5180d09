//! The real pointer: scales, monitors, covered and stopped windows.

use rustix::process::Signal;

use crate::support::*;

/// A GTK 3 window with these widgets in a column, which needs no code to show.
fn open_form(stage: &Stage, desktop: &mut Client, name: &str, environment: &str, widgets: &str) {
    let column = format!(
        "<object class='GtkBox'><property name='visible'>1</property><property name='orientation'>vertical</property>{widgets}</object>"
    );
    let scrolled = format!(
        "<object class='GtkScrolledWindow'><property name='visible'>1</property><child><object class='GtkViewport'><property name='visible'>1</property><child>{column}</child></object></child></object>"
    );
    let size = "<property name='default-width'>300</property><property name='default-height'>300</property>";
    let range = "<object class='GtkAdjustment' id='range'><property name='upper'>99</property><property name='value'>50</property><property name='step-increment'>1</property></object>";
    stage.write(name, format!("<interface>{range}<object class='GtkWindow' id='w'><property name='title'>{name}</property>{size}<child>{scrolled}</child></object></interface>"));
    desktop.act(&[&format!("open = env {environment} gtk-builder-tool preview {name}")]);
}

fn boxes(count: usize) -> String {
    let one = |number| {
        format!(
            "<child><object class='GtkCheckButton'><property name='visible'>1</property><property name='label'>Box {number}</property></object></child>"
        )
    };
    (1..=count).map(one).collect()
}

fn by_pointer(size: &str) -> (Stage, Client) {
    let stage = Stage::sized(size);
    stage.configure("[gui]\nreal_input = 'always'");
    let desktop = stage.client();
    (stage, desktop)
}

/// The middle of an element, on the screen.
fn middle(stage: &Stage, name: &str) -> (f64, f64) {
    let found = stage.data(&["find", "--name", name, "--exact", "--first"]);
    let side = |key| found["match"]["bounds"][key].as_f64().unwrap();
    (side("x") + side("width") / 2.0, side("y") + side("height") / 2.0)
}

#[test]
fn scaled_apps_are_hit_from_corner_to_corner() {
    let (stage, mut desktop) = by_pointer("2560x1600");
    open_form(&stage, &mut desktop, "form", "GDK_SCALE=2", &boxes(12));
    desktop.act(&["window = 900,500", "set Box 1 = on", "set Box 12 = on"]);
    desktop.call("screenshot", json!({})).unwrap().holds("600x600 at 900,500");

    desktop.act(&[
        "open = env GDK_SCALE=2 gnome-calculator",
        "window = 100,100",
        "click 7",
        "click 0",
        "click Undo",
        "click \"=\"",
        "expect textfield @1 = 7",
    ]);
    desktop.act(&[
        "open = env QT_SCALE_FACTOR=1.5 cmake-gui",
        "window = 1100,300",
        "set Grouped = on",
        "set Advanced = on",
    ]);
    desktop.act(&[
        "click Environment",
        "expect dialog",
        "click Cancel",
        "click Help > About",
        "expect dialog",
    ]);
}

#[test]
fn a_point_in_a_shrunken_or_cropped_picture_is_hit() {
    let (stage, mut desktop) = by_pointer("3840x2160");
    open_form(&stage, &mut desktop, "form", "", &boxes(3));
    desktop.act(&["window = 3000,1780"]);
    let (x, y) = middle(&stage, "Box 2");

    desktop.call("screenshot", json!({"app": "*"})).unwrap().holds("A 1568x882 picture");
    let shrunken = format!("click pixel={:.0},{:.0}", x * 1568.0 / 3840.0, y * 882.0 / 2160.0);
    desktop.act(&[&shrunken, "expect Box 2 = on"]);

    desktop.call("screenshot", json!({"region": [2900, 1700, 500, 400]})).unwrap();
    desktop
        .act(&[&format!("click pixel={:.0},{:.0}", x - 2900.0, y - 1700.0), "expect Box 2 = off"]);
    desktop.fail(&["click pixel=600,1"]).holds("outside the last screenshot");
}

#[test]
fn points_land_on_a_second_monitor_and_are_refused_off_the_screen() {
    let (stage, mut desktop) = by_pointer("2000x1000");
    stage.split_into_two_monitors();
    assert_eq!(
        stage.data(&["list-displays"])[0]["bounds"],
        json!({"x": 1000.0, "y": 200.0, "width": 1000.0, "height": 800.0})
    );
    open_form(&stage, &mut desktop, "form", "", &boxes(3));
    desktop.act(&["window = 1200,400"]);
    let (x, y) = middle(&stage, "Box 3");
    desktop.act(&[
        &format!("click coord={x:.0},{y:.0}"),
        "expect Box 3 = on",
        "click coord=10%,4%",
        "expect Box 1 = on",
    ]);
    desktop.fail(&["click coord=-5,20"]).holds("off the screen").holds("not sent");
}

#[test]
fn a_window_on_top_gets_no_click_that_was_meant_for_another() {
    let (stage, mut desktop) = by_pointer("1280x800");
    for name in ["under", "over"] {
        open_form(&stage, &mut desktop, name, "", &boxes(3));
        desktop.act(&["window = 100,100"]);
    }
    desktop.act(&["focus = over"]);
    desktop
        .call("act", json!({"intent": "Tick", "app": "under", "steps": steps(&["click Box 1"])}))
        .unwrap();
    stage.sh("wmctrl -r over -b add,above");
    desktop.act(&["focus = over"]);
    let covered = desktop
        .call("act", json!({"intent": "Tick", "app": "under", "steps": steps(&["click Box 2"])}));
    covered.unwrap_err().holds("\"over\" covers the target").holds("not sent");
    assert_eq!(
        ["under", "over"].map(|app| desktop.look(json!({"app": app})).matches(" checked").count()),
        [1, 0]
    );
}

#[test]
fn a_target_is_scrolled_into_view() {
    let (stage, mut desktop) = by_pointer("1280x800");
    open_form(&stage, &mut desktop, "form", "", &boxes(60));
    desktop.look(json!({})).holds("scrollarea").holds("more offscreen").lacks("Box 50");
    desktop.act(&["click Box 50"]).holds("checkbox \"Box 50\"");
    desktop.act(&["scroll scrollarea = up 60", "expect Box 50 = on"]).holds("+ checkbox \"Box 1\"");
}

#[test]
fn the_wheel_changes_no_control_that_it_scrolls_past() {
    let (stage, mut desktop) = by_pointer("1280x800");
    let spin_boxes = "<child><object class='GtkSpinButton'><property name='visible'>1</property><property name='margin'>8</property>
        <property name='adjustment'>range</property></object></child>"
        .repeat(8);
    open_form(&stage, &mut desktop, "form", "", &(boxes(7) + &spin_boxes + &boxes(1)));
    desktop.act(&["scroll = down 30"]).holds("+ checkbox \"Box 1\"");
    desktop.look(json!({"root": "scrollarea"})).holds("= 50").lacks("= 4");
}

#[test]
fn the_pointer_drags_hovers_and_opens_a_context_menu() {
    let stage = Stage::sized("1600x1000");
    let mut desktop = stage.client();
    desktop.act(&[
        "open = gtk3-widget-factory",
        "drag slider @1 = checkbox @6",
        "expect slider @1 = 1",
    ]);
    desktop.act(&["right_click textfield @5"]).holds("+ menu").holds("menuitem \"Select All\"");
    desktop.act(&["click Select All", "type = new", "expect textfield @5 = new"]);
    desktop.act(&["window = minimize"]).holds("minimized");
    desktop.act(&["window = restore", "window = maximize"]).holds("it is 1600x");
}

#[test]
fn a_stopped_app_costs_only_its_own_deadline() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    desktop.act(&["open = mousepad", "open = gnome-calculator"]);
    stage.signal("mousepad", Signal::STOP);

    desktop
        .look(json!({"app": "*"}))
        .holds("Mousepad\" unresponsive")
        .holds("\"Calculator\" active\n");
    desktop.call("look", json!({"app": "mousepad"})).unwrap_err().holds("APP_UNRESPONSIVE");
    stage.client().call("look", json!({"app": "mousepad"})).unwrap_err().holds("APP_UNRESPONSIVE");
    desktop.act(&["focus = calculator", "click 7", "expect textfield @1 = 7"]);

    stage.signal("mousepad", Signal::CONT);
    desktop.look(json!({"app": "mousepad"})).holds("menu \"File\"");
    stage.signal("mousepad", Signal::KILL);
    desktop.fail(&["set textfield = x"]).holds("not sent");
}

#[test]
fn keys_wait_for_a_click_that_the_window_manager_holds_up() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    // Tk notes each key, and the field that got it.
    let script = "set log [open keys.txt w]; fconfigure $log -buffering line
        foreach field {.upper .lower} { pack [entry $field] -fill both -expand 1 }
        bind Entry <Key> { puts $log {%W %K} }
        focus .upper";
    open_tk(&stage, &mut desktop, script);
    stage.signal("openbox", Signal::STOP);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            // This is how slow the window manager is. Nothing is waited for.
            std::thread::sleep(std::time::Duration::from_secs(2));
            stage.signal("openbox", Signal::CONT);
        });
        desktop.act(&["click coord=50%,75%", "key = a"]);
    });
    assert_eq!(stage.read("keys.txt"), ".lower a\n");
}

#[test]
fn a_click_that_the_user_spoils_is_not_done() {
    let (stage, mut desktop) = by_pointer("1280x800");
    let button = "<child><object class='GtkButton'><property name='visible'>1</property><property name='label'>Keep</property></object></child>";
    open_form(&stage, &mut desktop, "form", "", &format!("{button}{}", boxes(3)));
    let (x, y) = middle(&stage, "Box 3");
    stage.sh("touch events; stdbuf -oL xinput test-xi2 --root >events 2>&1 &");
    assert!(eventually(|| stage
        .sh("xdotool mousemove_relative 1 1; cat events")
        .contains("RawMotion")));
    // A stopped window manager holds a click back as a busy one does, only for longer.
    stage.signal("openbox", Signal::STOP);
    std::thread::scope(|scope| {
        let clicking = scope.spawn(|| desktop.fail(&["double_click Keep"]));
        stage.await_file("events", |events| events.contains("RawButtonPress"));
        stage.sh(&format!("xdotool mousemove {x:.0} {y:.0}"));
        stage.signal("openbox", Signal::CONT);
        clicking.join().unwrap().holds("moved the mouse during the click");
    });
    desktop.act(&["expect Box 3 = off"]);
}
