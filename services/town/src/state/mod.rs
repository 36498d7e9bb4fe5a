//! What the rules remember of a world. Only `evolve` changes it.

mod land;
mod stock;

pub(crate) use land::Sighting;

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tollgate_decider::{
    Cooldown, Dice,
    book::{InForce, as_json},
};
use tollgate_events::{
    Amount, Hex, Id, Map, Set, Timestamp,
    derived::town::{Established, Horde, Tile, Vitals, Works},
    input::{Event, WorldCreated},
};

use self::stock::Stock;
use crate::rules::Rules;

#[derive(Serialize, Deserialize)]
pub(crate) struct World {
    pub rules: InForce<Rules>,
    pub dice: Dice,
    pub zone: Id,
    /// The latest hour struck, or the world's creation.
    pub clock: Timestamp,
    /// How many hours have been struck.
    pub hours: u64,
    pub towns: Map<Id, Town>,
    /// The town that each player joined last.
    pub homes: Map<Id, Id>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Town {
    pub works: Works,
    pub power: Amount,
    /// How many sieges it has had.
    pub night: u32,
    pub fallen: bool,
    pub buildings: Set<Id>,
    pub residents: Map<Id, Resident>,
    pub stock: Stock,
    /// Every tile but the base. It never changes.
    #[serde(serialize_with = "pack_tiles", deserialize_with = "unpack_tiles")]
    pub tiles: Arc<Map<Hex, Tile>>,
    pub poles: Set<Hex>,
    /// With the night on which each was corrupted.
    pub relays: Map<Hex, u32>,
    pub hordes: Vec<Horde>,
    /// How many it has ever had.
    pub horde_count: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Resident {
    pub vitals: Vitals,
    pub hex: Hex,
    pub alive: bool,
    /// The latest `at` of their town events.
    pub time: Timestamp,
    /// Since when each has been 0.
    pub starving_since: Option<Timestamp>,
    pub parched_since: Option<Timestamp>,
    /// With no waits of their own: the book in force says how long to wait.
    pub searches: Cooldown,
    /// Each tile as it was when they left it, or `None` for one whose biome is all that they have seen.
    pub seen: Arc<BTreeMap<Hex, Option<Sighting>>>,
}

impl World {
    pub(crate) fn new(rules: InForce<Rules>, created: &WorldCreated, event: &Event) -> Self {
        let dice = Dice::of(&event.world, created);
        let zone = created.zone();
        let towns = Map::default();
        let homes = Map::default();
        Self {
            rules,
            dice,
            zone,
            clock: event.at,
            hours: 0,
            towns,
            homes,
        }
    }

    /// The player's latest town, and their place in it.
    pub(crate) fn home_of(&self, player: &Id) -> Option<(&Id, &Town, &Resident)> {
        let (id, town) = self.towns.get_key_value(self.homes.get(player)?)?;
        Some((id, town, town.residents.get(player)?))
    }
}

impl Town {
    pub(crate) fn new(
        Established {
            works,
            power,
            tiles,
        }: &Established,
    ) -> Self {
        Self {
            works: *works,
            power: *power,
            night: 0,
            fallen: false,
            buildings: Set::default(),
            residents: Map::default(),
            stock: Stock::default(),
            tiles: by_hex(tiles.clone()),
            poles: Set::default(),
            relays: Map::default(),
            hordes: Vec::new(),
            horde_count: 0,
        }
    }

    pub(crate) fn living(&self) -> impl Iterator<Item = (&Id, &Resident)> {
        self.residents.iter().filter(|(_, resident)| resident.alive)
    }
}

impl Resident {
    pub(crate) fn new(vitals: Vitals, time: Timestamp) -> Self {
        Self {
            vitals,
            hex: Hex::BASE,
            alive: true,
            time,
            starving_since: Default::default(),
            parched_since: Default::default(),
            searches: Default::default(),
            seen: Default::default(),
        }
    }

    /// When they will die unless they eat or drink, and of what.
    pub(crate) fn doom(&self, rules: &Rules) -> Option<(Timestamp, &'static str)> {
        let after = |since: Option<Timestamp>, hours, reason| {
            Some((since?.plus_s(i64::from(hours) * 3600), reason))
        };
        let thirst = after(self.parched_since, rules.vitals.parches_after_h, "thirst");
        let hunger = after(self.starving_since, rules.vitals.starves_after_h, "hunger");
        thirst.into_iter().chain(hunger).min_by_key(|(at, _)| *at)
    }
}

fn by_hex(tiles: Vec<Tile>) -> Arc<Map<Hex, Tile>> {
    Arc::new(tiles.into_iter().map(|tile| (tile.hex, tile)).collect())
}

fn pack_tiles<S: Serializer>(tiles: &Map<Hex, Tile>, serializer: S) -> Result<S::Ok, S::Error> {
    as_json::serialize(&Vec::from_iter(tiles.values()), serializer)
}

fn unpack_tiles<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Arc<Map<Hex, Tile>>, D::Error> {
    as_json::deserialize(deserializer).map(by_hex)
}
