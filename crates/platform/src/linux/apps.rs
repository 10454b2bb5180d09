//! Installed apps, from their `.desktop` files.

use std::collections::HashSet;
use std::path::Path;

use deskhand_process::Detached;
use freedesktop_desktop_entry::{DesktopEntry, Iter, default_paths};
use tokio::process::Command;

use super::bridges::{self, ACCESSIBILITY_OFF, ACCESSIBILITY_ON};
use crate::{Apps, Error, InstalledApp, Purpose, Result};

/// Each purpose, its menu category, and the media type whose default app serves it.
const PURPOSES: [(Purpose, &str, Option<&str>); 6] = [
    (Purpose::TextEditor, "TextEditor", Some("text/plain")),
    (Purpose::Browser, "WebBrowser", Some("x-scheme-handler/https")),
    (Purpose::Calculator, "Calculator", None),
    (Purpose::FileManager, "FileManager", Some("inode/directory")),
    (Purpose::Spreadsheet, "Spreadsheet", Some("application/vnd.ms-excel")),
    (Purpose::Terminal, "TerminalEmulator", None),
];

/// Programs that start whatever follows them, and so identify no app.
const LAUNCHERS: [&str; 7] = ["env", "sh", "bash", "flatpak", "python3", "java", "wine"];

pub(super) struct DesktopEntries;

impl Apps for DesktopEntries {
    fn installed(&self) -> Vec<InstalledApp> {
        let mut seen = HashSet::new();
        let mut entries: Vec<_> = Iter::new(default_paths())
            .filter_map(|path| read_entry(&path))
            // The user's own entry comes first, and hides the system's.
            .filter(|entry| seen.insert(entry.appid.clone()))
            .filter(|entry| {
                entry.type_() == Some("Application") && !entry.hidden() && !entry.terminal()
            })
            .collect();
        // Of entries that share a program, the main one adds the fewest arguments.
        entries.sort_by_cached_key(|entry| {
            (
                entry.no_display(),
                entry.parse_exec().map_or(0, |words| words.len()),
                entry.appid.clone(),
            )
        });
        entries.iter().filter_map(describe).collect()
    }

    fn preferred(&self, purpose: Purpose) -> Option<String> {
        let media_type = PURPOSES.iter().find(|(known, ..)| *known == purpose)?.2?;
        let answer =
            std::process::Command::new("xdg-mime").args(["query", "default", media_type]).output();
        Some(String::from_utf8(answer.ok()?.stdout).ok()?.trim().strip_suffix(".desktop")?.into())
    }

    fn opener(&self, file_or_url: &str) -> Result<Vec<String>> {
        which::which("xdg-open").map(|_| vec!["xdg-open".into(), file_or_url.into()]).map_err(|_| {
            Error::Unavailable("xdg-open is missing; name an app before the file, or run `sudo apt install xdg-utils`".into())
        })
    }

    fn kill(&self, pid: u32) -> Result<()> {
        deskhand_process::linux::kill(pid)
            .map_err(|error| Error::Failed(format!("process {pid} cannot be ended: {error}")))
    }

    fn launch(
        &self,
        words: &[String],
        context: crate::LaunchContext<'_>,
    ) -> Result<Option<Detached>> {
        let (program, arguments) = words.split_first().ok_or(Error::Unsupported)?;
        let mut command = Command::new(program);
        command.args(arguments).envs(ACCESSIBILITY_ON).envs(bridges::variables(program));
        ACCESSIBILITY_OFF.iter().for_each(|name| _ = command.env_remove(name));
        crate::apps::start(command, context)
    }
}

/// Parses a `.desktop` file without its actions. The parser fails where an action follows a key
/// whose translations precede it, as in Debian 13.
fn read_entry(path: &Path) -> Option<DesktopEntry> {
    let text = std::fs::read_to_string(path).ok()?;
    DesktopEntry::from_str(path, text.split("\n[Desktop Action").next()?, None::<&[&str]>).ok()
}

fn describe(entry: &DesktopEntry) -> Option<InstalledApp> {
    let command = entry.parse_exec().ok()?;
    which::which(command.first()?).ok()?;
    let in_every_language = |key: &str| {
        let values = entry.groups.desktop_entry().and_then(|group| group.0.get(key));
        values
            .into_iter()
            .flat_map(|(plain, local)| std::iter::once(plain).chain(local.values()))
            .cloned()
    };
    let program = command.first()?.rsplit('/').next().filter(|name| !LAUNCHERS.contains(name));
    let ids = [program, Some(entry.id()), entry.startup_wm_class()].into_iter().flatten();
    let categories = entry.categories().unwrap_or_default();
    let purposes = PURPOSES.iter().filter(|(_, category, _)| categories.contains(category));
    Some(InstalledApp {
        name: entry.desktop_entry("Name")?.into(),
        aliases: ids.map(String::from).chain(in_every_language("Name")).collect(),
        generic_names: in_every_language("GenericName").collect(),
        purposes: purposes.map(|(purpose, ..)| *purpose).collect(),
        command,
        folder: None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_entry_may_have_its_translations_first() -> std::io::Result<()> {
        let file = tempfile::Builder::new().suffix(".desktop").tempfile()?;
        std::fs::write(
            &file,
            "[Desktop Entry]\nExec=sh\nName[zh]=壳\nName=Shell\n\n[Desktop Action a]\nName=A\n",
        )?;
        let app = super::read_entry(file.path()).as_ref().and_then(super::describe);
        assert!(app.is_some_and(|app| app.aliases.contains(&"壳".into())));
        Ok(())
    }
}
