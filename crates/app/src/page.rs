//! Serves the files of `page/`. They hold no data, and so need no token.

use std::borrow::Cow;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

/// Every address outside `/page/` gives the page itself, which then draws the area that the address names.
pub(crate) fn routes() -> Router {
    Router::new()
        .route("/page/{*name}", get(async |Path(name): Path<String>| file(&name)))
        .fallback(get(async || file("index.html")))
}

fn file(name: &str) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "text/plain; charset=utf-8",
    };
    match read(name) {
        Some(content) => ([(header::CONTENT_TYPE, kind)], content).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

#[cfg(not(debug_assertions))]
fn read(name: &str) -> Option<Cow<'static, [u8]>> {
    static PAGE: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/page");
    Some(PAGE.get_file(name)?.contents().into())
}

/// A debug build reads the source folder, so that a change to the page needs only a reload.
#[cfg(debug_assertions)]
fn read(name: &str) -> Option<Cow<'static, [u8]>> {
    use std::path::{Component, Path};
    let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("page").join(name);
    is_inside.then(|| std::fs::read(file).ok())?.map(Cow::Owned)
}
