//! Plans reversals from the logs, so that support needs no login to NATS.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Path, State},
};
use tokio::{sync::Semaphore, task::yield_now};
use tollgate_engine::reversal::plan::{Plan, Planner, Selection};
use tollgate_events::Service;
use tollgate_host::history::History;
use tollgate_log::Unavailable;
use tollgate_payout::view::Topic;
use tollgate_protocol::key::Key;

use super::reader::WorldReader;
use crate::{extract::Query, problem::Problem, state::Gateway, turns};

/// A plan keeps a core busy while it reads a whole partition, so the others wait their turn.
static PLANNING: Semaphore = Semaphore::const_new(1);
/// Reading this many inputs counts as one event against the key's rate.
const INPUTS_PER_CHARGE: u64 = 1000;

pub(crate) async fn plan(
    State(gateway): State<Arc<Gateway>>,
    Extension(key): Extension<Arc<Key>>,
    Path(world): Path<String>,
    Query(selection): Query<Selection>,
) -> Result<Json<Plan>, Problem> {
    if selection.id.is_none() && selection.player.is_none() && selection.key.is_none() {
        return Err(Problem::bad_request("give an `id`, a `player` or a `key`"));
    }
    let (id, partition) = gateway.find_world(&world).await?;
    // So each key has one place in the queue.
    let _own_turn = turns::wait_for(&key.name, "the planner").await;
    let _turn = PLANNING.acquire().await;
    // Payout answers once it has stored all that was accepted, so the logs then have it.
    let reader = WorldReader::new(&gateway, &world).await?;
    reader.ask(Topic::Rules).await?;
    let services = [Service::Progression, Service::Payout];
    let mut history = History::open(&gateway.broker, partition, Some(&id), &services).await?;
    let mut planner = Planner::new(selection);
    let mut charged = 0;
    while let Some(commit) = history.next().await? {
        for mut answered in commit {
            let caused = answered.take_results();
            planner.take(answered.position, &answered.input, &caused);
        }
        let due = history.position() / INPUTS_PER_CHARGE;
        gateway.rates.charge(&key, (due - charged) as usize);
        charged = due;
        yield_now().await;
    }
    let mut held = None;
    if let Some(player) = planner.buyer() {
        let topic = Topic::Holdings(player.clone(), tollgate_host::real_time());
        held = serde_json::from_value(reader.ask(topic).await?)
            .map_err(|_| Unavailable("payout runs another build".into()))?;
    }
    Ok(Json(planner.finish(held)))
}
