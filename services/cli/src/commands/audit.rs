use std::{fs::File, path::PathBuf};

use anyhow::{Context, Result, ensure};
use tollgate_audit::{Report, Scope, archive};
use tollgate_backup::BackupFile;
use tollgate_events::{Id, Timestamp, diagnose::printable};

use crate::{connection::Connection, exit::DataError, output, progress};

/// Replay the logs through the rules, compare every event, and reconcile Postgres. It can run while
/// traffic flows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate audit --world demo --player ash")]
pub(crate) struct Audit {
    /// Only this world [default: all]
    #[arg(long)]
    world: Option<Id>,
    /// Report only on this player
    #[arg(long)]
    player: Option<Id>,
    /// Report only on events from this time
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,
    /// Report only on events before this time
    #[arg(long, value_name = "TIME")]
    to: Option<Timestamp>,
    /// Leave Postgres out, which is much quicker
    #[arg(long)]
    logs_only: bool,
    /// Check the logs in this archive or backup, with no server
    #[arg(long, value_name = "FILE")]
    archive: Option<PathBuf>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Audit {
    pub(crate) async fn run(self) -> Result<()> {
        let scope = Scope {
            world: self.world.clone(),
            player: self.player.clone(),
            from: self.from,
            to: self.to,
        };
        let report = match &self.archive {
            Some(path) => {
                let file =
                    File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
                let file = BackupFile::open(file)?;
                progress::replaying(|progress| archive::audit(&file, scope, progress)).await?
            }
            None => self.of_servers(scope).await?,
        };
        // The verdict stands even if nobody reads the output to its end.
        let printed = if self.json {
            output::json(&report)
        } else {
            print(&report)
        };
        ensure!(report.mismatches == 0, DataError::default());
        Ok(printed?)
    }

    async fn of_servers(&self, scope: Scope) -> Result<Report> {
        let broker = self.connection.broker().await?;
        let mut database = if self.logs_only {
            None
        } else {
            Some(self.connection.database().await?)
        };
        let narrowed = self.player.is_some() || self.from.or(self.to).is_some();
        let report = progress::replaying(|progress| {
            tollgate_audit::audit(&broker, database.as_mut(), scope, progress)
        })
        .await?;
        if let Some(database) = database
            && let Err(error) = database
                .record_audit(
                    self.world.as_ref(),
                    narrowed,
                    report.payouts,
                    report.mismatches,
                )
                .await
        {
            output::note(format_args!(
                "the console will not show this audit: {error}"
            ));
        }
        Ok(report)
    }
}

fn print(report: &Report) -> std::io::Result<()> {
    report
        .details
        .iter()
        .try_for_each(|mismatch| output::line(printable(&mismatch.to_string())))?;
    let checked = if report.sql_checked {
        "the logs and Postgres"
    } else {
        "the logs"
    };
    let payouts = report.payouts;
    let events = report.events;
    let mismatches = report.mismatches;
    output::line(format_args!(
        "{payouts} payouts among {events} events; {mismatches} mismatches in {checked}"
    ))?;
    if report.unanswered > 0 {
        let inputs = report.unanswered;
        output::note(format_args!(
            "{inputs} inputs are not yet answered by every service"
        ));
    }
    if report.follow_ups_to_come > 0 {
        let count = report.follow_ups_to_come;
        output::note(format_args!("follow-ups that are still to come: {count}"));
    }
    Ok(())
}
