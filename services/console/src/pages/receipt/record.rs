//! An event's page as JSON.

use axum::Json;
use serde_json::json;
use tollgate_projections::queries::keep_latest_use;
use tollgate_support::story::{EventRecord, EventResult, MAX_RESULTS};

use super::{load_events, reversals::Reversals};
use crate::{error::PageError, request::PageRequest};

pub(crate) async fn json(request: PageRequest) -> Result<Json<EventRecord>, PageError> {
    request.params.only(&[])?;
    let (id, sender, mut events) = load_events(&request).await?;
    keep_latest_use(&mut events);
    let reversals = Reversals::of(&request, &events).await?;
    let results = events.iter().take(MAX_RESULTS).map(|event| EventResult {
        id: event.id.to_string(),
        r#type: event.body.type_name().into(),
        player: event.player.clone(),
        data: json!(event)["data"].take(),
        reversed: reversals.has(event),
    });
    let meta = sender
        .meta
        .and_then(|text| serde_json::from_str(&text).ok());
    Ok(Json(EventRecord {
        id,
        r#type: sender.r#type,
        at: sender.instant,
        received_at: sender.received_at,
        player: sender.player,
        key: sender.key,
        staff: sender.staff,
        server: sender.server,
        data: sender.data,
        meta: meta.unwrap_or_default(),
        results: results.collect(),
        more_results: events.len().saturating_sub(MAX_RESULTS),
        reversed: reversals.has_any(),
        reversals: reversals.into_steps(),
    }))
}
