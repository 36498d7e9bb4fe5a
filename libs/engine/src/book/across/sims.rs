//! `[links.sims]`: shops that can trade, and prices that a player cannot farm.

use tollgate_decider::check::known;
use tollgate_events::{
    Amount, Id, Quantity,
    diagnose::{Checked, between, quote, require},
    limits,
};
use tollgate_links::sims::{SimLinks, Ware};
use tollgate_payout::rules::{Goods, Rules};

pub(super) fn all(rules: &Rules) -> Checked {
    settings(rules, &rules.links.sims).map_err(|fault| fault.under("sims").under("links"))
}

fn settings(rules: &Rules, sims: &SimLinks) -> Checked {
    if let Some(id) = &sims.profession {
        known(&rules.professions, id, "profession", &["profession"])?;
        let has_actions = rules.actions.values().any(|entry| entry.is_for(id));
        let message = format!("{} has no actions for hunters to do", quote(id));
        require(has_actions, &["profession"], message)?;
    }
    if let Some(id) = &sims.shop_segment {
        known(&rules.segments, id, "segment", &["shop_segment"])?;
        let segment = &rules.segments[id];
        let is_closed = segment.share.is_none() && segment.new_for_s.is_none();
        let message = "must have no `share` or `new_for_s`, which would put players in it";
        require(is_closed, &["shop_segment"], message)?;
    }
    for (is_given, key) in [
        (sims.purses.is_some(), "purses"),
        (sims.shop_purse.is_some(), "shop_purse"),
    ] {
        let message = "sims need wallets of their own, and `payout.shared_wallet` is set";
        let is_pooled = is_given && rules.payout.shared_wallet.is_some();
        require(!is_pooled, &[key], message)?;
    }
    if let Some(bands) = sims.purses.as_ref().map(|purses| purses.by_band()) {
        for ((lower, less), (higher, more)) in bands.iter().zip(&bands[1..]) {
            let message = format!("must be more than `{lower}`");
            require(more > less, &["purses", higher], message)?;
        }
    }
    require(
        sims.wares.is_empty() || sims.shop_purse > Some(Quantity::default()),
        &["wares"],
        "shops need a `shop_purse` above 0 to buy their stock with",
    )?;
    for (place, (id, entry)) in sims.wares.iter().enumerate() {
        known(&rules.items, id, "item", &["wares", id])?;
        ware(rules, id, entry).map_err(|fault| fault.under(id).under("wares"))?;
        let mut earlier = sims.wares.values().take(place);
        require(
            entry.supply.is_none() || earlier.all(|other| other.supply != entry.supply),
            &["wares", id, "supply"],
            "another ware is this supply already",
        )?;
    }
    Ok(())
}

fn ware(rules: &Rules, id: &Id, ware: &Ware) -> Checked {
    let goods = &rules.items[id];
    require(
        goods.tradable && !goods.unique && goods.held_by.is_none(),
        &[],
        "a ware must be tradable, come in stacks, and not be `held_by` the game",
    )?;
    between(ware.stock, 1, limits::COUNT, &["stock"])?;
    let zero = Quantity::default();
    require(ware.sells > zero, &["sells"], "must be above 0")?;
    if let Some(buys) = ware.buys {
        let message = "must be above 0, and less than `sells`";
        require(zero < buys && buys < ware.sells, &["buys"], message)?;
        not_farmed(rules, id, buys.amount(), "buys")?;
    } else {
        let Some(cost) = goods.buy.filter(|_| is_own(rules, goods.currency.as_ref())) else {
            let message = "shops have no way to get it: give it `buys`, or give the item a `buy` in the book's own currency";
            return require(false, &[], message);
        };
        let segment = rules.links.sims.shop_segment.as_ref();
        let wholesale = segment.and_then(|segment| rules.segments[segment].prices.get(id));
        let cost = wholesale.copied().unwrap_or(cost);
        let message = format!("is less than the {} that a shop pays for it", cost.amount());
        require(ware.sells >= cost, &["sells"], message)?;
    }
    // Hunters take the best offer on the market, which may be a player's.
    if ware.supply.is_some() {
        not_farmed(rules, id, ware.sells.amount(), "sells")?;
    }
    Ok(())
}

fn is_own(rules: &Rules, currency: Option<&Id>) -> bool {
    currency.is_none_or(|currency| *currency == rules.payout.currency)
}

/// Sims must not pay more for an item than the book's shop asks, unless a stock or a limit ends it.
fn not_farmed(rules: &Rules, item: &Id, paid: Amount, key: &str) -> Checked {
    let single = |goods: &Goods| {
        let is_open = !goods.is_rationed() && is_own(rules, goods.currency.as_ref());
        Some((item, goods.buy.filter(|_| is_open)?, 1))
    };
    let bundles = rules.shop.iter().filter_map(|(id, entry)| {
        let is_open = !entry.is_rationed() && is_own(rules, entry.currency.as_ref());
        Some((
            id,
            entry.price,
            entry.items.get(item).filter(|_| is_open)?.0,
        ))
    });
    for (id, price, count) in single(&rules.items[item]).into_iter().chain(bundles) {
        let is_for_players = |name: &Id| Some(name) != rules.links.sims.shop_segment.as_ref();
        let segments = rules
            .segments
            .iter()
            .filter(|(name, _)| is_for_players(name));
        let prices = segments.filter_map(|(_, segment)| segment.prices.get(id).copied());
        let lowest = prices.fold(price, Quantity::min).amount();
        let resold = paid.times(count);
        let message = format!(
            "{} can be bought for {lowest} and sold to sims for {resold}, without end; change a price, or give it a `daily_limit`",
            quote(id)
        );
        require(resold <= lowest, &[key], message)?;
    }
    Ok(())
}
