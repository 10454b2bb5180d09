//! Sends requests and receives their replies, one at a time.

use std::io::{BufReader, ErrorKind, Read, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::decode::{Caches, Decoder};
use crate::encode::{Encoder, header};
use crate::types::{INTERFACE, Type};
use crate::{Error, Result, Stream, Value};

/// Far more than the largest range that is read at once.
const MAX_BLOCK_BYTES: usize = 256 << 20;
const CALLING_THREAD: &[u8] = b"deskhand";
/// Releases get no reply. On a thread of their own, they do not hold up the calls behind them.
const RELEASING_THREAD: &[u8] = b"deskhand-release";
const RELEASE: u8 = 2;
const COMMIT_CHANGE: u8 = 5;

/// A method: its number in its interface, and the names of its types.
pub(crate) struct Method {
    pub number: u8,
    pub takes: &'static [&'static str],
    /// The result, and then any out parameters.
    pub returns: &'static [&'static str],
}

pub(crate) struct Connection {
    /// The stream, until a failure leaves it out of step with the peer.
    wire: Mutex<Option<Wire>>,
    /// The messages that release the objects that have been dropped.
    releases: Mutex<Vec<u8>>,
}

struct Wire {
    stream: BufReader<Box<dyn Stream>>,
    caches: Caches,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Connection {
    pub(crate) fn open(stream: Box<dyn Stream>) -> Result<Self> {
        let mut wire = Wire { stream: BufReader::new(stream), caches: Caches::default() };
        wire.accept_properties()?;
        Ok(Self { wire: Mutex::new(Some(wire)), releases: Mutex::default() })
    }

    pub(crate) fn is_open(&self) -> bool {
        lock(&self.wire).is_some()
    }

    /// Calls `method` of an object, and returns its result. `adopt` makes the value for each object in the reply.
    pub(crate) fn call(
        &self,
        (object, interface): (&str, &str),
        method: &Method,
        arguments: &[Value],
        adopt: &dyn Fn(String, String) -> Value,
    ) -> Result<Value> {
        let mut request = Encoder::request(CALLING_THREAD, object, interface, method.number);
        // Each request starts with the caller's context, and this client has none.
        request.value(&Type::named(INTERFACE), &Value::Void)?;
        for (name, argument) in method.takes.iter().zip(arguments) {
            request.value(&Type::named(name), argument)?;
        }
        self.with_wire(|wire| {
            wire.send(&request.block())?;
            wire.receive_reply(method, adopt)
        })
    }

    /// Notes that this client has let go of one reference to an object.
    pub(crate) fn release(&self, object: &str, interface: &str) {
        let request = Encoder::request(RELEASING_THREAD, object, interface, RELEASE);
        lock(&self.releases).extend(request.block());
    }

    pub(crate) fn send_releases(&self) -> Result<()> {
        let releases = std::mem::take(&mut *lock(&self.releases));
        self.with_wire(|wire| wire.send(&releases))
    }

    fn with_wire<T>(&self, work: impl FnOnce(&mut Wire) -> Result<T>) -> Result<T> {
        let mut wire = lock(&self.wire);
        let done = work(wire.as_mut().ok_or(Error::Io(ErrorKind::NotConnected.into()))?);
        if let Err(error @ (Error::Io(_) | Error::Protocol(_))) = &done {
            tracing::debug!(%error, "the UNO connection is closed");
            *wire = None;
        }
        done
    }
}

impl Wire {
    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.stream.get_mut().write_all(bytes)?)
    }

    /// Receives a block, in which LibreOffice puts one message.
    fn receive(&mut self) -> Result<Vec<u8>> {
        let mut head = [0; 8];
        self.stream.read_exact(&mut head)?;
        let head = u64::from_be_bytes(head);
        let (size, count) = ((head >> 32) as usize, head as u32);
        if size > MAX_BLOCK_BYTES || count != 1 {
            return Err(Error::Protocol(format!("{count} messages in a block of {size} bytes")));
        }
        let mut block = vec![0; size];
        self.stream.read_exact(&mut block)?;
        Ok(block)
    }

    /// Answers the two requests with which LibreOffice opens a connection: whether it may change the
    /// protocol's properties, and then the change, which adds a context to each call.
    fn accept_properties(&mut self) -> Result<()> {
        let block = self.receive()?;
        let adopt = &|_, _| Value::Void;
        let mut message = Decoder { rest: &block, caches: &mut self.caches, adopt };
        message.array::<2>()?;
        message.type_of()?;
        message.object()?;
        let thread = message.thread()?;
        let mut consent = Encoder::reply(&thread);
        consent.value(&Type::named("long"), &1.into())?;
        self.send(&consent.block())?;
        if self.receive()?.first() != Some(&COMMIT_CHANGE) {
            return Err(Error::Protocol("an unknown greeting".into()));
        }
        self.send(&Encoder::reply(&thread).block())
    }

    fn receive_reply(
        &mut self,
        method: &Method,
        adopt: &dyn Fn(String, String) -> Value,
    ) -> Result<Value> {
        let block = self.receive()?;
        let mut message = Decoder { rest: &block, caches: &mut self.caches, adopt };
        let [flags] = message.array()?;
        // LibreOffice has no object of this client's to call.
        if flags & (header::LONG | header::REQUEST) != header::LONG {
            return Err(Error::Protocol("a request".into()));
        }
        if flags & header::NEW_THREAD != 0 {
            message.thread()?;
        }
        if flags & header::EXCEPTION != 0 {
            return Err(message.exception()?);
        }
        let values = method.returns.iter().map(|name| message.value(&Type::named(name)));
        Ok(values.collect::<Result<Vec<_>>>()?.into_iter().next().unwrap_or(Value::Void))
    }
}
