//! A town's works, stores and residents.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Amount, Id, Set, ledger::Account};

use crate::state::Town;

/// Residents in one answer, which must fit one message.
pub(super) const MAX_LISTED: usize = 1000;

/// A town's state, with one page of its residents.
#[derive(Serialize, JsonSchema)]
pub struct TownState<'a> {
    world: &'a Id,
    town: &'a Id,
    level: u32,
    power: Amount,
    capacity: Amount,
    defence: u64,
    nights: u32,
    fallen: bool,
    buildings: &'a Set<Id>,
    poles: usize,
    corrupted_relays: usize,
    bank: BTreeMap<Id, u64>,
    sentry: BTreeMap<Id, u64>,
    living: usize,
    pages: usize,
    residents: Vec<ListedResident<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedResident<'a> {
    player: &'a Id,
    alive: bool,
    hunger: Amount,
    thirst: Amount,
    ap: u32,
}

impl<'a> TownState<'a> {
    /// Pages count from 1.
    pub(super) fn new(
        world: &'a Id,
        id: &'a Id,
        town: &'a Town,
        page: u32,
        page_size: usize,
    ) -> Self {
        let skipped = (page.saturating_sub(1) as usize).saturating_mul(page_size);
        let shown = town.residents.iter().skip(skipped).take(page_size);
        let residents = shown.map(|(player, resident)| ListedResident {
            player,
            alive: resident.alive,
            hunger: resident.vitals.hunger,
            thirst: resident.vitals.thirst,
            ap: resident.vitals.ap,
        });
        Self {
            world,
            town: id,
            level: town.works.level,
            power: town.power,
            capacity: town.works.capacity,
            defence: town.works.defence,
            nights: town.night,
            fallen: town.fallen,
            buildings: &town.buildings,
            poles: town.poles.len(),
            corrupted_relays: town.relays.len(),
            bank: town.stock.of(&Account::BANK),
            sentry: town.stock.of(&Account::SENTRY),
            living: town.living.len(),
            pages: town.residents.len().div_ceil(page_size),
            residents: residents.collect(),
        }
    }
}
