//! The shop, the market, groups and instances.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_events::Id;
use tollgate_payout::view::{
    AuctionsPage, Depth, GroupView, InstancesPage, MarketPage, Provenance, ShopPage, Topic,
};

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

type Reply<T> = Result<Json<Forwarded<T>>, Problem>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShopParameters {
    /// Gives this player's own prices, and what they may still buy.
    player: Option<String>,
    #[schemars(range(min = 1))]
    page: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DepthParameters {
    /// The world's own, if it is left out.
    currency: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AuctionParameters {
    /// Only this item's.
    item: Option<String>,
    #[schemars(range(min = 1))]
    page: Option<u32>,
}

pub(crate) async fn shop(
    State(gateway): State<Arc<Gateway>>,
    Path(world): Path<String>,
    Query(parameters): Query<ShopParameters>,
) -> Reply<ShopPage<'static>> {
    let topic = Topic::Shop {
        player: optional_id("player", parameters.player)?,
        real_time: tollgate_host::real_time(),
        page: page_number(parameters.page)?,
    };
    read_in_turn(&gateway, &world, topic).await
}

pub(crate) async fn market(
    State(gateway): State<Arc<Gateway>>,
    Path(world): Path<String>,
    Query(parameters): Query<PageParameters>,
) -> Reply<MarketPage<'static>> {
    let page = page_number(parameters.page)?;
    read_in_turn(&gateway, &world, Topic::Market { page }).await
}

pub(crate) async fn depth(
    State(gateway): State<Arc<Gateway>>,
    Path((world, item)): Path<(String, String)>,
    Query(parameters): Query<DepthParameters>,
) -> Reply<Depth<'static>> {
    let topic = Topic::Depth {
        item: parse_id("item", &item)?,
        currency: optional_id("currency", parameters.currency)?,
    };
    read(&gateway, &world, topic).await
}

pub(crate) async fn auctions(
    State(gateway): State<Arc<Gateway>>,
    Path(world): Path<String>,
    Query(parameters): Query<AuctionParameters>,
) -> Reply<AuctionsPage<'static>> {
    let topic = Topic::Auctions {
        item: optional_id("item", parameters.item)?,
        page: page_number(parameters.page)?,
    };
    read_in_turn(&gateway, &world, topic).await
}

pub(crate) async fn group(
    State(gateway): State<Arc<Gateway>>,
    Path((world, group)): Path<(String, String)>,
) -> Reply<GroupView<'static>> {
    read_in_turn(&gateway, &world, Topic::Group(parse_id("group", &group)?)).await
}

pub(crate) async fn instance(
    State(gateway): State<Arc<Gateway>>,
    Path((world, instance)): Path<(String, String)>,
) -> Reply<Provenance<'static>> {
    read(
        &gateway,
        &world,
        Topic::Instance(parse_id("instance", &instance)?),
    )
    .await
}

pub(crate) async fn instances(
    State(gateway): State<Arc<Gateway>>,
    Path((world, player)): Path<(String, String)>,
    Query(parameters): Query<PageParameters>,
) -> Reply<InstancesPage<'static>> {
    let topic = Topic::Instances {
        player: parse_id("player", &player)?,
        page: page_number(parameters.page)?,
    };
    read_in_turn(&gateway, &world, topic).await
}

async fn read<T>(gateway: &Gateway, world: &str, topic: Topic) -> Reply<T> {
    let reader = WorldReader::new(gateway, world).await?;
    Ok(Json(Forwarded::new(reader.ask(topic).await?)))
}

async fn read_in_turn<T>(gateway: &Gateway, world: &str, topic: Topic) -> Reply<T> {
    let reader = WorldReader::new(gateway, world).await?;
    Ok(Json(Forwarded::new(reader.ask_in_turn(topic).await?)))
}

fn optional_id(name: &str, text: Option<String>) -> Result<Option<Id>, Problem> {
    text.map(|text| parse_id(name, &text)).transpose()
}
