//! Tabs and their dialogs, as windows. Each tab fills a screen that is as large as its page's viewport.

use std::time::Duration;

use async_trait::async_trait;
use deskhand_platform::{
    Error, Point, Rect, Result, WEB_APP, Window, WindowId, WindowKind, Windows,
};
use deskhand_step::WindowChange;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::Web;
use crate::connection::{BROWSER, Connection};
use crate::state::{State, Tab};

impl Tab {
    pub(crate) fn window(&self, state: &State, pid: u32) -> Window {
        let address = state.addresses.get(&self.target).filter(|_| self.title.is_empty());
        Window {
            id: self.id,
            pid,
            app: vec![WEB_APP.into()],
            title: address.unwrap_or(&self.title).clone(),
            kind: WindowKind::Normal,
            bounds: self.viewport,
            frame: self.viewport,
            placed: true,
            active: self.dialog.is_none() && state.front().is_ok_and(|front| front.id == self.id),
            minimized: false,
            maximized: false,
            modal: false,
            tooltip: false,
        }
    }

    pub(crate) fn dialog_window(&self, state: &State, pid: u32) -> Option<Window> {
        let (dialog, Rect { width, height, .. }) = (self.dialog.as_ref()?, self.viewport);
        let bounds = Rect { x: width / 4, y: 0, width: width / 2, height: height / 3 };
        let (title, kind) = (dialog.title().into(), WindowKind::Dialog);
        Some(Window {
            id: dialog.id,
            title,
            kind,
            bounds,
            frame: bounds,
            active: true,
            modal: true,
            ..self.window(state, pid)
        })
    }
}

/// Makes the browser's window, which `outer` describes, so many pixels wider and higher.
fn grow_window(connection: &Connection, outer: &Value, (wider, higher): (i32, i32)) {
    let side = |key, by: i32| outer["bounds"][key].as_i64().unwrap_or_default() + i64::from(by);
    let size = json!({"width": side("width", wider), "height": side("height", higher)});
    for bounds in [json!({"windowState": "normal"}), size] {
        let params = json!({"windowId": outer["windowId"], "bounds": bounds});
        connection.send(BROWSER, "Browser.setWindowBounds", params);
    }
}

#[async_trait]
impl Windows for Web {
    fn list(&self) -> Result<Vec<Window>> {
        let Ok(client) = self.client() else { return Ok(Vec::new()) };
        let state = client.state();
        // Tabs that share a process all wait for one's dialog, so it is in front of them all.
        let dialog = state.tabs.iter().find_map(|tab| tab.dialog_window(&state, client.pid));
        Ok(dialog
            .into_iter()
            .chain(state.tabs.iter().map(|tab| tab.window(&state, client.pid)))
            .collect())
    }

    fn at<'a>(&self, point: Point, windows: &'a [Window]) -> Result<Option<&'a Window>> {
        Ok(windows.iter().find(|window| window.bounds.contains(point)))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        let client = self.client()?;
        client.update(|state| {
            let tab = state.tab(window.id)?;
            client.connection.send(
                BROWSER,
                "Target.activateTarget",
                json!({"targetId": tab.target}),
            );
            let id = tab.id;
            state.bring_forward(id);
            Ok(())
        })
    }

    fn close(&self, window: &Window) -> Result<()> {
        let client = self.client()?;
        let dialog = client.state().dialog(window.id)?;
        if let Some(dialog) = dialog {
            dialog.close(&client, false);
        } else {
            let session = client.state().tab(window.id)?.session.clone();
            client.close_tab(&session);
        }
        Ok(())
    }

    fn change(&self, window: &Window, change: WindowChange) -> Result<()> {
        let WindowChange::Place { size: Some((width, height)), corner: None } = change else {
            return Err(Error::Refused("a page takes only a size, such as 1280x720".into()));
        };
        let client = self.client()?;
        let target = json!({"targetId": client.state().tab(window.id)?.target});
        let growth =
            (i32::from(width) - window.bounds.width, i32::from(height) - window.bounds.height);
        let sender = client.clone();
        client.connection.send_then(BROWSER, "Browser.getWindowForTarget", target, move |reply| {
            if let Ok(outer) = reply {
                grow_window(&sender.connection, &outer, growth);
            }
        });
        Ok(())
    }

    async fn lagging(&self, windows: &[WindowId], limit: Duration) -> Result<Vec<WindowId>> {
        let Ok(client) = self.client() else { return Ok(Vec::new()) };
        let has_caught_up = client
            .until(Instant::now() + limit, |state| state.is_closed || state.has_handled_input())
            .await;
        Ok(if has_caught_up { Vec::new() } else { windows.into() })
    }
}
