//! `shop.ordered` and `sale.requested`.

use tollgate_events::{
    Count, Id, Measure, Timestamp,
    derived::{DerivedBody, Effect, ItemSold, Purchase, Refusal, refuse},
    input::{Lot, Order, Sale},
    ledger::{Account, Postings},
    limits,
};

use super::{Turn, abilities, coins, deal::Deal, deliveries, look_up};
use crate::rules::Item;

pub(super) fn buy(deal: &mut Deal, turn: &Turn, order: &Order) -> Result<(), Refusal> {
    let id = &order.item;
    let item = ware(turn, id)?;
    let level = level_of(turn, order, item)?;
    let count = Count::or_one(order.count);
    if item.effect == Effect::Slot && count > 1 {
        return Err(refuse::sold_singly(id));
    }
    if item.effect == Effect::Slot && turn.player.holdings.bought_slots.contains(id) {
        return Err(refuse::already_owned(id));
    }
    if item.effect == Effect::Loot && count > limits::DRAWS {
        return Err(refuse::too_many_draws(limits::DRAWS));
    }
    check_quotas(turn, id, item, count)?;
    let until = item
        .duration_s
        .map(|duration_s| {
            extended(
                turn,
                item.effect,
                level,
                i64::from(duration_s) * i64::from(count),
            )
        })
        .transpose()?;

    let exponent = turn.rules.payout.booster.price_exponent.0;
    let each = turn.rules.price_for(&turn.member(), id, item);
    let price = (0..exponent).fold(each.times(count), |price, _| {
        price.times(level.unwrap_or(1))
    });
    let currency = turn.rules.currency_or_own(item.currency.as_ref());
    let till = || Account::system_for("shop", id);
    let paid = coins::charge(turn, till(), currency, price, id)?;
    let given = item.gives.as_ref().and_then(|money| {
        coins::credit(
            turn,
            till(),
            &money.currency,
            money.amount.amount().times(count),
            id,
        )
    });

    let purchase = Purchase {
        item: id.clone(),
        effect: item.effect,
        count: Count::unless_one(count),
        price,
        currency: currency.clone(),
        level,
        until,
        backdated: until.is_some() && until < turn.player.timer(item.effect).last_until(),
    };
    let shortened = match item.effect {
        Effect::CooldownPass => abilities::shortened_by_pass(turn),
        _ => Vec::new(),
    };
    let bodies = [Some(DerivedBody::ItemPurchased(purchase)), paid, given];
    for body in bodies.into_iter().flatten().chain(shortened) {
        deal.push(turn.id, body);
    }
    for (goods, each) in &item.items {
        deliveries::check_room(turn.world, turn.id, goods)?;
        let lot = Lot::goods(goods, each.0 * count, None);
        deal.give_goods(&till(), turn.id, (&lot, None), id)?;
    }
    if let Some(table) = &item.loot {
        deliveries::check_room_for_loot(turn.world, turn.id, table)?;
        deal.draw(turn.id, table, count);
    }
    Ok(())
}

pub(super) fn sell(
    deal: &mut Deal,
    turn: &Turn,
    Sale {
        item,
        instance,
        count,
    }: &Sale,
) -> Result<(), Refusal> {
    let goods = look_up(&turn.rules.items, item, refuse::unknown_item)?;
    let each = goods.sell.ok_or_else(|| refuse::not_bought(item))?;
    let count = Count::or_one(*count);
    let inventory = Account::player(turn.id);
    let till = Account::system_for("sale", item);
    let lots = deal.pick(
        &inventory,
        &till,
        &[Lot::goods(item, count, instance.as_ref())],
    )?;
    deal.gather(turn.id, &lots)?;

    let price = each.amount().times(count);
    let currency = turn.rules.currency_or_own(goods.currency.as_ref());
    let reason = Id::literal("sale");
    let sold = DerivedBody::ItemSold(ItemSold {
        item: item.clone(),
        count: Count(count),
        price,
        currency: currency.clone(),
    });
    let given = Postings::of(&inventory, &till, &lots, &reason).goods;
    let paid = coins::credit(turn, till, currency, price, &reason);
    for body in [sold]
        .into_iter()
        .chain(paid)
        .chain(given.into_iter().map(DerivedBody::GoodsMoved))
    {
        deal.push(turn.id, body);
    }
    Ok(())
}

fn ware<'a>(turn: &Turn<'a>, id: &Id) -> Result<&'a Item, Refusal> {
    let rules = turn.rules;
    rules.ware(id).ok_or_else(|| {
        if rules.items.contains_key(id) {
            return refuse::not_sold(id);
        }
        let for_sale = rules.items.keys().filter(|id| rules.ware(id).is_some());
        refuse::unknown_item(id).suggesting(id, rules.shop.keys().chain(for_sale))
    })
}

fn check_quotas(turn: &Turn, id: &Id, item: &Item, count: u32) -> Result<(), Refusal> {
    let day = turn.world.day_of(turn.now);
    let is_short = |left: &u32| *left < count;
    if let Some(left) = item
        .limit()
        .left(turn.player.holdings.bought.get(id), day)
        .filter(is_short)
    {
        return Err(refuse::over_purchase_limit(id, left));
    }
    if let Some(left) = item
        .stock()
        .left(turn.world.sold.get(id), day)
        .filter(is_short)
    {
        return Err(refuse::out_of_stock(id, left));
    }
    Ok(())
}

fn level_of(turn: &Turn, order: &Order, item: &Item) -> Result<Option<u32>, Refusal> {
    let highest = turn.rules.payout.booster.max_level.0;
    match (item.effect, order.level) {
        (Effect::Booster, Some(Count(level))) if (1..=highest).contains(&level) => Ok(Some(level)),
        (Effect::Booster, _) => Err(refuse::invalid_booster_level(highest)),
        // An engine that cannot leave a field out sends 0 or 1.
        (_, None | Some(Count(0 | 1))) => Ok(None),
        _ => Err(refuse::item_has_no_levels(&order.item)),
    }
}

/// When a timed effect will end: buying it again adds its time to the end.
fn extended(
    turn: &Turn,
    effect: Effect,
    level: Option<u32>,
    duration_s: i64,
) -> Result<Timestamp, Refusal> {
    // Anything longer is refused below, and might not fit a time.
    let duration = Measure::whole(duration_s.min(limits::MAGNITUDE + 1));
    let until = turn
        .player
        .timer(effect)
        .extended(level, turn.now, duration)
        .map_err(|other| refuse::booster_active(other.level.unwrap_or_default(), other.until))?;
    if until > turn.now.plus_s(limits::MAGNITUDE) {
        return Err(refuse::timer_full());
    }
    Ok(until)
}
