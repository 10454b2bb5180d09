//! Real windows of this process, with the stand-in for UI Automation behind them.

use std::ptr::{null, null_mut};
use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use deskhand_step::{Chord, Direction};
use windows::Win32::Foundation::E_ACCESSDENIED;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::SetFocus;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::automation::stand_in::App;
use super::hwnd::{Hwnd, pump};
use super::input::Injector;
use super::tree::WindowsSource;
use super::wide;
use crate::blocking_tree::TreeSource;
use crate::device_input::Device;
use crate::uia::ControlType::*;
use crate::uia::tests::{element, outline, window};
use crate::uia::{Element, NativeWindow};
use crate::{Button, PointerEvent, Request, Scope, TreeSnapshot, UserInput, Window, lock};

/// A window in front, which closes when this is dropped. Only one is open at a time.
struct Form {
    window: Window,
    controls: Vec<Hwnd>,
    source: WindowsSource,
    _closer: Sender<()>,
    _turn: MutexGuard<'static, ()>,
}

pub(super) fn create(class: &str, text: &str, style: u32, y: i32, parent: Option<Hwnd>) -> Hwnd {
    let (class, text, height) = (wide(class), wide(text), if parent.is_some() { 60 } else { 400 });
    let (parent, style) = (parent.map_or(null_mut(), Hwnd::raw), style | WS_VISIBLE);
    let mut own = WNDCLASSW { lpszClassName: class.as_ptr(), ..Default::default() };
    // SAFETY: the texts end in a zero, and outlive the calls.
    let made = unsafe {
        if GetClassInfoW(null_mut(), class.as_ptr(), &mut WNDCLASSW::default()) == 0 {
            own.lpfnWndProc = Some(DefWindowProcW);
            RegisterClassW(&own);
        }
        let (class, text, none) = (class.as_ptr(), text.as_ptr(), null_mut());
        CreateWindowExW(0, class, text, style, 0, y, 400, height, parent, none, none, null())
    };
    Hwnd::of(made).unwrap()
}

impl Form {
    /// Each control is its class, its text and its style. The first gets the focus.
    fn open(class: &'static str, controls: &[(&'static str, &'static str, i32)]) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let (turn, controls) = (lock(&TURN), controls.to_vec());
        let ((closer, closed), (sender, made)) = (channel(), channel());
        std::thread::spawn(move || {
            let form = create(class, "Form", WS_OVERLAPPEDWINDOW, 0, None);
            let control = |((class, text, style), row): ((_, _, i32), i32)| {
                create(class, text, WS_CHILD | style.cast_unsigned(), row * 70, Some(form))
            };
            let controls: Vec<_> = controls.into_iter().zip(0..).map(control).collect();
            // SAFETY: the calls dereference none of their arguments.
            unsafe { (SetForegroundWindow(form.raw()), SetFocus(controls[0].raw())) };
            sender.send((form, controls)).unwrap();
            while closed.try_recv() == Err(TryRecvError::Empty) {
                pump(10);
            }
        });
        let ((form, controls), mut source) = (made.recv().unwrap(), WindowsSource::new());
        source.automation.limit = Duration::from_secs(60);
        Self {
            window: window(form.0 as u32, "app"),
            controls,
            source,
            _closer: closer,
            _turn: turn,
        }
    }

    fn read(&self) -> TreeSnapshot {
        self.source.read(&self.window, Scope::default()).unwrap()
    }
}

#[test]
fn a_window_falls_back_on_its_classic_controls_where_access_is_denied() {
    let form = Form::open("Frame", &[("Grid", "", 0), ("Button", "Paid", BS_AUTOCHECKBOX)]);
    let native = NativeWindow { dpi: form.controls[1].0 as u32, ..NativeWindow::default() };
    let paid = Element { window: Some(native), ..element(CheckBox, "Paid") };
    let app =
        App::serve(form.window.id, element(Pane, "Form").with([element(Table, "Bills"), paid]));
    let root = form.read().roots.remove(0).1;
    assert_eq!(outline(&root), "table Bills, checkbox Paid");
    form.source.perform(&form.window, &root.children[1].handle, Request::Press).unwrap();
    while form.controls[1].send(BM_GETCHECK, 0, 0).unwrap() == 0 {
        std::thread::yield_now();
    }
    *lock(&app.fault) = Some(E_ACCESSDENIED.0.cast_unsigned());
    let denied = form.read();
    let shown = outline(&denied.roots[0].1);
    assert!(shown.starts_with("canvas, checkbox Paid") && shown.contains("CHECKED"), "{shown}");
    assert!(denied.cause.unwrap().contains("denies access"));
}

#[test]
fn chromium_with_no_page_is_pending_and_wps_office_is_left_to_ocr() {
    let mut form = Form::open("Chrome_WidgetWin_1", &[("Chrome_RenderWidgetHostHWND", "", 0)]);
    App::serve(form.window.id, element(Pane, "Notes").of_class("Chrome_WidgetWin_1"));
    let first = form.read();
    assert_eq!((outline(&first.roots[0].1).as_str(), first.pending), ("canvas", true));
    form.window.app = vec!["et".into()];
    let wps = form.read();
    assert!(wps.roots.is_empty() && wps.cause.unwrap().contains("WPS"));
}

#[test]
fn a_java_window_with_no_bridge_says_what_to_do() {
    let cause = Form::open("SunAwtFrame", &[("SunAwtCanvas", "", 0)]).read().cause.unwrap();
    assert!(cause.contains("JAVA_HOME") || cause.contains("jabswitch"), "{cause}");
}

#[test]
fn a_stretch_of_a_classic_field_is_selected_but_not_of_a_password() {
    let fields = [("Edit", "一\r\nlate fee", ES_MULTILINE), ("Edit", "CANARY", ES_PASSWORD)];
    let form = Form::open("TForm1", &fields);
    let root = form.read().roots.remove(0).1;
    let [labels, text, password] = &root.children[..] else { panic!("{}", outline(&root)) };
    assert_eq!(labels.name, "Labels");
    form.source.perform(&form.window, &text.handle, Request::SelectText(7, 10)).unwrap();
    // The window manager may still be placing the window.
    let (selection, field) = loop {
        let field = form.controls[0].area();
        let selection = form.source.selection(&form.window, &text.handle).unwrap();
        if form.controls[0].area() == field {
            break (selection, field);
        }
    };
    assert_eq!((selection.start, selection.text.as_str()), (7, "fee"));
    let place = selection.bounds.unwrap();
    assert!(field.encloses(place) && place.x > field.x + 10 && place.y > field.y + 5);
    assert!(form.source.selection(&form.window, &password.handle).is_err());
}

#[test]
fn classic_lists_are_read_and_chosen_from() {
    let controls = [
        ("ListBox", "", 0),
        ("ComboBox", "", CBS_DROPDOWNLIST),
        ("Static", "&Total:", 0),
        ("Button", "OK", BS_DEFPUSHBUTTON),
    ];
    let form = Form::open("Frame", &controls);
    for (list, add) in form.controls.iter().zip([LB_ADDSTRING, CB_ADDSTRING]) {
        ["北京", "武汉"].iter().for_each(|city| _ = list.send_text(add, 0, city).unwrap());
    }
    let read = || form.source.read(&form.window, Scope::HIDDEN).unwrap().roots.remove(0).1;
    let lists = read().children.into_iter().filter(|node| !node.children.is_empty());
    for list in lists {
        form.source.perform(&form.window, &list.children[1].handle, Request::Select).unwrap();
    }
    let shown = outline(&read());
    for part in [
        "[listitem 北京, listitem 武汉 SELECTED]",
        r#"combobox = "武汉""#,
        "option 武汉 SELECTED",
        "statictext Total",
        "button OK DEFAULT",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn a_closed_menu_is_read_with_its_states() {
    let form = Form::open("Frame", &[("Edit", "", 0)]);
    // SAFETY: the texts end in a zero and outlive the calls, and the window frees its menus.
    unsafe {
        let (bar, file) = (CreateMenu(), CreatePopupMenu());
        AppendMenuW(file, MF_CHECKED, 1, wide("&Wrap\tCtrl+W").as_ptr());
        AppendMenuW(file, MF_SEPARATOR, 0, null());
        AppendMenuW(file, MF_GRAYED, 2, wide("Print").as_ptr());
        AppendMenuW(bar, MF_POPUP, file as usize, wide("&File").as_ptr());
        SetMenu(Hwnd::from(&form.window).raw(), bar);
    }
    assert!(outline(&form.read().roots[0].1).starts_with("menu File +3"));
    let root = form.source.read(&form.window, Scope::HIDDEN).unwrap().roots.remove(0).1;
    assert_eq!(
        outline(&root.children[0]),
        "menuitem Wrap CHECKED OFFSCREEN CHECKABLE, menuitem Print DISABLED OFFSCREEN"
    );
}

#[test]
#[ignore = "it takes over the desktop"]
fn text_is_not_typed_into_the_new_notepad() {
    for (class, is_typed) in [("RichEditD2DPT", false), ("Edit", true)] {
        let form = Form::open("Notepad", &[(class, "", 0)]);
        let start = std::time::Instant::now();
        while Hwnd::foreground().and_then(Hwnd::focus) != Some(form.controls[0]) {
            assert!(start.elapsed() < Duration::from_secs(40), "the field never got the focus");
            std::thread::yield_now();
        }
        assert_eq!(Injector::default().can_type("text"), is_typed);
    }
}

#[tokio::test]
#[ignore = "it takes over the desktop"]
async fn the_buttons_the_wheel_and_named_keys_are_heard_as_they_were_sent() {
    let (form, desktop) = (Form::open("Frame", &[("Grid", "", 0)]), super::connect().unwrap());
    let mut events = desktop.listener.listen(&"ctrl+shift+q".parse().unwrap()).unwrap();
    let mut heard = async || {
        tokio::time::timeout(Duration::from_secs(40), events.recv()).await.unwrap().unwrap().input
    };
    let point = form.controls[0].area().centre();
    for button in [Button::Left, Button::Middle, Button::Right] {
        desktop
            .input
            .point(None, point, &[PointerEvent::Down(button), PointerEvent::Up(button)])
            .unwrap();
        assert_eq!(heard().await, UserInput::Press(button, point, Vec::new()));
        assert_eq!(heard().await, UserInput::Release(button, point));
    }
    for direction in [Direction::Up, Direction::Down, Direction::Left, Direction::Right] {
        desktop.input.point(None, point, &[PointerEvent::Wheel(direction)]).unwrap();
        assert_eq!(heard().await, UserInput::Wheel(direction, point));
    }
    for chord in ["pagedown", "ctrl+left", "delete", "f5"].map(|it| it.parse::<Chord>().unwrap()) {
        desktop.input.chord(form.window.id, &chord).await.unwrap();
        assert_eq!(heard().await, UserInput::Chord(chord));
    }
}
