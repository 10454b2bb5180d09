//! Chooses between the classic controls' messages, UI Automation and the Java Access Bridge, window by window.

use std::sync::Arc;

use windows_sys::Win32::UI::WindowsAndMessaging::{WM_GETOBJECT, WM_NULL};

use super::automation::Automation;
use super::hwnd::Hwnd;
use super::java::{self, Java};
use super::{classic, edit, menus, naming, process};
use crate::blocking_tree::TreeSource;
use crate::uia::{self, Reader};
use crate::{
    Error, Fidelity, Handle, Node, Request, Result, Scope, Selection, TreeSnapshot, Window,
    WindowKind,
};

/// The programs of WPS Office. Its main window is reported to give nameless groups in place of its ribbon and its pages.
const WPS_PROGRAMS: [&str; 5] = ["wps", "et", "wpp", "wpspdf", "wpsoffice"];
/// The object that Chromium announces as it starts. It takes a request for that as the sign of a screen reader.
const CHROMIUM_PROBE: isize = 1;

pub(super) struct WindowsSource {
    pub automation: Reader,
    java: Reader,
}

impl WindowsSource {
    pub(super) fn new() -> Self {
        Self { automation: Reader::new(Arc::new(Automation)), java: Reader::new(Arc::new(Java)) }
    }

    fn reader(&self, window: &Window) -> &Reader {
        if java::owns(window.into()) { &self.java } else { &self.automation }
    }

    /// Reads `window` through UI Automation or Java's bridge, or else by its controls' messages.
    fn read_controls(&self, window: &Window, scope: Scope) -> Result<TreeSnapshot> {
        let handle = Hwnd::from(window);
        let by_messages = |snapshot| {
            Ok(TreeSnapshot { roots: vec![(window.id, classic::read(handle, scope)?)], ..snapshot })
        };
        if handle.class() == menus::POPUP_CLASS || classic::is_all_classic(handle) {
            return by_messages(TreeSnapshot::default());
        }
        // A window that has stopped would take up a thread, and block the calls to its app's other windows.
        if let Err(error @ (Error::Unresponsive | Error::Gone)) = handle.send(WM_NULL, 0, 0) {
            return Err(error);
        }
        let mut snapshot = match self.reader(window).read(window, scope) {
            Ok(snapshot) => snapshot,
            Err(Error::Gone) => return Err(Error::Gone),
            Err(error) => {
                // The controls that only that reader describes are unseen, and not absent.
                let truncated = matches!(error, Error::Unresponsive | Error::Refused(_));
                let cause = Some(error.to_string());
                return by_messages(TreeSnapshot { truncated, cause, ..TreeSnapshot::default() });
            }
        };
        if snapshot.pending {
            wake_chromium(handle, 0);
        }
        match snapshot.roots.first_mut().filter(|(_, root)| !root.children.is_empty()) {
            Some((_, root)) => _ = root.children.splice(..0, classic::menu_nodes(handle, scope)),
            None => return by_messages(snapshot),
        }
        Ok(snapshot)
    }
}

fn wake_chromium(window: Hwnd, depth: usize) {
    const MAX_DEPTH: usize = 12;
    for child in window.children().filter(|_| depth < MAX_DEPTH) {
        match child.class() == "Chrome_RenderWidgetHostHWND" {
            true => _ = child.send(WM_GETOBJECT, 0, CHROMIUM_PROBE),
            false => wake_chromium(child, depth + 1),
        }
    }
}

impl TreeSource for WindowsSource {
    fn check(&self) -> Result<()> {
        process::check_unlocked()
    }

    fn read(&self, window: &Window, scope: Scope) -> Result<TreeSnapshot> {
        let handle = Hwnd::from(window);
        if handle.thread() == 0 {
            return Err(Error::Gone);
        }
        process::check_reachable(handle)?;
        if window.kind == WindowKind::Normal && WPS_PROGRAMS.iter().any(|it| window.is_of_app(it)) {
            let cause = Some("WPS Office paints its own ribbon and pages".into());
            return Ok(TreeSnapshot { cause, ..TreeSnapshot::default() });
        }
        let mut snapshot = self.read_controls(window, scope)?;
        for (_, root) in &mut snapshot.roots {
            uia::add_painted_labels(root, &handle.class(), handle.client_area());
        }
        Ok(snapshot)
    }

    fn read_part(&self, window: &Window, element: &Handle, scope: Scope) -> Result<Option<Node>> {
        match naming::parts(element) {
            Some(_) => Ok(None),
            None => self.reader(window).read_part(window, element, scope),
        }
    }

    fn fidelity(&self, window: &Window, element: &Handle, request: Request<'_>) -> Fidelity {
        match naming::parts(element) {
            Some(_) => Fidelity::Unproved,
            None => self.reader(window).fidelity(window, element, request),
        }
    }

    fn cell(&self, window: &Window, sheet: &Handle, address: &str) -> Result<Node> {
        self.reader(window).cell(window, sheet, address)
    }

    fn selection(&self, window: &Window, element: &Handle) -> Result<Selection> {
        match naming::parts(element) {
            Some((control, ..)) => edit::selection(control),
            None => self.reader(window).selection(window, element),
        }
    }

    fn perform(&self, window: &Window, element: &Handle, request: Request<'_>) -> Result<()> {
        process::check_reachable(window.into())?;
        match (naming::parts(element), request) {
            (Some((control, ..)), Request::SelectText(start, end)) => {
                edit::select(control, start, end)
            }
            (Some(parts), _) => classic::perform(parts, request),
            (None, _) => self.reader(window).perform(window, element, request),
        }
    }
}
