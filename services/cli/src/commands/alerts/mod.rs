//! `tollgate alerts`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use tollgate_events::{
    Amount, Id, Text,
    diagnose::{printable, quote},
};
use tollgate_support::{
    alerts::{Alert, AlertDetail, AlertKind, AlertList, DEFAULT_LIMIT},
    order::{Action, Order},
};

use super::desk::{
    sending::{Sending, summary},
    target::Target,
};
use crate::{connection::Connection, exit::DataError, output};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List and close economic alerts, and pause or resume a key's grants
    #[command(
        subcommand,
        after_help = "Example:\n  tollgate alerts list --world main"
    )]
    Alerts(Alerts),
}

#[derive(clap::Subcommand)]
pub(crate) enum Alerts {
    /// List the days on which a faucet, a key or a player was far above its history, or past a limit
    #[command(
        after_help = "Example:\n  tollgate alerts list --world main --status all --kind player"
    )]
    List(List),
    /// Show the players and the largest grants behind an alert
    #[command(
        after_help = "Example:\n  tollgate alerts show --world main 20260108-5f2c8e91d0b3a647"
    )]
    Show {
        alert: Id,
        #[command(flatten)]
        target: Target,
    },
    /// Record that an alert has been dealt with
    #[command(
        after_help = "Example:\n  tollgate alerts close --world main 20260108-5f2c8e91d0b3a647 --reason \"Clawed back\""
    )]
    Close {
        alert: Id,
        #[command(flatten)]
        ordering: Ordering,
    },
    /// Reject a key's grants in a world, until it is resumed
    #[command(
        after_help = "Example:\n  tollgate alerts pause --world main lobby --reason \"Quest dupe\""
    )]
    Pause {
        key: Id,
        /// The alert that it raised
        #[arg(long, value_name = "ID")]
        alert: Option<Id>,
        #[command(flatten)]
        ordering: Ordering,
    },
    /// Take a paused key's grants again
    #[command(
        after_help = "Example:\n  tollgate alerts resume --world main lobby --reason Patched"
    )]
    Resume {
        key: Id,
        #[command(flatten)]
        ordering: Ordering,
    },
}

#[derive(clap::Args)]
pub(crate) struct List {
    /// Whether staff have closed them
    #[arg(long, default_value = "open", value_parser = ["open", "closed", "all"])]
    status: String,
    /// Only those about this. `total` is all faucets together
    #[arg(long, value_parser = PossibleValuesParser::new(AlertKind::ALL.iter().map(|kind| kind.as_str())))]
    kind: Option<String>,
    /// The first day, such as 2026-01-05
    #[arg(long, value_name = "DATE")]
    from: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    to: Option<String>,
    /// The most to list, up to 1,000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: u32,
    /// How many to pass over first
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u32,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub(crate) struct Ordering {
    /// Why, for the staff log
    #[arg(long, value_name = "TEXT")]
    reason: Text,
    #[command(flatten)]
    sending: Sending,
}

impl Command {
    pub(crate) async fn run(self) -> Result<()> {
        let Self::Alerts(command) = self;
        match command {
            Alerts::List(list) => list.run().await,
            Alerts::Show { alert, target } => show(&target, &alert).await,
            Alerts::Close { alert, ordering } => {
                // The gateway reads no SQL, and so would store the closing of a mistyped id.
                let Sending {
                    connection, world, ..
                } = &ordering.sending;
                read_alert(connection, world, &alert).await?;
                ordering.send(Action::CloseAlert, None, Some(alert)).await
            }
            Alerts::Pause {
                key,
                alert,
                ordering,
            } => ordering.send(Action::Pause, Some(key), alert).await,
            Alerts::Resume { key, ordering } => {
                ordering.send(Action::Resume, Some(key), None).await
            }
        }
    }
}

async fn read_alert(connection: &Connection, world: &Id, id: &Id) -> Result<AlertDetail> {
    Ok(connection
        .gateway()?
        .support_get(world, &["alerts", id], &[])
        .await?)
}

impl List {
    async fn run(self) -> Result<()> {
        let parameters = [
            ("status", self.status.as_str()),
            ("kind", self.kind.as_deref().unwrap_or_default()),
            ("from", self.from.as_deref().unwrap_or_default()),
            ("to", self.to.as_deref().unwrap_or_default()),
            ("limit", &self.limit.to_string()),
            ("offset", &self.offset.to_string()),
        ];
        let gateway = self.target.connection.gateway()?;
        let list: AlertList = gateway
            .support_get(&self.target.world, &["alerts"], &parameters)
            .await?;
        if self.target.json {
            return Ok(output::json(&list)?);
        }
        if list.alerts.is_empty() {
            output::note("There are no such alerts.");
        } else {
            let heading = [
                "id", "kind", "subject", "currency", "amount", "usual", "limit", "status",
            ];
            output::table(heading, list.alerts.iter().map(row))?;
        }
        if list.more {
            let offset = u64::from(self.offset) + u64::from(self.limit);
            output::note(format_args!("There are more: add --offset {offset}."));
        }
        for paused in &list.paused_keys {
            let key = quote(&paused.key);
            output::note(format_args!(
                "The grants of {key} are paused: {}",
                printable(&paused.reason)
            ));
        }
        Ok(())
    }
}

fn row(alert: &Alert) -> [String; 8] {
    let if_any =
        |amount: Option<Amount>| amount.map(|amount| amount.to_string()).unwrap_or_default();
    [
        alert.id.to_string(),
        alert.kind.to_string(),
        alert.subject.clone().unwrap_or_default(),
        alert.currency.to_string(),
        alert.amount.to_string(),
        if_any(alert.usual),
        if_any(alert.daily_limit),
        if alert.closed { "closed" } else { "open" }.into(),
    ]
}

async fn show(target: &Target, id: &Id) -> Result<()> {
    let detail = read_alert(&target.connection, &target.world, id).await?;
    if target.json {
        return Ok(output::json(&detail)?);
    }
    let alert = &detail.alert;
    output::line(format_args!(
        "{}: {}",
        alert.id,
        printable(&alert.summary())
    ))?;
    if let Some(reason) = &alert.closed_reason {
        let by = quote(alert.closed_by.as_deref().unwrap_or_default());
        output::line(format_args!("Closed by {by}: {}", printable(reason)))?;
    }
    if let Some(problem) = detail.webhook.and_then(|webhook| webhook.problem) {
        output::line(format_args!(
            "The webhook has not taken it: {}",
            printable(&problem)
        ))?;
    }
    if !detail.players.is_empty() {
        output::line("")?;
        let rows = detail.players.into_iter().map(|got| {
            [
                got.player.to_string(),
                got.name.unwrap_or_default(),
                got.amount.to_string(),
            ]
        });
        output::table(["player", "name", "amount"], rows)?;
    }
    if !detail.grants.is_empty() {
        output::line("")?;
        let rows = detail.grants.into_iter().map(|grant| {
            let key = grant.key.as_deref().unwrap_or_default().to_owned();
            [
                grant.event.to_string(),
                grant.faucet,
                grant.to_owner,
                key,
                grant.amount.to_string(),
            ]
        });
        output::table(["event", "faucet", "to", "key", "amount"], rows)?;
    }
    Ok(())
}

impl Ordering {
    /// Returns once it shows in SQL, so that a list which follows has it.
    async fn send(self, action: Action, key: Option<Id>, alert: Option<Id>) -> Result<()> {
        let sending = self.sending;
        let order = Order {
            key,
            alert,
            ..sending.new_order(action, Some(self.reason))?
        };
        let gateway = sending.connection.gateway()?;
        let outcome = sending.send(&gateway, &order, false).await?;
        if sending.json {
            output::json(&outcome)?;
        } else {
            output::line(printable(&summary(&outcome)))?;
        }
        if let Some(failure) = outcome.failures.first() {
            return Err(DataError(format!("{}: {}", failure.reason, failure.message)).into());
        }
        Ok(gateway.wait_for_sql(&outcome.positions).await?)
    }
}
