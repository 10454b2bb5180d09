//! HTTP: sending a request, reading its stream, and trying again.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use deskhand_net::{body_up_to, http_client, root_cause};
use futures_util::StreamExt;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use crate::error::message_of;
use crate::request::Dialect;
use crate::retry::Retries;
use crate::wire::{self, Sink};
use crate::{Api, Endpoint, ModelError, Progress, Reply, Request, Secret, ToolCalls};

const MAX_STREAM_BYTES: usize = 256 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_LISTING_BYTES: usize = 16 << 20;
const LISTING_TIMEOUT: Duration = Duration::from_secs(30);
/// The context size that is assumed until the service reports an overflow.
const DEFAULT_CONTEXT_TOKENS: u64 = 128_000;
/// After this long, a model that made no native tool calls is probed again. Its server may have been updated.
const PROMPTED_CACHE_TTL: Duration = Duration::from_hours(24);

/// A connection to one model. Clones share what has been learnt about it.
#[derive(Clone)]
pub struct Model {
    endpoint: Arc<Endpoint>,
    http: reqwest::Client,
    /// Sends one conversation's requests to the same cache.
    cache_key: Arc<str>,
    learnt: Arc<Learnt>,
}

#[derive(Default)]
struct Learnt {
    style: OnceLock<ToolCalls>,
    /// See [`Dialect::wants_reasoning`].
    wants_reasoning: OnceLock<bool>,
    context_tokens: AtomicU64,
}

impl Model {
    /// Prepares a connection, without making one.
    pub fn new(endpoint: Endpoint) -> Result<Self, ModelError> {
        let cache_key = format!("deskhand-{:016x}", fastrand::u64(..)).into();
        let http = http_client(&endpoint.base_url)
            .default_headers(headers_of(&endpoint)?)
            .read_timeout(endpoint.stall_timeout)
            .build()
            .map_err(|error| ModelError::Unreachable(root_cause(&error)))?;
        let context_tokens = endpoint.context_tokens.unwrap_or(DEFAULT_CONTEXT_TOKENS).into();
        let learnt = Learnt { context_tokens, ..Learnt::default() }.into();
        Ok(Self { http, endpoint: endpoint.into(), cache_key, learnt })
    }

    /// The model's context size in tokens, as far as it is known.
    pub fn context_tokens(&self) -> u64 {
        self.learnt.context_tokens.load(Ordering::Relaxed)
    }

    /// Lowers the known context size to at most `tokens`.
    pub fn narrow_context(&self, tokens: u64) {
        self.learnt.context_tokens.fetch_min(tokens, Ordering::Relaxed);
    }

    /// The style of tool calls that is set, or that has been detected. It is [`ToolCalls::Auto`] until then.
    pub(crate) fn tool_calls(&self) -> ToolCalls {
        match self.endpoint.tool_calls {
            ToolCalls::Auto => {
                self.learnt.style.get().copied().or_else(|| self.cached_style()).unwrap_or_default()
            }
            set => set,
        }
    }

    /// The style that an earlier run has detected.
    fn cached_style(&self) -> Option<ToolCalls> {
        let cache = self.endpoint.tool_calls_cache.as_ref()?;
        let written = cache.metadata().and_then(|file| file.modified()).ok()?;
        let is_recent = written.elapsed().is_ok_and(|age| age < PROMPTED_CACHE_TTL);
        let style: ToolCalls = std::fs::read_to_string(cache).ok()?.parse().ok()?;
        (is_recent || style == ToolCalls::Native).then_some(style)
    }

    /// Caches the detected style of tool calls. A failed write only means that the next run probes again.
    pub(crate) fn remember(&self, style: ToolCalls) {
        self.learnt.style.get_or_init(|| style);
        if let Some(cache) = &self.endpoint.tool_calls_cache {
            let _ = std::fs::write(cache, style.to_string());
        }
    }

    /// Lists the models that the service offers.
    pub async fn list_models(&self) -> Result<Vec<String>, ModelError> {
        let get = self.http.get(self.endpoint.url_of("/models")).timeout(LISTING_TIMEOUT);
        let response =
            get.send().await.map_err(|error| ModelError::Unreachable(root_cause(&error)))?;
        let status = response.status();
        let body = body_up_to(response, MAX_LISTING_BYTES).await.unwrap_or_default();
        if !status.is_success() {
            return Err(
                self.mask_keys(ModelError::from_response(status, &String::from_utf8_lossy(&body)))
            );
        }
        let list: Value = serde_json::from_slice(&body).unwrap_or_default();
        Ok(list["data"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|model| Some(model["id"].as_str()?.into()))
            .collect())
    }

    fn mask_keys(&self, error: ModelError) -> ModelError {
        let keys = self.endpoint.api_key.iter().chain(self.endpoint.headers.values());
        keys.filter_map(|key| key.expose().rsplit(' ').next()).fold(error, ModelError::mask_key)
    }

    /// The settings of this connection.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Sends `request`. With `is_prompted`, the calls and results in its history go as text.
    pub(crate) async fn send(
        &self,
        request: Request<'_>,
        is_prompted: bool,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, ModelError> {
        let mut retries = Retries::new(self.endpoint.max_retries);
        loop {
            let dialect = Dialect {
                api: self.endpoint.api,
                model: self.endpoint.model.clone(),
                is_prompted,
                wants_reasoning: self.learnt.wants_reasoning.get().copied(),
            };
            let body = wire::encode(&self.endpoint, request, &dialect, &self.cache_key);
            let mut headers = HeaderMap::new();
            let error = match self.attempt(body, &mut headers, progress).await {
                Ok(reply) => return Ok(wire::restore_tool_names(reply, request.tools)),
                Err(error) => self.mask_keys(error),
            };
            if wire::reasoning_wanted_by(&error)
                .is_some_and(|is_wanted| self.learnt.wants_reasoning.set(is_wanted).is_ok())
            {
                continue;
            }
            let Some(wait) = retries.next(&error, &headers) else { return Err(error) };
            progress(Progress::Retry(&error.to_string(), wait));
            tokio::time::sleep(wait).await;
        }
    }

    /// Describes why a request failed, and names `stall_timeout` if that ran out.
    fn cause(&self, error: &reqwest::Error) -> String {
        match error.is_timeout() && !error.is_connect() {
            true => format!(
                "nothing came for {} s, which is its stall_timeout",
                self.endpoint.stall_timeout.as_secs()
            ),
            false => root_cause(error),
        }
    }

    async fn attempt(
        &self,
        body: Vec<u8>,
        headers: &mut HeaderMap,
        progress: &mut Sink<'_>,
    ) -> Result<Reply, ModelError> {
        let post = self.http.post(self.endpoint.url()).header(CONTENT_TYPE, "application/json");
        let response = post.body(body).send().await;
        let response = response.map_err(|error| ModelError::Unreachable(self.cause(&error)))?;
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
            return Err(ModelError::InvalidResponse(message_of(&body)));
        }

        let mut received = 0;
        let bytes = response.bytes_stream().map(|chunk| {
            let chunk = chunk.map_err(|error| std::io::Error::other(self.cause(&error)))?;
            received += chunk.len();
            if received > MAX_STREAM_BYTES {
                return Err(std::io::Error::other(format!("over {} MiB", MAX_STREAM_BYTES >> 20)));
            }
            Ok(chunk)
        });
        let mut events = std::pin::pin!(sse_stream::SseStream::from_bytes_stream(bytes));
        let mut decoder = wire::Decoder::new(&self.endpoint);
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| ModelError::Interrupted(root_cause(&error)))?;
            if decoder.feed(event.data.as_deref().unwrap_or_default(), progress)?.is_break() {
                break;
            }
        }
        decoder.finish()
    }
}

fn headers_of(endpoint: &Endpoint) -> Result<HeaderMap, ModelError> {
    let key = endpoint.api_key.as_ref().map(Secret::expose);
    let own = match endpoint.api {
        Api::Messages => vec![
            ("anthropic-version", Some(endpoint.anthropic_version.clone())),
            ("x-api-key", key.map(String::from)),
        ],
        _ => vec![("authorization", key.map(|key| format!("Bearer {key}")))],
    };
    let own = own.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let mut headers = HeaderMap::new();
    for (name, value) in own
        .chain(endpoint.headers.iter().map(|(name, value)| (name.as_str(), value.expose().into())))
    {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            return Err(ModelError::Key(format!(
                "the header {name:?} holds characters that no header can"
            )));
        };
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

async fn start_of_body(response: reqwest::Response) -> String {
    let body = body_up_to(response, MAX_ERROR_BYTES).await.unwrap_or_default();
    String::from_utf8_lossy(&body).into_owned()
}
