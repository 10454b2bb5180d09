//! Windows, through the window manager's standard hints (EWMH).

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use deskhand_step::WindowChange;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, GetPropertyReply, Gravity, MapState,
    Window as Xid, WindowClass,
};

use super::{Display, UNPINGABLE_WAIT, numbers, tray};
use crate::{Error, Point, Rect, Result, Window, WindowId, WindowKind, Windows};

/// Marks a request as the user's own, which focus-stealing prevention lets through.
const FROM_PAGER: u32 = 2;

pub(crate) struct Ewmh(pub Arc<Display>);

impl Ewmh {
    /// Menus and tooltips bypass the window manager, so they are found among the root's children.
    fn popups(&self) -> Result<Vec<Xid>> {
        let x = &self.0.x;
        let children = x.query_tree(self.0.root)?.reply()?.children;
        let asked: Vec<_> =
            children.iter().map(|&child| (child, x.get_window_attributes(child))).collect();
        let shown = asked.into_iter().filter_map(|(child, cookie)| {
            let attributes = cookie.ok()?.reply().ok()?;
            let shows = attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT;
            (attributes.override_redirect && shows).then_some(child)
        });
        Ok(shown.collect())
    }

    /// Sends every request about a window, and returns a closure that waits for the replies.
    fn describe(
        &self,
        id: Xid,
        is_popup: bool,
        active: Option<Xid>,
    ) -> impl FnOnce() -> Result<Window> {
        let (display, atoms) = (&*self.0, &self.0.atoms);
        let names = [
            display.property(id, atoms._NET_WM_NAME),
            display.property(id, AtomEnum::WM_NAME.into()),
        ];
        let class = display.property(id, AtomEnum::WM_CLASS);
        let owner = display.property(id, AtomEnum::WM_TRANSIENT_FOR);
        let types = display.property(id, atoms._NET_WM_WINDOW_TYPE);
        let states = display.property(id, atoms._NET_WM_STATE);
        let shadow = display.property(id, atoms._GTK_FRAME_EXTENTS);
        let border = display.property(id, atoms._NET_FRAME_EXTENTS);
        let attributes = display.x.get_window_attributes(id);
        let size = display.x.get_geometry(id);
        let corner = display.x.translate_coordinates(id, display.root, 0, 0);
        let process = display.process_of(id);
        move || {
            let [title, old_title] = names.map(|name| name());
            let title =
                [title?.value, old_title?.value].into_iter().find(|title| !title.is_empty());
            let (types, states) = (numbers(&types()?), numbers(&states()?));
            let (size, corner) = (size?.reply()?, corner?.reply()?);
            let whole = Rect {
                x: corner.dst_x.into(),
                y: corner.dst_y.into(),
                width: size.width.into(),
                height: size.height.into(),
            };
            let bounds = widened(whole, &shadow()?, -1);
            let pid = process()?;
            let auxiliary = [
                atoms._NET_WM_WINDOW_TYPE_DESKTOP,
                atoms._NET_WM_WINDOW_TYPE_DOCK,
                atoms._NET_WM_WINDOW_TYPE_SPLASH,
            ];
            let is_owned = !owner()?.value.is_empty();
            Ok(Window {
                id: WindowId(id.into()),
                pid,
                app: app_names(&String::from_utf8_lossy(&class()?.value), pid),
                title: String::from_utf8_lossy(&title.unwrap_or_default()).into_owned(),
                kind: match () {
                    () if is_popup => WindowKind::Popup,
                    () if types.iter().any(|kind| auxiliary.contains(kind)) => {
                        WindowKind::Auxiliary
                    }
                    () if is_owned || types.contains(&atoms._NET_WM_WINDOW_TYPE_DIALOG) => {
                        WindowKind::Dialog
                    }
                    () => WindowKind::Normal,
                },
                bounds,
                frame: widened(bounds, &border()?, 1),
                placed: true,
                active: active == Some(id),
                // A window on another workspace is only unmapped.
                minimized: states.contains(&atoms._NET_WM_STATE_HIDDEN)
                    || attributes?.reply()?.map_state != MapState::VIEWABLE,
                maximized: states.contains(&atoms._NET_WM_STATE_MAXIMIZED_VERT),
                modal: states.contains(&atoms._NET_WM_STATE_MODAL),
                tooltip: types.contains(&atoms._NET_WM_WINDOW_TYPE_TOOLTIP),
            })
        }
    }

    fn tell_manager(&self, window: &Window, kind: u32, data: [u32; 5]) -> Result<()> {
        self.tell_manager_of(window.id.0 as Xid, kind, data)
    }

    fn tell_manager_of(&self, window: Xid, kind: u32, data: [u32; 5]) -> Result<()> {
        let message = ClientMessageEvent::new(32, window, kind, data);
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.0.x.send_event(false, self.0.root, mask, message)?.check()?)
    }

    /// Some window managers ignore a request to activate a window on another workspace.
    fn go_to_workspace_of(&self, window: &Window) -> Result<()> {
        const EVERY_WORKSPACE: u32 = u32::MAX;
        let (display, atoms) = (&*self.0, &self.0.atoms);
        let own = numbers(&display.property(window.id.0 as Xid, atoms._NET_WM_DESKTOP)()?);
        let current = numbers(&display.property(display.root, atoms._NET_CURRENT_DESKTOP)()?);
        match own[..] {
            [number] if number != EVERY_WORKSPACE && own != current => {
                let data = [number, x11rb::CURRENT_TIME, 0, 0, 0];
                self.tell_manager_of(display.root, atoms._NET_CURRENT_DESKTOP, data)
            }
            _ => Ok(()),
        }
    }

    fn set_maximized(&self, window: &Window, on: bool) -> Result<()> {
        let atoms = &self.0.atoms;
        let data = [
            on.into(),
            atoms._NET_WM_STATE_MAXIMIZED_HORZ,
            atoms._NET_WM_STATE_MAXIMIZED_VERT,
            FROM_PAGER,
            0,
        ];
        self.tell_manager(window, atoms._NET_WM_STATE, data)
    }

    fn place(
        &self,
        window: &Window,
        size: Option<(u16, u16)>,
        corner: Option<(i32, i32)>,
    ) -> Result<()> {
        let shadow =
            numbers(&self.0.property(window.id.0 as Xid, self.0.atoms._GTK_FRAME_EXTENTS)()?);
        let [left, right, top, bottom] =
            <[u32; 4]>::try_from(shadow).unwrap_or_default().map(|side| side & 0xffff);
        let given =
            if corner.is_some() { 0b0011 } else { 0 } | if size.is_some() { 0b1100 } else { 0 };
        let ((x, y), (width, height)) = (corner.unwrap_or_default(), size.unwrap_or_default());
        let data = [
            u32::from(Gravity::STATIC) | given << 8 | FROM_PAGER << 12,
            x.cast_unsigned().wrapping_sub(left),
            y.cast_unsigned().wrapping_sub(top),
            u32::from(width) + left + right,
            u32::from(height) + top + bottom,
        ];
        self.tell_manager(window, self.0.atoms._NET_MOVERESIZE_WINDOW, data)
    }
}

/// `area` with the four sides in `extents` added, or with a `sign` of -1 taken off.
fn widened(area: Rect, extents: &GetPropertyReply, sign: i32) -> Rect {
    let sides = <[u32; 4]>::try_from(numbers(extents)).unwrap_or_default();
    let [left, right, top, bottom] = sides.map(|side| i32::from(side as u16) * sign);
    Rect {
        width: area.width + left + right,
        height: area.height + top + bottom,
        ..area.shift(-left, -top)
    }
}

/// The two names in `WM_CLASS`, then the program's name.
fn app_names(class: &str, pid: u32) -> Vec<String> {
    // Chromium adds its profile's path, in brackets.
    let classes = class.split('\0').map(|name| name.split(" (").next().unwrap_or(name));
    crate::linux::app_names(classes, pid)
}

#[async_trait]
impl Windows for Ewmh {
    fn list(&self) -> Result<Vec<Window>> {
        let display = &self.0;
        let active = display.property(display.root, display.atoms._NET_ACTIVE_WINDOW);
        let managed = display.property(display.root, display.atoms._NET_CLIENT_LIST_STACKING)()?;
        if managed.type_ == x11rb::NONE {
            return Err(Error::Unavailable(
                "no window manager runs on this display; start one, such as openbox".into(),
            ));
        }
        let active = numbers(&active()?).first().copied();
        let managed = numbers(&managed).into_iter().map(|id| (id, false));
        let all = managed.chain(self.popups()?.into_iter().map(|id| (id, true)));
        let asked: Vec<_> =
            all.rev().map(|(id, is_popup)| self.describe(id, is_popup, active)).collect();
        // A window may close while it is described. Toolkits also keep tiny popups out of sight.
        let described = asked.into_iter().filter_map(|answers| answers().ok());
        let mut windows: Vec<_> = described
            .filter(|window| {
                window.kind != WindowKind::Popup
                    || (window.bounds.height > 10 && window.app[0] != crate::overlay::CLASS)
            })
            .collect();
        // A panel that fails to answer has just gone, and its icons with it.
        let icons = tray::icons(display, &windows).unwrap_or_default().into_iter();
        let icons = icons.filter_map(|id| self.describe(id, false, None)().ok());
        windows.extend(icons.map(|icon| Window { kind: WindowKind::Tray, ..icon }));
        Ok(windows)
    }

    fn at<'a>(&self, point: Point, windows: &'a [Window]) -> Result<Option<&'a Window>> {
        let ids = self.0.windows_at(point)?;
        Ok(ids.iter().rev().find_map(|&id| windows.iter().find(|window| window.id == id)))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        self.go_to_workspace_of(window)?;
        self.tell_manager(
            window,
            self.0.atoms._NET_ACTIVE_WINDOW,
            [FROM_PAGER, x11rb::CURRENT_TIME, 0, 0, 0],
        )
    }

    fn close(&self, window: &Window) -> Result<()> {
        self.tell_manager(
            window,
            self.0.atoms._NET_CLOSE_WINDOW,
            [x11rb::CURRENT_TIME, FROM_PAGER, 0, 0, 0],
        )
    }

    fn change(&self, window: &Window, change: WindowChange) -> Result<()> {
        const ICONIC: u32 = 3;
        if window.minimized && change != WindowChange::Minimize {
            self.activate(window)?;
        }
        match change {
            WindowChange::Minimize => {
                self.tell_manager(window, self.0.atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])
            }
            WindowChange::Maximize => self.set_maximized(window, true),
            WindowChange::Restore if window.minimized => Ok(()),
            WindowChange::Restore => self.set_maximized(window, false),
            WindowChange::Place { size, corner } => {
                self.set_maximized(window, false)?;
                self.place(window, size, corner)
            }
        }
    }

    async fn lagging(&self, windows: &[WindowId], limit: Duration) -> Result<Vec<WindowId>> {
        let ids: Vec<_> = windows.iter().map(|window| window.0 as Xid).collect();
        Ok(self
            .0
            .ping(&ids, UNPINGABLE_WAIT, limit)
            .await?
            .into_iter()
            .map(|id| WindowId(id.into()))
            .collect())
    }
}
