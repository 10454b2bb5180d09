//! Connected components, found from the runs of each row.

use deskhand_geometry::Rect;

/// A stretch of one row. `end` is exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Run {
    pub y: i32,
    pub start: i32,
    pub end: i32,
}

impl Run {
    pub(crate) fn length(self) -> i32 {
        self.end - self.start
    }

    pub(crate) fn bounds(self) -> Rect {
        Rect { x: self.start, y: self.y, width: self.length(), height: 1 }
    }
}

/// A connected component.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Region {
    pub bounds: Rect,
    /// How many cells it has.
    pub size: i32,
}

/// Whether cells that meet only at a corner are connected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Corners {
    Join,
    Separate,
}

/// A union-find structure over the numbers below a count.
pub(crate) struct Sets(Vec<usize>);

impl Sets {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least member of the set that holds `member`.
    pub(crate) fn first(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub(crate) fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// Folds `items`, one for each member, into one for each set.
    pub(crate) fn fold<T>(
        mut self,
        items: impl IntoIterator<Item = T>,
        add: impl Fn(&mut T, T),
    ) -> Vec<T> {
        let (mut folded, mut places) = (Vec::new(), vec![0; self.0.len()]);
        for (member, item) in items.into_iter().enumerate() {
            match self.first(member) {
                first if first == member => {
                    places[member] = folded.len();
                    folded.push(item);
                }
                first => add(&mut folded[places[first]], item),
            }
        }
        folded
    }
}

/// The regions that `runs` form. The runs must be in reading order.
pub(crate) fn connect(runs: &[Run], corners: Corners) -> Vec<Region> {
    let reach = i32::from(corners == Corners::Join);
    let (mut sets, mut above) = (Sets::new(runs.len()), 0);
    for (index, run) in runs.iter().enumerate() {
        while (runs[above].y, runs[above].end + reach) <= (run.y - 1, run.start) {
            above += 1;
        }
        let touches = |at: &usize| runs[*at].y < run.y && runs[*at].start < run.end + reach;
        (above..index).take_while(touches).for_each(|other| sets.join(other, index));
    }
    let parts = runs.iter().map(|run| Region { bounds: run.bounds(), size: run.length() });
    sets.fold(parts, |region, part| {
        *region = Region { bounds: region.bounds.union(part.bounds), size: region.size + part.size }
    })
}

/// The regions of cells that are `on`, in a grid `width` cells wide.
pub(crate) fn regions<T>(cells: &[T], width: usize, on: impl Fn(&T) -> bool) -> Vec<Region> {
    let mut runs = Vec::new();
    for (y, row) in (0..).zip(cells.chunks(width.max(1))) {
        let mut start = 0;
        for alike in row.chunk_by(|one, next| on(one) == on(next)) {
            let end = start + alike.len() as i32;
            runs.extend(on(&alike[0]).then_some(Run { y, start, end }));
            start = end;
        }
    }
    connect(&runs, Corners::Join)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_goes_round_corners_and_not_across_the_edge() {
        let grid = ["#.#.#", "###..", ".....", "#...#"].concat();
        let found = regions(grid.as_bytes(), 5, |&cell| cell == b'#');
        let found: Vec<_> =
            found.iter().map(|region| format!("{} in {}", region.size, region.bounds)).collect();
        let single = ["4,0", "0,3", "4,3"].map(|place| format!("1 in 1x1 at {place}"));
        assert_eq!((found[0].as_str(), &found[1..]), ("5 in 3x2 at 0,0", &single[..]));
    }

    #[test]
    fn corners_may_join() {
        let runs = [Run { y: 0, start: 0, end: 2 }, Run { y: 1, start: 2, end: 3 }];
        assert_eq!([Corners::Join, Corners::Separate].map(|way| connect(&runs, way).len()), [1, 2]);
    }
}
