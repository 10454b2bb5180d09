//! `write`: a whole file.

use deskhand_toolbox::{Call, Code, EffectKind, Output, Tool, ToolError, effect, files};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::seen::Seen;

pub(crate) struct Write(pub Seen);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    path: String,
    content: String,
}

impl Tool for Write {
    type Args = Args;
    const NAME: &str = "write";
    const DESCRIPTION: &str = "Create or replace a whole file, and any folders above it.";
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
        if self.0.is_stale(&path) {
            let message = format!(
                "{} has changed since you read it, so nothing was written. Read it again.",
                args.path
            );
            return Err(ToolError::new(Code::ActionFailed, message));
        }
        let old = files::current(&path)?;
        let permit =
            call.permit(effect::Write { path, old, new: args.content.into_bytes() }).await?;
        call.commit(&permit)?;
        self.0.note(&permit.path);
        let verb = if permit.old.is_some() { "Replaced" } else { "Created" };
        Ok(format!("{verb} {} ({} bytes).", call.workspace().show(&permit.path), permit.new.len())
            .into())
    }
}
