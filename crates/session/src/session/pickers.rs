//! The models and the conversations that the user can switch to.

use deskhand_toolbox::{abridge, tr};

use super::Session;
use super::agent::AgentState;
use crate::{Choice, Choices, Command, OpError, Reply, history};

const MAX_CONVERSATIONS: usize = 200;
const LABEL_CHARS: usize = 200;

impl Session {
    /// The sections of the settings, and then the other models of the default service, if that is the one in use.
    pub(super) async fn list_models(&mut self) -> Result<Reply, OpError> {
        let AgentState { config, model, model_name: current, .. } = &self.agent;
        let choice = |name: &str, detail: &str| Choice {
            is_current: name == current.name,
            ..Choice::new(name, detail, Command::SwitchModel(name.into()))
        };
        let sections: Vec<_> = config.model_sections().collect();
        let mut items: Vec<_> =
            sections.iter().map(|(name, own)| choice(name, own.unwrap_or_default())).collect();
        if items.iter().all(|item| !item.is_current) {
            let detail = if current.name == current.section {
                &model.endpoint().model
            } else {
                &current.section
            };
            items.insert(0, choice(&current.name, detail));
        }
        if config.model_name(None).section == current.section {
            let mut others =
                self.queue.interruptible(config.models_at_service(&current.section, model)).await?;
            others.retain(|other| {
                *other != model.endpoint().model
                    && !sections.contains(&(&current.section, Some(other)))
            });
            items.extend(others.iter().map(|other| choice(other, &current.section)));
        }
        Ok(Reply::Choices(Choices { title: tr!("Go on with which model?"), items }))
    }

    pub(super) fn list_conversations(&self) -> Reply {
        let all = history::conversations(&self.agent.config, "", false);
        let others =
            all.filter(|listing| listing.id != self.conversation_id()).take(MAX_CONVERSATIONS);
        let choice = |listing: deskhand_agent::Listing| {
            let time = history::format_recent_time(history::modified_at(&listing));
            let detail = format!("{time}  {}", listing.id.rsplit('-').next().unwrap_or_default());
            Choice::new(
                abridge(listing.words.trim(), LABEL_CHARS),
                detail,
                Command::SwitchConversation(Some(listing.id)),
            )
        };
        match others.map(choice).collect::<Vec<_>>() {
            items if items.is_empty() => Reply::Note(tr!("This folder has no other conversation.")),
            items => {
                Reply::Choices(Choices { title: tr!("Go on with which conversation?"), items })
            }
        }
    }
}
