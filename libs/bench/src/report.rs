//! The figures, as JSON and in words.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use tollgate_stack::Stack;

use crate::{
    baseline::Baselines,
    catalogue::CatalogueSpeed,
    harness::Harness,
    import::ImportTimes,
    market::MarketSpeed,
    paced::{Latency, Overload},
    pages::PageTime,
    processes::IdleUsage,
    reading::ReadTimes,
    recovery::Recovery,
    sims::SimsLoad,
    streams::StreamSpeed,
    throughput::Throughput,
    workload::PipelineSpeed,
    worlds::WorldsThroughput,
};

#[derive(Serialize)]
pub struct Report {
    pub(crate) players: u32,
    pub(crate) actions: u64,
    #[serde(flatten)]
    pub(crate) throughput: Throughput,
    #[serde(flatten)]
    pub(crate) baselines: Baselines,
    /// Tollgate's rate over the baseline's best, at one transaction a payout.
    pub(crate) ratio: f64,
    pub(crate) copy_per_second: f64,
    pub(crate) pipeline: PipelineSpeed,
    pub(crate) reading: ReadTimes,
    pub(crate) pages: Vec<PageTime>,
    pub(crate) night_players: u32,
    /// From the clock's advance until the whole night shows in SQL.
    pub(crate) night_seconds: f64,
    #[serde(flatten)]
    pub(crate) optional: OptionalResults,
    #[serde(flatten)]
    pub(crate) machine: Machine,
}

/// Each is there only if it was asked for.
#[derive(Default, Serialize)]
pub(crate) struct OptionalResults {
    pub recovery: Vec<Recovery>,
    pub latency: Option<Latency>,
    pub overload: Option<Overload>,
    pub import: Option<ImportTimes>,
    pub worlds: Option<WorldsThroughput>,
    pub streams: Option<StreamSpeed>,
    pub catalogue: Option<CatalogueSpeed>,
    pub market: Option<MarketSpeed>,
    pub idle: Option<IdleUsage>,
    pub sims: Option<SimsLoad>,
}

#[derive(Serialize)]
pub(crate) struct Machine {
    pub cores: usize,
    pub nats_version: String,
    pub postgres_version: String,
}

impl Machine {
    pub(crate) async fn of(stack: &Stack, harness: &Harness<'_>) -> Result<Self> {
        Ok(Self {
            cores: std::thread::available_parallelism()?.get(),
            nats_version: stack.nats_version().into(),
            postgres_version: harness
                .database
                .client
                .query_one("SHOW server_version", &[])
                .await?
                .try_get(0)?,
        })
    }
}

fn comma_list<T>(items: &[T], each: impl Fn(&T) -> String) -> String {
    items.iter().map(each).collect::<Vec<_>>().join(", ")
}

fn or_unknown(figure: Option<impl fmt::Display>) -> String {
    figure.map_or("?".into(), |figure| format!("{figure:.1}"))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            players,
            ratio,
            copy_per_second,
            pipeline,
            reading,
            night_players,
            night_seconds,
            machine,
            ..
        } = self;
        let Throughput {
            paid_actions,
            seconds,
            paid_per_second,
            tenths,
            bytes_per_action,
            wallets_verified,
        } = &self.throughput;
        let Baselines {
            baseline_per_second,
            baseline_clients,
            baseline_runs,
            batched_per_second,
        } = &self.baselines;
        writeln!(
            f,
            "Tollgate  {paid_per_second:.0} paid actions a second, from publish to visible in SQL",
        )?;
        writeln!(
            f,
            "          {paid_actions} actions by {players} players in {seconds:.1} s; \
             {bytes_per_action} bytes each on disk",
        )?;
        writeln!(
            f,
            "          by tenths: {}",
            comma_list(tenths, |tenth| format!("{:.0}", tenth.per_second)),
        )?;
        writeln!(
            f,
            "          MB in use: {}",
            comma_list(tenths, |tenth| or_unknown(tenth.memory_mb)),
        )?;
        writeln!(
            f,
            "baseline  {baseline_per_second:.0} payouts a second at one transaction each, \
             with {baseline_clients} clients",
        )?;
        writeln!(
            f,
            "          by clients: {}",
            comma_list(baseline_runs, |run| format!(
                "{}: {:.0}",
                run.clients, run.per_second
            )),
        )?;
        writeln!(f, "ratio     {ratio:.1}x")?;
        writeln!(
            f,
            "beside it {batched_per_second:.0} payouts a second in batched SQL; \
             {copy_per_second:.0} receipts by binary COPY",
        )?;
        writeln!(
            f,
            "pipeline  {:.0} actions a second on one core; {:.0} from JSON",
            pipeline.per_second, pipeline.from_json_per_second,
        )?;
        writeln!(
            f,
            "audit     {:.0} actions a second, replayed and compared",
            reading.replayed_per_second,
        )?;
        writeln!(
            f,
            "queries   explain {:.0} ms, a statement {:.0} ms, the daily report {:.0} ms",
            reading.explain_ms, reading.statement_ms, reading.daily_report_ms,
        )?;
        writeln!(
            f,
            "console   in ms: {}",
            comma_list(&self.pages, |time| format!("{} {:.0}", time.page, time.ms)),
        )?;
        writeln!(
            f,
            "night     {night_seconds:.1} s for {night_players} players, from the clock to SQL",
        )?;
        self.optional.fmt(f)?;
        writeln!(
            f,
            "verified  {wallets_verified} wallets equal those worked out in memory, \
             and all balances sum to zero",
        )?;
        machine.fmt(f)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            cores,
            nats_version,
            postgres_version,
        } = self;
        write!(
            f,
            "on        {cores} cores, Postgres {postgres_version}, nats-server {nats_version} \
             with an fsync on each commit"
        )
    }
}

impl fmt::Display for OptionalResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Recovery {
            after_actions,
            services,
        } in &self.recovery
        {
            writeln!(
                f,
                "restart   after {after_actions} actions, in s: {}",
                comma_list(services, |times| format!(
                    "{} {:.2}",
                    times.service, times.restart_s
                )),
            )?;
            writeln!(
                f,
                "takeover  after {after_actions} actions, in s: {}",
                comma_list(services, |times| format!(
                    "{} {:.2}",
                    times.service, times.takeover_s
                )),
            )?;
        }
        if let Some(Latency {
            per_second,
            receipt_ms: receipt,
            sql_ms: sql,
        }) = &self.latency
        {
            writeln!(
                f,
                "latency   at {per_second} a second, p50 and p99: {:.0} and {:.0} ms to the \
                 receipt, {:.0} and {:.0} ms to SQL",
                receipt.p50, receipt.p99, sql.p50, sql.p99,
            )?;
        }
        if let Some(Overload {
            offered_per_second,
            accepted_per_second,
            most_backlog,
            memory_mb,
            actions,
        }) = self.overload
        {
            writeln!(
                f,
                "overload  {offered_per_second:.0} a second offered, {accepted_per_second:.0} \
                 taken; {most_backlog} unpaid at most; {} MB; all {actions} paid once",
                or_unknown(memory_mb),
            )?;
        }
        if let Some(ImportTimes {
            players,
            seconds,
            then_paid_per_second,
            then_memory_mb,
        }) = self.import
        {
            writeln!(
                f,
                "import    {players} players in {seconds:.1} s; then {then_paid_per_second:.0} \
                 paid actions a second in {} MB",
                or_unknown(then_memory_mb),
            )?;
        }
        if let Some(WorldsThroughput {
            worlds,
            actions,
            one_per_second,
            many_per_second,
        }) = self.worlds
        {
            writeln!(
                f,
                "worlds    {many_per_second:.0} a second in {worlds} worlds, \
                 and {one_per_second:.0} in one, over {actions} actions",
            )?;
        }
        if let Some(StreamSpeed {
            paid_per_second_without: without,
            paid_per_second_with: with,
            messages,
            messages_per_second,
        }) = self.streams
        {
            writeln!(
                f,
                "streams   {with:.0} paid a second with a key's stream, {:.2} of the {without:.0} \
                 without; its {messages} messages at {messages_per_second:.0} a second",
                with / without,
            )?;
        }
        if let Some(MarketSpeed {
            orders,
            small,
            large,
        }) = &self.market
        {
            writeln!(
                f,
                "market    {:.0} orders a second matched and stored against a book of {}, {:.0} into SQL, and {:.0} by the rules alone\n          \
                 {:.2}, {:.2} and {:.2} of the speeds against a book of {}; {orders} orders made {} trades",
                large.per_second,
                large.resting[0],
                large.sql_per_second,
                large.rules_per_second,
                large.per_second / small.per_second,
                large.sql_per_second / small.sql_per_second,
                large.rules_per_second / small.rules_per_second,
                small.resting[0],
                large.trades,
            )?;
        }
        if let Some(CatalogueSpeed {
            entries,
            patterns,
            bonuses,
            bonuses_each,
            default_per_second,
            large_per_second,
            ratio,
        }) = self.catalogue
        {
            writeln!(
                f,
                "catalogue {large_per_second:.0} actions a second in the rules alone, with {entries} entries, \
                 {patterns} patterns and {bonuses} bonuses ({bonuses_each:.1} to an action); \
                 {ratio:.2} of the default book's {default_per_second:.0}",
            )?;
        }
        if let Some(IdleUsage {
            tollgate_core_share,
            nats_core_share,
            postgres_core_share,
            inputs_stored,
        }) = self.idle
        {
            let [own, nats, postgres] = [tollgate_core_share, nats_core_share, postgres_core_share]
                .map(|share| or_unknown(share.map(|share| share * 100.0)));
            writeln!(
                f,
                "idle      in % of a core: Tollgate {own}, NATS {nats}, Postgres {postgres}; \
                 {inputs_stored} inputs stored",
            )?;
        }
        if let Some(SimsLoad {
            hunters,
            shops,
            core_share,
            ..
        }) = self.sims
        {
            writeln!(
                f,
                "sims      {hunters} hunters and {shops} shops in real time, on {:.1}% of a core",
                core_share * 100.0,
            )?;
        }
        Ok(())
    }
}
