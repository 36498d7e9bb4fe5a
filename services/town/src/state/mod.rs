//! What the rules remember of a world. Only `evolve` changes it.

mod compact;
mod land;
mod stock;
mod tiles;

pub(crate) use land::Sighting;

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use tollgate_collections::{BitSet, Packable};
use tollgate_decider::{
    Cooldown, Dice,
    book::{HasRules, InForce},
    decision::Impossible,
};
use tollgate_events::{
    Amount, Hex, Id, Map, Set, Timestamp,
    derived::town::{Established, Horde, Vitals, Works},
    input::{Event, Standing, WorldCreated},
};

use self::{stock::Stock, tiles::Tiles};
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
    /// The places of the towns that have not fallen.
    pub standing: BitSet,
    /// The town that each player joined last.
    pub homes: Map<Id, Id>,
    /// The players that payout has been told are starving or dead.
    pub reported: Map<Id, Standing>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Town {
    pub works: Works,
    pub power: Amount,
    /// How many sieges it has had.
    pub night: u32,
    pub fallen: bool,
    pub buildings: Set<Id>,
    pub residents: Map<Id, Resident>,
    /// The places of the residents who are alive.
    pub living: BitSet,
    pub stock: Stock,
    pub tiles: Arc<Tiles>,
    pub poles: Set<Hex>,
    /// With the night on which each was corrupted.
    pub relays: Map<Hex, u32>,
    pub hordes: Vec<Horde>,
    /// How many it has ever had.
    pub horde_count: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Resident {
    pub vitals: Vitals,
    pub hex: Hex,
    pub alive: bool,
    pub settled_at: Timestamp,
    /// The latest `at` of their town events.
    pub time: Timestamp,
    /// Since when each has been 0.
    pub starving_since: Option<Timestamp>,
    pub parched_since: Option<Timestamp>,
    /// With no waits of their own: the book in force says how long to wait.
    pub searches: Cooldown,
    /// Each tile as it was when they left it, or `None` for one whose biome is all that they have seen.
    pub seen: Packable<BTreeMap<Hex, Option<Sighting>>>,
}

impl HasRules for World {
    type Rules = Rules;

    fn rules(&self) -> &InForce<Rules> {
        &self.rules
    }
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
            standing: BitSet::default(),
            homes,
            reported: Map::default(),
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
    ) -> Result<Self, Impossible> {
        Ok(Self {
            works: *works,
            power: *power,
            night: 0,
            fallen: false,
            buildings: Set::default(),
            residents: Map::default(),
            living: BitSet::default(),
            stock: Stock::default(),
            tiles: Arc::new(Tiles::new(tiles)?),
            poles: Set::default(),
            relays: Map::default(),
            hordes: Vec::new(),
            horde_count: 0,
        })
    }

    pub(crate) fn living(&self) -> impl Iterator<Item = (&Id, &Resident)> {
        let places = self.living.iter();
        places.filter_map(|place| self.residents.get_index(place))
    }

    /// A copy of all that an hour or a midnight reads. It leaves out the dead, and what the living have seen.
    pub(crate) fn working_copy(&self) -> Self {
        let copy = |(id, resident): (&Id, &Resident)| {
            let copy = Resident {
                searches: Cooldown::default(),
                seen: Packable::default(),
                ..*resident
            };
            (id.clone(), copy)
        };
        let mut residents = Map::default();
        residents.reserve_exact(self.living.len());
        residents.extend(self.living().map(copy));
        Self {
            living: BitSet::full(residents.len()),
            residents,
            buildings: self.buildings.clone(),
            stock: self.stock.clone(),
            tiles: self.tiles.clone(),
            poles: self.poles.clone(),
            relays: self.relays.clone(),
            hordes: self.hordes.clone(),
            ..*self
        }
    }
}

impl Resident {
    pub(crate) fn new(vitals: Vitals, time: Timestamp) -> Self {
        Self {
            vitals,
            hex: Hex::BASE,
            alive: true,
            settled_at: time,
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
