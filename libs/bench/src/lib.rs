//! Measures paid actions a second, from publish to visible in SQL, beside a transaction for each payout.
//!
//! Both run on the same Postgres in the same run, so their ratio holds across machines better than either.

mod baseline;
mod import;
mod night;
mod paced;
mod pages;
mod processes;
mod reading;
mod recovery;
mod report;
mod rig;
mod sims;
mod throughput;
mod workload;
mod worlds;

pub use report::Report;

use std::time::Duration;

use anyhow::Result;
use tollgate_events::codes;
use tollgate_stack::{Settings, Stack};

use crate::{
    report::{Extras, Machine},
    rig::Rig,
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
        Idle = "idle",
        Sims = "sims",
    }
}

#[derive(Clone)]
pub struct Options {
    pub players: u32,
    pub actions: u64,
    pub night_players: u32,
    pub imported_players: u32,
    /// For each client count of the baseline.
    pub baseline_time: Duration,
    /// For each part that runs on a schedule.
    pub paced_time: Duration,
    pub parts: Vec<Part>,
}

/// `stack` must be running, and new.
pub async fn run(stack: &Stack, settings: &Settings, options: Options) -> Result<Report> {
    let rig = Rig::new(stack, settings).await?;
    let wants = |part: Part| {
        options
            .parts
            .contains(&part)
            .then(|| tracing::info!("measuring: {part}"))
            .is_some()
    };
    let mut workload = Workload::new(vec![WORLD], options.players);
    let mut extras = Extras::default();

    tracing::info!(
        "writing {} actions for {} players, and what they should pay",
        options.actions,
        options.players
    );
    rig.publish(&workload.write_setup(rig.file("setup"))?)
        .await?;
    // With a stop after a tenth, to restart the services there too.
    let first_actions = if options.parts.contains(&Part::Recovery) {
        options.actions / 10
    } else {
        0
    };
    let first = workload.write(rig.file("first"), first_actions)?;
    let rest = workload.write(rig.file("rest"), options.actions - first_actions)?;
    let pipeline = workload.pipeline_speed();

    tracing::info!("baselines: one transaction a payout, and batches");
    let baselines = baseline::measure(&settings.database_url, &options).await?;

    tracing::info!("Tollgate: publishing, until the last receipt shows in SQL");
    let mut meter = throughput::Meter::start(&rig, options.actions).await?;
    if first_actions > 0 {
        meter.publish(&first).await?;
        extras
            .recovery
            .push(recovery::measure(&rig, first_actions).await?);
    }
    meter.publish(&rest).await?;
    if wants(Part::Recovery) {
        extras
            .recovery
            .push(recovery::measure(&rig, options.actions).await?);
    }
    let throughput = meter.finish(&workload).await?;

    rig.vacuum().await?;
    tracing::info!("auditing, querying, and the console's pages");
    let reading = reading::measure(&rig).await?;
    let pages = pages::measure(settings, &rig.gateway, &rig.database).await?;
    let copy_per_second = baseline::copy_ceiling(&rig.database).await?;

    if wants(Part::Latency) {
        extras.latency = Some(paced::latency(&rig, &mut workload, options.paced_time).await?);
    }
    if wants(Part::Overload) {
        extras.overload = Some(
            paced::overload(
                &rig,
                &mut workload,
                throughput.paid_per_second,
                options.paced_time,
            )
            .await?,
        );
    }
    if wants(Part::Import) {
        extras.import = Some(import::measure(&rig, &mut workload, &options).await?);
    }
    drop(workload);
    if wants(Part::Worlds) {
        extras.worlds = Some(worlds::measure(&rig, &options).await?);
    }

    tracing::info!("a night for {} players", options.night_players);
    let night_seconds = night::measure(&rig, options.night_players).await?;
    if wants(Part::Idle) {
        extras.idle = Some(processes::idle(&rig, options.paced_time).await?);
    }
    if wants(Part::Sims) {
        extras.sims =
            Some(sims::measure(settings, options.players * 3 / 10, options.paced_time).await?);
    }

    let machine = Machine {
        cores: std::thread::available_parallelism()?.get(),
        nats_version: stack.nats_version().into(),
        nats_syncs_each_commit: stack.nats_syncs_each_commit(),
        postgres_version: rig
            .database
            .client
            .query_one("SHOW server_version", &[])
            .await?
            .try_get(0)?,
    };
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
        extras,
        machine,
    })
}
