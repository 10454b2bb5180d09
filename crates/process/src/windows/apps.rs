//! Ends a job's processes, but for its apps.
//!
//! A shell waits for no app on Windows, so `notepad a.txt` ends at once and leaves its window to the user. No process can
//! leave a job, so the others are ended one by one, and the job is then told to end nothing as it closes.

use std::any::Any;
use std::collections::HashSet;
use std::os::windows::fs::FileExt;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::time::{Duration, Instant};

use process_wrap::tokio::{ChildWrapper, JobObjectChild};
use windows_sys::Win32::Foundation::{HANDLE, HWND, LPARAM};
use windows_sys::Win32::System::JobObjects::{
    IsProcessInJob, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_TERMINATE, QueryFullProcessImageNameW,
    TerminateProcess,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    EnumWindows, GetWindowThreadProcessId, IsWindowVisible,
};

use crate::MAX_GENERATIONS;

/// How long after its command's end an app may take to show a window.
const START_TIME: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Ending processes that go on starting others is given up after this many rounds, and the whole job is ended.
const MAX_ROUNDS: usize = 500;

/// Ends each process of the job `child` that neither has a window, nor was started by one that has. Returns false if the
/// job still has to be ended.
pub(crate) fn end_all_but_apps(child: &dyn ChildWrapper, command_end: Instant) -> bool {
    let Some(child) = (child as &dyn Any).downcast_ref::<JobObjectChild>() else { return false };
    let job = child.job_handle().as_handle().as_raw_handle();
    for _ in 0..MAX_ROUNDS {
        let (all, with_window) = (super::processes(), window_owners());
        // A console's host ends with the last process that uses it, which may be an app.
        let own = all.iter().filter(|(_, listed)| listed.program != "conhost.exe");
        let own: Vec<_> = own.filter_map(|(&pid, _)| Some((pid, open_in(job, pid)?))).collect();
        let is_early = command_end.elapsed() < START_TIME;
        let apps: HashSet<_> = own
            .iter()
            .filter(|(pid, it)| with_window.contains(pid) || (is_early && is_graphical(it)))
            .map(|&(pid, _)| pid)
            .collect();
        if apps.is_empty() {
            return false;
        }
        let mut is_settled = true;
        for (pid, process) in &own {
            let line = std::iter::successors(Some(*pid), |pid| Some(all.get(pid)?.parent));
            let owners: Vec<_> =
                line.take(MAX_GENERATIONS).filter(|it| apps.contains(it)).collect();
            if owners.is_empty() {
                // SAFETY: the handle is open.
                unsafe { TerminateProcess(process.as_raw_handle(), 1) };
            }
            is_settled &= owners.iter().any(|app| with_window.contains(app));
        }
        if is_settled {
            return lift_limits(job);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    false
}

/// Opens the process `pid`, if it is in `job`.
fn open_in(job: HANDLE, pid: u32) -> Option<OwnedHandle> {
    let mut is_in_job = 0;
    // SAFETY: a handle that is not null is ours to close, and the pointer is to a local.
    unsafe {
        let raw = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_TERMINATE, 0, pid);
        let process = (!raw.is_null()).then(|| OwnedHandle::from_raw_handle(raw))?;
        IsProcessInJob(raw, job, &mut is_in_job);
        (is_in_job != 0).then_some(process)
    }
}

/// The processes that have a visible window.
fn window_owners() -> HashSet<u32> {
    unsafe extern "system" fn add(window: HWND, all: LPARAM) -> i32 {
        let mut pid = 0;
        // SAFETY: `all` is the set below, which nothing else uses during the call.
        unsafe {
            if IsWindowVisible(window) != 0 && GetWindowThreadProcessId(window, &mut pid) != 0 {
                (*(all as *mut HashSet<u32>)).insert(pid);
            }
        }
        1
    }
    let mut all = HashSet::<u32>::new();
    // SAFETY: see `add`.
    unsafe { EnumWindows(Some(add), (&raw mut all) as LPARAM) };
    all
}

/// Whether the header of the process's program says that it is made for windows, and not for a console.
fn is_graphical(process: &OwnedHandle) -> bool {
    /// The place in the file that holds the header's offset, and the place in the header that names the subsystem.
    const PLACES: (u64, u64) = (0x3c, 0x5c);
    const IMAGE_SUBSYSTEM_WINDOWS_GUI: u32 = 2;
    let (mut path, mut length) = ([0; 1024], 1024);
    // SAFETY: the length is the buffer's.
    unsafe {
        QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &mut length)
    };
    let subsystem = || {
        let file =
            std::fs::File::open(String::from_utf16_lossy(path.get(..length as usize)?)).ok()?;
        let number_at = |at| {
            let mut bytes = [0; 4];
            file.seek_read(&mut bytes, at).ok().map(|_| u32::from_le_bytes(bytes))
        };
        Some(number_at(u64::from(number_at(PLACES.0)?) + PLACES.1)? & 0xffff)
    };
    subsystem() == Some(IMAGE_SUBSYSTEM_WINDOWS_GUI)
}

fn lift_limits(job: HANDLE) -> bool {
    let none = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&none) as u32);
    // SAFETY: the size is that of the value, which is of the type that `kind` names.
    unsafe { SetInformationJobObject(job, kind, (&raw const none).cast(), size) != 0 }
}
