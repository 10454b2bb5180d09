//! A window's handle, with the calls that we make on it. A stale handle only makes a call fail.

use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{
    ERROR_TIMEOUT, GetLastError, HWND, LPARAM, POINT, RECT, SetLastError,
};
use windows_sys::Win32::Graphics::Gdi::ClientToScreen;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::text_from;
use crate::{Error, Point, Rect, Result, Window};

/// How long an app may take over one message.
const ANSWER_MS: u32 = 3000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Hwnd(pub usize);

pub(super) fn rect(RECT { left, top, right, bottom }: RECT) -> Rect {
    Rect { x: left, y: top, width: right - left, height: bottom - top }
}

impl From<&Window> for Hwnd {
    fn from(window: &Window) -> Self {
        Self(window.id.0 as usize)
    }
}

impl Hwnd {
    pub(super) fn of(raw: HWND) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw as usize))
    }

    pub(super) fn raw(self) -> HWND {
        self.0 as HWND
    }

    pub(super) fn foreground() -> Option<Self> {
        // SAFETY: the call has no arguments.
        Self::of(unsafe { GetForegroundWindow() })
    }

    /// The top-level window that a click at `point` would reach.
    pub(super) fn at(point: Point) -> Option<Self> {
        // SAFETY: the call dereferences none of its arguments.
        Self::of(unsafe { WindowFromPoint(POINT { x: point.x, y: point.y }) })?.ancestor(GA_ROOT)
    }

    pub(super) fn relative(self, relation: GET_WINDOW_CMD) -> Option<Self> {
        // SAFETY: the call dereferences none of its arguments.
        Self::of(unsafe { GetWindow(self.raw(), relation) })
    }

    pub(super) fn ancestor(self, which: GET_ANCESTOR_FLAGS) -> Option<Self> {
        // SAFETY: the call dereferences none of its arguments.
        Self::of(unsafe { GetAncestor(self.raw(), which) })
    }

    /// The visible children, front first, which in a dialog is also the tab order.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        const MAX_CHILDREN: usize = 2000;
        std::iter::successors(self.relative(GW_CHILD), |child| child.relative(GW_HWNDNEXT))
            .take(MAX_CHILDREN)
            .filter(|child| child.has_style(WS_VISIBLE))
    }

    pub(super) fn long(self, index: WINDOW_LONG_PTR_INDEX) -> u32 {
        // SAFETY: the call dereferences none of its arguments.
        unsafe { GetWindowLongW(self.raw(), index) }.cast_unsigned()
    }

    pub(super) fn has_style(self, style: u32) -> bool {
        self.long(GWL_STYLE) & style == style
    }

    /// The id of the window's thread, which is 0 once the window has gone.
    pub(super) fn thread(self) -> u32 {
        // SAFETY: the call takes a null pointer where no process id is wanted.
        unsafe { GetWindowThreadProcessId(self.raw(), null_mut()) }
    }

    /// The id of the window's process, which is 0 once the window has gone.
    pub(super) fn pid(self) -> u32 {
        let mut pid = 0;
        // SAFETY: the pointer is to a local.
        unsafe { GetWindowThreadProcessId(self.raw(), &mut pid) };
        pid
    }

    pub(super) fn class(self) -> String {
        // SAFETY: the length is the buffer's.
        text_from(256, |buffer, length| _ = unsafe { GetClassNameW(self.raw(), buffer, length) })
    }

    /// The class that the window's class is built on, as Delphi's `TButton` is on `Button`.
    pub(super) fn base_class(self) -> String {
        text_from(256, |buffer, length| {
            // SAFETY: the length is the buffer's.
            _ = unsafe { RealGetWindowClassW(self.raw(), buffer, length.cast_unsigned()) }
        })
    }

    /// The title that the system keeps, so the app is not asked.
    pub(super) fn title(self) -> String {
        text_from(1024, |buffer, length| {
            // SAFETY: the length is the buffer's.
            _ = unsafe { InternalGetWindowText(self.raw(), buffer, length) }
        })
    }

    pub(super) fn area(self) -> Rect {
        let mut area = RECT::default();
        // SAFETY: the pointer is to a local.
        unsafe { GetWindowRect(self.raw(), &mut area) };
        rect(area)
    }

    pub(super) fn client_area(self) -> Rect {
        let (mut area, mut corner) = (RECT::default(), POINT::default());
        // SAFETY: the pointers are to locals.
        unsafe {
            GetClientRect(self.raw(), &mut area);
            ClientToScreen(self.raw(), &mut corner);
        }
        rect(area).shift(corner.x, corner.y)
    }

    pub(super) fn menu(self) -> Option<HMENU> {
        // SAFETY: the call dereferences none of its arguments.
        Some(unsafe { GetMenu(self.raw()) }).filter(|menu| !menu.is_null())
    }

    /// The control that has the keyboard focus in this window's thread.
    pub(super) fn focus(self) -> Option<Self> {
        let mut info =
            GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
        // SAFETY: the pointer is to a local that states its size.
        unsafe { GetGUIThreadInfo(self.thread(), &mut info) };
        Self::of(info.hwndFocus)
    }

    /// Sends a message whose parameters are numbers, and waits for the answer.
    pub(super) fn send(self, message: u32, first: usize, second: isize) -> Result<isize> {
        // SAFETY: the window is another program's, so no number is taken for a pointer into ours.
        unsafe { self.send_raw(message, first, second, ANSWER_MS) }
    }

    /// # Safety
    /// Whatever `message` takes for a pointer must be valid for it.
    pub(super) unsafe fn send_raw(
        self,
        message: u32,
        first: usize,
        second: isize,
        limit_ms: u32,
    ) -> Result<isize> {
        let mut answer = 0;
        // SAFETY: the caller vouches for the parameters.
        unsafe {
            SetLastError(0);
            match SendMessageTimeoutW(
                self.raw(),
                message,
                first,
                second,
                SMTO_ABORTIFHUNG,
                limit_ms,
                &mut answer,
            ) {
                0 if IsWindow(self.raw()) == 0 => Err(Error::Gone),
                0 if [0, ERROR_TIMEOUT].contains(&GetLastError()) => Err(Error::Unresponsive),
                0 => Err(Error::Unsupported),
                _ => Ok(answer.cast_signed()),
            }
        }
    }

    /// Sends a message that takes a string, which the system copies to the other process.
    pub(super) fn send_text(self, message: u32, first: usize, text: &str) -> Result<isize> {
        let text = super::wide(text);
        // SAFETY: the text ends in a zero, and outlives the call.
        unsafe { self.send_raw(message, first, text.as_ptr() as isize, ANSWER_MS) }
    }

    /// Asks for the control's text, up to `length` UTF-16 units.
    pub(super) fn text(self, length: usize) -> Result<String> {
        let mut sent = Ok(0);
        let text = text_from(length, |buffer, size| {
            // SAFETY: the size is the buffer's.
            sent = unsafe { self.send_raw(WM_GETTEXT, size as usize, buffer as isize, ANSWER_MS) }
        });
        sent.map(|_| text)
    }

    /// Asks a list for the text of item `index`, with its messages for an item's `length` and `text`. An item of over
    /// half a million UTF-16 units reads as empty.
    pub(super) fn item_text(self, [length, text]: [u32; 2], index: usize) -> Result<String> {
        // The message takes no buffer size, and the app may replace the item once it is measured. So the buffer is far
        // larger than any real item, which is cheap, since its unwritten pages are never mapped.
        const CAPACITY: usize = 1 << 20;
        if self.send(length, index, 0)?.cast_unsigned() > CAPACITY / 2 {
            return Ok(String::new());
        }
        let mut sent = Ok(0);
        let text = text_from(CAPACITY, |buffer, _| {
            // SAFETY: the buffer outlives the call, and has room for the item as explained above.
            sent = unsafe { self.send_raw(text, index, buffer as isize, ANSWER_MS) }
        });
        sent.map(|_| text)
    }

    /// Posts a message whose parameters are numbers, and does not wait.
    pub(super) fn post(self, message: u32, first: usize, second: isize) -> Result<()> {
        // SAFETY: the call dereferences none of its arguments.
        if unsafe { PostMessageW(self.raw(), message, first, second) } == 0 {
            Err(super::failed("sending a message"))
        } else {
            Ok(())
        }
    }

    pub(super) fn show(self, how: SHOW_WINDOW_CMD) {
        // SAFETY: the call dereferences none of its arguments.
        unsafe { ShowWindowAsync(self.raw(), how) };
    }

    /// Runs `work` with this thread's input attached to the window's thread, which the focus calls require.
    pub(super) fn attached(self, work: impl FnOnce()) {
        use windows_sys::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
        let attach = |on: bool| {
            // SAFETY: the message is a local, and the rest are values. Asking for a message gives this thread its queue.
            unsafe {
                PeekMessageW(&mut MSG::default(), null_mut(), 0, 0, PM_NOREMOVE);
                AttachThreadInput(GetCurrentThreadId(), self.thread(), on.into());
            }
        };
        attach(true);
        work();
        attach(false);
    }
}

/// The visible top-level windows, front first.
pub(super) fn top_level() -> Vec<Hwnd> {
    unsafe extern "system" fn add(window: HWND, all: LPARAM) -> i32 {
        // SAFETY: `all` is the vector below, which nothing else uses during the call.
        unsafe { &mut *(all as *mut Vec<Hwnd>) }
            .extend(Hwnd::of(window).filter(|window| window.has_style(WS_VISIBLE)));
        1
    }
    let mut all = Vec::<Hwnd>::new();
    // SAFETY: see `add`.
    unsafe { EnumWindows(Some(add), (&raw mut all) as LPARAM) };
    all
}

/// Handles this thread's messages for up to `milliseconds`.
pub(super) fn pump(milliseconds: u32) {
    let mut message = MSG::default();
    // SAFETY: the message is a local, and no handles are waited for.
    unsafe {
        MsgWaitForMultipleObjects(0, std::ptr::null(), 0, milliseconds, QS_ALLINPUT);
        while PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
            DispatchMessageW(&message);
        }
    }
}
