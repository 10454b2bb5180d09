//! The areas of the window. Each has its routes here, and a folder of the same name in `page/`.

mod ask;
mod begin;
mod export;
mod record;
mod schedules;
mod scripts;
mod settings;
mod table;

use axum::Router;

use crate::app::App;

pub(crate) fn routes(app: &App) -> Router {
    Router::new()
        .nest("/ask", ask::routes(app))
        .nest("/begin", begin::routes(app))
        .nest("/export", export::routes(app))
        .nest("/record", record::routes(app))
        .nest("/scripts", scripts::routes(app))
        .nest("/schedules", schedules::routes(app))
        .nest("/settings", settings::routes(app))
        .nest("/table", table::routes(app))
}
