//! Serves the page and its routes on loopback, to callers that have the token.

use axum::Router;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::Response;
use deskhand_config::ConfigError;
use deskhand_net::{LoopbackServer, Token};
use deskhand_toolbox::tr;
use tokio_util::task::AbortOnDropHandle;

use crate::page;

/// The page loads only its own files, and its scripts cannot turn text into markup.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// Serves until it is dropped.
pub(crate) struct Server {
    /// The page's address. The token is its fragment, which a browser sends to no server.
    pub address: String,
    _serving: AbortOnDropHandle<std::io::Result<()>>,
}

impl Server {
    /// Serves the page on `port`, or on any free one for 0, with `api` below `/api`.
    pub(crate) async fn start(port: u16, api: Router) -> Result<Self, ConfigError> {
        let loopback = async { LoopbackServer::bind(port, Token::random()?).await }.await;
        let loopback = loopback.map_err(|error| {
            ConfigError(tr!(
                "Cannot listen on port {port}: {error}. Choose another, or 0 for any.",
                port,
                error
            ))
        })?;
        let api = loopback.guard(api.fallback(async || StatusCode::NOT_FOUND));
        let routes = loopback
            .guard_public(page::routes())
            .nest("/api", api)
            .layer(axum::middleware::map_response(add_headers));
        Ok(Self {
            address: format!("{}/#{}", loopback.url(), loopback.token().expose()),
            _serving: AbortOnDropHandle::new(tokio::spawn(loopback.serve(routes))),
        })
    }
}

async fn add_headers(mut response: Response) -> Response {
    let headers = HEADERS
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    response
}
