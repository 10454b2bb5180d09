//! Builds the message of a failure, with a screenshot and advice on how to resume.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use deskhand_desktop::{Dialog, Driver};
use deskhand_platform::Rect;
use deskhand_step::quote;
use deskhand_toolbox::{Delivery, Event, ToolError, abridge, files};
use deskhand_vision::RgbImage;

use super::app_log::AppLog;
use super::pass::Pass;
use super::position::Position;
use super::runner::Runner;
use crate::format::Phase;
use crate::plan::{Instruction, Plan};
use crate::{Caller, Cause, Problem, Result, failed};

/// The number of failure pictures that are kept.
const MAX_PICTURES: usize = 200;

/// Says how to resume at `position`, if a run can start there.
pub(super) fn resume_advice(
    caller: Caller,
    plan: &Plan,
    position: &Position,
    app: Option<&str>,
) -> Option<String> {
    let app = app.and_then(|app| shlex::try_quote(app).ok()).map(|app| format!(" --app {app}"));
    let (phase, from) = (plan.instructions[position.index].phase, position.describe(plan));
    (phase == Phase::Steps && position.split_export(plan).is_none()).then(|| match caller {
        Caller::User => format!(
            "To resume there, run the same command with --from {from}{}.",
            app.unwrap_or_default()
        ),
        Caller::Model => {
            format!("To resume there, run it again with \"from\": {}.", quote(&from))
        }
        Caller::Program => "The steps before it ran.".into(),
    })
}

pub(super) fn png(picture: &RgbImage) -> Result<Vec<u8>> {
    deskhand_vision::to_png(picture)
        .map_err(|error| failed(format!("The picture cannot be stored: {error}.")))
}

impl Runner<'_, '_> {
    pub(super) async fn step_failure(
        &mut self,
        instruction: &Instruction,
        pass: &Pass,
        error: ToolError,
    ) -> ToolError {
        let (file, step) =
            (self.call.workspace().show(&instruction.script.path), instruction.script_step());
        let hint = instruction
            .hint()
            .map(|hint| format!(" {}", abridge(&hint.to_string(), 200)))
            .unwrap_or_default();
        let mut lines = vec![
            format!(
                "Step {} failed ({file}:{}): {}{hint}",
                instruction.label, step.line, step.words
            ),
            error.message.trim_end().into(),
        ];
        lines.extend(pass.describe_turn());
        // "Safe to retry" after a failed expectation would seem to speak of the click before it.
        let is_expectation =
            instruction.desktop_step().is_some_and(|step| step.action.is_expectation());
        // Nor is it safe to retry a row that an earlier step may have stored.
        let is_in_doubt = self.request.data.is_some() && pass.evidence.is_committed;
        let delivery = error
            .delivery
            .filter(|&how| !(is_expectation || (is_in_doubt && how == Delivery::NotDelivered)));
        lines.extend(delivery.map(|delivery| delivery.to_string()));
        let idle = pass.evidence.idle_input.iter();
        lines.extend(idle.map(|(label, note)| format!("The last input was step {label}: {note}")));
        let message = self.open_message().map(Dialog::text);
        lines.extend(
            message
                .filter(|text| !error.message.contains(text))
                .map(|text| format!("A dialog is open. {text}")),
        );
        // A batch resumes by itself, and after On failure the app is no longer where the step left it.
        let can_resume = !self.request.is_test
            && self.request.data.is_none()
            && self.plan.range_of(Phase::OnFailure).is_empty();
        let advice = (self.state.position.as_ref().filter(|_| can_resume)).and_then(|position| {
            resume_advice(self.caller, self.plan, position, self.state.app.as_deref())
        });
        let repeats_commit =
            advice.is_some() && pass.evidence.has_just_committed() && error.delivery.is_none();
        lines.extend(
            repeats_commit.then(|| {
                "That step may have stored its record. Check that before you resume.".into()
            }),
        );
        self.with_screenshot(instruction, lines, error, advice).await
    }

    /// The message box that the app last showed.
    fn open_message(&self) -> Option<Dialog<'_>> {
        let view = self.driver.as_ref().and_then(Driver::last_view)?;
        view.dialogs().into_iter().find(|dialog| dialog.is_message())
    }

    /// Replaces the message of `error` with `lines`, the path of a screenshot and `advice`, and completes its problem.
    pub(super) async fn with_screenshot(
        &mut self,
        instruction: &Instruction,
        mut lines: Vec<String>,
        error: ToolError,
        advice: Option<String>,
    ) -> ToolError {
        let (events, mut picture) = (self.call.toolbox().events(), None);
        let found = self.state.problem.take().unwrap_or(Cause::Step(error.code).into());
        let app_message = found.app_message.or_else(|| self.open_message().map(Dialog::words));
        if self.driver.is_some() || instruction.needs_desktop() {
            let kept = self
                .screen(instruction)
                .await
                .and_then(|screen| self.save_picture(instruction, "screen", &screen));
            picture = kept.ok();
        }
        lines.extend(self.state.app_log.as_ref().and_then(AppLog::tail));
        lines.extend(picture.iter().map(|path| format!("The screen then: {}", path.display())));
        self.state.problem = Some(Problem {
            cause: found.cause,
            step: Some((
                instruction.label.clone(),
                events.masked(&instruction.script_step().words),
            )),
            app_message: app_message.map(|words| events.masked(&words)),
            picture,
        });
        lines.extend(advice);
        ToolError { message: events.masked(&lines.join("\n")), ..error }
    }

    pub(super) async fn screen(&mut self, instruction: &Instruction) -> Result<RgbImage> {
        let driver = self.driver(instruction).await?;
        driver.capture(driver.monitors()?.into_iter().reduce(Rect::union).unwrap_or_default())
    }

    /// Stores a picture that shows why `instruction` failed.
    pub(super) fn save_picture(
        &self,
        instruction: &Instruction,
        title: &str,
        picture: &RgbImage,
    ) -> Result<PathBuf> {
        self.save_png(instruction, title, &png(picture)?)
    }

    pub(super) fn save_png(
        &self,
        instruction: &Instruction,
        title: &str,
        png: &[u8],
    ) -> Result<PathBuf> {
        let folder = &self.scripts.failures;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let path = folder.join(format!("{now}-{}-{title}.png", instruction.script.name()));
        files::write_own(&path, png)?;
        let mut all: Vec<_> = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        all.sort();
        // Another run may have removed it already.
        all.iter().rev().skip(MAX_PICTURES).for_each(|old| drop(fs::remove_file(old)));
        self.call
            .toolbox()
            .events()
            .emit(Event::Picture { title: title.into(), path: path.clone() });
        Ok(path)
    }
}
