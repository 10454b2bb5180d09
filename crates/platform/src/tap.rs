//! Implements [`Listener`] for Windows and macOS, where a thread intercepts input with a hook or an event tap.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use deskhand_step::{Chord, Key, Modifier};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::device_input::{Device, is_corner};
use crate::{Error, HotkeyEvent, InputEvent, Listener, Result, UserInput, Windows};

/// How often to check the pointer's position, and whether the receiver has been dropped.
const POLL_INTERVAL: Duration = Duration::from_millis(30);

/// A tap thread's settings and channels. The system waits for the tap at every event, so the tap only forwards events.
pub(crate) struct TapContext {
    withheld: Vec<Chord>,
    /// Whether all input is wanted, and not just the withheld chords.
    pub wants_all: bool,
    events: Sender<(Instant, UserInput)>,
    listening: std::sync::Weak<()>,
    /// Receives one message, which says whether the tap was installed.
    pub started: Sender<Result<()>>,
}

impl TapContext {
    pub(crate) fn has_listener(&self) -> bool {
        self.listening.strong_count() > 0
    }

    pub(crate) fn report(&self, input: UserInput) {
        let _ = self.events.send((Instant::now(), input));
    }

    /// Reports a key press, and returns whether it must be withheld from the apps.
    pub(crate) fn report_key(
        &self,
        modifiers: Vec<Modifier>,
        key: Option<Key>,
        character: Option<char>,
    ) -> bool {
        let is_typing = modifiers.iter().all(|&modifier| modifier == Modifier::Shift);
        let chord = key.map(|key| Chord { modifiers, key });
        let is_withheld = chord
            .as_ref()
            .is_some_and(|chord| self.withheld.iter().any(|withheld| withheld.is_same_as(chord)));
        let typed = character
            .filter(|c| is_typing && !is_withheld && !c.is_control())
            .map(UserInput::Character);
        if let Some(input) = typed.or(chord.map(UserInput::Chord))
            && (self.wants_all || is_withheld)
        {
            self.report(input);
        }
        is_withheld
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TapListener<D, W> {
    /// The OS's tap loop, which runs until [`TapContext::has_listener`] is false.
    pub tap: fn(TapContext),
    pub device: D,
    pub windows: W,
}

type RunningTap = (Arc<()>, Receiver<(Instant, UserInput)>);

fn start(tap: fn(TapContext), withheld: &[Chord], wants_all: bool) -> Result<RunningTap> {
    let ((events, receiver), (started, start), listening) = (channel(), channel(), Arc::new(()));
    let context = TapContext {
        withheld: withheld.into(),
        wants_all,
        events,
        listening: Arc::downgrade(&listening),
        started,
    };
    std::thread::spawn(move || tap(context));
    start.recv().map_err(|_| Error::Failed("listening to the keyboard broke down".into()))??;
    Ok((listening, receiver))
}

impl<D: Device + Clone + 'static, W: Windows + Clone + 'static> Listener for TapListener<D, W> {
    fn listen(&self, withheld: &Chord) -> Result<UnboundedReceiver<InputEvent>> {
        let (listening, events) = start(self.tap, std::slice::from_ref(withheld), true)?;
        let (report, input_events) = unbounded_channel();
        let system = self.windows.clone();
        std::thread::spawn(move || {
            let _listening = listening;
            while !report.is_closed() {
                let (at, input) = match events.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => continue,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Ok(event) => event,
                };
                let windows = system.list().unwrap_or_default();
                let window = match input {
                    UserInput::Press(_, point, _)
                    | UserInput::Release(_, point)
                    | UserInput::Wheel(_, point) => system.at(point, &windows).ok().flatten(),
                    UserInput::Character(_) | UserInput::Chord(_) => {
                        windows.iter().find(|window| window.active)
                    }
                };
                let _ = report.send(InputEvent {
                    at,
                    window: window.cloned(),
                    covered: Vec::new(),
                    input,
                });
            }
        });
        Ok(input_events)
    }

    fn hotkeys(&self, chords: &[Chord]) -> Result<UnboundedReceiver<HotkeyEvent>> {
        let (listening, events) = start(self.tap, chords, false)?;
        let (report, hotkeys) = unbounded_channel();
        let (device, chords) = (self.device.clone(), chords.to_vec());
        std::thread::spawn(move || {
            let _listening = listening;
            let mut was_in_corner = true;
            while !report.is_closed() {
                let hotkey = match events.recv_timeout(POLL_INTERVAL) {
                    Ok((_, UserInput::Chord(pressed))) => chords
                        .iter()
                        .position(|chord| chord.is_same_as(&pressed))
                        .map(HotkeyEvent::Chord),
                    Err(RecvTimeoutError::Disconnected) => return,
                    _ => {
                        let is_in = device
                            .pointer()
                            .ok()
                            .zip(device.screen().ok())
                            .is_some_and(|(point, screen)| is_corner(point, screen));
                        (!std::mem::replace(&mut was_in_corner, is_in) && is_in)
                            .then_some(HotkeyEvent::Corner)
                    }
                };
                if let Some(hotkey) = hotkey {
                    let _ = report.send(hotkey);
                }
            }
        });
        Ok(hotkeys)
    }
}
