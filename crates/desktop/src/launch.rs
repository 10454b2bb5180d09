//! Turns the value of an `open` step into a command.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use deskhand_platform::{Apps, InstalledApp, Purpose, Window, is_launcher_file};
use deskhand_step::{nearest, normalise, quote};
use deskhand_toolbox::{Code, Workspace};

use crate::apps;
use crate::error::{Result, fail};

/// A command that starts an app, or opens a file or URL.
#[derive(Debug, Default)]
pub(crate) struct Launch {
    pub command: Vec<String>,
    /// The app, where it is known beforehand.
    pub app: Option<InstalledApp>,
    /// Whether the command may do more than open a window, and so needs the permission to run commands.
    pub is_command: bool,
    /// The files that the command is given.
    pub files: Vec<PathBuf>,
    /// For a web address, the app that the system will hand it to.
    pub browser: Option<InstalledApp>,
}

impl Launch {
    /// The folder that the app's menu entry starts it in. An argument may be a path in the workspace, and then rules it out.
    pub(crate) fn own_folder(&self) -> Option<&Path> {
        self.app.as_ref().filter(|app| app.command == self.command)?.folder.as_deref()
    }

    /// Whether the command may hand over to the app of `window`, as a launcher script does to its program.
    pub(crate) fn runs_program_of(&self, window: &Window) -> bool {
        let stem = |name: &String| Path::new(name).file_stem().map(OsStr::to_ascii_lowercase);
        window.app.iter().any(|name| stem(name) == stem(&self.command[0]))
    }

    /// Whether `window` may have received the file or address. It is asked when no window opens or changes.
    pub(crate) fn may_show_in(&self, window: &Window) -> bool {
        let mut names = self.files.iter().filter_map(|file| file.file_name()?.to_str());
        match &self.browser {
            Some(browser) => apps::belongs_to(window, browser),
            None => window.active && names.any(|name| window.title.contains(name)),
        }
    }
}

/// Interprets `value` as an app, a URL, a file, an app with arguments, or a command, in that order.
pub(crate) fn interpret(value: &str, apps: &dyn Apps, workspace: &Workspace) -> Result<Launch> {
    // A script quotes a parameter, and that may be the whole value.
    let unquoted = deskhand_step::split_words(value)
        .filter(|words| words.len() == 1 && value.starts_with(['\'', '"']));
    let value = unquoted.as_ref().map_or(value.trim(), |words| &words[0]);
    let installed = apps.installed();
    let choose = |name: &str| {
        let meant = apps::meant_by(name, &installed);
        let preferred = Purpose::from_everyday_name(&normalise(name))
            .filter(|_| meant.len() > 1)
            .and_then(|purpose| apps.preferred(purpose));
        let favourite =
            meant.iter().find(|app| preferred.as_ref().is_some_and(|id| app.aliases.contains(id)));
        favourite.or(meant.first()).map(|&app| app.clone())
    };
    let existing = |word: &str| workspace.resolve(word).ok().filter(|path| path.exists());

    if let Some(app) = choose(value) {
        return Ok(Launch { command: app.command.clone(), app: Some(app), ..Launch::default() });
    }
    if is_url(value) {
        return Ok(Launch {
            command: apps.opener(value)?,
            browser: choose("browser").filter(|_| value.starts_with("http")),
            ..Launch::default()
        });
    }
    if let Some(path) = existing(value).filter(|_| apps.program(value, workspace.root()).is_none())
    {
        let is_command = is_launcher_file(&path);
        return Ok(Launch {
            command: apps.opener(&path.to_string_lossy())?,
            is_command,
            files: vec![path],
            ..Launch::default()
        });
    }
    let words = unquoted
        .clone()
        .or_else(|| deskhand_step::split_words(value))
        .unwrap_or_else(|| vec![value.into()]);
    for count in (1..words.len()).rev() {
        let (name, arguments) = words.split_at(count);
        let Some(app) = choose(&name.join(" ")) else { continue };
        let paths = arguments.iter().filter(|word| !is_url(word) && !word.starts_with('-'));
        let files = paths.filter_map(|word| workspace.resolve(word).ok()).collect();
        // Options can make an app run anything, and a terminal runs what it is given.
        let is_command = arguments.iter().any(|word| word.starts_with('-'))
            || app.purposes.contains(&Purpose::Terminal);
        let expand = |word: &String| match workspace.resolve(word) {
            Ok(path) if word.starts_with("~/") => path.to_string_lossy().into_owned(),
            _ => word.clone(),
        };
        let command = app.command.iter().cloned().chain(arguments.iter().map(expand)).collect();
        return Ok(Launch { command, app: Some(app), is_command, files, browser: None });
    }
    if words.first().is_some_and(|program| apps.program(program, workspace.root()).is_some()) {
        return Ok(Launch { command: words, is_command: true, ..Launch::default() });
    }
    fail(Code::AppNotFound, not_found_message(value, &installed))
}

fn is_url(text: &str) -> bool {
    let scheme = text.split_once("://").map(|(scheme, _)| scheme);
    // A page of Windows' Settings has no slashes.
    text.starts_with("ms-settings:")
        || scheme.is_some_and(|scheme| {
            !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())
        })
}

fn not_found_message(value: &str, installed: &[InstalledApp]) -> String {
    let names = installed.iter().flat_map(|app| {
        app.aliases.iter().chain(&app.generic_names).map(move |name| (name, &app.name))
    });
    let mut near = Vec::new();
    for (_, app) in nearest(value, names, |(name, _)| name, usize::MAX) {
        if near.len() < 6 && !near.contains(&app.as_str()) {
            near.push(app.as_str());
        }
    }
    let near = if near.is_empty() {
        "No app is installed".into()
    } else {
        format!("The nearest installed apps: {}", near.join(", "))
    };
    format!("{} is no installed app, file or URL. {near}.", quote(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_of_settings_is_an_address_and_a_drive_is_not() {
        assert_eq!(["ms-settings:display", "https://a", r"C:\a"].map(is_url), [true, true, false]);
    }

    #[test]
    fn an_app_starts_in_its_own_folder_unless_it_is_given_a_file() {
        let (command, folder) = (vec!["erp".to_owned()], Some("/opt/erp".into()));
        let app = Some(InstalledApp { command: command.clone(), folder, ..Default::default() });
        let mut launch = Launch { command, app, ..Launch::default() };
        assert_eq!(launch.own_folder(), Some(Path::new("/opt/erp")));
        launch.command.push("bills.csv".into());
        assert_eq!(launch.own_folder(), None);
    }
}
