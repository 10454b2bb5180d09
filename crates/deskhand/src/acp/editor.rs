//! The editor, as one session sees it: events become updates, and questions become requests for permission.

use std::sync::{Arc, Mutex};

use agent_client_protocol::Client;
use agent_client_protocol::v1::{ConnectionTo, schema as acp};
use async_trait::async_trait;
use deskhand_agent::Conversation;
use deskhand_agent::memory::plan_items;
use deskhand_model::Message;
use deskhand_toolbox::{Answer, Asker, Change, Event, Outcome, Question, abridge, lock, tr};

use crate::terminal;

#[derive(Clone)]
pub struct Editor {
    connection: ConnectionTo<Client>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    session: Option<acp::SessionId>,
    /// The call that runs, and the changes that it has made.
    call: Option<(String, Vec<acp::ToolCallContent>)>,
    last_words: String,
    lone_questions: u64,
}

fn chunk(text: impl Into<String>) -> acp::ContentChunk {
    acp::ContentChunk::new(text.into().into())
}

fn diff(change: &Change) -> acp::ToolCallContent {
    acp::Diff::new(&change.path, &change.new).old_text(change.old.clone()).into()
}

/// Editors draw text as Markdown. A fence longer than any inside keeps it text.
fn verbatim(text: &str) -> acp::ToolCallContent {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end()).into()
}

fn call(id: &str, tool: &str, summary: &str) -> acp::ToolCall {
    let kind = match tool {
        "read" | "look" | "screenshot" | "resource" => acp::ToolKind::Read,
        "write" | "edit" => acp::ToolKind::Edit,
        "search" | "recall" | "tool_search" => acp::ToolKind::Search,
        "shell" | "act" | "script" => acp::ToolKind::Execute,
        "plan" => acp::ToolKind::Think,
        _ => acp::ToolKind::Other,
    };
    acp::ToolCall::new(id.to_owned(), abridge(format!("{tool} {summary}").trim(), 200)).kind(kind)
}

fn ending(id: &str, ok: bool, content: Vec<acp::ToolCallContent>) -> acp::SessionUpdate {
    let status = if ok { acp::ToolCallStatus::Completed } else { acp::ToolCallStatus::Failed };
    acp::SessionUpdate::ToolCallUpdate(acp::ToolCallUpdate::new(
        id.to_owned(),
        acp::ToolCallUpdateFields::new().status(status).content(content),
    ))
}

fn plan(plan: &str) -> acp::SessionUpdate {
    let status = |is_done| {
        if is_done { acp::PlanEntryStatus::Completed } else { acp::PlanEntryStatus::Pending }
    };
    let entries = plan_items(plan).map(|(is_done, text)| {
        acp::PlanEntry::new(text, acp::PlanEntryPriority::Medium, status(is_done))
    });
    acp::SessionUpdate::Plan(acp::Plan::new(entries.collect()))
}

impl Editor {
    pub fn new(connection: ConnectionTo<Client>) -> Self {
        Self { connection, state: Arc::default() }
    }

    /// Names the session, and tells the editor what has been said in it.
    pub fn begin(&self, conversation: &Conversation) -> acp::SessionId {
        use acp::SessionUpdate::{AgentMessageChunk, ToolCall, UserMessageChunk};
        let id =
            lock(&self.state).session.insert(acp::SessionId::new(conversation.id.clone())).clone();
        let updates = conversation.messages.iter().flat_map(|message| match message {
            Message::User(text, _) => vec![UserMessageChunk(chunk(text))],
            Message::Assistant(reply) => {
                let calls = reply
                    .calls
                    .iter()
                    .map(|made| ToolCall(call(&made.id, &made.name, &made.arguments)));
                (!reply.text.is_empty())
                    .then(|| AgentMessageChunk(chunk(&reply.text)))
                    .into_iter()
                    .chain(calls)
                    .collect()
            }
            Message::Results(results) => results
                .iter()
                .map(|result| {
                    ending(&result.call_id, !result.is_error, vec![verbatim(&result.text)])
                })
                .collect(),
        });
        updates
            .chain((!conversation.plan.is_empty()).then(|| plan(&conversation.plan)))
            .for_each(|update| self.send(&id, update));
        id
    }

    /// How the last task ended.
    pub fn last_words(&self) -> String {
        lock(&self.state).last_words.clone()
    }

    fn send(&self, session: &acp::SessionId, update: acp::SessionUpdate) {
        // An editor that has gone ends the connection, and with it the task.
        let _ = self
            .connection
            .send_notification(acp::SessionNotification::new(session.clone(), update));
    }

    pub fn show(&self, event: &Event) {
        use acp::SessionUpdate::{AgentMessageChunk, AgentThoughtChunk, ToolCall, UsageUpdate};
        let mut state = lock(&self.state);
        let Some(session) = state.session.clone() else { return terminal::print_news(event) };
        let update = match event {
            Event::Text { delta } => AgentMessageChunk(chunk(delta)),
            Event::Reasoning { delta } => AgentThoughtChunk(chunk(delta)),
            Event::Notice { text } | Event::Retry { reason: text, .. } => {
                AgentThoughtChunk(chunk(format!("\n{text}\n")))
            }
            Event::Plan { plan: text } => plan(text),
            Event::TurnStarted { context_used, context_tokens, .. } => {
                UsageUpdate(acp::UsageUpdate::new(*context_used, *context_tokens))
            }
            Event::CallStarted { id, tool, summary, arguments, .. } => {
                state.call = Some((id.clone(), Vec::new()));
                ToolCall(
                    call(id, tool, summary)
                        .status(acp::ToolCallStatus::InProgress)
                        .raw_input(arguments.clone()),
                )
            }
            Event::FileChanged { change, .. } => {
                return state.call.iter_mut().for_each(|(_, changes)| changes.push(diff(change)));
            }
            Event::CallFinished { id, ok, text, .. } => {
                let changes = state
                    .call
                    .take()
                    .map(|(_, changes)| changes)
                    .filter(|changes| !changes.is_empty());
                ending(id, *ok, changes.unwrap_or_else(|| vec![verbatim(text)]))
            }
            Event::TaskFinished { outcome, text, .. } => {
                state.last_words.clone_from(text);
                state
                    .call
                    .take()
                    .into_iter()
                    .for_each(|(id, changes)| self.send(&session, ending(&id, false, changes)));
                if *outcome != Outcome::Limit {
                    return;
                }
                AgentMessageChunk(chunk(format!("\n\n{text}")))
            }
            _ => return,
        };
        self.send(&session, update);
    }

    fn request(&self, question: &Question) -> Option<acp::RequestPermissionRequest> {
        use acp::PermissionOptionKind::{AllowAlways, AllowOnce, RejectOnce};
        let mut state = lock(&self.state);
        state.lone_questions += u64::from(state.call.is_none());
        let id = state
            .call
            .as_ref()
            .map_or(format!("question-{}", state.lone_questions), |(id, _)| id.clone());
        let content = question.change.as_deref().map_or_else(|| verbatim(&question.detail), diff);
        let call = acp::ToolCallUpdate::new(
            id,
            acp::ToolCallUpdateFields::new().title(question.title.clone()).content(vec![content]),
        );
        let options = [
            Some(acp::PermissionOption::new("once", tr!("Yes", "是"), AllowOnce)),
            question.always.as_ref().map(|scope| {
                acp::PermissionOption::new(
                    "always",
                    tr!("Always: {scope}", "总是：{scope}"),
                    AllowAlways,
                )
            }),
            Some(acp::PermissionOption::new("no", tr!("No", "否"), RejectOnce)),
        ];
        Some(acp::RequestPermissionRequest::new(
            state.session.clone()?,
            call,
            options.into_iter().flatten().collect(),
        ))
    }
}

#[async_trait]
impl Asker for Editor {
    fn is_attended(&self) -> bool {
        lock(&self.state).session.is_some()
    }

    async fn ask(&self, question: &Question) -> Answer {
        let Some(request) = self.request(question) else { return Answer::No };
        match self
            .connection
            .send_request(request)
            .block_task()
            .await
            .map(|response| response.outcome)
        {
            Ok(acp::RequestPermissionOutcome::Selected(chosen)) => {
                terminal::prompt::answer_in(&chosen.option_id.0, question).unwrap_or(Answer::No)
            }
            _ => Answer::No,
        }
    }

    /// The protocol has no way to ask for text.
    async fn ask_text(&self, _: &str, _: bool) -> Option<String> {
        None
    }
}
