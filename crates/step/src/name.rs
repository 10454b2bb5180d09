//! Element names in targets, and how closely they match.

use std::fmt;

use crate::SyntaxError;

/// The name in a target: literal pieces with a wildcard between each two.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pieces: Vec<String>,
}

/// How well a name matched. Only the best kind of match counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// The name matched through a `*`.
    Wildcard,
    /// The names are equal after [`normalise`].
    Normalised,
    /// The names are identical.
    Exact,
}

impl Name {
    /// A name in which `*` is an ordinary character.
    pub fn literal(text: impl Into<String>) -> Self {
        Self { pieces: vec![text.into()] }
    }

    /// A name in which every `*` is a wildcard.
    pub fn pattern(text: &str) -> Self {
        Self { pieces: text.split('*').map(String::from).collect() }
    }

    /// Reads the quoted name that opens `text`, and returns it with what follows.
    pub(crate) fn parse_quoted(text: &str) -> Result<(Self, &str), SyntaxError> {
        let mut pieces = Vec::new();
        let mut json = String::new();
        let mut chars = text.char_indices().skip(1);
        while let Some((index, c)) = chars.next() {
            match c {
                '\\' => match chars.next() {
                    Some((_, '*')) => json.push('*'),
                    Some((_, escaped)) => json.extend(['\\', escaped]),
                    None => break,
                },
                '*' | '"' => {
                    pieces.push(serde_json::from_str(&format!("\"{json}\"")).map_err(|_| {
                        SyntaxError::new(format!("{text} has a bad escape; write \\\\ for \\"))
                    })?);
                    json.clear();
                    if c == '"' {
                        return Ok((Self { pieces }, &text[index + 1..]));
                    }
                }
                _ => json.push(c),
            }
        }
        Err(SyntaxError::new(format!("{text} lacks its closing quote")))
    }

    /// The literal pieces between the wildcards. A `*` written into a piece stays literal.
    pub fn pieces_mut(&mut self) -> &mut [String] {
        &mut self.pieces
    }

    /// The name as typed, without quotes or escapes.
    pub fn text(&self) -> String {
        self.pieces.join("*")
    }

    /// How well `candidate` matches, if at all.
    pub fn closeness(&self, candidate: &str) -> Option<Closeness> {
        let text = self.text();
        if text == candidate {
            return Some(Closeness::Exact);
        }
        let normal = normalise(candidate);
        // A name such as "..." normalises to nothing, and must not match every unnamed element. A form marks a required
        // field with a star before or after its label.
        let unmarked = || normalise(normal.trim_matches(['*', '＊']));
        if !normal.is_empty()
            && [normal.clone(), unmarked()].contains(&normalise(&text))
            && !text.is_empty()
        {
            return Some(Closeness::Normalised);
        }
        (self.matches_wildcards(&normal) || self.matches_wildcards(&candidate.to_lowercase()))
            .then_some(Closeness::Wildcard)
    }

    fn matches_wildcards(&self, candidate: &str) -> bool {
        let [first, middle @ .., last] = self.pieces.as_slice() else { return false };
        let after_first = candidate.strip_prefix(&first.to_lowercase());
        let rest = middle.iter().fold(after_first, |rest, piece| {
            rest?.split_once(&piece.to_lowercase()).map(|(_, after)| after)
        });
        rest.is_some_and(|rest| rest.ends_with(&last.to_lowercase()))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escape = |piece: &String| {
            let quoted = quote(piece);
            quoted[1..quoted.len() - 1].replace('*', "\\*")
        };
        write!(f, "\"{}\"", self.pieces.iter().map(escape).collect::<Vec<_>>().join("*"))
    }
}

/// `text` as a JSON string, which keeps it on one line.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `name` in lower case, without outer spaces or a closing `...` or `:`.
///
/// Chinese interfaces put a menu's access key after its name, as in `文件(F)`. That is removed too.
pub fn normalise(name: &str) -> String {
    let name = name.trim();
    let name =
        ["...", "…", ":", "："].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let name = without_access_key(name.trim_end());
    // Chinese interfaces also spread a short label out, as in `删 除`.
    let is_han = |c: char| ('\u{3400}'..='\u{9fff}').contains(&c);
    match name.chars().all(|c| is_han(c) || c.is_whitespace()) {
        true => name.split_whitespace().collect(),
        false => name.to_lowercase(),
    }
}

/// `name` without the access key that a Chinese interface puts after it.
pub fn without_access_key(name: &str) -> &str {
    match name.as_bytes() {
        [.., before, b'(', key, b')'] if !before.is_ascii() && key.is_ascii_alphanumeric() => {
            &name[..name.len() - 3]
        }
        _ => name,
    }
}

/// The `count` candidates whose names are most like `wanted`, the closest first.
pub fn nearest<T>(
    wanted: &str,
    candidates: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
    count: usize,
) -> Vec<T> {
    // Edit distance is quadratic, and no name that someone mistypes is longer than this.
    let short = |text: &str| normalise(text).chars().take(80).collect::<String>();
    let wanted = short(wanted);
    let mut scored: Vec<(f64, T)> = candidates
        .into_iter()
        .map(|candidate| {
            let name = short(name(&candidate));
            let overlaps = name.len() > 2 && (name.contains(&wanted) || wanted.contains(&name));
            let likeness = strsim::normalized_damerau_levenshtein(&wanted, &name);
            (if overlaps { likeness.midpoint(1.0) } else { likeness }, candidate)
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, candidate)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closeness_has_three_grades() {
        let grade = |name, candidate| Name::pattern(name).closeness(candidate);
        assert_eq!(grade("*Untitled", "*Untitled"), Some(Closeness::Exact));
        assert_eq!(grade("save as", " Save As...  "), Some(Closeness::Normalised));
        assert_eq!(grade("另存为", "另存为(A)…"), Some(Closeness::Normalised));
        assert_eq!(grade("s*e *s", "Save As…"), Some(Closeness::Wildcard));
        assert_eq!(grade("查询", "查 询"), Some(Closeness::Normalised));
        assert_eq!(grade("Name", "Name: *"), Some(Closeness::Normalised));
        assert_eq!(grade("姓名", "* 姓名"), Some(Closeness::Normalised));
        assert_eq!(grade("ab*ba", "aba"), None);
        assert_eq!(grade("Save", "Save As"), None);
        assert_eq!(grade("f", "f(x)"), None);
        assert_eq!(grade("...", ""), None);
        assert_eq!(Name::literal("a*").closeness("ab"), None);
    }
}
