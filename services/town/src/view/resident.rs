//! A player's life in their town.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Amount, Hex, Id, Timestamp, ledger::Account};

use crate::state::World;

/// The town service's part of a player's state. Each field is null for a player who has joined no town.
#[derive(Default, Serialize, JsonSchema)]
pub struct ResidentView<'a> {
    town: Option<&'a Id>,
    alive: Option<bool>,
    hunger: Option<Amount>,
    thirst: Option<Amount>,
    ap: Option<u32>,
    hex: Option<Hex>,
    pack: Option<BTreeMap<Id, u64>>,
    dies_at: Option<Timestamp>,
}

impl<'a> ResidentView<'a> {
    pub(super) fn new(world: &'a World, player: &Id) -> Self {
        let Some((id, town, resident)) = world.home_of(player) else {
            return Self::default();
        };
        let doom = resident
            .doom(&world.rules)
            .filter(|_| resident.alive && !town.fallen);
        Self {
            town: Some(id),
            alive: Some(resident.alive),
            hunger: Some(resident.vitals.hunger),
            thirst: Some(resident.vitals.thirst),
            ap: Some(resident.vitals.ap),
            hex: Some(resident.hex),
            pack: Some(town.stock.of(&Account::pack(player))),
            dies_at: doom.map(|(at, _)| at),
        }
    }
}
