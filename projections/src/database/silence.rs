//! Tells a connection that has fallen silent from a statement that takes long.
//!
//! After a failover, a proxy may keep a socket open and forward nothing, so TCP notices no fault. No deadline fits
//! both that and a migration that takes an hour. So a second connection asks Postgres what the first is doing.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tokio::time::{Instant, sleep, timeout};
use tokio_postgres::{error::SqlState, types::Type};

use super::Database;
use crate::error::Error;

const BETWEEN_LOOKS: Duration = Duration::from_secs(3);
const LOOK_TIMEOUT: Duration = Duration::from_secs(4);
/// Looks are counted, and not seconds, since this process may itself have been stopped for a while.
const SILENT_LOOKS: u32 = 3;
/// Longer than a pooler lets a statement queue by default.
const MAX_UNKNOWN: Duration = Duration::from_secs(300);
const LONG_LOCK: Duration = Duration::from_secs(30);

/// A session that waits for its client has nothing of ours to work on. If `$2`, it is ended, which frees its locks.
const LOOK: &str = "SELECT wait_event_type, CASE WHEN $2 AND wait_event_type = 'Client' THEN pg_terminate_backend(pid) END
    FROM pg_stat_activity WHERE application_name = $1";

enum Session {
    Working,
    WaitingForLock,
    /// It is idle or gone, or nothing answers at its address.
    Silent,
    /// The server answers, but has no connection to spare for the question.
    Unknown,
}

impl Database {
    /// Waits for an answer for as long as Postgres is working on it.
    pub(super) async fn unless_silent<T>(
        &self,
        answer: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T, Error> {
        let has_reported = AtomicBool::new(false);
        let report = |problem: Option<&str>| {
            if has_reported.swap(problem.is_some(), Ordering::Relaxed) || problem.is_some() {
                (self.on_problem)(problem.map(|problem| format!("Postgres: {problem}")));
            }
        };
        // Boxed once it is needed, since it is large and most answers come long before.
        let watching = async {
            sleep(BETWEEN_LOOKS).await;
            Box::pin(self.until_silent(&report)).await
        };
        tokio::select! {
            biased;
            answer = answer => {
                report(None);
                Ok(answer?)
            }
            error = watching => {
                self.connection.close();
                Err(error)
            }
        }
    }

    async fn until_silent(&self, report: &(impl Fn(Option<&str>) + Sync)) -> Error {
        let started = Instant::now();
        let mut seen_working = started;
        let mut silent_looks = 0;
        loop {
            let session = self.look(silent_looks + 1 == SILENT_LOOKS).await;
            match session {
                Session::Working | Session::WaitingForLock => {
                    seen_working = Instant::now();
                    silent_looks = 0;
                    let is_held_up =
                        matches!(session, Session::WaitingForLock) && started.elapsed() > LONG_LOCK;
                    report(is_held_up.then_some("another session has held a lock for over 30 s"));
                }
                Session::Silent => {
                    silent_looks += 1;
                    report(Some("the connection has fallen silent"));
                }
                Session::Unknown => report(Some(
                    "no answer yet, and the server or its pooler has no connection free",
                )),
            }
            if silent_looks == SILENT_LOOKS || seen_working.elapsed() > MAX_UNKNOWN {
                return Error::Unreachable("the connection fell silent, and was given up".into());
            }
            sleep(BETWEEN_LOOKS).await;
        }
    }

    async fn look(&self, ends_if_idle: bool) -> Session {
        let (client, _connection) = match timeout(LOOK_TIMEOUT, self.server.connect_again()).await {
            Ok(Ok(connected)) => connected,
            Ok(Err(error))
                if error
                    .code()
                    .is_some_and(|code| *code != SqlState::CANNOT_CONNECT_NOW) =>
            {
                return Session::Unknown;
            }
            _ => return Session::Silent,
        };
        let asking = async {
            client
                .query_typed(
                    LOOK,
                    &[(&self.name, Type::TEXT), (&ends_if_idle, Type::BOOL)],
                )
                .await
        };
        let Ok(Ok(rows)) = timeout(LOOK_TIMEOUT, asking).await else {
            return Session::Unknown;
        };
        match rows.first().map(|row| row.get::<_, Option<&str>>(0)) {
            None | Some(Some("Client")) => Session::Silent,
            Some(Some("Lock")) => Session::WaitingForLock,
            Some(_) => Session::Working,
        }
    }
}
