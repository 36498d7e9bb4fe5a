//! Waits until stored events show in SQL.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use tollgate_events::diagnose::printable;
use tollgate_protocol::{
    answer::PartitionPosition,
    status::{HoldUp, PROJECTOR, StackStatus, TOWN_PROJECTOR},
};

use crate::{error::Error, gateway::Gateway};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

impl Gateway {
    /// Returns once all that has been accepted so far, from any sender, shows in SQL.
    pub async fn wait_for_all(&self) -> Result<(), Error> {
        let started = Instant::now();
        let partitions = loop {
            let partitions = self.status().await?.partitions;
            // A gateway that is held up may not know where a log ends. After a halt it will learn no more.
            let unsure = (partitions.iter())
                .filter(|partition| partition.reason != Some(HoldUp::Halted))
                .find_map(|partition| partition.problem.as_ref());
            match unsure {
                None => break partitions,
                Some(_) if started.elapsed() < self.patience => sleep(POLL_INTERVAL).await,
                Some(problem) => return Err(Error::Unavailable(printable(problem).to_string())),
            }
        };
        let tips = partitions.into_iter().map(|status| PartitionPosition {
            partition: status.partition,
            position: status.position,
            town: true,
        });
        self.wait_for_sql(&tips.collect::<Vec<_>>()).await
    }

    /// Returns once the results of the inputs up to `positions` show in SQL. It gives up only when they stall.
    pub async fn wait_for_sql(&self, positions: &[PartitionPosition]) -> Result<(), Error> {
        let mut least_left = u64::MAX;
        let mut moved_at = Instant::now();
        loop {
            let cause = match self.status().await {
                Ok(status) => {
                    let left = positions
                        .iter()
                        .map(|wanted| left_to_project(&status, *wanted))
                        .sum();
                    if left == 0 {
                        return Ok(());
                    }
                    if left < least_left {
                        least_left = left;
                        moved_at = Instant::now();
                    }
                    let awaited = status.partitions.iter().filter(|found| {
                        (positions.iter()).any(|wanted| wanted.partition == found.partition)
                    });
                    // A stall is often the effect of another service's problem.
                    (awaited.flat_map(|partition| partition.problems()))
                        .min_by_key(|(reason, _)| *reason == Some(HoldUp::Stalled))
                        .map_or("the services have stalled", |(_, problem)| problem)
                        .to_owned()
                }
                Err(Error::Unavailable(cause)) => cause,
                Err(error) => return Err(error),
            };
            if moved_at.elapsed() >= self.patience {
                let cause = printable(&cause);
                return Err(Error::Unavailable(format!(
                    "the events are stored, but do not show in SQL yet: {cause}"
                )));
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}

/// How many inputs the slowest projector that matters is short of `wanted`.
fn left_to_project(status: &StackStatus, wanted: PartitionPosition) -> u64 {
    let partition = status
        .partitions
        .iter()
        .filter(|partition| partition.partition == wanted.partition);
    let services = partition.flat_map(|partition| &partition.services);
    let awaited = services.filter(|found| {
        &*found.service == PROJECTOR || (wanted.town && &*found.service == TOWN_PROJECTOR)
    });
    wanted.position.saturating_sub(
        awaited
            .map(|projector| projector.position)
            .min()
            .flatten()
            .unwrap_or(0),
    )
}
