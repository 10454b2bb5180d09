//! A virtual keyboard and pointer, on a wlroots compositor.
//!
//! The keyboard brings its own layout, so the user's does not matter. Shortcuts use a US layout,
//! and each piece of text uses a layout that has its characters.

use std::io::Write;
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use deskhand_step::{Direction, Key, Modifier, NamedKey};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};
use wayland_protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
    zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
};

use super::compositor::{ClientState, Compositor, shared_file};
use super::failed;
use crate::device_input::{Device, HeldInput};
use crate::linux::keysyms::symbol;
use crate::{Button, Error, Point, Rect, Result, WindowId, lock};

/// How long apps get to notice a new device. They start to listen for input only once a device exists.
const DEVICE_READY_DELAY: Duration = Duration::from_millis(150);
/// Each row of a US keyboard: the kernel's code of its first key, and its characters without and with Shift.
const ROWS: [(u32, &str, &str); 4] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
];
/// Each modifier, its key code, and its bit in the modifier mask.
const MODIFIERS: [(Modifier, u32, u32); 4] = [
    (Modifier::Shift, 42, 1),
    (Modifier::Ctrl, 29, 4),
    (Modifier::Alt, 56, 8),
    (Modifier::Super, 125, 64),
];
/// The pointer's assumed position until we move it, since Wayland does not report the position.
pub(super) const UNKNOWN_POSITION: Point = Point { x: i32::MIN / 2, y: i32::MIN / 2 };

pub(super) fn code_of(button: Button) -> u32 {
    match button {
        Button::Left => 0x110,
        Button::Right => 0x111,
        Button::Middle => 0x112,
    }
}

/// The key's code, and whether it needs Shift.
fn stroke(key: Key) -> Option<(u32, bool)> {
    use NamedKey::*;
    let code = match key {
        Key::Char(c) => {
            return ROWS.iter().find_map(|&(first, plain, shifted)| {
                plain.find(c).or(shifted.find(c)).map(|at| (first + at as u32, shifted.contains(c)))
            });
        }
        Key::Modifier(modifier) => MODIFIERS.iter().find(|(own, ..)| *own == modifier)?.1,
        Key::Function(number @ ..=10) => 58 + u32::from(number),
        Key::Function(number @ 11..=12) => 76 + u32::from(number),
        Key::Function(number) => 170 + u32::from(number),
        Key::Named(name) => {
            let all = [
                (Escape, 1),
                (Backspace, 14),
                (Tab, 15),
                (Enter, 28),
                (Space, 57),
                (PrintScreen, 99),
                (Menu, 127),
            ];
            all.into_iter()
                .chain(
                    [Home, Up, PageUp, Left, Right, End, Down, PageDown, Insert, Delete]
                        .into_iter()
                        .zip(102..),
                )
                .find(|(own, _)| *own == name)?
                .1
        }
    };
    Some((code, false))
}

pub(super) struct VirtualDevice {
    compositor: Arc<Compositor>,
    managers: (WlSeat, ZwpVirtualKeyboardManagerV1, ZwlrVirtualPointerManagerV1),
    /// Created on first use and then kept, since destroying a device takes the focus away.
    devices: OnceLock<(ZwpVirtualKeyboardV1, ZwlrVirtualPointerV1, Instant)>,
    place: Mutex<Point>,
}

impl VirtualDevice {
    pub(super) fn offered_by(compositor: &Arc<Compositor>) -> Option<Self> {
        let managers = (compositor.bind()?, compositor.bind()?, compositor.bind()?);
        Some(Self {
            compositor: compositor.clone(),
            managers,
            devices: OnceLock::new(),
            place: Mutex::new(UNKNOWN_POSITION),
        })
    }

    fn devices(&self) -> (&ZwpVirtualKeyboardV1, &ZwlrVirtualPointerV1, u32) {
        let ((seat, keyboards, pointers), queue) = (&self.managers, &self.compositor.handle);
        let (keyboard, pointer, since) = self.devices.get_or_init(|| {
            let keyboard = keyboards.create_virtual_keyboard(seat, queue, ());
            // A failure shows in the next call, which finds no layout.
            let _ = upload_keymap(&keyboard, "");
            (keyboard, pointers.create_virtual_pointer(Some(seat), queue, ()), Instant::now())
        });
        (keyboard, pointer, since.elapsed().as_millis() as u32)
    }

    fn point(&self, send: impl FnOnce(&ZwlrVirtualPointerV1, u32)) -> Result<()> {
        let (_, pointer, time) = self.devices();
        send(pointer, time);
        pointer.frame();
        self.compositor.sync(|_| ())
    }
}

/// The keys that are remapped to type text. Chromium takes text only from letter keys.
fn text_keys() -> impl Iterator<Item = (String, u32)> {
    [("AD", 16), ("AC", 30)]
        .into_iter()
        .flat_map(|(row, first)| (0..9).map(move |at| (format!("{row}0{}", at + 1), first + at)))
}

/// Gives `keyboard` a US layout, with the characters of `text` on its [`text_keys`].
fn upload_keymap(keyboard: &ZwpVirtualKeyboardV1, text: &str) -> Result<()> {
    let keys: String = text_keys()
        .zip(text.chars())
        .map(|((name, _), c)| {
            format!("replace key <{name}> {{ [ {:#x} ] }};", symbol(Key::Char(c)).raw())
        })
        .collect();
    let layout = format!(
        "xkb_keymap {{ xkb_keycodes {{ include \"evdev\" }}; xkb_types {{ include \"complete\" }}; xkb_compat {{ include \"complete\" }}; xkb_symbols {{ include \"pc+us\" {keys} }}; }};\0"
    );
    let mut file = shared_file()?;
    file.write_all(layout.as_bytes()).map_err(failed)?;
    keyboard.keymap(1, file.as_fd(), layout.len() as u32);
    Ok(())
}

impl Device for VirtualDevice {
    fn is_ready(&self) -> Result<bool> {
        let (.., age) = self.devices();
        self.compositor.sync(|_| u128::from(age) > DEVICE_READY_DELAY.as_millis())
    }

    fn screen(&self) -> Result<Rect> {
        self.compositor.bounds()
    }

    fn pointer(&self) -> Result<Point> {
        Ok(*lock(&self.place))
    }

    fn move_to(&self, point: Point, _: &HeldInput) -> Result<()> {
        let screen = self.screen()?;
        let [x, y, width, height] =
            [point.x - screen.x, point.y - screen.y, screen.width, screen.height]
                .map(|length| length.max(0).cast_unsigned());
        *lock(&self.place) = point;
        self.point(|pointer, time| pointer.motion_absolute(time, x, y, width, height))
    }

    fn button(&self, button: Button, down: bool, _: &HeldInput) -> Result<()> {
        self.point(|pointer, time| {
            pointer.button(
                time,
                code_of(button),
                if down { ButtonState::Pressed } else { ButtonState::Released },
            )
        })
    }

    fn wheel(&self, direction: Direction) -> Result<()> {
        let axis = if matches!(direction, Direction::Up | Direction::Down) {
            Axis::VerticalScroll
        } else {
            Axis::HorizontalScroll
        };
        let notch = if matches!(direction, Direction::Down | Direction::Right) { 1 } else { -1 };
        self.point(|pointer, time| {
            pointer.axis_source(AxisSource::Wheel);
            pointer.axis_discrete(time, axis, f64::from(notch * 15), notch);
        })
    }

    fn key(&self, key: Key, down: bool, held: &HeldInput) -> Result<()> {
        let (code, is_shifted) = stroke(key).ok_or_else(|| {
            Error::Unavailable(format!("a US keyboard has no key {key:?}; use `type`"))
        })?;
        let bits = MODIFIERS
            .iter()
            .filter(|(modifier, ..)| held.keys.contains(&Key::Modifier(*modifier)))
            .map(|(.., bit)| bit)
            .sum::<u32>();
        let (keyboard, _, time) = self.devices();
        keyboard.modifiers(bits | u32::from(is_shifted && down), 0, 0, 0);
        keyboard.key(time, code, down.into());
        self.compositor.sync(|_| ())
    }

    fn text(&self, _: WindowId, text: &str) -> Result<()> {
        let (keyboard, _, time) = self.devices();
        upload_keymap(keyboard, text)?;
        text_keys().take(text.chars().count()).for_each(|(_, code)| {
            [1, 0].into_iter().for_each(|state| keyboard.key(time, code, state))
        });
        upload_keymap(keyboard, "")?;
        self.compositor.sync(|_| ())
    }

    fn has_modifier(&self) -> bool {
        false
    }
}

delegate_noop!(ClientState: ZwpVirtualKeyboardManagerV1);
delegate_noop!(ClientState: ZwpVirtualKeyboardV1);
delegate_noop!(ClientState: ZwlrVirtualPointerManagerV1);
delegate_noop!(ClientState: ZwlrVirtualPointerV1);
