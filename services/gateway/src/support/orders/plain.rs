//! The orders that are one event, which has the order's id.

use serde_json::{Value, json};
use tollgate_events::{
    Id, Role,
    diagnose::{quote, suggest},
    input::{Lot, Record},
    ledger::Account,
};
use tollgate_host::real_time;
use tollgate_protocol::{answer::RejectReason, key::Key};
use tollgate_support::order::{Action, Line, Order};

use super::{
    desk::Desk,
    draft::{Draft, Step},
};
use crate::problem::{Problem, ProblemReason};

const REFUND: Id = Id::literal("refund");
/// The faucet of an admin's grant that names none.
const SUPPORT: Id = Id::literal("support");

pub(super) async fn draft(desk: &Desk, order: &Order) -> Result<Draft, Problem> {
    let reason = order.reason_text();
    let Order { key, alert, .. } = order;
    if let Some(key) = key {
        check_key(desk, key).await?;
    }
    let (type_name, data) = match order.action {
        Action::Freeze => ("player.frozen", json!({})),
        Action::Unfreeze => ("player.unfrozen", json!({})),
        Action::Ban => ("player.banned", json!({ "reason": reason })),
        Action::Unban => ("player.unbanned", json!({ "reason": reason })),
        Action::Pause => (
            "grants.paused",
            json!({ "key": key, "reason": reason, "alert": alert }),
        ),
        Action::Resume => ("grants.resumed", json!({ "key": key, "reason": reason })),
        Action::CloseAlert => ("alert.closed", json!({ "alert": alert, "reason": reason })),
        _ => grant(desk, order)?,
    };
    let event = desk.event(&order.id, type_name, order.player.as_ref(), data)?;
    let record = Record::bare(event, real_time());
    let gifts = &desk.standing.gifts;
    // A cap is left to the writer, which knows a second submission from a second grant.
    if let Err(rejection) = gifts.check(&desk.key, &record)
        && rejection.reason == RejectReason::Forbidden
    {
        return Err(ProblemReason::Forbidden.because(rejection.message));
    }
    let mut draft = Draft::new(&order.id);
    draft.totals = gifts.totals(&record);
    let needs_approval = desk.standing.approvals.needed_for(&draft.totals).is_some();
    for (player, lot) in order.player.iter().zip(draft.totals.lots()) {
        if needs_approval {
            check_within_cap(desk, &lot)?;
        }
        draft.add_line(Line {
            event: order.id.clone(),
            from: Account::system_for("grant", &category(desk, order)),
            to: Account::player(player),
            lot: Some(lot),
        });
    }
    let step = Step {
        event: record.event,
        subject: order.id.clone(),
    };
    draft.stages.push(vec![step]);
    Ok(draft)
}

fn grant(desk: &Desk, order: &Order) -> Result<(&'static str, Value), Problem> {
    let reason = category(desk, order);
    let Order {
        amount, currency, ..
    } = order;
    let Some(item) = &order.item else {
        return Ok((
            "coins.granted",
            json!({ "amount": amount, "currency": currency, "reason": reason }),
        ));
    };
    // A reason in `grants` would otherwise let support make any item without end.
    if desk.key.role != Role::Admin && desk.key.cap_on_item(item).is_none() {
        return Err(ProblemReason::Forbidden.because(format!(
            "the support key {} has no cap for {}, and so may not give it",
            quote(&desk.key.name),
            quote(item)
        )));
    }
    let from = json!({ "kind": "system", "owner": reason });
    let to = json!({ "kind": "player", "owner": order.player });
    let moves = json!([{ "from": from, "to": to, "item": item, "amount": amount }]);
    Ok((
        "transaction.requested",
        json!({ "reason": reason, "moves": moves }),
    ))
}

fn category(desk: &Desk, order: &Order) -> Id {
    if order.action == Action::Refund {
        return REFUND;
    }
    let asset = order.item.as_ref().or(order.currency.as_ref());
    let listed = asset.and_then(|asset| desk.key.currencies.get(asset));
    let reasons = listed.map_or(&desk.key.grants, |listed| &listed.grants);
    let first = || {
        reasons
            .iter()
            .find(|reason| **reason != REFUND)
            .or(reasons.first())
    };
    order
        .category
        .as_ref()
        .or_else(first)
        .cloned()
        .unwrap_or(SUPPORT)
}

/// Nobody should be asked to approve what the key could give on no day.
fn check_within_cap(desk: &Desk, lot: &Lot) -> Result<(), Problem> {
    let own = desk.standing.gifts.own_currency();
    let (asset, cap) = match &lot.item {
        Some(item) => (item, desk.key.cap_on_item(item)),
        None => {
            let currency = lot.currency.as_ref().unwrap_or(own);
            (currency, desk.key.cap(currency, own))
        }
    };
    match cap.filter(|cap| lot.amount > *cap) {
        Some(cap) => Err(ProblemReason::Forbidden.because(format!(
            "the key {} may give {cap} of {} a day, even with an approval",
            quote(&desk.key.name),
            quote(asset)
        ))),
        None => Ok(()),
    }
}

/// A mistyped name would pause nothing, while staff took the leak for stopped.
async fn check_key(desk: &Desk, name: &Id) -> Result<(), Problem> {
    let control = &desk.gateway.control;
    control.catch_up().await?;
    let keys = control.keys().into_iter().map(|issued| issued.key);
    let names = Vec::from_iter(
        keys.filter(|key| key.has_world(&desk.world))
            .map(|key| key.name.clone()),
    );
    if names.contains(name) || name.as_str() == Key::NATS || desk.standing.gifts.is_paused(name) {
        return Ok(());
    }
    Err(Problem::not_found(format!(
        "{} has no key {}{}",
        quote(&desk.world),
        quote(name),
        suggest(name, names.iter().map(Id::to_string))
    )))
}
