//! Fetches a window's elements: in one request where that is safe, and else level by level.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use super::element::{Client, ControlType, Depth, Element};
use super::sheet::GRID_CLASS;
use super::text::MAX_TEXT;
use crate::{Error, Result, Window};

/// How long a window is fetched level by level, before the rest is left out.
const LEVELS_TIME: Duration = Duration::from_secs(3);
/// The most documents and dropdowns of one window whose text is fetched by further calls.
const MAX_TEXTS: usize = 40;
/// The Value pattern of a Win32 edit control may stop near this length.
const LONG_VALUE: usize = 4000;

/// Fetches `window`. `is_large` says that one request for all of it has taken too long before.
pub(super) fn window(client: &dyn Client, window: &Window, is_large: bool) -> Result<Element> {
    let is_excel = window.is_of_app("excel");
    let depth = if is_large || is_excel { Depth::Children } else { Depth::Subtree };
    let mut root = client.window(window.id, depth)?;
    if depth == Depth::Children {
        add_levels(&mut root, is_large)?;
    }
    add_texts(&mut root)?;
    Ok(root)
}

/// Fetches the descendants of the children of `root`, the upper levels first.
///
/// The scroll bars in Excel's `XLDESK` are reported to contain their own siblings, so that a request for that subtree
/// runs for minutes. A request's filter cannot leave out a branch, so only this walk can.
fn add_levels(root: &mut Element, is_large: bool) -> Result<()> {
    use ControlType::*;
    let (deadline, mut seen) = (Instant::now() + LEVELS_TIME, HashSet::new());
    let mut parents = VecDeque::from([(root, is_large)]);
    while let Some((parent, is_risky)) = parents.pop_front() {
        parent.children.retain(|child| {
            child.class != "NUIScrollbar"
                && (child.runtime_id.is_empty() || seen.insert(child.runtime_id.clone()))
        });
        for child in &mut parent.children {
            if matches!(child.control_type, Text | Image | Separator | ScrollBar | CheckBox) {
                continue;
            }
            if Instant::now() > deadline {
                child.is_partial = true;
                continue;
            }
            let is_risky = (is_risky || child.class == "XLDESK") && child.class != GRID_CLASS;
            let depth = if is_risky { Depth::Children } else { Depth::Subtree };
            match child.control().and_then(|control| control.fetch(depth)) {
                Err(Error::Gone | Error::Unsupported) => continue,
                fetched => child.children = fetched?.children,
            }
            if is_risky {
                parents.push_back((child, true));
            }
        }
    }
    Ok(())
}

/// Fetches the texts that no property holds: a document's, and the choice of a dropdown that has no value.
pub(super) fn add_texts(root: &mut Element) -> Result<()> {
    let (mut rest, mut count) = (vec![root], 0);
    while let Some(element) = rest.pop() {
        if element.is_password {
            continue;
        }
        let is_wanted = element.shows() && (count < MAX_TEXTS || element.has_focus);
        let text = match element.control() {
            Ok(control) if is_wanted && lacks_text(element) => Some(control.text(MAX_TEXT)),
            Ok(control) if is_wanted && lacks_choice(element) => {
                Some(control.selected_item().map(|item| item.unwrap_or_default().name))
            }
            _ => None,
        };
        count += usize::from(text.is_some());
        match text {
            Some(Err(Error::Unresponsive)) => return Err(Error::Unresponsive),
            text => element.text = text.and_then(Result::ok),
        }
        // A document's text includes that of its pages.
        if element.text.is_none() {
            rest.extend(element.children.iter_mut().rev());
        }
    }
    Ok(())
}

fn lacks_text(element: &Element) -> bool {
    let is_document = element.control_type == ControlType::Document && !element.is_page();
    let is_field = element.control_type == ControlType::Edit && element.grid_position.is_none();
    element.has_text
        && (is_document || is_field)
        && element.value.as_ref().is_none_or(|value| {
            (is_document && value.is_empty()) || value.encode_utf16().count() >= LONG_VALUE
        })
}

fn lacks_choice(element: &Element) -> bool {
    element.control_type == ControlType::ComboBox
        && element.value.is_none()
        && !element.descendants().any(|item| item.is_selected == Some(true))
}
