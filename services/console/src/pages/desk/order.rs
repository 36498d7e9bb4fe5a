//! From a form's fields to an order, and from there to the gateway.

use axum::http::Method;
use serde::Deserialize;
use serde_json::Value;
use tollgate_events::{Id, Timestamp, diagnose::quote};
use tollgate_support::{
    order::{Action, Order},
    typed_amount,
};

use super::fields::{Fault, read};
use crate::{
    calls::Reply,
    db::epoch,
    params::{Params, percent_encode},
    request::PageRequest,
};

/// The fields that say what a reversal or an undoing is of.
pub(super) const SELECTION: [&str; 8] = [
    "id", "event", "player", "key", "from", "to", "follow", "charge",
];

#[derive(Deserialize)]
struct Moment {
    #[serde(deserialize_with = "epoch")]
    at: Timestamp,
}

/// The order has no reason and no `expect` yet, as a preview takes it.
pub(super) async fn read_order(
    request: &PageRequest,
    action: Action,
    id: Id,
    typed: &Params,
) -> Result<Order, Fault> {
    let mut order = Order::new(id, action, None);
    match action {
        Action::Undo => order.event = read(typed, "id")?,
        Action::Reverse => {
            order.event = read(typed, "event")?;
            order.player = read(typed, "player")?;
            order.key = read(typed, "key")?;
            order.from = read_time(request, typed, "from").await?;
            order.to = read_time(request, typed, "to").await?;
            order.follow = typed.get("follow") == Some("true");
            let charged = typed.all("charge").map(str::parse);
            order.charge = charged.collect::<Result<_, _>>().map_err(Fault::of_form)?;
        }
        _ => order.player = read(typed, "player")?,
    }
    if matches!(action, Action::Grant | Action::Refund) {
        let amount = typed_amount::parse(typed.get("amount").unwrap_or_default());
        order.amount = Some(amount.map_err(|fault| Fault::in_field("amount", fault))?);
        order.category = read(typed, "category")?;
        let parse = |id: &str| id.parse().map_err(Fault::of_form);
        match typed.get("asset").map(|asset| asset.split_once(':')) {
            None => {}
            Some(Some(("currency", id))) => order.currency = Some(parse(id)?),
            Some(Some(("item", id))) => order.item = Some(parse(id)?),
            Some(_) => return Err(Fault::of_form("`asset` is `currency:ID` or `item:ID`")),
        }
    }
    order.check(true).map_err(Fault::of_form)?;
    Ok(order)
}

/// A time with no offset is the world's. A date is its midnight.
async fn read_time(
    request: &PageRequest,
    typed: &Params,
    field: &'static str,
) -> Result<Option<Timestamp>, Fault> {
    let Some(text) = typed.get(field).map(str::trim) else {
        return Ok(None);
    };
    let joined = text.replacen(' ', "T", 1);
    if let Ok(time) = joined.parse() {
        return Ok(Some(time));
    }
    let completes = |rest: &&str| format!("{joined}{rest}Z").parse::<Timestamp>().is_ok();
    let Some(rest) = ["", ":00", "T00:00:00"].into_iter().find(completes) else {
        let detail = format!(
            "{} is not a date or a time, such as 2026-01-05 or 2026-01-05 09:30",
            quote(text)
        );
        return Err(Fault::in_field(field, detail));
    };
    let sql = "SELECT extract(epoch FROM $1::timestamp::timestamptz) AS at";
    let moment: Option<Moment> = request.db.row(sql, &[&format!("{joined}{rest}")]).await?;
    Ok(moment.map(|moment| moment.at))
}

/// `route` follows `/v1/worlds/{world}`.
pub(super) fn post_to_gateway(
    request: &PageRequest,
    route: &str,
    body: Value,
) -> impl Future<Output = Reply> + use<> {
    let gateway = request.console.gateway.clone();
    let key = request.key.clone();
    let path = format!("/v1/worlds/{}{route}", percent_encode(&request.world.id));
    async move { gateway.call(&key, Method::POST, &path, Some(&body)).await }
}
