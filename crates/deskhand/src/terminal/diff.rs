//! Draws a unified diff compactly: with line numbers, and one unchanged line around each change.

use anstyle::Style;

use super::line::Line;
use super::{DIM, GREEN, PLAIN, RED};

/// The fewest columns that a narrow screen leaves for a line's text.
const MIN_TEXT_WIDTH: usize = 20;

/// A parsed diff.
pub struct Diff<'a>(Vec<Row<'a>>);

struct Row<'a> {
    /// The number in the old file for a removed line, and else in the new one. Text outside the hunks has none.
    number: Option<usize>,
    /// The line, with its sign.
    text: &'a str,
}

impl Row<'_> {
    fn has_sign(&self, sign: char) -> bool {
        self.number.is_some() && self.text.starts_with(sign)
    }

    fn style(&self) -> Style {
        match (self.has_sign('+'), self.has_sign('-')) {
            (true, _) => GREEN,
            (_, true) => RED,
            _ => PLAIN,
        }
    }
}

const GAP: Row<'static> = Row { number: None, text: "⋮" };

/// The first line of the old and of the new file, if `line` is a header such as `@@ -3,7 +3,8 @@`.
fn hunk_start(line: &str) -> Option<(usize, usize)> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" +")?;
    let first = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    first(old).zip(first(new))
}

impl<'a> Diff<'a> {
    pub fn parse(unified: &'a str) -> Self {
        let lines: Vec<_> = unified.lines().collect();
        let (mut rows, mut next, mut has_skipped) = (Vec::<Row<'_>>::new(), None, false);
        for (at, &text) in lines.iter().enumerate() {
            if let Some(start) = hunk_start(text) {
                (next, has_skipped) = (Some(start), true);
                continue;
            }
            let Some((old, new)) = next.as_mut().filter(|_| text.starts_with([' ', '+', '-']))
            else {
                rows.push(Row { number: None, text });
                continue;
            };
            let number = Some(if text.starts_with('-') { *old } else { *new });
            *old = old.saturating_add(usize::from(!text.starts_with('+')));
            *new = new.saturating_add(usize::from(!text.starts_with('-')));
            let around = &lines[at.saturating_sub(1)..lines.len().min(at + 2)];
            if !around.iter().any(|line| line.starts_with(['+', '-'])) {
                has_skipped = true;
                continue;
            }
            if std::mem::take(&mut has_skipped)
                && rows.last().is_some_and(|row| row.number.is_some())
            {
                rows.push(GAP);
            }
            rows.push(Row { number, text });
        }
        Self(rows)
    }

    /// `title`, and how many lines were added and removed.
    pub fn heading(&self, title: Line) -> Line {
        let count = |sign| self.0.iter().filter(|row| row.has_sign(sign)).count();
        title.with(GREEN, &format!(" +{}", count('+'))).with(RED, &format!(" -{}", count('-')))
    }

    /// The rows on a screen of `width`, each with its line break. A long line takes several.
    pub fn rows(&self, width: usize) -> impl Iterator<Item = String> {
        let digits =
            self.0.iter().filter_map(|row| row.number).max().unwrap_or(0).to_string().len();
        let room = width.saturating_sub(digits + 3).max(MIN_TEXT_WIDTH);
        self.0.iter().flat_map(move |row| {
            let mut number = row.number;
            Line::new(row.style(), row.text).cut(room).into_iter().map(move |text| {
                let number = number.take().map(|number| number.to_string()).unwrap_or_default();
                format!("  {DIM}{number:>digits$}{DIM:#} {text}\n")
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use anstream::adapter::strip_str;
    use deskhand_toolbox::Change;

    use super::*;

    #[test]
    fn only_the_lines_beside_a_change_are_shown_with_their_numbers() {
        let old: String = (1..=12).map(|number| format!("line {number}\n")).collect();
        let new =
            old.replace("line 4\n", "").replace("line 10\n", "@@ -1 +1 @@ and more than fits\n");
        let unified = Change::new("a".into(), Some(old.as_bytes()), new.as_bytes()).diff();
        let diff = Diff::parse(&unified);
        let shown = format!(
            "{}\n{}",
            diff.heading(Line::new(PLAIN, "a")),
            diff.rows(25).collect::<String>()
        );
        insta::assert_snapshot!(strip_str(&shown), @r"
        a +1 -2
           3  line 3
           4 -line 4
           4  line 5
             ⋮
           8  line 9
          10 -line 10
           9 +@@ -1 +1 @@ and mor
             e than fits
          10  line 11
        ");
    }
}
