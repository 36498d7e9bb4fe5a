use std::{net::Ipv4Addr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow};
use tollgate_bench::{Options, Report};
use tollgate_stack::Stack;

use crate::{output, signals};

/// Measure paid actions a second, from publish to visible in SQL, beside one transaction a payout
///
/// It runs a stack of its own in a temporary folder, and removes it afterwards.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate bench --actions 1000000 --json")]
pub(crate) struct Bench {
    #[arg(long, value_name = "N", default_value_t = 500_000, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    actions: u64,
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    players: u32,
    /// How many players the timed night is for
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(0..=10_000_000))]
    night_players: u32,
    /// How long the baseline runs at each of its client counts
    #[arg(long, value_name = "MS", default_value_t = 3000)]
    baseline_ms: u32,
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
        let folder = tempfile::Builder::new().prefix("tollgate-bench-").tempdir_in(&under);
        let folder = folder.with_context(|| format!("cannot make a folder in {}", under.display()))?;
        let listen = (Ipv4Addr::LOCALHOST, 0).into();
        let mut stack =
            Stack::prepare(tollgate_stack::Options { data: folder.path().into(), listen, partitions: 1 })?;
        let baseline_time = Duration::from_millis(self.baseline_ms.into());
        let options = Options {
            players: self.players,
            actions: self.actions,
            night_players: self.night_players,
            baseline_time,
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
        Ok(if self.json { output::json(&report?) } else { output::line(describe(&report?)) }?)
    }
}

fn describe(report: &Report) -> String {
    let Report {
        paid_per_second,
        paid_actions,
        players,
        seconds,
        baseline_per_second,
        baseline_clients,
        ratio,
        ..
    } = report;
    let Report { night_seconds, night_players, reading, .. } = report;
    let (replayed, explain, statement, daily) =
        (reading.replayed_per_second, reading.explain_ms, reading.statement_ms, reading.daily_report_ms);
    let Report { bytes_per_action, wallets_verified, cores, nats_version, postgres_version, .. } = report;
    let sweep: Vec<_> =
        report.baseline_runs.iter().map(|run| format!("{}: {:.0}", run.clients, run.per_second)).collect();
    let pages: Vec<_> = report.pages.iter().map(|time| format!("{} {:.0}", time.page, time.ms)).collect();
    let pages = pages.join(", ");
    let sync =
        if report.nats_syncs_each_commit { "an fsync on each commit" } else { "no fsync on each commit" };
    format!(
        "Tollgate  {paid_per_second:.0} paid actions a second, from publish to visible in SQL\n\
         \x20         {paid_actions} actions by {players} players in {seconds:.1} s; {bytes_per_action} bytes each on disk\n\
         baseline  {baseline_per_second:.0} payouts a second at one transaction each, with {baseline_clients} clients\n\
         \x20         by clients: {}\n\
         ratio     {ratio:.1}x\n\
         audit     {replayed:.0} actions a second, replayed and compared\n\
         queries   explain {explain:.0} ms, a statement {statement:.0} ms, the daily report {daily:.0} ms\n\
         console   in ms: {pages}\n\
         night     {night_seconds:.1} s for {night_players} players, from the clock to SQL\n\
         verified  {wallets_verified} wallets equal those worked out in memory, and all balances sum to zero\n\
         on        {cores} cores, Postgres {postgres_version}, nats-server {nats_version} with {sync}",
        sweep.join(", ")
    )
}
