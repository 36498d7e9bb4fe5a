//! What stands on the map, and what is lit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tollgate_events::{Hex, Id, Set, ledger::Account};

use super::Town;
use crate::rules::{Light, Rules, Sight};

/// What a resident on a tile sees there.
#[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub(crate) struct Sighting {
    corrupted: bool,
    pole: bool,
    relay: bool,
    monsters: u64,
    loot: BTreeMap<Id, u64>,
}

impl Town {
    pub(crate) fn sighting(&self, hex: Hex) -> Sighting {
        Sighting {
            corrupted: self.tiles.get(&hex).is_some_and(|tile| tile.corrupted),
            pole: self.poles.contains(&hex),
            relay: self.relays.contains_key(&hex),
            monsters: self.monsters_at(hex),
            loot: self.stock.of(&Account::ground(hex)),
        }
    }

    pub(crate) fn monsters_at(&self, hex: Hex) -> u64 {
        self.hordes
            .iter()
            .filter(|horde| horde.hex == hex)
            .map(|horde| horde.size)
            .sum()
    }

    pub(crate) fn gives_sight(&self, rules: &Rules, player: &Id) -> bool {
        rules.map.sight == Sight::Always
            || self
                .stock
                .count(&Account::pack(player), &rules.map.binoculars)
                > 0
    }

    pub(crate) fn is_lit(&self, rules: &Rules, hex: Hex) -> bool {
        self.lights(rules)
            .iter()
            .any(|light| light.distance(hex) <= rules.poles.light_range.0.into())
    }

    /// The base, and each pole that works.
    fn lights(&self, rules: &Rules) -> Set<Hex> {
        let mut lights = Set::from_iter([Hex::BASE]);
        let mut index = 0;
        while let Some(&light) = lights.get_index(index) {
            let works = |pole: &&Hex| {
                rules.poles.light == Light::Any
                    || pole.distance(light) <= rules.poles.link_range.0.into()
            };
            lights.extend(self.poles.iter().filter(works));
            index += 1;
        }
        lights
    }
}
