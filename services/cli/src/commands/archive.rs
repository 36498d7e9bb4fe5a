use std::{io::BufWriter, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tollgate_audit::{Scope, archive};
use tollgate_backup::BackupFile;
use tollgate_control::Control;
use tollgate_log::Partition;

use crate::{atomic_file, connection::Connection, exit::DataError, output, progress};

/// Move a partition whose worlds are all closed to a file, and free its streams, its names and its
/// rows in SQL
///
/// The file is audited before anything is deleted. If it is cut short, run it again, to another
/// file if the first is there already.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tollgate archive spring.archive --partition 1 && tollgate audit \
        --archive spring.archive"
)]
pub(crate) struct Archive {
    file: PathBuf,
    #[arg(long, value_name = "N")]
    partition: Partition,
    /// Print the worlds as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Archive {
    pub(crate) async fn run(self) -> Result<()> {
        let broker = self.connection.broker().await?;
        let partition = self.partition;
        let maintenance = self.connection.maintenance().await?;
        let mut database = self.connection.paired_database().await?;
        database.refuse_newer().await?;
        let control = Control::existing(&broker).await?;
        if control.is_archived(partition) {
            output::note("the partition was archived before, so no file is written");
        } else {
            ensure!(
                control.partitions().contains(&partition),
                DataError(format!("there is no partition {partition}"))
            );
            ensure!(
                !self.file.exists(),
                DataError(format!(
                    "{} is there already, and may be the only copy of another",
                    self.file.display()
                ))
            );
            let closed = archive::closed_worlds(&broker, partition).await?;
            control
                .check_all_closed(partition, &closed)
                .map_err(DataError)?;
            self.connection.gateway()?.wait_for_all().await?;
            tollgate_relay::wait_for_streams(&broker, &control, partition).await?;
            atomic_file::replace(&self.file, async |file| {
                let saved =
                    tollgate_backup::save(&broker, Some(partition), BufWriter::new(&*file), |_| {})
                        .await?;
                ensure!(saved.faults.is_empty(), DataError(saved.faults.join("\n")));
                let written = BackupFile::open(file.try_clone()?)?;
                let report = progress::replaying(|progress| {
                    archive::audit(&written, Scope::default(), progress)
                })
                .await?;
                ensure!(
                    report.mismatches == 0,
                    DataError("the partition does not audit clean; see `tollgate audit`".into())
                );
                ensure!(
                    report.unanswered == 0 && report.follow_ups_to_come == 0,
                    DataError(
                        "a service has not answered all of the partition's inputs; \
                         see `tollgate status`"
                            .into()
                    )
                );
                Ok(())
            })
            .await?;
            // The partition is marked as archived only now that the file is on the disk.
            control
                .archive(partition, &closed)
                .await?
                .map_err(DataError)?;
        }
        let worlds = control.worlds_in(partition);
        tollgate_backup::free(&maintenance, partition, &worlds).await.context(
            "the partition is archived, and not yet freed; set TOLLGATE_NATS_MAINTENANCE_URL to a \
             NATS user who may delete streams, and run this again",
        )?;
        database.forget(partition, &worlds).await?;
        Ok(match self.json {
            true => output::json(&json!({ "partition": partition, "worlds": worlds })),
            false => output::line(format_args!(
                "partition {partition} is archived and freed, with {} worlds",
                worlds.len()
            )),
        }?)
    }
}
