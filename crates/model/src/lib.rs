//! Chat Completions, OpenAI Responses and Anthropic Messages behind one message type.
//!
//! Each protocol is a pure pair under `wire/`: a function from a [`Request`] to JSON, and a decoder
//! from stream events to a [`Reply`]. [`Model`] owns what they share: HTTP, retries and errors.
//!
//! Services attach signed or encrypted reasoning to a reply and reject a history without it. So a
//! reply keeps what the service sent, and that goes back unchanged to the model that wrote it.

mod call_style;
mod client;
mod endpoint;
mod error;
mod message;
pub mod ollama;
mod prompted;
mod request;
mod retry;
mod stream_filter;
mod text_calls;
mod usage;
mod wire;

pub use client::Model;
pub use endpoint::{Api, Endpoint, Secret, ToolCalls};
pub use error::ModelError;
pub use message::{Image, Message, Progress, Reply, Stop, ToolCall, ToolDef, ToolResult};
pub use request::{History, Request};
pub use usage::{Price, Usage};
