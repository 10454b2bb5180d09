//! Accessibility trees, over AT-SPI.
//!
//! A window takes hundreds of calls to read, and an app answers each in microseconds. So speed
//! comes from never waiting for one reply before sending the next call, and from using an app's
//! own socket, where it has one, in place of the bus.

mod action_connection;
mod actions;
mod activity;
mod app;
mod caller;
mod covering;
mod editor;
mod fidelity;
mod frames;
mod gtk2;
mod gtk4;
mod libreoffice;
mod object;
mod page_list;
mod protocol;
mod reader;
mod roles;
mod rows;
mod scrolling;
mod selection;
mod send;
mod socket;
mod swing;
mod windows;
mod wire;

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use app::{App, Bus};
use async_trait::async_trait;
use caller::Caller;
use futures_util::future::join_all;
pub(super) use protocol::ROOT;
use protocol::{ACCESSIBLE, Address};
use reader::Reader;
use tokio::sync::OnceCell;
use zbus::Connection;

use super::bridges::without_tree;
use crate::{
    Activity, Cover, Error, Fidelity, Handle, Node, Point, Rect, Request, Result, Rows, RowsFrom,
    Scope, Selection, Tree, TreeSnapshot, Window, WindowKind, lock,
};

pub(super) const REGISTRY: &str = "org.a11y.atspi.Registry";

/// How long an app may take over one answer.
const ANSWER_LIMIT: Duration = Duration::from_secs(3);

impl From<zbus::Error> for Error {
    fn from(error: zbus::Error) -> Self {
        match error {
            zbus::Error::MethodError(name, ..) => wire::error_named(&name),
            zbus::Error::InputOutput(_) => Self::Gone,
            other => Self::Failed(format!("the app's answer was malformed: {other}")),
        }
    }
}

/// Connects on first use, so that a task that never looks at the desktop pays nothing.
#[derive(Default)]
pub(super) struct Atspi {
    is_wayland: bool,
    bus: OnceCell<Bus>,
    /// The connected apps, keyed by unique bus name, which is never reused.
    apps: Mutex<HashMap<String, Arc<App>>>,
    listening: OnceCell<()>,
}

/// Starts the accessibility bus and its registry on the session bus at `address`.
pub(super) async fn start(address: &str) -> Result<()> {
    let session = async { zbus::connection::Builder::address(address)?.build().await };
    registered(&socket::to_bus(&ask_for_address(session.await).await?).await?).await.map(drop)
}

/// Connects to the accessibility bus that the environment names.
pub(super) async fn connect_to_bus() -> Result<Connection> {
    socket::to_bus(&bus_address().await?).await
}

async fn bus_address() -> Result<String> {
    match std::env::var("AT_SPI_BUS_ADDRESS") {
        Ok(address) if !address.is_empty() => Ok(address),
        _ => ask_for_address(Connection::session().await).await,
    }
}

async fn ask_for_address(session: zbus::Result<Connection>) -> Result<String> {
    let session = session.map_err(|error| {
        Error::Unavailable(format!(
            "there is no D-Bus session ({error}); check DBUS_SESSION_BUS_ADDRESS"
        ))
    })?;
    let address = async {
        let reply = session.call_method(
            Some("org.a11y.Bus"),
            "/org/a11y/bus",
            Some("org.a11y.Bus"),
            "GetAddress",
            &(),
        );
        reply.await?.body().deserialize::<String>()
    };
    address.await.map_err(|error| {
        Error::Unavailable(format!(
            "there is no accessibility bus ({error}). On Debian or Ubuntu: sudo apt install at-spi2-core"
        ))
    })
}

/// The names on the bus of all apps that have a tree.
async fn registered(bus: &Connection) -> Result<Vec<String>> {
    let reply = bus.call_method(Some(REGISTRY), ROOT, Some(ACCESSIBLE), "GetChildren", &()).await?;
    Ok(reply.body().deserialize::<Vec<Address>>()?.into_iter().map(|(name, _)| name).collect())
}

async fn process_of(bus: &Connection, name: &str) -> Result<u32> {
    let daemon = Some("org.freedesktop.DBus");
    let reply = bus
        .call_method(daemon, "/org/freedesktop/DBus", daemon, "GetConnectionUnixProcessID", &name)
        .await?;
    Ok(reply.body().deserialize()?)
}

async fn with_timeout<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(ANSWER_LIMIT, work).await.map_err(|_| Error::Unresponsive)?
}

impl Atspi {
    /// On Wayland an app does not know where its windows are, and reports positions relative to their corners.
    pub(super) fn on_wayland() -> Self {
        Self { is_wayland: true, ..Self::default() }
    }

    async fn bus(&self) -> Result<&Bus> {
        let connect = || async {
            let address = bus_address().await?;
            let connection = socket::to_bus(&address).await?;
            Ok(Bus { connection, caller: Arc::new(Caller::to_bus(&address).await?) })
        };
        let silent = |_| {
            Error::Unavailable("the accessibility bus does not answer; log out and in again".into())
        };
        tokio::time::timeout(ANSWER_LIMIT * 3, self.bus.get_or_try_init(connect))
            .await
            .map_err(silent)?
    }

    /// The app of the process `pid`. Names are not compared: many apps share `python3`.
    async fn app_of(&self, pid: u32) -> Result<Option<Arc<App>>> {
        if let Some(app) = lock(&self.apps).values().find(|app| app.pid == pid && app.is_alive()) {
            return Ok(Some(app.clone()));
        }
        let bus = self.bus().await?;
        let names = with_timeout(registered(&bus.connection)).await?;
        lock(&self.apps).retain(|name, _| names.contains(name));
        let pids = join_all(names.iter().map(|name| process_of(&bus.connection, name))).await;
        let own = names.into_iter().zip(pids).filter(|(_, own)| *own == Ok(pid));
        for (name, _) in own {
            let app = Arc::new(
                with_timeout(App::connect(bus, name.clone(), pid, self.is_wayland)).await?,
            );
            // A process that loads two toolkits registers twice, and one of the registrations has no window.
            if !app.root().children().await?.is_empty() {
                lock(&self.apps).insert(name, app.clone());
                return Ok(Some(app));
            }
        }
        Ok(None)
    }

    async fn require_app_of(&self, window: &Window) -> Result<Arc<App>> {
        self.app_of(window.pid).await?.ok_or(Error::Gone)
    }
}

#[async_trait]
impl Tree for Atspi {
    async fn check(&self) -> Result<()> {
        with_timeout(registered(&self.bus().await?.connection)).await.map(drop)
    }

    async fn read(&self, windows: &[Window], scope: Scope) -> Result<TreeSnapshot> {
        let Some(first) = windows.first() else { return Ok(TreeSnapshot::default()) };
        let Some(app) = self.app_of(first.pid).await? else { return Ok(without_tree(first.pid)) };
        app.while_answering(async {
            let (frames, pending) = frames::pair(&app, windows).await?;
            let mut snapshot = TreeSnapshot { pending, ..TreeSnapshot::default() };
            let popups = windows.iter().filter(|window| window.kind == WindowKind::Popup);
            let popups: Vec<_> = popups.map(|popup| popup.bounds).collect();
            for frame in frames {
                let reader = Reader::new(&app, frame.placement, &popups, scope);
                snapshot
                    .roots
                    .extend(reader.window(frame.object).await.map(|root| (frame.window, root)));
                snapshot.pending |= reader.is_pending.load(Ordering::Relaxed);
                snapshot.truncated |= reader.is_at_limit();
            }
            Ok(snapshot)
        })
        .await
    }

    async fn read_part(
        &self,
        window: &Window,
        popups: &[Rect],
        element: &Handle,
        scope: Scope,
    ) -> Result<Node> {
        let app = self.require_app_of(window).await?;
        app.while_answering(async {
            Reader::new(&app, frames::placement(&app, window).await?, popups, scope)
                .part(element)
                .await
        })
        .await
    }

    async fn read_rows(
        &self,
        window: &Window,
        element: &Handle,
        from: RowsFrom<'_>,
    ) -> Result<Option<Rows>> {
        let app = self.require_app_of(window).await?;
        app.while_answering(async {
            rows::read(&object::Object::of(&app, element).await?, from).await
        })
        .await
    }

    async fn rows_to(&self, window: &Window, element: &Handle) -> Result<Option<i32>> {
        let app = self.require_app_of(window).await?;
        app.while_answering(async { Ok(reader::rows_to(&app, element).await) }).await
    }

    async fn cover(&self, window: &Window, element: &Handle, point: Point) -> Result<Cover> {
        let app = self.require_app_of(window).await?;
        app.while_answering(async {
            let object = object::Object::of(&app, element).await?;
            Ok(covering::cover_of(&object, frames::placement(&app, window).await?, point).await)
        })
        .await
    }

    async fn fidelity(&self, window: &Window, element: &Node, request: Request<'_>) -> Fidelity {
        let app = self.require_app_of(window).await;
        app.map_or(Fidelity::Unproved, |app| fidelity::of(app.toolkit, element, request))
    }

    async fn cell(&self, window: &Window, sheet: &Handle, address: &str) -> Result<Node> {
        self.read_part(window, &[], &reader::cell_handle(sheet, address)?, Scope::default()).await
    }

    async fn selection(&self, window: &Window, element: &Handle) -> Result<Selection> {
        let app = self.require_app_of(window).await?;
        app.while_answering(async {
            let object = object::Object::of(&app, element).await?;
            let (selection, extents) = match editor::Editor::of(&object).await {
                Some(editor) => editor.selection().await?,
                None => selection::read(&object).await?,
            };
            let reader =
                Reader::new(&app, frames::placement(&app, window).await?, &[], Scope::default());
            Ok(Selection { bounds: reader.place_within(&object, extents).await, ..selection })
        })
        .await
    }

    async fn perform(&self, window: &Window, element: &Handle, request: Request<'_>) -> Result<()> {
        let app = self.require_app_of(window).await?;
        app.while_answering(actions::perform(&app, element, request)).await
    }

    async fn watch(&self, window: &Window) -> Result<Box<dyn Activity>> {
        let app = match self.app_of(window.pid).await {
            Ok(Some(app)) => app,
            Ok(None) | Err(Error::Unavailable(_)) => {
                return Ok(Box::new(activity::ActivityWatcher::of_process(window.pid)));
            }
            Err(error) => return Err(error),
        };
        let bus = &self.bus().await?.connection;
        self.listening.get_or_try_init(|| with_timeout(activity::ask_for_events(bus))).await?;
        Ok(Box::new(activity::ActivityWatcher::of_app(bus, app).await?))
    }
}
