//! Wayland, where each compositor decides what a program may see and do.
//!
//! wlroots compositors have protocols for pictures, input and windows. GNOME and KDE have portals, which ask
//! the user. Only sway tells where a window is.

mod aside;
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
use tokio::sync::mpsc::UnboundedReceiver;

use super::{apps, atspi};
use crate::hands::Hands;
use crate::{Alarm, Error, Happening, Listener, Platform, Rect, Result, Screen};

const NO_KEY: &str = "Wayland lets no program hear a key in other windows; give `deskhand stop` a shortcut in your desktop's settings";
const NO_RECORDING: &str = "Wayland lets no program watch your input; record in an X11 session, or save a task with `run --save-as`";
const NO_OVERLAY: &str =
    "On Wayland nothing is drawn over the desktop; `--watch` shows each target and question";
const NO_PLACES: &str = "This compositor does not tell where windows are, so the pointer cannot go to an element, and an app with no tree cannot be read; \
    use keys, points in a screenshot, or --offscreen";

pub(super) fn connect() -> Result<Platform> {
    let compositor = Arc::new(Compositor::connect()?);
    let (sway, portal) = (sway::Sway::find(), Arc::new(portal::Portal::default()));
    Ok(Platform {
        withheld: [NO_KEY, NO_RECORDING, NO_OVERLAY]
            .into_iter()
            .chain(sway.is_none().then_some(NO_PLACES))
            .collect(),
        windows: match sway {
            Some(sway) => Box::new(sway),
            None => Box::new(unplaced::Unplaced::new(compositor.clone())),
        },
        input: match virtual_input::Virtual::offered_by(&compositor) {
            Some(device) => Box::new(Hands::new(device)),
            None => Box::new(Hands::new(portal::Remote(portal.clone(), compositor.clone()))),
        },
        screen: Box::new(Outputs(compositor, portal)),
        listener: Box::new(Deaf),
        overlay: Box::new(crate::overlay::Nothing),
        tree: Box::new(atspi::Atspi::on_wayland()),
        clipboard: Box::new(crate::clipboard::Shared::default()),
        apps: Box::new(apps::DesktopEntries),
    })
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Failed(format!("the Wayland compositor failed: {error}"))
}

struct Deaf;

impl Listener for Deaf {
    fn listen(&self, _: &Chord) -> Result<UnboundedReceiver<Happening>> {
        Err(Error::Unavailable(NO_RECORDING.into()))
    }

    fn alarms(&self, _: &[Chord]) -> Result<UnboundedReceiver<Alarm>> {
        Err(Error::Unavailable(NO_KEY.into()))
    }
}

/// The screen, in the compositor's logical pixels, which are also what apps count in.
struct Outputs(Arc<Compositor>, Arc<portal::Portal>);

impl Screen for Outputs {
    fn bounds(&self) -> Result<Rect> {
        self.0.bounds()
    }

    fn monitors(&self) -> Result<Vec<Rect>> {
        Ok(self.0.outputs()?.into_iter().map(|(_, area)| area).collect())
    }

    fn scale(&self) -> Result<f64> {
        Ok(1.0)
    }

    fn capture(&self, area: Rect) -> Result<RgbImage> {
        let parts = match screencopy::capture(&self.0, area)? {
            Some(parts) => parts,
            None => vec![(self.bounds()?, self.1.screenshot()?)],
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
