//! Clips an object to its scrolling ancestors, and scrolls it into view.
//!
//! Qt and GTK 4 report a scrolled-away widget's position as if nothing hid it, and of the toolkits
//! only Chromium scrolls on request.

use std::time::{Duration, Instant};

use atspi_common::{Role as Native, State};

use super::app::Toolkit;
use super::object::{MAX_DEPTH, Object, is_placed, split_handle};
use super::protocol::{TABLE, VALUE};
use super::send::set_number;
use crate::{Error, Handle, Rect, Result};

const MAX_PAGES: usize = 2000;
const SLOWEST_FRAME: Duration = Duration::from_millis(250);

/// The ancestors up to the window or the menu, nearest first.
pub(super) async fn ancestors<'a>(object: &Object<'a>) -> Vec<(Object<'a>, Native)> {
    let mut found: Vec<(Object<'a>, Native)> = Vec::new();
    while found.len() < MAX_DEPTH
        && let Ok(parent) = found.last().map_or(object, |(last, _)| last).parent().await
        && let Ok(role) = parent.role().await
        && !matches!(
            role,
            Native::Application
                | Native::Menu
                | Native::PopupMenu
                | Native::MenuItem
                | Native::ComboBox
        )
    {
        found.push((parent, role));
        if matches!(role, Native::Dialog | Native::Window) {
            break;
        }
    }
    found
}

/// The web page that `object` is, or is in.
pub(super) async fn page_of<'a>(object: &Object<'a>) -> Option<Object<'a>> {
    let mut object = Some(object.clone()).filter(|object| object.app.toolkit.is_browser())?;
    for _ in 0..MAX_DEPTH {
        let (role, outer) = tokio::join!(object.role(), object.parent());
        if role == Ok(Native::DocumentWeb) {
            return Some(object);
        }
        object = outer.ok()?;
    }
    None
}

/// The part of `object` that its `ancestors` leave in view, in the toolkit's coordinates.
pub(super) async fn shown_part(
    object: &Object<'_>,
    ancestors: &[(Object<'_>, Native)],
) -> Option<Rect> {
    let mut shown = object.extents().await.ok().filter(|&extents| is_placed(extents))?;
    for &(ref ancestor, role) in ancestors {
        // Qt's scroll area has no role of its own, but every Qt widget clips its children.
        let clips = role == Native::ScrollPane
            || (object.app.toolkit == Toolkit::Qt && role != Native::PageTab);
        if clips && let Some(area) = ancestor.extents().await.ok().filter(|area| !area.is_empty()) {
            shown = shown.intersect(area)?;
        }
    }
    Some(shown)
}

/// Moves the nearest vertical scroll bar around `object` through its range, until the object shows. `handle` is
/// the one by which the object was asked for.
pub(super) async fn scroll_into_view(object: &Object<'_>, handle: &Handle) -> Result<()> {
    let (ancestors, share) = tokio::join!(ancestors(object), share_above(object, handle));
    for &(ref ancestor, role) in &ancestors {
        let may_scroll = role == Native::ScrollPane || object.app.toolkit == Toolkit::Qt;
        if may_scroll && let Some(bar) = vertical_bar(ancestor).await {
            let number = async |name| bar.property::<f64>(VALUE, name).await;
            let (start, least, most) = tokio::try_join!(
                number("CurrentValue"),
                number("MinimumValue"),
                number("MaximumValue")
            )?;
            // Half a page, in pixels or, for a short range that counts rows, in rows.
            let step = (f64::from(ancestor.extents().await?.height) / 2.0)
                .min((most - least) / 8.0)
                .max(1.0);
            let stops = std::iter::successors(Some(least), |&at| {
                (at < most).then(|| (at + step).min(most))
            });
            let estimate = share.map(|share| least + (most - least) * share);
            for stop in estimate.into_iter().chain(stops.take(MAX_PAGES)) {
                let before = object.extents().await?;
                set_number(&bar, stop).await?;
                if object.app.toolkit == Toolkit::Gtk4 {
                    await_move(object, before).await;
                }
                if shown_part(object, &ancestors).await.is_some_and(|shown| shown.height >= 8) {
                    return Ok(());
                }
            }
            set_number(&bar, start).await?;
        }
    }
    Err(Error::Unsupported)
}

/// The share of a long table's other rows that lie above `cell`.
async fn share_above(cell: &Object<'_>, handle: &Handle) -> Option<f64> {
    const LONG_TABLE_ROWS: i32 = 100;
    let (row, _) = split_handle(&handle.0).1.filter(|&(row, _)| row >= 0)?;
    let rows: i32 = cell.parent().await.ok()?.property(TABLE, "NRows").await.ok()?;
    (rows > LONG_TABLE_ROWS).then(|| f64::from(row) / f64::from(rows - 1))
}

/// GTK 4 moves its widgets only as it draws the next frame.
async fn await_move(object: &Object<'_>, from: Rect) {
    let start = Instant::now();
    while object.extents().await == Ok(from) && start.elapsed() < SLOWEST_FRAME {
        tokio::time::sleep(SLOWEST_FRAME / 25).await;
    }
}

/// The object that holds the position of an area's vertical scroll bar.
pub(super) async fn vertical_bar<'a>(area: &Object<'a>) -> Option<Object<'a>> {
    if area.states().await.ok()?.contains(State::ManagesDescendants) {
        return None;
    }
    for child in area.children().await.ok()?.into_iter().take(8) {
        // Qt wraps the bar in a container, and GTK 4 keeps its position in a child.
        let bar = if child.role().await.ok()? == Native::ScrollBar {
            Ok(child)
        } else {
            child.child(0).await
        };
        if let Ok(bar) = bar
            && bar.role().await == Ok(Native::ScrollBar)
            && (bar.states().await.ok()?.contains(State::Vertical)
                || bar.extents().await.is_ok_and(|size| size.height > size.width))
        {
            return Some(bar.child(0).await.unwrap_or(bar));
        }
    }
    None
}
