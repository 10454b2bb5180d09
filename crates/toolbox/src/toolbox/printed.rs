//! The end of what a call's commands have printed, which outlasts a call that is interrupted.

use std::sync::Mutex;

use crate::lock;

/// The most bytes that one [`crate::Event::Output`] carries, and that are kept of an interrupted call.
const TAIL_BYTES: usize = 8000;

/// The end of `text`, with a note in place of the rest.
pub(super) fn tail(text: &str) -> String {
    match text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES)) {
        0 => text.to_owned(),
        start => format!("[…]\n{}", &text[start..]),
    }
}

/// The id and the output of the last call that printed something and did not end.
#[derive(Default)]
pub(super) struct Interrupted(Mutex<Option<(String, String)>>);

impl Interrupted {
    /// Keeps `printed` when the guard is dropped. A call that ends empties `printed` first.
    pub(super) fn guard<'a>(&'a self, id: &'a str, printed: &'a Mutex<String>) -> Guard<'a> {
        Guard { kept: self, id, printed }
    }

    pub(super) fn take(&self, id: &str) -> Option<String> {
        let (_, printed) = lock(&self.0).take().filter(|(kept, _)| kept == id)?;
        Some(describe(&printed))
    }
}

/// Words `printed` as the end of a call's result.
pub(super) fn describe(printed: &str) -> String {
    format!("\nIt had printed:\n{printed}")
}

pub(super) struct Guard<'a> {
    kept: &'a Interrupted,
    id: &'a str,
    printed: &'a Mutex<String>,
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        let printed = std::mem::take(&mut *lock(self.printed));
        if !printed.is_empty() {
            *lock(&self.kept.0) = Some((self.id.into(), printed));
        }
    }
}
