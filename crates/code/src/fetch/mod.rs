//! `fetch`: a web page as Markdown, or another text from the web as it is.

mod download;
mod markdown;

use std::time::Duration;

use bstr::ByteSlice;
use deskhand_toolbox::text::{Encoding, Text};
use deskhand_toolbox::{
    Call, Code, EffectKind, MAX_OUTPUT_BYTES, Output, Tool, ToolError, ToolKind,
};
use download::{Download, MAX_BODY_BYTES};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

/// How much of a long page is returned. The model reads the rest from a file, if the start shows that it is worth it.
const FIRST_PART_BYTES: usize = MAX_OUTPUT_BYTES / 2;
/// The room that a first part leaves for the notes around it.
const NOTE_BYTES: usize = 400;
/// A longer line of a long page is broken, since that file is read and searched by lines.
const MAX_LINE_BYTES: usize = 2000;
/// A page names its encoding within this many bytes.
const HEAD_BYTES: usize = 4096;
const CONVERSION_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Fetch;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    url: String,
}

impl Tool for Fetch {
    type Args = Args;
    const NAME: &str = "fetch";
    const KIND: ToolKind = ToolKind::Read;
    const DESCRIPTION: &str = "Get a web page as Markdown.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Fetch];

    fn summary(args: &Args) -> String {
        args.url.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let asked = address(&args.url).ok_or_else(|| {
            ToolError::new(Code::InvalidArgs, "`url` must start with https:// or http://.")
        })?;
        let download = download::get(asked.clone(), call).await?;
        let mut notes = String::new();
        if download.url != asked {
            notes += &format!("[Redirected to {}]\n", download.url);
        }
        if download.is_cut {
            notes += &format!("[Only the first {} MiB were fetched.]\n", MAX_BODY_BYTES >> 20);
        }
        let (url, status) = (download.url.clone(), download.status);
        let text = text_of(download).await.map(|text| call.toolbox().events().masked(&text));
        let failed = |why| ToolError::new(Code::ActionFailed, format!("{url} {why}"));
        if !status.is_success() {
            let start = deskhand_toolbox::abridge(&text.unwrap_or_default(), 500);
            return Err(failed(format!("answered {status}.\n{start}").trim_end().to_owned()));
        }
        let part = first_part(text.map_err(failed)?, call)
            .map_err(|error| failed(format!("is long, and cannot be stored: {error}.")))?;
        Ok((notes + &part).into())
    }
}

/// Parses a web address. One with no scheme gets https, or http if it is on this machine.
fn address(text: &str) -> Option<Url> {
    let mut url = match text.contains("://") {
        true => deskhand_net::web_address(text)?,
        false if text.trim().starts_with(['/', '.']) => return None,
        false => deskhand_net::web_address(&format!("http://{}", text.trim()))
            .filter(deskhand_net::is_local)
            .or_else(|| deskhand_net::web_address(&format!("https://{}", text.trim())))?,
    };
    url.set_fragment(None);
    Some(url)
}

/// The encoding that follows `charset=` in a header or in the start of a page.
fn charset_in(text: &[u8]) -> Option<&'static Encoding> {
    let text = text[..text.len().min(HEAD_BYTES)].to_ascii_lowercase();
    text.split_str("charset=").skip(1).find_map(|rest| {
        Encoding::for_label_no_replacement(
            rest.split(|byte| b"\"';/> ".contains(byte)).find(|name| !name.is_empty())?,
        )
    })
}

/// The error completes a sentence that starts with the address.
async fn text_of(Download { url, content_type, body, .. }: Download) -> Result<String, String> {
    let media_type = content_type.split(';').next().unwrap_or_default().trim().to_lowercase();
    let is_html = match media_type.as_str() {
        "" => body.trim_ascii_start().starts_with(b"<"),
        named => ["text/html", "application/xhtml+xml"].contains(&named),
    };
    let named = charset_in(content_type.as_bytes()).or_else(|| {
        // A page whose own bytes spell out its encoding in ASCII is not in UTF-16.
        charset_in(&body).filter(|_| is_html).map(Encoding::output_encoding)
    });
    let text = Text::decode(&body, named).map(|text| text.content.into_owned());
    let Some(text) = text.filter(|text| !text.contains('\0') && !text.starts_with("%PDF-")) else {
        let kind = if media_type.is_empty() { "of an unknown type" } else { &media_type };
        return Err(format!("is not text ({kind}). A command can download it."));
    };
    if !is_html {
        return Ok(if text.trim().is_empty() { "[The answer is empty.]".into() } else { text });
    }
    // The runtime would wait at its end for one of its own threads, and the parser cannot be stopped.
    let (report, converted) = tokio::sync::oneshot::channel();
    let converter = std::thread::Builder::new().stack_size(markdown::STACK_BYTES);
    converter
        .spawn(move || report.send(markdown::convert(&text, &url)))
        .map_err(|error| format!("cannot be converted: {error}."))?;
    match tokio::time::timeout(CONVERSION_TIMEOUT, converted).await {
        Ok(Ok(Some(markdown))) => Ok(markdown),
        _ => {
            Err("is too deeply nested or too complex to convert. A command can download it.".into())
        }
    }
}

/// Returns a short text whole. Of a long one it returns the start, and the name of a file with all of it.
fn first_part(text: String, call: &Call<'_>) -> std::io::Result<String> {
    let max_bytes = FIRST_PART_BYTES.min(call.toolbox().max_output_bytes() - NOTE_BYTES);
    if text.len() <= max_bytes {
        return Ok(text);
    }
    let mut whole = String::with_capacity(text.len());
    for mut line in text.lines() {
        while line.len() > MAX_LINE_BYTES {
            let most = line.floor_char_boundary(MAX_LINE_BYTES);
            let (start, rest) =
                line.split_at(line[..most].rfind([' ', ',']).map_or(most, |at| at + 1));
            whole.extend([start, "\n"]);
            line = rest;
        }
        whole.extend([line, "\n"]);
    }
    let end = whole[..whole.floor_char_boundary(max_bytes)].rfind('\n').map_or(0, |at| at + 1);
    let (start, path) = (&whole[..end], call.spool().keep(whole.as_bytes())?);
    let (shown, total) = (start.lines().count(), whole.lines().count());
    Ok(format!(
        "{start}[Lines 1-{shown} of {total}. For the rest, `search` {} or `read` it with offset {}.]",
        path.display(),
        shown + 1
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_completed_and_only_the_web_is_fetched() {
        let parsed = |text| address(text).map(String::from);
        assert_eq!(parsed(" docs.example/a#b").unwrap(), "https://docs.example/a");
        assert_eq!(parsed("localhost:3000").unwrap(), "http://localhost:3000/");
        for text in ["file:///etc/hosts", "ftp://a.example", "/etc/hosts", "./a.html", ""] {
            assert_eq!(parsed(text), None, "{text}");
        }
    }
}
