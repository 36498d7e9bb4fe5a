use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use tollgate_client::Gateway;
use tollgate_engine::book::{Book, Overlay, OverlayFile, TEMPLATES};
use tollgate_events::{Amount, Id, Timestamp};
use tollgate_log::{Broker, Partition};
use tollgate_sims::{DAY_S, Plan, PlayError, Report, Simulation, play::Playthrough, serve};

use crate::{connection::Connection, exit::DataError, output, signals};

pub(super) const MAX_PLAYERS: i64 = 100_000;
const MAX_LINEUPS: i64 = 1000;
pub(super) const MAX_DAYS: i64 = 3660;

/// Play a seeded population against the gateway, or write its events to a file
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tollgate sims --players 60 --days 2 --seed 7 --out - | tollgate \
        eval - --state"
)]
pub(crate) struct Sims {
    /// How many sims there are
    #[arg(
        long,
        value_name = "N",
        default_value_t = 60,
        value_parser = clap::value_parser!(u32).range(1..=MAX_PLAYERS),
    )]
    players: u32,
    /// Add this many line-ups, each of about 35 more sims: cheats whom the dampers miss, and honest players like them
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        value_parser = clap::value_parser!(u32).range(0..=MAX_LINEUPS),
    )]
    lineups: u32,
    /// How long they play, by the world's clock
    #[arg(
        long,
        value_name = "D",
        default_value_t = 2,
        value_parser = clap::value_parser!(u32).range(1..=MAX_DAYS),
    )]
    days: u32,
    /// Any text or number. The same one gives the same events
    #[arg(
        long,
        value_name = "S",
        default_value = "1",
        allow_negative_numbers = true
    )]
    seed: Id,
    /// The world to create. One that the same sims have made is played on from where it stands
    #[arg(long, default_value = "sims")]
    world: Id,
    /// When the world begins: RFC 3339, Unix seconds, or `now`
    #[arg(long, value_name = "TIME", default_value_t = Plan::DEFAULT_START, value_parser = start)]
    start: Timestamp,
    /// Play this template's game, and not the default rule book
    #[arg(long, value_name = "NAME", value_parser = TEMPLATES.map(|(name, _)| name))]
    template: Option<String>,
    /// A TOML overlay on the default rule book, or on the template
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Write the events here and use no server; `-` is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Play a second a second, until the days are over or Ctrl-C
    #[arg(long, conflicts_with = "out")]
    real_time: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

fn start(text: &str) -> Result<Timestamp, String> {
    const YEAR_9000_S: i64 = 221_845_392_000;
    let start = if text == "now" {
        tollgate_host::real_time()
    } else {
        text.parse()?
    };
    let start_s = start.seconds_since(Timestamp::default()).floor();
    let whole = (0..YEAR_9000_S)
        .contains(&start_s)
        .then(|| Timestamp::default().plus_s(start_s));
    whole.ok_or_else(|| "it must be in the years 1970 to 8999".into())
}

impl Sims {
    pub(crate) async fn run(self) -> Result<()> {
        let plan = Plan {
            world: self.world.clone(),
            seed: self.seed.clone(),
            players: self.players,
            lineups: self.lineups,
            start: self.start,
            rules: self.overlay()?,
            rule_change: None,
        };
        let until = plan.start.plus_s(i64::from(self.days) * DAY_S);
        if let Some(file) = &self.out {
            let (events, report) = write(&plan, until, file)?;
            return if file == Path::new("-") {
                Ok(())
            } else {
                self.print(events, &report)
            };
        }
        let mut playthrough = Playthrough::open(self.connection.gateway()?, &plan)
            .await
            .map_err(|error| with_advice(error, "--world"))?;
        if self.real_time {
            let stop_requested = signals::stop_requested()?;
            output::note(format_args!(
                "{} sims are playing in real time. Ctrl-C stops them.",
                plan.players
            ));
            tokio::select! {
                played = playthrough.real_time(Some(until)) => played?,
                () = stop_requested => {}
            }
        } else {
            fast_forward(&mut playthrough, plan.start, until).await?;
        }
        self.print(playthrough.accepted(), playthrough.report())
    }

    /// A world is created with one overlay, so a template and a file on it become the whole book that they make.
    fn overlay(&self) -> Result<Option<Overlay>> {
        let default = Book::default();
        let template = self.template.as_deref().map(template).transpose()?;
        Ok(match (template, &self.rules) {
            (template, None) => template.map(|template| template.overlay().clone()),
            (None, Some(file)) => Some(super::rules::lay(file, &default)?.0.overlay().clone()),
            (Some(template), Some(file)) => {
                let (_, book) = super::rules::lay(file, &template.lay_on(&default)?)?;
                Some(book.replacing(&default))
            }
        })
    }

    fn print(&self, events: u64, report: &Report) -> Result<()> {
        let Report {
            lines,
            weeks,
            faucets,
            sinks,
            results,
            refusals,
            ..
        } = report;
        if self.json {
            let world = &self.world;
            let weeks = Vec::from_iter(weeks.iter().map(|week| {
                let mut row = json!(week);
                row["coins_an_hour"] = json!(week.coins_an_hour());
                row["sinks_percent"] = json!(week.percent(week.sinks));
                row
            }));
            let report = json!({
                "world": world,
                "events": events,
                "lines": lines,
                "weeks": weeks,
                "faucets": faucets,
                "sinks": sinks,
                "results": results,
                "refusals": refusals,
            });
            return Ok(output::json(&report)?);
        }
        let rows = lines
            .iter()
            .filter(|(_, line)| line.seconds > 0)
            .map(|(name, line)| {
                let counts = [
                    line.sims,
                    line.seconds / 60,
                    line.paid_actions,
                    line.skipped_actions,
                ];
                let rates = [line.hourly(line.coins), line.hourly(line.xp)];
                [name.to_string()]
                    .into_iter()
                    .chain(counts.map(|count| count.to_string()))
                    .chain(rates.map(|rate| rate.to_string()))
            });
        output::table(
            [
                "who",
                "sims",
                "minutes",
                "paid",
                "skipped",
                "coins/hour",
                "XP/hour",
            ],
            rows,
        )?;
        for (heading, accounts) in [("faucet", faucets), ("sink", sinks)] {
            let total = ("all".to_owned(), accounts.values().copied().sum::<Amount>());
            let row = |(name, coins): (String, Amount)| {
                [
                    name,
                    (coins.millionths() / Amount::whole(1).millionths()).to_string(),
                ]
            };
            output::line("")?;
            output::table(
                [heading, "coins"],
                accounts.clone().into_iter().chain([total]).map(row),
            )?;
        }
        output::line("")?;
        print_weeks(report)?;
        let refused: u64 = refusals.values().sum();
        Ok(output::line(format_args!(
            "\n{events} new events; {refused} requests were refused"
        ))?)
    }
}

fn print_weeks(report: &Report) -> Result<()> {
    let rows = (1..).zip(&report.weeks).map(|(number, week): (u32, _)| {
        [
            number.to_string(),
            week.coins_an_hour().to_string(),
            format!("{}%", week.percent(week.sinks)),
            format!("{}%", week.percent(week.sinks - week.spent)),
            week.slots_bought.to_string(),
            week.trades.to_string(),
            week.towns_standing.to_string(),
            week.towns_fallen.to_string(),
        ]
    });
    let headings = [
        "week",
        "coins/hour",
        "sinks/faucets",
        "book's sinks",
        "slots so far",
        "trades",
        "towns",
        "fell",
    ];
    Ok(output::table(headings, rows)?)
}

pub(super) fn template(name: &str) -> Result<OverlayFile> {
    let found = TEMPLATES.iter().find(|(known, _)| *known == name);
    let (_, text) = found.with_context(|| format!("there is no template `{name}`"))?;
    Ok(OverlayFile::parse(&format!("the template `{name}`"), text)?)
}

/// Gives how many events it wrote.
fn write(plan: &Plan, until: Timestamp, file: &Path) -> Result<(u64, Report)> {
    let cannot = || format!("cannot write {}", file.display());
    let mut simulation = Simulation::new(plan)?;
    let mut events = 0;
    let mut out: Box<dyn Write> = if file == Path::new("-") {
        Box::new(io::stdout().lock())
    } else {
        Box::new(File::create(file).with_context(cannot)?)
    };
    let bar = progress_bar(plan.start, until)?;
    while let Some(lines) = simulation.lines(until)? {
        out.write_all(&lines).with_context(cannot)?;
        events += lines.iter().filter(|byte| **byte == b'\n').count() as u64;
        bar.set_position(hours(plan.start, simulation.due()));
    }
    bar.finish_and_clear();
    out.flush().with_context(cannot)?;
    Ok((events, simulation.report().clone()))
}

/// Returns once it all shows in SQL.
pub(super) async fn fast_forward(
    playthrough: &mut Playthrough,
    start: Timestamp,
    until: Timestamp,
) -> Result<()> {
    let bar = progress_bar(start, until)?;
    playthrough
        .fast_forward(until, |reached| bar.set_position(hours(start, reached)))
        .await?;
    bar.set_message("stored; waiting for SQL");
    playthrough.wait_for_sql().await?;
    bar.finish_and_clear();
    Ok(())
}

fn progress_bar(start: Timestamp, until: Timestamp) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40} hour {pos} of {len}, {elapsed} {msg}")?;
    Ok(ProgressBar::new(hours(start, until)).with_style(style))
}

fn hours(start: Timestamp, until: Timestamp) -> u64 {
    (until.seconds_since(start).floor() / 3600).max(0) as u64
}

pub(super) fn with_advice(error: PlayError, flag: &str) -> anyhow::Error {
    match error {
        PlayError::AnotherWorld(_) => DataError(format!("{error}; choose another {flag}")).into(),
        error => error.into(),
    }
}

/// `tollgate serve sims`.
pub(super) async fn serve(
    gateway: Gateway,
    broker: &Broker,
    partitions: &[Partition],
) -> Result<()> {
    serve::serve(broker, &gateway, partitions)
        .await
        .map_err(|error| match error {
            serve::Error::Log(error) => error.into(),
            serve::Error::Gateway(error) => error.into(),
        })
}
