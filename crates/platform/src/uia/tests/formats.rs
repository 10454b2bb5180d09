//! The formats of a document's text.

use super::app::App;
use super::{element, window};
use crate::uia::ControlType::*;
use crate::uia::{Element, Run};
use crate::{Content, Scope};

fn word(units: Vec<&'static str>, formats: Vec<Run>) -> App {
    let document = Element { has_text: true, ..element(Document, "Letter") };
    let app = App::new(element(Window, "Word").with([document]));
    let mut state = app.state();
    (state.units, state.formats) = (units, formats);
    drop(state);
    app
}

fn note(app: &App, content: Content) -> Option<String> {
    let ((reader, root), scope) = (app.read("word"), Scope { content, ..Scope::default() });
    reader.read_part(&window(1, "word"), &root.children[0].handle, scope).unwrap().unwrap().note
}

#[test]
fn details_give_the_formats_of_the_selection_or_else_of_the_whole_text() {
    let plain = Run {
        font: Some("宋体".into()),
        size: Some(10.5),
        weight: Some(400),
        colour: Some(0),
        background: Some(0xff_ffff),
        ..Run::default()
    };
    let title =
        Run { weight: Some(700), alignment: Some(1), style: Some("Title".into()), ..plain.clone() };
    let red = Run { is_italic: true, colour: Some(0x0000ff), ..plain.clone() };
    let app =
        word(vec!["Bill\r", "The ", "fee is ", "late"], vec![title, plain.clone(), plain, red]);
    assert_eq!(note(&app, Content::Whole), None);
    assert_eq!(
        note(&app, Content::Detailed).unwrap(),
        r#""Bill" 宋体, 10.5 pt, bold, centred, style "Title"; "The fee is" 宋体, 10.5 pt; "late" 宋体, 10.5 pt, italic, text #FF0000"#
    );
    app.state().selected = 2..3;
    assert_eq!(note(&app, Content::Detailed).unwrap(), r#"selected: "fee is" 宋体, 10.5 pt"#);
}

#[test]
fn a_text_with_too_many_formats_says_that_it_was_cut_and_one_with_none_says_nothing() {
    let formats = [true, false].map(|is_italic| Run { is_italic, ..Run::default() });
    let cut = note(&word(vec!["a"; 101], formats.into()), Content::Detailed).unwrap();
    assert!(cut.matches("\"a\"").count() == 100 && cut.ends_with("select a part for its formats"));
    assert_eq!(note(&word(vec!["a"], vec![Run::default()]), Content::Detailed), None);
}
