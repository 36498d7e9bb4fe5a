//! Ends the session of a projector that froze, or was cut off, with a lock that others wait for.
//!
//! Postgres 15 has no timeout for a client that falls silent in the middle of a `COPY`. Ending a session only rolls
//! its batch back, so it is safe even if that projector was merely slow.

use std::{convert::Infallible, time::Duration};

use tokio::time::{Instant, sleep};
use tollgate_events::Map;

use crate::{database::Database, error::Error};

const JOB: &str = "projector";
const MAX_SILENCE: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_secs(1);

/// Each session that is waiting for its projector, with a value that changes whenever the projector sends anything.
const WAITING: &str = "SELECT pid, concat(state_change, ' ', bytes_processed)
    FROM pg_stat_activity AS session LEFT JOIN pg_stat_progress_copy USING (pid)
    WHERE (session.datname, wait_event_type) = (current_database(), 'Client')
      AND application_name ~ (' ' || $1 || ' #[0-9a-f]{16}$')";
const END_IF_IN_THE_WAY: &str = "SELECT pg_terminate_backend($1)
    WHERE $1 IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted)";

/// Connects under a name by which other projectors know one.
pub(crate) async fn connect_as_projector(database_url: &str) -> Result<Database, Error> {
    let mut database = Database::connect_to_primary(database_url, JOB).await?;
    // Postgres enforces this timeout itself, so it frees a waiting `rebuild` even where no standby runs.
    database.set_in_each_transaction(&format!(
        "SET LOCAL idle_in_transaction_session_timeout = '{}s'",
        MAX_SILENCE.as_secs()
    ));
    Ok(database)
}

/// Runs `work`, which takes a lock. If it has to wait, this looks for a frozen projector that holds the lock.
pub(crate) async fn ending_frozen_sessions<T>(
    database_url: &str,
    work: impl Future<Output = T>,
) -> T {
    let watching = async {
        loop {
            sleep(POLL).await;
            let Err(error) = watch(database_url).await;
            tracing::debug!("cannot look for a frozen projector: {error}");
        }
    };
    tokio::select! {
        done = work => done,
        never = watching => never,
    }
}

async fn watch(database_url: &str) -> Result<Infallible, Error> {
    let database = Database::connect_to_primary(database_url, "watcher").await?;
    let mut silent_since = Map::<(i32, String), Instant>::default();
    loop {
        let earlier = std::mem::take(&mut silent_since);
        for row in database.query(WAITING, &[&JOB]).await? {
            let pid: i32 = row.try_get(0)?;
            let mark = row.try_get(1)?;
            let session = (pid, mark);
            let since = earlier.get(&session).copied().unwrap_or_else(Instant::now);
            if since.elapsed() >= MAX_SILENCE
                && !database.query(END_IF_IN_THE_WAY, &[&pid]).await?.is_empty()
            {
                tracing::warn!(
                    "ended session {pid} of a projector that held a lock and had fallen silent"
                );
            }
            silent_since.insert(session, since);
        }
        sleep(POLL).await;
    }
}
