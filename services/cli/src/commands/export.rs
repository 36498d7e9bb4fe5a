use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use tollgate_events::Id;
use tollgate_projections::export::Format;

use crate::{atomic_file, connection::Connection};

const INPUTS: &str = "inputs";
const STATE: &str = "state";

/// Write a view as CSV or Parquet, a world's inputs for `eval` and `publish`, or its players for
/// `import`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate export payouts --world demo --out payouts.parquet
  tollgate export inputs --world demo | tollgate eval - --state")]
pub(crate) struct Export {
    /// A view, such as `payouts` or `balances`; or `inputs` or `state`, which are JSON Lines. The
    /// view of inputs is `tollgate.inputs`
    what: String,
    /// Only this world. `inputs` and `state` need one
    #[arg(long, required_if_eq_any([("what", INPUTS), ("what", STATE)]))]
    world: Option<Id>,
    /// For a view [default: parquet if --out ends so, or else csv]
    #[arg(long, value_parser = ["csv", "parquet"])]
    format: Option<String>,
    /// Where to write it [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    connection: Connection,
}

impl Export {
    pub(crate) async fn run(self) -> Result<()> {
        ensure!(
            ![INPUTS, STATE].contains(&self.what.as_str()) || self.asked_format().is_none(),
            "`{}` is JSON Lines; for a table, export the view `tollgate.inputs` or `player_states`",
            self.what
        );
        let Some(path) = self.out.as_ref().filter(|path| path.as_os_str() != "-") else {
            ensure!(
                self.format() == Format::Csv || !io::stdout().is_terminal(),
                "Parquet is not text; give --out"
            );
            return self.write(io::stdout()).await;
        };
        atomic_file::replace(path, async |file| self.write(file).await).await
    }

    async fn write(&self, out: impl Write + Send) -> Result<()> {
        let mut out = BufWriter::new(out);
        match (self.what.as_str(), &self.world) {
            (INPUTS, Some(world)) => {
                tollgate_audit::export_inputs(&self.connection.broker().await?, world, &mut out)
                    .await?
            }
            (STATE, Some(world)) => {
                // A season must not start from a world that is unknown, or from rows that lag.
                super::rules::current(&self.connection, world).await?;
                self.connection.gateway()?.wait_for_all().await?;
                self.connection
                    .database()
                    .await?
                    .export_states(world, &mut out)
                    .await?
            }
            _ => {
                self.connection
                    .database()
                    .await?
                    .export(&self.what, self.world.as_ref(), self.format(), &mut out)
                    .await?
            }
        }
        Ok(out.flush()?)
    }

    fn format(&self) -> Format {
        self.asked_format().unwrap_or(Format::Csv)
    }

    fn asked_format(&self) -> Option<Format> {
        let by_name = self
            .out
            .as_ref()
            .and_then(|path| path.extension()?.to_str());
        match self
            .format
            .as_deref()
            .or(by_name)?
            .to_ascii_lowercase()
            .as_str()
        {
            "csv" => Some(Format::Csv),
            "parquet" => Some(Format::Parquet),
            _ => None,
        }
    }
}
