//! Top-level windows.

use std::time::Duration;

use async_trait::async_trait;
use deskhand_step::WindowChange;
use windows_sys::Win32::Foundation::RECT;
use windows_sys::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DwmGetWindowAttribute,
};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::hwnd::{Hwnd, rect, top_level};
use super::{menus, process};
use crate::{Error, Point, Rect, Result, Window, WindowId, WindowKind, Windows};

const SHELL_CLASSES: [&str; 4] = ["Progman", "WorkerW", "Shell_TrayWnd", "Shell_SecondaryTrayWnd"];
const POPUPS: [&str; 3] = [menus::POPUP_CLASS, "ComboLBox", "tooltips_class32"];
/// How long an app is given to read its input queue. A sent message overtakes queued input, so a ping is not enough.
const INPUT_READ_DELAY: Duration = Duration::from_millis(30);

#[derive(Clone, Copy)]
pub(super) struct TopLevel;

fn dwm_attribute<T: Default>(window: Hwnd, attribute: i32) -> Option<T> {
    let mut value = T::default();
    // SAFETY: the size is the value's, and both types that are asked for are plain numbers.
    (unsafe {
        DwmGetWindowAttribute(
            window.raw(),
            attribute.cast_unsigned(),
            (&raw mut value).cast(),
            size_of::<T>() as u32,
        )
    } == 0)
        .then_some(value)
}

/// The client area, with the menu bar.
fn content(window: Hwnd) -> Rect {
    menus::bar_area(window).map_or(window.client_area(), |bar| bar.union(window.client_area()))
}

fn describe(window: Hwnd, active: Option<Hwnd>) -> Option<Window> {
    let (class, extended) = (window.class(), window.long(GWL_EXSTYLE));
    // A window on another virtual desktop, or of a Store app that sleeps, is cloaked.
    let is_hidden = dwm_attribute::<u32>(window, DWMWA_CLOAKED).is_some_and(|cloaked| cloaked != 0)
        || window.area().height < 3;
    if is_hidden
        || class == crate::overlay::CLASS
        || class == "SysShadow"
        || (extended & WS_EX_TRANSPARENT != 0 && extended & WS_EX_LAYERED != 0)
    {
        return None;
    }
    let owner = window
        .relative(GW_OWNER)
        .filter(|owner| owner.has_style(WS_VISIBLE) && !owner.area().is_empty());
    let is_bare = !window.has_style(WS_CAPTION)
        && active != Some(window)
        && extended & (WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE) != 0;
    // The frame of a Store app belongs to a host that all of them share.
    let inner = window
        .children()
        .filter(|_| class == "ApplicationFrameWindow")
        .map(|child| child.pid())
        .find(|&pid| pid != window.pid());
    let pid = inner.unwrap_or(window.pid());
    Some(Window {
        id: WindowId(window.0 as u64),
        pid,
        app: Some(process::names(pid))
            .filter(|names| !names.is_empty())
            .unwrap_or_else(|| vec![class.clone()]),
        title: window.title(),
        kind: match () {
            () if SHELL_CLASSES.contains(&class.as_str()) => WindowKind::Auxiliary,
            () if POPUPS.contains(&class.as_str()) || is_bare => WindowKind::Popup,
            () if owner.is_some() => WindowKind::Dialog,
            () => WindowKind::Normal,
        },
        bounds: content(window),
        frame: dwm_attribute::<RECT>(window, DWMWA_EXTENDED_FRAME_BOUNDS)
            .map_or(window.area(), rect),
        placed: true,
        tooltip: class == "tooltips_class32",
        active: active == Some(window),
        minimized: window.has_style(WS_MINIMIZE),
        maximized: window.has_style(WS_MAXIMIZE),
        modal: owner.is_some_and(|owner| owner.has_style(WS_DISABLED))
            && window.has_style(WS_CAPTION)
            && !window.has_style(WS_DISABLED),
    })
}

/// Whether `window` leaves a message unanswered for `limit`.
fn is_silent(window: Hwnd, limit: Duration) -> bool {
    // SAFETY: `WM_NULL` has no parameters.
    let answer = unsafe { window.send_raw(WM_NULL, 0, 0, limit.as_millis() as u32) };
    answer == Err(Error::Unresponsive)
}

#[async_trait]
impl Windows for TopLevel {
    fn list(&self) -> Result<Vec<Window>> {
        let active = Hwnd::foreground();
        Ok(top_level().into_iter().filter_map(|window| describe(window, active)).collect())
    }

    fn at<'a>(&self, point: Point, windows: &'a [Window]) -> Result<Option<&'a Window>> {
        let top = Hwnd::at(point);
        Ok(windows.iter().find(|&window| Some(window.into()) == top))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        let handle = Hwnd::from(window);
        process::check_unlocked().and_then(|()| process::check_reachable(handle))?;
        if window.minimized {
            handle.show(SW_RESTORE);
        }
        // Only the program that sent the last input, or the foreground one, may change the foreground window.
        super::input::send_noop_input();
        // SAFETY: the call dereferences none of its arguments.
        let raise = || unsafe { SetForegroundWindow(handle.raw()) } != 0;
        if !raise()
            && let Some(front) = Hwnd::foreground()
        {
            front.attached(|| _ = raise());
        }
        Ok(())
    }

    fn close(&self, window: &Window) -> Result<()> {
        process::check_reachable(window.into())?;
        Hwnd::from(window).post(WM_SYSCOMMAND, SC_CLOSE as usize, 0)
    }

    fn change(&self, window: &Window, change: WindowChange) -> Result<()> {
        let handle = Hwnd::from(window);
        process::check_reachable(handle)?;
        let command = match change {
            WindowChange::Maximize => SC_MAXIMIZE,
            WindowChange::Minimize => SC_MINIMIZE,
            WindowChange::Restore | WindowChange::Place { .. } => SC_RESTORE,
        };
        handle.send(WM_SYSCOMMAND, command as usize, 0)?;
        let WindowChange::Place { size, corner } = change else { return Ok(()) };
        let (outer, inner) = (handle.area(), content(handle));
        let ((x, y), (width, height)) = (
            corner.unwrap_or((inner.x, inner.y)),
            size.map_or((inner.width, inner.height), |(width, height)| {
                (width.into(), height.into())
            }),
        );
        let (x, y, width, height) = (
            x + outer.x - inner.x,
            y + outer.y - inner.y,
            width + outer.width - inner.width,
            height + outer.height - inner.height,
        );
        // SAFETY: the call dereferences none of its arguments.
        unsafe {
            SetWindowPos(
                handle.raw(),
                std::ptr::null_mut(),
                x,
                y,
                width,
                height,
                SWP_NOZORDER | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS,
            )
        };
        Ok(())
    }

    async fn lagging(&self, windows: &[WindowId], limit: Duration) -> Result<Vec<WindowId>> {
        tokio::time::sleep(INPUT_READ_DELAY).await;
        let mut silent = windows.to_vec();
        let ping = move || {
            silent.retain(|window| is_silent(Hwnd(window.0 as usize), limit));
            silent
        };
        tokio::task::spawn_blocking(ping).await.map_err(|error| Error::Failed(error.to_string()))
    }
}
