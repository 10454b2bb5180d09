//! Systems with no back end. Everything but the desktop works there.

use crate::{Error, Platform, Result};

fn unavailable() -> Error {
    Error::Unavailable(format!("Deskhand cannot operate {} desktops yet", std::env::consts::OS))
}

/// Says that there is no back end.
pub fn connect() -> Result<Platform> {
    Err(unavailable())
}

/// A private desktop, of which this system has none.
pub enum PrivateDesktop {}

impl PrivateDesktop {
    /// Says that there is no back end.
    pub async fn start(_size: (u16, u16)) -> Result<Self> {
        Err(unavailable())
    }

    /// Cannot be called.
    pub async fn run(
        &self,
        _command: tokio::process::Command,
    ) -> std::io::Result<std::process::ExitStatus> {
        match *self {}
    }
}
