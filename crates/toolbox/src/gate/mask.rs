//! Refuses to write, run or type the mask that a model was shown in place of a secret.

use url::Url;

use super::Rules;
use crate::{Code, Effect, MASK, Secrets, ToolError};

/// Whether `url` has a secret or its mask, as it is or percent-encoded.
fn has_secret(url: &Url, secrets: &Secrets) -> bool {
    let whole = url.as_str().replace('&', "%26").replace('=', "%3D").replace('+', "%2B");
    let decoded = url::form_urlencoded::parse(whole.as_bytes()).map(|(text, _)| text);
    decoded.chain([url.as_str().into()]).any(|text| secrets.masked(&text).contains(MASK))
}

/// Refuses an effect that would put [`MASK`] where a secret belongs.
pub(crate) fn check_mask(
    effect: Effect<'_>,
    rules: &Rules,
    secrets: &Secrets,
) -> Result<(), ToolError> {
    let holds_mask = |text: &str| text.contains(MASK) && !secrets.is_empty();
    let why = match effect {
        Effect::Write(write) if secrets.is_replaced_by_mask(&write.change()) => {
            "This file holds such a secret, and would lose it. Use `edit` on the other lines."
        }
        Effect::Run(run) if holds_mask(&run.command) && !rules.only_reads(&run.command) => {
            "The command would get the mask, not the secret. Leave that part as it is."
        }
        Effect::Input(input) if holds_mask(&input.text) => {
            "The job would get the mask, not the secret. Leave that part as it is."
        }
        Effect::Fetch(fetch) if has_secret(&fetch.url, secrets) => {
            "No secret is sent in an address. Leave that part out."
        }
        Effect::Operate(operate) if operate.typed().as_deref().is_some_and(holds_mask) => {
            "The app would get the mask, not the secret. Leave that field as it is."
        }
        Effect::Remote(remote)
            if !remote.read_only && holds_mask(&remote.arguments.to_string()) =>
        {
            "The server would get the mask, not the secret. Leave that part as it is."
        }
        _ => return Ok(()),
    };
    Err(ToolError::new(
        Code::InvalidArgs,
        format!("{MASK} stands for a secret that you are not shown. {why}"),
    ))
}
