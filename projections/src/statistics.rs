//! Analyzes the tables that have just outgrown their statistics.
//!
//! Autovacuum looks once a minute. Until then the planner takes a new world's tables for empty, and picks plans
//! whose cost is the square of the players.

use tokio_postgres::error::SqlState;
use tollgate_events::Map;

use crate::{database::Database, error::Error};

const ANALYZED_PAGES: &str = "SELECT oid::regclass::text, relpages::bigint FROM pg_class
    WHERE relnamespace = 'tollgate_store'::regnamespace AND relkind = 'r'";
/// Once the planner knows of so many rows, plans no longer turn on a table's exact size.
const PAGES_OF_SMALL_TABLES: &str = "SELECT oid::regclass::text, pg_relation_size(oid) / current_setting('block_size')::bigint
    FROM pg_class WHERE relnamespace = 'tollgate_store'::regnamespace AND relkind = 'r' AND reltuples < 30000";
/// The projector waits for this, so it takes a tenth of the usual sample. The timeout outlasts another projector's
/// analysis, and the second after which autovacuum gives way.
const ANALYZE: &str =
    "SET LOCAL default_statistics_target = 10; SET LOCAL lock_timeout = '2s'; ANALYZE";
const EVENTS_BETWEEN_LOOKS: u64 = 1000;

pub(crate) struct Statistics {
    events_since_look: u64,
    /// Each table's size when this projector last analyzed it. Postgres's own record will not do: an analysis by
    /// someone else counts the pages of a batch that is being written, and none of its rows.
    analyzed_pages: Map<String, i64>,
}

impl Statistics {
    /// Call it before the first batch is written.
    pub(crate) async fn read(database: &Database) -> Result<Self, Error> {
        Ok(Self {
            events_since_look: 0,
            analyzed_pages: pages(database, ANALYZED_PAGES).await?,
        })
    }

    pub(crate) async fn keep_up_with(
        &mut self,
        events: u64,
        database: &mut Database,
    ) -> Result<(), Error> {
        self.events_since_look += events;
        if self.events_since_look < EVENTS_BETWEEN_LOOKS {
            return Ok(());
        }
        self.events_since_look = 0;
        for (table, pages) in pages(database, PAGES_OF_SMALL_TABLES).await? {
            let analyzed = self.analyzed_pages.get(&table).copied().unwrap_or(0);
            if pages > 4 * analyzed + 16 {
                analyze(database, &table).await?;
                self.analyzed_pages.insert(table, pages);
            }
        }
        Ok(())
    }
}

async fn pages(database: &Database, query: &str) -> Result<Map<String, i64>, Error> {
    let rows = database.query(query, &[]).await?;
    rows.iter()
        .map(|row| Ok((row.try_get(0)?, row.try_get(1)?)))
        .collect()
}

/// One table to a transaction, so that two projectors cannot deadlock.
async fn analyze(database: &mut Database, table: &str) -> Result<(), Error> {
    let transaction = database.transaction().await?;
    let statement = format!("{ANALYZE} {table}");
    match transaction.batch_execute(&statement).await {
        // Longer work, such as building an index, has the table. Autovacuum will come to it afterwards.
        Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => Ok(()),
        Err(error) => Err(error),
        Ok(()) => transaction.commit().await,
    }
}
