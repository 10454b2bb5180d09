//! What the tools share: the desktop, the refs, and what the caller has been told.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use deskhand_platform::{Error, Platform, Point, Reading, Scope, Window};
use deskhand_toolbox::effect::Look;
use deskhand_toolbox::{Call, Code, Permit};

use crate::app_notes::AppNotes;
use crate::apps::{self, App};
use crate::error::{Result, fail};
use crate::matching::Found;
use crate::outline::{self, Line, Printer};
use crate::refs::Refs;
use crate::sight::{Picture, Sight};
use crate::view::View;
use crate::{Backend, Eyes, Settings, diff};

/// How long a window or page that is on its way is waited for.
const PENDING_LIMIT: Duration = Duration::from_secs(3);
/// How often something that sends no event is checked.
pub(crate) const TICK: Duration = Duration::from_millis(10);

pub(crate) struct Engine {
    pub platform: Platform,
    pub settings: Settings,
    pub refs: Refs,
    pub sight: Sight,
    pub spotlight: crate::spotlight::Spotlight,
    /// The app last opened, focused or looked at.
    pub current: Option<App>,
    /// The field last set without taking the focus. Keys that follow are meant for it.
    pub last_set: Option<Found>,
    pub last_click: Option<(Instant, Point)>,
    pub last_picture: Option<Picture>,
    /// Each app's outline as the caller last had it.
    told: HashMap<u32, Vec<Line>>,
    notes: AppNotes,
    /// Apps that stayed pending for the whole limit, and are not waited for again.
    ever_pending: HashSet<u32>,
}

/// An app that the gate lets us read.
pub(crate) struct Subject {
    pub app: App,
    _permit: Permit<Look>,
}

impl Engine {
    pub(crate) fn new(platform: Platform, settings: Settings, eyes: Box<dyn Eyes>) -> Self {
        Self {
            sight: Sight::new(eyes),
            spotlight: Default::default(),
            platform,
            settings,
            refs: Refs::default(),
            current: None,
            last_set: None,
            last_click: None,
            last_picture: None,
            told: HashMap::new(),
            notes: AppNotes::default(),
            ever_pending: HashSet::new(),
        }
    }

    /// The windows that a person would list, less those of refused apps.
    pub(crate) fn listed_windows(&self, call: &Call<'_>) -> Result<Vec<Window>> {
        let mut windows = self.platform.windows.list()?;
        windows.retain(|window| {
            apps::is_listed(window) && call.rules().check_app(&window.app).is_ok()
        });
        Ok(windows)
    }

    pub(crate) fn windows_of(&self, app: &App) -> Result<Vec<Window>> {
        let mut windows = self.platform.windows.list()?;
        windows.retain(|window| app.owns(window));
        Ok(windows)
    }

    pub(crate) fn find_app(&self, name: &str, call: &Call<'_>) -> Result<App> {
        let windows = self.listed_windows(call)?;
        let found = apps::find(
            name,
            &windows.iter().collect::<Vec<_>>(),
            self.current.as_ref(),
            &self.platform,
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
            (None, Some(app)) if !self.windows_of(app)?.is_empty() => Ok(Some(app.clone())),
            (None, _) => Ok(None),
        }
    }

    pub(crate) fn active_app(&self) -> Result<App> {
        match self
            .platform
            .windows
            .list()?
            .iter()
            .find(|window| window.active && apps::is_listed(window))
        {
            Some(window) => Ok(App::of(window)),
            None => fail(Code::WindowNotFound, "No window is active. Name an `app`, or open one."),
        }
    }

    /// Makes `app` the current one, if the gate allows it.
    pub(crate) async fn turn_to(&mut self, app: App, call: &Call<'_>) -> Result<Subject> {
        let permit = call.permit(Look { app: app.names.clone() }).await?;
        self.current = Some(app.clone());
        Ok(Subject { app, _permit: permit })
    }

    /// Reads the app's tree as it is now.
    pub(crate) async fn read(&self, subject: &Subject, scope: Scope) -> Result<View> {
        let start = Instant::now();
        let windows = self.windows_of(&subject.app)?;
        let tree = async {
            match self.settings.backend {
                Backend::Vision => Ok(Reading::default()),
                _ => self.platform.tree.read(&windows, scope).await,
            }
        };
        let mut reading = match tree.await {
            Err(Error::Gone) => Reading { pending: true, ..Reading::default() },
            Err(Error::Unavailable(why)) => Reading { cause: Some(why), ..Reading::default() },
            reading => reading?,
        };
        // A window that opened or closed meanwhile was read in part, or not at all.
        let ids =
            |windows: &[Window]| windows.iter().map(|window| window.id).collect::<HashSet<_>>();
        reading.pending |= ids(&windows) != ids(&self.windows_of(&subject.app)?);
        let view = View::new(windows, subject.app.window, reading);
        tracing::debug!(app = subject.app.names[0], elements = view.nodes().count(), elapsed = ?start.elapsed(), "read");
        Ok(view)
    }

    /// Reads the app, from its pixels where its tree does not serve.
    pub(crate) async fn read_when_ready(&mut self, subject: &Subject) -> Result<View> {
        let mut view = self.await_tree(subject).await?;
        self.add_pixels(&mut view).await?;
        Ok(view)
    }

    /// Reads the app's tree, and waits a little for a window or page that is on its way.
    async fn await_tree(&mut self, subject: &Subject) -> Result<View> {
        let start = Instant::now();
        loop {
            let view = self.read(subject, Scope::default()).await?;
            if !view.pending {
                self.ever_pending.remove(&subject.app.pid);
                return Ok(view);
            }
            if self.ever_pending.contains(&subject.app.pid) || start.elapsed() > PENDING_LIMIT {
                self.ever_pending.insert(subject.app.pid);
                return Ok(view);
            }
            tokio::time::sleep(TICK).await;
        }
    }

    pub(crate) fn printer(&mut self, subject: &Subject) -> Printer<'_> {
        self.printer_for(subject.app.pid)
    }

    pub(crate) fn printer_for(&mut self, pid: u32) -> Printer<'_> {
        Printer { refs: &mut self.refs, pid }
    }

    /// The whole outline, which the caller is then taken to know.
    pub(crate) fn tell_all(&mut self, subject: &Subject, view: &View) -> String {
        let lines = self.printer(subject).view(view);
        let text = outline::join(lines.iter().map(Line::indented));
        tracing::debug!("outline\n{text}");
        self.told.insert(subject.app.pid, lines);
        outline::join(
            [text].into_iter().chain(self.notes.untold(&self.settings.notes_folder, &subject.app)),
        )
    }

    /// Takes the caller to know no outline, picture or note any more.
    pub(crate) fn forget_what_was_told(&mut self) {
        (self.told, self.last_picture) = Default::default();
        self.notes.forget();
    }

    /// What differs from the outline that the caller knows.
    pub(crate) fn tell_changes(&mut self, subject: &Subject, view: &View) -> Vec<String> {
        let lines = self.printer(subject).view(view);
        let mut changes =
            diff::diff(&self.told.remove(&subject.app.pid).unwrap_or_default(), &lines);
        if !lines.is_empty() {
            self.told.insert(subject.app.pid, lines);
            changes.extend(self.notes.untold(&self.settings.notes_folder, &subject.app));
        }
        changes
    }
}
