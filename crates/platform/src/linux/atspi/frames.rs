//! Matches an app's accessible frames to its windows, and maps its coordinates to the screen's.

use atspi_common::State;
use futures_util::future::join_all;

use super::app::{App, Toolkit};
use super::object::{Object, is_placed};
use crate::{Error, Point, Rect, Result, Window, WindowId, WindowKind};

/// How a toolkit's coordinates map to the screen's pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placement {
    scale: f64,
    origin: Point,
    /// The window, on the screen.
    window: Rect,
}

impl Placement {
    /// Chromium counts logical pixels in its own interface, and the screen's in a page.
    pub(super) fn of_page(self, toolkit: Toolkit) -> Self {
        if toolkit == Toolkit::Chromium {
            Self { scale: 1.0, origin: Point::default(), ..self }
        } else {
            self
        }
    }

    /// A point of the screen, in the toolkit's coordinates.
    pub(super) fn in_toolkit(self, point: Point) -> Point {
        let scaled = |length: i32| (f64::from(length) / self.scale) as i32;
        Point { x: scaled(point.x - self.origin.x), y: scaled(point.y - self.origin.y) }
    }

    /// Where the window ends, in the toolkit's coordinates.
    pub(super) fn window_bottom(self) -> i32 {
        self.in_toolkit(Point { x: self.window.x, y: self.window.bottom() }).y
    }

    /// Whether a part of `bounds`, on the screen, lies within the window.
    pub(super) fn is_in_window(self, bounds: Rect) -> bool {
        self.window.intersect(bounds).is_some()
    }

    /// A length of the toolkit's, in the screen's pixels.
    pub(super) fn in_pixels(self, length: i32) -> i32 {
        (f64::from(length) * self.scale).round() as i32
    }

    /// Derives the mapping by comparing the toolkit's `frame` with the window system's `window`.
    fn new(toolkit: Toolkit, frame: Rect, window: Rect) -> Self {
        // Toolkits count logical pixels. Frames and shadows blur the ratio, but most scales are quarters.
        let ratio =
            if frame.is_empty() { 1.0 } else { f64::from(window.width) / f64::from(frame.width) };
        let scale = ((ratio * 4.0).round() / 4.0).clamp(1.0, 4.0);
        let scale = if toolkit == Toolkit::Gtk4 { scale.floor() } else { scale };
        if let Some(scale) = fractional_scale(toolkit, frame, window, scale) {
            let scaled = |length: i32| (f64::from(length) * scale).round() as i32;
            let origin = Point { x: window.x - scaled(frame.x), y: window.y - scaled(frame.y) };
            return Self { scale, origin, window };
        }
        let margin =
            |outer: i32, inner: i32| (outer - (f64::from(inner) * scale) as i32).max(0) / 2;
        let origin = match toolkit {
            // GTK 4 counts from its content's corner, inside a border of its own drawing.
            Toolkit::Gtk4 => Point {
                x: window.x + margin(window.width, frame.width),
                y: window.y + margin(window.height, frame.height),
            },
            _ => Point::default(),
        };
        Self { scale, origin, window }
    }

    /// Derives the mapping for a toolkit whose origin is near its window's corner. `content` is the
    /// window in the toolkit's coordinates.
    fn relative(content: Rect, window: Rect) -> Self {
        Self {
            scale: 1.0,
            window,
            origin: Point {
                x: window.x - content.x + (window.width - content.width) / 2,
                y: window.y - content.y + (window.height - content.height) / 2,
            },
        }
    }

    /// Converts `extents` to screen pixels. Returns `None` for the values by which toolkits mean "no position".
    pub(super) fn on_screen(self, extents: Rect) -> Option<Rect> {
        (!extents.is_empty() && is_placed(extents)).then(|| Rect {
            x: self.origin.x.saturating_add(self.in_pixels(extents.x)),
            y: self.origin.y.saturating_add(self.in_pixels(extents.y)),
            width: self.in_pixels(extents.width),
            height: self.in_pixels(extents.height),
        })
    }
}

/// Returns the scale that fits both the width and the height, if the `usual` scale does not. Qt and
/// Chromium may derive any scale from the screen's density, such as 100/96.
fn fractional_scale(toolkit: Toolkit, frame: Rect, window: Rect, usual: f64) -> Option<f64> {
    let fits = |scale: f64| {
        let sides = [(frame.width, window.width), (frame.height, window.height)];
        sides
            .iter()
            .all(|&(own, real)| (f64::from(own) * scale - f64::from(real)).abs() <= scale + 0.5)
    };
    let scale = f64::from(window.width + window.height)
        / f64::from(frame.width.saturating_add(frame.height));
    let may_have_any = matches!(toolkit, Toolkit::Qt | Toolkit::Chromium);
    (may_have_any && (0.5..=4.0).contains(&scale) && fits(scale) && !fits(usual)).then_some(scale)
}

pub(super) struct Frame<'a> {
    pub object: Object<'a>,
    pub window: WindowId,
    pub placement: Placement,
}

struct Candidate<'a> {
    object: Object<'a>,
    name: String,
    extents: Rect,
}

impl Candidate<'_> {
    /// How poorly this frame matches `window` (lower is better), or `None` if it cannot be that window.
    fn distance(&self, app: &App, window: &Window) -> Option<(bool, u32)> {
        let placement = if app.is_wayland {
            Placement::relative(self.extents, window.bounds)
        } else {
            match Placement::new(app.toolkit, self.extents, window.bounds) {
                fitted if app.toolkit == Toolkit::Gtk4 => fitted,
                // An origin that was fitted to the window would put any frame in its place.
                fitted => Placement { origin: Point::default(), ..fitted },
            }
        };
        let is_popup = window.kind == WindowKind::Popup;
        let same_title = !is_popup && !self.name.is_empty() && self.name == window.title.trim();
        // Swing may report no position at all for its frame.
        let Some(place) = placement.on_screen(self.extents) else {
            return same_title.then_some((false, u32::MAX));
        };
        let sides = |rect: Rect| [rect.x, rect.y, rect.right(), rect.bottom()];
        let gaps = sides(place).into_iter().zip(sides(window.bounds)).map(|(a, b)| a.abs_diff(b));
        let gap = gaps.fold(0, u32::saturating_add);
        (same_title || gap < if is_popup { 60 } else { 240 }).then_some((!same_title, gap))
    }
}

/// Returns the frame's extents without its client-side shadow, which the toolkit includes and the
/// compositor does not. The frame's children fill the area inside the shadow.
async fn content(frame: &Object<'_>, extents: Rect, window: &Window) -> Rect {
    let fits =
        |area: &Rect| (area.width, area.height) == (window.bounds.width, window.bounds.height);
    if fits(&extents) {
        return extents;
    }
    let children = frame.children().await.unwrap_or_default();
    let areas = join_all(children.iter().map(Object::extents)).await.into_iter().flatten();
    areas.filter(|area| extents.encloses(*area)).reduce(Rect::union).filter(fits).unwrap_or(extents)
}

/// The frame of each window that has one, and whether the app and the window system disagree on
/// which windows there are, as they do while one opens or closes.
pub(super) async fn pair<'a>(app: &'a App, windows: &[Window]) -> Result<(Vec<Frame<'a>>, bool)> {
    let describe = |object: Object<'a>| async move {
        let (states, name, extents) =
            tokio::join!(object.states(), object.name(), object.extents());
        states.ok().filter(|states| states.contains(State::Showing))?;
        Some(Candidate { object, name, extents: extents.ok()? })
    };
    let mut candidates = join_all(app.root().children().await?.into_iter().map(describe)).await;
    let mut pairs = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let Some(candidate) = candidate else { continue };
        pairs.extend(
            windows
                .iter()
                .filter_map(|window| Some((candidate.distance(app, window)?, index, window))),
        );
    }
    pairs.sort_by_key(|&(distance, ..)| distance);
    let mut frames: Vec<Frame<'_>> = Vec::new();
    for (_, index, window) in pairs {
        if frames.iter().all(|frame| frame.window != window.id)
            && let Some(Candidate { object, extents, .. }) = candidates[index].take()
        {
            let placement = match app.is_wayland {
                true => Placement::relative(content(&object, extents, window).await, window.bounds),
                false => Placement::new(app.toolkit, extents, window.bounds),
            };
            frames.push(Frame { object, window: window.id, placement });
        }
    }
    let lacks_frame = |window: &Window| {
        window.kind != WindowKind::Popup
            && !window.minimized
            && frames.iter().all(|frame| frame.window != window.id)
    };
    let disagree = windows.iter().any(lacks_frame)
        || candidates.iter().flatten().any(|unpaired| !unpaired.name.is_empty());
    Ok((frames, disagree))
}

pub(super) async fn placement(app: &App, window: &Window) -> Result<Placement> {
    let (frames, _) = pair(app, std::slice::from_ref(window)).await?;
    frames.first().map(|frame| frame.placement).ok_or(Error::Gone)
}
