//! Runs a hint.

use deskhand_desktop::Receipt;
use deskhand_step::{Action, Coordinate, Step, Target, quote};
use deskhand_toolbox::{Detail, EMPTY_RESULT, NO_OUTPUT, abridge};

use super::runner::{Progress, Runner};
use crate::arguments::mask_secrets;
use crate::format::{Hint, Values, template};
use crate::plan::Instruction;
use crate::{Cause, Result, clock, fields};

impl Runner<'_, '_> {
    pub(super) async fn run_hint(
        &mut self,
        index: usize,
        instruction: &Instruction,
        hint: &Hint,
        values: &mut Values,
    ) -> Result<Progress> {
        let note = match hint {
            Hint::Step(step) => {
                return self.step(index, instruction, step, values).await.map(Progress::Ran);
            }
            Hint::Wheel(direction) => {
                let driver = self.driver(instruction).await?;
                let pointer = driver.pointer()?;
                let here = Target::Point(Coordinate::Screen(pointer.x, pointer.y));
                Ok(driver.act(Action::Scroll(Some(here), *direction, 3)).await?.note)
            }
            Hint::Shell(line) => {
                let output = self.run_command(&*self.scripts.shell, hint, line, values).await?;
                let output = self.call.toolbox().events().masked(output.trim_end());
                Ok(Some(abridge(&output, 2000)).filter(|output| output != NO_OUTPUT))
            }
            Hint::Output(name, line) => {
                let output = self.run_command(&*self.scripts.capture, hint, line, values).await?;
                Ok(Some(self.assign(
                    instruction,
                    name,
                    output.trim_end_matches(['\r', '\n']),
                    values,
                )))
            }
            Hint::Call(tool_call) => {
                let output = self.call_tool(hint, tool_call, values).await?;
                Ok(tool_call.result.as_ref().map(|name| {
                    let text = if output.text == EMPTY_RESULT { "" } else { &output.text };
                    let note = self.assign(instruction, name, text, values);
                    values.extend(
                        output.data.map(|data| (fields::structure_name(name), data.to_string())),
                    );
                    note
                }))
            }
            Hint::Read(of, name) => {
                let of = template::fill_query(of, values);
                let (element, text) = self.driver(instruction).await?.read_text(&of).await?;
                let note = Some(self.assign(instruction, name, &text, values));
                return Ok(Progress::Ran(Receipt {
                    note,
                    element: Some(element),
                    ..Receipt::default()
                }));
            }
            Hint::Skip(reason) => return Ok(Progress::Skipped(template::fill(reason, values))),
            &Hint::Verdict { is_stored } => return Ok(Progress::Verdict { is_stored }),
            Hint::Fail(reason) => {
                let reason = self.call.toolbox().events().masked(&template::fill(reason, values));
                self.state.fail(Cause::Scripted(reason.clone()), reason)
            }
            Hint::Snapshot(snapshot) => {
                let note = self.snapshot(instruction, snapshot, values).await?;
                self.state.repairs.resolve(true);
                Ok(note)
            }
            Hint::Screenshot(file) => {
                self.screenshot(instruction, &template::fill(file, &clock::for_file_name(values)))
                    .await
            }
            Hint::Run(..) | Hint::Commit(_) | Hint::Block(_) => Ok(None),
        };
        note.map(Progress::with_note)
    }

    /// Gives `name` its value, and returns the note for the report.
    fn assign(
        &self,
        instruction: &Instruction,
        name: &str,
        text: &str,
        values: &mut Values,
    ) -> String {
        values.remove(&fields::structure_name(name));
        values.insert(name.into(), text.into());
        mask_secrets(&instruction.script, values, self.call);
        let text = abridge(&self.call.toolbox().events().masked(text), 2000);
        let note = format!("{name} = {}", quote(&text));
        self.call.report(Detail::Value { name: name.into(), text });
        note
    }

    async fn step(
        &mut self,
        index: usize,
        instruction: &Instruction,
        step: &Step,
        values: &Values,
    ) -> Result<Receipt> {
        let step = self.state.repairs.step_for(index).unwrap_or(step).clone();
        let ran = self.perform(instruction, &step, values).await;
        let ran = if self.request.heal {
            self.heal(index, instruction, &step, values, ran).await
        } else {
            ran
        }?;
        if step.action.is_expectation() && !step.optional {
            self.state.repairs.resolve(true);
        }
        Ok(ran)
    }

    pub(super) async fn perform(
        &mut self,
        instruction: &Instruction,
        step: &Step,
        values: &Values,
    ) -> Result<Receipt> {
        let mut step = match step.action {
            Action::Export(..) => template::fill_step(step, &clock::for_file_name(values)),
            _ => template::fill_step(step, values),
        };
        let folder = instruction.script.path.parent();
        step.action.change_queries(|query| {
            for file in query.images_mut() {
                *file = instruction.script.beside(file).to_string_lossy().into_owned();
                // Pictures in the script's folder are part of the script, so reading them needs no approval.
                if let Ok(path) = self.call.workspace().resolve(file)
                    && folder.is_some_and(|folder| path.starts_with(folder))
                {
                    self.call.approve_read(path);
                }
            }
        });
        self.act_in_same_tab(instruction, step).await
    }
}
