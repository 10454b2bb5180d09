//! A terminal of its own for a command that behaves differently without one, such as a REPL.

use std::fs::File;
use std::io::{self, Read};

use tokio::process::Command;

/// The terminal's width in characters.
pub const COLUMNS: u16 = 120;
/// The terminal's height in lines.
pub const ROWS: u16 = 50;
/// The longest line that a terminal takes while its program reads whole lines. It drops the rest.
pub const MAX_LINE_BYTES: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };

/// Our end of a terminal. Reading it gives what the command shows.
#[derive(Debug)]
pub struct Terminal(File);

impl Terminal {
    /// Opens a terminal, and makes it the three standard streams of `command`, which is then started with
    /// [`crate::Job::spawn_in_terminal`].
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "a call to libc")]
    pub fn attach(command: &mut Command) -> io::Result<Self> {
        use std::os::fd::{FromRawFd, OwnedFd};
        use std::ptr::null_mut;

        let mut size = libc::winsize { ws_row: ROWS, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 };
        let (mut ours, mut theirs) = (-1, -1);
        // SAFETY: the name and the settings may be null. On success both descriptors are new, and ours to own.
        let [ours, theirs] = unsafe {
            if libc::openpty(&raw mut ours, &raw mut theirs, null_mut(), null_mut(), &raw mut size)
                != 0
            {
                return Err(io::Error::last_os_error());
            }
            [OwnedFd::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs)]
        };
        // Unlike the originals, which are closed here, the copies are not inherited by other programs.
        command.stdin(theirs.try_clone()?).stdout(theirs.try_clone()?).stderr(theirs.try_clone()?);
        Ok(Self(ours.try_clone()?.into()))
    }

    /// Fails, because a command that is started in a pseudoconsole could not be held as a [`crate::Job`].
    #[cfg(not(unix))]
    pub fn attach(_: &mut Command) -> io::Result<Self> {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "a command cannot have a terminal on Windows",
        ))
    }

    /// The file to write what is typed to.
    pub fn keyboard(&self) -> io::Result<File> {
        self.0.try_clone()
    }
}

impl Read for Terminal {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            // This is how Linux says that the other end is closed.
            #[cfg(unix)]
            Err(error) if error.raw_os_error() == Some(libc::EIO) => Ok(0),
            read => read,
        }
    }
}

/// Has the process of `command` take its input as its controlling terminal, so that Ctrl+C and `/dev/tty` work. It must
/// have started a session by then.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the child must do this itself, between fork and exec")]
pub(crate) fn take_control(command: &mut Command) {
    // SAFETY: the hook is one system call, on a descriptor that is open. It takes no lock, and allocates nothing.
    unsafe {
        command.pre_exec(|| {
            Ok(rustix::process::ioctl_tiocsctty(std::os::fd::BorrowedFd::borrow_raw(0))?)
        })
    };
}

/// Does nothing, since [`Terminal::attach`] has failed.
#[cfg(not(unix))]
pub(crate) fn take_control(_: &mut Command) {}
