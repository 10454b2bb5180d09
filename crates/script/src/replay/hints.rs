//! Doing what a hint says.

use deskhand_desktop::{Driver, Receipt};
use deskhand_platform::States;
use deskhand_step::{Action, Coordinate, Query, Step, Target, quote};
use deskhand_toolbox::{Code, NO_OUTPUT, ToolError, abridge};
use serde_json::json;

use super::Runner;
use crate::Result;
use crate::format::{Hint, command, template};
use crate::plan::Op;
use crate::values::Values;

/// A command in a script may be a build or a backup, which takes longer than one that a model tries.
const COMMAND_SECONDS: u64 = 600;

impl Runner<'_> {
    pub(super) async fn follow(
        &mut self,
        index: usize,
        op: &Op,
        hint: &Hint,
        values: &mut Values,
    ) -> Result<Option<String>> {
        match hint {
            Hint::Step(step) => self.step(index, op, step, values).await,
            Hint::Wheel(direction) => {
                let driver = self.driver(op).await?;
                let pointer = driver.pointer()?;
                let here = Target::Point(Coordinate::Screen(pointer.x, pointer.y));
                Ok(driver.act(Action::Scroll(Some(here), *direction, 3)).await?.note)
            }
            Hint::Shell(line) => {
                // The command may be another Deskhand.
                self.driver.iter().for_each(Driver::give_way);
                let arguments =
                    json!({"command": command::fill(line, values), "timeout": COMMAND_SECONDS});
                let output = self.scripts.shell.invoke(&arguments, self.call).await?.text;
                let output = self.call.toolbox().events().masked(output.trim_end());
                Ok(Some(abridge(&output, 2000)).filter(|output| output != NO_OUTPUT))
            }
            Hint::Read(of, name) => {
                let text = self.read(op, &template::fill_query(of, values)).await?;
                let remark = format!("{name} = {}", quote(&abridge(&text, 2000)));
                values.insert(name.clone(), text);
                crate::values::conceal(&op.script, values, self.call);
                Ok(Some(remark))
            }
            Hint::Snapshot(snapshot) => {
                let note = self.snapshot(op, snapshot, values).await?;
                self.repairs.judge(true);
                Ok(note)
            }
            Hint::Screenshot(file) => self.screenshot(op, &template::fill(file, values)).await,
            Hint::Run(..) => Ok(None),
        }
    }

    async fn step(
        &mut self,
        index: usize,
        op: &Op,
        step: &Step,
        values: &Values,
    ) -> Result<Option<String>> {
        let step = self.repairs.step_for(index).unwrap_or(step).clone();
        let ran = self.perform(op, &step, values).await;
        let ran =
            if self.request.heal { self.heal(index, op, &step, values, ran).await } else { ran }?;
        if matches!(step.action, Action::Expect(..) | Action::ExpectGone(..)) && !step.optional {
            self.repairs.judge(true);
        }
        Ok(ran.note)
    }

    pub(super) async fn perform(
        &mut self,
        op: &Op,
        step: &Step,
        values: &Values,
    ) -> Result<Receipt> {
        let mut step = template::fill_step(step, values);
        step.action.retarget(|target| {
            let Target::Element(query) = target else { return };
            for file in query.selectors_mut().iter_mut().flat_map(|selector| &mut selector.image) {
                *file = op.script.beside(file).to_string_lossy().into_owned();
                // A script's own pictures are part of it.
                let path = self.call.workspace().resolve(file).ok();
                path.filter(|path| {
                    op.script.path.parent().is_some_and(|folder| path.starts_with(folder))
                })
                .into_iter()
                .for_each(|path| self.call.approve_read(path));
            }
        });
        self.driver(op).await?.act(step).await
    }

    async fn read(&mut self, op: &Op, of: &Query) -> Result<String> {
        let (node, _) = self.driver(op).await?.locate(of).await?;
        let refuse =
            |why: &str| Err(ToolError::new(Code::ActionNotSupported, format!("{of} {why}.")));
        match node.states {
            states if states.contains(States::SECURE) => {
                refuse("holds a password, which is never read")
            }
            states if states.contains(States::CUT) => {
                refuse("holds more text than can be read whole")
            }
            states if states.contains(States::CHECKABLE) => {
                Ok(if states.contains(States::CHECKED) { "on" } else { "off" }.into())
            }
            _ => Ok(node.value.unwrap_or(node.name)),
        }
    }
}
