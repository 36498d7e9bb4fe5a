//! The running gateway's state.

use std::sync::Arc;

use tokio::sync::watch;
use tollgate_control::{Control, names::Names};
use tollgate_events::Id;
use tollgate_host::results::ResultLogs;
use tollgate_log::{Broker, Partition};

use crate::{
    extract::parse_id, memory::MemoryBudget, partitions::Writers, problem::Problem, rates::Rates,
    survey::Survey,
};

/// What every request shares.
pub(crate) struct Gateway {
    pub broker: Broker,
    pub control: Control,
    pub names: Names,
    pub writers: Writers,
    /// Where new worlds may be placed. Empty means anywhere.
    pub placements: Vec<Partition>,
    pub memory: MemoryBudget,
    pub rates: Arc<Rates>,
    pub survey: Survey,
    pub result_logs: Arc<ResultLogs>,
    /// Becomes true at shutdown. Feeds end on it, since they would never end by themselves.
    pub stopping: watch::Receiver<bool>,
}

impl Gateway {
    pub(crate) fn may_place_in(&self, partition: Partition) -> bool {
        self.placements.is_empty() || self.placements.contains(&partition)
    }

    /// Catches up with the control log before it says that a world is unknown.
    pub(crate) async fn find_world(&self, world: &str) -> Result<(Id, Partition), Problem> {
        let world = parse_id("world", world)?;
        if self.control.partition_of(&world).is_none() {
            self.control.catch_up().await?;
        }
        let partition = self
            .control
            .locate(&world)
            .map_err(|why| Problem::not_found(why.message))?;
        Ok((world, partition))
    }
}
