//! What the results have said of a town, and what it needs next.

use tollgate_events::{
    Amount, Count, Hex, Id, Set,
    derived::{
        TownFact,
        town::{Horde, Works},
    },
    input::{BuildingOrder, Empty, Input},
    ledger::AccountKind,
};
use tollgate_town::rules::{Building, Cost, Food, Rules};

use super::inventory::Inventory;
use crate::Seconds;

/// How much of a fuel, a food and a drink a town likes to have in its bank.
const STOCK: u64 = 4;

pub(super) struct Town {
    pub bank: Inventory,
    pub poles: Set<Hex>,
    pub hordes: Vec<Horde>,
    pub power: Amount,
    pub works: Works,
    /// Last night's, without its hordes.
    pub last_attack: u64,
    pub has_fallen: bool,
    /// Everyone who lives there, or has asked to.
    pub people: Set<Id>,
    /// Those of them who do the town's work.
    pub keepers: Set<Id>,
    buildings: Set<Id>,
    /// The last second in which a sim has acted on it.
    busy_at: Seconds,
}

/// A building or a level.
pub(super) struct Project<'a> {
    pub cost: &'a Cost,
    pub ap: Count,
    /// `None` for a level.
    building: Option<&'a Id>,
}

impl Project<'_> {
    pub(super) fn order(&self) -> Input {
        match self.building.cloned() {
            Some(building) => Input::BuildingOrdered(BuildingOrder { building }),
            None => Input::TownUpgraded(Empty {}),
        }
    }
}

impl Town {
    /// As one that has just been founded.
    pub(super) fn new(rules: &Rules) -> Self {
        let power = rules.founding.power.amount();
        Self {
            bank: Inventory::default(),
            poles: Set::default(),
            hordes: Vec::new(),
            power,
            works: Works {
                level: 1,
                defence: rules.founding.defence.0.into(),
                capacity: power,
            },
            last_attack: rules.siege.attack.0.into(),
            has_fallen: false,
            people: Set::default(),
            keepers: Set::default(),
            buildings: Set::default(),
            busy_at: Seconds::MIN,
        }
    }

    /// One sim acts on a town in a second, so that each sees what the last has left in the bank.
    pub(super) fn claim(&mut self, now: Seconds) -> bool {
        std::mem::replace(&mut self.busy_at, now) != now
    }

    /// What is worth building now. Food and water come first, and then only what defends.
    pub(super) fn projects<'a>(&self, rules: &'a Rules) -> Vec<Project<'a>> {
        let is_next = |(id, building): &(&Id, &Building)| {
            !self.buildings.contains(*id)
                && (building.needs.iter()).all(|needed| self.buildings.contains(needed))
        };
        let next = || rules.buildings.iter().filter(is_next);
        let lacks_food = next().any(|(_, building)| !building.produces.is_empty());
        let buildings = next()
            .filter(|(_, building)| match lacks_food {
                true => !building.produces.is_empty(),
                false => building.defence.0 > 0,
            })
            .map(|(id, building)| Project {
                cost: &building.cost,
                ap: building.ap,
                building: Some(id),
            });
        let mut projects = Vec::from_iter(buildings);
        // A level draws a larger siege, and so waits for the walls.
        if projects.is_empty()
            && let Some(level) = rules.upgrades.levels.get(self.works.level as usize - 1)
            && level.defence.0 > rules.siege.per_level.0
        {
            projects.push(Project {
                cost: &level.cost,
                ap: level.ap,
                building: None,
            });
        }
        projects
    }

    /// What its bank lacks, with the most urgent first. Of fuels and foods it names one that `is_had`.
    pub(super) fn wants<'a>(
        &self,
        rules: &'a Rules,
        is_had: impl Fn(&Id) -> bool,
    ) -> Vec<(&'a Id, u64)> {
        let foods = |gives: fn(&Food) -> Amount| {
            let foods = rules.foods.iter();
            let foods = foods.filter(|(_, food)| gives(food) > Amount::ZERO);
            Vec::from_iter(foods.map(|(item, _)| item))
        };
        let kinds = [
            Vec::from_iter(rules.fuels.keys()),
            foods(|food| food.thirst.amount()),
            foods(|food| food.hunger.amount()),
        ];
        let stocks = kinds.into_iter().filter_map(|kind| {
            let held = kind.iter().map(|item| self.bank.count(item)).sum();
            let item = kind.into_iter().find(|item| is_had(item))?;
            Some((item, STOCK.saturating_sub(held)))
        });
        let costs = self.projects(rules).into_iter().flat_map(|next| next.cost);
        let materials = costs.map(|(item, count)| {
            (
                item,
                u64::from(count.0).saturating_sub(self.bank.count(item)),
            )
        });
        let wants = stocks.chain(materials);
        wants.filter(|(_, lacking)| *lacking > 0).collect()
    }

    pub(super) fn observe(&mut self, fact: &TownFact, player: Option<&Id>) {
        match fact {
            TownFact::BuildingCompleted(built) => {
                self.buildings.insert(built.building.clone());
                self.works = built.works;
            }
            TownFact::Advanced(works) => self.works = *works,
            TownFact::PowerDrained(change) | TownFact::PowerRestored(change) => {
                self.power = change.power;
            }
            TownFact::ItemsMoved(moved) => self.bank.observe(moved, AccountKind::Bank),
            TownFact::PoleRaised(pole) => drop(self.poles.insert(pole.hex)),
            TownFact::PoleDestroyed(pole) => drop(self.poles.shift_remove(&pole.hex)),
            TownFact::HordesMarched(marched) => self.hordes.clone_from(&marched.hordes),
            TownFact::MonstersSlain(slain) => {
                self.hordes.retain(|horde| horde.horde != slain.horde.horde);
                self.hordes
                    .extend((slain.horde.size > 0).then_some(slain.horde));
            }
            TownFact::SiegeResolved(siege) => self.last_attack = siege.attack - siege.monsters,
            TownFact::Died(_) => {
                self.people.retain(|id| Some(id) != player);
                self.keepers.retain(|id| Some(id) != player);
            }
            TownFact::Fell(_) => self.has_fallen = true,
            _ => {}
        }
    }
}
