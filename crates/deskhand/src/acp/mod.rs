//! `deskhand acp`: the Agent Client Protocol on standard input and output, for editors.
//!
//! A session is a stored conversation, under the same id, so an editor and the terminal can take turns with it.

mod editor;
mod offers;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::{ConnectionTo, Responder, schema as acp};
use agent_client_protocol::{
    Agent, Client, Error, Stdio, on_receive_notification, on_receive_request,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use deskhand_config::{Config, RuntimeOptions, WatchMode};
use deskhand_session::{
    Attachment, Message, Op, OpError, Reply, Session, SessionHandle, SessionOptions, slash,
};
use deskhand_toolbox::{Image, Mode, Outcome, Workspace, tr};
use editor::Editor;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc::unbounded_channel;

use crate::signals::ShutdownSignal;
use crate::{Exit, Fatal};

/// A request, queued for the main loop. Handlers only queue, since a slow handler blocks the connection.
enum Job {
    New(acp::NewSessionRequest, Responder<acp::NewSessionResponse>, ConnectionTo<Client>),
    Load(acp::LoadSessionRequest, Responder<acp::LoadSessionResponse>, ConnectionTo<Client>),
    Prompt(acp::PromptRequest, Responder<acp::PromptResponse>),
    SetMode(acp::SetSessionModeRequest, Responder<acp::SetSessionModeResponse>),
    Cancel(acp::SessionId),
}

struct OpenSession {
    handle: SessionHandle,
    editor: Editor,
    workspace: Workspace,
    /// How many prompts are running or waiting. A cancellation stops them all.
    prompts: Cell<usize>,
}

struct Sessions {
    open: RefCell<HashMap<acp::SessionId, Rc<OpenSession>>>,
    /// The mode that each session starts in, if the command line names one.
    mode: Option<Mode>,
}

fn failure(why: impl ToString) -> Error {
    Error::new(acp::ErrorCode::InternalError, why.to_string())
}

pub async fn serve(mode: Option<Mode>, stop: &ShutdownSignal) -> Result<Exit, Fatal> {
    let (jobs, mut waiting) = unbounded_channel();
    let pass = move |job| jobs.send(job).map_err(failure);
    let [new, load, prompt, set_mode, cancel] = std::array::from_fn(|_| pass.clone());
    let connection = Agent
        .v1()
        .name("deskhand")
        .on_receive_request(
            async |request: acp::InitializeRequest, responder, _| {
                responder.respond(initialize_response(&request))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            // There is nothing to do: the next session reloads the settings, and fails if they name no model.
            async |_: acp::AuthenticateRequest, responder, _| {
                responder.respond(acp::AuthenticateResponse::new())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request, responder, editor| new(Job::New(request, responder, editor)),
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request, responder, editor| load(Job::Load(request, responder, editor)),
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request, responder, _| prompt(Job::Prompt(request, responder)),
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request, responder, _| set_mode(Job::SetMode(request, responder)),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: acp::ListSessionsRequest, responder, _| {
                responder.respond_with_result(offers::conversations(&request))
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |note: acp::CancelNotification, _| cancel(Job::Cancel(note.session_id)),
            on_receive_notification!(),
        )
        .connect_to(Stdio::new());
    let sessions = Sessions { open: RefCell::default(), mode };
    let (mut connection, mut running) = (std::pin::pin!(connection), FuturesUnordered::new());
    let ended = loop {
        tokio::select! {
            Some(job) = waiting.recv() => running.push(sessions.handle(job)),
            Some(_) = running.next() => {}
            ended = &mut connection => break ended.map(|()| Exit::Done),
            () = stop.requested() => break Ok(Exit::Stopped),
        }
    };
    ended.map_err(|error| {
        Fatal(Exit::Failed, format!("The connection to the editor failed: {error}."))
    })
}

fn initialize_response(request: &acp::InitializeRequest) -> acp::InitializeResponse {
    let name = tr!("Set up a model");
    let setup = match request.client_capabilities.auth.terminal {
        true => acp::AuthMethod::Terminal(
            acp::AuthMethodTerminal::new("setup", name).args(vec!["--setup".into()]),
        ),
        false => acp::AuthMethod::Agent(
            acp::AuthMethodAgent::new("setup", name)
                .description(tr!("Run `deskhand acp --setup` in a terminal, and then go on here.")),
        ),
    };
    let abilities = acp::AgentCapabilities::new()
        .load_session(true)
        .session_capabilities(
            acp::SessionCapabilities::new().list(acp::SessionListCapabilities::new()),
        )
        .prompt_capabilities(acp::PromptCapabilities::new().image(true).embedded_context(true))
        .mcp_capabilities(acp::McpCapabilities::new().http(true).sse(true));
    acp::InitializeResponse::new(ProtocolVersion::V1)
        .agent_capabilities(abilities)
        .auth_methods(vec![setup])
        .agent_info(acp::Implementation::new("deskhand", env!("CARGO_PKG_VERSION")))
}

impl Sessions {
    async fn handle(&self, job: Job) -> Result<(), Error> {
        match job {
            Job::New(request, responder, editor) => {
                let opened = self.open(&request.cwd, &request.mcp_servers, None, editor).await;
                serve_session(opened, |opened| {
                    responder.respond_with_result(
                        opened.map(|(id, modes)| acp::NewSessionResponse::new(id).modes(modes)),
                    )
                })
                .await
            }
            Job::Load(request, responder, editor) => {
                // An open session locks its conversation's file, so it is closed first.
                let old = self.open.borrow_mut().remove(&request.session_id);
                if let Some(old) = old {
                    old.handle.submit(Op::Shutdown);
                    old.handle.closed().await;
                }
                let resume = Some(&*request.session_id.0);
                let opened = self.open(&request.cwd, &request.mcp_servers, resume, editor).await;
                serve_session(opened, |opened| {
                    responder.respond_with_result(
                        opened.map(|(_, modes)| acp::LoadSessionResponse::new().modes(modes)),
                    )
                })
                .await
            }
            Job::Prompt(request, responder) => responder
                .respond_with_result(self.prompt(request).await.map(acp::PromptResponse::new)),
            Job::SetMode(request, responder) => {
                responder.respond_with_result(self.set_mode(&request))
            }
            Job::Cancel(id) => self.get(&id).map(|session| {
                (0..session.prompts.get()).for_each(|_| _ = session.handle.submit(Op::Interrupt));
            }),
        }
    }

    fn get(&self, id: &acp::SessionId) -> Result<Rc<OpenSession>, Error> {
        self.open.borrow().get(id).cloned().ok_or_else(|| {
            Error::new(
                acp::ErrorCode::InvalidParams,
                format!("No session {id} is open. Start or load one first."),
            )
        })
    }

    fn set_mode(
        &self,
        request: &acp::SetSessionModeRequest,
    ) -> Result<acp::SetSessionModeResponse, Error> {
        let mode = request.mode_id.0.parse().map_err(|_| {
            let why = format!("There is no mode {}. Use ask, auto or plan.", request.mode_id);
            Error::new(acp::ErrorCode::InvalidParams, why)
        })?;
        self.get(&request.session_id)?.handle.submit(Op::SetMode(mode));
        Ok(acp::SetSessionModeResponse::new())
    }

    async fn open(
        &self,
        workspace: &Path,
        servers: &[acp::McpServer],
        resume: Option<&str>,
        connection: ConnectionTo<Client>,
    ) -> Result<(Session, Editor), Error> {
        let servers: Map<_, _> = servers.iter().filter_map(entry).collect();
        let config = Config::load_in(workspace)
            .and_then(|config| {
                config.with_editor_servers(&json!({"mcpServers": servers}).to_string())
            })
            .map_err(failure)?;
        if !config.has_model().await {
            return Err(Error::new(
                acp::ErrorCode::AuthRequired,
                "No model is set up. Run `deskhand acp --setup` in a terminal.",
            ));
        }
        let (handle, queue) = deskhand_session::channel();
        let editor = Editor::subscribe(connection, &handle);
        let options = SessionOptions {
            resume,
            mode: self.mode,
            answers_questions: true,
            runtime: RuntimeOptions {
                watch_mode: WatchMode::Possible,
                ..RuntimeOptions::default()
            },
            ..SessionOptions::default()
        };
        let session = Session::open(&config, options, queue).await.map_err(failure)?;
        let workspace = config.project().workspace().clone();
        let open = OpenSession { handle, editor: editor.clone(), workspace, prompts: Cell::new(0) };
        self.open.borrow_mut().insert(id_of(&session), open.into());
        Ok((session, editor))
    }

    async fn prompt(&self, request: acp::PromptRequest) -> Result<acp::StopReason, Error> {
        let (session, mut message) = (self.get(&request.session_id)?, Message::default());
        for block in request.prompt {
            add_content_block(block, &mut message, &session.workspace)?;
        }
        let is_advertised = slash::suits_editors(&message.text, &session.editor.skills());
        let op = match slash::parse(&message.text) {
            Some(op) if is_advertised => op.map_err(failure)?,
            _ => Op::Message(message),
        };
        session.prompts.update(|count| count + 1);
        let reply = session.handle.submit(op).reply().await;
        session.prompts.update(|count| count - 1);
        stop_reason(reply)
    }
}

fn id_of(session: &Session) -> acp::SessionId {
    acp::SessionId::new(session.conversation_id().to_owned())
}

/// Responds to the request that opened a session, and then runs that session until it is closed.
async fn serve_session(
    opened: Result<(Session, Editor), Error>,
    respond: impl FnOnce(Result<(acp::SessionId, acp::SessionModeState), Error>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (session, editor) = match opened {
        Ok(opened) => opened,
        Err(error) => return respond(Err(error)),
    };
    let modes = offers::modes(session.runtime().toolbox.rules().mode());
    respond(Ok((id_of(&session), modes)))?;
    editor.advertise_commands();
    Box::pin(session.serve()).await;
    Ok(())
}

fn stop_reason(reply: Result<Reply, OpError>) -> Result<acp::StopReason, Error> {
    let ending = match reply {
        Ok(Reply::Task(ending)) => ending,
        Ok(_) => return Ok(acp::StopReason::EndTurn),
        Err(OpError::Interrupted(_)) => return Ok(acp::StopReason::Cancelled),
        Err(error) => return Err(failure(error)),
    };
    match (ending.outcome, ending.last_reply) {
        (Outcome::Stopped, _) => Ok(acp::StopReason::Cancelled),
        (Outcome::Limit, _) => Ok(acp::StopReason::MaxTurnRequests),
        (_, Some(deskhand_model::Stop::Refused)) => Ok(acp::StopReason::Refusal),
        (Outcome::Done, _) | (_, Some(_)) => Ok(acp::StopReason::EndTurn),
        (Outcome::Failed | Outcome::Misconfigured, _) => Err(failure(ending.text)),
    }
}

/// Converts an MCP server that the editor supplied to a `.mcp.json` entry.
fn entry(server: &acp::McpServer) -> Option<(String, Value)> {
    let remote = |kind, url, headers: &[acp::HttpHeader]| {
        let headers: HashMap<_, _> =
            headers.iter().map(|header| (&header.name, &header.value)).collect();
        json!({"type": kind, "url": url, "headers": headers})
    };
    Some(match server {
        acp::McpServer::Stdio(server) => {
            let env: HashMap<_, _> =
                server.env.iter().map(|variable| (&variable.name, &variable.value)).collect();
            (
                server.name.clone(),
                json!({"command": server.command, "args": server.args, "env": env}),
            )
        }
        acp::McpServer::Http(server) => {
            (server.name.clone(), remote("http", &server.url, &server.headers))
        }
        acp::McpServer::Sse(server) => {
            (server.name.clone(), remote("sse", &server.url, &server.headers))
        }
        _ => return None,
    })
}

fn add_content_block(
    block: acp::ContentBlock,
    message: &mut Message,
    workspace: &Workspace,
) -> Result<(), Error> {
    let Message { text, attachments } = message;
    match block {
        acp::ContentBlock::Text(block) => *text += &block.text,
        acp::ContentBlock::Image(block) => {
            let file = BASE64_STANDARD.decode(block.data).map_err(failure)?;
            let fitted = deskhand_vision::fit_file(&file).map_err(failure)?;
            let image = Image { media_type: fitted.media_type.into(), bytes: fitted.bytes };
            attachments.push(Attachment::Image(image));
        }
        acp::ContentBlock::ResourceLink(link) => {
            let path = link.uri.parse::<url::Url>().ok().and_then(|url| url.to_file_path().ok());
            let file = path.filter(|path| path.is_file());
            *text += &format!(" {} ", file.as_ref().map_or(link.uri, |file| workspace.show(file)));
            attachments.extend(file.map(Attachment::File));
        }
        acp::ContentBlock::Resource(acp::EmbeddedResource {
            resource: acp::EmbeddedResourceResource::TextResourceContents(file),
            ..
        }) => attachments.push(Attachment::Text { source: file.uri, text: file.text }),
        _ => {
            return Err(failure(
                "Deskhand takes text, pictures and text files. Send the message without the rest.",
            ));
        }
    }
    Ok(())
}
