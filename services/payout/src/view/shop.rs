//! What the shop sells and buys, for a game's menu.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_collections::SharedDefault;
use tollgate_events::{Amount, Count, Id, Map, Quantity, Text, Timestamp, derived::Effect};

use super::page::Page;
use crate::{
    rules::{Holder, Money},
    state::{Player, World},
};

/// One page of the shop: its own entries, and then the items that have a price, each in the book's order.
#[derive(Serialize, JsonSchema)]
pub struct ShopPage<'a> {
    #[serde(flatten)]
    page: Page,
    entries: Vec<ShopEntry<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ShopEntry<'a> {
    /// What to name in `shop.ordered` or `sale.requested`.
    item: &'a Id,
    name: &'a str,
    effect: Effect,
    /// For one, and for a booster of level 1. Null where the shop only buys it.
    price: Option<Amount>,
    /// What the shop pays for one.
    sell: Option<Amount>,
    currency: &'a Id,
    /// What one gives, for the effect `goods`.
    items: Option<&'a Map<Id, Count>>,
    gives: Option<&'a Money>,
    /// The table that one draws from, for the effect `loot`.
    loot: Option<&'a Id>,
    duration_s: Option<Count>,
    held_by: Option<Holder>,
    /// How many are left for everyone today. Null where there is no limit.
    stock: Option<u32>,
    /// How many more the player can buy today, or a new player where none is named. Null where there is no limit.
    may_buy: Option<u32>,
}

impl<'a> ShopPage<'a> {
    pub(super) fn new(
        world: &'a World,
        buyer: Option<&Id>,
        real_time: Timestamp,
        page: u32,
    ) -> Self {
        let rules = &world.rules;
        let player = buyer
            .and_then(|id| world.players.get(id))
            .unwrap_or(Player::shared_default());
        let now = player.as_of(world.clock_kind.now(world.clock, Some(real_time)));
        let member = buyer.map(|id| world.member(id, player, now));
        let day = world.day_of(now);

        let own = rules.shop.iter().map(|(id, ware)| (id, Some(ware), None));
        let priced = rules
            .items
            .iter()
            .filter(|(_, goods)| goods.buy.or(goods.sell).is_some());
        let priced =
            priced.map(|(id, goods)| (id, goods.buy.and_then(|_| rules.ware(id)), Some(goods)));
        let (page, listed) = Page::of(own.chain(priced), page);
        let mut entries = Vec::new();
        for (id, ware, goods) in listed {
            let price = |ware| {
                member
                    .as_ref()
                    .map(|member| rules.price_for(member, id, ware))
            };
            let currency =
                goods.map_or_else(|| ware?.currency.as_ref(), |goods| goods.currency.as_ref());
            let limit =
                ware.and_then(|ware| ware.limit().left(player.holdings.bought.get(id), day));
            let is_slot = ware.is_some_and(|ware| ware.effect == Effect::Slot);
            let once = is_slot.then(|| u32::from(!player.holdings.bought_slots.contains(id)));
            entries.push(ShopEntry {
                item: id,
                name: goods
                    .and_then(|goods| goods.name.as_ref())
                    .map_or(id, Text::as_str),
                effect: ware.map_or(Effect::Goods, |ware| ware.effect),
                price: ware.map(|ware| price(ware).unwrap_or(ware.price.amount())),
                sell: goods.and_then(|goods| goods.sell).map(Quantity::amount),
                currency: rules.currency_or_own(currency),
                items: ware
                    .map(|ware| &ware.items)
                    .filter(|items| !items.is_empty()),
                gives: ware.and_then(|ware| ware.gives.as_ref()),
                loot: ware.and_then(|ware| ware.loot.as_ref()),
                duration_s: ware.and_then(|ware| ware.duration_s),
                held_by: goods.and_then(|goods| goods.held_by),
                stock: ware.and_then(|ware| ware.stock().left(world.sold.get(id), day)),
                may_buy: limit.into_iter().chain(once).min(),
            });
        }
        Self { page, entries }
    }
}
