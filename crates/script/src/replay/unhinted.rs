//! Hands a step without a hint to the configured model, or else to the caller.

use deskhand_toolbox::{Image, Output, mentions};

use super::runner::{Progress, Runner};
use crate::format::{Values, template};
use crate::plan::Instruction;
use crate::{ModelRequest, Result, draft, failed};

/// A step with one of these words depends on the situation, so it never gets hints, whatever the model says.
const SITUATIONAL_WORDS: &[&str] = &[
    "if",
    "when",
    "unless",
    "until",
    "any",
    "each",
    "every",
    "newest",
    "latest",
    "oldest",
    "recent",
    "last",
    "next",
    "largest",
    "smallest",
    "highest",
    "lowest",
    "current",
    "today",
    "yesterday",
    "unread",
    "如果",
    "若",
    "直到",
    "每",
    "所有",
    "最",
    "当前",
    "今天",
    "今日",
    "昨",
    "本周",
    "本月",
    "未读",
];

impl Runner<'_, '_> {
    pub(super) async fn delegate(
        &mut self,
        index: usize,
        instruction: &Instruction,
        values: &Values,
    ) -> Result<Progress> {
        let words = template::fill(&instruction.script_step().words, values);
        let app = self.driver(instruction).await?.app().map(String::from);
        let mut input = self.model_input(instruction, &format!("The step: {words}")).await?;
        let Some(model) = self.scripts.model.as_ref().filter(|_| self.has_model) else {
            let name = instruction.script.name();
            input.text = format!(
                "Paused at step {} of {name}, which has no hint. Do it with `act`, then call `script` with action `continue`.\n{}",
                instruction.label, input.text
            );
            return Ok(Progress::Paused(input));
        };
        let request = ModelRequest {
            instructions: deskhand_toolbox::prompt!("step"),
            input,
            tools: self.scripts.desktop()?.tools(self.scripts.step_log.observer()),
            max_turns: crate::MAX_MODEL_TURNS,
            verdicts: &["DONE", "DECIDED", "FAILED"],
        };
        let log_start = self.scripts.step_log.len(self.call.caller());
        let not_done = |why: String| failed(format!("The model did not get it done: {why}"));
        let (verdict, reason) = model.run(request, self.call.toolbox()).await.map_err(not_done)?;
        if verdict == "FAILED" {
            return Err(not_done(reason));
        }
        let done = self.scripts.step_log.take_since(self.call.caller(), log_start);
        let remark = if done.is_empty() { "the model did nothing" } else { "done by the model" };
        let lower = instruction.script_step().words.to_lowercase();
        if self.request.heal
            && verdict == "DONE"
            && !SITUATIONAL_WORDS.iter().any(|word| mentions(&lower, word))
        {
            let used = values.iter().filter(|(name, _)| instruction.placeholders().contains(name));
            let used = used.map(|(name, value)| (name.clone(), value.clone())).collect();
            if let Some(hints) = draft::hints_for(done, app, &used) {
                self.state.repairs.add_hints(index, instruction, &hints);
            }
        }
        Ok(Progress::with_note(Some(format!("{remark}. {reason}").trim_end().into())))
    }

    /// Builds a model's input from `question`, the script's prose and the screen. It drops the driver.
    pub(super) async fn model_input(
        &mut self,
        instruction: &Instruction,
        question: &str,
    ) -> Result<Output> {
        let driver = self.driver(instruction).await?;
        let outline = driver.outline().await.unwrap_or_else(|error| error.message);
        let images = self.screen(instruction).await.ok().and_then(|screen| {
            let fitted = deskhand_vision::fit(&deskhand_vision::shrink(screen).ok()?).ok()?;
            Some(Image { media_type: fitted.media_type.into(), bytes: fitted.bytes })
        });
        *self.driver = None;
        let script = &instruction.script;
        let parts = [
            ("The script is for", &script.front_matter.description),
            ("Its prerequisites", &script.prerequisites),
        ];
        let parts = parts.into_iter().filter(|(_, text)| !text.trim().is_empty());
        let context: String =
            parts.map(|(title, text)| format!("{title}: {}\n", text.trim())).collect();
        let text = self
            .call
            .toolbox()
            .events()
            .masked(&format!("{question}\n{context}On screen:\n{outline}"));
        Ok(Output::new(text, images))
    }
}
