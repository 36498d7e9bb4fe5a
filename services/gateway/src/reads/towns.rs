//! A town's state, forecast and map.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use tollgate_town::view::{Forecast, KnownMap, Topic, TownState};

use super::{
    forwarded::Forwarded,
    paging::{PageParameters, page_number},
    reader::WorldReader,
};
use crate::{
    extract::{Query, parse_id},
    problem::Problem,
    state::Gateway,
};

pub(crate) async fn state(
    State(gateway): State<Arc<Gateway>>,
    Path((world, town)): Path<(String, String)>,
    Query(parameters): Query<PageParameters>,
) -> Result<Json<Forwarded<TownState<'static>>>, Problem> {
    let topic = Topic::Town(parse_id("town", &town)?, page_number(parameters.page)?);
    let reader = WorldReader::new(&gateway, &world).await?;
    Ok(Json(Forwarded::new(reader.ask_in_turn(topic).await?)))
}

pub(crate) async fn forecast(
    State(gateway): State<Arc<Gateway>>,
    Path((world, town)): Path<(String, String)>,
) -> Result<Json<Forwarded<Forecast<'static>>>, Problem> {
    let topic = Topic::Forecast(parse_id("town", &town)?);
    let reader = WorldReader::new(&gateway, &world).await?;
    Ok(Json(Forwarded::new(reader.ask_in_turn(topic).await?)))
}

pub(crate) async fn map(
    State(gateway): State<Arc<Gateway>>,
    Path((world, town, player)): Path<(String, String, String)>,
) -> Result<Json<Forwarded<KnownMap<'static>>>, Problem> {
    let topic = Topic::Map {
        town: parse_id("town", &town)?,
        player: parse_id("player", &player)?,
    };
    let reader = WorldReader::new(&gateway, &world).await?;
    Ok(Json(Forwarded::new(reader.ask(topic).await?)))
}
