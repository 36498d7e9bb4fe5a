//! The suspected cheats, for the page `/farmers` and as JSON.

use axum::{Json, Router, routing::get};
use tollgate_support::suspects::{DEFAULT_LIMIT, MAX_LIMIT, Suspect, Suspects};

use crate::{error::PageError, request::PageRequest, state::Console};

pub(crate) fn routes() -> Router<Console> {
    Router::new().route("/v1/worlds/{world}/suspects", get(json))
}

/// Those with the most signs come first. It leaves sims out if the request says so.
pub(super) async fn list(
    request: &PageRequest,
    limit: i64,
    offset: i64,
) -> Result<Vec<Suspect>, PageError> {
    let world = request.world.id.as_str();
    let sims = request.params.with_sims()?;
    let sql = include_str!("suspects.sql");
    let mut suspects: Vec<Suspect> = (request.db)
        .rows(sql, &[&world, &sims, &limit, &offset])
        .await?;
    for sign in suspects
        .iter_mut()
        .flat_map(|suspect| &mut suspect.evidence)
    {
        sign.message = sign.sentences();
    }
    Ok(suspects)
}

async fn json(request: PageRequest) -> Result<Json<Suspects>, PageError> {
    let limit = request.params.number("limit")?.unwrap_or(DEFAULT_LIMIT);
    if !(1..=MAX_LIMIT).contains(&limit) {
        let detail = format!("`limit` is from 1 to {MAX_LIMIT}");
        return Err(PageError::bad_request(detail));
    }
    let offset: u32 = request.params.number("offset")?.unwrap_or(0);
    let mut suspects = list(&request, i64::from(limit) + 1, offset.into()).await?;
    let has_more = suspects.len() > limit as usize;
    suspects.truncate(limit as usize);
    Ok(Json(Suspects {
        suspects,
        next_offset: has_more.then(|| offset.saturating_add(limit)),
    }))
}
