//! A player's whole story: their history, their balance at any time, a statement, and all that is held about them.

mod balances;
mod download;
mod export;
mod history;
mod period;
mod queries;
mod statement;
mod subject;

use axum::{Router, routing::get};

use super::receipt;
use crate::state::Console;

pub(crate) fn routes() -> Router<Console> {
    let page = |name| format!("/console/{{world}}/players/{{id}}/{name}");
    let api = |name| format!("/v1/worlds/{{world}}/players/{{id}}/{name}");
    Router::new()
        .route(&page("history"), get(history::page))
        .route(&page("balance"), get(balances::page))
        .route(&page("statement"), get(statement::page))
        .route(&page("statement.csv"), get(statement::file))
        .route(&page("export"), get(export::page))
        .route(&page("export.json"), get(export::file))
        .route(&api("history"), get(history::json))
        .route(&api("balance"), get(balances::json))
        .route(&api("statement"), get(statement::file))
        .route(&api("export"), get(export::file))
        .route("/v1/worlds/{world}/events/{id}", get(receipt::json))
}
