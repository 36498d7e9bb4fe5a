//! The webhook's queue. It is in Postgres, so it outlasts a restart and all consoles share it.

use std::{
    convert::Infallible,
    time::{Duration, SystemTime},
};

use anyhow::Result;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use tokio::{sync::Notify, time::timeout};
use tollgate_events::{Id, diagnose::quote};

use super::{
    connection::Connection,
    health::Health,
    metrics::METRICS,
    recent::Recent,
    webhook::{self, Webhook},
};

/// No other console takes a message for this long, by when its sender has finished or died.
const CLAIM: Duration = webhook::TIMEOUT.saturating_mul(2);
const MAX_RETRY_DELAY_S: i32 = 3600;
const GIVE_UP_AFTER_DAYS: i32 = 3;
/// Another console may deliver or queue a message meanwhile.
const MAX_WAIT: Duration = Duration::from_secs(30);
const WAIT_AFTER_ERROR: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct Message {
    world: Id,
    alert: String,
    body: String,
    attempts: i32,
}

#[derive(Deserialize)]
struct Waiting {
    count: i64,
    next_in_ms: Option<u64>,
}

/// Records that alerts from `since` on are sent, unless a console has done so before.
pub(super) async fn begin(connection: &mut Connection, since: SystemTime) -> Result<()> {
    let sql = "INSERT INTO webhook_start (since) VALUES ($1) ON CONFLICT DO NOTHING RETURNING 1";
    connection
        .rows::<IgnoredAny>(sql, &[&since])
        .await
        .map(drop)
}

pub(super) async fn enqueue(connection: &mut Connection, alerts: &[&Recent]) -> Result<()> {
    let column = |of: fn(&Recent) -> String| Vec::from_iter(alerts.iter().map(|found| of(found)));
    let worlds = column(|found| found.alert.world.to_string());
    let ids = column(|found| found.alert.id.to_string());
    let bodies = column(|Recent { alert, .. }| {
        let mut data = json!(alert);
        data["summary"] = alert.summary().into();
        json!({ "type": "alert.raised", "timestamp": alert.received_at, "data": data }).to_string()
    });
    let sql = "INSERT INTO webhook_messages (in_world, alert, body)
               SELECT * FROM unnest($1, $2, $3) ORDER BY 1, 2 ON CONFLICT DO NOTHING RETURNING 1";
    let _: Vec<IgnoredAny> = connection.rows(sql, &[&worlds, &ids, &bodies]).await?;
    Ok(())
}

/// Sends what is due, one message at a time. With nothing waiting, it asks Postgres nothing until it is woken.
pub(super) async fn run(url: &str, webhook: &Webhook, wake: &Notify) -> Infallible {
    let mut connection = Connection::new(url, true);
    let mut health = Health::of("send");
    loop {
        let step = send_next(&mut connection, webhook).await;
        match health.note(step).unwrap_or(Some(WAIT_AFTER_ERROR)) {
            Some(wait) => drop(timeout(wait, wake.notified()).await),
            None => wake.notified().await,
        }
    }
}

/// Gives how long it is until there may be more to send.
async fn send_next(connection: &mut Connection, webhook: &Webhook) -> Result<Option<Duration>> {
    let claim = include_str!("sql/claim.sql");
    let claimed: Vec<Message> = connection.rows(claim, &[&(CLAIM.as_secs() as i64)]).await?;
    for message in claimed {
        let sent = webhook.send(&message.id(), message.body.clone()).await;
        record(connection, &message, sent.err()).await?;
    }
    let waiting: Vec<Waiting> = connection
        .rows(include_str!("sql/waiting.sql"), &[])
        .await?;
    METRICS.waiting.set(waiting[0].count);
    let next = waiting[0].next_in_ms.map(Duration::from_millis);
    Ok(next.map(|next| next.min(MAX_WAIT)))
}

async fn record(
    connection: &mut Connection,
    message: &Message,
    problem: Option<String>,
) -> Result<()> {
    #[derive(Deserialize)]
    struct Recorded {
        will_retry: bool,
    }
    let Message {
        world,
        alert,
        attempts,
        ..
    } = message;
    let recorded: Vec<Recorded> = connection
        .rows(
            include_str!("sql/record.sql"),
            &[
                &world.as_str(),
                alert,
                &problem,
                &MAX_RETRY_DELAY_S,
                &GIVE_UP_AFTER_DAYS,
            ],
        )
        .await?;
    let Some(problem) = problem else {
        METRICS.count_attempt("delivered");
        return Ok(());
    };
    let (outcome, next) = if recorded.iter().any(|row| row.will_retry) {
        ("failed", "it will be sent again")
    } else {
        ("abandoned", "that was the last")
    };
    METRICS.count_attempt(outcome);
    let world = quote(world);
    tracing::warn!("attempt {attempts} to send the alert {alert} of {world}: {problem}; {next}");
    Ok(())
}

impl Message {
    /// The same for every attempt. The signed text is joined with dots, which a world's id may hold, so that is hashed.
    fn id(&self) -> String {
        let world = blake3::hash(self.world.as_bytes()).to_hex();
        format!("alert_{}_{}", &world[..16], self.alert)
    }
}
