//! The `script` tool.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use deskhand_toolbox::{Call, DynTool, EffectKind, Output, Tool, ToolKind, lock};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{Caller, Data, Ending, Job, Request, Result, Scripts, invalid};

struct ScriptTool {
    scripts: Arc<Scripts>,
    asks_to_save: bool,
    /// Each caller's paused job, which waits for that caller to do a step.
    paused: Mutex<HashMap<String, Job>>,
}

impl Scripts {
    /// The `script` tool. An MCP host approves the calls that it sees, so there saving asks nothing.
    pub fn tool(self: &Arc<Self>, asks_to_save: bool) -> Box<dyn DynTool> {
        Box::new(ScriptTool { scripts: self.clone(), asks_to_save, paused: Mutex::default() })
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Action {
    List,
    Show,
    Run,
    Continue,
    Save,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Args {
    action: Action,
    name: Option<String>,
    params: Option<BTreeMap<String, Value>>,
    data: Option<String>,
    sheet: Option<String>,
    /// The step to resume at
    #[schemars(with = "Option<String>")]
    from: Option<Value>,
    /// Seek targets that are gone
    heal: Option<bool>,
}

/// Converts a JSON value to text, since models often write a number where a string is wanted.
pub(crate) fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

impl Tool for ScriptTool {
    type Args = Args;
    const NAME: &str = "script";
    const KIND: ToolKind = ToolKind::Operate;
    const DESCRIPTION: &str = include_str!("../prompts/script.md");
    const EFFECTS: &[EffectKind] = crate::EFFECTS;

    fn summary(args: &Args) -> String {
        format!("{} {}", args.action, args.name.as_deref().unwrap_or_default())
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output> {
        let (scripts, library) = (&self.scripts, &self.scripts.library);
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let name = given(args.name)
            .map_or_else(|| invalid(format!("`{}` needs a `name`.", args.action)), Ok);
        match args.action {
            Action::List => {
                let lines = library.list();
                Ok(if lines.is_empty() { "No script is saved.".into() } else { lines.join("\n") }
                    .into())
            }
            Action::Show => Ok(library.show(&name?, Caller::Model, call).await?.into()),
            Action::Save => {
                let (name, draft) = (name?, scripts.draft(call.caller())?);
                let report = library.save(&name, &draft, self.asks_to_save, call).await?;
                scripts.step_log.take_since(call.caller(), 0);
                Ok(format!("{report}\n{}", draft.named(&name).text).into())
            }
            Action::Run => {
                // A paused run holds the lock on its results.
                lock(&self.paused).remove(call.caller());
                let request = Request {
                    script: name?,
                    params: args
                        .params
                        .into_iter()
                        .flatten()
                        .map(|(key, value)| (key, as_text(value)))
                        .collect(),
                    data: given(args.data).map(|file| Data {
                        file,
                        sheet: given(args.sheet),
                        ..Data::default()
                    }),
                    from: given(args.from.map(as_text)),
                    heal: args.heal.unwrap_or_default(),
                    ..Request::default()
                };
                self.advance(scripts.prepare(request, Caller::Model, call).await?, call).await
            }
            Action::Continue => {
                let Some(job) = lock(&self.paused).remove(call.caller()) else {
                    return invalid("No script is paused. Use `run`.");
                };
                self.advance(job, call).await
            }
        }
    }
}

impl ScriptTool {
    async fn advance(&self, mut job: Job, call: &Call<'_>) -> Result<Output> {
        let ending = self.scripts.advance(&mut job, call).await;
        if let Ending::Paused(_) = ending {
            lock(&self.paused).insert(call.caller().into(), job);
        }
        ending.into_result()
    }
}
