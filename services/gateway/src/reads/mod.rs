//! State reads. The service that owns the state answers, from state that includes every event accepted before.

pub(crate) mod boards;
pub(crate) mod books;
pub(crate) mod players;
pub(crate) mod sims;
pub(crate) mod towns;

use axum::{
    Json,
    extract::{
        Path, Query,
        rejection::{PathRejection, QueryRejection},
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_events::{Id, Service};
use tollgate_host::requests::{self, Unanswered};
use tollgate_log::Partition;
use tollgate_payout::view as payout;
use tollgate_progression::view as progression;
use tollgate_town::view as town;

use crate::{Gateway, problem::Problem};

type Reply = Result<Json<Value>, Problem>;
pub(crate) type Segments<T> = Result<Path<T>, PathRejection>;
pub(crate) type Parameters<T> = Result<Query<T>, QueryRejection>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PageParameters {
    #[schemars(range(min = 1))]
    page: Option<u32>,
}

/// A world, as of everything accepted until now.
struct Reader<'a> {
    gateway: &'a Gateway,
    world: Id,
    partition: Partition,
    position: u64,
}

impl Gateway {
    pub(crate) async fn find_world(&self, world: &str) -> Result<(Id, Partition), Problem> {
        let world = id("world", world)?;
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

impl<'a> Reader<'a> {
    async fn new(gateway: &'a Gateway, world: &str) -> Result<Self, Problem> {
        let (world, partition) = gateway.find_world(world).await?;
        Ok(Self {
            gateway,
            world,
            partition,
            position: gateway.writers.tip(partition).await?.position,
        })
    }

    async fn payout(&self, topic: payout::Topic) -> Result<Value, Problem> {
        self.ask(
            Service::Payout.as_str(),
            payout::Query {
                world: self.world.clone(),
                topic,
            },
        )
        .await
    }

    async fn progression(&self, topic: progression::Topic) -> Result<Value, Problem> {
        self.ask(
            Service::Progression.as_str(),
            progression::Query {
                world: self.world.clone(),
                topic,
            },
        )
        .await
    }

    async fn town(&self, topic: town::Topic) -> Result<Value, Problem> {
        self.ask(
            Service::Town.as_str(),
            town::Query {
                world: self.world.clone(),
                topic,
            },
        )
        .await
    }

    async fn ask(&self, service: &str, query: impl Serialize) -> Result<Value, Problem> {
        requests::ask_service(
            &self.gateway.broker,
            service,
            self.partition,
            self.position,
            &query,
        )
        .await?
        .map_err(|unanswered| match unanswered {
            Unanswered::NotFound(what) => Problem::not_found(what),
            Unanswered::TooLarge(limit) => Problem::too_large(limit),
        })
    }

    /// Adds a `name` to each of a list of objects that have a `player`.
    async fn name(&self, entries: &mut [Value]) -> Result<(), Problem> {
        let players: Vec<Id> = entries
            .iter()
            .filter_map(|entry| entry["player"].as_str()?.parse().ok())
            .collect();
        let names = self
            .gateway
            .names
            .get(
                &players
                    .iter()
                    .map(|player| (&self.world, player))
                    .collect::<Vec<_>>(),
            )
            .await?;
        entries
            .iter_mut()
            .zip(names)
            .for_each(|(entry, name)| entry["name"] = name.into());
        Ok(())
    }
}

pub(crate) fn id(kind: &str, text: &str) -> Result<Id, Problem> {
    text.parse()
        .map_err(|fault| Problem::bad_request(format!("{kind}: {fault}")))
}

fn page_number(page: Option<u32>) -> Result<u32, Problem> {
    Some(page.unwrap_or(1))
        .filter(|page| *page > 0)
        .ok_or_else(|| Problem::bad_request("pages count from 1"))
}
