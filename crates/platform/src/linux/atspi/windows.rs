//! Lists windows through AT-SPI, for Wayland compositors that offer no window list.

use std::time::Duration;

use atspi_common::{Role, State};
use futures_util::future::join_all;

use super::{Atspi, process_of, registered, with_timeout};
use crate::{Rect, Result, Window, WindowId, WindowKind, hashed};

/// An app that takes longer is left out, so that it holds up no other.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);

impl Atspi {
    pub(in crate::linux) async fn windows(&self, screen: Rect) -> Result<Vec<Window>> {
        let bus = &self.bus().await?.connection;
        let names = with_timeout(registered(bus)).await?;
        let mut pids: Vec<_> = join_all(names.iter().map(|name| process_of(bus, name)))
            .await
            .into_iter()
            .flatten()
            .collect();
        pids.sort_unstable();
        pids.dedup();
        let all = join_all(
            pids.into_iter()
                .map(|pid| tokio::time::timeout(ANSWER_LIMIT, self.windows_of(pid, screen))),
        )
        .await;
        Ok(all.into_iter().flatten().flatten().flatten().collect())
    }

    async fn windows_of(&self, pid: u32, screen: Rect) -> Result<Vec<Window>> {
        let Some(app) = self.app_of(pid).await? else { return Ok(Vec::new()) };
        let (name, mut windows) = (app.root().name().await, Vec::new());
        for frame in app.root().children().await? {
            let (states, title, extents, role) =
                tokio::join!(frame.states(), frame.name(), frame.extents(), frame.role());
            let (Ok(states), Ok(extents), Ok(role)) = (states, extents, role) else { continue };
            windows.extend(states.contains(State::Showing).then(|| Window {
                id: WindowId(hashed(frame.handle()) >> 16),
                pid,
                app: vec![name.clone()],
                kind: match role {
                    Role::Frame => WindowKind::Normal,
                    // The shell's own surfaces have this role too.
                    Role::Window if name.contains("shell") => WindowKind::Auxiliary,
                    Role::Window | Role::PopupMenu | Role::ToolTip if title.is_empty() => {
                        WindowKind::Popup
                    }
                    _ => WindowKind::Dialog,
                },
                title,
                bounds: Rect { x: 0, y: 0, ..extents },
                frame: screen,
                placed: false,
                active: states.contains(State::Active),
                minimized: states.contains(State::Iconified),
                maximized: false,
                modal: states.contains(State::Modal),
                tooltip: false,
            }));
        }
        Ok(windows)
    }
}
