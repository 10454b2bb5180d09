//! What is known of the running browser from its events.

use std::collections::HashMap;
use std::time::Instant;

use deskhand_platform::{
    AddressFilter, Error, Handle, InputEvent, Node, Point, Rect, Result, States, WindowId,
};
use deskhand_step::{Modifier, Role};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use crate::connection::BROWSER;

/// No more notices than this wait to be read.
const MAX_NOTICES: usize = 10;

#[derive(Default)]
pub(crate) struct State {
    pub is_closed: bool,
    /// The front one first.
    pub tabs: Vec<Tab>,
    /// The tab of each session. A frame from another site has a session of its own.
    pub sessions: HashMap<String, WindowId>,
    /// By the frame's id. A tab's main frame has the id of the tab's target.
    pub documents: HashMap<String, Document>,
    /// The address of each frame.
    pub addresses: HashMap<String, String>,
    /// The frame in each `iframe` element that has been read.
    pub frames: HashMap<Handle, String>,
    /// The requests that have not finished.
    pub requests: HashMap<String, Request>,
    /// The name of each download that has not finished.
    pub downloads: HashMap<String, String>,
    pub filter: Option<AddressFilter>,
    /// How many changes the pages have announced.
    pub changes: u64,
    pub input: InputState,
    pub listener: Option<UnboundedSender<InputEvent>>,
    /// What the browser has done beside the page, such as a download, and how many of these have been read.
    pub notices: Vec<Node>,
    pub notices_read: usize,
    last_number: u64,
}

pub(crate) struct Tab {
    pub id: WindowId,
    pub target: String,
    pub session: String,
    pub title: String,
    pub viewport: Rect,
    pub load: Load,
    /// How many input events its page has not handled yet.
    pub unhandled: usize,
    pub dialog: Option<Dialog>,
    /// The page as it was last read, which stands in for it while it cannot answer.
    pub last_read: Option<Node>,
}

/// How far a tab has got with its page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Load {
    /// It waits for another page, and holds back commands until that comes.
    Requested,
    Parsing,
    /// The page waits for its pictures and frames.
    Parsed,
    Complete,
    Crashed,
}

/// A document in a frame, with the world in which our script runs there.
#[derive(Clone)]
pub(crate) struct Document {
    /// A number that no other document has had, and that the handles of its elements hold.
    pub number: u64,
    pub session: String,
    pub context: i64,
    /// The `iframe` element around it, once that has been read.
    pub owner: Option<Handle>,
    /// Its corner in the tab, when it was last located.
    pub corner: Point,
}

pub(crate) struct Request {
    pub session: String,
    pub frame: String,
    pub method: String,
    pub address: String,
    /// When it began, if a page's content may depend on it.
    pub awaited_since: Option<Instant>,
    /// Whether a wait for the page to settle has given up on it.
    pub is_overdue: bool,
}

impl Request {
    /// Its method and its address, without the query.
    pub(crate) fn summary(&self) -> String {
        format!("{} {}", self.method, self.address.split('?').next().unwrap_or_default())
    }
}

/// One of the browser's own dialogs.
#[derive(Clone)]
pub(crate) struct Dialog {
    pub id: WindowId,
    pub session: String,
    pub kind: DialogKind,
    pub message: String,
    pub answer: String,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    /// The question before a page is left.
    BeforeUnload,
    /// A request for files, which the element `input` has made.
    Files {
        input: Value,
        takes_several: bool,
    },
}

impl Dialog {
    /// A request for files is the only dialog during which the page's scripts go on.
    pub(crate) fn asks_for_files(&self) -> bool {
        matches!(self.kind, DialogKind::Files { .. })
    }
}

#[derive(Default)]
pub(crate) struct InputState {
    pub pointer: Point,
    /// The protocol's mask of the buttons that are down.
    pub buttons: u8,
    pub modifiers: Vec<Modifier>,
    /// How many clicks there have been at the pointer since the page was last read.
    pub clicks: u8,
    pub last_at: Option<Instant>,
    /// Whether the last input was more than text, so that its effect may come only with the next frame.
    pub awaits_frame: bool,
    /// The document that was last acted in.
    pub document: Option<u64>,
    /// The first request that has been answered since the last input.
    pub answered: Option<String>,
    /// What is being dragged.
    pub dragged: Option<Value>,
    /// Whether file dialogs and drags come to us and not to the user.
    pub is_claimed: bool,
}

impl State {
    pub(crate) fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    pub(crate) fn front(&self) -> Result<&Tab> {
        self.tabs.first().ok_or(Error::Gone)
    }

    /// The tab that is the window `id`, or has that dialog.
    pub(crate) fn tab(&mut self, id: WindowId) -> Result<&mut Tab> {
        let is_it = |tab: &&mut Tab| {
            tab.id == id || tab.dialog.as_ref().is_some_and(|dialog| dialog.id == id)
        };
        self.tabs.iter_mut().find(is_it).ok_or(Error::Gone)
    }

    /// The dialog that is the window `id`, or `None` if that window is a tab.
    pub(crate) fn dialog(&mut self, id: WindowId) -> Result<Option<Dialog>> {
        Ok(self.tab(id)?.dialog.clone().filter(|dialog| dialog.id == id))
    }

    pub(crate) fn tab_of(&mut self, session: &str) -> Option<&mut Tab> {
        self.tab(*self.sessions.get(session)?).ok()
    }

    pub(crate) fn bring_forward(&mut self, id: WindowId) {
        self.tabs.sort_by_key(|tab| tab.id != id);
    }

    /// Whether a dialog has stopped the scripts of the front tab, or of the tab of `session`.
    pub(crate) fn is_paused(&self, session: &str) -> bool {
        let own =
            self.sessions.get(session).and_then(|id| self.tabs.iter().find(|tab| tab.id == *id));
        own.into_iter()
            .chain(self.tabs.first())
            .any(|tab| tab.dialog.as_ref().is_some_and(|dialog| !dialog.asks_for_files()))
    }

    /// Whether the page has handled all input, or has stopped in the midst of it to show a dialog.
    pub(crate) fn has_handled_input(&self) -> bool {
        self.tabs.first().is_none_or(|front| front.unhandled == 0) || self.is_paused(BROWSER)
    }

    /// The frame and the document with this number.
    pub(crate) fn document(&self, number: u64) -> Result<(&String, &Document)> {
        self.documents.iter().find(|(_, document)| document.number == number).ok_or(Error::Gone)
    }

    pub(crate) fn notify(&mut self, text: String) {
        let handle = Handle(format!("web:notice {}", self.next_number()).into());
        self.notices.truncate(MAX_NOTICES - 1);
        self.notices_read = self.notices_read.min(self.notices.len());
        self.notices.push(Node { states: States::TOAST, ..Node::new(handle, Role::Status, text) });
        self.changes += 1;
    }

    /// Notes that input is being sent. What has been told of earlier input must not pass for its effect.
    pub(crate) fn begin_input(&mut self, awaits_frame: bool) {
        (self.input.last_at, self.input.answered) = (Some(Instant::now()), None);
        self.input.awaits_frame |= awaits_frame;
        self.notices.drain(..std::mem::take(&mut self.notices_read).min(self.notices.len()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unread_notice_outlasts_the_next_input_even_if_the_list_was_full() {
        let mut state = State::default();
        (0..MAX_NOTICES).for_each(|number| state.notify(format!("old {number}")));
        state.notices_read = state.notices.len();
        state.notify("new".into());
        state.begin_input(false);
        assert_eq!(Vec::from_iter(state.notices.iter().map(|notice| &*notice.name)), ["new"]);
    }
}
