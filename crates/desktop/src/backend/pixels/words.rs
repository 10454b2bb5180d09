//! Finds a text that is only a part of a label, or that runs on into the next one.

use std::ops::Range;

use deskhand_platform::Rect;
use deskhand_vision::Label;

use crate::lookalike::looks_like;
use crate::stretch::is_in_word;

/// What ends a sentence, or separates the items of a line.
const STOPS: &str = ".!?:;|·•。！？：；";

/// The places of `wanted` among `labels`. With `is_any_words`, it may be any whole words of one. Otherwise it must
/// stand by itself between stops, so that "Save" is never found in "Save As".
pub(super) fn find(labels: &[Label], wanted: &str, is_any_words: bool) -> Vec<Rect> {
    let mut places = Vec::new();
    for label in labels {
        let cuts = cuts(label, is_any_words);
        let end = label.text.chars().count();
        for (at, &start) in cuts.iter().enumerate() {
            let is_short = |range: &Range<usize>| range.len() <= wanted.chars().count() * 2 + 4;
            let stretches = cuts[at + 1..].iter().map(|&end| start..end).take_while(is_short);
            let found = stretches
                .filter_map(|range| label.part(range))
                .find(|part| looks_like(&part.text, wanted));
            let wrapped = || {
                let first = label.part(start..end).filter(|_| is_short(&(start..end)))?;
                let mut rests =
                    labels.iter().filter(|next| follows(label, next)).flat_map(beginnings);
                rests
                    .any(|rest| looks_like(&format!("{} {}", first.text, rest.text), wanted))
                    .then_some(first)
            };
            let place = found.or_else(wrapped).map(|part| part.bounds);
            // A stop or a space before a word may be counted with it.
            places.extend(place.filter(|&place| {
                places.last().is_none_or(|last: &Rect| last.intersect(place).is_none())
            }));
        }
    }
    places
}

/// The positions in `label` at which a text may begin or end.
fn cuts(label: &Label, is_any_words: bool) -> Vec<usize> {
    let characters: Vec<_> = label.text.chars().collect();

    let is_cut = |&at: &usize| {
        let (before, after) = (characters[at - 1], characters[at]);
        // A point within a number or an address ends nothing.
        let is_joined = |stop: usize| {
            characters.get(stop + 1).is_some_and(|&next| is_in_word(next))
                && characters[stop].is_ascii()
        };
        (STOPS.contains(before) && !is_joined(at - 1))
            || (STOPS.contains(after) && !is_joined(at))
            || (is_any_words && !(is_in_word(before) && is_in_word(after)))
            || label.links.iter().any(|link| link.start == at || link.end == at)
    };
    [0].into_iter().chain((1..characters.len()).filter(is_cut)).chain([characters.len()]).collect()
}

/// The parts that `label` begins with, up to each of its stops.
fn beginnings(label: &Label) -> impl Iterator<Item = Label> {
    cuts(label, false).into_iter().filter_map(|end| label.part(0..end))
}

/// Whether `next` may go on from `label`: after a wide space, or on the next line.
fn follows(label: &Label, next: &Label) -> bool {
    let (own, next) = (label.bounds, next.bounds);
    let is_level = (own.y..own.bottom()).contains(&next.centre().y);
    let is_below = (-2..=own.height * 3 / 4).contains(&(next.y - own.bottom()))
        && (next.x.abs_diff(own.x) <= 4 || next.centre().x.abs_diff(own.centre().x) <= 4);
    is_below || (is_level && (0..=own.height * 3 / 2).contains(&(next.x - own.right())))
}
