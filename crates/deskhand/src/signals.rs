//! Ctrl+C, and the other ways of being told to stop.

use std::io;

use tokio::sync::watch;

use crate::{Exit, Fatal};

/// The request to stop. Work ends by being dropped, which is what cleans up after it.
pub struct Stop(watch::Sender<bool>);

impl Stop {
    /// Takes over the signals that would otherwise end the process on the spot.
    pub fn listen() -> Result<Self, Fatal> {
        let signal = any_signal()
            .map_err(|error| Fatal(Exit::Failed, format!("Cannot listen for Ctrl+C: {error}.")))?;
        let stop = Self(watch::Sender::new(false));
        stop.also_on(signal);
        Ok(stop)
    }

    pub fn also_on(&self, cause: impl Future<Output = ()> + Send + 'static) {
        let raise = self.0.clone();
        tokio::spawn(async move {
            cause.await;
            raise.send_replace(true);
        });
    }

    pub async fn requested(&self) {
        let _ = self.0.subscribe().wait_for(|&raised| raised).await;
    }

    pub fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    /// Runs `work`, unless the request comes first.
    pub async fn or<T>(&self, work: impl Future<Output = Result<T, Fatal>>) -> Result<T, Fatal> {
        tokio::select! {
            done = work => done,
            () = self.requested() => Err(Fatal(Exit::Stopped, "Stopped.".into())),
        }
    }
}

#[cfg(unix)]
fn any_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(windows)]
fn any_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut halt, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = halt.recv() => {}
            _ = close.recv() => {}
        }
    })
}
