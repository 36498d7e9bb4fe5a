//! `tollgate approvals`.

use anyhow::Result;
use tollgate_events::{Id, Text};
use tollgate_support::order::{self, Answer, Order, Outcome, Status};

use super::{
    sending::{in_words, print},
    target::Target,
};
use crate::{exit::DataError, output};

/// List, approve and decline the orders that wait for a second key
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  tollgate approvals list --world demo")]
pub(crate) enum Approvals {
    /// List the orders that wait, the oldest first
    #[command(after_help = "Example:\n  tollgate approvals list --world demo --json")]
    List(Target),
    /// Approve another key's order, which carries it out. Running this again does nothing twice
    #[command(
        after_help = "Example:\n  tollgate approvals approve --world demo ticket-81 --reason \"saw the logs\""
    )]
    Approve(Answering),
    /// Decline an order, or withdraw your own
    #[command(
        after_help = "Example:\n  tollgate approvals decline --world demo ticket-81 --reason \"no proof\""
    )]
    Decline(Answering),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub(crate) struct Answering {
    /// The id of the order that waits
    #[arg(group = "which")]
    order: Option<Id>,
    /// The same, as the other commands take it
    #[arg(long, value_name = "ORDER", group = "which")]
    id: Option<Id>,
    /// Why, for the staff log
    #[arg(long)]
    reason: Text,
    #[command(flatten)]
    target: Target,
}

impl Approvals {
    pub(super) async fn run(self) -> Result<()> {
        match self {
            Self::List(target) => list(target).await,
            Self::Approve(answering) => answering.run(true).await,
            Self::Decline(answering) => answering.run(false).await,
        }
    }
}

async fn list(target: Target) -> Result<()> {
    let gateway = target.connection.gateway()?;
    let waiting: order::Approvals = gateway
        .support_get(&target.world, &["approvals"], &[])
        .await?;
    if target.json {
        return Ok(output::json(&waiting)?);
    }
    let rows = waiting.approvals.iter().map(|approval| {
        let order = &approval.order;
        [
            order.id.to_string(),
            approval.key.to_string(),
            terms(order),
            in_words(&approval.totals),
            order.reason.as_ref().map_or("", Text::as_str).into(),
            approval.lapses_at.to_string(),
        ]
    });
    Ok(output::table(
        ["order", "key", "what", "moves", "why", "lapses"],
        rows,
    )?)
}

impl Answering {
    async fn run(self, approve: bool) -> Result<()> {
        let Target {
            world,
            json,
            connection,
        } = self.target;
        let order = self.order.or(self.id);
        let path = ["approvals", order.as_deref().unwrap_or_default()];
        let answer = Answer {
            approve,
            reason: self.reason,
        };
        let gateway = connection.gateway()?;
        let outcome: Outcome = gateway.support_post(&world, &path, &[], &answer).await?;
        print(&outcome, json)?;
        gateway.wait_for_sql(&outcome.positions).await?;
        match (approve, outcome.status) {
            (true, Status::Done | Status::AlreadyDone) | (false, Status::Declined) => Ok(()),
            _ => Err(DataError::default().into()),
        }
    }
}

fn terms(order: &Order) -> String {
    let ids = [
        ("event", &order.event),
        ("player", &order.player),
        ("key", &order.key),
    ];
    let times = [("from", order.from), ("to", order.to)];
    let mut words = vec![order.action.to_string()];
    words.extend(
        ids.iter()
            .filter_map(|(name, id)| Some(format!("{name} {}", id.as_ref()?))),
    );
    words.extend(
        times
            .iter()
            .filter_map(|(name, time)| Some(format!("{name} {}", time.as_ref()?))),
    );
    words.extend(order.follow.then(|| "follow".into()));
    words.extend(order.charge.iter().map(|player| format!("charge {player}")));
    words.join(", ")
}
