use std::slice;

use anyhow::{Result, ensure};
use serde_json::json;
use tollgate_client::Gateway;
use tollgate_engine::reversal::plan::{Onward, Plan};
use tollgate_events::{
    Id, Map, Set, Text, Timestamp, diagnose::printable, input::Reversed, ledger::Account,
};
use tollgate_support::order::{Action, Failure, Order, Outcome, Status};

use super::desk::sending::{Sending, in_words, named, summary};
use crate::{exit::DataError, output};

/// Claw back pay and XP, or refund a purchase and revoke it. What has been spent becomes a debt
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
#[command(after_help = "Examples:
  tollgate reverse --world demo swing-4 --reason \"duplicated ore\"
  tollgate reverse --world demo --player ash --from 2026-01-05T09:00:00Z --reason macro --dry-run
  tollgate reverse --world demo dupe-1 --follow --reason \"a mule ring\"")]
pub(crate) struct Reverse {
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
    /// Also take the coins and items back from whoever holds them now. Those who only passed them on owe nothing
    #[arg(long)]
    follow: bool,
    /// Charge this player too, although they gave fair value; may be repeated
    #[arg(long, value_name = "PLAYER", requires = "follow")]
    charge: Vec<Id>,
    #[command(flatten)]
    sending: Sending,
}

impl Reverse {
    pub(crate) async fn run(self) -> Result<()> {
        let gateway = self.sending.connection.gateway()?;
        let order = self.order()?;
        // An order's outcome lists only its first moves, so the listing comes from the plan.
        let mut plan = self.whole_plan(&gateway).await?;
        if !self.follow
            && plan.reversals.is_empty()
            && plan.left.is_empty()
            && plan.already_reversed == 0
        {
            return Err(DataError("no payout or move matches".into()).into());
        }
        let mut outcome = None;
        let mut refused = Map::default();
        if self.follow || !(self.dry_run || plan.orders.is_empty()) {
            let sent = self.sending.send(&gateway, &order, self.dry_run).await?;
            gateway.wait_for_sql(&sent.positions).await?;
            refused = self.keep_what_was_done(&gateway, &mut plan, &sent).await?;
            outcome = Some(sent);
        }
        if self.sending.json {
            let refused = refused
                .iter()
                .map(|(event, why)| json!({ "event": event, "why": why }));
            output::json(&json!({
                "reversals": plan.reversals,
                "already_reversed": plan.already_reversed,
                "refused": Vec::from_iter(refused),
                "went_next": plan.went_next,
                "left": plan.left,
                "order": outcome,
            }))?;
        } else {
            self.print(&plan, outcome.as_ref())?;
        }
        for (event, why) in &refused {
            output::note(printable(&format!("{event} is not reversed: {why}")));
        }
        outcome.map_or(Ok(()), |outcome| conclude(&outcome, plan.orders.len()))
    }

    fn order(&self) -> Result<Order> {
        Ok(Order {
            event: self.id.clone(),
            player: self.player.clone(),
            key: self.key.clone(),
            from: self.from,
            to: self.to,
            follow: self.follow,
            charge: self.charge.clone(),
            ..self
                .sending
                .new_order(Action::Reverse, self.reason.clone())?
        })
    }

    /// Takes out of `plan` what still stands, and gives each event that the rules refused, with the cause.
    async fn keep_what_was_done(
        &self,
        gateway: &Gateway,
        plan: &mut Plan,
        outcome: &Outcome,
    ) -> Result<Map<Id, String>> {
        let refusals = outcome.failures.iter().filter(|failure| !failure.rejected);
        let why = refusals.map(|own| {
            (
                own.event.clone(),
                format!("{}: {}", own.reason, own.message),
            )
        });
        let mut refused = Map::from_iter(why);
        match outcome.status {
            Status::Preview => {}
            Status::AwaitingApproval | Status::Declined => plan.reversals.clear(),
            Status::Done if reversals_in(outcome) == plan.orders.len() => {}
            // A second plan reads the whole history again, so it is made only where it could say something.
            _ => {
                let after = self.whole_plan(gateway).await?;
                let standing = Set::from_iter(after.reversals.iter().map(|result| result.event));
                plan.reversals
                    .retain(|result| !standing.contains(&result.event));
                if outcome.failures_count > outcome.failures.len() as u64 {
                    refused.extend(after.orders.into_iter().filter_map(|order| {
                        let result = order.of.map(|of| of.event.into());
                        Some((order.event.or(result)?, order.refused?))
                    }));
                }
            }
        }
        Ok(refused)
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
            .plan_reversals(&self.sending.world, &Vec::from_iter(parameters))
            .await?)
    }

    fn print(&self, plan: &Plan, outcome: Option<&Outcome>) -> Result<()> {
        let rows = plan.reversals.iter().flat_map(rows);
        output::table(["event", "amount", "back from", "to"], rows)?;
        for Onward {
            from,
            to,
            currency,
            amount,
        } in &plan.went_next
        {
            output::line(printable(&format!(
                "Since then, {} has paid {amount} {currency} to {}.",
                named(from),
                named(to)
            )))?;
        }
        if let Some(outcome) = outcome.filter(|_| self.follow) {
            print_takings(outcome)?;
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
}

fn reversals_in(outcome: &Outcome) -> usize {
    outcome.events.saturating_sub(outcome.takings_count) as usize
}

/// Says what the listing could not. `planned` is how many events that had.
fn conclude(outcome: &Outcome, planned: usize) -> Result<()> {
    let rejected = Vec::from_iter(outcome.failures.iter().filter(|failure| failure.rejected));
    for failure in &rejected {
        let Failure {
            event,
            reason,
            message,
            ..
        } = failure;
        output::note(printable(&format!(
            "{event} is not reversed: {reason}: {message}"
        )));
    }
    let unlisted = reversals_in(outcome).saturating_sub(planned);
    if outcome.status == Status::Done && unlisted > 0 {
        output::note(format_args!(
            "{unlisted} more events came in meanwhile, and are reversed too."
        ));
    }
    if outcome.status != Status::Preview || outcome.needs_approval.is_some() {
        output::note(printable(&summary(outcome)));
    }
    let who = if rejected.is_empty() {
        "the rules refused"
    } else {
        "the gateway rejected"
    };
    ensure!(
        outcome.failures_count == 0,
        DataError(format!("{who} some; run this again once the cause is gone"))
    );
    Ok(())
}

fn print_takings(outcome: &Outcome) -> Result<()> {
    let charged = if outcome.status == Status::Done {
        "Taken from"
    } else {
        "To be taken from"
    };
    for (what, takings) in [
        (charged, &outcome.takings),
        ("Left, for the fair value given, with", &outcome.spared),
    ] {
        for taking in takings {
            let lot = in_words(slice::from_ref(&taking.lot));
            output::line(printable(&format!(
                "{what} {}: {lot}.",
                named(&taking.from.source())
            )))?;
        }
    }
    let more = outcome
        .takings_count
        .saturating_sub(outcome.takings.len() as u64);
    if more > 0 {
        output::line(format_args!("{charged} {more} more holders."))?;
    }
    Ok(())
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
