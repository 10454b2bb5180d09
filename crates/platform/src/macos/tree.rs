//! Trees, through the AX API.

use std::sync::Arc;

use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::string::{CFString, CFStringRef};
use xa11y_core::{ElementData, Provider, Role, ShellSurfaceKind, Toggled};
use xa11y_macos::MacOSProvider;

use super::screen::{density, in_points};
use crate::blocking_tree::TreeSource;
use crate::elements::{CachedRead, ElementCache, Walk};
use crate::{
    Error, Handle, Node, Request, Result, Scope, Selection, TreeSnapshot, Window, WindowKind,
};

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    safe fn AXUIElementCreateApplication(pid: i32) -> CFTypeRef;
    fn AXUIElementSetAttributeValue(
        element: CFTypeRef,
        attribute: CFStringRef,
        value: CFTypeRef,
    ) -> i32;
}

#[derive(Default)]
pub(super) struct AxSource(ElementCache);

/// Sets `AXManualAccessibility`, without which Electron publishes no tree. Other apps ignore the attribute.
fn enable_accessibility(pid: u32) {
    let app = AXUIElementCreateApplication(pid.cast_signed());
    if app.is_null() {
        return;
    }
    // SAFETY: the element is new and so ours, and all three arguments outlive the call.
    unsafe {
        let app = CFType::wrap_under_create_rule(app);
        AXUIElementSetAttributeValue(
            app.as_CFTypeRef(),
            CFString::new("AXManualAccessibility").as_concrete_TypeRef(),
            CFBoolean::true_value().as_CFTypeRef(),
        );
    }
}

/// Finds the AX element of `window` by position and title, since no public API maps a window id to an element.
pub(super) fn element_of(window: &Window) -> Result<Option<(MacOSProvider, ElementData)>> {
    enable_accessibility(window.pid);
    let (provider, area) = (MacOSProvider::new()?, in_points(window.frame));
    let Ok(app) = provider.app_by_pid(window.pid) else { return Ok(None) };
    let mismatch = |element: &ElementData| {
        let gap = element.bounds.map_or(f64::MAX, |own| {
            (f64::from(own.x) - area.origin.x).abs()
                + (f64::from(own.y) - area.origin.y).abs()
                + (f64::from(own.width) - area.size.width).abs()
        });
        (gap > 4.0, element.name.as_deref().unwrap_or_default() != window.title)
    };
    let nearest = provider
        .app_windows(&app)?
        .into_iter()
        .min_by_key(mismatch)
        .filter(|element| mismatch(element) != (true, true));
    Ok(nearest.map(|element| (provider, element)))
}

impl TreeSource for AxSource {
    fn check(&self) -> Result<()> {
        super::permissions::check()
    }

    fn read(&self, window: &Window, scope: Scope) -> Result<TreeSnapshot> {
        // An open menu's items are in the menu bar's tree.
        if window.kind == WindowKind::Popup {
            return Ok(TreeSnapshot::default());
        }
        let Some((provider, root)) = element_of(window)? else {
            return Ok(TreeSnapshot::default());
        };
        // The menu bar is the app's, and is shown as part of its active window. It answers only while the app is in front.
        let surfaces = window
            .active
            .then(|| provider.list_shell_surfaces().ok())
            .flatten()
            .unwrap_or_default();
        let bar = surfaces
            .into_iter()
            .filter(|(kind, bar)| *kind == ShellSurfaceKind::MenuBar && bar.pid == Some(window.pid))
            .map(|(_, bar)| bar);
        let provider = Arc::new(provider);
        let children = |parent: &ElementData| {
            provider
                .get_children(Some(parent))
                .unwrap_or_default()
                .into_iter()
                .map(with_missing_fields)
                .collect()
        };
        let mut walk = Walk::new(&children, scope, density());
        let mut root = walk.window(&root, window.id.0, bar.collect());
        root.note = (!window.active).then(|| "its menus show after `focus`".into());
        let roots = vec![(window.id, root)];
        let read = TreeSnapshot { roots, truncated: walk.is_truncated, ..TreeSnapshot::default() };
        self.0.insert(CachedRead {
            window: window.id,
            elements: walk.elements,
            provider: provider.clone(),
        });
        Ok(read)
    }

    /// No node of these trees is marked as a sheet.
    fn cell(&self, _: &Window, _: &Handle, _: &str) -> Result<Node> {
        Err(Error::Unsupported)
    }

    fn selection(&self, _: &Window, _: &Handle) -> Result<Selection> {
        Err(Error::Unsupported)
    }

    fn perform(&self, window: &Window, element: &Handle, request: Request<'_>) -> Result<()> {
        self.0.perform(window, element, request, || self.read(window, Scope::HIDDEN).map(drop))
    }
}

/// Fills in the name and states that xa11y does not read.
fn with_missing_fields(mut element: ElementData) -> ElementData {
    // Chromium gives an empty title, and the name as the description.
    let description = element.raw.get("AXDescription").and_then(|text| text.as_str());
    let mut names = element.name.take().into_iter().chain(description.map(String::from));
    element.name = names.find(|name| !name.is_empty());
    let is_on = element.value.as_deref() == Some("1");
    match element.role {
        Role::Switch => {
            element.states.checked = Some(if is_on { Toggled::On } else { Toggled::Off })
        }
        Role::Tab => element.states.selected |= is_on,
        _ => return element,
    }
    element.value = None;
    element
}
