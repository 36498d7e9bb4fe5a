//! What a game reads of its world. Each read gives `None` where the gateway knows no such thing, and pages count from 1.

use bytes::Bytes;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{error::Error, replies::PlayerState, sender::Sender};

impl Sender {
    /// `None` for a player with no event yet. To count events that are still queued, [`Self::flush`] first.
    pub async fn player(&self, player: &str) -> Result<Option<PlayerState>, Error> {
        self.read(&["players", player], None, None).await
    }

    /// A page of what the shop buys and sells. With `player`, the prices and limits are theirs.
    pub async fn shop(&self, player: Option<&str>, page: u32) -> Result<Option<Value>, Error> {
        let filter = player.map(|player| ("player", player));
        self.read(&["shop"], filter, Some(page)).await
    }

    /// A page of the best prices, for each item and currency.
    pub async fn market(&self, page: u32) -> Result<Option<Value>, Error> {
        self.read(&["market"], None, Some(page)).await
    }

    /// What is wanted and offered of one item, by price. By default it is in the book's own currency.
    pub async fn order_book(
        &self,
        item: &str,
        currency: Option<&str>,
    ) -> Result<Option<Value>, Error> {
        let filter = currency.map(|currency| ("currency", currency));
        self.read(&["market", item], filter, None).await
    }

    /// A page of the open auctions, those that end soonest first.
    pub async fn auctions(&self, item: Option<&str>, page: u32) -> Result<Option<Value>, Error> {
        let filter = item.map(|item| ("item", item));
        self.read(&["auctions"], filter, Some(page)).await
    }

    /// A group's bank, members and roles.
    pub async fn group(&self, group: &str) -> Result<Option<Value>, Error> {
        self.read(&["groups", group], None, None).await
    }

    /// One of a unique item, with its holder and earlier owners.
    pub async fn instance(&self, instance: &str) -> Result<Option<Value>, Error> {
        self.read(&["instances", instance], None, None).await
    }

    /// A page of a player's instances.
    pub async fn instances(&self, player: &str, page: u32) -> Result<Option<Value>, Error> {
        self.read(&["players", player, "instances"], None, Some(page))
            .await
    }

    async fn read<T: DeserializeOwned>(
        &self,
        segments: &[&str],
        filter: Option<(&str, &str)>,
        page: Option<u32>,
    ) -> Result<Option<T>, Error> {
        // A URL drops such a segment, and `market/.` would then read the whole market.
        if let Some(id) = segments.iter().find(|id| [".", ".."].contains(id)) {
            let why = format!("the id `{id}` cannot be a part of a URL's path");
            return Err(Error::Refused(why));
        }
        let mut gateway = self.gateway.clone();
        let page = page.map(|page| page.to_string());
        for (name, value) in filter
            .into_iter()
            .chain(page.as_deref().map(|page| ("page", page)))
        {
            gateway.url.query_pairs_mut().append_pair(name, value);
        }
        let path = [&["v1", "worlds", self.world.as_str()], segments].concat();
        let answer = gateway.call_with_retries(Method::GET, &path, Bytes::new());
        match answer.await.map_err(Error::from) {
            Err(Error::NotFound(_)) => Ok(None),
            answer => answer.map(Some),
        }
    }
}
