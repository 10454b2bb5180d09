//! Listens for the stop key, and for the pointer reaching a corner of the screen.

use deskhand_platform::HotkeyEvent;
use deskhand_step::Chord;
use deskhand_toolbox::StopSignal;
use tokio_util::task::AbortOnDropHandle;

use crate::Config;

impl Config {
    /// The shortcut that stops all work.
    pub fn stop_key(&self) -> Chord {
        self.settings.gui.stop_key()
    }

    /// Raises the stop signal on the stop key or corner, until the returned handle is dropped.
    pub fn listen_for_stop_key(
        &self,
        stop_signal: StopSignal,
    ) -> Result<AbortOnDropHandle<()>, String> {
        let (key, in_corner) = (self.settings.gui.stop_key(), self.settings.gui.stops_in_corner());
        let hotkeys = deskhand_platform::connect()
            .and_then(|platform| platform.listener.hotkeys(std::slice::from_ref(&key)));
        let mut hotkeys = hotkeys.map_err(|why| {
            format!(
                "The stop key {key} cannot be heard: {why}. Ctrl+C in this terminal stops Deskhand."
            )
        })?;
        Ok(AbortOnDropHandle::new(tokio::spawn(async move {
            while let Some(event) = hotkeys.recv().await {
                match event {
                    HotkeyEvent::Chord(_) => stop_signal.trigger(),
                    HotkeyEvent::Corner if in_corner => stop_signal.trigger_if_desktop_active(),
                    HotkeyEvent::Corner => {}
                }
            }
        })))
    }
}

/// Returns a future that completes when the stop key is pressed on the user's desktop. It serves a process
/// whose work runs on a private desktop, where the key does not arrive.
pub fn stop_key_pressed() -> Result<impl Future<Output = ()>, String> {
    let stop_signal = StopSignal::default();
    let listener =
        Config::load().map_err(|error| error.0)?.listen_for_stop_key(stop_signal.clone())?;
    Ok(async move {
        stop_signal.triggered().await;
        drop(listener);
    })
}
