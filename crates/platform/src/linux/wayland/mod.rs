//! Wayland, where each compositor decides what a program may see and do.
//!
//! wlroots compositors have protocols for pictures, input and windows. GNOME and KDE have portals, which ask
//! the user. Only sway tells where a window is.

mod background;
mod compositor;
mod portal;
mod screencopy;
mod sway;
mod unplaced;
mod virtual_input;

use std::sync::Arc;

use compositor::Compositor;
use deskhand_step::Chord;
use image::RgbImage;
use screencopy::Screencopy;
use tokio::sync::mpsc::UnboundedReceiver;

use super::{apps, atspi};
use crate::device_input::DeviceInput;
use crate::{Error, HotkeyEvent, InputEvent, Listener, Platform, Rect, Result, Screen};

const NO_HOTKEYS: &str = "Wayland lets no program hear a key in other windows; give `deskhand stop` a shortcut in your desktop's settings";
const NO_RECORDING: &str = "Wayland lets no program watch your input; record inside `deskhand offscreen --show`, or in an X11 session, or save a task with `run --save-as`";
const NO_OVERLAY: &str =
    "On Wayland nothing is drawn over the desktop; `--watch` shows each target and question";
const NO_POSITIONS: &str = "This compositor does not tell where windows are, so the pointer cannot go to an element, and an app with no tree cannot be read; \
    use keys, points in a screenshot, or --offscreen";

pub(super) fn connect() -> Result<Platform> {
    let compositor = Arc::new(Compositor::connect()?);
    let (sway, portal) = (sway::Sway::find(), Arc::new(portal::Portal::default()));
    Ok(Platform {
        limitations: [NO_HOTKEYS, NO_RECORDING, NO_OVERLAY]
            .into_iter()
            .chain(sway.is_none().then_some(NO_POSITIONS))
            .collect(),
        windows: match sway {
            Some(sway) => Box::new(sway),
            None => Box::new(unplaced::UnplacedWindows::new(compositor.clone())),
        },
        input: match virtual_input::VirtualDevice::offered_by(&compositor) {
            Some(device) => Box::new(DeviceInput::new(device)),
            None => Box::new(DeviceInput::new(portal::PortalDevice {
                portal: portal.clone(),
                compositor: compositor.clone(),
            })),
        },
        screen: Box::new(Outputs {
            screencopy: Screencopy::offered_by(&compositor),
            compositor,
            portal,
        }),
        listener: Box::new(NoListener),
        overlay: Box::new(crate::overlay::NoOverlay),
        tree: Box::new(atspi::Atspi::on_wayland()),
        clipboard: Box::new(crate::clipboard::SystemClipboard::default()),
        apps: Box::new(apps::DesktopEntries),
    })
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Failed(format!("the Wayland compositor failed: {error}"))
}

/// The names of the app that calls itself `id`, as in `org.xfce.mousepad`.
fn app_names(id: &str, pid: u32) -> Vec<String> {
    super::app_names(id.rsplit('.').take(1).chain([id]), pid)
}

struct NoListener;

impl Listener for NoListener {
    fn listen(&self, _: &Chord) -> Result<UnboundedReceiver<InputEvent>> {
        Err(Error::Unavailable(NO_RECORDING.into()))
    }

    fn hotkeys(&self, _: &[Chord]) -> Result<UnboundedReceiver<HotkeyEvent>> {
        Err(Error::Unavailable(NO_HOTKEYS.into()))
    }
}

/// The screen, in the compositor's logical pixels, which apps also use.
struct Outputs {
    compositor: Arc<Compositor>,
    screencopy: Option<Screencopy>,
    portal: Arc<portal::Portal>,
}

impl Screen for Outputs {
    fn bounds(&self) -> Result<Rect> {
        self.compositor.bounds()
    }

    fn monitors(&self) -> Result<Vec<Rect>> {
        Ok(self.compositor.outputs()?.into_iter().map(|(_, area)| area).collect())
    }

    fn scale(&self) -> Result<f64> {
        Ok(1.0)
    }

    fn capture(&self, area: Rect) -> Result<RgbImage> {
        let parts = match &self.screencopy {
            Some(screencopy) => screencopy.capture(&self.compositor, area)?,
            None => vec![(self.bounds()?, self.portal.screenshot()?)],
        };
        let mut whole = RgbImage::new(area.width.unsigned_abs(), area.height.unsigned_abs());
        for (place, mut part) in parts {
            let (width, height) = (place.width.unsigned_abs(), place.height.unsigned_abs());
            if part.dimensions() != (width, height) {
                part = image::imageops::thumbnail(&part, width, height);
            }
            image::imageops::replace(
                &mut whole,
                &part,
                (place.x - area.x).into(),
                (place.y - area.y).into(),
            );
        }
        Ok(whole)
    }
}
