mod dot;

use anyhow::{Result, ensure};
use tollgate_events::{
    Amount, Id, Timestamp,
    diagnose::printable,
    input::Lot,
    ledger::{Account, AccountKind},
};
use tollgate_support::trace::{Taking, Trace};

use crate::{connection::Connection, exit::DataError, output};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Trace(Arguments),
}

impl Command {
    pub(crate) async fn run(self) -> Result<()> {
        let Self::Trace(arguments) = self;
        arguments.run().await
    }
}

/// Show where an event's coins and items went, and whom `reverse --follow` would charge. It changes nothing
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
#[command(after_help = "Examples:
  tollgate trace --world demo grant-77
  tollgate trace --world demo --player ash --from 2026-01-05T09:00:00Z --charge bo
  tollgate trace --world demo grant-77 --dot | dot -Tsvg > ring.svg")]
pub(crate) struct Arguments {
    #[arg(long)]
    world: Id,
    /// The id of an event that was sent, or of one derived event
    #[arg(group = "what")]
    id: Option<Id>,
    /// All that this player earned or was granted
    #[arg(long, group = "what")]
    player: Option<Id>,
    /// All that events sent with this key paid
    #[arg(long, group = "what")]
    key: Option<Id>,
    /// Only events from this time
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,
    /// Only events before this time
    #[arg(long, value_name = "TIME")]
    to: Option<Timestamp>,
    /// Charge this player or group though they gave fair value. May be repeated
    #[arg(long, value_name = "PLAYER")]
    charge: Vec<Id>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    /// Print the graph for Graphviz
    #[arg(long, conflicts_with = "json")]
    dot: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Arguments {
    async fn run(self) -> Result<()> {
        let [from, to] = [self.from, self.to].map(|time| time.map(|time| time.to_string()));
        let given = [
            ("id", self.id.as_deref()),
            ("player", self.player.as_deref()),
            ("key", self.key.as_deref()),
            ("from", from.as_deref()),
            ("to", to.as_deref()),
        ];
        let given = given
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        let parameters =
            Vec::from_iter(given.chain(self.charge.iter().map(|id| ("charge", id.as_str()))));
        let gateway = self.connection.gateway()?;
        let trace: Trace = gateway
            .support_get(&self.world, &["trace"], &parameters)
            .await?;
        ensure!(
            !trace.accounts.is_empty(),
            DataError("no payout or move matches that paid a player or a group".into())
        );
        if self.json {
            output::json(&trace)?;
        } else if self.dot {
            output::line(dot::graph(&trace))?;
        } else {
            print(&trace)?;
        }
        Ok(())
    }
}

fn print(trace: &Trace) -> Result<()> {
    let moves = trace.flows.iter().map(|flow| {
        let cause = flow.cause.to_string();
        [
            named(&flow.from),
            named(&flow.to),
            said(&flow.lot),
            flow.kind.to_string(),
            cause,
        ]
    });
    output::table(["from", "to", "amount", "how", "first event"], moves)?;
    output::line("")?;
    let accounts = trace.accounts.iter().map(|row| {
        let figures = [
            row.came,
            row.passed_on,
            row.held,
            row.spent + row.sold,
            row.fees,
            row.taken_back,
            row.earned,
            row.charged,
        ];
        let figures = figures.map(|figure| match figure {
            Amount::ZERO => "-".into(),
            _ => figure.to_string(),
        });
        [row.hop.to_string(), named(&row.account), row.asset()]
            .into_iter()
            .chain(figures)
    });
    let headings = [
        "hop",
        "account",
        "of",
        "came",
        "passed on",
        "holds",
        "spent",
        "fees",
        "taken back",
        "earned",
        "charged",
    ];
    output::table(headings, accounts)?;
    output::line("")?;
    let mut lines = Vec::new();
    for Taking { from, to, lot } in &trace.takings {
        lines.push(format!(
            "`reverse --follow` takes {} from {}, for {to}.",
            said(lot),
            named(&from.source())
        ));
    }
    if trace.takings.is_empty() {
        lines.push("Nobody is charged but whoever the source paid, by its reversal.".into());
    }
    for Taking { from, lot, .. } in &trace.spared {
        let name = named(&from.source());
        lines.push(format!(
            "{name} got {} in a trade, and is charged only with `--charge`.",
            said(lot)
        ));
    }
    for line in lines.iter().chain(&trace.notes) {
        output::line(printable(line))?;
    }
    Ok(())
}

fn named(account: &Account) -> String {
    match account.kind {
        AccountKind::Player => account.owner.to_string(),
        kind => format!("{kind} {}", account.owner),
    }
}

fn said(lot: &Lot) -> String {
    let ids = [&lot.currency, &lot.item, &lot.instance]
        .into_iter()
        .flatten();
    ids.fold(lot.amount.to_string(), |said, id| format!("{said} {id}"))
}
