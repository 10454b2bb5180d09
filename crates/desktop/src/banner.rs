//! A few lines of text over all windows, which take no input.

use deskhand_platform::{OverlayGuard, Platform, Point};

/// The gap below a banner at the bottom, which keeps it clear of a task bar.
const BOTTOM_MARGIN: i32 = 60;

/// The edge of the main monitor that a banner is shown at.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Top,
    Bottom,
}

/// Shows `lines` until the result is dropped. There is none on a system that cannot draw them.
pub(crate) async fn show(
    platform: &Platform,
    lines: Vec<String>,
    edge: Edge,
) -> Option<OverlayGuard> {
    let (monitor, scale) =
        (*platform.screen.monitors().ok()?.first()?, platform.screen.scale().ok()?);
    let draw = move || deskhand_vision::banner(&lines, scale as f32, monitor.width.unsigned_abs());
    let picture = tokio::task::spawn_blocking(draw).await.ok()??;
    let y = match edge {
        Edge::Top => monitor.y,
        Edge::Bottom => monitor.bottom() - picture.height().cast_signed() - BOTTOM_MARGIN,
    };
    let corner = Point { x: monitor.centre().x - picture.width().cast_signed() / 2, y };
    platform.overlay.picture(corner, &picture).ok()
}
