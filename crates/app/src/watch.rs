//! Serves the page with only its view of a run, for `--watch` and `deskhand watch`.

use std::sync::Arc;
use std::time::Duration;

use deskhand_config::{Config, ConfigError, Folders};

use crate::frame;
use crate::runs::Runs;
use crate::server::Server;

/// How long the end of a run waits for a page to fetch its last events.
const FLUSH_LIMIT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A page that shows runs, and takes Stop and answers. It cannot start work or change settings.
pub struct WatchPage {
    server: Server,
    runs: Arc<Runs>,
}

impl WatchPage {
    /// Serves the page on `port`, or on any free one for 0. If `only` is set, it follows only that process.
    pub async fn serve(port: u16, only: Option<u32>) -> Result<Self, ConfigError> {
        let folders = Folders::find()?;
        let runs = Runs::new(Config::traces_in(&folders), folders.live(), only);
        let server = Server::start(port, frame::watching_routes().merge(runs.routes())).await?;
        Ok(Self { server, runs })
    }

    /// The page's address, with its token.
    pub fn address(&self) -> &str {
        &self.server.address
    }

    /// Stops serving, once an open page has been sent the end of its run.
    pub async fn close(self) {
        let sent = async {
            while self.runs.has_unsent_events() {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        };
        let _ = tokio::time::timeout(FLUSH_LIMIT, sent).await;
    }
}
