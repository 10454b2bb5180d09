//! Gives each call to an app a deadline. A call to UI Automation cannot be cancelled, so it runs on a thread that can be
//! left behind.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use crate::{Error, Result, lock};

/// The calls that have passed their deadline, each with its app's process. A call's `Weak` dies as it returns.
#[derive(Default)]
pub(super) struct Deadlines(Mutex<Vec<(u32, Weak<()>)>>);

impl Deadlines {
    /// Runs `work` for the app `pid`, and fails as `Unresponsive` after `limit`.
    ///
    /// Until such a call returns, the app's later ones are refused at once. They would only queue behind it.
    pub(super) fn run<T: Send + 'static>(
        &self,
        pid: u32,
        limit: Duration,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut overdue = lock(&self.0);
        overdue.retain(|(_, call)| call.strong_count() > 0);
        if overdue.iter().any(|&(app, _)| app == pid) {
            return Err(Error::Refused(
                "the app has not answered an earlier request yet. Close any dialog that it shows, or wait".into(),
            ));
        }
        drop(overdue);
        let (running, (sender, receiver)) = (Arc::new(()), channel());
        let call = Arc::downgrade(&running);
        std::thread::Builder::new()
            .spawn(move || {
                let _running = running;
                // Nobody listens any more if the deadline has passed.
                let _ = sender.send(work());
            })
            .map_err(|error| Error::Failed(format!("no thread could be started: {error}")))?;
        receiver.recv_timeout(limit).unwrap_or_else(|error| match error {
            RecvTimeoutError::Timeout => {
                lock(&self.0).push((pid, call));
                Err(Error::Unresponsive)
            }
            RecvTimeoutError::Disconnected => {
                Err(Error::Failed("reading the app ended unexpectedly".into()))
            }
        })
    }
}
