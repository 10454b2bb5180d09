//! Pushes the server's state to the open pages.
//!
//! A topic is a named value of which only the latest counts. A page gets every topic when it connects, and then those
//! that change, so one that is new or slow needs no history.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;

/// The least time between two updates of a page.
const UPDATE_INTERVAL: Duration = Duration::from_millis(50);
/// How long no page must be connected for the window to count as closed. A reload takes less.
const RELOAD_TIME: Duration = Duration::from_secs(4);

/// Each topic's latest line of JSON, by its name.
type Lines = BTreeMap<String, Arc<str>>;

/// Clones share the topics.
#[derive(Clone, Default)]
pub(crate) struct Topics {
    lines: watch::Sender<Lines>,
    connected: watch::Sender<usize>,
}

/// One page's connection.
struct Subscription {
    lines: watch::Receiver<Lines>,
    sent: Option<Lines>,
    connected: watch::Sender<usize>,
}

impl Topics {
    pub(crate) fn publish(&self, topic: &str, value: &impl Serialize) {
        let line: Arc<str> = format!("{}\n", json!({"topic": topic, "value": value})).into();
        self.lines.send_if_modified(|all| all.insert(topic.into(), line.clone()) != Some(line));
    }

    /// The lines for one page. The page counts as connected until the stream is dropped.
    pub(crate) fn subscribe(&self) -> impl Stream<Item = String> + use<> {
        self.connected.send_modify(|count| *count += 1);
        let (lines, connected) = (self.lines.subscribe(), self.connected.clone());
        futures_util::stream::unfold(
            Subscription { lines, sent: None, connected },
            |mut page| async move { Some((page.next().await?, page)) },
        )
    }

    pub(crate) fn has_pages(&self) -> bool {
        *self.connected.borrow() > 0
    }

    /// Waits until a page is connected.
    pub(crate) async fn page_connected(&self) {
        let _ = self.connected.subscribe().wait_for(|count| *count > 0).await;
    }

    /// Waits until no page has been connected for longer than a reload takes.
    pub(crate) async fn pages_gone(&self) {
        loop {
            let _ = self.connected.subscribe().wait_for(|count| *count == 0).await;
            if tokio::time::timeout(RELOAD_TIME, self.page_connected()).await.is_err() {
                return;
            }
        }
    }
}

impl Subscription {
    /// Waits for a change, and returns the lines that are new to this page, with an empty one after them.
    async fn next(&mut self) -> Option<String> {
        if self.sent.is_some() {
            tokio::time::sleep(UPDATE_INTERVAL).await;
            self.lines.changed().await.ok()?;
        }
        let latest = self.lines.borrow_and_update().clone();
        let sent = self.sent.replace(latest.clone()).unwrap_or_default();
        let changed = latest.iter().filter(|(topic, line)| sent.get(*topic) != Some(line));
        Some(changed.map(|(_, line)| &**line).chain(["\n"]).collect())
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.connected.send_modify(|count| *count -= 1);
    }
}
