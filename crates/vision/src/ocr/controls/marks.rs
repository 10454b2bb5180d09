//! Finds checkboxes and radio buttons, which are squares or circles just before a label.

use deskhand_geometry::Rect;
use image::RgbImage;

use crate::ocr::labels::is_square;
use crate::ocr::layout::Index;
use crate::ocr::page::{Kind, Label};
use crate::pixels::{area_of, chroma, colour, colours, contrast};
use crate::regions::regions;

/// The least contrast between an outline and the background.
const MIN_OUTLINE_CONTRAST: u8 = 10;

/// Gives each label after a mark its kind and state. Returns the places of the marks.
pub(super) fn attach(picture: &RgbImage, labels: &mut [Label]) -> Vec<Rect> {
    let words = labels.iter().filter(|label| {
        label.text.chars().count() > 1 || label.text.contains(|c| ('1'..='9').contains(&c))
    });
    let words = Index::new(words.map(|label| label.bounds));
    let attach = |label: &mut Label| {
        let (place, kind, is_on) = mark_before(picture, label.bounds)?;
        if words.areas_at(place).any(|word| word.contains(place.centre())) {
            return None;
        }
        (label.kind, label.is_on) = (kind, is_on);
        Some(place)
    };
    labels
        .iter_mut()
        .filter(|label| label.text.contains(char::is_alphanumeric))
        .filter_map(attach)
        .collect()
}

/// The place of the mark before `label`, its kind, and whether it is ticked or filled.
fn mark_before(picture: &RgbImage, label: Rect) -> Option<(Rect, Kind, bool)> {
    let height = label.height.max(11);
    let area = Rect {
        x: label.x - height * 7 / 2,
        y: label.centre().y - height * 3 / 2,
        width: height * 7 / 2 - 1,
        height: height * 3,
    };
    let area = area.intersect(area_of(picture))?;
    let background = background_before(picture, label)?;
    let is_drawn = |x, y| contrast(colour(picture, x, y), background) > MIN_OUTLINE_CONTRAST;
    let drawn: Vec<_> = colours(picture, area)
        .map(|own| contrast(own, background) > MIN_OUTLINE_CONTRAST)
        .collect();
    let shapes = regions(&drawn, area.width as usize, |&is_drawn| is_drawn);
    let is_near = |place: &Rect| {
        place.centre().y.abs_diff(label.centre().y) as i32 <= height / 3
            && (3..=height * 3 / 2).contains(&(label.x - place.right()))
            && place.height >= height * 3 / 5
            && area.grow(-1, -1).encloses(*place)
    };
    let place = shapes
        .iter()
        .map(|shape| shape.bounds.shift(area.x, area.y))
        .filter(is_near)
        .max_by_key(|place| place.right())?;

    // A mark is symmetric both horizontally and vertically, and an icon seldom is.
    let inset = |y: i32| {
        let row = || (place.x..place.right()).map(move |x| is_drawn(x, y));
        Some((row().position(|drawn| drawn)?, row().rev().position(|drawn| drawn)?))
    };
    let insets: Vec<_> = (place.y..place.bottom()).map(inset).collect::<Option<_>>()?;
    let is_even = |(&(left, right), &(opposite, _)): (&(usize, usize), &(usize, usize))| {
        left.abs_diff(right) <= 2 && left.abs_diff(opposite) <= 2
    };
    let inner = &insets[1..insets.len() - 1];
    let is_regular = inner.iter().zip(inner.iter().rev()).all(is_even)
        && inner[..inner.len() / 2].is_sorted_by(|a, b| a.0 >= b.0);
    let is_plump = insets[insets.len() / 4].0 as i32 * 5 <= place.width;
    if !is_square(place) || !is_plump || place.width.abs_diff(place.height) > 2 || !is_regular {
        return None;
    }
    let [left, right] =
        [place.x, place.right() - 1].map(|x| chroma(colour(picture, x, place.centre().y)));
    // A focus ring may lie just before the label, but a line further from it ends another cell.
    let is_fenced_off = (place.right() + 2..label.x - 4).any(|x| is_drawn(x, place.centre().y));
    if left.abs_diff(right) > 40 || is_fenced_off {
        return None;
    }
    let is_round = insets[0].0 as i32 * 5 >= place.width;
    let kind = if is_round { Kind::RadioButton } else { Kind::Checkbox };
    Some((place, kind, is_filled(picture, place, background)))
}

/// The most common colour just before `label`, where a focus ring may run too.
fn background_before(picture: &RgbImage, label: Rect) -> Option<[u8; 3]> {
    let near = [2, 1, 3].into_iter().flat_map(|back| (-1..=1).map(move |down| (back, down)));
    let near: Vec<_> =
        near.map(|(back, down)| colour(picture, label.x - back, label.centre().y + down)).collect();
    near.iter().rev().max_by_key(|&one| near.iter().filter(|&other| other == one).count()).copied()
}

/// Whether `mark` holds a tick or a dot. Some toolkits draw neither, and fill it with a colour or a dark shade.
fn is_filled(picture: &RgbImage, mark: Rect, background: [u8; 3]) -> bool {
    let inside: Vec<_> = colours(picture, mark.grow(-mark.width / 4, -mark.height / 4)).collect();
    let is_dark = |colour: [u8; 3]| {
        colour.iter().zip(background).all(|(&own, background)| background.saturating_sub(own) > 60)
    };
    inside
        .iter()
        .any(|&colour| contrast(colour, inside[0]) > 60 || chroma(colour) > 80 || is_dark(colour))
}
