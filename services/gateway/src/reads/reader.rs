//! Asks the services about one world.

use serde::Serialize;
use serde_json::Value;
use tollgate_decider::Query;
use tollgate_events::{Id, Service};
use tollgate_host::requests::{self, Unanswered};
use tollgate_log::Partition;

use crate::{problem::Problem, state::Gateway};

/// A world, as of everything accepted until now.
pub(super) struct WorldReader<'a> {
    gateway: &'a Gateway,
    world: Id,
    partition: Partition,
    position: u64,
}

/// A kind of question that one service answers.
pub(super) trait Topic: Serialize {
    const SERVICE: &str;
}

impl Topic for tollgate_payout::view::Topic {
    const SERVICE: &str = Service::Payout.as_str();
}

impl Topic for tollgate_progression::view::Topic {
    const SERVICE: &str = Service::Progression.as_str();
}

impl Topic for tollgate_town::view::Topic {
    const SERVICE: &str = Service::Town.as_str();
}

impl Topic for tollgate_sims::Topic {
    const SERVICE: &str = "sims";
}

impl<'a> WorldReader<'a> {
    pub(super) async fn new(gateway: &'a Gateway, world: &str) -> Result<Self, Problem> {
        let (world, partition) = gateway.find_world(world).await?;
        let position = gateway.writers.tip(partition).await?.position;
        Ok(Self {
            gateway,
            world,
            partition,
            position,
        })
    }

    pub(super) async fn ask<T: Topic>(&self, topic: T) -> Result<Value, Problem> {
        let query = Query {
            world: self.world.clone(),
            topic,
        };
        let broker = &self.gateway.broker;
        let answer =
            requests::ask_service(broker, T::SERVICE, self.partition, self.position, &query)
                .await?;
        answer.map_err(|unanswered| match unanswered {
            Unanswered::NotFound(what) => Problem::not_found(what),
            Unanswered::TooLarge(limit) => Problem::too_large(limit),
        })
    }

    /// The display name of each player, in the same order.
    pub(super) async fn names(&self, players: &[&Id]) -> Result<Vec<Option<String>>, Problem> {
        let keys: Vec<_> = players
            .iter()
            .map(|player| (&self.world, *player))
            .collect();
        Ok(self.gateway.names.get(&keys).await?)
    }
}
