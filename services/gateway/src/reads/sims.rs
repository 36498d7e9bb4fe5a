use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, Query, State},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Parameters, Reader, Reply, Segments, id, page_number};
use crate::Gateway;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RegionParameters {
    /// As this player sees it, with the sims' answers to them.
    player: Option<String>,
    #[schemars(range(min = 1))]
    page: Option<u32>,
}

pub(crate) async fn in_region(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String)>,
    parameters: Parameters<RegionParameters>,
) -> Reply {
    let Path((world, region)) = path?;
    let Query(RegionParameters { player, page }) = parameters?;
    let player = player.map(|player| id("player", &player)).transpose()?;
    let topic =
        json!({ "region": id("region", &region)?, "player": player, "page": page_number(page)? });
    let reader = Reader::new(&gateway, &world).await?;
    reader
        .ask("sims", json!({ "world": reader.world, "topic": topic }))
        .await
        .map(Json)
}
