//! A second connection to an app, for the requests that run its own code.
//!
//! When a request opens a modal dialog, GTK 3 runs the dialog inside the request's handler, after it
//! has replied. Until the dialog closes, anything that arrives on that connection, even its closing,
//! freezes the app for good at the next key press. A connection for each request will not do either:
//! the app never frees one, and is slower for each.
//!
//! So a request carries two files as extra arguments, which the app ignores and holds until the
//! handler returns. One is our end of the socket, which so stays open whether or not Deskhand still
//! runs. The closing of the other tells us that the connection may be used again.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use zbus::Connection;

use super::socket;
use crate::Result;

pub(super) struct Spare {
    link: Connection,
    our_end: OwnedFd,
    /// Its peer went with the last request.
    receipt: Option<UnixStream>,
}

impl Spare {
    pub(super) async fn open(address: &str) -> Result<Self> {
        let (link, our_end) = socket::for_requests(address).await?;
        Ok(Self { link, our_end, receipt: None })
    }

    pub(super) fn is_free(&self) -> bool {
        self.receipt.as_ref().is_none_or(|mut receipt| matches!(receipt.read(&mut [0]), Ok(0)))
    }

    /// The connection, and the files for the next request to carry.
    pub(super) fn lend(&mut self) -> io::Result<(Connection, Vec<OwnedFd>)> {
        let (receipt, peer) = UnixStream::pair()?;
        receipt.set_nonblocking(true)?;
        self.receipt = Some(receipt);
        Ok((self.link.clone(), vec![self.our_end.try_clone()?, peer.into()]))
    }
}
