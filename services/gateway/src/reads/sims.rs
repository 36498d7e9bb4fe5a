//! The sims in a region.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sims::{RegionView, Topic};

use super::{forwarded::Forwarded, paging::page_number, reader::WorldReader};
use crate::{
    extract::{Query, parse_id},
    problem::Problem,
    state::Gateway,
};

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
    Path((world, region)): Path<(String, String)>,
    Query(parameters): Query<RegionParameters>,
) -> Result<Json<Forwarded<RegionView<'static>>>, Problem> {
    let player = parameters.player.map(|player| parse_id("player", &player));
    let topic = Topic {
        player: player.transpose()?,
        region: parse_id("region", &region)?,
        page: Some(page_number(parameters.page)?),
    };
    let reader = WorldReader::new(&gateway, &world).await?;
    Ok(Json(Forwarded::new(reader.ask(topic).await?)))
}
