//! Ends the session of a projector that froze, or was cut off, with a lock that others wait for.
//!
//! Postgres 15 has no timeout for a client that falls silent in the middle of a `COPY`. Ending a session only rolls
//! its batch back, so it is safe even if that projector was merely slow.

use std::{convert::Infallible, time::Duration};

use tokio::time::{Instant, sleep};
use tollgate_events::Map;

use crate::{database::Database, error::Error};

const NAME: &str = "tollgate projector";
const MAX_SILENCE: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_secs(1);

/// Each session that is waiting for its projector, with a value that changes whenever the projector sends anything.
const WAITING: &str = "SELECT pid, concat(state_change, ' ', bytes_processed)
    FROM pg_stat_activity AS session LEFT JOIN pg_stat_progress_copy USING (pid)
    WHERE (session.datname, application_name, wait_event_type) = (current_database(), $1, 'Client')";
const END_IF_IN_THE_WAY: &str = "SELECT pg_terminate_backend($1)
    WHERE $1 IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted)";

/// Names the session, so that other projectors know that it is a projector's.
pub(crate) async fn declare_projector(database: &Database) -> Result<(), Error> {
    let silence_s = MAX_SILENCE.as_secs();
    // Postgres enforces this timeout itself, so it frees a waiting `rebuild` even where no standby runs.
    let settings = format!(
        "SET application_name = '{NAME}'; SET idle_in_transaction_session_timeout = '{silence_s}s'"
    );
    Ok(database.client.batch_execute(&settings).await?)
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
    let database = Database::connect(database_url).await?;
    let mut silent_since = Map::<(i32, String), Instant>::default();
    loop {
        let earlier = std::mem::take(&mut silent_since);
        for row in database.client.query(WAITING, &[&NAME]).await? {
            let pid = row.try_get(0)?;
            let mark = row.try_get(1)?;
            let session = (pid, mark);
            let since = earlier.get(&session).copied().unwrap_or_else(Instant::now);
            if since.elapsed() >= MAX_SILENCE
                && database.client.execute(END_IF_IN_THE_WAY, &[&pid]).await? > 0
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
