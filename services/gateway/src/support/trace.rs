//! Traces from the logs. A clawback goes by this, and never by SQL.

use std::sync::Arc;

use aide::{OperationInput, axum::routing::get, generate::GenContext, openapi::Operation};
use axum::{
    Extension, Json,
    extract::{FromRequestParts, Path, State},
    http::request::Parts,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_engine::reversal::plan::Selection;
use tollgate_events::{Id, Map, Timestamp, derived::Derived, input::Record};
use tollgate_log::Unavailable;
use tollgate_payout::view::Topic;
use tollgate_protocol::key::Key;
use tollgate_support::{
    order::MAX_CHARGED,
    trace::{BookPrice, LogTracer, Prices, Trace},
};

use crate::{
    access::Access,
    api::route::Route,
    blocking,
    extract::{Query, parse_id},
    problem::{Problem, ProblemReason},
    reads::{reader::WorldReader, reversals::read_history},
    state::Gateway,
};

pub(super) fn routes() -> Vec<Route> {
    vec![Route {
        name: "trace",
        summary: "Where the coins and items of an event, a player or a key went, and who would be charged",
        path: "/v1/worlds/{world}/trace",
        access: Access::Staff,
        handler: get(trace),
        problems: &[ProblemReason::TooLarge],
    }]
}

/// Which events to follow: those that match all that is given.
#[derive(Deserialize, JsonSchema)]
struct Sources {
    /// The id of an event that was sent, or of one derived event.
    id: Option<Id>,
    /// With no `id`, what the player earned or was granted.
    player: Option<Id>,
    /// The key that sent the events.
    key: Option<Id>,
    from: Option<Timestamp>,
    /// Not included.
    to: Option<Timestamp>,
}

/// A parameter that may repeat, which `Query` cannot read into a list.
#[derive(JsonSchema)]
struct Named {
    /// A player or a group to charge though they gave fair value. Repeat it for each, up to 100.
    #[serde(default)]
    charge: Vec<Id>,
}

impl<S: Sync> FromRequestParts<S> for Named {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Query(pairs) = Query::<Vec<(String, String)>>::from_request_parts(parts, state).await?;
        let named = pairs.iter().filter(|(name, _)| name == "charge");
        let charge = named.map(|(name, value)| parse_id(name, value));
        Ok(Self {
            charge: charge.collect::<Result<_, _>>()?,
        })
    }
}

impl OperationInput for Named {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Query::<Self>::operation_input(context, operation);
    }
}

/// What a trace needs of the current book.
#[derive(Deserialize)]
struct Book {
    payout: Settings,
    #[serde(default)]
    items: Map<Id, BookPrice>,
}

#[derive(Deserialize)]
struct Settings {
    currency: Id,
    shared_wallet: Option<Id>,
}

async fn trace(
    State(gateway): State<Arc<Gateway>>,
    Extension(key): Extension<Arc<Key>>,
    Path(world): Path<String>,
    Query(sources): Query<Sources>,
    Named { charge }: Named,
) -> Result<Json<Trace>, Problem> {
    let selection = Selection {
        id: sources.id,
        player: sources.player,
        key: sources.key,
        from: sources.from,
        to: sources.to,
        before: None,
    };
    let trace = follow(&gateway, &key, &world, selection, &charge).await?;
    Ok(Json(trace))
}

/// Follows all that `selection` matches, however many plans it takes to reverse. It waits for the planner's turn.
pub(crate) async fn follow(
    gateway: &Gateway,
    key: &Key,
    world: &str,
    selection: Selection,
    charge: &[Id],
) -> Result<Trace, Problem> {
    if selection.id.is_none() && selection.player.is_none() && selection.key.is_none() {
        return Err(Problem::bad_request("give an `id`, a `player` or a `key`"));
    }
    if charge.len() > MAX_CHARGED {
        let detail = format!("`charge` names {MAX_CHARGED} accounts at most");
        return Err(Problem::bad_request(detail));
    }
    let reader = WorldReader::new(gateway, world).await?;
    let current = reader.ask_in_turn(Topic::Rules).await?;
    let Book { payout, items } = Book::deserialize(&current["rules"])
        .map_err(|_| Unavailable("payout runs another build".into()))?;
    let prices = Prices::new(payout.currency, items);
    let mut tracer = LogTracer::new(selection, prices);
    loop {
        let mut taken = Ok(());
        let take = |position, input: &Record, caused: &[Derived]| {
            if taken.is_ok() {
                taken = tracer.take(position, input, caused);
            }
        };
        read_history(gateway, key, world, take).await?;
        taken.map_err(|limit| Problem::too_large(limit.to_string()))?;
        if !tracer.rewind() {
            break;
        }
    }
    let charge = charge.to_vec();
    blocking::run(move || Ok(tracer.finish(&charge, payout.shared_wallet.is_some()))).await
}
