//! Systems with no private desktop.

use crate::{Error, Result};

/// A private desktop, of which this system has none.
pub enum PrivateDesktop {}

impl PrivateDesktop {
    /// Says what to use instead.
    pub async fn start(_size: (u16, u16)) -> Result<Self> {
        let instead = if cfg!(windows) {
            "Windows Sandbox, a virtual machine or a second user's session"
        } else {
            "a virtual machine or a second user's session"
        };
        Err(Error::Unavailable(format!(
            "Only Linux has private desktops. Leave out --offscreen, or run Deskhand in {instead}."
        )))
    }

    /// Cannot be called.
    pub async fn run(
        &self,
        _command: tokio::process::Command,
    ) -> std::io::Result<std::process::ExitStatus> {
        match *self {}
    }
}
