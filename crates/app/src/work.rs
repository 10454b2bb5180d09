//! Runs an area's work with the tools, behind the gate, and with its questions in the window.

use deskhand_config::{Config, RuntimeOptions, ToolRuntime, ToolSet, WatchMode};
use deskhand_script::{EFFECTS, Scripts};
use deskhand_toolbox::{Call, Event, tr};
use tokio::sync::oneshot;

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::jobs::Label;
use crate::window;

/// Work that the frame shows while it runs, and that the user can stop.
pub(crate) struct Job {
    label: Label,
    /// The options for its tools. The asker is replaced by the window.
    pub options: RuntimeOptions<'static>,
}

impl Job {
    /// A job with no desktop. `link` is the page that shows it.
    pub(crate) fn new(title: impl Into<String>, link: impl Into<String>) -> Self {
        Self {
            label: Label { title: title.into(), link: link.into(), uses_desktop: false },
            options: RuntimeOptions { watch_mode: WatchMode::Possible, ..Default::default() },
        }
    }

    /// A job that operates apps.
    pub(crate) fn on_desktop(title: impl Into<String>, link: impl Into<String>) -> Self {
        static DESKTOP: [ToolSet; 1] = [ToolSet::Desktop];
        let mut job = Self::new(title, link);
        (job.label.uses_desktop, job.options.sets) = (true, &DESKTOP);
        job
    }

    /// Passes each of the job's events to `listener`, which must not block.
    pub(crate) fn listen(mut self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.options.events = self.options.events.with(listener);
        self
    }
}

/// The address of a script's page in `area`, for a job's link.
pub(crate) fn link_to(area: &str, script: &str) -> String {
    let encoded: String = url::form_urlencoded::byte_serialize(script.as_bytes()).collect();
    format!("/{area}/{}", encoded.replace('+', "%20"))
}

/// The settings and the tools, for the length of one piece of work.
pub(crate) struct Work {
    pub config: Config,
    pub runtime: ToolRuntime,
}

impl Work {
    pub(crate) fn scripts(&self) -> &Scripts {
        &self.runtime.scripts
    }

    /// Begins a call that may have any effect of a script.
    pub(crate) fn call(&self) -> Call<'_> {
        self.runtime.toolbox.begin("script", EFFECTS)
    }

    /// Waits until the user stops the work, in the window or in any other way.
    pub(crate) async fn stopped(&self) {
        self.runtime.toolbox.stop_signal().triggered().await;
    }

    /// Runs `work`, or drops it and returns `None` if the user stops it.
    pub(crate) async fn until_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.stopped() => None,
            done = work => Some(done),
        }
    }
}

impl App {
    /// Runs short work that needs no desktop, and returns its result.
    pub(crate) async fn with_tools<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce(&Work) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let app = self.clone();
        self.detached(async move || {
            let tools = app.start_tools(RuntimeOptions::default()).await?;
            let result = work(&tools).await;
            tools.runtime.close().await;
            result
        })
        .await
    }

    /// Starts `work` as `job`, and returns once its tools have started.
    pub(crate) async fn start(
        &self,
        job: Job,
        work: impl AsyncFnOnce(&Work) + Send + 'static,
    ) -> ApiResult<()> {
        let (app, (sender, started)) = (self.clone(), oneshot::channel());
        self.spawn(async move || {
            let mut sender = Some(sender);
            let mut report = |result| _ = sender.take().map(|sender| sender.send(result));
            if let Err(error) = app.perform(job, || report(Ok(())), work).await {
                report(Err(error));
            }
        });
        started.await.map_err(|_| cut_short())?
    }

    /// Runs `work` as `job`, and returns its result.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        job: Job,
        work: impl AsyncFnOnce(&Work) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let app = self.clone();
        self.detached(async move || app.perform(job, || {}, work).await?).await
    }

    /// Returns the result of `task`, which runs to its end even if the request is dropped.
    pub(crate) async fn detached<T: Send + 'static>(
        &self,
        task: impl AsyncFnOnce() -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let (sender, result) = oneshot::channel();
        self.spawn(async move || _ = sender.send(task().await));
        result.await.map_err(|_| cut_short())?
    }

    async fn start_tools(&self, mut options: RuntimeOptions<'_>) -> ApiResult<Work> {
        options.asker = Some(Box::new(self.questions.clone()));
        let config = self.config()?;
        Ok(Work { runtime: config.start_tools(options).await?, config })
    }

    async fn perform<T>(
        &self,
        Job { label, options }: Job,
        on_start: impl FnOnce(),
        work: impl AsyncFnOnce(&Work) -> T,
    ) -> ApiResult<T> {
        let listing = self.jobs.add(label.clone())?;
        let tools = self.start_tools(options).await?;
        tools.runtime.trace.set_title(&label.title);
        on_start();
        let pass_on_stop = async {
            listing.stop.cancelled().await;
            tools.runtime.toolbox.stop_signal().trigger();
            std::future::pending().await
        };
        let result = tokio::select! {
            result = work(&tools) => result,
            never = pass_on_stop => never,
        };
        tools.runtime.close().await;
        if label.uses_desktop {
            window::raise();
        }
        Ok(result)
    }
}

fn cut_short() -> ApiError {
    ApiError::new(tr!("The work ended with no result. Try it again."))
}
