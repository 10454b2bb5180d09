//! One app on the accessibility bus.

use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::Connection;
use zbus::zvariant::{DynamicType, OwnedValue, Type};

use super::ANSWER_LIMIT;
use super::action_connection::ActionConnection;
use super::caller::Caller;
use super::protocol::{ACCESSIBLE, APPLICATION, PROPERTIES, ROOT};
use super::wire::Method;
use crate::{Error, Handle, Result, lock};

/// The toolkits whose quirks are handled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Toolkit {
    Gtk2,
    /// Also wxWidgets, which is built on it.
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
    /// Firefox and Thunderbird.
    Gecko,
    Swing,
    LibreOffice,
    Unknown,
}

impl Toolkit {
    fn named(name: &str, version: &str) -> Self {
        match (name.to_lowercase().as_str(), version.chars().next()) {
            ("gail", _) | ("gtk", Some('2')) => Self::Gtk2,
            ("gtk", Some('3')) => Self::Gtk3,
            ("gtk", _) => Self::Gtk4,
            ("qt", _) => Self::Qt,
            ("chromium", _) => Self::Chromium,
            ("gecko", _) => Self::Gecko,
            ("j2se-access-bridge", _) => Self::Swing,
            ("vcl", _) => Self::LibreOffice,
            _ => Self::Unknown,
        }
    }

    /// Whether its menus, dropdowns and tables have the shape that GTK 2 gave them.
    pub(super) fn has_classic_widgets(self) -> bool {
        matches!(self, Self::Gtk2 | Self::Gtk3 | Self::LibreOffice)
    }

    pub(super) fn is_browser(self) -> bool {
        matches!(self, Self::Chromium | Self::Gecko)
    }
}

/// The accessibility bus.
pub(super) struct Bus {
    /// For events and requests.
    pub connection: Connection,
    /// For reading the apps that have no socket of their own.
    pub caller: Arc<Caller>,
}

pub(super) struct App {
    pub pid: u32,
    /// The app's unique name on the bus.
    pub name: String,
    pub toolkit: Toolkit,
    pub is_wayland: bool,
    /// A connection to the app's own socket if it has one, or else to the bus.
    caller: Arc<Caller>,
    bus: Connection,
    action_connection: Mutex<Option<ActionConnection>>,
    own_socket: Option<String>,
    first_seen: Mutex<VecDeque<(Handle, Instant)>>,
    answers: AtomicU64,
    gone: AtomicBool,
}

impl App {
    pub(super) async fn connect(
        bus: &Bus,
        name: String,
        pid: u32,
        is_wayland: bool,
    ) -> Result<Self> {
        let (first_seen, answers, gone) = Default::default();
        let mut app = Self {
            pid,
            name,
            toolkit: Toolkit::Unknown,
            is_wayland,
            caller: bus.caller.clone(),
            bus: bus.connection.clone(),
            action_connection: Mutex::default(),
            own_socket: None,
            first_seen,
            answers,
            gone,
        };
        let (toolkit, version, address) = tokio::join!(
            app.property::<String>(ROOT, APPLICATION, "ToolkitName"),
            app.property::<String>(ROOT, APPLICATION, "Version"),
            app.call::<String>(ROOT, APPLICATION, "GetApplicationBusAddress", &()),
        );
        app.toolkit = Toolkit::named(&toolkit.unwrap_or_default(), &version.unwrap_or_default());
        // A sandboxed app reports a socket that only it can see, so stay on the bus if connecting fails.
        if let Ok(address) = address
            && let Ok(caller) = Caller::to_app(&address).await
        {
            (app.caller, app.own_socket) = (Arc::new(caller), Some(address));
        }
        Ok(app)
    }

    pub(super) async fn call<T: DeserializeOwned + Type>(
        &self,
        path: &str,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<T> {
        let method = Method { destination: &self.name, path, interface, name: method };
        let reply = self.caller.call(method, arguments).await;
        self.note_answer();
        reply
    }

    pub(super) async fn property<T: TryFrom<OwnedValue>>(
        &self,
        path: &str,
        interface: &str,
        name: &str,
    ) -> Result<T> {
        let value: OwnedValue = self.call(path, PROPERTIES, "Get", &(interface, name)).await?;
        value.try_into().map_err(|_| Error::Unsupported)
    }

    /// Returns a connection that is free for one request, and the file descriptors that the request must carry. See
    /// [`ActionConnection`].
    pub(super) async fn connection_for_request(&self) -> Result<(Connection, Vec<OwnedFd>)> {
        let Some(address) = &self.own_socket else { return Ok((self.bus.clone(), Vec::new())) };
        let last = lock(&self.action_connection).take().filter(ActionConnection::is_free);
        let mut action_connection = match last {
            Some(last) => last,
            None => ActionConnection::open(address).await?,
        };
        let prepared = action_connection.prepare_request().map_err(zbus::Error::from)?;
        *lock(&self.action_connection) = Some(action_connection);
        Ok(prepared)
    }

    /// The time since this method was first called for `element`. Only the newest 32 elements are remembered.
    pub(super) fn age_of(&self, element: &Handle) -> Duration {
        let mut seen = lock(&self.first_seen);
        if let Some((_, since)) = seen.iter().find(|(known, _)| known == element) {
            return since.elapsed();
        }
        seen.truncate(31);
        seen.push_front((element.clone(), Instant::now()));
        Duration::ZERO
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.gone.load(Ordering::Relaxed)
    }

    pub(super) fn note_answer(&self) {
        self.answers.fetch_add(1, Ordering::Relaxed);
    }

    /// Waits for a call that does the work of thousands, during which the app answers nothing else.
    pub(super) async fn slow_call<T>(&self, call: impl Future<Output = T>) -> T {
        const EXTRA_SECONDS: u32 = 20;
        let mut call = std::pin::pin!(call);
        for _ in 0..EXTRA_SECONDS {
            match tokio::time::timeout(Duration::from_secs(1), &mut call).await {
                Ok(reply) => return reply,
                Err(_) => self.note_answer(),
            }
        }
        call.await
    }

    /// Runs `work` for as long as the app keeps answering, so a large page is not mistaken for a
    /// stopped app.
    pub(super) async fn while_answering<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        const CHECKS: u32 = 6;
        let mut work = std::pin::pin!(work);
        let (at_start, mut silent) = (self.answers.load(Ordering::Relaxed), 0);
        while silent < CHECKS {
            let before = self.answers.load(Ordering::Relaxed);
            if let Ok(done) = tokio::time::timeout(ANSWER_LIMIT / CHECKS, &mut work).await {
                if matches!(done, Err(Error::Gone))
                    && self.call::<u32>(ROOT, ACCESSIBLE, "GetRole", &()).await.is_err()
                {
                    self.gone.store(true, Ordering::Relaxed);
                }
                tracing::debug!(
                    calls = self.answers.load(Ordering::Relaxed) - at_start,
                    "answered"
                );
                return done;
            }
            silent = if self.answers.load(Ordering::Relaxed) == before { silent + 1 } else { 0 };
        }
        Err(Error::Unresponsive)
    }
}
