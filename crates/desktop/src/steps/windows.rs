//! `open`, `focus`, `close` and `window`.

use std::path::PathBuf;

use deskhand_platform::{LaunchContext, Window};
use deskhand_process::Detached;
use deskhand_step::WindowChange;
use deskhand_toolbox::{Code, Delivery, effect};
use tokio::time::Instant;

use super::StepRunner;
use crate::apps::{self, App};
use crate::attempt::StepNote;
use crate::error::{Failure, Result, fail};
use crate::launch::{self, Launch};
use crate::view::View;

/// The folder and environment that a program starts with, where they differ from the defaults.
#[derive(Debug, Clone, Default)]
pub struct LaunchOptions {
    /// The working folder, if it is not the workspace.
    pub folder: Option<PathBuf>,
    /// Variables added to its environment.
    pub variables: Vec<(String, String)>,
}

impl StepRunner<'_, '_> {
    pub(super) async fn open(&mut self, what: &str, options: &LaunchOptions) -> Result<StepNote> {
        self.app.use_desktop(self.app.session.desktops.system()?);
        self.turn.follow(&self.app.desktop);
        let launch =
            launch::interpret(what, &*self.app.desktop.platform.apps, self.app.call.workspace())?;
        launch.files.iter().try_for_each(|file| self.app.call.rules().check_path(file))?;
        let names = match &launch.app {
            Some(app) => [std::slice::from_ref(&app.name), &app.aliases].concat(),
            None => launch.command.iter().take(1).cloned().collect(),
        };
        let _permit = self.gate().permit_in(names).await?;
        if self.attempt.step().optional
            && let Some(window) = self.window_of(&launch)?
        {
            self.app.enter(App::of(&window)).await?;
            self.focus_current().await?;
            return Ok(Some("it was open already, and is now in front.".into()));
        }
        // The app that opens a file or a URL may execute it.
        let command = deskhand_step::join_words(&launch.command);
        match launch.is_command || launch.app.is_none() || !options.variables.is_empty() {
            true => {
                _ = self
                    .app
                    .call
                    .permit(effect::Run {
                        command,
                        confinement: effect::Confinement::Usual,
                        is_background: true,
                    })
                    .await?
            }
            false => self.app.call.rules().check_command(&command)?,
        }
        // The new window will take the keyboard.
        self.turn.claim().await?;
        let before = self.app.desktop.platform.windows.list()?;
        let folder = options.folder.as_deref().or(launch.own_folder());
        let folder = folder.unwrap_or(self.app.call.workspace().root());
        let context = LaunchContext {
            folder,
            variables: &options.variables,
            withheld: self.app.call.rules().withheld(),
            log: self.attempt.options.app_log.as_deref(),
        };
        let mut process = self.app.desktop.platform.apps.launch(&launch.command, context)?;
        self.attempt.delivery = Delivery::DeliveredUnverified;
        let start = Instant::now();
        let window = loop {
            let window = self.await_opened(&launch, &mut process, &before, start).await?;
            // A window shows before it is painted.
            self.app.desktop.platform.windows.lagging(&[window.id], self.app.timing.window).await?;
            match self.app.enter(App::of(&window)).await {
                // A window that has already closed was a temporary one, such as a splash screen.
                Err(Failure(error))
                    if error.code == Code::WindowNotFound
                        && start.elapsed() < self.app.timing.start => {}
                entered => break entered.map(|()| window)?,
            }
        };
        self.app.read_after_input().await?;
        let was_open = before.iter().any(|old| old.id == window.id);
        Ok(was_open.then(|| {
            "the app was running, and opened no new window. A file or page may be in a new tab."
                .into()
        }))
    }

    /// A window of the app that `launch` starts, unless it gives that app arguments.
    fn window_of(&self, launch: &Launch) -> Result<Option<Window>> {
        let is_ours = |window: &Window| match &launch.app {
            Some(app) => launch.command == app.command && apps::belongs_to(window, app),
            None => launch.command.len() == 1 && launch.runs_program_of(window),
        };
        let windows = self.app.desktop.platform.windows.list()?;
        Ok(windows.into_iter().find(|window| apps::is_listed(window) && is_ours(window)))
    }

    async fn await_opened(
        &self,
        launch: &Launch,
        process: &mut Option<Detached>,
        before: &[Window],
        start: Instant,
    ) -> Result<Window> {
        let program = &launch.command[0];
        let mut ended_at = None;
        loop {
            let mut windows = self.app.desktop.platform.windows.list()?;
            windows.retain(apps::is_listed);
            let status = process.as_mut().map_or(Some(Default::default()), Detached::exit_status);
            let is_ours = |window: &&Window| match &launch.app {
                _ if process.as_ref().is_some_and(|process| process.started(window.pid)) => true,
                Some(app) => apps::belongs_to(window, app),
                None if launch.is_command => launch.runs_program_of(window),
                // Which app opens a file is known only from which one reacts.
                None => true,
            };
            let old = |window: &Window| before.iter().find(|old| old.id == window.id);
            let ours = || windows.iter().filter(is_ours);
            if let Some(window) = ours().find(|window| old(window).is_none()) {
                return Ok(window.clone());
            }
            match status {
                Some(status) if !status.success() => {
                    return fail(
                        Code::ActionFailed,
                        format!(
                            "{program} ended with {status} and showed no window. Run it with `shell` to see why."
                        ),
                    );
                }
                Some(_)
                    if ended_at.get_or_insert_with(Instant::now).elapsed()
                        > self.app.timing.handover =>
                {
                    let reacted = ours().find(|window| {
                        old(window).is_some_and(|old| {
                            old.title != window.title || (window.active && !old.active)
                        })
                    });
                    let is_bare_app =
                        launch.app.is_some() || (launch.is_command && launch.command.len() == 1);
                    let took_it = |window: &&Window| is_bare_app || launch.may_show_in(window);
                    if let Some(window) = reacted.or(ours().find(took_it)) {
                        return Ok(window.clone());
                    }
                }
                _ => {}
            }
            if start.elapsed() > self.app.timing.start
                || ended_at.is_some_and(|time| time.elapsed() > self.app.timing.start / 3)
            {
                return fail(
                    Code::Timeout,
                    format!("{program} started, but has shown no window. Look again later."),
                );
            }
            tokio::time::sleep(self.app.timing.poll).await;
        }
    }

    pub(super) async fn focus(&mut self, name: &str) -> Result<StepNote> {
        self.app.enter(self.app.session.find_app(name, self.app.call)?).await?;
        self.focus_current().await
    }

    pub(super) async fn focus_current(&mut self) -> Result<StepNote> {
        self.app.prepare().await?;
        let permit = self.gate().permit(None).await?;
        self.input().bring_front_window_forward(&permit).await?;
        Ok(None)
    }

    pub(super) async fn close(&mut self, name: Option<&str>) -> Result<StepNote> {
        match name {
            Some(name) => self.app.enter(self.app.session.find_app(name, self.app.call)?).await?,
            None => self.app.prepare().await?,
        }
        let _permit = self.gate().permit(None).await?;
        let (chosen, front) = (self.app.permitted()?.app.window, self.app.front_window()?);
        let mut to_close: Vec<_> =
            self.app.view()?.panes.iter().map(|pane| pane.window.clone()).collect();
        to_close.retain(|window| match (name, chosen) {
            (None, _) => window.id == front.id,
            (Some(_), Some(named)) => window.id == named,
            (Some(_), None) => apps::is_listed(window),
        });
        for window in to_close {
            let before = self.app.view()?.clone();
            if before.pane(window.id).is_none() {
                continue;
            }
            self.app.desktop.platform.windows.close(&window)?;
            self.attempt.delivery = Delivery::DeliveredUnverified;
            let is_gone = |view: &View| view.pane(window.id).is_none();
            let asks =
                |view: &View| view.panes.iter().any(|pane| before.pane(pane.window.id).is_none());
            let deadline = Instant::now() + self.app.timing.window;
            while !self.app.read_back(|view| is_gone(view) || asks(view)).await? {
                if Instant::now() > deadline {
                    return fail(
                        Code::ActionFailed,
                        format!(
                            "{} stayed open. Look for what it is waiting for.",
                            apps::describe(&window)
                        ),
                    );
                }
            }
            if !is_gone(self.app.view()?) {
                return Ok(Some("it is still open, and asks something first.".into()));
            }
        }
        Ok(None)
    }

    pub(super) async fn change_window(&mut self, change: WindowChange) -> Result<StepNote> {
        self.app.prepare().await?;
        let _permit = self.gate().permit(None).await?;
        let window = self.app.front_window()?;
        self.app.desktop.platform.windows.change(&window, change)?;
        self.attempt.delivery = Delivery::DeliveredUnverified;
        let is_done = |now: &Window| match change {
            WindowChange::Maximize => now.maximized && !now.minimized,
            WindowChange::Minimize => now.minimized,
            WindowChange::Restore => !now.minimized && (window.minimized || !now.maximized),
            WindowChange::Place { size, corner } => {
                size.is_none_or(|(width, height)| {
                    (now.bounds.width, now.bounds.height) == (width.into(), height.into())
                }) && corner.is_none_or(|corner| (now.bounds.x, now.bounds.y) == corner)
            }
        };
        let done = self.app.await_window(&window, |now| now.is_some_and(is_done)).await?;
        self.app.await_window_at_rest(&window).await?;
        self.app.read_after_input().await?;
        let bounds =
            self.app.view()?.pane(window.id).map_or(window.bounds, |pane| pane.window.bounds);
        match done {
            true if change == WindowChange::Minimize => Ok(None),
            true => Ok(Some(format!("it is {bounds}."))),
            false => fail(
                Code::ActionFailed,
                format!(
                    "The window is {bounds}. The app or the window manager does not allow {change}."
                ),
            ),
        }
    }
}
