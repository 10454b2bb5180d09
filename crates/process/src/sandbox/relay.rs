//! Moves a command into a PID namespace, which only a new process can enter.

use std::io;

use super::sys;

/// Forks, and returns only in the child. The parent stays behind as the process that was spawned, and ends as the
/// child does. Both are in one process group, so the child gets the job's signals directly.
pub(super) fn continue_in_child() -> io::Result<()> {
    sys::block_signals(true);
    let Some(child) = sys::fork(0)? else {
        sys::block_signals(false);
        return Ok(());
    };
    // The spawner waits for a pipe to close, and so does whoever reads the output.
    sys::close_all_but(None);
    let status = sys::wait_for(child);
    match status.and_then(|status| status.terminating_signal()) {
        Some(signal) => sys::die_by(signal),
        None => sys::exit(status.and_then(|status| status.exit_status()).unwrap_or(1)),
    }
}
