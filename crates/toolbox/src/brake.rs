//! The user's way to stop all work at once: by the stop key, a corner of the screen or the watch page.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::{Code, Delivery, ToolError, lock};

/// For this long no call is taken, since a program that calls in a loop would go straight on.
const HOLD: Duration = Duration::from_secs(30);
/// For this long after a desktop step, a corner counts. At other times the pointer is the user's to throw about.
const HANDS_ON: Duration = Duration::from_secs(120);

/// A clone shares it.
#[derive(Clone, Default)]
pub struct Brake {
    pulled_at: watch::Sender<Option<Instant>>,
    operated_at: Arc<Mutex<Option<Instant>>>,
}

impl Brake {
    /// Stops the work.
    pub fn pull(&self) {
        self.pulled_at.send_replace(Some(Instant::now()));
    }

    /// Stops it only if it has to do with the desktop.
    pub fn pull_if_hands_on(&self) {
        if lock(&self.operated_at).is_some_and(|at| at.elapsed() < HANDS_ON) {
            self.pull();
        }
    }

    /// Notes that the desktop is being operated.
    pub fn note_hands_on(&self) {
        *lock(&self.operated_at) = Some(Instant::now());
    }

    /// Lets work go on at once, since the user has asked for more.
    pub fn release(&self) {
        self.pulled_at.send_replace(None);
        *lock(&self.operated_at) = None;
    }

    /// Returns once it is pulled.
    pub async fn pulled(&self) {
        let _ = self
            .pulled_at
            .subscribe()
            .wait_for(|at| at.is_some_and(|at| at.elapsed() < HOLD))
            .await;
    }

    /// Runs `work` until it is pulled.
    pub async fn or<T>(&self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        tokio::select! {
            biased;
            () = self.pulled() => {
                let why = format!("The user has stopped Deskhand, which takes no call for {} s. This one may have run in part. Ask the user before you go on.", HOLD.as_secs());
                Err(ToolError { delivery: Some(Delivery::DeliveryUncertain), ..ToolError::new(Code::Stopped, why) })
            }
            done = work => Ok(done),
        }
    }
}
