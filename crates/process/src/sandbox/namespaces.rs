//! The namespaces that isolated commands share, and the process that keeps them.

use std::ffi::{CStr, c_int};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::LazyLock;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, PidfdFlags, getegid, geteuid, pidfd_open};
use tokio::process::Command;

use super::access::{self, Access};
use super::mounts::{Layout, Mounts};
use super::{relay, seccomp, sys};
use crate::Job;

const SHARED: c_int =
    libc::CLONE_NEWUSER | libc::CLONE_NEWNET | libc::CLONE_NEWPID | libc::CLONE_NEWIPC;

/// A network with only a loopback, and a table of processes. Its commands can reach and signal each other, and nothing
/// else. All of them are killed when it is dropped, or when Deskhand ends in any way.
#[derive(Debug)]
pub struct Namespaces {
    /// The first process of the PID namespace.
    keeper: Pid,
    pidfd: OwnedFd,
    /// Each byte has the keeper kill all commands, and the end of the stream ends the keeper.
    requests: UnixStream,
}

impl Namespaces {
    /// Creates the namespaces.
    pub fn new() -> io::Result<Self> {
        let (requests, received) = UnixStream::pair()?;
        let [user, group] =
            [geteuid().as_raw(), getegid().as_raw()].map(|id| format!("{id} {id} 1"));
        let keeper = sys::fork_into(SHARED, || keep(&received, &user, &group))?;
        drop(received);
        let namespaces = Self { keeper, pidfd: pidfd_open(keeper, PidfdFlags::empty())?, requests };
        let mut error = [0];
        (&namespaces.requests).read_exact(&mut error)?;
        match error {
            [0] => Ok(namespaces),
            [code] => Err(io::Error::from_raw_os_error(code.into())),
        }
    }

    /// Starts `command` in these namespaces, with the files of `layout`. With `in_terminal`, it starts as by
    /// [`Job::spawn_in_terminal`].
    #[expect(unsafe_code, reason = "the child must isolate itself, between fork and exec")]
    pub fn spawn(&self, command: Command, in_terminal: bool, layout: &Layout) -> io::Result<Job> {
        let mut entry =
            self.entry(layout, command.as_std().get_current_dir().unwrap_or(Path::new("/")))?;
        // The keeper ends the job if Deskhand is killed.
        Job::spawn_unwatched(command, |command| {
            if in_terminal {
                crate::terminal::take_control(command);
            }
            // SAFETY: `enter` only makes system calls. It takes no lock, and allocates nothing.
            unsafe { command.pre_exec(move || entry.enter()) };
        })
    }

    /// Kills every process in the namespaces, however it has hidden from its [`Job`].
    pub fn kill_all(&self) {
        let mut stream = &self.requests;
        // This fails only if the keeper has gone, and the kernel has then killed them.
        let _ = stream.write_all(&[0]).and_then(|()| stream.read_exact(&mut [0]));
    }

    fn entry(&self, layout: &Layout, current_folder: &Path) -> io::Result<Entry> {
        let writable = layout.outermost_writable();
        Ok(Entry {
            keeper: self.pidfd.try_clone()?,
            mounts: Mounts::new(layout, &writable, current_folder),
            access: Access::only(&layout.outermost_readable(), &writable)?,
        })
    }
}

impl Drop for Namespaces {
    fn drop(&mut self) {
        let _ = self.requests.shutdown(std::net::Shutdown::Both);
        let keeper = self.keeper;
        // The keeper ends only after every command's process has been waited for, which is not up to this thread.
        std::thread::spawn(move || sys::wait_for(keeper));
    }
}

/// Runs in the keeper. It sets up the namespaces, reports the number of the error or else 0, and then serves requests.
fn keep(mut requests: &UnixStream, user: &str, group: &str) -> io::Result<()> {
    sys::block_signals(true);
    sys::ignore_children();
    sys::close_all_but(Some(requests.as_fd()));
    let write = |file: &CStr, text: &str| {
        File::from(rustix::fs::open(file, OFlags::WRONLY, Mode::empty())?)
            .write_all(text.as_bytes())
    };
    let set_up = || {
        rustix::process::chdir(c"/")?;
        write(c"/proc/self/setgroups", "deny")?;
        write(c"/proc/self/uid_map", user)?;
        write(c"/proc/self/gid_map", group)?;
        sys::start_loopback()
    };
    requests.write_all(&[set_up().map_or_else(|error| code_of(&error), |()| 0)])?;
    loop {
        requests.read_exact(&mut [0])?;
        sys::kill_all_others();
        requests.write_all(&[0])?;
    }
}

fn code_of(error: &io::Error) -> u8 {
    error.raw_os_error().unwrap_or(libc::ENOSYS) as u8
}

/// All that a new process needs to isolate itself.
struct Entry {
    keeper: OwnedFd,
    mounts: Mounts,
    access: Access,
}

impl Entry {
    fn enter(&mut self) -> io::Result<()> {
        sys::join(self.keeper.as_fd(), SHARED)?;
        relay::continue_in_child()?;
        self.mounts.apply(|folder| self.access.allow_mount(folder))?;
        sys::drop_capabilities_at_exec()?;
        sys::close_others_at_exec()?;
        self.access.enforce()?;
        seccomp::apply()
    }
}

/// Why this system cannot isolate a command, or `None` if it can. The first call tries every step of it.
pub fn obstacle() -> Option<&'static str> {
    static OBSTACLE: LazyLock<Option<String>> = LazyLock::new(|| try_isolating().err());
    OBSTACLE.as_deref()
}

fn try_isolating() -> Result<(), String> {
    if !access::is_available() {
        return Err("this system has no Landlock (Linux 5.19 and later do)".into());
    }
    let attempt = || {
        let namespaces = Namespaces::new()?;
        let mut entry = namespaces.entry(&Layout::default(), Path::new("/"))?;
        let child = sys::fork_into(0, || {
            entry.enter().inspect_err(|error| sys::exit(code_of(error).into()))
        })?;
        match sys::wait_for(child).and_then(|status| status.exit_status()) {
            Some(0) => Ok(()),
            code => Err(io::Error::from_raw_os_error(code.unwrap_or(libc::ENOSYS))),
        }
    };
    attempt().map_err(|error: io::Error| {
        let restriction = std::fs::read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
        match restriction.is_ok_and(|value| value.starts_with(b"1")) {
            true => "AppArmor lets only listed programs use namespaces".into(),
            false => format!("namespaces cannot be used here, as in most containers: {error}"),
        }
    })
}
