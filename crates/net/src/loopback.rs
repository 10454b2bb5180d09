//! A server on loopback. It checks each request, because web pages and other local users can also reach the port.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use url::Url;

use crate::client::is_local;

/// The bearer token that a caller must send. It has no `Debug` or `Display`, so it cannot be printed by accident.
#[derive(Clone)]
pub struct Token(Arc<str>);

impl Token {
    /// Generates a token of 128 random bits.
    pub fn random() -> io::Result<Self> {
        let half = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
        Ok(Self(format!("{:016x}{:016x}", half()?, half()?).into()))
    }

    /// The token itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Token {
    fn from(token: &str) -> Self {
        Self(token.trim().into())
    }
}

/// An HTTP server on a loopback port, with a bearer token for its private routes.
pub struct LoopbackServer {
    listener: TcpListener,
    address: SocketAddr,
    token: Token,
}

impl LoopbackServer {
    /// Binds `port`, or any free port for 0.
    pub async fn bind(port: u16, token: Token) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { address: listener.local_addr()?, listener, token })
    }

    /// The server's URL, with no path.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The token that callers must send.
    pub fn token(&self) -> &Token {
        &self.token
    }

    /// Restricts `routes` to callers on this machine who send the token as `Authorization: Bearer`.
    pub fn guard(&self, routes: Router) -> Router {
        routes.layer(axum::middleware::from_fn_with_state(self.token.clone(), require_token))
    }

    /// Restricts `routes`, which hold no data and need no token, to callers that use this machine's own name.
    pub fn guard_public(&self, routes: Router) -> Router {
        routes.layer(axum::middleware::from_fn(require_own_site))
    }

    /// Serves `routes` until the future is dropped. Private routes must be wrapped in [`Self::guard`].
    pub async fn serve(self, routes: Router) -> io::Result<()> {
        // Small replies in two writes would otherwise wait 40 ms for an acknowledgement.
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).await
    }
}

/// A JSON error response that says why a request was refused.
pub fn refusal(status: StatusCode, why: &str) -> Response {
    (status, Json(serde_json::json!({"ok": false, "text": why}))).into_response()
}

async fn require_token(State(token): State<Token>, request: Request, next: Next) -> Response {
    match refusal_reason(&request, &token) {
        Some((status, why)) => refusal(status, why),
        None => next.run(request).await,
    }
}

async fn require_own_site(request: Request, next: Next) -> Response {
    match why_foreign(&request) {
        Some(why) => refusal(StatusCode::FORBIDDEN, why),
        None => next.run(request).await,
    }
}

fn header_of(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or(""))
}

/// A web page can point its own domain at this machine (DNS rebinding), and can post a form to any port.
fn why_foreign(request: &Request) -> Option<&'static str> {
    let own = format!("http://{}", header_of(request, header::HOST).unwrap_or_default());
    if !Url::parse(&own).is_ok_and(|url| is_local(&url)) {
        return Some("Call this server as 127.0.0.1 or localhost.");
    }
    let is_other_page = header_of(request, header::ORIGIN).is_some_and(|origin| origin != own);
    is_other_page.then_some("Web pages may not call this server.")
}

fn refusal_reason(request: &Request, token: &Token) -> Option<(StatusCode, &'static str)> {
    if let Some(why) = why_foreign(request) {
        return Some((StatusCode::FORBIDDEN, why));
    }
    let header = |name| header_of(request, name);
    let sent = header(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let sent = sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if !sent.is_some_and(|(_, sent)| sent.trim().as_bytes().ct_eq(token.0.as_bytes()).into()) {
        return Some((StatusCode::UNAUTHORIZED, "Send the header `Authorization: Bearer TOKEN`."));
    }
    let kind = header(header::CONTENT_TYPE).unwrap_or_default().to_lowercase();
    (request.method() == Method::POST && !kind.starts_with("application/json")).then_some((
        StatusCode::UNSUPPORTED_MEDIA_TYPE,
        "Send JSON, with the header `Content-Type: application/json`.",
    ))
}
