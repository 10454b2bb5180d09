//! The interface for calling one server.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use deskhand_toolbox::{
    Answer, Call, Code, Delivery, Output, Question, ToolError, abridge, effect, lock, tr,
};
use rmcp::ServiceError;
use rmcp::model::{GetPromptRequestParams, ReadResourceRequestParams};
use serde_json::{Map, Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::catalogue::CatalogueCache;
use super::connection::ClientSession;
use super::handler::Signals;
use super::oauth::{BARE_CHALLENGE, OAuthFlow};
use super::wire::OutputTail;
use super::{Catalogue, ClientContext, Definition, Endpoint, Failure, content};

/// A call that keeps reporting progress may take this many times its server's timeout.
const PROGRESS_FACTOR: u32 = 10;
/// How long a call's result is held back while the tool changes that the call announced are fetched.
const RELIST_TIMEOUT: Duration = Duration::from_secs(5);
/// How many times one call or connection attempt may send the user to the browser.
const MAX_LOGINS: u32 = 2;

/// A configured server, whether or not it is running.
pub struct Server {
    pub(super) definition: Definition,
    pub(super) context: Arc<ClientContext>,
    pub(super) phase: watch::Sender<Phase>,
    pub(super) catalogue: Mutex<Option<Arc<Catalogue>>>,
    pub(super) cache: CatalogueCache,
    pub(super) signals: Arc<Signals>,
    pub(super) output_tail: OutputTail,
    answered: AtomicU64,
    has_new_login: AtomicBool,
    notified: Mutex<HashSet<String>>,
}

/// The connection's phase. Callers set `Starting` to make the supervisor start the server or check its health.
#[derive(Clone)]
pub(super) enum Phase {
    Starting,
    Ready(Arc<ClientSession>),
    Failed(Failure),
}

/// A server's current status.
#[derive(Debug, Clone)]
pub enum State {
    /// The server is starting.
    Starting,
    /// The server is connected, with this transport and this protocol revision.
    Ready(&'static str, String),
    /// The server has failed, and will be tried again later.
    Failed(Failure),
}

impl Server {
    pub(super) fn new(definition: Definition, context: Arc<ClientContext>) -> Self {
        let cache = CatalogueCache::new(&definition, &context.store);
        let parse = |lists| Catalogue::parse(&lists, &definition.name, &context.disabled).into();
        Self {
            catalogue: Mutex::new(cache.load().map(parse)),
            cache,
            definition,
            phase: watch::Sender::new(Phase::Starting),
            signals: Arc::default(),
            output_tail: OutputTail::new(context.clone()),
            answered: AtomicU64::default(),
            has_new_login: AtomicBool::default(),
            notified: Mutex::default(),
            context,
        }
    }

    /// The user's name for the server.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Returns the current catalogue, or the cached one if the server is not up.
    pub fn catalogue(&self) -> Arc<Catalogue> {
        lock(&self.catalogue).clone().unwrap_or_default()
    }

    /// Returns the end of the server's non-protocol output, such as its standard error.
    pub fn log(&self) -> String {
        self.output_tail.text()
    }

    /// Returns the server's current status.
    pub fn state(&self) -> State {
        match &*self.phase.borrow() {
            Phase::Starting => State::Starting,
            Phase::Failed(failure) => State::Failed(failure.clone()),
            Phase::Ready(session) => {
                let transport = match self.definition.endpoint {
                    Ok(Endpoint::Program(_)) => "stdio",
                    _ if session.mode.is_sse => "sse",
                    _ => "http",
                };
                let revision =
                    session.service.peer_info().map(|info| info.protocol_version.to_string());
                State::Ready(transport, revision.unwrap_or_default())
            }
        }
    }

    /// Waits until the server is up, or has failed.
    pub async fn settled(&self) -> Result<(), Failure> {
        self.session().await.map(drop)
    }

    /// Logs in to a server that has not asked for a login, because it lists its tools to anybody.
    pub async fn log_in(&self) -> Result<(), String> {
        let Ok(Endpoint::Remote(remote)) = &self.definition.endpoint else {
            return Err(format!("{} has no address to log in to.", self.name()));
        };
        let oauth = OAuthFlow::new(self.name(), remote, &self.context);
        if self.settled().await.is_err() || oauth.has_credentials() {
            return Ok(());
        }
        oauth
            .log_in(BARE_CHALLENGE)
            .await
            .map_err(|why| format!("{} has not asked for a login, and {why}.", self.name()))
    }

    /// Reads the resource at `uri`.
    pub async fn read(&self, uri: &str, call: &Call<'_>) -> Result<Output, ToolError> {
        call.permit(self.read_effect("resources/read", json!({"uri": uri}))).await?;
        let read = |session: Arc<ClientSession>| async move {
            session.service.read_resource(ReadResourceRequestParams::new(uri)).await
        };
        let contents = self.request(call, read).await?.contents;
        Ok(content::to_output(contents.into_iter().map(rmcp::model::ContentBlock::resource), call))
    }

    /// Gets the prompt called `name`, filled in with `arguments`.
    pub async fn prompt(
        &self,
        name: &str,
        arguments: &Map<String, Value>,
        call: &Call<'_>,
    ) -> Result<Output, ToolError> {
        call.permit(self.read_effect("prompts/get", arguments.clone().into())).await?;
        let as_text =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let texts = arguments.iter().map(|(key, value)| (key.clone(), as_text(value).into()));
        let request = &GetPromptRequestParams::new(name).with_arguments(texts.collect());
        let get = |session: Arc<ClientSession>| async move {
            session.service.get_prompt(request.clone()).await
        };
        let messages = self.request(call, get).await?.messages;
        Ok(content::to_output(messages.into_iter().map(|message| message.content), call))
    }

    fn read_effect(&self, method: &str, arguments: Value) -> effect::Remote {
        effect::Remote {
            server: self.name().into(),
            tool: method.into(),
            arguments,
            read_only: true,
        }
    }

    /// Waits until the catalogue reflects every tool change that the server has announced so far.
    pub(super) async fn await_announced_tools(&self) {
        let announced = self.signals.announced.load(Ordering::Relaxed);
        let mut listed = self.signals.listed.subscribe();
        let _ = timeout(RELIST_TIMEOUT, listed.wait_for(|&listed| listed >= announced)).await;
    }

    pub(super) fn is_known(&self) -> bool {
        lock(&self.catalogue).is_some()
    }

    /// Whether the server is still starting and has no known tools.
    pub(super) fn is_pending(&self) -> bool {
        matches!(*self.phase.borrow(), Phase::Starting) && self.catalogue().tools.is_empty()
    }

    pub(super) fn answered(&self) -> u64 {
        self.answered.load(Ordering::Relaxed)
    }

    /// Returns whether a login has happened since the connection was made, and clears that flag.
    pub(super) fn take_stale_login(&self) -> bool {
        self.has_new_login.swap(false, Ordering::Relaxed)
    }

    pub(super) fn notify_once(&self, notice: String) {
        let mut notified = lock(&self.notified);
        if notified.len() < 20 && notified.insert(notice.clone()) {
            self.context.events.notice(notice);
        }
    }

    async fn session(&self) -> Result<Arc<ClientSession>, Failure> {
        let mut phases = self.phase.subscribe();
        loop {
            let phase = phases.borrow_and_update().clone();
            match phase {
                Phase::Ready(session) => return Ok(session),
                Phase::Failed(failure) => return Err(failure),
                Phase::Starting => drop(phases.changed().await),
            }
        }
    }

    fn wake_supervisor_if(&self, test: impl Fn(&Phase) -> bool) {
        self.phase.send_if_modified(|phase| {
            let wakes = test(phase);
            if wakes {
                *phase = Phase::Starting;
            }
            wakes
        });
    }

    /// Returns a working session. A server that has failed is tried again.
    pub(super) async fn ensure_connected(&self) -> Result<Arc<ClientSession>, ToolError> {
        self.wake_supervisor_if(|phase| matches!(phase, Phase::Failed(_)));
        self.session().await.map_err(|failure| {
            self.error(
                Delivery::NotDelivered,
                format!("is down, so nothing was sent: {}", failure.why),
            )
        })
    }

    fn error(&self, delivery: Delivery, words: String) -> ToolError {
        let message = format!("The MCP server {} {words}", self.name());
        ToolError { delivery: Some(delivery), ..ToolError::new(Code::ActionFailed, message) }
    }

    /// Sends one request. It is repeated only if the server refused it for lack of a login.
    pub(super) async fn request<T, F>(
        &self,
        call: &Call<'_>,
        send: impl Fn(Arc<ClientSession>) -> F,
    ) -> Result<T, ToolError>
    where
        F: Future<Output = Result<T, ServiceError>>,
    {
        let mut logins = 0;
        loop {
            let session = self.ensure_connected().await?;
            let error = match self.await_answer(send(session.clone()), &session, call).await {
                Ok(answer) => {
                    self.answered.fetch_add(1, Ordering::Relaxed);
                    return Ok(answer);
                }
                Err(error) => error,
            };
            let request_health_check = || {
                self.wake_supervisor_if(
                    |phase| matches!(phase, Phase::Ready(now) if Arc::ptr_eq(now, &session)),
                )
            };
            let Some(challenge) = error.auth_challenge() else {
                request_health_check();
                return Err(self.explain(error, &session).await);
            };
            let question = Question::new(
                tr!(
                    "The MCP server {server} wants a login. Open the browser?",
                    server = self.name()
                ),
                "",
            );
            let may_log_in =
                self.context.logs_in || self.context.user.ask(question).await == Some(Answer::Once);
            let logged_in = self.answer_challenge(challenge, may_log_in, &mut logins).await;
            logged_in.map_err(|why| {
                self.error(Delivery::NotDelivered, format!("refused the call: {why}."))
            })?;
            self.has_new_login.store(true, Ordering::Relaxed);
            request_health_check();
        }
    }

    /// Logs in if `may_log_in` is set. Otherwise, returns an error that tells the user how to log in.
    pub(super) async fn answer_challenge(
        &self,
        challenge: &str,
        may_log_in: bool,
        logins: &mut u32,
    ) -> Result<(), String> {
        let Ok(Endpoint::Remote(remote)) = &self.definition.endpoint else { return Ok(()) };
        let oauth = OAuthFlow::new(self.name(), remote, &self.context);
        *logins += 1;
        if remote.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) {
            Err("it rejects the Authorization header. Correct that in its settings".into())
        } else if challenge == BARE_CHALLENGE && !remote.headers.is_empty() && !may_log_in {
            Err("it answered HTTP 401. Check its `headers`".into())
        } else if *logins > MAX_LOGINS {
            Err(format!("it accepts no login ({})", abridge(challenge, 200)))
        } else if may_log_in {
            self.context.user.waiting_for(oauth.log_in(challenge)).await
        } else {
            oauth.remember_scopes(challenge);
            Err(format!("it wants a login. Run `deskhand mcp login {}`", self.name()))
        }
    }

    async fn await_answer<T>(
        &self,
        answer: impl Future<Output = Result<T, ServiceError>>,
        session: &ClientSession,
        call: &Call<'_>,
    ) -> Result<T, ServiceError> {
        let (user, limit) = (&self.context.user, self.definition.timeout);
        // This clock pauses while the user fills in a form.
        let (start, waited) = (Instant::now(), user.waited());
        let clock = || start.elapsed().saturating_sub(user.waited().saturating_sub(waited));
        let mut answer = std::pin::pin!(answer);
        let mut progress = self.signals.progress.subscribe();
        let (mut deadline, mut next_report) = (limit, Duration::ZERO);
        while clock() < deadline {
            tokio::select! {
                biased;
                answer = &mut answer => return answer,
                _ = session.end.wait() => return Err(ServiceError::TransportClosed),
                _ = progress.changed() => {
                    deadline = (clock() + limit).min(limit * PROGRESS_FACTOR);
                    if clock() >= next_report {
                        next_report = clock() + Duration::from_millis(200);
                        call.progress(progress.borrow().clone());
                    }
                }
                () = sleep(deadline.saturating_sub(clock()).max(Duration::from_millis(50))) => {}
            }
        }
        Err(ServiceError::Timeout { timeout: deadline })
    }

    async fn explain(&self, error: ServiceError, session: &ClientSession) -> ToolError {
        const UNSURE: &str = "The call may have run, and is not repeated";
        let uncertain = |words| self.error(Delivery::DeliveryUncertain, words);
        match error {
            ServiceError::McpError(error) => {
                let words =
                    format!("The MCP server {} refused the call: {}", self.name(), error.message);
                ToolError::new(Code::ActionFailed, words)
            }
            ServiceError::Timeout { timeout } => {
                let (seconds, words) = (timeout.as_secs(), self.output_tail.quoted());
                let words = format!(
                    "gave no answer in {seconds} s, which its `timeout` setting can raise. {UNSURE}.{words}"
                );
                ToolError { code: Code::Timeout, ..uncertain(words) }
            }
            error => {
                let is_closed =
                    matches!(error, ServiceError::TransportClosed | ServiceError::Cancelled { .. });
                let wait_limit = if is_closed { Duration::from_secs(2) } else { Duration::ZERO };
                let end = timeout(wait_limit, session.end.wait()).await.cloned();
                let why = end.unwrap_or_else(|_| {
                    format!("{}.", abridge(&deskhand_net::root_cause(&error), 300))
                });
                uncertain(format!("failed, and is being reconnected. {UNSURE}. The cause: {why}"))
            }
        }
    }
}
