//! Finds input boxes and dropdowns, which are plain rectangles beside or below a label.

use deskhand_geometry::Rect;
use image::RgbImage;

use crate::areas::span;
use crate::ocr::layout::Index;
use crate::ocr::page::{Field, Kind, Label};
use crate::pixels::{colour, contrast};

/// Forms align their boxes, so a short label may be this many times its height away from its box.
const MAX_GAP: i32 = 16;
/// The widest gap that a caret leaves in a plain area.
const MAX_CARET_WIDTH: i32 = 4;

/// The labels and the boxes of a picture.
struct Form<'a> {
    labels: &'a [Label],
    places: Index,
    boxes: &'a Index,
}

pub(super) fn find(labels: &[Label], boxes: &Index, arrows: &[Rect]) -> Vec<Field> {
    let form = Form { labels, places: Index::new(labels.iter().map(|label| label.bounds)), boxes };
    let mut fields: Vec<Field> = Vec::new();
    let names = labels.iter().filter(|label| label.kind != Kind::Tab);
    let (sure, unsure): (Vec<_>, Vec<_>) = names.partition(|label| label.has_colon());
    for (candidates, is_placed) in
        [&sure, &unsure].into_iter().flat_map(|some| [is_beside, is_below].map(|test| (some, test)))
    {
        for &label in candidates {
            let Some(bounds) = form.box_of(label, is_placed) else { continue };
            let is_taken = |field: &Field| {
                let is_value = !is_tall(&field.label, field.bounds)
                    && field.bounds.contains(label.bounds.centre());
                is_value
                    || field.bounds.intersect(bounds).is_some()
                    || field.label.bounds == label.bounds
            };
            let is_dropdown =
                !is_tall(label, bounds) && arrows.iter().any(|&arrow| ends_with(bounds, arrow));
            if !fields.iter().any(is_taken) && form.is_field_of(label, bounds, is_dropdown) {
                fields.push(form.field(label, bounds, is_dropdown));
            }
        }
    }
    fields
}

impl Form<'_> {
    /// The labels that have their middles in `area`.
    fn inside(&self, area: Rect) -> Vec<&Label> {
        let near = self.places.overlapping(area).into_iter().map(|at| &self.labels[at]);
        near.filter(|label| area.contains(label.bounds.centre())).collect()
    }

    /// The nearest box that `is_placed` for `label`.
    fn box_of(&self, label: &Label, is_placed: fn(&Label, Rect) -> bool) -> Option<Rect> {
        let text = label.bounds;
        let near = self.boxes.areas_at(text.grow(text.height * MAX_GAP + 1, text.height * 2));
        let area =
            near.filter(|&other| is_placed(label, other)).min_by_key(|other| other.x + other.y)?;
        // A caret as high as the box cuts it in two.
        let is_rest =
            |rest: &Rect| (rest.y, rest.height) == (area.y, area.height) && rest.x >= area.right();
        let rest = self.boxes.areas_at(area.grow(MAX_CARET_WIDTH + 1, 0)).find(is_rest);
        // A dropdown's button lies there too, but is no wider than it is high.
        let area = rest
            .filter(|rest| rest.width > rest.height * 3 / 2)
            .map_or(area, |rest| area.union(rest));
        // Selected text has its own background, so the plain area begins only after the selection.
        let selected = self
            .places
            .areas_at(area.shift(-6, 0))
            .filter(|&other| other != text && other.x < area.x);
        Some(selected.fold(area, Rect::union))
    }

    /// Whether `area` takes input for `label`, and is not a button, a panel or a table's next cell.
    fn is_field_of(&self, label: &Label, area: Rect, is_dropdown: bool) -> bool {
        let text = label.bounds;
        let between = text.union(Rect { x: area.x, width: 1, ..text });
        let is_in_the_way = |other: Rect| other != text && !area.contains(other.centre());
        if area.height < text.height
            || (area.x > text.right() && self.places.areas_at(between).any(is_in_the_way))
        {
            return false;
        }
        let inside = self.inside(area);
        let middle = span(inside.iter().map(|value| value.bounds)).centre().x;
        let is_centred = !inside.is_empty() && middle.abs_diff(area.centre().x) <= 4;
        let is_fenced_off =
            self.boxes.areas_at(text).any(|around| around.encloses(text) && !around.encloses(area));
        let reach = text.height * if is_dropdown { MAX_GAP } else { 9 };
        let is_snug = (area.x - text.right()).max(area.width / 5) <= reach && !is_tall(label, area);
        let is_word = label.text.chars().filter(|c| c.is_alphanumeric()).count() > 1
            && label.kind == Kind::Text;
        label.has_colon()
            || (is_word && is_snug && inside.len() <= 1 && !is_centred && !is_fenced_off)
    }

    fn field(&self, label: &Label, bounds: Rect, is_dropdown: bool) -> Field {
        let mut inside = self.inside(bounds);
        // A sign at the right edge is a dropdown's arrow, or the button that clears the box.
        inside.pop_if(|last| {
            last.text.chars().count() == 1
                && !last.text.contains(char::is_numeric)
                && ends_with(bounds, last.bounds)
                && bounds.width > bounds.height * 3
        });
        let texts: Vec<_> = inside.iter().map(|text| text.text.as_str()).collect();
        Field {
            label: label.clone(),
            bounds,
            value: texts.join(if is_tall(label, bounds) { "\n" } else { " " }),
            is_unsure: inside.iter().any(|text| text.is_unsure),
            is_dropdown,
        }
    }
}

/// Whether `sign` is at the right end of the box `area`, or in a button that is joined to that end.
pub(super) fn ends_with(area: Rect, sign: Rect) -> bool {
    super::is_level(area, sign) && sign.centre().x.abs_diff(area.right()) as i32 <= area.height
}

/// Whether `shape` is a triangle or a chevron that points down, and stands in the middle of its surroundings.
pub(super) fn is_down_arrow(picture: &RgbImage, shape: Rect) -> bool {
    let background = colour(picture, shape.x - 1, shape.bottom() - 1);
    let insets = |y: i32| {
        let row = || {
            (shape.x..shape.right()).map(move |x| contrast(colour(picture, x, y), background) > 14)
        };
        Some((row().position(|ink| ink)? as i32, row().rev().position(|ink| ink)? as i32))
    };
    let is_flat = (5..=24).contains(&shape.width)
        && shape.width * 10 >= shape.height * 12
        && shape.height >= 3;
    is_flat
        && insets(shape.y + shape.height / 4).zip(insets(shape.bottom() - 1)).is_some_and(
            |(top, tip)| {
                top.0.max(top.1) * 5 <= shape.width && tip.0.min(tip.1) * 4 >= shape.width - 1
            },
        )
}

fn is_tall(label: &Label, area: Rect) -> bool {
    area.height > label.bounds.height.max(12) * 7 / 2
}

fn is_beside(label: &Label, area: Rect) -> bool {
    let text = label.bounds;
    (0..=text.height * MAX_GAP).contains(&(area.x - text.right())) && super::is_level(area, text)
}

fn is_below(label: &Label, area: Rect) -> bool {
    let text = label.bounds;
    (0..=text.height * 3 / 2).contains(&(area.y - text.bottom())) && area.x.abs_diff(text.x) <= 12
}
