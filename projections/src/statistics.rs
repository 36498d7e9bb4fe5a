//! Analyzes the tables that have just outgrown their statistics.
//!
//! Autovacuum looks once a minute. Until then the planner takes a new world's tables for empty, and picks plans
//! whose cost is the square of the players.

use crate::{database::Database, error::Error};

/// Once a table has a thousand pages, plans no longer turn on its exact size.
const OUTGROWN: &str = "SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
    WHERE relnamespace = 'tollgate_store'::regnamespace AND relkind = 'r' AND relpages < 1000
      AND pg_relation_size(oid) / current_setting('block_size')::bigint > 4 * relpages + 16";
const EVENTS_BETWEEN_LOOKS: u64 = 1000;

#[derive(Default)]
pub(crate) struct Statistics {
    events_since_look: u64,
}

impl Statistics {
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
        let transaction = database.transaction().await?;
        let Some(tables): Option<String> =
            transaction.query_one(OUTGROWN, &[]).await?.try_get(0)?
        else {
            return Ok(());
        };
        // The projector waits for this, so it takes a tenth of the usual sample.
        let analyze =
            format!("SET LOCAL default_statistics_target = 10; ANALYZE (SKIP_LOCKED) {tables}");
        transaction.batch_execute(&analyze).await?;
        transaction.commit().await
    }
}
