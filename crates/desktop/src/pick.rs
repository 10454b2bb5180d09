//! Lets the user choose a target by pointing at it. A key confirms the choice, since a click would operate the app.

use std::time::Duration;

use deskhand_platform::{HotkeyEvent, Node, Point, Scope, States, Window};
use deskhand_step::{Role, Target};
use deskhand_toolbox::{Call, Code, is_own_window, tr};

use crate::apps::{self, App};
use crate::banner::{self, Edge};
use crate::error::{Result, fail};
use crate::export::table_for;
use crate::naming::{NamedTarget, element_at, item_at, target_for_point};
use crate::preview::{Scene, around};
use crate::question::answer_keys;
use crate::session::{PermittedApp, Session};
use crate::view::{Found, Pane, View};

/// The pause between two looks at what the pointer is on.
const INTERVAL: Duration = Duration::from_millis(80);

/// What the user is asked to point at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PickKind {
    /// A field, a button or any other place.
    Control,
    /// A table or a list. Any part of it stands for the whole, so that the target does not depend on its rows.
    Table,
}

/// What the user has pointed at.
#[derive(Debug)]
pub struct Picked {
    /// The name of the app that shows it.
    pub app: String,
    /// The target that finds it again.
    pub target: Target,
    /// The name and content of the PNG file that the target refers to, if any.
    pub picture: Option<(String, Vec<u8>)>,
    /// A PNG that shows it to people.
    pub preview: Option<Vec<u8>>,
}

/// The pointer's place in an app.
struct Pointed {
    point: Point,
    window: Window,
    permitted: PermittedApp,
    view: View,
    found: Option<Found>,
}

/// Frames the element under the pointer until the user confirms it. Returns `None` if they cancel.
pub(crate) async fn pick(
    session: &mut Session,
    call: &Call<'_>,
    kind: PickKind,
) -> Result<Option<Picked>> {
    let (system, keys, desktop) =
        (session.desktops.system()?, answer_keys(), session.desktop.clone());
    let mut hotkeys = system.platform.listener.hotkeys(&keys)?;
    // A page tells where the pointer is only while it is listened to.
    let _listening =
        desktop.browser.as_ref().map(|_| desktop.platform.listener.listen(&keys[0])).transpose()?;
    let [yes, no] = keys;
    let advice = match kind {
        PickKind::Control => {
            tr!("Point at the field or button, then press {yes}. {no} cancels.", yes, no)
        }
        PickKind::Table => tr!("Point at the table, then press {yes}. {no} cancels.", yes, no),
    };
    let _banner = banner::show(&system.platform, vec![advice.clone()], Edge::Top).await;
    call.toolbox().events().notice(advice);
    let mut frame = None;
    loop {
        let area = pointed(session, call, kind).await.and_then(|now| now.found?.node.bounds);
        if frame.as_ref().map(|&(old, _)| old) != area {
            frame = area.map(|area| (area, desktop.platform.overlay.outline(area).ok()));
        }
        match tokio::time::timeout(INTERVAL, hotkeys.recv()).await {
            Ok(Some(HotkeyEvent::Chord(0))) => {
                if let Some(chosen) = pointed(session, call, kind).await {
                    if kind == PickKind::Table && chosen.found.is_none() {
                        return fail(
                            Code::ActionNotSupported,
                            tr!(
                                "Deskhand finds no table or list at that place. Point at one of its rows. If that fails too, close the app and open it from Deskhand."
                            ),
                        );
                    }
                    return Ok(Some(chosen.name(session, call).await));
                }
            }
            Ok(Some(HotkeyEvent::Chord(_)) | None) => return Ok(None),
            Ok(Some(HotkeyEvent::Corner)) | Err(_) => {}
        }
    }
}

/// Reads the app under the pointer. There is none over Deskhand, a refused app, or one that is busy or closing.
async fn pointed(session: &mut Session, call: &Call<'_>, kind: PickKind) -> Option<Pointed> {
    let platform = session.desktop.platform.clone();
    let (point, windows) = (platform.input.pointer().ok()?, platform.windows.list().ok()?);
    let window = platform
        .windows
        .at(point, &windows)
        .ok()?
        .filter(|window| !is_own_window(&window.title))?
        .clone();
    call.rules().check_app(&window.app).ok()?;
    let owner = [&window]
        .into_iter()
        .chain(&windows)
        .find(|owner| owner.pid == window.pid && apps::is_listed(owner))?;
    let permitted = session.select_app(App::of(owner), call).await.ok()?;
    let mut view = session.read(&permitted, Scope::default()).await.ok()?;
    session.open_canvases(&view, |_| true);
    session.complete(&mut view).await.ok()?;
    let found = match (kind, view.pane(window.id)) {
        (PickKind::Control, Some(pane)) => element_at(pane, point),
        (PickKind::Control, None) => view.panes.iter().find_map(|pane| item_at(pane, point)),
        (PickKind::Table, pane) => pane.and_then(|pane| table_at(&view, pane, point)),
    };
    Some(Pointed { point, window, permitted, view, found })
}

/// The table or list that has a cell, a heading or empty room at `point`.
fn table_at(view: &View, pane: &Pane, point: Point) -> Option<Found> {
    // An item of a page that is in no list would be named by its text, which changes.
    let around_part = element_at(pane, point)
        .and_then(|part| table_for(&part, view))
        .filter(|table| !matches!(table.node.role, Role::ListItem | Role::StaticText | Role::Link));
    let is_there = |node: &Node| {
        matches!(node.role, Role::Table | Role::List | Role::Tree)
            && !node.states.contains(States::OFFSCREEN)
            && node.is_at(point)
    };
    around_part.or_else(|| {
        let tables = Found::root_of(pane).matching(is_there);
        tables.into_iter().rfind(|table| pane.modal_over(table).is_none())
    })
}

impl Pointed {
    async fn name(self, session: &Session, call: &Call<'_>) -> Picked {
        let Self { point, window, permitted, view, found } = self;
        let NamedTarget { target, picture } = match &found {
            Some(found) => session.name_element(&permitted, &view, found).await.into(),
            None => target_for_point(&view, &window, point).await,
        };
        let area = found.and_then(|found| found.node.bounds).unwrap_or_else(|| around(point));
        let scene = Scene::capture(&session.desktop, &view, call.rules());
        Picked {
            app: permitted.app.names[0].clone(),
            target,
            picture,
            preview: scene.and_then(|scene| scene.preview(area, window.bounds)),
        }
    }
}
