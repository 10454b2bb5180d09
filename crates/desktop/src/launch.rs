//! What the value of an `open` step stands for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use deskhand_platform::{Apps, InstalledApp, Purpose, Window};
use deskhand_step::{nearest, normalise, quote};
use deskhand_toolbox::{Code, Workspace};

use crate::apps;
use crate::error::{Result, fail};

/// What people call a kind of app, whichever one they have.
const EVERYDAY_NAMES: [(Purpose, &[&str]); 6] = [
    (
        Purpose::TextEditor,
        &[
            "notepad",
            "editor",
            "text editor",
            "textedit",
            "记事本",
            "记事簿",
            "編輯器",
            "编辑器",
            "文本编辑器",
            "記事本",
        ],
    ),
    (Purpose::Browser, &["browser", "web browser", "浏览器", "瀏覽器"]),
    (Purpose::Calculator, &["calculator", "计算器", "計算機"]),
    (Purpose::FileManager, &["file manager", "explorer", "finder", "文件管理器", "资源管理器"]),
    (Purpose::Spreadsheet, &["spreadsheet", "excel", "表格", "电子表格"]),
    (Purpose::Terminal, &["terminal", "终端", "終端機"]),
];

/// Something to start.
#[derive(Debug, Default)]
pub(crate) struct Launch {
    pub command: Vec<String>,
    /// The app, where it is known beforehand.
    pub app: Option<InstalledApp>,
    /// Whether it may do more than open a window, and so counts as a command.
    pub is_command: bool,
    /// The files that it is given.
    pub files: Vec<PathBuf>,
    /// For a web address, the app that the system will hand it to.
    pub browser: Option<InstalledApp>,
}

impl Launch {
    /// Whether the command may hand over to the app of `window`, as `soffice` does to `soffice.bin`.
    pub(crate) fn runs_program_of(&self, window: &Window) -> bool {
        let stem = |name: &String| Path::new(name).file_stem().map(OsStr::to_ascii_lowercase);
        window.app.iter().any(|name| stem(name) == stem(&self.command[0]))
    }

    /// Whether the file or address has gone to `window`, if no window comes or changes for it.
    pub(crate) fn may_show_in(&self, window: &Window) -> bool {
        let mut names = self.files.iter().filter_map(|file| file.file_name()?.to_str());
        match &self.browser {
            Some(browser) => apps::belongs_to(window, browser),
            None => window.active && names.any(|name| window.title.contains(name)),
        }
    }
}

fn purpose_of(name: &str) -> Option<Purpose> {
    EVERYDAY_NAMES.iter().find(|(_, names)| names.contains(&name)).map(|&(purpose, _)| purpose)
}

/// The apps that `name` may mean: those called so, else those of that kind.
pub(crate) fn meant_by<'a>(name: &str, installed: &'a [InstalledApp]) -> Vec<&'a InstalledApp> {
    let name = normalise(name);
    let among = |names: &[String]| names.iter().any(|known| normalise(known) == name);
    let purpose = purpose_of(&name);
    let tests: [&dyn Fn(&InstalledApp) -> bool; 3] = [
        &|app| among(&app.aliases),
        &|app| {
            among(&app.generic_names)
                || purpose.is_some_and(|purpose| app.purposes.contains(&purpose))
        },
        // "Calc" for "LibreOffice Calc".
        &|app| normalise(&app.name).ends_with(&format!(" {name}")),
    ];
    let mut tiers =
        tests.iter().map(|test| installed.iter().filter(|app| test(app)).collect::<Vec<_>>());
    tiers.find(|apps| !apps.is_empty()).unwrap_or_default()
}

pub(crate) fn interpret(value: &str, apps: &dyn Apps, workspace: &Workspace) -> Result<Launch> {
    // A script quotes a parameter, and that may be the whole value.
    let unquoted = deskhand_step::split_words(value)
        .filter(|words| words.len() == 1 && value.starts_with(['\'', '"']));
    let value = unquoted.as_ref().map_or(value.trim(), |words| &words[0]);
    let installed = apps.installed();
    let choose = |name: &str| {
        let meant = meant_by(name, &installed);
        let preferred = purpose_of(&normalise(name))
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
        // A launcher file holds a command of its own.
        let is_command = path.extension().is_some_and(|extension| extension == "desktop");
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
    fail(Code::AppNotFound, miss(value, &installed))
}

fn is_url(text: &str) -> bool {
    let scheme = text.split_once("://").map(|(scheme, _)| scheme);
    scheme.is_some_and(|scheme| {
        !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

fn miss(value: &str, installed: &[InstalledApp]) -> String {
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
