use std::{net::Ipv4Addr, path::PathBuf, pin::Pin, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use tollgate_bench::{Load, Neighbours, Options, Part, Report};
use tollgate_log::Partition;
use tollgate_stack::Stack;

use crate::{exit::DataError, output, signals};

/// Measure paid actions a second, from publish to visible in SQL, beside one transaction a payout
///
/// It runs a stack of its own in a temporary folder, and removes it afterwards.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate bench --actions 5000000 --with all --json")]
pub(crate) struct Bench {
    #[arg(
        long,
        value_name = "N",
        default_value_t = 500_000,
        value_parser = clap::value_parser!(u64).range(1..=1_000_000_000),
    )]
    actions: u64,
    #[arg(
        long,
        value_name = "N",
        default_value_t = 10_000,
        value_parser = clap::value_parser!(u32).range(1..=10_000_000),
    )]
    players: u32,
    /// How many players the timed night is for
    #[arg(
        long,
        value_name = "N",
        default_value_t = 100_000,
        value_parser = clap::value_parser!(u32).range(0..=10_000_000),
    )]
    night_players: u32,
    /// How long the baseline runs at each of its client counts
    #[arg(long, value_name = "MS", default_value_t = 3000)]
    baseline_ms: u32,
    /// Also measure these: all, or any of recovery, latency, overload, import, worlds, streams,
    /// catalogue, market, idle, sims and neighbours
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = part)]
    with: Vec<std::vec::Vec<Part>>,
    /// How many orders rest in the larger of the market's two books
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    book_orders: u32,
    /// How many players the timed import is of
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1_000_000,
        value_parser = clap::value_parser!(u32).range(1..=100_000_000),
    )]
    import_players: u32,
    /// How long latency, overload, idle and sims each run
    #[arg(
        long,
        value_name = "MS",
        default_value_t = 15_000,
        value_parser = clap::value_parser!(u32).range(1..),
    )]
    paced_ms: u32,
    /// Measure only neighbours: each load beside a quiet world
    #[arg(long, conflicts_with = "with")]
    neighbours_only: bool,
    /// Which of the neighbours' loads to run [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = load())]
    loads: Vec<Load>,
    /// The share of each load's full size to run
    #[arg(
        long,
        value_name = "PERCENT",
        default_value_t = 100,
        value_parser = clap::value_parser!(u32).range(1..=100),
    )]
    load_percent: u32,
    /// Where to make the temporary folder, and so which disk is measured [default: the system's]
    #[arg(long, value_name = "DIR")]
    under: Option<PathBuf>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    usual: Option<Report>,
    neighbours: Option<Neighbours>,
}

/// Makes stacks in temporary folders, one at a time.
struct Stacks {
    under: PathBuf,
    stop_requested: Pin<Box<dyn Future<Output = ()>>>,
}

impl Bench {
    pub(crate) async fn run(self) -> Result<()> {
        let parts = self.with.concat();
        let wants_neighbours = self.neighbours_only || parts.contains(&Part::Neighbours);
        ensure!(
            wants_neighbours || self.loads.is_empty(),
            "--loads needs --with neighbours, or --neighbours-only"
        );
        if cfg!(debug_assertions) {
            output::note("this is a debug build, and its figures say little; build with --release");
        }
        let mut stacks = Stacks {
            under: self.under.clone().unwrap_or_else(std::env::temp_dir),
            stop_requested: Box::pin(signals::stop_requested()?),
        };
        let mut figures = Figures {
            usual: None,
            neighbours: None,
        };
        if !self.neighbours_only {
            figures.usual = Some(self.measure_usual(&mut stacks, parts).await?);
        }
        if wants_neighbours {
            figures.neighbours = Some(self.measure_neighbours(&mut stacks).await?);
        }

        if self.json {
            output::json(&figures)?;
        } else {
            figures.usual.iter().try_for_each(output::line)?;
            figures.neighbours.iter().try_for_each(output::line)?;
        }
        if figures.neighbours.is_some_and(|ran| ran.has_failure()) {
            return Err(DataError("a load failed its checks, or did not end".into()).into());
        }
        Ok(())
    }

    async fn measure_usual(&self, stacks: &mut Stacks, parts: Vec<Part>) -> Result<Report> {
        let options = Options {
            players: self.players,
            actions: self.actions,
            night_players: self.night_players,
            baseline_time: Duration::from_millis(self.baseline_ms.into()),
            imported_players: self.import_players,
            book_orders: self.book_orders,
            paced_time: Duration::from_millis(self.paced_ms.into()),
            parts,
        };
        let measure = async |stack: &mut Stack| {
            let settings = stack.start().await?;
            tollgate_bench::run(stack, &settings, options).await
        };
        stacks.with_new(1, measure).await?
    }

    async fn measure_neighbours(&self, stacks: &mut Stacks) -> Result<Neighbours> {
        let loads = match self.loads.as_slice() {
            [] => Load::ALL,
            named => named,
        };
        let mut neighbours = Neighbours::new(self.load_percent);
        for &load in loads {
            let measure = async |stack: &mut Stack| neighbours.measure(stack, load).await;
            stacks.with_new(load.partitions(), measure).await?;
        }
        Ok(neighbours)
    }
}

impl Stacks {
    /// `work` starts the stack, which is stopped and removed however that ends.
    async fn with_new<T>(
        &mut self,
        partitions: Partition,
        work: impl AsyncFnOnce(&mut Stack) -> T,
    ) -> Result<T> {
        let folder = tempfile::Builder::new()
            .prefix("tollgate-bench-")
            .tempdir_in(&self.under)
            .with_context(|| format!("cannot make a folder in {}", self.under.display()))?;
        let mut stack = Stack::prepare(tollgate_stack::Options {
            data: folder.path().into(),
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            partitions,
        })?;
        let done = tokio::select! {
            done = work(&mut stack) => Ok(done),
            () = &mut self.stop_requested => Err(anyhow!("stopped before the end")),
        };
        stack.stop().await;
        done
    }
}

fn load() -> impl TypedValueParser<Value = Load> {
    PossibleValuesParser::new(Load::ALL.iter().map(|load| load.as_str()))
        .try_map(|name| serde_json::from_value(name.into()))
}

fn part(name: &str) -> Result<Vec<Part>, String> {
    let named: Vec<_> = Part::ALL
        .iter()
        .copied()
        .filter(|part| ["all", part.as_str()].contains(&name))
        .collect();
    let known = || {
        Part::ALL
            .iter()
            .map(|part| part.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    };
    if named.is_empty() {
        Err(format!("expected all, or any of {}", known()))
    } else {
        Ok(named)
    }
}
