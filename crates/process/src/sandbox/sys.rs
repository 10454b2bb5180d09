//! The system calls of the sandbox. None of these functions allocates, so all may run between fork and exec.
#![expect(unsafe_code, reason = "the standard library has none of these calls")]

use std::ffi::{CStr, c_int, c_long, c_uint, c_ulong};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::{null, null_mut};

use rustix::process::{Pid, WaitOptions, WaitStatus};

const OPEN_TREE_CLONE: c_int = 1;
const AT_RECURSIVE: c_int = 0x8000;
const MOVE_MOUNT_F_EMPTY_PATH: c_int = 4;
const MOUNT_ATTR_RDONLY: u64 = 1;
const CLOSE_RANGE_CLOEXEC: c_uint = 4;
/// `SECBIT_NOROOT` and `SECBIT_NOROOT_LOCKED`.
const NO_ROOT: c_ulong = 0b11;

fn check(result: impl Into<c_long>) -> io::Result<c_long> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Forks into the new `namespaces`, and runs `child` there. The C library's fork handlers do not run.
pub fn fork_into(namespaces: c_int, child: impl FnOnce() -> io::Result<()>) -> io::Result<Pid> {
    fork(namespaces)?.ok_or_else(|| exit(child().map_or(1, |()| 0)))
}

/// Returns the child's id in the parent, and `None` in the child, which must keep to system calls.
pub fn fork(namespaces: c_int) -> io::Result<Option<Pid>> {
    let flags = c_long::from(namespaces | libc::SIGCHLD);
    // SAFETY: with no stack and no shared memory, this is a fork.
    let pid = check(unsafe {
        libc::syscall(libc::SYS_clone, flags, 0_usize, 0_usize, 0_usize, 0_usize)
    })?;
    Ok(Pid::from_raw(pid as i32))
}

pub fn exit(status: c_int) -> ! {
    // SAFETY: it has no precondition.
    unsafe { libc::_exit(status) }
}

pub fn wait_for(child: Pid) -> Option<WaitStatus> {
    let waited =
        rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(child), WaitOptions::empty()));
    waited.ok().flatten().map(|(_, status)| status)
}

/// Joins the `namespaces` of the process that `pidfd` refers to.
pub fn join(pidfd: BorrowedFd<'_>, namespaces: c_int) -> io::Result<()> {
    // SAFETY: it takes no pointer.
    check(unsafe { libc::setns(pidfd.as_raw_fd(), namespaces) }).map(drop)
}

/// Gives this process its own copy of the mounts, which passes no change back.
pub fn detach_mounts() -> io::Result<()> {
    // SAFETY: the one pointer that is read is a C string.
    unsafe {
        check(libc::unshare(libc::CLONE_NEWNS))?;
        check(libc::mount(null(), c"/".as_ptr(), null(), libc::MS_REC | libc::MS_PRIVATE, null()))
            .map(drop)
    }
}

/// Mounts a new file system of the given `kind`.
pub fn mount(kind: &CStr, target: &CStr, options: &CStr) -> io::Result<()> {
    let (kind, flags) = (kind.as_ptr(), libc::MS_NOSUID);
    // SAFETY: all pointers are C strings.
    check(unsafe { libc::mount(kind, target.as_ptr(), kind, flags, options.as_ptr().cast()) })
        .map(drop)
}

/// A copy of `path` and the mounts below it, for [`attach`]. A link is copied as a link.
pub fn copy_tree(path: &CStr) -> io::Result<OwnedFd> {
    let flags = OPEN_TREE_CLONE | AT_RECURSIVE | libc::O_CLOEXEC | libc::AT_SYMLINK_NOFOLLOW;
    // SAFETY: the pointer is a C string, and the descriptor is new.
    unsafe {
        let tree = check(libc::syscall(libc::SYS_open_tree, libc::AT_FDCWD, path.as_ptr(), flags))?;
        Ok(OwnedFd::from_raw_fd(tree as c_int))
    }
}

/// Mounts `tree` on `target` itself, even if that is a link.
pub fn attach(tree: OwnedFd, target: &CStr) -> io::Result<()> {
    let (tree, target, flags) = (tree.as_raw_fd(), target.as_ptr(), MOVE_MOUNT_F_EMPTY_PATH);
    // SAFETY: both pointers are C strings.
    check(unsafe {
        libc::syscall(libc::SYS_move_mount, tree, c"".as_ptr(), libc::AT_FDCWD, target, flags)
    })
    .map(drop)
}

/// Makes the mount at `path`, and all below it, read-only.
pub fn make_read_only(path: &CStr) -> io::Result<()> {
    let attributes = [MOUNT_ATTR_RDONLY, 0, 0, 0];
    let (path, size) = (path.as_ptr(), size_of_val(&attributes));
    // SAFETY: `path` is a C string, and `attributes` has the layout of `struct mount_attr`.
    check(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path,
            AT_RECURSIVE,
            attributes.as_ptr(),
            size,
        )
    })
    .map(drop)
}

pub fn start_loopback() -> io::Result<()> {
    // SAFETY: the descriptor is new, and zeros are a valid `ifreq`, which outlives the call.
    unsafe {
        let socket = check(libc::socket(libc::AF_INET, libc::SOCK_DGRAM, 0))?;
        let socket = OwnedFd::from_raw_fd(socket as c_int);
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        check(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request))
            .map(drop)
    }
}

/// Has the next exec drop every capability, also for the superuser.
pub fn drop_capabilities_at_exec() -> io::Result<()> {
    // SAFETY: it takes no pointer.
    check(unsafe { libc::prctl(libc::PR_SET_SECUREBITS, NO_ROOT, 0_usize, 0_usize, 0_usize) })
        .map(drop)
}

pub fn install_filter(program: &[libc::sock_filter]) -> io::Result<()> {
    let program =
        libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
    // SAFETY: the kernel only reads the program, whose length is given.
    check(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &raw const program)
    })
    .map(drop)
}

/// Closes every descriptor but `kept`. Their owners must never be dropped.
pub fn close_all_but(kept: Option<BorrowedFd<'_>>) {
    let first = kept.map_or(0, |kept| kept.as_raw_fd() as c_uint + 1);
    // SAFETY: the callers are forked processes that end without dropping anything.
    unsafe {
        if first > 1 {
            libc::syscall(libc::SYS_close_range, 0, first - 2, 0);
        }
        libc::syscall(libc::SYS_close_range, first, c_uint::MAX, 0);
    }
}

/// Has the next exec close all but the standard streams.
pub fn close_others_at_exec() -> io::Result<()> {
    // SAFETY: it closes nothing now.
    check(unsafe { libc::syscall(libc::SYS_close_range, 3, c_uint::MAX, CLOSE_RANGE_CLOEXEC) })
        .map(drop)
}

/// Blocks every signal, or none.
pub fn block_signals(is_blocked: bool) {
    // SAFETY: zeros are an empty set, which outlives the calls.
    unsafe {
        let mut signals: libc::sigset_t = std::mem::zeroed();
        if is_blocked {
            libc::sigfillset(&raw mut signals);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &raw const signals, null_mut());
    }
}

/// Has the kernel remove this process's children as they end.
pub fn ignore_children() {
    // SAFETY: it installs no handler.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
}

/// Kills every other process that this one can see.
pub fn kill_all_others() {
    // SAFETY: it takes no pointer. The check keeps it to the first process of a PID namespace.
    unsafe {
        if libc::getpid() == 1 {
            libc::kill(-1, libc::SIGKILL);
        }
    }
}

/// Ends this process by `signal`, with no core dump.
pub fn die_by(signal: c_int) -> ! {
    // SAFETY: zeros are an empty set, which outlives the calls. No handler is installed.
    unsafe {
        let mut signals: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&raw mut signals, signal);
        libc::prctl(libc::PR_SET_DUMPABLE, 0_usize, 0_usize, 0_usize, 0_usize);
        libc::signal(signal, libc::SIG_DFL);
        libc::kill(libc::getpid(), signal);
        libc::sigprocmask(libc::SIG_UNBLOCK, &raw const signals, null_mut());
    }
    exit(128 + signal)
}
