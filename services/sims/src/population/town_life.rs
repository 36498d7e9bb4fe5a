//! What anyone who lives in a town does: moving in, and giving it what it needs.

use tollgate_events::{
    Amount, Count, Id,
    input::{Input, Items, TownChoice},
};

use super::{Environment, sheet::Sheet};

/// A sim gives its town at most an eighth of its spare coins in a day.
const DONATED_PART: i128 = 8;
/// Nor more than this share of its reserve.
const MOST_DONATED_PERCENT: i128 = 30;

impl Environment {
    /// Whether a town can feed on its people's wages, so that workers have a reason to live there.
    pub(super) fn towns_take_workers(&self) -> bool {
        let links = &self.knowledge.payout.links;
        links.meals && links.towns.donations
    }

    /// The standing town with the fewest people, of those that would take the sim.
    pub(super) fn emptiest_town(&self, sheet: &Sheet) -> Option<Id> {
        let towns = self.knowledge.towns.iter();
        let open = towns.filter(|(id, town)| !town.has_fallen && !sheet.lived_in.contains(*id));
        let (id, _) = open.min_by_key(|(_, town)| town.people.len())?;
        Some(id.clone())
    }

    pub(super) fn join(&mut self, sheet: &mut Sheet, town: Id) -> Input {
        self.knowledge.towns[&town].people.insert(sheet.id.clone());
        sheet.lived_in.insert(town.clone());
        Input::TownJoined(TownChoice { town })
    }

    /// The balance that a sim will not go below, in one day's buying for its town.
    pub(super) fn donation_floor(&self, sim: &Id) -> Amount {
        let balance = self.link.balance(sim);
        let reserve = self.knowledge.reserve;
        let spare = (balance - reserve).max(Amount::ZERO).millionths();
        let most = reserve.millionths() * MOST_DONATED_PERCENT / 100;
        balance - Amount::from_millionths((spare / DONATED_PART).min(most))
    }

    /// Donates what the sim's town lacks, from the inventory, or else buys some of it.
    pub(super) fn support_town(&self, sheet: &Sheet, floor: Amount) -> Option<Input> {
        let knowledge = &self.knowledge;
        if !knowledge.payout.links.towns.donations {
            return None;
        }
        let town = knowledge.standing(&sheet.home.as_ref()?.town)?;
        let is_held = |item: &Id| {
            let goods = knowledge.payout.items.get(item);
            goods.is_some_and(|goods| goods.tradable && !goods.unique)
                && sheet.goods.count(item) > 0
        };
        let wants = town.wants(&knowledge.town, |item| {
            knowledge.prices.in_shop(item).is_some()
        });
        if let Some((item, lacking)) = wants.iter().find(|(item, _)| is_held(item)) {
            return Some(donation(item, sheet.goods.count(item).min(*lacking)));
        }
        let budget = self.link.balance(&sheet.id) - floor;
        let mut wants = wants.into_iter();
        wants.find_map(|(item, lacking)| self.buy(&sheet.id, item, lacking, budget))
    }
}

pub(super) fn donation(item: &Id, count: u64) -> Input {
    Input::ItemsDonated(Items {
        item: item.clone(),
        count: Some(Count(count as u32)),
    })
}
