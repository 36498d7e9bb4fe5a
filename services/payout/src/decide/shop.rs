//! `shop.ordered` and `sale.requested`.

use tollgate_events::{
    Count, Id, Measure, Timestamp,
    derived::{DerivedBody, Effect, ItemSold, Purchase, Refusal, refuse},
    input::{Order, Sale},
    ledger::Account,
    limits,
};

use super::{Decision, Turn, abilities, coins, look_up};
use crate::rules::Item;

pub(super) fn buy(turn: &Turn, order: &Order) -> Decision {
    let id = &order.item;
    let item = look_up(&turn.rules.shop, id, refuse::unknown_item)?;
    let level = level_of(turn, order, item)?;
    let count = Count::or_one(order.count);
    if item.effect == Effect::Slot && count > 1 {
        return Err(refuse::sold_singly(id));
    }
    if item.effect == Effect::Slot && turn.player.holdings.bought_slots.contains(id) {
        return Err(refuse::already_owned(id));
    }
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
    let currency = item
        .currency
        .as_ref()
        .unwrap_or(&turn.rules.payout.currency);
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
    Ok([Some(DerivedBody::ItemPurchased(purchase)), paid, given]
        .into_iter()
        .flatten()
        .chain(shortened)
        .collect())
}

/// The game has the goods, and takes them on seeing `item.sold`.
pub(super) fn sell(turn: &Turn, Sale { item, count }: &Sale) -> Decision {
    let goods = look_up(&turn.rules.items, item, refuse::unknown_item)?;
    let count = Count::or_one(*count);
    let price = goods.sell.amount().times(count);
    let currency = &turn.rules.payout.currency;
    let till = Account::system_for("sale", item);
    let paid = coins::credit(turn, till, currency, price, &Id::literal("sale"));
    let sold = DerivedBody::ItemSold(ItemSold {
        item: item.clone(),
        count: Count(count),
        price,
        currency: currency.clone(),
    });
    Ok([sold].into_iter().chain(paid).collect())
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
