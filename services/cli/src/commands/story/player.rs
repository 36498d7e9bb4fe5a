use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use serde::de::DeserializeOwned;
use tollgate_client::{Download, Gateway};
use tollgate_events::{Amount, Id, ledger::AccountKind};
use tollgate_support::story::{Balances, DEFAULT_ENTRIES, Entry, History, MAX_ENTRIES, Move};

use super::segment;
use crate::{atomic_file, connection::Connection, output};

/// Look into one player: their history, past balances, a statement, or all that is held about them
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  tollgate player history --world demo ash")]
pub(crate) enum Player {
    /// List what a player did and what was done to them, the newest first
    #[command(
        after_help = "Example:\n  tollgate player history --world demo ash --from 2026-01-05 --kind transfer,trade"
    )]
    History {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        period: Period,
        /// Any of payout, skip, refusal, town, night, staff, grant, transfer, shop, trade and other, with commas
        /// between them
        #[arg(long)]
        kind: Option<String>,
        /// How many entries to show, up to 1000
        #[arg(long, default_value_t = DEFAULT_ENTRIES, conflicts_with = "all")]
        limit: u32,
        /// Go on from where an earlier page ended
        #[arg(long, value_name = "PLACE")]
        after: Option<String>,
        /// Show every entry
        #[arg(long)]
        all: bool,
        /// Print each entry as a line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a player's wallet, escrow and debt at any time
    #[command(
        after_help = "Example:\n  tollgate player balance --world demo ash --at 2026-01-05T18:30"
    )]
    Balance {
        #[command(flatten)]
        subject: Subject,
        /// A time, or a date for the end of that day. With no offset, it is in the world's zone [default: now]
        #[arg(long, value_name = "TIME")]
        at: Option<String>,
        /// Print the same as JSON
        #[arg(long)]
        json: bool,
    },
    /// Write each change to a player's money as CSV, with opening and closing balances
    #[command(
        after_help = "Example:\n  tollgate player statement --world demo ash --from 2026-01-01 --to 2026-01-31 --out january.csv"
    )]
    Statement {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        period: Period,
        /// Write JSON Lines in place of CSV
        #[arg(long)]
        json: bool,
        /// Where to write it [default: standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Write all that is held about a player as JSON, for an access request. It takes a support or an admin key
    #[command(after_help = "Example:\n  tollgate player export --world demo ash --out ash.json")]
    Export {
        #[command(flatten)]
        subject: Subject,
        /// An export is JSON with or without this
        #[arg(long)]
        json: bool,
        /// Where to write it [default: standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub(crate) struct Subject {
    #[arg(long)]
    world: Id,
    /// The player's id, or a shared wallet's
    #[arg(allow_negative_numbers = true)]
    player: Id,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Period")]
pub(crate) struct Period {
    /// The first date or time. With no offset, it is in the world's zone
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// The last date or time, which is included
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
}

/// A route's parameters. One with no value is not sent.
type Parameters<'a> = [(&'a str, Option<&'a str>)];

impl Player {
    pub(crate) async fn run(self) -> Result<()> {
        match self {
            Self::History {
                subject,
                period,
                kind,
                limit,
                mut after,
                all,
                json,
            } => {
                let gateway = subject.connection.gateway()?;
                let limit = if all { MAX_ENTRIES } else { limit }.to_string();
                loop {
                    let page = [
                        ("kind", kind.as_deref()),
                        ("limit", Some(&*limit)),
                        ("after", after.as_deref()),
                    ];
                    let parameters = [&period.parameters()[..], &page].concat();
                    let History { entries, next, .. } =
                        subject.get(&gateway, "history", &parameters).await?;
                    print_entries(&entries, json)?;
                    match next {
                        Some(next) if all => after = Some(next),
                        Some(next) => {
                            output::note(format_args!(
                                "there are older entries; add `--after {next}`, or `--all`"
                            ));
                            return Ok(());
                        }
                        None => return Ok(()),
                    }
                }
            }
            Self::Balance { subject, at, json } => {
                let gateway = subject.connection.gateway()?;
                let balances = subject
                    .get(&gateway, "balance", &[("at", at.as_deref())])
                    .await?;
                Ok(if json {
                    output::json(&balances)
                } else {
                    print_balances(&balances)
                }?)
            }
            Self::Statement {
                subject,
                period,
                json,
                out,
            } => {
                let format = [("format", json.then_some("jsonl"))];
                let parameters = [&period.parameters()[..], &format].concat();
                subject.save("statement", &parameters, out).await
            }
            Self::Export { subject, out, .. } => subject.save("export", &[], out).await,
        }
    }
}

impl Period {
    fn parameters(&self) -> [(&str, Option<&str>); 2] {
        [("from", self.from.as_deref()), ("to", self.to.as_deref())]
    }
}

impl Subject {
    /// The path under the world's, and the query.
    fn address<'a>(
        &'a self,
        route: &'a str,
        parameters: &Parameters<'a>,
    ) -> ([&'a str; 3], Vec<(&'a str, &'a str)>) {
        let (player, id) = segment(&self.player);
        let given = (parameters.iter()).filter_map(|(name, value)| Some((*name, (*value)?)));
        (["players", player, route], given.chain(id).collect())
    }

    async fn get<T: DeserializeOwned>(
        &self,
        gateway: &Gateway,
        route: &str,
        parameters: &Parameters<'_>,
    ) -> Result<T> {
        let (path, query) = self.address(route, parameters);
        Ok(gateway.support_get(&self.world, &path, &query).await?)
    }

    async fn save(
        &self,
        route: &str,
        parameters: &Parameters<'_>,
        out: Option<PathBuf>,
    ) -> Result<()> {
        let (path, query) = self.address(route, parameters);
        let download = self
            .connection
            .gateway()?
            .download(&self.world, &path, &query)
            .await?;
        match out.filter(|path| path.as_os_str() != "-") {
            Some(path) => {
                atomic_file::replace(&path, async |file| copy(download, file).await).await
            }
            None => copy(download, &mut io::stdout()).await,
        }
    }
}

async fn copy(mut download: Download, out: &mut impl Write) -> Result<()> {
    while let Some(bytes) = download.next().await? {
        out.write_all(&bytes)?;
    }
    Ok(out.flush()?)
}

fn print_entries(entries: &[Entry], json: bool) -> io::Result<()> {
    if json {
        return entries.iter().try_for_each(output::json);
    }
    let rows = entries.iter().map(|entry| {
        let mark = if entry.reversed { " (reversed)" } else { "" };
        let others = (entry.counterparties.iter()).map(|other| other.owner.as_str());
        let ordered_for = (entry.staff.as_ref()).and_then(|staff| staff.reason.as_deref());
        let about = (entry.message.as_deref().or(ordered_for))
            .or(entry.data["action"].as_str())
            .or(entry.sent["reason"].as_str());
        [
            entry.at.to_string(),
            entry.event.to_string(),
            entry.kind.to_string(),
            format!("{}{mark}", entry.r#type),
            Vec::from_iter(entry.moves.iter().map(change)).join(", "),
            Vec::from_iter(others).join(", "),
            entry.key.as_deref().unwrap_or_default().into(),
            about.unwrap_or_default().into(),
        ]
    });
    output::table(
        [
            "at", "event", "kind", "type", "change", "with", "key", "about",
        ],
        rows,
    )
}

fn change(moved: &Move) -> String {
    let asset = moved.item.as_ref().or(moved.currency.as_ref());
    let asset = asset.map_or("", Id::as_str);
    match moved.change {
        Amount::ZERO if moved.to.kind == AccountKind::Escrow => {
            format!("{} {asset} into escrow", moved.amount)
        }
        Amount::ZERO => format!("{} {asset} to {}", moved.amount, moved.to.owner),
        gain if gain > Amount::ZERO => format!("+{gain} {asset}"),
        loss => format!("{loss} {asset}"),
    }
}

fn print_balances(reply: &Balances) -> io::Result<()> {
    let rows = reply.balances.iter().map(|held| {
        let amounts = [held.balance, held.escrow, held.debt].map(|amount| amount.to_string());
        [held.currency.to_string()].into_iter().chain(amounts)
    });
    output::table(["currency", "wallet", "escrow", "debt"], rows)?;
    for held in (reply.balances.iter()).filter(|held| held.late != Amount::ZERO) {
        output::note(format_args!(
            "changes of {} {} are dated by then, but arrived late and are not counted yet",
            held.late, held.currency
        ));
    }
    if let Some(wallet) = &reply.shared_wallet {
        output::note(format_args!(
            "this world's players spend from the shared wallet `{wallet}`"
        ));
    }
    Ok(())
}
