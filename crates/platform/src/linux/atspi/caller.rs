//! A connection that only makes calls, many at a time. Every read of a tree goes through one.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::OwnedReadHalf;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use zbus::zvariant::{DynamicType, Type};

use super::socket;
use super::wire::{self, FIXED_HEADER, Method, Reply};
use crate::{Error, Result, lock};

/// The calls that have no reply yet, by serial number. It is `None` once the connection has closed.
type Waiting = Arc<Mutex<Option<HashMap<u32, oneshot::Sender<Reply>>>>>;

pub(super) struct Caller {
    queue: mpsc::UnboundedSender<Vec<u8>>,
    waiting: Waiting,
    last_serial: AtomicU32,
    listener: JoinHandle<()>,
}

impl Caller {
    /// Connects straight to an app.
    pub(super) async fn to_app(address: &str) -> Result<Self> {
        let (mut reader, queue) = socket::buffered(address).await?;
        authenticate(&mut reader, &queue).await.ok_or(Error::Gone)?;
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let listener = tokio::spawn(hand_out_replies(reader, waiting.clone()));
        Ok(Self { queue, waiting, last_serial: AtomicU32::new(0), listener })
    }

    pub(super) async fn to_bus(address: &str) -> Result<Self> {
        const DAEMON: &str = "org.freedesktop.DBus";
        let (caller, path) = (Self::to_app(address).await?, "/org/freedesktop/DBus");
        let hello = Method { destination: DAEMON, path, interface: DAEMON, name: "Hello" };
        caller.call::<String>(hello, &()).await?;
        Ok(caller)
    }

    pub(super) async fn call<T: DeserializeOwned + Type>(
        &self,
        method: Method<'_>,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<T> {
        // Zero is no serial number.
        let serial = self.last_serial.fetch_add(1, Ordering::Relaxed) % u32::MAX + 1;
        let (message, (answer, reply)) = (method.encode(serial, arguments)?, oneshot::channel());
        lock(&self.waiting).as_mut().ok_or(Error::Gone)?.insert(serial, answer);
        self.queue.send(message).map_err(|_| Error::Gone)?;
        reply.await.map_err(|_| Error::Gone)?.decode()
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

/// Has the peer check that this process belongs to its own user.
async fn authenticate(
    reader: &mut BufReader<OwnedReadHalf>,
    queue: &mpsc::UnboundedSender<Vec<u8>>,
) -> Option<()> {
    const MAX_ANSWER_BYTES: u64 = 1024;
    let user = rustix::process::geteuid().as_raw().to_string();
    let user: String = user.bytes().map(|digit| format!("{digit:x}")).collect();
    queue.send(format!("\0AUTH EXTERNAL {user}\r\n").into()).ok()?;
    let mut answer = String::new();
    reader.take(MAX_ANSWER_BYTES).read_line(&mut answer).await.ok()?;
    answer.strip_prefix("OK ")?;
    queue.send(b"BEGIN\r\n".into()).ok()
}

async fn hand_out_replies(mut reader: BufReader<OwnedReadHalf>, waiting: Waiting) {
    while let Ok(message) = next_message(&mut reader).await {
        if let Some(reply) = Reply::parse(message)
            && let Some(call) =
                lock(&waiting).as_mut().and_then(|calls| calls.remove(&reply.serial))
        {
            // The call may have been dropped.
            let _ = call.send(reply);
        }
    }
    lock(&waiting).take();
}

async fn next_message(reader: &mut BufReader<OwnedReadHalf>) -> io::Result<Vec<u8>> {
    let mut header = [0; FIXED_HEADER];
    reader.read_exact(&mut header).await?;
    let mut message = vec![0; wire::message_length(&header).ok_or(io::ErrorKind::InvalidData)?];
    message[..FIXED_HEADER].copy_from_slice(&header);
    reader.read_exact(&mut message[FIXED_HEADER..]).await?;
    Ok(message)
}
