//! What a game reads of its towns. No read shows a player more of the map than they have seen.

mod forecast;
mod map;
mod resident;
mod town;

pub use forecast::Forecast;
pub use map::KnownMap;
pub use resident::ResidentView;
pub use town::TownState;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_clock::hours_to_midnight;
use tollgate_events::{Id, diagnose::quote};

use self::town::MAX_LISTED;
use crate::Towns;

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
    /// Those that are due, in all the partition's worlds. The query's own world means nothing.
    FollowUps,
}

impl Towns {
    /// The error says what does not exist.
    pub(crate) fn view(&self, query: &Query) -> Result<Value, String> {
        let world_id = &query.world;
        if let Topic::FollowUps = query.topic {
            return Ok(json!(self.follow_ups.due()));
        }
        let world = query.world_in(&self.worlds)?;
        let town = |id| {
            world
                .towns
                .get(id)
                .ok_or_else(|| format!("there is no town {}", quote(id)))
        };
        match &query.topic {
            Topic::Player(player) => Ok(json!(ResidentView::new(world, player))),
            Topic::Town(id, page) => {
                let state = TownState::new(world_id, id, town(id)?, *page, MAX_LISTED);
                Ok(json!(state))
            }
            Topic::Map { town: id, player } => {
                let stranger = || format!("{} has never lived in {}", quote(player), quote(id));
                let town = town(id)?;
                let resident = town.residents.get(player).ok_or_else(stranger)?;
                Ok(json!(map::known_to(world, town, player, resident)))
            }
            Topic::FollowUps => unreachable!("it is about no one world"),
            Topic::Forecast(id) => {
                let hours = hours_to_midnight(&world.zone, world.clock);
                Ok(json!(forecast::tonight(world, id, town(id)?, &hours)?))
            }
        }
    }

    /// Every town of every world, in the order that they were founded.
    pub fn towns(&self) -> impl Iterator<Item = Value> {
        self.worlds.iter().flat_map(|(world, state)| {
            state
                .towns
                .iter()
                .map(move |(id, town)| json!(TownState::new(world, id, town, 1, usize::MAX)))
        })
    }
}
