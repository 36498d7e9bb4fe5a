//! Measures paid actions a second, from publish to visible in SQL, beside a transaction for each
//! payout.
//!
//! Both run on the same Postgres in the same run, so their ratio holds across machines better than
//! either.

mod baseline;
mod catalogue;
mod harness;
mod import;
mod market;
mod neighbours;
mod night;
mod paced;
mod pages;
mod processes;
mod reading;
mod recovery;
mod report;
mod ring;
mod rng;
mod sims;
mod streams;
mod throughput;
mod verify;
mod workload;
mod worlds;

pub use neighbours::{Load, Neighbours};
pub use report::Report;

use std::time::Duration;

use anyhow::Result;
use tollgate_events::codes;
use tollgate_stack::{Settings, Stack};

use crate::{
    harness::Harness,
    report::{Machine, OptionalResults},
    workload::{WORLD, Workload},
};

codes! {
    /// What can be measured beside the usual figures.
    pub enum Part {
        Recovery = "recovery",
        Latency = "latency",
        Overload = "overload",
        Import = "import",
        Worlds = "worlds",
        Streams = "streams",
        Catalogue = "catalogue",
        Market = "market",
        Idle = "idle",
        Sims = "sims",
        /// [`run`] leaves it to [`Neighbours`], since each of its loads needs a new stack.
        Neighbours = "neighbours",
    }
}

#[derive(Clone)]
pub struct Options {
    pub players: u32,
    pub actions: u64,
    pub night_players: u32,
    pub imported_players: u32,
    /// How many orders rest in the larger order book.
    pub book_orders: u32,
    /// How long the baseline runs at each of its client counts.
    pub baseline_time: Duration,
    /// How long each part that runs on a schedule takes.
    pub paced_time: Duration,
    pub parts: Vec<Part>,
}

/// `stack` must be running, and new.
pub async fn run(stack: &Stack, settings: &Settings, options: Options) -> Result<Report> {
    let harness = Harness::new(stack, settings).await?;
    let wants = |part: Part| {
        let is_wanted = options.parts.contains(&part);
        if is_wanted {
            tracing::info!("measuring: {part}");
        }
        is_wanted
    };
    let mut workload = Workload::new(vec![WORLD], options.players);
    let mut optional = OptionalResults::default();

    tracing::info!(
        "writing {} actions for {} players, and what they should pay",
        options.actions,
        options.players
    );
    harness
        .publish(&workload.write_setup(harness.file("setup"))?)
        .await?;
    // The recovery part also restarts the services after the first tenth of the actions.
    let first_actions = if options.parts.contains(&Part::Recovery) {
        options.actions / 10
    } else {
        0
    };
    let first = workload.write(harness.file("first"), first_actions)?;
    let rest = workload.write(harness.file("rest"), options.actions - first_actions)?;
    let pipeline = workload.pipeline_speed();

    tracing::info!("baselines: one transaction a payout, and batches");
    let baselines = baseline::measure(&settings.database_url, &options).await?;

    tracing::info!("Tollgate: publishing, until the last receipt shows in SQL");
    let mut meter = throughput::ThroughputMeter::start(&harness, options.actions).await?;
    if first_actions > 0 {
        meter.publish(&first).await?;
        optional
            .recovery
            .push(recovery::measure(&harness, first_actions).await?);
    }
    meter.publish(&rest).await?;
    if wants(Part::Recovery) {
        optional
            .recovery
            .push(recovery::measure(&harness, options.actions).await?);
    }
    let throughput = meter.finish(&workload).await?;

    harness.vacuum().await?;
    tracing::info!("auditing, querying, and the console's pages");
    let reading = reading::measure(&harness).await?;
    let pages = pages::measure(settings, &harness.gateway, &harness.database).await?;
    let copy_per_second = baseline::copy_ceiling(&harness.database).await?;

    if wants(Part::Latency) {
        optional.latency = Some(paced::latency(&harness, &mut workload, options.paced_time).await?);
    }
    if wants(Part::Overload) {
        optional.overload = Some(
            paced::overload(
                &harness,
                &mut workload,
                throughput.paid_per_second,
                options.paced_time,
            )
            .await?,
        );
    }
    if wants(Part::Import) {
        optional.import = Some(import::measure(&harness, &mut workload, &options).await?);
    }
    drop(workload);
    if wants(Part::Worlds) {
        optional.worlds = Some(worlds::measure(&harness, &options).await?);
    }
    if wants(Part::Streams) {
        optional.streams = Some(streams::measure(&harness, &options).await?);
    }
    if wants(Part::Catalogue) {
        optional.catalogue = Some(catalogue::measure(&options)?);
    }
    if wants(Part::Market) {
        optional.market = Some(market::measure(&harness, &options).await?);
    }

    tracing::info!("a night for {} players", options.night_players);
    let night_seconds = night::measure(&harness, options.night_players).await?;
    if wants(Part::Idle) {
        optional.idle = Some(processes::idle(&harness, options.paced_time).await?);
    }
    if wants(Part::Sims) {
        optional.sims =
            Some(sims::measure(settings, options.players * 3 / 10, options.paced_time).await?);
    }

    Ok(Report {
        players: options.players,
        actions: options.actions,
        ratio: throughput.paid_per_second / baselines.baseline_per_second,
        night_players: options.night_players,
        throughput,
        baselines,
        copy_per_second,
        pipeline,
        reading,
        pages,
        night_seconds,
        optional,
        machine: Machine::of(stack, &harness).await?,
    })
}
