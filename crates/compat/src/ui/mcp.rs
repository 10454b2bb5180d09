//! `mcp`: offers each command as an MCP tool.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::CommandFactory;
use deskhand_desktop::Desktop;
use deskhand_toolbox::{
    Call, Code, DynTool, EffectKind, Image, Output, Spec, ToolError, ToolKind, abridge,
};
use serde_json::Value;

use super::cli::{Cli, Command, Globals};
use super::envelope::{Outcome, wrap};
use super::{EFFECTS, Invocation, json, system};

/// The commands that change nothing, besides those that start with `list-`.
const READS: &[&str] = &[
    "snapshot",
    "find",
    "get",
    "is",
    "element-at",
    "wait",
    "status",
    "permissions",
    "version",
    "skills",
];

struct CommandTool {
    command: String,
    spec: Spec,
    /// The flags from the server's own command line. A call cannot set them.
    globals: Globals,
    desktop: Result<Desktop, String>,
    state: PathBuf,
}

impl Invocation {
    /// The tools to serve, if the command is `mcp`.
    pub fn tools(
        &self,
        desktop: &Result<Desktop, String>,
        state: &Path,
    ) -> Option<Vec<Box<dyn DynTool>>> {
        let tool = |command: &clap::Command| -> Box<dyn DynTool> {
            let name = command.get_name();
            let only_reads = READS.contains(&name) || name.starts_with("list-");
            let spec = Spec {
                name: format!("desktop_{}", name.replace('-', "_")),
                description: command.get_about().map(ToString::to_string).unwrap_or_default(),
                schema: json::schema(command).into(),
                kind: if only_reads { ToolKind::Look } else { ToolKind::Input },
                effects: if only_reads { &[EffectKind::Look] } else { EFFECTS },
            };
            let (globals, desktop) = (self.cli.globals.clone(), desktop.clone());
            Box::new(CommandTool {
                command: name.into(),
                spec,
                globals,
                desktop,
                state: state.into(),
            })
        };
        let is_tool = |command: &&clap::Command| {
            !command.is_hide_set()
                && !["mcp", "sandbox", "cursor-overlay"].contains(&command.get_name())
        };
        matches!(self.cli.command, Command::System(system::Command::Mcp))
            .then(|| Cli::command().get_subcommands().filter(is_tool).map(tool).collect())
    }
}

impl CommandTool {
    async fn perform(&self, arguments: &Value, call: &Call<'_>) -> Outcome {
        let args = arguments.as_object().cloned().unwrap_or_default();
        let mut invocation = Invocation::from_json(&self.command, args)?;
        invocation.cli.globals = self.globals.clone();
        invocation.perform(call, self.desktop.as_ref().map_err(String::clone), &self.state).await
    }
}

#[async_trait]
impl DynTool for CommandTool {
    fn spec(&self) -> Spec {
        self.spec.clone()
    }

    fn summarise(&self, arguments: &Value) -> String {
        abridge(&arguments.to_string(), 200)
    }

    async fn invoke(&self, arguments: &Value, call: &Call<'_>) -> Result<Output, ToolError> {
        let mut outcome = self.perform(arguments, call).await;
        let shot = outcome.as_mut().ok().filter(|_| self.command == "screenshot");
        let picture = shot.and_then(|data| {
            let png =
                STANDARD.decode(data.as_object_mut()?.shift_remove("data")?.as_str()?).ok()?;
            let fitted = deskhand_vision::fit_file(&png).ok()?;
            Some(Image { media_type: fitted.media_type.into(), bytes: fitted.bytes })
        });
        let data = Some(Box::new(wrap(&self.command, &outcome)));
        match outcome {
            Ok(_) => Ok(Output { data, ..Output::new("Done.".into(), picture) }),
            Err(failure) => {
                Err(ToolError { data, ..ToolError::new(Code::ActionFailed, failure.message) })
            }
        }
    }
}
