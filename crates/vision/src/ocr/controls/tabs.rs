//! Finds rows of tabs by their selected one, which has a bar below it, or a box that is open towards its page.

use deskhand_geometry::Rect;
use image::RgbImage;

use crate::ocr::layout::{Edges, Index};
use crate::ocr::page::{Kind, Label};
use crate::pixels::{chroma, colour, contrast};

/// The widest gap between the titles of two tabs, in their heights.
const MAX_GAP: i32 = 6;

pub(super) fn mark(picture: &RgbImage, edges: &Edges, labels: &mut [Label]) {
    let places = Index::new(labels.iter().map(|label| label.bounds));
    for at in 0..labels.len() {
        let selected = &labels[at];
        if selected.kind != Kind::Text || selected.has_colon() {
            continue;
        }
        let text = selected.bounds;
        let row = match bar_below(picture, selected) {
            Some(y) => row_of(at, labels, &places, |other| {
                contrast(other.background, selected.background) <= 24
                    && contrast(colour(picture, other.bounds.centre().x, y), other.background) <= 50
            }),
            None if has_sides(edges, text) => {
                let own = edge_below(edges, text);
                row_of(at, labels, &places, |other| {
                    edge_below(edges, other.bounds).is_some_and(|y| {
                        own.is_none_or(|own| own > y + 1) && is_open_at(edges, text, y)
                    }) && has_sides(edges, other.bounds)
                })
            }
            None => continue,
        };
        for &tab in row.iter().filter(|_| row.len() > 1) {
            (labels[tab].kind, labels[tab].is_on) = (Kind::Tab, tab == at);
        }
    }
}

/// The label at `at`, and those in a chain to either side of it that pass `is_tab`.
fn row_of(
    at: usize,
    labels: &[Label],
    places: &Index,
    is_tab: impl Fn(&Label) -> bool,
) -> Vec<usize> {
    let mut row = vec![at];
    for side in [-1, 1] {
        let mut last = labels[at].bounds;
        while let Some(next) = places
            .overlapping(last.grow(last.height.max(12) * MAX_GAP, 0))
            .into_iter()
            .filter(|&other| (labels[other].bounds.x - last.x) * side > 0)
            .min_by_key(|&other| labels[other].bounds.x * side)
            .filter(|&next| labels[next].kind == Kind::Text && is_tab(&labels[next]))
        {
            row.push(next);
            last = labels[next].bounds;
        }
    }
    row
}

/// The row of a thick bar that is centred below `label`, if there is one.
fn bar_below(picture: &RgbImage, label: &Label) -> Option<i32> {
    let (text, middle) = (label.bounds, label.bounds.centre().x);
    let is_bar = |x, y| contrast(colour(picture, x, y), label.background) > 70;
    let y = (text.bottom() + 3..text.bottom() + text.height * 3 / 2 + 4)
        .find(|&y| is_bar(middle, y))?;
    let thickness = (y..y + 8).take_while(|&y| is_bar(middle, y)).count();
    let most = text.width / 2 + text.height * 5;
    let reach =
        |side: i32| (0..most).take_while(|step| is_bar(middle + side * step, y + 1)).count() as i32;
    let (left, right) = (reach(-1), reach(1));
    let is_centred = left.max(right) < most && left.abs_diff(right) as i32 <= text.height * 2;
    // A grey bar no wider than the text is more likely the top of an icon.
    let spare = if chroma(colour(picture, middle, y + 1)) > 40 { -8 } else { 8 };
    ((2..=6).contains(&thickness) && is_centred && left + right >= text.width + spare)
        .then_some(y + 1)
}

/// The first horizontal edge closely below `text` that is as wide as it.
fn edge_below(edges: &Edges, text: Rect) -> Option<i32> {
    let is_edge =
        |y: &i32| edges.horizontal.count(Rect { y: *y, height: 1, ..text }) * 10 >= text.width * 9;
    (text.bottom() + 2..text.bottom() + text.height + 2).find(is_edge)
}

/// Whether the line at `y` runs up to the box of `text`, and not across it.
fn is_open_at(edges: &Edges, text: Rect, y: i32) -> bool {
    y > text.bottom()
        && edges.horizontal.count(Rect { y: y - 1, height: 2, ..text }) * 2 < text.width
}

/// Whether `text` has a vertical line near each end, and a horizontal one above it.
fn has_sides(edges: &Edges, text: Rect) -> bool {
    let reach = text.height.max(12) * 3;
    let is_side = |x| edges.has_vertical(x, text.grow(0, 2));
    let is_top = |y| edges.horizontal.count(Rect { y, height: 1, ..text }) * 10 >= text.width * 9;
    (text.x - reach..text.x - 1).any(is_side)
        && (text.right() + 2..text.right() + reach).any(is_side)
        && (text.y - text.height - 4..text.y - 1).any(is_top)
}
