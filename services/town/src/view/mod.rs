//! What a game reads of its towns. No read shows a player more of the map than they have seen.

mod forecast;
mod map;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_clock::hours_to_midnight;
use tollgate_events::{Id, derived::town::Holder, diagnose::quote};

use crate::{
    Towns,
    state::{Resident, Town, World},
};

/// Residents in one answer, which must fit one message.
const MAX_LISTED: usize = 1000;

pub type Query = tollgate_decider::Query<Topic>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The town's part of a player's state, which is nulls for one who has joined none.
    Player(Id),
    /// With a page of its residents, from 1.
    Town(Id, u32),
    Map {
        town: Id,
        player: Id,
    },
    Forecast(Id),
}

impl Towns {
    /// The error says what does not exist.
    pub(crate) fn view(&self, query: &Query) -> Result<Value, String> {
        let world_id = &query.world;
        let world = query.world_in(&self.worlds)?;
        let town = |id| {
            world
                .towns
                .get(id)
                .ok_or_else(|| format!("there is no town {}", quote(id)))
        };
        match &query.topic {
            Topic::Player(player) => Ok(world
                .home_of(player)
                .map_or_else(no_resident, |(id, town, resident)| {
                    resident_view(world, id, town, player, resident)
                })),
            Topic::Town(id, page) => {
                let first = (page.saturating_sub(1) as usize).saturating_mul(MAX_LISTED);
                Ok(town_view(world_id, id, town(id)?, first, MAX_LISTED))
            }
            Topic::Map { town: id, player } => {
                let stranger = || format!("{} has never lived in {}", quote(player), quote(id));
                let town = town(id)?;
                Ok(map::known_to(
                    world,
                    town,
                    player,
                    town.residents.get(player).ok_or_else(stranger)?,
                ))
            }
            Topic::Forecast(id) => forecast::tonight(
                world,
                id,
                town(id)?,
                &hours_to_midnight(&world.zone, world.clock),
            ),
        }
    }

    /// Every town of every world, in the order that they were founded.
    pub fn towns(&self) -> impl Iterator<Item = Value> {
        self.worlds.iter().flat_map(|(world, state)| {
            state
                .towns
                .iter()
                .map(move |(id, town)| town_view(world, id, town, 0, usize::MAX))
        })
    }
}

/// The fields that a resident's state has, each null.
pub fn no_resident() -> Value {
    [
        "town", "alive", "hunger", "thirst", "ap", "hex", "pack", "dies_at",
    ]
    .map(|key| (key, Value::Null))
    .into_iter()
    .collect()
}

fn resident_view(world: &World, id: &Id, town: &Town, player: &Id, resident: &Resident) -> Value {
    let doom = resident
        .doom(&world.rules)
        .filter(|_| resident.alive && !town.fallen);
    json!({
        "town": id,
        "alive": resident.alive,
        "hunger": resident.vitals.hunger,
        "thirst": resident.vitals.thirst,
        "ap": resident.vitals.ap,
        "hex": resident.hex,
        "pack": town.stock.of(&Holder::pack(player)),
        "dies_at": doom.map(|(at, _)| at),
    })
}

fn town_view(world: &Id, id: &Id, town: &Town, first: usize, most: usize) -> Value {
    let resident = |(player, resident): (&Id, &Resident)| {
        let vitals = resident.vitals;
        json!({ "player": player, "alive": resident.alive, "hunger": vitals.hunger, "thirst": vitals.thirst, "ap": vitals.ap })
    };
    json!({
        "world": world,
        "town": id,
        "level": town.works.level,
        "power": town.power,
        "capacity": town.works.capacity,
        "defence": town.works.defence,
        "nights": town.night,
        "fallen": town.fallen,
        "buildings": town.buildings,
        "poles": town.poles.len(),
        "corrupted_relays": town.relays.len(),
        "bank": town.stock.of(&Holder::BANK),
        "sentry": town.stock.of(&Holder::SENTRY),
        "living": town.living().count(),
        "pages": town.residents.len().div_ceil(most),
        "residents": town.residents.iter().skip(first).take(most).map(resident).collect::<Value>(),
    })
}
