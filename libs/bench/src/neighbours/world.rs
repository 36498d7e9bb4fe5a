//! A world's events: gathered, sent in batches, and then counted in SQL.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tollgate_client::Gateway;
use tollgate_events::Timestamp;
use tollgate_log::Partition;
use tollgate_protocol::answer::{PartitionPosition, Status};

use crate::{harness::Harness, rng::Rng, workload::START};

/// As many as `tollgate publish` sends at once.
const BATCH_EVENTS: usize = 4000;
const DAY_S: i64 = 24 * 3600;

pub(super) struct World<'a> {
    pub id: String,
    /// The `at` of the events that are added next.
    pub now: Timestamp,
    harness: &'a Harness<'a>,
    game: Gateway,
    added: u32,
    unsent: Vec<String>,
    /// Where the last batch was stored.
    positions: Vec<PartitionPosition>,
}

impl<'a> World<'a> {
    pub(super) async fn create(
        harness: &'a Harness<'a>,
        game: Gateway,
        id: &str,
        rules: Value,
    ) -> Result<Self> {
        let mut world = Self {
            id: id.into(),
            now: START,
            harness,
            game,
            added: 0,
            unsent: Vec::new(),
            positions: Vec::new(),
        };
        world.add(json!({"type": "world.created", "data": {"rules": rules}}));
        world.publish_as_admin().await?;
        Ok(world)
    }

    /// Gives the event an id and a time, and this world unless it names another.
    pub(super) fn add(&mut self, mut event: Value) {
        self.added += 1;
        event["id"] = Rng::new(self.added).uuid().to_string().into();
        event["at"] = self.now.to_string().into();
        if event.get("world").is_none() {
            event["world"] = self.id.as_str().into();
        }
        self.unsent.push(event.to_string());
    }

    pub(super) fn add_for(&mut self, player: u32, type_name: &str, data: Value) {
        self.add(json!({"type": type_name, "player": player_id(player), "data": data}));
    }

    pub(super) fn add_miner(&mut self, player: u32) {
        self.add_for(
            player,
            "profession.selected",
            json!({"profession": "miner"}),
        );
    }

    pub(super) fn add_days(&mut self, days: u32) {
        self.now = self.now.plus_s(i64::from(days) * DAY_S);
        self.add(json!({"type": "clock.advanced"}));
    }

    /// All that has been added as one body, for the caller to send.
    pub(super) fn take_body(&mut self) -> String {
        std::mem::take(&mut self.unsent).join("\n")
    }

    /// Sends all that has been added with the game's key, and waits until it shows in SQL.
    pub(super) async fn publish(&mut self) -> Result<()> {
        self.send(&self.game.clone()).await?;
        self.wait_for_sql().await
    }

    pub(super) async fn publish_as_admin(&mut self) -> Result<()> {
        self.send(&self.harness.gateway).await?;
        self.wait_for_sql().await
    }

    /// As [`Self::publish`], but it waits only for the rules.
    pub(super) async fn send_and_wait(&mut self) -> Result<()> {
        self.send(&self.game.clone()).await?;
        // Inputs are decided in order, and this one's reply is small.
        self.add_for(0, "player.active", json!({}));
        let body = self.take_body();
        let replies = self.game.send_and_wait(body.into()).await?;
        ensure!(
            replies.iter().any(|reply| reply.outcome.is_some()),
            "the rules did not answer: {replies:?}"
        );
        Ok(())
    }

    pub(super) async fn wait_for_sql(&self) -> Result<()> {
        Ok(self.game.wait_for_sql(&self.positions).await?)
    }

    pub(super) fn partition(&self) -> Result<Partition> {
        let stored = self.positions.first().context("nothing was stored")?;
        Ok(stored.partition)
    }

    /// The one `bigint` that `query` gives, in which `$1` is this world's id.
    pub(super) async fn number(&self, query: &str) -> Result<i64> {
        let client = &self.harness.database.client;
        let row = client.query_one(query, &[&self.id]).await;
        Ok(row.with_context(|| format!("`{query}`"))?.try_get(0)?)
    }

    /// Checks how many of this world's rows in `view` meet `condition`.
    pub(super) async fn expect_rows(&self, view: &str, condition: &str, due: u32) -> Result<()> {
        let query =
            format!("SELECT count(*) FROM tollgate.{view} WHERE world = $1 AND {condition}");
        let found = self.number(&query).await?;
        ensure!(
            found == i64::from(due),
            "`{view}` has {found} rows where `{condition}`, not {due}"
        );
        Ok(())
    }

    async fn send(&mut self, gateway: &Gateway) -> Result<()> {
        for batch in std::mem::take(&mut self.unsent).chunks(BATCH_EVENTS) {
            let answers = gateway.send(batch.join("\n").into()).await?;
            let mut results = answers.results.into_iter();
            if let Some(answer) = results.find(|answer| answer.status == Status::Rejected) {
                let message = answer.message.unwrap_or_default();
                bail!("an event was rejected: {message}");
            }
            // An earlier batch may have concerned a town, even if this one does not.
            let with_towns = |stored| PartitionPosition {
                town: true,
                ..stored
            };
            self.positions = answers.positions.into_iter().map(with_towns).collect();
        }
        Ok(())
    }
}

/// A UUID, as most games have.
pub(super) fn player_id(player: u32) -> String {
    Rng::new(!player).uuid().to_string()
}

/// A paid action that costs no energy. Each `step` is on new ground, so that the miner is never idle.
pub(super) fn mining(player: u32, step: u32) -> Value {
    json!({
        "type": "action.performed",
        "player": player_id(player),
        "data": {"action": "mine.iron_ore", "pos": {"x": step, "z": player}},
    })
}
