//! The DevTools protocol on a pair of pipes: JSON messages, each ended by a zero byte.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, mpsc};

use deskhand_platform::{Error, Result};
use deskhand_toolbox::lock;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::text;

/// The session of messages that are for the browser itself, and for none of its pages.
pub(crate) const BROWSER: &str = "";

type OnReply = Box<dyn FnOnce(Result<Value>) + Send>;

pub(crate) struct Connection {
    outgoing: mpsc::Sender<Vec<u8>>,
    last_id: AtomicU64,
    /// The session of each command that has no reply yet, and what to do with that. It is `None` once the pipe has closed.
    pending: Mutex<Option<HashMap<u64, (String, OnReply)>>>,
}

/// A reply, which has an id, or an event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Message {
    id: Option<u64>,
    result: Value,
    error: Option<Value>,
    pub session_id: String,
    pub method: String,
    pub params: Value,
}

impl Connection {
    /// Starts the thread that writes, so that a full pipe blocks no caller.
    pub(crate) fn new(mut pipe: impl Write + Send + 'static) -> Self {
        let (outgoing, queued) = mpsc::channel::<Vec<u8>>();
        std::thread::spawn(move || queued.iter().try_for_each(|message| pipe.write_all(&message)));
        Self { outgoing, last_id: AtomicU64::new(0), pending: Mutex::new(Some(HashMap::new())) }
    }

    /// Sends a command, and calls `on_reply` once: on the thread that receives, or at once if the pipe has closed.
    pub(crate) fn send_then(
        &self,
        session: &str,
        method: &str,
        params: Value,
        on_reply: impl FnOnce(Result<Value>) + Send + 'static,
    ) {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let mut pending = lock(&self.pending);
        let Some(commands) = pending.as_mut() else {
            drop(pending);
            return on_reply(Err(Error::Gone));
        };
        commands.insert(id, (session.into(), Box::new(on_reply)));
        let mut message = json!({"id": id, "method": method, "params": params});
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        tracing::trace!(id, method, "command");
        // If the writer has ended, so has the browser, and the reader fails every pending command.
        let _ = self.outgoing.send(format!("{message}\0").into_bytes());
    }

    /// Sends a command whose reply does not matter.
    pub(crate) fn send(&self, session: &str, method: &'static str, params: Value) {
        self.send_then(session, method, params, move |reply| {
            if let Err(error) = reply {
                tracing::debug!(method, %error, "refused");
            }
        });
    }

    /// Fails the commands of a session that has ended, which the browser will never answer.
    pub(crate) fn abandon(&self, session: &str) {
        let ended: Vec<_> = lock(&self.pending)
            .iter_mut()
            .flat_map(|all| all.extract_if(|_, (own, _)| own == session))
            .collect();
        ended.into_iter().for_each(|(_, (_, on_reply))| on_reply(Err(Error::Gone)));
    }

    /// Passes on replies and events until the pipe closes.
    pub(crate) fn receive(&self, pipe: impl Read, mut on_event: impl FnMut(Message)) {
        for bytes in BufReader::with_capacity(1 << 20, pipe).split(0).map_while(Result::ok) {
            let Ok(message) = serde_json::from_slice::<Message>(&bytes) else { continue };
            let Some(id) = message.id else {
                on_event(message);
                continue;
            };
            let command = lock(&self.pending).as_mut().and_then(|all| all.remove(&id));
            if let Some((_, on_reply)) = command {
                on_reply(
                    message
                        .error
                        .map_or(Ok(message.result), |error| Err(failure(text(&error["message"])))),
                );
            }
        }
        let unanswered = lock(&self.pending).take();
        unanswered.into_iter().flatten().for_each(|(_, (_, on_reply))| on_reply(Err(Error::Gone)));
    }
}

fn failure(message: &str) -> Error {
    let is_gone =
        ["context", "Session with given id", "navigated or closed", "No frame", "No target"];
    if is_gone.iter().any(|words| message.contains(words)) {
        Error::Gone
    } else {
        Error::Failed(message.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_ends_once_whatever_the_browser_sends() {
        let (connection, (sender, replies)) = (Connection::new(std::io::sink()), mpsc::channel());
        let ask = |session| {
            let sender = sender.clone();
            connection.send_then(session, "Test.ask", json!({}), move |reply| {
                sender.send(reply).unwrap()
            });
        };
        [BROWSER, BROWSER, "closed", BROWSER].into_iter().for_each(ask);
        connection.abandon("closed");
        let stream = concat!(
            r#"{"id":2,"error":{"message":"No"}}"#,
            "\0not json\0",
            r#"{"method":"Test.told"}"#,
            "\0",
            r#"{"id":1,"result":7}"#,
            "\0",
            r#"{"id":1,"result":8}"#,
            "\0",
            r#"{"id":4,"res"#,
        );
        let mut events = Vec::new();
        connection.receive(stream.as_bytes(), |event| events.push(event.method));
        ask(BROWSER);
        let [gone, no] = [Error::Gone, Error::Failed("No".into())].map(Err);
        assert_eq!(
            Vec::from_iter(replies.try_iter()),
            [gone.clone(), no, Ok(json!(7)), gone.clone(), gone]
        );
        assert_eq!(events, ["Test.told"]);
    }
}
