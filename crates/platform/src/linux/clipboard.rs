//! The clipboard. On X11 its content lives in the process that set it.

use std::sync::Mutex;

use super::lock;
use crate::{Clipboard, Error, Result};

/// Connects on first use, and then stays to serve what it holds.
#[derive(Default)]
pub(super) struct Selection(Mutex<Option<arboard::Clipboard>>);

impl Selection {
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

impl Clipboard for Selection {
    fn text(&self) -> Result<Option<String>> {
        self.with(|clipboard| match clipboard.get_text() {
            Err(arboard::Error::ContentNotAvailable) => Ok(None),
            text => text.map(Some),
        })
    }

    fn set_text(&self, text: &str) -> Result<()> {
        self.with(|clipboard| clipboard.set_text(text))
    }
}
