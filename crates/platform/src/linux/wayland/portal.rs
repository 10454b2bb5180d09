//! Input and screenshots through the XDG desktop portals, as on GNOME and KDE. The user is asked for consent once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use deskhand_step::{Direction, Key, Modifier};
use futures_util::StreamExt;
use image::RgbImage;
use tokio::sync::OnceCell;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Value};
use zbus::{Connection, MatchRule, MessageStream};

use super::background;
use super::compositor::Compositor;
use super::virtual_input::{UNKNOWN_POSITION, code_of};
use crate::device_input::{Device, HeldInput};
use crate::linux::keysyms::symbol;
use crate::{Button, Error, Point, Rect, Result, WindowId, lock};

const SERVICE: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const REMOTE: &str = "org.freedesktop.portal.RemoteDesktop";
const REQUEST: &str = "org.freedesktop.portal.Request";
const SCREEN_CAST: &str = "org.freedesktop.portal.ScreenCast";
const SCREENSHOT: &str = "org.freedesktop.portal.Screenshot";
/// How long the user gets to answer the desktop's question.
const CONSENT_LIMIT: Duration = Duration::from_secs(55);
const TOKEN_FILE: &str = "portal-token";
const KEYBOARD_AND_POINTER: u32 = 3;
const UNTIL_REVOKED: u32 = 2;

const NO_INPUT_SHARED: &str = "the desktop shares its screen but not its input; try again, and switch on remote interaction in its question";

type Options = HashMap<&'static str, Value<'static>>;
type Results = HashMap<String, OwnedValue>;

#[derive(Default)]
pub(super) struct Portal {
    bus: OnceCell<Connection>,
    session: Mutex<Consent>,
    pointer: Mutex<Option<Point>>,
}

#[derive(Default)]
enum Consent {
    #[default]
    Unasked,
    Asked,
    Refused(Error),
    Given(Session),
}

#[derive(Clone)]
struct Session {
    path: OwnedObjectPath,
    /// Each monitor that the user shares, by the number of its stream.
    monitors: Vec<(u32, Rect)>,
}

fn portal_error(error: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!(
        "this Wayland desktop's portal failed ({error}); install xdg-desktop-portal and your desktop's back end for it, or use --offscreen"
    ))
}

fn new_token() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("deskhand{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// The monitors that the user shares, from the results of a session's start.
fn shared_monitors(mut started: Results) -> Vec<(u32, Rect)> {
    let streams: Vec<(u32, Results)> =
        started.remove("streams").and_then(|streams| streams.try_into().ok()).unwrap_or_default();
    let monitor = |(stream, mut properties): (u32, Results)| {
        let [(x, y), (width, height)] = ["position", "size"].map(|key| {
            properties
                .remove(key)
                .and_then(|pair| <(i32, i32)>::try_from(pair).ok())
                .unwrap_or_default()
        });
        (stream, Rect { x, y, width, height })
    };
    streams.into_iter().map(monitor).collect()
}

impl Portal {
    async fn bus(&self) -> Result<&Connection> {
        self.bus.get_or_try_init(Connection::session).await.map_err(portal_error)
    }

    async fn call(
        &self,
        interface: &str,
        method: &str,
        body: &(impl serde::Serialize + DynamicType + Sync),
    ) -> Result<zbus::Message> {
        let bus = self.bus().await?;
        tokio::time::timeout(
            CONSENT_LIMIT,
            bus.call_method(Some(SERVICE), PATH, Some(interface), method, body),
        )
        .await
        .map_err(portal_error)?
        .map_err(portal_error)
    }

    /// Makes a call whose result arrives as a signal, possibly only after the user has answered a dialog.
    async fn request(
        &self,
        interface: &str,
        method: &str,
        body: &(impl serde::Serialize + DynamicType + Sync),
    ) -> Result<Results> {
        let bus = self.bus().await?;
        let rule =
            MatchRule::builder().msg_type(zbus::message::Type::Signal).interface(REQUEST)?.build();
        let mut answers = MessageStream::for_match_rule(rule, bus, None).await?;
        let request: OwnedObjectPath =
            self.call(interface, method, body).await?.body().deserialize()?;
        let answer = async {
            while let Some(Ok(signal)) = answers.next().await {
                if signal.header().path() == Some(&request.as_ref()) {
                    return signal.body().deserialize::<(u32, Results)>().ok();
                }
            }
            None
        };
        if let Ok(Some((0, results))) = tokio::time::timeout(CONSENT_LIMIT, answer).await {
            return Ok(results);
        }
        // Close the consent dialog, which would otherwise stay on the screen.
        let _ = bus.call_method(Some(SERVICE), &request, Some(REQUEST), "Close", &()).await;
        let about =
            if interface == SCREENSHOT { "take pictures" } else { "use the keyboard and pointer" };
        Err(Error::Unavailable(format!(
            "the desktop asked whether Deskhand may {about}, and got no yes; try again, and allow it"
        )))
    }

    async fn create_session(&self) -> Result<OwnedObjectPath> {
        let options = Options::from([("session_handle_token", new_token().into())]);
        let created = self.request(REMOTE, "CreateSession", &(options,)).await?;
        created
            .get("session_handle")
            .and_then(|path| OwnedObjectPath::try_from(path.downcast_ref::<&str>().ok()?).ok())
            .ok_or_else(|| portal_error("it gave no session"))
    }

    /// Asks for the keyboard, the pointer and the monitors, and returns the results of the session's start.
    async fn ask_for_input(&self, session: &OwnedObjectPath) -> Result<Results> {
        let token_file = crate::state_file(TOKEN_FILE);
        let mut devices = Options::from([
            ("types", KEYBOARD_AND_POINTER.into()),
            ("persist_mode", UNTIL_REVOKED.into()),
        ]);
        if let Ok(token) = std::fs::read_to_string(&token_file) {
            devices.insert("restore_token", token.into());
        }
        self.request(REMOTE, "SelectDevices", &(session, devices)).await?;
        // The pointer can be put only on a monitor that is shared.
        let sources = Options::from([("types", 1_u32.into()), ("multiple", true.into())]);
        self.request(SCREEN_CAST, "SelectSources", &(session, sources)).await?;
        let started = self.request(REMOTE, "Start", &(session, "", Options::new())).await?;

        let given = started.get("devices").and_then(|given| given.downcast_ref::<u32>().ok());
        if given.is_none_or(|given| given & KEYBOARD_AND_POINTER == 0) {
            let _ = std::fs::remove_file(token_file);
            return Err(Error::Unavailable(NO_INPUT_SHARED.into()));
        }
        // A restore token is valid once. If the new token cannot be stored, the user is asked again.
        if let Some(token) =
            started.get("restore_token").and_then(|token| token.downcast_ref::<&str>().ok())
        {
            let _ = std::fs::write(token_file, token);
        }
        Ok(started)
    }

    async fn start_session(&self) -> Result<Session> {
        let path = self.create_session().await?;
        let monitors = shared_monitors(self.ask_for_input(&path).await?);
        // GNOME loses the first key of a session.
        let shift = symbol(Key::Modifier(Modifier::Shift)).raw().cast_signed();
        for state in [1_u32, 0] {
            self.call(REMOTE, "NotifyKeyboardKeysym", &(&path, Options::new(), shift, state))
                .await?;
        }
        Ok(Session { path, monitors })
    }

    pub(super) fn screenshot(self: &Arc<Self>) -> Result<RgbImage> {
        let portal = self.clone();
        let results = background::wait(async move {
            portal
                .request(
                    SCREENSHOT,
                    "Screenshot",
                    &("", Options::from([("handle_token", new_token().into())])),
                )
                .await
        })?;
        let file = results
            .get("uri")
            .and_then(|uri| url::Url::parse(uri.downcast_ref().ok()?).ok()?.to_file_path().ok())
            .ok_or_else(|| portal_error("it gave no picture"))?;
        let picture = image::open(&file).map_err(portal_error);
        // The portal saves the screenshot among the user's own pictures, so remove it.
        let _ = std::fs::remove_file(file);
        Ok(picture?.into_rgb8())
    }
}

pub(super) struct PortalDevice {
    pub portal: Arc<Portal>,
    pub compositor: Arc<Compositor>,
}

impl PortalDevice {
    fn notify<B: serde::Serialize + DynamicType + Send + Sync + 'static>(
        &self,
        method: &'static str,
        body: impl FnOnce(Session) -> Result<B>,
    ) -> Result<()> {
        let (portal, body) = match &*lock(&self.portal.session) {
            Consent::Given(session) => (self.portal.clone(), body(session.clone())?),
            _ => return Err(Error::Unavailable("the desktop has not allowed input yet".into())),
        };
        // The user can end the session at any time. The next step then asks for a new one.
        background::wait(async move {
            portal
                .call(REMOTE, method, &body)
                .await
                .map(drop)
                .inspect_err(|_| *lock(&portal.session) = Consent::Unasked)
        })
    }
}

impl Device for PortalDevice {
    fn is_ready(&self) -> Result<bool> {
        let (mut consent, portal) = (lock(&self.portal.session), self.portal.clone());
        match std::mem::replace(&mut *consent, Consent::Asked) {
            Consent::Unasked => background::spawn(async move {
                let started = portal.start_session().await;
                *lock(&portal.session) = started.map_or_else(Consent::Refused, Consent::Given);
            })?,
            Consent::Refused(why) => {
                *consent = Consent::Unasked;
                return Err(why);
            }
            other => *consent = other,
        }
        Ok(matches!(*consent, Consent::Given(_)))
    }

    fn screen(&self) -> Result<Rect> {
        self.compositor.bounds()
    }

    fn pointer(&self) -> Result<Point> {
        Ok(lock(&self.portal.pointer).unwrap_or(UNKNOWN_POSITION))
    }

    fn move_to(&self, point: Point, _: &HeldInput) -> Result<()> {
        self.notify("NotifyPointerMotionAbsolute", |Session { path, monitors }| {
            let unshared = || {
                Error::Unavailable(format!(
                    "the point {point} is on a monitor that the user has not shared"
                ))
            };
            let (stream, monitor) = monitors
                .into_iter()
                .find(|(_, monitor)| monitor.contains(point))
                .ok_or_else(unshared)?;
            Ok((
                path,
                Options::new(),
                stream,
                f64::from(point.x - monitor.x),
                f64::from(point.y - monitor.y),
            ))
        })?;
        *lock(&self.portal.pointer) = Some(point);
        Ok(())
    }

    fn button(&self, button: Button, down: bool, _: &HeldInput) -> Result<()> {
        self.notify("NotifyPointerButton", |session| {
            Ok((session.path, Options::new(), code_of(button).cast_signed(), u32::from(down)))
        })
    }

    fn wheel(&self, direction: Direction) -> Result<()> {
        let (axis, notch) = (
            u32::from(matches!(direction, Direction::Left | Direction::Right)),
            if matches!(direction, Direction::Down | Direction::Right) { 1_i32 } else { -1 },
        );
        self.notify("NotifyPointerAxisDiscrete", |session| {
            Ok((session.path, Options::new(), axis, notch))
        })
    }

    fn key(&self, key: Key, down: bool, _: &HeldInput) -> Result<()> {
        self.notify("NotifyKeyboardKeysym", |session| {
            Ok((session.path, Options::new(), symbol(key).raw().cast_signed(), u32::from(down)))
        })
    }

    fn can_type(&self, text: &str) -> bool {
        text.is_ascii()
    }

    fn text(&self, _: WindowId, text: &str) -> Result<()> {
        if !self.can_type(text) {
            return Err(Error::Unavailable("this desktop drops characters that its keyboard lacks, so typing stopped before them; use `set`, or `clipboard` and ctrl+v".into()));
        }
        text.chars().try_for_each(|c| {
            [true, false]
                .into_iter()
                .try_for_each(|down| self.key(Key::Char(c), down, &HeldInput::default()))
        })
    }

    fn has_modifier(&self) -> bool {
        false
    }
}
