//! What the gateway accepts or calls a duplicate, and the player still does not get. Only their state shows it.

use std::collections::VecDeque;

use anyhow::Result;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use tollgate_client::Gateway;
use tollgate_decider::board::Leaderboard;
use tollgate_events::{Id, Text, diagnose::quote};
use tollgate_import::{Players, no_free_slot};

use super::Outcome;
use crate::output;

/// Each takes a request of its own.
const MAX_ROWS: u64 = 2_000;
const MAX_READS_AT_ONCE: usize = 16;

#[derive(Default, Serialize)]
pub(super) struct Comparison {
    /// The professions that found no free slot.
    pub unslotted: u64,
    /// The rows that had been imported, and whose player has another name.
    pub names_kept: u64,
    /// The rows past the limit, which may be of either kind.
    pub not_compared: u64,
}

/// What a row's player should have.
struct Row {
    place: String,
    player: Id,
    professions: Vec<Id>,
    name: Option<Text>,
}

#[derive(Deserialize)]
struct State {
    name: Option<String>,
    slots: Vec<Slot>,
}

#[derive(Deserialize)]
struct Slot {
    profession: Option<Id>,
}

/// A world with no players has no slot filled and no name to keep.
pub(super) async fn has_players(gateway: &Gateway, world: &Id) -> Result<bool> {
    let path = ["v1", "worlds", world, "leaderboards", "wealth"];
    let board: Leaderboard<IgnoredAny> = gateway.get_with(&path, &[("sims", "with")]).await?;
    Ok(board.total > 0)
}

/// `outcomes` has one for each good row.
pub(super) async fn with_states(
    gateway: &Gateway,
    world: &Id,
    players: &mut Players,
    outcomes: &[Outcome],
) -> Result<Comparison> {
    let mut found = Comparison::default();
    let mut compared = 0;
    let mut reads = VecDeque::new();
    let places = players.places.clone();
    for (row, outcome) in players.imports()?.zip(outcomes) {
        let (line, player, import) = row?;
        let (professions, name) = match outcome {
            Outcome::Imported => (import.professions, None),
            Outcome::AlreadyImported | Outcome::Differs => (Vec::new(), import.name),
            Outcome::Rejected => continue,
        };
        if professions.is_empty() && name.is_none() {
            continue;
        }
        if compared == MAX_ROWS {
            found.not_compared += 1;
            continue;
        }
        compared += 1;
        let read = tokio::spawn(state(gateway.clone(), world.clone(), player.clone()));
        reads.push_back((
            Row {
                place: places.name(line),
                player,
                professions,
                name,
            },
            read,
        ));
        if reads.len() == MAX_READS_AT_ONCE
            && let Some((row, read)) = reads.pop_front()
        {
            found.add(row, read.await??);
        }
    }
    for (row, read) in reads {
        found.add(row, read.await??);
    }
    Ok(found)
}

async fn state(gateway: Gateway, world: Id, player: Id) -> Result<Option<State>> {
    match gateway
        .get(&["v1", "worlds", &world, "players", &player])
        .await
    {
        // A row may bring nothing that gives its player a state.
        Err(tollgate_client::Error::NotFound(_)) => Ok(None),
        state => Ok(Some(state?)),
    }
}

impl Comparison {
    fn add(
        &mut self,
        Row {
            place,
            player,
            professions,
            name,
        }: Row,
        state: Option<State>,
    ) {
        let Some(state) = state else {
            return;
        };
        for profession in &professions {
            if state
                .slots
                .iter()
                .all(|slot| slot.profession.as_ref() != Some(profession))
            {
                self.unslotted += 1;
                output::note(format_args!(
                    "{place}: {}",
                    no_free_slot(&player, profession)
                ));
            }
        }
        // An erased name is none, and stays so.
        if let Some((name, held)) = name.zip(state.name)
            && name.as_str() != held
        {
            self.names_kept += 1;
            output::note(format_args!(
                "{place}: {} keeps the name {}; to change it, send `player.joined`",
                quote(&player),
                quote(&held)
            ));
        }
    }
}
