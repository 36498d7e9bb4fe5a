mod compare;
mod refusals;

use std::io;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tollgate_client::Published;
use tollgate_engine::import::{NOTHING_NEW, Vocabulary};
use tollgate_events::{Id, Set, diagnose::printable};
use tollgate_import::{Options, Places, Players, Totals};
use tollgate_protocol::answer::{Answer, RejectReason, Status};

use self::compare::Comparison;
use crate::{arguments, connection::Connection, exit::DataError, input_file::EventFile, output};

/// Move players in from another system or an earlier season. Nobody gets a part twice
///
/// The columns are player, name, balance, slots_bought, professions, xp.PROFESSION,
/// mastery.PROFESSION, skill.SKILL, balance.CURRENCY, item.ITEM, and level.PROFESSION or
/// level.SKILL in place of XP. With a column job, and xp or level, a player has a row for each job.
/// With a column item, and count or instance and properties, they have a row for each item.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate import players.csv --world main --dry-run
  tollgate import plugins/Essentials/userdata --world main
  tollgate import bank.csv --world main --map account=player,funds=balance
  tollgate export state --world spring | tollgate import - --world summer --ignore \
    balance,balances")]
#[command(mut_arg("file", |file| {
    file.help("CSV or JSON Lines, gzipped or not, an .xlsx workbook, EssentialsX's userdata folder or mcMMO's \
        mcmmo.users; `-` is standard input")
}))]
pub(crate) struct Import {
    #[command(flatten)]
    file: EventFile,
    #[arg(long)]
    world: Id,
    /// Columns or fields to pass over, such as `balance`, `xp` or `skills.mining`
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ignore: Vec<String>,
    /// What to read the file's own columns as, such as `uuid=player,mining=level.mining`
    #[arg(long, value_name = "OWN=COLUMN", value_delimiter = ',', value_parser = arguments::pair)]
    map: Vec<(String, String)>,
    /// Only add up the totals and list the bad rows
    #[arg(long)]
    dry_run: bool,
    /// Print the totals as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Default, Serialize)]
struct Report {
    #[serde(flatten)]
    totals: Totals,
    imported: u64,
    already_imported: u64,
    rejected: u64,
    /// The parts that an earlier import gave with another value.
    differing: u64,
    /// The instances whose ids the world had already.
    instances_refused: u64,
    #[serde(flatten)]
    comparison: Comparison,
}

impl Report {
    /// `event_counts` says how many of `outcomes` are each player's.
    fn count(&mut self, outcomes: &[Outcome], event_counts: &[usize]) {
        let mut outcomes = outcomes.iter();
        for count in event_counts {
            match outcomes.by_ref().take(*count).max() {
                Some(Outcome::Imported) => self.imported += 1,
                Some(Outcome::AlreadyImported | Outcome::Differs) => self.already_imported += 1,
                Some(Outcome::Rejected) | None => self.rejected += 1,
            }
        }
    }
}

/// Of one event. A player who has several is counted by the last in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    AlreadyImported,
    Differs,
    Imported,
    Rejected,
}

impl Outcome {
    fn of(answer: &Answer) -> Self {
        match answer.status {
            Status::Accepted => Self::Imported,
            Status::Duplicate => Self::AlreadyImported,
            _ if answer.reason.as_deref() != Some(RejectReason::AlreadyImported.as_str()) => {
                Self::Rejected
            }
            _ if answer.message.as_deref() == Some(NOTHING_NEW) => Self::AlreadyImported,
            _ => Self::Differs,
        }
    }
}

impl Import {
    pub(crate) async fn run(self) -> Result<()> {
        let mut players = self.read().await?;
        // An empty input is an error, since the command that feeds a pipe may have failed.
        ensure!(
            players.totals.rows > 0,
            DataError(match self.file.folder() {
                Some(_) =>
                    "the folder has no player's .yml file; a folder must be EssentialsX's userdata"
                        .into(),
                None => "the file has no players".into(),
            })
        );
        let mut report = Report {
            totals: players.totals.clone(),
            ..Report::default()
        };
        if !self.dry_run {
            self.publish(&mut players, &mut report).await?;
        }
        report.comparison.unslotted += report.totals.unslotted;
        let printed = if self.json {
            output::json(&report)
        } else {
            output::line(self.describe(&report))
        };
        ensure!(
            report.totals.bad
                + report.rejected
                + report.differing
                + report.instances_refused
                + report.comparison.unslotted
                == 0,
            DataError::default()
        );
        Ok(printed?)
    }

    async fn read(&self) -> Result<Players> {
        let bar = match self.file.bytes() {
            Some(bytes) => progress(bytes)?,
            None => ProgressBar::new_spinner(),
        };
        let folder = self
            .file
            .folder()
            .map(Places::in_folder)
            .transpose()
            .map_err(DataError)?;
        let source = folder.is_none().then(|| self.file.open()).transpose()?;
        let places = folder.unwrap_or_default();
        let current = super::rules::current(&self.connection, &self.world).await?;
        let options = Options {
            world: self.world.clone(),
            at: current.now(),
            vocabulary: Vocabulary::of(&current.book())?,
            format: self.file.format(),
            counts_on_earlier_slots: !self.dry_run,
            ignored: self.ignore.clone(),
            mapped: self.map.clone(),
        };
        bar.set_message("reading");
        let report = |line, why: &str| {
            bar.suspend(|| output::note(format_args!("{}: {}", places.name(line), printable(why))))
        };
        let players = match source {
            Some(source) => Players::read(bar.wrap_read(source), options, report),
            None => Players::read_folder(places.clone(), options, report),
        };
        bar.finish_and_clear();
        match players {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                Err(DataError(format!("{error}\nnothing was sent")).into())
            }
            players => players.with_context(|| self.file.cannot_read()),
        }
    }

    async fn publish(&self, players: &mut Players, report: &mut Report) -> Result<()> {
        const STOPPED: &str = "the import stopped, and it is safe to run it again";
        let event_counts = players.event_counts()?;
        let bar = progress(event_counts.iter().sum::<usize>() as u64)?;
        let gateway = self.connection.gateway()?;
        let mut published = Published::default();
        let mut differing_events = Set::default();
        let had_players = compare::has_players(&gateway, &self.world)
            .await
            .context(STOPPED)?;
        let mut outcomes = Vec::new();
        let places = players.places.clone();
        let reject = |answer: &Answer| {
            let place = places.name(answer.line.unwrap_or_default());
            bar.suspend(|| output::rejection_at(&place, answer));
        };
        let sending = gateway.publish_pieces(players.events()?, &mut published, |answer| {
            let outcome = Outcome::of(answer);
            match outcome {
                Outcome::Imported | Outcome::AlreadyImported => {}
                Outcome::Differs => {
                    differing_events.insert(outcomes.len());
                }
                Outcome::Rejected => reject(answer),
            }
            outcomes.push(outcome);
            bar.inc(1);
        });
        sending.await.context(STOPPED)?;
        report.count(&outcomes, &event_counts);
        let mut part_outcomes = Vec::new();
        if !differing_events.is_empty() {
            let parts = players.events_by_part(differing_events.clone())?;
            let sending = gateway.publish_pieces(parts, &mut published, |answer| {
                let outcome = Outcome::of(answer);
                part_outcomes.push(outcome);
                match outcome {
                    Outcome::Imported | Outcome::AlreadyImported => return,
                    Outcome::Differs => report.differing += 1,
                    Outcome::Rejected => report.rejected += 1,
                }
                reject(answer);
            });
            sending.await.context(STOPPED)?;
        }
        bar.set_message("stored; waiting for SQL");
        gateway.wait_for_sql(&published.positions()).await?;
        bar.finish_and_clear();
        if report.totals.instances > 0 {
            let events = players.events()?;
            let listing = refusals::list(&gateway, events, &outcomes, &places);
            report.instances_refused = listing.await.context(STOPPED)?;
            let parts = players.events_by_part(differing_events)?;
            let listing = refusals::list(&gateway, parts, &part_outcomes, &places);
            report.instances_refused += listing.await.context(STOPPED)?;
        }
        if had_players {
            let comparing = compare::with_states(&gateway, &self.world, players, &outcomes);
            report.comparison = comparing
                .await
                .context("the rows are imported, but their players could not be read")?;
        }
        Ok(())
    }

    fn describe(
        &self,
        Report {
            totals,
            imported,
            already_imported,
            rejected,
            differing,
            instances_refused,
            comparison,
        }: &Report,
    ) -> String {
        let Totals {
            rows,
            bad,
            balances,
            items,
            instances,
            item_debts,
            rounded,
            past_top_level,
            remarks,
            ..
        } = totals;
        let sums = balances
            .iter()
            .map(|(currency, sum)| format!("{sum} {currency}"));
        let counts = items.iter().map(|(item, count)| format!("{count} {item}"));
        let held = sums
            .chain(counts)
            .chain(
                item_debts
                    .iter()
                    .map(|(item, count)| format!("{count} {item} owed")),
            )
            .map(|sum| format!("\n{} in the good rows", printable(&sum)));
        let mut held = String::from_iter(held);
        if *instances > 0 {
            held += &format!("\n{instances} of those items are instances with an id");
        }
        let done = match self.dry_run {
            true => "nothing was sent".into(),
            false => format!(
                "{imported} imported, {already_imported} had been already, {rejected} rejected"
            ),
        };
        let kept = [
            (
                *differing,
                "parts keep the other value that they were imported with",
            ),
            (
                *past_top_level,
                "skills are past the book's top level, and get that with the XP of their own",
            ),
            (
                *instances_refused,
                "instances are left out, since the world has their ids",
            ),
            (comparison.unslotted, "professions found no free slot"),
            (comparison.names_kept, "players keep another name"),
            (
                comparison.not_compared,
                "rows were not checked for full slots or another name",
            ),
        ];
        let kept = kept.iter().filter(|(count, _)| *count > 0);
        let kept = String::from_iter(kept.map(|(count, what)| format!("\n{count} {what}")));
        let remarks = String::from_iter(
            remarks
                .iter()
                .map(|remark| format!("\n{}", printable(remark))),
        );
        format!(
            "{rows} rows: {} good, {bad} bad{held}\n{rounded} amounts rounded to six \
             decimals\n{done}{kept}{remarks}",
            rows - bad
        )
    }
}

fn progress(length: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40} {percent}% {msg}")?;
    Ok(ProgressBar::new(length).with_style(style))
}
