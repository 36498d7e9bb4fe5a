//! What a worker buys beyond its needs, and what it sells.

use tollgate_events::{
    Amount, Count, Id,
    derived::Effect,
    input::{Input, Order},
};
use tollgate_payout::rules::Item;

use super::{Worker, errands::Visit};
use crate::{
    MINUTE_S, Seconds,
    population::{Environment, knowledge::Knowledge},
};

/// A luxury is bought only with this many times its price to spare.
const SAVINGS_FACTOR: u32 = 2;
/// One whose sessions are this long can hope to buy a slot, and buys no treats until it has.
const SAVER_S: Seconds = 30 * MINUTE_S;
const BOOSTER_PERCENT: u32 = 30;
const EQUIPMENT_PERCENT: u32 = 10;
/// The chance that a worker wants one more treat in a session.
const TREAT_PERCENT: u32 = 40;
const TREATS: [Effect; 5] = [
    Effect::TraitBoost,
    Effect::CooldownPass,
    Effect::RevealToken,
    Effect::Exchange,
    Effect::Hook,
];
/// How many of a food or a material it keeps for itself.
const KEPT: u64 = 12;

/// The shop's entries with `effect` that cost the book's own currency, and their prices.
pub(super) fn wares(knowledge: &Knowledge, effect: Effect) -> impl Iterator<Item = (&Id, Amount)> {
    let currency = &knowledge.payout.payout.currency;
    let shop = knowledge.payout.shop.iter();
    shop.filter(move |(_, item)| {
        item.effect == effect && is_plain(item) && item.currency.iter().all(|own| own == currency)
    })
    .map(|(id, item)| (id, item.price.amount()))
}

/// Sims leave alone what is rationed, since no result says how much of it is left.
fn is_plain(item: &Item) -> bool {
    !item.is_rationed()
}

pub(super) fn order(item: &Id, level: Option<Count>, count: u32) -> Input {
    Input::ShopOrdered(Order {
        item: item.clone(),
        level,
        count: Count::unless_one(count),
    })
}

impl Worker {
    /// The lowest booster, which repays itself in a session.
    pub(super) fn buy_booster(
        &mut self,
        visit: &mut Visit,
        env: &mut Environment,
    ) -> Option<Input> {
        let earns = env.knowledge.earns_coins(&self.jobs[0]);
        if visit.requests > 0 || !earns || !env.rng.percent(BOOSTER_PERCENT) {
            return None;
        }
        let (booster, _) =
            wares(&env.knowledge, Effect::Booster).find(|(_, price)| *price <= self.spare(env))?;
        Some(order(booster, Some(Count(1)), 1))
    }

    pub(super) fn buy_treat(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        let knowledge = &env.knowledge;
        let is_saving = self.schedule.lasts_s >= SAVER_S
            && wares(knowledge, Effect::Slot).any(|(id, _)| !self.bought_slots.contains(id));
        if is_saving || !env.rng.percent(TREAT_PERCENT) {
            return None;
        }
        let shop = &knowledge.payout.shop;
        // Another currency is worth having only if it buys something.
        let is_of_use = |id: &Id| {
            let mut given = shop[id].gives.iter();
            given.all(|money| prize_for(knowledge, &money.currency).is_some())
        };
        let treats = TREATS.iter().flat_map(|effect| wares(knowledge, *effect));
        let treats = Vec::from_iter(treats.filter(|(id, _)| is_of_use(id)));
        let (treat, price) = env.rng.weighted(&treats, |_| 1)?;
        (price.times(SAVINGS_FACTOR) <= self.spare(env)).then(|| order(treat, None, 1))
    }

    pub(super) fn spend_tokens(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        self.sheet.tokens.iter().find_map(|(currency, held)| {
            let (prize, price) = prize_for(&env.knowledge, currency)?;
            (price <= *held).then(|| order(prize, None, 1))
        })
    }

    pub(super) fn buy_equipment(
        &mut self,
        visit: &mut Visit,
        env: &mut Environment,
    ) -> Option<Input> {
        if visit.requests > 0 || !env.rng.percent(EQUIPMENT_PERCENT) {
            return None;
        }
        let equipment = env.knowledge.payout.wiring.atlas.equipment.keys();
        let mut lacking = equipment.filter(|item| self.sheet.goods.count(item) == 0);
        lacking.find_map(|item| env.buy(&self.sheet.id, item, 1, self.spare(env)))
    }

    pub(super) fn sell_surplus(&mut self, _: &mut Visit, env: &mut Environment) -> Option<Input> {
        let mut goods = self.sheet.goods.iter();
        goods.find_map(|(item, held)| {
            let surplus = held.saturating_sub(self.keeps(item, &env.knowledge));
            env.sell(&self.sheet, item, surplus)
        })
    }

    fn keeps(&self, item: &Id, knowledge: &Knowledge) -> u64 {
        let wiring = &knowledge.payout.wiring;
        let atlas = &wiring.atlas;
        let is_material = (atlas.recipes.values())
            .any(|recipe| recipe.needs.contains_key(item) && self.practises(recipe, knowledge));
        let quests = atlas.quests.iter();
        let under_way = quests
            .filter(|(id, _)| (self.sheet.progress.get(*id)).is_some_and(|own| !own.is_completed));
        let for_quests = under_way.filter_map(|(_, quest)| quest.items.get(item));
        let is_food = wiring.links.meals && wiring.preset_foods.contains(item);
        for_quests.map(|count| u64::from(count.0)).sum::<u64>()
            + u64::from(atlas.equipment.contains_key(item))
            + if is_material { KEPT } else { 0 }
            + if is_food { KEPT / 4 } else { 0 }
    }
}

/// What the shop gives for a currency, other than money back.
fn prize_for<'a>(knowledge: &'a Knowledge, currency: &Id) -> Option<(&'a Id, Amount)> {
    let (id, item) = knowledge.payout.shop.iter().find(|(_, item)| {
        matches!(item.effect, Effect::Loot | Effect::Goods | Effect::Hook)
            && item.currency.as_ref() == Some(currency)
            && is_plain(item)
    })?;
    Some((id, item.price.amount()))
}
