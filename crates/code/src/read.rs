//! `read`: a page of a text file, or a picture.

use std::io::{self, BufRead, BufReader, Read as _};

use deskhand_toolbox::text::encoding_named;
use deskhand_toolbox::{
    Call, Code, EffectKind, Output, Permit, Reading, Tool, ToolError, ToolKind, digest, effect,
    files,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::text_file::TextFile;
use crate::{Client, near_miss};

/// The room that a page leaves for the note that gives the next offset.
const NOTE_BYTES: usize = 300;

/// Whether `read` shows this file as a picture.
pub fn is_picture(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|own| {
        ["png", "jpg", "jpeg", "gif", "webp"].iter().any(|kind| own.eq_ignore_ascii_case(kind))
    })
}

pub(crate) struct Read(pub Client);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    path: String,
    /// First line, from 1
    offset: Option<usize>,
    limit: Option<usize>,
    /// Number the lines
    numbers: Option<bool>,
    /// If the text looks garbled
    encoding: Option<String>,
}

impl Tool for Read {
    type Args = Args;
    const NAME: &str = "read";
    const KIND: ToolKind = ToolKind::Read;
    const DESCRIPTION: &str = "Read a text file or a picture. Paths start at the workspace.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Read];

    fn summary(args: &Args) -> String {
        args.path.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let asked = call.workspace().resolve(&args.path)?;
        // A script has nobody to read a note that it got another file.
        let meant = near_miss::same_name(&asked, call.rules()).filter(|_| self.0 == Client::Model);
        let note = meant
            .as_ref()
            .map(|meant| format!("[The file's real name is {}]\n", call.workspace().show(meant)));
        let permit = call.permit(effect::Read { path: meant.unwrap_or(asked) }).await?;
        if near_miss::is_missing(&permit.path) {
            return Err(near_miss::not_found(&permit, near_miss::USE_SEARCH, call).await);
        }
        let note = note.unwrap_or_default();
        let room = call.toolbox().max_output_bytes().saturating_sub(NOTE_BYTES + note.len());
        let mut output = self.read(permit, args, room, call).await?;
        output.text.insert_str(0, &note);
        Ok(output)
    }
}

impl Read {
    async fn read(
        &self,
        permit: Permit<effect::Read>,
        args: Args,
        max_bytes: usize,
        call: &Call<'_>,
    ) -> Result<Output, ToolError> {
        if is_picture(&permit.path) {
            return crate::blocking(move || picture(&permit)).await;
        }
        let first = args.offset.unwrap_or(1).max(1);
        let limit = args.limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let lines = Lines { first, limit, are_numbered: args.numbers == Some(true) };
        let named = args.encoding.filter(|name| !name.is_empty()).map(|name| {
            encoding_named(&name).map_err(|why| ToolError::new(Code::InvalidArgs, why))
        });
        let (named, path, client) = (named.transpose()?, permit.path.clone(), self.0);
        let read = move || {
            let unreadable = |error| files::failure("read", &permit.path, &error);
            let file = TextFile::open(&permit.path, named).map_err(unreadable)?;
            let file = file.ok_or_else(|| {
                unreadable(io::Error::other(
                    "it is not text; use a command, or give `encoding` for UTF-16 with no BOM",
                ))
            })?;
            let (version, encoding) = (digest(&file.start), file.encoding);
            let page = match client {
                Client::Model => page(BufReader::new(file.decoded()), lines, max_bytes),
                Client::Script => exact_lines(file.decoded(), lines),
            };
            Ok((page.map_err(unreadable)?, version, encoding))
        };
        let (Page { text, next }, digest, encoding) = crate::blocking(read).await?;
        if client == Client::Script {
            return Ok(text.into());
        }
        let earlier =
            call.reading_of(&path).filter(|old| (old.digest, old.encoding) == (digest, encoding));
        let unread_from = match earlier.map_or(Some(1), |old| old.unread_from) {
            Some(unread) if first <= unread => next.map(|next| next.max(unread)),
            unread => unread,
        };
        call.note_reading(&path, Reading { digest, encoding, unread_from });
        Ok(text.into())
    }
}

fn picture(permit: &Permit<effect::Read>) -> Result<Output, ToolError> {
    let unreadable = |error| files::failure("read", &permit.path, &error);
    let file =
        files::current(&permit.path)?.ok_or_else(|| unreadable(io::ErrorKind::NotFound.into()))?;
    let fitted =
        deskhand_vision::fit_file(&file).map_err(|error| unreadable(io::Error::other(error)))?;
    Ok(Output::new(
        "[A picture.]".into(),
        [deskhand_toolbox::Image { media_type: fitted.media_type.into(), bytes: fitted.bytes }],
    ))
}

/// Which lines to show, and how.
#[derive(Clone, Copy)]
struct Lines {
    first: usize,
    limit: usize,
    are_numbered: bool,
}

impl Lines {
    fn show(self, number: usize, line: &str) -> String {
        if self.are_numbered { format!("{number}\t{line}") } else { line.into() }
    }
}

struct Page {
    text: String,
    /// The first line that the page does not show in full, or `None` if the page reaches the end of the file.
    next: Option<usize>,
}

/// The lines as they are, but for the line break after the last.
fn exact_lines(file: impl io::Read, lines: Lines) -> io::Result<Page> {
    let text = io::read_to_string(file.take(files::MAX_FILE_BYTES + 1))?;
    if text.len() as u64 > files::MAX_FILE_BYTES {
        let limit = files::MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!("it is over {limit} MiB; use a command")));
    }
    let chosen = text.lines().zip(1..).skip(lines.first - 1).take(lines.limit);
    let shown: Vec<_> = chosen.map(|(line, number)| lines.show(number, line)).collect();
    Ok(Page { text: shown.join("\n"), next: None })
}

fn page(mut file: impl BufRead, lines: Lines, max_bytes: usize) -> io::Result<Page> {
    let Lines { first, limit, .. } = lines;
    let mut number = 1;
    while number < first && file.skip_until(b'\n')? > 0 {
        number += 1;
    }
    let mut text = String::new();
    loop {
        let mut bytes = Vec::new();
        if file.by_ref().take(max_bytes as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = lines.show(number, &String::from_utf8_lossy(&bytes).replace("\r\n", "\n"));
        if text.is_empty() && line.len() > max_bytes {
            let start = &line[..line.floor_char_boundary(max_bytes)];
            let has_more = (bytes.ends_with(b"\n") || file.skip_until(b'\n')? > 0)
                && !file.fill_buf()?.is_empty();
            let onward = if has_more {
                format!(" Read on with offset {}.", number + 1)
            } else {
                String::new()
            };
            let text = format!(
                "{start}\n[Line {number} is cut; `search` or a command can show the rest.{onward}]"
            );
            return Ok(Page { text, next: Some(number) });
        }
        if number - first == limit || text.len() + line.len() > max_bytes {
            text += &format!("[Lines {first}-{}. Read on with offset {number}.]", number - 1);
            return Ok(Page { text, next: Some(number) });
        }
        text.push_str(&line);
        number += 1;
    }
    let text = match (text.is_empty(), first) {
        (false, _) => text,
        (true, 1) => "[The file is empty.]".into(),
        (true, _) => format!("[The file has only {} lines.]", number - 1),
    };
    Ok(Page { text, next: None })
}
