//! Detects when an app has finished reacting.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::StreamExt;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};
use zbus::zvariant::{Structure, Value};
use zbus::{Connection, MatchRule, Message, MessageStream};

use super::REGISTRY;
use super::app::App;
use crate::{Activity, Result};

/// Value changes are left out: a progress bar that pulses for ever would keep its app from settling.
const EVENTS: [&str; 7] = [
    "object:children-changed",
    "object:property-change:accessible-name",
    "object:selection-changed",
    "object:state-changed",
    "object:text-changed",
    "document:",
    "window:",
];

/// An idle app that has sent no event for this long has settled.
const QUIET_PERIOD: Duration = Duration::from_millis(10);
/// An app that was quiet but busy is most often drawing a frame. Once it answers again, this much is enough.
const AFTER_DRAWING: Duration = Duration::from_millis(2);

/// Registers for [`EVENTS`], since apps emit only the events that a client has asked for.
pub(super) async fn ask_for_events(bus: &Connection) -> Result<()> {
    for event in EVENTS {
        bus.call_method(
            Some(REGISTRY),
            "/org/a11y/atspi/registry",
            Some(REGISTRY),
            "RegisterEvent",
            &event,
        )
        .await?;
    }
    Ok(())
}

/// Whether `signal` tells of a change in the app. A read makes the app create objects, such as a table's cells. It then
/// announces that it has cached each, that each has a parent, and that none is defunct.
fn tells_of_change(signal: &Message) -> bool {
    let (header, body) = (signal.header(), signal.body());
    let is_of_new_object = |event: Structure<'_>| match event.fields() {
        [Value::Str(kind), Value::I32(is_set), ..] => {
            matches!((kind.as_str(), is_set), ("defunct", 0) | ("accessible-parent", _))
        }
        _ => false,
    };
    header.interface().is_some_and(|name| name.starts_with("org.a11y.atspi.Event."))
        && !body.deserialize().is_ok_and(is_of_new_object)
}

pub(super) struct ActivityWatcher {
    pid: u32,
    /// An app with no tree is judged by its process alone.
    app: Option<Arc<App>>,
    changes: watch::Receiver<()>,
    listener: JoinHandle<()>,
}

impl ActivityWatcher {
    pub(super) fn of_process(pid: u32) -> Self {
        let (silent, changes) = watch::channel(());
        Self {
            pid,
            app: None,
            changes,
            listener: tokio::spawn(async move { silent.closed().await }),
        }
    }

    pub(super) async fn of_app(bus: &Connection, app: Arc<App>) -> Result<Self> {
        let rule = MatchRule::builder()
            .msg_type(zbus::message::Type::Signal)
            .sender(app.name.as_str())?
            .build();
        let mut signals = MessageStream::for_match_rule(rule, bus, None).await?;
        let (announce, changes) = watch::channel(());
        // The stream is drained all the time, since a full one would stall every reply on the bus.
        let listener = tokio::spawn(async move {
            while let Some(Ok(signal)) = signals.next().await {
                if tells_of_change(&signal) {
                    announce.send_replace(());
                }
            }
            announce.closed().await;
        });
        Ok(Self { pid: app.pid, app: Some(app), changes, listener })
    }
}

impl Drop for ActivityWatcher {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

#[async_trait]
impl Activity for ActivityWatcher {
    async fn settled(&mut self, deadline: Instant) {
        let mut quiet = QUIET_PERIOD;
        while Instant::now() < deadline {
            // An answer shows that the app is back in its main loop.
            if let Some(app) = &self.app {
                let _ = timeout_at(deadline, app.root().role()).await;
            }
            if self.changes.has_changed().unwrap_or(false) {
                self.changes.mark_unchanged();
                quiet = QUIET_PERIOD;
            }
            if self.changed(deadline.min(Instant::now() + quiet)).await {
                quiet = QUIET_PERIOD;
            } else if !deskhand_process::linux::is_busy(self.pid) {
                return;
            } else if self.app.is_some() {
                quiet = AFTER_DRAWING;
            }
        }
    }

    async fn changed(&mut self, deadline: Instant) -> bool {
        matches!(timeout_at(deadline, self.changes.changed()).await, Ok(Ok(())))
    }
}
