//! Reads Swing and AWT apps through the Java Access Bridge. It has no request for a subtree, so each object takes calls of its own.

mod bridge;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::bridge::{Bridge, Reference};
use super::hwnd::Hwnd;
use super::screen::dpi_at;
use crate::uia::{
    Action, Client, Control, ControlType, Depth, Element, MAX_TEXT, NativeWindow, Run,
    TextSelection, rescale, tidy_swing,
};
use crate::{Error, Rect, Result, WindowId};

/// How long objects are fetched, before the rest is left out.
const FETCH_TIME: Duration = Duration::from_secs(4);
/// The most items of one list or table that are fetched, so that they leave time for the rest of the window.
const MAX_CHILDREN: usize = 1000;
const MAX_DEPTH: usize = 100;

/// Whether Java has made `window`.
pub(super) fn owns(window: Hwnd) -> bool {
    window.class().starts_with("SunAwt")
}

pub(super) struct Java;

impl Client for Java {
    fn window(&self, window: WindowId, depth: Depth) -> Result<Element> {
        let window = Hwnd(window.0 as usize);
        let root = bridge::call(move |bridge| {
            let reference = bridge.window(window).ok_or_else(|| {
                Error::Unavailable("it is a Java app whose Access Bridge is off. Run `jabswitch -enable` in the bin folder of the app's Java, and start the app again".into())
            })?;
            let held = Arc::new(Held(reference));
            let areas = (bridge.describe(reference)?.bounds, window.area());
            Fetch::new(bridge).whole(Object { held, parent: ControlType::Pane, areas }, depth)
        })?;
        let native = NativeWindow { dpi: dpi_at(window.area().centre()), ..Default::default() };
        Ok(Element { window: Some(native), ..root })
    }
}

/// Releases its reference when it is dropped.
#[derive(Debug)]
struct Held(Reference);

impl Drop for Held {
    fn drop(&mut self) {
        let reference = self.0;
        bridge::post(move |bridge| bridge.release(reference));
    }
}

#[derive(Debug, Clone)]
struct Object {
    held: Arc<Held>,
    parent: ControlType,
    /// The area of its window, by Java and by Windows.
    areas: (Rect, Rect),
}

impl Object {
    /// Another object of the same window.
    fn other(&self, reference: Reference, parent: ControlType) -> Self {
        Self { held: Arc::new(Held(reference)), parent, areas: self.areas }
    }
}

struct Fetch<'a> {
    bridge: &'a Bridge,
    deadline: Instant,
}

impl<'a> Fetch<'a> {
    fn new(bridge: &'a Bridge) -> Self {
        Self { bridge, deadline: Instant::now() + FETCH_TIME }
    }

    fn whole(&self, object: Object, depth: Depth) -> Result<Element> {
        let (from, to) = object.areas;
        let mut element =
            self.element(object, if depth == Depth::Children { 1 } else { MAX_DEPTH })?;
        tidy_swing(&mut element);
        rescale(&mut element, from, to);
        Ok(element)
    }

    fn element(&self, object: Object, levels: usize) -> Result<Element> {
        let (bridge, own) = (self.bridge, object.held.0);
        let described = bridge.describe(own)?;
        let mut element = described.to_element(object.parent);
        let kind = element.control_type;
        match kind {
            ControlType::Edit if !element.is_password => element.value = bridge.text(own, MAX_TEXT),
            ControlType::Slider | ControlType::ProgressBar => element.number = bridge.number(own),
            _ => {}
        }
        let count = described.child_count;
        if levels > 0 && described.has_useful_children(&element) {
            let columns = (kind == ControlType::Table).then(|| bridge.column_count(own).max(1));
            element.row_count = columns.map(|columns| (count / columns) as i32);
            for index in 0..count {
                element.is_partial = index >= MAX_CHILDREN || Instant::now() > self.deadline;
                if element.is_partial {
                    break;
                }
                let child = bridge.child(own, index).map(|child| object.other(child, kind));
                let Some(Ok(child)) = child.map(|child| self.element(child, levels - 1)) else {
                    continue;
                };
                let grid_position = columns.map(|all| ((index / all) as i32, (index % all) as i32));
                // One object stands for all cells of a column in turn, so a cell cannot be asked again.
                let live = child.live.clone().filter(|_| columns.is_none());
                element.children.push(Element { grid_position, live, ..child });
            }
        }
        Ok(Element { live: Some(Arc::new(object)), ..element })
    }
}

/// Only reading and the focus go through the bridge. All else is real input.
impl Control for Object {
    fn fetch(&self, depth: Depth) -> Result<Element> {
        let object = self.clone();
        bridge::call(move |bridge| Fetch::new(bridge).whole(object, depth))
    }

    fn perform(&self, action: &Action) -> Result<()> {
        let held = self.held.clone();
        let is_done =
            *action == Action::SetFocus && bridge::call(move |bridge| Ok(bridge.focus(held.0)))?;
        is_done.then_some(()).ok_or(Error::Unsupported)
    }

    fn selected_item(&self) -> Result<Option<Element>> {
        let list = self.clone();
        bridge::call(move |bridge| {
            let item = bridge.selected(list.held.0).map(|item| list.other(item, ControlType::List));
            item.map(|item| Fetch::new(bridge).element(item, 0)).transpose()
        })
    }

    fn grid_item(&self, _: (i32, i32)) -> Result<Element> {
        Err(Error::Unsupported)
    }

    fn text(&self, _: usize) -> Result<String> {
        Err(Error::Unsupported)
    }

    fn text_before(&self, _: usize) -> Result<String> {
        Err(Error::Unsupported)
    }

    fn selection(&self) -> Result<TextSelection> {
        Err(Error::Unsupported)
    }

    fn runs(&self, _: bool, _: &mut dyn FnMut(Run) -> bool) -> Result<()> {
        Err(Error::Unsupported)
    }
}
