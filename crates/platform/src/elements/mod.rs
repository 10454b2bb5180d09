//! The elements of macOS, as xa11y yields them. This part needs no Mac, so it is also tested on Linux.

#![cfg_attr(
    target_os = "linux",
    expect(dead_code, unused_imports, reason = "on Linux only the tests use it")
)]

mod walk;

use std::sync::Arc;

pub(crate) use walk::Walk;

use crate::{Error, Handle, Request, Result, Window};

impl From<xa11y_core::Error> for Error {
    fn from(error: xa11y_core::Error) -> Self {
        use xa11y_core::Error::{
            AccessibilityNotEnabled, ActionNotSupported, ElementStale, PermissionDenied,
            SelectorNotMatched, TextValueNotSupported, Timeout, Unsupported,
        };
        match error {
            PermissionDenied { instructions } | AccessibilityNotEnabled { instructions, .. } => {
                Self::Unavailable(instructions)
            }
            ElementStale { .. } | SelectorNotMatched { .. } => Self::Gone,
            ActionNotSupported { .. } | TextValueNotSupported | Unsupported { .. } => {
                Self::Unsupported
            }
            Timeout { .. } => Self::Unresponsive,
            other => Self::Failed(other.to_string()),
        }
    }
}

/// The elements of the most recent reads, each with the xa11y provider that can act on them. A
/// provider never frees an element that it has returned, so each read uses a new provider.
#[derive(Default)]
pub(crate) struct ElementCache(std::sync::Mutex<Vec<CachedRead>>);

pub(crate) struct CachedRead {
    pub window: crate::WindowId,
    pub provider: Arc<dyn xa11y_core::Provider>,
    pub elements: std::collections::HashMap<Handle, xa11y_core::ElementData>,
}

impl ElementCache {
    const KEPT_READS: usize = 8;

    pub(crate) fn insert(&self, read: CachedRead) {
        let mut reads = crate::lock(&self.0);
        reads.truncate(Self::KEPT_READS - 1);
        reads.insert(0, read);
    }

    /// Sends `request`. Calls `reread` first if the element is not cached, as when another process read it.
    pub(crate) fn perform(
        &self,
        window: &Window,
        handle: &Handle,
        request: Request<'_>,
        reread: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let find = || {
            crate::lock(&self.0)
                .iter()
                .filter(|read| read.window == window.id)
                .find_map(|read| Some((read.provider.clone(), read.elements.get(handle)?.clone())))
        };
        let (provider, element) = match find() {
            Some(found) => found,
            None => reread().and_then(|()| find().ok_or(Error::Gone))?,
        };
        Ok(match request {
            Request::Press => provider.press(&element),
            Request::Select
                if matches!(element.role, xa11y_core::Role::MenuItem | xa11y_core::Role::Tab) =>
            {
                provider.press(&element)
            }
            Request::Select => provider.select(&element),
            Request::Focus => provider.focus(&element),
            Request::SetText(text) => provider.set_value(&element, text),
            Request::SetNumber(number) => provider.set_numeric_value(&element, number),
            Request::Expand if element.states.expanded == Some(true) => provider.collapse(&element),
            Request::Expand => provider.expand(&element),
            // `scroll_into_view` does nothing and reports success.
            Request::Reveal => provider.perform_action(&element, "scroll_to_visible"),
            Request::InsertText(_)
            | Request::SelectThrough(_)
            | Request::SelectText(..)
            | Request::Leave
            | Request::SetFiles(_)
            | Request::ScrollToStart
            | Request::ScrollForward => {
                return Err(Error::Unsupported);
            }
        }?)
    }
}
