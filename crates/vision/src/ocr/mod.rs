//! Reads a window from its pixels, with PP-OCRv6.
//!
//! `layout` finds the lines of ink, `text` reads them, and `labels` tells texts from icons. `controls` and `tables`
//! then work out from the shapes around the labels what those belong to.

mod controls;
mod inference;
mod labels;
mod layout;
mod page;
mod tables;
mod text;

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};

use deskhand_geometry::Rect;
use image::RgbImage;
use labels::Findings;
use layout::{Detector, Index, Layout, Line};
pub use page::{Cell, Field, IconButton, Kind, Label, Page, Switch, Table, TableRow};
use rayon::iter::Either;
use rayon::prelude::*;
use text::{Ink, Recogniser};

use crate::areas::{merge, sort_for_reading, span};
use crate::pixels::{area_of, crop};
use crate::{IconNames, Result};

const MAX_REMEMBERED_DRAWINGS: usize = 1_000;

/// The OCR engine.
pub struct Ocr {
    detector: Detector,
    icon_names: Option<Arc<IconNames>>,
    /// One read uses every core, so reads take turns.
    memory: Mutex<Memory>,
}

/// What earlier reads have learnt.
struct Memory {
    recogniser: Recogniser,
    /// The labels of each drawing, by the hash of its pixels.
    drawings: HashMap<u64, Vec<Label>>,
    hasher: RandomState,
}

impl Ocr {
    /// Loads the networks from the content of their files. Without `icon_names`, icons are found but not named.
    pub fn load(
        detector: Cow<'static, [u8]>,
        recogniser: Vec<u8>,
        icon_names: Option<Arc<IconNames>>,
    ) -> Result<Self> {
        let (drawings, hasher) = Default::default();
        let memory = Memory { recogniser: Recogniser::load(recogniser)?, drawings, hasher };
        Ok(Self { detector: Detector::new(detector), icon_names, memory: Mutex::new(memory) })
    }

    /// Reads `picture`. A text that stands where it did on the `earlier` page keeps its exact bounds.
    pub fn read(&self, picture: &RgbImage, earlier: Option<&Page>) -> Result<Page> {
        if area_of(picture).is_empty() {
            return Ok(Page::default());
        }
        let mut layout = Layout::of(picture);
        let mut found = self.find_labels(picture, &mut layout)?;
        found.name_icons(|icon| self.icon_names.as_ref()?.name(picture, icon));
        found.join_words();
        if let Some(earlier) = earlier {
            keep_places(&mut found, earlier);
        }
        // Where two labels could own the same control, it goes to the first in reading order.
        sort_for_reading(&mut found.labels, |label| label.bounds);
        sort_for_reading(&mut found.icons, |icon| icon.bounds);
        Ok(controls::page(picture, &layout, found))
    }

    fn find_labels(&self, picture: &RgbImage, layout: &mut Layout) -> Result<Findings> {
        sort_for_reading(&mut layout.lines, |line| line.bounds);
        let measure = |line: &Line| Ink::of(picture, line).ok_or(line.bounds);
        let (mut inks, textured): (Vec<Ink>, Vec<Rect>) = rten::thread_pool().run(|| {
            layout
                .lines
                .par_iter()
                .map(measure)
                .partition_map(|ink| ink.map_or_else(Either::Right, Either::Left))
        });
        inks.retain(|ink| !ink.glyphs.is_empty());

        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let mut found = labels::read(&inks, &mut memory.recogniser)?;
        let (words, others): (Vec<_>, Vec<_>) =
            textured.into_iter().partition(|&line| may_be_words(line));
        let icons = others.into_iter().filter(|&shape| labels::is_square(shape));
        found.icons.extend(icons.map(|bounds| IconButton { bounds, ..IconButton::default() }));
        let drawings = [&layout.drawings[..], &words, &found.unread].concat();
        for area in merge(
            drawings.into_iter().filter_map(|area| with_margin(area).intersect(area_of(picture))),
        ) {
            memory
                .read_around(&self.detector, picture, area)?
                .into_iter()
                .for_each(|label| found.add_drawn(label));
        }
        Ok(found)
    }
}

impl Memory {
    /// Reads `area`, and widens it while a text may run on beyond it. Large letters with no curve pass for borders.
    fn read_around(
        &mut self,
        detector: &Detector,
        picture: &RgbImage,
        mut area: Rect,
    ) -> Result<Vec<Label>> {
        loop {
            let drawn = self.read_drawing(detector, &crop(picture, area))?;
            let labels: Vec<_> = drawn.iter().map(|label| label.shifted(area.x, area.y)).collect();
            let reach = labels
                .iter()
                .map(|label| label.bounds.grow(label.bounds.height / 2, 0))
                .fold(area, Rect::union);
            match reach.intersect(area_of(picture)) {
                Some(reach) if reach != area => {
                    area =
                        reach.grow(area.width / 2, 0).intersect(area_of(picture)).unwrap_or(reach)
                }
                _ => return Ok(labels),
            }
        }
    }

    fn read_drawing(&mut self, detector: &Detector, drawing: &RgbImage) -> Result<&[Label]> {
        if self.drawings.len() >= MAX_REMEMBERED_DRAWINGS {
            self.drawings.clear();
        }
        let key = self.hasher.hash_one((drawing.width(), drawing.as_raw()));
        if !self.drawings.contains_key(&key) {
            let labels = self.recogniser.read_as_drawn(drawing, &detector.lines(drawing)?)?;
            self.drawings.insert(key, labels);
        }
        Ok(&self.drawings[&key])
    }
}

fn may_be_words(line: Rect) -> bool {
    line.height >= 8 && line.width * 2 >= line.height * 3
}

/// Grows `area` to take in the letters beside it, which may have been too plain to be seen as part of it.
fn with_margin(area: Rect) -> Rect {
    area.grow(area.height.min(160), 8)
}

/// What was only highlighted keeps its old bounds, although its ink may measure differently.
fn keep_places(found: &mut Findings, earlier: &Page) {
    let is_near =
        |old: Rect, new: Rect| old.grow(3, 3).encloses(new) && new.grow(3, 3).encloses(old);
    let places = Index::new(earlier.labels.iter().map(|label| label.bounds));
    let in_old_places = |label: Label| {
        let old: Vec<_> =
            places.overlapping(label.bounds).into_iter().map(|at| &earlier.labels[at]).collect();
        let joined = old.iter().map(|old| old.text.as_str()).collect::<Vec<_>>().join(" ");
        let were_here = label.bounds.grow(3, 3).encloses(span(old.iter().map(|old| old.bounds)));
        match old[..] {
            [only] if joined == label.text && is_near(only.bounds, label.bounds) => {
                vec![Label { bounds: only.bounds, ..label }]
            }
            // The frame of an open menu's title may join that to the next one.
            [_, _, ..] if joined == label.text && were_here => old.into_iter().cloned().collect(),
            _ => vec![label],
        }
    };
    found.labels = std::mem::take(&mut found.labels).into_iter().flat_map(in_old_places).collect();
    for icon in &mut found.icons {
        let is_same = |old: &&IconButton| {
            is_near(old.bounds, icon.bounds) && (icon.guess.is_none() || old.guess == icon.guess)
        };
        if let Some(old) = earlier.icons.iter().find(is_same) {
            icon.clone_from(old);
        }
    }
}
