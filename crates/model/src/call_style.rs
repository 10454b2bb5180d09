//! Detects whether a model makes native tool calls, and falls back to calls in plain text.
//!
//! The first real request is the first test. If its reply has no call, small probe requests follow, and only if they
//! all fail are calls sent as text. A first reply with a call in its text needs no probe: the server does not parse
//! calls, and may also leave them out of the history that it shows the model.

use std::time::Duration;

use serde_json::{Map, json};

use crate::stream_filter::{StreamFilter, after_thinking};
use crate::wire::Sink;
use crate::{
    Message, Model, ModelError, Progress, Reply, Request, Stop, ToolCalls, ToolDef, prompted,
    text_calls,
};

/// The number of probes. A model that can call tools may still answer one probe with text.
const PROBES: usize = 2;

fn is_about_tools(error: &ModelError) -> bool {
    matches!(error, ModelError::Rejected(words) | ModelError::Busy(words) | ModelError::NotFound(words)
        if ["tool", "function"].iter().any(|word| words.to_lowercase().contains(word)))
}

impl Model {
    /// Gets the model's next reply. Dropping the future closes the connection.
    pub async fn complete(
        &self,
        request: Request<'_>,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, ModelError> {
        let style = if request.tools.is_empty() { ToolCalls::Native } else { self.tool_calls() };
        let result = self.complete_in(style, request, progress).await;
        let found = match &result {
            _ if style != ToolCalls::Auto => return result,
            Ok(reply) if !reply.calls.is_empty() => {
                let is_native = reply.origin.is_some();
                self.remember(if is_native { ToolCalls::Native } else { ToolCalls::Prompted });
                return result;
            }
            Ok(Reply { stop: Stop::Complete, .. }) => self.probe().await,
            Err(error) if is_about_tools(error) => self.probe().await,
            _ => return result,
        };
        let Ok(found) = found else { return result };
        self.remember(found);
        if found == ToolCalls::Native {
            return result;
        }
        progress(Progress::Retry(
            "the model makes no native tool calls, so they go as text from now on",
            Duration::ZERO,
        ));
        self.complete_in(found, request, progress).await
    }

    /// Detects the style of tool calls without the cache, and fails if the model calls no tool in that style.
    pub async fn check(&self) -> Result<ToolCalls, ModelError> {
        let set = self.endpoint().tool_calls;
        let style = if set == ToolCalls::Auto { self.probe().await? } else { set };
        if (set, style) != (ToolCalls::Auto, ToolCalls::Native)
            && !self.calls_probe_tool(style).await?
        {
            return Err(ModelError::NoToolCall);
        }
        self.remember(style);
        Ok(style)
    }

    async fn probe(&self) -> Result<ToolCalls, ModelError> {
        for _ in 0..PROBES {
            match self.calls_probe_tool(ToolCalls::Native).await {
                Ok(true) => return Ok(ToolCalls::Native),
                Ok(false) => {}
                Err(error) if is_about_tools(&error) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(ToolCalls::Prompted)
    }

    async fn calls_probe_tool(&self, style: ToolCalls) -> Result<bool, ModelError> {
        let schema =
            Map::from_iter([("type".into(), json!("object")), ("properties".into(), json!({}))])
                .into();
        let tools =
            [ToolDef { name: "ping".into(), description: "Check the connection.".into(), schema }];
        let messages = vec![Message::User("Call the tool `ping`.".into(), Vec::new())].into();
        let request = Request {
            system: "You are checking a connection.",
            tools: &tools,
            messages: &messages,
        };
        let reply = self.complete_in(style, request, &mut |_| {}).await?;
        let is_in_style = style == ToolCalls::Prompted || reply.origin.is_some();
        Ok(is_in_style && !reply.calls.is_empty())
    }

    /// Gets a reply with calls in `style`. One whose calls were read from its text has no `origin`.
    async fn complete_in(
        &self,
        style: ToolCalls,
        request: Request<'_>,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, ModelError> {
        let instructions = self
            .endpoint()
            .prompted_instructions
            .as_deref()
            .unwrap_or(include_str!("../prompts/prompted.md"));
        let is_prompted = style == ToolCalls::Prompted;
        let system = is_prompted.then(|| prompted::system(request, instructions));
        let sent =
            system.as_ref().map_or(request, |system| Request { system, tools: &[], ..request });
        let mut filter = StreamFilter::new(is_prompted);
        let mut reply =
            self.send(sent, is_prompted, &mut |update| filter.pass(update, progress)).await?;
        reply.text = after_thinking(&reply.text).into();
        let in_text = if is_prompted {
            Some(text_calls::extract(&reply.text, request.tools))
        } else if request.tools.is_empty() || !reply.calls.is_empty() {
            None
        } else {
            text_calls::extract_stray(&reply.text, request.tools)
        };
        if let Some((text, calls)) = in_text {
            reply = Reply { text, calls, verbatim: Vec::new(), origin: None, ..reply };
        }
        filter.finish(&reply.text, progress);
        Ok(reply)
    }
}
