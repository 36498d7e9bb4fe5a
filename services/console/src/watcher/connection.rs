//! A connection of a task's own, so that the watcher never takes one from the pages.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use tollgate_projections::Database;

use crate::db::SqlParams;

const SETTINGS: &str = "SET LOCAL statement_timeout = '30s'";
/// Longer than a statement may take, so that Postgres's own error comes through.
const TIMEOUT: Duration = Duration::from_secs(40);

/// It connects when it is first used, and again after any failure.
pub(super) struct Connection {
    url: String,
    writes: bool,
    database: Option<Database>,
}

impl Connection {
    pub(super) fn new(url: &str, writes: bool) -> Self {
        Self {
            url: url.into(),
            writes,
            database: None,
        }
    }

    /// For a query, or a change with `RETURNING`.
    pub(super) async fn rows<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        parameters: &SqlParams<'_>,
    ) -> Result<Vec<T>> {
        let sql = format!(
            "WITH found AS ({sql}\n) SELECT coalesce(json_agg(found), '[]')::text FROM found"
        );
        let running = async {
            let database = match self.database.take() {
                Some(database) => database,
                None => self.connect().await?,
            };
            let found = database.query(&sql, parameters).await?;
            self.database = Some(database);
            anyhow::Ok(serde_json::from_str(found[0].try_get(0)?)?)
        };
        let answer = timeout(TIMEOUT, running).await;
        answer.context("Postgres does not answer")?
    }

    async fn connect(&self) -> Result<Database> {
        let mut database = if self.writes {
            Database::connect_to_primary(&self.url, "webhook").await?
        } else {
            Database::connect(&self.url).await?
        };
        database.set_in_each_transaction(SETTINGS);
        Ok(database)
    }
}
