//! `write`: creates or replaces a whole file.

use deskhand_toolbox::text::{Encoding, UTF_8};
use deskhand_toolbox::{
    Call, Code, EffectKind, Output, Reading, Tool, ToolError, ToolKind, digest, effect, files,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::text_file::{encode_like, rewritable};
use crate::{Client, near_miss, powershell};

pub(crate) struct Write(pub Client);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    path: String,
    content: String,
}

impl Tool for Write {
    type Args = Args;
    const NAME: &str = "write";
    const KIND: ToolKind = ToolKind::Edit;
    const DESCRIPTION: &str = "Create a file and its folders, or replace one that you have read.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Write];

    fn summary(args: &Args) -> String {
        args.path.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        if args.path.ends_with(std::path::is_separator) {
            return Err(ToolError::new(
                Code::InvalidArgs,
                format!("{} names a folder. Add a file's name.", args.path),
            ));
        }
        let path = call.workspace().resolve(&args.path)?;
        call.rules().check_path(&path)?;
        let (old, shown) = (files::current(&path)?, call.workspace().show(&path));
        let (mut new, encoding) = match old.as_deref() {
            None | Some([]) => (args.content.into_bytes(), UTF_8),
            Some(bytes) => {
                let encoding = match self.0 {
                    Client::Model => known_encoding(call.reading_of(&path), bytes, &shown)?,
                    Client::Script => None,
                };
                let text = rewritable(bytes, encoding, &shown)?;
                let content =
                    with_line_ends_of(&text.content, args.content.trim_start_matches('\u{feff}'));
                (encode_like(&text, &content, &shown)?, text.encoding)
            }
        };
        if cfg!(windows) {
            powershell::mark_script(&path, old.as_deref().unwrap_or_default(), &mut new);
        }
        let other = near_miss::same_name(&path, call.rules()).filter(|_| self.0 == Client::Model);
        let note = other.map(|other| {
            format!(
                " It is not the same file as {}, which is unchanged.",
                call.workspace().show(&other)
            )
        });
        let permit = call.permit(effect::Write { path, old, new }).await?;
        call.commit(&permit)?;
        if self.0 == Client::Model {
            let reading = Reading { digest: digest(&permit.new), encoding, unread_from: None };
            call.note_reading(&permit.path, reading);
        }
        let verb = if permit.old.is_some() { "Replaced" } else { "Created" };
        Ok(format!("{verb} {shown} ({} bytes).{}", permit.new.len(), note.unwrap_or_default())
            .into())
    }
}

/// Returns the encoding in which the caller read `bytes`. Fails unless the caller has read the whole current file.
fn known_encoding(
    reading: Option<Reading>,
    bytes: &[u8],
    shown: &str,
) -> Result<Option<&'static Encoding>, ToolError> {
    let why = match reading {
        None => "exists, and you have not read it. Read it first, or use `edit`.".into(),
        Some(reading) if reading.digest != digest(bytes) => {
            "has changed since you read it. Read it again.".into()
        }
        Some(Reading { unread_from: Some(line), .. }) => {
            format!(
                "holds text from line {line} on that you have not read. Read on, or use `edit`."
            )
        }
        Some(reading) => return Ok(Some(reading.encoding)),
    };
    Err(ToolError::new(Code::ActionFailed, format!("Nothing was written: {shown} {why}")))
}

/// Gives `new` the line endings of `old`. An unchanged line keeps its ending, and any other line takes the ending of
/// the line before it.
fn with_line_ends_of(old: &str, new: &str) -> String {
    if !old.contains("\r\n") || new.contains("\r\n") {
        return new.into();
    }
    let is_crlf: Vec<_> = old
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| line.ends_with("\r\n"))
        .collect();
    let plain = old.replace("\r\n", "\n");
    let [old_lines, new_lines] =
        [&*plain, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let edits = deskhand_toolbox::diff_parts(&old_lines, &new_lines);
    let (mut whole, mut wants_crlf) = (String::with_capacity(new.len()), is_crlf[0]);
    for change in edits.iter().flat_map(|edit| edit.iter_changes(&old_lines, &new_lines)) {
        wants_crlf =
            change.old_index().and_then(|at| is_crlf.get(at).copied()).unwrap_or(wants_crlf);
        match change.new_index().map(|at| new_lines[at]) {
            Some(line) if wants_crlf => whole += &line.replace('\n', "\r\n"),
            line => whole.extend(line),
        }
    }
    whole
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_keeps_its_end() {
        assert_eq!(with_line_ends_of("a\r\nb", "0\na\nb\nc\n"), "0\r\na\r\nb\r\nc\r\n");
        assert_eq!(with_line_ends_of("a\r\nb\nc\r\n", "a\nB\nB2\nc\n"), "a\r\nB\nB2\nc\r\n");
        assert_eq!(with_line_ends_of("a\n", "a\r\n"), "a\r\n");
    }
}
