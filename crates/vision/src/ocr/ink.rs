//! Where the ink in a line is, and so where one label ends and the next begins.
//!
//! Ink is told by a change of colour from one row to the next. That holds on any ground, light or
//! dark, and passes over the upright borders between buttons.

use std::ops::Range;

use deskhand_geometry::{Point, Rect};
use image::RgbImage;

use super::detect::Line;
use crate::pixels::{chroma, colour, contrast, crop};

/// The least contrast between ink and its ground. Disabled text has about three times this.
const INK: u8 = 28;
/// No space between words is wider, at 100%.
const WIDEST_SPACE: i32 = 9;

/// One label's ink.
pub(super) struct Piece {
    /// A square that opens it. It may be an icon, a checkbox or a short word.
    pub lead: Option<Rect>,
    /// The rest, in runs that have no empty column.
    pub blots: Vec<Rect>,
}

impl Piece {
    pub(super) fn bounds(&self) -> Rect {
        span(&self.blots).union(self.lead.unwrap_or(self.blots[0]))
    }
}

pub(super) fn span(blots: &[Rect]) -> Rect {
    blots.iter().copied().reduce(Rect::union).unwrap_or_default()
}

/// The columns of `area` where row `y` has ink. A long edge is an underline or a border.
fn inked(picture: &RgbImage, area: Rect, y: i32) -> Vec<i32> {
    let longest = area.height * 3 / 2;
    let is_edge = |x| contrast(colour(picture, x, y - 1), colour(picture, x, y)) > INK;
    let edges: Vec<_> =
        (area.x - longest..area.right() + longest).map(|x| (x, is_edge(x))).collect();
    let strokes =
        edges.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1 && (run.len() as i32) < longest);
    strokes.flatten().map(|&(x, _)| x).filter(|x| (area.x..area.right()).contains(x)).collect()
}

/// The runs of inked columns in `area`.
pub(super) fn blots(picture: &RgbImage, area: Rect) -> Vec<Rect> {
    let mut columns = vec![None::<Range<i32>>; area.width.max(0) as usize];
    for y in area.y + 1..area.bottom() {
        for x in inked(picture, area, y) {
            columns[(x - area.x) as usize].get_or_insert(y..y).end = y;
        }
    }
    let column = |(x, rows): (i32, Option<Range<i32>>)| {
        rows.map(|rows| Rect { x, y: rows.start, width: 1, height: (rows.end - rows.start).max(1) })
    };
    let inked: Vec<_> = (area.x..).zip(columns).filter_map(column).collect();
    inked.chunk_by(|a, b| a.right() == b.x).map(span).collect()
}

/// The labels in a line.
pub(super) fn pieces(picture: &RgbImage, Line { core, hull }: Line) -> Vec<Piece> {
    // The line ends above and below at the first row with no ink, short of borders and other lines.
    let has_ink =
        |y: &i32| !inked(picture, Rect { height: hull.height, ..core.grow(2, 0) }, *y).is_empty();
    let top = (hull.y..=core.y).rev().take_while(has_ink).last().unwrap_or(core.y) - 1;
    let bottom =
        (core.bottom()..=hull.bottom()).take_while(has_ink).last().unwrap_or(core.bottom()) + 1;
    let line = Rect { y: top, height: bottom - top, ..hull.grow(hull.height / 2, 0) };
    let mut blots = blots(picture, line);
    blots.retain(|blot| {
        blot.intersect(hull).is_some() && blot.x > line.x && blot.right() < line.right()
    });

    let height = span(&blots).height;
    let belong_together = |left: &Rect, right: &Rect| {
        let is_upright =
            |x: i32, y| contrast(colour(picture, x, y), colour(picture, x + 1, y)) > INK;
        let is_border = |x| is_upright(x, core.y) && is_upright(x, core.bottom());
        // A Chinese comma stands at the left of a cell as wide as any other character's.
        let widest = if left.height * 3 < height * 2 && left.width * 3 < height {
            height
        } else {
            height * 7 / 10
        };
        let gap = right.x - left.right();
        let is_bridged = |y| {
            (left.right() + 2..right.x - 2)
                .all(|x| contrast(colour(picture, x, y - 1), colour(picture, x, y)) > INK)
                && !inked(picture, Rect { x: left.right(), width: gap, ..hull }, y).is_empty()
        };
        let is_underscore = || gap <= height && (bottom - 2..bottom + height / 4).any(is_bridged);
        gap < 4
            || is_underscore()
            || (gap <= widest.max(WIDEST_SPACE) && !(left.right() + 1..right.x - 2).any(is_border))
    };
    let piece = |blots: &[Rect]| {
        let blots = match blots {
            // The top or bottom of a checkbox that is taller than the text.
            [edge, rest @ ..]
                if edge.height <= 2
                    && edge.width * 10 >= height * 7
                    && !core.grow(0, -1).contains(Point { y: edge.y, ..core.centre() }) =>
            {
                rest
            }
            [icon, rest @ ..] if is_square(*icon) && is_more_vivid(picture, *icon, span(rest)) => {
                rest
            }
            all => all,
        };
        let bounds = span(blots);
        let end = blots
            .windows(2)
            .position(|pair| pair[1].x - pair[0].right() >= (bounds.height / 4).max(4));
        let (lead, rest) = blots.split_at(end.map_or(0, |end| end + 1));
        let lead = Some(span(lead))
            .filter(|&lead| is_square(lead) && lead.height * 10 >= span(rest).height * 6);
        Piece { lead, blots: if lead.is_some() { rest } else { blots }.to_vec() }
    };
    blots
        .chunk_by(belong_together)
        .filter(|blots| span(blots).height >= 4)
        .map(piece)
        .filter(|piece| !piece.blots.is_empty())
        .collect()
}

fn is_more_vivid(picture: &RgbImage, icon: Rect, text: Rect) -> bool {
    // Before the first character of a selection lies another ground than the text's.
    let ground = colour(picture, icon.right(), icon.y - 1);
    vividness(picture, icon, ground) > vividness(picture, text, ground).saturating_add(30)
}

/// How far from grey the ink in `area` is, on the whole.
fn vividness(picture: &RgbImage, area: Rect, ground: [u8; 3]) -> u8 {
    let part = crop(picture, area);
    let ink: Vec<_> = part.pixels().filter(|pixel| contrast(pixel.0, ground) > INK).collect();
    let mean = |channel| {
        (ink.iter().map(|pixel| usize::from(pixel[channel])).sum::<usize>() / ink.len().max(1))
            as u8
    };
    chroma([0, 1, 2].map(mean))
}

pub(super) fn is_square(area: Rect) -> bool {
    area.height >= 7 && area.width * 10 >= area.height * 7 && area.width * 10 <= area.height * 14
}
