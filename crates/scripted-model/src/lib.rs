//! A model server that plays given replies, on all three protocols. Only tests and benchmarks use it.
//!
//! It is as strict as the real services. A request is refused unless it repeats the history so far unchanged, with the
//! reasoning, and has a result for every call. A lenient server requires only the results, for compacted conversations
//! and for other agents.

mod http;
mod ollama;
mod protocol;

use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};

use protocol::Protocol;
use serde_json::Value;

/// The server's scripted response to one request.
#[derive(Debug, Clone)]
pub enum Turn {
    /// Answers with text.
    Say(String),
    /// Calls tools, each with its arguments. A string stands for raw, maybe malformed, JSON.
    Call(Vec<(String, Value)>),
    /// Calls tools, and reports that it ran out of tokens.
    Truncated(Vec<(String, Value)>),
    /// Fails with this status and message.
    Fail(u16, String),
    /// Plays a turn, and closes the stream before its end.
    Cut(Box<Turn>),
    /// Sends nothing until the client disconnects.
    Hang,
}

/// A request, as the server got it.
#[derive(Debug, Clone)]
pub struct Request {
    /// The key, from whichever header the protocol uses.
    pub key: Option<String>,
    /// The JSON body.
    pub body: Value,
    /// The text of every tool result in the conversation.
    pub results: Vec<String>,
    /// How many pictures the conversation holds.
    pub images: usize,
    /// Whether the request only extends the previous one, so that a service's prompt cache would be hit.
    pub is_cached: bool,
    /// When the request arrived.
    pub at: std::time::Instant,
}

impl Request {
    /// The tools on offer, each with its `name`.
    pub fn tools(&self) -> Vec<&Value> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.map(|tool| tool.get("function").unwrap_or(tool)).collect()
    }

    /// The whole body, to be searched.
    pub fn text(&self) -> String {
        self.body.to_string()
    }

    /// The names of the tools on offer.
    pub fn tool_names(&self) -> Vec<&str> {
        self.tools().into_iter().filter_map(|tool| tool["name"].as_str()).collect()
    }
}

/// A running server. It lasts as long as the process.
pub struct ScriptedModel {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ScriptedModel {
    /// Plays `turns` in order, and then refuses.
    pub fn playing(turns: impl IntoIterator<Item = Turn>) -> io::Result<Self> {
        let mut turns = turns.into_iter().collect::<Vec<_>>().into_iter();
        Self::deciding(move |_| {
            turns.next().unwrap_or_else(|| Turn::Fail(400, "The script has ended.".into()))
        })
    }

    /// Lets `decide` choose each turn from the request.
    pub fn deciding(decide: impl FnMut(&Request) -> Turn + Send + 'static) -> io::Result<Self> {
        Self::start(false, decide)
    }

    /// Like [`Self::deciding`], but accepts any history in which each call has its result.
    pub fn lenient(decide: impl FnMut(&Request) -> Turn + Send + 'static) -> io::Result<Self> {
        Self::start(true, decide)
    }

    fn start(
        is_lenient: bool,
        mut decide: impl FnMut(&Request) -> Turn + Send + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let model = Self { address: listener.local_addr()?, requests: Arc::default() };
        let requests = model.requests.clone();
        std::thread::spawn(move || {
            let mut conversation = protocol::Conversation::default();
            let mut ollama = ollama::Ollama::default();
            conversation.is_lenient = is_lenient;
            for stream in listener.incoming().flatten() {
                // An I/O error means that the client hung up, which must not stop the server.
                let _ = answer(stream, &mut conversation, &mut ollama, &mut |request| {
                    requests.lock().unwrap_or_else(PoisonError::into_inner).push(request.clone());
                    decide(request)
                });
            }
        });
        Ok(model)
    }

    /// The server's `base_url`.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Every valid request so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn answer(
    mut stream: TcpStream,
    conversation: &mut protocol::Conversation,
    ollama: &mut ollama::Ollama,
    decide: &mut dyn FnMut(&Request) -> Turn,
) -> io::Result<()> {
    let (path, key, body) = http::read_request(&stream)?;
    if let Some(json) = ollama.answer(&path, &body) {
        return http::respond(&mut stream, 200, "application/json", &json.to_string());
    }
    let Some(protocol) = Protocol::at(&path) else {
        return http::refuse(&mut stream, 404, "No such path.");
    };
    let request = match conversation.check(protocol, key, body) {
        Ok(request) => request,
        Err(fault) => return http::refuse(&mut stream, 400, &fault),
    };
    let events = match decide(&request) {
        Turn::Fail(status, message) => return http::refuse(&mut stream, status, &message),
        Turn::Hang => return io::copy(&mut stream, &mut io::sink()).map(drop),
        Turn::Cut(turn) => {
            let mut events = protocol::Conversation::default().reply(protocol, &turn);
            events.truncate(events.len().saturating_sub(3));
            events
        }
        turn => conversation.reply(protocol, &turn),
    };
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    http::respond(&mut stream, 200, "text/event-stream", &body)
}
