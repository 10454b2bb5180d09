//! Pauses or ends a batch between two rows, where that leaves nothing half done.

use serde::Serialize;
use tokio::sync::watch;

/// Whether a batch is to go on with its next row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BatchState {
    /// It goes on.
    #[default]
    Running,
    /// It pauses once its row has ended.
    Pausing,
    /// It waits, and has let go of the desktop.
    Paused,
    /// It begins no further row, and ends with the script's steps under After.
    Stopping,
}

/// Pauses, resumes or ends a batch. Clones control the same one.
#[derive(Debug, Clone, Default)]
pub struct BatchControl(watch::Sender<BatchState>);

impl BatchControl {
    /// Has the batch wait before its next row.
    pub fn pause(&self) {
        self.change(&[BatchState::Running], BatchState::Pausing);
    }

    /// Takes back a pause.
    pub fn resume(&self) {
        self.change(&[BatchState::Pausing, BatchState::Paused], BatchState::Running);
    }

    /// Has the batch end before its next row.
    pub fn stop(&self) {
        self.0.send_replace(BatchState::Stopping);
    }

    /// The state now.
    pub fn state(&self) -> BatchState {
        *self.0.borrow()
    }

    /// Follows the state.
    pub fn subscribe(&self) -> watch::Receiver<BatchState> {
        self.0.subscribe()
    }

    /// Makes a pause that was asked for begin, and waits for its end.
    pub(super) async fn wait_out_pause(&self) {
        let mut states = self.subscribe();
        // The user may resume and pause again before this is woken.
        while self.change(&[BatchState::Pausing], BatchState::Paused) {
            let _ = states.wait_for(|&state| state != BatchState::Paused).await;
        }
    }

    fn change(&self, from: &[BatchState], to: BatchState) -> bool {
        self.0.send_if_modified(|state| {
            let applies = from.contains(state);
            if applies {
                *state = to;
            }
            applies
        })
    }
}
