//! Runs the hints that decide and repeat.

use std::time::Duration;

use deskhand_desktop::Receipt;
use deskhand_step::quote;
use deskhand_toolbox::{Code, ToolError, abridge};

use super::compare;
use super::pass::{Loop, LoopKind, Pass};
use super::position::Turn;
use super::runner::{Progress, Runner};
use crate::arguments::plain_value;
use crate::format::{Block, Condition, Hint, Spelling, Values, template};
use crate::plan::{Instruction, InstructionKind};
use crate::{Result, failed, invalid};

/// The most times that one `while` repeats.
const MAX_TURNS: usize = 10_000;
/// The most turns in a row whose input changes nothing in the app.
const MAX_IDLE_TURNS: usize = 5;
/// The wait before the first new try. It grows by as much with each further one, up to ten times that.
const RETRY_PAUSE: Duration = Duration::from_millis(500);

impl Runner<'_, '_> {
    /// Decides whether the block at `index` runs, and moves `pass` into it or past it.
    pub(super) async fn begin_block(
        &mut self,
        index: usize,
        instruction: &Instruction,
        pass: &mut Pass,
    ) -> Result<Progress> {
        let Some((block, end)) = instruction.block() else { return Ok(Progress::with_note(None)) };
        let new = |kind| Loop { begin: index, turn: 0, kind };
        let (runs, receipt) = match block {
            Block::Else => (true, Receipt::default()),
            Block::If(condition) | Block::IfNot(condition) => {
                let (holds, receipt) =
                    self.evaluate(instruction, condition, pass.values(), false).await?;
                (holds == matches!(block, Block::If(_)), receipt)
            }
            Block::While(condition) => {
                if pass.loops.last().is_none_or(|last| last.begin != index) {
                    pass.loops.push(new(LoopKind::While { last: None, idle_turns: 0 }));
                }
                let (holds, receipt) =
                    self.evaluate(instruction, condition, pass.values(), true).await?;
                match holds {
                    true => self.check_progress(pass, block.reads_app())?,
                    false => drop(pass.loops.pop()),
                }
                (holds, receipt)
            }
            Block::ForEach(name, source) => {
                let items = self.items(index, name, source, pass.values()).await?;
                let has_items = !items.is_empty();
                if has_items {
                    pass.loops.push(new(LoopKind::ForEach { name: name.clone(), items }));
                    pass.begin_turn();
                }
                let note = pass
                    .describe_turn()
                    .filter(|_| has_items)
                    .or(Some("the list is empty.".into()));
                (has_items, Receipt { note, ..Receipt::default() })
            }
            &Block::Retry(retries) => {
                let (frames, start) = (pass.frames.len(), pass.evidence.mark());
                let exports = self.exports.count();
                pass.loops.push(new(LoopKind::Retry {
                    retries: retries as usize,
                    frames,
                    exports,
                    start,
                }));
                (true, Receipt::default())
            }
        };
        pass.next = if runs { index + 1 } else { end + 1 };
        Ok(Progress::Ran(receipt))
    }

    /// Whether `condition` holds. With `needs_enabled`, a disabled element does not count.
    async fn evaluate(
        &mut self,
        instruction: &Instruction,
        condition: &Condition,
        values: &Values,
        needs_enabled: bool,
    ) -> Result<(bool, Receipt)> {
        let fill = |text: &String| template::fill(text, values);
        let (holds, element, note) = match condition {
            Condition::Compare(left, operator, right) => {
                // The user's spelling applies neither to the script's own numbers, nor again to what has been converted.
                let operand = |text: &String| match plain_value(&instruction.script, text, values) {
                    Some(plain) => (plain, Spelling::PLAIN),
                    None if text.parse::<f64>().is_ok() => (text.clone(), Spelling::PLAIN),
                    None => (fill(text), self.request.spelling),
                };
                let (left, right) = (operand(left), operand(right));
                let holds = compare::holds((&left.0, left.1), *operator, (&right.0, right.1))
                    .or_else(invalid)?;
                let [left, right] = [left.0, right.0].map(|text| quote(&abridge(&text, 100)));
                (holds, None, format!("{left} {operator} {right} is {holds}."))
            }
            Condition::Shows(of, value) => {
                let (of, value) = (template::fill_query(of, values), value.as_ref().map(fill));
                let element =
                    self.driver(instruction).await?.find_settled(&of, value, needs_enabled).await?;
                let note = match (element.is_some(), needs_enabled) {
                    (true, _) => "it is there.",
                    (false, true) => "it is not there, or is disabled.",
                    (false, false) => "it is not there.",
                };
                (element.is_some(), element, note.into())
            }
        };
        Ok((holds, Receipt { note: Some(note), element, ..Receipt::default() }))
    }

    /// Fails if the innermost `while`, whose condition holds, seems to have no end.
    fn check_progress(&self, pass: &mut Pass, reads_app: bool) -> Result<()> {
        let Some(Loop { turn, kind: LoopKind::While { last, idle_turns }, .. }) =
            pass.loops.last_mut()
        else {
            return Ok(());
        };
        let view = self.driver.as_ref().and_then(|driver| driver.last_view()).filter(|_| reads_app);
        let is_idle = (view.zip(last.as_ref())).is_some_and(|(now, (then, mark))| {
            pass.evidence.has_operated_since(*mark) && !now.differs_from(then)
        });
        *idle_turns = if is_idle { *idle_turns + 1 } else { 0 };
        *last = view.map(|view| (view.clone(), pass.evidence.mark()));
        if *turn >= MAX_TURNS {
            return Err(failed(format!(
                "The condition still holds after {MAX_TURNS} turns, which is the limit. Check that the steps under it can end it."
            )));
        }
        if *idle_turns >= MAX_IDLE_TURNS {
            return Err(failed(format!(
                "The condition still holds, and the last {MAX_IDLE_TURNS} turns changed nothing in the app. Check that the steps under it can end it."
            )));
        }
        Ok(())
    }

    /// Moves `pass` back to the start of a `retry` around the `instruction` that failed, or else returns the error.
    pub(super) async fn retry(
        &mut self,
        instruction: &Instruction,
        pass: &mut Pass,
        mut error: ToolError,
    ) -> Result<()> {
        let is_final = matches!(error.code, Code::PolicyDenied | Code::InvalidArgs)
            || instruction.hint().is_some_and(Hint::ends_pass);
        let has_tries =
            |one: &Loop| matches!(one.kind, LoopKind::Retry { retries, .. } if one.turn < retries);
        let Some(depth) = pass.loops.iter().rposition(has_tries).filter(|_| !is_final) else {
            return Err(error);
        };
        let LoopKind::Retry { retries, frames, exports, start } = pass.loops[depth].kind else {
            return Err(error);
        };
        if let Err(why) = pass.evidence.rewind(start) {
            error.message =
                format!("{}\nIt was not tried again, since {why}.", error.message.trim_end());
            return Err(error);
        }
        pass.loops.truncate(depth + 1);
        pass.frames.truncate(frames);
        pass.loops[depth].turn += 1;
        let turn = pass.loops[depth].turn;
        self.call.toolbox().events().notice(format!("Trying again, {turn} of {retries}."));
        self.state.repairs.resolve(false);
        self.exports.keep_first(exports);
        self.driver.iter().for_each(deskhand_desktop::Driver::release_input);
        tokio::time::sleep(RETRY_PAUSE * turn.min(10) as u32).await;
        pass.begin_turn();
        Ok(())
    }

    /// Moves `pass` to the instruction at `target`, through the scripts and loops around it, which are at `turns`.
    pub(super) async fn resume(
        &mut self,
        pass: &mut Pass,
        target: usize,
        turns: Vec<Turn>,
    ) -> Result<()> {
        let (plan, mut turns) = (self.plan, turns.into_iter());
        pass.evidence.skip_over(plan, pass.next..target);
        for index in pass.next..target {
            let instruction = &plan.instructions[index];
            // A default must not stand in for what a step has read.
            let is_given = |name: &String| self.request.params.iter().any(|(own, _)| own == name);
            if let Some(name) =
                instruction.hint().and_then(Hint::result).filter(|name| !is_given(name))
            {
                pass.values().remove(name);
            }
            match (&instruction.kind, instruction.block()) {
                (InstructionKind::Enter(..) | InstructionKind::Leave, _) => {
                    // A value that is missing matters only if a step after `target` uses it.
                    pass.look_up_fields(instruction).ok();
                    pass.enter_or_leave(instruction, self.arguments, self.call)?;
                }
                (_, Some((Block::ForEach(name, source), end))) if end > target => {
                    pass.look_up_fields(instruction)?;
                    let items = self.items(index, name, source, pass.values()).await?;
                    let turn = items.find(&turns.next().unwrap_or_default())?;
                    pass.loops.push(Loop {
                        begin: index,
                        turn,
                        kind: LoopKind::ForEach { name: name.clone(), items },
                    });
                    pass.begin_turn();
                }
                // A `retry` is left out, since the steps that it would go back to may have stored something.
                (_, Some((Block::While(_), end))) if end > target => {
                    let kind = LoopKind::While { last: None, idle_turns: 0 };
                    pass.loops.push(Loop { begin: index, turn: 0, kind });
                }
                _ => {}
            }
        }
        pass.next = target;
        Ok(())
    }
}
