//! Each process's resident memory, from Linux's `/proc`. Elsewhere there are no figures.

use std::{collections::BTreeMap, fs, time::Duration};

use anyhow::{Error, Result, ensure};
use nix::unistd::Pid;
use serde::Serialize;
use tokio::time::sleep;

use crate::{
    harness::Harness,
    processes::{POSTGRES, SERVERS, children, pid_of, proc_bytes, process_tree},
};

const MB: u64 = 1_000_000;
/// A load is stopped when one of Tollgate's processes passes this, before it takes the machine.
const MAX_BYTES: u64 = 1500 * MB;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(250);

/// In bytes, for each of Tollgate's processes.
pub(super) type Resident = BTreeMap<String, u64>;

#[derive(Default, Serialize)]
pub(super) struct Memory {
    pub tollgate: BTreeMap<String, Usage>,
    /// NATS and Postgres, which have no aim.
    pub servers: BTreeMap<String, Usage>,
}

#[derive(Serialize)]
pub(super) struct Usage {
    /// What the load's preparation added, which is taken for the world's own state.
    pub state_mb: u64,
    pub before_mb: u64,
    pub peak_mb: u64,
}

/// Watches the stack's processes from its start on.
pub(super) struct Meter<'a> {
    harness: &'a Harness<'a>,
    processes: Vec<(String, Pid, Usage)>,
}

pub(super) fn resident(harness: &Harness) -> Resident {
    children(harness)
        .filter(|(name, _)| !is_server(name))
        .filter_map(|(name, pid)| Some((name, proc_bytes(pid, "status", "VmRSS")?)))
        .collect()
}

impl<'a> Meter<'a> {
    /// `empty` is what the processes held before the load was prepared.
    pub(super) fn start(harness: &'a Harness<'a>, empty: &Resident) -> Self {
        let processes = children(harness).filter_map(|(name, pid)| {
            // This sets the kernel's own record of the peak back to what the process holds now.
            fs::write(format!("/proc/{pid}/clear_refs"), "5").ok()?;
            let before = peak(&name, pid)?;
            let state = empty.get(&name).map(|empty| before.saturating_sub(*empty));
            let usage = Usage {
                state_mb: state.unwrap_or(0) / MB,
                before_mb: before / MB,
                peak_mb: before / MB,
            };
            Some((name, pid, usage))
        });
        Self {
            harness,
            processes: processes.collect(),
        }
    }

    /// Returns only when [`Self::sample`] fails.
    pub(super) async fn watch(&mut self) -> Error {
        loop {
            sleep(SAMPLE_INTERVAL).await;
            if let Err(fault) = self.sample() {
                return fault;
            }
        }
    }

    /// Fails if a process has ended, or holds far too much.
    pub(super) fn sample(&mut self) -> Result<()> {
        for (name, pid, usage) in &mut self.processes {
            usage.peak_mb = usage.peak_mb.max(peak(name, *pid).unwrap_or(0) / MB);
        }
        for (name, pid, usage) in &self.processes {
            let is_running = pid_of(self.harness, name).ok() == Some(*pid);
            ensure!(is_running, "{name} ended during the load");
            ensure!(
                is_server(name) || usage.peak_mb <= MAX_BYTES / MB,
                "{name} passed {} MB, and the load was stopped",
                MAX_BYTES / MB
            );
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Memory {
        let (servers, tollgate) = self
            .processes
            .into_iter()
            .map(|(name, _, usage)| (name, usage))
            .partition(|(name, _)| is_server(name));
        Memory { tollgate, servers }
    }
}

fn is_server(name: &str) -> bool {
    SERVERS.contains(&name)
}

/// Postgres's processes share their buffers, so its figure is the sum of their shares at this moment.
fn peak(name: &str, pid: Pid) -> Option<u64> {
    if name != POSTGRES {
        return proc_bytes(pid, "status", "VmHWM");
    }
    let share = |pid| proc_bytes(pid, "smaps_rollup", "Pss");
    Some(process_tree(pid)?.into_iter().filter_map(share).sum())
}
