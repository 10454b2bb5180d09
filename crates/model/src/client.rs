//! HTTP: sending a request, reading its stream, and trying again.

use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use deskhand_net::{body_up_to, http_client, root_cause};
use futures_util::StreamExt;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::error::words_of;
use crate::wire::{self, Sink};
use crate::{ModelError, Progress, Reply, Request, ToolCalls, Usage, retry};

const MAX_STREAM_BYTES: usize = 256 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// Taken for a model's context until it says that it has less.
const USUAL_CONTEXT: u64 = 128_000;

/// A wire protocol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Api {
    /// Chat Completions, which most services imitate.
    Chat,
    /// OpenAI Responses.
    Responses,
    /// Anthropic Messages.
    Messages,
}

/// A key. It cannot be printed by accident.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    /// Anything shorter is a placeholder such as `ollama`, and masking it would only garble text.
    pub const MIN_LENGTH: usize = 8;

    /// The key itself.
    pub fn expose(&self) -> &str {
        self.0.trim()
    }
}

impl From<String> for Secret {
    fn from(key: String) -> Self {
        Self(key)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[key]")
    }
}

/// What a million tokens cost, in any currency.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: f64,
    cached: Option<f64>,
    output: f64,
}

impl Price {
    /// What `usage` costs.
    pub fn of(&self, usage: Usage) -> f64 {
        let fresh = usage.input.saturating_sub(usage.cached) as f64 * self.input;
        (fresh
            + usage.cached as f64 * self.cached.unwrap_or(self.input)
            + usage.output as f64 * self.output)
            / 1e6
    }
}

/// Where a model is, and how to talk to it.
#[derive(Debug, Clone)]
pub struct Endpoint {
    /// The protocol.
    pub api: Api,
    /// The address, with or without its `/v1`.
    pub base_url: Url,
    /// The key, where one is needed.
    pub api_key: Option<Secret>,
    /// The service's name for the model.
    pub model: String,
    /// Whether the model takes pictures.
    pub vision: bool,
    /// The longest reply, in tokens.
    pub max_tokens: Option<u32>,
    /// How hard the model should think, in the service's words.
    pub effort: Option<String>,
    /// For Messages: a fixed allowance for thinking, which older models need.
    pub thinking_budget: Option<u32>,
    /// For Messages: the `anthropic-version` header.
    pub anthropic_version: String,
    /// How often a failed request is sent again.
    pub max_retries: u32,
    /// How calls travel.
    pub tool_calls: ToolCalls,
    /// The file that remembers it, for [`ToolCalls::Auto`].
    pub memo: Option<PathBuf>,
    /// For [`ToolCalls::Prompted`]: the user's own words on how to call.
    pub prompted_instructions: Option<String>,
    /// The size of its context, where that is known.
    pub context_tokens: Option<u64>,
    /// What it costs, where that is known.
    pub price: Option<Price>,
}

impl Endpoint {
    /// Where requests go.
    pub fn url(&self) -> Url {
        self.url_of(self.leaf())
    }

    fn leaf(&self) -> &'static str {
        match self.api {
            Api::Chat => "/chat/completions",
            Api::Responses => "/responses",
            Api::Messages => "/messages",
        }
    }

    fn url_of(&self, leaf: &str) -> Url {
        // People paste whichever form their service's page shows.
        let base = self.base_url.path().trim_end_matches('/').trim_end_matches(self.leaf());
        let lacks_version =
            base.is_empty() || (self.api == Api::Messages && !base.ends_with("/v1"));
        let mut url = self.base_url.clone();
        url.set_path(&format!("{base}{}{leaf}", if lacks_version { "/v1" } else { "" }));
        url
    }
}

/// A connection to one model.
pub struct Model {
    endpoint: Endpoint,
    http: reqwest::Client,
    /// Sends one conversation's requests to the same cache.
    cache_key: String,
    found: OnceLock<ToolCalls>,
    context_tokens: AtomicU64,
}

impl Model {
    /// Prepares a connection, without making one.
    pub fn new(endpoint: Endpoint) -> Result<Self, ModelError> {
        let cache_key = format!("deskhand-{:016x}", fastrand::u64(..));
        let http = http_client(&endpoint.base_url)
            .build()
            .map_err(|error| ModelError::Unreachable(root_cause(&error)))?;
        let context_tokens = endpoint.context_tokens.unwrap_or(USUAL_CONTEXT).into();
        Ok(Self { http, endpoint, cache_key, found: OnceLock::new(), context_tokens })
    }

    /// The size of its context, as far as is known.
    pub fn context_tokens(&self) -> u64 {
        self.context_tokens.load(Ordering::Relaxed)
    }

    /// Notes that its context has turned out to be no larger than `tokens`.
    pub fn narrow_context(&self, tokens: u64) {
        self.context_tokens.fetch_min(tokens, Ordering::Relaxed);
    }

    pub(crate) fn tool_calls(&self) -> ToolCalls {
        let remembered =
            || std::fs::read_to_string(self.endpoint.memo.as_ref()?).ok()?.parse().ok();
        match self.endpoint.tool_calls {
            ToolCalls::Auto => self.found.get().copied().or_else(remembered).unwrap_or_default(),
            set => set,
        }
    }

    /// Without the memo the next run finds out again, and nothing worse.
    pub(crate) fn remember(&self, found: ToolCalls) {
        let _ = (
            self.found.set(found),
            self.endpoint.memo.as_ref().map(|memo| std::fs::write(memo, found.to_string())),
        );
    }

    /// The models that its service offers.
    pub async fn siblings(&self) -> Result<Vec<String>, ModelError> {
        let get = self
            .signed(self.http.get(self.endpoint.url_of("/models")))
            .timeout(Duration::from_secs(30));
        let response =
            get.send().await.map_err(|error| ModelError::Unreachable(root_cause(&error)))?;
        let status = response.status();
        let body = body_up_to(response, 16 << 20).await.unwrap_or_default();
        if !status.is_success() {
            return Err(ModelError::from_response(status, &String::from_utf8_lossy(&body))
                .without(self.key()));
        }
        let list: Value = serde_json::from_slice(&body).unwrap_or_default();
        Ok(list["data"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|model| Some(model["id"].as_str()?.into()))
            .collect())
    }

    fn key(&self) -> &str {
        self.endpoint.api_key.as_ref().map_or("", Secret::expose)
    }

    /// What it connects to.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub(crate) async fn send(
        &self,
        request: Request<'_>,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, ModelError> {
        let body = wire::encode(&self.endpoint, request, &self.cache_key);
        let mut retries = 0;
        loop {
            let mut headers = HeaderMap::new();
            let error = match self.attempt(&body, &mut headers, progress).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error.without(self.key()),
            };
            match retry::wait(&error, &headers, retries) {
                Some(wait) if retries < self.endpoint.max_retries => {
                    progress(Progress::Retry(&error.to_string(), wait));
                    tokio::time::sleep(wait).await;
                    retries += 1;
                }
                _ => return Err(error),
            }
        }
    }

    async fn attempt(
        &self,
        body: &Value,
        headers: &mut HeaderMap,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, ModelError> {
        let response =
            self.signed(self.http.post(self.endpoint.url()).json(body)).send().await.map_err(
                |error| {
                    if error.is_builder() {
                        ModelError::Key("it holds characters that no key has".into())
                    } else {
                        ModelError::Unreachable(root_cause(&error))
                    }
                },
            )?;
        headers.clone_from(response.headers());
        let status = response.status();
        if !status.is_success() {
            return Err(ModelError::from_response(status, &start_of_body(response).await));
        }
        let kind =
            headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if kind.starts_with("text/html") || kind.starts_with("application/json") {
            let body = start_of_body(response).await;
            let body = serde_json::from_str(&body).unwrap_or(Value::String(body));
            return Err(ModelError::Garbled(words_of(&body)));
        }

        let mut received = 0;
        let bytes = response.bytes_stream().map(|chunk| {
            let chunk = chunk.map_err(|error| std::io::Error::other(root_cause(&error)))?;
            received += chunk.len();
            if received > MAX_STREAM_BYTES {
                return Err(std::io::Error::other(format!("over {} MiB", MAX_STREAM_BYTES >> 20)));
            }
            Ok(chunk)
        });
        let mut events = std::pin::pin!(sse_stream::SseStream::from_bytes_stream(bytes));
        let mut decoder = wire::Decoder::new(&self.endpoint);
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| ModelError::Cut(root_cause(&error)))?;
            if decoder.feed(event.data.as_deref().unwrap_or_default(), progress)?.is_break() {
                break;
            }
        }
        decoder.finish()
    }

    fn signed(&self, mut post: reqwest::RequestBuilder) -> reqwest::RequestBuilder {
        if self.endpoint.api == Api::Messages {
            post = post.header("anthropic-version", &self.endpoint.anthropic_version);
        }
        match (self.endpoint.api, &self.endpoint.api_key) {
            (_, None) => post,
            (Api::Messages, Some(key)) => post.header("x-api-key", key.expose()),
            (_, Some(key)) => post.bearer_auth(key.expose()),
        }
    }
}

async fn start_of_body(response: reqwest::Response) -> String {
    let body = body_up_to(response, MAX_ERROR_BYTES).await.unwrap_or_default();
    String::from_utf8_lossy(&body).into_owned()
}
