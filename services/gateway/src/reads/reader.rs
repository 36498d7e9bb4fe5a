//! Asks the services about one world.

use serde::Serialize;
use serde_json::Value;
use tollgate_decider::Query;
use tollgate_events::{Id, Service};
use tollgate_host::requests::{self, Unanswered};
use tollgate_log::{Partition, Unavailable};

use crate::{problem::Problem, state::Gateway, turns};

/// A world, as of everything accepted until now.
pub(crate) struct WorldReader<'a> {
    gateway: &'a Gateway,
    world: Id,
    partition: Partition,
    position: u64,
}

/// A kind of question that one service answers.
pub(crate) trait Topic: Serialize + Send + Sync + 'static {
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
    pub(crate) async fn new(gateway: &'a Gateway, world: &str) -> Result<Self, Problem> {
        let found = gateway.find_whole_world(world).await?;
        Ok(Self {
            gateway,
            world: found.id,
            partition: found.partition,
            position: found.position,
        })
    }

    pub(crate) fn world(&self) -> &Id {
        &self.world
    }

    pub(crate) async fn ask<T: Topic>(&self, topic: T) -> Result<Value, Problem> {
        self.question(topic).await
    }

    /// For a read whose work grows with the rule book or with a town.
    pub(crate) async fn ask_in_turn<T: Topic>(&self, topic: T) -> Result<Value, Problem> {
        let turn = turns::take(&self.world, T::SERVICE).await?;
        let question = self.question(topic);
        // The service works on though the client hangs up, so the turn must last too.
        let answer = tokio::spawn(async move {
            let _turn = turn;
            question.await
        });
        answer
            .await
            .map_err(|error| Unavailable(error.to_string()))?
    }

    fn question<T: Topic>(
        &self,
        topic: T,
    ) -> impl Future<Output = Result<Value, Problem>> + Send + use<T> {
        let query = Query {
            world: self.world.clone(),
            topic,
        };
        let broker = self.gateway.broker.clone();
        let Self {
            partition,
            position,
            ..
        } = *self;
        async move {
            let answer =
                requests::ask_service(&broker, T::SERVICE, partition, position, &query).await?;
            answer.map_err(|unanswered| match unanswered {
                Unanswered::NotFound(what) => Problem::not_found(what),
                Unanswered::TooLarge(limit) => Problem::too_large(limit),
            })
        }
    }

    /// The display name of each player, in the same order.
    pub(crate) async fn names(&self, players: &[&Id]) -> Result<Vec<Option<String>>, Problem> {
        let keys: Vec<_> = players
            .iter()
            .map(|player| (&self.world, *player))
            .collect();
        Ok(self.gateway.names.get(&keys).await?)
    }
}
