//! Where the OCR weights come from, and life without them.

use std::sync::mpsc::{Receiver, channel};

use crate::support::*;

/// A mirror of the model hub. Returns its address, and the name of each file asked for.
fn mirror(is_honest: bool) -> (String, Receiver<String>) {
    let (report, asked) = channel();
    let address = serve(move |path| {
        let name = path.rsplit('/').next().unwrap();
        let mut file = std::fs::read(repository().join("target/ocr").join(name)).unwrap();
        file[1000] ^= u8::from(!is_honest);
        let _ = report.send(name.to_owned());
        ("200 OK", file)
    });
    (address, asked)
}

fn without_folder(stage: &Stage, words: &[&str]) -> Ran {
    Ran::of(stage.on_desktop(DESKHAND).env_remove("DESKHAND_OCR_FOLDER").args(words))
}

#[test]
fn the_weights_are_downloaded_once_and_only_when_needed() {
    let stage = Stage::new();
    let patient = ["ui", "snapshot", "--outline", "--timeout-ms", "60000", "--app"];
    let snapshot = |app| without_folder(&stage, &[&patient[..], &[app]].concat()).exits(0);
    let mut desktop = stage.client();
    desktop.act(&["open = mousepad", "window = minimize"]);
    open_tk(&stage, &mut desktop, TK_FORM);

    stage.configure(&format!("[gui]\nocr_url = '{}'", mirror(false).0));
    snapshot("入库单").stdout.lacks("确定");
    assert!(!stage.has("../deskhand/ocr"));

    let (address, asked) = mirror(true);
    stage.configure(&format!("[gui]\nocr_url = '{address}'"));
    without_folder(&stage, &["doctor", "ocr"])
        .exits(0)
        .stdout
        .holds("downloaded when first needed");
    snapshot("mousepad");
    assert_eq!(asked.try_iter().count(), 0);
    snapshot("入库单").stderr.holds("Downloaded PP-OCRv6_rec_small.onnx, 21 MB");
    snapshot("入库单").stdout.holds("确定");
    assert_eq!(asked.try_iter().count(), 2);
    without_folder(&stage, &["doctor", "ocr"]).exits(0).stdout.holds("the weights are in");
}

#[test]
fn all_else_works_with_missing_or_damaged_weights() {
    let stage = Stage::new();
    stage.configure("[gui]\nocr_folder = 'weights'");
    stage
        .run(&["doctor", "ocr"])
        .exits(1)
        .stdout
        .holds("PP-OCRv6_det_small.onnx cannot be used (No such file");
    stage.write("../deskhand/weights/PP-OCRv6_det_small.onnx", "half a file");
    let mut desktop = stage.client();
    open_tk(&stage, &mut desktop, TK_FORM).holds("it is damaged").holds("Use screenshot");
    desktop.act(&["click coord=6%,82%"]).holds("+ dialog");
    desktop.act(&["open = mousepad", "set textfield = still works"]);
}
