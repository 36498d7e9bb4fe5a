use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use tollgate_backup::Saved;

use crate::{atomic_file, connection::Connection, exit::DataError, output, progress, servers};

/// Copy the logs, the keys and the display names to one file. It can run while traffic flows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate backup economy.backup
  tollgate backup - --data ./economy | gzip > economy.backup.gz")]
pub(crate) struct Backup {
    /// Where to write it; `-` is standard output
    file: PathBuf,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Backup {
    pub(crate) async fn run(self) -> Result<()> {
        let is_piped = self.file.as_os_str() == "-";
        ensure!(
            !is_piped || !(self.json || io::stdout().is_terminal()),
            "standard output is taken; name a file"
        );
        if let Some(folder) = self.connection.stopped_folder() {
            ensure!(
                folder.join("nats").is_dir(),
                "{} is no data folder",
                folder.display()
            );
        }
        let saving = servers::with(&self.connection, async |broker, _| {
            let bar = progress::byte_count();
            let progress = |bytes| bar.inc(bytes);
            if is_piped {
                return Ok(tollgate_backup::save(
                    &broker,
                    None,
                    BufWriter::new(io::stdout()),
                    progress,
                )
                .await?);
            }
            atomic_file::replace(&self.file, async |file| {
                let saved =
                    tollgate_backup::save(&broker, None, BufWriter::new(file), progress).await?;
                // An earlier backup may hold what this one has lost.
                let faults = saved.faults.join("\n");
                let name = self.file.display();
                ensure!(
                    faults.is_empty() || !self.file.exists(),
                    DataError(format!(
                        "{faults}\n{name} is left as it was; name a new file"
                    ))
                );
                Ok(saved)
            })
            .await
        });
        let saved = saving.await?;
        let Saved {
            partitions,
            inputs,
            bytes,
            names,
            faults,
        } = &saved;
        let counts = format!(
            "saved {inputs} inputs in {partitions} partitions ({bytes} bytes of logs), \
             and {names} names"
        );
        let printed = match (is_piped, self.json) {
            (true, _) => writeln!(io::stderr(), "{counts}"),
            (_, true) => output::json(&saved),
            _ => output::line(counts),
        };
        ensure!(faults.is_empty(), DataError(faults.join("\n")));
        Ok(printed?)
    }
}
