//! The back ends, which read and operate windows. Each serves whole windows, or one part of a window.
//!
//! All yield the same [`Node`]s, so matching, diffs and the gate treat them alike. Where a back end
//! knows less of an element, it says so in the element's states, such as `INEXACT`. Back ends send no
//! real input, since there is only one pointer and one keyboard.
//!
//! A new back end is a folder here and a line in [`all`]. `tests/contract.rs` then checks it.

mod accessibility;
mod libreoffice;
mod pixels;

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use deskhand_platform::{
    Cover, Error, Fidelity, Handle, Node, Platform, Point, Rect, Request, Rows, RowsFrom, Scope,
};
use deskhand_step::Selector;
pub(crate) use pixels::RECOGNISED;
use tokio::time::Instant;

use crate::error::Result;
use crate::screen::ScreenCapture;
use crate::settings::Source;
use crate::view::{Found, View};
use crate::vision::VisionModels;

/// Every back end, in the order that they read, except that fallbacks read last. Each adds to the view that those before it left.
pub(crate) fn all(services: &Services) -> Vec<Box<dyn Backend>> {
    vec![
        Box::new(accessibility::Accessibility::new(services)),
        Box::new(libreoffice::LibreOffice::new(services)),
        Box::new(pixels::Pixels::new(services)),
    ]
}

/// The dependencies that back ends are built from.
pub(crate) struct Services {
    pub platform: Arc<Platform>,
    pub screen: ScreenCapture,
    pub vision: Arc<dyn VisionModels>,
    pub source: Source,
}

/// How much of an app a read includes.
#[derive(Clone, Copy)]
pub(crate) struct Extent<'a> {
    pub scope: Scope,
    /// The canvases whose content is read. Any other canvas is one line of the outline.
    pub canvases: &'a HashSet<Handle>,
}

/// A target that no view holds, so that a back end must search for it.
#[derive(Clone, Copy)]
pub(crate) enum Probe<'a> {
    /// Any place that looks like this picture file.
    Picture { file: &'a str, bytes: &'a [u8] },
    /// The places where this selector's name is a part of a longer text.
    Words(&'a Selector),
    /// The place that this selector's name describes, since no element has that name.
    Description(&'a Selector),
}

/// One way to read and operate windows. The defaults suit a back end that reads all of its elements at
/// once, and knows nothing more of them.
#[async_trait]
pub(crate) trait Backend: Send + Sync {
    /// The back end's name. The handle of each element that it reads starts with this and a colon.
    fn name(&self) -> &'static str;

    /// Whether this back end read the element with this handle.
    fn serves(&self, handle: &Handle) -> bool {
        handle.0.split_once(':').is_some_and(|(owner, _)| owner == self.name())
    }

    /// Whether this back end reads only what the others leave, and is too slow to be polled.
    fn is_fallback(&self) -> bool {
        false
    }

    /// Whether this back end is for one app. Its handles then mean nothing to another Deskhand process.
    fn is_adapter(&self) -> bool {
        false
    }

    /// Leaves out of `scope` what this back end will read in place of those before it.
    async fn narrow(&self, _view: &View, scope: Scope) -> Scope {
        scope
    }

    /// Adds what it can read of the windows in `view`, and leaves the other windows alone. It sends nothing.
    ///
    /// If it supplies all of a window, it sets that pane's `is_described`, or a fallback would read the window anew.
    async fn read(&self, view: &mut View, extent: Extent<'_>) -> Result<()>;

    /// How far `request` can stand in for real input. Only a `Proved` one is preferred to that, and not
    /// where a click would do more, such as leave a field or close a list.
    async fn fidelity(&self, _found: &Found, _request: Request<'_>) -> Fidelity {
        Fidelity::Unproved
    }

    /// Sends `request`. If the element does not take it, returns `Unsupported`, and real input follows.
    async fn perform(&self, found: &Found, request: Request<'_>) -> deskhand_platform::Result<()>;

    /// Reads one element again. `view` is the app's newest view.
    async fn refresh(&self, found: &Found, view: &View) -> Result<Node> {
        Ok(view.node(&found.node.handle).ok_or(Error::Gone)?.clone())
    }

    /// Reads the element with the content that does not show, if it has any.
    async fn read_inside(&self, _found: &Found, _scope: Scope) -> Result<Option<Node>> {
        Ok(None)
    }

    /// Reads the texts of a table or a list, if it has a quicker way to them than the elements.
    async fn read_rows(&self, _table: &Found, _from: RowsFrom<'_>) -> Result<Option<Rows>> {
        Ok(None)
    }

    /// How many rows below the middle of its table's view the element is, if that is known without reading them.
    async fn rows_to(&self, _found: &Found) -> Result<Option<i32>> {
        Ok(None)
    }

    /// The cell or range of a spreadsheet at an address such as `B7` or `Sheet2!A1:C9`, if there is one.
    async fn cell(&self, _sheet: &Found, _address: &str) -> Result<Option<Node>> {
        Ok(None)
    }

    /// The places in the windows of `view` that match `probe`.
    async fn search(&self, _view: &View, _probe: Probe<'_>) -> Result<Vec<Found>> {
        Ok(Vec::new())
    }

    /// The text that shows at the place of any back end's element, as a second opinion on its name.
    async fn text_at(&self, _found: &Found) -> Result<Option<String>> {
        Ok(None)
    }

    /// How far below their bounds the rows of any back end's `list` are drawn, if that can be seen.
    async fn offset_of_rows(&self, _list: &Found) -> Result<Option<i32>> {
        Ok(None)
    }

    /// Whether the element is still as `view` has it. A read may take long enough for that to change.
    fn is_current(&self, _found: &Found, _view: &View) -> Result<bool> {
        Ok(true)
    }

    /// Where a click reaches the element, given the part of it that shows.
    fn click_area(&self, _found: &Found, shown: Rect) -> Rect {
        shown
    }

    /// What lies over the element at `point`, in its own window.
    async fn cover(&self, _found: &Found, _point: Point) -> Result<Cover> {
        Ok(Cover::Nothing)
    }

    /// Waits until its part of `view` has stopped changing in ways that no event announces.
    async fn settle(&self, _view: &View, _deadline: Instant) -> Result<()> {
        Ok(())
    }
}
