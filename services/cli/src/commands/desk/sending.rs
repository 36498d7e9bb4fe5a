//! What every command that sends an order shares.

use std::slice;

use anyhow::{Context, Result};
use tollgate_client::{Error, Gateway};
use tollgate_events::{
    Id, Text,
    diagnose::{printable, quote},
    input::Lot,
    ledger::Account,
};
use tollgate_support::order::{Action, Order, Outcome, Status};

use crate::{connection::Connection, exit::DataError, output};

#[derive(clap::Args)]
pub(crate) struct Sending {
    #[arg(long)]
    pub world: Id,
    /// The order's id. Run again with the same one, the command does nothing twice [default: a new one]
    #[arg(long = "id", value_name = "ORDER")]
    order_id: Option<Id>,
    /// Print the same as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub connection: Connection,
}

impl Sending {
    pub(crate) fn new_order(&self, action: Action, reason: Option<Text>) -> Result<Order> {
        let id = match &self.order_id {
            Some(id) => id.clone(),
            None => {
                let random = getrandom::u64().map_err(anyhow::Error::msg)?;
                format!("order-{random:016x}")
                    .parse()
                    .map_err(anyhow::Error::msg)?
            }
        };
        Ok(Order::new(id, action, reason))
    }

    pub(crate) async fn send(
        &self,
        gateway: &Gateway,
        order: &Order,
        dry_run: bool,
    ) -> Result<Outcome> {
        order.check(dry_run).map_err(anyhow::Error::msg)?;
        let parameters = Vec::from_iter(dry_run.then_some(("dry_run", "true")));
        match gateway
            .support_post(&self.world, &["orders"], &parameters, order)
            .await
        {
            Err(error @ Error::Unavailable(_)) if !dry_run => Err(error).with_context(|| {
                format!(
                    "it may have been done; to try again safely, give --id {}",
                    quote(&order.id)
                )
            }),
            sent => Ok(sent?),
        }
    }

    /// Sends the order and prints its outcome.
    pub(super) async fn run(&self, order: &Order, dry_run: bool) -> Result<()> {
        let gateway = self.connection.gateway()?;
        let outcome = self.send(&gateway, order, dry_run).await?;
        print(&outcome, self.json)?;
        gateway.wait_for_sql(&outcome.positions).await?;
        match outcome.status {
            Status::Failed | Status::Declined => Err(DataError::default().into()),
            _ => Ok(()),
        }
    }
}

pub(super) fn print(outcome: &Outcome, json: bool) -> Result<()> {
    for failure in &outcome.failures {
        output::note(printable(&format!(
            "{}: {}: {}",
            failure.event, failure.reason, failure.message
        )));
    }
    let unlisted = outcome
        .failures_count
        .saturating_sub(outcome.failures.len() as u64);
    if unlisted > 0 {
        output::note(format_args!("{unlisted} more failed."));
    }
    if json {
        return Ok(output::json(outcome)?);
    }
    if outcome.status == Status::Preview && !outcome.lines.is_empty() {
        let rows = outcome.lines.iter().map(|line| {
            let lot = line
                .lot
                .as_ref()
                .map_or("no coins".into(), |lot| in_words(slice::from_ref(lot)));
            [
                line.event.to_string(),
                lot,
                named(&line.from),
                named(&line.to),
            ]
        });
        output::table(["event", "amount", "from", "to"], rows)?;
    }
    Ok(output::line(printable(&summary(outcome)))?)
}

pub(crate) fn summary(outcome: &Outcome) -> String {
    let order = format!("The order {}", quote(&outcome.id));
    let totals = in_words(&outcome.totals);
    let approval = outcome
        .needs_approval
        .as_ref()
        .map(|why| format!(": {why}"))
        .unwrap_or_default();
    match outcome.status {
        Status::Preview if approval.is_empty() => format!("It would move {totals}."),
        Status::Preview => format!("It would move {totals}, and wait for approval{approval}."),
        Status::Done if outcome.totals.is_empty() => format!("{order} is done."),
        Status::Done => format!("{order} is done: {totals}."),
        Status::AlreadyDone => {
            format!("{order} did nothing now: it was done before, or nothing is left to do.")
        }
        Status::AwaitingApproval => format!("{order} waits for approval{approval}."),
        Status::Declined => format!("{order} is declined."),
        Status::Failed if outcome.is_partly_done() => {
            format!("{order} is not all done.")
        }
        Status::Failed => format!("{order} is not done."),
    }
}

pub(crate) fn in_words(lots: &[Lot]) -> String {
    let each = lots.iter().map(|lot| {
        let asset = lot
            .item
            .as_deref()
            .or(lot.currency.as_deref())
            .unwrap_or_default();
        match &lot.instance {
            Some(instance) => format!("{asset} {instance}"),
            None => format!("{} {asset}", lot.amount),
        }
    });
    if lots.is_empty() {
        "nothing".into()
    } else {
        Vec::from_iter(each).join(", ")
    }
}

pub(crate) fn named(account: &Account) -> String {
    format!("{} {}", account.kind, account.owner)
}
