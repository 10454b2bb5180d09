//! The clipboard, which `arboard` reaches on every OS. On Linux the content lives in the process that set it.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use arboard::ImageData;
use image::RgbaImage;

use crate::{Error, Result, lock};

/// How long the system may take to offer what was put on the clipboard.
const OFFER_LIMIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(2);

/// The content of the clipboard.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is the content")]
pub enum Clip {
    Text(String),
    Picture(RgbaImage),
    Files(Vec<PathBuf>),
}

/// The format in which to read the clipboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "one for each kind of `Clip`")]
pub enum ClipKind {
    Text,
    Picture,
    Files,
}

/// Reads and writes the system clipboard.
pub trait Clipboard: Send + Sync {
    /// Returns the content, if the clipboard holds any of that kind.
    fn get(&self, kind: ClipKind) -> Result<Option<Clip>>;

    /// Replaces the content. On some systems the content is lost when this process exits.
    fn set(&self, clip: &Clip) -> Result<()>;

    /// Replaces the content, and blocks for as long as the content depends on this process.
    fn hold(&self, clip: &Clip) -> Result<()>;

    /// Empties the clipboard.
    fn clear(&self) -> Result<()>;
}

/// Connects on first use, and keeps the connection open so that other apps can paste the content.
#[derive(Default)]
pub(crate) struct SystemClipboard(Mutex<Option<arboard::Clipboard>>);

impl SystemClipboard {
    fn with<T>(
        &self,
        work: impl FnOnce(&mut arboard::Clipboard) -> Result<T, arboard::Error>,
    ) -> Result<T> {
        let done = match &mut *lock(&self.0) {
            Some(clipboard) => work(clipboard),
            unset => arboard::Clipboard::new().and_then(|clipboard| work(unset.insert(clipboard))),
        };
        done.map_err(|error| Error::Failed(format!("the clipboard failed: {error}")))
    }
}

impl Clipboard for SystemClipboard {
    fn get(&self, kind: ClipKind) -> Result<Option<Clip>> {
        self.with(|clipboard| {
            let clip = match kind {
                ClipKind::Text => clipboard.get().text().map(|text| Some(Clip::Text(text))),
                ClipKind::Files => {
                    clipboard.get().file_list().map(|files| Some(Clip::Files(files)))
                }
                ClipKind::Picture => clipboard.get().image().map(|image| {
                    RgbaImage::from_raw(
                        image.width as u32,
                        image.height as u32,
                        image.bytes.into_owned(),
                    )
                    .map(Clip::Picture)
                }),
            };
            match clip {
                Err(arboard::Error::ContentNotAvailable) => Ok(None),
                clip => clip,
            }
        })
    }

    fn set(&self, clip: &Clip) -> Result<()> {
        self.with(|clipboard| put(clipboard.set(), clip))?;
        // On Wayland another thread makes the offer, and until then a paste would get the old content.
        let has_arrived = || match clip {
            _ if std::env::var_os("WAYLAND_DISPLAY").is_none() => true,
            Clip::Text(text) => {
                text.is_empty() || self.get(ClipKind::Text) == Ok(Some(clip.clone()))
            }
            Clip::Files(_) => matches!(self.get(ClipKind::Files), Ok(Some(_))),
            Clip::Picture(_) => matches!(self.get(ClipKind::Picture), Ok(Some(_))),
        };
        let deadline = Instant::now() + OFFER_LIMIT;
        while !has_arrived() && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    fn hold(&self, clip: &Clip) -> Result<()> {
        #[cfg(target_os = "linux")]
        return self.with(|clipboard| put(arboard::SetExtLinux::wait(clipboard.set()), clip));
        #[cfg(not(target_os = "linux"))]
        self.set(clip)
    }

    fn clear(&self) -> Result<()> {
        self.with(arboard::Clipboard::clear)
    }
}

fn put(set: arboard::Set<'_>, clip: &Clip) -> Result<(), arboard::Error> {
    match clip {
        Clip::Text(text) => set.text(text),
        Clip::Files(files) => set.file_list(files),
        Clip::Picture(picture) => set.image(ImageData {
            width: picture.width() as usize,
            height: picture.height() as usize,
            bytes: picture.as_raw().into(),
        }),
    }
}
