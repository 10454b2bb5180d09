//! What all areas share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskhand_config::{Config, Folders};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::drafts::Drafts;
use crate::error::ApiResult;
use crate::jobs::Jobs;
use crate::questions::Questions;
use crate::topics::Topics;

type Task = Box<dyn FnOnce() -> LocalBoxFuture<'static, ()> + Send>;

/// The state of the running app. Clones share it.
#[derive(Clone)]
pub(crate) struct App {
    pub topics: Topics,
    pub questions: Questions,
    pub jobs: Jobs,
    pub drafts: Arc<Drafts>,
    /// Cancelled when the user chooses to quit.
    pub quit: CancellationToken,
    folders: Arc<Folders>,
    workspace: Arc<Path>,
    tasks: mpsc::UnboundedSender<Task>,
}

impl App {
    /// Creates the app, and the future that runs what is passed to [`Self::spawn`]. That future never ends.
    pub(crate) fn new(folders: Folders, workspace: PathBuf) -> (Self, impl Future<Output = ()>) {
        let (topics, (tasks, mut received)) = (Topics::default(), mpsc::unbounded_channel());
        let app = Self {
            questions: Questions::new(topics.clone()),
            jobs: Jobs::new(topics.clone()),
            drafts: Drafts::open(folders.app().join("drafts.json")).into(),
            quit: CancellationToken::new(),
            folders: folders.into(),
            workspace: workspace.into(),
            topics,
            tasks,
        };
        let run_tasks = async move {
            while let Some(task) = received.recv().await {
                tokio::task::spawn_local(task());
            }
        };
        (app, async { tokio::task::LocalSet::new().run_until(run_tasks).await })
    }

    /// Loads the settings as they are now.
    pub(crate) fn config(&self) -> ApiResult<Config> {
        Ok(Config::load_in(&self.workspace)?)
    }

    pub(crate) fn folders(&self) -> &Folders {
        &self.folders
    }

    /// The folder that tasks and scripts work in.
    pub(crate) fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// Sets the value of `topic`, in the pages that are open and in those that open later.
    pub(crate) fn publish(&self, topic: &str, value: &impl Serialize) {
        self.topics.publish(topic, value);
    }

    /// Waits until the user has closed the window. A reload does not count.
    pub(crate) async fn window_closed(&self) {
        self.topics.pages_gone().await;
    }

    /// Runs `task` apart from the request, which ends if its page is closed. Its future need not be `Send`.
    pub(crate) fn spawn(&self, task: impl AsyncFnOnce() + Send + 'static) {
        let _ = self.tasks.send(Box::new(move || async move { task().await }.boxed_local()));
    }
}
