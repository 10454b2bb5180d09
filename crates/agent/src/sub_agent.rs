//! `agent`: hands a task to a sub-agent, so that its many results stay out of the main conversation.
//!
//! A sub-agent has its parent's prompt and tools, so a local server's cache of them still holds. Its calls go through
//! the same gate and checkpoints, and its turns and tokens count against the same limits.

use std::sync::Arc;

use deskhand_model::Model;
use deskhand_toolbox::{Call, Code, EffectKind, Output, Tool, ToolError, ToolKind, prompt};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::conversation::Record;
use crate::limits::Budget;
use crate::prompt::SystemPrompt;
use crate::{Agent, Conversation, Halt, Inbox, Limits};

tokio::task_local! {
    /// The agent whose task is running. It is `None` within a sub-agent, which may not start another.
    static PARENT: Option<Arc<Parent>>;
}

/// What a sub-agent takes from the agent that starts it.
pub(crate) struct Parent {
    model: Model,
    small_model: Option<Model>,
    prompt: SystemPrompt,
    budget: Arc<Budget>,
    limits: Limits,
}

impl Parent {
    /// Runs `work`, in which calls of the tool start sub-agents of this parent.
    pub(crate) fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        PARENT.scope(Some(self.into()), work)
    }
}

impl Agent<'_> {
    pub(crate) fn as_parent(&self, limits: Limits) -> Parent {
        Parent {
            model: self.model.clone(),
            small_model: self.small_model.cloned(),
            prompt: self.prompt.clone(),
            budget: self.budget.clone(),
            limits,
        }
    }
}

pub(crate) struct SubAgent;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    task: String,
}

impl Tool for SubAgent {
    type Args = Args;
    const NAME: &str = "agent";
    const KIND: ToolKind = ToolKind::Delegate;
    const DESCRIPTION: &str =
        "Have a sub-agent do a wide search or a long desktop errand. It knows only `task`.";
    const EFFECTS: &[EffectKind] = &[];

    fn summary(args: &Args) -> String {
        args.task.clone()
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let parent = PARENT.try_with(Clone::clone).ok().flatten().ok_or_else(|| {
            ToolError::new(
                Code::InvalidArgs,
                "No sub-agent can be started here. Do the task yourself.",
            )
        })?;
        let (toolbox, mut conversation) = (call.toolbox().for_sub_agent(), Conversation::default());
        let Parent { model, small_model, prompt, budget, limits } = &*parent;
        let mut agent = Agent {
            prompt: prompt.clone(),
            budget: budget.clone(),
            is_sub_agent: true,
            ..Agent::new(model, small_model.as_ref(), &toolbox, &[], &mut conversation)
        };
        let brief = format!("{}\n\n{}", toolbox.prompts().get(prompt!("errand")).trim(), args.task);
        agent.add_record(Record::Goal { text: brief.clone(), is_new: true });
        agent.add_user_message(brief.into());
        let ended = PARENT.scope(None, agent.run_turns(*limits, &Inbox::default())).await;
        let failure = match (ended, agent.completion.reason()) {
            (Ok(answer), None) => return Ok(answer.into()),
            (Ok(answer), Some(reason)) => {
                format!("The sub-agent did not finish. {reason}\n{answer}")
            }
            (Err(Halt(_, why)), _) => {
                format!("The sub-agent was stopped, maybe with part of the task done. {why}")
            }
        };
        Err(ToolError::new(Code::ActionFailed, failure))
    }
}
