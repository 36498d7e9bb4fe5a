//! One who does a town's work: out searching and fighting by day, and home in the evening to bank, eat
//! and build.

use tollgate_events::{
    Amount, Count, Hex, Id,
    input::{
        Attack, BuildingOrder, Empty, Input, ItemChoice, Items, Larder, Meal, Step, TownChoice,
    },
};
use tollgate_town::rules::Rules;

use super::{
    Environment, Schedule,
    sheet::{Home, Sheet},
    town::Town,
};
use crate::{DAY_S, HOUR_S, Seconds, numbered};

/// This is as many as one well keeps alive.
const RESIDENTS_PER_TOWN: usize = 4;
/// Poles are few, since each drains the town's power.
const MAX_POLES: usize = 2;
const OUTING: Schedule = Schedule {
    starts_s: 7 * HOUR_S,
    lasts_s: 14 * HOUR_S,
};

pub(super) struct Resident {
    pub sheet: Sheet,
    /// Neighbours search on different sides of the base.
    side: Seconds,
    searches_from: Seconds,
    /// The last day on which it has bought for the town, and the balance that it stops at.
    donation_floor: Option<(Seconds, Amount)>,
}

impl Resident {
    pub(super) fn new(id: Id, number: u32, env: &mut Environment) -> Self {
        let mut resident = Self {
            sheet: Sheet::new(id, &env.knowledge),
            side: number.into(),
            searches_from: env.link.now(),
            donation_floor: None,
        };
        resident.settle(env);
        resident
    }

    /// Joins a town that is short of hands, or else founds one. One who has died takes any town.
    fn settle(&mut self, env: &mut Environment) {
        let sheet = &mut self.sheet;
        let has_died = sheet.home.is_none() && !sheet.lived_in.is_empty();
        let knowledge = &env.knowledge;
        let short_handed = knowledge.towns.iter().find(|(id, town)| {
            !town.has_fallen
                && town.keepers.len() < RESIDENTS_PER_TOWN
                && !sheet.lived_in.contains(*id)
        });
        let town = (short_handed.map(|(id, _)| id.clone()))
            .or_else(|| env.emptiest_town(sheet).filter(|_| has_died));
        let town = town.unwrap_or_else(|| {
            let knowledge = &mut env.knowledge;
            let town = numbered("town", knowledge.towns.len() + 1);
            (knowledge.towns).insert(town.clone(), Town::new(&knowledge.town));
            let choice = TownChoice { town: town.clone() };
            env.link.send(&sheet.id, Input::TownFounded(choice));
            town
        });
        env.knowledge.towns[&town].keepers.insert(sheet.id.clone());
        let request = env.join(sheet, town);
        env.link.send(&sheet.id, request);
    }

    pub(super) fn act(&mut self, env: &mut Environment) -> Seconds {
        let now = env.link.now();
        if std::mem::take(&mut self.sheet.was_refused) {
            return now + HOUR_S;
        }
        let Some(home) = self.sheet.standing_home(&env.knowledge) else {
            self.settle(env);
            return now + HOUR_S;
        };
        // The clock strikes in the hour's first second, and what that does is not known yet.
        if now % HOUR_S == 0 || !env.knowledge.towns[&home.town].claim(now) {
            return now + 1;
        }
        let town = &env.knowledge.towns[&home.town];
        let rules = &env.knowledge.town;
        let is_daytime = (now - OUTING.starts_s).rem_euclid(DAY_S) < OUTING.lasts_s;
        let request = meal(home, town, rules).or_else(|| match is_daytime {
            true => fight(home, town, rules).or_else(|| self.forage(home, town, rules, now)),
            false => work_at_home(home, town, rules),
        });
        if matches!(request, Some(Input::TileSearched(_))) {
            // A resident searches at most hourly, whatever the book allows.
            self.searches_from = now + HOUR_S.max(rules.search.every_s.into());
        }
        let request = request.or_else(|| (!is_daytime).then(|| self.donate(env)).flatten());
        match request {
            Some(request) => {
                env.link.send(&self.sheet.id, request);
                now + 1
            }
            None if is_daytime && self.searches_from > now => self.searches_from.min(now + HOUR_S),
            None => now + HOUR_S,
        }
    }

    fn donate(&mut self, env: &Environment) -> Option<Input> {
        let day = env.link.now() / DAY_S;
        self.donation_floor.take_if(|(set_on, _)| *set_on != day);
        let floor = || (day, env.donation_floor(&self.sheet.id));
        let (_, floor) = *self.donation_floor.get_or_insert_with(floor);
        env.support_town(&self.sheet, floor)
    }

    /// The tiles beside the base are lit. Each day it tries another, for what its biome has.
    fn forage(&self, home: &Home, town: &Town, rules: &Rules, now: Seconds) -> Option<Input> {
        if home.hex == Hex::BASE {
            let site = Hex::BASE.neighbours()[(now / DAY_S + self.side).rem_euclid(6) as usize];
            return step_to(site, home, rules);
        }
        if home.pack.covers(&rules.poles.cost)
            && home.vitals.ap > rules.poles.ap.0
            && town.poles.len() < MAX_POLES
            && !town.poles.contains(&home.hex)
        {
            return Some(Input::BuildingOrdered(BuildingOrder {
                building: Id::literal("pole"),
            }));
        }
        (now >= self.searches_from).then_some(Input::TileSearched(Empty {}))
    }
}

/// Eats any food that is at hand and would not be wasted.
fn meal(home: &Home, town: &Town, rules: &Rules) -> Option<Input> {
    let is_at_hand =
        |item| home.pack.count(item) > 0 || (home.hex == Hex::BASE && town.bank.count(item) > 0);
    let (item, _) = rules.foods.iter().find(|(item, food)| {
        let gains = [
            (home.vitals.hunger, food.hunger.amount()),
            (home.vitals.thirst, food.thirst.amount()),
        ];
        is_at_hand(item)
            && gains.iter().any(|(now, gain)| {
                *gain > Amount::ZERO && *now + *gain <= rules.vitals.full.amount()
            })
    })?;
    Some(Input::FoodConsumed(Meal {
        item: item.clone(),
        from: Some(Larder::Town),
    }))
}

/// Goes for a horde that will reach the base tonight, if the walls might not hold it.
fn fight(home: &Home, town: &Town, rules: &Rules) -> Option<Input> {
    let near = || (town.hordes.iter()).filter(|horde| horde.hex.distance(Hex::BASE) == 1);
    let horde = near().min_by_key(|horde| horde.hex.distance(home.hex))?;
    let monsters: u64 = near().map(|horde| horde.size).sum();
    if town.last_attack + 2 * monsters < town.works.defence {
        return None;
    }
    if horde.hex != home.hex {
        let is_beside = horde.hex.distance(home.hex) == 1;
        return step_to(if is_beside { horde.hex } else { Hex::BASE }, home, rules);
    }
    let weapon = best_weapon(rules, |item| home.pack.count(item) > 0).cloned();
    (home.vitals.ap >= rules.combat.ap.0).then_some(Input::MonstersAttacked(Attack { weapon }))
}

fn best_weapon(rules: &Rules, is_at_hand: impl Fn(&Id) -> bool) -> Option<&Id> {
    let weapons = (rules.combat.weapons.iter()).filter(|(item, _)| is_at_hand(item));
    let (weapon, _) = weapons.max_by_key(|(_, damage)| damage.0)?;
    Some(weapon)
}

fn work_at_home(home: &Home, town: &Town, rules: &Rules) -> Option<Input> {
    if home.hex != Hex::BASE {
        return step_to(Hex::BASE, home, rules);
    }
    let items = |item: &Id, count: u64| Items {
        item: item.clone(),
        count: Some(Count(u32::try_from(count).unwrap_or(u32::MAX))),
    };
    let weapon = best_weapon(rules, |item| {
        home.pack.count(item) + town.bank.count(item) > 0
    });
    if let Some(weapon) = weapon.filter(|weapon| home.pack.count(weapon) == 0) {
        return Some(Input::ItemsWithdrawn(items(weapon, 1)));
    }
    let spare = |(item, count)| (item, count - u64::from(Some(item) == weapon));
    if let Some((item, count)) = home.pack.iter().map(spare).find(|(_, count)| *count > 0) {
        return Some(Input::ItemsDeposited(items(item, count)));
    }
    let room = town.works.capacity - town.power;
    let mut fuels = rules.fuels.iter();
    if let Some((fuel, _)) = fuels.find(|(fuel, gives)| {
        town.bank.count(fuel) > 0 && room > Amount::ZERO && gives.amount() <= room
    }) {
        return Some(Input::FuelBurned(ItemChoice { item: fuel.clone() }));
    }
    let mut projects = town.projects(rules).into_iter();
    let ready = projects.find(|next| next.ap.0 <= home.vitals.ap && town.bank.covers(next.cost))?;
    Some(ready.order())
}

/// A book can make one who is starving pay double.
fn step_to(to: Hex, home: &Home, rules: &Rules) -> Option<Input> {
    let is_starving = home.vitals.hunger == Amount::ZERO;
    let cost = rules.map.move_ap.0 * (1 + u32::from(is_starving));
    (home.vitals.ap >= cost).then_some(Input::ResidentMoved(Step { to }))
}
