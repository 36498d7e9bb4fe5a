//! The same for programs.

use axum::Json;
use tollgate_support::alerts::{AlertDetail, AlertList, DEFAULT_LIMIT, MAX_LIMIT};

use super::read;
use crate::{error::PageError, request::PageRequest};

pub(super) async fn list(request: PageRequest) -> Result<Json<AlertList>, PageError> {
    request
        .params
        .only(&["status", "kind", "from", "to", "limit", "offset"])?;
    let limit = request.params.number("limit")?.unwrap_or(DEFAULT_LIMIT);
    if !(1..=MAX_LIMIT).contains(&limit) {
        let detail = format!("`limit` is from 1 to {MAX_LIMIT}");
        return Err(PageError::bad_request(detail));
    }
    let offset: u32 = request.params.number("offset")?.unwrap_or_default();
    let mut alerts = read::list(&request, i64::from(limit) + 1, offset.into()).await?;
    let more = alerts.len() > limit as usize;
    alerts.truncate(limit as usize);
    Ok(Json(AlertList {
        alerts,
        more,
        paused_keys: read::paused_keys(&request).await?,
    }))
}

pub(super) async fn detail(request: PageRequest) -> Result<Json<AlertDetail>, PageError> {
    read::detail(&request).await.map(Json)
}
