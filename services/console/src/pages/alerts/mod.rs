//! Economic alerts: the list, what is behind each, and the forms that act on one.

mod act;
mod detail;
mod json;
mod list;
mod read;
mod words;

use axum::{Router, routing::get};

use crate::state::Console;

pub(crate) fn routes() -> Router<Console> {
    Router::new()
        .route("/console/{world}/alerts", get(list::page).post(act::submit))
        .route("/console/{world}/alerts/{id}", get(detail::page))
        .route("/v1/worlds/{world}/alerts", get(json::list))
        .route("/v1/worlds/{world}/alerts/{id}", get(json::detail))
}
