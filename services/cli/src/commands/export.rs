use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use tollgate_events::Id;
use tollgate_projections::export::Format;

use crate::{connection::Connection, output};

const INPUTS: &str = "inputs";

/// Write a view as CSV or Parquet, or a world's inputs as JSON Lines that `eval` and `publish` take
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate export payouts --world demo --out payouts.parquet
  tollgate export inputs --world demo | tollgate eval - --state")]
pub(crate) struct Export {
    /// A view, such as `payouts` or `balances`; or `inputs`
    what: String,
    /// Only this world. `inputs` needs one
    #[arg(long, required_if_eq("what", INPUTS))]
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
        let Some(path) = self.out.as_ref().filter(|path| path.as_os_str() != "-") else {
            ensure!(
                self.format() == Format::Csv || !io::stdout().is_terminal(),
                "Parquet is not text; give --out"
            );
            return self.write(io::stdout()).await;
        };
        output::replace_file(path, async |file| self.write(file).await).await
    }

    async fn write(&self, out: impl Write + Send) -> Result<()> {
        let mut out = BufWriter::new(out);
        match self.world.as_ref().filter(|_| self.what == INPUTS) {
            Some(world) => {
                tollgate_audit::export_inputs(&self.connection.broker().await?, world, &mut out).await?
            }
            None => {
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
        let by_name = self.out.as_ref().and_then(|path| path.extension()?.to_str());
        if self.format.as_deref().or(by_name) == Some("parquet") { Format::Parquet } else { Format::Csv }
    }
}
