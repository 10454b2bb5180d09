//! Processes and consoles on Windows.

#![expect(unsafe_code, reason = "Win32 calls")]

mod apps;

use std::collections::HashMap;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

pub(crate) use apps::end_all_but_apps;
use windows_sys::Win32::Foundation::{
    HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, SetHandleInformation,
};
use windows_sys::Win32::System::Console::GetConsoleProcessList;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};

/// Whether this program was started by a double click, so that its console closes when it ends.
pub fn owns_console() -> bool {
    let mut sharers = [0; 2];
    // SAFETY: the length is the buffer's.
    unsafe { GetConsoleProcessList(sharers.as_mut_ptr(), 2) == 1 }
}

/// Keeps children from inheriting the standard streams. An app that held stdout open would keep our caller waiting.
pub(crate) fn disable_stdio_inheritance() {
    for stream in [
        std::io::stdin().as_raw_handle(),
        std::io::stdout().as_raw_handle(),
        std::io::stderr().as_raw_handle(),
    ] {
        // SAFETY: a handle that is not valid only makes the call fail.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Lets children inherit `handle`, and returns its number.
pub(crate) fn make_inheritable(handle: &impl AsRawHandle) -> std::io::Result<usize> {
    let handle = handle.as_raw_handle();
    // SAFETY: the handle is open, since its owner is borrowed.
    match unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } {
        0 => Err(std::io::Error::last_os_error()),
        _ => Ok(handle.addr()),
    }
}

/// A process, as the system lists it.
struct Listed {
    parent: u32,
    /// The name of its program's file, in lower case.
    program: String,
}

/// Every process, by its id.
fn processes() -> HashMap<u32, Listed> {
    let mut all = HashMap::new();
    let mut entry =
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: the snapshot is checked and then owned, and `entry` states its size.
    unsafe {
        let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
        let Some(snapshot) =
            (snapshot != INVALID_HANDLE_VALUE).then(|| OwnedHandle::from_raw_handle(snapshot))
        else {
            return all;
        };
        let mut is_there = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
        while is_there != 0 {
            let name = entry.szExeFile.split(|&unit| unit == 0).next().unwrap_or_default();
            let program = String::from_utf16_lossy(name).to_lowercase();
            all.insert(entry.th32ProcessID, Listed { parent: entry.th32ParentProcessID, program });
            is_there = Process32NextW(snapshot.as_raw_handle(), &mut entry);
        }
    }
    all
}

/// `pid` and its ancestors. Explorer is left out as a parent, because it starts programs but shows none of their prompts.
pub(crate) fn ancestry(pid: u32) -> impl Iterator<Item = u32> {
    let all = processes();
    std::iter::successors(Some(pid), move |pid| {
        let parent = all.get(pid)?.parent;
        all.get(&parent).is_none_or(|it| it.program != "explorer.exe").then_some(parent)
    })
}
