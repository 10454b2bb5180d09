//! `edit`: exact replacements in a file, all or none.

use bstr::ByteSlice;
use deskhand_toolbox::{
    Call, Code, EffectKind, Output, Reading, Tool, ToolError, ToolKind, abridge, digest, effect,
    files,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::text_file::{encode_like, rewritable};
use crate::{near_miss, powershell};

pub(crate) struct Edit;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    path: String,
    edits: Vec<Replacement>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Replacement {
    old: String,
    new: String,
    all: Option<bool>,
}

impl Tool for Edit {
    type Args = Args;
    const NAME: &str = "edit";
    const KIND: ToolKind = ToolKind::Edit;
    const DESCRIPTION: &str = "Replace text in a file. Each `old` must occur exactly once, unless `all`. Edits apply in order, all or none.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Read, EffectKind::Write];

    fn summary(args: &Args) -> String {
        args.path.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        // A failed match quotes the file, so an edit needs permission to read too.
        let asked = call.workspace().resolve(&args.path)?;
        // A near miss is taken for the file only if that is what `read` gave for it.
        let meant = near_miss::same_name(&asked, call.rules());
        let path = meant.filter(|meant| call.reading_of(meant).is_some()).unwrap_or(asked);
        let read = call.permit(effect::Read { path }).await?;
        let (path, shown) = (read.path.clone(), call.workspace().show(&read.path));
        let Some(old) = files::current(&path)? else {
            return Err(near_miss::not_found(&read, "`write` creates a file.", call).await);
        };
        let reading = call.reading_of(&path);
        let is_stale = reading.is_some_and(|reading| reading.digest != digest(&old));
        let text = rewritable(
            &old,
            reading.filter(|_| !is_stale).map(|reading| reading.encoding),
            &shown,
        )?;
        let mut new = text.content.as_bytes().to_vec();
        let mut places = 0;
        for (index, edit) in args.edits.iter().enumerate() {
            places += edit.apply(&mut new).map_err(|(code, why)| {
                ToolError::new(code, format!("{shown} is unchanged. In edit {}, {why}", index + 1))
            })?;
        }
        let mut new = encode_like(&text, &new.to_str_lossy(), &shown)?;
        if cfg!(windows) {
            powershell::mark_script(&path, &old, &mut new);
        }
        if new == old {
            return Err(ToolError::new(
                Code::InvalidArgs,
                format!("These edits leave {shown} as it is."),
            ));
        }
        let reading = reading.map(|reading| Reading { digest: digest(&new), ..reading });
        call.commit(&call.permit(effect::Write { path, old: Some(old), new }).await?)?;
        let done = match args.edits.iter().any(|edit| edit.all == Some(true)) {
            true if places == 1 => format!("Edited {shown} in 1 place."),
            true => format!("Edited {shown} in {places} places."),
            false => format!("Edited {shown}."),
        };
        if is_stale {
            return Ok(
                format!("{done} It had changed since you read it; those changes are kept.").into()
            );
        }
        // An edit may shift the later lines, so a partial read of the file has to start again from line 1.
        if let Some(reading) = reading {
            call.note_reading(
                &read.path,
                Reading { unread_from: reading.unread_from.and(Some(1)), ..reading },
            );
        }
        Ok(done.into())
    }
}

impl Replacement {
    /// Returns the number of matches that were replaced.
    fn apply(&self, content: &mut Vec<u8>) -> Result<usize, (Code, String)> {
        if self.old.is_empty() {
            return Err((Code::InvalidArgs, "`old` is empty. Give the text to replace.".into()));
        }
        // `read` shows every line ending as \n, so the model writes line endings that way.
        let (plain, endings) = without_carriage_returns(content);
        let old = self.old.replace("\r\n", "\n");
        let starts: Vec<_> = match self.all {
            Some(true) => plain.find_iter(&old).collect(),
            _ => occurrences(&plain, old.as_bytes()).take(2).collect(),
        };
        if starts.is_empty() {
            return Err((Code::NotFound, no_match_message(&plain, &old)));
        }
        if starts.len() > 1 && self.all != Some(true) {
            return Err((Code::AmbiguousTarget, ambiguous_match_message(&plain, &old)));
        }
        if starts.len().saturating_mul(self.new.len()) as u64 > files::MAX_FILE_BYTES {
            let limit = files::MAX_FILE_BYTES >> 20;
            return Err((Code::InvalidArgs, format!("the new text would be over {limit} MiB.")));
        }
        let in_file = |at: usize| at + endings.partition_point(|&newline| newline < at);
        let with_lf = self.new.replace("\r\n", "\n");
        let with_crlf = with_lf.replace('\n', "\r\n");
        let newlines: Vec<_> = plain.find_iter("\n").collect();
        let (mut edited, mut done) = (Vec::with_capacity(content.len()), 0);
        for &start in &starts {
            // Inserted lines get the same line ending as the line that they are inserted into.
            let line_end = newlines.get(newlines.partition_point(|&newline| newline < start));
            let is_crlf =
                line_end.or(newlines.last()).is_some_and(|end| endings.binary_search(end).is_ok());
            edited.extend(&content[done..in_file(start)]);
            edited.extend(if is_crlf { &with_crlf } else { &with_lf }.as_bytes());
            done = in_file(start + old.len());
        }
        edited.extend(&content[done..]);
        *content = edited;
        Ok(starts.len())
    }
}

/// Returns `content` with each CRLF replaced by LF, and the offsets of those LFs in the result.
fn without_carriage_returns(content: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let endings = content.find_iter("\r\n").enumerate().map(|(before, at)| at - before);
    (content.replace("\r\n", "\n"), endings.collect())
}

/// Returns each offset at which `old` starts. Overlapping matches count: `aa` is ambiguous in `aaa`.
fn occurrences<'a>(content: &'a [u8], old: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    std::iter::successors(content.find(old), move |&at| Some(at + 1 + content[at + 1..].find(old)?))
}

fn ambiguous_match_message(content: &[u8], old: &str) -> String {
    let line = |at: usize| (content[..at].find_iter("\n").count() + 1).to_string();
    let lines: Vec<_> = occurrences(content, old.as_bytes()).take(8).map(line).collect();
    let count = content.find_iter(old).count().max(lines.len());
    format!(
        "`old` occurs {count} times (lines {}). Add nearby text to make it unique, or set `all`.",
        lines.join(", ")
    )
}

fn no_match_message(content: &[u8], old: &str) -> String {
    let is_numbered =
        |line: &str| line.split_once('\t').is_some_and(|(start, _)| start.parse::<usize>().is_ok());
    if old.lines().all(is_numbered) {
        return "`old` occurs 0 times. Leave out the line numbers, and the tab after each.".into();
    }
    // The first line that is not in the file is the one that the model got wrong.
    let wrong = old.lines().find(|line| !content.contains_str(line)).or(old.lines().next());
    let wrong = abridge(wrong.unwrap_or_default().trim(), 200);
    let lines = content
        .lines()
        .enumerate()
        .map(|(index, line)| (index + 1, abridge(&line.to_str_lossy(), 200)));
    let scored = lines.map(|(number, line)| (strsim::sorensen_dice(&wrong, &line), number, line));
    let nearest = scored.filter(|(score, ..)| *score > 0.4).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = nearest.map(|(_, number, _)| {
        let around = content.lines().take(number + 2).skip(number.saturating_sub(3));
        let around: String =
            around.map(|line| format!("\n{}", abridge(&line.to_str_lossy(), 200))).collect();
        format!(" The nearest is line {number}, here with those around it:{around}")
    });
    let hint =
        hint.unwrap_or_else(|| " Nothing in the file is like it, so `read` the file first.".into());
    format!("`old` occurs 0 times. Copy it from the file exactly, spaces included.{hint}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(content: &[u8], old: &str, new: &str) -> Result<Vec<u8>, String> {
        let mut content = content.to_vec();
        Replacement { old: old.into(), new: new.into(), all: None }
            .apply(&mut content)
            .map_err(|(_, why)| why)?;
        Ok(content)
    }

    #[test]
    fn bytes_outside_the_edit_survive() {
        assert_eq!(
            edited(b"\xef\xbb\xbfa\r\nb\r\nc\r\n", "a\nb", "1\n2\n3").unwrap(),
            b"\xef\xbb\xbf1\r\n2\r\n3\r\nc\r\n"
        );
        assert_eq!(edited(b"a\r\nb\nc\r\nd", "b\n", "1\n2\n").unwrap(), b"a\r\n1\n2\nc\r\nd");
        assert_eq!(edited(b"a\r\nb\r\n", "\nb", "").unwrap(), b"a\r\n");
    }

    #[test]
    fn every_match_is_replaced_once_with_the_ending_of_its_line() {
        let mut content = b"aaa\r\nb aa\naa".to_vec();
        let edit = Replacement { old: "aa".into(), new: "aa\naa".into(), all: Some(true) };
        assert_eq!(edit.apply(&mut content), Ok(3));
        assert_eq!(content, b"aa\r\naaa\r\nb aa\naa\naa\naa");
    }

    #[test]
    fn anything_but_one_match_is_refused() {
        assert!(edited(b"}\n}\n}", "}", "").unwrap_err().contains("3 times (lines 1, 2, 3)"));
        assert!(edited(b"aaa", "aa", "").unwrap_err().contains("2 times"));
        assert!(
            edited(b"a\n\ttimeout = 30\n", "timeout=30", "")
                .unwrap_err()
                .ends_with("line 2, here with those around it:\na\n\ttimeout = 30")
        );
    }
}
