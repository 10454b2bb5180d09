//! The test window of [`crate::test_window`], of the system's own controls. It leaves its scaling to Windows, as old
//! apps do.

use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{COLOR_BTNFACE, GetSysColorBrush};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{EnableWindow, SetFocus};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::{failed, text_from, wide};
use crate::Result;
use crate::test_window::{DIALOG_TITLE, FIRST_TEXT, OK, Report, SAVE, TITLE};

const CLASS: &str = "DeskhandTest";
const FIELD_ID: usize = 100;
const SAVE_ID: usize = 101;
const OK_ID: usize = 102;
const PANEL_ID: usize = 103;

/// Creates a window. With an `id`, it is a control of `parent`.
fn create(class: &str, text: &str, style: u32, area: [i32; 4], parent: HWND, id: usize) -> HWND {
    let (class, text, [x, y, width, height]) = (wide(class), wide(text), area);
    let style = style | WS_VISIBLE | if id == 0 { WS_CAPTION } else { WS_CHILD | WS_TABSTOP };
    // SAFETY: the texts end in a zero, and outlive the call.
    unsafe {
        let (class, text, id) = (class.as_ptr(), text.as_ptr(), id as HMENU);
        CreateWindowExW(0, class, text, style, x, y, width, height, parent, id, null_mut(), null())
    }
}

unsafe extern "system" fn handle(
    window: HWND,
    message: u32,
    first: WPARAM,
    second: LPARAM,
) -> LRESULT {
    // SAFETY: the handles are this thread's own windows, and the buffer's length is given.
    unsafe {
        match (message, first) {
            (WM_COMMAND, SAVE_ID) => {
                let read =
                    |buffer, length| _ = GetDlgItemTextW(window, FIELD_ID as i32, buffer, length);
                Report::Saved(text_from(1000, read)).print();
                let dialog = create(CLASS, DIALOG_TITLE, WS_POPUP, [280, 240, 200, 110], window, 0);
                SetFocus(create("Button", OK, 0, [50, 20, 100, 30], dialog, OK_ID));
                EnableWindow(window, 0);
            }
            (WM_COMMAND, OK_ID) => {
                Report::Confirmed.print();
                EnableWindow(GetWindow(window, GW_OWNER), 1);
                DestroyWindow(window);
            }
            (WM_CLOSE, _) => PostQuitMessage(0),
            _ => return DefWindowProcW(window, message, first, second),
        }
    }
    0
}

/// Shows the test window until it is closed.
pub async fn show_test_window() -> Result<()> {
    let (name, mut message) = (wide(CLASS), MSG::default());
    // SAFETY: the name and the message outlive the calls, and `handle` is a window procedure.
    unsafe {
        RegisterClassW(&WNDCLASSW {
            lpszClassName: name.as_ptr(),
            lpfnWndProc: Some(handle),
            hbrBackground: GetSysColorBrush(COLOR_BTNFACE),
            ..Default::default()
        });
        let main = create(CLASS, TITLE, WS_SYSMENU, [200, 200, 376, 160], null_mut(), 0);
        if main.is_null() {
            return Err(failed("opening the test window"));
        }
        let field = WS_BORDER | ES_AUTOHSCROLL.cast_unsigned();
        create("Edit", FIRST_TEXT, field, [20, 20, 320, 30], main, FIELD_ID);
        create("Button", SAVE, 0, [240, 70, 100, 30], main, SAVE_ID);
        // A control of no classic kind has this window read through UI Automation. The dialog is read by messages.
        create(CLASS, "", WS_DISABLED, [20, 70, 100, 30], main, PANEL_ID);
        while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
            // This moves the focus on Tab.
            if IsDialogMessageW(GetAncestor(message.hwnd, GA_ROOT), &message) == 0 {
                TranslateMessage(&message);
                DispatchMessageW(&message);
            }
        }
    }
    Ok(())
}
