//! Plans reversals from the logs, so that support needs no login to NATS.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Path, State},
};
use tokio::{sync::Semaphore, task::yield_now};
use tollgate_engine::reversal::plan::{Plan, Planner, Selection};
use tollgate_events::{Service, derived::Derived, input::Record};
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
    let mut planner = Planner::new(selection);
    let take = |position, input: &Record, caused: &[Derived]| planner.take(position, input, caused);
    read_history(&gateway, &key, &world, take).await?;
    Ok(Json(finish(&gateway, &world, planner).await?))
}

pub(crate) async fn finish(
    gateway: &Gateway,
    world: &str,
    planner: Planner,
) -> Result<Plan, Problem> {
    let mut held = None;
    if let Some(player) = planner.buyer() {
        let topic = Topic::Holdings(player.clone(), tollgate_host::real_time());
        let answer = WorldReader::new(gateway, world).await?.ask(topic).await?;
        held = serde_json::from_value(answer)
            .map_err(|_| Unavailable("payout runs another build".into()))?;
    }
    Ok(planner.finish(held))
}

/// Gives `take` each of the world's inputs, with its position and what progression and payout made of it. It waits its
/// turn, and counts against the key's rate. The result is the position that it has read to.
pub(crate) async fn read_history(
    gateway: &Gateway,
    key: &Key,
    world: &str,
    mut take: impl FnMut(u64, &Record, &[Derived]),
) -> Result<u64, Problem> {
    let (id, partition) = gateway.find_world(world).await?;
    // So each key has one place in the queue.
    let _own_turn = turns::wait_for(&key.name, "the planner").await;
    let _turn = PLANNING.acquire().await;
    // Payout answers once it has stored all that was accepted, so the logs then have it.
    let reader = WorldReader::new(gateway, world).await?;
    reader.ask(Topic::IsSharedWalletEmpty).await?;
    let services = [Service::Progression, Service::Payout];
    let mut history = History::open(&gateway.broker, partition, Some(&id), &services).await?;
    let mut charged = 0;
    while let Some(commit) = history.next().await? {
        for mut answered in commit {
            let caused = answered.take_results();
            take(answered.position, &answered.input, &caused);
        }
        let due = history.position() / INPUTS_PER_CHARGE;
        gateway.rates.charge(key, (due - charged) as usize);
        charged = due;
        yield_now().await;
    }
    Ok(history.position())
}
