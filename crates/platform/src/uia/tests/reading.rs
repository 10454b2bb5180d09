//! Reading a live app, and sending it requests.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use super::app::App;
use super::{element, outline, window};
use crate::uia::ControlType::*;
use crate::uia::deadline::Deadlines;
use crate::uia::{Element, NativeWindow, Reader, Toggle};
use crate::{Error, Fidelity, Request, Scope, States};

fn word() -> App {
    let page =
        element(Custom, "Page 1").with([Element { has_text: true, ..element(Edit, "Body") }]);
    let document = element(Document, "Letter").with([page, element(Hyperlink, "Terms")]);
    App::new(element(Window, "Word").with([Element { has_text: true, ..document }]))
}

#[test]
fn a_document_is_one_field_with_all_its_text() {
    let app = word();
    app.state().units = vec!["Dear Ann,", "\r", "a", "\u{7}", "\r"];
    assert_eq!(
        outline(&app.read("winword").1),
        r#"textfield Letter = "Dear Ann,\na\t" MULTILINE [link Terms]"#
    );
    assert_eq!(app.state().log, ["text of Letter"]);
    app.state().units = vec!["word "; 20_000];
    assert!(app.read("winword").1.children[0].states.contains(States::TRUNCATED));
}

#[test]
fn any_stretch_is_selected_however_the_app_counts_its_characters() {
    const UNITS: [&str; 6] = ["a", "汉", "\r\n", "😀", "e\u{301}", " "];
    let (app, mut seed) = (word(), 7_usize);
    let mut below = |end: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        (seed >> 16) % end
    };
    for _ in 0..100 {
        // Some parts of the text have only long units, and others only short ones.
        let runs: Vec<_> = (0..6).map(|_| vec![UNITS[below(6)]; 1 + below(300)]).collect();
        let units = runs.concat();
        let start = below(units.len());
        let end = start + 1 + below(units.len() - start);
        let text = |range: std::ops::Range<usize>| units[range].concat().replace("\r\n", "\n");
        let (before, wanted) = (text(0..start).chars().count(), text(start..end));
        app.state().units = units.clone();
        let (reader, root) = app.read("winword");
        let (own, document) = (window(1, "winword"), &root.children[0].handle);
        let request = Request::SelectText(before, before + wanted.chars().count());
        reader.perform(&own, document, request).unwrap();
        let selection = reader.selection(&own, document).unwrap();
        assert_eq!((selection.start, selection.text), (before, wanted));
    }
}

#[test]
fn no_text_is_asked_of_a_password() {
    let field = Element { is_password: true, has_text: true, ..element(Edit, "PIN") };
    let app = App::new(element(Window, "").with([field, element(ComboBox, "Bank")]));
    let (reader, root) = app.read("bank");
    assert_eq!(outline(&root), r#"textfield PIN SECURE, combobox Bank = "Chosen""#);
    let pin = &root.children[0].handle;
    assert_eq!(reader.selection(&window(1, "bank"), pin), Err(Error::Unsupported));
    assert_eq!(app.state().log, [""; 0]);
}

#[test]
fn chromium_is_waited_for_until_its_page_has_come_once() {
    let frame = |parts: Vec<Element>| {
        let root = element(Pane, "Notes").with([element(Pane, "Notes").with(parts)]);
        root.of_class("Chrome_WidgetWin_1").made_with("Chrome").laid_out()
    };
    let app = App::new(frame(Vec::new()));
    let reader = Reader::new(Arc::new(app.clone()));
    let read = || reader.read(&window(1, "notes"), Scope::default()).unwrap();
    let first = read();
    assert_eq!((outline(&first.roots[0].1).as_str(), first.pending), ("canvas", true));
    assert!(first.cause.unwrap().contains("--force-renderer-accessibility"));
    app.state().root = frame(vec![element(Document, "").with([element(Button, "New")])]);
    assert!(!read().pending);
    app.state().root = frame(Vec::new());
    assert!(!read().pending);
}

#[test]
fn a_window_that_is_too_large_for_one_request_is_then_read_level_by_level() {
    let list = element(List, "Log").of_class("Huge").with([element(ListItem, "First")]);
    let app = App::new(element(Window, "").with([list, element(Button, "Clear")]));
    app.state().endless_class = Some("Huge");
    let reader = Reader::new(Arc::new(app));
    let read = || reader.read(&window(1, "log"), Scope::default());
    assert_eq!(read().unwrap_err(), Error::Unresponsive);
    assert_eq!(outline(&read().unwrap().roots[0].1), "list Log [listitem First], button Clear");
}

#[test]
fn a_blocked_app_holds_up_no_other_and_is_tried_again_once_it_answers() {
    let (deadlines, long) = (Deadlines::default(), Duration::from_secs(60));
    let (release, released) = channel::<()>();
    let blocked = deadlines.run(1, Duration::ZERO, move || Ok(released.recv().is_ok()));
    assert_eq!(blocked, Err(Error::Unresponsive));
    assert!(matches!(deadlines.run(1, long, || Ok(())), Err(Error::Refused(_))));
    assert_eq!(deadlines.run(2, long, || Ok("other")), Ok("other"));
    drop(release);
    while deadlines.run(1, long, || Ok(())).is_err() {
        std::thread::yield_now();
    }
}

#[test]
fn each_request_goes_to_the_pattern_that_the_element_has() {
    let win32 = Some(NativeWindow { base_class: "button".into(), ..NativeWindow::default() });
    let cases = [
        (Element { can_invoke: true, ..element(Button, "Go") }, Request::Press),
        (Element { can_invoke: true, window: win32, ..element(Button, "Ask") }, Request::Press),
        (Element { toggle: Some(Toggle::Off), ..element(CheckBox, "Paid") }, Request::Press),
        (Element { is_expanded: Some(true), ..element(TreeItem, "Costs") }, Request::Expand),
        (Element { is_selected: Some(false), ..element(TabItem, "View") }, Request::Select),
        (Element { scrolled: Some(0.0), ..element(List, "Files") }, Request::ScrollForward),
        (Element { number: Some(1.0), ..element(Slider, "Zoom") }, Request::SetNumber(2.5)),
        (element(Edit, "Name").holding(""), Request::SetText("Ann")),
    ];
    let app = App::new(element(Window, "").with(cases.iter().map(|(control, _)| control.clone())));
    // Another process has read the handles, as with `deskhand ui`.
    let (root, reader) = (app.read("form").1, Reader::new(Arc::new(app.clone())));
    for (node, (_, request)) in root.children.iter().zip(&cases) {
        assert_eq!(reader.fidelity(&window(1, "form"), &node.handle, *request), Fidelity::Unproved);
        reader.perform(&window(1, "form"), &node.handle, *request).unwrap();
    }
    assert_eq!(
        app.state().log.join(", "),
        "Invoke Go, PostClick Ask, Toggle Paid, Collapse Costs, Select View, ScrollPageDown Files, \
         SetNumber(2.5) Zoom, SetValue(\"Ann\") Name"
    );
    let refused =
        reader.perform(&window(1, "form"), &root.children[0].handle, Request::SetText("x"));
    assert_eq!(refused, Err(Error::Unsupported));
}

#[test]
fn the_requests_that_are_known_to_differ_from_real_input_say_so() {
    let name_box = element(ComboBox, "文件名:").with([element(Edit, "文件名:").holding("old.txt")]);
    let app = App::new(element(Window, "另存为").with([
        Element { automation_id: "FileNameControlHost".into(), ..name_box },
        Element { toggle: Some(Toggle::Off), ..element(CheckBox, "Paid").made_with("WPF") },
    ]));
    let (reader, root) = app.read("form");
    let (field, checkbox) = (&root.children[0].children[0], &root.children[1]);
    for (node, request) in [(field, Request::SetText("new.txt")), (checkbox, Request::Press)] {
        let fidelity = reader.fidelity(&window(1, "form"), &node.handle, request);
        assert!(matches!(fidelity, Fidelity::Differs(_)), "{node:?}");
    }
}

#[test]
fn one_element_is_read_again_by_itself_while_it_shows() {
    let app = App::new(element(Window, "").with([element(Edit, "Name").holding("Ann")]));
    let (reader, root) = app.read("form");
    let read = || reader.read_part(&window(1, "form"), &root.children[0].handle, Scope::default());
    app.state().root.children[0].value = Some("Bob".into());
    assert_eq!(read().unwrap().unwrap().value.unwrap(), "Bob");
    app.state().root.children[0] = Element::default();
    assert_eq!(read(), Ok(None));
    app.state().root.children.clear();
    assert_eq!(read(), Ok(None));
}
