//! Lists windows, and selects and reads one.

use deskhand_platform::{Error, Scope, WEB_APP, Window};
use deskhand_toolbox::ToolError;

use super::Driver;
use crate::apps::{self, App};
use crate::error::{Failure, Result};
use crate::session::PermittedApp;
use crate::view::View;

impl Driver<'_> {
    /// The windows that a person would list, front first.
    pub fn windows(&self) -> Result<Vec<Window>, ToolError> {
        Ok(self.app.session.desktops.listed_windows(self.app.call)?)
    }

    /// The front window of the app that `name` means, as `look` understands it.
    pub fn window_of(&self, name: &str) -> Result<Window, ToolError> {
        let app = self.app.session.find_app(name, self.app.call)?;
        let is_meant =
            |window: &Window| app.owns(window) && app.window.is_none_or(|id| id == window.id);
        Ok(self.windows()?.into_iter().find(is_meant).ok_or(Failure::from(Error::Gone))?)
    }

    /// The windows of every process that is called `name`, or else of the one app that `name` means.
    pub fn windows_of(&self, name: &str) -> Result<Vec<Window>, ToolError> {
        let mut windows = self.windows()?;
        if windows.iter().any(|window| window.is_of_app(name)) {
            windows.retain(|window| window.is_of_app(name));
        } else {
            let pid = self.window_of(name)?.pid;
            windows.retain(|window| window.pid == pid);
        }
        Ok(windows)
    }

    /// A window of the app that `open` would start for `name`, if it runs. Titles do not count.
    pub fn running(&self, name: &str) -> Result<Option<Window>, ToolError> {
        let installed = self.app.desktop.platform.apps.installed();
        let meant = apps::meant_by(name, &installed);
        let is_meant = |window: &Window| {
            window.is_of_app(name) || meant.iter().any(|app| apps::belongs_to(window, app))
        };
        Ok(self.windows()?.into_iter().find(is_meant))
    }

    /// Whether the step `open` knows an app by this name.
    pub fn is_installed(&self, name: &str) -> bool {
        let desktops = &self.app.session.desktops;
        (name == WEB_APP && desktops.web.is_some())
            || !apps::meant_by(name, &desktops.main.platform.apps.installed()).is_empty()
    }

    /// Whether a window of another app lies over a part of `window`.
    pub fn is_covered(&self, window: &Window) -> Result<bool, ToolError> {
        Ok(apps::is_covered(window, &self.windows()?))
    }

    /// Forgets the app in use, so that a point refers to whichever window is on top there.
    pub fn deselect_app(&mut self) {
        self.app.leave();
        self.app.session.current = None;
    }

    /// Makes `window` the window that steps without a target act on.
    pub async fn select_window(&mut self, window: &Window) -> Result<(), ToolError> {
        self.app.leave();
        self.permit_window(window).await?;
        Ok(())
    }

    /// Makes the app of `window` the current one. Its keys follow the focus.
    pub async fn select_process(&mut self, window: &Window) -> Result<(), ToolError> {
        self.app.leave();
        self.permit_app(App::of(window)).await?;
        Ok(())
    }

    /// Makes the app that `name` means the current one. Its keys follow the focus, as to a dialog that is about to
    /// open, unless `name` is a window's title or the focus is behind the app's front window.
    pub async fn select_app(&mut self, name: &str) -> Result<(), ToolError> {
        let (app, front) = (self.app.session.find_app(name, self.app.call)?, self.window_of(name)?);
        let has_focus_behind =
            self.windows()?.iter().any(|own| app.owns(own) && own.active && own.id != front.id);
        let window = app.window.or(has_focus_behind.then_some(front.id));
        self.app.leave();
        self.permit_app(App { window, ..app }).await?;
        Ok(())
    }

    /// Reads the app of `window`, and puts that window before the others of its kind.
    pub async fn read(&mut self, window: &Window, scope: Scope) -> Result<View, ToolError> {
        let permitted = self.permit_window(window).await?;
        let view = self.app.session.read_when_ready(&permitted).await?;
        Ok(if scope == Scope::default() || !view.surfaces.is_empty() {
            view
        } else {
            self.app.session.read(&permitted, scope).await?
        })
    }

    /// Makes the app of `window` the current one, if the gate allows it.
    pub(super) async fn permit_window(&mut self, window: &Window) -> Result<PermittedApp> {
        self.permit_app(App { window: Some(window.id), ..App::of(window) }).await
    }

    async fn permit_app(&mut self, app: App) -> Result<PermittedApp> {
        self.app.use_desktop(self.app.session.desktops.of(&app).clone());
        self.app.session.select_app(app, self.app.call).await
    }
}
