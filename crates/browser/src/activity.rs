//! Tells when a page changes and when it is idle, from its own events and requests.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use deskhand_platform::Activity;
use serde_json::json;
use tokio::time::Instant;

use crate::client::Client;
use crate::state::{Load, Request, State};

/// A request that began longer than this before the last input is not its effect.
const REQUEST_LEAD: Duration = Duration::from_secs(1);

pub(crate) struct PageActivity {
    client: Arc<Client>,
    seen: u64,
}

impl PageActivity {
    pub(crate) fn new(client: Arc<Client>) -> Self {
        let seen = client.state().changes;
        Self { client, seen }
    }
}

/// Whether the front page's content may depend on `request`, as an effect of the last input.
fn follows_input(state: &State, request: &Request) -> bool {
    let is_recent = request
        .awaited_since
        .zip(state.input.last_at)
        .is_some_and(|(since, input)| since + REQUEST_LEAD > input);
    is_recent
        && state.front().is_ok_and(|front| state.sessions.get(&request.session) == Some(&front.id))
}

fn is_busy(state: &State) -> bool {
    let Ok(front) = state.front() else { return false };
    let is_awaited = |request: &Request| !request.is_overdue && follows_input(state, request);
    let is_loading = matches!(front.load, Load::Requested | Load::Parsing);
    !state.is_paused(&front.session)
        && (!state.has_handled_input()
            || is_loading
            || !state.downloads.is_empty()
            || state.requests.values().any(is_awaited))
}

#[async_trait]
impl Activity for PageActivity {
    async fn settled(&mut self, deadline: Instant) {
        let client = &self.client;
        let mut awaits_frame = std::mem::take(&mut client.state().input.awaits_frame);
        loop {
            awaits_frame |= client
                .state()
                .requests
                .values()
                .any(|request| request.awaited_since.is_some() && !request.is_overdue);
            if !client.until(deadline, |state| !is_busy(state)).await {
                // A request that takes this long may be waiting for news from the server.
                client.state().requests.values_mut().for_each(|request| request.is_overdue = true);
                break;
            }
            let documents: Vec<_> = {
                let state = client.state();
                let main = state.front().ok().and_then(|front| state.documents.get(&front.target));
                let used = state
                    .input
                    .document
                    .and_then(|number| state.document(number).ok())
                    .map(|(_, document)| document);
                used.filter(|document| document.owner.is_some())
                    .into_iter()
                    .chain(main)
                    .cloned()
                    .collect()
            };
            for document in documents {
                // A page that cannot answer is loading or shows a dialog, which the state tells.
                let _ =
                    client.run_by::<()>(deadline, &document, "settle", json!([awaits_frame])).await;
            }
            if !is_busy(&client.state()) {
                break;
            }
            awaits_frame = true;
        }
        self.seen = client.state().changes;
    }

    async fn changed(&mut self, deadline: Instant) -> bool {
        let seen = self.seen;
        let has_changed = self.client.until(deadline, |state| state.changes != seen).await;
        self.seen = self.client.state().changes;
        has_changed
    }

    fn open_request(&self) -> Option<String> {
        let state = self.client.state();
        let is_open = |request: &&Request| {
            follows_input(&state, request) && !state.is_paused(&request.session)
        };
        state.requests.values().find(is_open).map(Request::summary)
    }
}
