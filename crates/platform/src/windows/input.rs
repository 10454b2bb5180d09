//! Real input, through `SendInput`.

use std::sync::{Arc, Mutex};

use deskhand_step::{Direction, Key, Modifier, NamedKey};
use windows_sys::Win32::Foundation::POINT;
use windows_sys::Win32::UI::Input::Ime::{IMC_SETOPENSTATUS, ImmGetDefaultIMEWnd};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GetCursorPos, GetSystemMetrics, SM_SWAPBUTTON, SetCursorPos, WHEEL_DELTA, WM_IME_CONTROL,
};

use super::hwnd::Hwnd;
use super::{failed, process};
use crate::device_input::{Device, HeldInput};
use crate::{Button, Error, Point, Rect, Result, Screen, WindowId, lock};

const IMC_GETOPENSTATUS: usize = 5;
/// The class of the text in Windows 11's Notepad. It is reported to drop and repeat characters that come quickly, so
/// text is pasted there.
const NEW_NOTEPAD_FIELD: &str = "RichEditD2DPT";

const MODIFIERS: [(Modifier, VIRTUAL_KEY); 4] = [
    (Modifier::Ctrl, VK_CONTROL),
    (Modifier::Alt, VK_MENU),
    (Modifier::Shift, VK_SHIFT),
    (Modifier::Super, VK_LWIN),
];

pub(super) fn code_of(name: NamedKey) -> VIRTUAL_KEY {
    match name {
        NamedKey::Enter => VK_RETURN,
        NamedKey::Escape => VK_ESCAPE,
        NamedKey::Tab => VK_TAB,
        NamedKey::Space => VK_SPACE,
        NamedKey::Backspace => VK_BACK,
        NamedKey::Delete => VK_DELETE,
        NamedKey::Insert => VK_INSERT,
        NamedKey::Home => VK_HOME,
        NamedKey::End => VK_END,
        NamedKey::PageUp => VK_PRIOR,
        NamedKey::PageDown => VK_NEXT,
        NamedKey::Up => VK_UP,
        NamedKey::Down => VK_DOWN,
        NamedKey::Left => VK_LEFT,
        NamedKey::Right => VK_RIGHT,
        NamedKey::Menu => VK_APPS,
        NamedKey::PrintScreen => VK_SNAPSHOT,
    }
}

pub(super) fn is_down(code: VIRTUAL_KEY) -> bool {
    // SAFETY: the call dereferences none of its arguments.
    unsafe { GetAsyncKeyState(code.into()) < 0 }
}

/// The modifiers whose left or right key is down. Only the Windows key has no code that stands for both.
pub(super) fn held_modifiers(is_down: impl Fn(VIRTUAL_KEY) -> bool) -> Vec<Modifier> {
    let keys = MODIFIERS.into_iter();
    let held = keys.filter(|&(_, code)| is_down(code) || (code == VK_LWIN && is_down(VK_RWIN)));
    held.map(|(modifier, _)| modifier).collect()
}

/// The layout of the window in front.
pub(super) fn layout() -> HKL {
    // SAFETY: the call dereferences none of its arguments.
    unsafe { GetKeyboardLayout(Hwnd::foreground().map_or(0, |window| window.thread())) }
}

fn send(events: &[INPUT]) -> Result<()> {
    // SAFETY: the count and the size are the slice's.
    let sent =
        unsafe { SendInput(events.len() as u32, events.as_ptr(), size_of::<INPUT>() as i32) };
    if sent as usize == events.len() {
        Ok(())
    } else {
        process::check_unlocked().and(Err(failed("sending input")))
    }
}

fn mouse(flags: MOUSE_EVENT_FLAGS, data: i32) -> INPUT {
    INPUT {
        r#type: INPUT_MOUSE,
        Anonymous: INPUT_0 {
            mi: MOUSEINPUT {
                dwFlags: flags,
                mouseData: data.cast_unsigned(),
                ..Default::default()
            },
        },
    }
}

fn keyboard(code: VIRTUAL_KEY, scan: u16, flags: KEYBD_EVENT_FLAGS, down: bool) -> INPUT {
    let flags = flags | if down { 0 } else { KEYEVENTF_KEYUP };
    INPUT {
        r#type: INPUT_KEYBOARD,
        Anonymous: INPUT_0 {
            ki: KEYBDINPUT { wVk: code, wScan: scan, dwFlags: flags, ..Default::default() },
        },
    }
}

fn stroke(code: VIRTUAL_KEY, down: bool) -> INPUT {
    // Without the flag, these are the number pad's keys.
    let is_extended =
        matches!(code, VK_PRIOR..=VK_DOWN | VK_SNAPSHOT..=VK_DELETE | VK_LWIN..=VK_APPS);
    // SAFETY: the call dereferences none of its arguments.
    let scan = unsafe { MapVirtualKeyExW(code.into(), MAPVK_VK_TO_VSC, layout()) };
    keyboard(code, scan as u16, if is_extended { KEYEVENTF_EXTENDEDKEY } else { 0 }, down)
}

/// Sends a mouse move of zero distance, which makes this process the source of the last input.
pub(super) fn send_noop_input() {
    let _ = send(&[mouse(MOUSEEVENTF_MOVE, 0)]);
}

/// Sends input with `SendInput`, and remembers the input method windows that it has switched off.
#[derive(Clone, Default)]
pub(super) struct Injector(Arc<Mutex<Vec<Hwnd>>>);

impl Injector {
    /// Checks that input can reach the window under the pointer. `SendInput` reports success even where it cannot.
    fn check_under_pointer(&self) -> Result<()> {
        Hwnd::at(self.pointer()?).map_or(Ok(()), process::check_reachable)
    }

    /// Checks that input can reach the foreground window, and switches off its input method, which
    /// would consume letters, Space and Enter.
    fn prepare_foreground(&self) -> Result<()> {
        let Some(front) = Hwnd::foreground() else { return Ok(()) };
        process::check_reachable(front)?;
        // SAFETY: the call dereferences none of its arguments.
        let method = Hwnd::of(unsafe { ImmGetDefaultIMEWnd(front.focus().unwrap_or(front).raw()) });
        if let Some(method) = method.filter(|method| {
            method.send(WM_IME_CONTROL, IMC_GETOPENSTATUS, 0).is_ok_and(|is_open| is_open != 0)
        }) {
            method.send(WM_IME_CONTROL, IMC_SETOPENSTATUS as usize, 0)?;
            lock(&self.0).push(method);
        }
        Ok(())
    }
}

impl Device for Injector {
    fn is_ready(&self) -> Result<bool> {
        process::check_unlocked().map(|()| true)
    }

    fn screen(&self) -> Result<Rect> {
        super::screen::Monitors.bounds()
    }

    fn pointer(&self) -> Result<Point> {
        let mut point = POINT::default();
        // SAFETY: the pointer is to a local.
        if unsafe { GetCursorPos(&mut point) } == 0 {
            process::check_unlocked().and(Err(failed("finding the pointer")))
        } else {
            Ok(Point { x: point.x, y: point.y })
        }
    }

    /// `SendInput` counts in 65,536ths of the screen and may miss by a pixel, so it is used only to notify the apps.
    fn move_to(&self, point: Point, _: &HeldInput) -> Result<()> {
        super::screen::check_unscaled()?;
        // SAFETY: the call dereferences none of its arguments.
        unsafe { SetCursorPos(point.x, point.y) };
        send(&[mouse(MOUSEEVENTF_MOVE, 0)])
    }

    fn button(&self, button: Button, down: bool, _: &HeldInput) -> Result<()> {
        // SAFETY: the call dereferences none of its arguments.
        let is_swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
        let [release, press] = match (button, is_swapped) {
            (Button::Middle, _) => [MOUSEEVENTF_MIDDLEUP, MOUSEEVENTF_MIDDLEDOWN],
            (Button::Left, false) | (Button::Right, true) => {
                [MOUSEEVENTF_LEFTUP, MOUSEEVENTF_LEFTDOWN]
            }
            _ => [MOUSEEVENTF_RIGHTUP, MOUSEEVENTF_RIGHTDOWN],
        };
        if down {
            self.check_under_pointer()?;
        }
        send(&[mouse(if down { press } else { release }, 0)])
    }

    fn wheel(&self, direction: Direction) -> Result<()> {
        self.check_under_pointer()?;
        let flags = if matches!(direction, Direction::Up | Direction::Down) {
            MOUSEEVENTF_WHEEL
        } else {
            MOUSEEVENTF_HWHEEL
        };
        send(&[mouse(
            flags,
            WHEEL_DELTA.cast_signed()
                * if matches!(direction, Direction::Up | Direction::Right) { 1 } else { -1 },
        )])
    }

    fn key(&self, key: Key, down: bool, _: &HeldInput) -> Result<()> {
        let (code, is_shifted) = match key {
            Key::Named(name) => (code_of(name), false),
            Key::Function(number) => (VK_F1 + u16::from(number) - 1, false),
            Key::Modifier(modifier) => (
                MODIFIERS
                    .iter()
                    .find(|(own, _)| *own == modifier)
                    .map_or(VK_CONTROL, |&(_, code)| code),
                false,
            ),
            // Shortcuts go by these codes on every layout.
            Key::Char(c) if c.is_ascii_alphanumeric() => {
                (c.to_ascii_uppercase() as u16, c.is_ascii_uppercase())
            }
            // SAFETY: the call dereferences none of its arguments.
            Key::Char(c) => match unsafe { VkKeyScanExW(c as u16, layout()) }.to_le_bytes() {
                [code, shift @ (0 | 1)] => (code.into(), shift == 1),
                _ => {
                    return Err(Error::Unavailable(format!(
                        "the keyboard layout has no plain key for {c}; use `type`"
                    )));
                }
            },
        };
        if down {
            self.prepare_foreground()?;
        }
        let mut events: Vec<_> = is_shifted
            .then_some(VK_SHIFT)
            .into_iter()
            .chain([code])
            .map(|code| stroke(code, down))
            .collect();
        if !down {
            events.reverse();
        }
        send(&events)
    }

    fn can_type(&self, _: &str) -> bool {
        Hwnd::foreground()
            .and_then(Hwnd::focus)
            .is_none_or(|field| field.class() != NEW_NOTEPAD_FIELD)
    }

    fn text(&self, _: WindowId, text: &str) -> Result<()> {
        self.prepare_foreground()?;
        send(
            &text
                .encode_utf16()
                .flat_map(|unit| {
                    [true, false].map(|down| keyboard(0, unit, KEYEVENTF_UNICODE, down))
                })
                .collect::<Vec<_>>(),
        )
    }

    fn has_modifier(&self) -> bool {
        !held_modifiers(is_down).is_empty()
    }

    fn restore(&self) {
        lock(&self.0)
            .drain(..)
            .for_each(|method| _ = method.send(WM_IME_CONTROL, IMC_SETOPENSTATUS as usize, 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_windows_key_is_a_modifier() {
        for key in [VK_LWIN, VK_RWIN] {
            assert_eq!(held_modifiers(|code| code == key), [Modifier::Super]);
        }
    }
}
