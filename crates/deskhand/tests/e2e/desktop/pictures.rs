//! Screenshots, `image=` targets and the vision model.

use image::imageops::{FilterType, resize};
use image::{Rgb, RgbImage};

use crate::support::*;

/// An icon as a toolkit would draw it at `scale`: a disc with a bar, or a frame with a corner cut.
fn icon(name: &str, scale: f64) -> RgbImage {
    let colour = Rgb(if name == "green" { [20, 160, 60] } else { [200, 30, 30] });
    let large = RgbImage::from_fn(240, 240, |x, y| {
        let (across, down) = (x.abs_diff(120), y.abs_diff(120));
        let is_drawn = match name {
            "frame" => (60..100).contains(&across.max(down)) && x + y < 360,
            _ => across * across + down * down < 100 * 100 && (down > 20 || x < 70),
        };
        if is_drawn { colour } else { Rgb([217; 3]) }
    });
    let side = (24.0 * scale) as u32;
    resize(&large, side, side, FilterType::Triangle)
}

/// A row of buttons that show only these icons, and note their number.
fn open_toolbar(stage: &Stage, desktop: &mut Client, icons: &[(&str, f64)]) {
    let button = |(number, &(name, scale)): (usize, &(&str, f64))| {
        icon(name, scale).save(stage.path(&format!("button{number}.png"))).unwrap();
        let note = format!("exec echo {number} >> pressed");
        format!(
            "pack [button .b{number} -image [image create photo -file button{number}.png] -command {{{note}}}] -side left -padx 9 -pady 30\n"
        )
    };
    open_tk(stage, desktop, &icons.iter().enumerate().map(button).collect::<String>());
}

#[test]
fn an_icon_is_found_at_any_scale_and_only_where_it_is_alone() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    for name in ["red", "green", "frame"] {
        icon(name, 1.0).save(stage.path(&format!("{name}.png"))).unwrap();
    }
    for scale in [1.0, 1.25, 1.5, 2.0] {
        open_toolbar(&stage, &mut desktop, &[("green", scale), ("red", scale)]);
        desktop.act(&["click image=red.png", "expect_gone image=frame.png", "close"]);
    }
    open_toolbar(&stage, &mut desktop, &[("frame", 1.0), ("green", 1.0), ("frame", 1.75)]);
    desktop.fail(&["click image=red.png"]).holds("shows nothing like image=red.png");
    desktop.fail(&["click image=frame.png"]).holds("matches 2 elements");
    desktop.act(&["click image=frame.png @2"]);
    stage.await_file("pressed", |pressed| pressed == "1\n1\n1\n1\n2\n");

    stage.write("cut.png", &std::fs::read(stage.path("red.png")).unwrap()[..90]);
    RgbImage::new(5000, 20).save(stage.path("huge.png")).unwrap();
    RgbImage::new(20, 20).save(stage.path("flat.png")).unwrap();
    for (file, cause) in [
        ("cut", "damaged"),
        ("huge", "6 to 1024 pixels"),
        ("flat", "one colour"),
        ("none", "NOT_FOUND"),
    ] {
        desktop.fail(&[&format!("click image={file}.png")]).holds(cause).holds("not sent");
    }
}

#[test]
fn the_vision_model_finds_what_has_no_name() {
    let stage = Stage::new();
    open_toolbar(&stage, &mut stage.client(), &[("green", 1.0), ("frame", 1.0)]);
    for api in APIS {
        let model = ScriptedModel::playing([
            say("It is at {\"x\": 72, \"y\": 45}."),
            say("{\"x\": null, \"y\": null}"),
        ])
        .unwrap();
        stage.use_model(&model, api, "[agent]\nvision_model = 'test'");
        let mut desktop = stage.client();
        desktop
            .act(&["click? the lamp", "click the red frame icon"])
            .holds("vision_model saw it at coord=");
        desktop.fail(&["click the paperclip icon"]).holds("ELEMENT_NOT_FOUND");
        let asked = model.requests();
        asked[0].body.to_string().holds("the red frame icon");
        assert_eq!((asked.len(), asked[0].images), (2, 1));
    }
    assert_eq!(stage.read("pressed"), "1\n1\n1\n");
}

#[test]
fn a_screenshot_has_the_pointer_and_marks_and_is_not_sent_twice() {
    let stage = Stage::sized("2000x1000");
    stage.split_into_two_monitors();
    stage.configure("[gui]\nscreenshot_folder = 'shots'");
    let mut desktop = stage.client();
    open_tk(&stage, &mut desktop, TK_FORM);
    desktop.act(&["window = 1200,300"]);
    stage.sh("xdotool mousemove 1050 250");

    let (text, picture) = desktop.picture("screenshot", json!({"monitor": 1}));
    text.holds("1000x800 at 1000,200").holds("A copy is in");
    assert_eq!(picture.unwrap()[(49, 55)], Rgb([255; 3]), "the pointer's edge");
    assert_eq!(std::fs::read_dir(stage.path("../deskhand/shots")).unwrap().count(), 1);
    let (text, picture) = desktop.picture("screenshot", json!({"monitor": 1}));
    assert!(text.contains("not sent twice") && picture.is_none());
    assert!(desktop.picture("screenshot", json!({"monitor": 1, "again": true})).1.is_some());

    // The last mark is on the last button, whose pixels lead back to it.
    let marked = desktop.picture("screenshot", json!({"monitor": 1, "marks": true})).1.unwrap();
    let marks = marked.enumerate_pixels().filter(|(.., pixel)| pixel.0 == [214, 0, 110]);
    let (x, y) = marks.map(|(x, y, _)| (x, y)).max().unwrap();
    desktop.act(&[&format!("click pixel={},{}", x - 3, y - 3)]).holds("pixels did, in 60x14");
    desktop.call("screenshot", json!({"monitor": 3})).unwrap_err().holds("must be 1 to 2");
    desktop
        .call("screenshot", json!({"region": [1900, 0, 200, 50]}))
        .unwrap_err()
        .holds("not within the screen");
}
