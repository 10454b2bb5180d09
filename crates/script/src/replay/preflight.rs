//! Compares this machine with the one that a script was written for, before the first step.

use deskhand_step::Action;
use deskhand_toolbox::{Call, Code, ToolError};

use crate::format::Hint;
use crate::plan::{Instruction, Plan};
use crate::{Request, Result, Scripts};

/// Shows the script's prose and each mismatch. Switches to the app that it starts in, and returns that app's name if it
/// is open.
pub(super) async fn check(
    scripts: &Scripts,
    plan: &Plan,
    start: usize,
    request: &Request,
    call: &Call<'_>,
) -> Result<Option<String>> {
    let (script, front, events) =
        (&plan.script, &plan.script.front_matter, call.toolbox().events());
    for (title, prose) in [("Prerequisites", &script.prerequisites), ("Notes", &script.notes)] {
        if !prose.trim().is_empty() {
            events.notice(format!("{title}:\n{}", prose.trim()));
        }
    }
    let mismatch = |wanted: String, here: String| {
        events.notice(format!("{} was written for {wanted}, and this is {here}.", script.name()));
    };
    let system = std::env::consts::OS;
    let is_here = |name: &String| match name.as_str() {
        "win" | "win32" | "win10" | "win11" => system == "windows",
        "mac" | "darwin" | "osx" => system == "macos",
        name => [system, "all", "any"].contains(&name),
    };
    if !front.platforms.is_empty() && !front.platforms.iter().any(is_here) {
        mismatch(front.platforms.join(", "), system.into());
    }
    let on_desktop = |instruction: &&Instruction| instruction.needs_desktop();
    let Some(first) = plan.instructions[start..].iter().find(on_desktop) else { return Ok(None) };
    let mut driver = scripts.desktop()?.drive(call).await;
    let screen = driver.monitors()?.first().copied().unwrap_or_default();
    if let Some((width, height)) =
        front.resolution.filter(|&size| size != (screen.width, screen.height))
    {
        mismatch(
            format!("a screen of {width}x{height}"),
            format!("{}x{}", screen.width, screen.height),
        );
    }
    let scale = driver.scale()?;
    if let Some(wanted) = front.scale.filter(|wanted| (wanted - scale).abs() > 0.02) {
        mismatch(format!("a scale of {:.0}%", wanted * 100.0), format!("{:.0}%", scale * 100.0));
    }
    let Some(app) = request.app.as_ref().or(front.app.as_ref()) else { return Ok(None) };
    let opening = match first.hint() {
        Some(Hint::Step(step)) if matches!(step.action, Action::Open(_)) => Some(step),
        _ => None,
    };
    let (opens, reuses) = (opening.is_some(), opening.is_some_and(|step| step.optional));
    let may_start_it = first.hint().is_none() || !std::ptr::eq(first, &plan.instructions[start]);
    match driver.window_of(app) {
        Ok(_) => driver.select_app(app).await?,
        // Of several copies, `open?` takes the one in front. A kill while the app starts leaves a second one.
        Err(_) if reuses && let Some(front) = driver.running(app)? => {
            driver.select_process(&front).await?;
        }
        Err(_) if opens || may_start_it && driver.is_installed(app) => {}
        Err(_) if may_start_it => events.notice(format!(
            "{} was written for {app}, which is neither open nor installed under that name.",
            script.name()
        )),
        // The script's keys would go to whichever app is in front.
        Err(error) => {
            let (name, file) = (script.name(), call.workspace().show(&script.path));
            let message = match error.code {
                Code::AppNotFound => format!(
                    "{name} starts in {app}, which is not open. Open it first, or make [open:{app}] the first hint of {file}."
                ),
                _ => format!("{name} starts in {app}. {}", error.message),
            };
            return Err(ToolError { message, ..error });
        }
    }
    Ok(driver.app().map(String::from))
}
