//! Calculations from a world's preset.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use axum::{
    Json,
    extract::{Path, State},
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{json, value::to_raw_value};
use tollgate_engine::{
    book::Book,
    calc::{self, Calculation, Snapshot},
    state::{belongings, merge},
};
use tollgate_events::diagnose::quote;
use tollgate_log::Unavailable;
use tollgate_payout::view as payout;
use tollgate_progression::view as progression;

use super::reader::WorldReader;
use crate::{
    blocking,
    extract::{Query, parse_id},
    problem::Problem,
    state::Gateway,
    turns,
};

/// Each calculation takes its own arguments, and a level under the name of any skill.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Arguments(BTreeMap<String, String>);

impl JsonSchema for Arguments {
    fn schema_name() -> Cow<'static, str> {
        "Arguments".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let own = calc::calculations().flat_map(|(_, arguments)| arguments.iter().copied());
        let names = own
            .map(|name| name.trim_end_matches('?'))
            .chain(["player", "from"]);
        let properties: BTreeMap<_, _> = names
            .map(|name| (name, json!({ "type": "string" })))
            .collect();
        schemars::json_schema!({ "type": "object", "properties": properties })
    }
}

pub(crate) async fn calculate(
    State(gateway): State<Arc<Gateway>>,
    Path((world, name)): Path<(String, String)>,
    Query(Arguments(mut arguments)): Query<Arguments>,
) -> Result<Json<Calculation>, Problem> {
    let reader = WorldReader::new(&gateway, &world).await?;
    let player = snapshot(
        &reader,
        arguments.remove("player"),
        arguments.remove("from"),
    )
    .await?;
    let turn = turns::take(reader.world(), "the gateway").await?;
    let current = reader.ask_in_turn(payout::Topic::Rules).await?;
    // It reads the whole book, which is too long for a thread that serves requests.
    blocking::run(move || {
        let _turn = turn;
        let rules =
            to_raw_value(&current["rules"]).map_err(|error| Unavailable(error.to_string()))?;
        calc::calculate(&Book::from_recorded(&rules), &name, &arguments, player)
            .map(Json)
            .map_err(Problem::bad_request)
    })
    .await
}

async fn snapshot(
    reader: &WorldReader<'_>,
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
    let id = parse_id("player", &player)?;
    let mut state = reader
        .ask(progression::Topic::Player(id.clone(), None))
        .await?;
    let held = reader.ask(payout::Topic::Player(id, None)).await?;
    merge(&mut state["snapshot"], belongings(&held));
    serde_json::from_str(&state[key].to_string())
        .map_err(|_| Problem::not_found(format!("{} has no imported profile", quote(&player))))
}
