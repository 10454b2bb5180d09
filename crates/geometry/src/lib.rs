//! Points and rectangles, always in physical pixels. Outside `vision` they count from the screen's origin.
//!
//! This crate has no dependencies, so that the platform and vision crates can share the types without depending on each
//! other.

use std::fmt;

/// The position of a pixel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "x and y")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// A rectangle, given by its top left corner and its size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "a corner and a size")]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    /// The first column to the right of the rectangle.
    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    /// The first row below the rectangle.
    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    /// Whether the rectangle has no pixels.
    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    /// The rectangle's centre.
    pub fn centre(self) -> Point {
        Point {
            x: self.x.saturating_add(self.width / 2),
            y: self.y.saturating_add(self.height / 2),
        }
    }

    /// The point at `x` percent of the width and `y` percent of the height, from the top left corner.
    pub fn at_percent(self, x: f64, y: f64) -> Point {
        let along = |length: i32, percent: f64| {
            ((f64::from(length) * percent / 100.0) as i32).min(length - 1)
        };
        Point { x: self.x + along(self.width, x), y: self.y + along(self.height, y) }
    }

    /// Whether `point` is inside the rectangle.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// Whether all of `other` is inside the rectangle.
    pub fn encloses(self, other: Self) -> bool {
        self.intersect(other) == Some(other)
    }

    /// The rectangle, moved right and down by these amounts.
    pub fn shift(self, right: i32, down: i32) -> Self {
        Self { x: self.x.saturating_add(right), y: self.y.saturating_add(down), ..self }
    }

    /// The rectangle with a margin of `beside` on the left and right, and of `above` on the top and bottom.
    pub fn grow(self, beside: i32, above: i32) -> Self {
        Self {
            width: self.width + beside * 2,
            height: self.height + above * 2,
            ..self.shift(-beside, -above)
        }
    }

    /// The smallest rectangle that contains both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            width: self.right().max(other.right()) - x,
            height: self.bottom().max(other.bottom()) - y,
        }
    }

    /// The overlap with `other`, if there is any.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = self.right().min(other.right()).saturating_sub(x);
        let height = self.bottom().min(other.bottom()).saturating_sub(y);
        Some(Self { x, y, width, height }).filter(|shared| !shared.is_empty())
    }
}

impl From<Point> for Rect {
    /// The one pixel at the point.
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y, width: 1, height: 1 }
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
