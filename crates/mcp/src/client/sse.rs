//! The HTTP+SSE transport of 2024-11-05: one long GET brings messages, and its first event names
//! the address that ours are posted to.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use deskhand_net::root_cause;
use futures_util::{FutureExt, StreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{RequestBuilder, Response};
use rmcp::transport::AuthClient;
use url::Url;

use super::wire::{LastWords, MAX_MESSAGE_BYTES, Texts};

/// A server of the newer kind may hold the stream open, and never name an address.
const ENDPOINT_LIMIT: Duration = Duration::from_secs(5);

type Authority = Option<AuthClient<reqwest::Client>>;

pub(super) async fn open(
    url: &Url,
    http: reqwest::Client,
    authority: Authority,
    words: &LastWords,
) -> Result<Texts, String> {
    let get = http.get(url.clone()).header(ACCEPT, "text/event-stream");
    let opened = async {
        let response = send(get, &authority).await.map_err(|error| error.to_string())?;
        let mut events = Box::pin(events_of(response));
        let first = events.next().await.and_then(Result::ok);
        let endpoint = first.filter(|event| event.event.as_deref() == Some("endpoint"));
        let endpoint = endpoint.and_then(|event| url.join(event.data?.trim()).ok());
        // Our messages, and the headers with them, go to no other host.
        let endpoint = endpoint.filter(|endpoint| endpoint.origin() == url.origin());
        Ok::<_, String>(endpoint.map(|endpoint| (endpoint, events)))
    };
    let opened = tokio::time::timeout(ENDPOINT_LIMIT, opened).await.unwrap_or(Ok(None))?;
    let (endpoint, events) = opened.ok_or("its stream names no address on the same host")?;

    let post = move |text: String| {
        let post = http.post(endpoint.clone()).header(CONTENT_TYPE, "application/json").body(text);
        let authority = authority.clone();
        async move { send(post, &authority).await.map(drop) }.boxed()
    };
    let texts = events.map(|event| Ok(event?.data.unwrap_or_default().into_bytes()));
    Ok(Texts::new(texts.boxed(), Box::new(post), words.clone()))
}

async fn send(mut request: RequestBuilder, authority: &Authority) -> io::Result<Response> {
    if let Some(authority) = authority
        && let Ok(token) = authority.get_access_token().await
    {
        request = request.bearer_auth(token);
    }
    let response = request.send().await.map_err(|error| io::Error::other(root_cause(&error)))?;
    match response.status() {
        status if status.is_success() => Ok(response),
        status => Err(io::Error::other(format!("HTTP {status}"))),
    }
}

fn events_of(response: Response) -> impl futures_util::Stream<Item = io::Result<sse_stream::Sse>> {
    let unparsed = Arc::new(AtomicUsize::new(0));
    let counter = unparsed.clone();
    let bytes = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(root_cause(&error)))?;
        if counter.fetch_add(chunk.len(), Ordering::Relaxed) > MAX_MESSAGE_BYTES {
            return Err(io::Error::other(format!(
                "an event of over {} MiB",
                MAX_MESSAGE_BYTES >> 20
            )));
        }
        Ok(chunk)
    });
    sse_stream::SseStream::from_bytes_stream(bytes).map(move |event| {
        unparsed.store(0, Ordering::Relaxed);
        event.map_err(|error| io::Error::other(root_cause(&error)))
    })
}
