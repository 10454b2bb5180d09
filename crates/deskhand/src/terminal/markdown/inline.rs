//! Turns the markup within one line into styles.

use anstyle::Style;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::terminal::line::Line;
use crate::terminal::{BOLD, CYAN, DIM, PLAIN};

/// An invisible character that Markdown takes for a letter.
const JOINER: &str = "\u{2060}";
const RULE_WIDTH: usize = 20;

/// A rendered line of prose.
#[derive(Default)]
pub struct Prose {
    /// What precedes the first row: the indent, and the marks of lists and quotes.
    pub first: Line,
    /// What precedes the further rows.
    pub rest: Line,
    pub text: Line,
}

impl Prose {
    pub fn parse(source: &str) -> Self {
        let indent = Line::new(PLAIN, &source[..source.len() - source.trim_start().len()]);
        let mut prose = Self { first: indent.clone(), rest: indent, text: Line::default() };
        // Each open tag has its style, and the styled text that ends it.
        let (mut open, mut number, mut is_parsed) =
            (Vec::<(Style, (Style, String))>::new(), None, false);
        let marked = with_joiners(source.trim());
        for (event, range) in
            Parser::new_ext(&marked, Options::ENABLE_STRIKETHROUGH).into_offset_iter()
        {
            let (before, own) = (&marked[..range.start], &marked[range]);
            is_parsed = true;
            let outer = open.last().map_or(PLAIN, |&(style, _)| style);
            let (style, text) = match event {
                Event::Start(Tag::Strong | Tag::Emphasis)
                    if let Some(mark) = literal_mark(before, own) =>
                {
                    open.push((outer, (outer, mark.into())));
                    (outer, mark.into())
                }
                Event::Start(tag) => {
                    match tag {
                        Tag::List(first) => number = first,
                        Tag::Item => prose.add_item(number),
                        Tag::BlockQuote(_) => prose.add_quote(),
                        _ => {}
                    }
                    open.push((style_of(&tag, outer), (DIM, destination(&tag))));
                    continue;
                }
                Event::End(_) => open.pop().unwrap_or_default().1,
                Event::Code(code) => (CYAN, code.to_string()),
                Event::Text(text) if is_after_path_separator(before, own) => {
                    (outer, format!("\\{text}"))
                }
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    (outer, text.to_string())
                }
                Event::Rule => (DIM, "─".repeat(RULE_WIDTH)),
                _ => continue,
            };
            prose.text.push(style, &text.replace(JOINER, ""));
        }
        // A link's definition parses to nothing.
        if !is_parsed {
            prose.text.push(PLAIN, source.trim());
        }
        prose
    }

    fn add_item(&mut self, number: Option<u64>) {
        let mark = number.map_or("• ".into(), |number| format!("{number}. "));
        self.first.push(PLAIN, &mark);
        self.rest.push(PLAIN, &" ".repeat(mark.chars().count()));
    }

    fn add_quote(&mut self) {
        self.first.push(DIM, "▎ ");
        self.rest.push(DIM, "▎ ");
    }
}

/// Renders a table's cell, in which `-` or `#` is text.
pub fn cell(source: &str) -> Line {
    let source = source.trim().replace("<br>", " ");
    // With a letter on both sides, `_a_` would be no emphasis.
    let start = if source.starts_with(['_', '*', '~']) && source.len() > 1 { "" } else { JOINER };
    Prose::parse(&format!("{start}{source}")).text
}

/// The mark around `span` if it is part of the text, as in `__init__.py` or `2*3*4`, which Markdown would drop.
fn literal_mark(before: &str, span: &str) -> Option<&'static str> {
    let is_word = span.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_within_word = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
    match span.as_bytes() {
        [b'_', b'_', ..] if is_word => Some("__"),
        [b'*', next, ..] if is_within_word && *next != b'*' => Some("*"),
        _ => None,
    }
}

/// Whether Markdown has taken the backslash of a path such as `C:\work\.git` for an escape.
fn is_after_path_separator(before: &str, text: &str) -> bool {
    let folder = before.strip_suffix('\\');
    text.starts_with('.')
        && folder.is_some_and(|folder| folder.ends_with(|c: char| c.is_alphabetic() || c == ':'))
}

fn style_of(tag: &Tag<'_>, outer: Style) -> Style {
    match tag {
        Tag::Heading { .. } => BOLD.underline(),
        Tag::Strong => outer.bold(),
        Tag::Emphasis | Tag::BlockQuote(_) => outer.italic(),
        Tag::Strikethrough => outer.strikethrough(),
        Tag::Link { .. } | Tag::Image { .. } => outer.underline(),
        _ => outer,
    }
}

/// What follows the text of a link.
fn destination(tag: &Tag<'_>) -> String {
    match tag {
        Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => String::new(),
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => format!(" ({dest_url})"),
        _ => String::new(),
    }
}

/// Puts a [`JOINER`] on both sides of each `**` in Chinese text. Markdown wants a space between punctuation and the
/// next word, so it would leave the stars of `**注意：**先保存` as they are.
fn with_joiners(source: &str) -> String {
    let mut pieces = source.split("**");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |before, after| {
        let is_text = |c: &char| !c.is_whitespace() && *c != '*';
        let sides =
            before.chars().next_back().filter(is_text).zip(after.chars().next().filter(is_text));
        let joiner =
            if sides.is_some_and(|(a, b)| !a.is_ascii() || !b.is_ascii()) { JOINER } else { "" };
        before + joiner + "**" + joiner + after
    })
}
