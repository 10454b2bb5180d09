//! Reads and operates windows through a [`Client`]. It keeps each window's last reading, to find an element by its handle.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deskhand_step::Role;

use super::deadline::Deadlines;
use super::element::{Action, Client, Depth, Element};
use super::nodes::{Conversion, Source};
use super::sheet::{self, Sheet};
use super::{fetch, format, requests, text};
use crate::{
    Content, Error, Fidelity, Handle, Node, Request, Result, Scope, Selection, States,
    TreeSnapshot, Window, WindowId, WindowKind, lock,
};

/// How many windows' readings are kept.
const KEPT_WINDOWS: usize = 16;
/// How long after a window's first reading its page may still be on its way. Electron has been measured to take 25 s.
const PAGE_TIME: Duration = Duration::from_secs(30);

/// What is known of a window from earlier readings.
struct Known {
    id: WindowId,
    /// Until when a missing page is waited for.
    awaits_page_until: Option<Instant>,
    /// Whether one request for the whole window has taken too long.
    is_large: bool,
    sources: HashMap<Handle, Source>,
    sheets: HashMap<Handle, Arc<Sheet>>,
}

/// The trees of the windows that one [`Client`] serves. Every call ends by a deadline, whatever the app does.
pub struct Reader {
    client: Arc<dyn Client>,
    deadlines: Deadlines,
    /// The window that was read last comes first.
    known: Mutex<Vec<Known>>,
    /// How long an app may take over one call.
    pub limit: Duration,
    /// How long a press is waited for. One that opens a modal dialog may not return until that closes.
    pub press_limit: Duration,
}

/// Chromium describes its frame at once, and its page only some time after it has noticed a reader.
fn lacks_page(root: &Element) -> bool {
    let is_chromium = |part: &Element| part.class.starts_with("Chrome_") && part.shows();
    let is_filled =
        |part: &Element| part.is_page() && !(part.children.is_empty() && part.name.is_empty());
    root.descendants().any(is_chromium) && !root.descendants().any(is_filled)
}

impl Reader {
    /// A reader with the usual deadlines.
    pub fn new(client: Arc<dyn Client>) -> Self {
        Self {
            client,
            deadlines: Deadlines::default(),
            known: Mutex::default(),
            limit: Duration::from_secs(6),
            press_limit: Duration::from_secs(1),
        }
    }

    fn with_known<T>(&self, window: &Window, work: impl FnOnce(&mut Known) -> T) -> T {
        let mut all = lock(&self.known);
        let known = match all.iter().position(|known| known.id == window.id) {
            Some(index) => all.remove(index),
            None => Known {
                id: window.id,
                awaits_page_until: Some(Instant::now() + PAGE_TIME),
                is_large: false,
                sources: HashMap::new(),
                sheets: HashMap::new(),
            },
        };
        all.truncate(KEPT_WINDOWS - 1);
        all.insert(0, known);
        work(&mut all[0])
    }

    /// Fetches the records of `window`.
    pub fn fetch(&self, window: &Window) -> Result<Element> {
        let (client, own) = (self.client.clone(), window.clone());
        let is_large = self.with_known(window, |known| known.is_large);
        let fetch = move || fetch::window(&*client, &own, is_large);
        let root = self.deadlines.run(window.pid, self.limit, fetch);
        if matches!(root, Err(Error::Unresponsive)) {
            self.with_known(window, |known| known.is_large = true);
        }
        root
    }

    /// Reads the tree of `window`.
    pub fn read(&self, window: &Window, scope: Scope) -> Result<TreeSnapshot> {
        let (root, mut conversion) = (self.fetch(window)?, Conversion::new(scope));
        let node = conversion.window(&root, window);
        let lacks_page = window.kind == WindowKind::Normal && lacks_page(&root);
        let sheets = conversion.sheets.into_iter().map(|(handle, sheet)| (handle, Arc::new(sheet)));
        let (pending, _old) = self.with_known(window, |known| {
            known.awaits_page_until.take_if(|until| !lacks_page || Instant::now() > *until);
            known.sheets = sheets.collect();
            let old = std::mem::replace(&mut known.sources, conversion.sources);
            (known.awaits_page_until.is_some(), old)
        });
        Ok(TreeSnapshot {
            roots: vec![(window.id, node)],
            pending,
            truncated: conversion.is_truncated,
            cause: lacks_page.then(|| {
                "it has not described its page. Bring it to the front, or start it with --force-renderer-accessibility".into()
            }),
        })
    }

    /// Looks something up in the last reading. Reads `window` first if it is not there, as when another process read it.
    fn find<T>(&self, window: &Window, find: impl Fn(&mut Known) -> Option<T>) -> Result<T> {
        if let Some(found) = self.with_known(window, &find) {
            return Ok(found);
        }
        self.read(window, Scope::HIDDEN)?;
        self.with_known(window, find).ok_or(Error::Gone)
    }

    fn source(&self, window: &Window, handle: &Handle) -> Result<Source> {
        // A handle with a space is of a node that stands for no element, such as a row that was made of cells.
        if handle.0.contains(' ') {
            return Err(Error::Unsupported);
        }
        self.find(window, |known| known.sources.get(handle).cloned())
    }

    fn sheet(&self, window: &Window, handle: &Handle) -> Result<Arc<Sheet>> {
        self.find(window, |known| known.sheets.get(handle).cloned())
    }

    /// Reads one element again by itself. Returns `None` where only a reading of the whole window is reliable.
    pub fn read_part(
        &self,
        window: &Window,
        handle: &Handle,
        scope: Scope,
    ) -> Result<Option<Node>> {
        if let Some((sheet, range)) = sheet::split_handle(handle) {
            let sheet = self.sheet(window, &sheet)?;
            let read = move || sheet.read(range, scope.content);
            return self.deadlines.run(window.pid, self.limit, read).map(Some);
        }
        let is_small = |source: &Source| {
            !source.role.scrolls()
                && !source.role.is_frame()
                && !matches!(source.role, Role::Group | Role::Toolbar | Role::TabList)
        };
        let source = self.with_known(window, |known| known.sources.get(handle).cloned());
        let Some(source) = source.filter(is_small) else { return Ok(None) };
        let own = source.element.clone();
        let fetched = self.deadlines.run(window.pid, self.limit, move || {
            let mut element = own.control()?.fetch(Depth::Subtree)?;
            fetch::add_texts(&mut element).map(|()| element)
        });
        let element = match fetched {
            // The app may have made a new object for the same element.
            Err(Error::Gone | Error::Unsupported) => return Ok(None),
            fetched => fetched?,
        };
        let mut conversion = Conversion::new(scope);
        let mut node = conversion.part(&source, &element);
        let has_formats =
            source.role == Role::TextField && element.has_text && !element.is_password;
        if let Some(node) =
            node.as_mut().filter(|_| has_formats && scope.content == Content::Detailed)
        {
            let describe = move || format::describe(element.control()?);
            node.note = match self.deadlines.run(window.pid, self.limit, describe) {
                Err(Error::Unsupported) => None,
                described => described?,
            };
        }
        self.with_known(window, |known| known.sources.extend(conversion.sources));
        // The element may only seem hidden because its list has moved. An element of an app that has ended seems so too.
        Ok(node.filter(|node| !node.states.contains(States::OFFSCREEN)))
    }

    /// Reads the cell or the range of `sheet` that `reference` names.
    pub fn cell(&self, window: &Window, sheet: &Handle, reference: &str) -> Result<Node> {
        let sheet = self.sheet(window, sheet)?;
        let range = sheet.range(reference)?;
        self.deadlines.run(window.pid, self.limit, move || sheet.read(range, Content::Shown))
    }

    /// An element whose text may be read and selected.
    fn text_holder(&self, window: &Window, handle: &Handle) -> Result<Element> {
        let element = self.source(window, handle)?.element;
        (element.has_text && !element.is_password).then_some(element).ok_or(Error::Unsupported)
    }

    /// What is selected in the element's text.
    pub fn selection(&self, window: &Window, handle: &Handle) -> Result<Selection> {
        let element = self.text_holder(window, handle)?;
        self.deadlines.run(window.pid, self.limit, move || text::selection(element.control()?))
    }

    /// Whether `request` can stand in for real input on an element of the last reading.
    pub fn fidelity(&self, window: &Window, handle: &Handle, request: Request<'_>) -> Fidelity {
        if sheet::split_handle(handle).is_some() {
            return Fidelity::Unproved;
        }
        let source = self.source(window, handle);
        source.map_or(Fidelity::Unproved, |source| requests::fidelity(&source, request))
    }

    /// Sends `request`.
    pub fn perform(&self, window: &Window, handle: &Handle, request: Request<'_>) -> Result<()> {
        let (pid, limit) = (window.pid, self.limit);
        if let Request::SelectText(start, end) = request {
            let element = self.text_holder(window, handle)?;
            let select = move || text::select(element.control()?, start, end);
            return self.deadlines.run(pid, limit, select);
        }
        let (element, action) = match sheet::split_handle(handle) {
            Some((sheet, range)) => {
                let sheet = self.sheet(window, &sheet)?;
                let cell = self.deadlines.run(pid, limit, move || sheet.fetch_cell(range.first))?;
                let action = match request {
                    Request::Reveal => Action::ScrollIntoView,
                    _ if range.first != range.last => return Err(Error::Unsupported),
                    // A sheet's keyboard goes to the selected cell.
                    Request::Focus => Action::Select,
                    _ => requests::action(&cell, Role::Cell, request)?,
                };
                (cell, action)
            }
            None => {
                let Source { element, role, .. } = self.source(window, handle)?;
                let action = requests::action(&element, role, request)?;
                (element, action)
            }
        };
        let is_press = action == Action::Invoke;
        let limit = if is_press { self.press_limit } else { limit };
        match self.deadlines.run(pid, limit, move || requests::send(&element, &action)) {
            // The caller's next reading shows whether the press arrived.
            Err(Error::Unresponsive) if is_press => Ok(()),
            done => done,
        }
    }
}
