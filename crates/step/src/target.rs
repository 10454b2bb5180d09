//! Targets: the ways to point at something on the screen.

use std::fmt;
use std::str::FromStr;

use strum::VariantNames;

use crate::{Name, Role, SyntaxError, nearest};

const MAX_BYTES: usize = 4096;

/// The element or point that a step acts on.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    /// An element.
    Element(Query),
    /// A position on the screen.
    Point(Coordinate),
}

/// Selectors joined by `>`, each looked for inside the one before. Never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query(Vec<Selector>);

/// Conditions on one element. All that are given must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selector {
    /// `button`
    pub role: Option<Role>,
    /// `"Save"`
    pub name: Option<Name>,
    /// `#save_button`, the toolkit's id.
    pub id: Option<String>,
    /// `image=save.png`, a picture's file. Only a count can go with it.
    pub image: Option<String>,
    /// `e9`
    pub reference: Option<Ref>,
    /// `@2`, counted from 1 in outline order.
    pub nth: Option<usize>,
    /// The 6 of `@2/6`: how many matches there must be for `nth` to hold.
    pub total: Option<usize>,
}

/// An element's short id, such as `e9`. An id is never reused for another element.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ref(pub u64);

/// A position, in the coordinate space that it was given in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Coordinate {
    /// Screen pixels.
    Screen(i32, i32),
    /// Percentages of the window's width and height.
    Percent(f64, f64),
    /// Pixels of the last screenshot, which may be cropped and shrunk.
    Picture(u32, u32),
}

impl Query {
    /// The selectors, outermost first.
    pub fn selectors(&self) -> &[Selector] {
        &self.0
    }

    /// The selectors, for editing.
    pub fn selectors_mut(&mut self) -> &mut [Selector] {
        &mut self.0
    }

    /// The files of the pictures that it searches for, for editing.
    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().filter_map(|selector| selector.image.as_mut())
    }

    /// The selector of the element itself.
    pub fn innermost(&self) -> &Selector {
        &self.0[self.0.len() - 1]
    }

    /// The query without its last selector, which finds the element's container.
    pub fn outer(&self) -> Option<Self> {
        Some(Self(self.0[..self.0.len() - 1].to_vec())).filter(|outer| !outer.0.is_empty())
    }

    /// Appends `inner`, which is looked for inside this query's match.
    pub fn then(mut self, inner: Selector) -> Self {
        self.0.push(inner);
        self
    }
}

impl From<Selector> for Query {
    fn from(selector: Selector) -> Self {
        Self(vec![selector])
    }
}

impl FromStr for Target {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let point = match text.trim().split_once('=') {
            Some(("coord", pair)) => {
                parse_pair(pair, "").map(|(x, y)| Coordinate::Screen(x, y)).or_else(|| {
                    let shares = parse_pair(pair, "%");
                    let (x, y) = shares.filter(|&(x, y)| {
                        [x, y].iter().all(|share| (0.0..=100.0).contains(share))
                    })?;
                    Some(Coordinate::Percent(x, y))
                })
            }
            Some(("pixel", pair)) => parse_pair(pair, "").map(|(x, y)| Coordinate::Picture(x, y)),
            _ => return text.parse().map(Self::Element),
        };
        point.map(Self::Point).ok_or_else(|| {
            SyntaxError::new(format!(
                "`{text}` is no point; write coord=320,480, coord=45%,62% or pixel=80,40"
            ))
        })
    }
}

fn parse_pair<T: FromStr>(pair: &str, unit: &str) -> Option<(T, T)> {
    let (x, y) = pair.split_once([',', '，'])?;
    let number = |text: &str| text.trim().strip_suffix(unit)?.parse().ok();
    number(x).zip(number(y))
}

impl FromStr for Query {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        if text.len() > MAX_BYTES {
            return Err(SyntaxError::new(format!(
                "a target holds at most {MAX_BYTES} bytes; shorten a long name with *"
            )));
        }
        if let Some(file) = text.trim().strip_prefix("image=") {
            let (file, nth) = split_nth(file.trim());
            return match file {
                "" => Err(SyntaxError::new("image= needs a picture's file, as in image=save.png")),
                _ => Ok(Selector { image: Some(file.into()), nth, ..Selector::default() }.into()),
            };
        }
        split_path(text).into_iter().map(parse_selector).collect::<Result<_, _>>().map(Self)
    }
}

/// Splits at each `>` that follows a space or a quote and is itself outside quotes. A `>` with no selector after
/// it ends a bare name, as in `Next >`.
fn split_path(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let (mut start, mut quoted, mut escaped, mut previous) = (0, false, false, '\0');
    for (index, c) in text.char_indices() {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = quoted,
            '"' => quoted = !quoted,
            '>' if !quoted
                && matches!(previous, ' ' | '"')
                && !ends_name(&text[start..index], &text[index..]) =>
            {
                parts.push(text[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
        previous = c;
    }
    parts.push(text[start..].trim());
    parts
}

/// Whether the `>` that opens `rest` belongs to the name `before` it.
fn ends_name(before: &str, rest: &str) -> bool {
    let after = split_nth(rest).0.trim_start_matches('>');
    !before.contains('"') && after.trim().is_empty()
}

fn parse_selector(text: &str) -> Result<Selector, SyntaxError> {
    if text.is_empty() {
        return Err(SyntaxError::new("a target is empty; write e9, button \"Save\" or Save"));
    }
    let (word, after) = text.split_at(text.find([' ', '"']).unwrap_or(text.len()));
    let mut selector = Selector { role: word.parse().ok(), ..Selector::default() };
    let mut rest = if selector.role.is_some() { after.trim_start() } else { text };
    if rest.starts_with('"') {
        let (name, after) = Name::parse_quoted(rest)?;
        (selector.name, rest) = (Some(name), after);
    } else if selector.role.is_none()
        && word.bytes().all(|byte| byte.is_ascii_lowercase())
        && after.trim_start().starts_with('"')
    {
        let roles = nearest(word, Role::VARIANTS, |role| role, 3);
        let roles = roles.into_iter().copied().collect::<Vec<_>>().join(", ");
        return Err(SyntaxError::new(format!("`{word}` is no role; the nearest are {roles}")));
    }
    let is_only_text = |selector: &Selector| {
        *selector == Selector { role: Some(Role::Text), nth: selector.nth, ..Selector::default() }
    };
    match selector.read_qualifiers(rest) {
        // A stretch of text is found by its words. Without any, `text` is a name.
        Ok(()) if is_only_text(&selector) => Ok(bare_name(text)),
        Ok(()) => Ok(selector),
        Err(word) if selector.name.is_some() => Err(SyntaxError::new(format!(
            "`{word}` cannot follow the name in {text}; only #id, a ref or @N can"
        ))),
        Err(_) => Ok(bare_name(text)),
    }
}

impl Selector {
    /// Reads `#id e9 @2`, or returns the first word that is none of these.
    fn read_qualifiers<'a>(&mut self, text: &'a str) -> Result<(), &'a str> {
        for word in text.split_whitespace() {
            let described = self.role.is_some() || self.name.is_some();
            if let Some(nth) = parse_nth(word).filter(|_| *self != Self::default()) {
                self.nth = Some(nth);
            } else if let Some((nth, total)) = parse_nth_of(word).filter(|_| described) {
                (self.nth, self.total) = (Some(nth), Some(total));
            } else if described && self.reference.is_some() {
                // An outline line goes on with the value and states, which select nothing.
                break;
            } else if let Some(id) = parse_id(word) {
                self.id = Some(id.into());
            } else {
                self.reference = Some(word.parse().map_err(|_| word)?);
            }
        }
        Ok(())
    }
}

/// A quote in an id would hide the `>` after it, once the target is printed.
fn parse_id(word: &str) -> Option<&str> {
    word.strip_prefix('#').filter(|id| !id.is_empty() && !id.contains('"'))
}

fn parse_nth(word: &str) -> Option<usize> {
    word.strip_prefix('@')?.parse().ok().filter(|&nth| nth > 0)
}

fn parse_nth_of(word: &str) -> Option<(usize, usize)> {
    let (nth, total) = word.split_once('/')?;
    parse_nth(nth).zip(total.parse().ok()).filter(|(nth, total)| nth <= total)
}

/// `text` without a closing `@N`, and that count.
fn split_nth(text: &str) -> (&str, Option<usize>) {
    let counted = text.rsplit_once(' ').and_then(|(name, last)| Some((name, parse_nth(last)?)));
    counted.map_or((text, None), |(name, nth)| (name.trim_end(), Some(nth)))
}

fn bare_name(text: &str) -> Selector {
    let (name, nth) = split_nth(text);
    Selector { name: Some(Name::pattern(name)), nth, ..Selector::default() }
}

impl FromStr for Ref {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let digits = text.strip_prefix('e').filter(|rest| !rest.starts_with('+'));
        let number = digits.and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| SyntaxError::new(format!("`{text}` is no ref such as e9")))
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            self.role.map(|role| role.to_string()),
            self.name.as_ref().map(Name::to_string),
            self.id.as_ref().map(|id| format!("#{id}")),
            self.image.as_ref().map(|file| format!("image={file}")),
            self.reference.map(|reference| reference.to_string()),
            self.nth.map(|nth| match self.total {
                Some(total) => format!("@{nth}/{total}"),
                None => format!("@{nth}"),
            }),
        ];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Selector::to_string).collect::<Vec<_>>().join(" > "))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Element(query) => query.fmt(f),
            Self::Point(Coordinate::Screen(x, y)) => write!(f, "coord={x},{y}"),
            Self::Point(Coordinate::Percent(x, y)) => write!(f, "coord={x}%,{y}%"),
            Self::Point(Coordinate::Picture(x, y)) => write!(f, "pixel={x},{y}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_form_has_one_spelling() {
        for (typed, printed) in [
            ("e9", "e9"),
            ("textfield", "textfield"),
            ("Textfield", "\"Textfield\""),
            ("\"link\"", "\"link\""),
            ("link to page", "\"link to page\""),
            ("e2 engine", "\"e2 engine\""),
            ("保存 @2", "\"保存\" @2"),
            ("Next>", "\"Next>\""),
            ("Next >", "\"Next >\""),
            ("Setup > Skip >> @2", "\"Setup\" > \"Skip >>\" @2"),
            ("text", "\"text\""),
            ("e9 > text \"fee\" @2", "e9 > text \"fee\" @2"),
            ("File > Save As", "\"File\" > \"Save As\""),
            ("menu\"File\">menuitem \"a > b\"", "menu \"File\" > menuitem \"a > b\""),
            ("button \"Delete\" @2", "button \"Delete\" @2"),
            ("#save_button", "#save_button"),
            ("#6\"", r##""#6\"""##),
            ("  menu \"File\" e1 (19 items)", "menu \"File\" e1"),
            ("textfield e16 = \"a > b\" focused", "textfield e16"),
            (r#""2\*3 \u4e2d*""#, r#""2\*3 中*""#),
            ("image= my icons/a > b.png @2", "image=my icons/a > b.png @2"),
            ("coord= -5, 20", "coord=-5,20"),
            ("coord=45%,62.5%", "coord=45%,62.5%"),
        ] {
            assert_eq!(typed.parse::<Target>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn errors_say_how_to_write_it() {
        for (typed, hint) in [
            ("buton \"Save\"", "nearest are button"),
            ("button \"Save", "closing quote"),
            ("button \"Save\" now", "`now` cannot follow"),
            ("menu \"File\" > ", "empty"),
            ("coord=5%,7", "coord=45%,62%"),
            (r#""C:\dir""#, "bad escape"),
        ] {
            let error = typed.parse::<Target>().unwrap_err().to_string();
            assert!(error.contains(hint), "{typed}: {error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_survives_printing(names in prop::collection::vec(".{0,8}|[\"\\\\*> @e1]{0,8}", 1..4)) {
            let selector = |name| Selector { name: Some(Name::literal(name)), ..Selector::default() };
            let query = Query(names.into_iter().map(selector).collect());
            prop_assert_eq!(query.to_string().parse(), Ok(query));
        }

        #[test]
        fn what_parses_prints_to_the_same(text in "(image=|button|e1|@2|#id| > |\"a\"|\"|\\\\|\\*| |保){0,7}") {
            if let Ok(target) = text.parse::<Target>() {
                prop_assert_eq!(target.to_string().parse(), Ok(target));
            }
        }
    }
}
