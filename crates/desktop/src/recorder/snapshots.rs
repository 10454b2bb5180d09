//! Keeps recent snapshots of the apps that the user works in.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_platform::{Point, Scope, Window, WindowKind};
use deskhand_toolbox::Call;

use crate::apps::App;
use crate::error::Result;
use crate::preview::{Scene, around};
use crate::session::{PermittedApp, Session};
use crate::view::{Found, View};

/// How many snapshots are kept from before the oldest event that is still to be explained.
const SPARE_SNAPSHOTS: usize = 12;
/// However long a button is held, no more snapshots than this are kept.
const MAX_KEPT: usize = 200;
/// Snapshots this close in time share their pixels.
const SCENE_INTERVAL: Duration = Duration::from_millis(200);

/// One app at one moment.
pub(super) struct AppSnapshot {
    pub started: Instant,
    /// Input after this time cannot have affected the snapshot. A picture is taken at once, but reading a
    /// tree takes time.
    pub captured_at: Instant,
    pub permitted: PermittedApp,
    pub view: View,
    /// Every window that was open when the snapshot began, front first.
    windows: Vec<Window>,
    /// The app's pixels, and when they were captured.
    scene: Option<(Instant, Arc<Scene>)>,
}

#[derive(Default)]
pub(super) struct SnapshotHistory {
    /// The recent snapshots, oldest first.
    kept: VecDeque<Arc<AppSnapshot>>,
    /// Whether snapshots hold the app's pixels, for previews.
    pub keeps_scenes: bool,
}

impl AppSnapshot {
    /// A picture of what is around `point` in `window`.
    pub(super) fn preview_at(&self, point: Point, window: &Window) -> Option<Vec<u8>> {
        self.scene.as_ref()?.1.preview(around(point), window.bounds)
    }
}

impl SnapshotHistory {
    /// Reads `app`, and appends the snapshot.
    pub(super) async fn take(
        &mut self,
        session: &mut Session,
        app: App,
        call: &Call<'_>,
    ) -> Result<()> {
        let permitted = session.select_app(app, call).await?;
        let started = Instant::now();
        let windows = session.desktop.platform.windows.list()?;
        let mut view =
            session.read(&permitted, Scope { editing: true, ..Scope::default() }).await?;
        let captured_at = Instant::now();
        // Skip OCR, which takes seconds, for a window whose tree is still loading.
        let has_had_tree = |old: &Arc<AppSnapshot>| {
            old.view
                .panes
                .iter()
                .any(|pane| pane.is_described && pane.window.kind != WindowKind::Tray)
        };
        if !view.pending || !self.of(permitted.app.pid).any(has_had_tree) {
            session.open_canvases(&view, |_| true);
            session.complete(&mut view).await?;
        }
        let last = self.of(permitted.app.pid).last().filter(|last| last.windows == windows);
        let recent = last
            .and_then(|last| last.scene.clone())
            .filter(|(at, _)| at.elapsed() < SCENE_INTERVAL);
        let capture = || {
            Some((Instant::now(), Scene::capture(&session.desktop, &view, call.rules())?.into()))
        };
        let scene = recent.or_else(|| self.keeps_scenes.then(capture)?);
        self.kept.push_back(Arc::new(AppSnapshot {
            started,
            captured_at,
            permitted,
            view,
            windows,
            scene,
        }));
        Ok(())
    }

    /// A picture of `found` as it was last seen before `at`, or else as it was first seen.
    pub(super) fn preview(&self, found: &Found, at: Instant) -> Option<Vec<u8>> {
        let shown = |snapshot: &Arc<AppSnapshot>| {
            let bounds = snapshot.view.node(&found.node.handle)?.bounds?;
            Some((snapshot.scene.clone()?, bounds))
        };
        let all = || self.of(found.window.pid).filter_map(shown);
        let ((_, scene), bounds) =
            all().rfind(|((captured, _), _)| *captured <= at).or_else(|| all().next())?;
        scene.preview(bounds, found.window.bounds)
    }

    pub(super) fn forget_before(&mut self, needed: Instant) {
        let old = self.kept.iter().take_while(|snapshot| snapshot.captured_at < needed).count();
        self.kept.drain(
            ..old.saturating_sub(SPARE_SNAPSHOTS).max(self.kept.len().saturating_sub(MAX_KEPT)),
        );
    }

    /// The snapshots of the process `pid`, oldest first.
    pub(super) fn of(&self, pid: u32) -> impl DoubleEndedIterator<Item = &Arc<AppSnapshot>> {
        self.kept.iter().filter(move |snapshot| snapshot.permitted.app.pid == pid)
    }

    /// The last snapshot that an event at `at` cannot have affected.
    pub(super) fn before(&self, pid: u32, at: Instant) -> Option<&Arc<AppSnapshot>> {
        self.of(pid).rfind(|snapshot| snapshot.captured_at <= at)
    }

    /// The window that was at `point` just before `at`, if it was seen there after `since`.
    pub(super) fn window_at(&self, point: Point, since: Instant, at: Instant) -> Option<&Window> {
        let last = self.kept.iter().rfind(|snapshot| (since..=at).contains(&snapshot.started))?;
        last.windows.iter().find(|window| !window.minimized && window.frame.contains(point))
    }

    /// The first snapshot that began after `at`.
    pub(super) fn after(&self, pid: u32, at: Instant) -> Option<&Arc<AppSnapshot>> {
        self.of(pid).find(|snapshot| snapshot.started > at)
    }

    /// The snapshot [`Self::before`] `at`, and then the later ones, for an event that came before its window was read.
    pub(super) fn around(&self, pid: u32, at: Instant) -> impl Iterator<Item = &Arc<AppSnapshot>> {
        self.before(pid, at)
            .into_iter()
            .chain(self.of(pid).filter(move |snapshot| snapshot.captured_at > at))
    }
}
