//! A town's resident: out searching by day, and home in the evening to bank, eat and build.

use tollgate_events::{
    Amount, Count, Hex, Id,
    derived::{DerivedBody, TownFact, town::Vitals},
    input::{BuildingOrder, Empty, Input, ItemChoice, Items, Step, TownChoice},
    ledger::AccountKind,
};
use tollgate_town::rules::{Building, Rules};

use super::{
    Environment, Schedule,
    knowledge::{Inventory, TownState},
};
use crate::{DAY_S, HOUR_S, Seconds, link::EconomyLink};

/// This is as many as one well keeps alive.
pub(super) const RESIDENTS_PER_TOWN: u32 = 4;
/// Poles are few, since each drains the town's power.
const MAX_POLES: usize = 2;
const OUTING: Schedule = Schedule {
    starts_s: 7 * HOUR_S,
    lasts_s: 14 * HOUR_S,
};

pub(super) struct Resident {
    id: Id,
    town: Id,
    /// Neighbours act in different seconds, so that each sees what the last has left in the bank.
    seat: u32,
    hex: Hex,
    /// `None` for one who has not settled, or has died.
    vitals: Option<Vitals>,
    pack: Inventory,
    searches_from: Seconds,
    was_refused: bool,
}

impl Resident {
    pub(super) fn settle(id: Id, town: Id, seat: u32, link: &mut EconomyLink) -> Self {
        let choice = || TownChoice { town: town.clone() };
        if seat == 0 {
            link.send(&id, Input::TownFounded(choice()));
        }
        link.send(&id, Input::TownJoined(choice()));
        let pack = Inventory::default();
        let searches_from = link.now();
        Self {
            id,
            town,
            seat,
            hex: Hex::BASE,
            vitals: None,
            pack,
            searches_from,
            was_refused: false,
        }
    }

    pub(super) fn turn_from(&self, from: Seconds) -> Seconds {
        from + (Seconds::from(self.seat) - from).rem_euclid(RESIDENTS_PER_TOWN.into())
    }

    pub(super) fn observe(&mut self, outcome: &DerivedBody) {
        self.was_refused |= matches!(outcome, DerivedBody::RequestRefused(_));
        let DerivedBody::Town(news) = outcome else {
            return;
        };
        match &news.fact {
            TownFact::Settled(vitals) => self.vitals = Some(*vitals),
            TownFact::VitalsChanged(change) => self.vitals = Some(change.vitals),
            TownFact::TollTaken(toll) => self.vitals = Some(toll.left),
            TownFact::Died(_) => self.vitals = None,
            TownFact::Arrived(arrived) => self.hex = arrived.hex,
            TownFact::ItemsMoved(moved) => self.pack.observe(moved, AccountKind::Pack),
            _ => {}
        }
    }

    pub(super) fn act(
        &mut self,
        Environment {
            link, knowledge, ..
        }: &mut Environment,
    ) -> Seconds {
        let now = link.now();
        let town = knowledge
            .towns
            .get(&self.town)
            .filter(|town| !town.has_fallen);
        let Some((vitals, town)) = self.vitals.zip(town) else {
            return now + DAY_S;
        };
        let is_daytime = (now - OUTING.starts_s).rem_euclid(DAY_S) < OUTING.lasts_s;
        let request = match (std::mem::take(&mut self.was_refused), is_daytime) {
            (true, _) => None,
            (false, true) => self
                .meal(vitals, town, &knowledge.town)
                .or_else(|| self.forage(vitals, town, &knowledge.town, now)),
            (false, false) => self
                .meal(vitals, town, &knowledge.town)
                .or_else(|| self.work_at_home(vitals, town, &knowledge.town)),
        };
        let Some(request) = request else {
            let awaits_a_search = is_daytime && self.searches_from > now;
            return self.turn_from(if awaits_a_search {
                self.searches_from.min(now + HOUR_S)
            } else {
                now + HOUR_S
            });
        };
        link.send(&self.id, request);
        self.turn_from(now + 1)
    }

    /// Eats any food that is at hand and would not be wasted.
    fn meal(&self, vitals: Vitals, town: &TownState, rules: &Rules) -> Option<Input> {
        let is_at_hand = |item| {
            self.pack.count(item) > 0 || (self.hex == Hex::BASE && town.bank.count(item) > 0)
        };
        let (item, _) = rules.foods.iter().find(|(item, food)| {
            let gains = [
                (vitals.hunger, food.hunger.amount()),
                (vitals.thirst, food.thirst.amount()),
            ];
            is_at_hand(item)
                && gains.iter().any(|(now, gain)| {
                    *gain > Amount::ZERO && *now + *gain <= rules.vitals.full.amount()
                })
        })?;
        Some(Input::FoodConsumed(tollgate_events::input::Meal {
            item: item.clone(),
            from: None,
        }))
    }

    /// The tiles beside the base are lit. Each day it tries another, for what its biome has.
    fn forage(
        &mut self,
        vitals: Vitals,
        town: &TownState,
        rules: &Rules,
        now: Seconds,
    ) -> Option<Input> {
        if self.hex == Hex::BASE {
            let site = Hex::BASE.neighbours()
                [(now / DAY_S + Seconds::from(self.seat)).rem_euclid(6) as usize];
            return step_to(site, vitals, rules);
        }
        let has_a_pole = rules
            .poles
            .cost
            .iter()
            .all(|(item, count)| self.pack.count(item) >= count.0.into());
        if has_a_pole
            && vitals.ap > rules.poles.ap.0
            && town.poles.len() < MAX_POLES
            && !town.poles.contains(&self.hex)
        {
            return Some(Input::BuildingOrdered(BuildingOrder {
                building: Id::literal("pole"),
            }));
        }
        if now < self.searches_from {
            return None;
        }
        // A resident searches at most hourly, whatever the book allows.
        self.searches_from = now + HOUR_S.max(rules.search.every_s.into());
        Some(Input::TileSearched(Empty {}))
    }

    fn work_at_home(&self, vitals: Vitals, town: &TownState, rules: &Rules) -> Option<Input> {
        if self.hex != Hex::BASE {
            return step_to(Hex::BASE, vitals, rules);
        }
        if let Some((item, count)) = self.pack.0.iter().find(|(_, count)| **count > 0) {
            let count = Some(Count(u32::try_from(*count).unwrap_or(u32::MAX)));
            return Some(Input::ItemsDeposited(Items {
                item: item.clone(),
                count,
            }));
        }
        let fits =
            |gives: Amount| town.power < town.capacity && town.power + gives <= town.capacity;
        if let Some((fuel, _)) = rules
            .fuels
            .iter()
            .find(|(fuel, gives)| town.bank.count(fuel) > 0 && fits(gives.amount()))
        {
            return Some(Input::FuelBurned(ItemChoice { item: fuel.clone() }));
        }
        let is_next = |(id, building): &(&Id, &Building)| {
            !town.buildings.contains(*id)
                && building
                    .needs
                    .iter()
                    .all(|needed| town.buildings.contains(needed))
        };
        let next = || rules.buildings.iter().filter(is_next);
        // Food and water come first, and then only what defends.
        let saves_for_food = next().any(|(_, building)| !building.produces.is_empty());
        let (id, _) = next().find(|(_, building)| {
            (if saves_for_food {
                !building.produces.is_empty()
            } else {
                building.defence.0 > 0
            }) && building.ap.0 <= vitals.ap
                && building
                    .cost
                    .iter()
                    .all(|(item, count)| town.bank.count(item) >= count.0.into())
        })?;
        Some(Input::BuildingOrdered(BuildingOrder {
            building: id.clone(),
        }))
    }
}

fn step_to(to: Hex, vitals: Vitals, rules: &Rules) -> Option<Input> {
    (vitals.ap >= rules.map.move_ap.0).then_some(Input::ResidentMoved(Step { to }))
}
