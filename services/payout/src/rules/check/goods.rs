//! Items, bundles and the market's settings.

use tollgate_decider::check::{each, known, share};
use tollgate_events::{
    Amount, Id,
    derived::Effect,
    diagnose::{Checked, Fault, between, quote, require},
    limits,
};

use crate::rules::{Goods, Item, Rules};

/// Times the largest `count` of an order, it still fits a move.
const MAX_IN_BUNDLE: u32 = 1000;

pub(super) fn all(rules: &Rules) -> Checked {
    each("items", &rules.items, |goods| item(rules, goods))?;
    each("shop", &rules.shop, |entry| bundle(rules, entry))?;
    for (id, ware) in &rules.single_wares {
        let path = ["items", id, "buy"];
        let message = format!(
            "the shop has an entry {} too, so an order could mean either",
            quote(id)
        );
        require(!rules.shop.contains_key(id), &path, message)?;
        no_endless_profit(rules, id, ware, &path)?;
    }
    for (id, entry) in &rules.shop {
        no_endless_profit(rules, id, entry, &["shop", id, "price"])?;
    }
    let market = &rules.market;
    market
        .fee
        .map_or(Ok(()), |fee| share(fee, &["market", "fee"]))?;
    market.max_open_orders.map_or(Ok(()), |most| {
        between(most, 0, limits::OPEN_ORDERS, &["market", "max_open_orders"])
    })
}

fn item(rules: &Rules, goods: &Goods) -> Checked {
    if let Some(currency) = &goods.currency {
        known(&rules.currencies, currency, "currency", &["currency"])?;
    }
    let message = "an item that the game keeps cannot be unique, since Tollgate could not follow its instances";
    require(
        !goods.unique || goods.held_by.is_none(),
        &["unique"],
        message,
    )?;
    let quotas = [
        ("stock", goods.stock),
        ("daily_stock", goods.daily_stock),
        ("limit", goods.limit),
        ("daily_limit", goods.daily_limit),
    ];
    quotas.into_iter().try_for_each(|(key, quota)| {
        require(
            quota.is_none() || goods.buy.is_some(),
            &[key],
            "limits buying, so the item needs a `buy`",
        )
    })
}

fn bundle(rules: &Rules, entry: &Item) -> Checked {
    let is_goods = entry.effect == Effect::Goods;
    let verb = if is_goods { "needs" } else { "takes no" };
    let message = format!("an item with the effect `{}` {verb} `items`", entry.effect);
    require(is_goods != entry.items.is_empty(), &["items"], message)?;
    let message = format!("a bundle has {} kinds of item at most", limits::MOVES);
    require(entry.items.len() <= limits::MOVES, &["items"], message)?;
    let mut instances = 0;
    for (id, count) in &entry.items {
        known(&rules.items, id, "item", &["items", id])?;
        between(*count, 1, MAX_IN_BUNDLE, &["items", id])?;
        instances += if rules.items[id].unique { count.0 } else { 0 };
    }
    let message = format!("a bundle has {} unique items at most", limits::INSTANCES);
    require(instances <= limits::INSTANCES, &["items"], message)
}

/// Buying and selling straight back must not pay, unless a stock or a limit ends it.
fn no_endless_profit(rules: &Rules, id: &Id, ware: &Item, path: &[&str]) -> Checked {
    if ware.is_rationed() {
        return Ok(());
    }
    let currency = rules.currency_or_own(ware.currency.as_ref());
    let sold_back = ware.items.iter().filter_map(|(item, count)| {
        let goods = &rules.items[item];
        let is_alike = rules.currency_or_own(goods.currency.as_ref()) == currency;
        Some(goods.sell.filter(|_| is_alike)?.amount().times(count.0))
    });
    let sold_back: Amount = sold_back.sum();
    let lowest = rules.lowest_price(id, ware);
    if lowest < sold_back {
        let message = format!(
            "it can be bought for {lowest} and sold back for {sold_back}, without end; change a price, or give it a `limit` or a `stock`"
        );
        return Err(Fault::value(path, message));
    }
    Ok(())
}
