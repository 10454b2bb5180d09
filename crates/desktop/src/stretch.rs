//! Stretches of text, the targets written as `text "overdue"`. They are in no view, and are made as they are asked for.

use std::ops::Range;

use deskhand_platform::{Handle, Node, States};
use deskhand_step::{Name, Role, quote};
use regex::{Regex, RegexBuilder};

use crate::view::Found;

const MARK: &str = "|text ";
/// How many characters before and after a stretch its note shows.
const CONTEXT_CHARS: usize = 24;
/// No more are made, since a target must come to one.
const MAX_STRETCHES: usize = 2000;

/// Splits a stretch's handle into that of its holder and its characters there. Any other handle stays whole.
pub(crate) fn split_handle(handle: &Handle) -> (Handle, Option<Range<usize>>) {
    let split = handle.0.rsplit_once(MARK).and_then(|(holder, characters)| {
        let (start, end) = characters.split_once('-')?;
        Some((Handle(holder.into()), Some(start.parse().ok()?..end.parse().ok()?)))
    });
    split.unwrap_or_else(|| (handle.clone(), None))
}

/// The text of an element in which a stretch can be selected.
fn text_of(node: &Node) -> Option<&str> {
    match node.role {
        _ if node.states.intersects(States::SECURE | States::INEXACT) => None,
        _ if node.states.contains(States::PARAGRAPH) => {
            Some(node.value.as_ref().unwrap_or(&node.name))
        }
        Role::StaticText if node.states.contains(States::SELECTABLE) => Some(&node.name),
        Role::TextField | Role::Shape => node.value.as_deref(),
        _ => None,
    }
}

/// The stretches in `scopes` that `name` matches, in reading order. Only the best kind counts: the same
/// letter case before another, and whole words before parts of words.
pub(crate) fn find(name: &Name, scopes: &[Found]) -> Vec<Found> {
    let search = |ignores_case: bool| {
        let Some(pattern) = pattern_for(name, ignores_case) else { return Vec::new() };
        let holds_it = |node: &Node| text_of(node).is_some_and(|text| pattern.is_match(text));
        let holders = scopes.iter().flat_map(|scope| scope.matching(holds_it));
        holders.flat_map(|holder| stretches_in(&holder, &pattern)).take(MAX_STRETCHES).collect()
    };
    let mut found =
        Some(search(false)).filter(|found| !found.is_empty()).unwrap_or_else(|| search(true));
    if found.iter().any(is_whole_words) {
        found.retain(is_whole_words);
    }
    found
}

/// A `*` at either end reaches to that end of the line, and one within the name is as short as it can be.
fn pattern_for(name: &Name, ignores_case: bool) -> Option<Regex> {
    let pieces: Vec<_> =
        name.clone().pieces_mut().iter().map(|piece| regex::escape(piece)).collect();
    let rest_of_line = if pieces.len() > 1 && pieces.last()?.is_empty() { ".*" } else { "" };
    let pattern = pieces.join(".*?") + rest_of_line;
    RegexBuilder::new(&pattern).case_insensitive(ignores_case).build().ok()
}

fn stretches_in(holder: &Found, pattern: &Regex) -> Vec<Found> {
    let text = text_of(&holder.node).unwrap_or_default();
    let stretch = |found: regex::Match<'_>| {
        let start = text[..found.start()].chars().count();
        stretch_of(holder, start..start + found.as_str().chars().count())
    };
    pattern
        .find_iter(text)
        .filter(|found| !found.is_empty())
        .take(MAX_STRETCHES)
        .map(stretch)
        .collect()
}

/// Whether `character` joins its neighbours into a word. Chinese has no spaces, so each of its characters stands alone.
pub(crate) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() && character < '\u{2e80}'
}

/// Whether `stretch` neither begins nor ends within a word.
pub(crate) fn is_whole_words(stretch: &Found) -> bool {
    let (text, (_, characters)) =
        (stretch.ancestors.last().and_then(text_of), split_handle(&stretch.node.handle));
    let is_letter = |at| text.and_then(|text| text.chars().nth(at)).is_some_and(is_in_word);
    characters.is_some_and(|Range { start, end }| {
        !start.checked_sub(1).is_some_and(is_letter) && !is_letter(end)
    })
}

fn stretch_of(holder: &Found, Range { start, end }: Range<usize>) -> Found {
    let text = text_of(&holder.node).unwrap_or_default();
    let between = |start, end| text.chars().take(end).skip(start).collect::<String>();
    let handle = Handle(format!("{}{MARK}{start}-{end}", holder.node.handle.0).into());
    let around = between(start.saturating_sub(CONTEXT_CHARS), end + CONTEXT_CHARS);
    let note = Some(format!("in {}", quote(&around)));
    holder.child(Node { note, ..Node::new(handle, Role::Text, between(start, end)) })
}

/// The stretch from the start of `first` to the end of `last`, if both are in one element and in that order.
pub(crate) fn through(first: &Found, last: &Found) -> Option<Found> {
    let (holder, from) = split_handle(&first.node.handle);
    let (other, to) = split_handle(&last.node.handle);
    let characters = from?.start..to?.end;
    (holder == other && !characters.is_empty()).then_some(stretch_of(&first.parent()?, characters))
}
