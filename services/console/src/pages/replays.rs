//! Cancelling a replay, whichever page started it.

use axum::response::{IntoResponse, Redirect};

use crate::{
    error::PageError,
    jobs::ReplayKind,
    request::{PageRequest, PageResult},
};

pub(crate) async fn cancel(request: PageRequest) -> PageResult {
    let job = request.find_replay()?;
    if !request.may_cancel(&job) {
        return Err(PageError::forbidden(
            "only the key that started a run, or an admin, can cancel it",
        ));
    }
    job.cancel();
    let url = match &job.spec.kind {
        ReplayKind::WhatIf { .. } => request.url_of("whatif", &job.id),
        ReplayKind::Verify { action } => format!("{}#verify", request.url_of("actions", action)),
    };
    Ok(Redirect::to(&url).into_response())
}
