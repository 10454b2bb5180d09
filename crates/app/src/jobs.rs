//! The list of the work that is running, which the frame shows as the topic `jobs`.

use deskhand_toolbox::tr;
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::error::{ApiError, ApiResult};
use crate::topics::Topics;

/// What the frame says of a job.
#[derive(Clone, Serialize)]
pub(crate) struct Label {
    pub title: String,
    /// The page that shows the job.
    pub link: String,
    /// Only one such job runs at a time, since there is one pointer.
    pub uses_desktop: bool,
}

#[derive(Serialize)]
struct Running {
    id: u64,
    #[serde(flatten)]
    label: Label,
    #[serde(skip)]
    stop: CancellationToken,
}

#[derive(Default)]
struct State {
    started: u64,
    running: Vec<Running>,
}

/// Clones share the list.
#[derive(Clone)]
pub(crate) struct Jobs {
    topics: Topics,
    state: watch::Sender<State>,
}

/// A job's place in the list, which it leaves when this is dropped.
pub(crate) struct Listing {
    pub id: u64,
    /// Cancelled when the user presses Stop, or the program ends.
    pub stop: CancellationToken,
    jobs: Jobs,
}

impl Jobs {
    pub(crate) fn new(topics: Topics) -> Self {
        Self { topics, state: watch::Sender::default() }
    }

    /// Lists a job, unless it needs the desktop and another has that.
    pub(crate) fn add(&self, label: Label) -> ApiResult<Listing> {
        self.change(|state| {
            let mut labels = state.running.iter().map(|job| &job.label);
            if let Some(other) = labels.find(|other| other.uses_desktop && label.uses_desktop) {
                return Err(ApiError::new(tr!(
                    "Deskhand is busy with \"{title}\". Wait for that to end, or stop it.",
                    title = other.title
                )));
            }
            state.started += 1;
            let (id, stop) = (state.started, CancellationToken::new());
            state.running.push(Running { id, label, stop: stop.clone() });
            Ok(Listing { id, stop, jobs: self.clone() })
        })
    }

    pub(crate) fn stop(&self, id: u64) {
        let state = self.state.borrow();
        state.running.iter().filter(|job| job.id == id).for_each(|job| job.stop.cancel());
    }

    pub(crate) fn stop_all(&self) {
        self.state.borrow().running.iter().for_each(|job| job.stop.cancel());
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.state.borrow().running.is_empty()
    }

    /// Waits until no job runs.
    pub(crate) async fn idle(&self) {
        let _ = self.state.subscribe().wait_for(|state| state.running.is_empty()).await;
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.state.send_modify(|state| {
            result = Some(change(state));
            self.topics.publish("jobs", &state.running);
        });
        result.expect("`send_modify` calls its closure")
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.jobs.change(|state| state.running.retain(|job| job.id != self.id));
    }
}
