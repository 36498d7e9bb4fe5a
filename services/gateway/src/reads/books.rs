//! What is read from a world's rule book: the book itself, its professions, and calculations.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use axum::{
    Json,
    extract::{Path, Query, State},
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{json, value::to_raw_value};
use tollgate_engine::{
    book::Book,
    calc::{self, Snapshot},
};
use tollgate_events::diagnose::quote;
use tollgate_log::Unavailable;
use tollgate_payout::view::Topic;
use tollgate_progression::view as progression;

use super::{PageParameters, Parameters, Reader, Reply, Segments, id, page_number};
use crate::{Gateway, problem::Problem};

/// Those of all calculations. Each takes its own, and a level by the name of any skill.
pub(crate) struct Arguments;

impl JsonSchema for Arguments {
    fn schema_name() -> Cow<'static, str> {
        "Arguments".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let own = calc::CALCULATIONS
            .iter()
            .flat_map(|calculation| calculation.arguments.iter().copied());
        let names = own
            .map(|name| name.trim_end_matches('?'))
            .chain(["player", "from"]);
        let properties: BTreeMap<_, _> = names
            .map(|name| (name, json!({ "type": "string" })))
            .collect();
        schemars::json_schema!({ "type": "object", "properties": properties })
    }
}

pub(crate) async fn rules(State(gateway): State<Arc<Gateway>>, path: Segments<String>) -> Reply {
    Reader::new(&gateway, &path?)
        .await?
        .payout(Topic::Rules)
        .await
        .map(Json)
}

pub(crate) async fn professions(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<String>,
    parameters: Parameters<PageParameters>,
) -> Reply {
    let topic = Topic::Professions {
        page: page_number(parameters?.page)?,
    };
    Reader::new(&gateway, &path?)
        .await?
        .payout(topic)
        .await
        .map(Json)
}

pub(crate) async fn calculation(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String)>,
    parameters: Parameters<BTreeMap<String, String>>,
) -> Reply {
    let Path((world, name)) = path?;
    let Query(mut arguments) = parameters?;
    let reader = Reader::new(&gateway, &world).await?;
    let player = snapshot(
        &reader,
        arguments.remove("player"),
        arguments.remove("from"),
    )
    .await?;
    let current = reader.payout(Topic::Rules).await?;
    let book = Book::from_recorded(
        &to_raw_value(&current["rules"]).map_err(|error| Unavailable(error.to_string()))?,
    );
    calc::calculate(&book, &name, &arguments, player)
        .map(|answer| Json(json!(answer)))
        .map_err(Problem::bad_request)
}

async fn snapshot(
    reader: &Reader<'_>,
    player: Option<String>,
    from: Option<String>,
) -> Result<Snapshot, Problem> {
    let (player, key) = match (player, from.as_deref()) {
        (None, None) => return Ok(Snapshot::default()),
        (Some(player), None | Some("earned")) => (player, "snapshot"),
        (Some(player), Some("imported")) => (player, "imported"),
        _ => {
            return Err(Problem::bad_request(
                "`from` goes with `player`, and is `earned` or `imported`",
            ));
        }
    };
    let state = reader
        .progression(progression::Topic::Player(id("player", &player)?, None))
        .await?;
    serde_json::from_str(&state[key].to_string())
        .map_err(|_| Problem::not_found(format!("{} has no imported profile", quote(&player))))
}
