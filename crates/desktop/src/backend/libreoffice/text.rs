//! Finds and replaces characters in a paragraph, a cell or a shape, and keeps the formatting around them.

use std::ops::Range;

use deskhand_platform::Error;
use deskhand_step::quote;
use deskhand_toolbox::abridge;
use deskhand_uno::Object;
use similar::{DiffTag, DiffableStr};

use super::document::{Document, Module};
use super::{Outcome, refuse};

/// A run of text in one format, or a field.
pub(super) struct Portion {
    pub range: Object,
    pub text: String,
    /// Where it starts in its holder's text, in characters.
    start: usize,
}

/// The text of a paragraph, a cell or a shape.
pub(super) fn string_of(holder: &Object) -> Outcome<String> {
    Ok(holder.get("String")?.text()?.replace("\r\n", "\n"))
}

/// The runs of text in `holder`.
pub(super) fn portions(holder: &Object) -> Outcome<Vec<Portion>> {
    let is_paragraph = holder.is("com.sun.star.text.Paragraph")?;
    let paragraphs: Result<Vec<_>, _> =
        if is_paragraph { Ok(vec![holder.clone()]) } else { holder.enumerate()?.collect() };
    let (mut portions, mut start) = (Vec::new(), 0);
    for paragraph in paragraphs? {
        for range in paragraph.enumerate()? {
            let range = range?;
            let text = string_of(&range)?;
            let length = text.chars().count();
            portions.push(Portion { range, text, start });
            start += length;
        }
        start += 1;
    }
    Ok(portions)
}

/// The text of one holder, with the means to make a range of any of its characters.
struct Text<'a> {
    holder: &'a Object,
    characters: Vec<char>,
    portions: Vec<Portion>,
    /// Writer's cursor moves by characters, and that of the other apps by UTF-16 units.
    counts_units: bool,
}

impl<'a> Text<'a> {
    fn of(document: &Document<'_>, holder: &'a Object) -> Outcome<Self> {
        let (characters, portions) = (string_of(holder)?.chars().collect(), portions(holder)?);
        Ok(Self { holder, characters, portions, counts_units: document.module != Module::Writer })
    }

    /// A cursor before the character at `offset`. It starts from that character's run, since a field
    /// shows many characters and is passed in one move.
    /// The end of a span stays with the character before it, so that a picture or a comment there is left out.
    fn cursor_at(&self, offset: usize, is_end: bool) -> Outcome<Object> {
        let is_before = |portion: &&Portion| {
            if is_end { portion.start < offset } else { portion.start <= offset }
        };
        let portion = self.portions.iter().rfind(is_before);
        let (range, before) =
            portion.map_or((self.holder, 0), |own| (&own.range, offset - own.start));
        let text = portion.map_or("", |own| &own.text);
        let is_at_end = before >= text.chars().count();
        let edge = range.get(if is_at_end { "End" } else { "Start" })?;
        let cursor =
            self.holder.child("Text")?.call("createTextCursorByRange", [edge])?.object()?;
        let width = |c: char| if self.counts_units { c.len_utf16() } else { 1 };
        let mut moves = if is_at_end { 0 } else { text.chars().take(before).map(width).sum() };
        while moves > 0 {
            let some = moves.min(i16::MAX as usize);
            cursor.call("goRight", [(some as i32).into(), false.into()])?;
            moves -= some;
        }
        Ok(cursor)
    }

    /// Fails if a picture, a comment or a footnote is anchored among these characters, and would go with them.
    fn check_only_text(&self, characters: Range<usize>) -> Outcome<()> {
        let is_within = |portion: &&Portion| {
            characters.contains(&portion.start)
                && (portion.start > characters.start || !portion.text.is_empty())
        };
        for portion in self.portions.iter().filter(is_within) {
            let kind = portion.range.get("TextPortionType")?.text()?;
            if matches!(&*kind, "Frame" | "Annotation" | "Footnote") {
                return refuse(
                    "a picture, a comment or a footnote is among the words that would change. Set the text on each side of it",
                );
            }
        }
        Ok(())
    }

    /// A cursor that spans exactly these characters.
    fn span(&self, characters: Range<usize>) -> Outcome<Object> {
        let wanted: String =
            self.characters.get(characters.clone()).ok_or(Error::Gone)?.iter().collect();
        let cursor = self.cursor_at(characters.start, false)?;
        cursor.call(
            "gotoRange",
            [(&self.cursor_at(characters.end, !characters.is_empty())?).into(), true.into()],
        )?;
        match string_of(&cursor)? == wanted {
            true => Ok(cursor),
            false => {
                refuse(format!("{} begins or ends inside a field", quote(&abridge(&wanted, 60))))
            }
        }
    }
}

/// The range of the given characters of `holder`, or of all its text.
pub(super) fn range_in(
    document: &Document<'_>,
    holder: &Object,
    characters: Option<Range<usize>>,
) -> Outcome<Object> {
    match characters {
        Some(characters) => Text::of(document, holder)?.span(characters),
        None => Ok(holder.clone()),
    }
}

/// The changes that turn `old` into `new`: the characters to remove, and the text for their place.
fn edits(old: &str, new: &str) -> Vec<(Range<usize>, String)> {
    let [old_words, new_words] = [old, new].map(DiffableStr::tokenize_unicode_words);
    let diff = deskhand_toolbox::diff_parts(&old_words, &new_words);
    let offset = |word: usize| old_words[..word].iter().map(|word| word.chars().count()).sum();
    let changes = diff.iter().filter(|change| change.tag() != DiffTag::Equal);
    let edit = |change: &similar::DiffOp| {
        let (from, to) = (change.old_range(), change.new_range());
        (offset(from.start)..offset(from.end), new_words[to].concat())
    };
    changes.map(edit).collect()
}

/// Replaces the given characters of `holder`, or all its text. Words that stay are not touched, and each new
/// word takes the format of the one that it replaces.
pub(super) fn replace(
    document: &Document<'_>,
    holder: &Object,
    characters: Option<Range<usize>>,
    value: &str,
) -> Outcome<()> {
    let text = Text::of(document, holder)?;
    let replaced = characters.unwrap_or(0..text.characters.len());
    let piece = |range: Range<usize>| -> Outcome<String> {
        Ok(text.characters.get(range).ok_or(Error::Gone)?.iter().collect())
    };
    let wanted = piece(0..replaced.start)? + value + &piece(replaced.end..text.characters.len())?;
    // Every range is made before the first change, so that nothing is changed if one cannot be made.
    let mut changes = Vec::new();
    for (old, new) in edits(&piece(replaced.clone())?, value) {
        let (start, end) = (replaced.start + old.start, replaced.start + old.end);
        text.check_only_text(start..end)?;
        // New text takes the format of the character before it, so the first old one is removed last.
        let first =
            text.span(start..end.min(start + 1)).ok().filter(|_| start < end && !new.is_empty());
        let first = first.map(|_| text.cursor_at(start, false)).transpose()?;
        let rest = text.span(start + usize::from(first.is_some())..end)?;
        let width =
            text.characters.get(start).filter(|_| text.counts_units).map_or(1, |c| c.len_utf16());
        changes.push((first, width as i32, rest, new));
    }
    let is_writer = document.module == Module::Writer;
    for (first, width, rest, new) in changes.into_iter().rev() {
        // Writer starts a paragraph at a carriage return, as it does at Enter.
        rest.set("String", &*if is_writer { new.replace('\n', "\r") } else { new })?;
        if let Some(first) = first {
            first.call("goRight", [width.into(), true.into()])?;
            first.set("String", "")?;
        }
    }
    // A paragraph that was split is now only one of its parts.
    let now = string_of(holder)?;
    match now == wanted
        || (is_writer
            && wanted.contains('\n')
            && string_of(&holder.child("Text")?)?.contains(&wanted))
    {
        true => Ok(()),
        false => super::fail(format!("the text is now {}", quote(&abridge(&now, 200)))),
    }
}

#[cfg(test)]
mod tests {
    use super::edits;

    #[test]
    fn only_the_words_that_differ_are_edited() {
        assert_eq!(
            edits("The fee is for teh boat.", "The fee is for the boat."),
            [(15..18, "the".into())]
        );
        assert_eq!(
            edits("今天交费，明天开船", "后天交费，明天停船"),
            [(0..1, "后".into()), (7..8, "停".into())]
        );
        assert_eq!(edits("", "New"), [(0..0, "New".into())]);
    }
}
