//! Real input, through the XTEST extension.
//!
//! Input is sent while the server is grabbed, after a check of which window would get it. No other
//! program can move the pointer, the focus or a window in between.
//!
//! A character that the layout lacks is put on a spare key. An app looks up a key's
//! symbol when it reads the event, not when it was sent, so a borrowed key changes again only
//! after the app has answered a ping.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use deskhand_step::{Chord, Direction, Key, Modifier};
use tokio::time::Instant;
use x11rb::protocol::xkb::{ConnectionExt as _, Group};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, EventMask, GrabMode, GrabStatus,
    KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT, ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use xkeysym::Keysym;

use super::borrowed::BorrowedKeys;
use super::keymap::{self, KEYBOARD, Keymap, Stroke};
use super::user::UserInputTracker;
use super::{Display, UNPINGABLE_WAIT};
use crate::device_input::is_corner;
use crate::linux::input_method;
use crate::{Button, Error, Input, Point, PointerEvent, Result, WindowId, lock};

/// How many characters are sent before the app must catch up.
const BURST: usize = 48;
const READ_LIMIT: Duration = Duration::from_secs(10);
/// How long an app that answers no ping is waited for while it is busy.
const IDLE_LIMIT: Duration = Duration::from_secs(2);
/// How long an app that answers no ping is given to read one changed key.
const REMAP_WAIT: Duration = Duration::from_millis(10);
/// How long the modifiers of a paste are down before its key, with the server free. An editor built on Qt WebEngine
/// may paste twice if it has had no time to handle them.
const PASTE_LEAD: Duration = Duration::from_millis(80);

pub(crate) struct Xtest {
    display: Arc<Display>,
    to_undo: Mutex<Changes>,
    user: Mutex<UserInputTracker>,
    input_methods: input_method::InputMethods,
}

/// The changes to the pointer and the keyboard that must be undone.
#[derive(Default)]
struct Changes {
    buttons: Vec<u8>,
    keys: Vec<(Key, Stroke)>,
    /// Whether a borrowed key was pressed since the keys were last given back.
    has_borrowed: bool,
    typing: Option<Typing>,
    /// It stays off until the turn ends, since an app may pass keys to it long after they were sent.
    input_method: Option<input_method::Suspended>,
    has_input_lock: bool,
}

/// The keyboard as it was before the text that is being typed.
struct Typing {
    had_caps_lock: bool,
}

impl Xtest {
    pub(crate) fn new(display: Arc<Display>) -> Self {
        let (to_undo, user, input_methods) = Default::default();
        Self { display, to_undo, user, input_methods }
    }

    fn send(&self, kind: u8, detail: u8) -> Result<()> {
        self.display.x.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, x11rb::NONE, 0, 0, 0)?;
        Ok(())
    }

    /// Runs `send` if `is_safe` holds, and lets no other program act between the two.
    fn exclusively(
        &self,
        is_safe: impl FnOnce() -> Result<bool>,
        send: impl FnOnce() -> Result<Option<Point>>,
    ) -> Result<()> {
        self.display.x.grab_server()?;
        let sent =
            is_safe().and_then(|is_safe| if is_safe { send() } else { Err(Error::Interrupted) });
        self.display.x.ungrab_server()?.check()?;
        lock(&self.user).note_own_input(sent?);
        Ok(())
    }

    /// Sends the motion, and returns where it goes.
    fn motion(&self, point: Point) -> Result<Point> {
        let (x, y) = (point.x as i16, point.y as i16);
        // The pointer in a screen corner is the stop gesture for every Deskhand process, so stay one pixel away.
        let x = match is_corner(point, self.display.screen()?) {
            false => x,
            true if x > 0 => x - 1,
            true => 1,
        };
        let Display { x: server, root, .. } = &*self.display;
        server.xtest_fake_input(MOTION_NOTIFY_EVENT, 0, x11rb::CURRENT_TIME, *root, x, y, 0)?;
        Ok(Point { x: x.into(), y: y.into() })
    }

    fn pointer_event(&self, event: PointerEvent) -> Result<()> {
        let (button, down) = match event {
            PointerEvent::Down(button) => (button, true),
            PointerEvent::Up(button) => (button, false),
            PointerEvent::Wheel(direction) => {
                let number = match direction {
                    Direction::Up => 4,
                    Direction::Down => 5,
                    Direction::Left => 6,
                    Direction::Right => 7,
                };
                self.send(BUTTON_PRESS_EVENT, number)?;
                return self.send(BUTTON_RELEASE_EVENT, number);
            }
        };
        let number = match button {
            Button::Left => 1,
            Button::Middle => 2,
            Button::Right => 3,
        };
        self.display.released.store(if down { 0 } else { 0x80 << number }, Ordering::Relaxed);
        let mut to_undo = lock(&self.to_undo);
        to_undo.buttons.retain(|&held| held != number);
        to_undo.buttons.extend(down.then_some(number));
        self.send(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, number)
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

    /// Runs `send` if `window` has the keyboard and the user holds no modifier.
    fn send_keys(&self, window: WindowId, send: impl FnOnce() -> Result<()>) -> Result<()> {
        self.exclusively(
            || Ok(self.display.has_keyboard(window)? && !self.modifier_is_held()?),
            || send().map(|()| None),
        )
    }

    /// Sends keys that go down or come up, if `window` has the keyboard.
    fn send_strokes(
        &self,
        window: WindowId,
        mut strokes: impl Iterator<Item = (Stroke, bool)>,
        keymap: &Keymap,
    ) -> Result<()> {
        self.send_keys(window, || {
            strokes.try_for_each(|(stroke, down)| self.stroke(stroke, down, keymap))
        })
    }

    /// The server loads its test keyboard's layout at the first key after another keyboard was used,
    /// and would drop a key that was borrowed before that. So a key that does nothing goes first.
    fn select_test_keyboard(&self, window: WindowId, keymap: &Keymap) -> Result<()> {
        let strokes =
            keymap.spare.last().into_iter().flat_map(|&code| tap(Stroke { code, shifted: false }));
        self.send_strokes(window, strokes, keymap)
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

    /// Readies the keyboard for text, unless that has been done.
    async fn begin_typing(&self) -> Result<()> {
        if lock(&self.to_undo).typing.is_some() {
            return Ok(());
        }
        if let Some(suspended) = self.input_methods.suspend().await {
            lock(&self.to_undo).input_method.get_or_insert(suspended);
        }
        let had_caps_lock = keymap::state(&self.display)?.locked_mods.contains(ModMask::LOCK);
        lock(&self.to_undo).typing = Some(Typing { had_caps_lock });
        if had_caps_lock {
            self.set_caps_lock(false)?;
        }
        Ok(())
    }

    /// A stroke for each of `keys`, from `known` or on a borrowed key, until the spare keys run out.
    async fn plan(
        &self,
        window: WindowId,
        keys: &[Key],
        keymap: &Keymap,
        known: fn(&Keymap, Keysym) -> Option<Stroke>,
    ) -> Result<Vec<Stroke>> {
        let mut borrowed = BorrowedKeys::read(&self.display, keymap)?;
        let (mut strokes, mut remapped) = (Vec::new(), HashMap::<Keysym, Stroke>::new());
        for &key in keys {
            let symbol = keymap::symbol(key);
            let is_kept = |known: &Stroke| remapped.values().all(|new| new.code != known.code);
            let stroke = remapped.get(&symbol).copied().or(known(keymap, symbol).filter(is_kept));
            let stroke = match (stroke, borrowed.next_key(keymap, &strokes)) {
                (Some(stroke), _) => stroke,
                (None, Some(code)) => {
                    if remapped.is_empty() {
                        self.select_test_keyboard(window, keymap)?;
                    }
                    // Xlib loses a change of the layout that arrives while it reads the one before.
                    self.await_input_read(window, REMAP_WAIT).await?;
                    *remapped.entry(symbol).or_insert(borrowed.borrow(
                        &self.display,
                        code,
                        symbol,
                    )?)
                }
                (None, None) if strokes.is_empty() => return Err(no_spare_key(key)),
                (None, None) => break,
            };
            lock(&self.to_undo).has_borrowed |= borrowed.holds(stroke.code);
            strokes.push(stroke);
        }
        if !remapped.is_empty() {
            // An app recovers from a lost layout change when it handles the notification, but Tk looks keys up sooner.
            self.await_input_read(window, UNPINGABLE_WAIT).await?;
        }
        Ok(strokes)
    }

    async fn await_input_read(&self, window: WindowId, guess: Duration) -> Result<()> {
        let silent = self.display.ping(&[window.0 as u32], guess, READ_LIMIT).await?;
        if lock(&self.to_undo).has_borrowed {
            self.display.await_idle(window.0 as u32, IDLE_LIMIT).await?;
        }
        if silent.is_empty() { Ok(()) } else { Err(Error::Unresponsive) }
    }

    fn undo(&self, gives_keys_back: bool) -> Result<()> {
        let held: Vec<_> = lock(&self.to_undo).keys.iter().rev().map(|&(key, _)| key).collect();
        held.into_iter().try_for_each(|key| self.key(key, false))?;
        let buttons = std::mem::take(&mut lock(&self.to_undo).buttons);
        buttons.into_iter().try_for_each(|button| self.send(BUTTON_RELEASE_EVENT, button))?;
        if gives_keys_back {
            self.give_back_keys()?;
        }
        self.restore_keyboard()?;
        lock(&self.to_undo).input_method = None;
        lock(&self.user).forget_pointer();
        if std::mem::take(&mut lock(&self.to_undo).has_input_lock) {
            let Display { x, atoms, .. } = &*self.display;
            x.set_selection_owner(x11rb::NONE, atoms._DESKHAND_INPUT, x11rb::CURRENT_TIME)?;
        }
        self.display.sync()
    }

    /// Empties the borrowed keys, also those that a killed Deskhand left. If another holds the input
    /// lock, that one does so when it is done.
    fn give_back_keys(&self) -> Result<()> {
        let has_typed = {
            let mut changes = lock(&self.to_undo);
            std::mem::take(&mut changes.has_borrowed) || changes.has_input_lock
        };
        if has_typed && self.claim()? {
            BorrowedKeys::read(&self.display, &Keymap::read(&self.display)?)?
                .give_back(&self.display)?;
        }
        Ok(())
    }

    fn restore_keyboard(&self) -> Result<()> {
        let typing = lock(&self.to_undo).typing.take();
        if typing.as_ref().is_some_and(|typing| typing.had_caps_lock) {
            self.set_caps_lock(true)?;
        }
        self.display.sync()
    }
}

fn tap(stroke: Stroke) -> [(Stroke, bool); 2] {
    [(stroke, true), (stroke, false)]
}

fn no_spare_key(key: Key) -> Error {
    Error::Unavailable(format!("the keyboard layout lacks {key:?}, and has no spare key for it"))
}

#[async_trait]
impl Input for Xtest {
    /// The input lock is an X selection, which the server takes back from a client that dies.
    fn claim(&self) -> Result<bool> {
        let Display { x, root, atoms, .. } = &*self.display;
        let mut changes = lock(&self.to_undo);
        if !changes.has_input_lock {
            x.grab_server()?;
            changes.has_input_lock =
                x.get_selection_owner(atoms._DESKHAND_INPUT)?.reply()?.owner == x11rb::NONE;
            if changes.has_input_lock {
                x.set_selection_owner(*root, atoms._DESKHAND_INPUT, x11rb::CURRENT_TIME)?;
            }
            x.ungrab_server()?.check()?;
        }
        Ok(changes.has_input_lock)
    }

    fn pointer(&self) -> Result<Point> {
        let pointer = self.display.x.query_pointer(self.display.root)?.reply()?;
        Ok(Point { x: pointer.root_x.into(), y: pointer.root_y.into() })
    }

    fn last_user_input(&self) -> Result<Option<Instant>> {
        let changes = lock(&self.to_undo);
        let we_hold_some = !changes.buttons.is_empty() || !changes.keys.is_empty();
        lock(&self.user).last_input(&self.display, we_hold_some)
    }

    fn modifier_is_held(&self) -> Result<bool> {
        let we_hold_one =
            lock(&self.to_undo).keys.iter().any(|(key, _)| matches!(key, Key::Modifier(_)));
        Ok(!we_hold_one && keymap::state(&self.display)?.base_mods != ModMask::default())
    }

    /// The only way to learn of another program's grab is to try one.
    fn is_captured(&self) -> Result<bool> {
        let (Display { x, root, .. }, mode, none) = (&*self.display, GrabMode::ASYNC, x11rb::NONE);
        let grab = x.grab_pointer(
            false,
            *root,
            EventMask::NO_EVENT,
            mode,
            mode,
            none,
            none,
            x11rb::CURRENT_TIME,
        )?;
        x.ungrab_pointer(x11rb::CURRENT_TIME)?;
        Ok(grab.reply()?.status == GrabStatus::ALREADY_GRABBED)
    }

    fn move_to(&self, point: Point) -> Result<()> {
        let place = self.motion(point)?;
        self.display.sync()?;
        lock(&self.user).note_own_input(Some(place));
        Ok(())
    }

    fn point(&self, window: Option<WindowId>, point: Point, events: &[PointerEvent]) -> Result<()> {
        self.exclusively(
            || window.map_or(Ok(true), |id| Ok(self.display.windows_at(point)?.contains(&id))),
            || {
                let place = self.motion(point)?;
                events.iter().try_for_each(|&event| self.pointer_event(event))?;
                Ok(Some(place))
            },
        )
    }

    /// While a window manager handles a press, the server holds back later pointer events, and then
    /// delivers them at the pointer's position by that time.
    async fn await_click(&self) -> Result<bool> {
        if !self.display.await_click(READ_LIMIT).await? {
            return Err(Error::Unresponsive);
        }
        let place = self.pointer()?;
        Ok(!lock(&self.user).has_moved(place))
    }

    fn key(&self, key: Key, down: bool) -> Result<()> {
        let keymap = Keymap::read(&self.display)?;
        let symbol = keymap::symbol(key);
        let held = lock(&self.to_undo).keys.extract_if(.., |(held, _)| *held == key).last();
        let stroke = match held.map(|(_, stroke)| stroke).or(keymap.shortcut(symbol)) {
            Some(stroke) => stroke,
            None => {
                let mut borrowed = BorrowedKeys::read(&self.display, &keymap)?;
                let held: Vec<_> = lock(&self.to_undo).keys.iter().map(|&(_, held)| held).collect();
                let code = borrowed.next_key(&keymap, &held).ok_or_else(|| no_spare_key(key))?;
                lock(&self.to_undo).has_borrowed = true;
                borrowed.borrow(&self.display, code, symbol)?
            }
        };
        lock(&self.to_undo).keys.extend(down.then_some((key, stroke)));
        self.stroke(stroke, down, &keymap)?;
        self.display.sync()?;
        lock(&self.user).note_own_input(None);
        Ok(())
    }

    async fn chord(&self, window: WindowId, chord: &Chord) -> Result<()> {
        let (keymap, keys) = (Keymap::read(&self.display)?, chord.keys());
        let strokes = self.plan(window, &keys, &keymap, Keymap::shortcut).await?;
        if strokes.len() < keys.len() {
            return Err(no_spare_key(chord.key));
        }
        let (down, up) = (strokes.iter(), strokes.iter().rev());
        let strokes = down.map(|&key| (key, true)).chain(up.map(|&key| (key, false)));
        let early = if chord.key == Key::Char('v') { chord.modifiers.as_slice() } else { &[] };
        let hold = |down| early.iter().try_for_each(|&key| self.key(Key::Modifier(key), down));
        if !early.is_empty() {
            self.send_keys(window, || hold(true))?;
            tokio::time::sleep(PASTE_LEAD).await;
        }
        let sent = self.send_strokes(window, strokes, &keymap);
        hold(false).and(sent)?;
        if lock(&self.to_undo).has_borrowed {
            // The shortcut has been sent, whether or not the app is still there to answer.
            let _ = self.await_input_read(window, UNPINGABLE_WAIT).await;
        }
        Ok(())
    }

    fn can_type(&self, _: &str) -> bool {
        true
    }

    async fn type_some(&self, window: WindowId, text: &str) -> Result<usize> {
        self.begin_typing().await?;
        let keymap = Keymap::read(&self.display)?;
        let keys: Vec<_> = text.chars().take(BURST).map(Key::Char).collect();
        let strokes = self.plan(window, &keys, &keymap, Keymap::typing).await?;
        self.send_strokes(window, strokes.iter().copied().flat_map(tap), &keymap)?;
        self.await_input_read(window, UNPINGABLE_WAIT).await?;
        Ok(text.chars().take(strokes.len()).map(char::len_utf8).sum())
    }

    fn end_typing(&self) {
        // This fails only when the display has gone, and nothing is left to put back then.
        let _ = self.restore_keyboard();
    }

    fn release_all(&self) {
        // This fails only when the display has gone, and nothing is held on it then.
        let _ = self.undo(true);
    }

    fn unlock(&self) {
        let _ = self.undo(false);
    }
}
