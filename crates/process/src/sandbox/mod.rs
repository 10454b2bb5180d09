//! Confining a command, at two strengths. Both need Linux.
//!
//! [`confine`] limits only where a command writes. [`Namespaces::spawn`] isolates it: it sees the files of a
//! [`Layout`], and no network, socket or process but those of the other commands in the same [`Namespaces`].
//!
//! Isolation is made of system calls between fork and exec, so it needs no helper program. Code that runs there must
//! not allocate or take a lock, so each part is prepared first and then only applied.

#[cfg(target_os = "linux")]
mod access;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod namespaces;
#[cfg(target_os = "linux")]
mod relay;
#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(target_os = "linux")]
mod sys;

#[cfg(target_os = "linux")]
pub use access::{confine, is_available};
#[cfg(target_os = "linux")]
pub use mounts::{Layout, StandIn};
#[cfg(target_os = "linux")]
pub use namespaces::{Namespaces, obstacle};

/// Returns false, because only Linux can confine a command.
#[cfg(not(target_os = "linux"))]
pub fn is_available() -> bool {
    false
}

/// Does nothing, because only Linux can confine a command.
#[cfg(not(target_os = "linux"))]
pub fn confine(_: &mut tokio::process::Command, _: &[std::path::PathBuf]) -> std::io::Result<()> {
    Ok(())
}

/// Why this system cannot isolate a command.
#[cfg(not(target_os = "linux"))]
pub fn obstacle() -> Option<&'static str> {
    Some("only Linux can")
}
