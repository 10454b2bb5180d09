//! Lists and manages windows on sway, whose IPC socket reports their positions.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use deskhand_step::WindowChange;
use serde_json::Value;

use super::{app_names, failed};
use crate::{Error, Point, Rect, Result, Window, WindowId, WindowKind, Windows};

const RUN_COMMAND: u32 = 0;
const GET_TREE: u32 = 4;
/// How long an app is given to read its input, since on Wayland only the compositor can ping an app.
pub(super) const INPUT_READ_DELAY: Duration = Duration::from_millis(40);

pub(super) struct Sway(PathBuf);

fn rect(json: &Value) -> Rect {
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|key| json[key].as_i64().unwrap_or_default() as i32);
    Rect { x, y, width, height }
}

/// Adds the windows at and below `node`, the most recently focused first.
fn collect_windows(node: &Value, windows: &mut Vec<Window>) {
    if let Some(pid) = node["pid"].as_u64() {
        let (frame, inner) = (rect(&node["rect"]), rect(&node["window_rect"]));
        let id = node["app_id"].as_str().or(node["window_properties"]["class"].as_str());
        // `rect` already excludes the title bar, while the offset in `window_rect` includes it.
        let top = if node["border"] == "normal" { 0 } else { inner.y };
        windows.push(Window {
            id: WindowId(node["id"].as_u64().unwrap_or_default()),
            pid: pid as u32,
            app: app_names(id.unwrap_or_default(), pid as u32),
            title: node["name"].as_str().unwrap_or_default().into(),
            kind: if node["type"] == "floating_con" {
                WindowKind::Dialog
            } else {
                WindowKind::Normal
            },
            bounds: Rect { x: frame.x + inner.x, y: frame.y + top, ..inner },
            frame,
            placed: true,
            active: node["focused"] == true,
            minimized: node["visible"] != true,
            maximized: node["fullscreen_mode"] == 1,
            modal: false,
            tooltip: false,
        });
    }
    let rank = |child: &&Value| {
        node["focus"].as_array().and_then(|order| order.iter().position(|id| *id == child["id"]))
    };
    for layer in ["floating_nodes", "nodes"] {
        let mut children: Vec<_> = node[layer].as_array().into_iter().flatten().collect();
        children.sort_by_key(rank);
        children.into_iter().for_each(|child| collect_windows(child, windows));
    }
}

impl Sway {
    pub(super) fn find() -> Option<Self> {
        std::env::var_os("SWAYSOCK").map(PathBuf::from).filter(|socket| socket.exists()).map(Self)
    }

    fn request(&self, kind: u32, text: &str) -> Result<Value> {
        let exchange = || {
            let (mut socket, mut head) = (UnixStream::connect(&self.0)?, [0; 14]);
            socket.set_read_timeout(Some(Duration::from_secs(3)))?;
            socket.write_all(
                &[
                    b"i3-ipc".as_slice(),
                    &(text.len() as u32).to_ne_bytes(),
                    &kind.to_ne_bytes(),
                    text.as_bytes(),
                ]
                .concat(),
            )?;
            socket.read_exact(&mut head)?;
            let mut body =
                vec![0; u32::from_ne_bytes([head[6], head[7], head[8], head[9]]) as usize];
            socket.read_exact(&mut body)?;
            // A title need not be UTF-8.
            std::io::Result::Ok(serde_json::from_str(&String::from_utf8_lossy(&body))?)
        };
        exchange().map_err(failed)
    }

    fn run_command(&self, window: &Window, command: &str) -> Result<()> {
        let replies = self.request(RUN_COMMAND, &format!("[con_id={}] {command}", window.id.0))?;
        replies
            .as_array()
            .into_iter()
            .flatten()
            .find_map(|reply| reply["error"].as_str())
            .map_or(Ok(()), |why| Err(Error::Failed(format!("sway refuses: {why}"))))
    }
}

#[async_trait]
impl Windows for Sway {
    fn list(&self) -> Result<Vec<Window>> {
        let mut windows = Vec::new();
        collect_windows(&self.request(GET_TREE, "")?, &mut windows);
        // sway does not report a window's owner. A floating window is a dialog if its app has an older window.
        for at in 0..windows.len() {
            if !windows
                .iter()
                .any(|other| other.pid == windows[at].pid && other.id.0 < windows[at].id.0)
            {
                windows[at].kind = WindowKind::Normal;
            }
        }
        windows.sort_by_key(|window| window.minimized);
        Ok(windows)
    }

    fn at<'a>(&self, point: Point, windows: &'a [Window]) -> Result<Option<&'a Window>> {
        Ok(windows.iter().find(|window| !window.minimized && window.frame.contains(point)))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        self.run_command(window, "focus")
    }

    fn close(&self, window: &Window) -> Result<()> {
        self.run_command(window, "kill")
    }

    fn change(&self, window: &Window, change: WindowChange) -> Result<()> {
        match change {
            WindowChange::Maximize => self.run_command(window, "fullscreen enable"),
            WindowChange::Minimize => self.run_command(window, "move scratchpad"),
            WindowChange::Restore => self.run_command(window, "fullscreen disable, focus"),
            WindowChange::Place { size, corner } => {
                let size = size
                    .map(|(width, height)| format!(", resize set {width} px {height} px"))
                    .unwrap_or_default();
                let corner = corner
                    .map(|(x, y)| format!(", move absolute position {x} px {y} px"))
                    .unwrap_or_default();
                // sway's sizes and places include the border.
                self.run_command(
                    window,
                    &format!("fullscreen disable, floating enable, border none{size}{corner}"),
                )
            }
        }
    }

    async fn lagging(&self, _: &[WindowId], _: Duration) -> Result<Vec<WindowId>> {
        tokio::time::sleep(INPUT_READ_DELAY).await;
        Ok(Vec::new())
    }
}
