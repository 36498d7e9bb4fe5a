//! What the stack's processes use. These figures come from Linux's `/proc`, and are null elsewhere.

use std::{fs, time::Duration};

use anyhow::{Context, Result};
use nix::unistd::Pid;
use serde::Serialize;
use tokio::time::{Instant, sleep};

use crate::harness::Harness;

pub(crate) const POSTGRES: &str = "postgres";
pub(crate) const SERVERS: [&str; 2] = ["nats", POSTGRES];
/// Services write snapshots when traffic stops, and those must not count as idle work.
const SETTLE_TIME: Duration = Duration::from_secs(8);

#[derive(Serialize)]
pub(crate) struct IdleUsage {
    /// 1 is a whole core.
    pub tollgate_core_share: Option<f64>,
    pub nats_core_share: Option<f64>,
    /// Postgres may still be vacuuming, or writing out what came before.
    pub postgres_core_share: Option<f64>,
    pub inputs_stored: u64,
}

pub(crate) fn pid_of(harness: &Harness, child: &str) -> Result<Pid> {
    let text = fs::read_to_string(harness.file("pids").join(child))
        .with_context(|| format!("{child} is not running"))?;
    Ok(Pid::from_raw(text.trim().parse()?))
}

/// The resident memory of Tollgate's services, without NATS and Postgres.
pub(crate) fn memory_mb(harness: &Harness) -> Option<u64> {
    let resident = |pid| proc_bytes(pid, "status", "VmRSS");
    let bytes: Option<u64> = service_pids(harness).into_iter().map(resident).sum();
    Some(bytes? / 1_000_000)
}

/// A size from one of a process's files in `/proc`, which give them in KiB.
pub(crate) fn proc_bytes(pid: Pid, file: &str, field: &str) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    let size = text
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    Some(size.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

pub(crate) async fn idle(harness: &Harness<'_>, time: Duration) -> Result<IdleUsage> {
    sleep(SETTLE_TIME.min(time)).await;
    let groups = [
        Some(service_pids(harness)),
        pid_of(harness, "nats").ok().map(|pid| vec![pid]),
        pid_of(harness, POSTGRES).ok().and_then(process_tree),
    ];
    let used = || {
        groups.each_ref().map(|group| {
            Some(
                group
                    .as_ref()?
                    .iter()
                    .filter_map(|pid| cpu_seconds(*pid))
                    .sum::<f64>(),
            )
        })
    };
    let tip = harness.stored_inputs().await?;
    let before = used();
    let started = Instant::now();
    sleep(time).await;
    let after = used();
    let seconds = started.elapsed().as_secs_f64();
    let share = |group: usize| {
        Some((after[group]? - before[group]?).max(0.0) / seconds)
            .filter(|_| before[group] > Some(0.0))
    };
    Ok(IdleUsage {
        tollgate_core_share: share(0),
        nats_core_share: share(1),
        postgres_core_share: share(2),
        inputs_stored: harness.stored_inputs().await? - tip,
    })
}

/// The name and process of each service and server that is running.
pub(crate) fn children(harness: &Harness) -> impl Iterator<Item = (String, Pid)> {
    let entries = fs::read_dir(harness.file("pids")).into_iter().flatten();
    entries.filter_map(|entry| {
        let name = entry.ok()?.file_name().into_string().ok()?;
        let pid = pid_of(harness, &name).ok()?;
        Some((name, pid))
    })
}

fn service_pids(harness: &Harness) -> Vec<Pid> {
    children(harness)
        .filter(|(name, _)| !SERVERS.contains(&name.as_str()))
        .map(|(_, pid)| pid)
        .collect()
}

pub(crate) fn process_tree(parent: Pid) -> Option<Vec<Pid>> {
    let children = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).ok()?;
    Some(
        children
            .split_whitespace()
            .filter_map(|pid| pid.parse().ok().map(Pid::from_raw))
            .chain([parent])
            .collect(),
    )
}

/// The CPU time of a process's live threads. It is read from `schedstat`, which is finer than clock
/// ticks.
fn cpu_seconds(pid: Pid) -> Option<f64> {
    let of_thread = |thread: fs::DirEntry| {
        fs::read_to_string(thread.path().join("schedstat"))
            .ok()?
            .split_whitespace()
            .next()?
            .parse::<f64>()
            .ok()
    };
    Some(
        fs::read_dir(format!("/proc/{pid}/task"))
            .ok()?
            .flatten()
            .filter_map(of_thread)
            .sum::<f64>()
            / 1e9,
    )
}
