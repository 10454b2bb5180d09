//! Finds a replacement for a target that is gone: by the step's words, and then by asking the model.
//!
//! Both only name an element. The step itself then runs on that element, once, and through the gate.

use deskhand_desktop::{Receipt, descendants, takes_ref};
use deskhand_platform::{Node, Point, States};
use deskhand_step::{Action, Coordinate, Query, Step, Target, normalise};
use deskhand_toolbox::{Code, Delivery, ToolError, mentions};

use super::runner::Runner;
use crate::format::{Hint, Values, template};
use crate::plan::Instruction;
use crate::{ModelRequest, Result};

/// With one of these, a control that the step names may be the one to avoid.
const NEGATIONS: &[&str] =
    &["not", "don't", "never", "without", "instead", "avoid", "不", "别", "勿", "而非"];

impl Runner<'_, '_> {
    /// Runs `step` again on a new target if `ran` shows that the old one is lost.
    pub(super) async fn heal(
        &mut self,
        index: usize,
        instruction: &Instruction,
        step: &Step,
        values: &Values,
        ran: Result<Receipt>,
    ) -> Result<Receipt> {
        let is_lost = |error: &ToolError| error.delivery == Some(Delivery::NotDelivered);
        let old = match (step.action.targets().as_slice(), &step.action, &ran) {
            // An expectation is what repairs are judged by, and a name from a parameter is data.
            (_, action, _) if action.is_expectation() => return ran,
            ([old], ..) if template::names(&old.to_string()).next().is_some() => return ran,
            ([old @ Target::Element(_)], _, Err(error))
                if is_lost(error) && error.code == Code::ElementNotFound =>
            {
                old.clone()
            }
            ([old @ Target::Point(_)], Action::Click(..), Ok(receipt)) if receipt.was_idle => {
                old.clone()
            }
            ([old @ Target::Point(_)], Action::Click(..), Err(error))
                if is_lost(error)
                    && matches!(error.code, Code::WindowNotFound | Code::InvalidArgs) =>
            {
                old.clone()
            }
            _ => return ran,
        };
        let found = match self.find_by_words(instruction, step, &old).await {
            Some(query) => Some((query, "the step's words")),
            None => self.find_by_model(instruction, step).await?.map(|query| (query, "the model")),
        };
        let unhealed = |ran: Result<Receipt>| {
            ran.map_err(|error| ToolError {
                message: format!("{}\nHealing found nothing to take its place.", error.message),
                ..error
            })
        };
        let Some((query, finder)) = found else { return unhealed(ran) };
        let Ok((node, mut stable)) = self.driver(instruction).await?.locate(&query).await else {
            return unhealed(ran);
        };
        // The click was on that very element, and may have done its work unseen.
        let clicked = ran.is_ok().then_some(&old);
        if let Some(point) = self.point_of(instruction, clicked).await
            && node.is_at(point)
        {
            return ran;
        }
        template::rewrite_names(&mut stable, template::escape);
        let mut repaired = step.clone();
        repaired.action.retarget(|target| *target = Target::Element(stable.clone()));
        let receipt = self.perform(instruction, &repaired, values).await?;
        self.state.repairs.add_step(index, instruction, repaired);
        let note = format!("{old} is taken to be {stable} now, by {finder}.");
        Ok(Receipt {
            note: Some(
                receipt.note.as_ref().map_or(note.clone(), |more| format!("{note} It was {more}")),
            ),
            ..receipt
        })
    }

    async fn point_of(
        &mut self,
        instruction: &Instruction,
        target: Option<&Target>,
    ) -> Option<Point> {
        match *target? {
            Target::Point(Coordinate::Screen(x, y)) => Some(Point { x, y }),
            Target::Point(Coordinate::Percent(x, y)) => {
                let view = self.driver(instruction).await.ok()?.view().await.ok()?;
                Some(view.front()?.window.bounds.at_percent(x, y))
            }
            _ => None,
        }
    }

    async fn find_by_words(
        &mut self,
        instruction: &Instruction,
        step: &Step,
        old: &Target,
    ) -> Option<Query> {
        let old_selector = match old {
            Target::Element(query) if query.outer().is_some() => return None,
            Target::Element(query) => Some(query.innermost()),
            Target::Point(_) => None,
        };
        let old_name = old_selector
            .and_then(|selector| selector.name.as_ref())
            .map(|name| normalise(&name.text()));
        // The targets of the step's other hints cannot be the one that this hint meant.
        let others = instruction.script_step().hints.iter().filter_map(|(_, hint)| match hint {
            Hint::Step(other) if other != step => Some(other.action.targets()),
            _ => None,
        });
        let other_names = others.flatten().filter_map(|other| match other {
            Target::Element(query) => query.innermost().name.clone(),
            Target::Point(_) => None,
        });
        let other_names: Vec<_> = other_names.collect();
        let is_taken =
            |node: &Node| other_names.iter().any(|name| name.closeness(&node.name).is_some());
        let takes_value = step.action.enters_text();
        let suits = |node: &&Node| {
            let holds_value = node.role.takes_label() || node.states.contains(States::CHECKABLE);
            takes_ref(node)
                && !node.role.is_frame()
                && (holds_value || !takes_value)
                && !is_taken(node)
        };
        let driver = self.driver(instruction).await.ok()?;
        let pane = driver.view().await.ok()?.front()?.clone();
        let controls: Vec<_> = descendants(&pane.root).filter(suits).collect();
        let names: Vec<_> = controls.iter().map(|node| node.name.as_str()).collect();
        let meant = meant_by(&instruction.script_step().words, old_name.as_deref(), &names)?;
        Some(driver.refer_to(pane.window.pid, controls[meant]))
    }

    async fn find_by_model(
        &mut self,
        instruction: &Instruction,
        step: &Step,
    ) -> Result<Option<Query>> {
        let Some(model) = self.scripts.model.as_ref().filter(|_| self.has_model) else {
            return Ok(None);
        };
        let question = format!(
            "The step: {}\nIts hint, whose target is gone: {}",
            instruction.script_step().words,
            Hint::Step(step.clone())
        );
        let request = ModelRequest {
            instructions: deskhand_toolbox::prompt!("heal"),
            input: self.model_input(instruction, &question).await?,
            tools: vec![self.scripts.desktop()?.look()],
            max_turns: crate::MAX_MODEL_TURNS,
            verdicts: &["TARGET", "NONE"],
        };
        Ok(match model.run(request, self.call.toolbox()).await {
            Ok(("TARGET", rest)) => {
                let line =
                    rest.lines().next().unwrap_or_default().trim_matches(['`', '*', '.', ' ']);
                let reference = line
                    .split_whitespace()
                    .next()
                    .filter(|word| word.parse::<deskhand_step::Ref>().is_ok());
                reference.unwrap_or(line).parse().ok()
            }
            Ok(_) => None,
            Err(why) => {
                self.call.toolbox().events().notice(format!("The model could not help: {why}"));
                None
            }
        })
    }
}

/// Returns the index of the only one of `names` that `words` mention. `old` is the name of the lost target.
fn meant_by(words: &str, old: Option<&str>, names: &[&str]) -> Option<usize> {
    let words = words.to_lowercase();
    if NEGATIONS.iter().any(|word| mentions(&words, word)) {
        return None;
    }
    // A step that names its old target may name others too, such as its dialog.
    let old = old.filter(|old| mentions(&words, old));
    let is_meant = |name: &String| {
        !name.is_empty()
            && name.split_whitespace().all(|word| mentions(&words, word))
            && old.is_none_or(|old| mentions(name, old) || mentions(old, name))
    };
    let meant: Vec<_> = names
        .iter()
        .map(|name| normalise(name))
        .enumerate()
        .filter(|(_, name)| is_meant(name))
        .collect();
    // "Save As" in the words does not also mean "Save".
    let is_part =
        |name: &String| meant.iter().any(|(_, other)| other != name && mentions(other, name));
    match meant.iter().filter(|(_, name)| !is_part(name)).collect::<Vec<_>>().as_slice() {
        [(only, _)] => Some(*only),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::meant_by;

    #[test]
    fn words_name_one_control_or_none() {
        let names = ["Save changes", "Export", "Delete", "保存", "保存为", "Open", "Open"];
        assert_eq!(meant_by("Save the changes to the export", Some("save"), &names), Some(0));
        assert_eq!(meant_by("点击保存为", None, &names), Some(4));
        assert_eq!(meant_by("Press Export", Some("ok"), &names), Some(1));
        assert_eq!(meant_by("Click Apply in the Export dialog", Some("apply"), &names), None);
        assert_eq!(meant_by("Keep it, do not delete", None, &names), None);
        assert_eq!(meant_by("Open it", None, &names), None);
        assert_eq!(meant_by("Export, then delete", None, &names), None);
    }
}
