use std::path::PathBuf;

use anyhow::Result;
use tollgate_engine::book::Authority;

use super::{Base, as_toml, lay};
use crate::output;

/// Print every value of a book with its authority and what that rests on, as TOML
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules show --house")]
pub(crate) struct Show {
    /// An overlay to lay on the book first
    file: Option<PathBuf>,
    /// Only the house rules: values that are no more than Tollgate's defaults or templates
    #[arg(long)]
    house: bool,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    base: Base,
}

impl Show {
    pub(super) async fn run(self) -> Result<()> {
        let mut book = self.base.book().await?;
        if let Some(file) = &self.file {
            (_, book) = lay(file, &book)?;
        }
        let mut entries = book.entries();
        entries.retain(|entry| !self.house || entry.authority == Authority::House);
        if self.json {
            return Ok(output::json(&entries)?);
        }
        for entry in entries {
            let setting = format!("{} = {}", entry.key, as_toml(&entry.value));
            let basis = entry.basis.map(|basis| format!(": {basis}"));
            let basis = basis.unwrap_or_default();
            output::line(format_args!("{setting:<64} # {}{basis}", entry.authority))?;
        }
        Ok(())
    }
}
