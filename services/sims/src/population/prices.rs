//! What the book says that each item costs and is worth.

use tollgate_events::{Amount, Count, Id, Map, Measure, Set};
use tollgate_payout::rules::{Goods, Rules};

/// Sellers ask this share of the shop's price, so that buyers come to them first.
const UNDERCUT_PERCENT: i128 = 80;
/// A crafter asks this share of what the materials are worth.
const MARKUP_PERCENT: i128 = 130;
/// Recipes that go round in a circle are followed no further.
const DEEPEST_RECIPE: u32 = 8;

/// Only for the stacks that Tollgate holds, and only in the book's own currency.
#[derive(Default)]
pub(super) struct Prices {
    in_shop: Map<Id, Amount>,
    bought_back: Map<Id, Amount>,
    /// Of the items that the market takes.
    worth: Map<Id, Amount>,
    /// The items for which a sim can have a use.
    wanted: Set<Id>,
}

impl Prices {
    pub(super) fn new(rules: &Rules) -> Self {
        let mut prices = Self::default();
        let has_market = rules.market.max_open_orders != Some(Count(0));
        let stacks = rules.items.iter();
        for (id, goods) in stacks.filter(|(_, goods)| !goods.unique && goods.held_by.is_none()) {
            if let Some(price) = shop_price(rules, id, goods) {
                prices.in_shop.insert(id.clone(), price);
            }
            if let Some(price) = goods.sell.filter(|_| is_in_own_currency(rules, goods)) {
                prices.bought_back.insert(id.clone(), price.amount());
            }
            if let Some(worth) = worth(rules, id, 0).filter(|_| has_market && goods.tradable) {
                prices.worth.insert(id.clone(), worth);
            }
        }
        let wiring = &rules.wiring;
        let atlas = &wiring.atlas;
        let materials = (atlas.recipes.values()).flat_map(|recipe| recipe.needs.keys());
        let for_quests = atlas.quests.values().flat_map(|quest| quest.items.keys());
        let foods = wiring.preset_foods.iter().filter(|_| wiring.links.meals);
        let for_towns = (wiring.town_items.iter()).filter(|_| wiring.links.towns.donations);
        let wanted = materials.chain(for_quests).chain(foods).chain(for_towns);
        prices.wanted = wanted.chain(atlas.equipment.keys()).cloned().collect();
        prices
    }

    pub(super) fn in_shop(&self, item: &Id) -> Option<Amount> {
        self.in_shop.get(item).copied()
    }

    pub(super) fn bought_back(&self, item: &Id) -> Option<Amount> {
        self.bought_back.get(item).copied()
    }

    pub(super) fn worth(&self, item: &Id) -> Option<Amount> {
        self.worth.get(item).copied()
    }

    pub(super) fn is_wanted(&self, item: &Id) -> bool {
        self.wanted.contains(item)
    }
}

fn is_in_own_currency(rules: &Rules, goods: &Goods) -> bool {
    (goods.currency.as_ref()).is_none_or(|currency| *currency == rules.payout.currency)
}

/// Sims leave alone what is rationed, since no result says how much of it is left.
fn shop_price(rules: &Rules, id: &Id, goods: &Goods) -> Option<Amount> {
    let is_plain = !goods.is_rationed() && !rules.shop.contains_key(id);
    let price = goods
        .buy
        .filter(|_| is_plain && is_in_own_currency(rules, goods));
    price.map(|price| price.amount())
}

/// By the price in the sims' shops or the book's, or else by its materials, or else by the pay for the work
/// that finds one.
fn worth(rules: &Rules, item: &Id, depth: u32) -> Option<Amount> {
    let share =
        |amount: Amount, percent| Amount::from_millionths(amount.millionths() * percent / 100);
    if let Some(ware) = rules.links.sims.wares.get(item) {
        return Some(ware.sells.amount());
    }
    if let Some(price) = shop_price(rules, item, rules.items.get(item)?) {
        return Some(share(price, UNDERCUT_PERCENT));
    }
    let atlas = &rules.wiring.atlas;
    if let Some(recipe) = atlas.recipes.get(item).filter(|_| depth < DEEPEST_RECIPE) {
        let needs = recipe.needs.iter();
        let parts = needs.map(|(part, count)| Some(worth(rules, part, depth + 1)?.times(count.0)));
        let each =
            parts.sum::<Option<Amount>>()?.millionths() / i128::from(Count::or_one(recipe.makes));
        return Some(share(Amount::from_millionths(each), MARKUP_PERCENT));
    }
    let found = rules.actions.iter().filter_map(|(key, entry)| {
        let dropped = || {
            let monster = &atlas.monsters[rules.wiring.monsters.get(key)?];
            Some(Amount::from(Measure::from(*monster.drops.get(item)?)))
        };
        let yielded = entry.yields.get(item).map(|each| each.amount());
        let each = yielded.or_else(dropped)?.millionths();
        let pay = rules.base(entry).millionths();
        (each > 0 && pay > 0).then(|| Amount::from_millionths(pay * 1_000_000 / each))
    });
    found.min()
}
