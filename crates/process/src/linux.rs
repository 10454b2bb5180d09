//! Finding and ending processes through `/proc`.

use std::collections::HashMap;
use std::os::unix::fs::DirEntryExt;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::process::{
    Pid, Signal, getpid, kill_process, set_child_subreaper, set_parent_process_death_signal,
};

/// Has the kernel send SIGTERM to the process of `command` when this thread ends, even by a crash.
#[expect(unsafe_code, reason = "process-wrap's own way does not build for musl")]
pub fn tie_to_this_thread(command: &mut tokio::process::Command) {
    // SAFETY: the hook is one system call. It takes no lock, and allocates nothing.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
}

/// Makes this process the parent of every orphan below it, so that [`end_descendants`] misses none.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// Asks every process below this one to end, and kills those still there after `grace`.
pub fn end_descendants(grace: Duration) {
    for pid in descendants() {
        // A stopped process handles SIGTERM only once it is continued.
        let _ = kill_process(pid, Signal::TERM).and_then(|()| kill_process(pid, Signal::CONT));
    }
    repeat_until(grace, || descendants().is_empty());
    kill_all(descendants);
}

/// Kills one process.
pub fn kill(pid: u32) -> io::Result<()> {
    let pid = i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(kill_process(pid, Signal::KILL)?)
}

/// Kills the processes that `find` returns until there are none, since a process may fork meanwhile.
pub(crate) fn kill_all(find: impl Fn() -> Vec<Pid>) {
    repeat_until(Duration::from_secs(2), || {
        find().into_iter().filter(|&pid| kill_process(pid, Signal::KILL).is_ok()).count() == 0
    });
}

fn repeat_until(limit: Duration, done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(5));
    }
}

pub(crate) fn ancestry(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Pid::from_raw(pid.cast_signed()), |&pid| parent_while_alive(pid))
        .map(|pid| pid.as_raw_pid().cast_unsigned())
}

fn descendants() -> Vec<Pid> {
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    for Process { pid, .. } in processes() {
        if let Some(parent) = parent_while_alive(pid) {
            children.entry(parent).or_default().push(pid);
        }
    }
    let mut found = children.remove(&getpid()).unwrap_or_default();
    let mut next = 0;
    while let Some(pid) = found.get(next) {
        found.extend(children.remove(pid).unwrap_or_default());
        next += 1;
    }
    found
}

/// A process, told apart from a later one with the same id by the inode of its folder in `/proc`. The kernel may also
/// give the same process a new inode.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Process {
    pub pid: Pid,
    inode: u64,
}

pub(crate) fn processes() -> impl Iterator<Item = Process> {
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        Some(Process { pid, inode: entry.ino() })
    })
}

/// Whether the main thread of `pid` is working, or waiting only for a core or the disk.
pub fn is_busy(pid: u32) -> bool {
    state_and_parent(pid.cast_signed()).is_some_and(|(state, _)| matches!(state, 'R' | 'D'))
}

/// Whether any thread of `pid` is busy, as in [`is_busy`].
pub fn has_busy_thread(pid: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    threads.filter_map(|thread| thread.file_name().to_str()?.parse().ok()).any(is_busy)
}

fn parent_while_alive(pid: Pid) -> Option<Pid> {
    state_and_parent(pid.as_raw_pid()).filter(|&(state, _)| state != 'Z')?.1
}

fn state_and_parent(pid: i32) -> Option<(char, Option<Pid>)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The program's name comes first, in brackets, and may itself hold spaces and brackets.
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.parse().ok()?, Pid::from_raw(fields.next()?.parse().ok()?)))
}
