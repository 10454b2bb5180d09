//! The connection to a running browser together with its state, and the ways to wait for either.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use deskhand_platform::{Error, Result};
use deskhand_toolbox::lock;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, timeout_at};

use crate::connection::{BROWSER, Connection};
use crate::problems::Problems;
use crate::profile::Logins;
use crate::state::State;

/// How long a page is given to answer a command.
pub(crate) const ANSWER_LIMIT: Duration = Duration::from_secs(20);

pub(crate) struct Client {
    pub connection: Connection,
    pub pid: u32,
    pub problems: Arc<Mutex<Problems>>,
    pub logins: Arc<Logins>,
    pub downloads: PathBuf,
    pub state: Mutex<State>,
    /// Wakes those who wait for the state to change.
    pub updated: watch::Sender<()>,
}

impl Client {
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.updated.send_replace(());
        result
    }

    /// Waits until `holds`, and returns false if the browser closes or `deadline` comes first.
    pub(crate) async fn until(&self, deadline: Instant, holds: impl Fn(&State) -> bool) -> bool {
        let mut updates = self.updated.subscribe();
        loop {
            let (is_done, is_closed) = {
                let state = self.state();
                (holds(&state), state.is_closed)
            };
            if is_done
                || is_closed
                || Instant::now() >= deadline
                || timeout_at(deadline, updates.changed()).await.is_err()
            {
                return is_done;
            }
        }
    }

    /// Sends a command and waits for its reply. A page does not answer while one of its dialogs is open.
    pub(crate) async fn call(&self, session: &str, method: &str, params: Value) -> Result<Value> {
        self.call_by(Instant::now() + ANSWER_LIMIT, session, method, params).await
    }

    pub(crate) async fn call_by(
        &self,
        deadline: Instant,
        session: &str,
        method: &str,
        params: Value,
    ) -> Result<Value> {
        let is_paused = |state: &State| session != BROWSER && state.is_paused(session);
        let paused =
            || Error::Refused("the page shows a dialog, which must be answered first".into());
        if is_paused(&self.state()) {
            return Err(paused());
        }
        let (sender, reply) = oneshot::channel();
        self.connection.send_then(session, method, params, |reply| _ = sender.send(reply));
        tokio::select! {
            biased;
            reply = reply => reply.unwrap_or(Err(Error::Gone)),
            is_paused = self.until(deadline, is_paused) => Err(if is_paused { paused() } else { Error::Unresponsive }),
        }
    }

    /// Closes the tab of `session`. The browser ends with its last tab, so the logins are stored first.
    pub(crate) fn close_tab(&self, session: &str) {
        self.save_logins();
        self.connection.send(session, "Page.close", json!({}));
    }

    /// Stores the cookies, which the browser would forget on closing or write only later.
    pub(crate) fn save_logins(&self) {
        let logins = self.logins.clone();
        self.connection.send_then(BROWSER, "Storage.getCookies", json!({}), move |reply| {
            if let Ok(reply) = reply {
                logins.save(&reply["cookies"]);
            }
        });
    }
}
