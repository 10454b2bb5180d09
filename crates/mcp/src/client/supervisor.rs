//! Keeps one server running, and restarts it with a back-off when it fails.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use deskhand_toolbox::lock;
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, ErrorCode, PingRequest, SubscriptionFilter};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::catalogue::RawCatalogue;
use super::connection::{ClientSession, Connection, Connector};
use super::server::Phase;
use super::{Catalogue, Endpoint, Failure, Server, Stage};

/// A launcher such as `npx` may have to download the server first.
const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a server gets to answer a ping, after a call to it has failed.
const PING_TIMEOUT: Duration = Duration::from_secs(3);
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);
/// A call that needs a failing server shortens the back-off, but to no less than this.
const ON_DEMAND_BACK_OFF: Duration = Duration::from_secs(2);
/// A server that has stayed up this long is not in a crash loop.
const STABLE_UPTIME: Duration = Duration::from_secs(10);
/// The minimum pause between fetches of the lists, for a server that announces changes constantly.
const RELIST_PAUSE: Duration = Duration::from_millis(200);

impl Server {
    pub(super) async fn supervise(self: Arc<Self>, closing: CancellationToken) {
        let mut back_off = Duration::ZERO;
        while let Some(opened) = closing.run_until_cancelled(self.open()).await {
            match opened {
                Ok(mut connection) => {
                    let (since, answered) = (Instant::now(), self.answered());
                    self.phase.send_replace(Phase::Ready(connection.session.clone()));
                    let why = closing.run_until_cancelled(self.monitor(&mut connection)).await;
                    self.phase.send_replace(Phase::Starting);
                    self.shut_down(connection, why.unwrap_or("Deskhand is ending")).await;
                    if since.elapsed() > STABLE_UPTIME || self.answered() > answered {
                        back_off = Duration::ZERO;
                    }
                }
                Err(failure) => self.mark_failed(failure),
            }
            let called = async {
                tokio::join!(sleep(back_off.min(ON_DEMAND_BACK_OFF)), self.await_wake_up());
            };
            closing.run_until_cancelled(timeout(back_off, called)).await;
            back_off = (back_off * 2).clamp(FIRST_BACK_OFF, LONGEST_BACK_OFF);
        }
    }

    async fn await_wake_up(&self) {
        let _ = self.phase.subscribe().wait_for(|phase| matches!(phase, Phase::Starting)).await;
    }

    async fn open(&self) -> Result<Connection, Failure> {
        let mut logins = 0;
        loop {
            let silent = format!(
                "it did not answer in {} s. Check that it is an MCP server",
                START_TIMEOUT.as_secs()
            );
            let opened = timeout(START_TIMEOUT, self.connect_and_list()).await;
            match opened.unwrap_or(Err(Failure::at(Stage::Handshake, silent))) {
                Err(Failure { challenge: Some(challenge), .. }) => {
                    let may_log_in =
                        self.context.logs_in && matches!(*self.phase.borrow(), Phase::Starting);
                    self.answer_challenge(&challenge, may_log_in, &mut logins)
                        .await
                        .map_err(|why| Failure::at(Stage::Login, why))?;
                }
                opened => return opened,
            }
        }
    }

    async fn connect_and_list(&self) -> Result<Connection, Failure> {
        let Self { definition, context, signals, output_tail, .. } = self;
        let last_mode = self.catalogue().mode;
        let connector = Connector { definition, context, signals, output_tail, last_mode };
        let connection = connector.connect().await?;
        match RawCatalogue::fetch(&connection.session).await {
            Ok(lists) => self.update_catalogue(lists),
            Err(error) => {
                let challenge = error.auth_challenge().map(String::from);
                let why = format!("it did not list its tools ({error})");
                return Err(Failure { challenge, ..Failure::at(Stage::List, why) });
            }
        }
        Ok(connection)
    }

    fn update_catalogue(&self, lists: RawCatalogue) {
        let mut catalogue = Catalogue::parse(&lists, self.name(), &self.context.disabled);
        if let Ok(Endpoint::Remote(remote)) = &self.definition.endpoint
            && remote.is_sse == Some(!catalogue.mode.is_sse)
        {
            let right = if catalogue.mode.is_sse { "sse" } else { "http" };
            catalogue
                .warnings
                .push(format!("it speaks {right}, which is used. Set type = \"{right}\""));
        }
        catalogue.warnings.iter().for_each(|warning| {
            self.notify_once(format!("The MCP server {}: {warning}.", self.name()))
        });
        *lock(&self.catalogue) = Some(catalogue.into());
        self.cache.save(lists);
    }

    fn mark_failed(&self, mut failure: Failure) {
        failure.why =
            format!("{}.{}", failure.why.trim_end_matches('.'), self.output_tail.quoted());
        if !matches!(*self.phase.borrow(), Phase::Failed(_)) {
            self.notify_once(format!(
                "The MCP server {} is left out: {}",
                self.name(),
                failure.why
            ));
        }
        // Caching an empty catalogue keeps the next task from waiting for this server or offering its tools.
        self.cache.save(RawCatalogue::default());
        self.phase.send_replace(Phase::Failed(failure));
    }

    /// Keeps the catalogue up to date until the connection becomes unusable, and returns the reason.
    async fn monitor(&self, connection: &mut Connection) -> &'static str {
        let Connection { session, process, ended } = connection;
        let exited = async {
            match process {
                Some(process) => process.exited().await,
                None => std::future::pending().await,
            }
        };
        let relist = async {
            loop {
                self.signals.lists_changed.notified().await;
                let announced = self.signals.announced.load(Ordering::Relaxed);
                if let Ok(lists) = RawCatalogue::fetch(session).await {
                    self.update_catalogue(lists);
                }
                self.signals.listed.send_replace(announced);
                sleep(RELIST_PAUSE).await;
            }
        };
        let stays_alive = async {
            loop {
                // A failed call wakes this loop, which then checks that the server is alive.
                self.await_wake_up().await;
                if self.take_stale_login() || !responds_to_ping(session).await {
                    return;
                }
                self.phase.send_replace(Phase::Ready(session.clone()));
            }
        };
        tokio::select! {
            () = ended.cancelled() => "it closed the connection",
            () = exited => "it ended",
            () = stays_alive => "it stopped answering",
            () = self.listen(session) => "its stream of news ended",
            never = relist => never,
        }
    }

    /// Subscribes to list changes. From revision 2026-07-28 on, a server sends them only to subscribers.
    async fn listen(&self, session: &ClientSession) {
        let all = SubscriptionFilter::builder()
            .tools_list_changed()
            .prompts_list_changed()
            .resources_list_changed();
        let wanted =
            session.service.peer_info().map(|info| all.build().supported_by(&info.capabilities));
        let wanted =
            wanted.filter(|wanted| !session.mode.is_legacy && *wanted != SubscriptionFilter::new());
        let mut back_off = Duration::from_secs(1);
        while let Some(wanted) = &wanted {
            if let Ok(mut changes) = session.service.listen(wanted.clone()).await {
                while let Ok(Some(_)) = changes.next().await {
                    self.signals.lists_changed.notify_one();
                }
            }
            sleep(back_off).await;
            back_off = (back_off * 2).min(LONGEST_BACK_OFF);
            self.signals.lists_changed.notify_one();
        }
        std::future::pending().await
    }

    async fn shut_down(&self, Connection { session, process, ended }: Connection, why: &str) {
        session.service.cancellation_token().cancel();
        let status = match process {
            Some(process) => process.finish().await,
            None => {
                // This wait lets the transport tell a remote server that the session is over.
                let _ = timeout(FIRST_BACK_OFF, ended.cancelled()).await;
                None
            }
        };
        let why = status.map_or(why.into(), |status| format!("it ended with {status}"));
        let _ = session.end.set(format!("{why}.{}", self.output_tail.quoted()));
    }
}

async fn responds_to_ping(session: &ClientSession) -> bool {
    // The newest revision has no sessions to lose and no ping, so an error response also shows that the server is
    // alive.
    let ping = session.service.send_request(ClientRequest::PingRequest(PingRequest::default()));
    match timeout(PING_TIMEOUT, ping).await {
        Ok(Ok(_)) => true,
        Ok(Err(ServiceError::McpError(error))) => {
            !session.mode.is_legacy || error.code == ErrorCode::METHOD_NOT_FOUND
        }
        _ => false,
    }
}
