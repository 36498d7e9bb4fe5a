use std::{net::Ipv4Addr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow};
use tollgate_bench::{Options, Part};
use tollgate_stack::Stack;

use crate::{output, signals};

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
    /// Also measure these: all, or any of recovery, latency, overload, import, worlds, idle and
    /// sims
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = part)]
    with: Vec<std::vec::Vec<Part>>,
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
    /// Where to make the temporary folder, and so which disk is measured [default: the system's]
    #[arg(long, value_name = "DIR")]
    under: Option<PathBuf>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub(crate) async fn run(self) -> Result<()> {
        if cfg!(debug_assertions) {
            output::note("this is a debug build, and its figures say little; build with --release");
        }
        let stop_requested = signals::stop_requested()?;
        let under = self.under.unwrap_or_else(std::env::temp_dir);
        let folder = tempfile::Builder::new()
            .prefix("tollgate-bench-")
            .tempdir_in(&under);
        let folder =
            folder.with_context(|| format!("cannot make a folder in {}", under.display()))?;
        let listen = (Ipv4Addr::LOCALHOST, 0).into();
        let mut stack = Stack::prepare(tollgate_stack::Options {
            data: folder.path().into(),
            listen,
            partitions: 1,
        })?;
        let baseline_time = Duration::from_millis(self.baseline_ms.into());
        let options = Options {
            players: self.players,
            actions: self.actions,
            night_players: self.night_players,
            baseline_time,
            imported_players: self.import_players,
            paced_time: Duration::from_millis(self.paced_ms.into()),
            parts: self.with.concat(),
        };
        let measuring = async {
            let settings = stack.start().await?;
            tollgate_bench::run(&stack, &settings, options).await
        };
        let report = tokio::select! {
            report = measuring => report,
            () = stop_requested => Err(anyhow!("stopped before the end")),
        };
        stack.stop().await;
        if self.json {
            output::json(&report?)?;
        } else {
            output::line(report?)?;
        }
        Ok(())
    }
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
