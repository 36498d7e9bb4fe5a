use std::io::Cursor;

use anyhow::Result;
use serde_json::json;
use tollgate_audit::{
    Scope,
    reversals::{self, Onward, Plan, Selection},
};
use tollgate_client::Published;
use tollgate_events::{Id, Text, Timestamp, ledger::Account, write_line};
use tollgate_protocol::answer::Status;

use crate::{connection::Connection, exit::DataError, output};

/// Claw back payouts with their XP, or other moves of money. What has been spent becomes a debt
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
#[command(after_help = "Examples:
  tollgate reverse --world demo swing-4 --reason \"duplicated ore\"
  tollgate reverse --world demo --player ash --from 2026-01-05T09:00:00Z --reason macro --dry-run")]
pub(crate) struct Reverse {
    #[arg(long)]
    world: Id,
    /// The id of an event that was sent, or of one derived event
    #[arg(group = "what")]
    id: Option<Id>,
    /// All that this player was paid, was granted, spent or gave
    #[arg(long, group = "what")]
    player: Option<Id>,
    /// All that events sent with this key moved
    #[arg(long, group = "what")]
    key: Option<Id>,
    /// Only from this time
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,
    /// Only before this time
    #[arg(long, value_name = "TIME")]
    to: Option<Timestamp>,
    /// Why, for whoever reads the history
    #[arg(long, required_unless_present = "dry_run")]
    reason: Option<Text>,
    /// Only show what would be reversed, and where the coins went next
    #[arg(long)]
    dry_run: bool,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Reverse {
    pub(crate) async fn run(self) -> Result<()> {
        // A state read returns only once payout has stored all that was accepted, so the log has
        // it.
        let now = super::rules::current(&self.connection, &self.world)
            .await?
            .now();
        let scope = Scope {
            world: None,
            player: self.player.clone(),
            from: self.from,
            to: self.to,
        };
        let selection = Selection {
            scope,
            id: self.id.clone(),
            key: self.key.clone(),
        };
        let plan =
            reversals::plan(&self.connection.broker().await?, &self.world, &selection).await?;
        if plan.reversals.is_empty() && plan.already_reversed == 0 {
            return Err(DataError("no payout or move matches".into()).into());
        }
        if !self.dry_run {
            self.publish(&plan, now).await?;
        }
        if self.json {
            return Ok(output::json(&plan)?);
        }
        let moves = plan
            .reversals
            .iter()
            .flat_map(|reversed| reversed.moves.iter().map(|entry| (reversed.event, entry)));
        let rows = moves.map(|(event, entry)| {
            [
                event.to_string(),
                format!("{} {}", entry.amount, entry.currency),
                named(&entry.to),
                named(&entry.from),
            ]
        });
        output::table(["event", "amount", "back from", "to"], rows)?;
        for Onward {
            from,
            to,
            currency,
            amount,
        } in &plan.went_next
        {
            output::line(format_args!(
                "Since then, {} has paid {amount} {currency} to {}.",
                named(from),
                named(to)
            ))?;
        }
        let done = if self.dry_run {
            "would be reversed"
        } else {
            "reversed"
        };
        Ok(output::line(format_args!(
            "{} {done}; {} had been already",
            plan.reversals.len(),
            plan.already_reversed
        ))?)
    }

    async fn publish(&self, plan: &Plan, at: Timestamp) -> Result<()> {
        let mut events = Vec::new();
        for of in &plan.reversals {
            let id = format!("reverse-{}", of.event);
            let data = json!({ "of": of, "reason": self.reason });
            write_line(
                &mut events,
                &json!({
                    "id": id,
                    "world": self.world,
                    "type": "reversal.ordered",
                    "at": at,
                    "data": data,
                }),
            );
        }
        let gateway = self.connection.gateway()?;
        let mut published = Published::default();
        let sending = gateway.publish(Cursor::new(events), &mut published, |answer| {
            if answer.status == Status::Rejected {
                output::rejection(answer);
            }
        });
        sending.await?;
        gateway.wait_for_sql(&published.positions()).await?;
        if published.rejected > 0 {
            Err(DataError::default().into())
        } else {
            Ok(())
        }
    }
}

fn named(account: &Account) -> String {
    format!("{} {}", account.kind, account.owner)
}
