//! Joins the words of a line in a fixed-width font, whose spaces are as wide as the gaps between other labels.

use crate::ocr::layout::Index;
use crate::ocr::page::Label;
use crate::regions::Sets;

pub(super) fn join_words(mut labels: Vec<Label>) -> Vec<Label> {
    let mut pitches: Vec<_> = labels.iter().filter_map(fixed_pitch).collect();
    pitches.sort_by(f32::total_cmp);
    // One word may be evenly spaced by chance.
    let confirmed = pitches
        .array_windows()
        .filter(|[one, _, third]| third - one < 0.3)
        .map(|[_, middle, _]| *middle);
    let mut pitches: Vec<_> = confirmed.collect();
    pitches.dedup_by(|next, last| *next - *last < 0.3);
    if pitches.is_empty() {
        return labels;
    }
    labels.sort_by_key(|label| label.bounds.x);
    let places = Index::new(labels.iter().map(|label| label.bounds));
    let mut sets = Sets::new(labels.len());
    for (at, label) in labels.iter().enumerate() {
        let room = label.bounds.shift(label.bounds.width, 0).grow(label.bounds.height * 2, -2);
        for next in places.overlapping(room).into_iter().filter(|&next| next > at) {
            if pitches.iter().any(|&pitch| is_next_word(label, &labels[next], pitch)) {
                sets.join(at, next);
            }
        }
    }
    sets.fold(labels, Label::append)
}

fn middles(label: &Label) -> Vec<f32> {
    label.columns.iter().map(|columns| (columns.start + columns.end) as f32 / 2.0).collect()
}

/// The distance from one character to the next, if it is the same for all, and even an i or an l has that much room.
fn fixed_pitch(label: &Label) -> Option<f32> {
    let middles = Some(middles(label)).filter(|middles| middles.len() >= 4)?;
    let pitch = (middles.last()? - middles[0]) / (middles.len() - 1) as f32;
    let is_even =
        middles.array_windows().all(|[one, next]| (next - one - pitch).abs() <= pitch / 5.0);
    let narrow = label
        .text
        .chars()
        .skip(1)
        .zip(middles.array_windows())
        .filter(|(letter, _)| matches!(letter, 'i' | 'l' | '.' | '-'));
    let room = narrow.map(|(_, [before, _, after])| after - before).reduce(f32::min)?;
    (is_even && room >= pitch * 1.9 && label.text.contains(char::is_lowercase)).then_some(pitch)
}

/// Whether one empty cell of this `pitch` lies between two words that keep to it.
fn is_next_word(label: &Label, next: &Label, pitch: f32) -> bool {
    let (before, after) = (middles(label), middles(next));
    let keeps_to = |middles: &[f32]| {
        middles.first().zip(middles.last()).is_some_and(|(first, last)| {
            (last - first - pitch * (middles.len() - 1) as f32).abs() <= pitch / 3.0
        })
    };
    keeps_to(&before)
        && keeps_to(&after)
        && (after[0] - before[before.len() - 1] - 2.0 * pitch).abs() <= pitch / 3.0
        && label.background == next.background
}
