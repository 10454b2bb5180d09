//! Finds where a picture has text, icons and boxes, without reading anything.
//!
//! An interface is drawn level and on plain colours, so its edges alone show where its lines of text are, in a small
//! part of a network's time. The detection network sees only what is left: photos, textures and very large letters.

mod blobs;
mod detect;
mod edges;
mod index;
mod lines;
mod mask;

use deskhand_geometry::Rect;
pub(super) use detect::Detector;
pub(super) use edges::Edges;
use image::RgbImage;
pub(super) use index::Index;
pub(super) use lines::Line;

use crate::regions::Region;

/// A large blob narrower than this is a line, and holds no text.
const MIN_DRAWING_WIDTH: i32 = 24;

/// The shapes in a picture.
pub(super) struct Layout {
    /// The lines of text, and the icons.
    pub lines: Vec<Line>,
    /// The areas that are too busy or too large to be split into letters.
    pub drawings: Vec<Rect>,
    /// The areas of one colour or shade, each without its first row and column.
    pub plain_areas: Vec<Region>,
    /// Every edge, also those as faint as a table's grid.
    pub edges: Edges,
    /// The edges that are as strong as those of text.
    pub ink: Edges,
}

impl Layout {
    pub(super) fn of(picture: &RgbImage) -> Self {
        let [ink, edges] = Edges::of(picture);
        let blobs::Blobs { small, mut large } = blobs::find(picture, &ink);
        large.retain(|blob| blob.width >= MIN_DRAWING_WIDTH);
        let (lines, tall): (Vec<_>, Vec<_>) = lines::find(picture, small, &ink, &edges)
            .into_iter()
            .partition(|line| line.bounds.height <= blobs::MAX_HEIGHT + 8);
        large.extend(tall.into_iter().map(|line| line.bounds));
        let mut plain_areas = edges.plain_areas();
        plain_areas.retain(|area| area.bounds.width.min(area.bounds.height) >= 6);
        Self { lines, drawings: large, plain_areas, edges, ink }
    }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;
    use crate::area_of;
    use crate::draw::fill;

    const WHITE: [u8; 3] = [255; 3];

    fn blank() -> RgbImage {
        RgbImage::from_pixel(300, 100, Rgb(WHITE))
    }

    /// Draws five letters like an H, which take 43 by 10 pixels.
    fn word(picture: &mut RgbImage, x: i32, y: i32) {
        for x in (x..).step_by(9).take(5) {
            fill(picture, Rect { x, y, width: 7, height: 10 }, [0; 3]);
            fill(picture, Rect { x: x + 1, y, width: 5, height: 4 }, WHITE);
            fill(picture, Rect { x: x + 1, y: y + 5, width: 5, height: 5 }, WHITE);
        }
    }

    fn frame(picture: &mut RgbImage, area: Rect, colour: [u8; 3]) {
        fill(picture, area, colour);
        fill(picture, area.grow(-1, -1), WHITE);
    }

    fn lines(picture: &RgbImage) -> Vec<String> {
        let mut lines: Vec<_> =
            Layout::of(picture).lines.iter().map(|line| line.bounds.to_string()).collect();
        lines.sort();
        lines
    }

    #[test]
    fn a_text_close_to_its_border_is_whole_and_without_it() {
        let mut picture = blank();
        frame(&mut picture, Rect { x: 10, y: 10, width: 120, height: 20 }, [0; 3]);
        word(&mut picture, 12, 15);
        assert_eq!(lines(&picture), ["43x10 at 12,15"]);
    }

    #[test]
    fn a_space_joins_words_unless_a_faint_line_runs_through_it() {
        let mut picture = blank();
        word(&mut picture, 10, 20);
        word(&mut picture, 60, 20);
        assert_eq!(lines(&picture), ["93x10 at 10,20"]);
        fill(&mut picture, Rect { x: 56, y: 0, width: 1, height: 100 }, [245; 3]);
        assert_eq!(lines(&picture), ["43x10 at 10,20", "43x10 at 60,20"]);
    }

    #[test]
    fn a_dotted_focus_frame_is_no_part_of_its_label() {
        let mut picture = blank();
        frame(&mut picture, Rect { x: 10, y: 10, width: 60, height: 18 }, [0; 3]);
        picture
            .enumerate_pixels_mut()
            .filter(|(x, y, _)| (x + y) % 2 == 1)
            .for_each(|(.., pixel)| pixel.0 = WHITE);
        word(&mut picture, 18, 14);
        assert_eq!(lines(&picture), ["43x10 at 18,14"]);
    }

    #[test]
    fn every_line_of_any_picture_lies_within_it() {
        let mut chance = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut picture = RgbImage::new(chance.u32(1..140), chance.u32(1..90));
            for _ in 0..chance.usize(..60) {
                let [x, y, width, height] = [140, 90, 70, 20].map(|most| chance.i32(0..most));
                fill(&mut picture, Rect { x, y, width, height }, [chance.u8(..); 3]);
            }
            let (whole, layout) = (area_of(&picture), Layout::of(&picture));
            assert!(layout.lines.iter().all(|line| whole.encloses(line.bounds)));
        }
    }
}
