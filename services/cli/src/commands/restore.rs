use std::{fs::File, io::BufReader, path::PathBuf};

use anyhow::{Context, Result, ensure};
use tollgate_backup::{Dropped, Restored};
use tollgate_projections::Database;

use crate::{connection::Connection, output, progress, servers};

/// Copy a backup to an empty NATS, as far as its logs agree with each other, and say what was left
/// out
///
/// A database that is named is emptied, and the projector fills it again.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate restore economy.backup --data ./new && tollgate up --data ./new
  tollgate restore economy.backup --nats-url nats://127.0.0.1:4222")]
pub(crate) struct Restore {
    file: PathBuf,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Restore {
    pub(crate) async fn run(self) -> Result<()> {
        let file = File::open(&self.file)
            .with_context(|| format!("cannot read {}", self.file.display()))?;
        ensure!(
            file.metadata()?.is_file(),
            "{} is not a file, and a backup is read twice",
            self.file.display()
        );
        let restoring = servers::with(&self.connection, async |broker, database_url| {
            // Postgres is connected first, so that a database that cannot be reached stops this
            // before anything is written.
            let database = match database_url {
                Some(url) => Some(Database::connect(&url).await?),
                None => None,
            };
            if let Some(database) = &database {
                database.refuse_newer().await?;
            }
            let bar = progress::byte_count();
            let restored =
                tollgate_backup::restore(&broker, BufReader::new(file), |bytes| bar.inc(bytes))
                    .await?;
            match database {
                Some(mut database) => database.start_over().await?,
                None => output::note(
                    "no database is named; if the projector's is not new, run `tollgate rebuild`",
                ),
            }
            Ok(restored)
        });
        let restored = restoring.await?;
        if self.json {
            return Ok(output::json(&restored)?);
        }
        let Restored {
            partitions,
            inputs,
            names,
            dropped,
        } = restored;
        for Dropped {
            stream,
            from_message,
            events,
            ahead_of,
        } in dropped
        {
            output::line(format_args!(
                "dropped {events} events of {stream}, from message {from_message}: \
                 they ran ahead of the {ahead_of} log"
            ))?;
        }
        Ok(output::line(format_args!(
            "restored {inputs} inputs in {partitions} partitions, and {names} names"
        ))?)
    }
}
