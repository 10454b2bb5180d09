//! The thread that owns the tools, and does one job at a time.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::mpsc::sync_channel;
use std::thread::JoinHandle;

use deskhand_config::{Config, RuntimeOptions, ToolRuntime, ToolSet};
use futures_util::FutureExt;
use tokio::sync::mpsc;

use crate::boundary::PANIC_MESSAGE;

/// The thread needs a large stack, since a debug build's futures are large.
const STACK_BYTES: usize = 16 << 20;

pub(crate) struct WorkerContext {
    pub config: Config,
    pub runtime: ToolRuntime,
}

type Work<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;
type Job = Box<dyn for<'a> FnOnce(&'a WorkerContext) -> Work<'a, ()> + Send>;

pub(crate) struct Worker {
    /// Always `Some` until `drop`, which closes the queue and joins the thread.
    running: Option<(mpsc::UnboundedSender<Job>, JoinHandle<()>)>,
}

impl WorkerContext {
    async fn open(sets: &[ToolSet]) -> Result<Self, deskhand_config::ConfigError> {
        let config = Config::load()?;
        // The calling program counts as the user, so its calls need no approval. Deny rules still apply.
        let mut runtime = config
            .start_tools(RuntimeOptions {
                sets,
                assume_yes: true,
                has_vision: true,
                ..RuntimeOptions::default()
            })
            .await?;
        runtime.toolbox = runtime.toolbox.clone().without_truncation();
        Ok(Self { config, runtime })
    }
}

impl Worker {
    pub(crate) fn start(sets: Vec<ToolSet>) -> Result<Self, String> {
        let ((jobs, mut waiting), (ready, readiness)) =
            (mpsc::unbounded_channel::<Job>(), sync_channel(1));
        let executor = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let executor = executor.map_err(|error| error.to_string())?;
        let work = move || {
            executor.block_on(async {
                let context = WorkerContext::open(&sets).await;
                let _ = ready.send(context.as_ref().map(drop).map_err(ToString::to_string));
                let Ok(context) = context else { return };
                while let Some(job) = waiting.recv().await {
                    // A panic drops the job's reply channel, which the caller sees as an error.
                    let _ = AssertUnwindSafe(job(&context)).catch_unwind().await;
                }
                context.runtime.close().await;
            });
        };
        let thread =
            std::thread::Builder::new().name("deskhand".into()).stack_size(STACK_BYTES).spawn(work);
        let worker = Self { running: Some((jobs, thread.map_err(|error| error.to_string())?)) };
        readiness.recv().map_err(|_| PANIC_MESSAGE)?.map(|()| worker)
    }

    pub(crate) fn run<T: Send + 'static>(
        &self,
        job: impl for<'a> FnOnce(&'a WorkerContext) -> Work<'a, T> + Send + 'static,
    ) -> Result<T, String> {
        let (answer, answered) = sync_channel(1);
        let job: Job =
            Box::new(|context| Box::pin(async move { drop(answer.send(job(context).await)) }));
        let _ = self.running.as_ref().map(|(jobs, _)| jobs.send(job));
        answered.recv().map_err(|_| PANIC_MESSAGE.into())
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
