//! Finds toggle switches: a round knob at one end of a rounded track that is about twice as wide as it is high.

use deskhand_geometry::Rect;
use image::RgbImage;

use crate::ocr::layout::Layout;
use crate::ocr::page::{Kind, Label, Switch};
use crate::pixels::{colour, contrast};

/// The least contrast between a knob and its track, and the most within a track.
const MIN_CONTRAST: u8 = 12;

/// Finds the switches, still without their names.
pub(super) fn find(picture: &RgbImage, layout: &Layout) -> Vec<Switch> {
    let blobs = layout.lines.iter().flat_map(|line| &line.blobs);
    blobs
        .filter(|&&blob| is_pill(picture, blob))
        .filter_map(|&track| switch_in(picture, track))
        .collect()
}

/// Names each switch after the text just to its right or else, as in a list of settings, the first one to its left.
pub(super) fn name(switches: &mut [Switch], labels: &[Label]) {
    for switch in switches {
        let track = switch.bounds;
        let band = track.grow(0, track.height * 3 / 4);
        let level = || {
            labels
                .iter()
                .filter(|label| label.kind == Kind::Text && super::is_level(band, label.bounds))
        };
        let after =
            level().find(|label| (0..track.height).contains(&(label.bounds.x - track.right())));
        let before = || level().filter(|label| label.bounds.right() <= track.x);
        // A title may have a few lines of description below it.
        let title = || {
            let nearest = before().max_by_key(|label| label.bounds.right())?;
            let line_above = |own: &&Label| {
                let space = Rect { y: own.bounds.y - own.bounds.height, ..own.bounds };
                let is_above = |other: Rect| {
                    other.x.abs_diff(space.x) <= 4 && other.intersect(space).is_some()
                };
                labels.iter().find(|other| is_above(other.bounds))
            };
            let paragraph: Vec<_> =
                std::iter::successors(Some(nearest), line_above).take(5).collect();
            paragraph.last().copied().filter(|_| paragraph.len() < 5).or(Some(nearest))
        };
        if let Some(label) = after.or_else(title) {
            (switch.name, switch.label) = (label.text.clone(), Some(label.bounds));
        }
    }
}

/// Whether `shape` has the proportions of a track, a round end on each side, and a top and a bottom between them.
fn is_pill(picture: &RgbImage, shape: Rect) -> bool {
    if shape.height < 12 || !(15..=24).contains(&(shape.width * 10 / shape.height)) {
        return false;
    }
    let (background, middle) = (colour(picture, shape.x, shape.y), shape.centre());
    let is_drawn = |x, y| contrast(colour(picture, x, y), background) > MIN_CONTRAST / 2;
    let (inset, ends) = (shape.height / 12, [shape.x, shape.right() - 1]);
    let has_side =
        |x, y, down: i32| (0..=shape.height / 5).any(|step| is_drawn(x, y + step * down));
    let mut along = shape.x + shape.height / 2..shape.right() - shape.height / 2;
    [ends[0] + inset, ends[1] - inset].into_iter().all(|x| !is_drawn(x, shape.y + inset))
        && ends.into_iter().all(|x| (-1..=1).any(|step| is_drawn(x + step, middle.y)))
        && along.all(|x| has_side(x, shape.y, 1) && has_side(x, shape.bottom() - 1, -1))
}

/// The switch whose track is `track`, if one end has the track's own colour and the other has a knob.
fn switch_in(picture: &RgbImage, track: Rect) -> Option<Switch> {
    let (radius, y) = (track.height / 2, track.centre().y);
    let ends = [track.x + radius, track.right() - 1 - radius];
    let is_plain = |x: i32| {
        let around = [-radius / 3, radius / 3].into_iter().flat_map(|step| [(step, 0), (0, step)]);
        let mut colours = around.map(|(right, down)| colour(picture, x + right, y + down));
        colours.all(|other| contrast(other, colour(picture, x, y)) <= MIN_CONTRAST)
    };
    let own = colour(picture, track.centre().x, track.y + (track.height / 6).max(3));
    let [left, right] = ends.map(|x| contrast(colour(picture, x, y), own));
    let is_switch = ends.into_iter().all(is_plain) && left.abs_diff(right) >= MIN_CONTRAST;
    is_switch.then(|| Switch {
        name: String::new(),
        label: None,
        bounds: track,
        is_on: right > left,
    })
}
