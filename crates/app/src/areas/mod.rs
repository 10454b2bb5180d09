//! The areas of the window. Each has its routes here, and a folder of the same name in `page/`.

use axum::Router;

use crate::app::App;

pub(crate) fn routes(_app: &App) -> Router {
    Router::new()
}
