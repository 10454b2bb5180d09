//! The thread that owns a session, and does one job at a time.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::mpsc::sync_channel;
use std::thread::JoinHandle;

use deskhand_host::{Host, Options, Session, ToolSet};
use futures_util::FutureExt;
use tokio::sync::mpsc;

use crate::boundary::BROKE_DOWN;

/// A debug build's futures are large.
const STACK_BYTES: usize = 16 << 20;

pub(crate) struct Desk {
    pub host: Host,
    pub session: Session,
}

type Work<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;
type Job = Box<dyn for<'a> FnOnce(&'a Desk) -> Work<'a, ()> + Send>;

pub(crate) struct Worker {
    /// Only `drop` takes these.
    running: Option<(mpsc::UnboundedSender<Job>, JoinHandle<()>)>,
}

impl Desk {
    async fn open(sets: &[ToolSet]) -> Result<Self, deskhand_host::ConfigError> {
        let host = Host::load()?;
        // The program that calls is the user. Refusals still hold.
        let mut session = host
            .session(Options { sets, assume_yes: true, sees: true, ..Options::default() })
            .await?;
        session.toolbox = session.toolbox.clone().uncut();
        Ok(Self { host, session })
    }
}

impl Worker {
    pub(crate) fn start(sets: Vec<ToolSet>) -> Result<Self, String> {
        let ((jobs, mut waiting), (ready, readiness)) =
            (mpsc::unbounded_channel::<Job>(), sync_channel(1));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| error.to_string())?;
        let work = move || {
            runtime.block_on(async {
                let desk = Desk::open(&sets).await;
                let _ = ready.send(desk.as_ref().map(drop).map_err(ToString::to_string));
                let Ok(desk) = desk else { return };
                while let Some(job) = waiting.recv().await {
                    // The caller learns of a panic from the answer that never comes.
                    let _ = AssertUnwindSafe(job(&desk)).catch_unwind().await;
                }
                desk.session.close().await;
            });
        };
        let thread =
            std::thread::Builder::new().name("deskhand".into()).stack_size(STACK_BYTES).spawn(work);
        let worker = Self { running: Some((jobs, thread.map_err(|error| error.to_string())?)) };
        readiness.recv().map_err(|_| BROKE_DOWN)?.map(|()| worker)
    }

    pub(crate) fn run<T: Send + 'static>(
        &self,
        job: impl for<'a> FnOnce(&'a Desk) -> Work<'a, T> + Send + 'static,
    ) -> Result<T, String> {
        let (answer, answered) = sync_channel(1);
        let job: Job = Box::new(|desk| Box::pin(async move { drop(answer.send(job(desk).await)) }));
        let _ = self.running.as_ref().map(|(jobs, _)| jobs.send(job));
        answered.recv().map_err(|_| BROKE_DOWN.into())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_a_failure() {
        assert_eq!(
            crate::boundary::guarded::<()>(|| panic!("on purpose")),
            Err(super::BROKE_DOWN.into())
        );
    }
}
