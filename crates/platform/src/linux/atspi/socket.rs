//! D-Bus connections that batch their system calls.
//!
//! zbus makes one write and two reads for each message. Here a write only joins a queue. That also
//! makes a call safe to drop at any moment: half a message never reaches the socket.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::SocketAddr;

use async_trait::async_trait;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::mpsc;
use zbus::address::transport::{Transport, UnixSocket};
use zbus::connection::Builder;
use zbus::connection::socket::{BoxedSplit, ReadHalf, Split, WriteHalf};
use zbus::{Address, Connection};

use crate::{Error, Result};

/// Connects to a bus.
pub(super) async fn to_bus(address: &str) -> Result<Connection> {
    let connection = async {
        let (reader, queue) = buffered(address).await?;
        let halves: BoxedSplit =
            Split::new(Box::new(BufferedReader(reader)), Box::new(QueuedWriter(queue)));
        Builder::socket(halves).build().await
    };
    connection
        .await
        .map_err(|error| Error::Unavailable(format!("the accessibility bus refused us: {error}")))
}

/// Connects straight to an app, unbuffered. Also returns our end of the socket: the connection
/// stays open for as long as any process holds that descriptor.
pub(super) async fn for_requests(address: &str) -> Result<(Connection, OwnedFd)> {
    let stream = open(address).await?;
    let end = stream.as_fd().try_clone_to_owned().map_err(zbus::Error::from)?;
    let (reader, writer) = stream.into_split();
    let halves: BoxedSplit = Split::new(Box::new(reader), Box::new(NoShutdownWriter(Some(writer))));
    Ok((Builder::socket(halves).p2p().build().await?, end))
}

async fn open(address: &str) -> zbus::Result<UnixStream> {
    let address: Address = address.parse()?;
    let Transport::Unix(unix) = address.transport() else { return Err(zbus::Error::Unsupported) };
    let socket = match unix.path() {
        UnixSocket::File(path) => SocketAddr::from_pathname(path)?,
        UnixSocket::Abstract(name) => SocketAddr::from_abstract_name(name.as_bytes())?,
        _ => return Err(zbus::Error::Unsupported),
    };
    Ok(UnixStream::connect_addr(&socket.into()).await?)
}

/// Opens a socket. Returns its reading half, and the queue of the messages to write to it.
pub(super) async fn buffered(
    address: &str,
) -> zbus::Result<(BufReader<OwnedReadHalf>, mpsc::UnboundedSender<Vec<u8>>)> {
    let (reader, writer) = open(address).await?.into_split();
    let (queue, queued) = mpsc::unbounded_channel();
    tokio::spawn(write_queued(queued, writer));
    Ok((BufReader::with_capacity(64 << 10, reader), queue))
}

async fn write_queued(mut queued: mpsc::UnboundedReceiver<Vec<u8>>, mut socket: OwnedWriteHalf) {
    let mut messages = Vec::new();
    while queued.recv_many(&mut messages, 512).await > 0
        && socket.write_all(&messages.concat()).await.is_ok()
    {
        messages.clear();
    }
}

#[derive(Debug)]
struct BufferedReader(BufReader<OwnedReadHalf>);

#[async_trait]
impl ReadHalf for BufferedReader {
    async fn recvmsg(&mut self, buffer: &mut [u8]) -> io::Result<(usize, Vec<OwnedFd>)> {
        Ok((self.0.read(buffer).await?, Vec::new()))
    }
}

/// A writer that, unlike Tokio's, does not shut the socket down for everyone when dropped.
#[derive(Debug)]
struct NoShutdownWriter(Option<OwnedWriteHalf>);

impl Drop for NoShutdownWriter {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(OwnedWriteHalf::forget);
    }
}

#[async_trait]
impl WriteHalf for NoShutdownWriter {
    async fn sendmsg(&mut self, bytes: &[u8], files: &[BorrowedFd<'_>]) -> io::Result<usize> {
        self.0.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.sendmsg(bytes, files).await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn can_pass_unix_fd(&self) -> bool {
        true
    }
}

#[derive(Debug)]
struct QueuedWriter(mpsc::UnboundedSender<Vec<u8>>);

#[async_trait]
impl WriteHalf for QueuedWriter {
    async fn sendmsg(&mut self, bytes: &[u8], _: &[BorrowedFd<'_>]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
