//! Points and areas, always in physical pixels. Outside `vision` they count from the screen's origin.

use std::fmt;

/// A pixel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "x and y")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// An area.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "a corner and a size")]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    /// The first column past it.
    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    /// The first row below it.
    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    /// Whether it holds no pixel.
    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    /// Its middle.
    pub fn centre(self) -> Point {
        Point {
            x: self.x.saturating_add(self.width / 2),
            y: self.y.saturating_add(self.height / 2),
        }
    }

    /// The point that is these percentages of its width and height from its corner.
    pub fn at_share(self, x: f64, y: f64) -> Point {
        let along =
            |length: i32, share: f64| ((f64::from(length) * share / 100.0) as i32).min(length - 1);
        Point { x: self.x + along(self.width, x), y: self.y + along(self.height, y) }
    }

    /// Whether it holds `point`.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// Whether it holds all of `other`.
    pub fn encloses(self, other: Self) -> bool {
        self.intersect(other) == Some(other)
    }

    /// The same area, this much further right and down.
    pub fn shift(self, right: i32, down: i32) -> Self {
        Self { x: self.x.saturating_add(right), y: self.y.saturating_add(down), ..self }
    }

    /// The area with a margin on each side, and another above and below.
    pub fn grow(self, beside: i32, above: i32) -> Self {
        Self {
            width: self.width + beside * 2,
            height: self.height + above * 2,
            ..self.shift(-beside, -above)
        }
    }

    /// The smallest area that holds both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            width: self.right().max(other.right()) - x,
            height: self.bottom().max(other.bottom()) - y,
        }
    }

    /// What it shares with `other`, if anything.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = self.right().min(other.right()).saturating_sub(x);
        let height = self.bottom().min(other.bottom()).saturating_sub(y);
        Some(Self { x, y, width, height }).filter(|shared| !shared.is_empty())
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} at {},{}", self.width, self.height, self.x, self.y)
    }
}
