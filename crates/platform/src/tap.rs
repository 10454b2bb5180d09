//! [`Listener`] for systems on which a thread taps the stream of input.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use deskhand_step::{Chord, Key, Modifier};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::hands::{Device, is_corner};
use crate::{Alarm, Error, Happening, Listener, Result, UserInput, Windows};

/// How often the pointer is looked at, and whether anybody still listens.
const GLANCE: Duration = Duration::from_millis(30);

/// What a tap is given. The system waits for a tap at every event, so it does nothing but report.
pub(crate) struct Wire {
    withheld: Vec<Chord>,
    /// Whether all input is wanted, and not just the withheld chords.
    pub wants_all: bool,
    heard: Sender<(Instant, UserInput)>,
    listening: std::sync::Weak<()>,
    /// Told once, when the tap works or cannot.
    pub started: Sender<Result<()>>,
}

impl Wire {
    pub(crate) fn is_wanted(&self) -> bool {
        self.listening.strong_count() > 0
    }

    pub(crate) fn report(&self, input: UserInput) {
        let _ = self.heard.send((Instant::now(), input));
    }

    /// Reports a key that went down, and says whether the apps must not get it.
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
        typed
            .or(chord.map(UserInput::Chord))
            .filter(|_| self.wants_all || is_withheld)
            .into_iter()
            .for_each(|input| self.report(input));
        is_withheld
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tapped<D, W> {
    /// Runs until the wire is no longer wanted.
    pub tap: fn(Wire),
    pub device: D,
    pub windows: W,
}

type Heard = (Arc<()>, Receiver<(Instant, UserInput)>);

fn start(tap: fn(Wire), withheld: &[Chord], wants_all: bool) -> Result<Heard> {
    let ((heard, hearing), (started, start), listening) = (channel(), channel(), Arc::new(()));
    let wire = Wire {
        withheld: withheld.into(),
        wants_all,
        heard,
        listening: Arc::downgrade(&listening),
        started,
    };
    std::thread::spawn(move || tap(wire));
    start.recv().map_err(|_| Error::Failed("listening to the keyboard broke down".into()))??;
    Ok((listening, hearing))
}

impl<D: Device + Clone + 'static, W: Windows + Clone + 'static> Listener for Tapped<D, W> {
    fn listen(&self, withheld: &Chord) -> Result<UnboundedReceiver<Happening>> {
        let (heard, system, (report, happenings)) = (
            start(self.tap, std::slice::from_ref(withheld), true)?,
            self.windows.clone(),
            unbounded_channel(),
        );
        std::thread::spawn(move || {
            let (_listening, heard) = heard;
            while !report.is_closed() {
                let (at, input) = match heard.recv_timeout(GLANCE) {
                    Err(RecvTimeoutError::Timeout) => continue,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Ok(news) => news,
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
                let _ = report.send(Happening { at, window: window.cloned(), input });
            }
        });
        Ok(happenings)
    }

    fn alarms(&self, chords: &[Chord]) -> Result<UnboundedReceiver<Alarm>> {
        let (heard, device, chords, (report, alarms)) = (
            start(self.tap, chords, false)?,
            self.device.clone(),
            chords.to_vec(),
            unbounded_channel(),
        );
        std::thread::spawn(move || {
            let ((_listening, heard), mut was_in_corner) = (heard, true);
            while !report.is_closed() {
                let alarm = match heard.recv_timeout(GLANCE) {
                    Ok((_, UserInput::Chord(pressed))) => {
                        chords.iter().position(|chord| chord.is_same_as(&pressed)).map(Alarm::Chord)
                    }
                    Err(RecvTimeoutError::Disconnected) => return,
                    _ => {
                        let is_in = device
                            .pointer()
                            .ok()
                            .zip(device.screen().ok())
                            .is_some_and(|(point, screen)| is_corner(point, screen));
                        (!std::mem::replace(&mut was_in_corner, is_in) && is_in)
                            .then_some(Alarm::Corner)
                    }
                };
                alarm.into_iter().for_each(|alarm| _ = report.send(alarm));
            }
        });
        Ok(alarms)
    }
}
