//! Splits a script into blocks: headings, list items, fenced code and other text.
//!
//! A script is not quite CommonMark. People write `##步骤`, `1、Save` and `1.Save`, and indent freely, and a hint may
//! hold any character. So `pulldown-cmark` parses a skeleton in which each line is reduced to its standard marker, and
//! its offsets are mapped back to the source's lines. No text is ever interpreted as inline Markdown.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use crate::pattern;

const FENCE: &str = "```";

/// A step's number. CommonMark accepts only ASCII digits, `.` or `)`, and then a space.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d{1,5}[.)、．）]"));

/// A picture at the end of a step, in the form of [`preview_link`].
static PREVIEW: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s*!\[\]\(<([^<>]+)>\)\s*$"));

/// The Markdown that shows the picture at `path` with a step.
pub(crate) fn preview_link(path: &str) -> String {
    format!("![](<{path}>)")
}

/// A line of the source, without its line ending.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'a> {
    /// The line's number, from 1.
    pub number: usize,
    /// The offset of `text` in the source.
    pub start: usize,
    pub text: &'a str,
}

/// A run of lines that belong together.
pub(super) struct Block<'a> {
    pub kind: BlockKind<'a>,
    /// All its lines, with their markers. There is at least one.
    pub lines: &'a [Line<'a>],
}

pub(super) enum BlockKind<'a> {
    Heading {
        level: usize,
        title: &'a str,
    },
    /// A list item, with the lines that directly follow it. The items of a sub-list come after their parent, and have
    /// a greater `indent`.
    Item {
        is_numbered: bool,
        indent: usize,
        /// The first line, without its marker.
        first: Line<'a>,
    },
    /// Fenced code. `content` is `None` if the closing fence is missing.
    Code {
        language: &'a str,
        content: Option<&'a [Line<'a>]>,
    },
    /// A paragraph, or blank lines.
    Text,
}

impl<'a> Line<'a> {
    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub(super) fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// The column at which its text starts, as an editor shows it.
    pub(super) fn column(&self) -> usize {
        self.text[..self.indent()].chars().fold(0, |column, c| match c {
            '\t' => column / 4 * 4 + 4,
            '\u{3000}' => column + 2,
            _ => column + 1,
        })
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Returns the line without the picture at its end, and that picture's path.
    pub(super) fn split_preview(&self) -> (Self, Option<&'a str>) {
        match PREVIEW.captures(self.text) {
            Some(found) => {
                let text = &self.text[..found.get_match().start()];
                (Self { text, ..*self }, found.get(1).map(|path| path.as_str()))
            }
            None => (*self, None),
        }
    }

    /// Returns the line that stands for this one in the skeleton, and the text after its marker.
    fn split_marker(&self) -> (&'static str, &'a str) {
        let text = self.text.trim_start();
        let hashes = text.bytes().take(6).take_while(|&byte| byte == b'#').count();
        let may_be_heading = "   ".starts_with(&self.text[..self.indent()]);
        match text.strip_prefix(['-', '*', '+']) {
            Some(rest) if rest.starts_with(char::is_whitespace) => ("- x", rest),
            _ if let Some(number) = NUMBER.find(text) => ("1. x", &text[number.end()..]),
            _ if let Some(language) = text.strip_prefix(FENCE) => (FENCE, language),
            _ if hashes > 0 && may_be_heading => (&"###### x"[6 - hashes..], &text[hashes..]),
            _ if text.is_empty() => ("", text),
            _ => ("x", text),
        }
    }
}

/// Splits `source` into lines. It may start with a byte order mark, and end its lines with CRLF.
pub(super) fn lines(source: &str) -> Vec<Line<'_>> {
    let body = source.trim_start_matches('\u{feff}');
    let mut start = source.len() - body.len();
    let lines = body.split_inclusive('\n').zip(1..).map(|(whole, number)| {
        let line = Line { number, start, text: whole.trim_end_matches(['\r', '\n']) };
        start += whole.len();
        line
    });
    lines.collect()
}

/// Groups `lines` into blocks. Each line is in exactly one.
pub(super) fn blocks<'a>(lines: &'a [Line<'a>]) -> Vec<Block<'a>> {
    let (mut skeleton, mut offsets) = (String::new(), Vec::new());
    for line in lines {
        offsets.push(skeleton.len());
        skeleton.extend([line.split_marker().0, "\n"]);
    }
    let line_at = |offset| offsets.partition_point(|&start| start < offset);
    let text = |lines: &'a [Line<'a>]| {
        (!lines.is_empty()).then_some(Block { kind: BlockKind::Text, lines })
    };
    let (mut blocks, mut done, mut is_numbered) = (Vec::new(), 0, false);
    for (event, span) in Parser::new(&skeleton).into_offset_iter() {
        let (start, end) = (line_at(span.start), line_at(span.end));
        // An event inside the last block adds nothing to it.
        let (Event::Start(tag), true) = (event, start >= done) else { continue };
        let own @ [first, ..] = &lines[start..end] else { continue };
        let rest = first.split_marker().1.trim_start();
        let kind = match tag {
            Tag::List(first_number) => {
                is_numbered = first_number.is_some();
                continue;
            }
            Tag::Item => BlockKind::Item {
                is_numbered,
                indent: first.indent(),
                first: Line { start: first.end() - rest.len(), text: rest, ..*first },
            },
            Tag::Heading { level, .. } => BlockKind::Heading { level: level as usize, title: rest },
            Tag::CodeBlock(_) => BlockKind::Code {
                language: rest.trim_end(),
                content: match own {
                    [_, content @ .., last] if last.split_marker().0 == FENCE => Some(content),
                    _ => None,
                },
            },
            _ => BlockKind::Text,
        };
        blocks.extend(text(&lines[done..start]));
        blocks.push(Block { kind, lines: own });
        done = end;
    }
    blocks.extend(text(&lines[done..]));
    blocks
}
