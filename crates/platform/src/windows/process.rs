//! Identifies a window's process, and checks whether input can reach it.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;

use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_QUERY, TokenElevation};
use windows_sys::Win32::Storage::Packaging::Appx::GetApplicationUserModelId;
use windows_sys::Win32::System::StationsAndDesktops::{
    CloseDesktop, DESKTOP_READOBJECTS, OpenInputDesktop,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_TERMINATE,
    QueryFullProcessImageNameW, TerminateProcess,
};

use super::hwnd::Hwnd;
use super::{failed, text_from};
use crate::{Error, Result};

const LOCKED: &str = "the screen is locked, disconnected or shows a prompt for administrator rights; the user must return to the desktop";

fn open(pid: u32, access: u32) -> Option<OwnedHandle> {
    // SAFETY: a handle that is not null is ours to close.
    unsafe {
        Some(OpenProcess(access, 0, pid))
            .filter(|handle| !handle.is_null())
            .map(|handle| OwnedHandle::from_raw_handle(handle))
    }
}

/// The process's program name, and for a Store app its id.
pub(super) fn names(pid: u32) -> Vec<String> {
    let Some(process) = open(pid, PROCESS_QUERY_LIMITED_INFORMATION) else { return Vec::new() };
    let path = text_from(1024, |buffer, length| {
        // SAFETY: the length is the buffer's.
        _ = unsafe {
            QueryFullProcessImageNameW(
                process.as_raw_handle(),
                0,
                buffer,
                &mut length.cast_unsigned(),
            )
        }
    });
    let program = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_packaged = ["WindowsApps", "SystemApps", "ImmersiveControlPanel"]
        .iter()
        .any(|folder| path.contains(folder));
    let id = is_packaged.then(|| {
        text_from(256, |buffer, length| {
            // SAFETY: the length is the buffer's.
            _ = unsafe {
                GetApplicationUserModelId(
                    process.as_raw_handle(),
                    &mut length.cast_unsigned(),
                    buffer,
                )
            }
        })
    });
    [program].into_iter().chain(id).filter(|name| !name.is_empty()).collect()
}

/// Whether the process runs as administrator. A process whose token we cannot open has more rights than we do.
fn is_elevated(pid: u32) -> bool {
    let Some(process) = open(pid, PROCESS_QUERY_LIMITED_INFORMATION) else { return false };
    let (mut token, mut elevated, mut size) = (std::ptr::null_mut(), 0_u32, 0);
    // SAFETY: the pointers are to locals of the sizes given, and the token is ours to close.
    unsafe {
        if OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token) == 0 {
            return true;
        }
        GetTokenInformation(
            OwnedHandle::from_raw_handle(token).as_raw_handle(),
            TokenElevation,
            (&raw mut elevated).cast(),
            4,
            &mut size,
        );
    }
    elevated != 0
}

/// Fails if the window's process has more rights than we do, since Windows silently drops input to it.
pub(super) fn check_reachable(window: Hwnd) -> Result<()> {
    match is_elevated(window.pid()) && !is_elevated(std::process::id()) {
        true => Err(Error::Failed(format!(
            "{:?} runs as administrator, so Windows keeps Deskhand out. Start that app normally, or Deskhand as administrator",
            window.title()
        ))),
        false => Ok(()),
    }
}

/// Fails if the screen is locked, or otherwise takes no input.
pub fn check_unlocked() -> Result<()> {
    // SAFETY: the calls take no pointers.
    let is_open = unsafe {
        Some(OpenInputDesktop(0, 0, DESKTOP_READOBJECTS))
            .filter(|desktop| !desktop.is_null())
            .map(|desktop| CloseDesktop(desktop))
            .is_some()
    };
    let is_lock_screen = |window: Hwnd| names(window.pid()).iter().any(|name| name == "LockApp");
    if is_open && !Hwnd::foreground().is_some_and(is_lock_screen) {
        return Ok(());
    }
    Err(Error::Unavailable(LOCKED.into()))
}

pub(super) fn kill(pid: u32) -> Result<()> {
    // SAFETY: the handle is open.
    let is_done = open(pid, PROCESS_TERMINATE)
        .is_some_and(|process| unsafe { TerminateProcess(process.as_raw_handle(), 1) } != 0);
    if is_done { Ok(()) } else { Err(failed("ending the process")) }
}
