//! The agent's own tools: a plan, notes for later tasks, and a search of earlier calls.

use std::path::PathBuf;

use deskhand_toolbox::trace::Traces;
use deskhand_toolbox::{
    Call, Code, Detail, DynTool, EffectKind, Event, Output, Tool, ToolError, ToolKind, effect,
    files, one_line,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// The file of a project's preferences and lessons, relative to its workspace.
pub const MEMORY_FILE: &str = ".deskhand/memory.md";
const MAX_NOTE_CHARS: usize = 3000;
const MAX_RECALLED: usize = 15;

/// `plan`, `remember`, `recall`, `outcome` and `agent`. Notes on an app go to the file that `app_notes` gives for its name.
pub fn tools(
    app_notes: impl Fn(&str) -> PathBuf + Send + Sync + 'static,
    traces: Traces,
) -> Vec<Box<dyn DynTool>> {
    vec![
        Box::new(Plan),
        Box::new(Remember(Box::new(app_notes))),
        Box::new(Recall(traces)),
        Box::new(crate::completion::OutcomeTool),
        Box::new(crate::sub_agent::SubAgent),
    ]
}

fn non_blank(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn check_length(text: &str) -> Result<(), ToolError> {
    match text.chars().count() {
        1..=MAX_NOTE_CHARS => Ok(()),
        _ => Err(ToolError::new(
            Code::InvalidArgs,
            format!("Write 1 to {MAX_NOTE_CHARS} characters. Nothing was noted."),
        )),
    }
}

/// The lines of a plan, each with whether it is ticked off.
pub fn plan_items(plan: &str) -> impl Iterator<Item = (bool, &str)> {
    plan.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let boxed = line
            .split_once('[')
            .filter(|(bullet, _)| !bullet.contains(char::is_alphabetic))
            .and_then(|(_, rest)| rest.split_once(']'));
        match boxed.filter(|(mark, _)| mark.chars().count() <= 1) {
            Some((mark, text)) => (mark.eq_ignore_ascii_case("x"), text.trim()),
            None => (false, line.trim().trim_start_matches("- ")),
        }
    })
}

struct Plan;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlanArgs {
    /// The whole checklist: - [x] done, - [ ] to do
    plan: Option<String>,
    finding: Option<String>,
}

impl Tool for Plan {
    type Args = PlanArgs;
    const NAME: &str = "plan";
    const KIND: ToolKind = ToolKind::Think;
    const DESCRIPTION: &str =
        "Keep a long task's plan and findings. They stay when old turns are dropped.";
    const EFFECTS: &[EffectKind] = &[];

    fn summary(args: &PlanArgs) -> String {
        args.finding.clone().unwrap_or_default()
    }

    async fn run(&self, args: PlanArgs, call: &Call<'_>) -> Result<Output, ToolError> {
        check_length(
            &[&args.plan, &args.finding]
                .into_iter()
                .flatten()
                .map(|text| text.trim())
                .collect::<String>(),
        )?;
        if let Some(text) = non_blank(args.plan) {
            call.toolbox().events().emit(Event::Plan { plan: text.clone() });
            call.report(Detail::Plan { text });
        }
        if let Some(text) = non_blank(args.finding) {
            call.report(Detail::Finding { text });
        }
        Ok("Noted.".to_owned().into())
    }
}

struct Remember(Box<dyn Fn(&str) -> PathBuf + Send + Sync>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RememberArgs {
    text: String,
    app: Option<String>,
}

impl Tool for Remember {
    type Args = RememberArgs;
    const NAME: &str = "remember";
    const KIND: ToolKind = ToolKind::Think;
    const DESCRIPTION: &str =
        "Save a preference or lesson for later tasks: on this project, or on a desktop app.";
    const EFFECTS: &[EffectKind] = &[EffectKind::Write];

    fn summary(args: &RememberArgs) -> String {
        args.text.clone()
    }

    async fn run(&self, args: RememberArgs, call: &Call<'_>) -> Result<Output, ToolError> {
        let file = non_blank(args.app).map_or(MEMORY_FILE.into(), |app| (self.0)(&app));
        let permit = call.permit(addition(&file.to_string_lossy(), &args.text, call)?).await?;
        call.commit(&permit)?;
        Ok(format!("Added to {}.", call.workspace().show(&permit.path)).into())
    }
}

/// The write that adds `text` to the list in `file`.
pub fn addition(file: &str, text: &str, call: &Call<'_>) -> Result<effect::Write, ToolError> {
    check_length(text.trim())?;
    let path = call.workspace().resolve(file)?;
    let old = files::current(&path)?;
    let mut new = old.clone().unwrap_or_default();
    let end = if new.ends_with(b"\r\n") { "\r\n" } else { "\n" };
    let start = if new.is_empty() || new.ends_with(b"\n") { "" } else { end };
    new.extend(format!("{start}- {}{end}", one_line(text)).bytes());
    Ok(effect::Write { path, old, new })
}

struct Recall(Traces);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecallArgs {
    query: String,
}

impl Tool for Recall {
    type Args = RecallArgs;
    const NAME: &str = "recall";
    const KIND: ToolKind = ToolKind::Search;
    const DESCRIPTION: &str =
        "Search earlier calls and results, also of past tasks, by words or id.";
    const EFFECTS: &[EffectKind] = &[];

    fn summary(args: &RecallArgs) -> String {
        args.query.clone()
    }

    async fn run(&self, args: RecallArgs, call: &Call<'_>) -> Result<Output, ToolError> {
        let (traces, root) = (self.0.clone(), call.workspace().root().to_owned());
        let search = move || {
            let mut found = Vec::new();
            for (_, past) in traces.calls(Some(&root)).filter(|(_, past)| past.tool != Self::NAME) {
                if past.id == args.query.trim() {
                    return format!("{}\n{}", past.title, past.result.unwrap_or_default().1);
                }
                found.extend(
                    past.find(&args.query)
                        .map(|lines| format!("{} {} {lines}", past.at.strftime("%F"), past.id)),
                );
                if found.len() == MAX_RECALLED {
                    break;
                }
            }
            if found.is_empty() {
                "No call holds all those words.".into()
            } else {
                found.join("\n")
            }
        };
        let found = tokio::task::spawn_blocking(search).await;
        Ok(found.map_err(|error| ToolError::new(Code::ActionFailed, error.to_string()))?.into())
    }
}
