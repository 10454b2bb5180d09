//! The state of one caller: the app in use, the refs, and the outlines that the caller has received.

mod documents;
mod naming;
mod pictures;
mod problems;
mod query;
mod shifted_rows;
mod toasts;
mod tree_path;

pub(crate) use query::{FULL_SCOPE, ROWS_SCOPE, Resolved};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use toasts::Toasts;
pub(crate) use tree_path::leads_below;

use deskhand_platform::{Handle, Node, Scope, Window};
use deskhand_step::Role;
use deskhand_toolbox::effect::Look;
use deskhand_toolbox::{Call, Permit};
use tokio::time::Instant;

use crate::app_notes::AppNotes;
use crate::apps::{self, App};
use crate::backend::Extent;
use crate::desktops::Desktops;
use crate::diff;
use crate::error::Result;
use crate::export::Exports;
use crate::outline::{self, Line, Printer};
use crate::picture::Picture;
use crate::refs::Refs;
use crate::shared::Shared;
use crate::view::Found;
use crate::view::View;

pub(crate) struct Session {
    pub desktops: Desktops,
    /// The desktop of the app in use.
    pub desktop: Arc<Shared>,
    pub refs: Refs,
    /// The app last opened, focused or looked at.
    pub current: Option<App>,
    /// The process of the plug-in that steps have followed, and the app that started it.
    pub host: Option<(u32, App)>,
    /// Whether the present call reads apps through their adapters.
    pub uses_adapters: bool,
    /// The most bytes of an outline that the present call returns.
    pub max_bytes: usize,
    /// The field last set, and where the focus was left. While it stays there, keys are meant for the field.
    pub last_set: Option<(Found, Option<Handle>)>,
    /// The fields that have kept their text only when Tab left them, by process, window title and name.
    pub fields_left_by_tab: HashSet<(u32, String, String)>,
    /// Whether the last click was on an input box that does not tell whether it has the focus.
    pub is_in_input_box: bool,
    /// The app as it was just before the last input.
    pub before_input: Option<Arc<View>>,
    /// When the last step ended that sent input or changed a window.
    pub acted_at: Option<Instant>,
    /// The files that the caller's `export` steps have written.
    pub exports: Exports,
    pub last_picture: Option<Picture>,
    /// The canvases whose content is read. Any other canvas is one line of the outline.
    pub canvases: HashSet<Handle>,
    /// Each app's outline as the caller last had it.
    reported: HashMap<u32, Vec<Line>>,
    pub toasts: Toasts,
    /// How many of the browser's console errors and failed requests the caller has been sent.
    known_problems: usize,
    notes: AppNotes,
    /// The guides that the caller has been sent.
    guides: HashSet<&'static str>,
    /// The request and the pages of the last `look` that had several, until a step is run.
    pub pages: Option<(String, Vec<String>)>,
    /// Apps that stayed pending for the whole limit, and are not waited for again.
    always_pending: HashSet<u32>,
}

/// An app, with the gate's permit to read it.
pub(crate) struct PermittedApp {
    pub app: App,
    _permit: Permit<Look>,
}

impl Session {
    pub(crate) fn new(desktops: Desktops) -> Self {
        Self {
            refs: Refs::new(desktops.main.refs_issued.clone()),
            desktop: desktops.main.clone(),
            desktops,
            toasts: Toasts::default(),
            known_problems: 0,
            current: None,
            host: None,
            uses_adapters: true,
            max_bytes: usize::MAX,
            last_set: None,
            fields_left_by_tab: HashSet::new(),
            is_in_input_box: false,
            before_input: None,
            acted_at: None,
            exports: Exports::default(),
            last_picture: None,
            canvases: HashSet::new(),
            reported: HashMap::new(),
            notes: AppNotes::default(),
            guides: HashSet::new(),
            pages: None,
            always_pending: HashSet::new(),
        }
    }

    pub(crate) fn find_app(&self, name: &str, call: &Call<'_>) -> Result<App> {
        let windows = self.desktops.listed_windows(call)?;
        let found = apps::find(
            name,
            &windows.iter().collect::<Vec<_>>(),
            self.current.as_ref(),
            &self.desktops.main.platform,
        );
        // A refused app is not listed, and "not found" would send the caller off to open it.
        found.or_else(|missing| {
            call.rules().check_app(&[name.into()])?;
            Err(missing)
        })
    }

    /// The app named, else the current one while it has a window.
    pub(crate) fn named_or_current(
        &self,
        name: Option<&str>,
        call: &Call<'_>,
    ) -> Result<Option<App>> {
        match (name.filter(|name| !name.trim().is_empty()), &self.current) {
            (Some(name), _) => self.find_app(name, call).map(Some),
            (None, Some(app)) if !self.desktops.of(app).windows_of(app)?.is_empty() => {
                Ok(Some(app.clone()))
            }
            (None, _) => Ok(None),
        }
    }

    /// Makes `app` the current one, if the gate allows it.
    pub(crate) async fn select_app(&mut self, app: App, call: &Call<'_>) -> Result<PermittedApp> {
        let permit = call.permit(Look { app: app.names.clone() }).await?;
        (self.desktop, self.current) = (self.desktops.of(&app).clone(), Some(app.clone()));
        Ok(PermittedApp { app, _permit: permit })
    }

    /// Reads the app as it is now, without the back ends that are slow.
    pub(crate) async fn read(&self, permitted: &PermittedApp, scope: Scope) -> Result<View> {
        let start = Instant::now();
        let windows = self.desktop.windows_of(&permitted.app)?;
        let ids =
            |windows: &[Window]| windows.iter().map(|window| window.id).collect::<HashSet<_>>();
        let (before, mut view) = (ids(&windows), View::new(windows, permitted.app.window));
        self.read_into(&mut view, scope, false).await?;
        // A window that opened or closed meanwhile was read in part, or not at all.
        view.pending |= before != ids(&self.desktop.windows_of(&permitted.app)?);
        tracing::debug!(app = permitted.app.names[0], elements = view.nodes().count(), elapsed = ?start.elapsed(), "read");
        Ok(view)
    }

    /// Runs the slow back ends to fill in what `view` lacks.
    pub(crate) async fn complete(&self, view: &mut View) -> Result<()> {
        self.read_into(view, Scope::default(), true).await
    }

    async fn read_into(&self, view: &mut View, mut scope: Scope, fallback: bool) -> Result<()> {
        let backends = self
            .desktop
            .backends
            .iter()
            .filter(|backend| self.uses_adapters || !backend.is_adapter());
        let backends: Vec<_> = backends.collect();
        for backend in &backends {
            scope = backend.narrow(view, scope).await;
        }
        for backend in backends {
            if backend.is_fallback() == fallback {
                backend.read(view, Extent { scope, canvases: &self.canvases }).await?;
            }
        }
        Ok(())
    }

    /// Reads the whole app, once it is ready.
    pub(crate) async fn read_when_ready(&mut self, permitted: &PermittedApp) -> Result<View> {
        self.read_scope_when_ready(permitted, Scope::default()).await
    }

    pub(crate) async fn read_scope_when_ready(
        &mut self,
        permitted: &PermittedApp,
        scope: Scope,
    ) -> Result<View> {
        let mut view = self.await_tree(permitted, scope).await?;
        self.complete(&mut view).await?;
        self.follow_rows(permitted.app.pid, &view);
        self.toasts.keep(permitted.app.pid, &mut view);
        Ok(view)
    }

    /// Marks the canvases of `view` that pass `test` to be read from now on. Returns whether any was not marked yet.
    pub(crate) fn open_canvases(&mut self, view: &View, test: impl Fn(&Node) -> bool) -> bool {
        let canvases = view.nodes().filter(|node| node.role == Role::Canvas && test(node));
        canvases.filter(|canvas| self.canvases.insert(canvas.handle.clone())).count() > 0
    }

    /// Reads the app's tree, and waits a little for a window or page that is still loading.
    async fn await_tree(&mut self, permitted: &PermittedApp, scope: Scope) -> Result<View> {
        let start = Instant::now();
        loop {
            let view = self.read(permitted, scope).await?;
            if !view.pending {
                self.always_pending.remove(&permitted.app.pid);
                return Ok(view);
            }
            if self.always_pending.contains(&permitted.app.pid)
                || start.elapsed() > self.desktop.timing.pending
            {
                self.always_pending.insert(permitted.app.pid);
                return Ok(view);
            }
            tokio::time::sleep(self.desktop.timing.poll).await;
        }
    }

    /// Returns a printer that gives out this caller's refs.
    pub(crate) fn printer(&mut self, permitted: &PermittedApp) -> Printer<'_> {
        self.printer_for(permitted.app.pid)
    }

    pub(crate) fn printer_for(&mut self, pid: u32) -> Printer<'_> {
        Printer { refs: &mut self.refs, pid }
    }

    /// Renders the whole outline, and remembers it as the base for later changes.
    pub(crate) fn report_outline(&mut self, permitted: &PermittedApp, view: &View) -> String {
        let lines = self.printer(permitted).view(view);
        let text = outline::join(lines.iter().map(Line::indented), self.max_bytes);
        tracing::debug!("outline\n{text}");
        self.reported.insert(permitted.app.pid, lines);
        self.take_advice(permitted, view)
            .into_iter()
            .fold(text, |text, advice| text + "\n" + &advice)
    }

    /// Returns the toasts that came and went, the back ends' guides and the user's notes on the app, unless the caller
    /// has had them.
    fn take_advice(&mut self, permitted: &PermittedApp, view: &View) -> Vec<String> {
        let guides = view.guides.iter().filter(|guide| self.guides.insert(guide));
        let notes = self.notes.take_unreported(&self.desktop.settings.notes_folder, &permitted.app);
        let advice = guides.map(|guide| guide.trim().into()).chain(notes);
        self.toasts.take_missed(view).into_iter().chain(advice).collect()
    }

    /// Forgets which outlines, picture and notes the caller has received.
    pub(crate) fn forget_reported(&mut self) {
        (self.reported, self.last_picture, self.guides) = Default::default();
        self.notes.forget();
    }

    /// Returns the changes since the outline that the caller last received, and remembers the new outline.
    pub(crate) fn report_changes(&mut self, permitted: &PermittedApp, view: &View) -> Vec<String> {
        self.pages = None;
        let lines = self.printer(permitted).view(view);
        let mut changes =
            diff::diff(&self.reported.remove(&permitted.app.pid).unwrap_or_default(), &lines);
        if !lines.is_empty() {
            self.reported.insert(permitted.app.pid, lines);
            changes.splice(..0, self.take_advice(permitted, view));
        }
        changes
    }
}
