//! `act`: runs a list of steps, and reports what they changed.

use std::sync::Arc;

use deskhand_step::Step;
use deskhand_toolbox::{
    Call, Code, EffectKind, Output, Tool, ToolError, ToolKind, abridge, lock, without_text,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::observer::Observer;
use crate::picture::Picture;
use crate::recorded_step::StepObserver;
use crate::settings::Pictures;
use crate::{Desktop, outline};

const MAX_STEPS: usize = 200;
/// How many console errors and failed requests the report of a failed step lists.
const MAX_PROBLEMS: usize = 8;

pub(crate) struct Act(pub Desktop, pub StepObserver);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
// A model is asked for the intent, but steps without one are still clear.
#[schemars(extend("required" = ["intent", "steps"]))]
pub(crate) struct Args {
    /// One sentence for the user
    #[serde(default)]
    intent: String,
    /// As for `look`
    app: Option<String>,
    steps: Vec<Step>,
}

impl Tool for Act {
    type Args = Args;
    const NAME: &str = "act";
    const KIND: ToolKind = ToolKind::Operate;
    const DESCRIPTION: &str = include_str!("../../prompts/act.md");
    const EFFECTS: &[EffectKind] = &[
        EffectKind::Look,
        EffectKind::Operate,
        EffectKind::Run,
        EffectKind::Read,
        EffectKind::Write,
    ];

    fn summary(args: &Args) -> String {
        args.intent.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let steps: Arc<[Step]> = args.steps.into();
        if !(1..=MAX_STEPS).contains(&steps.len()) {
            return Err(ToolError::new(
                Code::InvalidArgs,
                format!("`steps` must hold 1 to {MAX_STEPS} steps."),
            ));
        }
        let mut driver = self.0.drive(call).await;
        driver.set_intent(&args.intent);
        driver.app.named_app = args.app;
        // The report is stored, and the text of a step that found no field may be a password.
        let name = |index: usize| {
            format!(
                "Step {} ({})",
                index + 1,
                abridge(&without_text(steps[index].clone()).to_string(), 120)
            )
        };
        let (mut lines, mut is_repainted) = (Vec::new(), false);
        for (index, step) in steps.iter().enumerate() {
            call.step(index, step).await;
            match driver.act_recorded(steps.clone(), index, &self.1).await {
                Ok(receipt) => {
                    is_repainted |= receipt.is_repainted;
                    lines.extend(receipt.note.map(|note| format!("{}: {note}", name(index))));
                }
                Err(error) => {
                    lines.insert(0, format!("{} failed. {}", name(index), error.message));
                    let delivery =
                        error.delivery.map(|delivery| delivery.to_string()).unwrap_or_default();
                    lines.insert(1, format!("{}{delivery}", progress(index, steps.len())));
                    lines.extend(driver.app.session.take_problems(MAX_PROBLEMS));
                    let message = outline::join(
                        lines.into_iter().chain(driver.app.changes()),
                        outline::max_bytes(call),
                    );
                    return Err(ToolError { message, ..error });
                }
            }
        }
        // An error here would hide that the steps ran.
        let picture = picture_of(&mut driver.app, is_repainted).ok().flatten().unwrap_or_default();
        let changes = driver.app.changes();
        let done = match steps.len() {
            1 => "The step ran.".into(),
            count => format!("The {count} steps ran."),
        };
        let unchanged =
            if changes.is_empty() && lines.is_empty() { " The outline is unchanged." } else { "" };
        let lines = [done + unchanged]
            .into_iter()
            .chain(lines)
            .chain(driver.app.session.count_problems())
            .chain(changes)
            .chain([picture.text]);
        Ok(Output::new(outline::join(lines, outline::max_bytes(call)), picture.images))
    }
}

/// A picture of the app, where the settings want one with the report.
fn picture_of(app: &mut Observer<'_>, is_repainted: bool) -> Result<Option<Output>> {
    let is_wanted = match *lock(&app.desktop.pictures) {
        Pictures::Auto => is_repainted,
        Pictures::Always => true,
        Pictures::Never => false,
    };
    let Some(view) = app.view().ok().filter(|_| is_wanted) else { return Ok(None) };

    let screen = app.desktop.platform.screen.bounds()?;
    let Some(area) = view.area().and_then(|area| area.intersect(screen)) else { return Ok(None) };
    let picture =
        Picture::of(area, app.session.capture_app(&app.permitted()?.app, area, app.call)?)?;
    app.session.report_picture(picture)
}

/// Which steps ran, given the one that failed.
fn progress(failed: usize, count: usize) -> String {
    let span = |first: usize, last: usize, verb: &str| match last.checked_sub(first) {
        None => String::new(),
        Some(0) => format!("Step {first} {verb}. "),
        Some(_) => format!("Steps {first}-{last} {verb}. "),
    };
    span(1, failed, "ran") + &span(failed + 2, count, "did not run")
}
