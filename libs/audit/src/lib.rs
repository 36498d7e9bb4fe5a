//! Replays history through the same rules that the services run. It writes nothing that lasts.

pub mod archive;
pub mod whatif;

mod books;
mod check;
mod inputs;
mod mismatch;
mod replay;
mod reversals;

pub use books::book_history;
pub use inputs::export_inputs;
pub use mismatch::{Mismatch, Report, Scope};
pub use replay::verify;

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;
use tollgate_control::Control;
use tollgate_events::Id;
use tollgate_log::{Broker, LogError, Logs, Partition};
use tollgate_projections::{Database, Error};
use tollgate_protocol::answer::Rejection;

/// Is told of each number of inputs that have been replayed.
pub type OnProgress = Arc<dyn Fn(u64) + Send + Sync>;

/// There is no such world, or it is archived.
#[derive(Debug)]
pub struct UnknownWorld(Rejection);

/// Decides every input again and compares. With a database, it then checks that against the logs too.
pub async fn audit(
    broker: &Broker,
    database: Option<&mut Database>,
    scope: Scope,
    progress: OnProgress,
) -> Result<Report> {
    if let Some(database) = &database {
        database
            .require_current()
            .await
            .context("cannot audit Postgres, which --logs-only leaves out")?;
    }
    let partitions = match &scope.world {
        Some(world) => vec![partition_of(broker, world).await?],
        None => Control::existing(broker).await?.partitions(),
    };
    let mut report = check_logs(broker, &partitions, &scope, &progress).await?;
    if let Some(database) = database {
        reconcile(broker, database, &partitions, &scope, &mut report).await?;
    }
    Ok(report)
}

async fn check_logs(
    logs: &impl Logs,
    partitions: &[Partition],
    scope: &Scope,
    progress: &OnProgress,
) -> Result<Report> {
    let mut report = Report::default();
    for &partition in partitions {
        report.absorb(check::logs(logs, partition, scope, progress).await?);
        match reversals::verify(logs, partition, scope, &mut report).await {
            // The pass over the same log has reported that already.
            Ok(()) | Err(LogError::Halt(_)) => {}
            Err(unavailable) => return Err(unavailable.into()),
        }
    }
    Ok(report)
}

async fn reconcile(
    broker: &Broker,
    database: &mut Database,
    partitions: &[Partition],
    scope: &Scope,
    report: &mut Report,
) -> Result<()> {
    for sum in database.unbalanced().await? {
        let sum_of = |amount| json!({ "world": sum.world, &sum.field: amount });
        report.compare(
            scope,
            "sql",
            &sum.subject,
            &sum_of(&sum.expected),
            &sum_of(&sum.found),
        );
    }
    match database
        .reconcile(broker, partitions, scope.world.as_ref())
        .await
    {
        Ok(differences) => differences.iter().for_each(|row| {
            report.compare(
                scope,
                "sql",
                &format!("{} {}", row.table, row.key),
                &row.expected,
                &row.found,
            );
        }),
        Err(Error::Log(LogError::Halt(halt))) => report.add(Mismatch::broken("sql", halt)),
        Err(error) => return Err(error.into()),
    }
    report.sql_checked = true;
    Ok(())
}

async fn partition_of(broker: &Broker, world: &Id) -> Result<Partition> {
    Control::existing(broker)
        .await?
        .locate(world)
        .map_err(|why| anyhow::Error::msg(UnknownWorld(why)))
}

impl std::fmt::Display for UnknownWorld {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.message)
    }
}
