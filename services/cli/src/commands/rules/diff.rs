use std::path::PathBuf;

use anyhow::Result;
use tollgate_engine::book::Change;

use super::{Base, as_toml, book_of, lay};
use crate::output;

/// Show what an overlay would change, or how two overlays or two versions differ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tollgate rules diff rules.toml --world main      what publishing it would change
  tollgate rules diff old.toml new.toml            two overlays, each on the default book
  tollgate rules diff --world main --version 1     from that version to the current one")]
pub(crate) struct Diff {
    /// One overlay, or two to compare
    #[arg(num_args = 0..=2, required_unless_present = "world")]
    files: Vec<PathBuf>,
    /// Compare with this version of the world's book
    #[arg(long, value_name = "N", requires = "version", conflicts_with = "files")]
    to: Option<u32>,
    /// Print the same as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    base: Base,
}

impl Diff {
    pub(super) async fn run(self) -> Result<()> {
        let base = self.base.book().await?;
        let (from, to) = match (self.files.as_slice(), &self.base.world, self.base.version) {
            ([old, new], ..) => (lay(old, &base)?.1, lay(new, &base)?.1),
            ([file], ..) => (base.clone(), lay(file, &base)?.1),
            (_, Some(world), Some(_)) => {
                (base, book_of(&self.base.connection, world, self.to).await?)
            }
            // A world alone: how it differs from the default book.
            _ => (Default::default(), base),
        };
        let changes = from.changes_to(&to);
        if self.json {
            return Ok(output::json(&changes)?);
        }
        if changes.is_empty() {
            output::note("no difference");
        }
        Ok(changes
            .iter()
            .try_for_each(|change| output::line(describe(change)))?)
    }
}

pub(super) fn describe(Change { key, from, to }: &Change) -> String {
    match (from.as_ref().map(as_toml), to.as_ref().map(as_toml)) {
        (Some(from), Some(to)) => format!("~ {key} = {from} -> {to}"),
        (Some(from), None) => format!("- {key} = {from}"),
        (None, to) => format!("+ {key} = {}", to.unwrap_or_default()),
    }
}
