//! What stands on the map, and what is lit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tollgate_events::{Hex, Id, ledger::Account};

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
            corrupted: self.tiles.is_corrupted(hex),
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

    /// By the base, or by a pole that works.
    pub(crate) fn is_lit(&self, rules: &Rules, hex: Hex) -> bool {
        let poles = &rules.poles;
        let mut lights = vec![Hex::BASE];
        let mut unlinked = Vec::from_iter(self.poles.iter().copied());
        while let Some(light) = lights.pop() {
            if light.distance(hex) <= poles.light_range.0.into() {
                return true;
            }
            lights.extend(unlinked.extract_if(.., |pole| {
                poles.light == Light::Any || pole.distance(light) <= poles.link_range.0.into()
            }));
        }
        false
    }
}
