//! Windows. The window server lists them, and the AX API moves them.

use std::time::Duration;

use async_trait::async_trait;
use core_foundation::base::{CFType, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::CFDictionary;
use core_foundation::number::CFNumber;
use core_foundation::string::CFString;
use core_graphics::geometry::CGRect;
use core_graphics::window::{
    copy_window_info, kCGNullWindowID, kCGWindowListExcludeDesktopElements, kCGWindowListOptionAll,
    kCGWindowListOptionOnScreenOnly,
};
use deskhand_step::WindowChange;
use xa11y_core::Provider;

use super::screen::{Displays, in_pixels, in_points};
use super::tree::element_of;
use crate::{Error, Point, Rect, Result, Screen, Window, WindowId, WindowKind, Windows};

const MODAL_PANEL_LEVEL: i64 = 8;
const MENU_LEVEL: i64 = 101;
/// How long an app is given to read its input, since macOS does not report when it has.
const INPUT_READ_DELAY: Duration = Duration::from_millis(60);

#[derive(Clone, Copy)]
pub(super) struct Quartz;

/// The name of the bundle that the process runs from, which is the same in every language.
fn bundle_of(pid: u32) -> Option<String> {
    let mut path = [0_u8; 4096];
    // SAFETY: the length is the buffer's.
    let length = unsafe {
        libc::proc_pidpath(pid.cast_signed(), path.as_mut_ptr().cast(), path.len() as u32)
    };
    Some(
        String::from_utf8_lossy(path.get(..usize::try_from(length).ok()?)?)
            .split('/')
            .find_map(|part| part.strip_suffix(".app"))?
            .into(),
    )
}

fn describe(info: &CFDictionary<CFString, CFType>) -> Option<Window> {
    let get = |key: &str| info.find(CFString::new(key));
    let (number, text) = (
        |key| get(key)?.downcast::<CFNumber>()?.to_i64(),
        |key| Some(get(key)?.downcast::<CFString>()?.to_string()),
    );
    let (pid, level, title) = (
        number("kCGWindowOwnerPID")? as u32,
        number("kCGWindowLayer")?,
        text("kCGWindowName").unwrap_or_default(),
    );
    let area = in_pixels(CGRect::from_dict_representation(
        &get("kCGWindowBounds")?.downcast::<CFDictionary>()?,
    )?);
    let shows = get("kCGWindowIsOnscreen")
        .and_then(|shows| shows.downcast::<CFBoolean>())
        .is_some_and(bool::from);
    // Apps keep many hidden windows. A window that is only minimised, or in another Space, has a title.
    (area.height > 10 && (shows || (level == 0 && !title.is_empty()))).then(|| Window {
        id: WindowId(number("kCGWindowNumber").unwrap_or_default().cast_unsigned()),
        pid,
        app: bundle_of(pid)
            .into_iter()
            .chain([text("kCGWindowOwnerName").unwrap_or_else(|| "unknown".into())])
            .collect(),
        title,
        kind: match level {
            0..MODAL_PANEL_LEVEL => WindowKind::Normal,
            MODAL_PANEL_LEVEL => WindowKind::Dialog,
            MENU_LEVEL => WindowKind::Popup,
            _ => WindowKind::Auxiliary,
        },
        bounds: area,
        frame: area,
        placed: true,
        // A floating panel is in front without having the focus. `list` keeps only the first window active.
        active: shows && matches!(level, 0 | MODAL_PANEL_LEVEL),
        minimized: !shows,
        maximized: Displays.monitors().is_ok_and(|all| {
            all.iter().any(|monitor| {
                area.width * 10 >= monitor.width * 9 && area.height * 10 >= monitor.height * 8
            })
        }),
        modal: level == MODAL_PANEL_LEVEL,
        tooltip: false,
    })
}

fn listed(option: u32) -> Vec<Window> {
    let all = copy_window_info(option | kCGWindowListExcludeDesktopElements, kCGNullWindowID);
    // SAFETY: the list holds dictionaries with texts as keys, and outlives them.
    let info = all
        .iter()
        .flat_map(|all| all.iter())
        .map(|item| unsafe { CFDictionary::<CFString, CFType>::wrap_under_get_rule(item.cast()) });
    info.filter_map(|info| describe(&info)).collect()
}

#[async_trait]
impl Windows for Quartz {
    fn list(&self) -> Result<Vec<Window>> {
        // Only the on-screen list is in stacking order. The Dock and the menu bar lie over all
        // windows, but let clicks through there.
        let mut windows = listed(kCGWindowListOptionOnScreenOnly);
        windows.retain(|window| window.kind != WindowKind::Auxiliary);
        // A sheet has no title, and is in its parent's tree.
        let parents = windows.clone();
        windows.retain(|window| {
            window.kind != WindowKind::Normal
                || !window.title.is_empty()
                || !parents.iter().any(|parent| {
                    parent.pid == window.pid
                        && !parent.title.is_empty()
                        && parent.frame.contains(window.frame.centre())
                })
        });
        windows
            .iter_mut()
            .filter(|window| window.active)
            .skip(1)
            .for_each(|window| window.active = false);
        windows
            .extend(listed(kCGWindowListOptionAll).into_iter().filter(|window| window.minimized));
        Ok(windows)
    }

    fn at<'a>(&self, point: Point, windows: &'a [Window]) -> Result<Option<&'a Window>> {
        Ok(windows.iter().find(|window| !window.minimized && window.frame.contains(point)))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        let (provider, element) = element_of(window)?.ok_or(Error::Gone)?;
        if window.minimized {
            provider.restore(&element)?;
        }
        Ok(provider.activate(&element)?)
    }

    fn close(&self, window: &Window) -> Result<()> {
        let (provider, element) = element_of(window)?.ok_or(Error::Gone)?;
        Ok(provider.close(&element)?)
    }

    fn change(&self, window: &Window, change: WindowChange) -> Result<()> {
        let (provider, element) = element_of(window)?.ok_or(Error::Gone)?;
        let now = window.bounds;
        let wanted = match change {
            WindowChange::Minimize => return Ok(provider.minimize(&element)?),
            WindowChange::Restore if window.minimized => return Ok(provider.restore(&element)?),
            // macOS has no maximised state, so fill the monitor. The system keeps clear of the menu bar and the Dock.
            WindowChange::Maximize => Displays
                .monitors()?
                .into_iter()
                .find(|monitor| monitor.contains(now.centre()))
                .unwrap_or(now),
            WindowChange::Restore => {
                if window.maximized {
                    now.grow(-now.width / 6, -now.height / 6)
                } else {
                    now
                }
            }
            WindowChange::Place { size, corner } => {
                let ((x, y), (width, height)) = (
                    corner.unwrap_or((now.x, now.y)),
                    size.map_or((now.width, now.height), |(width, height)| {
                        (width.into(), height.into())
                    }),
                );
                Rect { x, y, width, height }
            }
        };
        let CGRect { origin, size } = in_points(wanted);
        match provider.move_to(&element, origin.x as i32, origin.y as i32) {
            // xa11y waits for the exact position, which the system may not grant.
            Err(xa11y_core::Error::Timeout { .. }) => {}
            moved => moved?,
        }
        Ok(provider.resize_to(&element, size.width as u32, size.height as u32)?)
    }

    async fn lagging(&self, _: &[WindowId], _: Duration) -> Result<Vec<WindowId>> {
        tokio::time::sleep(INPUT_READ_DELAY).await;
        Ok(Vec::new())
    }
}
