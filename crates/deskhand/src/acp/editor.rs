//! One session's link to the editor: updates become ACP notifications, and questions become permission requests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use agent_client_protocol::Client;
use agent_client_protocol::v1::{ConnectionTo, schema as acp};
use deskhand_agent::memory::plan_items;
use deskhand_model::Message;
use deskhand_session::{
    Choice, Choices, Op, QuestionId, Reply, SessionHandle, SkillCommand, Transcript, Update,
};
use deskhand_toolbox::{
    Answer, CallId, Change, Detail, Envelope, Event, Outcome, Question, ToolKind, abridge, lock, tr,
};
use tokio_util::task::AbortOnDropHandle;

use super::offers;
use crate::terminal;

/// How much of a running command's output the editor is shown. Each update replaces the last.
const OUTPUT_BYTES: usize = 4000;

#[derive(Clone)]
pub struct Editor {
    connection: ConnectionTo<Client>,
    handle: SessionHandle,
    state: Arc<Mutex<EditorState>>,
}

#[derive(Default)]
struct EditorState {
    session: Option<acp::SessionId>,
    /// The id by which the editor knows each running call.
    calls: HashMap<CallId, String>,
    /// The end of what the running command has printed.
    output: String,
    skills: Vec<SkillCommand>,
    /// The task that waits for the editor's answer to the open question.
    question: Option<AbortOnDropHandle<()>>,
}

fn chunk(text: impl Into<String>) -> acp::ContentChunk {
    acp::ContentChunk::new(text.into().into())
}

fn diff(change: &Change) -> acp::ToolCallContent {
    acp::Diff::new(&change.path, &change.new).old_text(change.old.clone()).into()
}

/// Wraps `text` in a fence longer than any inside it, since editors would render it as Markdown.
fn fence(language: &str, text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

fn fenced(text: &str) -> acp::ToolCallContent {
    fence("", text).into()
}

fn tool_call(id: &str, tool: &str, kind: ToolKind, summary: &str) -> acp::ToolCall {
    let kind = match kind {
        ToolKind::Read | ToolKind::Look => acp::ToolKind::Read,
        ToolKind::Edit => acp::ToolKind::Edit,
        ToolKind::Search => acp::ToolKind::Search,
        ToolKind::Execute | ToolKind::Operate | ToolKind::Input => acp::ToolKind::Execute,
        ToolKind::Think | ToolKind::Delegate => acp::ToolKind::Think,
        ToolKind::Poll | ToolKind::Remote | ToolKind::Other => acp::ToolKind::Other,
    };
    acp::ToolCall::new(id.to_owned(), abridge(format!("{tool} {summary}").trim(), 200)).kind(kind)
}

fn call_finished(id: &str, ok: bool, content: Vec<acp::ToolCallContent>) -> acp::SessionUpdate {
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

/// The Markdown for a command's result. A task has already been shown as it ran.
fn markdown(reply: &Reply) -> Option<String> {
    Some(match reply {
        Reply::Task(_) | Reply::Help => return None,
        Reply::Done => tr!("Done"),
        Reply::Note(text) => text.clone(),
        Reply::Report(text) | Reply::Rewound { report: text, .. } => fence("", text),
        // An editor has no picker, so the user types the command again, with a choice.
        Reply::Choices(Choices { title, items }) => {
            let line = |choice: &Choice| {
                format!(
                    "{} {}  {}",
                    if choice.is_current { '*' } else { ' ' },
                    choice.label,
                    choice.detail
                )
            };
            format!(
                "{title}\n{}",
                fence("", &items.iter().map(line).collect::<Vec<_>>().join("\n"))
            )
        }
        Reply::List(items) => fence("", &items.join("\n")),
        Reply::Changes(changes) => {
            let files = changes.iter().map(|(path, change)| format!("{path}\n{}", change.diff()));
            fence("diff", &files.collect::<Vec<_>>().join("\n"))
        }
    })
}

fn permission_options(question: &Question) -> Vec<acp::PermissionOption> {
    use acp::PermissionOptionKind::{AllowAlways, AllowOnce, RejectOnce};
    let always = question.always.as_ref().map(|scope| {
        acp::PermissionOption::new("always", tr!("Always: {scope}", scope), AllowAlways)
    });
    let options = [
        Some(acp::PermissionOption::new("once", tr!("Yes"), AllowOnce)),
        always,
        Some(acp::PermissionOption::new("no", tr!("No"), RejectOnce)),
    ];
    options.into_iter().flatten().collect()
}

impl Editor {
    /// Shows the session behind `handle` in the editor, from now on.
    pub fn subscribe(connection: ConnectionTo<Client>, handle: &SessionHandle) -> Self {
        let editor = Self { connection, handle: handle.clone(), state: Arc::default() };
        let listener = editor.clone();
        handle.subscribe(move |update| listener.show(update));
        editor
    }

    /// Tells the editor which slash commands to offer. It must know the session's id by then.
    pub fn advertise_commands(&self) {
        self.send(acp::SessionUpdate::AvailableCommandsUpdate(offers::commands(&self.skills())));
    }

    pub fn skills(&self) -> Vec<SkillCommand> {
        lock(&self.state).skills.clone()
    }

    fn session(&self) -> Option<acp::SessionId> {
        lock(&self.state).session.clone()
    }

    fn send(&self, update: acp::SessionUpdate) {
        if let Some(session) = self.session() {
            // A send fails only if the editor has gone, which ends the connection and the task anyway.
            let _ =
                self.connection.send_notification(acp::SessionNotification::new(session, update));
        }
    }

    fn show(&self, update: &Update) {
        match update {
            Update::Event(envelope) if self.session().is_none() => {
                terminal::print_notices(&envelope.event)
            }
            Update::Event(envelope) => self.show_event(envelope),
            Update::ConversationOpened(transcript) => self.replay(transcript),
            Update::SkillsChanged(skills) => lock(&self.state).skills.clone_from(skills),
            Update::ModeChanged(mode) => self.send(acp::SessionUpdate::CurrentModeUpdate(
                acp::CurrentModeUpdate::new(mode.to_string()),
            )),
            Update::Finished(Ok(reply)) if let Some(text) = markdown(reply) => {
                self.send(acp::SessionUpdate::AgentMessageChunk(chunk(text)));
            }
            Update::Question { id, question, call } => self.ask(*id, question, *call),
            // The protocol has no way to ask for text.
            Update::TextQuestion { id, .. } => _ = self.handle.submit(Op::AnswerText(*id, None)),
            Update::QuestionClosed => lock(&self.state).question = None,
            _ => {}
        }
    }

    /// Takes the conversation's id as the session's, and shows the conversation again.
    fn replay(&self, transcript: &Transcript) {
        use acp::SessionUpdate::{AgentMessageChunk, ToolCall, UserMessageChunk};
        lock(&self.state).session = Some(acp::SessionId::new(transcript.id.clone()));
        for message in &transcript.messages {
            match message {
                Message::User(text, _) => self.send(UserMessageChunk(chunk(text))),
                Message::Assistant(reply) => {
                    if !reply.text.is_empty() {
                        self.send(AgentMessageChunk(chunk(&reply.text)));
                    }
                    for call in &reply.calls {
                        let kind =
                            transcript.tool_kinds.get(&call.name).copied().unwrap_or_default();
                        self.send(ToolCall(tool_call(&call.id, &call.name, kind, &call.arguments)));
                    }
                }
                Message::Results(results) => {
                    for result in results {
                        self.send(call_finished(
                            &result.call_id,
                            !result.is_error,
                            vec![fenced(&result.text)],
                        ));
                    }
                }
            }
        }
        if !transcript.plan.is_empty() {
            self.send(plan(&transcript.plan));
        }
    }

    /// The editor's id for a running call.
    fn id_of(&self, call: Option<CallId>) -> Option<String> {
        lock(&self.state).calls.get(&call?).cloned()
    }

    fn show_event(&self, Envelope { event, call, parent }: &Envelope) {
        use acp::SessionUpdate::{AgentMessageChunk, AgentThoughtChunk, ToolCall, UsageUpdate};
        let update = match event {
            // A model that works within a call reports through that call's result.
            Event::Text { .. } | Event::TurnStarted { .. } if call.is_some() => return,
            Event::Text { delta } => AgentMessageChunk(chunk(delta)),
            Event::Reasoning { delta } => AgentThoughtChunk(chunk(delta)),
            Event::Notice { text } | Event::Retry { reason: text, .. } => {
                AgentThoughtChunk(chunk(format!("\n{text}\n")))
            }
            Event::Plan { plan: text } => plan(text),
            Event::TurnStarted { context_used, context_tokens, .. } => {
                UsageUpdate(acp::UsageUpdate::new(*context_used, *context_tokens))
            }
            Event::CallStarted { id, tool, kind, summary, arguments, .. } => {
                // A nested call's id is unique only within its parent.
                let id = self.id_of(*parent).map_or(id.clone(), |parent| format!("{parent}/{id}"));
                lock(&self.state).output.clear();
                let started = tool_call(&id, tool, *kind, summary);
                lock(&self.state).calls.extend(call.map(|call| (call, id)));
                ToolCall(
                    started.status(acp::ToolCallStatus::InProgress).raw_input(arguments.clone()),
                )
            }
            Event::Output { text, .. } if let Some(id) = self.id_of(*call) => {
                let output = &mut lock(&self.state).output;
                *output += text;
                output
                    .drain(..output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES)));
                let fields = acp::ToolCallUpdateFields::new().content(vec![fenced(output)]);
                acp::SessionUpdate::ToolCallUpdate(acp::ToolCallUpdate::new(id, fields))
            }
            Event::CallFinished { ok, text, details, .. } => {
                let Some(id) = call.and_then(|call| lock(&self.state).calls.remove(&call)) else {
                    return;
                };
                let diffs: Vec<_> = details
                    .iter()
                    .filter_map(|detail| match detail {
                        Detail::File { change, .. } => Some(diff(change)),
                        _ => None,
                    })
                    .collect();
                call_finished(&id, *ok, if diffs.is_empty() { vec![fenced(text)] } else { diffs })
            }
            Event::TaskFinished { outcome, text, .. } if call.is_none() => {
                let stopped = std::mem::take(&mut lock(&self.state).calls);
                stopped.values().for_each(|id| self.send(call_finished(id, false, Vec::new())));
                if *outcome != Outcome::Limit {
                    return;
                }
                AgentMessageChunk(chunk(format!("\n\n{text}")))
            }
            _ => return,
        };
        self.send(update);
    }

    /// Sends a permission request, and submits the answer when it comes.
    fn ask(&self, id: QuestionId, question: &Question, call: Option<CallId>) {
        let Some(session) = self.session() else {
            self.handle.submit(Op::Answer(id, Answer::No));
            return;
        };
        let content = question.change.as_deref().map_or_else(|| fenced(&question.detail), diff);
        let call = acp::ToolCallUpdate::new(
            self.id_of(call).unwrap_or_else(|| format!("question-{}", id.0)),
            acp::ToolCallUpdateFields::new().title(question.title.clone()).content(vec![content]),
        );
        let request =
            acp::RequestPermissionRequest::new(session, call, permission_options(question));
        let (connection, handle, question) =
            (self.connection.clone(), self.handle.clone(), question.clone());
        let asking = tokio::spawn(async move {
            let response = connection.send_request(request).block_task().await;
            let answer = match response.map(|response| response.outcome) {
                Ok(acp::RequestPermissionOutcome::Selected(chosen)) => {
                    terminal::prompt::parse_answer(&chosen.option_id.0, &question)
                }
                _ => None,
            };
            handle.submit(Op::Answer(id, answer.unwrap_or(Answer::No)));
        });
        lock(&self.state).question = Some(AbortOnDropHandle::new(asking));
    }
}
