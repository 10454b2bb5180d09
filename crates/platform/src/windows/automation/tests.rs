//! The calls to UI Automation, made on the stand-in.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use windows::Win32::Foundation::{E_ACCESSDENIED, E_FAIL};
use windows::Win32::UI::Accessibility::*;

use super::Automation;
use super::stand_in::App;
use crate::uia::ControlType::*;
use crate::uia::tests::{element, outline, window};
use crate::uia::{Action, Client, Depth, Element, Reader, Toggle};
use crate::{Content, Error, Rect, Request, Scope, Window, lock};

/// No window has an id this low, so each test has a number of its own.
fn serve(id: u32, children: impl IntoIterator<Item = Element>) -> (&'static App, Window, Reader) {
    let own = window(id, "app");
    let mut reader = Reader::new(Arc::new(Automation));
    reader.limit = Duration::from_secs(60);
    (App::serve(own.id, element(Pane, "App").with(children)), own, reader)
}

/// All that `record` says of its element and of those below it.
fn properties(record: &Element) -> String {
    let own = Element { children: Vec::new(), live: None, ..record.clone() };
    format!("{own:?} [{}]", record.children.iter().map(properties).collect::<String>())
}

#[test]
fn every_property_arrives_in_the_record_but_a_password() {
    let full = Element {
        help: "帮助".into(),
        automation_id: "id".into(),
        aria_role: "switch".into(),
        runtime_id: vec![42, -7],
        bounds: Rect { x: -1900, y: 5, width: 30, height: 40 },
        is_disabled: true,
        is_offscreen: true,
        is_focusable: true,
        has_focus: true,
        is_required: true,
        is_modal: true,
        can_invoke: true,
        has_text: true,
        is_item_container: true,
        number: Some(2.5),
        toggle: Some(Toggle::On),
        is_expanded: Some(false),
        is_selected: Some(true),
        grid_position: Some((3, 4)),
        scrolled: Some(50.0),
        ..element(AppBar, "名称 😀").of_class("Class").holding("值")
    };
    let password = Element { is_password: true, ..element(Edit, "PIN").holding("CANARY") };
    let children = [full.with([element(Button, "Plain")]), password];
    let (app, own, _) = serve(1, children.clone());
    let mut wanted = element(Pane, "App").with(children).laid_out();
    wanted.children[1].value = None;
    assert_eq!(
        properties(&Automation.window(own.id, Depth::Subtree).unwrap()),
        properties(&wanted)
    );
    wanted.children[0].children.clear();
    assert_eq!(
        properties(&Automation.window(own.id, Depth::Children).unwrap()),
        properties(&wanted)
    );
    assert_eq!(*lock(&app.log), [""; 0]);
    let types = [(Button, UIA_ButtonControlTypeId), (Custom, UIA_CustomControlTypeId)];
    for (own, id) in types.into_iter().chain([(AppBar, UIA_AppBarControlTypeId)]) {
        assert_eq!(own as i32, id.0);
    }
}

#[test]
fn a_window_of_500_elements_takes_one_call_and_three_for_its_document() {
    let row = |_| element(Group, "Row").with((0..9).map(|_| element(Edit, "Field").holding("x")));
    let document =
        Element { has_text: true, text: Some("Hi\r".into()), ..element(Document, "Text") };
    let (app, own, reader) = serve(2, (0..50).map(row).chain([document]));
    let root = reader.read(&own, Scope::default()).unwrap().roots.remove(0).1;
    assert_eq!(root.children.iter().map(|row| 1 + row.children.len()).sum::<usize>(), 501);
    assert_eq!(root.children[50].value.as_deref(), Some("Hi"));
    assert_eq!(app.calls.load(SeqCst), 4);
}

#[test]
fn each_action_calls_its_pattern() {
    let (app, own, _) = serve(3, [Element { can_invoke: true, ..element(Custom, "it") }]);
    let root = Automation.window(own.id, Depth::Subtree).unwrap();
    let control = root.children[0].live.as_ref().unwrap();
    let actions = [
        Action::Invoke,
        Action::Toggle,
        Action::Select,
        Action::Expand,
        Action::Collapse,
        Action::SetFocus,
        Action::SetValue("你好".into()),
        Action::SetNumber(1.5),
        Action::ScrollIntoView,
        Action::ScrollToTop,
        Action::ScrollPageDown,
    ];
    actions.iter().for_each(|action| control.perform(action).unwrap());
    assert_eq!(
        lock(&app.log).join("; ").replace(" it", ""),
        "Invoke; Toggle; Select; Expand; Collapse; SetFocus; SetValue(你好); SetValue(1.5); \
         ScrollIntoView; SetScrollPercent(-1, 0); Scroll(2, 3)"
    );
    assert_eq!(root.live.unwrap().perform(&Action::Invoke), Err(Error::Unsupported));
}

#[test]
fn a_stretch_of_text_a_choice_and_a_cell_are_reached_through_their_patterns() {
    let text = Some("😀 a\r\nlate fee".into());
    let cell = Element { grid_position: Some((8, 2)), ..element(DataItem, "B8").holding("5") };
    let (_, own, reader) = serve(
        4,
        [
            Element { has_text: true, text, ..element(Document, "Text") },
            Element { text: Some("Wuhan".into()), ..element(ComboBox, "City") },
            element(DataGrid, "Grid").with([cell]),
        ],
    );
    let root = reader.read(&own, Scope::default()).unwrap().roots.remove(0).1;
    assert!(outline(&root).contains(r#"combobox City = "Wuhan""#), "{}", outline(&root));
    reader.perform(&own, &root.children[0].handle, Request::SelectText(9, 12)).unwrap();
    let selection = reader.selection(&own, &root.children[0].handle).unwrap();
    assert_eq!((selection.start, selection.text.as_str()), (9, "fee"));
    assert_eq!(selection.bounds, Some(Rect { x: 100, y: 0, width: 30, height: 20 }));
    let grid = reader.fetch(&own).unwrap().children.remove(2).live.unwrap();
    assert_eq!(grid.grid_item((8, 2)).unwrap().value.unwrap(), "5");
}

#[test]
fn a_formula_and_the_formats_of_a_text_arrive() {
    let (formula, number_format) = (Some("=A1*2".to_owned()), Some("0.00".to_owned()));
    let cell = Element { formula, number_format, ..element(DataItem, "B1") };
    let document =
        Element { has_text: true, text: Some("a BIG fee".into()), ..element(Document, "Text") };
    let (_, own, reader) = serve(8, [document, cell.clone()]);
    let read = reader.fetch(&own).unwrap().children.remove(1);
    assert_eq!((read.formula, read.number_format), (cell.formula, cell.number_format));
    let document =
        reader.read(&own, Scope::default()).unwrap().roots[0].1.children[0].handle.clone();
    let detailed = Scope { content: Content::Detailed, ..Scope::default() };
    let note = || reader.read_part(&own, &document, detailed).unwrap().unwrap().note.unwrap();
    assert_eq!(
        note(),
        "\"a\" Arial; \"BIG\" Arial, 10.5 pt, bold, italic, underlined, struck through, superscript, subscript, \
         text #FF0000, highlight #FFFF00, centred, style \"Title\"; \"fee\" Arial"
    );
    reader.perform(&own, &document, Request::SelectText(6, 8)).unwrap();
    assert_eq!(note(), "selected: \"fe\" Arial");
}

#[test]
fn an_app_that_has_vanished_or_denies_access_gives_an_error_that_says_so() {
    let (app, own, reader) = serve(5, [Element { can_invoke: true, ..element(Button, "Go") }]);
    let button = reader.read(&own, Scope::default()).unwrap().roots[0].1.children[0].handle.clone();
    let error_for = |code: u32| {
        *lock(&app.fault) = Some(code);
        let error = reader.perform(&own, &button, Request::Press).unwrap_err();
        assert_eq!(reader.read(&own, Scope::default()).unwrap_err(), error);
        error
    };
    assert_eq!(error_for(UIA_E_ELEMENTNOTAVAILABLE), Error::Gone);
    assert_eq!(reader.read_part(&own, &button, Scope::default()), Ok(None));
    let denied = error_for(E_ACCESSDENIED.0.cast_unsigned());
    assert!(matches!(denied, Error::Unavailable(why) if why.contains("administrator")));
    assert!(matches!(error_for(E_FAIL.0.cast_unsigned()), Error::Failed(_)));
    *lock(&app.fault) = Some(UIA_E_TIMEOUT);
    assert_eq!(reader.read(&own, Scope::default()).unwrap_err(), Error::Unresponsive);
}

#[test]
fn a_press_that_blocks_its_app_is_sent_once_and_holds_up_no_other_app() {
    let (app, own, mut reader) = serve(6, [Element { can_invoke: true, ..element(Button, "Ask") }]);
    let (_, other, _) = serve(7, [element(Button, "Fine")]);
    reader.press_limit = Duration::ZERO;
    let read =
        |window| reader.read(window, Scope::default()).map(|mut read| read.roots.remove(0).1);
    let (button, dialog) = (read(&own).unwrap().children.remove(0), app.gate.write());
    assert_eq!(reader.perform(&own, &button.handle, Request::Press), Ok(()));
    assert!(matches!(read(&own), Err(Error::Refused(_))));
    assert!(matches!(reader.perform(&own, &button.handle, Request::Press), Err(Error::Refused(_))));
    assert_eq!(outline(&read(&other).unwrap()), "button Fine");
    drop(dialog);
    while read(&own).is_err() {
        std::thread::yield_now();
    }
    assert_eq!(*lock(&app.log), ["Invoke Ask"]);
}
