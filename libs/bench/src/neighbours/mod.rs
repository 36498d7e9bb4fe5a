//! Whether one world can hurt another. Each load runs beside a quiet world, whose payouts are timed.

mod loads;
mod memory;
mod quiet;
mod report;
mod scene;
mod world;

pub use loads::Load;
pub use report::Neighbours;

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;
use tollgate_stack::Stack;

use self::{report::Outcome, scene::Scene};
use crate::{harness::Harness, report::Machine};

/// For one load with its stack's start, its preparation and its checks.
const TIMEOUT: Duration = Duration::from_secs(600);
const MIN_SCALED_TIME: Duration = Duration::from_millis(200);

/// A share of each load's full size.
#[derive(Clone, Copy)]
struct Size {
    percent: u32,
}

impl Size {
    fn of(self, full: u32) -> u32 {
        (full * self.percent).div_ceil(100)
    }

    fn seconds(self, full: u64) -> Duration {
        (Duration::from_secs(full) * self.percent / 100).max(MIN_SCALED_TIME)
    }
}

impl Neighbours {
    /// Starts `stack`, runs `load` on it, and records how that went, even if it failed.
    ///
    /// `stack` must be new, so that no other load shows in its memory, and have [`Load::partitions`].
    pub async fn measure(&mut self, stack: &mut Stack, load: Load) {
        tracing::info!("measuring: {load}, beside a quiet world");
        let mut outcome = Outcome::new(load);
        let ran = timeout(TIMEOUT, self.run(stack, &mut outcome)).await;
        let ran = ran.with_context(|| format!("it did not end in {} s", TIMEOUT.as_secs()));
        outcome.conclude(ran.flatten());
        tracing::info!("{load}: {}", outcome.verdict());
        self.loads.push(outcome);
    }

    async fn run(&mut self, stack: &mut Stack, outcome: &mut Outcome) -> Result<()> {
        let settings = stack.start().await?;
        let harness = Harness::new(stack, &settings).await?;
        self.machine = Some(Machine::of(stack, &harness).await?);
        let load = outcome.load;
        let size = Size {
            percent: self.percent,
        };
        load.run(&mut Scene::new(&harness, size, outcome).await?)
            .await
    }
}
