//! The recurring charges that an account pays or is paid.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::Amount;

use super::Listing;
use crate::{
    error::PageError,
    format::exact,
    request::PageRequest,
    widgets::{Column::*, account_link, coins, event_link},
};

#[derive(Deserialize)]
struct Charge {
    id: String,
    reason: String,
    from_kind: String,
    from_owner: String,
    to_kind: String,
    to_owner: String,
    currency: String,
    amount: Amount,
    every_days: u64,
    next_day: Option<u64>,
    arrears: Amount,
}

pub(crate) async fn charges(
    request: &PageRequest,
    kind: &str,
    owner: &str,
) -> Result<Markup, PageError> {
    let sql = "SELECT * FROM tollgate.charges
        WHERE world = $1 AND ((from_kind, from_owner) = ($2, $3) OR (to_kind, to_owner) = ($2, $3))
        ORDER BY arrears DESC, id";
    let charges = Listing::<Charge>::read(request, "charges", sql, &[kind, owner]).await?;
    let columns = [Text("Charge"), Number("Amount"), Number("Arrears")];
    Ok(charges.card("Recurring charges", "", columns, |charge| {
        [
            html! {
                (event_link(request, &charge.id, &charge.reason))
                small.under {
                    (account_link(request, &charge.from_kind, &charge.from_owner)) " pays "
                    (account_link(request, &charge.to_kind, &charge.to_owner))
                }
            },
            html! {
                (coins(charge.amount, &charge.currency))
                small.under {
                    @if charge.next_day.is_none() { "stopped" }
                    @else if charge.every_days == 1 { "each day" }
                    @else { "every " (charge.every_days) " days" }
                }
            },
            html! { span.loss[charge.arrears > Amount::ZERO] { (exact(charge.arrears)) } },
        ]
    }))
}
