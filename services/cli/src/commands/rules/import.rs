use std::path::PathBuf;

use anyhow::{Context, Result};
use tollgate_engine::book::{Book, OverlayFile};
use tollgate_minecraft::Converted;

use super::init::write_new;
use crate::{exit::DataError, output};

/// Make an overlay of Jobs Reborn's job files and EssentialsX's worth.yml, and list what it cannot
/// carry over
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tollgate rules import plugins/Jobs plugins/Essentials/worth.yml --out rules.toml"
)]
pub(crate) struct Import {
    /// A folder of job files, a plugin's own folder, or one of its files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write it; a file that exists is left alone [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Import {
    pub(super) fn run(self) -> Result<()> {
        for path in &self.paths {
            path.metadata()
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        let Converted {
            toml,
            jobs,
            rows,
            rows_carried,
            prices,
            notes,
        } = tollgate_minecraft::convert(&self.paths).map_err(DataError)?;
        let name = self
            .out
            .as_ref()
            .map_or("the book".into(), |out| out.display().to_string());
        write_new(self.out, &toml)?;
        output::note(format_args!(
            "{jobs} jobs, {rows_carried} of their {rows} rows, and {prices} prices"
        ));
        if !notes.is_empty() {
            output::note("Not carried over as it was:");
        }
        notes
            .iter()
            .for_each(|note| output::note(format_args!("- {note}")));
        // It is written even so, since the line at fault can be mended there.
        OverlayFile::parse(&name, &toml)?.lay_on(&Book::default())?;
        Ok(())
    }
}
