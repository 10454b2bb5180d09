//! Connects a run's tools, servers and screen to the watch page.

use std::path::Path;
use std::sync::Arc;

use deskhand_mcp::client::{Server, State};
use deskhand_platform::Platform;
use deskhand_toolbox::trace::Trace;
use deskhand_toolbox::{Rules, Secrets, Toolbox};
use deskhand_watch::RunRegistration;
use deskhand_watch::live::ServerStatus;
use tokio_util::task::AbortOnDropHandle;

const LOG_LINES: usize = 30;

/// Whether the watch page can reach a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum WatchMode {
    /// The run is too short to be worth registering.
    #[default]
    Never,
    /// The run is registered, and a page can follow it while one is open.
    Possible,
    /// The run is registered, and a question waits until a page opens and answers it.
    Expected,
}

impl WatchMode {
    pub(crate) fn register(self, live: &Path) -> Option<RunRegistration> {
        (self != Self::Never).then(|| RunRegistration::open(live, self == Self::Expected).ok())?
    }
}

/// Publishes the run's status and screen until the returned handle is dropped.
pub(crate) fn start(
    registration: RunRegistration,
    toolbox: &Toolbox,
    trace: Arc<Trace>,
    servers: Vec<Arc<Server>>,
) -> AbortOnDropHandle<()> {
    // The task does not hold the toolbox, so that dropping the runtime cleans up at once.
    let stop_signal = toolbox.stop_signal().clone();
    let rules = toolbox.rules().clone();
    let secrets = toolbox.events().secrets().clone();
    AbortOnDropHandle::new(tokio::spawn(async move {
        let statuses = || servers.iter().map(|server| status_of(server, &secrets)).collect();
        let mut platform = None;
        let capture = || {
            platform = platform.take().or_else(|| deskhand_platform::connect().ok().map(Arc::new));
            preview(platform.clone(), rules.clone())
        };
        tokio::join!(
            registration.publish_status(rules.workspace().root(), &stop_signal, &trace, statuses),
            registration.publish_screen(capture),
        );
    }))
}

/// A small JPEG of the screen, without the windows that `rules` deny.
async fn preview(platform: Option<Arc<Platform>>, rules: Arc<Rules>) -> Option<Vec<u8>> {
    let platform = platform?;
    let encode = move || {
        let screen = deskhand_desktop::capture(&platform, platform.screen.bounds().ok()?, &rules);
        deskhand_vision::to_preview_jpeg(screen.ok()?).ok()
    };
    tokio::task::spawn_blocking(encode).await.ok()?
}

fn status_of(server: &Server, secrets: &Secrets) -> ServerStatus {
    let (ok, state) = match server.state() {
        State::Starting => (None, "starting".into()),
        State::Ready(transport, _) => {
            (Some(true), format!("{} tools over {transport}", server.catalogue().tools.len()))
        }
        State::Failed(failure) => {
            (Some(false), failure.why.lines().next().unwrap_or_default().into())
        }
    };
    let log = secrets.masked(&server.log());
    let lines: Vec<_> = log.lines().collect();
    ServerStatus {
        name: server.name().into(),
        ok,
        state: secrets.masked(&state),
        log: lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"),
    }
}
