//! `read`: a page of a text file, or a picture.

use std::io::{self, BufRead, BufReader, Read as _};

use deskhand_toolbox::{
    Call, EffectKind, MAX_OUTPUT_BYTES, Output, Permit, Tool, ToolError, effect, files,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// Leaves room for the note on how to read on.
const PAGE_BYTES: usize = MAX_OUTPUT_BYTES - 300;

/// Whether `read` shows this file as a picture.
pub fn is_picture(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|own| {
        ["png", "jpg", "jpeg", "gif", "webp"].iter().any(|kind| own.eq_ignore_ascii_case(kind))
    })
}

pub(crate) struct Read(pub crate::seen::Seen);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    path: String,
    /// First line, from 1
    offset: Option<usize>,
    /// Number of lines
    limit: Option<usize>,
}

impl Tool for Read {
    type Args = Args;
    const NAME: &str = "read";
    const DESCRIPTION: &str = "Read a text file or a picture. Paths start at the workspace.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Read];

    fn summary(args: &Args) -> String {
        args.path.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let permit =
            call.permit(effect::Read { path: call.workspace().resolve(&args.path)? }).await?;
        self.0.note(&permit.path);
        if is_picture(&permit.path) {
            return crate::blocking(move || picture(&permit)).await;
        }
        let first = args.offset.unwrap_or(1).max(1);
        let limit = args.limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let page = move || {
            page(&permit, first, limit)
                .map_err(|error| files::failure("read", &permit.path, &error))
        };
        crate::blocking(page).await.map(Output::from)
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

fn page(permit: &Permit<effect::Read>, first: usize, limit: usize) -> io::Result<String> {
    let mut file = BufReader::new(files::open(&permit.path)?);
    if file.fill_buf()?.contains(&0) {
        return Err(io::Error::other("it is binary or UTF-16, not UTF-8 text; use a command"));
    }
    let mut number = 1;
    while number < first && file.skip_until(b'\n')? > 0 {
        number += 1;
    }
    let mut text = String::new();
    loop {
        let mut bytes = Vec::new();
        if file.by_ref().take(PAGE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        if text.is_empty() && line.len() > PAGE_BYTES {
            let start = &line[..line.floor_char_boundary(PAGE_BYTES)];
            let has_more = (bytes.ends_with(b"\n") || file.skip_until(b'\n')? > 0)
                && !file.fill_buf()?.is_empty();
            let onward = if has_more {
                format!(" Read on with offset {}.", number + 1)
            } else {
                String::new()
            };
            return Ok(format!(
                "{start}\n[Line {number} is cut; `search` or a command can show the rest.{onward}]"
            ));
        }
        if number - first == limit || text.len() + line.len() > PAGE_BYTES {
            return Ok(format!(
                "{text}[Lines {first}-{}. Read on with offset {number}.]",
                number - 1
            ));
        }
        text.push_str(if number == 1 { line.trim_start_matches('\u{feff}') } else { &line });
        number += 1;
    }
    Ok(match (text.is_empty(), first) {
        (false, _) => text,
        (true, 1) => "[The file is empty.]".into(),
        (true, _) => format!("[The file has only {} lines.]", number - 1),
    })
}
