//! A stub of [`PrivateDesktop`] for systems other than Linux.

use crate::{Error, Result};

/// A private desktop. This system has none, so the type has no values.
pub enum PrivateDesktop {}

impl PrivateDesktop {
    /// Always fails, with a message that suggests alternatives.
    pub async fn start(_size: (u16, u16), _title: Option<&str>) -> Result<Self> {
        Self::unavailable()
    }

    /// Always fails, as [`Self::start`] does.
    pub fn check_installed(_is_shown: bool) -> Result<()> {
        Self::unavailable()
    }

    fn unavailable<T>() -> Result<T> {
        let instead = if cfg!(windows) {
            "Windows Sandbox, a virtual machine or a second user's session"
        } else {
            "a virtual machine or a second user's session"
        };
        Err(Error::Unavailable(format!(
            "Only Linux has private desktops. Leave out --offscreen, or run Deskhand in {instead}."
        )))
    }

    /// Cannot be called, since no value of this type exists.
    pub async fn run(
        &self,
        _command: tokio::process::Command,
    ) -> std::io::Result<std::process::ExitStatus> {
        match *self {}
    }
}
