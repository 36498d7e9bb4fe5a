use std::io::Cursor;

use anyhow::{Result, ensure};
use serde_json::json;
use tollgate_client::{Gateway, Published};
use tollgate_engine::reversal::plan::{Onward, Order, Plan};
use tollgate_events::{
    Id, Set, Text, Timestamp,
    diagnose::printable,
    input::Reversed,
    ledger::{Account, AccountKind},
    write_line,
};
use tollgate_protocol::answer::Status;

use crate::{connection::Connection, exit::DataError, output};

/// Claw back pay and XP, or refund a purchase and revoke it. What has been spent becomes a debt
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
    /// All that this player earned or was granted, and the shop's goods that they still hold.
    /// What else they spent or gave away stands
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
        let gateway = self.connection.gateway()?;
        let mut plan = self.whole_plan(&gateway).await?;
        if plan.reversals.is_empty() && plan.left.is_empty() && plan.already_reversed == 0 {
            return Err(DataError("no payout or move matches".into()).into());
        }
        let mut refused = Vec::new();
        if !self.dry_run && !plan.orders.is_empty() {
            plan.orders.sort_by_key(|order| order.refunds);
            self.publish(&gateway, &plan).await?;
            // A second plan reads the whole history again, so it is made only where it could say something.
            if plan.reversals.iter().any(could_be_refused) {
                let after = self.whole_plan(&gateway).await?;
                let standing = Set::from_iter(after.reversals.iter().map(|result| result.event));
                plan.reversals
                    .retain(|result| !standing.contains(&result.event));
                refused.extend(after.orders.into_iter().filter_map(|order| {
                    let result = order.of.map(|of| of.event.into());
                    Some((order.event.or(result)?, order.refused?))
                }));
            }
        }
        if self.json {
            let refused = refused
                .iter()
                .map(|(event, why)| json!({ "event": event, "why": why }));
            output::json(&json!({
                "reversals": plan.reversals,
                "already_reversed": plan.already_reversed,
                "refused": Vec::from_iter(refused),
                "went_next": plan.went_next,
                "left": plan.left,
            }))?;
        } else {
            self.print(&plan)?;
        }
        for (event, why) in &refused {
            output::note(printable(&format!("{event} is not reversed: {why}")));
        }
        ensure!(
            refused.is_empty(),
            DataError("the rules refused some; run this again once the cause is gone".into())
        );
        Ok(())
    }

    async fn whole_plan(&self, gateway: &Gateway) -> Result<Plan> {
        let mut whole = Plan::default();
        let mut before = None;
        loop {
            let page = self.plan(gateway, before).await?;
            whole.orders.extend(page.orders);
            whole.reversals.extend(page.reversals);
            whole.left.extend(page.left);
            whole.already_reversed += page.already_reversed;
            // These are for the whole selection, and not for one page.
            if before.is_none() {
                whole.went_next = page.went_next;
                whole.at = page.at;
            }
            before = page.next;
            if before.is_none() {
                return Ok(whole);
            }
        }
    }

    async fn plan(&self, gateway: &Gateway, before: Option<u64>) -> Result<Plan> {
        let given = [
            ("id", self.id.as_ref().map(Id::to_string)),
            ("player", self.player.as_ref().map(Id::to_string)),
            ("key", self.key.as_ref().map(Id::to_string)),
            ("from", self.from.map(|from| from.to_string())),
            ("to", self.to.map(|to| to.to_string())),
            ("before", before.map(|before| before.to_string())),
        ];
        let parameters = given
            .iter()
            .filter_map(|(name, value)| Some((*name, value.as_deref()?)));
        Ok(gateway
            .plan_reversals(&self.world, &Vec::from_iter(parameters))
            .await?)
    }

    fn print(&self, plan: &Plan) -> Result<()> {
        let rows = plan.reversals.iter().flat_map(rows);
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
        let payments = plan.left.iter().flat_map(Reversed::refunds).count();
        if payments > 0 {
            output::line(format_args!(
                "Not refunded: {payments} of the player's payments. `--json` lists them, and each can \
                 be reversed by its id."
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

    async fn publish(&self, gateway: &Gateway, plan: &Plan) -> Result<()> {
        let at = match plan.at {
            Some(at) => at,
            None => super::rules::current(&self.connection, &self.world)
                .await?
                .now(),
        };
        let mut events = Vec::new();
        for Order { id, event, of, .. } in &plan.orders {
            let data = match of {
                Some(of) => json!({ "of": of, "reason": self.reason }),
                None => json!({ "event": event, "reason": self.reason }),
            };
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

/// An instance may have passed on, a group may be short, and what was open may have ended. Anything else becomes a debt.
fn could_be_refused(reversed: &Reversed) -> bool {
    let mut accounts = reversed
        .moves
        .iter()
        .flat_map(|entry| [&entry.from, &entry.to]);
    !reversed.goods.is_empty()
        || (reversed.moves.is_empty() && reversed.xp.is_none())
        || accounts.any(|account| account.kind == AccountKind::Group)
}

/// One for each move, or one for an event that moved nothing.
fn rows(reversed: &Reversed) -> Vec<[String; 4]> {
    let event = reversed.event.to_string();
    if reversed.moves.is_empty() && reversed.goods.is_empty() {
        let amount = reversed.xp.as_ref().map_or("no coins".into(), |xp| {
            format!("{} {} XP", xp.amount, xp.profession)
        });
        let player = named(&Account::player(&reversed.player));
        return vec![[event, amount, player, String::new()]];
    }
    let moves = reversed.moves.iter().map(|entry| {
        let amount = format!("{} {}", entry.amount, entry.currency);
        [event.clone(), amount, named(&entry.to), named(&entry.from)]
    });
    let goods = reversed.goods.iter().map(|entry| {
        let amount = match &entry.instance {
            Some(instance) => format!("{} {instance}", entry.item),
            None => format!("{} {}", entry.count, entry.item),
        };
        [event.clone(), amount, named(&entry.to), named(&entry.from)]
    });
    moves.chain(goods).collect()
}

fn named(account: &Account) -> String {
    format!("{} {}", account.kind, account.owner)
}
