use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use serde_json::json;
use tollgate_audit::whatif::{self, Shift, Summary, Variant};
use tollgate_engine::book::OverlayFile;
use tollgate_events::{Amount, Id, Timestamp, diagnose::printable, to_json};

use crate::{arguments, connection::Connection, output, progress};

const CAVEAT: &str = "Players' actions are held fixed: this is what the same events would have \
    paid, not how players would have reacted.";

/// Replay a world's history under other rules, and set the results beside the real ones. It writes
/// nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate whatif --world demo --rules rules.toml
  tollgate whatif --world demo --sweep payout.tax.rate=0,0.1,0.2")]
pub(crate) struct Whatif {
    #[arg(long)]
    world: Id,
    /// A TOML overlay, to lay on every book that the world has had
    #[arg(long, value_name = "FILE", required_unless_present = "sweep")]
    rules: Option<PathBuf>,
    /// Try each of several values for one key, on top of --rules
    #[arg(long, value_name = "KEY=A,B,C", value_parser = arguments::pair)]
    sweep: Option<(String, String)>,
    /// Keep the real rules until the first event stamped at or after this time
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Whatif {
    pub(crate) async fn run(self) -> Result<()> {
        let variants = self.variants()?;
        let broker = self.connection.broker().await?;
        let summaries = progress::replaying(|progress| {
            whatif::compare(&broker, &self.world, &variants, self.from, progress)
        })
        .await?;
        if self.json {
            let actual = &summaries[0];
            let variants = &summaries[1..];
            let paid_whatif = variants[0].paid;
            return Ok(output::json(&json!({
                "paid_actual": actual.paid,
                "paid_whatif": paid_whatif,
                "actual": actual,
                "whatif": variants,
                "note": CAVEAT,
            }))?);
        }
        output::table(
            [""].into_iter()
                .chain(summaries.iter().map(|summary| summary.label.as_str())),
            rows(&summaries),
        )?;
        for summary in &summaries[1..] {
            for (heading, shifts) in [
                ("gain most", &summary.winners),
                ("lose most", &summary.losers),
            ]
            .into_iter()
            .filter(|(_, shifts)| !shifts.is_empty())
            {
                let listed: Vec<_> = shifts
                    .iter()
                    .map(|Shift { player, change }| format!("{player} ({change})"))
                    .collect();
                output::line(printable(&format!(
                    "With {}, these {heading}: {}",
                    summary.label,
                    listed.join(", ")
                )))?;
            }
        }
        Ok(output::line(format_args!("\n{CAVEAT}"))?)
    }

    fn variants(&self) -> Result<Vec<Variant>> {
        let file = Vec::from_iter(self.rules.as_deref().map(super::rules::read).transpose()?);
        let Some((key, values)) = &self.sweep else {
            return Ok(vec![Variant {
                label: "what if".into(),
                overlays: file,
            }]);
        };
        let variant = |value: &str| {
            // A word needs no quotes on a command line.
            let parse = |value: &str| OverlayFile::parse("--sweep", &format!("{key} = {value}"));
            let setting = parse(value).or_else(|_| parse(&to_json(&value)))?;
            Ok(Variant {
                label: format!("{key}={value}"),
                overlays: [file.clone(), vec![setting]].concat(),
            })
        };
        values.split(',').map(str::trim).map(variant).collect()
    }
}

/// A row for each figure that any run has, with a column for each run.
fn rows(summaries: &[Summary]) -> Vec<Vec<String>> {
    let figures: Vec<_> = summaries.iter().map(figures).collect();
    let names: BTreeSet<_> = figures
        .iter()
        .flatten()
        .map(|(place, name, _)| (*place, name))
        .collect();
    let row = |(_, name): (usize, &String)| {
        let cells = figures.iter().map(|summary| {
            summary
                .iter()
                .find(|(_, own, _)| own == name)
                .map_or("0".into(), |(.., value)| value.clone())
        });
        [name.clone()].into_iter().chain(cells).collect()
    };
    names.into_iter().map(row).collect()
}

/// Each figure's group number, name and value. The table is ordered by group.
fn figures(summary: &Summary) -> Vec<(usize, String, String)> {
    fn group<'a>(
        heading: &str,
        amounts: impl IntoIterator<Item = (impl std::fmt::Display, &'a Amount)>,
    ) -> Vec<(String, String)> {
        amounts
            .into_iter()
            .map(|(name, amount)| (format!("{heading} {name}"), amount.to_string()))
            .collect()
    }
    let one = |name: &str, value: &dyn ToString| vec![(name.to_owned(), value.to_string())];
    let towns = summary.tally.towns.iter().map(|(town, fate)| {
        (
            format!("town {town}"),
            format!(
                "{} {} nights",
                if fate.fallen {
                    "fell after"
                } else {
                    "stands after"
                },
                fate.nights
            ),
        )
    });
    let bonuses = summary.tally.bonuses.iter().flat_map(|(name, bonus)| {
        let figure = move |(unit, amount): (_, Amount)| {
            (format!("bonus {name} adds ({unit})"), amount.to_string())
        };
        bonus.amounts().map(figure)
    });
    let groups = [
        one("paid", &summary.paid),
        group("supply of", &summary.tally.supply),
        group("debt in", &summary.tally.debt),
        group("faucet", &summary.tally.faucets),
        group("sink", &summary.tally.sinks),
        group("income of", &summary.tally.income),
        bonuses.collect(),
        group("supply of item", &summary.tally.items),
        match summary.tally.trades {
            0 => Vec::new(),
            trades => one("trades", &trades),
        },
        group("traded in", &summary.tally.traded),
        one("Gini", &summary.gini),
        one("purchases that would fail", &summary.tally.failed_purchases),
        one("skill levels reached", &summary.tally.levels),
        one("ranks reached", &summary.tally.ranks),
        towns.collect(),
    ];
    groups
        .into_iter()
        .enumerate()
        .flat_map(|(place, group)| {
            group
                .into_iter()
                .map(move |(name, value)| (place, name, value))
        })
        .collect()
}
