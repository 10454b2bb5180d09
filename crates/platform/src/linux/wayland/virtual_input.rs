//! A virtual keyboard and pointer, on a wlroots compositor.
//!
//! The keyboard brings its own layout, so the user's does not matter: a US one for shortcuts, and for
//! each piece of text one that has just those characters.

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

use super::compositor::{Compositor, Told, shared_file};
use super::failed;
use crate::hands::{Device, Held};
use crate::linux::keysyms::symbol;
use crate::{Button, Error, Point, Rect, Result, WindowId, lock};

/// Apps start to listen only once there is a device.
const PLUGGING_IN: Duration = Duration::from_millis(150);
/// Each row of a US keyboard: the kernel's code of its first key, and its characters without and with Shift.
const ROWS: [(u32, &str, &str); 4] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
];
/// Each one's code, and its bit among the modifiers.
const MODIFIERS: [(Modifier, u32, u32); 4] = [
    (Modifier::Shift, 42, 1),
    (Modifier::Ctrl, 29, 4),
    (Modifier::Alt, 56, 8),
    (Modifier::Super, 125, 64),
];
/// Where the pointer is taken to be until we move it: Wayland does not tell.
pub(super) const NOWHERE: Point = Point { x: i32::MIN / 2, y: i32::MIN / 2 };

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
        Key::Function(number) => {
            u32::from(number)
                + if number <= 10 {
                    58
                } else if number <= 12 {
                    76
                } else {
                    170
                }
        }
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

pub(super) struct Virtual {
    compositor: Arc<Compositor>,
    makers: (WlSeat, ZwpVirtualKeyboardManagerV1, ZwlrVirtualPointerManagerV1),
    /// Made when they are first needed, and then kept: the end of a device takes the focus with it.
    devices: OnceLock<(ZwpVirtualKeyboardV1, ZwlrVirtualPointerV1, Instant)>,
    place: Mutex<Point>,
}

impl Virtual {
    pub(super) fn offered_by(compositor: &Arc<Compositor>) -> Option<Self> {
        let makers = (compositor.bind()?, compositor.bind()?, compositor.bind()?);
        Some(Self {
            compositor: compositor.clone(),
            makers,
            devices: OnceLock::new(),
            place: Mutex::new(NOWHERE),
        })
    }

    fn devices(&self) -> (&ZwpVirtualKeyboardV1, &ZwlrVirtualPointerV1, u32) {
        let ((seat, keyboards, pointers), queue) = (&self.makers, &self.compositor.handle);
        let (keyboard, pointer, since) = self.devices.get_or_init(|| {
            let keyboard = keyboards.create_virtual_keyboard(seat, queue, ());
            // A failure shows in the next call, which finds no layout.
            let _ = lay_out(&keyboard, "");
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

/// The keys that carry a piece of text. Chromium takes text only from keys that have letters.
fn carriers() -> impl Iterator<Item = (String, u32)> {
    [("AD", 16), ("AC", 30)]
        .into_iter()
        .flat_map(|(row, first)| (0..9).map(move |at| (format!("{row}0{}", at + 1), first + at)))
}

/// Gives `keyboard` a US layout, with the characters of `text` on its [`carriers`].
fn lay_out(keyboard: &ZwpVirtualKeyboardV1, text: &str) -> Result<()> {
    let keys: String = carriers()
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

impl Device for Virtual {
    fn is_ready(&self) -> Result<bool> {
        let (.., age) = self.devices();
        self.compositor.sync(|_| u128::from(age) > PLUGGING_IN.as_millis())
    }

    fn screen(&self) -> Result<Rect> {
        self.compositor.bounds()
    }

    fn pointer(&self) -> Result<Point> {
        Ok(*lock(&self.place))
    }

    fn move_to(&self, point: Point, _: &Held) -> Result<()> {
        let screen = self.screen()?;
        let [x, y, width, height] =
            [point.x - screen.x, point.y - screen.y, screen.width, screen.height]
                .map(|length| length.max(0).cast_unsigned());
        *lock(&self.place) = point;
        self.point(|pointer, time| pointer.motion_absolute(time, x, y, width, height))
    }

    fn button(&self, button: Button, down: bool, _: &Held) -> Result<()> {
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

    fn key(&self, key: Key, down: bool, held: &Held) -> Result<()> {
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
        lay_out(keyboard, text)?;
        carriers().take(text.chars().count()).for_each(|(_, code)| {
            [1, 0].into_iter().for_each(|state| keyboard.key(time, code, state))
        });
        lay_out(keyboard, "")?;
        self.compositor.sync(|_| ())
    }

    fn has_modifier(&self) -> bool {
        false
    }
}

delegate_noop!(Told: ZwpVirtualKeyboardManagerV1);
delegate_noop!(Told: ZwpVirtualKeyboardV1);
delegate_noop!(Told: ZwlrVirtualPointerManagerV1);
delegate_noop!(Told: ZwlrVirtualPointerV1);
