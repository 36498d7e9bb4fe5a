//! The running gateway's state.

use std::sync::Arc;

use tokio::sync::watch;
use tollgate_control::{Control, names::Names, tickets::TicketSigner};
use tollgate_engine::admission::WorldStanding;
use tollgate_events::Id;
use tollgate_host::results::ResultLogs;
use tollgate_log::{Broker, Partition};
use tollgate_protocol::answer::Rejection;
use tollgate_relay::Relays;

use crate::{
    extract::parse_id, forks::RunningForks, memory::MemoryBudget, partitions::Writers,
    problem::Problem, rates::Rates, survey::Survey, tickets::TicketFeeds,
};

/// What every request shares.
pub(crate) struct Gateway {
    pub broker: Broker,
    pub control: Control,
    pub names: Names,
    pub writers: Writers,
    /// Where new worlds may be placed. Empty means anywhere.
    pub placements: Vec<Partition>,
    /// Passes any request on to a console.
    pub console: Option<axum::Router>,
    pub memory: MemoryBudget,
    pub rates: Arc<Rates>,
    pub survey: Survey,
    pub relays: Relays,
    pub forks: RunningForks,
    pub ticket_signer: TicketSigner,
    pub ticket_feeds: TicketFeeds,
    pub result_logs: Arc<ResultLogs>,
    /// Becomes true at shutdown. Feeds end on it, since they would never end by themselves.
    pub stopping: watch::Receiver<bool>,
}

/// A world, as of everything accepted until now.
pub(crate) struct FoundWorld {
    pub id: Id,
    pub partition: Partition,
    /// Where the partition's input log ends.
    pub position: u64,
    /// `None` for a world that has a partition, and whose creation is not stored.
    pub standing: Option<WorldStanding>,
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

    /// As [`Self::find_world`], for whoever must not take a half-made fork for a world.
    pub(crate) async fn find_whole_world(&self, world: &str) -> Result<FoundWorld, Problem> {
        let (id, partition) = self.find_world(world).await?;
        let (tip, standing) = self.writers.standing(partition, &id).await?;
        let fork = standing.as_ref().and_then(|world| world.fork.as_ref());
        if fork.is_some_and(|fork| fork.next_copy.is_some()) {
            return Err(Problem::not_found(Rejection::half_forked(&id).message));
        }
        Ok(FoundWorld {
            id,
            partition,
            position: tip.position,
            standing,
        })
    }
}
