//! Desktop notifications.

use deskhand_toolbox::abridge;
use serde::{Deserialize, Serialize};

/// How many of a long text's last lines are shown. A batch names the rows that need the user at its end.
const LAST_LINES: usize = 5;
const MAX_LINE_CHARS: usize = 200;

/// A message that the desktop shows, for a user who may be away.
#[derive(Serialize, Deserialize)]
pub struct Notification {
    title: String,
    body: String,
}

impl Notification {
    /// Takes the first line of `text` and its last few.
    pub fn new(title: String, text: &str) -> Self {
        let mut lines: Vec<_> = text.lines().map(|line| abridge(line, MAX_LINE_CHARS)).collect();
        if lines.len() > LAST_LINES + 1 {
            lines.drain(1..lines.len() - LAST_LINES);
        }
        Self { title, body: lines.join("\n").replace(|c: char| c.is_control() && c != '\n', " ") }
    }

    /// Shows it, and returns whether a desktop has taken it.
    #[cfg(target_os = "linux")]
    pub async fn show(&self) -> bool {
        use zbus::zvariant::Value;
        const SERVICE: &str = "org.freedesktop.Notifications";
        /// With this urgency it stays until the user, who may be away, has seen it.
        const CRITICAL: u8 = 2;
        let body = quick_xml::escape::partial_escape(&self.body);
        let hints = std::collections::HashMap::from([("urgency", Value::from(CRITICAL))]);
        let arguments = (
            "Deskhand",
            0_u32,
            "dialog-warning",
            &self.title,
            &*body,
            Vec::<&str>::new(),
            hints,
            0_i32,
        );
        let send = async {
            let bus = zbus::Connection::session().await?;
            bus.call_method(
                Some(SERVICE),
                "/org/freedesktop/Notifications",
                Some(SERVICE),
                "Notify",
                &arguments,
            )
            .await
        };
        matches!(tokio::time::timeout(std::time::Duration::from_secs(5), send).await, Ok(Ok(_)))
    }

    /// Shows it, and returns whether a desktop has taken it. The texts go in variables, so that they stay data.
    #[cfg(windows)]
    pub async fn show(&self) -> bool {
        let mut command = tokio::process::Command::new("powershell.exe");
        command.args([
            "-NoProfile",
            "-NonInteractive",
            "-Command",
            include_str!("notification.ps1"),
        ]);
        command.env("DESKHAND_TITLE", &self.title).env("DESKHAND_BODY", &self.body);
        crate::command::output(&mut command, b"").await.is_ok()
    }

    /// Shows it, and returns whether a desktop has taken it. The texts go in arguments, so that they stay data.
    #[cfg(target_os = "macos")]
    pub async fn show(&self) -> bool {
        const SCRIPT: &str = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
        let mut command = tokio::process::Command::new("/usr/bin/osascript");
        command.args(["-e", SCRIPT, "--", &self.title, &self.body]);
        crate::command::output(&mut command, b"").await.is_ok()
    }
}
