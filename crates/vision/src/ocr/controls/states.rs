//! Tells by their colours which labels look disabled, and which look selected.

use deskhand_geometry::Rect;

use crate::ocr::layout::Index;
use crate::ocr::page::{Kind, Label};
use crate::pixels::{chroma, is_highlight};
use crate::statistics::quantile;

/// A control's label is faint below this share of the usual contrast, in percent. Hints are often as faint as that,
/// so any other text must be below the second share.
const FAINT_CONTROL: u32 = 62;
const FAINT_TEXT: u32 = 36;

pub(super) fn mark_faint(labels: &mut [Label], boxes: &Index) {
    let strengths = labels.iter().map(|label| u32::from(label.strength));
    let Some(usual) = quantile(strengths, 4, 5) else { return };
    for label in labels.iter_mut().filter(|label| label.strength > 0) {
        let text = label.bounds;
        let is_button = |face: Rect| {
            face.encloses(text)
                && face.height <= text.height * 4
                && face.centre().x.abs_diff(text.centre().x) <= 12
        };
        let is_control = label.kind != Kind::Text || boxes.areas_at(text).any(is_button);
        let is_on_colour = chroma(label.background) > 60;
        let least = if is_control && !is_on_colour { FAINT_CONTROL } else { FAINT_TEXT };
        label.is_faint = u32::from(label.strength) * 100 < usual * least;
    }
}

/// Marks each item of a list that lies on a band of another colour than the items above and below it.
pub(super) fn mark_selected(labels: &mut [Label], boxes: &Index) {
    let places = Index::new(labels.iter().map(|label| label.bounds));
    let is_on_band = |label: &Label| {
        let text = label.bounds;
        boxes
            .areas_at(text)
            .any(|band| band.contains(text.centre()) && band.height <= text.height * 4)
    };
    let is_selected = |label: &Label| {
        let text = label.bounds;
        let near =
            places.overlapping(text.grow(0, text.height * 5)).into_iter().map(|at| &labels[at]);
        let items: Vec<_> = near
            .filter(|other| other.bounds.y != text.y && other.bounds.x.abs_diff(text.x) <= 2)
            .collect();
        let is_plain =
            |item: &&Label| is_highlight(label.background, item.background) && !is_on_band(item);
        let is_next = |item: &&Label| item.bounds.y.abs_diff(text.y) as i32 <= text.height * 7 / 2;
        label.kind == Kind::Text
            && items.iter().any(is_next)
            && items.iter().all(is_plain)
            && is_on_band(label)
    };
    let selected: Vec<_> = (0..labels.len()).filter(|&at| is_selected(&labels[at])).collect();
    selected.into_iter().for_each(|at| labels[at].is_on = true);
}
