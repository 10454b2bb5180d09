//! Tells from the shapes around a label which control it belongs to, and what state that is in.

mod fields;
mod marks;
mod states;
mod switches;
mod tabs;

use deskhand_geometry::Rect;
use image::RgbImage;

use super::labels::Findings;
use super::layout::{Index, Layout};
use super::page::{IconButton, Label, Page};
use super::tables;
use crate::areas::sort_for_reading;
use crate::pixels::area_of;

/// The least height and width of a box that holds a text.
const MIN_BOX: (i32, i32) = (12, 20);

pub(super) fn page(picture: &RgbImage, layout: &Layout, mut found: Findings) -> Page {
    let mut switches = switches::find(picture, layout);
    found.remove_within(switches.iter().map(|switch| switch.bounds));
    let places = marks::attach(picture, &mut found.labels);
    found.remove_within(places);
    switches::name(&mut switches, &found.labels);

    let boxes = boxes(picture, layout);
    states::mark_faint(&mut found.labels, &boxes);
    let tables = tables::find(picture, layout, &found);
    let is_in_table =
        |bounds: Rect| tables.iter().any(|table| table.bounds.contains(bounds.centre()));
    let (mut in_tables, mut labels): (Vec<Label>, Vec<_>) =
        found.labels.into_iter().partition(|label| is_in_table(label.bounds));
    found.icons.retain(|icon| !is_in_table(icon.bounds));

    tabs::mark(picture, &layout.edges, &mut labels);
    states::mark_selected(&mut labels, &boxes);
    let shapes = found.icons.iter().map(|icon| icon.bounds).chain(found.ornaments);
    let arrows: Vec<_> = shapes.filter(|&shape| fields::is_down_arrow(picture, shape)).collect();
    let mut fields = fields::find(&labels, &boxes, &arrows);
    fields.retain(|field| {
        switches.iter().all(|switch| !switch.bounds.contains(field.bounds.centre()))
    });
    drop_item_icons(&mut found.icons, &labels);
    found.icons.retain(|icon| {
        !arrows.contains(&icon.bounds)
            || !fields.iter().any(|field| fields::ends_with(field.bounds, icon.bounds))
    });
    // The tables' labels were set aside, so the reading order has to be restored.
    labels.append(&mut in_tables);
    sort_for_reading(&mut labels, |label| label.bounds);
    Page { labels, fields, switches, icons: found.icons, tables }
}

/// Drops the icons that lead the items of a list or a menu. A tree's arrows are smaller than their texts, and stay.
fn drop_item_icons(icons: &mut Vec<IconButton>, labels: &[Label]) {
    let places = Index::new(labels.iter().map(|label| label.bounds));
    let label_after = |icon: Rect| {
        let room = Rect { x: icon.right(), width: icon.height.max(icon.width) * 2, ..icon };
        places.areas_at(room).find(|text| {
            text.x >= room.x && is_level(icon, *text) && icon.height.max(icon.width) >= text.height
        })
    };
    let leading: Vec<_> =
        icons.iter().filter_map(|icon| Some((icon.bounds, label_after(icon.bounds)?))).collect();
    let is_in_list = |&&(icon, text): &&(Rect, Rect)| {
        let is_next = |(other, after): &(Rect, Rect)| {
            *other != icon
                && after.x.abs_diff(text.x) <= 3
                && other.y.abs_diff(icon.y) as i32 <= text.height * 5
        };
        leading.iter().any(is_next)
    };
    let listed: Vec<_> = leading.iter().filter(is_in_list).map(|&(icon, _)| icon).collect();
    icons.retain(|icon| !listed.contains(&icon.bounds));
}

/// Finds the plain rectangles, which may be input boxes, buttons or highlights.
fn boxes(picture: &RgbImage, layout: &Layout) -> Index {
    let inside = area_of(picture).grow(-2, -2);
    let boxes = layout.plain_areas.iter().filter(|region| {
        let area @ Rect { width, height, .. } = region.bounds;
        let is_straight = |y| {
            let row = Rect { y, height: 1, ..area };
            (layout.edges.horizontal.count(row) + layout.edges.vertical.count(row)) * 10
                <= width * 4
        };
        height >= MIN_BOX.0
            && width >= MIN_BOX.1.max(height / 2)
            && region.size * 3 >= width * height
            && inside.encloses(area)
            && is_straight(area.y + 1)
            && is_straight(area.bottom() - 2)
    });
    Index::new(boxes.map(|region| region.bounds))
}

/// Whether the middle of `other` is at the height of `own`.
fn is_level(own: Rect, other: Rect) -> bool {
    (own.y..own.bottom()).contains(&other.centre().y)
}
