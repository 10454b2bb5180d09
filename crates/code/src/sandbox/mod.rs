//! Decides how far a command is confined, and starts it so.
//!
//! A command that the user approves is held only in where it writes. One that runs unasked, in the mode `auto`, is
//! isolated. `deskhand_process::sandbox` has the mechanisms, and this module says which files they apply to.

mod blocked;
#[cfg(target_os = "linux")]
mod isolation;
mod writable;

use std::io;
use std::sync::Arc;

use deskhand_process::Job;
use deskhand_toolbox::effect::{Confinement, Run};
use deskhand_toolbox::{Call, Permit, Rules};
use tokio::process::Command;

pub(crate) use blocked::Blockage;

/// Whether this system can isolate a command.
pub fn isolation_works() -> bool {
    deskhand_process::sandbox::obstacle().is_none()
}

/// The sandbox of one `shell` tool. The default never isolates, which suits a script's commands.
#[derive(Default)]
pub(crate) struct Sandbox {
    #[cfg(target_os = "linux")]
    isolation: Option<isolation::Isolation>,
}

impl Sandbox {
    /// A sandbox that isolates commands whenever the mode asks for that.
    pub(crate) fn following_mode() -> Self {
        Self {
            #[cfg(target_os = "linux")]
            isolation: Some(Default::default()),
        }
    }

    /// The confinement to ask the gate for. `wants_out` counts only where the command would be isolated, since any
    /// other has the network anyway.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux isolates"))]
    pub(crate) async fn confinement(&self, wants_out: bool, rules: &Arc<Rules>) -> Confinement {
        #[cfg(target_os = "linux")]
        if let Some(isolation) = self.isolation.as_ref().filter(|_| rules.isolates()) {
            if wants_out {
                return Confinement::Lifted { is_retry: false };
            }
            if isolation.prepare(rules).await {
                return Confinement::Isolated;
            }
        }
        Confinement::Usual
    }

    /// Starts `command` with the confinement that `permit` is for.
    pub(crate) fn spawn(
        &self,
        mut command: Command,
        in_terminal: bool,
        permit: &Permit<Run>,
        call: &Call<'_>,
    ) -> io::Result<Job> {
        match permit.confinement {
            #[cfg(target_os = "linux")]
            Confinement::Isolated if let Some(isolation) = &self.isolation => {
                return isolation.spawn(command, in_terminal, call.spool().folder()?);
            }
            Confinement::Isolated => return Err(io::ErrorKind::Unsupported.into()),
            Confinement::Usual if let Some(places) = writable::when_approved(call.rules()) => {
                deskhand_process::sandbox::confine(&mut command, &places)?;
            }
            Confinement::Usual | Confinement::Lifted { .. } => {}
        }
        if in_terminal { Job::spawn_in_terminal(command) } else { Job::spawn(command) }
    }

    /// Guesses from the `output` of a command that has ended whether the sandbox got in its way.
    pub(crate) fn blockage(
        &self,
        output: &str,
        permit: &Permit<Run>,
        rules: &Rules,
    ) -> Option<Blockage> {
        match permit.confinement {
            // All that a search of the workspace would gain outside is the protected files.
            Confinement::Isolated => Blockage::of_isolated(output, self.has_jobs())
                .filter(|_| !rules.only_reads(&permit.command)),
            Confinement::Usual => Blockage::of_approved(output).filter(|_| {
                rules.writable().is_some() && deskhand_process::sandbox::is_available()
            }),
            Confinement::Lifted { .. } => None,
        }
    }

    fn has_jobs(&self) -> bool {
        #[cfg(target_os = "linux")]
        return self.isolation.as_ref().is_some_and(isolation::Isolation::has_jobs);
        #[cfg(not(target_os = "linux"))]
        false
    }
}
