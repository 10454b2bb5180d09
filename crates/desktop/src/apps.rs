//! Resolves a name to a running or installed app.

use deskhand_platform::{InstalledApp, Platform, Purpose, Rect, Window, WindowId, WindowKind};
use deskhand_step::{Closeness, Name, normalise, quote};
use deskhand_toolbox::{Code, is_own_window};

use crate::error::{Result, fail};

/// A running app.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct App {
    pub pid: u32,
    pub names: Vec<String>,
    /// The window that the caller named, if the name was a window's title.
    pub window: Option<WindowId>,
}

impl App {
    pub(crate) fn of(window: &Window) -> Self {
        Self { pid: window.pid, names: window.app.clone(), window: None }
    }

    /// The app that a click on `window` goes to. A panel counts as a window only for such a click.
    pub(crate) fn clicked_at(window: &Window) -> Self {
        Self {
            window: (window.kind == WindowKind::Auxiliary).then_some(window.id),
            ..Self::of(window)
        }
    }

    /// Whether `window` belongs to this app. Remote programs all have process id 0, so they are told apart by name.
    pub(crate) fn owns(&self, window: &Window) -> bool {
        window.pid == self.pid
            && (window.kind != WindowKind::Auxiliary || self.window == Some(window.id))
            && (self.pid != 0 || window.app == self.names)
    }
}

/// Whether a person would list `window` as open, which excludes popups and helper windows.
pub(crate) fn is_listed(window: &Window) -> bool {
    matches!(window.kind, WindowKind::Normal | WindowKind::Dialog)
}

/// Whether `window` is the transparent window that a compositor lays over the whole screen, and so over `area`.
pub(crate) fn is_compositor_overlay(window: &Window, area: Rect) -> bool {
    window.kind == WindowKind::Popup && window.frame.encloses(area)
}

/// Whether a listed window of another app lies over a part of `window`.
pub(crate) fn is_covered(window: &Window, front_first: &[Window]) -> bool {
    let app = App::of(window);
    let above = front_first.iter().take_while(|other| other.id != window.id);
    above
        .filter(|other| is_listed(other) && !other.minimized && !app.owns(other))
        .any(|other| other.bounds.intersect(window.bounds).is_some())
}

/// Formats a window as its app's name and its quoted title.
pub(crate) fn describe(window: &Window) -> String {
    format!("{} {}", window.app[0], quote(&window.title))
}

pub(crate) fn belongs_to(window: &Window, app: &InstalledApp) -> bool {
    window.app.iter().any(|name| app.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name)))
}

/// Finds the app that `name` means among `windows`: by app name, by window title, or by a name that `open` accepts.
pub(crate) fn find(
    name: &str,
    windows: &[&Window],
    current: Option<&App>,
    platform: &Platform,
) -> Result<App> {
    let (wanted, pattern) = (normalise(name), Name::pattern(name));
    let those = |test: &dyn Fn(&Window) -> bool| {
        Some(windows.iter().copied().filter(|window| test(window)).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    let by_title = |found| (found, true);
    let by_app = |found| (found, false);
    let found = (those(&|window| window.app.iter().any(|app| normalise(app) == wanted))
        .map(by_app))
    .or_else(|| {
        those(&|window| pattern.closeness(&window.title) >= Some(Closeness::Normalised))
            .map(by_title)
    })
    .or_else(|| {
        let installed = platform.apps.installed();
        let meant = meant_by(name, &installed);
        those(&|window| meant.iter().any(|app| belongs_to(window, app))).map(by_app)
    })
    .or_else(|| {
        let holds = |window: &Window| {
            pattern.closeness(&window.title).is_some()
                || window.title.to_lowercase().contains(&wanted)
        };
        those(&holds).map(by_title)
    });
    // An app that has no window may still have an icon in the tray.
    if found.is_none()
        && let Some(icon) = platform.windows.list()?.iter().find(|window| {
            window.kind == WindowKind::Tray
                && window.app.iter().chain([&window.title]).any(|known| normalise(known) == wanted)
        })
    {
        return Ok(App::of(icon));
    }
    let list = |windows: &[&Window]| {
        windows.iter().take(20).map(|window| describe(window)).collect::<Vec<_>>().join(", ")
    };
    let Some((mut found, is_title)) = found else {
        let open = if windows.is_empty() {
            "No window is open".into()
        } else {
            format!("Open now: {}", list(windows))
        };
        return fail(
            Code::AppNotFound,
            format!(
                "No open app or window is called {}. {open}. The step `open` starts an app.",
                quote(name)
            ),
        );
    };
    // Deskhand's own window is a browser's too, and must not make that browser's name ambiguous.
    if found.iter().any(|window| !is_own_window(&window.title)) {
        found.retain(|window| !is_own_window(&window.title));
    }
    if let Some(current) = current.filter(|app| found.iter().any(|window| app.owns(window))) {
        found.retain(|window| current.owns(window));
    }
    let app = App { window: is_title.then_some(found[0].id), ..App::of(found[0]) };
    if found[1..].iter().any(|other| is_title || !app.owns(other)) {
        let next = match found.iter().all(|window| window.title == found[0].title) {
            false => "Give one's whole title",
            true if found.iter().all(|window| app.owns(window)) => "Name the app, and use refs",
            true => "Only their places differ: click one, or close the others",
        };
        return fail(
            Code::AmbiguousTarget,
            format!("{} may mean {}. {next}.", quote(name), list(&found)),
        );
    }
    Ok(app)
}

/// Returns the installed apps called `name` or, if there are none, the apps of that kind.
pub(crate) fn meant_by<'a>(name: &str, installed: &'a [InstalledApp]) -> Vec<&'a InstalledApp> {
    let name = normalise(name);
    let among = |names: &[String]| names.iter().any(|known| normalise(known) == name);
    let purpose = Purpose::from_everyday_name(&name);
    let tests: [&dyn Fn(&InstalledApp) -> bool; 3] = [
        &|app| among(&app.aliases),
        &|app| {
            among(&app.generic_names)
                || purpose.is_some_and(|purpose| app.purposes.contains(&purpose))
        },
        // People call an app of a suite by the last word of its name.
        &|app| normalise(&app.name).ends_with(&format!(" {name}")),
    ];
    let mut tiers =
        tests.iter().map(|test| installed.iter().filter(|app| test(app)).collect::<Vec<_>>());
    tiers.find(|apps| !apps.is_empty()).unwrap_or_default()
}
