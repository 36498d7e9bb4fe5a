use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tollgate_client::Published;
use tollgate_engine::import::Vocabulary;
use tollgate_events::{Id, diagnose::printable};
use tollgate_import::{Options, Players, Row, Totals};
use tollgate_protocol::{
    answer::{RejectReason, Status},
    split::Piece,
};

use crate::{connection::Connection, exit::DataError, input_file::EventFile, output};

/// Move players in from another system or an earlier season. Nobody is imported twice
///
/// The columns are player, name, balance, slots_bought, professions, xp.PROFESSION,
/// mastery.PROFESSION, skill.SKILL and balance.CURRENCY.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate import players.csv --world main --dry-run
  tollgate export state --world spring | tollgate import - --world summer --ignore \
    balance,balances")]
#[command(mut_arg("file", |file| {
    file.help("CSV or JSON Lines, gzipped or not; `-` is standard input")
}))]
pub(crate) struct Import {
    #[command(flatten)]
    file: EventFile,
    #[arg(long)]
    world: Id,
    /// Columns or fields to pass over, such as `balance`, `xp` or `skills.mining`
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ignore: Vec<String>,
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
}

impl Import {
    pub(crate) async fn run(self) -> Result<()> {
        let bar = match self.file.bytes() {
            Some(bytes) => ProgressBar::new(bytes)
                .with_style(ProgressStyle::with_template("{bar:40} {percent}% {msg}")?),
            None => ProgressBar::new_spinner(),
        };
        let source = bar.wrap_read(self.file.open()?);
        let current = super::rules::current(&self.connection, &self.world).await?;
        let world = self.world.clone();
        let at = current.now();
        let vocabulary = Vocabulary::of(&current.book())?;
        let options = Options {
            world,
            at,
            vocabulary,
            decimal: self.file.decimal,
            ignored: self.ignore.clone(),
        };
        let players = Players::new(self.file.text(source)?, options)
            .with_context(|| self.file.cannot_read())?;
        let players = Arc::new(Mutex::new(players.map_err(DataError)?));

        let mut report = Report::default();
        let mut events = good_rows(players.clone(), bar.clone());
        if self.dry_run {
            events
                .try_for_each(|event| event.map(drop))
                .with_context(|| self.file.cannot_read())?;
        } else {
            self.publish(events, &bar, &mut report).await?;
        }
        bar.finish_and_clear();
        report.totals = players
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .totals
            .clone();
        // An empty input is an error, since the command that feeds a pipe may have failed.
        ensure!(
            report.totals.rows > 0,
            DataError("the file has no players".into())
        );
        let printed = if self.json {
            output::json(&report)
        } else {
            output::line(self.describe(&report))
        };
        ensure!(
            report.totals.bad + report.rejected == 0,
            DataError::default()
        );
        Ok(printed?)
    }

    async fn publish(
        &self,
        events: impl Iterator<Item = io::Result<Piece>> + Send + 'static,
        bar: &ProgressBar,
        report: &mut Report,
    ) -> Result<()> {
        let gateway = self.connection.gateway()?;
        let mut published = Published::default();
        let sending =
            gateway.publish_pieces(events, &mut published, |answer| match answer.status {
                Status::Accepted => report.imported += 1,
                Status::Rejected
                    if answer.reason.as_deref() != Some(RejectReason::AlreadyImported.as_str()) =>
                {
                    report.rejected += 1;
                    bar.suspend(|| output::rejection(answer));
                }
                _ => report.already_imported += 1,
            });
        sending
            .await
            .context("the import stopped, and it is safe to run it again")?;
        bar.set_message("stored; waiting for SQL");
        Ok(gateway.wait_for_sql(&published.positions()).await?)
    }

    fn describe(
        &self,
        Report {
            totals,
            imported,
            already_imported,
            rejected,
        }: &Report,
    ) -> String {
        let Totals {
            rows,
            bad,
            balances,
            rounded,
        } = totals;
        let held: String = balances
            .iter()
            .map(|(currency, sum)| format!("\n{sum} {currency} in the good rows"))
            .collect();
        let done = match self.dry_run {
            true => "nothing was sent".into(),
            false => format!(
                "{imported} imported, {already_imported} had been already, {rejected} rejected"
            ),
        };
        format!(
            "{rows} rows: {} good, {bad} bad{held}\n{rounded} amounts rounded to six \
             decimals\n{done}",
            rows - bad
        )
    }
}

/// The events of the good rows. Each bad row is reported on standard error as it is read.
fn good_rows(
    players: Arc<Mutex<Players>>,
    bar: ProgressBar,
) -> impl Iterator<Item = io::Result<Piece>> + Send {
    let rows = std::iter::from_fn(move || {
        players
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .next()
    });
    rows.filter_map(move |row| match row {
        Ok(Row {
            line,
            event: Ok(event),
        }) => Some(Ok(Piece {
            line,
            text: Ok(event.into()),
        })),
        Ok(Row {
            line,
            event: Err(why),
        }) => {
            bar.suspend(|| output::note(format_args!("line {line}: {}", printable(&why))));
            None
        }
        Err(error) => Some(Err(error)),
    })
}
