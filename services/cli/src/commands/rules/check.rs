use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{Base, lay};
use crate::{outcome::No, output};

/// Say whether an overlay gives a book that can work, and if not, at which line it fails
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules check rules.toml --world main")]
pub(crate) struct Check {
    /// A TOML overlay; `-` is standard input
    file: PathBuf,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    base: Base,
}

impl Check {
    pub(super) async fn run(self) -> Result<()> {
        let base = self.base.book().await?;
        let laid = lay(&self.file, &base);
        if let Some(No(error)) =
            laid.as_ref().err().and_then(|error| error.downcast_ref()).filter(|_| self.json)
        {
            output::json(&json!({ "ok": false, "error": error }))?;
        }
        let changes = base.changes_to(&laid?.1).len();
        Ok(match self.json {
            true => output::json(&json!({ "ok": true, "changes": changes })),
            false => output::line(format_args!("ok: the book can work; values changed: {changes}")),
        }?)
    }
}
