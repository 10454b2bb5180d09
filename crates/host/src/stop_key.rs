//! Hearing the stop key, and a corner of the screen.

use deskhand_platform::Alarm;
use deskhand_toolbox::Brake;
use tokio_util::task::AbortOnDropHandle;

use crate::Host;

impl Host {
    /// Pulls `brake` for the user until the result is dropped, or says why it cannot.
    pub(crate) fn hear_stop_key(&self, brake: Brake) -> Result<AbortOnDropHandle<()>, String> {
        let (key, in_corner) = (self.settings.gui.stop_key(), self.settings.gui.stops_in_corner());
        let alarms = deskhand_platform::connect()
            .and_then(|platform| platform.listener.alarms(std::slice::from_ref(&key)));
        let mut alarms = alarms.map_err(|why| {
            format!(
                "The stop key {key} cannot be heard: {why}. Ctrl+C in this terminal stops Deskhand."
            )
        })?;
        Ok(AbortOnDropHandle::new(tokio::spawn(async move {
            while let Some(alarm) = alarms.recv().await {
                match alarm {
                    Alarm::Chord(_) => brake.pull(),
                    Alarm::Corner if in_corner => brake.pull_if_hands_on(),
                    Alarm::Corner => {}
                }
            }
        })))
    }
}

/// For a process whose work is on a private desktop: the stop key on the user's own, or why it cannot be heard.
pub fn stop_key() -> Result<impl Future<Output = ()>, String> {
    let brake = Brake::default();
    let hearing = Host::load().map_err(|error| error.0)?.hear_stop_key(brake.clone())?;
    Ok(async move {
        brake.pulled().await;
        drop(hearing);
    })
}
