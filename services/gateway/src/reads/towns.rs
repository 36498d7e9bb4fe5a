use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use tollgate_town::view::Topic;

use super::{PageParameters, Parameters, Reader, Reply, Segments, id, page_number};
use crate::Gateway;

pub(crate) async fn state(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String)>,
    parameters: Parameters<PageParameters>,
) -> Reply {
    let Path((world, town)) = path?;
    ask(
        &gateway,
        &world,
        Topic::Town(id("town", &town)?, page_number(parameters?.page)?),
    )
    .await
}

pub(crate) async fn forecast(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String)>,
) -> Reply {
    let Path((world, town)) = path?;
    ask(&gateway, &world, Topic::Forecast(id("town", &town)?)).await
}

pub(crate) async fn map(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String, String)>,
) -> Reply {
    let Path((world, town, player)) = path?;
    ask(
        &gateway,
        &world,
        Topic::Map {
            town: id("town", &town)?,
            player: id("player", &player)?,
        },
    )
    .await
}

async fn ask(gateway: &Gateway, world: &str, topic: Topic) -> Reply {
    Reader::new(gateway, world)
        .await?
        .town(topic)
        .await
        .map(Json)
}
