use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Path, State},
};
use serde_json::json;
use tollgate_engine::state::merge;
use tollgate_payout::view as payout;
use tollgate_progression::view as progression;
use tollgate_town::view as town;

use super::{Reader, Reply, Segments, id};
use crate::Gateway;

/// A town service that is away must not keep a player from their wallet.
const WAIT_FOR_TOWN: Duration = Duration::from_secs(1);

pub(crate) async fn state(
    State(gateway): State<Arc<Gateway>>,
    path: Segments<(String, String)>,
) -> Reply {
    let Path((world, player)) = path?;
    let player = id("player", &player)?;
    let now = Some(tollgate_host::real_time());
    let reader = Reader::new(&gateway, &world).await?;
    let (wallet, skills, home) = tokio::join!(
        reader.payout(payout::Topic::Player(player.clone(), now)),
        reader.progression(progression::Topic::Player(player.clone(), now)),
        tokio::time::timeout(
            WAIT_FOR_TOWN,
            reader.town(town::Topic::Player(player.clone()))
        ),
    );
    let mut state = wallet?;
    merge(&mut state, skills?);
    if let Ok(Ok(home)) = home {
        merge(&mut state, home);
    } else {
        merge(&mut state, json!(town::ResidentView::default()));
        state["unavailable"] = json!(["town"]);
    }
    reader.name(std::slice::from_mut(&mut state)).await?;
    state["snapshot"]["username"] = state["name"].clone();
    Ok(Json(state))
}
