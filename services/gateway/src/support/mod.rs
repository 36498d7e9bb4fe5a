//! The support desk's routes. The gateway answers those that act or read the logs, and the console those that read SQL.

pub(crate) mod calls;

mod alerts;
mod desk;
mod orders;
mod story;
mod suspects;
mod trace;

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use tower::ServiceExt;

use crate::{api::route::Route, problem::ProblemReason, state::Gateway};

pub(crate) fn routes() -> impl Iterator<Item = Route> {
    let each = [
        orders::routes(),
        desk::routes(),
        trace::routes(),
        story::routes(),
        suspects::routes(),
        alerts::routes(),
    ];
    each.into_iter().flatten()
}

/// The gateway has no login to Postgres, so that a slow query can never hold up an event.
async fn from_console(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    match gateway.console.clone() {
        Some(console) => console.oneshot(request).await.into_response(),
        None => ProblemReason::NotFound
            .because("the console answers this route, and this gateway was started without `--console-at`")
            .into_response(),
    }
}
