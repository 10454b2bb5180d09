//! Classic menus. They can be read and chosen from while they are closed.

use std::ptr::null_mut;

use deskhand_step::Role;
use windows_sys::Win32::Foundation::RECT;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::hwnd::{Hwnd, rect, top_level};
use super::naming::{Part, caption, handle};
use super::text_from;
use crate::{Node, Rect, Scope, States};

pub(super) const POPUP_CLASS: &str = "#32768";
const MAX_DEPTH: usize = 8;

pub(super) fn bar_area(window: Hwnd) -> Option<Rect> {
    window.menu()?;
    // The bar lies between the title and the client area, and may wrap.
    let (outer, inner) = (window.area(), window.client_area());
    let mut info = MENUBARINFO { cbSize: size_of::<MENUBARINFO>() as u32, ..Default::default() };
    // SAFETY: the pointer is to a local that states its size.
    let (has_info, usual) = unsafe {
        (GetMenuBarInfo(window.raw(), OBJID_MENU, 0, &mut info) != 0, GetSystemMetrics(SM_CYMENU))
    };
    let top = if has_info && info.rcBar.top >= outer.y && info.rcBar.bottom > info.rcBar.top {
        info.rcBar.top
    } else {
        inner.y - usual
    };
    Some(Rect { y: top, height: inner.y - top, ..inner })
}

/// The menu that the window `popup` shows.
fn shown_by(popup: Hwnd) -> Option<HMENU> {
    (popup.class() == POPUP_CLASS)
        .then(|| popup.send(MN_GETHMENU, 0, 0).ok())
        .flatten()
        .filter(|&menu| menu != 0)
        .map(|menu| menu as HMENU)
}

struct MenuReader {
    window: Hwnd,
    scope: Scope,
    open: Vec<HMENU>,
}

/// The items of the menu bar of `window`, or of `window` if it is a popup menu. `None` if no item has a name.
pub(super) fn read(window: Hwnd, scope: Scope) -> Option<Vec<Node>> {
    let (bar, open) = (
        window.menu(),
        top_level()
            .into_iter()
            .filter(|other| other.pid() == window.pid())
            .filter_map(shown_by)
            .collect(),
    );
    let items = MenuReader { window, scope, open }.items(
        bar.or_else(|| shown_by(window))?,
        bar.map_or(null_mut(), |_| window.raw()),
        true,
        0,
    );
    items.iter().any(|item| !item.name.is_empty()).then_some(items)
}

impl MenuReader {
    fn items(
        &self,
        menu: HMENU,
        holder: windows_sys::Win32::Foundation::HWND,
        shows: bool,
        depth: usize,
    ) -> Vec<Node> {
        let item = |index: u32| {
            let mut info = MENUITEMINFOW {
                cbSize: size_of::<MENUITEMINFOW>() as u32,
                fMask: MIIM_FTYPE | MIIM_STATE | MIIM_ID | MIIM_SUBMENU,
                ..Default::default()
            };
            let mut area = RECT::default();
            // SAFETY: the pointers are to locals, and the length is the buffer's.
            let text = text_from(256, |buffer, length| unsafe {
                GetMenuItemInfoW(menu, index, 1, &mut info);
                GetMenuItemRect(holder, menu, index, &mut area);
                GetMenuStringW(menu, index, buffer, length, MF_BYPOSITION);
            });
            let (inner, name) = (
                Some(info.hSubMenu).filter(|inner| !inner.is_null() && depth < MAX_DEPTH),
                caption(text.split('\t').next()?),
            );
            let mut node = match inner {
                _ if info.fType & MFT_SEPARATOR != 0 => return None,
                Some(inner) => {
                    Node::new(handle(self.window, Part::Menu, inner as usize), Role::Menu, name)
                }
                // An item of an open menu is clicked, which also closes the menu.
                None => Node::new(
                    handle(self.window, Part::Command, info.wID as usize),
                    Role::MenuItem,
                    name,
                ),
            };
            node.bounds = Some(rect(area)).filter(|area| shows && !area.is_empty());
            node.states.set(States::OFFSCREEN, !shows);
            node.states.set(States::DISABLED, info.fState & MFS_DISABLED != 0);
            node.states.set(States::CHECKED | States::CHECKABLE, info.fState & MFS_CHECKED != 0);
            node.states.set(States::SELECTED, shows && info.fState & MFS_HILITE != 0);
            match inner {
                Some(inner) if self.scope.menus || self.open.contains(&inner) => {
                    node.children =
                        self.items(inner, null_mut(), self.open.contains(&inner), depth + 1)
                }
                Some(inner) => node.unread = count(inner) as usize,
                None => {}
            }
            Some(node)
        };
        (0..count(menu)).filter_map(item).collect()
    }
}

fn count(menu: HMENU) -> u32 {
    // SAFETY: the call dereferences none of its arguments.
    unsafe { GetMenuItemCount(menu) }.clamp(0, 500).cast_unsigned()
}

pub(super) fn is_any_open(window: Hwnd) -> bool {
    top_level().into_iter().any(|other| other.pid() == window.pid() && other.class() == POPUP_CLASS)
}
