//! Real input, through the XTEST extension.
//!
//! A character that the layout lacks is put on a spare key for a moment. An app looks up a key's
//! symbol when it reads the event, not when it was sent, so a borrowed key changes again only
//! after the app has answered a ping.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use deskhand_step::{Direction, Key, Modifier};
use x11rb::protocol::xkb::{ConnectionExt as _, Group};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, KEY_PRESS_EVENT, KEY_RELEASE_EVENT,
    KeyButMask, Keycode, MOTION_NOTIFY_EVENT, ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use xkeysym::Keysym;

use super::keymap::{self, KEYBOARD, Keymap, Stroke};
use super::{Display, UNPINGABLE_WAIT};
use crate::linux::lock;
use crate::{Button, Error, Input, Point, Result, WindowId};

/// How many characters are sent before the app must catch up.
const BURST: usize = 48;
const READ_LIMIT: Duration = Duration::from_secs(10);
/// How long an app that answers no ping is given to read one changed key.
const REMAPPING: Duration = Duration::from_millis(10);

pub(crate) struct Xtest {
    display: Arc<Display>,
    to_undo: Mutex<Changes>,
}

/// What we have done to the pointer and keyboard.
#[derive(Default)]
struct Changes {
    buttons: Vec<u8>,
    keys: Vec<(Key, Stroke)>,
    borrowed: HashSet<Keycode>,
    caps_lock: bool,
    has_turn: bool,
}

impl Xtest {
    pub(crate) fn new(display: Arc<Display>) -> Self {
        Self { display, to_undo: Mutex::default() }
    }

    fn send(&self, kind: u8, detail: u8) -> Result<()> {
        self.display.x.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, x11rb::NONE, 0, 0, 0)?;
        Ok(())
    }

    fn stroke(&self, stroke: Stroke, down: bool, keymap: &Keymap) -> Result<()> {
        let shift = keymap
            .typing(keymap::symbol(Key::Modifier(Modifier::Shift)))
            .filter(|_| stroke.shifted);
        let mut codes: Vec<_> = shift.iter().chain([&stroke]).map(|stroke| stroke.code).collect();
        if !down {
            codes.reverse();
        }
        codes.into_iter().try_for_each(|code| {
            self.send(if down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT }, code)
        })
    }

    fn borrow(&self, code: Keycode, symbol: Keysym) -> Result<Stroke> {
        lock(&self.to_undo).borrowed.insert(code);
        // Given one symbol, the server would make the key's plain level its lower case.
        self.display.x.change_keyboard_mapping(1, code, 2, &[symbol.raw(); 2])?;
        Ok(Stroke { code, shifted: false })
    }

    fn set_caps_lock(&self, on: bool) -> Result<()> {
        let none = ModMask::default();
        let locks = if on { ModMask::LOCK } else { none };
        self.display.x.xkb_latch_lock_state(
            KEYBOARD,
            ModMask::LOCK,
            locks,
            false,
            Group::M1,
            none,
            false,
            0,
        )?;
        Ok(())
    }

    /// Takes from `text` as much as one burst holds, and finds or borrows a key for each character.
    async fn plan(
        &self,
        window: WindowId,
        text: &mut &str,
        burst: usize,
        keymap: &Keymap,
    ) -> Result<Vec<Stroke>> {
        let mut spare = keymap.spare.iter();
        let mut borrowed = HashMap::new();
        let mut strokes = Vec::new();
        for c in text.chars().take(burst) {
            let symbol = keymap::symbol(Key::Char(c));
            strokes.push(match keymap.typing(symbol).or_else(|| borrowed.get(&symbol).copied()) {
                Some(stroke) => stroke,
                None => match spare.next() {
                    Some(&code) => {
                        // Xlib loses a change of the layout that arrives while it reads the one before.
                        self.await_reading(window, REMAPPING).await?;
                        *borrowed.entry(symbol).or_insert(self.borrow(code, symbol)?)
                    }
                    None if strokes.is_empty() => return Err(no_spare_key(Key::Char(c))),
                    None => break,
                },
            });
            *text = &text[c.len_utf8()..];
        }
        if borrowed.len() > 1 {
            // A lost change is made good once the app handles its notice, but Tk looks keys up sooner.
            self.await_reading(window, UNPINGABLE_WAIT).await?;
        }
        Ok(strokes)
    }

    async fn await_reading(&self, window: WindowId, guess: Duration) -> Result<()> {
        let silent = self.display.ping(&[window.0 as u32], guess, READ_LIMIT).await?;
        if silent.is_empty() { Ok(()) } else { Err(Error::Unresponsive) }
    }

    fn undo(&self) -> Result<()> {
        let held: Vec<_> = lock(&self.to_undo).keys.iter().rev().map(|&(key, _)| key).collect();
        held.into_iter().try_for_each(|key| self.key(key, false))?;
        let buttons = std::mem::take(&mut lock(&self.to_undo).buttons);
        buttons.into_iter().try_for_each(|button| self.send(BUTTON_RELEASE_EVENT, button))?;
        self.restore_keyboard()?;
        if std::mem::take(&mut lock(&self.to_undo).has_turn) {
            let Display { x, atoms, .. } = &*self.display;
            x.set_selection_owner(x11rb::NONE, atoms._DESKHAND_INPUT, x11rb::CURRENT_TIME)?;
        }
        self.display.sync()
    }

    fn restore_keyboard(&self) -> Result<()> {
        let mut changes = lock(&self.to_undo);
        for code in changes.borrowed.drain() {
            self.display.x.change_keyboard_mapping(1, code, 2, &[0; 2])?;
        }
        if std::mem::take(&mut changes.caps_lock) {
            self.set_caps_lock(true)?;
        }
        self.display.sync()
    }
}

fn no_spare_key(key: Key) -> Error {
    Error::Unavailable(format!(
        "the keyboard layout lacks {key:?}, and has no spare key for it; use `set`"
    ))
}

#[async_trait]
impl Input for Xtest {
    /// The turn is an X selection, which the server takes back from a client that dies.
    fn claim(&self) -> Result<bool> {
        let Display { x, root, atoms, .. } = &*self.display;
        let mut changes = lock(&self.to_undo);
        if !changes.has_turn {
            x.grab_server()?;
            changes.has_turn =
                x.get_selection_owner(atoms._DESKHAND_INPUT)?.reply()?.owner == x11rb::NONE;
            if changes.has_turn {
                x.set_selection_owner(*root, atoms._DESKHAND_INPUT, x11rb::CURRENT_TIME)?;
            }
            x.ungrab_server()?.check()?;
        }
        Ok(changes.has_turn)
    }
    fn pointer(&self) -> Result<Point> {
        let pointer = self.display.x.query_pointer(self.display.root)?.reply()?;
        Ok(Point { x: pointer.root_x.into(), y: pointer.root_y.into() })
    }

    fn move_to(&self, point: Point) -> Result<()> {
        let (x, y) = (point.x as i16, point.y as i16);
        // A corner would stop every Deskhand.
        let x = if !self.display.is_corner(x, y) {
            x
        } else if x > 0 {
            x - 1
        } else {
            1
        };
        let root = self.display.root;
        Ok(self
            .display
            .x
            .xtest_fake_input(MOTION_NOTIFY_EVENT, 0, x11rb::CURRENT_TIME, root, x, y, 0)?
            .check()?)
    }

    fn button(&self, button: Button, down: bool) -> Result<()> {
        let (number, mask) = match button {
            Button::Left => (1, KeyButMask::BUTTON1),
            Button::Middle => (2, KeyButMask::BUTTON2),
            Button::Right => (3, KeyButMask::BUTTON3),
        };
        self.display.released.store(if down { 0 } else { mask.into() }, Ordering::Relaxed);
        let mut to_undo = lock(&self.to_undo);
        to_undo.buttons.retain(|&held| held != number);
        to_undo.buttons.extend(down.then_some(number));
        self.send(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, number)?;
        self.display.sync()
    }

    fn wheel(&self, direction: Direction) -> Result<()> {
        let number = match direction {
            Direction::Up => 4,
            Direction::Down => 5,
            Direction::Left => 6,
            Direction::Right => 7,
        };
        self.send(BUTTON_PRESS_EVENT, number)?;
        self.send(BUTTON_RELEASE_EVENT, number)?;
        self.display.sync()
    }

    fn key(&self, key: Key, down: bool) -> Result<()> {
        let keymap = Keymap::read(&self.display)?;
        let symbol = keymap::symbol(key);
        let held = lock(&self.to_undo).keys.extract_if(.., |(held, _)| *held == key).last();
        let stroke = match held.map(|(_, stroke)| stroke).or(keymap.shortcut(symbol)) {
            Some(stroke) => stroke,
            None => self.borrow(*keymap.spare.first().ok_or_else(|| no_spare_key(key))?, symbol)?,
        };
        lock(&self.to_undo).keys.extend(down.then_some((key, stroke)));
        self.stroke(stroke, down, &keymap)?;
        self.display.sync()
    }

    fn modifier_is_held(&self) -> Result<bool> {
        let we_hold_one =
            lock(&self.to_undo).keys.iter().any(|(key, _)| matches!(key, Key::Modifier(_)));
        Ok(!we_hold_one && keymap::state(&self.display)?.base_mods != ModMask::default())
    }

    fn carries(&self, _: &str) -> bool {
        true
    }

    async fn type_text(
        &self,
        window: WindowId,
        mut text: &str,
        pace: Option<Duration>,
    ) -> Result<()> {
        let keymap = Keymap::read(&self.display)?;
        if keymap::state(&self.display)?.locked_mods.contains(ModMask::LOCK) {
            lock(&self.to_undo).caps_lock = true;
            self.set_caps_lock(false)?;
        }
        let mut is_free = std::time::Instant::now();
        while !text.is_empty() {
            // The user may be on the way to the stop key, and would turn our letters into shortcuts.
            while self.modifier_is_held()? {
                if is_free.elapsed() > READ_LIMIT {
                    return Err(Error::Failed(
                        "someone holds Ctrl, Shift or Alt, so the text was typed only in part"
                            .into(),
                    ));
                }
                tokio::time::sleep(REMAPPING).await;
            }
            is_free = std::time::Instant::now();
            for stroke in self
                .plan(window, &mut text, if pace.is_some() { 1 } else { BURST }, &keymap)
                .await?
            {
                self.stroke(stroke, true, &keymap)?;
                self.stroke(stroke, false, &keymap)?;
                if let Some(pace) = pace {
                    self.display.sync()?;
                    tokio::time::sleep(pace).await;
                }
            }
            self.await_reading(window, UNPINGABLE_WAIT.saturating_sub(pace.unwrap_or_default()))
                .await?;
        }
        self.restore_keyboard()
    }

    fn release_all(&self) {
        // This fails only when the display has gone, and nothing is held on it then.
        let _ = self.undo();
    }
}
