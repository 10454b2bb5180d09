//! [`Input`] for systems that only send events. What is held, and whose turn it is, is kept here.

use std::fs::File;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use deskhand_step::{Direction, Key, NamedKey};

use crate::{Button, Error, Input, Point, Rect, Result, WindowId, lock};

/// How many characters are sent at once. The stop key is heard in between.
const BURST: usize = 16;
const BETWEEN_BURSTS: Duration = Duration::from_millis(15);
const HELD_LIMIT: Duration = Duration::from_secs(10);

/// What is down as an event is sent. Some systems want to be told each time.
#[derive(Default)]
pub(crate) struct Held {
    pub keys: Vec<Key>,
    pub buttons: Vec<Button>,
}

pub(crate) trait Device: Send + Sync {
    /// Whether input can be sent yet. An error says why it never will.
    fn is_ready(&self) -> Result<bool>;
    fn screen(&self) -> Result<Rect>;
    fn pointer(&self) -> Result<Point>;
    fn move_to(&self, point: Point, held: &Held) -> Result<()>;
    fn button(&self, button: Button, down: bool, held: &Held) -> Result<()>;
    fn wheel(&self, direction: Direction) -> Result<()>;
    fn key(&self, key: Key, down: bool, held: &Held) -> Result<()>;
    fn carries(&self, _text: &str) -> bool {
        true
    }
    /// Types a few characters, none of them a control character.
    fn text(&self, window: WindowId, text: &str) -> Result<()>;
    /// Whether any modifier is down, by whomever.
    fn has_modifier(&self) -> bool;
    /// Puts back whatever typing has changed.
    fn restore(&self) {}
}

pub(crate) struct Hands<D> {
    device: D,
    held: Mutex<Held>,
    /// A locked file, which the system unlocks if this process dies.
    turn: Mutex<Option<File>>,
}

impl<D: Device> Hands<D> {
    pub(crate) fn new(device: D) -> Self {
        Self { device, held: Mutex::default(), turn: Mutex::default() }
    }

    async fn await_free_modifiers(&self) -> Result<()> {
        let start = Instant::now();
        while self.modifier_is_held()? {
            if start.elapsed() > HELD_LIMIT {
                return Err(Error::Failed(
                    "someone holds Ctrl, Shift or Alt, so the text was typed only in part".into(),
                ));
            }
            tokio::time::sleep(BETWEEN_BURSTS).await;
        }
        Ok(())
    }
}

pub(crate) fn is_corner(point: Point, screen: Rect) -> bool {
    (point.x <= screen.x || point.x >= screen.right() - 1)
        && (point.y <= screen.y || point.y >= screen.bottom() - 1)
}

#[async_trait]
impl<D: Device> Input for Hands<D> {
    fn claim(&self) -> Result<bool> {
        let mut turn = lock(&self.turn);
        if self.device.is_ready()? && turn.is_none() {
            let file = File::create(crate::state_file("input.lock")).map_err(|error| {
                Error::Failed(format!("the turn at the keyboard cannot be taken: {error}"))
            })?;
            *turn = file.try_lock().is_ok().then_some(file);
        }
        Ok(turn.is_some())
    }

    fn pointer(&self) -> Result<Point> {
        self.device.pointer()
    }

    fn move_to(&self, mut point: Point) -> Result<()> {
        let screen = self.device.screen()?;
        // A corner would stop every Deskhand.
        if is_corner(point, screen) {
            point.x += if point.x > screen.x { -1 } else { 1 };
        }
        self.device.move_to(point, &lock(&self.held))
    }

    fn button(&self, button: Button, down: bool) -> Result<()> {
        let mut held = lock(&self.held);
        held.buttons.retain(|&other| other != button);
        held.buttons.extend(down.then_some(button));
        self.device.button(button, down, &held)
    }

    fn wheel(&self, direction: Direction) -> Result<()> {
        self.device.wheel(direction)
    }

    fn key(&self, key: Key, down: bool) -> Result<()> {
        let key =
            if let Key::Modifier(modifier) = key { Key::Modifier(modifier.here()) } else { key };
        let mut held = lock(&self.held);
        held.keys.retain(|&other| other != key);
        held.keys.extend(down.then_some(key));
        self.device.key(key, down, &held)
    }

    fn modifier_is_held(&self) -> Result<bool> {
        Ok(!lock(&self.held).keys.iter().any(|key| matches!(key, Key::Modifier(_)))
            && self.device.has_modifier())
    }

    fn carries(&self, text: &str) -> bool {
        self.device.carries(text)
    }

    async fn type_text(
        &self,
        window: WindowId,
        mut text: &str,
        pace: Option<Duration>,
    ) -> Result<()> {
        while let Some(first) = text.chars().next() {
            self.await_free_modifiers().await?;
            let plain: usize = text
                .chars()
                .take(if pace.is_some() { 1 } else { BURST })
                .take_while(|c| !c.is_control())
                .map(char::len_utf8)
                .sum();
            match first {
                '\n' | '\t' => [true, false].into_iter().try_for_each(|down| {
                    self.key(
                        Key::Named(if first == '\n' { NamedKey::Enter } else { NamedKey::Tab }),
                        down,
                    )
                })?,
                _ if plain > 0 => self.device.text(window, &text[..plain])?,
                _ => {}
            }
            text = &text[plain.max(first.len_utf8())..];
            tokio::time::sleep(pace.unwrap_or(BETWEEN_BURSTS)).await;
        }
        Ok(())
    }

    fn release_all(&self) {
        let (keys, buttons) = {
            let held = lock(&self.held);
            (held.keys.clone(), held.buttons.clone())
        };
        // These fail only when the desktop has gone or is locked, and nothing stays held then.
        keys.into_iter().rev().for_each(|key| _ = self.key(key, false));
        buttons.into_iter().for_each(|button| _ = self.button(button, false));
        self.device.restore();
        *lock(&self.turn) = None;
    }
}
