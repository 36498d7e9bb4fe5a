//! A player's state, put together from what each service knows of them.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Path, State},
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio::time::timeout;
use tollgate_engine::state::{belongings, lock_quests_by_level, merge};
use tollgate_payout::view::{self as payout, PlayerView};
use tollgate_progression::view::{self as progression, ProgressionView};
use tollgate_town::view::{self as town, ResidentView};

use super::{forwarded::Forwarded, reader::WorldReader};
use crate::{extract::parse_id, problem::Problem, state::Gateway};

/// A town service that is away must not keep a player from their wallet.
const TOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// What the world's preset lacks is null, as are a resident's fields for a player in no town.
#[derive(Serialize, JsonSchema)]
pub(crate) struct PlayerState {
    #[serde(flatten)]
    payout: Forwarded<PlayerView<'static>>,
    #[serde(flatten)]
    progression: Forwarded<ProgressionView<'static>>,
    #[serde(flatten)]
    town: Forwarded<ResidentView<'static>>,
    /// The services that did not answer, and whose fields are therefore null.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unavailable: Vec<&'static str>,
    name: Option<String>,
}

pub(crate) async fn state(
    State(gateway): State<Arc<Gateway>>,
    Path((world, player)): Path<(String, String)>,
) -> Result<Json<PlayerState>, Problem> {
    let player = parse_id("player", &player)?;
    let now = Some(tollgate_host::real_time());
    let reader = WorldReader::new(&gateway, &world).await?;
    // Payout says whether there is such a player, since only it knows the shared wallets.
    let (payout, progression, town) = tokio::join!(
        reader.ask(payout::Topic::Player(player.clone(), now)),
        reader.ask(progression::Topic::PlayerOrNew(player.clone(), now)),
        timeout(
            TOWN_TIMEOUT,
            reader.ask(town::Topic::Player(player.clone()))
        ),
    );
    let (town, unavailable) = match town {
        Ok(Ok(town)) => (town, Vec::new()),
        _ => (json!(ResidentView::default()), vec!["town"]),
    };
    let mut state = PlayerState {
        payout: Forwarded::new(payout?),
        progression: Forwarded::new(progression?),
        town: Forwarded::new(town),
        unavailable,
        name: reader.names(&[&player]).await?.pop().flatten(),
    };
    // Names are kept out of the logs, so the progression service does not know this one.
    state.progression.json["snapshot"]["username"] = json!(state.name);
    lock_quests_by_level(
        &mut state.payout.json["goals"],
        &state.progression.json["skills"],
    );
    let belongings = belongings(&state.payout.json);
    merge(&mut state.progression.json["snapshot"], belongings);
    Ok(Json(state))
}
