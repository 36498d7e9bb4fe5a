//! What the requests that move goods must satisfy beyond their shape.

use tollgate_events::{
    Amount, Count,
    diagnose::{Checked, Fault, between, require},
    input::{AuctionStart, ChargeSchedule, Input, Lot, Meta, RequestedMove, Sale, TradeOffer},
    ledger::PartyKind,
    limits,
};

/// Ten years.
const MAX_EVERY_DAYS: u32 = 3650;
const MAX_LIMITED_CURRENCIES: usize = 100;

pub(crate) fn check(body: &Input) -> Checked {
    match body {
        Input::TransactionRequested(transaction) => {
            list("moves", &transaction.moves, 1, requested_move)
        }
        Input::ClawbackOrdered(clawback) => {
            let is_held = clawback.from.kind != PartyKind::System;
            require(is_held, &["from"], "is a player or a group, and no system")?;
            lot(&clawback.lot).map_err(|fault| fault.under("lot"))
        }
        Input::PropertiesSet(new) => properties(&new.properties),
        Input::HoldRequested(hold) => {
            list("lots", &hold.lots, 1, lot).and_then(|()| duration(hold.duration_s))
        }
        Input::HoldCaptured(capture) => require(
            capture.amount.is_none_or(|amount| amount >= Amount::ZERO),
            &["amount"],
            "is below zero",
        ),
        Input::TradeOffered(offer) => trade_offer(offer),
        Input::OrderPlaced(order) => between(order.count, 1, limits::COUNT, &["count"])
            .and_then(|()| duration(order.duration_s)),
        Input::AuctionStarted(start) => auction(start),
        Input::SaleRequested(Sale {
            instance: Some(_),
            count,
            ..
        }) => require(
            Count::or_one(*count) == 1,
            &["count"],
            "is 1 for an instance",
        ),
        Input::RoleDefined(role) => {
            let message = format!("has over {MAX_LIMITED_CURRENCIES} currencies, the limit");
            require(
                role.daily_limit.len() <= MAX_LIMITED_CURRENCIES,
                &["daily_limit"],
                message,
            )
        }
        Input::ChargeScheduled(schedule) => charge(schedule),
        Input::PlayerImported(import) => import.instances.iter().try_for_each(|(id, instance)| {
            let checked = instance.properties.as_ref().map_or(Ok(()), properties);
            checked.map_err(|fault| fault.under(id).under("instances"))
        }),
        _ => Ok(()),
    }
}

fn list<T>(key: &str, entries: &[T], least: usize, check: impl Fn(&T) -> Checked) -> Checked {
    if !(least..=limits::MOVES).contains(&entries.len()) {
        let message = format!(
            "has {}, and takes from {least} to {}",
            entries.len(),
            limits::MOVES
        );
        return Err(Fault::value(&[key], message));
    }
    let mut numbered = entries.iter().enumerate();
    numbered.try_for_each(|(index, entry)| {
        check(entry).map_err(|fault| fault.under(&index.to_string()).under(key))
    })
}

fn requested_move(entry: &RequestedMove) -> Checked {
    lot(&entry.lot())?;
    let Some(given) = &entry.properties else {
        return Ok(());
    };
    let makes_instances = entry.item.is_some() && entry.from.kind == PartyKind::System;
    let message =
        "go only with an item that comes out of a `system` account; `properties.set` changes them";
    require(makes_instances, &["properties"], message)?;
    properties(given)
}

fn lot(
    Lot {
        amount,
        item,
        currency,
        instance,
    }: &Lot,
) -> Checked {
    if item.is_none() {
        return require(
            instance.is_none(),
            &["item"],
            "is required with an `instance`",
        );
    }
    require(
        currency.is_none(),
        &[],
        "takes either `item` or `currency`, and not both",
    )?;
    if !amount.is_whole() {
        return Err(Fault::value(
            &["amount"],
            format!("{amount} is a fraction of an item, and items are counted whole"),
        ));
    }
    if *amount > Count(limits::COUNT).into() {
        return Err(Fault::value(
            &["amount"],
            format!("{amount} is over {} items, the limit", limits::COUNT),
        ));
    }
    require(
        instance.is_none() || *amount == Amount::whole(1),
        &["amount"],
        "is 1 for an instance",
    )
}

fn properties(properties: &Meta) -> Checked {
    let bytes = properties.as_json().len();
    let message = format!(
        "has {bytes} bytes, and the limit is {}",
        limits::PROPERTIES_BYTES
    );
    require(bytes <= limits::PROPERTIES_BYTES, &["properties"], message)
}

fn duration(duration_s: Option<Count>) -> Checked {
    require(
        duration_s != Some(Count(0)),
        &["duration_s"],
        "must be above zero",
    )
}

fn trade_offer(offer: &TradeOffer) -> Checked {
    list("give", &offer.give, 0, lot)?;
    list("want", &offer.want, 0, lot)?;
    let has_something = offer
        .give
        .iter()
        .chain(&offer.want)
        .any(|lot| lot.amount > Amount::ZERO);
    require(has_something, &[], "needs something in `give` or `want`")?;
    duration(offer.duration_s)
}

fn auction(start: &AuctionStart) -> Checked {
    let allowed = start.price..=Amount::whole(limits::AMOUNT_COINS.into());
    let message = format!("must be from `price` to {}", limits::AMOUNT_COINS);
    require(
        start.buyout.is_none_or(|buyout| allowed.contains(&buyout)),
        &["buyout"],
        message,
    )?;
    duration(start.duration_s)
}

fn charge(schedule: &ChargeSchedule) -> Checked {
    require(
        schedule.from.kind != PartyKind::System,
        &["from", "kind"],
        "a charge is paid by a player or a group",
    )?;
    schedule.every_days.map_or(Ok(()), |days| {
        between(days, 1, MAX_EVERY_DAYS, &["every_days"])
    })
}
