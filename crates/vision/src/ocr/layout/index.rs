//! Finds the rectangles near an area without testing them all.

use deskhand_geometry::Rect;

use crate::areas::span;

/// The side of a grid cell, in pixels.
const CELL: i32 = 32;

pub(crate) struct Index {
    areas: Vec<Rect>,
    whole: Rect,
    /// For each cell of the grid, the areas that reach into it.
    cells: Vec<Vec<usize>>,
}

impl Index {
    pub(crate) fn new(areas: impl IntoIterator<Item = Rect>) -> Self {
        let areas: Vec<_> = areas.into_iter().collect();
        let whole = span(areas.iter().copied());
        let mut cells = vec![Vec::new(); cells_of(whole, whole).count()];
        for (at, &area) in areas.iter().enumerate() {
            cells_of(whole, area).for_each(|cell| cells[cell].push(at));
        }
        Self { areas, whole, cells }
    }

    /// The positions of the areas that overlap `area`, in ascending order.
    pub(crate) fn overlapping(&self, area: Rect) -> Vec<usize> {
        let near = cells_of(self.whole, area).flat_map(|cell| &self.cells[cell]).copied();
        let mut found: Vec<_> =
            near.filter(|&at| self.areas[at].intersect(area).is_some()).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The areas that overlap `area`.
    pub(crate) fn areas_at(&self, area: Rect) -> impl Iterator<Item = Rect> {
        self.overlapping(area).into_iter().map(|at| self.areas[at])
    }
}

fn cells_of(whole: Rect, area: Rect) -> impl Iterator<Item = usize> {
    let columns = (whole.width - 1) / CELL + 1;
    area.intersect(whole).into_iter().flat_map(move |area| {
        let area = area.shift(-whole.x, -whole.y);
        (area.y / CELL..=(area.bottom() - 1) / CELL).flat_map(move |row| {
            (area.x / CELL..=(area.right() - 1) / CELL).map(move |at| (row * columns + at) as usize)
        })
    })
}
