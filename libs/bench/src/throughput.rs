//! Paid actions a second through `tollgate publish FILE --wait`.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::Serialize;

use crate::{harness::Harness, processes, verify::verify_wallets, workload::Workload};

#[derive(Serialize)]
pub(crate) struct Throughput {
    pub paid_actions: u64,
    pub seconds: f64,
    /// From the first byte published until the last receipt and balance show in SQL.
    pub paid_per_second: f64,
    /// The rate for each tenth of the actions, which shows any slowing as history grows.
    pub tenths: Vec<Tenth>,
    /// What the logs, the snapshots and the tables with their indexes grew by.
    pub bytes_per_action: u64,
    /// How many wallets in SQL were found equal to those that the same events give in memory.
    pub wallets_verified: usize,
}

#[derive(Serialize)]
pub(crate) struct Tenth {
    /// Measured at the payout service, which the gateway cannot run far ahead of.
    pub per_second: f64,
    /// The memory of all Tollgate's processes at the end of the tenth.
    pub memory_mb: Option<u64>,
}

pub(crate) struct ThroughputMeter<'a> {
    harness: &'a Harness<'a>,
    actions: u64,
    bytes_before: u64,
    first_position: u64,
    seconds: f64,
    /// The position and the seconds of work at which the last tenth ended.
    last_mark: (u64, f64),
    tenths: Vec<Tenth>,
}

impl<'a> ThroughputMeter<'a> {
    pub(crate) async fn start(harness: &'a Harness<'a>, actions: u64) -> Result<Self> {
        let bytes_before = disk_bytes(harness).await?;
        let first_position = harness.stored_inputs().await?;
        let seconds = 0.0;
        let last_mark = (first_position, 0.0);
        let tenths = Vec::new();
        Ok(Self {
            harness,
            actions,
            bytes_before,
            first_position,
            seconds,
            last_mark,
            tenths,
        })
    }

    pub(crate) async fn publish(&mut self, file: &Path) -> Result<()> {
        let harness = self.harness;
        let seconds = tokio::select! {
            seconds = harness.publish(file) => seconds?,
            () = self.mark_tenths() => 0.0,
        };
        self.seconds += seconds;
        self.last_mark.1 = self.seconds;
        Ok(())
    }

    pub(crate) async fn finish(self, workload: &Workload) -> Result<Throughput> {
        Ok(Throughput {
            paid_actions: workload.paid_actions,
            seconds: self.seconds,
            paid_per_second: workload.paid_actions as f64 / self.seconds,
            tenths: self.tenths,
            bytes_per_action: disk_bytes(self.harness)
                .await?
                .saturating_sub(self.bytes_before)
                / self.actions,
            wallets_verified: verify_wallets(self.harness, workload).await?,
        })
    }

    /// Records each tenth as payout passes its end. It never returns.
    async fn mark_tenths(&mut self) {
        let started = Instant::now();
        loop {
            tokio::time::sleep(Duration::from_millis(100)).await;
            let end = self.first_position + self.actions * (self.tenths.len() as u64 + 1) / 10;
            if let Some(position) = self
                .harness
                .position_of("payout")
                .await
                .filter(|position| *position >= end)
            {
                let now = self.seconds + started.elapsed().as_secs_f64();
                let (from, since) = std::mem::replace(&mut self.last_mark, (position, now));
                let per_second = (position - from) as f64 / (now - since);
                self.tenths.push(Tenth {
                    per_second,
                    memory_mb: processes::memory_mb(self.harness),
                });
            }
        }
    }
}

async fn disk_bytes(harness: &Harness<'_>) -> Result<u64> {
    fn size(path: &Path) -> u64 {
        match path.read_dir() {
            Ok(entries) => entries.flatten().map(|entry| size(&entry.path())).sum(),
            Err(_) => path.metadata().map_or(0, |file| file.len()),
        }
    }
    let tables = harness
        .database
        .client
        .query_one("SELECT pg_database_size(current_database())", &[])
        .await?;
    Ok(size(&harness.file("nats")) + tables.try_get::<_, i64>(0)? as u64)
}
