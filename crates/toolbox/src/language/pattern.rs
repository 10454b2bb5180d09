//! Finds where a line holds a message such as `{field} holds {value}.`, and what stands for its arguments there.

use std::ops::Range;

/// A message with fewer bytes of its own may be a part of any sentence, so it counts only at the start of a clause.
const DISTINCT_BYTES: usize = 12;
/// The arguments of these names are numbers, or lists of them.
const NUMBERS: [&str; 4] = ["count", "number", "numbers", "row"];

/// A line of text that is searched for messages.
pub(super) struct Line<'a> {
    pub text: &'a str,
    /// Whether each byte is within quotes.
    is_quoted: Vec<bool>,
}

impl<'a> Line<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (mut is_quoted, mut open) = (vec![false; text.len() + 1], None);
        let mut chars = text.char_indices();
        while let Some((at, c)) = chars.next() {
            match (open, c) {
                (None, '"' | '`') => open = Some((at + 1, c)),
                (None, '“') => open = Some((at + c.len_utf8(), '”')),
                (Some((_, '"')), '\\') => _ = chars.next(),
                (Some((start, closing)), _) if c == closing => {
                    is_quoted[start..at].fill(true);
                    open = None;
                }
                _ => {}
            }
        }
        Self { text, is_quoted }
    }

    /// Whether a clause starts at `at`, which also holds for each column of a table.
    fn starts_clause(&self, at: usize, within: &Range<usize>) -> bool {
        let before = &self.text[within.start..at];
        let follows_a_sign =
            [". ", "? ", ": ", "; ", "  ", "(", "["].iter().any(|sign| before.ends_with(sign));
        !self.is_quoted[at]
            && !self.text[at..].starts_with(' ')
            && (before.trim().is_empty() || follows_a_sign || before.ends_with('：'))
    }

    /// Whether a clause ends at `at`, with one of `signs`.
    fn ends_clause(&self, at: usize, within: &Range<usize>, signs: &str) -> bool {
        let mut after = self.text[at..within.end].chars();
        match (after.next(), after.next()) {
            (None, _) => true,
            _ if self.is_quoted[at] => false,
            (Some('。' | '）'), _) => true,
            (Some(sign), next) => signs.contains(sign) && !next.is_some_and(char::is_alphanumeric),
        }
    }
}

/// A message of a catalogue.
pub(super) struct Pattern {
    /// The texts before, between and after its arguments.
    pieces: Vec<String>,
    /// Whether each piece starts within the message's own quotes.
    is_quoted: Vec<bool>,
    /// The names of its arguments. Where two stand side by side, only the first is here, and takes both their texts.
    pub arguments: Vec<String>,
    /// The other ones.
    pub empty_arguments: Vec<String>,
}

/// A place where a line holds a message.
pub(super) struct Match {
    pub span: Range<usize>,
    pub arguments: Vec<Range<usize>>,
}

impl Pattern {
    /// Reads a message, in which `{{` and `}}` stand for braces.
    pub(super) fn new(message: &str) -> Self {
        let (mut pieces, mut piece) = (Vec::new(), String::new());
        let (mut arguments, mut empty_arguments) = (Vec::new(), Vec::new());
        let mut chars = message.chars().peekable();
        while let Some(c) = chars.next() {
            let is_doubled = "{}".contains(c) && chars.next_if_eq(&c).is_some();
            if c != '{' || is_doubled {
                piece.push(c);
                continue;
            }
            let name: String = chars.by_ref().take_while(|&c| c != '}').collect();
            if piece.is_empty() && !arguments.is_empty() {
                empty_arguments.push(name);
            } else {
                pieces.push(std::mem::take(&mut piece));
                arguments.push(name);
            }
        }
        pieces.push(piece);
        let joined = pieces.concat();
        let (own, mut at) = (Line::new(&joined), 0);
        let is_quoted = pieces.iter().map(|piece| {
            at += piece.len();
            own.is_quoted[at - piece.len()]
        });
        Self { is_quoted: is_quoted.collect(), pieces, arguments, empty_arguments }
    }

    /// How many bytes of a line a match explains, apart from those of its arguments.
    pub(super) fn len(&self) -> usize {
        self.pieces.iter().map(String::len).sum()
    }

    /// A quick test that most lines fail.
    pub(super) fn may_be_in(&self, text: &str) -> bool {
        self.pieces.iter().all(|piece| text.contains(piece.as_str()))
    }

    /// Every way in which the span `within` of `line` holds the message. Each place that is tried uses up one of `steps`.
    pub(super) fn matches(
        &self,
        line: &Line<'_>,
        within: &Range<usize>,
        steps: &mut usize,
    ) -> Vec<Match> {
        let starts = places(line, within.start, within).filter(|&at| {
            self.is_piece_at(0, line, at, within) && self.may_start(line, at, within)
        });
        let mut partial: Vec<_> = starts
            .map(|at| Match { span: at..at + self.pieces[0].len(), arguments: Vec::new() })
            .collect();
        for (name, next) in self.arguments.iter().zip(1..) {
            let mut longer = Vec::new();
            for Match { span, arguments } in partial {
                let ends = places(line, span.end, within).filter(|&at| {
                    self.is_piece_at(next, line, at, within) && fits(name, &line.text[span.end..at])
                });
                for at in ends {
                    let Some(left) = steps.checked_sub(1) else { return Vec::new() };
                    *steps = left;
                    let arguments = arguments.iter().cloned().chain(Some(span.end..at)).collect();
                    longer
                        .push(Match { span: span.start..at + self.pieces[next].len(), arguments });
                }
            }
            partial = longer;
        }
        partial.retain(|found| self.may_end(line, found.span.end, within));
        partial
    }

    fn is_piece_at(&self, index: usize, line: &Line<'_>, at: usize, within: &Range<usize>) -> bool {
        match self.pieces[index].as_str() {
            // An argument at the end runs to the end of a sentence.
            "" if index > 0 => line.ends_clause(at, within, ".;)]"),
            piece => {
                line.text[at..within.end].starts_with(piece)
                    && (!line.is_quoted[at] || self.is_quoted[index])
            }
        }
    }

    fn may_start(&self, line: &Line<'_>, at: usize, within: &Range<usize>) -> bool {
        let is_in_word = line.text[within.start..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        match self.pieces[0].chars().next() {
            Some(',' | ';') => true,
            Some(_) if self.len() >= DISTINCT_BYTES => !is_in_word,
            _ => line.starts_clause(at, within),
        }
    }

    fn may_end(&self, line: &Line<'_>, at: usize, within: &Range<usize>) -> bool {
        let after = &line.text[at..within.end];
        match self.pieces.last().and_then(|piece| piece.chars().next_back()) {
            Some(last) if last.is_alphanumeric() => {
                line.ends_clause(at, within, ".,:;)]")
                    || after.starts_with(" (")
                    || after.starts_with(" [")
            }
            _ => !after.starts_with(char::is_alphanumeric),
        }
    }
}

/// The places between the characters of `line`, from `start` to the end of `within`.
fn places(line: &Line<'_>, start: usize, within: &Range<usize>) -> impl Iterator<Item = usize> {
    (start..=within.end).filter(move |&at| line.text.is_char_boundary(at))
}

/// Whether `text` can be the argument `name`.
fn fits(name: &str, text: &str) -> bool {
    !NUMBERS.contains(&name)
        || (text.ends_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || ", ".contains(c)))
}
